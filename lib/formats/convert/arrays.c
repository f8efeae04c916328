#include "formats/convert/arrays.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/convert/layout_inference.h"
#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"
#include "vantage/memory.h"

#include <math.h>
#include <stdlib.h>

/* The arrays to look for, in order, by vt_convert_output. */
static const char *const DEFAULT_ARRAY_NAMES[] = {
    "W,P3_gt,X,keypoints,kps,points,landmarks,positions_2d,part,S",
    "W,P3_gt,X,keypoints,kps,points,landmarks,positions_2d,part",
    "S,P3_gt,X,shapes,keypoints_3d,positions_3d,keypoints,points", "Rs"};
static constexpr char SCORE_NAMES[] =
    "keypoint_scores,keypoint_score,scores,confidence,visible,visibility";
static constexpr char SHAPE_NAMES[] = "S,X,shapes,keypoints_3d,positions_3d";

/* The NRSfM benchmarks' matrices. Rs holds each camera's two rows. */
static const struct {
    const char *name, *layout;
} BENCHMARKS[] = {{"W", "n*xy,p"}, {"S", "n*xyz,p"}, {"P3_gt", "xyz*n,p"}, {"Rs", "n*xy,p"}};

static const char *find_first_array(const vt_array_set *set, const char *list) {
    for (vt_text name; vt_list_pop_item(&list, ',', &name);)
        for (size_t i = 0; i < set->count; i++)
            if (vt_text_equal(name, vt_text_of(set->names[i])))
                return set->names[i];
    return nullptr;
}

static const char *select_array(const vt_convert_request *request, const vt_array_set *set,
                                const char *file, vt_error *error) {
    const char *name = find_first_array(set, request->array ? request->array
                                                            : DEFAULT_ARRAY_NAMES[request->output]);
    if (!name && !request->array && set->count == 1 && request->output != VT_CONVERT_TRUTH)
        name = set->names[0];
    if (name)
        return name;
    VT_AUTO_BUFFER vt_buffer available_names = {};
    vt_names_format_list(&available_names, set->names, set->count);
    vt_fail_at(error, file, 0, "%s%s; choose with --array among: %s",
               request->array                        ? "no array is named "
               : request->output == VT_CONVERT_TRUTH ? "no camera array is named Rs"
                                                     : "no array has a default keypoint array name",
               request->array ? request->array : "", vt_buffer_string(&available_names));
    return nullptr;
}

/* An array of points, and the file's array of their scores, which may have no values. */
typedef struct {
    const char *name, *score_name;
    vt_numeric_array points, scores;
} point_arrays;

static bool find_axes(const vt_conversion *job, const char *file, const point_arrays *arrays,
                      vt_array_axes *axes, vt_error *error) {
    const vt_convert_request *request = job->request;
    const vt_numeric_array *array = &arrays->points;
    const char *name = arrays->name;
    const char *layout = request->layout;
    for (size_t i = 0; !layout && array->rank == 2 && i < VT_COUNT(BENCHMARKS); i++)
        if (request->output == VT_CONVERT_TRUTH ? i + 1 == VT_COUNT(BENCHMARKS)
                                                : !strcmp(name, BENCHMARKS[i].name))
            layout = BENCHMARKS[i].layout;
    VT_AUTO_BUFFER vt_buffer layouts = {};
    const bool is_3d =
        request->output == VT_CONVERT_SHAPES ||
        ((array->column_major || strlen(name) > 1) && vt_names_list_contains(SHAPE_NAMES, name));
    const size_t count =
        layout ? 1 : vt_list_possible_layouts(array, &arrays->scores, is_3d, &layouts);
    layout = layout ? layout : vt_buffer_string(&layouts);
    VT_AUTO_BUFFER vt_buffer description = {};
    vt_buffer_printf(&description, "the array %s%s(", name, *name ? " " : "");
    for (size_t axis = 0; axis < array->rank; axis++)
        vt_buffer_printf(&description, "%s%zu", axis ? " x " : "", array->shape[axis]);
    if (count > 1)
        return vt_fail_at(error, file, 0,
                          "%s): the layout is ambiguous; give --layout %s (n frames, i "
                          "individuals, p points, s a score)",
                          vt_buffer_string(&description), layout);
    if (count == 0 ? !vt_fail(error, "the layout cannot be inferred")
                   : !vt_array_axes_parse(layout, array, axes, error))
        return vt_fail_at(error, file, 0,
                          "%s): %s; name its axes with --layout, as in n,p,xy or 'n*xy,p'",
                          vt_buffer_string(&description), error->message);
    if (request->note && !request->layout && !job->has_multiple_files)
        request->note("%s) is read as --layout '%s'", vt_buffer_string(&description), layout);
    return true;
}

/* Frames are numbered from 1, after the file's name if there are several files. */
static void add_rows(const vt_conversion *job, const vt_convert_file *file,
                     const vt_array_axes *axes, vt_keypoints *table) {
    const size_t frames = axes->extent[VT_FRAMES];
    const size_t individuals = axes->extent[VT_INDIVIDUALS];
    VT_AUTO_BUFFER vt_buffer id = {};
    for (size_t row = 0; row < frames * individuals; row++) {
        id.size = 0;
        if (job->has_multiple_files)
            vt_buffer_printf(&id, "%s-", file->stem);
        vt_buffer_add_integer(&id, (int64_t)(row % frames) + 1);
        if (individuals > 1)
            vt_buffer_printf(&id, "-%zu", row / frames + 1);
        vt_keypoints_add_row(table, vt_buffer_string(&id), file->name, 0);
        if (individuals > 1)
            vt_set_number(table, row, "individual", floor((double)row / (double)frames) + 1);
        if (frames > 1 && (individuals > 1 || job->has_multiple_files))
            vt_set_number(table, row, "frame", (double)(row % frames + 1));
    }
}

