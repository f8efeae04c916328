#include "formats/convert/postprocess.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/coordinates.h"
#include "formats/keypoints/image_size.h"
#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"

static bool fail_no_row(const vt_keypoints *table, size_t column, const char *value,
                        const char *file, vt_error *error) {
    VT_AUTO_INDEX vt_index values = {};
    for (size_t row = 0; row < table->rows; row++)
        vt_index_add(&values, vt_text_of(vt_keypoints_text(table, row, column)));
    VT_AUTO_BUFFER vt_buffer available_values = {};
    for (size_t i = 0; i < values.count && available_values.size < VT_ERROR_LENGTH; i++)
        vt_buffer_printf(&available_values, " '%s'", vt_index_get_key(&values, i).data);
    vt_fail_at(error, file, 0, "no row has the %s '%s'; there are%s", table->text_names[column],
               value, vt_buffer_string(&available_values));
    return false;
}

/* Keeps the rows that have `value` in the table's first column among `columns`. */
static bool filter_rows(vt_keypoints *table, const char *columns, const char *value,
                        const char *file, vt_error *error) {
    size_t column = 0;
    while (column < table->text_columns &&
           !vt_names_list_contains(columns, table->text_names[column]))
        column++;
    if (column == table->text_columns)
        return vt_fail_at(error, file, 0, "there is no column %s to find '%s' in", columns, value);
    vt_keypoints filtered = {};
    for (size_t row = 0; row < table->rows; row++) {
        const vt_keypoints row_view = vt_keypoints_slice(table, row, 1);
        if (vt_text_equal_ignore_case(vt_text_of(vt_keypoints_text(table, row, column)), value))
            vt_keypoints_append(&filtered, &row_view);
    }
    if (filtered.rows == 0)
        return fail_no_row(table, column, value, file, error);
    vt_keypoints_free(table);
    *table = filtered;
    return true;
}

static void hide_low_scores(vt_keypoints *table, double min_score) {
    for (size_t row = 0; table->weights && row < table->rows; row++)
        for (size_t point = 0; point < table->points; point++)
            if (table->weights[row * table->points + point] < min_score)
                vt_keypoints_hide(table, row, point);
}

bool vt_postprocess_table(const vt_conversion *job, const char *file, vt_keypoints *table,
                          vt_error *error) {
    const vt_convert_request *request = job->request;
    if ((request->category && !job->category_applied &&
         !filter_rows(table, "category", request->category, file, error)) ||
        (request->individual &&
         !filter_rows(table, "individual,track,person", request->individual, file, error)))
        return false;
    if (request->output == VT_CONVERT_TRUTH)
        return true;
    if (table->points == 0)
        return vt_fail_at(error, file, 0, "no object has %s",
                          request->output == VT_CONVERT_SHAPES ? "3D points" : "keypoints");
    vt_keypoints_source source = request->source;
    source.dimensions = request->output == VT_CONVERT_SHAPES      ? 3
                        : request->output == VT_CONVERT_KEYPOINTS ? 2
                                                                  : 0;
    hide_low_scores(table, request->min_score);
    if (source.warn && source.image_size[0] == 0 && table->dimensions == 2 &&
        vt_keypoints_are_normalised(table))
        source.warn("x and y look like fractions of the image's width and height, which distort "
                    "shapes unless it is square; --image-size WxH gives pixels");
    if (!vt_prepare_coordinates(table, &source, error) ||
        !vt_keypoints_assign_point_names(table, &source, job->skeletons, error) ||
        !vt_keypoints_apply_selection(table, &source, file, error))
        return false;
    vt_keypoints_drop_unit_weights(table);
    return true;
}
