/* kp-simulate, from its options to its output files. */
#ifndef VT_TOOLS_SIMULATE_COMMAND_H
#define VT_TOOLS_SIMULATE_COMMAND_H

#include "tools/simulate/save.h"
#include "vantage/keypoints_read.h"

typedef struct {
    vt_keypoints_source source; /* read unless there is a family */
    const char *family;
    const char *pairs;
    int rows, point_count, views, subtypes, run_length, video_count; /* 0 where not given */
    bool requires_shapes;     /* an option was given that requires 3D input */
    vt_simulation simulation; /* its seed, deformation, camera and corruption */
    vt_simulation_files files;
} vt_simulate_options;

[[nodiscard]] bool vt_simulate_run(const vt_simulate_options *options, vt_error *error);

/* Reads "LOW:HIGH", or one number for both, into a vt_range. */
[[nodiscard]] bool vt_range_parse(const char *text, void *range, vt_error *error);

#endif
