#include "io/escape.h"

#include <limits.h>

#include "core/utf8.h"
#include "vantage/number.h"

static constexpr int DELETE = 0x7F;

/* The escape sequences of one output format. */
typedef struct {
    const char *replacements[UCHAR_MAX + 1];
    const char *control_prefix; /* for control characters without a replacement */
    bool appends_hex;           /* whether two hex digits follow the prefix */
} escape_table;

static void add_escaped(vt_buffer *out, vt_text text, const escape_table *format) {
    size_t run_start = 0;
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char c = (unsigned char)text.data[i];
        if (!format->replacements[c] && c >= ' ' && c != DELETE)
            continue;
        vt_buffer_add(out, text.data + run_start, i - run_start);
        run_start = i + 1;
        vt_buffer_add_string(out, format->replacements[c] ? format->replacements[c]
                                                          : format->control_prefix);
        if (!format->replacements[c] && format->appends_hex)
            vt_buffer_printf(out, "%02x", c);
    }
    if (run_start < text.size)
        vt_buffer_add(out, text.data + run_start, text.size - run_start);
}

/* Replaces each byte that is invalid UTF-8, as in a Latin-1 file name, with U+FFFD. */
static void add_unicode(vt_buffer *out, vt_text text, const escape_table *format) {
    while (text.size > 0) {
        const size_t valid = vt_text_measure_valid_utf8(text);
        add_escaped(out, (vt_text){text.data, valid}, format);
        if (valid == text.size)
            break;
        vt_buffer_add_string(out, "\uFFFD");
        text = vt_text_skip_bytes(text, valid + 1);
    }
}

/* Whether a reader could split or trim unquoted `text`, or parse it as a comment or JSON. */
static bool needs_quotes(vt_text text) {
    static const bool special[UCHAR_MAX + 1] = {[','] = true,  [';'] = true,  ['"'] = true,
                                                ['\t'] = true, ['\r'] = true, ['\n'] = true};
    const char first = text.data[0];
    bool found = first == ' ' || first == '#' || first == '{' || first == '[' ||
                 text.data[text.size - 1] == ' ';
    for (size_t i = 0; i < text.size; i++)
        found |= special[(unsigned char)text.data[i]];
    return found;
}

void vt_escape_csv(vt_buffer *out, vt_text text) {
    if (text.size == 0)
        return;
    const bool quoted = needs_quotes(text);
    double number = 0;
    if (quoted)
        vt_buffer_add_char(out, '"');
    if (vt_csv_needs_formula_guard(text.data[0]) &&
        vt_parse_number(text, &number) != VT_NUMBER_FINITE)
        vt_buffer_add_char(out, '\'');
    if (!quoted) {
        vt_buffer_add(out, text.data, text.size);
        return;
    }
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            vt_buffer_add_char(out, '"');
        vt_buffer_add_char(out, text.data[i]);
    }
    vt_buffer_add_char(out, '"');
}

void vt_escape_json(vt_buffer *out, vt_text text) {
    static const escape_table json = {{['"'] = "\\\"",
                                       ['\\'] = "\\\\",
                                       ['\n'] = "\\n",
                                       ['\r'] = "\\r",
                                       ['\t'] = "\\t",
                                       ['<'] = "\\u003c"},
                                      .control_prefix = "\\u00",
                                      .appends_hex = true};
    vt_buffer_add_char(out, '"');
    add_unicode(out, text, &json);
    vt_buffer_add_char(out, '"');
}

void vt_escape_xml(vt_buffer *out, vt_text text) {
    static const escape_table xml = {{['&'] = "&amp;",
                                      ['<'] = "&lt;",
                                      ['>'] = "&gt;",
                                      ['"'] = "&quot;",
                                      ['\''] = "&#39;",
                                      ['\n'] = "&#10;",
                                      ['\r'] = "&#13;",
                                      ['\t'] = "&#9;"},
                                     .control_prefix = "\uFFFD"};
    const size_t start = out->size;
    add_unicode(out, text, &xml);
    /* XML forbids U+FFFE and U+FFFF. Their UTF-8 differs from U+FFFD's only in the last byte. */
    for (size_t i = start; i + 2 < out->size; i++)
        if (memcmp(out->data + i, "\xEF\xBF", 2) == 0 && (unsigned char)out->data[i + 2] > 0xBD)
            out->data[i + 2] = '\xBD';
}

void vt_escape_latex(vt_buffer *out, vt_text text) {
    /* A row that starts with [ or * would give an argument to the line break above it. */
    static const escape_table latex = {{['&'] = "\\&",
                                        ['%'] = "\\%",
                                        ['$'] = "\\$",
                                        ['#'] = "\\#",
                                        ['_'] = "\\_",
                                        ['{'] = "\\{",
                                        ['}'] = "\\}",
                                        ['['] = "{[}",
                                        [']'] = "{]}",
                                        ['*'] = "{*}",
                                        ['~'] = "\\textasciitilde{}",
                                        ['^'] = "\\textasciicircum{}",
                                        ['\\'] = "\\textbackslash{}",
                                        ['<'] = "\\textless{}",
                                        ['>'] = "\\textgreater{}",
                                        ['|'] = "\\textbar{}"},
                                       .control_prefix = " "};
    /* Two hyphens together would be set as one dash. */
    for (const char *pair; text.size > 1 && (pair = memmem(text.data, text.size, "--", 2));) {
        const size_t size = (size_t)(pair - text.data) + 1;
        add_unicode(out, (vt_text){text.data, size}, &latex);
        vt_buffer_add_string(out, "{}");
        text = vt_text_skip_bytes(text, size);
    }
    add_unicode(out, text, &latex);
}

void vt_escape_markdown(vt_buffer *out, vt_text text) {
    static const escape_table markdown = {{['\\'] = "\\\\",
                                           ['|'] = "\\|",
                                           ['`'] = "\\`",
                                           ['*'] = "\\*",
                                           ['_'] = "\\_",
                                           ['['] = "\\[",
                                           [']'] = "\\]",
                                           ['~'] = "\\~",
                                           ['$'] = "\\$",
                                           ['&'] = "&amp;",
                                           ['<'] = "&lt;",
                                           ['>'] = "&gt;"},
                                          .control_prefix = " "};
    add_unicode(out, text, &markdown);
}

void vt_escape_terminal(vt_buffer *out, vt_text text) {
    static const escape_table terminal = {{['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t"},
                                          .control_prefix = "\\x",
                                          .appends_hex = true};
    add_unicode(out, text, &terminal);
}
