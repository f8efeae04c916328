#include "vantage/em_model.h"

#include "linalg/dense.h"
#include "vantage/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double vt_em_compute_deformation_variance(const vt_em_model *model, size_t first, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < 3 * model->points; i++)
        for (size_t k = 1 + first; k <= first + count; k++)
            sum += vt_em_model_row(model, i)[k] * vt_em_model_row(model, i)[k];
    return sum / (3 * (double)model->points);
}

void vt_em_model_transform(vt_em_model *model, vt_mat3 axes) {
    const size_t width = 1 + model->bases;
    for (size_t p = 0; p < model->points; p++)
        for (size_t column = 0; column < width; column++) {
            double *x = vt_em_model_row(model, 3 * p) + column;
            double point[3] = {x[0], x[width], x[2 * width]};
            vt_mat3_apply(&axes, point, point);
            for (size_t axis = 0; axis < 3; axis++)
                x[axis * width] = point[axis];
        }
    vt_mat3_apply(&axes, model->upright.axis, model->upright.axis);
    if (vt_mat3_determinant(axes) < 0) {
        model->upright.mean[2] = -model->upright.mean[2];
        model->inverse_focal_length = -model->inverse_focal_length;
    }
}

/* About one dimension of the symmetric deformations is equivalent to a rotation, and is assigned
 * the mean variance per dimension. A flat spectrum that ends abruptly indicates an exactly low-rank
 * shape, so only the excess of the variances over their geometric mean counts. */
double vt_em_compute_unobservable_rotation_variance(const vt_em_model *model) {
    const size_t bases = model->bases;
    const size_t width = 1 + bases;
    if (bases == 0)
        return 0;
    double squared_norm = 0;
    for (size_t i = 0; i < 3 * model->points; i++)
        squared_norm += *vt_em_model_row(model, i) * *vt_em_model_row(model, i);
    double *gram = vt_allocate(bases * bases, sizeof *gram);
    vt_gemm(VT_TRANSPOSED, VT_NOT_TRANSPOSED, bases, bases, 3 * model->points, 1, model->basis + 1,
            width, model->basis + 1, width, 0, gram, bases);
    double total = 0;
    for (size_t k = 0; k < bases; k++)
        total += gram[k * (bases + 1)];
    double log_determinant = 0;
    const double geometric_mean = vt_invert_with_log_determinant(bases, gram, &log_determinant)
                                      ? exp(log_determinant / (double)bases)
                                      : 0;
    free(gram);
    const double subspace_dimension = 1.5 * (double)model->points - 2;
    return fmax(total - (double)bases * geometric_mean, 0) / (subspace_dimension * squared_norm);
}
