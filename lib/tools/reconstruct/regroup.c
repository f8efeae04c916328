#include "tools/reconstruct/regroup.h"

#include "core/cleanup.h"
#include "formats/keypoints/storage.h"
#include "io/array/spool.h"

#include <unistd.h>

constexpr size_t BATCH_ROW_COUNT =
    4096; /* amortises a solver's set-up; exceeded by one individual */
constexpr size_t MAX_RUN_ROW_COUNT = 64;       /* the unit of parallel formatting */
constexpr size_t FORMATTED_RUN_COUNT = 128;    /* runs whose text is in memory at once */
constexpr size_t SPOOL_MEMORY_BYTES = 2 << 20; /* less than this creates no temporary file */

/* An append-only byte sequence: `file`, followed by `tail`. */
typedef struct {
    FILE *file;
    size_t file_size;
    vt_buffer tail;
} byte_spool;

/* Consecutive input rows of one individual. */
typedef struct {
    size_t offset, size; /* bytes: in the input spool, and once formatted in the output spool */
    size_t previous;     /* index + 1 of the individual's previous run, or 0 */
    uint32_t row_count;
    bool is_formatted;
} row_run;

typedef struct {
    size_t last_run; /* index + 1 */
    size_t row_count;
} individual_runs;

struct vt_regrouper {
    const vt_keypoints *layout;
    vt_video_columns columns;
    vt_writer *writer;
    byte_spool input, output;
    bool has_weights;
    vt_index keys, file_names;
    individual_runs *individuals; /* by index in `keys` */
    row_run *runs;                /* in input order */
    size_t individual_capacity, run_count, run_capacity;
    size_t row_count, loaded_row_count, loaded_individual_count, written_run_count;
    size_t *batch_runs; /* indices into `runs`, ascending */
    size_t batch_run_count, batch_run_capacity;
    vt_buffer scratch, texts[FORMATTED_RUN_COUNT];
};

static size_t get_spool_size(const byte_spool *spool) {
    return spool->file_size + spool->tail.size;
}

/* Moves a long tail to the file. A range that is appended between two calls is never split. */
static bool spill_spool(byte_spool *spool, vt_error *error) {
    if (spool->tail.size < SPOOL_MEMORY_BYTES)
        return true;
    if (!spool->file)
        spool->file = vt_spool_open(error);
    if (!spool->file || !vt_spool_write(spool->file, spool->tail.data, spool->tail.size, error))
        return false;
    spool->file_size += spool->tail.size;
    spool->tail.size = 0;
    return fflush(spool->file) == 0 || vt_spool_fail(error);
}

/* Replaces the contents of `buffer` with the bytes of `run`. */
static bool read_run(const byte_spool *spool, const row_run *run, vt_buffer *buffer,
                     vt_error *error) {
    buffer->size = 0;
    char *bytes = vt_buffer_extend(buffer, run->size);
    if (run->offset < spool->file_size)
        return pread(fileno(spool->file), bytes, run->size, (off_t)run->offset) ==
                   (ssize_t)run->size ||
               vt_spool_fail(error);
    memcpy(bytes, spool->tail.data + (run->offset - spool->file_size), run->size);
    return true;
}

static void free_spool(byte_spool *spool) {
    if (spool->file)
        (void)fclose(spool->file);
    vt_buffer_free(&spool->tail);
}

vt_regrouper *vt_regrouper_create(const vt_keypoints *layout, const vt_video_columns *columns,
                                  vt_writer *writer) {
    vt_regrouper *self = vt_allocate(1, sizeof *self);
    self->layout = layout;
    self->columns = *columns;
    self->writer = writer;
    self->has_weights = layout->weights != nullptr;
    return self;
}

void vt_regrouper_free(vt_regrouper *self) {
    free_spool(&self->input);
    free_spool(&self->output);
    vt_index_free(&self->keys);
    vt_index_free(&self->file_names);
    free(self->individuals);
    free(self->runs);
    free(self->batch_runs);
    vt_buffer_free(&self->scratch);
    for (size_t i = 0; i < FORMATTED_RUN_COUNT; i++)
        vt_buffer_free(&self->texts[i]);
    free(self);
}

