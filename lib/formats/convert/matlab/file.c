#include "formats/convert/matlab/file.h"

#include "core/cleanup.h"
#include "vantage/memory.h"

#include <errno.h>
#include <math.h>
#include <stdckdint.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t HEADER_BYTES = 128;
constexpr size_t TAG_BYTES = 8;
constexpr size_t WORD_BYTES = 4;

/* libmatio reports errors only through its log callback, and may still return partial data. */
static bool error_logged;

static void record_log_error(int level, char *message) {
    (void)message;
    error_logged |= level == MATIO_LOG_LEVEL_ERROR || level == MATIO_LOG_LEVEL_CRITICAL;
}

static bool fail_damaged(const vt_mat_file *file, vt_error *error) {
    return vt_fail_at(error, file->name, 0, "this MATLAB file is damaged or truncated");
}

static size_t read_word(vt_text bytes, size_t offset, bool big_endian) {
    size_t word = 0;
    for (size_t i = 0; i < WORD_BYTES; i++)
        word =
            word << 8U | (unsigned char)bytes.data[offset + (big_endian ? i : WORD_BYTES - 1 - i)];
    return word;
}

/* A variable is five words, its name and its values. The tens of its type give their precision. */
static bool is_complete_version4(vt_text bytes) {
    enum { TYPE, ROWS, COLUMNS, IS_COMPLEX, NAME_BYTES, WORDS };
    static const size_t value_bytes[10] = {8, 4, 4, 2, 2, 1};
    size_t offset = 0;
    while (offset + (size_t)WORDS * WORD_BYTES <= bytes.size) {
        const bool big_endian = read_word(bytes, offset, false) > UINT16_MAX;
        size_t words[WORDS];
        for (size_t i = 0; i < WORDS; i++, offset += WORD_BYTES)
            words[i] = read_word(bytes, offset, big_endian);
        const size_t values = vt_min_size(words[ROWS] * words[COLUMNS], bytes.size);
        offset += words[NAME_BYTES] +
                  values * value_bytes[words[TYPE] / 10 % 10] * (words[IS_COMPLEX] ? 2 : 1);
    }
    return offset == bytes.size;
}

/* After the header, a variable is a word for its type, a word for its size and that many bytes. */
static bool is_complete_version5(vt_text bytes) {
    size_t offset = HEADER_BYTES;
    while (offset + TAG_BYTES <= bytes.size)
        offset +=
            TAG_BYTES + read_word(bytes, offset + WORD_BYTES, bytes.data[HEADER_BYTES - 2] == 'M');
    return offset == bytes.size;
}

/* libmatio does not detect truncation, except in version 7.3, whose HDF5 header stores the length.
 */
static bool is_complete(vt_text bytes) {
    if (vt_text_has_prefix(bytes, "MATLAB 7.3"))
        return true;
    return vt_text_has_prefix(bytes, "MATLAB") ? is_complete_version5(bytes)
                                               : is_complete_version4(bytes);
}

/* libmatio opens only paths, so a pipe or a gzipped file is copied to a memfd. */
static char *get_openable_path(vt_mat_file *file, vt_text bytes, const char *path,
                               vt_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size == bytes.size)
        return vt_copy_text(path, strlen(path));
    file->copy_descriptor = memfd_create("matlab", MFD_CLOEXEC);
    if (file->copy_descriptor >= 0 &&
        write(file->copy_descriptor, bytes.data, bytes.size) == (ssize_t)bytes.size)
        return vt_format_text("/dev/fd/%d", file->copy_descriptor);
    vt_fail_at(error, file->name, 0, "cannot create an in-memory copy: %s", strerror(errno));
    return nullptr;
}

bool vt_mat_open(vt_mat_file *file, vt_input *input, const char *path, vt_error *error) {
    *file = (vt_mat_file){.name = vt_input_get_name(input), .copy_descriptor = -1};
    VT_AUTO_BUFFER vt_buffer bytes = {};
    VT_AUTO_FREE char *name = nullptr;
    if (vt_input_read_all(input, VT_MAX_IN_MEMORY_BYTES, &bytes, error) &&
        (is_complete(vt_buffer_text(&bytes)) || fail_damaged(file, error)))
        name = get_openable_path(file, vt_buffer_text(&bytes), path, error);
    if (!name)
        return false;
    Mat_LogInitFunc("kp-convert", record_log_error);
    error_logged = false;
    file->mat = Mat_Open(name, MAT_ACC_RDONLY);
    return file->mat ||
           vt_fail_at(error, file->name, 0, "this is not a MATLAB file, or it is damaged");
}

void vt_mat_close(vt_mat_file *file) {
    if (file->mat)
        Mat_Close(file->mat);
    if (file->copy_descriptor >= 0)
        close(file->copy_descriptor);
}

matvar_t *vt_mat_read(vt_mat_file *file, const char *name, vt_error *error) {
    matvar_t *value = Mat_VarRead(file->mat, name);
    if (value && !error_logged)
        return value;
    Mat_VarFree(value);
    fail_damaged(file, error);
    return nullptr;
}

bool vt_mat_read_data(vt_mat_file *file, matvar_t *value, vt_error *error) {
    return (Mat_VarReadDataAll(file->mat, value) == 0 && !error_logged) ||
           fail_damaged(file, error);
}

size_t vt_mat_count_elements(const matvar_t *value) {
    size_t count = value && value->data && value->dims && value->rank > 0 ? 1 : 0;
    for (int axis = 0; count && axis < value->rank; axis++)
        if (ckd_mul(&count, count, value->dims[axis]))
            return 0;
    return count;
}

size_t vt_mat_count_structs(const matvar_t *value) {
    return value && value->class_type == MAT_C_STRUCT ? vt_mat_count_elements(value) : 0;
}

matvar_t *vt_mat_get_field(matvar_t *value, size_t index, const char *name) {
    return index < vt_mat_count_structs(value) ? Mat_VarGetStructFieldByName(value, name, index)
                                               : nullptr;
}

bool vt_mat_is_numeric(const matvar_t *value) {
    return value && value->class_type >= MAT_C_DOUBLE && value->class_type <= MAT_C_UINT64 &&
           !value->isComplex;
}

static double get_element(const matvar_t *value, size_t index) {
    const size_t size = Mat_SizeOf(value->data_type);
    if (index >= vt_mat_count_elements(value) || size == 0 || index >= value->nbytes / size)
        return NAN;
    const enum matio_types type = value->data_type;
    vt_array_layout item = {.kind = VT_ARRAY_UNSIGNED, .item_size = size};
    if (type == MAT_T_DOUBLE || type == MAT_T_SINGLE)
        item.kind = VT_ARRAY_FLOAT;
    if (type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64)
        item.kind = VT_ARRAY_SIGNED;
    double number = NAN;
    vt_array_convert_to_doubles(&item, (const char *)value->data + index * size, 1, &number);
    return number;
}

double vt_mat_get_number(const matvar_t *value, size_t index) {
    return vt_mat_is_numeric(value) ? get_element(value, index) : NAN;
}

const char *vt_mat_append_text(const matvar_t *value, vt_buffer *out) {
    const size_t start = out->size;
    for (size_t i = 0; value && value->class_type == MAT_C_CHAR && i < vt_mat_count_elements(value);
         i++) {
        const double code = get_element(value, i);
        vt_buffer_add_char(out, (char)(code >= ' ' && code <= '~' ? code : '_'));
    }
    vt_buffer_add_char(out, '\0');
    return out->data + start;
}
