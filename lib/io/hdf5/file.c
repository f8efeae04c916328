#include "io/hdf5/file.h"

#include "core/cleanup.h"
#include "core/utf8.h"
#include "vantage/number.h"

#include <hdf5.h>
#include <stdckdint.h>
#include <sys/stat.h>

/* A dataset may exceed its stored size by deflate's maximum ratio, and by a base for unwritten
 * chunks. This bounds the memory that a damaged extent can claim. */
constexpr size_t MAX_COMPRESSION_RATIO = 1032;
constexpr size_t BASE_DATASET_BYTES = 16 << 20;

static void release_handle(const hid_t *handle) {
    if (*handle >= 0)
        H5Idec_ref(*handle);
}
#define AUTO_HANDLE [[gnu::cleanup(release_handle)]] const hid_t

/* A dataset or one of its fields. */
typedef struct {
    hid_t dataset;
    hid_t type;        /* of the field, if there is one */
    const char *field; /* of a compound type; or nullptr */
    const char *path;
    vt_numeric_array extent; /* without values */
} selection;

/* NOLINTNEXTLINE(readability-non-const-parameter): libhdf5 sets the signature */
static herr_t reject_external_link(const char *, const char *, const char *, const char *,
                                   unsigned *, hid_t, void *) {
    return -1;
}

/* A pipe or a gzipped file is read into memory. */
bool vt_hdf5_open(vt_hdf5 *file, vt_input *input, const char *path, vt_error *error) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    *file = (vt_hdf5){.handle = H5I_INVALID_HID,
                      .link_access = H5Pcreate(H5P_DATASET_ACCESS),
                      .name = vt_input_get_name(input)};
    H5Pset_elink_cb(file->link_access, reject_external_link, nullptr);
    AUTO_HANDLE access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        H5Fis_hdf5(path) <= 0) {
        VT_AUTO_BUFFER vt_buffer bytes = {};
        if (!vt_input_read_all(input, VT_MAX_IN_MEMORY_BYTES, &bytes, error))
            return false;
        H5Pset_fapl_core(access, bytes.size, false);
        H5Pset_file_image(access, bytes.data, bytes.size);
        path = "/dev/null/image"; /* libhdf5 requires a name that no file has */
    }
    file->handle = H5Fopen(path, H5F_ACC_RDONLY, access);
    return file->handle >= 0 ||
           vt_fail_at(error, file->name, 0, "this HDF5 file is damaged or truncated");
}

void vt_hdf5_close(vt_hdf5 *file) {
    release_handle(&file->handle);
    release_handle(&file->link_access);
    vt_pool_release(&file->pool);
}

bool vt_hdf5_has_object(const vt_hdf5 *file, const char *path) {
    return H5Lexists(file->handle, path, file->link_access) > 0;
}

const char *vt_hdf5_get_root_member(vt_hdf5 *file, size_t index) {
    char name[VT_ERROR_LENGTH];
    return H5Lget_name_by_idx(file->handle, ".", H5_INDEX_NAME, H5_ITER_INC, index, name,
                              sizeof name, file->link_access) < 0
               ? nullptr
               : vt_pool_copy_text(&file->pool, name, strlen(name));
}

/* Returns the bytes of one string of `type` in memory: a fixed-length one gains a NUL. */
static size_t get_string_size(hid_t type) {
    return H5Tis_variable_str(type) > 0 ? sizeof(char *) : H5Tget_size(type) + 1;
}

static hid_t create_string_type(hid_t stored_type) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_cset(type, H5Tget_cset(stored_type));
    H5Tset_size(type,
                H5Tis_variable_str(stored_type) > 0 ? H5T_VARIABLE : get_string_size(stored_type));
    return type;
}

/* `item` is in the file's pool. A variable-length string is moved there. */
static const char *take_string(vt_hdf5 *file, hid_t type, const char *item) {
    if (H5Tis_variable_str(type) <= 0)
        return item;
    char *text = nullptr;
    memcpy((void *)&text, item, sizeof text);
    const char *copy = text ? vt_pool_copy_text(&file->pool, text, strlen(text)) : "";
    H5free_memory(text);
    return copy;
}

