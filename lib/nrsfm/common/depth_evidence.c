#include "nrsfm/common/depth_evidence.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/lane_algebra.h"
#include "nrsfm/common/packed.h"
#include "nrsfm/common/parameters.h"
#include "nrsfm/common/scores.h"
#include "vantage/random.h"

#include <complex.h>
#include <string.h>

enum { MAX_POINTS = VT_EVIDENCE_POINT_COUNT, MAX_COORDINATES = 2 * MAX_POINTS };
enum { POSE_DIRECTION_COUNT = 6, IN_PLANE_DIRECTION_COUNT = 4 };

/* One row, centred and divided by the RMS radius of its shape. */
typedef struct {
    vt_mat3 camera; /* maps the shape to the camera's frame */
    double shape[MAX_POINTS][3];
    double xy[MAX_POINTS][2]; /* with the fitted perspective removed */
    double weight[MAX_POINTS], perspective_factor[MAX_POINTS];
} sample_row;

typedef struct {
    size_t row_count, point_count;
    sample_row *rows;
    bool has_perspective;
    double residual_variance; /* of the reconstruction, per coordinate */
} sample;

/* Selects points by farthest-point sampling on `shape`. Returns their count. */
static size_t select_points(size_t point_count, const double *shape, size_t *selected,
                            vt_pool *pool) {
    double *distances = VT_POOL_ALLOCATE(pool, point_count, double);
    for (size_t p = 0; p < point_count; p++)
        distances[p] = vt_dot3(shape + 3 * p, shape + 3 * p);
    const size_t count = vt_min_size(point_count, MAX_POINTS);
    for (size_t i = 0; i < count; i++) {
        size_t farthest = 0;
        for (size_t p = 1; p < point_count; p++)
            farthest = distances[p] > distances[farthest] ? p : farthest;
        selected[i] = farthest;
        const double *origin = shape + 3 * farthest;
        for (size_t p = 0; p < point_count; p++) {
            const double offset[3] = {shape[3 * p] - origin[0], shape[3 * p + 1] - origin[1],
                                      shape[3 * p + 2] - origin[2]};
            distances[p] = fmin(distances[p], vt_dot3(offset, offset));
        }
        distances[farthest] = -1;
    }
    return count;
}

static void normalise_row(sample_row *row, size_t point_count) {
    double centre[3] = {};
    double squares = 0;
    for (size_t p = 0; p < point_count; p++) {
        for (size_t axis = 0; axis < 3; axis++)
            centre[axis] += row->shape[p][axis] / (double)point_count;
        squares += vt_dot3(row->shape[p], row->shape[p]) / (double)point_count;
    }
    const double inverse_radius = 1 / sqrt(squares - vt_dot3(centre, centre));
    for (size_t p = 0; p < point_count; p++) {
        for (size_t axis = 0; axis < 3; axis++)
            row->shape[p][axis] = (row->shape[p][axis] - centre[axis]) * inverse_radius;
        for (size_t axis = 0; axis < 2; axis++)
            row->xy[p][axis] =
                (row->xy[p][axis] - vt_dot3(row->camera.m[axis], centre)) * inverse_radius;
    }
}

/* Copies the selected points of row `index`, reflected left to right if is_mirrored. */
static void load_row(sample_row *row, const vt_reconstruction *result,
                     const vt_observations *observations, size_t index, size_t point_count,
                     const size_t *selected, bool is_mirrored) {
    const vt_camera *camera = &result->cameras[index];
    const double sign[3] = {is_mirrored ? -1 : 1, 1, 1};
    const double full_score = vt_row_get_full_score(observations, index);
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            row->camera.m[i][j] = sign[i] * sign[j] * camera->pose.rotation.m[i][j];
    for (size_t p = 0; p < point_count; p++) {
        const size_t offset = index * result->points +
                              (is_mirrored ? observations->mirror[selected[p]] : selected[p]);
        const double *point = result->shapes + 3 * offset;
        const double *xy = observations->xy + 2 * offset;
        for (size_t axis = 0; axis < 3; axis++)
            row->shape[p][axis] = sign[axis] * point[axis];
        row->perspective_factor[p] = vt_camera_compute_perspective_factor(
            camera->inverse_depth, vt_dot3(camera->pose.rotation.m[2], point));
        if (isnan(xy[0]))
            continue;
        const double magnification = camera->pose.scale * row->perspective_factor[p];
        for (size_t axis = 0; axis < 2; axis++)
            row->xy[p][axis] = sign[axis] * (xy[axis] - camera->pose.shift[axis]) / magnification;
        row->weight[p] = observations->weight ? observations->weight[offset] / full_score : 1;
    }
    normalise_row(row, point_count);
}

