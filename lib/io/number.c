#include "vantage/number.h"

#include <endian.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "core/cleanup.h"
#include "io/number_syntax.h"
#include "vantage/memory.h"

static constexpr size_t MAX_NUMBER_BYTES = 32; /* "-2.2250738585072014e-308" has 24 characters */

static bool is_missing_value(vt_text text) {
    static const char *const words[] = {"",     "na",   "n/a",  "#n/a", "<na>",     "nan",
                                        "-nan", "+nan", "null", "none", "-nan(ind)"};
    for (size_t i = 0; i < VT_COUNT(words); i++)
        if (vt_text_equal_ignore_case(text, words[i]))
            return true;
    return false;
}

/* from_chars gives no value past the range of doubles; strtod rounds to zero or infinity. */
static double parse_out_of_range(vt_text text) {
    VT_AUTO_FREE char *copy = vt_copy_text(text.data, text.size);
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const double value = strtod_l(copy, nullptr, c_locale);
    freelocale(c_locale);
    return value;
}

[[gnu::noinline]] static vt_number_kind parse_slow_path(vt_text text, double *value) {
    *value = NAN;
    text = vt_text_trim(text);
    if (is_missing_value(text))
        return VT_NUMBER_MISSING;
    /* from_chars takes neither a plus nor the minus sign of typeset text. */
    static const char minus[] = "\u2212";
    const bool negated = vt_text_has_prefix(text, minus);
    const size_t sign = negated ? strlen(minus) : text.data[0] == '+';
    if (text.size > sign && text.data[sign] != '-')
        text = vt_text_skip_bytes(text, sign);

    const char *end = text.data + text.size;
    double parsed = NAN;
    if (vt_double_from_chars(text.data, end, &parsed) != end)
        return VT_NUMBER_INVALID;
    *value = (negated ? -1 : 1) * (isnan(parsed) ? parse_out_of_range(text) : parsed);
    return isnan(*value)   ? VT_NUMBER_INVALID
           : isinf(*value) ? VT_NUMBER_INFINITE
                           : VT_NUMBER_FINITE;
}

vt_number_kind vt_parse_number(vt_text text, double *value) {
    *value = NAN;
    if (text.size == 0)
        return VT_NUMBER_MISSING;
    return vt_parse_plain_number(text, value) ? VT_NUMBER_FINITE : parse_slow_path(text, value);
}

vt_number_kind vt_parse_decimal_comma(vt_text text, double *value) {
    constexpr size_t MAX_TEXT_BYTES = 128;
    const char *comma = text.size <= MAX_TEXT_BYTES ? memchr(text.data, ',', text.size) : nullptr;
    if (!comma)
        return vt_parse_number(text, value);
    char copy[MAX_TEXT_BYTES];
    memcpy(copy, text.data, text.size);
    copy[comma - text.data] = '.';
    return vt_parse_number((vt_text){copy, text.size}, value);
}

/* The index just past the digits that start at `i`. */
static inline size_t skip_digits(vt_text text, size_t i) {
    constexpr uint64_t ONES = 0x0101010101010101;
    for (uint64_t word = 0; i + sizeof word <= text.size; i += sizeof word) {
        memcpy(&word, text.data + i, sizeof word);
        word = le64toh(word) ^ '0' * ONES;
        const uint64_t non_digits = (word | (word + (0x80 - 10) * ONES)) & 0x80 * ONES;
        if (non_digits != 0)
            return i + (size_t)__builtin_ctzll(non_digits) / 8;
    }
    while (i < text.size && text.data[i] >= '0' && text.data[i] <= '9')
        i++;
    return i;
}

static bool has_character_at(vt_text text, size_t i, char c) {
    return i < text.size && text.data[i] == c;
}

bool vt_may_have_thousands_separator(vt_text text, char mark) {
    const size_t start = has_character_at(text, 0, '-'), end = skip_digits(text, start);
    return end > start && end <= start + 3 && !has_character_at(text, start, '0') &&
           has_character_at(text, end, mark) && text.size == end + 4 &&
           skip_digits(text, end + 1) == text.size;
}

size_t vt_measure_json_number(vt_text text) {
    size_t start = has_character_at(text, 0, '-'), end = skip_digits(text, start);
    if (has_character_at(text, start, '0') && end > start + 1)
        return 0;
    if (end > start && has_character_at(text, end, '.')) {
        start = end + 1;
        end = skip_digits(text, start);
    }
    if (end > start && (has_character_at(text, end, 'e') || has_character_at(text, end, 'E'))) {
        start = end + 1 +
                (has_character_at(text, end + 1, '-') || has_character_at(text, end + 1, '+'));
        end = skip_digits(text, start);
    }
    return end > start ? end : 0;
}

bool vt_is_json_number(vt_text text) {
    return text.size > 0 && vt_measure_json_number(text) == text.size;
}

bool vt_parse_integer(vt_text text, int64_t *value) {
    const char *end = text.data + text.size;
    *value = 0;
    if (vt_integer_from_chars(text.data, end, value) == end && *value != 0)
        return true;
    double number = 0;
    if (vt_parse_number(text, &number) != VT_NUMBER_FINITE || number != trunc(number) ||
        fabs(number) > 0x1p53)
        return false;
    *value = (int64_t)number;
    return true;
}

/* For |value| in [1e-3, 1e5) the shortest form has no exponent. Dragonbox generates the digits in
 * half the time of to_chars; this moves the decimal point of its scientific notation. */
static char *format_fixed_notation(char *out, double value) {
    const double size = fabs(value);
    *out = '-';
    out += value < 0;
    if (size == (int)size)
        return vt_integer_to_chars(out, out + MAX_NUMBER_BYTES - 1, (int)size);
    if (size > 1) {
        char *end = vt_double_to_scientific(out, size) - strlen("E0");
        const int exponent = end[1] - '0';
        for (int i = 1; i <= exponent; i++)
            out[i] = out[i + 1];
        out[exponent + 1] = '.';
        return end;
    }
    char *first = out + 1 + (size < 0.1) + (size < 0.01);
    char *end = vt_double_to_scientific(first, size) - strlen("E-1");
    first[1] = first[0];
    out[0] = first[-1] = first[0] = '0';
    out[1] = '.';
    return end == first + 1 ? end + 1 : end;
}

void vt_buffer_add_number(vt_buffer *buffer, double value) {
    char *start = vt_buffer_reserve(buffer, MAX_NUMBER_BYTES);
    const char *end =
        fabs(value) >= 1e-3 && fabs(value) < 1e5
            ? format_fixed_notation(start, value)
            : vt_double_to_chars(start, start + MAX_NUMBER_BYTES, isnan(value) ? NAN : value);
    buffer->size += (size_t)(end - start);
}

void vt_buffer_add_float(vt_buffer *buffer, float value) {
    char *start = vt_buffer_reserve(buffer, MAX_NUMBER_BYTES);
    const char *end =
        vt_float_to_chars(start, start + MAX_NUMBER_BYTES, isnan(value) ? NAN : value);
    buffer->size += (size_t)(end - start);
}

void vt_buffer_add_integer(vt_buffer *buffer, int64_t value) {
    char *start = vt_buffer_reserve(buffer, MAX_NUMBER_BYTES);
    buffer->size += (size_t)(vt_integer_to_chars(start, start + MAX_NUMBER_BYTES, value) - start);
}

void vt_buffer_add_cell_number(vt_buffer *buffer, double value) {
    if (fabs(value) <= 0x1p53 && value == trunc(value))
        vt_buffer_add_integer(buffer, (int64_t)value);
    else if (!isnan(value))
        vt_buffer_add_number(buffer, value);
}
