#include "nrsfm/em/gauge.h"

#include "core/cleanup.h"
#include "linalg/dense.h"

/* z becomes cholesky_factor^-1 (z - mean); the shape is multiplied by `scale`, and the cameras'
 * scales are divided by it. */
typedef struct {
    size_t bases;
    double scale;
    double *mean;            /* bases */
    double *cholesky_factor; /* bases x bases, lower triangular */
} gauge_transform;

/* By symmetry, coefficients of opposite parity are uncorrelated, and antisymmetric ones have mean
 * 0. */
static void estimate_latent_distribution(const vt_em_fit *fit, gauge_transform *transform) {
    const vt_em_model *model = &fit->model;
    const double *moments = vt_em_get_total_statistics(fit)->moments;
    const size_t bases = model->bases;
    const size_t symmetric = bases - model->antisymmetric;
    for (size_t k = 0; k < symmetric; k++)
        transform->mean[k] = moments[vt_triangle_index(k + 1, 0)] / moments[0];
    for (size_t k = 0; k < bases; k++)
        for (size_t l = 0; l < bases; l++)
            if ((k < symmetric) == (l < symmetric))
                transform->cholesky_factor[k * bases + l] =
                    moments[vt_triangle_index(k + 1, l + 1)] / moments[0] -
                    transform->mean[k] * transform->mean[l];
    if (!vt_cholesky(bases, transform->cholesky_factor))
        for (size_t i = 0; i < bases * bases; i++)
            transform->cholesky_factor[i] = i % (bases + 1) == 0;
}

static void transform_basis(vt_em_model *model, const gauge_transform *transform) {
    const size_t bases = model->bases;
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t column = 0; column <= bases; column++) {
            double sum = 0;
            for (size_t p = 0; p < model->points; p++)
                sum += vt_em_model_row(model, 3 * p + axis)[column];
            for (size_t p = 0; p < model->points; p++) {
                double *entry = vt_em_model_row(model, 3 * p + axis) + column;
                *entry = (*entry - sum / (double)model->points) * transform->scale;
            }
        }
    for (size_t coordinate = 0; coordinate < 3 * model->points; coordinate++) {
        double *row = vt_em_model_row(model, coordinate);
        for (size_t k = 0; k < bases; k++) {
            row[0] += row[1 + k] * transform->mean[k];
            row[1 + k] *= transform->cholesky_factor[k * bases + k];
            for (size_t l = k + 1; l < bases; l++)
                row[1 + k] += row[1 + l] * transform->cholesky_factor[l * bases + k];
        }
    }
}

VT_CLONED static void transform_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                                      void *context) {
    (void)slice, (void)first_image;
    const gauge_transform *transform = context;
    vt_em_state *state = &group->state;
    for (size_t k = 0; k < transform->bases; k++) {
        const double *row = transform->cholesky_factor + k * transform->bases;
        vt_lanes z = state->z[k] - transform->mean[k];
        for (size_t l = 0; l < k; l++)
            z -= row[l] * state->z[l];
        state->z[k] = z * (1 / row[k]);
    }
    state->pose.scale *= 1 / transform->scale;
}

void vt_em_fix_gauge(vt_em_fit *fit) {
    vt_em_model *model = &fit->model;
    const size_t bases = model->bases;
    VT_AUTO_POOL vt_pool pool = {};
    gauge_transform transform = {
        bases,
        exp(vt_em_get_total_statistics(fit)->scalars[VT_SUM_LOG_SCALE] / (double)fit->images),
        VT_POOL_ALLOCATE(&pool, bases, double), VT_POOL_ALLOCATE(&pool, bases * bases, double)};
    if (bases)
        estimate_latent_distribution(fit, &transform);
    transform_basis(model, &transform);
    vt_em_for_each_group(fit, transform_group, &transform);
}
