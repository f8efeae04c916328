/* A point's unknowns v are its n = 3 x (1 + bases) entries of the basis, with normal matrix N and
 * right-hand side t. Its partner's are A (v + d), where d = 0 for the mean. With N' = A N A:
 *
 *     | N + N'   N'                  |  | v |     | t + A t' |
 *     | N'       N' + penalty_weight |  | d |  =  |     A t' | */
#include "nrsfm/em/soft_symmetry.h"

#include "core/cleanup.h"
#include "linalg/dense.h"

#include <string.h>

/* Constrains an unknown to 0: it dominates every other entry of the system. */
constexpr double CONSTRAINT_PENALTY = 1e100;
/* Regularises a basis that has vanished; negligible for the others. */
constexpr double RIDGE = 1e-12;

static double get_mirror_sign(const vt_em_model *model, size_t unknown) {
    return unknown <= model->bases ? -1 : 1;
}

double vt_em_compute_asymmetry(const vt_em_fit *fit) {
    const vt_em_model *model = &fit->model;
    double sum = 0;
    for (size_t p = 0; fit->mirror && p < model->points; p++)
        for (size_t a = 0; p <= fit->mirror[p] && a < 3 * (1 + model->bases); a++) {
            const double difference = vt_em_model_row(model, 3 * fit->mirror[p])[a] -
                                      get_mirror_sign(model, a) * vt_em_model_row(model, 3 * p)[a];
            sum += difference * difference;
        }
    return sum;
}

static double get_normal_entry(const vt_em_fit *fit, size_t a, size_t b) {
    const size_t width = 1 + fit->model.bases;
    const size_t axes = vt_triangle_index(a / width, b / width);
    return vt_em_get_total_statistics(fit)
               ->normal[axes * vt_triangle_size(width) + vt_triangle_index(a % width, b % width)] +
           (a == b ? RIDGE : 0);
}

/* On the midline, d is twice the point's x. */
static void update_unpaired_point(vt_em_fit *fit, size_t p, double penalty_weight, double *matrix,
                                  double *solution) {
    const size_t width = 1 + fit->model.bases;
    const size_t n = 3 * width;
    for (size_t a = 0; a < n; a++)
        for (size_t b = 0; b < n; b++)
            matrix[a * n + b] = get_normal_entry(fit, a, b);
    for (size_t a = 0; fit->mirror && a < width; a++)
        matrix[a * (n + 1)] += a ? 4 * penalty_weight : CONSTRAINT_PENALTY;
    memcpy(solution, vt_em_get_total_statistics(fit)->target + p * n, n * sizeof *solution);
    if (vt_solve_positive(n, matrix, 1, solution))
        memcpy(vt_em_model_row(&fit->model, 3 * p), solution, n * sizeof *solution);
}

static void update_pair(vt_em_fit *fit, size_t p, double penalty_weight, double *matrix,
                        double *solution) {
    vt_em_model *model = &fit->model;
    const size_t width = 1 + model->bases;
    const size_t n = 3 * width;
    const double *target = vt_em_get_total_statistics(fit)->target;
    for (size_t a = 0; a < n; a++) {
        double *own = matrix + a * 2 * n;
        double *difference = matrix + (n + a) * 2 * n;
        for (size_t b = 0; b < n; b++) {
            const double entry = get_normal_entry(fit, a, b);
            own[n + b] = difference[b] = difference[n + b] =
                get_mirror_sign(model, a) * get_mirror_sign(model, b) * entry;
            own[b] = entry + difference[b];
        }
        difference[n + a] += a % width ? penalty_weight : CONSTRAINT_PENALTY;
        solution[n + a] = get_mirror_sign(model, a) * target[fit->mirror[p] * n + a];
        solution[a] = target[p * n + a] + solution[n + a];
    }
    if (!vt_solve_positive(2 * n, matrix, 1, solution))
        return;
    for (size_t a = 0; a < n; a++) {
        vt_em_model_row(model, 3 * p)[a] = solution[a];
        vt_em_model_row(model, 3 * fit->mirror[p])[a] =
            get_mirror_sign(model, a) * (solution[a] + solution[n + a]);
    }
}

void vt_em_update_soft_bases(vt_em_fit *fit, double penalty_weight) {
    const size_t max_size = 6 * (1 + fit->model.bases);
    VT_AUTO_POOL vt_pool pool = {};
    double *matrix = VT_POOL_ALLOCATE(&pool, max_size * max_size, double);
    double *solution = VT_POOL_ALLOCATE(&pool, max_size, double);
    for (size_t p = 0; p < fit->model.points; p++) {
        if (!fit->mirror || fit->mirror[p] == p)
            update_unpaired_point(fit, p, penalty_weight, matrix, solution);
        else if (p < fit->mirror[p])
            update_pair(fit, p, penalty_weight, matrix, solution);
    }
}
