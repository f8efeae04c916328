#include "nrsfm/em/update.h"

#include "core/cleanup.h"
#include "linalg/lane_algebra.h"
#include "nrsfm/em/parameters.h"

#include <string.h>

/* Multiply-adds in all systems above which threads are faster. */
constexpr size_t MIN_PARALLEL_OPERATIONS = 100000;

static const double *get_normal_matrix(const vt_em_statistics *sums, const vt_em_model *model,
                                       size_t point) {
    return sums->normal + (sums->systems > 1 ? point : 0) * 6 * vt_triangle_size(1 + model->bases);
}

/* A point's system in each lane. Their unknowns are rows of the basis: 3 axes x (1 + bases). */
typedef struct {
    size_t size;
    vt_lanes *own, *partner; /* packed as in the sums */
    vt_lanes *matrix, *solution;
} system_batch;

static void gather_systems(system_batch *batch, const vt_em_fit *fit, const size_t *points) {
    const vt_em_model *model = &fit->model;
    const vt_em_statistics *sums = vt_em_get_total_statistics(fit);
    const size_t width = 1 + model->bases;
    const size_t terms = 6 * vt_triangle_size(width);
    for (size_t lane = 0; lane < VT_LANES; lane++) {
        const size_t p = points[lane];
        const double *own = get_normal_matrix(sums, model, p);
        for (size_t i = 0; i < terms; i++)
            batch->own[i][lane] = own[i];
        for (size_t i = 0; i < batch->size; i++)
            batch->solution[i][lane] = sums->target[p * batch->size + i];
        if (!fit->mirror)
            continue;
        const double *partner = get_normal_matrix(sums, model, fit->mirror[p]);
        const double *target = sums->target + fit->mirror[p] * batch->size;
        for (size_t i = 0; i < terms; i++)
            batch->partner[i][lane] = partner[i];
        for (size_t axis = 0; axis < 3; axis++)
            for (size_t k = 0; k < width; k++)
                batch->solution[axis * width + k][lane] +=
                    vt_em_get_mirror_sign(model, axis, k) * target[axis * width + k];
    }
}

/* A partner's unknowns are the point's own with the mirror's signs, so their equations are summed.
 */
VT_CLONED static void solve_systems(system_batch *batch, const vt_em_model *model) {
    const size_t width = 1 + model->bases;
    const size_t packed = vt_triangle_size(width);
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k < width; k++) {
            vt_lanes *row = batch->matrix + (i * width + k) * batch->size;
            const double sign = vt_em_get_mirror_sign(model, i, k);
            for (size_t j = 0; j <= i; j++)
                for (size_t l = 0; l < width; l++) {
                    const size_t offset =
                        vt_triangle_index(i, j) * packed + vt_triangle_index(k, l);
                    row[j * width + l] =
                        batch->own[offset] +
                        sign * vt_em_get_mirror_sign(model, j, l) * batch->partner[offset];
                }
            row[i * width + k] += (k ? VT_EM_BASIS_PRECISION : VT_EM_MEAN_PRECISION) * model->noise;
        }
    vt_lanes_cholesky(batch->size, batch->matrix, batch->size);
    vt_lanes_solve(batch->size, batch->matrix, batch->size, batch->solution);
}

static void scatter_solutions(const system_batch *batch, vt_em_fit *fit, const size_t *points) {
    vt_em_model *model = &fit->model;
    const size_t width = 1 + model->bases;
    for (size_t lane = 0; lane < VT_LANES; lane++)
        for (size_t axis = 0; axis < 3; axis++)
            for (size_t k = 0; k < width; k++) {
                const size_t p = points[lane];
                const double value = batch->solution[axis * width + k][lane];
                vt_em_model_row(model, 3 * p + axis)[k] = value;
                if (!fit->mirror)
                    continue;
                const double sign = vt_em_get_mirror_sign(model, axis, k);
                vt_em_model_row(model, 3 * fit->mirror[p] + axis)[k] =
                    fit->mirror[p] == p && sign < 0 ? 0 : sign * value;
            }
}

