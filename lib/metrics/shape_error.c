#include "vantage/shape_error.h"

#include "core/cleanup.h"
#include "core/dispatch.h"
#include "vantage/matrix3.h"
#include "vantage/memory.h"

#include <math.h>
#include <string.h>

static constexpr size_t MIN_PARALLEL_POINTS = 1 << 15;

/* One pair of shapes, restricted to the scored points. */
typedef struct {
    double (*truth)[3], (*predicted)[3];
    double *errors;
    size_t points;
    bool is_missing;
} shape_pair;

/* Sums over the centred points of a row, or of a group's rows. */
typedef struct {
    vt_mat3 products; /* truth times predicted^T */
    double predicted_squares, true_size;
    size_t row_count;
} shape_sums;

typedef struct {
    const vt_shape_pairs *pairs;
    vt_shape_measure measure;
    vt_mat3 *group_transforms;
    double *group_sizes;
} point_scorer;

bool vt_shape_has_extent(const double *shape, size_t points) {
    const double *first = nullptr;
    for (const double *point = shape; point < shape + 3 * points; point += 3) {
        if (isnan(point[0]))
            continue;
        first = first ? first : point;
        if (point[0] != first[0] || point[1] != first[1] || point[2] != first[2])
            return true;
    }
    return false;
}

bool vt_is_shape_missing(const vt_shape_pairs *pairs, size_t row) {
    bool is_missing = false;
    for (size_t at = 3 * row * pairs->points; at < 3 * (row + 1) * pairs->points; at += 3)
        is_missing |= !isnan(pairs->truth[at]) && isnan(pairs->predicted[at]);
    return is_missing;
}

static size_t get_part(const vt_row_partition *partition, size_t row) {
    return partition->indices ? partition->indices[row] : 0;
}

/* Measured from the first point, so that a shape of no extent has exactly that point. */
static void compute_centroid(double (*shape)[3], size_t points, double centroid[3]) {
    double sums[3] = {};
    for (size_t i = 0; i < points; i++)
        for (int axis = 0; axis < 3; axis++)
            sums[axis] += shape[i][axis] - shape[0][axis];
    for (int axis = 0; axis < 3; axis++)
        centroid[axis] = shape[0][axis] + sums[axis] / (double)points;
}

static void centre_shape(double (*shape)[3], size_t points) {
    double centroid[3];
    compute_centroid(shape, points, centroid);
    for (size_t i = 0; i < points; i++)
        for (int axis = 0; axis < 3; axis++)
            shape[i][axis] -= centroid[axis];
}

static double sum_products(double (*first)[3], double (*second)[3], size_t points) {
    double sum = 0;
    for (size_t i = 0; i < points; i++)
        sum += vt_dot3(first[i], second[i]);
    return sum;
}

/* Returns the size of the centred `shape` under `transform`. */
static double compute_size(double (*shape)[3], size_t points, vt_mat3 transform) {
    double sums[3] = {};
    for (size_t i = 0; i < points; i++)
        for (int axis = 0; axis < 3; axis++)
            sums[axis] += pow(vt_dot3(transform.m[axis], shape[i]), 2);
    return (sqrt(sums[0]) + sqrt(sums[1]) + sqrt(sums[2])) / (3 * sqrt((double)points));
}

static shape_pair allocate_pair(vt_pool *pool, size_t points) {
    return (shape_pair){vt_pool_allocate(pool, points, sizeof(double[3])),
                        vt_pool_allocate(pool, points, sizeof(double[3])),
                        .errors = VT_POOL_ALLOCATE(pool, points, double)};
}

/* Copies the row's scored points. Returns false if the row is not scored. */
static bool gather_pair(const vt_shape_pairs *pairs, size_t row, shape_pair *pair) {
    pair->is_missing = vt_is_shape_missing(pairs, row);
    if ((pairs->excluded && pairs->excluded[row]) || (pair->is_missing && !pairs->scores_missing))
        return false;
    pair->points = 0;
    for (size_t at = 3 * row * pairs->points; at < 3 * (row + 1) * pairs->points; at += 3) {
        if (isnan(pairs->truth[at]))
            continue;
        memcpy(pair->truth[pair->points], pairs->truth + at, sizeof *pair->truth);
        memcpy(pair->predicted[pair->points++], pairs->predicted + at, sizeof *pair->truth);
    }
    if (pair->is_missing)
        compute_centroid(pair->truth, pair->points, pair->predicted[0]);
    for (size_t i = 1; pair->is_missing && i < pair->points; i++)
        memcpy(pair->predicted[i], pair->predicted[0], sizeof *pair->predicted);
    return true;
}

static void reverse_depths(const shape_pair *pair, bool is_rooted) {
    double centre[3] = {};
    if (!is_rooted || pair->is_missing)
        compute_centroid(pair->predicted, pair->points, centre);
    for (size_t i = 0; i < pair->points; i++)
        pair->predicted[i][2] = 2 * centre[2] - pair->predicted[i][2];
}

