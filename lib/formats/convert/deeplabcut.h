/* DeepLabCut's DataFrame, whether it was saved as CSV or as HDF5. */
#ifndef VT_FORMATS_CONVERT_DEEPLABCUT_H
#define VT_FORMATS_CONVERT_DEEPLABCUT_H

#include "formats/convert/readers.h"
#include "formats/keypoints/fields.h"

/* The labels of the `count` value columns. */
typedef struct {
    size_t count;
    const char *const *individuals; /* nullptr for one animal */
    const char *const *parts, *const *coords;
    const char *file; /* for messages; outlives the reader */
    size_t line;
} vt_deeplabcut_header;

/* Starts as {}. */
typedef struct {
    const char *file;
    bool has_individuals, has_unselected;
    vt_field *column_fields; /* by column; VT_FIELD_COUNT if it is not read */
    vt_index animals;
    vt_point_fields *fields; /* animals x points */
    vt_keypoints *tables;    /* animals */
} vt_deeplabcut_reader;

[[nodiscard]] bool vt_deeplabcut_map_columns(vt_deeplabcut_reader *self,
                                             const vt_convert_request *request,
                                             const vt_deeplabcut_header *header, vt_error *error);

/* Adds a row for each animal. `label` is the frame number or the image's path. */
void vt_deeplabcut_add_image(const vt_deeplabcut_reader *self, const char *label,
                             const double *values, size_t line);

/* Moves the rows to `table`, each animal's together, and frees the reader. Call also on failure. */
void vt_deeplabcut_finish(vt_deeplabcut_reader *self, vt_conversion *job, vt_keypoints *table);

#endif
