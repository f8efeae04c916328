/* Writes keypoint and shape tables, whole or as a part of wider rows. */
#ifndef VT_FORMATS_KEYPOINTS_WRITE_H
#define VT_FORMATS_KEYPOINTS_WRITE_H

#include "vantage/keypoints.h"
#include "vantage/writer.h"

/* The wide form: id, the text columns, then each point, with a score if the table has weights. */
[[nodiscard]] bool vt_keypoints_write(const vt_keypoints *table, const vt_destination *destination,
                                      vt_error *error);

/* The id and the passed-through columns. */
void vt_keypoints_add_text_headers(vt_writer *writer, const vt_keypoints *table);
void vt_put_keypoint_texts(vt_rows *rows, const vt_keypoints *table, size_t row);

/* <name>_x, <name>_y, with 3 dimensions <name>_z, and if `scores` <name>_score, for each point. */
void vt_keypoints_add_point_headers(vt_writer *writer, const vt_keypoints *table, size_t dimensions,
                                    bool scores);

/* Their cells, from points x dimensions coordinates and, unless nullptr, a score for each point. */
void vt_put_points(vt_rows *rows, const double *coordinates, const double *scores, size_t points,
                   size_t dimensions);

#endif
