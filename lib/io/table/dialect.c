#include "io/table/dialect.h"

#include "io/number_syntax.h"
#include "io/table/delimited.h"
#include "vantage/memory.h"

static constexpr size_t MAX_SAMPLED_ROWS = 100;

static size_t count_sampled_rows(const vt_dialect *dialect) {
    return vt_min_size(vt_block_count_rows(&dialect->sample), MAX_SAMPLED_ROWS);
}

static bool is_text_cell(vt_text cell) {
    double value = 0;
    return vt_parse_decimal_comma(cell, &value) == VT_NUMBER_INVALID;
}

static size_t count_text_cells(const vt_row *row) {
    size_t text_count = 0;
    for (size_t c = 0; c < row->count; c++)
        text_count += is_text_cell(row->cells[c]);
    return text_count;
}

bool vt_row_has_numeric_cell(const vt_row *row) {
    for (size_t c = 0; c < row->count; c++)
        if (row->cells[c].size > 0 && !is_text_cell(row->cells[c]))
            return true;
    return false;
}

bool vt_row_has_text_cell(const vt_row *row) {
    return count_text_cells(row) > 0;
}

/* Returns the modal row width. One data row outweighs all text rows. Ties go to later rows, since
 * titles come first. */
static size_t find_modal_width(const vt_dialect *dialect) {
    const vt_row *rows = vt_block_get_rows(&dialect->sample);
    const size_t count = count_sampled_rows(dialect);
    size_t votes[MAX_SAMPLED_ROWS], max_votes = 0, width = 0;
    for (size_t r = 0; r < count; r++)
        votes[r] = vt_row_has_numeric_cell(&rows[r]) ? MAX_SAMPLED_ROWS : 1;
    for (size_t r = 0; r < count; r++) {
        size_t total = 0;
        for (size_t other = 0; other < count; other++)
            total += rows[other].count == rows[r].count ? votes[other] : 0;
        if (total >= max_votes) {
            max_votes = total;
            width = rows[r].count;
        }
    }
    return width;
}

/* Counts the columns that `row` names. A header may leave the first, an index, without a name. */
static size_t count_named_columns(const vt_row *row) {
    const size_t filled = vt_row_count_nonempty_cells(row);
    return filled + (filled > 0 && row->cells[0].size == 0);
}

/* Returns the index of the first unambiguous data row, unlike "Exported,2024,,,", or the sampled
 * row count. */
static size_t find_first_data_row(const vt_dialect *dialect) {
    const vt_row *rows = vt_block_get_rows(&dialect->sample);
    size_t r = 0;
    while (r < count_sampled_rows(dialect) &&
           !(rows[r].count == dialect->width && vt_row_has_numeric_cell(&rows[r]) &&
             count_named_columns(&rows[r]) >= vt_min_size(dialect->width, 3)))
        r++;
    return r;
}

/* The last line of a row whose cells may contain line breaks. */
static size_t get_last_line(const vt_row *row) {
    size_t line = row->line;
    for (size_t c = 0; c < row->count; c++)
        line += vt_text_count_byte(row->cells[c], '\n');
    return line;
}

/* Whether the row is as wide as the data, and names most of its columns. */
static bool is_full_width_header(const vt_dialect *dialect, const vt_row *row) {
    return row->count == dialect->width && 2 * count_named_columns(row) > row->count;
}

static bool has_id_cell(const vt_row *row) {
    for (size_t c = 0; c < row->count; c++)
        if (vt_text_equal_ignore_case(row->cells[c], "id"))
            return true;
    return false;
}

/* Returns the text row above the data that names the most columns, or nullptr. Ties go to the
 * first, unless the row directly above the data has an id cell or follows an empty line. */
static const vt_row *find_best_text_header(const vt_dialect *dialect) {
    const vt_row *rows = vt_block_get_rows(&dialect->sample), *best = nullptr;
    const size_t end = find_first_data_row(dialect);
    size_t best_score = 0;
    bool data_above = false;
    for (size_t r = 0; r < end; r++) {
        const vt_row *row = &rows[r];
        const size_t named = count_named_columns(row);
        const bool data = vt_row_has_numeric_cell(row);
        data_above |= data;
        if (data || named == 0 || (data_above && named < dialect->width))
            continue;
        const size_t score = named + (is_full_width_header(dialect, row) ? VT_MAX_COLUMNS : 0);
        const bool under_title = best && !has_id_cell(best) && r + 1 == end &&
                                 end < count_sampled_rows(dialect) &&
                                 (has_id_cell(row) || row->line > get_last_line(row - 1) + 1);
        if (score > best_score || (score == best_score && under_title)) {
            best = row;
            best_score = score;
        }
    }
    return best;
}

