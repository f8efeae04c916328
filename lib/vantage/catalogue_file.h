/* A catalogue as versioned JSON; see vantage-model(5). */
#ifndef VT_VANTAGE_CATALOGUE_FILE_H
#define VT_VANTAGE_CATALOGUE_FILE_H

#include "vantage/api.h"
#include "vantage/catalogue.h"

VT_BEGIN_DECLS

VT_NODISCARD bool vt_catalogue_save(const vt_catalogue *catalogue, const char *path,
                                    vt_error *error);

/* Each fills an empty catalogue, which the caller releases whether or not it succeeds. */
VT_NODISCARD bool vt_catalogue_load(vt_catalogue *catalogue, const char *path, vt_error *error);
VT_NODISCARD bool vt_catalogue_parse(vt_catalogue *catalogue, vt_text text, const char *file,
                                     vt_error *error);

VT_END_DECLS

#endif
