/* With J a frame's derivatives of its aligned shape, S and M the precisions of shape and motion,
 * and c the coefficients of the second difference, the block of frames f and g is
 *
 *     J_f^T ([f = g] S + sum_t link_t c_{f-t} c_{g-t} M) J_g.
 *
 * Except for the pose, a column of J moves one point along one of the camera's axes, so a row of
 * J^T S is a linear combination of three rows of S. */
#include "nrsfm/sequence/equations.h"

#include "linalg/lane_algebra.h"

/* A frame's dense rows: the pose Jacobian, then the prior's residual. */
enum { RESIDUAL_ROW = VT_POSE_UNKNOWNS, DENSE_ROWS, MOTION_BANDWIDTH = 2 };
constexpr double SECOND_DIFFERENCE[3] = {1, -2, 1};

/* The products are padded like the rows of a precision. */
typedef struct {
    double *rows;                   /* DENSE_ROWS x 3 points */
    vt_lanes *by_shape, *by_motion; /* the rows times each precision */
} dense_part;

typedef struct {
    const vt_clip *clip;
    const vt_energy *energy;
    vt_equations *equations;
    size_t groups;                          /* vectors for one axis */
    dense_part dense[MOTION_BANDWIDTH + 1]; /* ring buffer, indexed by block */
    vt_lanes *diagonal_row, *motion_row;
    double *column;
} builder;

/* Returns the number of later blocks that are coupled to `block`. */
VT_INLINE size_t count_coupled_blocks(const vt_band *band, size_t block) {
    return band->block_bandwidth ? vt_min_size(MOTION_BANDWIDTH, band->blocks - 1 - block) : 0;
}

/* Returns the coefficient of the motion prior between `frame` and frame + offset. */
static double compute_coupling(const vt_clip *clip, size_t frame, size_t offset) {
    double sum = 0;
    for (size_t k = 0; k + offset <= MOTION_BANDWIDTH; k++)
        if (frame + 1 >= k && frame + 1 - k < clip->frames)
            sum += clip->link[frame + 1 - k] * SECOND_DIFFERENCE[k] * SECOND_DIFFERENCE[k + offset];
    return sum;
}

/* Computes the negative gradient of half the squared accelerations with respect to one frame's
 * shape. */
VT_INLINE void compute_motion_residual(const vt_clip *clip, size_t frame, double *prior_residual) {
    const size_t n = vt_clip_get_shape_size(clip);
    for (size_t i = 0; i < n; i++)
        prior_residual[i] = 0;
    const size_t end = vt_min_size(frame + MOTION_BANDWIDTH + 1, clip->frames);
    for (size_t other = frame - vt_min_size(frame, MOTION_BANDWIDTH); other < end; other++) {
        const size_t earlier = vt_min_size(frame, other);
        const double weight = compute_coupling(clip, earlier, vt_max_size(frame, other) - earlier);
        for (size_t i = 0; i < n; i++)
            prior_residual[i] -= weight * vt_clip_get_aligned(clip, other)[i];
    }
}

static_assert((size_t)DENSE_ROWS <= (size_t)VT_PRODUCT_ROWS, "the dense rows must fit in one tile");

/* product = rows precision, for DENSE_ROWS rows. */
VT_INLINE void multiply_by_precision(size_t points, const double *rows, const vt_lanes *precision,
                                     vt_lanes *product) {
    const size_t length = 3 * vt_count_lane_groups(points);
    size_t first = 0;
    for (; first + VT_PRODUCT_WIDTH <= length; first += VT_PRODUCT_WIDTH)
        vt_lanes_product_tile(DENSE_ROWS, VT_PRODUCT_WIDTH, 3 * points, rows, precision + first,
                              length, product + first);
    for (; first < length; first++)
        vt_lanes_product_tile(DENSE_ROWS, 1, 3 * points, rows, precision + first, length,
                              product + first);
}

VT_CLONED static void prepare_dense_rows(const builder *b, size_t block) {
    const vt_clip *clip = b->clip;
    const vt_shape_prior *prior = b->energy->prior;
    const dense_part *dense = &b->dense[block % (MOTION_BANDWIDTH + 1)];
    const size_t frame = b->equations->frames[block].frame;
    const size_t n = vt_clip_get_shape_size(clip);
    double *prior_residual = dense->rows + RESIDUAL_ROW * n;
    vt_compute_pose_jacobian(clip, frame, dense->rows);
    for (size_t i = 0; i < n; i++)
        prior_residual[i] = prior->mean[i] - vt_clip_get_aligned(clip, frame)[i];
    multiply_by_precision(clip->points, dense->rows, prior->shape_precision, dense->by_shape);
    if (!b->energy->is_temporal)
        return;
    compute_motion_residual(clip, frame, prior_residual);
    multiply_by_precision(clip->points, dense->rows, prior->motion_precision, dense->by_motion);
}

/* result = factor J^T padded_row, except the pose entries, which may be zeroed, and the depths
 * before vector `first`. */
