/* The input and output of the solvers.
 *
 * With (x, y, z) = rotation * X, point X of an image's shape projects to
 * shift + scale * (x, y) / (1 + inverse_depth * z). A symmetric object has x as its mirror axis,
 * with its left side at negative x, and z up. */
#ifndef VT_VANTAGE_RECONSTRUCTION_H
#define VT_VANTAGE_RECONSTRUCTION_H

#include "vantage/api.h"
#include "vantage/matrix3.h"
#include "vantage/memory.h"
#include "vantage/progress.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

VT_BEGIN_DECLS

/* Borrowed arrays, in the input's units. */
typedef struct {
    size_t images, points;
    const double *xy;         /* images x points x 2; NaN where hidden */
    const double *weight;     /* images x points, positive where visible; NULL for all 1 */
    const size_t *mirror;     /* each point's partner, itself on the midline; NULL without pairs */
    const int *side;          /* -1 left, 0 midline, 1 right; NULL without pairs */
    const char *const *names; /* of the points, for messages */
    double full_score;        /* the score that has weight 1; 0 for 1. The solvers set it. */
    /* images: rows of one value are one individual in one video; NULL if that is unknown */
    const size_t *individuals;
    const double *frames; /* images: each row's frame number, or NaN; NULL if there are none */
    /* The camera is a pinhole with a focal length of 1 and the principal point at (0, 0), so that
     * each row's inverse_depth equals its scale. */
    bool is_calibrated;
} vt_observations;

typedef enum { VT_SYMMETRY_AUTO, VT_SYMMETRY_HARD, VT_SYMMETRY_NONE } vt_symmetry;

#define VT_BASES_AUTO SIZE_MAX
enum { VT_DEFAULT_MIN_VISIBLE = 6, VT_FEWEST_POINTS_FOR_POSE = 3 };

typedef struct {
    size_t bases; /* or VT_BASES_AUTO */
    vt_symmetry symmetry;
    bool as_published;  /* the paper's method and settings, with no additions */
    size_t min_visible; /* an image with fewer points is posed but not learnt from */
    uint64_t seed;
    vt_progress progress;
} vt_solver_settings;

typedef enum {
    VT_STATUS_OK,
    VT_STATUS_SPARSE,
    VT_STATUS_TOO_FEW,
    VT_STATUS_DEGENERATE,
    VT_STATUS_UNCERTAIN, /* posed, but the data do not determine this camera and shape */
} vt_status;

typedef struct {
    vt_mat3 rotation;
    double scale;
    double shift[2];
} vt_pose;

typedef struct {
    vt_status status;     /* the rest is meaningful only if vt_status_has_pose */
    vt_pose pose;         /* in the input's units */
    double rmse;          /* reprojection error of the visible points */
    double rotation_sd;   /* degrees; NaN where the method gives none */
    double inverse_depth; /* of the shape's origin, in its units; 0 for weak perspective */
} vt_camera;

enum { VT_MOST_NOTES = 8, VT_NOTE_LENGTH = 256 };

typedef struct {
    size_t images, points;
    vt_camera *cameras;
    double *shapes; /* images x points x 3, in the object's frame */
    size_t note_count;
    char notes[VT_MOST_NOTES][VT_NOTE_LENGTH]; /* what was chosen or left undecided, for the user */
    bool is_warning[VT_MOST_NOTES];            /* the note says that the result may be wrong */
    vt_pool pool;
} vt_reconstruction;

static inline bool vt_status_has_pose(vt_status status) {
    return status == VT_STATUS_OK || status == VT_STATUS_SPARSE || status == VT_STATUS_UNCERTAIN;
}

/* "ok", "sparse", "too-few", "degenerate" or "uncertain". */
const char *vt_status_name(vt_status status);

void vt_pose_project(const vt_pose *pose, const double point[3], double xy[2]);

/* Allocates zeroed shapes, and gives each camera the status that its points allow. */
void vt_reconstruction_init(vt_reconstruction *result, const vt_observations *observations,
                            size_t min_visible);
void vt_reconstruction_release(vt_reconstruction *result);
void vt_reconstruction_note(vt_reconstruction *result, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void vt_reconstruction_warn(vt_reconstruction *result, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets each posed camera's rmse. One that is not finite makes its row degenerate. */
void vt_reconstruction_measure(vt_reconstruction *result, const vt_observations *observations);

VT_END_DECLS

#endif
