#include "vantage/groups.h"

#include "core/cleanup.h"
#include "vantage/index.h"

#include <math.h>

vt_group *vt_groups_split(const vt_keypoints *table, const char *by, size_t *count, vt_pool *pool,
                          vt_error *error) {
    const ptrdiff_t column = vt_keypoints_find_text(table, by);
    if (column < 0) {
        vt_fail(error, "--by: the input has no column '%s' beside its keypoints", by);
        return nullptr;
    }
    VT_AUTO_INDEX vt_index names = {};
    uint32_t *membership = VT_POOL_ALLOCATE(pool, table->rows, uint32_t);
    for (size_t row = 0; row < table->rows; row++)
        membership[row] =
            vt_index_add(&names, vt_text_of(vt_keypoints_text(table, row, (size_t)column)));
    *count = names.count;

    vt_group *groups = VT_POOL_ALLOCATE(pool, *count, vt_group);
    for (size_t row = 0; row < table->rows; row++)
        groups[membership[row]].row_count++;
    size_t *rows = VT_POOL_ALLOCATE(pool, table->rows, size_t);
    for (vt_group *group = groups; group < groups + *count; group++) {
        group->rows = rows;
        rows += group->row_count;
        group->row_count = 0;
    }
    for (size_t row = 0; row < table->rows; row++) {
        vt_group *group = &groups[membership[row]];
        group->name = vt_keypoints_text(table, row, (size_t)column);
        group->rows[group->row_count++] = row;
    }
    return groups;
}

vt_observations vt_observations_of(const vt_keypoints *table) {
    return (vt_observations){.images = table->rows,
                             .points = table->points,
                             .xy = table->coordinates,
                             .weight = table->weights,
                             .names = table->names};
}

static const size_t *copy_individuals(const size_t *individuals, const vt_group *group,
                                      vt_pool *pool) {
    VT_AUTO_INDEX vt_index numbers = {};
    size_t *copy = VT_POOL_ALLOCATE(pool, group->row_count, size_t);
    for (size_t row = 0; row < group->row_count; row++)
        copy[row] = vt_index_add(
            &numbers, (vt_text){(const char *)&individuals[group->rows[row]], sizeof *individuals});
    return copy;
}

vt_observations vt_group_copy_observations(const vt_observations *whole, const vt_group *group,
                                           vt_pool *pool) {
    const size_t points = group->point_count;
    double *xy = VT_POOL_ALLOCATE(pool, group->row_count * points * 2, double);
    double *weight =
        whole->weight ? VT_POOL_ALLOCATE(pool, group->row_count * points, double) : nullptr;
    double *frames = whole->frames ? VT_POOL_ALLOCATE(pool, group->row_count, double) : nullptr;
    const char **names = VT_POOL_ALLOCATE(pool, points, const char *);
    for (size_t p = 0; p < points; p++)
        names[p] = whole->names[group->points[p]];
    for (size_t row = 0; row < group->row_count; row++) {
        if (frames)
            frames[row] = whole->frames[group->rows[row]];
        for (size_t p = 0; p < points; p++) {
            const size_t source_index = group->rows[row] * whole->points + group->points[p];
            memcpy(xy + (row * points + p) * 2, whole->xy + source_index * 2, 2 * sizeof *xy);
            if (weight)
                weight[row * points + p] = whole->weight[source_index];
        }
    }
    return (vt_observations){.images = group->row_count,
                             .points = points,
                             .xy = xy,
                             .weight = weight,
                             .names = names,
                             .individuals = whole->individuals
                                                ? copy_individuals(whole->individuals, group, pool)
                                                : nullptr,
                             .frames = frames,
                             .is_calibrated = whole->is_calibrated};
}

void vt_groups_init_reconstruction(const vt_keypoints *table, vt_reconstruction *whole) {
    const vt_observations observations = vt_observations_of(table);
    vt_reconstruction_init(whole, &observations, 0);
    for (size_t row = 0; row < table->rows; row++)
        if (vt_status_has_pose(whole->cameras[row].status))
            whole->cameras[row].status = VT_STATUS_DEGENERATE;
    for (size_t i = 0; i < table->rows * table->points * 3; i++)
        whole->shapes[i] = NAN;
}

void vt_group_merge(const vt_group *group, const vt_reconstruction *part,
                    vt_reconstruction *whole) {
    for (size_t row = 0; row < group->row_count; row++) {
        whole->cameras[group->rows[row]] = part->cameras[row];
        for (size_t p = 0; p < group->point_count; p++)
            memcpy(whole->shapes + (group->rows[row] * whole->points + group->points[p]) * 3,
                   part->shapes + (row * part->points + p) * 3, 3 * sizeof(double));
    }
}
