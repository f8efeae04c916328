/* The options that both solvers take. */
#ifndef VT_TOOLS_RECONSTRUCT_OPTIONS_H
#define VT_TOOLS_RECONSTRUCT_OPTIONS_H

#include "tools/cli/options.h"
#include "vantage/em_solve.h"
#include "vantage/keypoints_read.h"

typedef enum { VT_PRESET_DEFAULT, VT_PRESET_PAPER } vt_preset;
typedef enum {
    VT_RESULT_RECONSTRUCTION,
    VT_RESULT_KEYPOINTS,
    VT_RESULT_CAMERA_SHAPES
} vt_result_kind;

enum { VT_SOLVER_COMMON = VT_READS_TABLES | VT_WRITES_ROWS | VT_USES_SEED };
enum { VT_SOLVER_OPTION_CAPACITY = 16 };

typedef struct {
    int bases; /* negative for auto */
    int min_visible;
    vt_symmetry symmetry;
    vt_order order; /* set by nrsfm-em's own option */
    vt_preset preset;
    vt_result_kind output;
    vt_placeholders placeholders;
    const char *by, *pairs, *keypoints, *skeleton, *intrinsics, *camera;
    double image_size[2];
    vt_option table[VT_SOLVER_OPTION_CAPACITY];
} vt_solver_options;

/* Sets the defaults, and returns the table that fills `options`, for a vt_option's `include`.
 * --bases takes values from `min_basis_count` to `max_basis_count`. */
const vt_option *vt_solver_init_options(vt_solver_options *options, int min_basis_count,
                                        int max_basis_count);

vt_solver_settings vt_solver_get_settings(const vt_solver_options *options,
                                          const vt_arguments *arguments);

/* Returns the input description, which drops the columns that the results replace. */
vt_keypoints_source vt_solver_get_source(const vt_solver_options *options,
                                         const vt_arguments *arguments);

#endif
