/* Levenberg-Marquardt on G, with one start per vector lane.
 *
 * The derivative of q's entry (i, j) with respect to G_ia is G_ja, including the halved diagonal.
 * With s = form q - scale_penalty_weight length, half the cost has the gradient sum_j s_ij G_ja and
 * the Gauss-Newton matrix sum_jl form_(ij)(kl) G_ja G_lb. Its Hessian adds s_ik where a = b. */
#include "nrsfm/common/metric.h"

#include "core/cleanup.h"
#include "linalg/lane_algebra.h"
#include "nrsfm/common/packed.h"
#include "nrsfm/common/parameters.h"

constexpr double ABSOLUTE_TOLERANCE = 1e-14;

/* The metric at one rank, laid out for the kernel. */
typedef struct {
    const vt_metric *metric;
    size_t rank, size;
    double *form;     /* size x size */
    double *expanded; /* form_(ij)(kl) for i, then k <= i, then every j and l */
} quartic;

typedef struct {
    vt_lanes *g;          /* rank x 3 */
    vt_lanes *q_gradient; /* s */
    vt_lanes cost;
} estimate;

static quartic build_quartic(const vt_metric *metric, size_t rank, vt_pool *pool) {
    const size_t size = vt_triangle_size(rank);
    const size_t stride = vt_triangle_size(metric->rank);
    const quartic problem = {metric, rank, size, VT_POOL_ALLOCATE(pool, size * size, double),
                             VT_POOL_ALLOCATE(pool, size * rank * rank, double)};
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column < size; column++)
            problem.form[row * size + column] = metric->form[row * stride + column];
    double *entry = problem.expanded;
    for (size_t i = 0; i < rank; i++)
        for (size_t k = 0; k <= i; k++)
            for (size_t j = 0; j < rank; j++)
                for (size_t l = 0; l < rank; l++)
                    *entry++ =
                        problem.form[vt_triangle_index(i, j) * size + vt_triangle_index(k, l)];
    return problem;
}

static bool is_fixed(const vt_metric *metric, size_t entry) {
    return metric->split > 0 && (entry / 3 < metric->split) != (entry % 3 == 0);
}

VT_CLONED static void evaluate_cost(const quartic *problem, estimate *current, vt_lanes *q) {
    const vt_lanes *g = current->g;
    for (size_t i = 0, index = 0; i < problem->rank; i++)
        for (size_t j = 0; j <= i; j++, index++)
            q[index] = (i == j ? 0.5 : 1) * (g[3 * i] * g[3 * j] + g[3 * i + 1] * g[3 * j + 1] +
                                             g[3 * i + 2] * g[3 * j + 2]);
    vt_lanes_apply(problem->size, problem->size, problem->form, q, current->q_gradient);
    current->cost = vt_splat(problem->metric->scale_penalty_weight);
    for (size_t index = 0; index < problem->size; index++) {
        const double target =
            problem->metric->scale_penalty_weight * problem->metric->length[index];
        current->q_gradient[index] -= target;
        current->cost += q[index] * (current->q_gradient[index] - target);
    }
    current->cost = vt_lanes_max(
        current->cost, -current->cost); /* a divergent step can overflow with either sign */
}

/* The 3 x 3 block of the Gauss-Newton matrix that `form` (rank x rank, over j and l) gives. */
VT_INLINE void compute_hessian_block(size_t rank, const double *form, const vt_lanes *g,
                                     vt_lanes *block, size_t stride) {
    vt_lanes sum[3][3] = {};
    for (size_t j = 0; j < rank; j += 2) {
        const size_t next = j + 1 < rank ? j + 1 : j;
        const double next_weight = next > j ? 1 : 0;
        vt_lanes inner[2][3] = {};
        for (size_t l = 0; l < rank; l++)
            for (size_t b = 0; b < 3; b++) {
                inner[0][b] += form[j * rank + l] * g[3 * l + b];
                inner[1][b] += form[next * rank + l] * g[3 * l + b];
            }
        for (size_t a = 0; a < 3; a++)
            for (size_t b = 0; b < 3; b++)
                sum[a][b] +=
                    g[3 * j + a] * inner[0][b] + next_weight * g[3 * next + a] * inner[1][b];
    }
    for (size_t a = 0; a < 3; a++)
        for (size_t b = 0; b < 3; b++)
            block[a * stride + b] = sum[a][b];
}

