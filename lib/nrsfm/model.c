/* The life cycle of a model, of whichever engine. */
#include "nrsfm/mixture/articulated.h"
#include "vantage/em_model.h"

#include <stdlib.h>
#include <string.h>

void vt_em_model_init(vt_em_model *model, size_t points, size_t bases) {
    *model = (vt_em_model){
        .points = points, .bases = bases, .noise = 1, .full_score = 1, .scale_precision = 1};
    model->basis = vt_allocate(points * 3 * (1 + bases), sizeof(double));
}

void vt_em_model_copy(vt_em_model *copy, const vt_em_model *model) {
    const size_t count = model->points * 3 * (1 + model->bases);
    *copy = *model;
    copy->basis = memcpy(vt_allocate(count, sizeof(double)), model->basis, count * sizeof(double));
    copy->articulated = vt_articulated_copy(model->articulated);
}

void vt_em_model_release(vt_em_model *model) {
    free(model->basis);
    vt_articulated_free(model->articulated);
    model->basis = nullptr;
    model->articulated = nullptr;
}
