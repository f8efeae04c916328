/* Streams keypoints through a saved model, holding one batch of rows in memory. */
#ifndef VT_TOOLS_RECONSTRUCT_STREAM_H
#define VT_TOOLS_RECONSTRUCT_STREAM_H

#include "tools/reconstruct/options.h"
#include "vantage/catalogue.h"

/* Unrelated rows are lifted as they are read, in concurrent batches. If a model is articulated,
 * rows of individuals are lifted after the end of the input, in consecutive batches of whole
 * individuals. */
[[nodiscard]] bool vt_solver_stream(const vt_solver_options *options, const vt_arguments *arguments,
                                    const vt_catalogue *catalogue, vt_error *error);

#endif
