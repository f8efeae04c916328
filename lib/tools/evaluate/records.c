#include "tools/evaluate/records.h"

#include <math.h>

static constexpr size_t PREFETCH_DISTANCE = 16;
/* The row count is extrapolated from this many rows, with a margin. The growth factor is limited in
 * case the first rows are unrepresentative. */
static constexpr size_t SAMPLE_ROWS = 1 << 14;
static constexpr double CAPACITY_MARGIN = 1.03;
static constexpr double MAX_GROWTH_FACTOR = 128;

typedef struct {
    const vt_record_format *format;
    const vt_records *truth; /* when reading predictions */
    vt_records *records;
    vt_join *join;
    int auxiliary_columns[VT_AUXILIARY_COUNT], flag_columns[VT_MAX_FLAGS];
    const vt_row_origin *origin; /* of the last batch stored */
} record_reader;

/* A batch's values are count x width numbers, followed by each auxiliary column in turn. */
static double *get_auxiliary_values(const record_reader *self, const vt_join_batch *batch,
                                    size_t kind) {
    return batch->values + (self->format->width + kind) * batch->count;
}

static bool parse_auxiliary_values(const record_reader *self, const vt_join_batch *batch,
                                   vt_error *error) {
    for (size_t k = 0; k < VT_AUXILIARY_COUNT; k++) {
        const char *name = self->format->auxiliary_names[k];
        double *values = get_auxiliary_values(self, batch, k);
        for (size_t i = 0; name && i < batch->count; i++) {
            if (!vt_row_number(&batch->rows[i], self->auxiliary_columns[k], &values[i], error))
                return false;
            if (isnan(values[i]) && k != VT_AUXILIARY_SCORE)
                return vt_row_fail(error, &batch->rows[i], "%s is empty", name);
        }
    }
    return true;
}

/* Replaces each class number with its label, if the format has labels. */
static bool resolve_group_labels(const vt_record_format *format, vt_join_batch *batch,
                                 vt_error *error) {
    for (size_t i = 0; format->group_labels && batch->groups && i < batch->count; i++) {
        int64_t index = 0;
        if (!vt_parse_integer(batch->groups[i], &index) ||
            (uint64_t)index >= format->group_label_count)
            return vt_row_fail(error, &batch->rows[i],
                               "class is '%s', expected 0 to %zu; name the columns with "
                               "--columns if this is not a list of labels",
                               batch->groups[i].data, format->group_label_count - 1);
        batch->groups[i] = vt_text_of(format->group_labels[index]);
    }
    return true;
}

static bool classify_rows(const record_reader *self, vt_join_batch *batch, vt_error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        bool excluded = false;
        for (size_t k = 0; k < VT_MAX_FLAGS && self->format->flags[k]; k++) {
            double flag = 0;
            if (!vt_row_flag(&batch->rows[i], self->flag_columns[k], &flag, error))
                return false;
            excluded = excluded || fabs(flag) > 0;
        }
        if (!vt_join_classify_row(self->join, batch, i, excluded,
                                  !isnan(batch->values[i * self->format->width]), error))
            return false;
    }
    return true;
}

/* Runs on any thread, and leaves a vt_join_batch in `input->result`. */
static bool parse_batch(void *context, vt_batch *input, vt_error *error) {
    const record_reader *self = context;
    const vt_record_format *format = self->format;
    vt_join_batch *batch = vt_join_prepare_batch(
        self->join, input->rows, input->count, (format->width + VT_AUXILIARY_COUNT) * input->count,
        &input->result, &input->scratch);
    if (format->auxiliary_names[VT_AUXILIARY_SCORE])
        batch->scores = get_auxiliary_values(self, batch, VT_AUXILIARY_SCORE);
    return format->parse(format->context, batch->rows, batch->count, batch->values, error) &&
           parse_auxiliary_values(self, batch, error) &&
           resolve_group_labels(format, batch, error) &&
           (self->join->role != VT_JOIN_GROUND_TRUTH || classify_rows(self, batch, error));
}

static void append_values(const record_reader *self, const vt_join_batch *batch) {
    const size_t bytes = batch->count * sizeof(double);
    vt_buffer_add(&self->records->values, batch->values, bytes * self->format->width);
    for (size_t k = 0; k < VT_AUXILIARY_COUNT; k++)
        if (self->format->auxiliary_names[k])
            vt_buffer_add(&self->records->auxiliary_values[k], get_auxiliary_values(self, batch, k),
                          bytes);
}

static void scatter_values(const record_reader *self, const vt_join_batch *batch) {
    const size_t width = self->format->width;
    const uint32_t *indices = batch->indices;
    double *values = (double *)self->records->values.data;
    for (size_t i = 0; i < batch->count; i++) {
        if (i + PREFETCH_DISTANCE < batch->count &&
            indices[i + PREFETCH_DISTANCE] != VT_INDEX_ABSENT)
            __builtin_prefetch(values + indices[i + PREFETCH_DISTANCE] * width, 1);
        if (indices[i] == VT_INDEX_ABSENT)
            continue;
        for (size_t k = 0; k < width; k++)
            values[indices[i] * width + k] = batch->values[i * width + k];
    }
}

