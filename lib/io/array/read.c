#include "io/array/read.h"

#include "core/cleanup.h"
#include "io/array/spool.h"
#include "io/array/transpose.h"
#include "io/array/zip.h"
#include "vantage/memory.h"

#include <stdint.h>
#include <stdlib.h>

static constexpr size_t MAX_HEADER_BYTES = 1 << 16;
static constexpr size_t CONVERSION_BLOCK_SIZE = 2048;
static constexpr size_t LOAD_BLOCK_BYTES = 1 << 20;

struct vt_array_file {
    vt_input *input;
    vt_unzip *archive; /* nullptr for a .npy file */
    const char *selected;
    vt_array_layout layout;
    size_t remaining_bytes;  /* not yet read from the file */
    size_t remaining_values; /* not yet returned to the caller */
    vt_transposer transposer;
};

/* Prefixes the message with the file and array names unless it has them. Returns false. */
static bool add_error_location(const vt_array_file *file, vt_error *error) {
    const char *name = vt_array_get_file_name(file);
    if (strncmp(error->message, name, strlen(name)) == 0 && error->message[strlen(name)] == ':')
        return false;
    if (file->archive && file->selected)
        return vt_fail_at(error, name, 0, "array '%s': %s", file->selected, error->message);
    return vt_fail_at(error, name, 0, "%s", error->message);
}

bool vt_array_recognise(vt_text start) {
    return vt_text_has_prefix(start, VT_NPY_MAGIC) || vt_text_has_prefix(start, "PK\3\4");
}

vt_array_file *vt_array_open(const char *path, vt_error *error) {
    vt_input *input = vt_input_open(path, error);
    return input ? vt_array_open_input(input, path, error) : nullptr;
}

vt_array_file *vt_array_open_input(vt_input *input, const char *path, vt_error *error) {
    vt_array_file *file = vt_allocate(1, sizeof *file);
    file->input = input;
    vt_text start;
    bool ok = vt_input_peek(input, VT_ARRAY_MAGIC_BYTES, &start, error);
    if (ok && !vt_array_recognise(start))
        ok = vt_fail(error, "not a .npy or .npz file; write it with numpy.save or numpy.savez");
    if (ok && !vt_text_has_prefix(start, VT_NPY_MAGIC)) {
        file->archive = vt_unzip_open(input, path, error);
        ok = file->archive != nullptr;
    }
    if (ok)
        return file;
    add_error_location(file, error);
    vt_array_close(file);
    return nullptr;
}

void vt_array_close(vt_array_file *file) {
    if (!file)
        return;
    vt_transposer_free(&file->transposer);
    vt_unzip_close(file->archive);
    vt_input_close(file->input);
    free(file);
}

const char *vt_array_get_file_name(const vt_array_file *file) {
    return vt_input_get_name(file->input);
}

size_t vt_array_count_members(const vt_array_file *file) {
    return file->archive ? vt_unzip_count_members(file->archive) : 1;
}

const char *vt_array_get_member_name(const vt_array_file *file, size_t index) {
    return file->archive ? vt_unzip_get_member_name(file->archive, index) : "";
}

/* Returns the index of the member `name`, or the member count if it is absent. */
static size_t find_member(const vt_array_file *file, const char *name) {
    size_t index = 0;
    while (index < vt_array_count_members(file) &&
           strcmp(vt_array_get_member_name(file, index), name) != 0)
        index++;
    return index;
}

bool vt_array_has_member(const vt_array_file *file, const char *name) {
    return find_member(file, name) < vt_array_count_members(file);
}

static bool read_bytes(vt_array_file *file, void *data, size_t size, size_t *bytes_read,
                       vt_error *error) {
    return file->archive ? vt_unzip_read(file->archive, data, size, bytes_read, error)
                         : vt_input_read(file->input, data, size, bytes_read, error);
}

static bool read_header_bytes(vt_array_file *file, void *data, size_t size, vt_error *error) {
    size_t bytes_read = 0;
    return read_bytes(file, data, size, &bytes_read, error) &&
           (bytes_read == size ||
            vt_fail(error, "truncated .npy header: read %zu bytes, expected %zu", bytes_read,
                    size));
}

