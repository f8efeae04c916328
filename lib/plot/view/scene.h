/* The format-independent input of shape-view's renderers: shapes and cameras, grouped by model. */
#ifndef VT_PLOT_VIEW_SCENE_H
#define VT_PLOT_VIEW_SCENE_H

#include "geometry/intrinsics.h"
#include "geometry/skeleton/skeleton.h"
#include "plot/view/modes.h"
#include "vantage/keypoints.h"
#include "vantage/reconstruction.h"
#include "vantage/rotation.h"

typedef struct {
    const char *id, *status; /* the status may be "" */
    size_t group;
    const double *shape;  /* points x 3, NaN for a missing point */
    double *observations; /* points x 2, NaN where hidden; or nullptr */
    bool has_pose;        /* if false, `camera` is VT_OBLIQUE_VIEWPOINT */
    vt_projection camera;
    double rmse, rotation_sd; /* or NaN */
    vt_mat3 truth;            /* in the shape's frame, if `error` is not NaN */
    double error;             /* geodesic distance to `truth` in degrees, or NaN */
    size_t individual;        /* index + 1 in the scene's individual_names; 0 outside a video */
    double frame;             /* in a video: the frame number, or NaN */
} vt_instance;

typedef struct {
    const char *name; /* nullptr if all rows are one group */
    vt_modes modes;
} vt_scene_group;

/* Zero-initialise before use. Owns everything that it points to. */
typedef struct {
    vt_keypoints table;
    const char *title;
    size_t point_count;
    int *sides; /* points: -1 left, 1 right, else 0 */
    vt_edge *edges;
    size_t edge_count;

    vt_instance *instances; /* the rows that have a shape */
    size_t instance_count;
    size_t skipped_row_count;  /* rows without a shape */
    vt_instance *empty_frames; /* those of them that are in a video */
    size_t empty_frame_count;
    const char **individual_names; /* of individuals with several rows */
    size_t individual_count;
    vt_intrinsics *intrinsics; /* for each table row; or nullptr */
    vt_scene_group *groups;
    size_t group_count;
    bool has_pose, has_observations, has_ground_truth; /* true if true of any instance */
    bool aligned; /* rotations are aligned to the ground truth */
    vt_pool pool;
} vt_scene;

#define VT_OBLIQUE_VIEWPOINT ((vt_viewpoint){50, 22, 0})

void vt_scene_free(vt_scene *scene);

/* For keypoints whose y points up: mirrors every image in y and every shape in z. Depths stay. */
void vt_scene_flip_y(vt_scene *scene);

/* Returns a weak-perspective camera with scale 1 and zero translation. */
vt_projection vt_make_viewpoint_camera(vt_viewpoint viewpoint);

vt_viewpoint vt_instance_get_viewpoint(const vt_instance *instance);

/* Returns the rotation error if the scene has ground truth, else the reprojection RMSE divided
 * by the projected radius of the mean shape; NaN if unknown. */
double vt_instance_compute_error(const vt_scene *scene, const vt_instance *instance);

/* A subset of a scene's instances, in display order. */
typedef struct {
    const vt_instance **instances;
    size_t count;
} vt_selection;

typedef enum { VT_PICK_EVEN, VT_PICK_FIRST, VT_PICK_BEST, VT_PICK_WORST } vt_pick;
#define VT_PICK_NAMES "even|first|best|worst"

/* Selects up to `count` instances. Selections are allocated from the scene's pool. */
vt_selection vt_scene_select_instances(vt_scene *scene, vt_pick pick, size_t count);

/* Selects every instance with one of `ids`. Fails if an id matches none. */
[[nodiscard]] bool vt_scene_select_by_id(vt_scene *scene, const char *const *ids, size_t count,
                                         vt_selection *selection, vt_error *error);

#endif
