/* A simulated data set. Each row is a function of the seed and its number alone, so rows may be
 * made in any order and on any thread. */
#ifndef VT_SIMULATE_SIMULATION_H
#define VT_SIMULATE_SIMULATION_H

#include "simulate/camera.h"
#include "simulate/corruption.h"
#include "simulate/family.h"
#include "vantage/keypoints.h"

typedef struct {
    uint64_t seed;
    size_t rows;
    size_t video_count; /* sequences of equal length, each of all of a table's rows; 0 unless
                           requested */
    /* The input: 3D shapes to view, each in as many consecutive rows as `rows` allows, or 2D
     * keypoints to corrupt. With a family it has no rows, and only names the points. */
    const vt_keypoints *table;
    const vt_family *family; /* or nullptr */
    size_t subtypes;         /* how many of the family's, from the first; 0 for all */
    double deformation;
    vt_camera_settings camera;
    vt_corruption corruption;
} vt_simulation;

/* The last stage that vt_simulate_row computes. A 2D table has neither shapes nor cameras. */
typedef enum { VT_STAGE_SHAPE, VT_STAGE_CAMERA, VT_STAGE_IMAGE } vt_simulation_stage;

typedef struct {
    size_t source;       /* the table's row */
    size_t video, frame; /* from 0, in a sequence */
    const char *subtype; /* in a family that has them; else nullptr */
    double *shape;       /* points x 3, in the object's frame */
    vt_simulated_camera camera;
    double *camera_points; /* points x 3, in the camera's frame */
    double *image;         /* points x 2, corrupted */
    double *weights;       /* points, or nullptr */
} vt_simulated_row;

vt_simulated_row vt_simulate_row(const vt_simulation *simulation, size_t row,
                                 vt_simulation_stage stage);
void vt_simulated_row_free(vt_simulated_row *row);

#endif
