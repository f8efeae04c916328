/* DeepLabCut's CSV: header rows scorer, [individuals,] bodyparts and coords, then a line for each
 * image, which starts with its frame number or with its path in one cell or three. */
#include "formats/convert/deeplabcut.h"

#include "core/cleanup.h"
#include "core/names.h"

typedef struct {
    const char **individuals, **parts; /* the cells of those header rows, or nullptr */
    size_t individual_cells, part_cells;
    size_t width, label_cells; /* cell counts: of a line, and before the first point column */
    vt_deeplabcut_reader frame;
} reader;

static const char **copy_cells(const vt_row *row, size_t *count) {
    VT_AUTO_BUFFER vt_buffer strings = {};
    for (size_t i = 0; i < row->count; i++)
        vt_buffer_add(&strings, row->cells[i].data, row->cells[i].size + 1);
    const char **cells = vt_names_pack(&strings, count);
    return cells;
}

static bool parse_header(reader *self, vt_conversion *job, const vt_row *row, vt_error *error) {
    VT_AUTO_FREE const char **coords = copy_cells(row, &self->width);
    if (self->part_cells != self->width ||
        (self->individuals && self->individual_cells != self->width))
        return vt_row_fail(
            error, row, "header row coords has %zu cells, but %s has %zu", self->width,
            self->part_cells != self->width ? "bodyparts" : "individuals",
            self->part_cells != self->width ? self->part_cells : self->individual_cells);
    self->label_cells = 1;
    while (self->label_cells < self->width && !*coords[self->label_cells])
        self->label_cells++;
    const size_t first = self->label_cells;
    const vt_deeplabcut_header header = {
        .count = self->width - first,
        .individuals = self->individuals ? self->individuals + first : nullptr,
        .parts = self->parts + first,
        .coords = coords + first,
        .file = row->origin->file,
        .line = row->line};
    return vt_deeplabcut_map_columns(&self->frame, job->request, &header, error);
}

static bool read_header(reader *self, vt_conversion *job, vt_table *input, vt_error *error) {
    const vt_row *row = nullptr;
    while (vt_table_next(input, &row, error)) {
        if (!row)
            return vt_fail_at(error, input->file, 0,
                              "DeepLabCut's header rows bodyparts and coords are missing");
        if (!self->individuals && vt_text_equal_ignore_case(row->cells[0], "individuals"))
            self->individuals = copy_cells(row, &self->individual_cells);
        if (!self->parts && vt_text_equal_ignore_case(row->cells[0], "bodyparts"))
            self->parts = copy_cells(row, &self->part_cells);
        if (self->parts && vt_text_equal_ignore_case(row->cells[0], "coords"))
            return parse_header(self, job, row, error);
    }
    return false;
}

/* The line of an unlabelled image may lack some of its empty cells. */
static bool is_ragged(const reader *self, const vt_row *line) {
    bool empty = line->count > self->label_cells;
    for (size_t i = self->label_cells; empty && i < line->count; i++)
        empty = line->cells[i].size == 0;
    return line->count != self->width && !empty;
}

static bool parse_line(const reader *self, const vt_row *line, vt_buffer *label, double *values,
                       vt_error *error) {
    if (is_ragged(self, line))
        return vt_row_fail(error, line, "%zu cells, but the header has %zu", line->count,
                           self->width);
    label->size = 0;
    for (size_t i = 0; i < self->label_cells; i++) {
        vt_buffer_add_string(label, i ? "/" : "");
        vt_buffer_add_string(label, line->cells[i].data);
    }
    for (size_t i = 0; self->label_cells + i < self->width; i++) {
        const vt_field field = self->frame.column_fields[i];
        values[i] = NAN;
        if (field != VT_FIELD_COUNT && line->count == self->width &&
            !(field == VT_VISIBLE ? vt_row_flag : vt_row_number)(line, (int)(self->label_cells + i),
                                                                 &values[i], error))
            return false;
    }
    vt_deeplabcut_add_image(&self->frame, vt_buffer_string(label), values, line->line);
    return true;
}

bool vt_read_deeplabcut_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                             vt_error *error) {
    reader self = {};
    vt_table *input = vt_open_lines(file, 0, error);
    bool ok = input && read_header(&self, job, input, error);
    VT_AUTO_BUFFER vt_buffer label = {};
    VT_AUTO_FREE double *values = vt_allocate(self.width, sizeof *values);
    const vt_row *line = nullptr;
    while (ok && (ok = vt_table_next(input, &line, error)) && line)
        ok = parse_line(&self, line, &label, values, error);
    vt_deeplabcut_finish(&self.frame, job, table);
    vt_table_close(input);
    free(self.individuals);
    free(self.parts);
    return ok;
}

bool vt_is_deeplabcut_file(const vt_file_prefix *prefix) {
    bool has_scorer = false;
    for (const vt_text *line = prefix->lines; line < prefix->lines + prefix->line_count; line++) {
        if (has_scorer &&
            (vt_has_signature(*line, "bodyparts") || vt_has_signature(*line, "coords")))
            return true;
        has_scorer |= vt_has_signature(*line, "scorer");
    }
    return false;
}
