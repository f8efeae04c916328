/* The pipeline of normal-eval. */
#ifndef VT_TOOLS_EVALUATE_NORMALS_H
#define VT_TOOLS_EVALUATE_NORMALS_H

#include "metrics/normal_error.h"
#include "tools/evaluate/report.h"

typedef enum { VT_RESIZE_BILINEAR, VT_RESIZE_NEAREST } vt_resizing;

typedef struct {
    vt_evaluation evaluation;
    const char *mask;  /* a file for all images, or a directory; or nullptr */
    const char *array; /* which array of a .npz file, or nullptr */
    vt_decoding decoding, truth_decoding;
    bool truth_decoding_given;
    vt_mat3 axes, truth_axes;
    vt_resizing resizing;
    const char *error_maps; /* a directory, or nullptr */
    double error_scale;     /* degrees at the end of the maps' colour scale */
} vt_normal_job;

[[nodiscard]] bool vt_evaluate_normals(const vt_normal_job *job, vt_error *error);

/* Evaluates images. `truth` is the open ground truth file, or nullptr for a directory. */
[[nodiscard]] bool vt_evaluate_normal_maps(const vt_normal_job *job, const vt_report *report,
                                           vt_input *truth, vt_error *error);

/* Reads the ground truth's or a prediction's samples with its --decode and --axes. */
vt_vector_map vt_create_normal_map(const vt_normal_job *job, vt_raster raster, bool is_truth);

/* Fails if real numbers that are to be read as vectors are colours. */
[[nodiscard]] bool vt_check_normal_decoding(const vt_normal_job *job, const vt_raster *raster,
                                            bool is_truth, const char *file, vt_error *error);

/* Warns if one method's predictions seem to have other axes than the ground truth. */
void vt_check_normal_axes(const vt_normal_job *job, size_t method,
                          const vt_axis_correlation *correlation);

#endif