static bool begin_file(record_reader *self, const vt_batch *input, vt_error *error) {
    vt_buffer *starts = &self->records->file_starts;
    self->origin = input->rows->origin;
    vt_buffer_add(starts, &input->first_row, sizeof input->first_row);
    if (!self->truth || !self->format->file_by_file ||
        (starts->size <= self->truth->file_starts.size &&
         memcmp(starts->data, self->truth->file_starts.data, starts->size) == 0))
        return true;
    return vt_fail_at(error, self->origin->file, 0,
                      "the %zu predictions before this file and their labels differ in length",
                      input->first_row);
}

/* Sizes the ground truth's arrays from the fraction of the file that the first batches cover.
 * Incremental growth would rehash the keys, and split the huge pages that make filling fast. */
static void reserve_capacity(const record_reader *self, const vt_batch *input) {
    const size_t count = self->join->row_count;
    if (input->first_row >= SAMPLE_ROWS || count < SAMPLE_ROWS || input->share <= 0)
        return;
    const size_t total =
        (size_t)((double)count * fmin(CAPACITY_MARGIN / input->share, MAX_GROWTH_FACTOR));
    vt_ground_truth_reserve(self->join->ground_truth, total);
    vt_buffer_reserve_rows(&self->records->values, count, total);
}

/* Runs on the batches in file order. */
static bool store_batch(void *context, vt_batch *input, vt_error *error) {
    record_reader *self = context;
    vt_join_batch *batch = (vt_join_batch *)input->result.data;
    if ((input->rows->origin != self->origin && !begin_file(self, input, error)) ||
        !vt_join_commit_batch(self->join, batch, error))
        return false;
    if (self->join->role == VT_JOIN_PREDICTIONS)
        scatter_values(self, batch);
    else
        append_values(self, batch);
    if (self->join->role == VT_JOIN_GROUND_TRUTH)
        reserve_capacity(self, input);
    return true;
}

static bool find_columns(record_reader *self, const vt_table *table, vt_error *error) {
    const vt_record_format *format = self->format;
    for (size_t k = 0; k < VT_AUXILIARY_COUNT; k++)
        if (format->auxiliary_names[k] && !vt_table_require(table, format->auxiliary_names[k],
                                                            &self->auxiliary_columns[k], error))
            return false;
    for (size_t k = 0; k < VT_MAX_FLAGS && format->flags[k]; k++)
        self->flag_columns[k] = vt_table_find(table, format->flags[k]);
    for (size_t column = 0; column < table->column_count; column++) {
        bool is_value = false;
        for (size_t k = 0; k < format->value_column_count; k++)
            is_value = is_value || format->value_columns[k] == (int)column;
        if (!is_value)
            vt_join_add_column(self->join, table->names[column], column, table->numeric[column]);
    }
    return true;
}

static int find_table_column(const void *table, const char *name) {
    return vt_table_find(table, name);
}

static bool read_records(vt_record_source source, vt_join_role role,
                         vt_ground_truth_index *ground_truth, const vt_records *truth,
                         vt_records *records, vt_error *error) {
    [[gnu::cleanup(vt_join_free)]] vt_join join = {.evaluation = source.evaluation,
                                                   .role = role,
                                                   .ground_truth = ground_truth,
                                                   .passthrough = &records->passthrough,
                                                   .file = source.table->file,
                                                   .default_key = source.format->default_key,
                                                   .default_group = source.format->default_group,
                                                   .table = source.table,
                                                   .find_column = find_table_column};
    record_reader self = {source.format, truth, records, .join = &join};
    const size_t width = source.format->width;
    const size_t joined_count = role == VT_JOIN_PREDICTIONS ? ground_truth->count : 0;
    double *values = vt_buffer_extend(&records->values, joined_count * width * sizeof *values);
    const vt_scan steps = {parse_batch, store_batch, &self, vt_get_terminal_progress()};
    if (!vt_join_begin(&join, error) || !find_columns(&self, source.table, error) ||
        !vt_table_scan(source.table, &steps, error) || !vt_join_end(&join, error))
        return false;
    for (size_t row = 0; row < joined_count; row++)
        for (size_t k = 0; !join.matched[row] && k < width; k++)
            values[row * width + k] = NAN;
    return true;
}

bool vt_records_read_truth(vt_record_source source, vt_ground_truth_index *ground_truth,
                           vt_records *truth, vt_error *error) {
    return read_records(source, VT_JOIN_GROUND_TRUTH, ground_truth, nullptr, truth, error);
}

bool vt_records_join(vt_record_source source, vt_ground_truth_index *ground_truth,
                     const vt_records *truth, vt_records *predicted, vt_error *error) {
    return read_records(source, VT_JOIN_PREDICTIONS, ground_truth, truth, predicted, error);
}

bool vt_records_read_unjoined(vt_record_source source, vt_records *predicted, vt_error *error) {
    return read_records(source, VT_JOIN_DEFERRED, nullptr, nullptr, predicted, error);
}

void vt_records_select(vt_records *records, size_t width, const uint32_t *rows, size_t count) {
    vt_select_rows(&records->values, width * sizeof(double), rows, count);
    for (size_t k = 0; k < VT_AUXILIARY_COUNT; k++)
        vt_select_rows(&records->auxiliary_values[k], sizeof(double), rows, count);
    vt_select_rows(&records->passthrough.starts, sizeof(size_t), rows, count);
}

void vt_records_free(vt_records *records) {
    vt_buffer_free(&records->values);
    for (size_t k = 0; k < VT_AUXILIARY_COUNT; k++)
        vt_buffer_free(&records->auxiliary_values[k]);
    vt_buffer_free(&records->file_starts);
    vt_passthrough_free(&records->passthrough);
}
