/* Images and their poses packed into vector lanes, a group to a vector, for the factorisations. */
#ifndef VT_NRSFM_COMMON_PACKED_H
#define VT_NRSFM_COMMON_PACKED_H

#include "geometry/camera.h"
#include "nrsfm/common/views.h"

/* Loops of fewer vector operations stay on one thread: they take under a millisecond, and on a
 * loaded machine thread synchronisation takes longer. */
enum { VT_MIN_PARALLEL_OPERATIONS = 1000000 };

typedef struct {
    vt_lanes xy[2], weight;
} vt_packed_point;

/* The lanes past the last image repeat it. */
typedef struct {
    size_t images, points, groups;
    vt_packed_point *observations; /* groups x points */
    vt_lanes *valid_mask;          /* groups: 1, or 0 in padding lanes */
} vt_packed_views;

static inline size_t vt_packed_get_image_index(size_t images, size_t group, size_t lane) {
    return vt_min_size(group * VT_LANES + lane, images - 1);
}

/* The index of entry (i, j) of a symmetric matrix whose lower triangle is stored by rows. */
static inline size_t vt_triangle_index(size_t i, size_t j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

static inline size_t vt_triangle_size(size_t n) {
    return n * (n + 1) / 2;
}

vt_pose vt_packed_get_pose(const vt_packed_pose *packed, size_t lane);
void vt_packed_set_pose(vt_packed_pose *packed, size_t lane, const vt_pose *pose);

vt_packed_views vt_pack_views(const vt_views *views, vt_pool *pool);
vt_packed_pose *vt_pack_poses(size_t images, const vt_pose *poses, vt_pool *pool);
void vt_unpack_poses(size_t images, const vt_packed_pose *packed, vt_pose *poses);

/* The elementwise product of each pair of rows: triangle(rows) x columns. */
void vt_tabulate_products(size_t rows, size_t columns, const double *matrix, double *products);

/* out = matrix in, for one dense `rows` x `columns` matrix that all lanes share. */
void vt_lanes_apply(size_t rows, size_t columns, const double *matrix, const vt_lanes *in,
                    vt_lanes *out);

VT_INLINE vt_lanes vt_lanes_dot3(const vt_lanes a[3], const vt_lanes b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#endif
