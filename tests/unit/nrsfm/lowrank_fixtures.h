/* Views of exactly low-rank shapes, with their ground truth. */
#ifndef VT_TESTS_UNIT_NRSFM_LOWRANK_FIXTURES_H
#define VT_TESTS_UNIT_NRSFM_LOWRANK_FIXTURES_H

#include "nrsfm/common/views.h"

typedef struct {
    size_t images, pairs, midline;
    size_t bases;   /* the rank of the shapes; 1 is rigid */
    bool unpaired;  /* shapes with no symmetry, and no pairs given */
    bool one_scale; /* orthographic */
    double noise;   /* in units of a coordinate's standard deviation */
    double hidden;  /* fraction of the points */
    uint64_t seed;
} lowrank_scene_config;

typedef struct {
    vt_observations observations;
    double *xy;     /* the same array as observations.xy */
    vt_pose *poses; /* images */
    double *shapes; /* images x points x 3, centred */
    vt_views views; /* of all images */
    vt_pool pool;
} lowrank_scene;

lowrank_scene lowrank_scene_make(lowrank_scene_config config);
void lowrank_scene_release(lowrank_scene *scene);

/* The mean Frobenius distance of the 2 x 3 cameras from the truth, after one alignment. */
double lowrank_camera_error(const lowrank_scene *scene, const vt_pose *poses);

/* The relative error of the shapes in the cameras' frames, with one sign for all depths. */
double lowrank_shape_error(const lowrank_scene *scene, const vt_reconstruction *result);

#endif
