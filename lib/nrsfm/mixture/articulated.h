/* The model of an articulated body: a mixture over its landmarks, which are all of its keypoints
 * unless there are very many. */
#ifndef VT_NRSFM_MIXTURE_ARTICULATED_H
#define VT_NRSFM_MIXTURE_ARTICULATED_H

#include "nrsfm/mixture/model.h"

/* Its arrays belong to the mixture's pool. */
typedef struct vt_articulated_model {
    vt_mixture mixture;
    size_t point_count;
    size_t *landmarks; /* mixture.point_count rising indices of keypoints */
    /* point_count x mixture.point_count: each keypoint as an affine combination of the landmarks.
     * nullptr if every keypoint is a landmark. */
    double *combinations;
    vt_mat3 axes; /* the rotation from the mixture's frame to that of the results */
} vt_articulated_model;

/* Takes ownership of `mixture`, and copies `landmarks`. The combinations are zeros. */
vt_articulated_model *vt_articulated_create(const vt_mixture *mixture, size_t point_count,
                                            const size_t *landmarks);

/* Both accept nullptr. */
vt_articulated_model *vt_articulated_copy(const vt_articulated_model *model);
void vt_articulated_free(vt_articulated_model *model);

#endif
