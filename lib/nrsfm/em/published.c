#include "nrsfm/em/published.h"

#include "core/cleanup.h"
#include "nrsfm/common/resection.h"
#include "nrsfm/common/rigid.h"
#include "nrsfm/em/bases.h"
#include "nrsfm/em/parameters.h"
#include "nrsfm/em/robust_weights.h"
#include "nrsfm/em/soft_symmetry.h"
#include "nrsfm/em/update.h"

/* Sets the hidden points to their projections, with weight 1. */
static void impute_hidden_points(vt_em_workspace *work, vt_em_group *group) {
    const vt_lanes zero = {};
    vt_em_evaluate_energy(work, group, &group->state);
    for (size_t p = 0; p < work->model->points; p++) {
        vt_packed_point *point = &group->observations[p];
        for (size_t axis = 0; axis < 2; axis++)
            point->xy[axis] -=
                vt_lanes_if_less(zero, group->input_weights[p], zero, work->residual[2 * p + axis]);
        point->weight = zero + 1;
    }
    group->effective_point_count = zero + (double)work->model->points;
}

static void initialise_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                             void *context) {
    (void)first_image, (void)context;
    impute_hidden_points(&slice->work, group);
}

static void update_coefficients(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                                void *context) {
    (void)first_image, (void)context;
    vt_em_minimise_energy(&slice->work, group, &group->state, 1);
}

/* Each basis is the first principal component of the residuals that the earlier ones leave. The
 * residuals are not symmetrised, so the mirror pairs are withheld. */
static void initialise_bases(vt_em_fit *fit, size_t bases) {
    const size_t *mirror = fit->mirror;
    fit->mirror = nullptr;
    for (size_t k = 0; k < bases; k++) {
        vt_em_add_bases(fit, 1, 0);
        vt_em_set_poses_fixed(fit, true);
        vt_em_for_each_group(fit, update_coefficients, nullptr);
    }
    fit->mirror = mirror;
    vt_em_set_poses_fixed(fit, true);
}

bool vt_em_begin_published_fit(vt_em_fit *fit, const vt_views *views, size_t bases,
                               vt_error *error) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_rigid rigid;
    const vt_rigid_settings settings = {.as_published = true,
                                        .max_iterations = VT_EM_PUBLISHED_RIGID_ITERATIONS};
    const bool started = vt_rigid_fit(views, settings, &rigid, &pool, error);
    if (started) {
        vt_em_fit_from_poses(fit, views, rigid.poses);
        fit->model.scale_precision = 0;
        vt_em_for_each_group(fit, initialise_group, nullptr);
        fit->equal_weights = true;
        initialise_bases(fit, bases);
    }
    return started;
}

typedef struct {
    size_t packed;
    vt_lanes *covariances;   /* groups x packed: of each image's z */
    vt_mat3 *basis_products; /* bases x bases: the sum over points of V_k V_l^T */
} iteration_state;

static void run_group_e_step(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                             void *context) {
    const iteration_state *iteration = context;
    vt_em_workspace *work = &slice->work;
    vt_lanes neg2_log_likelihood;
    vt_em_minimise_energy(work, group, &group->state, 1);
    vt_em_compute_neg2_log_likelihood(work, group, &neg2_log_likelihood);
    vt_em_compute_covariance(work);
    slice->sums.lanes[VT_SUM_NEG2_LOG_LIKELIHOOD] += group->valid_mask * neg2_log_likelihood;
    vt_lanes *stored = iteration->covariances + first_image / VT_LANES * iteration->packed;
    for (size_t i = VT_EM_POSE_UNKNOWNS; i < work->unknowns; i++)
        for (size_t j = VT_EM_POSE_UNKNOWNS; j <= i; j++)
            *stored++ = work->covariance[i * work->stride + j];
    vt_em_statistics_add_group(&slice->sums, work, group, false);
}

