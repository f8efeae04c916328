/* The pipeline of viewpoint-eval. */
#ifndef VT_TOOLS_EVALUATE_VIEWPOINTS_H
#define VT_TOOLS_EVALUATE_VIEWPOINTS_H

#include "tools/evaluate/poses.h"

typedef enum { VT_PROTOCOL_STANDARD, VT_PROTOCOL_RENDERFORCNN } vt_protocol;

#define VT_PROTOCOL_NAMES "standard|renderforcnn"

typedef struct {
    vt_pose_job poses;
    vt_protocol protocol;
    bool details;   /* each angle's error, and front/back confusions */
    bool published; /* show the published figures too */
} vt_viewpoint_job;

[[nodiscard]] bool vt_evaluate_viewpoints(const vt_viewpoint_job *job, vt_error *error);

#endif
