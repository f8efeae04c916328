#include "nrsfm/priorfree/lift.h"

#include "core/cleanup.h"
#include "nrsfm/priorfree/batch.h"
#include "nrsfm/priorfree/descent.h"
#include "nrsfm/priorfree/exemplars.h"

typedef struct {
    const vt_pf_solution *solution;
    const vt_views *sample;
    vt_pf_exemplars exemplars;
} lift_model;

/* Each image starts from the camera and shape of its nearest exemplar. */
static vt_pf_fit initialise_fit(const lift_model *model, const vt_views *batch, vt_pool *pool) {
    const vt_pf_fit *trained_fit = &model->solution->fit;
    const size_t size = trained_fit->space.size;
    vt_pose *poses = VT_POOL_ALLOCATE(pool, batch->images, vt_pose);
    size_t *nearest = VT_POOL_ALLOCATE(pool, batch->images, size_t);
    for (size_t image = 0; image < batch->images; image++) {
        const size_t source = nearest[image] =
            vt_pf_find_nearest_exemplar(&model->exemplars, batch, image, &poses[image]);
        if (model->solution->damping.scale == VT_PF_FIXED_DAMPING)
            poses[image].scale = trained_fit->poses[source / VT_LANES].scale[source % VT_LANES] *
                                 model->sample->normalisations[source].rms_radius /
                                 batch->normalisations[image].rms_radius;
    }
    const vt_pf_fit fit =
        vt_pf_fit_create(&trained_fit->space, batch->images, poses, nullptr, pool);
    for (size_t group = 0; group < fit.groups; group++)
        for (size_t lane = 0; lane < VT_LANES; lane++) {
            const size_t source = nearest[vt_packed_get_image_index(batch->images, group, lane)];
            for (size_t k = 0; k < size; k++)
                fit.shapes[group * size + k][lane] =
                    trained_fit->shapes[source / VT_LANES * size + k][source % VT_LANES];
        }
    return fit;
}

static void lift_batch(const lift_model *model, const vt_views *batch, vt_reconstruction *result) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_pf_fit fit = initialise_fit(model, batch, &pool);
    const vt_packed_views packed = vt_pack_views(batch, &pool);
    vt_pf_fit_with_fixed_prior(&fit, &packed, &model->solution->fit, model->solution->damping,
                               VT_PF_LIFT_ITERATIONS);
    vt_pf_fit_report(&fit, batch, result);
}

void vt_pf_lift_views(const vt_views *views, const vt_pf_solution *solution, const vt_views *sample,
                      vt_reconstruction *result) {
    VT_AUTO_POOL vt_pool pool = {};
    const lift_model model = {solution, sample, vt_pf_select_exemplars(&solution->fit, &pool)};
    const size_t batch_count = vt_pf_count_batches(views, VT_PF_LIFT_BATCH_IMAGES);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < batch_count; i++) {
        const vt_views batch = vt_pf_get_batch(views, i, batch_count);
        lift_batch(&model, &batch, result);
    }
}
