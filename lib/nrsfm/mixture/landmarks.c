#include "nrsfm/mixture/landmarks.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/random.h"

#include <string.h>

static size_t count_sample_rows(const vt_point_table *table) {
    return vt_min_size(table->row_count, VT_MIXTURE_LANDMARK_ROWS);
}

static const double *get_sample_row(const vt_point_table *table, size_t index) {
    return table->coordinates +
           table->point_count * table->dimension *
               vt_get_stratified_index(index, count_sample_rows(table), table->row_count);
}

/* Sets `centre`, and returns the RMS radius, of a row's visible points. */
static double measure_row(const vt_point_table *table, const double *row, double centre[3]) {
    double count = 0;
    double squares = 0;
    memset(centre, 0, 3 * sizeof *centre);
    for (size_t p = 0; p < table->point_count; p++) {
        const double *point = row + p * table->dimension;
        count += isnan(*point) ? 0 : 1;
        for (size_t axis = 0; !isnan(*point) && axis < table->dimension; axis++) {
            const double offset = point[axis] - centre[axis];
            centre[axis] += offset / count;
            squares += offset * (point[axis] - centre[axis]);
        }
    }
    return sqrt(squares / count);
}

/* The mean squared distances between points, in squared RMS radii, and for how many of the rows
 * each pair is visible. */
static void measure_distances(const vt_point_table *table, double *distances, double *counts) {
    const size_t points = table->point_count;
    for (size_t index = 0; index < count_sample_rows(table); index++) {
        const double *row = get_sample_row(table, index);
        double centre[3];
        const double radius = measure_row(table, row, centre);
        for (size_t p = 0; radius > 0 && p < points; p++)
            for (size_t q = 0; q <= p; q++) {
                double squared = 0;
                for (size_t axis = 0; axis < table->dimension; axis++)
                    squared +=
                        pow(row[p * table->dimension + axis] - row[q * table->dimension + axis], 2);
                distances[p * points + q] += isnan(squared) ? 0 : squared / (radius * radius);
                counts[p * points + q] += isnan(squared) ? 0 : 1;
            }
    }
    for (size_t p = 0; p < points; p++)
        for (size_t q = 0; q <= p; q++)
            distances[q * points + p] = distances[p * points + q] =
                counts[p * points + q] > 0 ? distances[p * points + q] / counts[p * points + q] : 2;
}

/* Pivoted Cholesky factorisation of the tracks' Gram matrix: each landmark is the often visible
 * point that the earlier ones predict worst. */
size_t vt_choose_landmarks(const vt_point_table *table, const size_t *mirror, size_t *landmarks) {
    const size_t points = table->point_count;
    VT_AUTO_POOL vt_pool pool = {};
    bool *is_chosen = VT_POOL_ALLOCATE(&pool, points, bool);
    if (points > VT_MIXTURE_MAX_POINTS) {
        double *gram = VT_POOL_ALLOCATE(&pool, points * points, double);
        double *counts = VT_POOL_ALLOCATE(&pool, points * points, double);
        double *column = VT_POOL_ALLOCATE(&pool, points, double);
        measure_distances(table, gram, counts);
        for (size_t i = 0; i < points * points; i++)
            column[i / points] += gram[i] / (double)points;
        for (size_t i = 0; i < points * points; i++) /* the constant keeps combinations affine */
            gram[i] = column[i / points] + column[i % points] - gram[i] + 100;
        for (size_t count = 0, pivot = points; count < VT_MIXTURE_LANDMARK_COUNT || pivot < points;
             count++) {
            const bool is_partner = pivot < points;
            double best = -INFINITY;
            for (size_t p = 0; !is_partner && p < points; p++) {
                const double gain = gram[p * points + p] * pow(counts[p * points + p], 2);
                if (!is_chosen[p] && (pivot == points || gain > best)) {
                    best = gain;
                    pivot = p;
                }
            }
            is_chosen[pivot] = true;
            memcpy(column, gram + pivot * points, points * sizeof *column);
            if (column[pivot] > 1e-9)
                vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, points, points, 1, -1 / column[pivot],
                        column, 1, column, points, 1, gram, points);
            pivot = mirror && !is_chosen[mirror[pivot]] ? mirror[pivot] : points;
        }
    }
    size_t count = 0;
    for (size_t p = 0; p < points; p++)
        if (is_chosen[p] || points <= VT_MIXTURE_MAX_POINTS)
            landmarks[count++] = p;
    return count;
}

