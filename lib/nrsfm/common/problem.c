#include "vantage/reconstruction.h"

#include "geometry/camera.h"
#include "geometry/intrinsics.h"
#include "nrsfm/common/views.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *vt_status_name(vt_status status) {
    static const char *const names[] = {"ok", "sparse", "too-few", "degenerate", "uncertain"};
    return names[status];
}

void vt_pose_project(const vt_pose *pose, const double point[3], double xy[2]) {
    vt_camera_project_point(pose, 0, point, xy);
}

void vt_reconstruction_init(vt_reconstruction *result, const vt_observations *observations,
                            size_t min_visible) {
    *result = (vt_reconstruction){.images = observations->images, .points = observations->points};
    result->cameras = VT_POOL_ALLOCATE(&result->pool, observations->images, vt_camera);
    result->shapes =
        VT_POOL_ALLOCATE(&result->pool, observations->images * observations->points * 3, double);
    for (size_t row = 0; row < observations->images; row++) {
        vt_image_normalisation normalisation;
        result->cameras[row].status =
            vt_classify_row(observations, row, min_visible, &normalisation);
        result->cameras[row].rotation_sd = NAN;
    }
}

void vt_reconstruction_release(vt_reconstruction *result) {
    vt_pool_release(&result->pool);
}

[[gnu::format(printf, 3, 0)]] static void add_note(vt_reconstruction *result, bool is_warning,
                                                   const char *format, va_list arguments) {
    if (result->note_count == VT_MOST_NOTES)
        return;
    result->is_warning[result->note_count] = is_warning;
    (void)vsnprintf(result->notes[result->note_count++], VT_NOTE_LENGTH, format, arguments);
}

void vt_reconstruction_note(vt_reconstruction *result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_note(result, false, format, arguments);
    va_end(arguments);
}

void vt_reconstruction_warn(vt_reconstruction *result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_note(result, true, format, arguments);
    va_end(arguments);
}

void vt_reconstruction_measure(vt_reconstruction *result, const vt_observations *observations) {
    const size_t points = observations->points;
    for (size_t row = 0; row < observations->images; row++) {
        vt_camera *camera = &result->cameras[row];
        if (!vt_status_has_pose(camera->status))
            continue;
        const vt_projection projection =
            vt_prepare_projection(&camera->pose, camera->inverse_depth, nullptr);
        camera->rmse =
            vt_compute_reprojection_rmse(&projection, points, result->shapes + row * points * 3,
                                         observations->xy + row * points * 2);
        if (!isfinite(camera->rmse))
            camera->status = VT_STATUS_DEGENERATE;
    }
}
