/* Minimises trace Q over Q >= 0 in an affine set by ADMM, with step t and scaled multiplier U:
 *
 *     A = project_to_set(Q - U - t I),   Q = project_to_cone(A + U),   U += A - Q.
 *
 * If noise makes the problem infeasible, A and Q converge to the closest pair of points. */
#include "nrsfm/priorfree/semidefinite.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/common/packed.h"
#include "nrsfm/priorfree/parameters.h"

#include <string.h>

/* Matrices here are dense, rank x rank, and `element_count` long. */
typedef struct {
    size_t rank, element_count, nullity;
    double *basis;  /* nullity x cells, orthonormal */
    double *normal; /* nullity: the set is normal . coordinates = 1, with |normal| = 1 */
    double length;  /* the mean squared row length that Q has in the set */
} affine_set;

/* A free entry of Q, and its value in q for the basis matrix of unit norm. */
typedef struct {
    size_t row, column, index;
    double weight;
} entry;

static size_t list_entries(const vt_metric *metric, entry *entries) {
    size_t count = 0;
    for (size_t i = 0; i < metric->rank; i++)
        for (size_t j = 0; j <= i; j++)
            if (vt_metric_is_free_entry(metric, i, j))
                entries[count++] = (entry){i, j, vt_triangle_index(i, j), i == j ? 0.5 : M_SQRT1_2};
    return count;
}

static bool find_affine_set(const vt_metric *metric, size_t nullity, affine_set *set,
                            vt_pool *pool) {
    const size_t rank = metric->rank;
    const size_t size = vt_triangle_size(rank);
    entry *entries = VT_POOL_ALLOCATE(pool, size, entry);
    const size_t count = list_entries(metric, entries);
    double *vectors = VT_POOL_ALLOCATE(pool, count * count, double);
    double *values = VT_POOL_ALLOCATE(pool, count, double);
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            vectors[a * count + b] = entries[a].weight * entries[b].weight *
                                     metric->form[entries[a].index * size + entries[b].index];
    if (!vt_eigen_symmetric(count, vectors, values))
        return false;
    nullity = vt_min_size(nullity, count);
    while (nullity < count &&
           values[count - 1 - nullity] <= VT_PF_NULL_EIGENVALUE_RATIO * values[0])
        nullity++;
    *set = (affine_set){rank,
                        rank * rank,
                        nullity,
                        VT_POOL_ALLOCATE(pool, nullity * rank * rank, double),
                        VT_POOL_ALLOCATE(pool, nullity, double),
                        0};
    for (size_t k = 0; k < nullity; k++) {
        double *matrix = set->basis + k * set->element_count;
        for (size_t a = 0; a < count; a++) {
            const entry current = entries[a];
            const double q = current.weight * vectors[(count - 1 - k) * count + a];
            matrix[current.row * rank + current.column] += q;
            matrix[current.column * rank + current.row] += q;
            set->normal[k] += q * metric->length[current.index];
        }
        set->length = hypot(set->length, set->normal[k]);
    }
    for (size_t k = 0; k < nullity; k++)
        set->normal[k] /= set->length;
    return set->length > 0;
}

static void project_to_set(const affine_set *set, double *matrix, double *coordinates) {
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, set->nullity, 1, set->element_count,
                set->basis, matrix, coordinates);
    double constraint_residual = 1;
    for (size_t k = 0; k < set->nullity; k++)
        constraint_residual -= set->normal[k] * coordinates[k];
    for (size_t k = 0; k < set->nullity; k++)
        coordinates[k] += constraint_residual * set->normal[k];
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, 1, set->element_count, set->nullity,
                coordinates, set->basis, matrix);
}

/* Overwrites `matrix`. */
static bool project_to_cone(size_t rank, double *matrix, double *values, double *projection) {
    const bool ok = vt_eigen_symmetric(rank, matrix, values);
    for (size_t i = 0; i < rank * rank; i++)
        matrix[i] *= sqrt(fmax(values[i / rank], 0));
    vt_gram(rank, rank, matrix, projection);
    return ok;
}

/* Leaves the solution in `cone`, which starts as zeros. */
static bool minimise_trace(const affine_set *set, double *cone, vt_pool *pool) {
    double *affine = VT_POOL_ALLOCATE(pool, set->element_count, double);
    double *multiplier = VT_POOL_ALLOCATE(pool, set->element_count, double);
    double *sum = VT_POOL_ALLOCATE(pool, set->element_count, double);
    double *work = VT_POOL_ALLOCATE(pool, set->element_count, double);
    double *next = VT_POOL_ALLOCATE(pool, set->element_count, double);
    double change = INFINITY;
    for (size_t iteration = 0; iteration < VT_PF_ADMM_MAX_ITERATIONS &&
                               change > VT_PF_ADMM_TOLERANCE * VT_PF_ADMM_TOLERANCE;
         iteration++) {
        for (size_t i = 0; i < set->element_count; i++)
            affine[i] = cone[i] - multiplier[i] - (i % (set->rank + 1) == 0 ? VT_PF_ADMM_STEP : 0);
        project_to_set(set, affine, work);
        for (size_t i = 0; i < set->element_count; i++)
            sum[i] = affine[i] + multiplier[i];
        if (!project_to_cone(set->rank, sum, work, next))
            return false;
        change = 0;
        for (size_t i = 0; i < set->element_count; i++) {
            change += pow(affine[i] - next[i], 2) + pow(next[i] - cone[i], 2);
            multiplier[i] += affine[i] - next[i];
            cone[i] = next[i];
        }
    }
    return true;
}

/* The constraints are homogeneous, so a penalty on the mean row length fixes the scale without
 * bias. */
static void refine_factor(vt_metric *metric, double *g) {
    const size_t size = vt_triangle_size(metric->rank);
    metric->scale_penalty_weight = 1;
    vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, size, size, 1, 1, metric->length, 1,
            metric->length, size, 1, metric->form, size);
    double cost;
    vt_metric_refine(metric, metric->rank, 1, g, &cost);
}

bool vt_pf_minimise_trace(vt_metric *metric, size_t nullity, double *g) {
    const size_t rank = metric->rank;
    VT_AUTO_POOL vt_pool pool = {};
    double *solution = VT_POOL_ALLOCATE(&pool, rank * rank, double);
    double *q = VT_POOL_ALLOCATE(&pool, vt_triangle_size(rank), double);
    affine_set set;
    bool ok =
        find_affine_set(metric, nullity, &set, &pool) && minimise_trace(&set, solution, &pool);
    for (size_t i = 0; ok && i < rank; i++)
        for (size_t j = 0; j <= i; j++)
            q[vt_triangle_index(i, j)] = solution[i * rank + j] / set.length / (i == j ? 2 : 1);
    ok = ok && vt_metric_factor_gram(metric, q, g);
    if (ok)
        refine_factor(metric, g);
    return ok;
}