/* Centres both shapes. */
static shape_sums sum_centred_pair(const shape_pair *pair) {
    centre_shape(pair->truth, pair->points);
    centre_shape(pair->predicted, pair->points);
    shape_sums sums = {.predicted_squares =
                           sum_products(pair->predicted, pair->predicted, pair->points),
                       .true_size = compute_size(pair->truth, pair->points, vt_mat3_identity()),
                       .row_count = 1};
    for (size_t i = 0; i < pair->points; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                sums.products.m[j][k] += pair->truth[i][j] * pair->predicted[i][k];
    return sums;
}

/* Returns `matrix` times numerator / denominator, or zero if the denominator is 0. */
static vt_mat3 scale_matrix(vt_mat3 matrix, double numerator, double denominator) {
    for (int i = 0; i < 9; i++)
        matrix.m[i / 3][i % 3] *= denominator > 0 ? numerator / denominator : 0;
    return matrix;
}

/* Returns `rotation` times its least-squares scale. */
static vt_mat3 fit_scale(vt_mat3 rotation, const shape_sums *sums) {
    double trace = 0;
    for (int i = 0; i < 3; i++)
        trace += vt_dot3(rotation.m[i], sums->products.m[i]);
    return scale_matrix(rotation, trace, sums->predicted_squares);
}

static void measure_distances(const shape_pair *pair, vt_mat3 transform, double unit) {
    for (size_t i = 0; i < pair->points; i++) {
        double offset[3];
        for (int axis = 0; axis < 3; axis++)
            offset[axis] = vt_dot3(transform.m[axis], pair->predicted[i]) - pair->truth[i][axis];
        pair->errors[i] = sqrt(vt_dot3(offset, offset)) / unit;
    }
}

static void measure_es(const shape_pair *pair) {
    const shape_sums sums = sum_centred_pair(pair);
    const vt_mat3 rotation = vt_nearest_orthogonal(sums.products);
    const double size = compute_size(pair->predicted, pair->points, rotation);
    measure_distances(pair, scale_matrix(rotation, sums.true_size, size), sums.true_size);
}

static void measure_in_frame(const point_scorer *self, size_t group, const shape_pair *pair) {
    centre_shape(pair->truth, pair->points);
    centre_shape(pair->predicted, pair->points);
    measure_distances(pair, self->group_transforms[group], self->group_sizes[group]);
}

/* Converts the errors of VT_MEASURE_E3D. */
static void square_relative_errors(const shape_pair *pair, double group_size) {
    const double factor = pow(group_size, 2) * (double)pair->points /
                          sum_products(pair->truth, pair->truth, pair->points);
    for (size_t i = 0; i < pair->points; i++)
        pair->errors[i] *= factor * pair->errors[i];
}

static void measure_scaled(const shape_pair *pair) {
    measure_distances(pair,
                      scale_matrix(vt_mat3_identity(),
                                   sum_products(pair->truth, pair->predicted, pair->points),
                                   sum_products(pair->predicted, pair->predicted, pair->points)),
                      1);
}

static void measure_similarity(const shape_pair *pair) {
    const shape_sums sums = sum_centred_pair(pair);
    measure_distances(pair, fit_scale(vt_nearest_rotation(sums.products), &sums), 1);
}

VT_INLINE double compute_distance(const double a[3], const double b[3]) {
    return sqrt(pow(a[0] - b[0], 2) + pow(a[1] - b[1], 2) + pow(a[2] - b[2], 2));
}

VT_CLONED static void measure_stress(const shape_pair *pair) {
    double *errors = pair->errors;
    for (size_t i = 0; i < pair->points; i++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < i; j++) {
            const double error = fabs(compute_distance(pair->truth[i], pair->truth[j]) -
                                      compute_distance(pair->predicted[i], pair->predicted[j]));
            sum += error;
            errors[j] += error;
        }
        errors[i] = sum;
    }
    for (size_t i = 0; i < pair->points; i++)
        errors[i] /= (double)(pair->points - 1);
}

static bool is_frame_measure(vt_shape_measure measure) {
    return measure == VT_MEASURE_E3D || measure == VT_MEASURE_SQUARED_RELATIVE;
}

