#include "io/table/typeset.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "core/cleanup.h"
#include "core/utf8.h"
#include "io/escape.h"
#include "vantage/memory.h"

typedef struct {
    const char *open, *between, *close; /* a row */
} row_style;

typedef struct {
    size_t width;       /* characters */
    double latex_width; /* ems */
    bool is_numeric;
} column_layout;

/* The columns below `label_count`, which every band repeats, and those from `first` up to `end`. */
typedef struct {
    const column_layout *layouts;
    size_t column_count, label_count, first, end;
} column_band;

/* Points: the text width of LaTeX's article class, and each style's em and column padding. */
static constexpr double PAGE_WIDTH = 345;
typedef struct {
    double em, padding;
} latex_style;
static constexpr latex_style NORMAL_STYLE = {10, 12};
static constexpr latex_style COMPACT_STYLE = {8.5, 6};
static constexpr size_t MAX_LATEX_ROWS = 43; /* in one tabular, which cannot break across pages */

static bool is_in_band(const column_band *band, size_t column) {
    return column < band->label_count || (column >= band->first && column < band->end);
}

void vt_typeset_text(vt_buffer *out, vt_format format, vt_text text) {
    if (format == VT_FORMAT_LATEX)
        vt_escape_latex(out, text);
    else if (format == VT_FORMAT_MARKDOWN)
        vt_escape_markdown(out, text);
    else
        vt_escape_terminal(out, text);
}

static void add_rounded_number(vt_buffer *out, double value, int decimals) {
    const double size = fabs(value);
    if (size >= 1e15 || (size > 0 && size < 0.5 * pow(10, -decimals)))
        vt_buffer_printf(out, "%.1e", value);
    else
        vt_buffer_printf(out, "%.*f", decimals, size == 0 ? 0 : value);
}

void vt_typeset_number(vt_buffer *out, double value, int decimals) {
    vt_buffer_add_char(out, VT_TYPESET_NUMBER);
    add_rounded_number(out, value, decimals);
}

double vt_typeset_round(double value, int decimals) {
    VT_AUTO_BUFFER vt_buffer text = {};
    add_rounded_number(&text, value, decimals);
    return strtod(vt_buffer_string(&text), nullptr);
}

void vt_typeset_figure(vt_buffer *out, vt_format format, const vt_figure *figure) {
    const bool is_latex = format == VT_FORMAT_LATEX;
    vt_buffer_add_char(out, VT_TYPESET_NUMBER);
    if (figure->is_bold)
        vt_buffer_add_string(out, is_latex ? "\\textbf{" : "**");
    add_rounded_number(out, figure->value, figure->decimals);
    if (figure->is_bold)
        vt_buffer_add_string(out, is_latex ? "}" : "**");
    if (!isnan(figure->sd))
        vt_buffer_printf(out, is_latex ? " $\\pm$ %.*f" : " \u00b1 %.*f", figure->decimals,
                         figure->sd);
    if (!isnan(figure->low))
        vt_buffer_printf(out, " [%.*f, %.*f]", figure->decimals, figure->low, figure->decimals,
                         figure->high);
}

static const char *skip_number_tag(const char *cell) {
    return cell + (*cell == VT_TYPESET_NUMBER);
}

static const char *get_next_cell(const char *cell) {
    return cell + strlen(cell) + 1;
}

static size_t get_cell_width(const char *cell) {
    return vt_text_count_characters(vt_text_of(skip_number_tag(cell)));
}

static void add_repeated_char(vt_buffer *out, char c, size_t count) {
    memset(vt_buffer_extend(out, count), c, count);
}

/* Estimates the width in ems, in Computer Modern. A command counts as one symbol. */
static double estimate_latex_width(const char *cell) {
    double width = 0;
    double scale = 1;
    for (const char *at = skip_number_tag(cell); *at; at++) {
        if (strncmp(at, "\\textbf", strlen("\\textbf")) == 0) {
            at += strlen("\\textbf");
            scale = 1.15;
        } else if (*at == '\\' && at[1]) {
            at += vt_max_size(1, strspn(at + 1, "abcdefghijklmnopqrstuvwxyz"));
            width += 0.78;
        } else if (strchr("{}$", *at)) {
            scale = 1;
        } else {
            width += scale * (strchr(" .,-[]()fijlt", *at)                        ? 0.34
                              : strchr("mw@", *at) || isupper((unsigned char)*at) ? 0.8
                              : isdigit((unsigned char)*at)                       ? 0.5
                                                                                  : 0.53);
        }
    }
    return width;
}

static column_layout *measure_columns(vt_text cells, size_t columns, bool is_latex) {
    constexpr size_t MIN_WIDTH = 3; /* for Markdown's "--:" */
    column_layout *layouts = vt_allocate(columns, sizeof *layouts);
    size_t i = 0;
    for (const char *cell = cells.data; cell < cells.data + cells.size;
         cell = get_next_cell(cell)) {
        column_layout *layout = &layouts[i++ % columns];
        layout->width = vt_max_size(layout->width, vt_max_size(get_cell_width(cell), MIN_WIDTH));
        layout->latex_width = fmax(layout->latex_width, is_latex ? estimate_latex_width(cell) : 0);
        layout->is_numeric |= *cell == VT_TYPESET_NUMBER;
    }
    return layouts;
}