/* A record is the file index and line, the coordinates, any weights, and NUL-terminated texts. */
static void serialise_row(vt_regrouper *self, const vt_keypoints *table, size_t row,
                          size_t file_index) {
    vt_buffer *out = &self->input.tail;
    const size_t location[2] = {file_index, table->lines[row]};
    vt_buffer_add(out, location, sizeof location);
    vt_buffer_add(out, vt_keypoints_row(table, row), table->points * 2 * sizeof(double));
    if (self->has_weights)
        vt_buffer_add(out, table->weights + row * table->points, table->points * sizeof(double));
    for (size_t column = 0; column < table->text_columns; column++) {
        const char *text = vt_keypoints_text(table, row, column);
        vt_buffer_add(out, text, strlen(text) + 1);
    }
}

static void consume_bytes(const char **cursor, void *destination, size_t size) {
    memcpy(destination, *cursor, size);
    *cursor += size;
}

static void deserialise_row(const vt_regrouper *self, const char **cursor, vt_keypoints *table,
                            size_t row) {
    size_t location[2];
    consume_bytes(cursor, location, sizeof location);
    table->files[row] = vt_index_get_key(&self->file_names, location[0]).data;
    table->lines[row] = location[1];
    consume_bytes(cursor, vt_keypoints_row(table, row), table->points * 2 * sizeof(double));
    if (self->has_weights)
        consume_bytes(cursor, table->weights + row * table->points, table->points * sizeof(double));
    for (size_t column = 0; column < table->text_columns; column++) {
        table->texts[row * table->text_columns + column] = vt_keypoints_store_text(table, *cursor);
        *cursor += strlen(*cursor) + 1;
    }
}

static individual_runs *find_individual(vt_regrouper *self, const vt_keypoints *table, size_t row) {
    const size_t previous_count = self->keys.count;
    const size_t index = vt_index_add(
        &self->keys, vt_format_individual_key(&self->columns, table, row, &self->scratch));
    if (index == previous_count) {
        self->individuals = vt_reserve(self->individuals, &self->individual_capacity, index + 1,
                                       sizeof *self->individuals);
        self->individuals[index] = (individual_runs){};
    }
    return &self->individuals[index];
}

bool vt_regrouper_add_rows(void *regrouper, const vt_keypoints *rows, vt_error *error) {
    vt_regrouper *self = regrouper;
    size_t file_index = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        if (row == 0 || rows->files[row] != rows->files[row - 1])
            file_index = vt_index_add(&self->file_names,
                                      vt_text_of(rows->files[row] ? rows->files[row] : ""));
        individual_runs *individual = find_individual(self, rows, row);
        if (row == 0 || individual->last_run != self->run_count ||
            self->runs[self->run_count - 1].row_count == MAX_RUN_ROW_COUNT) {
            if (!spill_spool(&self->input, error))
                return false;
            self->runs = vt_reserve(self->runs, &self->run_capacity, self->run_count + 1,
                                    sizeof *self->runs);
            self->runs[self->run_count++] =
                (row_run){.offset = get_spool_size(&self->input), .previous = individual->last_run};
            individual->last_run = self->run_count;
        }
        serialise_row(self, rows, row, file_index);
        row_run *run = &self->runs[self->run_count - 1];
        run->size = get_spool_size(&self->input) - run->offset;
        run->row_count++;
        individual->row_count++;
    }
    self->row_count += rows->rows;
    return true;
}

static int compare_indices(const void *first, const void *second) {
    const size_t a = *(const size_t *)first;
    const size_t b = *(const size_t *)second;
    return (a > b) - (a < b);
}

