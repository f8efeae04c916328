#include "vantage/keypoints_read.h"

#include "core/cleanup.h"
#include "formats/keypoints/coco.h"
#include "formats/keypoints/coordinates.h"
#include "formats/keypoints/format.h"
#include "formats/keypoints/image_size.h"
#include "formats/keypoints/long.h"
#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"
#include "formats/keypoints/wide.h"

#include <omp.h>
#include <stdlib.h>

constexpr size_t POINTS_PER_BATCH = 1 << 14;

struct vt_keypoints_stream {
    const vt_keypoints_source *source;
    vt_table *input;           /* an unread wide table; nullptr if the rows are already loaded */
    vt_wide_columns wide;      /* wide.layout contains the rows if they are loaded */
    vt_keypoints *destination; /* where vt_keypoints_read collects a wide table */

    vt_writer *writer;
    vt_keypoints_filter *filter;
    vt_keypoints_sink *sink;
    void *context;
    vt_placeholder_counts placeholder_counts;
};

static bool fail_needs_conversion(const vt_source *files, const char *name, const char *description,
                                  vt_error *error) {
    const char *path = files->path_count && files->paths[0] ? files->paths[0] : "-";
    const char *quote = strpbrk(path, " \t\"$&()*;<>?[]`|\\!#") ? "'" : "";
    return vt_fail_at(error, name, 0,
                      "this is %s; convert it first: kp-convert %s%s%s%s -o keypoints.csv",
                      description, quote, path, quote, files->path_count > 1 ? " ..." : "");
}

/* Takes ownership of the first input. */
static bool load_coco_files(vt_keypoints_stream *self, vt_input *input, vt_error *error) {
    const vt_source *files = &self->source->input;
    vt_keypoints *table = &self->wide.layout;
    bool ok = true;
    for (size_t next = 1; input; next++) {
        const bool last = next >= files->path_count;
        ok = vt_coco_read(input, self->source, nullptr, table, error) &&
             (!last ||
              vt_keypoints_apply_selection(table, self->source, vt_input_get_name(input), error));
        vt_input_close(input);
        input = ok && !last ? vt_input_open(files->paths[next], error) : nullptr;
        ok = ok && (last || input);
    }
    return ok;
}

/* Takes ownership of the first input. */
static bool open_table(vt_keypoints_stream *self, vt_input *first, vt_error *error) {
    const vt_keypoints_source *source = self->source;
    vt_keypoints *table = &self->wide.layout;
    vt_source files = source->input;
    files.input = first;
    self->input = vt_table_open(&files, error);
    if (!self->input)
        return false;
    if (!vt_is_long_form(self->input))
        return vt_wide_map_columns(self->input, source, &self->wide, error);
    const bool ok = vt_long_read(self->input, source, table, error) &&
                    vt_keypoints_assign_point_names(table, source, nullptr, error) &&
                    vt_keypoints_apply_selection(table, source, self->input->file, error);
    vt_table_close(self->input);
    self->input = nullptr;
    return ok;
}

static bool open_input(vt_keypoints_stream *self, vt_error *error) {
    const vt_source *files = &self->source->input;
    const char *path = files->path_count ? files->paths[0] : nullptr;
    if (!files->input && path && vt_is_directory(path))
        return fail_needs_conversion(files, path, "a directory", error);
    vt_input *input = files->input ? files->input : vt_input_open(path, error);
    vt_keypoint_format format = VT_FROM_TABLE;
    bool ok = input && (files->columns || self->source->only_tables ||
                        vt_detect_keypoint_format(input, &format, error));
    if (ok && format == VT_FROM_TABLE)
        return open_table(self, input, error);
    if (ok && format == VT_FROM_COCO)
        return load_coco_files(self, input, error);
    ok = ok && fail_needs_conversion(files, vt_input_get_name(input),
                                     vt_keypoint_formats[format].description, error);
    vt_input_close(input);
    return ok;
}

vt_keypoints_stream *vt_keypoints_open(const vt_keypoints_source *source, vt_error *error) {
    vt_keypoints_stream *self = vt_allocate(1, sizeof *self);
    self->source = source;
    if (open_input(self, error))
        return self;
    vt_keypoints_close(self);
    return nullptr;
}

const vt_keypoints *vt_keypoints_layout(const vt_keypoints_stream *stream) {
    return &stream->wide.layout;
}

void vt_keypoints_close(vt_keypoints_stream *stream) {
    if (!stream)
        return;
    vt_table_close(stream->input);
    vt_wide_free(&stream->wide);
    free(stream);
}

static bool scan_batches(vt_keypoints_stream *self, vt_batch_step *work, vt_batch_step *gather,
                         vt_error *error) {
    const vt_scan steps = {work, gather, self, self->source->progress};
    return self->wide.layout.generated_ids || self->source->requires_pixels
               ? vt_table_scan_numbered(self->input, &steps, error)
               : vt_table_scan(self->input, &steps, error);
}

static bool parse_batch(void *context, vt_batch *batch, vt_error *error) {
    const vt_keypoints_stream *self = context;
    return vt_wide_parse(&self->wide, batch, error);
}

