#include "nrsfm/mixture/articulated.h"

#include <stdlib.h>
#include <string.h>

vt_articulated_model *vt_articulated_create(const vt_mixture *mixture, size_t point_count,
                                            const size_t *landmarks) {
    const size_t count = mixture->point_count;
    vt_articulated_model *model = vt_allocate(1, sizeof *model);
    *model = (vt_articulated_model){
        .mixture = *mixture, .point_count = point_count, .axes = vt_mat3_identity()};
    model->landmarks = VT_POOL_ALLOCATE(&model->mixture.pool, count, size_t);
    memcpy(model->landmarks, landmarks, count * sizeof *landmarks);
    if (count < point_count)
        model->combinations = VT_POOL_ALLOCATE(&model->mixture.pool, point_count * count, double);
    return model;
}

vt_articulated_model *vt_articulated_copy(const vt_articulated_model *model) {
    if (!model)
        return nullptr;
    vt_mixture mixture;
    vt_mixture_copy(&mixture, &model->mixture);
    vt_articulated_model *copy =
        vt_articulated_create(&mixture, model->point_count, model->landmarks);
    copy->axes = model->axes;
    if (copy->combinations)
        memcpy(copy->combinations, model->combinations,
               model->point_count * mixture.point_count * sizeof(double));
    return copy;
}

void vt_articulated_free(vt_articulated_model *model) {
    if (model)
        vt_mixture_release(&model->mixture);
    free(model);
}
