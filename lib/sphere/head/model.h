/* The spherical-regression head. For features x of category c, each branch gives
 *
 *     hidden  = relu(((x - centres[c]) * scales) W + b)
 *     outputs = V[c] hidden + d[c]
 *
 * and its outputs predict a point (sphere/loss.h), which is rotated back and decoded.
 *
 * A branch's hidden units are stored in panels of VT_PANEL_UNITS, each with all its weights in and
 * out. A panel is the unit of work: one thread at a time owns it, and sums across panels are taken
 * in a fixed order, so results do not depend on the number of threads. */
#ifndef VT_SPHERE_HEAD_MODEL_H
#define VT_SPHERE_HEAD_MODEL_H

#include "sphere/head/parameters.h"
#include "sphere/loss.h"
#include "sphere/target_rotation.h"
#include "vantage/memory.h"

#include <stdint.h>

enum {
    VT_PANEL_UNITS = 128,
    VT_MAX_HIDDEN = 1 << 16,
    VT_MAX_FEATURES = 1 << 20,
    VT_MAX_CATEGORIES = 1 << 16,
};

/* 2 GiB of float32, the largest archive that every minizip version reads. */
constexpr size_t VT_MAX_HEAD_WEIGHTS = (size_t)1 << 29U;

/* A unit with this bias is never active, so it has no output and no gradient. */
constexpr float VT_PADDING_BIAS = -1e30F;

/* The indicators of a prediction's error; see calibration.h. */
enum { VT_LOG_DISAGREEMENT, VT_LOG_OUTPUT_NORM, VT_INDICATOR_COUNT };

/* log(rotation_sd) = intercept + coefficients . indicators, for one category. */
typedef struct {
    float intercept, coefficients[VT_INDICATOR_COUNT];
} vt_sd_model;

/* A value for each unit of a panel. */
typedef struct {
    alignas(64) float unit[VT_PANEL_UNITS];
} vt_units;

typedef struct {
    vt_coding coding;
    vt_objective objective;
    size_t feature_count, hidden_count, category_count;
} vt_head_shape;

/* Row offsets within a panel, and counts. The rows of W come first. */
typedef struct {
    size_t bias_row;          /* b */
    size_t output_weight_row; /* V: categories x outputs rows */
    size_t output_bias_row;   /* d, packed; only the first panel of a branch uses it */
    size_t row_count;         /* in total */
    size_t output_count;      /* of one branch for one category */
    size_t panels_per_branch;
    size_t panel_count; /* in total */
} vt_head_layout;

typedef struct {
    vt_head_shape shape;
    vt_head_layout layout;
    float *centres; /* categories x features */
    float *scales;  /* features */
    vt_target_rotation rotations[VT_MAX_BRANCHES];
    vt_units *weights;      /* panels x rows */
    size_t member_count;    /* per branch, 1 to its panel count; see forward.h */
    vt_sd_model *sd_models; /* by category */
    bool calibrated;        /* `sd_models` is set */
    vt_pool pool;
} vt_head;

/* Returns the index of the first NaN or infinity, or `count`. */
size_t vt_find_non_finite(const float *values, size_t count);

/* Whether the shape is within the limits above. */
bool vt_head_shape_is_valid(const vt_head_shape *shape);

/* Returns a head with zero weights and identity rotations. Padding units are always inactive. */
vt_head vt_head_create(const vt_head_shape *shape);
void vt_head_release(vt_head *head);

static inline vt_units *vt_head_get_panel(const vt_head *head, size_t panel) {
    return head->weights + panel * head->layout.row_count;
}

/* Returns the number of units in `panel`, excluding padding. */
static inline size_t vt_head_count_active_units(const vt_head *head, size_t panel) {
    const size_t first_unit = panel % head->layout.panels_per_branch * VT_PANEL_UNITS;
    return vt_min_size(VT_PANEL_UNITS, head->shape.hidden_count - first_unit);
}

/* Entry `index` of a branch's d, which is categories x outputs. */
static inline float *vt_head_get_output_bias(const vt_head *head, size_t branch, size_t index) {
    vt_units *rows = vt_head_get_panel(head, branch * head->layout.panels_per_branch);
    return &rows[head->layout.output_bias_row + index / VT_PANEL_UNITS]
                .unit[index % VT_PANEL_UNITS];
}

/* For separate networks, where the first half of a branch's units gives the magnitudes and the
 * second the sign scores: zeroes the units in `row`, of `panel`, that do not give `output`. */
void vt_head_mask_output_row(const vt_head *head, size_t panel, size_t output, vt_units *row);

/* Copies rows [first, end) of every panel from (if `into_head`) or to an unpacked array of
 * branches x (end - first) x hidden. */
void vt_head_copy_rows(vt_head *head, size_t first, size_t end, float *unpacked, bool into_head);

#endif
