/* The readers of the formats that are stored in HDF5. Each is as a vt_format_reader. */
#ifndef VT_FORMATS_CONVERT_HDF5_READERS_H
#define VT_FORMATS_CONVERT_HDF5_READERS_H

#include "formats/convert/readers.h"
#include "io/hdf5/file.h"

[[nodiscard]] bool vt_read_sleap_analysis(vt_hdf5 *file, vt_keypoints *table, vt_error *error);
[[nodiscard]] bool vt_read_sleap_project(vt_conversion *job, vt_hdf5 *file, vt_keypoints *table,
                                         vt_error *error);

/* An instance of either SLEAP format. */
typedef struct {
    const char *video, *track; /* "" if unknown */
    double frame;
    size_t number; /* in its frame, from 1 */
    double score;  /* or NaN */
} vt_sleap_instance;

/* Adds the instance's row, with the id and columns of SLEAP's CSV, and returns its index. */
size_t vt_add_sleap_row(vt_keypoints *table, const vt_sleap_instance *instance, const char *file);

#endif
