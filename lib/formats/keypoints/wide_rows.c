/* Parses a batch of a wide table into a vt_keypoints that lives in the batch's scratch buffer and
 * borrows its texts from the batch's cells. */
#include "formats/keypoints/wide.h"

#include <math.h>
#include <stdio.h>

constexpr size_t ID_BYTES = 24; /* sufficient for any row number */

/* Allocates the table and its arrays contiguously in `memory`, followed by `text_bytes` bytes. */
static vt_keypoints *allocate_table(const vt_keypoints *layout, size_t rows, size_t text_bytes,
                                    vt_buffer *memory) {
    const size_t coordinates = rows * layout->points * layout->dimensions;
    const size_t weights = layout->weights ? rows * layout->points : 0;
    const size_t numbers = rows * layout->number_columns;
    const size_t texts = rows * layout->text_columns;
    vt_keypoints *table = vt_buffer_extend(
        memory, sizeof *table + (coordinates + weights + numbers) * sizeof(double) +
                    (texts + rows) * sizeof(char *) + rows * sizeof(size_t) + text_bytes);
    *table = *layout;
    table->storage = nullptr;
    table->rows = rows;
    table->coordinates = (double *)(table + 1);
    table->weights = layout->weights ? table->coordinates + coordinates : nullptr;
    table->numbers = table->coordinates + coordinates + weights;
    table->texts = (const char **)(table->numbers + numbers);
    table->files = table->texts + texts;
    table->lines = (size_t *)(table->files + rows);
    return table;
}

static char *get_text_storage(const vt_keypoints *table) {
    return (char *)(table->lines + table->rows);
}

/* An upper bound on the bytes that vt_row_get_passthrough writes for the batch. */
static size_t count_passthrough_bytes(const vt_wide_columns *wide, const vt_batch *batch) {
    size_t bytes = 0;
    for (size_t row = 0; row < batch->count && batch->rows[row].origin->decimal_comma; row++)
        for (size_t column = 1; column < wide->layout.text_columns; column++)
            bytes += batch->rows[row].cells[wide->text_columns[column]].size + 1;
    return bytes;
}

static void read_texts(const vt_wide_columns *wide, const vt_row *row, const char **texts,
                       char **text_storage) {
    texts[0] = wide->layout.generated_ids ? "" : row->cells[wide->text_columns[0]].data;
    for (size_t column = 1; column < wide->layout.text_columns; column++) {
        texts[column] = vt_row_get_passthrough(row, wide->text_columns[column], *text_storage);
        if (texts[column] == *text_storage)
            *text_storage += strlen(*text_storage) + 1;
    }
}

static bool read_numbers(const vt_wide_columns *wide, const vt_row *input, vt_keypoints *table,
                         size_t row, vt_error *error) {
    for (size_t point = 0; point < table->points; point++) {
        double position[3] = {NAN, NAN, NAN};
        double weight = 1;
        if (wide->fields[point].column[VT_X] != VT_NO_COLUMN &&
            !vt_row_parse_point(input, &wide->fields[point], table->dimensions, position, &weight,
                                error))
            return false;
        vt_keypoints_set_point(table, row, point, position, weight);
    }
    double *numbers = table->numbers + row * table->number_columns;
    for (size_t i = 0; i < table->number_columns; i++) {
        numbers[i] = NAN;
        if (table->number_found[i] &&
            !vt_row_number(input, wide->number_columns[i], &numbers[i], error))
            return false;
    }
    return true;
}

static void number_rows(vt_keypoints *table, size_t rows_before) {
    for (size_t row = 0; row < table->rows; row++) {
        char *id = get_text_storage(table) + row * ID_BYTES;
        snprintf(id, ID_BYTES, "%zu", rows_before + row + 1);
        table->texts[row * table->text_columns] = id;
    }
}

bool vt_wide_parse(const vt_wide_columns *wide, vt_batch *batch, vt_error *error) {
    const size_t id_bytes = wide->layout.generated_ids ? batch->count * ID_BYTES : 0;
    vt_keypoints *table =
        allocate_table(&wide->layout, batch->count, id_bytes + count_passthrough_bytes(wide, batch),
                       &batch->scratch);
    char *text_storage = get_text_storage(table) + id_bytes;
    for (size_t row = 0; row < batch->count; row++) {
        const vt_row *input = &batch->rows[row];
        table->files[row] = input->origin->file;
        table->lines[row] = input->line;
        read_texts(wide, input, table->texts + row * table->text_columns, &text_storage);
        if (!read_numbers(wide, input, table, row, error))
            return false;
    }
    if (table->generated_ids)
        number_rows(table, batch->first_row);
    return true;
}
