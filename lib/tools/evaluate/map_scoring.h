/* Scores the images of one ground truth file against every method's. */
#ifndef VT_TOOLS_EVALUATE_MAP_SCORING_H
#define VT_TOOLS_EVALUATE_MAP_SCORING_H

#include "io/image/stack.h"
#include "tools/evaluate/map_list.h"
#include "tools/evaluate/normals.h"

typedef struct {
    double *errors; /* owned; degrees, by scored pixel */
    size_t missing;
    vt_axis_correlation correlation;
    bool upsampled;
} vt_image_result;

typedef struct {
    char *name;
    size_t count;         /* scored pixels, the same for every method */
    size_t invalid_count; /* pixels with no ground truth normal */
    vt_image_result *methods;
} vt_scored_image;

/* One thread's memory. Zero-initialise before use. */
typedef struct {
    vt_stack truth, mask, *predicted;
    size_t method_count;
    vt_png_workspace png;
    vt_buffer pixels;
    vt_png_image drawing;
} vt_map_workspace;

/* Appends a vt_scored_image to `images` for each image of the file. `input` is the ground truth
 * file if it is already open, which is then taken over. */
[[nodiscard]] bool vt_score_map_files(const vt_normal_job *job, const vt_map_files *files,
                                      vt_input *input, vt_map_workspace *workspace,
                                      vt_buffer *images, vt_error *error);

void vt_scored_image_free(vt_scored_image *image, size_t method_count);
void vt_map_workspace_free(vt_map_workspace *workspace);

#endif
