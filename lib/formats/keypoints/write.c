#include "formats/keypoints/write.h"

#include <math.h>

void vt_keypoints_add_text_headers(vt_writer *writer, const vt_keypoints *table) {
    for (size_t column = 0; column < table->text_columns; column++)
        vt_writer_column(writer, "%s", table->text_names[column]);
}

void vt_put_keypoint_texts(vt_rows *rows, const vt_keypoints *table, size_t row) {
    vt_put_string(rows, vt_keypoints_id(table, row));
    for (size_t column = 1; column < table->text_columns; column++)
        vt_put_cell(rows, vt_text_of(vt_keypoints_text(table, row, column)));
}

void vt_keypoints_add_point_headers(vt_writer *writer, const vt_keypoints *table, size_t dimensions,
                                    bool scores) {
    for (size_t point = 0; point < table->points; point++) {
        for (size_t axis = 0; axis < dimensions; axis++)
            vt_writer_column(writer, "%s_%c", table->names[point], "xyz"[axis]);
        if (scores)
            vt_writer_column(writer, "%s_score", table->names[point]);
    }
}

void vt_put_points(vt_rows *rows, const double *coordinates, const double *scores, size_t points,
                   size_t dimensions) {
    if (!scores) {
        vt_put_numbers(rows, coordinates, points * dimensions);
        return;
    }
    for (size_t point = 0; point < points; point++) {
        const double *position = coordinates + point * dimensions;
        vt_put_numbers(rows, position, dimensions);
        vt_put_number(rows, isnan(position[0]) ? NAN : scores[point]);
    }
}

static void put_row(const void *context, size_t row, vt_rows *rows) {
    const vt_keypoints row_view = vt_keypoints_slice(context, row, 1);
    vt_put_keypoint_texts(rows, &row_view, 0);
    vt_put_points(rows, row_view.coordinates, row_view.weights, row_view.points,
                  row_view.dimensions);
    vt_end_row(rows);
}

bool vt_keypoints_write(const vt_keypoints *table, const vt_destination *destination,
                        vt_error *error) {
    vt_writer *writer = vt_writer_open(destination, error);
    if (!writer)
        return false;
    vt_keypoints_add_text_headers(writer, table);
    vt_keypoints_add_point_headers(writer, table, table->dimensions, table->weights != nullptr);
    vt_writer_begin(writer);
    return vt_writer_close(writer, vt_writer_generate(writer, table->rows, put_row, table, error),
                           error);
}