static void sum_basis_products(const vt_em_model *model, vt_mat3 *basis_products) {
    for (size_t k = 1; k <= model->bases; k++)
        for (size_t l = 1; l <= model->bases; l++, basis_products++)
            for (size_t p = 0; p < model->points; p++)
                for (size_t i = 0; i < 3; i++)
                    for (size_t j = 0; j < 3; j++)
                        basis_products->m[i][j] += vt_em_model_row(model, 3 * p + i)[k] *
                                                   vt_em_model_row(model, 3 * p + j)[l];
}

/* The posterior expectation of each image's moments, including the covariance of z. */
VT_INLINE void compute_expected_moments(const iteration_state *iteration,
                                        const vt_em_workspace *work, const vt_em_group *group,
                                        const vt_lanes *covariance, vt_moments *m) {
    const vt_em_model *model = work->model;
    const double inverse_count = 1 / (double)model->points;
    *m = (vt_moments){};
    for (size_t p = 0; p < model->points; p++) {
        vt_lanes x[3];
        vt_em_compute_shape_point(model, p, group->state.z, x);
        for (size_t j = 0; j < 3; j++) {
            m->shape_centre[j] += inverse_count * x[j];
            for (size_t i = 0; i < 3; i++)
                m->shape[i][j] += x[i] * x[j];
            for (size_t i = 0; i < 2; i++)
                m->cross[i][j] += group->observations[p].xy[i] * x[j];
        }
        for (size_t i = 0; i < 2; i++)
            m->image_centre[i] += inverse_count * group->observations[p].xy[i];
    }
    for (size_t j = 0; j < 3; j++) {
        const vt_lanes sum = m->shape_centre[j] / inverse_count;
        for (size_t i = 0; i < 2; i++)
            m->cross[i][j] -= m->image_centre[i] * sum;
        for (size_t i = 0; i < 3; i++) {
            m->shape[i][j] -= m->shape_centre[i] * sum;
            for (size_t k = 0; k < model->bases; k++)
                for (size_t l = 0; l < model->bases; l++)
                    m->shape[i][j] += covariance[vt_triangle_index(k, l)] *
                                      iteration->basis_products[k * model->bases + l].m[i][j];
        }
    }
}

/* Updates rotation, scale and translation, then the hidden points. */
VT_CLONED static void update_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                                   void *context) {
    const iteration_state *iteration = context;
    vt_moments moments;
    vt_lanes residual_sum_of_squares;
    compute_expected_moments(iteration, &slice->work, group,
                             iteration->covariances + first_image / VT_LANES * iteration->packed,
                             &moments);
    vt_resection_refine(&moments, false, VT_EM_PUBLISHED_POSE_STEPS, &group->state.pose,
                        &residual_sum_of_squares);
    impute_hidden_points(&slice->work, group);
}

double vt_em_run_published_iteration(vt_em_fit *fit, double lambda) {
    vt_em_model *model = &fit->model;
    VT_AUTO_POOL vt_pool pool = {};
    const size_t packed = vt_triangle_size(model->bases);
    iteration_state iteration = {packed,
                                 VT_POOL_ALLOCATE(&pool, fit->group_count * packed, vt_lanes),
                                 VT_POOL_ALLOCATE(&pool, model->bases * model->bases, vt_mat3)};
    vt_em_sum_over_groups(fit, run_group_e_step, &iteration);
    const double objective =
        -vt_em_get_total_statistics(fit)->scalars[VT_SUM_NEG2_LOG_LIKELIHOOD] / 2 -
        lambda * vt_em_compute_asymmetry(fit);
    vt_em_update_soft_bases(fit, 2 * model->noise * lambda);
    model->noise = vt_em_estimate_noise(fit);
    sum_basis_products(model, iteration.basis_products);
    vt_em_for_each_group(fit, update_group, &iteration);
    return objective;
}

static void finalise_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                           void *context) {
    update_coefficients(slice, group, first_image, context);
    vt_em_reset_robust_weights(group, slice->work.model->points);
}

void vt_em_end_published_fit(vt_em_fit *fit) {
    vt_em_for_each_group(fit, finalise_group, nullptr);
    vt_em_set_poses_fixed(fit, false);
    fit->equal_weights = false;
}
