/* The shape model of a category. In normalised image units, point p is observed at
 *
 *     (X[0], X[1]) / (1 + inverse_focal_length * X[2]) + shift + noise,
 *     X = scale * rotation * basis[p] * (1, z),     z ~ N(0, I).
 *
 * At inverse_focal_length = 0 this is weak perspective. */
#ifndef VT_VANTAGE_EM_MODEL_H
#define VT_VANTAGE_EM_MODEL_H

#include "vantage/api.h"
#include "vantage/matrix3.h"

#include <stddef.h>

VT_BEGIN_DECLS

/* A Gaussian prior on the object's up axis in the camera's frame. */
typedef struct {
    double axis[3];      /* in the object's frame */
    double mean[3];      /* in the camera's frame */
    double precision[3]; /* along each of the camera's axes; zeros for no prior */
} vt_em_upright;

typedef struct {
    size_t points, bases;
    size_t antisymmetric;   /* the count of trailing bases that the mirror negates */
    double *basis;          /* points x 3 x (1 + bases): the mean shape, then the deformations */
    double noise;           /* variance of a coordinate of weight 1 */
    double full_score;      /* the score that has weight 1 */
    double scale_precision; /* of the prior on log(scale), whose mean is 0 */
    double outlier_probability;                    /* prior, per point; 0 disables robust weights */
    double inverse_focal_length, inverse_focal_sd; /* over images; signed as the depths */
    vt_em_upright upright;
    /* The fraction of each lifted depth that is removed. It is positive if the training rows did
     * not determine depth, and lifted rows are then uncertain. */
    double depth_shrinkage;
    /* 1 if the depths of a row that is uncertain on its own shrink too, or 0 if it is only marked.
     */
    double row_shrinkage;
    double
        side_ambiguity; /* 1 if the training rows' left and right labels were unconfirmed, or 0 */
    double extra_rotation_variance; /* squared radians; added to each row's */
    /* The mixture of shapes and the bones of an articulated body, which then lift rows in place of
     * the fields above; NULL for a category. Owned by the model. */
    struct vt_articulated_model *articulated;
} vt_em_model;

/* A model of zeros; an existing one must be released first. */
void vt_em_model_init(vt_em_model *model, size_t points, size_t bases);
void vt_em_model_copy(vt_em_model *copy, const vt_em_model *model);
void vt_em_model_release(vt_em_model *model);

/* Returns the 1 + bases entries of coordinate 3 * point + axis. */
static inline double *vt_em_model_row(const vt_em_model *model, size_t coordinate) {
    return model->basis + coordinate * (1 + model->bases);
}

/* Returns the sign, 1 or -1, that the mirror applies to an axis of a column of `basis`. */
static inline double vt_em_get_mirror_sign(const vt_em_model *model, size_t axis, size_t column) {
    return (axis == 0) == (column + model->antisymmetric > model->bases) ? 1 : -1;
}

/* Returns the variance per coordinate that `count` bases from index `first` contribute. */
double vt_em_compute_deformation_variance(const vt_em_model *model, size_t first, size_t count);

/* Returns the variance, in squared radians, of the deformation that is indistinguishable from
 * camera rotation and is therefore missing from the bases. */
double vt_em_compute_unobservable_rotation_variance(const vt_em_model *model);

/* Expresses the model in new axes, given as rows; see vt_frame_choose. */
void vt_em_model_transform(vt_em_model *model, vt_mat3 axes);

VT_END_DECLS

#endif
