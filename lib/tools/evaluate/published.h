/* The published Pascal3D+ figures that viewpoint-eval --published shows. */
#ifndef VT_TOOLS_EVALUATE_PUBLISHED_H
#define VT_TOOLS_EVALUATE_PUBLISHED_H

#include "tools/evaluate/report.h"

/* Adds to `report` a reference for each published method, with values for its statistics and for
 * the Pascal3D+ categories in `groups`. The tags are the protocol, the source and whether the
 * sqrt(2) bug applies. The references are allocated in `pool` and borrow the group names. */
[[nodiscard]] bool vt_add_published(vt_report *report, const vt_index *groups, vt_pool *pool,
                                    vt_error *error);

#endif
