#include "formats/keypoints/point_names.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/storage.h"
#include "geometry/skeleton/skeleton.h"
#include "vantage/memory.h"

#include <math.h>

constexpr size_t SAMPLED_ROW_COUNT = 1000;

/* The relative edge length is 1 for random edges, and 0.2 to 0.6 for real bodies. */
static constexpr double MAX_RELATIVE_EDGE_LENGTH = 0.7;

void vt_keypoints_init_numbered(vt_keypoints *table, size_t points, size_t dimensions) {
    VT_AUTO_FREE const char **names = vt_names_create_numbered(points);
    vt_keypoints_init(table, names, points, dimensions);
}

/* Adds the squared edge length to sums[0], and 1 to sums[1], if both endpoints are visible. */
static void accumulate_distance(const vt_keypoints *table, size_t row, vt_edge edge,
                                double sums[2]) {
    const double *from = vt_keypoints_row(table, row) + edge.from * table->dimensions;
    const double *to = vt_keypoints_row(table, row) + edge.to * table->dimensions;
    double squared = 0;
    for (size_t axis = 0; axis < table->dimensions; axis++)
        squared += (from[axis] - to[axis]) * (from[axis] - to[axis]);
    if (squared > 0) {
        sums[0] += squared;
        sums[1]++;
    }
}

/* Returns sum_r n_r rms_r(edges) / rms_r(all pairs) / sum_r n_r, where n_r is the number of visible
 * edges in row r; NaN if there is none. */
static double compute_relative_edge_length(const vt_keypoints *table, size_t points,
                                           const vt_edge *edges, size_t count) {
    double total = 0;
    double weight = 0;
    for (size_t row = 0; row < table->rows; row += 1 + table->rows / SAMPLED_ROW_COUNT) {
        double edge_sums[2] = {};
        double pair_sums[2] = {};
        for (size_t i = 0; i < count; i++)
            accumulate_distance(table, row, edges[i], edge_sums);
        for (size_t from = 0; from < points; from++)
            for (size_t to = 0; to < from; to++)
                accumulate_distance(table, row, (vt_edge){from, to}, pair_sums);
        if (edge_sums[1] > 0) {
            total +=
                edge_sums[1] * sqrt(edge_sums[0] / edge_sums[1] / (pair_sums[0] / pair_sums[1]));
            weight += edge_sums[1];
        }
    }
    return total / weight;
}

static const vt_skeleton *infer_skeleton(const vt_keypoints *table, size_t numbered_count,
                                         const char *candidates) {
    size_t count = 0;
    VT_AUTO_FREE const char **listed = vt_names_split(candidates, &count);
    const vt_skeleton *best = nullptr;
    double min_length = MAX_RELATIVE_EDGE_LENGTH;
    for (size_t i = 0; i < count; i++) {
        const vt_skeleton *skeleton = vt_skeleton_find_by_name(listed[i], &(vt_error){});
        size_t points = 0;
        VT_AUTO_FREE const char **names = vt_skeleton_get_point_names(skeleton, &points);
        if (points == numbered_count) {
            size_t edge_count = 0;
            VT_AUTO_FREE vt_edge *edges =
                vt_skeleton_get_edges(skeleton, names, points, &edge_count);
            const double length = compute_relative_edge_length(table, points, edges, edge_count);
            if (length < min_length) {
                best = skeleton;
                min_length = length;
            }
        }
    }
    return best;
}

static size_t count_numbered_points(const vt_keypoints *table) {
    VT_AUTO_FREE const char **numbers = vt_names_create_numbered(table->points);
    size_t count = 0;
    while (count < table->points && strcmp(numbers[count], table->names[count]) == 0)
        count++;
    return count;
}

/* Renames the first `expected_count` points. */
static bool apply_names(vt_keypoints *table, size_t expected_count, const char *const *names,
                        size_t count, vt_error *error) {
    if (count != expected_count)
        return vt_fail_at(error, table->rows ? table->files[0] : nullptr, 0,
                          "--skeleton names %zu points, but there are %zu", count, expected_count);
    for (size_t point = 0; point < count; point++)
        table->names[point] = vt_keypoints_store_text(table, names[point]);
    const char *repeated = vt_names_find_duplicate(table->names, table->points);
    return !repeated ||
           vt_fail_usage(error, "the skeleton gives two points the name '%s'", repeated);
}

bool vt_keypoints_assign_point_names(vt_keypoints *table, const vt_keypoints_source *source,
                                     const char *candidates, vt_error *error) {
    const char *option = source->skeleton;
    if (option ? vt_text_equal_ignore_case(vt_text_of(option), "none") : !candidates)
        return true;
    const size_t numbered_count = count_numbered_points(table);
    const bool listed = option && strchr(option, ',');
    const vt_skeleton *skeleton = nullptr;
    if (!listed) {
        skeleton = option ? vt_skeleton_find_by_name(option, error)
                          : infer_skeleton(table, numbered_count, candidates);
        if (!skeleton)
            return !option;
    }
    if (!option && source->warn)
        source->warn(
            "the %zu unnamed points fit the skeleton %s and take its names; choose another, "
            "or none, with --skeleton",
            numbered_count, vt_skeleton_get_name(skeleton));
    size_t count = 0;
    VT_AUTO_FREE const char **names =
        listed ? vt_names_split(option, &count) : vt_skeleton_get_point_names(skeleton, &count);
    const bool ok =
        apply_names(table, numbered_count ? numbered_count : table->points, names, count, error);
    return ok;
}
