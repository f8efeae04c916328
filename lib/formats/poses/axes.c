#include "formats/poses/axes.h"

#include <ctype.h>
#include <string.h>

bool vt_axes_parse(const char *text, void *target, vt_error *error) {
    vt_mat3 axes = {};
    const char *rest = text;
    for (int row = 0; row < 3; row++) {
        rest += strspn(rest, ", ");
        const double sign = *rest == '-' ? -1 : 1;
        rest += *rest == '-' || *rest == '+';
        const int column = tolower((unsigned char)*rest) - 'x';
        if (column < 0 || column > 2)
            break;
        axes.m[row][column] = sign;
        rest++;
    }
    if (*rest || vt_mat3_determinant(axes) == 0)
        return vt_fail_usage(error, "'%s' must name x, y and z once each, as in x,-y,-z", text);
    *(vt_mat3 *)target = axes;
    return true;
}

void vt_axes_format(vt_mat3 axes, char text[VT_AXES_TEXT_SIZE]) {
    for (int row = 0; row < 3; row++) {
        const int column = axes.m[row][0] != 0 ? 0 : axes.m[row][1] != 0 ? 1 : 2;
        if (axes.m[row][column] < 0)
            *text++ = '-';
        *text++ = (char)('x' + column);
        *text++ = row < 2 ? ',' : '\0';
    }
}
