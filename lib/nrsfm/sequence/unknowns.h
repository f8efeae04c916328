/* The unknowns of one frame, and the energy terms that are local to it.
 *
 * The unknowns are the depths, a rotation increment of the aligned shape, the log scale increment,
 * then x and y of each free point: one that is hidden or noisy. Lengths are in the unit of the
 * aligned shapes. */
#ifndef VT_NRSFM_SEQUENCE_UNKNOWNS_H
#define VT_NRSFM_SEQUENCE_UNKNOWNS_H

#include "nrsfm/sequence/bones.h"
#include "nrsfm/sequence/parameters.h"

enum { VT_POSE_UNKNOWNS = 4, VT_SCALE_UNKNOWN = 3, VT_DEPTH_AXIS = 2 };

typedef struct {
    size_t frame, count;
    size_t free_point_count;
    size_t *free_points; /* ascending */
    size_t *xy_indices;  /* points: the index of a free point's x (y follows); else 0 */
} vt_unknowns;

/* A frame's block row of the Gauss-Newton equations. Only the upper triangle is used. */
typedef struct {
    const vt_unknowns *unknowns;
    double *hessian; /* rows are `width` apart */
    double *negative_gradient;
    size_t width;
    const vt_unknowns *next; /* of the next frame if coupled, else nullptr */
    size_t next_column;      /* where its columns start in these rows */
} vt_frame_block;

/* `workspace` must hold 2 * points zeros. */
vt_unknowns vt_list_unknowns(const vt_clip *clip, size_t frame, size_t *workspace);

/* Computes the Jacobian (VT_POSE_UNKNOWNS x 3 x points) of a frame's aligned shape with respect to
 * its pose. */
void vt_compute_pose_jacobian(const vt_clip *clip, size_t frame, double *derivatives);

void vt_add_bones(const vt_clip *clip, const vt_bones *bones, const vt_frame_block *block);

/* Adds the data term of the free points, a zero-mean prior on log(scale), and the gauge terms. */
void vt_add_data_and_gauge_terms(const vt_clip *clip, bool fix_rotation, double scale_precision,
                                 const vt_frame_block *block);

/* Applies step_size * step, shortened if the pose change exceeds VT_SEQ_MAX_POSE_STEP. */
void vt_apply_frame_step(vt_clip *clip, const vt_unknowns *unknowns, const double *step,
                         double step_size);

/* Computes the first-order change of the aligned shape under `step`. */
void vt_linearise_frame_step(const vt_clip *clip, const vt_unknowns *unknowns, const double *step,
                             double *change);

#endif
