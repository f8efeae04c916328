/* The state behind a vt_writer, which writer.c sets up and writer_cells.c formats by. */
#ifndef VT_IO_TABLE_WRITER_STATE_H
#define VT_IO_TABLE_WRITER_STATE_H

#include "io/output.h"
#include "vantage/writer.h"

typedef struct {
    char *name;
    int decimals;
    int source;      /* the table's column that it passes through, or VT_NO_COLUMN */
    bool is_numeric; /* that column is numeric and not a label */
    vt_buffer key;   /* in JSON, all that comes before its value */
} vt_writer_field;

struct vt_writer {
    vt_output *output;
    vt_format format;
    char delimiter; /* 0 unless the format is CSV or TSV */
    bool json;      /* or JSON Lines */
    int decimals;

    vt_writer_field *fields;
    size_t field_count, field_capacity;

    vt_rows cursor; /* what vt_writer_begin returns, over `pending` */
    vt_buffer pending;
    vt_buffer buffered_cells; /* of a human-readable format, until widths are known */
    bool begun, has_rows;
    bool failed; /* flushing `pending` failed with `error` */
    vt_error error;
};

/* Writes the rows in `pending`. */
void vt_writer_flush(vt_writer *writer);

#endif