/* Hides the points that the reconstruction treated as outliers, and sets residual_variance. */
static void hide_outliers(sample *data) {
    double sum = 0;
    double count = 0;
    for (sample_row *row = data->rows; row < data->rows + data->row_count; row++)
        for (size_t p = 0; p < data->point_count; p++) {
            const double dx = row->xy[p][0] - vt_dot3(row->camera.m[0], row->shape[p]);
            const double dy = row->xy[p][1] - vt_dot3(row->camera.m[1], row->shape[p]);
            if (dx * dx + dy * dy > VT_EVIDENCE_OUTLIER_DISTANCE * VT_EVIDENCE_OUTLIER_DISTANCE)
                row->weight[p] = 0;
            sum += row->weight[p] * (dx * dx + dy * dy);
            count += row->weight[p] > 0 ? 2 : 0;
        }
    data->residual_variance = sum / count;
}

static sample gather_sample(const vt_reconstruction *result, const vt_observations *observations,
                            bool symmetric, vt_pool *pool) {
    size_t *indices = VT_POOL_ALLOCATE(pool, result->images, size_t);
    size_t count = 0;
    for (size_t row = 0; row < result->images; row++)
        if (result->cameras[row].status == VT_STATUS_OK)
            indices[count++] = row;
    size_t selected[MAX_POINTS];
    sample data = {.row_count = vt_min_size(count, VT_EVIDENCE_ROW_COUNT)};
    data.point_count = select_points(
        result->points, result->shapes + indices[0] * result->points * 3, selected, pool);
    data.has_perspective = result->cameras[indices[0]].inverse_depth != 0;
    data.rows = VT_POOL_ALLOCATE(pool, data.row_count, sample_row);
    for (size_t i = 0; i < data.row_count; i++)
        load_row(&data.rows[i], result, observations,
                 indices[vt_get_stratified_index(i, data.row_count, count)], data.point_count,
                 selected, symmetric && i % 2);
    hide_outliers(&data);
    return data;
}

static sample copy_sample(const sample *data, vt_pool *pool) {
    sample copy = *data;
    copy.rows = memcpy(VT_POOL_ALLOCATE(pool, data->row_count, sample_row), data->rows,
                       data->row_count * sizeof *data->rows);
    return copy;
}

/* Replaces each shape by its perspective projection, aligned to the others by an in-plane rotation
 * and scale. The target is the leading complex principal component, found by power iteration. */