static const double *get_row_start(const vt_numeric_array *array, const vt_array_axes *axes,
                                   size_t row) {
    const size_t frames = axes->extent[VT_FRAMES];
    return array->values + vt_array_axes_get_offset(axes, row % frames, row / frames, 0);
}

static bool read_points(const vt_numeric_array *array, const vt_array_axes *axes,
                        vt_keypoints *table, vt_error *error) {
    for (size_t row = 0; row < table->rows; row++) {
        const double *start = get_row_start(array, axes, row);
        for (size_t point = 0; point < table->points; point++) {
            double numbers[4] = {NAN, NAN, NAN, NAN};
            for (size_t i = 0; i < axes->extent[VT_COMPONENTS]; i++) {
                numbers[i] =
                    start[point * axes->stride[VT_POINTS] + i * axes->stride[VT_COMPONENTS]];
                if (isinf(numbers[i]))
                    return vt_fail_at(error, table->files[row], 0,
                                      "point %zu of row %zu is infinite; NaN marks a hidden point",
                                      point + 1, row + 1);
            }
            vt_keypoints_set_point(table, row, point, numbers,
                                   vt_convert_flag_to_weight(numbers[axes->dimensions]));
        }
    }
    return true;
}

/* A camera's two rows of three are read as three 2D points. */
static bool read_cameras(const vt_numeric_array *array, const vt_array_axes *axes,
                         vt_keypoints *table, vt_error *error) {
    static const char *const columns[] = {"r11", "r12", "r13", "r21", "r22", "r23"};
    if (axes->extent[VT_POINTS] != 3 || axes->extent[VT_COMPONENTS] != 2)
        return vt_fail_at(error, table->files[0], 0,
                          "cameras must be a 2N x 3 matrix, but each is %zu x %zu",
                          axes->extent[VT_COMPONENTS], axes->extent[VT_POINTS]);
    for (size_t row = 0; row < table->rows; row++)
        for (size_t i = 0; i < VT_COUNT(columns); i++)
            vt_set_number(
                table, row, columns[i],
                get_row_start(
                    array, axes,
                    row)[i % 3 * axes->stride[VT_POINTS] + i / 3 * axes->stride[VT_COMPONENTS]]);
    return true;
}

/* The scores have the points' axes without the components, or a row for each of the table's. */
static bool apply_scores(const vt_conversion *job, const point_arrays *arrays,
                         const vt_array_axes *axes, vt_keypoints *table, vt_error *error) {
    const vt_numeric_array *scores = &arrays->scores;
    vt_array_axes score_axes = {};
    size_t frames = axes->extent[VT_FRAMES];
    if (!vt_array_axes_match(axes, VT_COMPONENTS, scores, &score_axes)) {
        if (scores->rank != 2 || scores->shape[0] != table->rows ||
            scores->shape[1] != table->points) {
            if (job->request->source.warn)
                job->request->source.warn(
                    "%s: the array %s is not used: it does not have a value for each point of %s",
                    table->files[0], arrays->score_name, arrays->name);
            return true;
        }
        frames = table->rows;
        score_axes.stride[VT_FRAMES] = vt_compute_axis_stride(scores, 0);
        score_axes.stride[VT_POINTS] = vt_compute_axis_stride(scores, 1);
    }
    for (size_t i = 0; i < table->rows * table->points; i++) {
        const size_t row = i / table->points;
        const size_t point = i % table->points;
        const double score =
            scores
                ->values[vt_array_axes_get_offset(&score_axes, row % frames, row / frames, point)];
        if (isinf(score))
            return vt_fail_at(error, table->files[0], 0, "%s holds an infinity",
                              arrays->score_name);
        vt_keypoints_set_point(table, row, point, table->coordinates + i * table->dimensions,
                               vt_convert_flag_to_weight(score));
    }
    return true;
}

static bool read_array(vt_conversion *job, const vt_convert_file *file, const point_arrays *arrays,
                       vt_keypoints *table, vt_error *error) {
    const char *name = arrays->name;
    const vt_numeric_array *array = &arrays->points;
    const vt_convert_output output = job->request->output;
    vt_array_axes axes;
    for (size_t axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] == 0)
            return true;
    if (!find_axes(job, file->name, arrays, &axes, error) ||
        !vt_check_table_size(0, axes.extent[VT_POINTS], 0, file->name, error))
        return false;
    /* A benchmark's depths are ground truth, so they require --output shapes. */
    const bool drop_depth = output == VT_CONVERT_AUTO &&
                            (!strcmp(name, "P3_gt") || (!strcmp(name, "X") && array->column_major));
    vt_keypoints_init_numbered(table, output == VT_CONVERT_TRUTH ? 0 : axes.extent[VT_POINTS],
                               drop_depth ? 2 : axes.dimensions);
    add_rows(job, file, &axes, table);
    return (output == VT_CONVERT_TRUTH ? read_cameras : read_points)(array, &axes, table, error) &&
           (!arrays->scores.values || table->points == 0 ||
            apply_scores(job, arrays, &axes, table, error));
}

bool vt_read_arrays(vt_conversion *job, const vt_convert_file *file, const vt_array_set *set,
                    vt_keypoints *table, vt_error *error) {
    point_arrays arrays = {.name = select_array(job->request, set, file->name, error),
                           .score_name = find_first_array(set, SCORE_NAMES)};
    const bool ok =
        arrays.name && set->load(set->file, arrays.name, &arrays.points, error) &&
        (!arrays.score_name || set->load(set->file, arrays.score_name, &arrays.scores, error)) &&
        read_array(job, file, &arrays, table, error);
    free(arrays.points.values);
    free(arrays.scores.values);
    return ok;
}