static bool read_header(vt_array_file *file, vt_error *error) {
    uint8_t start[VT_ARRAY_MAGIC_BYTES + 2], bytes[4] = {};
    if (!read_header_bytes(file, start, sizeof start, error))
        return false;
    const unsigned version = start[VT_ARRAY_MAGIC_BYTES];
    if (memcmp(start, VT_NPY_MAGIC, VT_ARRAY_MAGIC_BYTES) != 0 || version < 1 || version > 3)
        return vt_fail(error, "invalid .npy signature or version %u; expected version 1, 2 or 3",
                       version);
    if (!read_header_bytes(file, bytes, version == 1 ? 2 : 4, error))
        return false;
    const size_t length = (size_t)bytes[1] << 8U | bytes[0];
    if (bytes[2] || bytes[3])
        return vt_fail(error, "the .npy header is over %zu bytes long", MAX_HEADER_BYTES - 1);
    VT_AUTO_FREE char *dictionary = vt_allocate(length + 1, 1);
    return read_header_bytes(file, dictionary, length, error) &&
           vt_array_layout_parse(dictionary, &file->layout, error);
}

/* Reading past the last value also makes gzip and zip verify their checksums. */
static bool read_stored(vt_array_file *file, void *data, size_t size, vt_error *error) {
    size_t bytes_read = 0;
    if (!read_bytes(file, data, size, &bytes_read, error))
        return false;
    file->remaining_bytes -= bytes_read;
    const size_t all = file->layout.count * file->layout.item_size;
    if (bytes_read < size)
        return vt_fail(error, "truncated: data size is %zu bytes, but the shape requires %zu",
                       all - file->remaining_bytes, all);
    char extra = 0;
    return file->remaining_bytes > 0 ||
           (read_bytes(file, &extra, 1, &bytes_read, error) &&
            (bytes_read == 0 ||
             vt_fail(error, "more data follow the array's %zu bytes; save one array per file",
                     all)));
}

static bool spool_for_transposing(vt_array_file *file, vt_error *error) {
    if (file->remaining_bytes > VT_MAX_ARRAY_BYTES)
        return vt_fail(error,
                       "a Fortran-order array exceeds the limit of %zu GiB; convert it with "
                       "numpy.ascontiguousarray",
                       VT_MAX_ARRAY_BYTES >> 30U);
    FILE *spool = file->transposer.spool = vt_spool_open(error);
    bool ok = spool != nullptr;
    while (ok && file->remaining_bytes > 0) {
        char block[VT_SPOOL_BLOCK_BYTES];
        const size_t size = vt_min_size(sizeof block, file->remaining_bytes);
        ok = read_stored(file, block, size, error) && vt_spool_write(spool, block, size, error);
    }
    return ok;
}

static bool fail_with_names(const vt_array_file *file, const char *requested_name,
                            vt_error *error) {
    constexpr size_t MAX_LISTED_NAMES = 12;
    if (!file->archive)
        return vt_fail(error, "a .npy file has no named arrays such as '%s'", requested_name);
    VT_AUTO_BUFFER vt_buffer names = {};
    for (size_t i = 0; i < vt_min_size(vt_array_count_members(file), MAX_LISTED_NAMES); i++)
        vt_buffer_printf(&names, "%s%s", i ? ", " : "", vt_array_get_member_name(file, i));
    vt_buffer_add_string(&names, vt_array_count_members(file) > MAX_LISTED_NAMES ? ", ..." : "");
    if (requested_name)
        return vt_fail(error, "no array '%s' among %s", requested_name, vt_buffer_string(&names));
    return vt_fail(error, "there are several arrays (%s)", vt_buffer_string(&names));
}

static bool select_array(vt_array_file *file, const char *name, vt_error *error) {
    const size_t index = name ? find_member(file, name) : 0;
    if (name ? index == vt_array_count_members(file) : vt_array_count_members(file) > 1)
        return fail_with_names(file, name, error);
    file->selected = vt_array_get_member_name(file, index);
    if ((file->archive && !vt_unzip_select(file->archive, index, error)) ||
        !read_header(file, error))
        return false;
    const vt_array_layout *layout = &file->layout;
    file->remaining_values = layout->count;
    file->remaining_bytes = layout->count * layout->item_size;
    if (layout->count == 0)
        return read_stored(file, &(char){0}, 0, error);
    return !layout->fortran_order || layout->rank < 2 || spool_for_transposing(file, error);
}

