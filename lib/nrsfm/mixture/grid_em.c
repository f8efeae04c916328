/* For a hypothesis with precision L and Jacobian J, whose rows have the total responsibility n, the
 * summed residual s and the scatter S, the posterior moments of X - mu are
 *
 *     sum of means = Sigma J^T L s,
 *     sum of outer products = n Sigma + Sigma J^T (L S L - n L) J Sigma.
 *
 * Discounted points enter s and S by their conditional mean and covariance. */
#include "nrsfm/mixture/grid_em.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/parameters.h"
#include "nrsfm/mixture/search.h"
#include "vantage/rotation.h"

typedef struct {
    uint32_t row, match;
} member;

/* What the rows of one group of hypotheses say, before it is summed over the lanes. */
typedef struct {
    vt_floats count;
    vt_floats perspective_gradient, perspective_curvature;
    vt_floats noise_gradients[VT_MIXTURE_MAX_POINTS];
    vt_floats *offset, *scatter; /* J^T L s, and the lower triangle of J^T (L S L - n L) J */
} group_statistics;

typedef struct {
    const vt_grid *grid;
    const vt_mixture_rows *rows;
    const vt_row_matches *results;
    size_t *starts; /* hypothesis_count + 1: into `members` */
    member *members;
} iteration;

static void sort_members(iteration *state, size_t row_count, vt_pool *pool) {
    const size_t count = state->grid->hypothesis_count;
    size_t *ends = VT_POOL_ALLOCATE(pool, count + 2, size_t);
    for (size_t row = 0; row < row_count; row++)
        for (size_t i = 0; i < state->results[row].count; i++)
            ends[state->results[row].matches[i].hypothesis + 2]++;
    for (size_t h = 0; h < count; h++)
        ends[h + 2] += ends[h + 1];
    state->members = VT_POOL_ALLOCATE(pool, ends[count + 1], member);
    for (uint32_t row = 0; row < row_count; row++)
        for (uint32_t i = 0; i < state->results[row].count; i++)
            state->members[ends[state->results[row].matches[i].hypothesis + 1]++] =
                (member){row, i};
    state->starts = ends;
}

/* Conditions the discounted points of VT_FLOAT_LANES residuals, all of one hypothesis, and adds
 * their weighted conditional covariance to `scatter`. Lanes with fewer such points are padded. */
VT_INLINE void impute_residuals(const iteration *state, const float *precision,
                                const float *const variances[], vt_floats weights,
                                vt_floats *residuals, float *scatter, vt_floats *workspace) {
    const size_t stride = state->grid->order;
    const size_t n = 2 * state->rows->point_count;
    uint8_t indices[VT_FLOAT_LANES][2 * VT_MIXTURE_MAX_POINTS];
    size_t counts[VT_FLOAT_LANES] = {};
    size_t order = 0;
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
        for (size_t i = 0; weights[lane] > 0 && i < n; i++)
            if (variances[lane][i / 2] > VT_MIXTURE_NEGLIGIBLE_VARIANCE)
                indices[lane][counts[lane]++] = (uint8_t)i;
        order = vt_max_size(order, vt_round_to_tile(counts[lane]));
    }
    if (order == 0)
        return;
    vt_floats *system = workspace;
    vt_floats gradient[2 * VT_MIXTURE_MAX_POINTS];
    for (size_t i = 0; i < order; i++) {
        gradient[i] = (vt_floats){};
        for (size_t j = 0; j <= i; j++)
            system[i * order + j] = vt_floats_splat((float)(i == j));
    }
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
        float residual[2 * VT_MIXTURE_MAX_POINTS];
        for (size_t j = 0; counts[lane] > 0 && j < n; j++)
            residual[j] = residuals[j][lane];
        for (size_t i = 0; i < counts[lane]; i++) {
            const float *row = precision + indices[lane][i] * stride;
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t j = 0; j < n; j++)
                sum += row[j] * residual[j];
            gradient[i][lane] = sum;
            for (size_t j = 0; j <= i; j++)
                system[i * order + j][lane] = row[indices[lane][j]];
            system[i * order + i][lane] += 1 / variances[lane][indices[lane][i] / 2];
        }
    }
    vt_floats_factor_cholesky(order, system, order);
    vt_floats_solve_forward(order, system, order, gradient);
    vt_floats_solve_backward(order, system, order, gradient);
    vt_floats_invert_factor(order, system, order, workspace + order * order);
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++)
        for (size_t i = 0; i < counts[lane]; i++) {
            residuals[indices[lane][i]][lane] -= gradient[i][lane];
            for (size_t j = 0; j <= i; j++)
                scatter[indices[lane][i] * stride + indices[lane][j]] +=
                    weights[lane] * system[i * order + j][lane];
        }
}

