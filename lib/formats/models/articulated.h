/* The member "articulated" of a saved model; see vantage-model(5). */
#ifndef VT_FORMATS_MODELS_ARTICULATED_H
#define VT_FORMATS_MODELS_ARTICULATED_H

#include "io/json.h"
#include "nrsfm/mixture/articulated.h"

cJSON *vt_serialise_articulated_model(const vt_articulated_model *model);

/* Returns the key of the first missing or invalid member, or nullptr. The caller frees `*model` in
 * either case. */
const char *vt_read_articulated_model(const cJSON *object, size_t point_count,
                                      vt_articulated_model **model);

#endif