VT_INLINE void apply_jacobian_transpose(const builder *b, size_t block, const vt_lanes *padded_row,
                                        double factor, size_t first, double *result) {
    const vt_unknowns *unknowns = &b->equations->frames[block];
    const vt_mat3 *r = &b->clip->rotations[unknowns->frame];
    const size_t groups = b->groups;
    const double *view = r->m[VT_DEPTH_AXIS];
    const double depth[3] = {factor * view[0], factor * view[1], factor * view[2]};
    for (size_t g = first; g < groups; g++)
        ((vt_lanes *)result)[g] = depth[0] * padded_row[g] + depth[1] * padded_row[groups + g] +
                                  depth[2] * padded_row[2 * groups + g];
    double *xy = result + b->clip->points + VT_POSE_UNKNOWNS;
    for (size_t k = 0; k < unknowns->free_point_count; k++) {
        const double *x = (const double *)padded_row + unknowns->free_points[k];
        const double point[3] = {x[0], x[groups * VT_LANES], x[2 * groups * VT_LANES]};
        xy[2 * k] = factor * vt_dot3(r->m[0], point);
        xy[2 * k + 1] = factor * vt_dot3(r->m[1], point);
    }
}

/* result = factor J^T padded_row, all entries. */
VT_INLINE void apply_full_jacobian_transpose(const builder *b, size_t block,
                                             const vt_lanes *padded_row, double factor,
                                             double *result) {
    const size_t points = b->clip->points;
    const double *rows = b->dense[block % (MOTION_BANDWIDTH + 1)].rows;
    apply_jacobian_transpose(b, block, padded_row, factor, 0, result);
    for (size_t k = 0; k < VT_POSE_UNKNOWNS; k++) {
        double sum = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            const double *part = (const double *)(padded_row + axis * b->groups);
#pragma omp simd reduction(+ : sum)
            for (size_t p = 0; p < points; p++)
                sum += part[p] * rows[(3 * k + axis) * points + p];
        }
        result[points + k] = factor * sum;
    }
}

/* The row of J^T precision for one point and one of the camera's axes, from vector `first` on. */
VT_INLINE void combine_precision_rows(const builder *b, const vt_lanes *precision, size_t p,
                                      const double axis[3], size_t first, vt_lanes *restrict row) {
    const size_t length = 3 * b->groups;
    const vt_lanes *x = precision + p * length;
    const vt_lanes *y = x + b->clip->points * length;
    const vt_lanes *z = y + b->clip->points * length;
    for (size_t g = first; g < b->groups; g++)
        for (size_t i = g; i < length; i += b->groups)
            row[i] = axis[0] * x[i] + axis[1] * y[i] + axis[2] * z[i];
}

VT_INLINE void add_scaled_row(size_t length, double factor, const vt_lanes *from, vt_lanes *to) {
    for (size_t i = 0; i < length; i++)
        to[i] += factor * from[i];
}

/* Fills the rows of the point unknowns, in the columns of this and later frames. */
VT_CLONED static void fill_point_rows(const builder *b, size_t block, const double *weights) {
    const vt_unknowns *unknowns = &b->equations->frames[block];
    const vt_band *band = &b->equations->band;
    const size_t points = b->clip->points;
    for (size_t i = 0; i < points + 2 * unknowns->free_point_count; i++) {
        const bool depth = i < points;
        const size_t p = depth ? i : unknowns->free_points[(i - points) / 2];
        const double *axis =
            b->clip->rotations[unknowns->frame].m[depth ? VT_DEPTH_AXIS : (i - points) % 2];
        double *row = band->panels[block] +
                      (depth ? i : i + VT_POSE_UNKNOWNS) * vt_band_get_width(band, block);
        const size_t first = depth && unknowns->free_point_count ? 0 : p / VT_LANES;
        combine_precision_rows(b, b->energy->prior->shape_precision, p, axis, first,
                               b->diagonal_row);
        if (band->block_bandwidth) {
            combine_precision_rows(b, b->energy->prior->motion_precision, p, axis, 0,
                                   b->motion_row);
            for (size_t g = first; g < b->groups; g++)
                for (size_t k = g; k < 3 * b->groups; k += b->groups)
                    b->diagonal_row[k] += weights[0] * b->motion_row[k];
        }
        apply_jacobian_transpose(b, block, b->diagonal_row, 1, i / VT_LANES, row);
        for (size_t offset = 1; offset <= count_coupled_blocks(band, block); offset++)
            apply_jacobian_transpose(b, block + offset, b->motion_row, weights[offset], 0,
                                     row + (band->starts[block + offset] - band->starts[block]));
    }
}

