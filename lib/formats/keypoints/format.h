/* The list of input formats, and their detection from a file's first bytes. */
#ifndef VT_FORMATS_KEYPOINTS_FORMAT_H
#define VT_FORMATS_KEYPOINTS_FORMAT_H

#include "vantage/input.h"

/* One row per format: enumerator, --from name, description for messages, file extensions, traits.
 * The format's source file defines vt_is_<name>_file (a vt_format_detector) and
 * vt_read_<name>_file (a vt_format_reader). If several detectors match, the last row is used.
 * This is a macro so that only kp-convert references the readers, and through them libmatio and
 * libhdf5. */
#define VT_KEYPOINT_FORMATS(ROW)                                                                   \
    ROW(TABLE, table, "a keypoint table", ".csv,.tsv,.json,.jsonl", 0)                             \
    ROW(COCO, coco, "a COCO file", ".json", 0)                                                     \
    ROW(MMPOSE, mmpose, "an MMPose file", ".json", 0)                                              \
    ROW(DEEPLABCUT, deeplabcut, "a DeepLabCut file", ".csv", 0)                                    \
    ROW(SLEAP, sleap, "a SLEAP file", ".csv", 0)                                                   \
    ROW(OPENPOSE, openpose, "an OpenPose file", ".json", VT_IDS_INCLUDE_FILE)                      \
    ROW(YOLO, yolo, "a YOLO pose file", ".txt", VT_IDS_INCLUDE_FILE)                               \
    ROW(PTS, pts, "an iBUG .pts file", ".pts", VT_IDS_INCLUDE_FILE)                                \
    ROW(CUB, cub, "a CUB part file", ".txt", 0)                                                    \
    ROW(NUMPY, numpy, "a NumPy file", ".npy,.npz", VT_IDS_INCLUDE_FILE | VT_HAS_CAMERAS)           \
    ROW(HDF5, hdf5, "an HDF5 file", ".h5,.hdf5,.slp", 0)                                           \
    ROW(MATLAB, matlab, "a MATLAB file", ".mat", VT_IDS_INCLUDE_FILE | VT_HAS_CAMERAS)

enum {
    VT_IDS_INCLUDE_FILE = 1U, /* row ids contain the file name, so no "file" column is added */
    VT_HAS_CAMERAS = 2U,      /* supports --output truth */
};

#define VT_FORMAT_ENUMERATOR(id, ...) VT_FROM_##id,
typedef enum {
    VT_KEYPOINT_FORMATS(VT_FORMAT_ENUMERATOR) VT_KEYPOINT_FORMAT_COUNT
} vt_keypoint_format;

/* "table|coco|..." */
#define VT_FORMAT_ALTERNATIVE(id, name, ...) "|" #name
#define VT_KEYPOINT_FORMAT_NAMES (&VT_KEYPOINT_FORMATS(VT_FORMAT_ALTERNATIVE)[1])

constexpr size_t VT_PREFIX_LINE_COUNT = 8;

/* The start of a file, as detectors receive it. */
typedef struct {
    vt_text bytes;
    bool is_json;
    size_t line_count;                   /* 0 for JSON */
    vt_text lines[VT_PREFIX_LINE_COUNT]; /* non-empty lines, without leading blanks and quotes */
} vt_file_prefix;

typedef bool vt_format_detector(const vt_file_prefix *prefix);

#define VT_DECLARE_DETECTOR(id, name, ...) vt_format_detector vt_is_##name##_file;
VT_KEYPOINT_FORMATS(VT_DECLARE_DETECTOR)

typedef struct {
    vt_format_detector *detect;
    const char *description, *extensions;
    unsigned traits;
} vt_format_info;

extern const vt_format_info vt_keypoint_formats[VT_KEYPOINT_FORMAT_COUNT];

/* Consumes no input. Unrecognised content is VT_FROM_TABLE; CVAT's and Label Studio's own exports
 * are errors. */
[[nodiscard]] bool vt_detect_keypoint_format(vt_input *input, vt_keypoint_format *format,
                                             vt_error *error);

/* Ignores letter case. */
bool vt_has_signature(vt_text text, const char *signature);

/* Whether the prefix is JSON in which `quoted_key` has an array as its value. */
bool vt_prefix_has_json_array(const vt_file_prefix *prefix, const char *quoted_key);

/* Parses the first line as blank-separated numbers, and stores at most `capacity` of them. Returns
 * their count, or 0 unless all are finite and the first is a non-negative integer. */
size_t vt_prefix_parse_numbers(const vt_file_prefix *prefix, double *values, size_t capacity);

#endif
