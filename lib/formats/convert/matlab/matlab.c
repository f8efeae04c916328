/* Reads MATLAB files: numeric arrays, and Pascal3D+ annotations and CAD models. */

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/convert/arrays.h"
#include "formats/convert/matlab/pascal3d.h"
#include "vantage/memory.h"

static bool load_array(void *file, const char *name, vt_numeric_array *array, vt_error *error) {
    matvar_t *value = vt_mat_read(file, name, error);
    if (!value)
        return false;
    const size_t count = vt_mat_count_elements(value);
    const bool ok =
        value->rank <= VT_ARRAY_MAX_RANK || vt_fail_at(error, ((vt_mat_file *)file)->name, 0,
                                                       "variable %s has %d axes; the maximum is %d",
                                                       name, value->rank, (int)VT_ARRAY_MAX_RANK);
    *array = (vt_numeric_array){.column_major = true, .values = vt_allocate(count, sizeof(double))};
    for (; ok && array->rank < (size_t)value->rank; array->rank++)
        array->shape[array->rank] = count ? value->dims[array->rank] : 0;
    for (size_t i = 0; ok && i < count; i++)
        array->values[i] = vt_mat_get_number(value, i);
    Mat_VarFree(value);
    return ok;
}

/* Appends the names of non-scalar numeric variables to `numeric_names`. Stops at the first
 * Pascal3D+ structure and returns it, without its data; otherwise returns nullptr. */
static matvar_t *list_variables(mat_t *mat, vt_buffer *numeric_names) {
    for (matvar_t *info; (info = Mat_VarReadNextInfo(mat)); Mat_VarFree(info)) {
        if (info->name && vt_is_pascal3d(info))
            return info;
        if (info->name && vt_mat_is_numeric(info) && info->rank >= 2 &&
            (info->rank > 2 || info->dims[0] != 1 || info->dims[1] != 1))
            vt_buffer_add(numeric_names, info->name, strlen(info->name) + 1);
    }
    return nullptr;
}

static bool read_variables(vt_conversion *job, const vt_convert_file *file, vt_mat_file *mat,
                           vt_keypoints *table, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer numeric_names = {};
    matvar_t *structure = list_variables(mat->mat, &numeric_names);
    size_t count = 0;
    VT_AUTO_FREE const char **names = vt_names_pack(&numeric_names, &count);
    bool ok = false;
    if (structure) {
        ok = vt_mat_read_data(mat, structure, error) &&
             vt_read_pascal3d(job, file, structure, table, error);
    } else if (count > 0) {
        ok =
            vt_read_arrays(job, file, &(vt_array_set){names, count, load_array, mat}, table, error);
    } else {
        vt_fail_at(error, file->name, 0,
                   "the file contains no numeric array and no Pascal3D+ record or CAD model, or is "
                   "damaged");
    }
    Mat_VarFree(structure);
    return ok;
}

bool vt_read_matlab_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                         vt_error *error) {
    vt_mat_file mat;
    const bool ok = vt_mat_open(&mat, file->input, file->path, error) &&
                    read_variables(job, file, &mat, table, error);
    vt_mat_close(&mat);
    return ok;
}