VT_INLINE float sum_lanes(vt_floats values) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++)
        sum += values[lane];
    return sum;
}

typedef struct {
    float *precision, *imputed_scatter; /* order x order, of one hypothesis */
    vt_floats *partial_scatter;         /* order x order: its rows in the lanes */
    vt_floats *scatter, *product;       /* order x order: hypotheses in the lanes */
    vt_floats *imputation;              /* 2 x order x order */
    vt_floats sum[2 * VT_MIXTURE_MAX_POINTS];
} workspace;

/* Sets one lane of the workspace's `scatter` and `sum`, and returns the responsibility. */
VT_INLINE float sum_residuals(const iteration *state, size_t hypothesis, workspace *work) {
    const size_t order = state->grid->order;
    const size_t n = 2 * state->rows->point_count;
    const size_t target = hypothesis % VT_FLOAT_LANES;
    const vt_grid_group *group = &state->grid->groups[hypothesis / VT_FLOAT_LANES];
    for (size_t i = 0; i < n * order; i++) {
        work->precision[i] = group->precision[i][target];
        work->imputed_scatter[i] = 0;
    }
    vt_floats sum[2 * VT_MIXTURE_MAX_POINTS] = {};
    vt_floats count = {};
    const size_t end = state->starts[hypothesis + 1];
    for (size_t first = state->starts[hypothesis]; first < end; first += VT_FLOAT_LANES) {
        vt_floats residuals[2 * VT_MIXTURE_MAX_POINTS];
        const float *variances[VT_FLOAT_LANES];
        vt_floats weights;
        vt_floats a;
        vt_floats b;
        for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
            const member item = state->members[vt_min_size(first + lane, end - 1)];
            const vt_match *match = &state->results[item.row].matches[item.match];
            weights[lane] = first + lane < end ? match->probability : 0;
            a[lane] = match->similarity[0];
            b[lane] = match->similarity[1];
            variances[lane] = state->rows->extra_variances + item.row * n / 2;
            for (size_t i = 0; i < n; i++)
                residuals[i][lane] = state->rows->xy[item.row * n + i];
        }
        for (size_t i = 0; i < n; i += 2) {
            const vt_floats x = residuals[i];
            residuals[i] = a * x - b * residuals[i + 1] - group->mean[i][target];
            residuals[i + 1] = b * x + a * residuals[i + 1] - group->mean[i + 1][target];
        }
        impute_residuals(state, work->precision, variances, weights, residuals,
                         work->imputed_scatter, work->imputation);
        count += weights;
        for (size_t i = 0; i < n; i++) {
            const vt_floats weighted = weights * residuals[i];
            sum[i] += weighted;
            for (size_t j = 0; j <= i; j++)
                work->partial_scatter[i * order + j] += weighted * residuals[j];
        }
    }
    for (size_t i = 0; i < n; i++) {
        work->sum[i][target] = sum_lanes(sum[i]);
        for (size_t j = 0; j <= i; j++) {
            work->scatter[i * order + j][target] = sum_lanes(work->partial_scatter[i * order + j]) +
                                                   work->imputed_scatter[i * order + j];
            work->partial_scatter[i * order + j] = (vt_floats){};
        }
    }
    return sum_lanes(count);
}

