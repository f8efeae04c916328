/* An image's record lists all its objects, and is stored in the directory of each of their classes.
 */
#include "formats/convert/matlab/pascal3d.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "vantage/memory.h"

#include <math.h>
#include <stdlib.h>

/* An anchor's status. The others are self-occluded, occluded, truncated and unknown. */
enum { VISIBLE = 1 };

typedef struct {
    vt_conversion *job;
    const vt_convert_file *file;
    matvar_t *objects;
    char *directory_class; /* the class in the directory name, or nullptr */
    const char *source;    /* then "pascal" or "imagenet" */
} record;

static bool has_field(matvar_t *value, const char *name) {
    char *const *names =
        value->class_type == MAT_C_STRUCT ? Mat_VarGetStructFieldnames(value) : nullptr;
    for (unsigned i = 0; names && i < Mat_VarGetNumberOfFields(value); i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return true;
    return false;
}

bool vt_is_pascal3d(matvar_t *value) {
    return has_field(value, "objects") || has_field(value, "pnames");
}

static void parse_directory_name(record *self) {
    VT_AUTO_FREE char *path = realpath(self->file->path, nullptr);
    char *slash = path ? strrchr(path, '/') : nullptr;
    if (slash) {
        *slash = '\0';
        const char *name = basename(path);
        const char *last = strrchr(name, '_');
        if (last && vt_names_list_contains("pascal,imagenet", last + 1)) {
            self->directory_class = vt_copy_text(name, strlen(name));
            self->directory_class[last - name] = '\0';
            self->source = self->directory_class + (last - name) + 1;
        }
    }
}

static double get_field_number(matvar_t *value, size_t index, const char *field) {
    return vt_mat_get_number(vt_mat_get_field(value, index, field), 0);
}

/* Adds the object's row, with the columns common to every --output. */
static void add_object_row(const record *self, size_t object, const char *category,
                           vt_keypoints *object_table) {
    vt_add_object(object_table, basename(self->file->stem), object + 1, self->file->name, 0);
    if (self->job->request->ids == VT_IDS_BY_BOX) {
        const matvar_t *box = vt_mat_get_field(self->objects, object, "bbox");
        VT_AUTO_BUFFER vt_buffer id = {};
        vt_buffer_add_string(&id, basename(self->file->stem));
        /* Truncated as by Python's int(), which has no negative zero. */
        for (size_t i = 0; i < 4; i++)
            vt_buffer_printf(&id, "%c%.0f", i ? ',' : '-', trunc(vt_mat_get_number(box, i)) + 0.0);
        vt_keypoints_set_text(object_table, 0, "id", vt_buffer_string(&id));
    }
    vt_keypoints_set_text(object_table, 0, "category", category);
    if (self->source)
        vt_keypoints_set_text(object_table, 0, "source", self->source);
    vt_set_number(object_table, 0, "subtype", get_field_number(self->objects, object, "cad_index"));
    static const char *const flags[] = {"truncated", "occluded", "difficult"};
    for (size_t i = 0; i < VT_COUNT(flags); i++)
        vt_set_number(object_table, 0, flags[i],
                      get_field_number(self->objects, object, flags[i]) > 0);
}

static bool read_keypoints(const record *self, size_t object, const char *category,
                           vt_keypoints *object_table, vt_error *error) {
    matvar_t *anchors = vt_mat_get_field(self->objects, object, "anchors");
    const size_t points = vt_mat_count_structs(anchors) ? Mat_VarGetNumberOfFields(anchors) : 0;
    const char *const *names =
        points ? (const char *const *)Mat_VarGetStructFieldnames(anchors) : nullptr;
    const char *repeated = vt_names_find_duplicate(names, points);
    if (repeated)
        return vt_fail_at(error, self->file->name, 0, "object %zu repeats the anchor '%s'",
                          object + 1, repeated);
    vt_keypoints_init(object_table, names, points, 2);
    add_object_row(self, object, category, object_table);
    for (size_t point = 0; point < points; point++) {
        matvar_t *anchor = vt_mat_get_field(anchors, 0, names[point]);
        const matvar_t *location = vt_mat_get_field(anchor, 0, "location");
        const double position[2] = {vt_mat_get_number(location, 0), vt_mat_get_number(location, 1)};
        const double status = get_field_number(anchor, 0, "status");
        if (status == VISIBLE || isnan(status))
            vt_keypoints_set_point(object_table, 0, point, position, 1);
    }
    return true;
}

/* Where the camera was not fitted to the anchors its distance is 0, and only the annotator's coarse
 * angles hold. */
static void read_viewpoint(const record *self, size_t object, const char *category,
                           vt_keypoints *object_table) {
    matvar_t *view = vt_mat_get_field(self->objects, object, "viewpoint");
    const bool coarse =
        get_field_number(view, 0, "distance") == 0 || isnan(get_field_number(view, 0, "azimuth"));
    const double azimuth = get_field_number(view, 0, coarse ? "azimuth_coarse" : "azimuth");
    const double elevation = get_field_number(view, 0, coarse ? "elevation_coarse" : "elevation");
    const double theta = get_field_number(view, 0, "theta");
    if (isnan(azimuth) || isnan(elevation)) {
        self->job->skipped_object_count++;
        self->job->skip_reason = "objects with no viewpoint";
        return;
    }
    vt_keypoints_init(object_table, nullptr, 0, 2);
    add_object_row(self, object, category, object_table);
    vt_set_number(object_table, 0, "coarse", coarse);
    vt_set_number(object_table, 0, "azimuth", azimuth);
    vt_set_number(object_table, 0, "elevation", elevation);
    vt_set_number(object_table, 0, "theta", isnan(theta) ? 0 : theta);
}

static bool read_shape(const record *self, size_t object, const char *category,
                       vt_keypoints *object_table, vt_error *error) {
    const double subtype = get_field_number(self->objects, object, "cad_index");
    const vt_keypoints *models = &self->job->models;
    if (!(subtype >= 1)) {
        self->job->skipped_object_count++;
        self->job->skip_reason = "objects with no CAD model";
        return true;
    }
    if (!vt_cad_load(self->job, category, self->file->path, error))
        return false;
    if (subtype > (double)models->rows)
        return vt_fail_at(error, self->file->name, 0, "object %zu has CAD model %g, but %s has %zu",
                          object + 1, subtype, category, models->rows);
    vt_keypoints_init(object_table, models->names, models->points, 3);
    add_object_row(self, object, category, object_table);
    memcpy(object_table->coordinates, vt_keypoints_row(models, (size_t)subtype - 1),
           3 * models->points * sizeof(double));
    return true;
}

/* Outside a class directory, selects the objects that have anchors or a viewpoint. */
static bool is_selected(const record *self, size_t object, const char *category) {
    const char *requested_category = self->job->request->category;
    if (requested_category && !vt_text_equal_ignore_case(vt_text_of(category), requested_category))
        return false;
    return self->directory_class
               ? strcmp(category, self->directory_class) == 0
               : vt_mat_count_structs(vt_mat_get_field(self->objects, object, "anchors")) ||
                     vt_mat_count_structs(vt_mat_get_field(self->objects, object, "viewpoint"));
}

static bool read_object(const record *self, size_t object, vt_keypoints *table, vt_error *error) {
    const vt_convert_output output = self->job->request->output;
    VT_AUTO_BUFFER vt_buffer text = {};
    const char *category =
        vt_mat_append_text(vt_mat_get_field(self->objects, object, "class"), &text);
    const bool selected = is_selected(self, object, category);
    vt_keypoints object_table = {};
    bool ok = true;
    if (selected && output == VT_CONVERT_TRUTH)
        read_viewpoint(self, object, category, &object_table);
    else if (selected)
        ok = (output == VT_CONVERT_SHAPES ? read_shape : read_keypoints)(self, object, category,
                                                                         &object_table, error);
    if (object_table.rows)
        vt_keypoints_append(table, &object_table);
    vt_keypoints_free(&object_table);
    return ok;
}

bool vt_read_pascal3d(vt_conversion *job, const vt_convert_file *file, matvar_t *value,
                      vt_keypoints *table, vt_error *error) {
    const char *requested_category = job->request->category;
    job->category_applied = true;
    if (has_field(value, "pnames")) {
        if (job->request->output == VT_CONVERT_KEYPOINTS ||
            job->request->output == VT_CONVERT_TRUTH)
            return vt_fail_at(error, file->name, 0,
                              "CAD models support only --output shapes; the keypoints and "
                              "viewpoints are in Annotations");
        return (requested_category &&
                !vt_text_equal_ignore_case(vt_text_of(value->name), requested_category)) ||
               vt_cad_read_models(value, file->name, table, error);
    }
    record self = {.job = job, .file = file, .objects = vt_mat_get_field(value, 0, "objects")};
    parse_directory_name(&self);
    bool ok = true;
    for (size_t object = 0; ok && object < vt_mat_count_structs(self.objects); object++)
        ok = read_object(&self, object, table, error);
    free(self.directory_class);
    return ok;
}
