/* Writes a simulation's keypoints and ground truth. */
#ifndef VT_TOOLS_SIMULATE_SAVE_H
#define VT_TOOLS_SIMULATE_SAVE_H

#include "simulate/simulation.h"
#include "vantage/writer.h"

/* Input columns that new views of the shapes invalidate. */
#define VT_STALE_CAMERA_COLUMNS                                                                    \
    "status,qw,qx,qy,qz,azimuth,elevation,theta,scale,tx,ty,rmse,rotation_sd,inverse_"             \
    "depth," VT_INTRINSICS_COLUMNS

/* Input columns that --videos replaces. */
#define VT_STALE_VIDEO_COLUMNS "sequence,track,frame"

typedef enum { VT_SHAPES_OBJECT_FRAME, VT_SHAPES_CAMERA_FRAME } vt_simulated_frame;

typedef struct {
    vt_destination keypoints;
    const char *truth;  /* the file for cameras, or nullptr */
    const char *shapes; /* the file for shapes, or nullptr */
    vt_simulated_frame frame;
    int decimals; /* to round coordinates and angles to; negative for none */
} vt_simulation_files;

/* No file is replaced until all have been written out. */
[[nodiscard]] bool vt_simulation_save(const vt_simulation *simulation,
                                      const vt_simulation_files *files, vt_error *error);

#endif
