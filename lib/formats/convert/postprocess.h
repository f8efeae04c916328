/* Applies a request's row filters, point names and point selection to the merged table. */
#ifndef VT_FORMATS_CONVERT_POSTPROCESS_H
#define VT_FORMATS_CONVERT_POSTPROCESS_H

#include "formats/convert/readers.h"

/* `file` is for messages, and may be nullptr. */
[[nodiscard]] bool vt_postprocess_table(const vt_conversion *job, const char *file,
                                        vt_keypoints *table, vt_error *error);

#endif