const vt_array_layout *vt_array_select(vt_array_file *file, const char *name, vt_error *error) {
    vt_transposer_free(&file->transposer);
    file->selected = nullptr;
    file->remaining_values = 0;
    return select_array(file, name, error) || add_error_location(file, error) ? &file->layout
                                                                              : nullptr;
}

bool vt_array_read_items(vt_array_file *file, size_t count, void *items, vt_error *error) {
    const vt_array_layout *layout = &file->layout;
    const size_t size = count * layout->item_size;
    if (count > file->remaining_values)
        return vt_fail(error, "cannot read %zu more values: the value count is %zu", count,
                       layout->count) ||
               add_error_location(file, error);
    file->remaining_values -= count;
    if (!(file->transposer.spool ? vt_transposer_read(&file->transposer, layout, items, size, error)
                                 : read_stored(file, items, size, error)))
        return add_error_location(file, error);
    const size_t word_size =
        layout->kind == VT_ARRAY_UNICODE ? sizeof(uint32_t) : layout->item_size;
    if (layout->swapped)
        vt_array_swap_bytes(items, word_size, size / word_size);
    return true;
}

static bool has_float_type(const vt_array_file *file, size_t size) {
    return file->layout.kind == VT_ARRAY_FLOAT && file->layout.item_size == size;
}

bool vt_array_read_doubles(vt_array_file *file, size_t count, double *values, vt_error *error) {
    if (has_float_type(file, sizeof *values))
        return vt_array_read_items(file, count, values, error);
    if (vt_array_holds_text(&file->layout))
        return vt_fail(error, "NumPy type '%c' is text, not numbers", file->layout.kind) ||
               add_error_location(file, error);
    VT_AUTO_FREE void *items = vt_resize(nullptr, CONVERSION_BLOCK_SIZE, file->layout.item_size);
    for (size_t done = 0; done < count; done += CONVERSION_BLOCK_SIZE) {
        const size_t chunk_size = vt_min_size(CONVERSION_BLOCK_SIZE, count - done);
        if (!vt_array_read_items(file, chunk_size, items, error))
            return false;
        vt_array_convert_to_doubles(&file->layout, items, chunk_size, values + done);
    }
    return true;
}

bool vt_array_read_floats(vt_array_file *file, size_t count, float *values, vt_error *error) {
    if (has_float_type(file, sizeof *values))
        return vt_array_read_items(file, count, values, error);
    for (size_t done = 0; done < count; done += CONVERSION_BLOCK_SIZE) {
        double doubles[CONVERSION_BLOCK_SIZE];
        const size_t chunk_size = vt_min_size(CONVERSION_BLOCK_SIZE, count - done);
        if (!vt_array_read_doubles(file, chunk_size, doubles, error))
            return false;
        for (size_t i = 0; i < chunk_size; i++)
            values[done + i] = (float)doubles[i];
    }
    return true;
}

/* `size` is sizeof(double) or sizeof(float). */
static void *load_values(vt_array_file *file, size_t size, vt_error *error) {
    const size_t count = file->remaining_values;
    bool ok = count <= VT_MAX_ARRAY_BYTES / size ||
              vt_fail(error, "%zu values exceed the in-memory limit of %zu GiB", count,
                      VT_MAX_ARRAY_BYTES >> 30U) ||
              add_error_location(file, error);
    char *all = vt_allocate(1, size);
    for (size_t done = 0, chunk_size = 0; ok && done < count; done += chunk_size) {
        chunk_size = vt_min_size(vt_max_size(done, LOAD_BLOCK_BYTES / size), count - done);
        all = vt_resize(all, done + chunk_size, size);
        void *next = all + done * size;
        ok = size == sizeof(double) ? vt_array_read_doubles(file, chunk_size, next, error)
                                    : vt_array_read_floats(file, chunk_size, next, error);
    }
    if (ok)
        return all;
    free(all);
    return nullptr;
}

double *vt_array_load_doubles(vt_array_file *file, vt_error *error) {
    return load_values(file, sizeof(double), error);
}

float *vt_array_load_floats(vt_array_file *file, vt_error *error) {
    return load_values(file, sizeof(float), error);
}
