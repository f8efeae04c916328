/* The metrics of rotmetrics: those of single poses or motions, and those of all pairs. */
#ifndef VT_TOOLS_EVALUATE_POSE_METRICS_H
#define VT_TOOLS_EVALUATE_POSE_METRICS_H

#include "tools/evaluate/metric_table.h"
#include "vantage/rotation.h"

/* vt_metric.requirements */
typedef enum {
    VT_NEEDS_ROW_POSES = 1U << 0U, /* under --relative N, those are the motions */
    VT_NEEDS_POSITIONS = 1U << 1U,
    VT_NEEDS_ABSOLUTE_POSES = 1U << 2U,
    VT_NEEDS_MOTIONS = 1U << 3U,
    VT_NEEDS_ANGLES = 1U << 4U,
    VT_NEEDS_ALL_PAIRS = 1U << 5U,
} vt_pose_requirement;

/* The ground truth or one method, by row. What no metric requires is nullptr. */
typedef struct {
    const vt_quat *rotations;
    const double (*positions)[3];     /* under --relative N, the displacements */
    const double (*displacements)[3]; /* to the later row, in the camera's frame */
    const double (*angles)[3];        /* degrees */
} vt_pose_columns;

/* The context of the metrics' functions. */
typedef struct {
    vt_pose_columns truth, predicted;
    size_t count;
    const uint32_t *later; /* by row: the end of its motion, or VT_NO_ROW */
    const bool *skipped;   /* by row: left out under --missing skip; or nullptr */
    const char *angle_names;
} vt_pose_comparison;

/* Selects the metrics of --metrics, or the default ones. The table is allocated in `pool`. With
 * `all_pairs`, each series' `argument` is a vt_pair_score_kind, and the caller fills it. */
[[nodiscard]] bool vt_select_pose_metrics(vt_metric_selection *selection,
                                          const vt_evaluation *evaluation, bool all_pairs,
                                          vt_pool *pool, vt_error *error);

/* Fails if a metric mae_NAME names none of the three `angle_names`. */
[[nodiscard]] bool vt_check_angle_metrics(const vt_metric_selection *selection,
                                          const char *angle_names, vt_error *error);

#endif
