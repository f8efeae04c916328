#include "nrsfm/priorfree/space.h"

#include "core/cleanup.h"
#include "linalg/truncated_svd.h"
#include "nrsfm/common/packed.h"
#include "nrsfm/priorfree/parameters.h"

/* Appends the leading right singular vectors of `matrix`. The first `rigid_rank` keep norm 1, and
 * the rest are graded relative to the last of those. */
static bool add_axes(vt_pf_space *space, size_t rows, const double *matrix, size_t max_axes,
                     size_t rigid_rank, bool graded) {
    const size_t points = space->points;
    VT_AUTO_POOL vt_pool pool = {};
    vt_truncated_svd factors;
    const bool ok = vt_truncated_svd_compute(rows, points, matrix, max_axes, &factors, &pool);
    const size_t count = vt_truncated_svd_get_rank(&factors, VT_PF_MIN_AXIS_SINGULAR_VALUE_RATIO);
    for (size_t k = 0; k < count; k++, space->axis_count++) {
        const double ratio = graded && k >= rigid_rank ? factors.singular_values[k] /
                                                             factors.singular_values[rigid_rank - 1]
                                                       : 1;
        const double squared_norm = fmax(ratio, VT_PF_MIN_AXIS_SQUARED_NORM);
        space->squared_norms[space->axis_count] = squared_norm;
        for (size_t p = 0; p < points; p++)
            space->axes[space->axis_count * points + p] =
                sqrt(squared_norm) * factors.axes[k * points + p];
    }
    space->last_singular_value = factors.singular_values[max_axes - 1];
    return ok && count > 0;
}

static bool add_mirrored_axes(vt_pf_space *space, const vt_tracks *tracks, const size_t *mirror,
                              size_t max_axes, bool graded, size_t *antisymmetric_count) {
    const size_t rows = 2 * tracks->images;
    VT_AUTO_POOL vt_pool pool = {};
    double *antisymmetric_tracks = VT_POOL_ALLOCATE(&pool, rows * tracks->points, double);
    double *symmetric_tracks = VT_POOL_ALLOCATE(&pool, rows * tracks->points, double);
    vt_tracks_split(tracks, mirror, antisymmetric_tracks, symmetric_tracks);
    bool ok = add_axes(space, rows, antisymmetric_tracks, (max_axes + 1) / 2, 1, graded);
    *antisymmetric_count = space->axis_count;
    ok = ok && add_axes(space, rows, symmetric_tracks, max_axes, 2, graded);
    return ok;
}

static void lay_out_parts(vt_pf_space *space, size_t antisymmetric_count, vt_pool *pool) {
    const size_t points = space->points;
    space->size = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        vt_pf_part *part = &space->parts[axis];
        part->first_axis = axis == 0 ? 0 : antisymmetric_count;
        part->count = space->symmetric && axis == 0 ? antisymmetric_count
                                                    : space->axis_count - antisymmetric_count;
        part->first_entry = space->size;
        part->columns = VT_POOL_ALLOCATE(pool, points * part->count, double);
        for (size_t p = 0; p < points; p++)
            for (size_t k = 0; k < part->count; k++)
                part->columns[p * part->count + k] =
                    space->axes[(part->first_axis + k) * points + p];
        space->size += part->count;
    }
}

bool vt_pf_space_find(const vt_tracks *tracks, const size_t *mirror, size_t max_axes, bool graded,
                      vt_pf_space *space, vt_pool *pool) {
    const size_t points = tracks->points;
    max_axes = vt_min_size(max_axes, points - 1);
    *space = (vt_pf_space){.points = points,
                           .symmetric = mirror != nullptr,
                           .axes = VT_POOL_ALLOCATE(pool, 2 * max_axes * points, double),
                           .squared_norms = VT_POOL_ALLOCATE(pool, 2 * max_axes, double)};
    size_t antisymmetric_count = 0;
    if (!(mirror ? add_mirrored_axes(space, tracks, mirror, max_axes, graded, &antisymmetric_count)
                 : add_axes(space, 2 * tracks->images, tracks->matrix, max_axes, 3, graded)))
        return false;
    lay_out_parts(space, antisymmetric_count, pool);
    return true;
}

vt_pf_space vt_pf_space_truncate(const vt_pf_space *space, size_t max_axes, vt_pool *pool) {
    vt_pf_space truncated = *space;
    truncated.axis_count = vt_min_size(max_axes, space->axis_count);
    lay_out_parts(&truncated, 0, pool);
    return truncated;
}

void vt_pf_space_reduce(const vt_pf_space *space, const double *shape, double *coefficients) {
    for (size_t axis = 0; axis < 3; axis++) {
        const vt_pf_part *part = &space->parts[axis];
        for (size_t k = 0; k < part->count; k++) {
            double sum = 0;
            for (size_t p = 0; p < space->points; p++)
                sum += part->columns[p * part->count + k] * shape[3 * p + axis];
            coefficients[part->first_entry + k] = sum / space->squared_norms[part->first_axis + k];
        }
    }
}

void vt_pf_space_expand(const vt_pf_space *space, const vt_lanes *coefficients, vt_lanes *shapes) {
    for (size_t axis = 0; axis < 3; axis++) {
        const vt_pf_part *part = &space->parts[axis];
        vt_lanes_apply(space->points, part->count, part->columns, coefficients + part->first_entry,
                       shapes + axis * space->points);
    }
}
