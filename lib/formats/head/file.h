/* A trained head as a .npz archive. sphfit(1) lists its arrays. */
#ifndef VT_FORMATS_HEAD_FILE_H
#define VT_FORMATS_HEAD_FILE_H

#include "io/array/read.h"
#include "io/output.h"
#include "sphere/head/model.h"
#include "vantage/index.h"
#include "vantage/matrix3.h"

constexpr int VT_HEAD_FILE_VERSION = 2;
constexpr int VT_MAX_CATEGORY_BYTES = 1024;

/* Zero-initialise before use. */
typedef struct {
    vt_head head;
    vt_coding coding;    /* of the columns that it predicts; under a matrix map not the head's */
    vt_index categories; /* one with an empty name, if the table had no such column */
    vt_mat3 axes;        /* of the normals that it was trained on */
} vt_head_model;

[[nodiscard]] bool vt_head_model_write(vt_output *output, const vt_head_model *model,
                                       vt_error *error);

/* Release the model whether or not this succeeds. */
[[nodiscard]] bool vt_head_model_read(vt_array_file *file, vt_head_model *model, vt_error *error);
void vt_head_model_release(vt_head_model *model);

#endif
