/* Helpers shared by the readers, and the readers that wrap formats/keypoints. */
#include "formats/convert/readers.h"

#include "core/cleanup.h"
#include "core/utf8.h"
#include "formats/keypoints/coco.h"
#include "formats/keypoints/point_names.h"
#include "vantage/memory.h"

#include <math.h>

vt_table *vt_open_lines(vt_convert_file *file, char delimiter, vt_error *error) {
    const vt_source source = {.input = file->input, .raw = true, .delimiter = delimiter};
    file->input = nullptr;
    return vt_table_open(&source, error);
}

size_t vt_add_object(vt_keypoints *table, const char *stem, size_t number, const char *file,
                     size_t line) {
    VT_AUTO_FREE char *id = vt_format_text("%s-%zu", stem, number);
    const size_t row = vt_keypoints_add_row(table, id, file, line);
    return row;
}

const char *vt_add_unique_name(vt_index *names, const char *name) {
    const size_t index = names->count;
    VT_AUTO_BUFFER vt_buffer text = {};
    vt_buffer_add_string(&text, name);
    while (vt_index_add(names, vt_buffer_text(&text)) != index)
        vt_buffer_printf(&text, ".%zu", index + 1);
    return vt_index_get_key(names, index).data;
}

void vt_set_number(vt_keypoints *table, size_t row, const char *column, double value) {
    VT_AUTO_BUFFER vt_buffer text = {};
    if (!isnan(value))
        vt_buffer_add_number(&text, value);
    vt_keypoints_set_text(table, row, column, vt_buffer_string(&text));
}

bool vt_read_table_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                        vt_error *error) {
    const vt_keypoints_source *options = &job->request->source;
    const vt_keypoints_source source = {
        .input = {.input = file->input, .columns = options->input.columns},
        .only_tables = true,
        .keypoints = options->skeleton ? nullptr : options->keypoints,
        .placeholders = VT_PLACEHOLDERS_KEEP,
        .warn = options->warn,
        .progress = options->progress};
    file->input = nullptr;
    return vt_keypoints_read(&source, table, error);
}

/* Annotations have their own ids, and are frames of a video only if they have tracks. */
static void set_image_names(const char *stem, bool is_result_list, vt_keypoints *table) {
    ptrdiff_t column = vt_keypoints_find_text(table, "image");
    if (column < 0)
        column = vt_keypoints_find_text(table, "image_id");
    if (vt_keypoints_find_text(table, "frame") >= 0 ||
        (!is_result_list && vt_keypoints_find_text(table, "track") < 0))
        return;
    VT_AUTO_BUFFER vt_buffer name = {};
    for (size_t row = 0; row < table->rows; row++) {
        name.size = 0;
        vt_buffer_add_string(&name, stem);
        if (column >= 0)
            vt_buffer_printf(&name, "/%s", vt_keypoints_text(table, row, (size_t)column));
        vt_keypoints_set_text(table, row, VT_IMAGE_NAME_COLUMN, vt_buffer_string(&name));
    }
}

bool vt_read_coco_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                       vt_error *error) {
    constexpr size_t START_BYTES = 64;
    const vt_keypoints_source unnamed = {.skeleton = "none", .warn = job->request->source.warn};
    job->skeletons = VT_DETECTOR_SKELETONS;
    job->category_applied = job->needs_tracks = true;
    vt_text start;
    if (!vt_input_peek(file->input, START_BYTES, &start, error))
        return false;
    start = vt_text_trim(vt_text_strip_bom(start));
    const bool is_result_list = vt_text_has_prefix(start, "[") ||
                                memmem(start.data, start.size, "meta_info", strlen("meta_info"));
    if (!vt_coco_read(file->input, &unnamed, job->request->category, table, error))
        return false;
    set_image_names(file->stem, is_result_list, table);
    return true;
}

bool vt_read_mmpose_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                         vt_error *error) {
    return vt_read_coco_file(job, file, table, error);
}
