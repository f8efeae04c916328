/* Converts other tools' keypoint files to one table. */
#ifndef VT_FORMATS_CONVERT_CONVERT_H
#define VT_FORMATS_CONVERT_CONVERT_H

#include "formats/keypoints/format.h"
#include "vantage/keypoints_read.h"

typedef enum {
    VT_CONVERT_AUTO, /* keypoints, unless the file holds only 3D shapes */
    VT_CONVERT_KEYPOINTS,
    VT_CONVERT_SHAPES,
    VT_CONVERT_TRUTH, /* cameras: a table with no points, whose text columns hold them */
} vt_convert_output;
#define VT_CONVERT_OUTPUT_NAMES "auto|keypoints|shapes|truth"

typedef enum { VT_IDS_BY_NUMBER, VT_IDS_BY_BOX } vt_object_ids;

typedef struct {
    /* The input files and directories, the options for the merged table, and the warning callback.
     */
    vt_keypoints_source source;
    bool from_given;
    vt_keypoint_format from;
    vt_convert_output output;
    const char *category, *individual; /* keep only these rows; or nullptr */
    double min_score;                  /* hide points that score less */

    const char *array;  /* NumPy and MATLAB: the variable; or nullptr */
    const char *layout; /* their axes, or YOLO's "xy" or "xys"; or nullptr */
    const char *cad;    /* Pascal3D+: the CAD directory; or nullptr */
    vt_object_ids ids;  /* Pascal3D+ */

    void (*note)(const char *format, ...)
        __attribute__((format(printf, 1, 2))); /* may be nullptr */
    /* Receives a file's name before libhdf5 parses it, and nullptr afterwards. May be nullptr. */
    void (*set_crash_guard)(const char *file);
} vt_convert_request;

/* On failure the table is left empty. */
[[nodiscard]] bool vt_convert(const vt_convert_request *request, vt_keypoints *table,
                              vt_error *error);

#endif
