/* The in-memory table of 2D keypoints or 3D shapes: a row for each image or object. */
#ifndef VT_VANTAGE_KEYPOINTS_H
#define VT_VANTAGE_KEYPOINTS_H

#include "vantage/api.h"

#include <stdbool.h>
#include <stddef.h>

VT_BEGIN_DECLS

enum { VT_KEYPOINTS_MAX_POINTS = 100000, VT_KEYPOINTS_MAX_TEXTS = 4096 };

typedef struct vt_keypoints_storage vt_keypoints_storage;

/* The table owns everything that it points to. A zeroed one is empty, and may be freed. */
typedef struct vt_keypoints {
    size_t rows;
    size_t points;
    size_t dimensions;   /* 2 for keypoints, 3 for shapes */
    const char **names;  /* points */
    double *coordinates; /* rows x points x dimensions; every coordinate of a hidden point is NaN */
    double *weights;     /* rows x points: scores, > 0 if visible and 0 if hidden; or NULL */

    /* Column 0 is always "id"; the others pass through, in the input's order. */
    size_t text_columns;
    const char **text_names; /* text_columns */
    const char **texts;      /* rows x text_columns; never NULL, "" for an empty cell */
    bool generated_ids;      /* the input had no ids, so rows were numbered from 1 */

    /* The columns of vt_keypoints_source.numbers, in that order. */
    size_t number_columns;
    bool *number_found; /* number_columns: whether the input has the column */
    double *numbers;    /* rows x number_columns; NaN for an empty cell or an absent column */

    const char **files; /* rows: the source file, for messages */
    size_t *lines;      /* rows */

    vt_keypoints_storage *storage;
} vt_keypoints;

/* A table with no rows and the one text column "id". The names are copied. */
void vt_keypoints_init(vt_keypoints *table, const char *const *names, size_t points,
                       size_t dimensions);
void vt_keypoints_free(vt_keypoints *table);

/* Appends rows with every point hidden and every text empty, and returns the index of the first.
 * The arrays may move. */
size_t vt_keypoints_add_rows(vt_keypoints *table, size_t count);

/* Appends one such row, with its id, source file and line. */
size_t vt_keypoints_add_row(vt_keypoints *table, const char *id, const char *file, size_t line);

/* Sets the ids to 1, 2, ... */
void vt_keypoints_number_rows(vt_keypoints *table);

/* A view of `count` rows from `first`, which shares the table's memory and is not to be freed. */
vt_keypoints vt_keypoints_slice(const vt_keypoints *table, size_t first, size_t count);

/* Appends another table's rows, matching points and text columns by name and adding those that are
 * new. A zeroed table takes the other's dimensions; otherwise they must agree. */
void vt_keypoints_append(vt_keypoints *table, const vt_keypoints *other);

/* vt_keypoints_append, then frees `other`. A zeroed `table` takes ownership without copying. */
void vt_keypoints_absorb(vt_keypoints *table, vt_keypoints *other);

/* Makes point i a copy of the present point sources[i], or hidden where that is -1, under the name
 * names[i]. `dimensions` may be lower than the table's. */
void vt_keypoints_rearrange(vt_keypoints *table, const char *const *names, const ptrdiff_t *sources,
                            size_t points, size_t dimensions);

/* Replaces every point name with a copy of names[i]. */
void vt_keypoints_rename(vt_keypoints *table, const char *const *names);

/* Allocates weights, 1 for each visible point, unless they exist. */
void vt_keypoints_add_weights(vt_keypoints *table);

/* Frees the weights if that of every visible point is 1. */
void vt_keypoints_drop_unit_weights(vt_keypoints *table);

/* Sets a point, or hides it if a coordinate is NaN or `weight` <= 0. A NaN `weight` means 1. The
 * first weight other than 1 allocates table->weights. */
void vt_keypoints_set_point(vt_keypoints *table, size_t row, size_t point, const double *position,
                            double weight);
void vt_keypoints_hide(vt_keypoints *table, size_t row, size_t point);

/* Converts a visibility flag or score to a weight: integers above 1, such as COCO's 2, give 1. */
double vt_convert_flag_to_weight(double flag);

/* The index of the text column of that name, added with empty cells if it is new. */
size_t vt_keypoints_add_text(vt_keypoints *table, const char *name);
void vt_keypoints_remove_text(vt_keypoints *table, size_t column);

/* Sets a cell to a copy of the text, adding the column if it is new. */
void vt_keypoints_set_text(vt_keypoints *table, size_t row, const char *column, const char *text);

/* Indices by name, in any letter case and with a blank for an underscore; or -1. */
ptrdiff_t vt_keypoints_find_point(const vt_keypoints *table, const char *name);
ptrdiff_t vt_keypoints_find_text(const vt_keypoints *table, const char *name);

/* Returns the number of visible points in `row`. */
size_t vt_keypoints_count_visible_points(const vt_keypoints *table, size_t row);

/* points x dimensions */
static inline double *vt_keypoints_row(const vt_keypoints *table, size_t row) {
    return table->coordinates + row * table->points * table->dimensions;
}

static inline const char *vt_keypoints_text(const vt_keypoints *table, size_t row, size_t column) {
    return table->texts[row * table->text_columns + column];
}

static inline const char *vt_keypoints_id(const vt_keypoints *table, size_t row) {
    return vt_keypoints_text(table, row, 0);
}

VT_END_DECLS

#endif
