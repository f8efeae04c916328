/* A COCO file's objects in a compact form. Private to coco.c. */
#ifndef VT_FORMATS_KEYPOINTS_COCO_PARSE_H
#define VT_FORMATS_KEYPOINTS_COCO_PARSE_H

#include "io/json.h"

typedef enum {
    VT_COCO_ID,
    VT_COCO_IMAGE,
    VT_COCO_CATEGORY,
    VT_COCO_TRACK,
    VT_COCO_SCORE,
    VT_COCO_FRAME,     /* MMPose: of a frame */
    VT_COCO_BOX_SCORE, /* MMPose */
    VT_COCO_PERSON,    /* AlphaPose: the track, or 0 without tracking */
    VT_COCO_LABEL_COUNT,
} vt_coco_label;

constexpr size_t VT_COCO_VALUES_PER_POINT = 4; /* x, y, z or NaN, and a flag or score */

typedef struct {
    vt_text json; /* while parsing */
    size_t line;
    const char *labels[VT_COCO_LABEL_COUNT]; /* "" where absent */
    size_t points;
    double *values; /* points x VT_COCO_VALUES_PER_POINT; the labels' text follows */
    bool has_depth;
    bool is_frame; /* MMPose: its instances are the objects that follow, up to the next frame */
} vt_coco_object;

typedef struct {
    cJSON *outline; /* all but the objects' contents, with numbers as strings */
    vt_coco_object *objects;
    size_t count, capacity;
} vt_coco_document;

/* `document` must be zeroed, and must be freed also on failure. */
[[nodiscard]] bool vt_coco_parse(vt_input *input, vt_coco_document *document, vt_error *error);
void vt_coco_document_free(vt_coco_document *document);

/* Returns object[key] as text, or "". Truncates 7.0 to 7 in place, so that ids compare equal. */
const char *vt_coco_get_text(const cJSON *object, const char *key);

#endif
