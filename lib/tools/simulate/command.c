#include "tools/simulate/command.h"

#include "core/names.h"

#include <stdlib.h>

enum { DEFAULT_ROWS = 300, DEFAULT_POINTS = 100, DEFAULT_RUN_LENGTH = 10 };

bool vt_range_parse(const char *text, void *range, vt_error *error) {
    vt_range *bounds = range;
    const char *colon = strchr(text, ':');
    const vt_text low = {text, colon ? (size_t)(colon - text) : strlen(text)};
    return (vt_parse_number(low, &bounds->low) == VT_NUMBER_FINITE &&
            vt_parse_number(colon ? vt_text_of(colon + 1) : low, &bounds->high) ==
                VT_NUMBER_FINITE &&
            bounds->low <= bounds->high) ||
           vt_fail_usage(error, "'%s' is not one number, or LOW:HIGH with LOW <= HIGH", text);
}

static size_t get_or_default(int given, size_t default_value) {
    return given ? (size_t)given : default_value;
}

static bool init_from_family(const vt_simulate_options *options, vt_simulation *simulation,
                             vt_keypoints *table, vt_error *error) {
    const vt_family *family = vt_family_find(options->family, error);
    if (!family)
        return false;
    if (options->source.input.path_count || options->views || options->source.keypoints)
        return vt_fail_usage(
            error,
            "--family cannot be combined with an input file, --views or --keypoints; use --rows");
    if (options->point_count && family->naming == VT_NAMED_BY_SKELETON)
        return vt_fail_usage(error, "--points requires --family surface or shell, not %s",
                             family->name);
    if ((size_t)options->subtypes > family->subtype_count)
        return vt_fail_usage(error, "--subtypes is %d, but the family %s has %zu subtypes",
                             options->subtypes, family->name, family->subtype_count);
    size_t point_count = get_or_default(options->point_count, DEFAULT_POINTS);
    const char **names = vt_family_create_point_names(family, &point_count);
    vt_keypoints_init(table, names, point_count, 3);
    free(names);
    simulation->family = family;
    simulation->subtypes = (size_t)options->subtypes;
    simulation->rows =
        get_or_default(options->rows, DEFAULT_ROWS) * get_or_default(options->video_count, 1);
    return true;
}

static bool init_from_table(const vt_simulate_options *options, vt_simulation *simulation,
                            vt_keypoints *table, vt_error *error) {
    if (options->rows || options->point_count || options->subtypes || simulation->deformation != 1)
        return vt_fail_usage(error, "--rows, --points, --subtypes and --deformation need --family; "
                                    "--views repeats a table's shapes");
    if (!vt_keypoints_read(&options->source, table, error))
        return false;
    if (table->dimensions == 2 && options->requires_shapes)
        return vt_fail(error, "the input is 2D keypoints, which can only be corrupted; cameras, "
                              "--hide-far, --truth and --shapes need 3D shapes");
    for (size_t column = table->text_columns; table->dimensions == 3 && column-- > 1;)
        if (vt_names_list_contains(VT_STALE_CAMERA_COLUMNS, table->text_names[column]) ||
            (options->video_count &&
             vt_names_list_contains(VT_STALE_VIDEO_COLUMNS, table->text_names[column])))
            vt_keypoints_remove_text(table, column);
    simulation->rows =
        table->rows * get_or_default(options->views, 1) * get_or_default(options->video_count, 1);
    return true;
}

static bool find_pairs(const vt_keypoints *table, const char *list, vt_pairs *pairs,
                       vt_error *error) {
    return vt_pairs_find(table->names, table->points, list, pairs, error) &&
           (pairs->count > 0 ||
            vt_fail(error, "--swaps needs mirror pairs: left and right names, or --pairs"));
}

static bool check_camera_settings(const vt_camera_settings *camera, vt_error *error) {
    if (camera->uniform && camera->sequence)
        return vt_fail_usage(error, "--uniform cannot be combined with --sequence or --videos");
    if (camera->size.low <= 0)
        return vt_fail_usage(error, "--size must be above 0, not %g", camera->size.low);
    const bool has_focal_length = camera->focal_length.low != 0 || camera->focal_length.high != 0;
    if (has_focal_length && camera->intrinsics.fx > 0)
        return vt_fail_usage(error, "--focal-length cannot be combined with --intrinsics");
    const double focal_length = has_focal_length ? camera->focal_length.low : camera->intrinsics.fx;
    if ((has_focal_length || focal_length > 0) && focal_length < camera->size.high)
        return vt_fail_usage(error,
                             "the focal length %g is below the largest --size, %g, which puts the "
                             "camera within one diameter of the object's centre",
                             focal_length, camera->size.high);
    return true;
}

bool vt_simulate_run(const vt_simulate_options *options, vt_error *error) {
    vt_simulation simulation = options->simulation;
    simulation.video_count = (size_t)options->video_count;
    simulation.camera.sequence |= options->video_count > 0;
    if (options->video_count && options->views)
        return vt_fail_usage(error, "--videos cannot be combined with --views");
    if (!check_camera_settings(&simulation.camera, error))
        return false;
    vt_keypoints table = {0};
    vt_pairs pairs = {0};
    simulation.table = &table;
    simulation.corruption.pairs = &pairs;
    simulation.corruption.run_length = get_or_default(options->run_length, DEFAULT_RUN_LENGTH);
    const bool ok =
        (options->family ? init_from_family : init_from_table)(options, &simulation, &table,
                                                               error) &&
        (simulation.corruption.swaps == 0 || find_pairs(&table, options->pairs, &pairs, error)) &&
        vt_simulation_save(&simulation, &options->files, error);
    vt_pairs_free(&pairs);
    vt_keypoints_free(&table);
    return ok;
}