/* Returns the first cell of the next row. */
static const char *add_row(vt_buffer *out, const row_style *style, const column_band *band,
                           const char *cell) {
    const column_layout *layouts = band->layouts;
    const char *prefix = style->open;
    for (size_t c = 0; c < band->column_count; c++, cell = get_next_cell(cell)) {
        if (!is_in_band(band, c))
            continue;
        const size_t padding = layouts[c].width - get_cell_width(cell);
        vt_buffer_add_string(out, prefix);
        prefix = style->between;
        add_repeated_char(out, ' ', layouts[c].is_numeric ? padding : 0);
        vt_buffer_add_string(out, skip_number_tag(cell));
        add_repeated_char(out, ' ', layouts[c].is_numeric ? 0 : padding);
    }
    vt_buffer_add_string(out, style->close);
    while (out->size > 0 && out->data[out->size - 1] == ' ')
        out->size--;
    vt_buffer_add_char(out, '\n');
    return cell;
}

static void add_markdown_rule(vt_buffer *out, const column_layout *layouts, size_t columns) {
    for (size_t c = 0; c < columns; c++) {
        vt_buffer_add_string(out, "| ");
        add_repeated_char(out, '-', layouts[c].width - 1);
        vt_buffer_add_string(out, layouts[c].is_numeric ? ": " : "- ");
    }
    vt_buffer_add_string(out, "|\n");
}

static bool fits_page(const column_band *band, latex_style style) {
    double width = 0;
    for (size_t c = 0; c < band->column_count; c++)
        width += is_in_band(band, c) ? style.em * band->layouts[c].latex_width + style.padding : 0;
    return width <= PAGE_WIDTH;
}

/* Writes one band, with the header repeated every MAX_LATEX_ROWS rows. */
static void add_tabulars(vt_buffer *out, const column_band *band, vt_text cells) {
    static const row_style STYLE = {"", " & ", " \\\\"};
    const char *end = cells.data + cells.size;
    for (const char *cell = nullptr; cell != end;) {
        if (cell || band->first > band->label_count)
            vt_buffer_add_string(out, "\\par\\medskip\\noindent\n");
        vt_buffer_add_string(out, "\\begin{tabular}{");
        for (size_t c = 0; c < band->column_count; c++)
            if (is_in_band(band, c))
                vt_buffer_add_char(out, band->layouts[c].is_numeric ? 'r' : 'l');
        vt_buffer_add_string(out, "}\n\\hline\n");
        const char *first_row = add_row(out, &STYLE, band, cells.data);
        vt_buffer_add_string(out, "\\hline\n");
        cell = cell ? cell : first_row;
        for (size_t row = 0; row < MAX_LATEX_ROWS && cell != end; row++)
            cell = add_row(out, &STYLE, band, cell);
        vt_buffer_add_string(out, "\\hline\n\\end{tabular}\n");
    }
}

/* A table that is too wide is set in smaller type, and if need be in several bands of columns. That
 * needs no package, as scaling it would. */
static void add_latex_table(vt_buffer *out, column_band band, vt_text cells) {
    if (fits_page(&band, NORMAL_STYLE)) {
        add_tabulars(out, &band, cells);
        return;
    }
    while (band.label_count < vt_min_size(2, band.column_count - 1) &&
           !band.layouts[band.label_count].is_numeric)
        band.label_count++;
    vt_buffer_add_string(out,
                         "\\begingroup\\footnotesize\\setlength{\\tabcolsep}{3pt}\\noindent\n");
    for (band.first = band.label_count; band.first < band.column_count; band.first = band.end) {
        band.end = band.first + 2;
        while (band.end <= band.column_count && fits_page(&band, COMPACT_STYLE))
            band.end++;
        band.end--;
        add_tabulars(out, &band, cells);
    }
    vt_buffer_add_string(out, "\\par\\endgroup\n");
}

void vt_typeset_table(vt_buffer *out, vt_format format, vt_text cells, size_t columns) {
    if (columns == 0)
        return;
    VT_AUTO_FREE column_layout *layouts =
        measure_columns(cells, columns, format == VT_FORMAT_LATEX);
    const column_band band = {layouts, columns, .end = columns};
    if (format == VT_FORMAT_LATEX) {
        add_latex_table(out, band, cells);
        return;
    }
    const row_style style =
        format == VT_FORMAT_MARKDOWN ? (row_style){"| ", " | ", " |"} : (row_style){"", "  ", ""};
    const char *cell = add_row(out, &style, &band, cells.data);
    if (format == VT_FORMAT_MARKDOWN)
        add_markdown_rule(out, layouts, columns);
    while (cell < cells.data + cells.size)
        cell = add_row(out, &style, &band, cell);
}
