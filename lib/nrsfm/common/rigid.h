/* One rigid shape and a camera for each image: Sym-RSfM (Gao and Yuille) where the views have
 * mirror pairs, and Tomasi and Kanade's factorisation where they have none. */
#ifndef VT_NRSFM_COMMON_RIGID_H
#define VT_NRSFM_COMMON_RIGID_H

#include "nrsfm/common/metric.h"
#include "nrsfm/common/tracks.h"

typedef struct {
    vt_pose *poses; /* images, for the normalised views */
    double *shape;  /* points x 3, centred; with pairs it is exactly symmetric in x */
    double noise;   /* the weighted mean squared residual per visible coordinate */
} vt_rigid;

typedef struct {
    /* As published: ten iterations of rank-3 completion, scale 1 in every normalised image, and
     * local descent only. Otherwise each image has its own scale, depth flips are tried, and the
     * better of two completions is kept. */
    bool as_published;
    size_t max_iterations; /* of coordinate descent */
    bool restarts; /* also start from random cameras, where images are few and points are hidden */
} vt_rigid_settings;

/* Completes, factors and descends. The arrays come from `pool`. */
[[nodiscard]] bool vt_rigid_fit(const vt_views *views, vt_rigid_settings settings, vt_rigid *rigid,
                                vt_pool *pool, vt_error *error);

/* Coordinate descent over the shape and rigid->poses, from any poses. Writes the shape and the
 * noise; with max_iterations 0 the rotations are unchanged. Hidden points are omitted from the
 * cost, which has the same minima as imputing them and converges faster. */
void vt_rigid_descend(const vt_views *views, vt_rigid_settings settings, vt_rigid *rigid);

/* The motion factor (2 images x 3 bases) of the tracks: with `mirror`, `bases` columns from their
 * antisymmetric part and then 2 `bases` from the symmetric part. The axes are left out. */
[[nodiscard]] bool vt_factor_motion(const vt_tracks *tracks, const size_t *mirror, size_t bases,
                                    vt_truncated_svd *factors, vt_pool *pool);

#endif
