#include "io/table/plain_rows.h"

#include "io/table/byte_scanner.h"

/* Reads the cell at `start`, and returns the delimiter or line ending after it. Returns nullptr if
 * the cell is not plain. */
VT_INLINE const char *find_cell(vt_byte_scanner *scanner, const char *start, vt_text *cell) {
    const char *end = vt_scanner_find_next(scanner);
    if (end != start) {
        *cell = (vt_text){start, (size_t)(end - start)};
        return (unsigned char)start[0] > '\'' && (unsigned char)end[-1] > ' ' ? end : nullptr;
    }
    if (*start != '"') {
        *cell = (vt_text){vt_unquoted_empty_cell, 0};
        return end;
    }
    end = vt_scanner_find_next(scanner);
    *cell = (vt_text){start + 1, (size_t)(end - start) - 1};
    return *end == '"' && start[1] != '\'' && vt_scanner_find_next(scanner) == end + 1 ? end + 1
                                                                                       : nullptr;
}

/* Appends the cells of the row at `start`, and returns the start of the next row. Returns nullptr
 * if the row is not plain. */
VT_INLINE const char *find_row(vt_byte_scanner *scanner, const char *start, char delimiter,
                               vt_buffer *cells) {
    const char *end = start;
    if (*start == '\n' || *start == '\r')
        return nullptr;
    for (size_t count = 0; count < VT_MAX_COLUMNS; count++, start = end + 1) {
        end = find_cell(scanner, start, vt_buffer_extend(cells, sizeof(vt_text)));
        if (end == start && delimiter == ' ') /* a run of spaces is one delimiter */
            return nullptr;
        if (!end || *end != delimiter)
            break;
    }
    if (end && end[0] == '\r' && end[1] == '\n')
        end = vt_scanner_find_next(scanner);
    return end && *end == '\n' ? end + 1 : nullptr;
}

size_t vt_split_plain_rows(vt_block *block, vt_text rest, char delimiter, size_t line,
                           const vt_row_origin *origin) {
    vt_byte_scanner scanner = {{delimiter, '\n', '\r', '"'}, .end = rest.data + rest.size};
    vt_scanner_seek(&scanner, rest.data);
    const char *start = rest.data;
    while (start < scanner.end) {
        const size_t old_size = block->cells.size;
        const char *next = find_row(&scanner, start, delimiter, &block->cells);
        if (!next) {
            block->cells.size = old_size;
            break;
        }
        const vt_text *cells = (const vt_text *)(block->cells.data + old_size);
        const size_t count = (block->cells.size - old_size) / sizeof *cells;
        for (size_t c = 0; c < count; c++)
            if (cells[c].data != vt_unquoted_empty_cell)
                ((char *)cells[c].data)[cells[c].size] = '\0';
        *(vt_row *)vt_buffer_extend(&block->rows, sizeof(vt_row)) =
            (vt_row){.count = count, .line = line++, .origin = origin};
        start = next;
    }
    return (size_t)(start - rest.data);
}
