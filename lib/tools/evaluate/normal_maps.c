/* normal-eval on images: files are scored in parallel, and their pixels are pooled. */
#include "tools/evaluate/map_scoring.h"

#include "core/cleanup.h"

#include <strings.h>

/* If several files fail, reports the error of the first. */
static bool score_files(const vt_normal_job *job, const vt_map_list *list, vt_input *input,
                        vt_buffer *images, vt_error *error) {
    VT_AUTO_FREE vt_buffer *by_file = vt_allocate(list->count, sizeof *by_file);
    size_t first_failure = list->count;
    size_t completed_count = 0;
#pragma omp parallel if (list->count > 1)
    {
        vt_map_workspace workspace = {};
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < list->count; i++) {
            vt_error file_error = {};
            const bool ok = i > __atomic_load_n(&first_failure, __ATOMIC_RELAXED) ||
                            vt_score_map_files(job, &list->items[i], i == 0 ? input : nullptr,
                                               &workspace, &by_file[i], &file_error);
#pragma omp critical(scored_file)
            {
                if (!ok && i < first_failure) {
                    __atomic_store_n(&first_failure, i, __ATOMIC_RELAXED);
                    *error = file_error;
                }
                vt_progress_report(vt_get_terminal_progress(), "scoring",
                                   (double)++completed_count / (double)list->count);
            }
        }
        vt_map_workspace_free(&workspace);
    }
    for (size_t i = 0; i < list->count; i++) {
        vt_buffer_add(images, by_file[i].data, by_file[i].size);
        vt_buffer_free(&by_file[i]);
    }
    return first_failure == list->count;
}

static void print_diagnostics(const vt_normal_job *job, const vt_scored_image *images,
                              size_t count) {
    size_t invalid_count = 0;
    size_t upsampled = 0;
    for (size_t method = 0; method < job->evaluation.method_count; method++) {
        vt_axis_correlation correlation = {};
        for (size_t i = 0; i < count; i++) {
            vt_axis_correlation_merge(&correlation, &images[i].methods[method].correlation);
            upsampled += images[i].methods[method].upsampled;
            invalid_count += method == 0 ? images[i].invalid_count : 0;
        }
        vt_check_normal_axes(job, method, &correlation);
    }
    vt_print_note("pooling the %s of %zu image%s", job->mask ? "masked pixels" : "pixels", count,
                  count == 1 ? "" : "s");
    if (invalid_count > 0)
        vt_print_note("excluded %zu pixels where the ground truth has no normal", invalid_count);
    if (upsampled > 0)
        vt_print_note("upsampled %zu predictions to the ground truth's size (%s)", upsampled,
                      job->resizing == VT_RESIZE_BILINEAR ? "bilinear" : "nearest");
}

static bool report_images(const vt_evaluation *evaluation, const vt_report *report,
                          const vt_scored_image *images, size_t count, vt_error *error) {
    const bool by_image = evaluation->by || evaluation->per_row;
    const size_t methods = evaluation->method_count;
    vt_scores scores = vt_scores_create(methods, 1, by_image ? count : 1, count);
    scores.has_images = true;
    scores.groups[0] = vt_scores_get_pooled_group(&scores);
    for (size_t i = 0; i < count; i++) {
        if (by_image)
            scores.groups[i] = (vt_score_group){
                vt_format_group_label(vt_text_of(images[i].name), &scores.pool), i, 1, 0};
        for (size_t method = 0; method < methods; method++) {
            const vt_image_result *result = &images[i].methods[method];
            scores.spans[method * count + i] = (vt_error_span){result->errors, images[i].count, 0};
            scores.missing[method * scores.group_count + (by_image ? i : 0)] += result->missing;
        }
    }
    const bool ok = vt_report_scores(evaluation, report, &scores, by_image, error);
    vt_scores_free(&scores);
    return ok;
}

bool vt_evaluate_normal_maps(const vt_normal_job *job, const vt_report *report, vt_input *truth,
                             vt_error *error) {
    const vt_evaluation *evaluation = &job->evaluation;
    vt_map_list list = {};
    vt_buffer scored = {};
    bool ok = (!evaluation->by || strcasecmp(evaluation->by, "image") == 0 ||
               vt_fail_usage(error, "--by is '%s', but images have no columns; give --by image",
                             evaluation->by)) &&
              vt_map_list_find(evaluation, job->mask, &list, error) &&
              (!job->error_maps || vt_map_list_prepare_directory(&list, evaluation->method_count,
                                                                 job->error_maps, error));
    if (ok)
        ok = score_files(job, &list, truth, &scored, error);
    else
        vt_input_close(truth);
    vt_scored_image *images = (vt_scored_image *)scored.data;
    const size_t count = scored.size / sizeof *images;
    if (ok)
        print_diagnostics(job, images, count);
    ok = ok && report_images(evaluation, report, images, count, error);
    for (size_t i = 0; i < count; i++)
        vt_scored_image_free(&images[i], evaluation->method_count);
    vt_buffer_free(&scored);
    vt_pool_release(&list.pool);
    return ok;
}
