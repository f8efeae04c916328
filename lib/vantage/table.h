/* The table reader: CSV, TSV, semicolons, blanks, JSON arrays of objects and JSON Lines.
 *
 * Opening finds the delimiter and the header from the first rows (vantage-tables(5) has the rules).
 * Then read the rows in one of three ways:
 *     vt_table_scan   in parallel batches and constant memory, for anything that may be large;
 *     vt_table_next   one at a time;
 *     vt_table_load   all at once.
 * Comments, titles, empty rows and repeated headers never reach the caller. Every row has exactly
 * `column_count` cells, unless the source is raw. */
#ifndef VT_VANTAGE_TABLE_H
#define VT_VANTAGE_TABLE_H

#include "vantage/api.h"
#include "vantage/error.h"
#include "vantage/input.h"
#include "vantage/number.h"
#include "vantage/progress.h"

VT_BEGIN_DECLS

enum {
    VT_MAX_COLUMNS = 1000000,
    VT_MAX_ROW_BYTES = 64 << 20,
    VT_NO_COLUMN = -1,
};

/* The source of a table. {0} is standard input. */
typedef struct {
    /* Files read one after another, with the same columns in any order. They outlive the table. */
    const char *const *paths;
    size_t path_count;
    /* The first file, if the caller has already opened it. The table takes ownership. */
    vt_input *input;
    /* "a,b,-,c" names the columns by position, in place of any header; "-" and the rest are
     * dropped. */
    const char *columns;
    /* Disables header detection and column names: each line that is not empty or a comment is a
     * row, of any width. For formats with their own layout, such as DeepLabCut's. */
    bool raw;
    /* ',', '\t', ';' or ' ' (any run of spaces and tabs); 0 to detect it. */
    char delimiter;
    const struct vt_table_adapter *adapter; /* private: a reader for other formats, or NULL */
} vt_source;

typedef struct {
    const vt_text *cells; /* unquoted, trimmed, valid UTF-8, each ending in a NUL */
    size_t count;
    size_t line; /* from 1 */
    const struct vt_row_origin *origin;
} vt_row;

typedef struct vt_row_origin {
    const char *file; /* for messages: vt_fail_at(error, row->origin->file, row->line, ...) */
    const struct vt_table *table;         /* for column names */
    bool decimal_comma;                   /* a comma is accepted as the decimal mark */
    bool commas_seen;                     /* the sampled rows contain decimal commas */
    const struct vt_store_column *stored; /* private: by column, if an adapter read the file */
} vt_row_origin;

typedef enum {
    VT_HEADER_NONE,    /* the columns are called "1", "2", ... */
    VT_HEADER_ROW,     /* a header row, or JSON keys */
    VT_HEADER_COMMENT, /* "# obj_id a e t": a comment above the data, with a word for each column */
    VT_HEADER_GIVEN,   /* vt_source.columns or vt_table_rename */
} vt_header;

/* Read-only for callers. pandas' unnamed index column is dropped if it is a row counter, and is
 * named "id" if the table has no other id. */
typedef struct vt_table {
    const char *file; /* the first file, for messages */
    vt_header header;
    size_t header_line; /* or the first row's, with no header */
    size_t column_count;
    const char **names;  /* as the file spells them */
    bool *numeric;       /* by column: whether the sampled rows have a number and no other text */
    vt_row first;        /* the first row, not yet consumed; its count is 0 if there are no rows */
    const char *comment; /* the last comment above the first row, without its '#'; or "" */
    struct vt_reader *reader;
} vt_table;

VT_NODISCARD vt_table *vt_table_open(const vt_source *source, vt_error *error);

/* One file; `columns` may be NULL. */
VT_NODISCARD vt_table *vt_table_open_path(const char *path, const char *columns, vt_error *error);

/* Accepts NULL. Invalidates all names, rows and cells. */
void vt_table_close(vt_table *table);

/* Names the file's columns by position, as vt_source.columns does, before any row is read. For a
 * caller that recognises a format from `header`, `names` and `first`. */
VT_NODISCARD bool vt_table_rename(vt_table *table, const char *columns, vt_error *error);

/* The column with this name, in any letter case, or VT_NO_COLUMN. */
int vt_table_find(const vt_table *table, const char *name);

/* Finds the columns of a list such as "qw,qx,qy,qz", with VT_NO_COLUMN for a missing one. Returns
 * whether all are present. */
bool vt_table_find_all(const vt_table *table, const char *names, int *columns);

/* As vt_table_find_all, but `error` names the first missing column. */
VT_NODISCARD bool vt_table_require(const vt_table *table, const char *names, int *columns,
                                   vt_error *error);

/* ---- Cells. These may be called from any thread. */

/* Parses a cell as a number, with the file's decimal mark. */
vt_number_kind vt_row_parse(const vt_row *row, int column, double *value);

/* A finite number, or NaN for a missing one. Text and infinities fail, with the line and column. */
VT_NODISCARD bool vt_row_number(const vt_row *row, int column, double *value, vt_error *error);
VT_NODISCARD bool vt_row_numbers(const vt_row *row, const int *columns, size_t count,
                                 double *values, vt_error *error);

/* As vt_row_number, and also true/false and yes/no as 1 and 0. */
VT_NODISCARD bool vt_row_flag(const vt_row *row, int column, double *value, vt_error *error);

/* Fails with the row's file and line. */
#define vt_row_fail(error, row, ...)                                                               \
    vt_fail_at(error, (row)->origin->file, (row)->line, __VA_ARGS__)

/* ---- Reading in parallel. */

/* Consecutive rows of one file: about 1,000, within 32 to 256 kB, and at least one. Batch
 * boundaries do not depend on the thread count. */
typedef struct {
    const vt_row *rows;
    size_t count;
    const vt_text *cells; /* all rows' cells, count x column_count */
    vt_buffer result;     /* initially empty: the output of `work` for `gather`, of any type */
    vt_buffer scratch;    /* initially empty: a workspace for `work`, also visible to `gather` */
    int thread;           /* in `work`: below omp_get_max_threads(), to pick a workspace */
    double share;         /* fraction of the input read after this batch; <= 0 if unknown */
    size_t first_row;     /* in `gather`, and in a numbered scan's `work`: rows before these */
} vt_batch;

typedef bool vt_batch_step(void *context, vt_batch *batch, vt_error *error);

typedef struct {
    vt_batch_step *work;   /* called concurrently, in any order; may be NULL */
    vt_batch_step *gather; /* called serially, in file order; may be NULL */
    void *context;
    const vt_progress *progress; /* may be NULL */
} vt_scan;

/* Reads all rows. Of several failures it reports that of the earliest batch. A table of one batch
 * starts no thread. */
VT_NODISCARD bool vt_table_scan(vt_table *table, const vt_scan *scan, vt_error *error);

/* As vt_table_scan, but `work` waits until earlier batches are split, so `first_row` is set. */
VT_NODISCARD bool vt_table_scan_numbered(vt_table *table, const vt_scan *scan, vt_error *error);

/* ---- Sequential reading. */

/* Sets `*row` to the next row, valid until the next call, or to NULL at the end:
 *     while ((ok = vt_table_next(table, &row, error)) && row) { ... } */
VT_NODISCARD bool vt_table_next(vt_table *table, const vt_row **row, vt_error *error);

/* Loads all rows, valid until the table is closed. The overhead is 16 bytes per cell. */
VT_NODISCARD bool vt_table_load(vt_table *table, const vt_row **rows, size_t *count,
                                vt_error *error);

VT_END_DECLS

#endif
