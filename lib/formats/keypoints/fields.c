#include "formats/keypoints/fields.h"

#include "core/names.h"
#include "vantage/keypoints.h"

#include <math.h>

vt_point_fields vt_make_empty_fields(void) {
    vt_point_fields fields;
    for (vt_field field = VT_X; field < VT_FIELD_COUNT; field++)
        fields.column[field] = VT_NO_COLUMN;
    return fields;
}

vt_field vt_parse_field_name(const char *word) {
    static const char *const spellings[VT_FIELD_COUNT] = {
        "x", "y", "z", "score,confidence,conf,likelihood,probability,prob",
        "visible,visibility,vis,v"};
    vt_field field = VT_X;
    while (field < VT_FIELD_COUNT && !vt_names_list_contains(spellings[field], word))
        field++;
    return field;
}

double vt_compute_point_weight(double score, double flag) {
    return flag <= 0 || isnan(score) ? vt_convert_flag_to_weight(flag) : score;
}

bool vt_row_parse_point(const vt_row *row, const vt_point_fields *fields, size_t dimensions,
                        double *position, double *weight, vt_error *error) {
    const int *column = fields->column;
    double score = NAN;
    double flag = NAN;
    if (!vt_row_numbers(row, column, dimensions, position, error) ||
        (column[VT_SCORE] != VT_NO_COLUMN &&
         !vt_row_number(row, column[VT_SCORE], &score, error)) ||
        (column[VT_VISIBLE] != VT_NO_COLUMN && !vt_row_flag(row, column[VT_VISIBLE], &flag, error)))
        return false;
    *weight = vt_compute_point_weight(score, flag);
    return true;
}

const char *vt_row_get_passthrough(const vt_row *row, int column, char *buffer) {
    const vt_text cell = row->cells[column];
    const char *comma = row->origin->decimal_comma ? strchr(cell.data, ',') : nullptr;
    double value = 0;
    if (!comma || vt_row_parse(row, column, &value) != VT_NUMBER_FINITE)
        return cell.data;
    memcpy(buffer, cell.data, cell.size + 1);
    buffer[comma - cell.data] = '.';
    return buffer;
}