vt_observations vt_select_landmarks(const vt_observations *observations, size_t dimension,
                                    size_t count, const size_t *landmarks, vt_pool *pool) {
    vt_observations part = *observations;
    part.points = count;
    part.names = nullptr;
    part.side = nullptr;
    size_t *mirror = VT_POOL_ALLOCATE(pool, count, size_t);
    size_t paired_count = 0;
    for (size_t i = 0; observations->mirror && i < count; i++) {
        while (mirror[i] + 1 < count && landmarks[mirror[i]] != observations->mirror[landmarks[i]])
            mirror[i]++;
        paired_count += mirror[i] != i;
    }
    part.mirror = 2 * paired_count >= count ? mirror : nullptr;
    if (count == observations->points)
        return part;
    double *xy = VT_POOL_ALLOCATE(pool, part.images * count * dimension, double);
    double *weight = part.weight ? VT_POOL_ALLOCATE(pool, part.images * count, double) : nullptr;
    for (size_t i = 0; i < part.images * count; i++) {
        const size_t source = i / count * observations->points + landmarks[i % count];
        memcpy(xy + i * dimension, observations->xy + source * dimension, dimension * sizeof *xy);
        if (weight)
            weight[i] = observations->weight[source];
    }
    part.xy = xy;
    part.weight = weight;
    return part;
}

/* Rows are centred on their landmarks, so that the weights' sum is free; it is then set to 1. */
static void fit_combination(const vt_point_table *table, const vt_point_table *landmark_table,
                            size_t point, double *weights) {
    const size_t count = landmark_table->point_count;
    const size_t dimension = table->dimension;
    VT_AUTO_POOL vt_pool pool = {};
    double *design = VT_POOL_ALLOCATE(&pool, dimension * count_sample_rows(table) * count, double);
    double *gram = VT_POOL_ALLOCATE(&pool, count * count, double);
    size_t length = 0;
    for (size_t index = 0; index < count_sample_rows(table); index++) {
        const double *row = get_sample_row(landmark_table, index);
        const double *target = get_sample_row(table, index) + point * dimension;
        double centre[3];
        const double radius = measure_row(landmark_table, row, centre);
        for (size_t axis = 0; radius > 0 && !isnan(*target) && axis < dimension; axis++, length++)
            for (size_t i = 0; i < count; i++) {
                const double value = (row[i * dimension + axis] - centre[axis]) / radius;
                design[length * count + i] = isnan(value) ? 0 : value;
                weights[i] += design[length * count + i] * (target[axis] - centre[axis]) / radius;
            }
    }
    if (length > 0)
        vt_gram(length, count, design, gram);
    for (size_t i = 0; i < count; i++)
        gram[i * count + i] += VT_MIXTURE_COMBINATION_RIDGE * (double)(length + 1);
    const bool is_solved = vt_solve_positive(count, gram, 1, weights);
    for (size_t i = 0; i < count; i++)
        weights[i] = (is_solved ? weights[i] : 0) + 1 / (double)count;
}

void vt_fit_combinations(const vt_point_table *table, const vt_point_table *landmark_table,
                         vt_articulated_model *model) {
    const size_t count = landmark_table->point_count;
#pragma omp parallel for schedule(dynamic)
    for (size_t p = 0; p < table->point_count; p++)
        fit_combination(table, landmark_table, p, model->combinations + p * count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            model->combinations[model->landmarks[i] * count + j] = i == j;
}

static void move_onto_ray(const vt_camera *camera, const double xy[2], double point[3]) {
    double projected[2];
    vt_camera_project_point(&camera->pose, camera->inverse_depth, point, projected);
    const double (*rotation)[3] = camera->pose.rotation.m;
    const double magnification =
        camera->pose.scale *
        vt_camera_compute_perspective_factor(camera->inverse_depth, vt_dot3(rotation[2], point));
    const double dx = (xy[0] - projected[0]) / magnification;
    const double dy = (xy[1] - projected[1]) / magnification;
    for (size_t i = 0; hypot(dx, dy) < VT_MIXTURE_MAX_COMBINATION_RESIDUAL && i < 3; i++)
        point[i] += dx * rotation[0][i] + dy * rotation[1][i];
}

void vt_extend_landmarks(const vt_articulated_model *model, const vt_reconstruction *part,
                         const vt_observations *observations, vt_reconstruction *result) {
    const size_t count = part->points;
    const size_t points = result->points;
#pragma omp parallel for
    for (size_t row = 0; row < result->images; row++) {
        vt_camera *camera = &result->cameras[row];
        if (!vt_status_has_pose(camera->status))
            continue;
        *camera = part->cameras[row];
        const double *shape = part->shapes + 3 * row * count;
        for (size_t p = 0, landmark = 0; vt_status_has_pose(camera->status) && p < points; p++) {
            double *point = result->shapes + 3 * (row * points + p);
            for (size_t i = 0; i < 3 * count; i++)
                point[i % 3] += model->combinations[p * count + i / 3] * shape[i];
            if (landmark < count && model->landmarks[landmark] == p)
                landmark++;
            else
                move_onto_ray(camera, observations->xy + 2 * (row * points + p), point);
        }
    }
}
