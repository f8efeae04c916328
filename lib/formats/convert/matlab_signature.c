/* The part of MATLAB support that needs no libmatio. The reader is in matlab/. */
#include "formats/convert/readers.h"

#include <ctype.h>

/* Version 4 has no signature. It opens with five 32-bit numbers (type, rows, columns, whether
 * complex, and the length of the name) in either byte order, and then the name with its NUL. */
static bool is_matlab4(vt_text prefix) {
    enum { COMPLEX_OFFSET = 12, LENGTH_OFFSET = 16, NAME_OFFSET = 20 };
    const unsigned char *bytes = (const unsigned char *)prefix.data;
    if (prefix.size <= NAME_OFFSET || !isalpha(bytes[NAME_OFFSET]))
        return false;
    const size_t length = (size_t)bytes[LENGTH_OFFSET] + bytes[NAME_OFFSET - 1];
    return vt_text_count_byte((vt_text){prefix.data + COMPLEX_OFFSET, NAME_OFFSET - COMPLEX_OFFSET},
                              '\0') >= 6 &&
           strnlen(prefix.data + NAME_OFFSET, prefix.size - NAME_OFFSET) + 1 == length;
}

#ifndef VT_HAVE_MATIO
bool vt_read_matlab_file(vt_conversion *, vt_convert_file *file, vt_keypoints *, vt_error *error) {
    return vt_fail_at(
        error, file->name, 0,
        "this kp-convert was built without MATLAB files; install libmatio and rebuild");
}
#endif

bool vt_is_matlab_file(const vt_file_prefix *prefix) {
    return vt_has_signature(prefix->bytes, "MATLAB 5.0 MAT") ||
           vt_has_signature(prefix->bytes, "MATLAB 7.3 MAT") || is_matlab4(prefix->bytes);
}
