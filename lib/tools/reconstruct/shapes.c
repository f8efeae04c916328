#include "tools/reconstruct/shapes.h"

#include "core/cleanup.h"
#include "formats/keypoints/zero_points.h"

#include <math.h>

static constexpr char CONVERSION_HINT[] =
    "to learn from x and y alone, pipe the input through kp-convert --output keypoints";

/* Returns the first given option that requires 2D keypoints, or nullptr. */
static const char *find_image_option(const vt_solver_options *options,
                                     const vt_destination *destination) {
    const struct {
        const char *name;
        bool is_given;
    } candidates[] = {
        {"-o", destination->path && strcmp(destination->path, "/dev/null") != 0},
        {"--output", options->output != VT_RESULT_RECONSTRUCTION},
        {"--bases", options->bases >= 0},
        {"--symmetry hard", options->symmetry == VT_SYMMETRY_HARD},
        {"--preset paper", options->preset == VT_PRESET_PAPER},
        {"--intrinsics", options->intrinsics && strcmp(options->intrinsics, "none") != 0},
    };
    for (size_t i = 0; i < VT_COUNT(candidates); i++)
        if (candidates[i].is_given)
            return candidates[i].name;
    return nullptr;
}

static bool has_depth_extent(const vt_keypoints *table) {
    for (size_t row = 0; row < table->rows; row++) {
        double min = INFINITY;
        double max = -INFINITY;
        for (size_t p = 0; p < table->points; p++) {
            min = fmin(min, vt_keypoints_row(table, row)[3 * p + 2]);
            max = fmax(max, vt_keypoints_row(table, row)[3 * p + 2]);
        }
        if (min < max)
            return true;
    }
    return false;
}

bool vt_prepare_training_shapes(vt_keypoints *table, const vt_solver_options *options,
                                const vt_destination *destination, vt_error *error) {
    const char *option = find_image_option(options, destination);
    if (option)
        return vt_fail_usage(error,
                             "%s does not apply to a shape table, from which --save-model learns "
                             "in 3D without writing rows; %s",
                             option, CONVERSION_HINT);
    if (!has_depth_extent(table))
        return vt_fail_at(error, table->files[0], 0, "z is constant or empty in every row; %s",
                          CONVERSION_HINT);
    const size_t hidden_count =
        options->placeholders == VT_PLACEHOLDERS_HIDE ? vt_hide_zero_points(table, -1) : 0;
    if (hidden_count > 0)
        vt_print_warning("%s: %zu points at exactly (0, 0, 0) are treated as hidden; "
                         "--placeholders keep uses them",
                         table->files[0], hidden_count);
    return true;
}

bool vt_check_shape_completeness(const vt_observations *shapes, vt_error *error) {
    VT_AUTO_FREE bool *is_visible = vt_allocate(shapes->points, sizeof *is_visible);
    size_t incomplete_count = 0;
    for (size_t row = 0; row < shapes->images; row++) {
        bool is_complete = true;
        for (size_t p = 0; p < shapes->points; p++)
            if (isnan(shapes->xy[3 * (row * shapes->points + p)]))
                is_complete = false;
            else
                is_visible[p] = true;
        incomplete_count += !is_complete;
    }
    for (size_t p = 0; p < shapes->points; p++)
        if (!is_visible[p])
            return vt_fail(error, "keypoint %s is hidden in every row; omit it with --keypoints",
                           shapes->names[p]);
    if (incomplete_count > 0)
        vt_print_note(
            "%zu of %zu rows have a hidden point; learning from 3D shapes needs complete rows",
            incomplete_count, shapes->images);
    return true;
}

vt_observations vt_copy_group_shapes(const vt_keypoints *table, const vt_group *group,
                                     vt_pool *pool) {
    const size_t point_count = group->point_count;
    double *shapes = VT_POOL_ALLOCATE(pool, 3 * group->row_count * point_count, double);
    const char **names = VT_POOL_ALLOCATE(pool, point_count, const char *);
    for (size_t p = 0; p < point_count; p++)
        names[p] = table->names[group->points[p]];
    for (size_t row = 0; row < group->row_count; row++)
        for (size_t p = 0; p < point_count; p++)
            memcpy(shapes + 3 * (row * point_count + p),
                   vt_keypoints_row(table, group->rows[row]) + 3 * group->points[p],
                   3 * sizeof *shapes);
    return (vt_observations){
        .images = group->row_count, .points = point_count, .xy = shapes, .names = names};
}