/* Fills the rows and columns of the pose unknowns, and the negative gradient. */
VT_CLONED static void fill_pose_entries(const builder *b, size_t block, const double *weights) {
    const vt_band *band = &b->equations->band;
    const size_t points = b->clip->points;
    const size_t length = 3 * b->groups;
    const size_t width = vt_band_get_width(band, block);
    const dense_part *dense = &b->dense[block % (MOTION_BANDWIDTH + 1)];
    for (size_t k = 0; band->block_bandwidth && k < DENSE_ROWS; k++)
        add_scaled_row(length, k == RESIDUAL_ROW ? 1 : weights[0], dense->by_motion + k * length,
                       dense->by_shape + k * length);
    apply_full_jacobian_transpose(b, block, dense->by_shape + RESIDUAL_ROW * length, 1,
                                  b->equations->negative_gradient + band->starts[block]);

    for (size_t offset = 0; offset <= count_coupled_blocks(band, block); offset++) {
        const dense_part *other = &b->dense[(block + offset) % (MOTION_BANDWIDTH + 1)];
        double *part = band->panels[block] + (band->starts[block + offset] - band->starts[block]);
        for (size_t k = 0; k < VT_POSE_UNKNOWNS; k++) {
            double *row = part + (points + k) * width;
            if (offset) {
                apply_jacobian_transpose(b, block + offset, dense->by_motion + k * length,
                                         weights[offset], 0, row);
            } else {
                apply_jacobian_transpose(b, block, dense->by_shape + k * length, 1, 0, row);
            }
        }
        for (size_t k = 0; k < VT_POSE_UNKNOWNS; k++) {
            apply_full_jacobian_transpose(
                b, block, (offset ? other->by_motion : other->by_shape) + k * length,
                offset ? weights[offset] : 1, b->column);
            for (size_t u = 0; u < band->sizes[block]; u++)
                part[u * width + points + k] = b->column[u];
        }
    }
}

static void build_block(const builder *b, size_t block) {
    vt_equations *equations = b->equations;
    vt_band *band = &equations->band;
    const vt_frame_block frame_block = {
        &equations->frames[block],
        vt_band_clear(band, block),
        equations->negative_gradient + band->starts[block],
        vt_band_get_width(band, block),
        count_coupled_blocks(band, block) ? &equations->frames[block + 1] : nullptr,
        band->starts[block + 1] - band->starts[block]};
    double weights[MOTION_BANDWIDTH + 1];
    for (size_t offset = 0; offset <= MOTION_BANDWIDTH; offset++)
        weights[offset] = compute_coupling(b->clip, frame_block.unknowns->frame, offset);
    fill_point_rows(b, block, weights);
    fill_pose_entries(b, block, weights);
    vt_add_bones(b->clip, b->energy->bones, &frame_block);
    vt_add_data_and_gauge_terms(b->clip, b->energy->fix_rotations, b->energy->scale_precision,
                                &frame_block);
    vt_band_factor(band, block);
}

static builder make_builder(vt_equations *equations, const vt_clip *clip, const vt_energy *energy,
                            vt_pool *pool) {
    const size_t groups = vt_count_lane_groups(clip->points);
    builder b = {.clip = clip, .energy = energy, .equations = equations, .groups = groups};
    for (size_t i = 0; i <= MOTION_BANDWIDTH; i++)
        b.dense[i] =
            (dense_part){VT_POOL_ALLOCATE(pool, DENSE_ROWS * vt_clip_get_shape_size(clip), double),
                         VT_POOL_ALLOCATE(pool, 3 * groups * DENSE_ROWS, vt_lanes),
                         VT_POOL_ALLOCATE(pool, 3 * groups * DENSE_ROWS, vt_lanes)};
    b.diagonal_row = VT_POOL_ALLOCATE(pool, 3 * groups, vt_lanes);
    b.motion_row = VT_POOL_ALLOCATE(pool, 3 * groups, vt_lanes);
    b.column = VT_POOL_ALLOCATE(pool, 3 * groups * VT_LANES + VT_POSE_UNKNOWNS, double);
    return b;
}

void vt_equations_build(vt_equations *equations, const vt_clip *clip, const vt_energy *energy,
                        size_t first, size_t count, vt_band_workspace *workspace, vt_pool *pool) {
    const size_t block_bandwidth = energy->is_temporal ? MOTION_BANDWIDTH : 0;
    size_t *lists = VT_POOL_ALLOCATE(pool, count * 2 * clip->points, size_t);
    size_t *sizes = VT_POOL_ALLOCATE(pool, count, size_t);
    equations->frames = VT_POOL_ALLOCATE(pool, count, vt_unknowns);
    for (size_t k = 0; k < count; k++) {
        equations->frames[k] = vt_list_unknowns(clip, first + k, lists + k * 2 * clip->points);
        sizes[k] = equations->frames[k].count;
    }
    vt_band_init(&equations->band, count, block_bandwidth, sizes, workspace, pool);
    equations->negative_gradient =
        VT_POOL_ALLOCATE(pool, vt_band_get_length(&equations->band), double);

    const builder b = make_builder(equations, clip, energy, pool);
    for (size_t k = 0; k < count + block_bandwidth; k++) {
        if (k < count)
            prepare_dense_rows(&b, k);
        if (k >= block_bandwidth)
            build_block(&b, k - block_bandwidth);
    }
}
