/* The state of the EM engine: a model, and the pose and z of each image.
 *
 * A group holds one image per vector lane. Groups are distributed to threads in slices that depend
 * only on the image count, so results do not depend on the thread count. */
#ifndef VT_NRSFM_EM_FIT_H
#define VT_NRSFM_EM_FIT_H

#include "nrsfm/common/views.h"
#include "nrsfm/em/posterior.h"
#include "nrsfm/em/sufficient_statistics.h"

typedef struct {
    vt_em_workspace work;
    vt_em_statistics sums;
} vt_em_slice;

/* Self-referential: pass it by address, and do not copy it. */
typedef struct {
    size_t images, group_count, slice_count;
    const size_t *mirror; /* each point's partner; nullptr for no symmetry constraint */
    bool equal_weights;   /* every weight is 1 */
    bool is_calibrated;   /* see vt_em_use_calibration */
    vt_em_model model;
    vt_em_group *groups;
    vt_em_slice *slices; /* after an E-step, the first holds the sums of all */
    vt_pool pool, sized_by_bases;
} vt_em_fit;

/* Starts from a pose for each image, with the rigid shape that fits them best. If the views have
 * mirror pairs, x must be the poses' mirror axis. The views need not outlive the call. */
void vt_em_fit_from_poses(vt_em_fit *fit, const vt_views *views, const vt_pose *poses);

/* Starts from a copy of a model, and finds each image's pose and z under it. The views'
 * calibration is used if the model has perspective, which gives the sign of its depths. */
void vt_em_fit_from_model(vt_em_fit *fit, const vt_views *views, const vt_em_model *model);

/* Fixes each image's inverse focal length to its known value, with the sign of the model's. The
 * views must be calibrated. */
void vt_em_use_calibration(vt_em_fit *fit);

/* Copies a stratified sample of the groups of `fit`, which must outlive the copy. */
void vt_em_fit_sample(vt_em_fit *sample, const vt_em_fit *fit, size_t max_group_count);

void vt_em_fit_release(vt_em_fit *fit);

/* Takes ownership of `model`, whose basis count may differ. Each image's new z is `mixing` (new
 * bases x old bases) times its old z. */
void vt_em_fit_replace_model(vt_em_fit *fit, vt_em_model *model, const double *mixing);

static inline vt_em_statistics *vt_em_get_total_statistics(const vt_em_fit *fit) {
    return &fit->slices[0].sums;
}

/* While `fixed`, and until the basis count changes, steps update only z. */
void vt_em_set_poses_fixed(vt_em_fit *fit, bool fixed);

/* Runs the pose search for every image, with the model fixed. */
void vt_em_search_poses(vt_em_fit *fit);

/* Sets one image's pose, in normalised image units, and its z (bases) unless that is nullptr. */
void vt_em_set_image_state(vt_em_fit *fit, size_t image, const vt_pose *pose, const double *z);

/* Calls `visit` for every group, in parallel, with the slice that it belongs to. */
typedef void vt_em_visitor(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                           void *context);
void vt_em_for_each_group(vt_em_fit *fit, vt_em_visitor *visit, void *context);

/* The same, for a visitor that adds to its slice's sums; they end up in vt_em_get_total_statistics.
 */
void vt_em_sum_over_groups(vt_em_fit *fit, vt_em_visitor *visit, void *context);

#endif
