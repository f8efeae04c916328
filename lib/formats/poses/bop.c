/* BOP's scene_gt.json: for each image id, a list of instances with obj_id, cam_R_m2c and cam_t_m2c.
 */
#include "formats/poses/adapters.h"

#include "core/cleanup.h"

#include <libgen.h>

enum { SCENE, IMAGE, OBJECT, ROTATION, TRANSLATION = ROTATION + 9, WIDTH = TRANSLATION + 3 };
static constexpr size_t SCENE_DIGITS = 6;

/* Returns the id that names the file's directory, as in test/000048/scene_gt.json; or NaN. */
static double find_scene_id(const char *path) {
    VT_AUTO_FREE char *copy = vt_format_text("%s", path ? path : "/");
    VT_AUTO_FREE char *directory = realpath(dirname(copy), nullptr);
    const char *name = directory ? basename(directory) : "";
    double id = NAN;
    if (strlen(name) == SCENE_DIGITS && strspn(name, "0123456789") == SCENE_DIGITS)
        vt_parse_number(vt_text_of(name), &id);
    return id;
}

static bool is_scene(const cJSON *document) {
    const cJSON *image = cJSON_IsObject(document) ? document->child : nullptr;
    while (image && !image->child)
        image = image->next;
    return image && cJSON_IsArray(image) && cJSON_HasObjectItem(image->child, "cam_R_m2c");
}

static bool append_instances(const cJSON *image, double scene, vt_buffer *rows) {
    double row[WIDTH] = {scene};
    if (!cJSON_IsArray(image) ||
        vt_parse_number(vt_text_of(image->string), &row[IMAGE]) != VT_NUMBER_FINITE)
        return false;
    for (const cJSON *instance = image->child; instance; instance = instance->next) {
        row[OBJECT] = cJSON_GetNumberValue(cJSON_GetObjectItem(instance, "obj_id"));
        if (!isfinite(row[OBJECT]) ||
            !vt_json_get_numbers(cJSON_GetObjectItem(instance, "cam_R_m2c"), &row[ROTATION], 9) ||
            !vt_json_get_numbers(cJSON_GetObjectItem(instance, "cam_t_m2c"), &row[TRANSLATION], 3))
            return false;
        vt_buffer_add(rows, row, sizeof row);
    }
    return true;
}

bool vt_bop_load_scene(vt_pose_file *file, const cJSON *document, const char *path,
                       const char *file_name, vt_column_store *store, vt_error *error) {
    if (!is_scene(document))
        return true;
    const double scene = find_scene_id(path);
    if (isnan(scene) && file->request.source.path_count > 1)
        return vt_fail_at(error, file_name, 0,
                          "the scene_id is unknown; with several files, keep each scene_gt.json "
                          "in its scene's directory, such as 000048");
    vt_buffer rows = {};
    const cJSON *image = document->child;
    while (image && append_instances(image, scene, &rows))
        image = image->next;
    const double *values = vt_store_adopt_block(store, rows.data);
    if (image)
        return vt_fail_at(error, file_name, 0,
                          "image '%s': expected a numeric im_id and a list of instances, each with "
                          "obj_id, 9 numbers in cam_R_m2c and 3 in cam_t_m2c",
                          image->string);
    store->row_count = rows.size / sizeof(double[WIDTH]);
    if (!isnan(scene))
        vt_store_add_column(store, (vt_store_column){"scene_id", values, .stride = WIDTH});
    vt_store_add_columns(store, "im_id,obj_id," VT_MATRIX_COLUMNS "," VT_TRANSLATION_COLUMNS,
                         (vt_store_column){.numbers = values + IMAGE, .stride = WIDTH});
    file->layout = VT_POSES_BOP;
    file->direction = VT_OBJECT_TO_CAMERA;
    return true;
}
