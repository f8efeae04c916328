/* The state behind a vt_table, which table.c sets up and table_read.c advances. */
#ifndef VT_IO_TABLE_READER_H
#define VT_IO_TABLE_READER_H

#include "io/table/table_file.h"

struct vt_reader {
    vt_source source;
    size_t opened_count;    /* files of `source` opened so far */
    vt_table_file *files;   /* every file opened, newest first: rows point into them */
    vt_table_file *current; /* the one being read; nullptr between files */
    vt_pool pool;
    vt_index names;        /* folded, numbered as the columns are */
    bool *is_numeric_only; /* by column: see vt_table_set_numeric_only */

    vt_block block;  /* for vt_table_next */
    size_t next_row; /* in it */
    bool failed;     /* `error` occurred after the rows of `block` */
    vt_error error;

    vt_buffer loaded_blocks; /* vt_block */
    vt_buffer loaded_rows;   /* vt_row */
};

/* Opens the next file that is not empty, if there is one, as `current`. */
[[nodiscard]] bool vt_reader_open_next(vt_table *table, vt_error *error);

static inline bool vt_reader_is_at_end(const struct vt_reader *reader) {
    return !reader->current && reader->opened_count >= vt_max_size(reader->source.path_count, 1);
}

#endif
