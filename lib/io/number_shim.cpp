#include "io/number_shim.h"

#include <charconv>
#include <dragonbox/dragonbox_to_chars.h>

const char *vt_double_from_chars(const char *first, const char *last, double *value) {
    return std::from_chars(first, last, *value).ptr;
}

const char *vt_integer_from_chars(const char *first, const char *last, int64_t *value) {
    return std::from_chars(first, last, *value).ptr;
}

char *vt_double_to_chars(char *first, char *last, double value) {
    return std::to_chars(first, last, value).ptr;
}

char *vt_float_to_chars(char *first, char *last, float value) {
    return std::to_chars(first, last, value).ptr;
}

char *vt_integer_to_chars(char *first, char *last, int64_t value) {
    return std::to_chars(first, last, value).ptr;
}

char *vt_double_to_scientific(char *first, double value) {
    return jkj::dragonbox::to_chars_n(value, first);
}
