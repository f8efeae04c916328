/* Detects that two files joined by position have their rows in different orders. */
#ifndef VT_TOOLS_EVALUATE_ROW_ORDER_H
#define VT_TOOLS_EVALUATE_ROW_ORDER_H

#include "vantage/index.h"

/* A digest of some of a file's columns. Zero-initialise before use. */
typedef struct {
    vt_index names;    /* folded */
    vt_buffer digests; /* by name */
    size_t rows;
} vt_row_order;

/* `source` is the column's position among the file's cells. */
void vt_row_order_add_column(vt_row_order *order, const char *name, size_t source);

/* Adds the next row; `cells` has all the file's columns. */
void vt_row_order_add_row(vt_row_order *order, const vt_text *cells);

/* The name of a column that has the same cells in both files but in another order, or nullptr. */
const char *vt_row_order_find_conflict(const vt_row_order *first, const vt_row_order *second);

void vt_row_order_free(vt_row_order *order);

#endif
