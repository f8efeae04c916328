/* --symmetry: one symmetry for all rows, or one for each object of a BOP models_info.json. */
#ifndef VT_FORMATS_POSES_SYMMETRIES_H
#define VT_FORMATS_POSES_SYMMETRIES_H

#include "io/json.h"
#include "metrics/symmetry.h"

typedef struct {
    double object; /* obj_id */
    vt_rotation_symmetry symmetry;
} vt_object_symmetry;

/* Zero-initialise before use. */
typedef struct {
    vt_object_symmetry *items; /* by ascending obj_id */
    size_t count;
    bool by_object;
} vt_symmetries;

/* Reads a list such as "z:4,x:2", "y:inf" or "1/1/0:3", or the file if the text ends in .json. */
[[nodiscard]] bool vt_symmetries_load(const char *text, vt_symmetries *symmetries, vt_error *error);

/* The same from a parsed models_info.json, which messages call `file`. */
[[nodiscard]] bool vt_symmetries_from_json(const cJSON *models, const char *file,
                                           vt_symmetries *symmetries, vt_error *error);

/* nullptr if the file does not have the object. */
const vt_rotation_symmetry *vt_symmetries_find_object(const vt_symmetries *symmetries,
                                                      double object);

void vt_symmetries_free(vt_symmetries *symmetries);

#endif
