#include "plot/view/page.h"

#include "core/cleanup.h"
#include "io/escape.h"
#include "io/json.h"
#include "vantage/number.h"

#include <math.h>

/* Lengths are written as integers, with QUANTISATION_STEPS units per radius of the mean shape. */
enum { QUANTISATION_STEPS = 4000, MAX_VALUE_COUNT = 6000000, METADATA_VALUES_PER_ROW = 32 };

/* ccache does not track embedded files: build with CCACHE_RECACHE=1 after editing only those. */
static const unsigned char MARKUP[] = {
#embed "page.html"
};
static const unsigned char STYLE[] = {
#embed "page.css"
};
static const unsigned char DRAWING[] = {
#embed "drawing.js"
};
static const unsigned char VIDEO[] = {
#embed "video.js"
};
static const unsigned char CONTROLS[] = {
#embed "controls.js"
};

size_t vt_page_get_default_row_count(const vt_scene *scene) {
    return MAX_VALUE_COUNT /
           ((scene->has_observations ? 5 : 3) * scene->point_count + METADATA_VALUES_PER_ROW);
}

/* Appends a JSON array of round((values[i] - origin[i % period]) * scale). */
static void add_quantised_array(vt_buffer *out, const double *values, size_t count,
                                const double *origin, size_t period, double scale) {
    vt_buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        const double scaled = (values[i] - (origin ? origin[i % period] : 0)) * scale;
        if (i > 0)
            vt_buffer_add_char(out, ',');
        if (fabs(scaled) < 1e15)
            vt_buffer_add_integer(out, llrint(scaled));
        else
            vt_buffer_add_string(out, "null");
    }
    vt_buffer_add_char(out, ']');
}

static double get_quantisation_scale(const vt_modes *modes) {
    return modes->radius > 0 ? QUANTISATION_STEPS / modes->radius : 1;
}

static void add_text(vt_buffer *out, const char *prefix, const char *text) {
    vt_buffer_add_string(out, prefix);
    vt_escape_json(out, vt_text_of(text));
}

static void add_number_member(vt_buffer *out, const char *key, double value) {
    if (fabs(value) < 1e30) {
        vt_buffer_add_string(out, key);
        vt_buffer_add_float(out, (float)value);
    }
}

static void add_rotation(vt_buffer *out, const char *key, const vt_mat3 *rotation) {
    double entries[9];
    memcpy(entries, rotation->m, sizeof entries);
    vt_buffer_add_string(out, key);
    add_quantised_array(out, entries, VT_COUNT(entries), nullptr, 1, QUANTISATION_STEPS);
}

/* Appends the members that projectShape in drawing.js needs beyond weak perspective: the camera
 * point of `centre` relative to the optical axis at the origin's depth, and inverse_depth, in units
 * of `radius`; and an index into `lenses`, which holds distinct vt_intrinsics. */
static void add_perspective(vt_buffer *out, const vt_projection *camera, const double centre[3],
                            double radius, vt_index *lenses) {
    double offset[3];
    vt_mat3_apply(&camera->pose.rotation, centre, offset);
    for (int axis = 0; camera->intrinsics && axis < 2; axis++)
        offset[axis] += camera->origin_ray[axis] / camera->inverse_depth;
    vt_buffer_add_string(out, ",\"offset\":");
    add_quantised_array(out, offset, 3, nullptr, 1, QUANTISATION_STEPS / radius);
    add_number_member(out, ",\"inverseDepth\":", camera->inverse_depth * radius);
    if (camera->intrinsics)
        vt_buffer_printf(out, ",\"lens\":%u",
                         vt_index_add(lenses, (vt_text){(const char *)camera->intrinsics,
                                                        sizeof *camera->intrinsics}));
}

/* Opens the row's object, with the members that need no shape. */
static void add_identity(vt_buffer *out, const vt_instance *instance) {
    add_text(out, "{\"id\":", instance->id);
    add_text(out, ",\"status\":", instance->status);
    add_number_member(out, ",\"group\":", (double)instance->group);
    if (instance->individual == 0)
        return;
    vt_buffer_printf(out, ",\"individual\":%zu", instance->individual - 1);
    if (!isnan(instance->frame)) {
        vt_buffer_add_string(out, ",\"frame\":");
        vt_buffer_add_number(out, instance->frame);
    }
}

/* The shape is centred on the group's mean. The keypoints are in the units of the shape, relative
 * to the projection of that centre. */
static void add_instance(vt_buffer *out, const vt_scene *scene, const vt_instance *instance,
                         vt_index *lenses) {
    const vt_modes *modes = &scene->groups[instance->group].modes;
    double centre[3];
    vt_compute_shape_offset(instance->shape, modes->mean, scene->point_count, centre);
    add_identity(out, instance);
    add_number_member(out, ",\"rmse\":", instance->rmse);
    add_number_member(out, ",\"sd\":", instance->rotation_sd);
    add_number_member(out, ",\"error\":", instance->error);
    add_number_member(out, ",\"sortError\":", vt_instance_compute_error(scene, instance));
    if (instance->has_pose) {
        const vt_viewpoint viewpoint = vt_instance_get_viewpoint(instance);
        add_number_member(out, ",\"azimuth\":", round(10 * viewpoint.azimuth) / 10);
        add_number_member(out, ",\"elevation\":", round(10 * viewpoint.elevation) / 10);
    }
    add_rotation(out, ",\"rotation\":", &instance->camera.pose.rotation);
    if (instance->camera.inverse_depth != 0)
        add_perspective(out, &instance->camera, centre,
                        QUANTISATION_STEPS / get_quantisation_scale(modes), lenses);
    if (!isnan(instance->error))
        add_rotation(out, ",\"truth\":", &instance->truth);
    vt_buffer_add_string(out, ",\"shape\":");
    add_quantised_array(out, instance->shape, 3 * scene->point_count, centre, 3,
                        get_quantisation_scale(modes));
    if (instance->observations) {
        double origin[2];
        vt_project_point(&instance->camera, centre, origin);
        vt_buffer_add_string(out, ",\"observations\":");
        add_quantised_array(out, instance->observations, 2 * scene->point_count, origin, 2,
                            get_quantisation_scale(modes) / instance->camera.pose.scale);
    }
    vt_buffer_add_char(out, '}');
}

