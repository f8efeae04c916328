/* Assigns the rows of a keypoint table to individuals and frames, from the columns `sequence`,
 * `track` and `frame`. See vantage-reconstruction(5). */
#ifndef VT_FORMATS_KEYPOINTS_INDIVIDUALS_H
#define VT_FORMATS_KEYPOINTS_INDIVIDUALS_H

#include "vantage/em_solve.h"
#include "vantage/keypoints.h"
#include "vantage/text.h"

enum { VT_INDIVIDUAL_KEY_COLUMN_COUNT = 3 };

/* Text column indices, or -1 for an absent column. */
typedef struct {
    ptrdiff_t key[VT_INDIVIDUAL_KEY_COLUMN_COUNT]; /* the group column, sequence and track */
    ptrdiff_t frame;
    bool has_individuals; /* false if the rows are unrelated; the rest is then unused */
    bool uses_row_order;  /* an individual without frame numbers is numbered in row order */
} vt_video_columns;

/* `group_column` may be nullptr. An individual never spans two of its values. */
vt_video_columns vt_find_video_columns(const vt_keypoints *table, const char *group_column,
                                       vt_order order);

/* Replaces the contents of `buffer` with a key that is equal for the rows of one individual. */
vt_text vt_format_individual_key(const vt_video_columns *columns, const vt_keypoints *table,
                                 size_t row, vt_buffer *buffer);

/* Each array has one element per table row, or is nullptr. */
typedef struct {
    size_t *individuals; /* as in vt_observations */
    double *frames;
    /* The rows by key and frame: an order that does not depend on how videos are interleaved. */
    size_t *sorted_rows;
    /* Rows that share their key and frame with another. Each is an individual without a frame. */
    size_t duplicate_count;
} vt_individuals;

/* The arrays are allocated from `pool`. Individuals are numbered from 0 along sorted_rows. */
vt_individuals vt_assign_individuals(const vt_keypoints *table, const vt_video_columns *columns,
                                     vt_pool *pool);

#endif
