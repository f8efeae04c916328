/* Lines are grouped by a key: the id and every KEY_COLUMNS column present. One key may cover
 * several objects: a repeated keypoint is assigned to the key's next row. */
#include "formats/keypoints/long.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/fields.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"

#include <stdlib.h>

static constexpr char POINT_COLUMNS[] =
    "keypoint,bodypart,bodyparts,node,joint,landmark,marker,point";
static constexpr char KEY_COLUMNS[] =
    "id,category,video,video_path,camera,image,image_id,file,frame,frame_idx,track,individual,"
    "individuals,person,instance,instance_idx,object";
static constexpr uint32_t NO_ROW = UINT32_MAX;

typedef struct {
    double position[3], weight;
    size_t line;
    uint32_t key, point, file;
    uint32_t texts; /* index in reader.texts of its passthrough cells, each NUL-terminated */
} point_record;

typedef struct {
    int point_column;
    vt_point_fields fields;
    size_t dimensions;
    size_t text_count; /* columns that pass through */
    int *text_columns;
    bool *in_key; /* text_count */

    vt_index keys, files, texts;
    vt_point_name_set points;
    vt_buffer records; /* point_record */
    vt_buffer key, passthrough, cell_buffer;
} reader;

static int find_point_column(const vt_table *input) {
    const char *list = POINT_COLUMNS;
    for (vt_text name; vt_list_pop_item(&list, ',', &name);)
        for (int column = 0; column < (int)input->column_count; column++)
            if (vt_text_equal_ignore_case(name, input->names[column]))
                return column;
    return VT_NO_COLUMN;
}

bool vt_is_long_form(const vt_table *input) {
    return vt_table_find_all(input, "x,y", (int[2]){}) && find_point_column(input) != VT_NO_COLUMN;
}

static void map_columns(reader *self, const vt_table *input) {
    self->point_column = find_point_column(input);
    self->fields = vt_make_empty_fields();
    self->text_columns = vt_allocate(input->column_count, sizeof *self->text_columns);
    self->in_key = vt_allocate(input->column_count, sizeof *self->in_key);
    for (int column = 0; column < (int)input->column_count; column++) {
        const vt_field field = vt_parse_field_name(input->names[column]);
        if (field != VT_FIELD_COUNT && self->fields.column[field] == VT_NO_COLUMN) {
            self->fields.column[field] = column;
        } else if (column != self->point_column) {
            self->in_key[self->text_count] =
                vt_names_list_contains(KEY_COLUMNS, input->names[column]);
            self->text_columns[self->text_count++] = column;
        }
    }
    self->dimensions = self->fields.column[VT_Z] == VT_NO_COLUMN ? 2 : 3;
}

static bool parse_line(reader *self, const vt_row *row, vt_error *error) {
    point_record *line = vt_buffer_extend(&self->records, sizeof *line);
    const vt_text name = row->cells[self->point_column];
    if (name.size == 0)
        return vt_row_fail(error, row, "the keypoint has no name in column %d",
                           self->point_column + 1);
    line->point = vt_point_name_set_add(&self->points, name);

    self->key.size = self->passthrough.size = 0;
    for (size_t i = 0; i < self->text_count; i++) {
        const vt_text cell = row->cells[self->text_columns[i]];
        char *cell_buffer = vt_buffer_reserve(&self->cell_buffer, cell.size + 1);
        const char *text = self->in_key[i]
                               ? cell.data
                               : vt_row_get_passthrough(row, self->text_columns[i], cell_buffer);
        vt_buffer_add(&self->passthrough, text, cell.size + 1);
        if (self->in_key[i])
            vt_buffer_add(&self->key, text, cell.size + 1);
    }
    line->key = vt_index_add(&self->keys, vt_buffer_text(&self->key));
    line->texts = vt_index_add(&self->texts, vt_buffer_text(&self->passthrough));
    line->file = vt_index_add(&self->files, vt_text_of(row->origin->file));
    line->line = row->line;
    return vt_row_parse_point(row, &self->fields, self->dimensions, line->position, &line->weight,
                              error);
}

static bool parse_batch(void *context, vt_batch *batch, vt_error *error) {
    for (size_t i = 0; i < batch->count; i++)
        if (!parse_line(context, &batch->rows[i], error))
            return false;
    return true;
}

/* Returns each record's row: the next row of its key after the last that has its point. With
 * `in_blocks`, a record that follows one with the same key shares that row if possible. */