static bool collect_batch(void *context, vt_batch *batch, vt_error *error) {
    const vt_keypoints_stream *self = context;
    (void)error;
    vt_keypoints_append(self->destination, vt_wide_get_parsed_table(batch));
    return true;
}

/* Threads read the layout while the rows are collected, so the table starts as a copy of it. */
static bool collect_rows(vt_keypoints_stream *self, vt_keypoints *table, vt_error *error) {
    const vt_keypoints *layout = &self->wide.layout;
    vt_keypoints_append(table, layout);
    if (layout->number_columns) {
        vt_keypoints_add_numbers(table, layout->number_columns);
        memcpy(table->number_found, layout->number_found, layout->number_columns * sizeof(bool));
    }
    self->destination = table;
    return scan_batches(self, parse_batch, collect_batch, error);
}

bool vt_keypoints_read(const vt_keypoints_source *source, vt_keypoints *table, vt_error *error) {
    *table = (vt_keypoints){};
    vt_keypoints_stream *self = vt_keypoints_open(source, error);
    const bool ok = self && (!self->input || collect_rows(self, table, error));
    if (ok && !self->input) {
        *table = self->wide.layout;
        self->wide.layout = (vt_keypoints){};
    }
    vt_keypoints_close(self);
    if (!ok || !vt_prepare_coordinates(table, source, error)) {
        vt_keypoints_free(table);
        return false;
    }
    vt_keypoints_drop_unit_weights(table);
    return true;
}

static bool parse_and_prepare_batch(void *context, vt_batch *batch, vt_error *error) {
    vt_keypoints_stream *self = context;
    if (!vt_wide_parse(&self->wide, batch, error))
        return false;
    vt_keypoints *table = vt_wide_get_parsed_table(batch);
    const vt_placeholder_counts placeholder_counts =
        vt_prepare_batch_coordinates(table, self->source);
    if (self->source->requires_pixels && batch->first_row == 0 &&
        !vt_keypoints_check_units(table, self->source, error))
        return false;
#pragma omp critical(vt_placeholder_counts)
    vt_placeholders_add(&self->placeholder_counts, &placeholder_counts);
    return true;
}

static bool stream_batch(void *context, vt_batch *batch, vt_error *error) {
    const vt_keypoints_stream *self = context;
    vt_rows rows = vt_writer_rows(self->writer, &batch->result);
    return parse_and_prepare_batch(context, batch, error) &&
           self->filter(self->context, vt_wide_get_parsed_table(batch), omp_get_thread_num(), &rows,
                        error);
}

static bool write_batch(void *context, vt_batch *batch, vt_error *error) {
    const vt_keypoints_stream *self = context;
    return vt_writer_append(self->writer, &batch->result, error);
}

static bool filter_loaded_rows(vt_keypoints_stream *self, vt_error *error) {
    vt_keypoints *table = &self->wide.layout;
    const size_t batch_size = 1 + POINTS_PER_BATCH / table->points;
    if (!vt_prepare_coordinates(table, self->source, error))
        return false;
    bool ok = true;
#pragma omp parallel for ordered schedule(static, 1) if (table->rows > batch_size)
    for (size_t first = 0; first < table->rows; first += batch_size) {
        vt_keypoints batch =
            vt_keypoints_slice(table, first, vt_min_size(batch_size, table->rows - first));
        VT_AUTO_BUFFER vt_buffer text = {};
        vt_rows rows = vt_writer_rows(self->writer, &text);
        vt_error batch_error = {};
        const bool filtered =
            self->filter(self->context, &batch, omp_get_thread_num(), &rows, &batch_error);
#pragma omp ordered
        if (ok && !(filtered && vt_writer_append(self->writer, &text, &batch_error))) {
            *error = batch_error;
            ok = false;
        }
    }
    return ok;
}

bool vt_keypoints_run(vt_keypoints_stream *stream, vt_writer *writer, vt_keypoints_filter *filter,
                      void *context, vt_error *error) {
    stream->writer = writer;
    stream->filter = filter;
    stream->context = context;
    if (!stream->input)
        return filter_loaded_rows(stream, error);
    const bool ok = scan_batches(stream, stream_batch, write_batch, error);
    vt_placeholders_report(&stream->placeholder_counts, stream->source);
    return ok;
}

static bool pass_batch_to_sink(void *context, vt_batch *batch, vt_error *error) {
    const vt_keypoints_stream *self = context;
    return self->sink(self->context, vt_wide_get_parsed_table(batch), error);
}

bool vt_keypoints_scan(vt_keypoints_stream *stream, vt_keypoints_sink *sink, void *context,
                       vt_error *error) {
    if (!stream->input)
        return vt_prepare_coordinates(&stream->wide.layout, stream->source, error) &&
               sink(context, &stream->wide.layout, error);
    stream->sink = sink;
    stream->context = context;
    const bool ok = scan_batches(stream, parse_and_prepare_batch, pass_batch_to_sink, error);
    vt_placeholders_report(&stream->placeholder_counts, stream->source);
    return ok;
}
