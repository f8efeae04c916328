/* Regroups a stream of keypoint rows into batches of whole individuals, and restores the input's
 * order in the output. Rows wait in temporary files, so memory holds one batch and an index. */
#ifndef VT_TOOLS_RECONSTRUCT_REGROUP_H
#define VT_TOOLS_RECONSTRUCT_REGROUP_H

#include "formats/keypoints/individuals.h"
#include "vantage/writer.h"

typedef struct vt_regrouper vt_regrouper;

/* `layout` and `writer` must outlive the regrouper. */
vt_regrouper *vt_regrouper_create(const vt_keypoints *layout, const vt_video_columns *columns,
                                  vt_writer *writer);
void vt_regrouper_free(vt_regrouper *self);

/* Stores the next rows of the input. `regrouper` is a vt_regrouper. */
[[nodiscard]] bool vt_regrouper_add_rows(void *regrouper, const vt_keypoints *rows,
                                         vt_error *error);

/* After the last input row: loads the next batch, in input order, into the zeroed `batch`, which
 * the caller frees. It has no rows after the last batch. */
[[nodiscard]] bool vt_regrouper_load_batch(vt_regrouper *self, vt_keypoints *batch,
                                           vt_error *error);

/* Formats the rows of the batch that was loaded last, and writes all output that is now in order.
 */
[[nodiscard]] bool vt_regrouper_write_batch(vt_regrouper *self, vt_row_maker *put_row,
                                            const void *context, vt_error *error);

/* The fraction of the rows that have been loaded. */
double vt_regrouper_get_progress(const vt_regrouper *self);

#endif