static void remove_rotation(sample *data, vt_pool *pool) {
    const size_t point_count = data->point_count;
    double complex *images = VT_POOL_ALLOCATE(pool, data->row_count * point_count, double complex);
    for (size_t i = 0; i < data->row_count; i++) {
        sample_row *row = &data->rows[i];
        for (size_t p = 0; p < point_count; p++) {
            images[i * point_count + p] =
                row->perspective_factor[p] * (vt_dot3(row->camera.m[0], row->shape[p]) +
                                              I * vt_dot3(row->camera.m[1], row->shape[p]));
            for (size_t axis = 0; axis < 2; axis++)
                row->xy[p][axis] *= row->perspective_factor[p];
        }
    }
    double complex target[MAX_POINTS];
    memcpy(target, images, point_count * sizeof *target);
    for (size_t iteration = 0; iteration < VT_EVIDENCE_ALIGNMENT_ITERATIONS; iteration++) {
        double complex sum[MAX_POINTS] = {};
        for (size_t i = 0; i < data->row_count; i++) {
            const double complex *image = images + i * point_count;
            double complex correlation = 0;
            double squares = 0;
            for (size_t p = 0; p < point_count; p++) {
                correlation += image[p] * conj(target[p]);
                squares += creal(image[p] * conj(image[p])) / (double)point_count;
            }
            const double complex factor = correlation * (sqrt(squares) / cabs(correlation));
            sample_row *row = &data->rows[i];
            row->camera =
                (vt_mat3){{{creal(factor), -cimag(factor), 0}, {cimag(factor), creal(factor), 0}}};
            for (size_t p = 0; p < point_count; p++) {
                const double complex aligned = image[p] * conj(factor) * (1 / squares);
                row->shape[p][0] = creal(aligned);
                row->shape[p][1] = cimag(aligned);
                row->shape[p][2] = 0;
                sum[p] += aligned;
            }
        }
        memcpy(target, sum, sizeof target);
    }
}

/* Projects the shapes onto their principal plane. */
static void flatten_shapes(sample *data) {
    vt_mat3 scatter = {};
    for (const sample_row *row = data->rows; row < data->rows + data->row_count; row++)
        for (size_t p = 0; p < data->point_count; p++)
            for (size_t i = 0; i < 3; i++)
                for (size_t j = 0; j < 3; j++)
                    scatter.m[i][j] += row->shape[p][i] * row->shape[p][j];
    const vt_mat3 axes = vt_mat3_transpose(vt_mat3_svd(scatter).u);
    for (sample_row *row = data->rows; row < data->rows + data->row_count; row++)
        for (size_t p = 0; p < data->point_count; p++) {
            const double height = vt_dot3(axes.m[2], row->shape[p]);
            for (size_t axis = 0; axis < 3; axis++)
                row->shape[p][axis] -= height * axes.m[2][axis];
        }
}

typedef struct {
    double mean[3 * MAX_POINTS];
    double covariance[9 * MAX_POINTS * MAX_POINTS]; /* 3 points x 3 points */
} shape_distribution;

/* Fits the rows outside [first, end). `deviations` has the capacity for all rows' shapes. */
static void fit_distribution(const sample *data, size_t first, size_t end, double *deviations,
                             shape_distribution *distribution) {
    const size_t size = 3 * data->point_count;
    const size_t count = data->row_count - (end - first);
    memset(distribution->mean, 0, sizeof distribution->mean);
    for (size_t i = 0; i < count; i++) {
        memcpy(deviations + i * size, data->rows[i < first ? i : i + end - first].shape,
               size * sizeof *deviations);
        for (size_t k = 0; k < size; k++)
            distribution->mean[k] += deviations[i * size + k] * (1 / (double)count);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < size; k++)
            deviations[i * size + k] =
                (deviations[i * size + k] - distribution->mean[k]) * (1 / sqrt((double)count));
    vt_gram(count, size, deviations, distribution->covariance);
}

/* The predictive distribution of a held-out image in each lane, without noise. The entries of a
 * point are multiplied by the square root of its weight. */
typedef struct {
    vt_lanes valid_mask, coordinate_count;
    vt_lanes deviation[MAX_COORDINATES];
    vt_lanes covariance[MAX_COORDINATES * MAX_COORDINATES]; /* lower triangle */
} prediction;