/* Whether a row with numeric cells is a header: pandas' "0,1,2", "id,1,2" or "a,b,2020". */
static bool is_numeric_header(const vt_row *row, const vt_row *next) {
    int64_t sequence_length = 0;
    size_t text_count = 0, text_above_number_count = 0;
    for (size_t c = 0; c < row->count; c++) {
        const vt_text cell = row->cells[c];
        int64_t value = 0;
        if (is_text_cell(cell)) {
            text_count++;
            text_above_number_count += next && c < next->count && !is_text_cell(next->cells[c]);
        } else if (!memchr(cell.data, '.', cell.size) && vt_parse_integer(cell, &value)) {
            sequence_length += value == sequence_length;
        }
    }
    return has_id_cell(row) ||
           (sequence_length >= 2 &&
            (size_t)sequence_length + text_count == vt_row_count_nonempty_cells(row)) ||
           (text_above_number_count > 0 && 2 * text_count > row->count);
}

/* Returns the index of the first row that has a numeric cell or the modal width. */
static size_t skip_title_rows(const vt_dialect *dialect) {
    const vt_row *rows = vt_block_get_rows(&dialect->sample);
    size_t r = 0;
    while (r < count_sampled_rows(dialect) && rows[r].count != dialect->width &&
           !vt_row_has_numeric_cell(&rows[r]))
        r++;
    return r;
}

/* Records the last comment above `line`, and returns it as a row if it could be the header. */
static const vt_row *read_comment(vt_dialect *dialect, size_t line, size_t *comment_line) {
    const vt_span *spans = vt_block_get_spans(&dialect->sample);
    dialect->last_comment = vt_text_of("");
    for (size_t i = 0; i < vt_block_count_spans(&dialect->sample) && spans[i].line < line; i++) {
        dialect->last_comment =
            (vt_text){dialect->sample.bytes.data + spans[i].start, spans[i].size};
        *comment_line = spans[i].line;
    }
    dialect->last_comment = vt_text_trim(dialect->last_comment);
    vt_delimited_split_copy(&dialect->comment, dialect->last_comment, dialect->delimiter);
    const vt_row *row = vt_block_get_rows(&dialect->comment);
    return vt_block_count_rows(&dialect->comment) == 1 && row->count == dialect->width &&
                   row->count > 1 && !vt_row_has_numeric_cell(row)
               ? row
               : nullptr;
}

void vt_dialect_find_header(vt_dialect *dialect, bool named) {
    const vt_row *rows = vt_block_get_rows(&dialect->sample);
    const size_t count = vt_block_count_rows(&dialect->sample),
                 first_non_title = skip_title_rows(dialect);
    const vt_row *header = count ? find_best_text_header(dialect) : nullptr;
    if (named && header && !is_full_width_header(dialect, header))
        header = nullptr;

    size_t comment_line = 0;
    const vt_row *comment = read_comment(
        dialect, first_non_title < count ? rows[first_non_title].line : SIZE_MAX, &comment_line);
    if (!named && first_non_title < count && !(header && header->count == dialect->width)) {
        if (comment)
            header = nullptr;
        else if (is_numeric_header(&rows[first_non_title], first_non_title + 1 < count
                                                               ? &rows[first_non_title + 1]
                                                               : nullptr))
            header = &rows[first_non_title];
    }

    dialect->first_row = header ? (size_t)(header - rows) + 1 : first_non_title;
    dialect->skipped_lines = dialect->first_row ? get_last_line(&rows[dialect->first_row - 1]) : 0;
    dialect->header = header ? header : comment;
    dialect->header_kind = header ? VT_HEADER_ROW : comment ? VT_HEADER_COMMENT : VT_HEADER_NONE;
    dialect->header_line = header                    ? header->line
                           : comment                 ? comment_line
                           : first_non_title < count ? rows[first_non_title].line
                                                     : 1;
}