/* Stores the errors of `row` in `errors`, if not nullptr. Returns the total that flips minimise. */
static double score_row(const point_scorer *self, size_t row, bool is_flipped, shape_pair *pair,
                        double *errors) {
    const vt_shape_pairs *pairs = self->pairs;
    const size_t group = get_part(&pairs->groups, row);
    if (!gather_pair(pairs, row, pair)) {
        for (size_t point = 0; errors && point < pairs->points; point++)
            errors[point] = NAN;
        return 0;
    }
    if (is_flipped)
        reverse_depths(pair, pairs->is_rooted);
    switch (self->measure) {
    case VT_MEASURE_ES:
        measure_es(pair);
        break;
    case VT_MEASURE_E3D:
    case VT_MEASURE_SQUARED_RELATIVE:
        measure_in_frame(self, group, pair);
        break;
    case VT_MEASURE_DISTANCE:
        measure_distances(pair, vt_mat3_identity(), 1);
        break;
    case VT_MEASURE_SCALED:
        measure_scaled(pair);
        break;
    case VT_MEASURE_SIMILARITY:
        measure_similarity(pair);
        break;
    case VT_MEASURE_STRESS:
        measure_stress(pair);
        break;
    }
    double total = 0;
    for (size_t i = 0; i < pair->points; i++)
        total += pair->errors[i];
    if (self->measure == VT_MEASURE_SQUARED_RELATIVE)
        square_relative_errors(pair, self->group_sizes[group]);
    for (size_t point = 0, i = 0; errors && point < pairs->points; point++)
        errors[point] =
            isnan(pairs->truth[3 * (row * pairs->points + point)]) ? NAN : pair->errors[i++];
    return total / (double)pair->points;
}

static bool is_parallel(const vt_shape_pairs *pairs) {
    return pairs->count * pairs->points > MIN_PARALLEL_POINTS;
}

static void fit_groups(point_scorer *self, vt_pool *pool) {
    const vt_shape_pairs *pairs = self->pairs;
    VT_AUTO_FREE shape_sums *rows = vt_allocate(pairs->count, sizeof *rows);
#pragma omp parallel if (is_parallel(pairs))
    {
        VT_AUTO_POOL vt_pool thread_pool = {};
        shape_pair pair = allocate_pair(&thread_pool, pairs->points);
#pragma omp for
        for (size_t row = 0; row < pairs->count; row++)
            if (gather_pair(pairs, row, &pair))
                rows[row] = sum_centred_pair(&pair);
    }
    const size_t group_count = vt_max_size(pairs->groups.count, 1);
    shape_sums *groups = VT_POOL_ALLOCATE(pool, group_count, shape_sums);
    for (size_t row = 0; row < pairs->count; row++) {
        shape_sums *sums = &groups[get_part(&pairs->groups, row)];
        sums->row_count += rows[row].row_count;
        sums->true_size += rows[row].true_size;
        sums->predicted_squares += rows[row].predicted_squares;
        for (int i = 0; i < 9; i++)
            sums->products.m[i / 3][i % 3] += rows[row].products.m[i / 3][i % 3];
    }
    self->group_transforms = VT_POOL_ALLOCATE(pool, group_count, vt_mat3);
    self->group_sizes = VT_POOL_ALLOCATE(pool, group_count, double);
    for (size_t group = 0; group < group_count; group++) {
        const shape_sums *sums = &groups[group];
        self->group_sizes[group] = sums->true_size / (double)vt_max_size(sums->row_count, 1);
        self->group_transforms[group] = pairs->frame == VT_FRAME_OBJECT
                                            ? fit_scale(vt_nearest_orthogonal(sums->products), sums)
                                            : vt_mat3_identity();
    }
}

/* Whether reversing the depths can change the measure. */
static bool is_sensitive_to_flips(const vt_shape_pairs *pairs, vt_shape_measure measure) {
    return measure != VT_MEASURE_ES && measure != VT_MEASURE_STRESS &&
           !(is_frame_measure(measure) && pairs->frame == VT_FRAME_OBJECT);
}

void vt_compute_point_errors(const vt_shape_pairs *pairs, vt_shape_measure measure,
                             double *errors) {
    VT_AUTO_POOL vt_pool pool = {};
    point_scorer self = {pairs, .measure = measure};
    if (is_frame_measure(measure))
        fit_groups(&self, &pool);
    const vt_row_partition *flips =
        is_sensitive_to_flips(pairs, measure) ? pairs->depth_flips : nullptr;
    /* The decrease in the error from a flip. */
    double *row_gains = VT_POOL_ALLOCATE(&pool, pairs->count, double);
    double *part_gains = VT_POOL_ALLOCATE(&pool, flips ? flips->count + 1 : 1, double);
#pragma omp parallel if (is_parallel(pairs))
    {
        VT_AUTO_POOL vt_pool thread_pool = {};
        shape_pair pair = allocate_pair(&thread_pool, pairs->points);
#pragma omp for
        for (size_t row = 0; row < pairs->count; row++) {
            row_gains[row] = score_row(&self, row, false, &pair, errors + row * pairs->points);
            row_gains[row] -= flips ? score_row(&self, row, true, &pair, nullptr) : 0;
        }
#pragma omp single
        for (size_t row = 0; flips && row < pairs->count; row++)
            part_gains[get_part(flips, row)] += row_gains[row];
#pragma omp for
        for (size_t row = 0; row < pairs->count; row++)
            if (flips && part_gains[get_part(flips, row)] > 0)
                score_row(&self, row, true, &pair, errors + row * pairs->points);
    }
}