VT_INLINE void add_shape_covariance(const shape_distribution *distribution, size_t point_count,
                                    const vt_lanes camera[3][3], vt_lanes *covariance) {
    for (size_t p = 0; p < point_count; p++)
        for (size_t q = 0; q <= p; q++) {
            const double *block = distribution->covariance + 3 * (p * 3 * point_count + q);
            for (size_t b = 0; b < 2; b++) {
                vt_lanes product[3];
                for (size_t i = 0; i < 3; i++)
                    product[i] = block[i * 3 * point_count] * camera[b][0] +
                                 block[i * 3 * point_count + 1] * camera[b][1] +
                                 block[i * 3 * point_count + 2] * camera[b][2];
                for (size_t a = 0; a < 2; a++)
                    covariance[(2 * p + a) * 2 * point_count + 2 * q + b] =
                        vt_lanes_dot3(camera[a], product);
            }
        }
}

VT_CLONED static void predict_images(const shape_distribution *distribution, size_t point_count,
                                     const sample_row *const rows[VT_LANES], prediction *output) {
    const size_t size = 2 * point_count;
    vt_lanes camera[3][3];
    for (size_t lane = 0; lane < VT_LANES; lane++)
        for (size_t i = 0; i < 9; i++)
            camera[i / 3][i % 3][lane] = rows[lane]->camera.m[i / 3][i % 3];
    add_shape_covariance(distribution, point_count, camera, output->covariance);

    vt_lanes sqrt_weight[MAX_POINTS];
    vt_lanes directions[MAX_COORDINATES][POSE_DIRECTION_COUNT] = {};
    output->coordinate_count = (vt_lanes){};
    for (size_t p = 0; p < point_count; p++) {
        const double *mean = distribution->mean + 3 * p;
        vt_lanes point[3];
        vt_lanes_camera_transform_point(
            camera, (vt_lanes[]){vt_splat(mean[0]), vt_splat(mean[1]), vt_splat(mean[2])}, point);
        for (size_t lane = 0; lane < VT_LANES; lane++) {
            sqrt_weight[p][lane] = sqrt(rows[lane]->weight[p]);
            output->coordinate_count[lane] += rows[lane]->weight[p] > 0 ? 2 : 0;
            for (size_t axis = 0; axis < 2; axis++)
                output->deviation[2 * p + axis][lane] =
                    sqrt_weight[p][lane] * (rows[lane]->xy[p][axis] - point[axis][lane]);
        }
        for (size_t axis = 0; axis < 2; axis++) { /* translation, scale, roll and tilt */
            vt_lanes *direction = directions[2 * p + axis];
            direction[axis] = vt_splat(1);
            direction[2] = point[axis];
            direction[3] = axis ? point[0] : -point[1];
            direction[IN_PLANE_DIRECTION_COUNT + axis] = VT_EVIDENCE_TILT_SD * point[2];
        }
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++) {
            vt_lanes sum = output->covariance[i * size + j];
            for (size_t k = 0; k < POSE_DIRECTION_COUNT; k++)
                sum += directions[i][k] * directions[j][k];
            output->covariance[i * size + j] = sum * sqrt_weight[i / 2] * sqrt_weight[j / 2];
        }
}

/* Returns -2 log density, up to a constant, of a multivariate Student's t distribution. */
VT_CLONED static double score_prediction(const prediction *predicted, size_t size,
                                         double noise_variance) {
    vt_lanes factor[MAX_COORDINATES * MAX_COORDINATES];
    vt_lanes solution[MAX_COORDINATES];
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++)
            factor[i * size + j] = predicted->covariance[i * size + j];
        factor[i * size + i] += noise_variance;
        solution[i] = predicted->deviation[i];
    }
    vt_lanes_cholesky(size, factor, size);
    vt_lanes_solve(size, factor, size, solution);
    vt_lanes cost;
    vt_lanes_log_determinant(size, factor, size, &cost);
    vt_lanes squared_distance = {};
    for (size_t i = 0; i < size; i++)
        squared_distance += solution[i] * predicted->deviation[i];
    cost += (predicted->coordinate_count - (double)size) * log(noise_variance) +
            (predicted->coordinate_count + VT_EVIDENCE_DEGREES_OF_FREEDOM) *
                vt_lanes_log(1 + squared_distance * (1 / VT_EVIDENCE_DEGREES_OF_FREEDOM));
    return vt_lanes_sum(predicted->valid_mask * cost);
}