static void add_group(vt_buffer *out, const vt_scene_group *group, size_t point_count) {
    const vt_modes *modes = &group->modes;
    add_text(out, "{\"name\":", group->name ? group->name : "");
    vt_buffer_add_string(out, ",\"varianceRatios\":");
    vt_json_add_numbers(out, modes->explained_variance_ratios, modes->count);
    vt_buffer_add_string(out, ",\"mean\":");
    add_quantised_array(out, modes->mean, 3 * point_count, nullptr, 1,
                        get_quantisation_scale(modes));
    vt_buffer_add_string(out, ",\"modes\":[");
    for (size_t k = 0; k < modes->count; k++) {
        vt_buffer_add_string(out, k ? "," : "");
        add_quantised_array(out, modes->modes + k * 3 * point_count, 3 * point_count, nullptr, 1,
                            get_quantisation_scale(modes));
    }
    vt_buffer_add_string(out, "]}");
}

/* The frames without a shape are listed only if the page holds all those with one. */
static void add_rows(vt_buffer *out, const vt_scene *scene, const vt_selection *selection) {
    VT_AUTO_INDEX vt_index lenses = {};
    vt_buffer_add_string(out, "\"rows\":[");
    for (size_t i = 0; i < selection->count; i++) {
        vt_buffer_add_string(out, i ? ",\n" : "");
        add_instance(out, scene, selection->instances[i], &lenses);
    }
    vt_buffer_add_string(out, "],\n\"emptyFrames\":[");
    for (size_t i = 0; selection->count == scene->instance_count && i < scene->empty_frame_count;
         i++) {
        vt_buffer_add_string(out, i ? ",\n" : "");
        add_identity(out, &scene->empty_frames[i]);
        vt_buffer_add_char(out, '}');
    }
    vt_buffer_add_string(out, "],\n\"individuals\":[");
    for (size_t i = 0; i < scene->individual_count; i++)
        add_text(out, i ? "," : "", scene->individual_names[i]);
    vt_buffer_add_string(out, "],\n\"lenses\":[");
    for (size_t i = 0; i < lenses.count; i++) {
        vt_intrinsics lens;
        memcpy(&lens, vt_index_get_key(&lenses, i).data, sizeof lens);
        vt_buffer_add_string(out, i ? "," : "");
        vt_json_add_numbers(out, lens.values, VT_INTRINSICS_VALUE_COUNT);
    }
    vt_buffer_add_char(out, ']');
}

static void add_scene(vt_buffer *out, const vt_scene *scene, const vt_selection *selection) {
    add_text(out, "{\"title\":", scene->title);
    vt_buffer_printf(out, ",\"steps\":%d,\"drawable\":%zu,\"skippedRowCount\":%zu,\"aligned\":%d",
                     QUANTISATION_STEPS, scene->instance_count, scene->skipped_row_count,
                     scene->aligned);
    vt_buffer_add_string(out, ",\n\"names\":[");
    for (size_t p = 0; p < scene->point_count; p++)
        add_text(out, p ? "," : "", scene->table.names[p]);
    vt_buffer_add_string(out, "],\n\"sides\":[");
    for (size_t p = 0; p < scene->point_count; p++)
        vt_buffer_printf(out, "%s%d", p ? "," : "", scene->sides[p]);
    vt_buffer_add_string(out, "],\n\"edges\":[");
    for (size_t i = 0; i < scene->edge_count; i++)
        vt_buffer_printf(out, "%s[%zu,%zu]", i ? "," : "", scene->edges[i].from,
                         scene->edges[i].to);
    vt_buffer_add_string(out, "],\n\"groups\":[");
    for (size_t group = 0; group < scene->group_count; group++) {
        vt_buffer_add_string(out, group ? ",\n" : "");
        add_group(out, &scene->groups[group], scene->point_count);
    }
    vt_buffer_add_string(out, "],\n");
    add_rows(out, scene, selection);
    vt_buffer_add_char(out, '}');
}

void vt_write_page(vt_buffer *out, const vt_scene *scene, const vt_selection *selection) {
    vt_buffer_add(out, MARKUP, sizeof MARKUP);
    vt_buffer_add_string(out, "<style>\n");
    vt_buffer_add(out, STYLE, sizeof STYLE);
    vt_buffer_add_string(out, "</style>\n<script type=\"application/json\" id=\"scene\">\n");
    add_scene(out, scene, selection);
    vt_buffer_add_string(out, "\n</script>\n<script>\n");
    vt_buffer_add(out, DRAWING, sizeof DRAWING);
    vt_buffer_add(out, VIDEO, sizeof VIDEO);
    vt_buffer_add(out, CONTROLS, sizeof CONTROLS);
    vt_buffer_add_string(out, "</script>\n");
}
