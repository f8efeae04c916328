/* Orthogonal Procrustes alignment of predicted rotations P to the ground truth T: G minimises sum
 * |T - P G|^2, or sum |T - G P|^2, in the Frobenius norm. */
#ifndef VT_METRICS_ALIGNMENT_H
#define VT_METRICS_ALIGNMENT_H

#include "vantage/rotation.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    VT_ALIGN_NONE,
    VT_ALIGN_WORLD,          /* P G, with G a rotation */
    VT_ALIGN_CAMERA,         /* G P */
    VT_ALIGN_RECONSTRUCTION, /* P G in the first two rows alone, with G any orthogonal matrix */
    VT_ALIGN_RIGID,          /* P G, with G fitted to the camera centres */
    VT_ALIGN_SIMILARITY,     /* the same, with a scale */
} vt_align;

#define VT_ROTATION_ALIGN_NAMES "none|world|camera|reconstruction"
#define VT_ALIGN_NAMES VT_ROTATION_ALIGN_NAMES "|rigid|similarity"

static inline bool vt_align_uses_positions(vt_align mode) {
    return mode == VT_ALIGN_RIGID || mode == VT_ALIGN_SIMILARITY;
}

typedef struct {
    vt_quat rotation; /* G, or -G if that is a reflection */
    bool reflected;
    size_t rows;  /* number of pairs in the fit */
    double scale; /* of the predicted positions */
} vt_alignment;

typedef struct {
    const vt_quat *truth;
    vt_quat *predicted; /* NaN where missing */
    size_t count, group_count;
    const uint32_t *groups; /* by row; nullptr for a single group */
    const bool *excluded;   /* by row, or nullptr */
} vt_rotation_pairs;

static inline size_t vt_pairs_get_group(const vt_rotation_pairs *pairs, size_t row) {
    return pairs->groups ? pairs->groups[row] : 0;
}

static inline bool vt_pairs_is_excluded(const vt_rotation_pairs *pairs, size_t row) {
    return pairs->excluded && pairs->excluded[row];
}

/* Fits each group's G by least squares on the matrices, and applies it to the predictions. */
void vt_align_rotations(vt_align mode, const vt_rotation_pairs *pairs, vt_alignment *by_group);

/* As VT_ALIGN_CAMERA, but G is fitted to the axes of the motions from each row to the `later` one,
 * so that the world frames may differ too. */
void vt_align_motions(const vt_rotation_pairs *pairs, const uint32_t *later,
                      vt_alignment *by_group);

/* Fits and applies each group's least-squares rigid transform of the camera centres (Umeyama), with
 * a scale under VT_ALIGN_SIMILARITY. Except under VT_ALIGN_WORLD, it turns the rotations too. */
void vt_align_positions(vt_align mode, const vt_rotation_pairs *pairs, const double (*truth)[3],
                        double (*predicted)[3], vt_alignment *by_group);

#endif