VT_CLONED static void summarise_group(const iteration *state, size_t index, workspace *work,
                                      group_statistics *result) {
    const vt_grid *grid = state->grid;
    const vt_grid_group *group = &grid->groups[index];
    const size_t order = grid->order;
    const size_t points = grid->model->point_count;
    const size_t n = 2 * points;
    memset(work->scatter, 0, order * order * sizeof(vt_floats));
    memset(work->sum, 0, sizeof work->sum);
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
        const size_t hypothesis = index * VT_FLOAT_LANES + lane;
        if (hypothesis < grid->hypothesis_count &&
            state->starts[hypothesis] < state->starts[hypothesis + 1])
            result->count[lane] = sum_residuals(state, hypothesis, work);
    }
    vt_floats *gradient = work->scatter;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            gradient[j * order + i] = gradient[i * order + j];
    vt_floats_multiply_transposed(order, group->precision, gradient, order, work->product);
    vt_floats_multiply_transposed(order, work->product, group->precision, order, gradient);
    for (size_t i = 0; i < n; i++) {
        const vt_floats *precision = group->precision + i * order;
        const vt_floats derivative = -group->mean[i] * group->depths[i / 2];
        vt_floats weighted_sum = {};
        for (size_t j = 0; j < n; j++) {
            gradient[i * order + j] -= result->count * precision[j];
            weighted_sum += precision[j] * work->sum[j];
            result->perspective_curvature -=
                result->count * derivative * precision[j] * group->mean[j] * group->depths[j / 2];
        }
        result->perspective_gradient += derivative * weighted_sum;
        result->noise_gradients[i / 2] += gradient[i * order + i];
        for (size_t a = 0; a < 3; a++)
            result->offset[i / 2 * 3 + a] += group->jacobians[3 * i + a] * weighted_sum;
    }
    vt_floats *entry = result->scatter;
    for (size_t i = 0; i < 3 * points; i++) {
        const vt_floats *column = group->jacobians + i / 3 * 6 + i % 3;
        const vt_floats *upper = gradient + i / 3 * 2 * order;
        for (size_t j = 0; j <= i; j++) {
            const vt_floats *other = group->jacobians + j / 3 * 6 + j % 3;
            const size_t q = j / 3 * 2;
            *entry++ = (column[0] * upper[q] + column[3] * upper[order + q]) * other[0] +
                       (column[0] * upper[q + 1] + column[3] * upper[order + q + 1]) * other[3];
        }
    }
}

/* Adds the lanes of a group to their components, in the form J^T ... J. */
VT_CLONED static void add_group(const vt_grid *grid, size_t index, const group_statistics *group,
                                const vt_mixture_statistics *statistics) {
    const size_t n = 3 * grid->model->point_count;
    const size_t first = index * VT_FLOAT_LANES;
    const size_t last = vt_min_size(first + VT_FLOAT_LANES, grid->hypothesis_count) - 1;
    for (size_t k = first / grid->view_count; k <= last / grid->view_count; k++) {
        vt_floats mask = {};
        for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++)
            mask[lane] = (float)((first + lane) / grid->view_count == k);
        statistics->counts[k] += sum_lanes(mask * group->count);
        const vt_floats *entry = group->scatter;
        for (size_t i = 0; i < n; i++) {
            statistics->offsets[k * n + i] += sum_lanes(mask * group->offset[i]);
            for (size_t j = 0; j <= i; j++)
                statistics->scatters[(k * n + i) * n + j] += sum_lanes(mask * *entry++);
        }
    }
}

/* Multiplies a component's statistics by its covariance, which makes them moments of X - mu. */
static void convert_to_moments(const vt_mixture *model, size_t k,
                               const vt_mixture_statistics *statistics) {
    const size_t n = 3 * model->point_count;
    const double *covariance = vt_mixture_get_covariance(model, k);
    double *scatter = statistics->scatters + k * n * n;
    VT_AUTO_FREE double *product = vt_allocate(n * n, sizeof(double));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            scatter[j * n + i] = scatter[i * n + j];
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, 1, n, n, statistics->offsets + k * n,
                covariance, product);
    memcpy(statistics->offsets + k * n, product, n * sizeof(double));
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, n, n, n, covariance, scatter, product);
    memcpy(scatter, covariance, n * n * sizeof(double));
    vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, n, n, n, 1, product, n, covariance, n,
            statistics->counts[k], scatter, n);
}