/* The table structure that a delimiter produces, most plausible first. */
typedef enum { WITH_HEADER, WITHOUT_HEADER, ONE_COLUMN, PROSE } structure_rank;

static structure_rank rank_structure(const vt_dialect *dialect) {
    const vt_row *rows = vt_block_get_rows(&dialect->sample);
    bool data = false;
    for (size_t r = dialect->first_row; r < count_sampled_rows(dialect) && !data; r++)
        data = vt_row_has_numeric_cell(&rows[r]);
    if (dialect->width <= 1)
        return ONE_COLUMN;
    /* A row after skipped lines counts as a header only if numeric rows follow it. */
    if (dialect->header && dialect->header->count == dialect->width &&
        (data || dialect->first_row <= 1))
        return WITH_HEADER;
    return data || dialect->delimiter != ' ' ? WITHOUT_HEADER : PROSE;
}

/* Returns rank + p / (p + 1), where p counts text cells and irregular rows; lower is better. A
 * wrong delimiter gives unequal row widths and joins numbers into text cells. */
static double compute_delimiter_penalty(const vt_dialect *dialect) {
    constexpr size_t IRREGULAR_ROW_PENALTY = 2; /* in text cells */
    const vt_row *rows = vt_block_get_rows(&dialect->sample);
    size_t penalty =
        IRREGULAR_ROW_PENALTY *
        (vt_min_size(dialect->sample.invalid_line_count, MAX_SAMPLED_ROWS) + dialect->first_row);
    for (size_t r = dialect->first_row; r < count_sampled_rows(dialect); r++)
        penalty += count_text_cells(&rows[r]) +
                   (rows[r].count == dialect->width ? 0 : IRREGULAR_ROW_PENALTY);
    return rank_structure(dialect) + (double)penalty / (double)(penalty + 1);
}

/* Semicolons imply decimal commas. Other delimiters require an unambiguous number such as "12,5"
 * and no number with a decimal point. */
static void find_decimal_mark(vt_dialect *dialect) {
    const vt_row *rows = vt_block_get_rows(&dialect->sample);
    bool commas = false, unambiguous_commas = false, points = false;
    for (size_t r = dialect->first_row; r < count_sampled_rows(dialect); r++) {
        for (size_t c = 0; c < rows[r].count; c++) {
            const vt_text cell = rows[r].cells[c];
            const bool comma = memchr(cell.data, ',', cell.size) && !is_text_cell(cell);
            commas |= comma;
            unambiguous_commas |= comma && !vt_may_have_thousands_separator(cell, ',');
            points = points || (memchr(cell.data, '.', cell.size) && !is_text_cell(cell));
        }
    }
    dialect->decimal_comma = dialect->delimiter == ';' || (unambiguous_commas && !points);
    dialect->commas_seen = dialect->decimal_comma && commas;
}

static vt_dialect evaluate_delimiter(vt_text text, char delimiter, bool named) {
    vt_dialect dialect = {.delimiter = delimiter};
    vt_delimited_split_copy(&dialect.sample, text, delimiter);
    dialect.width = find_modal_width(&dialect);
    vt_dialect_find_header(&dialect, named);
    return dialect;
}

void vt_dialect_detect(vt_dialect *dialect, vt_text text, char delimiter, bool named) {
    *dialect = evaluate_delimiter(text, (char)(delimiter ? delimiter : ','), named);
    for (const char *other = delimiter ? "" : "\t; "; *other; other++) {
        if (!memchr(text.data, *other, text.size) &&
            !(*other == ' ' && memchr(text.data, '\t', text.size)))
            continue;
        vt_dialect candidate = evaluate_delimiter(text, *other, named);
        const bool better = candidate.width > 1 && compute_delimiter_penalty(&candidate) <
                                                       compute_delimiter_penalty(dialect);
        vt_dialect_free(better ? dialect : &candidate);
        if (better)
            *dialect = candidate;
    }
    find_decimal_mark(dialect);
}

void vt_dialect_free(vt_dialect *dialect) {
    vt_block_free(&dialect->sample);
    vt_block_free(&dialect->comment);
    *dialect = (vt_dialect){};
}