VT_CLONED static void build_normal_equations(const quartic *problem, const estimate *current,
                                             bool newton, vt_lanes *hessian,
                                             vt_lanes *negative_gradient) {
    const size_t rank = problem->rank;
    const size_t n = 3 * rank;
    const double *form = problem->expanded;
    for (size_t i = 0; i < rank; i++) {
        for (size_t k = 0; k <= i; k++, form += rank * rank) {
            vt_lanes *block = hessian + 3 * i * n + 3 * k;
            compute_hessian_block(rank, form, current->g, block, n);
            for (size_t a = 0; newton && a < 3; a++)
                block[a * n + a] += current->q_gradient[vt_triangle_index(i, k)];
        }
        for (size_t a = 0; a < 3; a++) {
            negative_gradient[3 * i + a] = vt_splat(0);
            for (size_t j = 0; j < rank; j++)
                negative_gradient[3 * i + a] -=
                    current->q_gradient[vt_triangle_index(i, j)] * current->g[3 * j + a];
        }
    }
    for (size_t entry = 0; entry < n; entry++)
        if (is_fixed(problem->metric, entry)) {
            negative_gradient[entry] = vt_splat(0);
            for (size_t other = 0; other < n; other++)
                hessian[entry * n + other] = hessian[other * n + entry] = vt_splat(0);
        }
}

/* Keeps the trial in the lanes where it is better. */
VT_INLINE void keep_lower_cost(const quartic *problem, const estimate *trial, estimate *best) {
    for (size_t i = 0; i < 3 * problem->rank; i++)
        best->g[i] = vt_lanes_if_less(trial->cost, best->cost, trial->g[i], best->g[i]);
    for (size_t i = 0; i < problem->size; i++)
        best->q_gradient[i] =
            vt_lanes_if_less(trial->cost, best->cost, trial->q_gradient[i], best->q_gradient[i]);
    best->cost = vt_lanes_min(trial->cost, best->cost);
}

VT_CLONED static void minimise_cost(const quartic *problem, estimate *best, vt_pool *pool) {
    const size_t n = 3 * problem->rank;
    estimate trial = {
        VT_POOL_ALLOCATE(pool, n, vt_lanes), VT_POOL_ALLOCATE(pool, problem->size, vt_lanes), {0}};
    vt_lanes *q = VT_POOL_ALLOCATE(pool, problem->size, vt_lanes);
    vt_lanes *hessian = VT_POOL_ALLOCATE(pool, n * n, vt_lanes);
    vt_lanes damping = vt_splat(VT_METRIC_INITIAL_DAMPING);
    vt_lanes active_mask = vt_splat(1);
    evaluate_cost(problem, best, q);
    for (int step = 0; step < VT_METRIC_MAX_STEPS && vt_lanes_sum(active_mask) > 0; step++) {
        build_normal_equations(problem, best, step >= VT_METRIC_GAUSS_NEWTON_STEPS, hessian,
                               trial.g);
        for (size_t i = 0; i < n; i++)
            hessian[i * n + i] += damping;
        vt_lanes_cholesky(n, hessian, n);
        vt_lanes_solve(n, hessian, n, trial.g);
        for (size_t i = 0; i < n; i++)
            trial.g[i] += best->g[i];
        evaluate_cost(problem, &trial, q);
        const vt_lanes change = trial.cost - best->cost;
        const vt_lanes tolerance = VT_METRIC_RELATIVE_TOLERANCE * best->cost + ABSOLUTE_TOLERANCE;
        active_mask =
            vt_lanes_if_less(change * change, tolerance * tolerance, vt_splat(0), active_mask);
        damping = vt_lanes_if_less(trial.cost, best->cost, damping / 3, damping * 5);
        damping = vt_lanes_max(damping, vt_splat(VT_METRIC_MIN_DAMPING));
        keep_lower_cost(problem, &trial, best);
    }
}

static void refine_group(const quartic *problem, size_t count, double *starts, double *costs) {
    const size_t n = 3 * problem->rank;
    VT_AUTO_POOL vt_pool pool = {};
    estimate best = {VT_POOL_ALLOCATE(&pool, n, vt_lanes),
                     VT_POOL_ALLOCATE(&pool, problem->size, vt_lanes),
                     {0}};
    for (size_t lane = 0; lane < VT_LANES; lane++)
        for (size_t i = 0; i < n; i++)
            best.g[i][lane] =
                is_fixed(problem->metric, i) ? 0 : starts[vt_min_size(lane, count - 1) * n + i];
    minimise_cost(problem, &best, &pool);
    for (size_t lane = 0; lane < count; lane++) {
        costs[lane] = best.cost[lane];
        for (size_t i = 0; i < n; i++)
            starts[lane * n + i] = best.g[i][lane];
    }
}

void vt_metric_refine(const vt_metric *metric, size_t rank, size_t count, double *starts,
                      double *costs) {
    VT_AUTO_POOL vt_pool pool = {};
    const quartic problem = build_quartic(metric, rank, &pool);
    const size_t cost = problem.size * problem.size * VT_METRIC_MAX_STEPS;
#pragma omp parallel for schedule(dynamic) if (count > VT_LANES &&                                 \
                                                   cost > VT_MIN_PARALLEL_OPERATIONS)
    for (size_t first = 0; first < count; first += VT_LANES)
        refine_group(&problem, vt_min_size(VT_LANES, count - first), starts + first * 3 * rank,
                     costs + first);
}
