/* Pascal3D+: Annotations/<class>_<source>/<image>.mat and CAD/<class>.mat. */
#ifndef VT_FORMATS_CONVERT_MATLAB_PASCAL3D_H
#define VT_FORMATS_CONVERT_MATLAB_PASCAL3D_H

#include "formats/convert/matlab/file.h"
#include "formats/convert/readers.h"

/* Whether a variable, read or only listed, is an image's record or a class's CAD models. */
bool vt_is_pascal3d(matvar_t *value);

/* As a vt_format_reader, for such a variable. */
[[nodiscard]] bool vt_read_pascal3d(vt_conversion *job, const vt_convert_file *file,
                                    matvar_t *value, vt_keypoints *table, vt_error *error);

/* A row for each model, into a zeroed table. */
[[nodiscard]] bool vt_cad_read_models(matvar_t *models, const char *file, vt_keypoints *table,
                                      vt_error *error);

/* Loads the models of `category` into job->models, from --cad or from ../../CAD relative to `path`.
 */
[[nodiscard]] bool vt_cad_load(vt_conversion *job, const char *category, const char *path,
                               vt_error *error);

#endif