void vt_em_update_bases(vt_em_fit *fit) {
    const size_t width = 1 + fit->model.bases;
    const size_t size = 3 * width;
    VT_AUTO_POOL vt_pool pool = {};
    size_t *representatives = VT_POOL_ALLOCATE(&pool, fit->model.points + VT_LANES, size_t);
    size_t count = 0;
    for (size_t p = 0; p < fit->model.points; p++)
        if (!fit->mirror || p <= fit->mirror[p])
            representatives[count++] = p;
    for (size_t i = count; i < count + VT_LANES; i++)
        representatives[i] = representatives[count - 1];

    const size_t batches = vt_count_lane_groups(count);
#pragma omp parallel if (batches > 1 && batches * size * size * size > MIN_PARALLEL_OPERATIONS)
    {
        vt_pool own = {};
        system_batch batch = {.size = size};
        batch.own = VT_POOL_ALLOCATE(&own, 6 * vt_triangle_size(width), vt_lanes);
        batch.partner = VT_POOL_ALLOCATE(&own, 6 * vt_triangle_size(width), vt_lanes);
        batch.matrix = VT_POOL_ALLOCATE(&own, size * size, vt_lanes);
        batch.solution = VT_POOL_ALLOCATE(&own, size, vt_lanes);
#pragma omp for schedule(static)
        for (size_t b = 0; b < batches; b++) {
            gather_systems(&batch, fit, representatives + b * VT_LANES);
            solve_systems(&batch, &fit->model);
            scatter_solutions(&batch, fit, representatives + b * VT_LANES);
        }
        vt_pool_release(&own);
    }
}

/* a^T m b, for a packed symmetric m. */
static double evaluate_bilinear_form(size_t n, const double *m, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < n; i++) {
        double with_a = 0;
        double with_b = 0;
        for (size_t j = 0; j < i; j++, m++) {
            with_a += *m * a[j];
            with_b += *m * b[j];
        }
        sum += a[i] * with_b + b[i] * with_a + a[i] * b[i] * *m++;
    }
    return sum;
}

double vt_em_estimate_noise(const vt_em_fit *fit) {
    const vt_em_model *model = &fit->model;
    const vt_em_statistics *sums = vt_em_get_total_statistics(fit);
    const size_t width = 1 + model->bases;
    double residual_sum_of_squares = sums->scalars[VT_SUM_SQUARES];
    for (size_t i = 0; i < model->points * 3 * width; i++)
        residual_sum_of_squares -= 2 * model->basis[i] * sums->target[i];
    for (size_t p = 0; p < model->points; p++) {
        const double *normal = get_normal_matrix(sums, model, p);
        for (size_t i = 0; i < 3; i++)
            for (size_t j = 0; j <= i; j++, normal += vt_triangle_size(width))
                residual_sum_of_squares +=
                    (i == j ? 1 : 2) * evaluate_bilinear_form(width, normal,
                                                              vt_em_model_row(model, 3 * p + i),
                                                              vt_em_model_row(model, 3 * p + j));
    }
    const double effective_point_count = sums->scalars[VT_SUM_EFFECTIVE_POINTS];
    return fmax(residual_sum_of_squares / (2 * effective_point_count), VT_EM_MIN_NOISE_VARIANCE);
}

double vt_em_count_effective_parameters(const vt_em_fit *fit) {
    enum { WEAK_PERSPECTIVE_PARAMETER_COUNT = 6 };
    const vt_em_model *model = &fit->model;
    const vt_em_statistics *sums = vt_em_get_total_statistics(fit);
    double fitted = (double)(fit->images * (WEAK_PERSPECTIVE_PARAMETER_COUNT + model->bases)) +
                    sums->scalars[VT_SUM_INVERSE_FOCAL_INFORMATION];
    for (size_t k = 0; k < model->bases; k++)
        fitted -= sums->posterior_variance[k];
    fitted += (double)(model->points * 3 * (1 + model->bases)) / (fit->mirror ? 2 : 1);
    return fmin(fitted, VT_EM_MAX_FITTED_FRACTION * 2 * sums->scalars[VT_SUM_EFFECTIVE_POINTS]);
}

