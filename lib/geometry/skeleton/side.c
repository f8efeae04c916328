#include "geometry/skeleton/side.h"

#include <ctype.h>
#include <strings.h>

static bool is_letter(char c) {
    return isalpha((unsigned char)c) || (unsigned char)c > 0x7f;
}

static bool is_digit(char c) {
    return isdigit((unsigned char)c);
}

/* Whether a new word starts at `cursor`, which follows a letter or digit: "leftEar", "LEar",
 * "ear2". */
static bool starts_word(const char *cursor) {
    if (is_digit(cursor[0]) != is_digit(cursor[-1]))
        return true;
    return isupper((unsigned char)cursor[0]) &&
           (islower((unsigned char)cursor[-1]) || islower((unsigned char)cursor[1]));
}

static bool pop_word(const char **rest, vt_text *word) {
    const char *start = *rest;
    while (*start && !is_letter(*start) && !is_digit(*start))
        start++;
    if (!*start)
        return false;
    const char *end = start + 1;
    while ((is_letter(*end) || is_digit(*end)) && !starts_word(end))
        end++;
    *word = (vt_text){start, (size_t)(end - start)};
    *rest = end;
    return true;
}

/* The forms of a side marker within a word, in order of precedence. */
typedef enum { WHOLE_WORD, SINGLE_LETTER, START_OF_WORD, INSIDE_WORD, SIDE_FORM_COUNT } side_form;

/* The part of `word` that is `side` in this form; its size is 0 if there is none. */
static vt_text find_side(vt_text word, const char *side, side_form form) {
    const size_t size = form == SINGLE_LETTER ? 1 : strlen(side);
    if (size > word.size || (form <= SINGLE_LETTER && size != word.size))
        return (vt_text){};
    const size_t last = form == INSIDE_WORD ? word.size - size : 0;
    for (size_t start = 0; start <= last; start++)
        if (strncasecmp(word.data + start, side, size) == 0)
            return (vt_text){word.data + start, size};
    return (vt_text){};
}

/* A second side, as in "left_eye_right_corner", stays in the stem as same (=) or opposite (!). */
static int strip_sides(const char *name, side_form form, vt_buffer *stem) {
    int first = 0;
    stem->size = 0;
    for (vt_text word; pop_word(&name, &word);) {
        const vt_text left = find_side(word, "left", form);
        const vt_text part = left.size ? left : find_side(word, "right", form);
        for (const char *cursor = word.data; cursor < word.data + word.size; cursor++)
            if (!part.size || cursor < part.data || cursor >= part.data + part.size)
                vt_buffer_add_char(stem, (char)tolower((unsigned char)*cursor));
        const int side = left.size ? -1 : part.size ? 1 : 0;
        if (side && first)
            vt_buffer_add_char(stem, side == first ? '=' : '!');
        if (!first)
            first = side;
    }
    return first;
}

vt_side vt_parse_name_side(const char *name, vt_buffer *stem) {
    for (side_form form = WHOLE_WORD; form < SIDE_FORM_COUNT; form++) {
        const int side = strip_sides(name, form, stem);
        if (!side)
            continue;
        const bool only_digits = strspn(vt_buffer_string(stem), "0123456789") == stem->size;
        return (vt_side){side, form != INSIDE_WORD && !(form == SINGLE_LETTER && only_digits)};
    }
    return (vt_side){0, false};
}
