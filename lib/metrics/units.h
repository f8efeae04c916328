/* The independent units of a set of rows, which the bootstrap resamples and the paired test ranks.
 */
#ifndef VT_METRICS_UNITS_H
#define VT_METRICS_UNITS_H

#include "metrics/scores.h"

typedef enum { VT_UNIT_ROW, VT_UNIT_IMAGE, VT_UNIT_SEQUENCE, VT_UNIT_BLOCK } vt_unit_kind;

typedef struct {
    vt_unit_kind kind;
    size_t count;
    uint32_t *indices; /* owned: the unit of each row; nullptr for images, which are spans */
} vt_units;

/* The units are the sequences if `group` has several, else blocks of consecutive frames if its rows
 * are a time series, else the frames. */
vt_units vt_find_units(const vt_scores *scores, const vt_score_group *group);

void vt_units_free(vt_units *units);

#endif