/* Sets batch_runs to those of the next individuals, and returns their row count. */
static size_t select_batch_runs(vt_regrouper *self) {
    size_t row_count = 0;
    self->batch_run_count = 0;
    for (; self->loaded_individual_count < self->keys.count; self->loaded_individual_count++) {
        const individual_runs *individual = &self->individuals[self->loaded_individual_count];
        if (row_count > 0 && row_count + individual->row_count > BATCH_ROW_COUNT)
            break;
        row_count += individual->row_count;
        for (size_t run = individual->last_run; run > 0; run = self->runs[run - 1].previous) {
            self->batch_runs = vt_reserve(self->batch_runs, &self->batch_run_capacity,
                                          self->batch_run_count + 1, sizeof *self->batch_runs);
            self->batch_runs[self->batch_run_count++] = run - 1;
        }
    }
    if (row_count > 0)
        qsort(self->batch_runs, self->batch_run_count, sizeof *self->batch_runs, compare_indices);
    return row_count;
}

bool vt_regrouper_load_batch(vt_regrouper *self, vt_keypoints *batch, vt_error *error) {
    const vt_keypoints empty_layout = vt_keypoints_slice(self->layout, 0, 0);
    vt_keypoints_append(batch, &empty_layout);
    vt_keypoints_grow(batch, select_batch_runs(self));
    self->loaded_row_count += batch->rows;
    for (size_t i = 0, row = 0; i < self->batch_run_count; i++) {
        const row_run *run = &self->runs[self->batch_runs[i]];
        if (!read_run(&self->input, run, &self->scratch, error))
            return false;
        const char *cursor = self->scratch.data;
        for (size_t j = 0; j < run->row_count; j++)
            deserialise_row(self, &cursor, batch, row++);
    }
    return true;
}

/* Writes `text` if all earlier runs are written, followed by the spooled runs that are then in
 * order. Otherwise spools it. */
static bool emit_run(vt_regrouper *self, size_t index, const vt_buffer *text, vt_error *error) {
    if (index > self->written_run_count) {
        self->runs[index] = (row_run){
            .offset = get_spool_size(&self->output), .size = text->size, .is_formatted = true};
        vt_buffer_add(&self->output.tail, text->data, text->size);
        return spill_spool(&self->output, error);
    }
    bool ok = vt_writer_append(self->writer, text, error);
    while (ok && ++self->written_run_count < self->run_count &&
           self->runs[self->written_run_count].is_formatted)
        ok = read_run(&self->output, &self->runs[self->written_run_count], &self->scratch, error) &&
             vt_writer_append(self->writer, &self->scratch, error);
    return ok;
}

bool vt_regrouper_write_batch(vt_regrouper *self, vt_row_maker *put_row, const void *context,
                              vt_error *error) {
    size_t first_rows[FORMATTED_RUN_COUNT + 1] = {};
    for (size_t first = 0; first < self->batch_run_count; first += FORMATTED_RUN_COUNT) {
        const size_t *runs = self->batch_runs + first;
        const size_t count = vt_min_size(FORMATTED_RUN_COUNT, self->batch_run_count - first);
        first_rows[0] = first_rows[FORMATTED_RUN_COUNT];
        for (size_t i = 0; i < count; i++)
            first_rows[i + 1] = first_rows[i] + self->runs[runs[i]].row_count;
#pragma omp parallel for schedule(dynamic) if (first_rows[count] - first_rows[0] >                 \
                                                   MAX_RUN_ROW_COUNT)
        for (size_t i = 0; i < count; i++) {
            vt_buffer text = self->texts[i]; /* a local copy avoids false sharing */
            text.size = 0;
            vt_rows rows = vt_writer_rows(self->writer, &text);
            for (size_t row = first_rows[i]; row < first_rows[i + 1]; row++)
                put_row(context, row, &rows);
            self->texts[i] = text;
        }
        for (size_t i = 0; i < count; i++)
            if (!emit_run(self, runs[i], &self->texts[i], error))
                return false;
    }
    return true;
}

double vt_regrouper_get_progress(const vt_regrouper *self) {
    return (double)self->loaded_row_count / (double)vt_max_size(self->row_count, 1);
}
