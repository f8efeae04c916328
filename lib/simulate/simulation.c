#include "simulate/simulation.h"

#include "simulate/streams.h"
#include "vantage/memory.h"

#include <stdlib.h>
#include <string.h>

static constexpr double FRAMES_PER_SECOND = 30;

/* Per point: object coordinates, camera coordinates, image coordinates, and a depth or weight. */
static constexpr int VALUES_PER_POINT = 3 + 3 + 2 + 1;

static size_t get_frame_count(const vt_simulation *simulation) {
    return simulation->rows / vt_max_size(simulation->video_count, 1);
}

static size_t get_source_row(const vt_simulation *simulation, size_t row) {
    const size_t frame_count = get_frame_count(simulation);
    return simulation->family ? 0 : row % frame_count / (frame_count / simulation->table->rows);
}

/* A sequence is one individual over time; other rows are independent. Returns the subtype's
 * name. */
static const char *generate_shape(const vt_simulation *simulation, size_t row, double *shape) {
    const vt_keypoints *table = simulation->table;
    const vt_family *family = simulation->family;
    if (!family) {
        memcpy(shape, vt_keypoints_row(table, get_source_row(simulation, row)),
               3 * table->points * sizeof *shape);
        return nullptr;
    }
    const bool sequence = simulation->camera.sequence;
    const size_t subtypes = simulation->subtypes ? simulation->subtypes : family->subtype_count;
    vt_random random = vt_create_random_stream(simulation->seed, VT_STREAM_SHAPE,
                                               sequence ? row / get_frame_count(simulation) : row);
    const vt_shape_parameters parameters = {
        .point_count = table->points,
        .subtype = vt_random_below(&random, subtypes),
        .deformation = simulation->deformation,
        .time = sequence ? (double)(row % get_frame_count(simulation)) / FRAMES_PER_SECOND : 0};
    family->generate(&parameters, &random, shape);
    return family->subtypes ? family->subtypes[parameters.subtype] : nullptr;
}

/* The scale and translation of a sequence are set from its first shape. */
static void project_shape(const vt_simulation *simulation, size_t row,
                          vt_simulated_row *simulated) {
    const size_t point_count = simulation->table->points;
    const double *reference_shape = simulated->shape;
    if (simulation->camera.sequence) {
        generate_shape(simulation, row - simulated->frame, simulated->camera_points);
        reference_shape = simulated->camera_points;
    }
    const vt_extent extent = vt_compute_shape_extent(reference_shape, point_count);
    simulated->camera =
        vt_sample_camera(&simulation->camera, &extent, simulation->seed,
                         simulation->camera.sequence ? simulated->video : row, simulated->frame);
    vt_observe_shape(&simulated->camera, simulated->shape, point_count, simulated->camera_points,
                     simulated->image);
}

vt_simulated_row vt_simulate_row(const vt_simulation *simulation, size_t row,
                                 vt_simulation_stage stage) {
    const vt_keypoints *table = simulation->table;
    const size_t point_count = table->points;
    vt_simulated_row simulated = {
        .source = get_source_row(simulation, row),
        .video = row / get_frame_count(simulation),
        .frame = row % get_frame_count(simulation),
        .shape = vt_resize(nullptr, point_count, VALUES_PER_POINT * sizeof(double))};
    simulated.camera_points = simulated.shape + 3 * point_count;
    simulated.image = simulated.camera_points + 3 * point_count;
    double *depths = nullptr;
    if (table->dimensions == 2) {
        const vt_keypoints input = vt_keypoints_slice(table, simulated.source, 1);
        memcpy(simulated.image, input.coordinates, 2 * point_count * sizeof(double));
        if (input.weights)
            simulated.weights = memcpy(simulated.image + 2 * point_count, input.weights,
                                       point_count * sizeof(double));
    } else {
        simulated.subtype = generate_shape(simulation, row, simulated.shape);
        if (stage >= VT_STAGE_CAMERA)
            project_shape(simulation, row, &simulated);
        if (stage < VT_STAGE_IMAGE)
            return simulated;
        depths = simulated.image + 2 * point_count;
        for (size_t point = 0; point < point_count; point++)
            depths[point] = simulated.camera_points[3 * point + 2];
    }
    vt_corrupt_keypoints(&simulation->corruption, simulation->seed, row, point_count,
                         simulated.image, simulated.weights, depths);
    return simulated;
}

void vt_simulated_row_free(vt_simulated_row *row) {
    free(row->shape);
}