double vt_em_estimate_marginal_noise(const vt_em_fit *fit) {
    const double *sums = vt_em_get_total_statistics(fit)->scalars;
    const double expected =
        sums[VT_SUM_SQUARED_RESIDUALS] + fit->model.noise * vt_em_count_effective_parameters(fit);
    return fmax(expected / (2 * sums[VT_SUM_EFFECTIVE_POINTS]), VT_EM_MIN_NOISE_VARIANCE);
}

/* Half a Newton step on the marginal likelihood, since the shape changes too. The EM step, the mean
 * of inverse_focal_offset, is smaller by the information per image. The next E-step updates the
 * offsets. */
void vt_em_update_inverse_focal_length(vt_em_fit *fit) {
    vt_em_model *model = &fit->model;
    const double *sums = vt_em_get_total_statistics(fit)->scalars;
    const double sd = model->inverse_focal_sd;
    const double step =
        (sums[VT_SUM_INVERSE_FOCAL_OFFSET] / sd -
         VT_EM_INVERSE_FOCAL_PRECISION * model->inverse_focal_length) /
        (sums[VT_SUM_INVERSE_FOCAL_INFORMATION] / (sd * sd) + VT_EM_INVERSE_FOCAL_PRECISION);
    model->inverse_focal_length +=
        fmax(-VT_EM_MAX_INVERSE_FOCAL_STEP, fmin(step / 2, VT_EM_MAX_INVERSE_FOCAL_STEP));
    model->inverse_focal_sd =
        fmax(VT_EM_INVERSE_FOCAL_RELATIVE_SD * fabs(model->inverse_focal_length),
             VT_EM_MIN_INVERSE_FOCAL_SD);
}

bool vt_em_is_perspective_significant(const vt_em_fit *fit) {
    const double magnitude = fabs(fit->model.inverse_focal_length);
    const double information =
        vt_em_get_total_statistics(fit)->scalars[VT_SUM_INVERSE_FOCAL_INFORMATION];
    return magnitude >= VT_EM_MIN_INVERSE_FOCAL_LENGTH &&
           magnitude * sqrt(information) >=
               VT_EM_MIN_PERSPECTIVE_Z_SCORE * fit->model.inverse_focal_sd;
}

void vt_em_update_upright(vt_em_fit *fit) {
    vt_em_upright *upright = &fit->model.upright;
    const double *sums = vt_em_get_total_statistics(fit)->scalars;
    const double images = (double)fit->images;
    for (size_t j = 0; j < 3; j++)
        upright->axis[j] = fit->mirror && j == 0 ? 0 : -sums[VT_SUM_ROTATION + 3 + j];
    vt_normalise3(upright->axis);
    for (size_t i = 0; i < 3; i++) {
        const double mean =
            i == 0 ? 0 : vt_dot3(sums + VT_SUM_ROTATION + 3 * i, upright->axis) / images;
        const double squares = evaluate_bilinear_form(3, sums + VT_SUM_ROTATION_SQUARES + 6 * i,
                                                      upright->axis, upright->axis);
        const double variance = (squares + sums[VT_SUM_TILT_VARIANCE + i]) / images - mean * mean;
        upright->mean[i] = mean;
        upright->precision[i] = 1 / (variance + VT_EM_MIN_TILT_VARIANCE);
    }
    /* The vertical component changes only at second order; it excludes upside-down poses. */
    upright->precision[1] =
        fmin(upright->precision[0], fmin(upright->precision[1], upright->precision[2]));
}