typedef struct {
    shape_distribution distribution;
    double deviations[VT_EVIDENCE_ROW_COUNT * 3 * MAX_POINTS];
    prediction predictions[VT_EVIDENCE_FOLD_COUNT * VT_EVIDENCE_ROWS_PER_FOLD / VT_LANES];
} workspace;

/* Predicts rows of each fold from the other folds, and returns the count of predictions. Folds are
 * contiguous, since neighbouring frames of a video are nearly duplicates. */
static size_t predict_folds(const sample *data, workspace *work) {
    size_t count = 0;
    for (size_t fold = 0; fold < VT_EVIDENCE_FOLD_COUNT; fold++) {
        const size_t first = fold * data->row_count / VT_EVIDENCE_FOLD_COUNT;
        const size_t end = (fold + 1) * data->row_count / VT_EVIDENCE_FOLD_COUNT;
        const size_t test_count = vt_min_size(end - first, VT_EVIDENCE_ROWS_PER_FOLD);
        fit_distribution(data, first, end, work->deviations, &work->distribution);
        for (size_t group = 0; group < vt_count_lane_groups(test_count); group++) {
            prediction *output = &work->predictions[count++];
            const sample_row *rows[VT_LANES];
            for (size_t lane = 0; lane < VT_LANES; lane++) {
                const size_t i = vt_packed_get_image_index(test_count, group, lane);
                rows[lane] =
                    &data->rows[first + vt_get_stratified_index(i, test_count, end - first)];
                output->valid_mask[lane] = group * VT_LANES + lane < test_count;
            }
            predict_images(&work->distribution, data->point_count, rows, output);
        }
    }
    return count;
}

/* Returns the logarithm of the held-out predictive standard deviation per coordinate, up to a
 * constant, at the noise variance that minimises it. */
static double cross_validate(const sample *data, workspace *work) {
    const size_t count = predict_folds(data, work);
    double degrees_of_freedom = 0;
    for (const prediction *group = work->predictions; group < work->predictions + count; group++)
        degrees_of_freedom += vt_lanes_sum(
            group->valid_mask *
            vt_lanes_max(group->coordinate_count - (double)IN_PLANE_DIRECTION_COUNT, vt_splat(0)));
    double best_cost = INFINITY;
    double noise_variance = fmax(data->residual_variance, VT_EVIDENCE_MIN_NOISE_VARIANCE);
    for (;;) {
        double cost = 0;
        for (size_t i = 0; i < count; i++)
            cost += score_prediction(&work->predictions[i], 2 * data->point_count, noise_variance);
        if (!(cost < best_cost))
            return best_cost / (2 * degrees_of_freedom);
        best_cost = cost;
        noise_variance *= VT_EVIDENCE_NOISE_STEP;
    }
}

vt_depth_evidence vt_compute_depth_evidence(const vt_reconstruction *result,
                                            const vt_observations *observations, bool symmetric) {
    VT_AUTO_POOL vt_pool pool = {};
    workspace *work = VT_POOL_ALLOCATE(&pool, 1, workspace);
    sample data = gather_sample(result, observations, symmetric, &pool);
    if (data.row_count < VT_MIN_IMAGE_COUNT)
        return (vt_depth_evidence){NAN, NAN};
    sample unrotated = copy_sample(&data, &pool);
    const double log_sd = cross_validate(&data, work) +
                          log1p(pow(VT_EVIDENCE_SMALL_ROW_COUNT / (double)data.row_count, 2));
    remove_rotation(&unrotated, &pool);
    flatten_shapes(&data);
    const double penalty = data.has_perspective ? VT_EVIDENCE_PERSPECTIVE_PENALTY : 1;
    return (vt_depth_evidence){.no_rotation_ratio =
                                   penalty * exp(log_sd - cross_validate(&unrotated, work)),
                               .planar_ratio = exp(log_sd - cross_validate(&data, work))};
}
