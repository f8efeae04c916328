/* Finds positions, such as (0, 0) or (-1, -1), that a 2D table uses to mean "hidden". */
#ifndef VT_FORMATS_KEYPOINTS_PLACEHOLDERS_H
#define VT_FORMATS_KEYPOINTS_PLACEHOLDERS_H

#include "vantage/keypoints_read.h"

enum { VT_PLACEHOLDER_CANDIDATE_COUNT = 5 };

typedef struct {
    double x, y;
    size_t hidden_count; /* points hidden */
    size_t kept_count;   /* points at this position that were kept as coordinates */
} vt_placeholder;

/* Starts as {0}. */
typedef struct {
    vt_placeholder candidates[VT_PLACEHOLDER_CANDIDATE_COUNT];
    size_t shifted_count; /* points hidden at a placeholder of their own row */
    size_t clamped_count; /* points hidden at the image border */
} vt_placeholder_counts;

/* Hides the placeholders of a 2D table, unless source->placeholders is KEEP. `is_partial` marks a
 * batch of a larger table, whose row count is unknown. */
vt_placeholder_counts vt_placeholders_hide(vt_keypoints *table, const vt_keypoints_source *source,
                                           bool is_partial);

void vt_placeholders_add(vt_placeholder_counts *total, const vt_placeholder_counts *part);
void vt_placeholders_report(const vt_placeholder_counts *counts, const vt_keypoints_source *source);

#endif
