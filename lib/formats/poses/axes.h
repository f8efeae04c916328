/* Axis conventions, in the syntax of --axes: "x,-y,-z" means that the output x, y and z are the
 * file's x, -y and -z. */
#ifndef VT_FORMATS_POSES_AXES_H
#define VT_FORMATS_POSES_AXES_H

#include "vantage/error.h"
#include "vantage/matrix3.h"

enum { VT_AXES_TEXT_SIZE = sizeof "-x,-y,-z" };

/* Sets the vt_mat3 at `target` to the signed permutation that takes the file's vectors to ours.
 * The commas may be left out. It has the form of vt_option.parse. */
[[nodiscard]] bool vt_axes_parse(const char *text, void *target, vt_error *error);

void vt_axes_format(vt_mat3 axes, char text[VT_AXES_TEXT_SIZE]);

#endif