const char *vt_hdf5_read_attribute(vt_hdf5 *file, const char *path, const char *name) {
    AUTO_HANDLE attribute =
        H5Aopen_by_name(file->handle, path, name, H5P_DEFAULT, file->link_access);
    AUTO_HANDLE space = H5Aget_space(attribute);
    AUTO_HANDLE type = H5Aget_type(attribute);
    if (H5Sget_simple_extent_npoints(space) != 1 || H5Tget_size(type) > BASE_DATASET_BYTES)
        return nullptr;
    if (H5Tget_class(type) == H5T_STRING) {
        AUTO_HANDLE memory_type = create_string_type(type);
        char *item = VT_POOL_ALLOCATE(&file->pool, get_string_size(type), char);
        return H5Aread(attribute, memory_type, item) < 0 ? nullptr : take_string(file, type, item);
    }
    double value = 0;
    if (H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) < 0)
        return nullptr;
    VT_AUTO_BUFFER vt_buffer text = {};
    vt_buffer_add_number(&text, value);
    return vt_pool_copy_text(&file->pool, text.data, text.size);
}

static void close_selection(const selection *self) {
    release_handle(&self->type);
    release_handle(&self->dataset);
}

static bool read_extent(selection *self) {
    hsize_t shape[2 * H5S_MAX_RANK];
    AUTO_HANDLE space = H5Dget_space(self->dataset);
    int rank = H5Sget_simple_extent_dims(space, shape, nullptr);
    if (rank >= 0 && H5Tget_class(self->type) == H5T_ARRAY)
        rank += H5Tget_array_dims2(self->type, shape + rank);
    if (rank < 0 || rank > VT_ARRAY_MAX_RANK)
        return false;
    self->extent.rank = (size_t)rank;
    size_t bytes = H5Tget_class(self->type) == H5T_STRING ? H5Tget_size(self->type) : 1;
    bool overflow = false;
    for (int axis = 0; axis < rank; axis++) {
        self->extent.shape[axis] = shape[axis];
        overflow |= ckd_mul(&bytes, bytes, shape[axis]);
    }
    hsize_t file_bytes = 0;
    AUTO_HANDLE file = H5Iget_file_id(self->dataset);
    H5Fget_filesize(file, &file_bytes);
    const size_t stored_bytes = vt_min_size(H5Dget_storage_size(self->dataset), file_bytes);
    return !overflow && bytes <= BASE_DATASET_BYTES + MAX_COMPRESSION_RATIO * stored_bytes;
}

