/* The table writer.
 *
 *     vt_writer *writer = vt_writer_open(&destination, error);
 *     vt_writer_columns(writer, "group,n,mean");
 *     vt_rows *rows = vt_writer_begin(writer);
 *     vt_put_string(rows, "all"), vt_put_integer(rows, n), vt_put_number(rows, mean);
 *     vt_end_row(rows);
 *     return vt_writer_close(writer, true, error);
 *
 * Many rows are formatted in parallel: by vt_writer_generate from memory, by vt_writer_filter from
 * a table as it is read, or by vt_writer_rows and vt_writer_append in any other arrangement. */
#ifndef VT_VANTAGE_WRITER_H
#define VT_VANTAGE_WRITER_H

#include "vantage/api.h"
#include "vantage/table.h"

VT_BEGIN_DECLS

typedef enum {
    VT_FORMAT_CSV,
    VT_FORMAT_JSON,
    VT_FORMAT_JSONL,
    VT_FORMAT_TABLE, /* this and the next two: rounded, aligned, buffered until close */
    VT_FORMAT_MARKDOWN,
    VT_FORMAT_LATEX,
    VT_FORMAT_TSV,
} vt_format;

/* The names of vt_format's values, in order. */
#define VT_FORMAT_NAMES "csv|json|jsonl|table|markdown|latex|tsv"

/* Returns the format for the extension .json, .jsonl, .ndjson, .md, .tex or .tsv; else CSV. */
vt_format vt_format_of_path(const char *path);

/* {0} is CSV on standard output. */
typedef struct {
    const char *path;
    vt_format format;
    bool format_given; /* by --format: the path may have any extension */
} vt_destination;

typedef struct vt_writer vt_writer;

/* A cursor that formats rows, for one thread. Its fields are private. */
typedef struct {
    const vt_writer *writer;
    vt_buffer *buffer;
    size_t column, row_start;
} vt_rows;

VT_NODISCARD vt_writer *vt_writer_open(const vt_destination *destination, vt_error *error);

/* Commits the output if `ok`, else discards it, and frees `writer`, which may be NULL. Returns
 * whether it was committed. */
VT_NODISCARD bool vt_writer_close(vt_writer *writer, bool ok, vt_error *error);

/* ---- Columns, in order, before vt_writer_begin. */

void vt_writer_column(vt_writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void vt_writer_columns(vt_writer *writer, const char *names); /* "qw,qx,qy,qz" */

/* Sets the decimals of subsequently added columns in the rounded formats. The default is 4. */
void vt_writer_decimals(vt_writer *writer, int decimals);

/* Passes through, at this position, each column c of `table` for which used[c] is false (all, if
 * `used` is NULL). Those with the name of another column of this writer are dropped. At most once.
 */
void vt_writer_pass(vt_writer *writer, const vt_table *table, const bool *used);

/* Finalises the columns and returns the writer's own cursor, which is flushed as it fills.
 * vt_writer_close reports a failed flush. */
vt_rows *vt_writer_begin(vt_writer *writer);

/* ---- Cells, one for each column in order, then vt_end_row. */

void vt_put_number(vt_rows *rows, double value); /* NaN is an empty cell, or null */
void vt_put_numbers(vt_rows *rows, const double *values, size_t count);
void vt_put_float(vt_rows *rows, float value); /* the shortest form that is exact as a float */
void vt_put_integer(vt_rows *rows, int64_t value);
void vt_put_empty(vt_rows *rows, size_t count);
void vt_put_text(vt_rows *rows, vt_text text); /* always a string in JSON: ids, groups, statuses */
void vt_put_string(vt_rows *rows, const char *string);
void vt_put_cell(vt_rows *rows, vt_text text);        /* in JSON, a number if it parses as one */
void vt_put_passed(vt_rows *rows, const vt_row *row); /* all the columns of vt_writer_pass */
void vt_end_row(vt_rows *rows);

/* ---- Many rows, after vt_writer_begin. */

/* Puts and ends the rows for item `index`: usually one. Called from many threads at once. */
typedef void vt_row_maker(const void *context, size_t index, vt_rows *rows);

/* Writes the rows of items 0 to count - 1, in order. */
VT_NODISCARD bool vt_writer_generate(vt_writer *writer, size_t count, vt_row_maker *make,
                                     const void *context, vt_error *error);

/* Puts and ends the rows for one batch. Called from many threads at once. `batch->scratch` is free
 * for its use; `batch->result` is where `rows` go. */
typedef bool vt_batch_filter(void *context, vt_batch *batch, vt_rows *rows, vt_error *error);

/* Streams `table` through `filter` to the writer, in order. `progress` may be NULL. */
VT_NODISCARD bool vt_writer_filter(vt_writer *writer, vt_table *table, vt_batch_filter *filter,
                                   void *context, const vt_progress *progress, vt_error *error);

/* Returns a cursor that appends to `buffer`, for use on any thread. */
vt_rows vt_writer_rows(const vt_writer *writer, vt_buffer *buffer);

/* Writes the complete rows in `buffer`. Calls must not be concurrent. */
VT_NODISCARD bool vt_writer_append(vt_writer *writer, const vt_buffer *buffer, vt_error *error);

VT_END_DECLS

#endif
