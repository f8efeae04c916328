#include "formats/convert/convert.h"

#include "formats/convert/files.h"
#include "formats/convert/postprocess.h"
#include "formats/convert/readers.h"
#include "formats/convert/recordings.h"
#include "formats/keypoints/selection.h"
#include "vantage/memory.h"

#include <stdlib.h>

constexpr size_t SIGNATURE_BYTES = 16;

#define FORMAT_READER(id, name, ...) vt_read_##name##_file,
static vt_format_reader *const READERS[] = {VT_KEYPOINT_FORMATS(FORMAT_READER)};

static const char *get_display_name(const vt_listed_file *listed) {
    return strcmp(listed->path, "-") == 0 ? "stdin" : listed->path;
}

/* For an image with no objects, YOLO saves an empty file and MMPose an empty list. */
static bool is_empty_result(const char *path, vt_text start) {
    if (start.size == 0)
        return vt_has_extension(path, ".txt");
    return start.size < SIGNATURE_BYTES && vt_text_equal(vt_text_trim(start), vt_text_of("[]"));
}

static bool read_file(vt_conversion *job, vt_listed_file *listed, vt_keypoints *table,
                      vt_error *error) {
    vt_convert_file file = {.input = vt_input_open(listed->path, error),
                            .path = listed->path,
                            .stem = listed->stem,
                            .name = get_display_name(listed)};
    bool ok = file.input && (listed->format_known || job->request->source.input.columns ||
                             vt_detect_keypoint_format(file.input, &listed->format, error));
    vt_file_prefix prefix = {};
    ok = ok && vt_input_peek(file.input, SIGNATURE_BYTES, &prefix.bytes, error);
    /* --from deeplabcut and --from sleap cover those programs' HDF5 files too. */
    if (vt_is_hdf5_file(&prefix) &&
        (listed->format == VT_FROM_DEEPLABCUT || listed->format == VT_FROM_SLEAP))
        listed->format = VT_FROM_HDF5;
    if (ok && job->request->output == VT_CONVERT_TRUTH &&
        !(vt_keypoint_formats[listed->format].traits & VT_HAS_CAMERAS))
        ok = vt_fail_at(error, file.name, 0, "%s holds no cameras for --output truth",
                        vt_keypoint_formats[listed->format].description);
    if (ok && !is_empty_result(file.path, prefix.bytes))
        ok = READERS[listed->format](job, &file, table, error);
    vt_input_close(file.input);
    return ok;
}

/* Moves `part` into `table`. `input_point_count` accumulates the points of all parts. */
static bool merge_table(vt_keypoints *table, vt_keypoints *part, size_t *input_point_count,
                        const char *file, vt_error *error) {
    *input_point_count += part->rows * (part->points + 1);
    if (table->storage && table->dimensions != part->dimensions)
        return vt_fail_at(
            error, file, 0, "point dimension is %zu, expected %zu as in the preceding files%s",
            part->dimensions, table->dimensions,
            vt_min_size(part->dimensions, table->dimensions) == 1 ? " (1 denotes YOLO labels)"
                                                                  : "");
    if (!vt_check_table_size(table->rows + part->rows, vt_max_size(table->points, part->points),
                             *input_point_count, file, error))
        return false;
    vt_keypoints_absorb(table, part);
    return vt_check_table_size(table->rows, table->points, *input_point_count, file, error);
}

static bool read_files(vt_conversion *job, vt_file_list *list, vt_keypoints *table,
                       size_t *empty_file_count, vt_error *error) {
    size_t input_point_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        vt_listed_file *listed = &list->files[i];
        vt_keypoints part = {};
        job->has_multiple_files = list->count > 1;
        ok = read_file(job, listed, &part, error);
        *empty_file_count += part.rows == 0;
        if (ok)
            vt_label_recordings(job, strcmp(listed->path, "-") == 0 ? nullptr : listed->stem,
                                listed->format == VT_FROM_TABLE, &part);
        for (size_t row = 0;
             job->has_multiple_files &&
             !(vt_keypoint_formats[listed->format].traits & VT_IDS_INCLUDE_FILE) && row < part.rows;
             row++)
            vt_keypoints_set_text(&part, row, "file", listed->stem);
        ok = ok && (!part.storage ||
                    merge_table(table, &part, &input_point_count, get_display_name(listed), error));
        vt_keypoints_free(&part);
        vt_progress_report(job->request->source.progress, "reading",
                           (double)i / (double)list->count);
    }
    return ok;
}

static void report_counts(const vt_conversion *job, const vt_file_list *list,
                          size_t empty_file_count, const vt_keypoints *table) {
    const vt_convert_request *request = job->request;
    if (!request->note)
        return;
    request->note("files %zu, rows %zu, points %zu", list->count, table->rows, table->points);
    if (empty_file_count)
        request->note("files that gave no row: %zu", empty_file_count);
    if (list->skipped_file_count)
        request->note("skipped files of other formats: %zu", list->skipped_file_count);
    if (job->skipped_object_count)
        request->note("left out %s: %zu", job->skip_reason, job->skipped_object_count);
}

bool vt_convert(const vt_convert_request *request, vt_keypoints *table, vt_error *error) {
    vt_conversion job = {.request = request};
    vt_file_list list = {};
    size_t empty_file_count = 0;
    *table = (vt_keypoints){};
    bool ok = vt_list_files(request, &list, error) &&
              read_files(&job, &list, table, &empty_file_count, error);
    const char *file = list.count == 1 ? get_display_name(&list.files[0]) : nullptr;
    if (ok && table->rows == 0)
        ok = vt_fail_at(error, file, 0, "there are no %s%s",
                        request->category ? "objects of the category " : "objects",
                        request->category ? request->category : "");
    ok = ok && (table->dimensions != 1 || vt_finish_yolo(&job, table, error)) &&
         vt_finish_recordings(&job, table, error) && vt_postprocess_table(&job, file, table, error);
    if (ok)
        report_counts(&job, &list, empty_file_count, table);
    else
        vt_keypoints_free(table);

    vt_keypoints_free(&job.models);
    vt_index_free(&job.sequences);
    vt_file_list_free(&list);
    return ok;
}