static bool check_storage(const vt_hdf5 *file, const selection *self, vt_error *error) {
    AUTO_HANDLE properties = H5Dget_create_plist(self->dataset);
    if (H5Pget_external_count(properties) != 0 || H5Pget_layout(properties) == H5D_VIRTUAL)
        return vt_fail_at(error, file->name, 0, "HDF5 dataset '%s' is stored in another file",
                          self->path);
    /* libhdf5 1.10 does not terminate on chunks of another rank than the dataset's. */
    AUTO_HANDLE space = H5Dget_space(self->dataset);
    if (H5Pget_layout(properties) == H5D_CHUNKED &&
        H5Pget_chunk(properties, 0, nullptr) != H5Sget_simple_extent_ndims(space))
        return vt_hdf5_fail_damaged(file, self->path, error);
    for (int i = 0; i < H5Pget_nfilters(properties); i++) {
        const H5Z_filter_t filter =
            H5Pget_filter2(properties, (unsigned)i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
        if (H5Zfilter_avail(filter) <= 0)
            return vt_fail_at(error, file->name, 0,
                              "HDF5 dataset '%s' is compressed with filter %d, which libhdf5 "
                              "lacks; save it with gzip, or set HDF5_PLUGIN_PATH",
                              self->path, filter);
    }
    return true;
}

/* `self` must be closed also on failure. */
static bool open_selection(const vt_hdf5 *file, const char *path, const char *field,
                           selection *self, vt_error *error) {
    *self = (selection){
        .dataset = H5Dopen2(file->handle, path, file->link_access), .field = field, .path = path};
    if (self->dataset < 0 && field) {
        VT_AUTO_FREE char *column_path = vt_format_text("%s/%s", path, field);
        self->dataset = H5Dopen2(file->handle, column_path, file->link_access);
        self->field = nullptr;
    }
    AUTO_HANDLE type = H5Dget_type(self->dataset);
    self->type = self->field ? H5Tget_member_type(type, (unsigned)H5Tget_member_index(type, field))
                             : H5Tcopy(type);
    if (self->type < 0 || !read_extent(self))
        return vt_hdf5_fail_damaged(file, path, error);
    return check_storage(file, self, error);
}

static bool read_selection(const vt_hdf5 *file, const selection *self, hid_t type, void *items,
                           vt_error *error) {
    AUTO_HANDLE record_type = H5Tcreate(H5T_COMPOUND, H5Tget_size(type));
    if (self->field)
        H5Tinsert(record_type, self->field, 0, type);
    return vt_numeric_array_count_values(&self->extent) == 0 ||
           H5Dread(self->dataset, self->field ? record_type : type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   items) >= 0 ||
           vt_hdf5_fail_damaged(file, self->path, error);
}

static bool read_doubles(const vt_hdf5 *file, const selection *self, vt_numeric_array *array,
                         vt_error *error) {
    hsize_t shape[H5S_MAX_RANK];
    const int rank =
        H5Tget_class(self->type) == H5T_ARRAY ? H5Tget_array_dims2(self->type, shape) : 0;
    AUTO_HANDLE type = rank > 0 ? H5Tarray_create2(H5T_NATIVE_DOUBLE, (unsigned)rank, shape)
                                : H5Tcopy(H5T_NATIVE_DOUBLE);
    *array = self->extent;
    array->values = vt_allocate(vt_numeric_array_count_values(array), sizeof(double));
    return read_selection(file, self, type, array->values, error);
}

bool vt_hdf5_read_numbers(vt_hdf5 *file, const char *path, const char *field,
                          vt_numeric_array *array, vt_error *error) {
    [[gnu::cleanup(close_selection)]] selection self;
    *array = (vt_numeric_array){};
    return open_selection(file, path, field, &self, error) &&
           read_doubles(file, &self, array, error);
}

static bool format_numbers(vt_hdf5 *file, const selection *self, vt_hdf5_strings *strings,
                           vt_error *error) {
    vt_numeric_array numbers = {};
    const bool ok = read_doubles(file, self, &numbers, error);
    VT_AUTO_BUFFER vt_buffer text = {};
    for (size_t i = 0; ok && i < strings->count; i++) {
        vt_buffer_add_number(&text, numbers.values[i]);
        vt_buffer_add_char(&text, '\0');
    }
    free(numbers.values);
    const char *item = vt_pool_copy_text(&file->pool, vt_buffer_string(&text), text.size);
    for (size_t i = 0; ok && i < strings->count; i++, item += strlen(item) + 1)
        strings->items[i] = item;
    return ok;
}

bool vt_hdf5_read_strings(vt_hdf5 *file, const char *path, const char *field,
                          vt_hdf5_strings *strings, vt_error *error) {
    [[gnu::cleanup(close_selection)]] selection self;
    if (!open_selection(file, path, field, &self, error))
        return false;
    strings->count = vt_numeric_array_count_values(&self.extent);
    strings->items = VT_POOL_ALLOCATE(&file->pool, strings->count, const char *);
    if (H5Tget_class(self.type) != H5T_STRING)
        return format_numbers(file, &self, strings, error);
    AUTO_HANDLE type = create_string_type(self.type);
    const size_t size = get_string_size(self.type);
    char *items = vt_pool_allocate(&file->pool, strings->count, size);
    if (!read_selection(file, &self, type, items, error))
        return false;
    bool ok = true;
    for (size_t i = 0; i < strings->count; i++) {
        strings->items[i] = take_string(file, self.type, items + i * size);
        ok = ok && vt_text_validate_utf8(vt_text_of(strings->items[i]), file->name, 0, error);
    }
    return ok;
}