static uint32_t *assign_rows(const reader *self, size_t count, bool in_blocks, size_t *rows) {
    const point_record *records = (const point_record *)self->records.data;
    const size_t points = self->points.index.count;
    uint32_t *row_indices = vt_allocate(count, sizeof *row_indices);
    /* Links to a key's first row, and from each row to the next of its key. */
    VT_AUTO_FREE uint32_t *links = vt_resize(nullptr, self->keys.count + count, sizeof *links);
    VT_AUTO_FREE uint32_t *last_rows =
        vt_resize(nullptr, self->keys.count * points, sizeof *last_rows);
    memset(links, 0xff, (self->keys.count + count) * sizeof *links);
    memset(last_rows, 0xff, self->keys.count * points * sizeof *last_rows);
    *rows = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t *last = &last_rows[records[i].key * points + records[i].point];
        uint32_t *link = &links[*last == NO_ROW ? records[i].key : self->keys.count + *last];
        if (in_blocks && i > 0 && records[i - 1].key == records[i].key &&
            (*last == NO_ROW || *last < row_indices[i - 1]))
            link = &row_indices[i - 1];
        else if (*link == NO_ROW)
            *link = (uint32_t)(*rows)++;
        row_indices[i] = *last = *link;
    }
    return row_indices;
}

/* Creates `row` with the record's text cells, or sets `varies` for the columns that differ from it.
 */
static void merge_texts(const reader *self, const point_record *line, const size_t *targets,
                        vt_keypoints *table, size_t row, bool *varies) {
    const bool first = row == table->rows;
    if (first)
        vt_keypoints_add_row(table, "", vt_index_get_key(&self->files, line->file).data,
                             line->line);
    const char *text = vt_index_get_key(&self->texts, line->texts).data;
    for (size_t i = 0; i < self->text_count; i++, text += strlen(text) + 1) {
        const char **cell = &table->texts[row * table->text_columns + targets[i]];
        if (first)
            *cell = vt_keypoints_store_text(table, text);
        else
            varies[targets[i]] |= strcmp(*cell, text) != 0;
    }
}

static void fill_table(const reader *self, const vt_table *input, const vt_keypoints_source *source,
                       const uint32_t *row_indices, vt_keypoints *table) {
    const point_record *records = (const point_record *)self->records.data;
    VT_AUTO_FREE size_t *targets = vt_allocate(self->text_count, sizeof *targets);
    VT_AUTO_FREE bool *varies = vt_allocate(self->text_count + 1, sizeof *varies);
    for (size_t i = 0; i < self->text_count; i++)
        targets[i] = vt_keypoints_add_text(table, input->names[self->text_columns[i]]);
    for (size_t i = 0; i < self->records.size / sizeof *records; i++) {
        merge_texts(self, &records[i], targets, table, row_indices[i], varies);
        vt_keypoints_set_point(table, row_indices[i], records[i].point, records[i].position,
                               records[i].weight);
    }
    for (size_t column = table->text_columns; column-- > 1;) {
        if (varies[column] && source->warn)
            source->warn("column '%s' differs between the points of one object, and is left out",
                         table->text_names[column]);
        if (varies[column])
            vt_keypoints_remove_text(table, column);
    }
    if (vt_table_find(input, "id") == VT_NO_COLUMN)
        vt_keypoints_number_rows(table);
}

static bool build_table(reader *self, const vt_table *input, const vt_keypoints_source *source,
                        vt_keypoints *table, vt_error *error) {
    const size_t count = self->records.size / sizeof(point_record);
    if (count == 0)
        return vt_fail_at(error, input->file, 0, "there are no rows");
    if (!vt_check_table_size(self->keys.count, self->points.index.count, count, input->file, error))
        return false;
    size_t rows = 0;
    uint32_t *row_indices = assign_rows(self, count, false, &rows);
    /* If points are omitted, only line order distinguishes the objects of one key. */
    if (rows > self->keys.count && rows * self->points.index.count != count) {
        free(row_indices);
        row_indices = assign_rows(self, count, true, &rows);
    }
    const bool ok = vt_check_table_size(rows, self->points.index.count, count, input->file, error);
    if (ok) {
        vt_keypoints_init_packed(table, &self->points.strings, self->dimensions);
        fill_table(self, input, source, row_indices, table);
    }
    free(row_indices);
    return ok;
}

bool vt_long_read(vt_table *input, const vt_keypoints_source *source, vt_keypoints *table,
                  vt_error *error) {
    reader self = {};
    map_columns(&self, input);
    const vt_scan scan = {.gather = parse_batch, .context = &self, .progress = source->progress};
    const bool ok = vt_check_text_columns(self.text_count, input->file, error) &&
                    vt_table_scan(input, &scan, error) &&
                    build_table(&self, input, source, table, error);
    vt_index *indexes[] = {&self.keys, &self.files, &self.texts};
    vt_buffer *buffers[] = {&self.records, &self.key, &self.passthrough, &self.cell_buffer};
    for (size_t i = 0; i < VT_COUNT(indexes); i++)
        vt_index_free(indexes[i]);
    for (size_t i = 0; i < VT_COUNT(buffers); i++)
        vt_buffer_free(buffers[i]);
    vt_point_name_set_free(&self.points);
    free(self.text_columns);
    free(self.in_key);
    return ok;
}
