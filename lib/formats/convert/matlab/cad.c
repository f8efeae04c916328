/* A class's CAD models: a structure array named after the class, with a field for each point. */
#include "formats/convert/matlab/pascal3d.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/convert/files.h"
#include "formats/keypoints/selection.h"
#include "vantage/memory.h"

#include <unistd.h>

bool vt_cad_read_models(matvar_t *models, const char *file, vt_keypoints *table, vt_error *error) {
    matvar_t *name_cells = vt_mat_get_field(models, 0, "pnames");
    VT_AUTO_BUFFER vt_buffer strings = {};
    for (size_t i = 0; name_cells && name_cells->class_type == MAT_C_CELL &&
                       i < vt_mat_count_elements(name_cells);
         i++)
        vt_mat_append_text(Mat_VarGetCell(name_cells, (int)i), &strings);
    size_t points = 0;
    VT_AUTO_FREE const char **names = vt_names_pack(&strings, &points);
    const bool ok = (points > 0 && !vt_names_find_duplicate(names, points))
                        ? vt_check_table_size(vt_mat_count_elements(models), points, 0, file, error)
                        : vt_fail_at(error, file, 0, "pnames must name each point once");
    if (ok)
        vt_keypoints_init(table, names, points, 3);
    for (size_t row = 0; ok && row < vt_mat_count_elements(models); row++) {
        vt_add_object(table, models->name, row + 1, file, 0);
        vt_keypoints_set_text(table, row, "category", models->name);
        vt_set_number(table, row, "subtype", (double)(row + 1));
        for (size_t point = 0; point < points; point++) {
            const matvar_t *field = vt_mat_get_field(models, row, names[point]);
            const double position[3] = {vt_mat_get_number(field, 0), vt_mat_get_number(field, 1),
                                        vt_mat_get_number(field, 2)};
            vt_keypoints_set_point(table, row, point, position, 1);
        }
    }
    return ok;
}

static bool load_models(const char *path, const char *category, vt_keypoints *table,
                        vt_error *error) {
    if (access(path, F_OK) != 0)
        return vt_fail_at(error, path, 0, "not found; name Pascal3D+'s CAD directory with --cad");
    vt_input *input = vt_input_open(path, error);
    if (!input)
        return false;
    vt_mat_file mat;
    matvar_t *models =
        vt_mat_open(&mat, input, path, error) ? vt_mat_read(&mat, category, error) : nullptr;
    const bool ok = models && vt_cad_read_models(models, path, table, error);
    Mat_VarFree(models);
    vt_mat_close(&mat);
    vt_input_close(input);
    return ok;
}

bool vt_cad_load(vt_conversion *job, const char *category, const char *path, vt_error *error) {
    if (job->models.rows && strcmp(vt_keypoints_text(&job->models, 0, 1), category) == 0)
        return true;
    vt_keypoints_free(&job->models);
    if (strchr(category, '/'))
        return vt_fail_at(error, path, 0, "'%s' is not the name of a class", category);
    VT_AUTO_FREE char *default_directory = vt_make_sibling_path(path, "../../CAD");
    const char *directory = job->request->cad   ? job->request->cad
                            : default_directory ? default_directory
                                                : "CAD";
    VT_AUTO_FREE char *file = vt_format_text("%s/%s.mat", directory, category);
    const bool ok = load_models(file, category, &job->models, error);
    return ok;
}