static void update_shapes(vt_mixture *model, const iteration *state, size_t row_count) {
    const vt_grid *grid = state->grid;
    const size_t points = model->point_count;
    const size_t size = grid->order * grid->order;
    VT_AUTO_POOL vt_pool pool = {};
    const vt_mixture_statistics statistics = vt_mixture_allocate_statistics(model, &pool);
    double perspective[2] = {};
    double noise_gradients[VT_MIXTURE_MAX_POINTS] = {};
#pragma omp parallel
    {
        VT_AUTO_POOL vt_pool local = {};
        workspace work = {.precision = VT_POOL_ALLOCATE(&local, size, float),
                          .imputed_scatter = VT_POOL_ALLOCATE(&local, size, float),
                          .partial_scatter = VT_POOL_ALLOCATE(&local, size, vt_floats),
                          .scatter = VT_POOL_ALLOCATE(&local, size, vt_floats),
                          .product = VT_POOL_ALLOCATE(&local, size, vt_floats),
                          .imputation = VT_POOL_ALLOCATE(&local, 2 * size, vt_floats)};
        vt_floats *scatter = VT_POOL_ALLOCATE(&local, 3 * points * (3 * points + 1) / 2, vt_floats);
#pragma omp for schedule(dynamic) ordered
        for (size_t index = 0; index < grid->group_count; index++) {
            vt_floats offset[3 * VT_MIXTURE_MAX_POINTS] = {};
            group_statistics group = {.offset = offset, .scatter = scatter};
            summarise_group(state, index, &work, &group);
#pragma omp ordered
            {
                add_group(grid, index, &group, &statistics);
                perspective[0] += sum_lanes(group.perspective_gradient);
                perspective[1] += sum_lanes(group.perspective_curvature);
                for (size_t p = 0; p < points; p++)
                    noise_gradients[p] += sum_lanes(group.noise_gradients[p]);
            }
        }
#pragma omp for schedule(dynamic)
        for (size_t k = 0; k < model->component_count; k++)
            convert_to_moments(model, k, &statistics);
    }
    vt_mixture_update_components(model, &statistics);
    model->inverse_depth +=
        perspective[0] / (perspective[1] + 1 / pow(VT_MIXTURE_MAX_INVERSE_DEPTH / 3, 2));
    model->inverse_depth = fmax(-VT_MIXTURE_MAX_INVERSE_DEPTH,
                                fmin(model->inverse_depth, VT_MIXTURE_MAX_INVERSE_DEPTH));
    for (size_t p = 0; p < points; p++) {
        double *variance = &model->noise_variances[p];
        const size_t other = model->point_mirror ? model->point_mirror[p] : p;
        const double gradient = (noise_gradients[p] + noise_gradients[other]) / 2;
        *variance = fmax(*variance * (1 + *variance * gradient / (2 * (double)row_count)),
                         VT_MIXTURE_GRID_NOISE_VARIANCE);
    }
}

/* log(exp(-x) I0(x)) = log of the mean of exp(x (cos(angle) - 1)), by the midpoint rule. */
static double compute_log_scaled_bessel(double x) {
    enum { NODE_COUNT = 256 };
    double sum = 0;
    for (size_t i = 0; i < NODE_COUNT; i++)
        sum += exp(x * (cos(VT_PI * ((double)i + 0.5) / NODE_COUNT) - 1));
    return log(sum / NODE_COUNT);
}

double vt_mixture_run_grid_iteration(vt_mixture *model, const vt_mixture_rows *rows,
                                     size_t row_count, bool learn_roll) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_grid grid;
    vt_grid_init(&grid, model, false);
    vt_row_matches *results = VT_POOL_ALLOCATE(&pool, row_count, vt_row_matches);
    vt_grid_search(&grid, rows, row_count, nullptr, VT_MIXTURE_GRID_LOG_RANGE, results);
    iteration state = {.grid = &grid, .rows = rows, .results = results};
    sort_members(&state, row_count, &pool);
    update_shapes(model, &state, row_count);

    double log_likelihood = -compute_log_scaled_bessel(model->roll_concentration);
    double log_scale = 0;
    double resultant = 0;
    memset(model->ring_probabilities, 0, sizeof model->ring_probabilities);
    for (const vt_row_matches *result = results; result < results + row_count; result++) {
        const float *best = result->matches[0].similarity;
        log_likelihood += result->log_evidence / (double)row_count;
        log_scale += log(hypot((double)best[0], (double)best[1]) + 1e-6) / (double)row_count;
        for (const vt_match *match = result->matches; match < result->matches + result->count;
             match++) {
            const double weight = match->probability / (double)row_count;
            const float *c = match->similarity;
            model->ring_probabilities[grid.views[match->hypothesis % grid.view_count].ring] +=
                weight;
            resultant += weight * c[0] / sqrt(c[0] * c[0] + c[1] * c[1] + 1e-12);
        }
    }
    if (learn_roll)
        vt_mixture_set_roll_concentration(model, resultant);
    vt_mixture_rescale(model, exp(-log_scale));
    vt_grid_release(&grid);
    return log_likelihood;
}
