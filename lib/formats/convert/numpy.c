#include "core/cleanup.h"
#include "formats/convert/arrays.h"
#include "io/array/read.h"
#include "vantage/memory.h"

static bool load_array(void *file, const char *name, vt_numeric_array *array, vt_error *error) {
    const vt_array_layout *layout = vt_array_select(file, name, error);
    if (!layout)
        return false;
    array->rank = layout->rank;
    memcpy(array->shape, layout->shape, sizeof array->shape);
    array->values = vt_array_load_doubles(file, error);
    return array->values != nullptr;
}

bool vt_read_numpy_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                        vt_error *error) {
    vt_array_file *arrays = vt_array_open_input(file->input, file->path, error);
    file->input = nullptr;
    if (!arrays)
        return false;
    const size_t count = vt_array_count_members(arrays);
    VT_AUTO_FREE const char **names = vt_allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = vt_array_get_member_name(arrays, i);
    const bool ok =
        vt_read_arrays(job, file, &(vt_array_set){names, count, load_array, arrays}, table, error);
    vt_array_close(arrays);
    return ok;
}

bool vt_is_numpy_file(const vt_file_prefix *prefix) {
    return vt_has_signature(prefix->bytes, "\x93NUMPY") ||
           vt_has_signature(prefix->bytes, "PK\x03\x04");
}
