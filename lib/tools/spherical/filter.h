/* sphnorm: streams a table or an array through a plan. */
#ifndef VT_TOOLS_SPHERICAL_FILTER_H
#define VT_TOOLS_SPHERICAL_FILTER_H

#include "tools/spherical/plan.h"

typedef struct {
    vt_plan_request plan;
    vt_source source;
    const char *array; /* which one of a .npz archive; nullptr for its only one */
    vt_destination destination;
    const vt_progress *progress;
} vt_filter_request;

typedef struct {
    vt_target_statistics statistics;
    size_t dropped_column_count; /* columns omitted from the output */
    vt_buffer text_columns;      /* text columns excluded from the vector; the caller frees it */
} vt_filter_report;

[[nodiscard]] bool vt_spherical_filter(const vt_filter_request *request, vt_filter_report *report,
                                       vt_error *error);

/* Filters arrays. Takes ownership of `input`, the first file. */
[[nodiscard]] bool vt_spherical_filter_arrays(const vt_filter_request *request, vt_input *input,
                                              vt_filter_report *report, vt_error *error);

#endif
