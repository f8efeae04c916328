#include "formats/poses/columns.h"

#include <criterion/criterion.h>

enum { ROWS = 21 }; /* not a multiple of the vector width */

/* Reads random angles as a table, and gives the largest distance from the scalar conversion. */
static double compute_max_distance(const char *header, const char *sequence, bool radians) {
    vt_random random = vt_random_seeded(3, 0);
    vt_euler_order order;
    cr_assert(!sequence || vt_euler_order_parse(sequence, &order));
    vt_quat expected[ROWS];
    vt_buffer text = {};
    vt_buffer_add_string(&text, header);
    for (int row = 0; row < ROWS; row++) {
        double angles[3];
        for (int k = 0; k < 3; k++) {
            angles[k] = 4 * vt_random_normal(&random);
            vt_buffer_add_char(&text, k ? ',' : '\n');
            vt_buffer_add_number(&text, angles[k] * (radians ? 1 : VT_DEGREES_PER_RADIAN));
            angles[k] *= sequence ? 1 : VT_DEGREES_PER_RADIAN;
        }
        expected[row] =
            sequence ? vt_quat_from_euler(order, angles)
                     : vt_quat_from_viewpoint((vt_viewpoint){angles[0], angles[1], angles[2]});
    }
    vt_error error = {};
    vt_table *table = vt_table_open(
        &(vt_source){.input = vt_input_from_memory("t", vt_buffer_text(&text))}, &error);
    const vt_rotation_request request = {.euler = sequence, .radians = radians};
    vt_rotation_columns columns;
    const vt_row *rows = nullptr;
    size_t count = 0;
    vt_quat actual[ROWS];
    cr_assert(table && vt_rotation_columns_find(table, &request, &columns, &error) &&
                  vt_table_load(table, &rows, &count, &error) && count == ROWS &&
                  vt_rotations_read(&columns, rows, count, actual, nullptr, &error),
              "%s", error.message);
    double worst = 0;
    for (int row = 0; row < ROWS; row++) {
        const double distance = vt_quat_angle_between(actual[row], expected[row]);
        worst = distance <= worst ? worst : distance;
        cr_assert(distance >= 0);
    }
    vt_table_close(table);
    vt_buffer_free(&text);
    return worst;
}

Test(rotation_columns, all_24_euler_sequences_match_the_scalar_conversion) {
    for (int i = 0; i < 54; i++) {
        const char *letters = i < 27 ? "xyz" : "XYZ";
        const char sequence[] = {letters[i % 3], letters[i / 3 % 3], letters[i / 9 % 3], 0};
        if (sequence[0] != sequence[1] && sequence[1] != sequence[2])
            cr_assert_lt(compute_max_distance("a,b,c", sequence, i % 2), 1e-13, "%s", sequence);
    }
}

Test(rotation_columns, viewpoints_match_the_scalar_conversion) {
    cr_assert_lt(compute_max_distance("azimuth,elevation,theta", nullptr, false), 1e-13);
    cr_assert_lt(compute_max_distance("azimuth,elevation,theta", nullptr, true), 1e-13);
}

Test(rotation_columns, matrices_within_two_percent_go_to_the_nearest_rotation) {
    vt_random random = vt_random_seeded(4, 0);
    for (int trial = 0; trial < 400; trial++) {
        const size_t rows = trial % 2 ? 3 : 2;
        vt_mat3 matrix = vt_quat_to_matrix(vt_quat_random(&random));
        for (size_t i = 0; i < 9; i++)
            matrix.m[i / 3][i % 3] =
                i / 3 < rows ? matrix.m[i / 3][i % 3] + 0.012 * vt_random_normal(&random) : 0;
        const vt_svd3 svd = vt_mat3_svd(matrix);
        vt_error error = {};
        vt_quat actual;
        const bool accepted = vt_rotation_from_entries(*matrix.m, 3 * rows, &actual, &error);
        cr_assert_eq(accepted, svd.values[0] <= 1.02 && svd.values[rows - 1] >= 0.98);
        const vt_quat nearest = vt_quat_from_matrix(vt_nearest_rotation(matrix));
        cr_assert(!accepted || vt_quat_angle_between(actual, nearest) < 1e-13);
    }
}
