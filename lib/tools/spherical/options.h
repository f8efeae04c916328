/* The options with which sphnorm and sphfit read targets. */
#ifndef VT_TOOLS_SPHERICAL_OPTIONS_H
#define VT_TOOLS_SPHERICAL_OPTIONS_H

#include "tools/cli/options.h"
#include "tools/spherical/targets.h"

constexpr size_t VT_TARGET_OPTION_COUNT = 8;

/* Fills a table, for vt_option.include, whose options store into `request`. All but
 * --sphere set `*given`. */
void vt_init_target_options(vt_target_request *request, bool *given,
                            vt_option table[VT_TARGET_OPTION_COUNT]);

/* Reports the number of clamped normals, and warns if the angles appear to be in radians. */
void vt_print_target_diagnostics(const vt_target_statistics *statistics);

#endif
