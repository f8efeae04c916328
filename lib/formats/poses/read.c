/* Converts the rotation columns of rows to quaternions. */
#include "formats/poses/columns.h"

#include "linalg/lanes.h"
#include "vantage/memory.h"

static constexpr double MATRIX_TOLERANCE = 0.02; /* of each singular value */
static constexpr double ORTHOGONALITY_TOLERANCE = 4e-15;
static constexpr double MIN_INDEPENDENCE = 1e-12; /* sine of the angle between two vectors */
static constexpr vt_quat NO_ROTATION = {NAN, NAN, NAN, NAN};

/* Sets `residual` to I - M M^T, and returns its squared Frobenius norm. */
static double compute_orthogonality_residual(const vt_mat3 *matrix, vt_mat3 *residual) {
    double squared = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            residual->m[i][j] = (i == j) - vt_dot3(matrix->m[i], matrix->m[j]);
            squared += residual->m[i][j] * residual->m[i][j];
        }
    return squared;
}

static bool check_singular_values(vt_mat3 matrix, vt_error *error) {
    const vt_svd3 svd = vt_mat3_svd(matrix);
    return (svd.values[0] <= 1 + MATRIX_TOLERANCE && svd.values[2] >= 1 - MATRIX_TOLERANCE) ||
           vt_fail(error,
                   "the matrix is not a rotation: its singular values run from %.4g to %.4g, not "
                   "within 2%% of 1; divide out any scale",
                   svd.values[2], svd.values[0]);
}

/* A residual under the tolerance bounds the singular values without an SVD. The Newton-Schulz
 * iteration M += (I - M M^T) M / 2 then converges quadratically to the nearest rotation. */
bool vt_rotation_from_entries(const double *entries, size_t count, vt_quat *rotation,
                              vt_error *error) {
    vt_mat3 matrix = {};
    memcpy(matrix.m, entries, count * sizeof *entries);
    if (count == 6) {
        vt_cross3(matrix.m[0], matrix.m[1], matrix.m[2]);
        vt_normalise3(matrix.m[2]);
    }
    vt_mat3 residual;
    double squared_residual = compute_orthogonality_residual(&matrix, &residual);
    if (!(squared_residual < MATRIX_TOLERANCE * MATRIX_TOLERANCE) &&
        !check_singular_values(matrix, error))
        return false;
    if (vt_mat3_determinant(matrix) < 0)
        return vt_fail(error,
                       "the matrix is a reflection, not a rotation: its determinant is %.4g; "
                       "check for a flipped axis",
                       vt_mat3_determinant(matrix));
    while (squared_residual > ORTHOGONALITY_TOLERANCE * ORTHOGONALITY_TOLERANCE) {
        const vt_mat3 step = vt_mat3_multiply(residual, matrix);
        for (int i = 0; i < 9; i++)
            matrix.m[i / 3][i % 3] += step.m[i / 3][i % 3] / 2;
        squared_residual = compute_orthogonality_residual(&matrix, &residual);
    }
    *rotation = vt_quat_from_matrix(matrix);
    return true;
}

/* Takes any matrix of rank 2 or more to a rotation. The `count` entries are by rows, except for the
 * two columns of a 6D rotation. */
static bool project_entries(const vt_rotation_columns *columns, const double *entries, size_t count,
                            vt_quat *rotation, vt_error *error) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(entries[i]));
    /* The vectors to orthonormalise are the rows of `matrix`. */
    vt_mat3 matrix = {};
    for (size_t i = 0; i < count; i++)
        matrix.m[i / 3][i % 3] = entries[count == 9 ? i % 3 * 3 + i / 3 : i] / largest;
    bool has_rank = false;
    if (columns->orthonormalisation == VT_ORTHONORMALISE_SVD) {
        has_rank = vt_mat3_svd(matrix).values[1] > MIN_INDEPENDENCE;
        matrix = vt_nearest_rotation(matrix);
    } else {
        vt_normalise3(matrix.m[0]);
        vt_normalise3(matrix.m[1]);
        vt_cross3(matrix.m[0], matrix.m[1], matrix.m[2]);
        has_rank = vt_normalise3(matrix.m[2]) > MIN_INDEPENDENCE;
        vt_cross3(matrix.m[2], matrix.m[0], matrix.m[1]);
    }
    const bool is_camera = count == 6 && columns->kind == VT_ROTATION_MATRIX;
    *rotation = vt_quat_from_matrix(is_camera ? matrix : vt_mat3_transpose(matrix));
    return has_rank || vt_fail(error, "the vectors of the matrix are zero or parallel, and define "
                                      "no rotation; leave the cells empty for a missing value");
}

/* Whether one cell holds `size` numbers, between blanks as in BOP, or in brackets and between
 * commas. A missing cell gives NaN. */
static bool parse_packed_numbers(vt_text cell, size_t size, double *values) {
    static const char SEPARATORS[] = " \t\n,[]";
    const char *rest = cell.data;
    size_t count = 0;
    bool valid = true;
    while (valid && *(rest += strspn(rest, SEPARATORS))) {
        const vt_text token = {rest, strcspn(rest, SEPARATORS)};
        valid = count < size && vt_parse_number(token, &values[count++]) <= VT_NUMBER_MISSING;
        rest += token.size;
    }
    if (valid && vt_parse_number(cell, &(double){0}) == VT_NUMBER_MISSING)
        while (count < size)
            values[count++] = NAN;
    return valid && count == size;
}

static bool read_packed_matrix(const vt_row *row, int column, double entries[9], vt_error *error) {
    return parse_packed_numbers(row->cells[column], 9, entries) ||
           vt_row_fail(error, row, "column R must hold nine finite numbers, the matrix by rows");
}

bool vt_translation_read(const vt_translation_columns *columns, const vt_row *row,
                         double translation[3], vt_error *error) {
    if (columns->count == 1 &&
        !parse_packed_numbers(row->cells[columns->columns[0]], 3, translation))
        return vt_row_fail(error, row, "column t must hold three finite numbers");
    if (columns->count == 3 && !vt_row_numbers(row, columns->columns, 3, translation, error))
        return false;
    if (columns->count == 0 || isnan(translation[0] + translation[1] + translation[2]))
        translation[0] = translation[1] = translation[2] = NAN;
    return true;
}

static void update_extent(vt_angle_extent *extent, const double angles[3]) {
    for (int i = 0; i < 3; i++) {
        const double size = fabs(angles[i]);
        extent->largest = size > extent->largest ? size : extent->largest;
        extent->fractional = extent->fractional || size > floor(size);
    }
}

static bool read_matrix_or_vector(const vt_rotation_columns *columns, const vt_row *row,
                                  vt_quat *rotation, vt_angle_extent *extent, vt_error *error) {
    double v[VT_MAX_ROTATION_COLUMNS] = {};
    const bool packed = columns->count == 1;
    const size_t count = packed ? 9 : columns->count;
    if (!(packed ? read_packed_matrix(row, columns->columns[0], v, error)
                 : vt_row_numbers(row, columns->columns, count, v, error)))
        return false;
    *rotation = NO_ROTATION;
    for (size_t i = 0; i < count; i++)
        if (isnan(v[i]))
            return true;
    const bool is_checked = columns->kind == VT_ROTATION_MATRIX && !columns->orthonormalisation;
    if (columns->kind != VT_ROTATION_VECTOR)
        return (is_checked ? vt_rotation_from_entries(v, count, rotation, error)
                           : project_entries(columns, v, count, rotation, error)) ||
               vt_row_fail(error, row, "%s", error->message);
    update_extent(extent, v);
    *rotation = vt_quat_from_vector(v);
    return !isnan(rotation->w) ||
           vt_row_fail(error, row, "the norm of rotation vector (%g, %g, %g) overflows", v[0], v[1],
                       v[2]);
}

/* Normalising has a loop of its own, so that one row's divisions overlap the next one's. */
static bool read_quaternions(const vt_rotation_columns *columns, const vt_row *rows, size_t count,
                             vt_quat *rotations, vt_error *error) {
    for (size_t i = 0; i < count; i++) {
        double v[4];
        if (!vt_row_numbers(&rows[i], columns->columns, 4, v, error))
            return false;
        if (v[0] == 0 && v[1] == 0 && v[2] == 0 && v[3] == 0)
            return vt_row_fail(
                error, &rows[i],
                "qw,qx,qy,qz are all zero, which is not a rotation; leave the cells empty "
                "for a missing value");
        rotations[i] = (vt_quat){v[0], v[1], v[2], v[3]};
    }
    for (size_t i = 0; i < count; i++)
        rotations[i] = vt_quat_normalised(rotations[i]);
    return true;
}

/* Right-multiplies q (w, x, y, z) by a rotation about `axis`. */
VT_INLINE void rotate_lanes(vt_lanes q[4], int axis, vt_lanes half_angle) {
    vt_lanes cosine;
    vt_lanes sine;
#pragma omp simd simdlen(VT_LANES)
    for (int i = 0; i < VT_LANES; i++)
        cosine[i] = cos(half_angle[i]);
#pragma omp simd simdlen(VT_LANES)
    for (int i = 0; i < VT_LANES; i++)
        sine[i] = sin(half_angle[i]);
    vt_lanes *along = &q[1 + axis];
    vt_lanes *next = &q[1 + (axis + 1) % 3];
    vt_lanes *last = &q[1 + (axis + 2) % 3];
    const vt_lanes w = q[0];
    const vt_lanes following = *next;
    q[0] = cosine * w - sine * *along;
    *along = cosine * *along + sine * w;
    *next = cosine * following + sine * *last;
    *last = cosine * *last - sine * following;
}

/* vt_quat_from_viewpoint and vt_quat_from_euler for a row in each lane: the sines would otherwise
 * cost as much as reading the text. */
VT_CLONED static void convert_angles(const vt_rotation_columns *columns, double angles[VT_LANES][3],
                                     vt_quat rotations[VT_LANES]) {
    const double half_unit = columns->radians ? 0.5 : 0.5 / VT_DEGREES_PER_RADIAN;
    vt_lanes half[3];
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < VT_LANES; i++)
            half[k][i] = angles[i][k] * half_unit;
    vt_lanes q[4] = {};
    if (columns->kind == VT_ROTATION_VIEWPOINT) {
        q[1] = vt_splat(1);
        rotate_lanes(q, 2, half[2]);
        rotate_lanes(q, 0, half[1] - VT_PI / 4);
        rotate_lanes(q, 2, -half[0]);
    } else {
        q[0] = vt_splat(1);
        for (int step = 0; step < 3; step++) {
            const int k = columns->order.intrinsic ? step : 2 - step;
            rotate_lanes(q, columns->order.axes[k], half[k]);
        }
    }
    for (int i = 0; i < VT_LANES; i++)
        rotations[i] = (vt_quat){q[0][i], q[1][i], q[2][i], q[3][i]};
}

static bool read_angles(const vt_rotation_columns *columns, const vt_row *rows, size_t count,
                        vt_quat *rotations, vt_angle_extent *extent, vt_error *error) {
    for (size_t first = 0; first < count; first += VT_LANES) {
        const size_t used = vt_min_size(VT_LANES, count - first);
        double angles[VT_LANES][3] = {};
        for (size_t i = 0; i < used; i++) {
            if (!vt_row_numbers(&rows[first + i], columns->columns, 3, angles[i], error))
                return false;
            update_extent(extent, angles[i]);
        }
        vt_quat converted[VT_LANES];
        convert_angles(columns, angles, converted);
        memcpy(rotations + first, converted, used * sizeof *converted);
    }
    return true;
}

bool vt_rotations_read(const vt_rotation_columns *columns, const vt_row *rows, size_t count,
                       vt_quat *rotations, vt_angle_extent *extent, vt_error *error) {
    vt_angle_extent ignored = {};
    extent = extent ? extent : &ignored;
    if (columns->kind == VT_ROTATION_QUATERNION)
        return read_quaternions(columns, rows, count, rotations, error);
    if (columns->kind == VT_ROTATION_VIEWPOINT || columns->kind == VT_ROTATION_EULER)
        return read_angles(columns, rows, count, rotations, extent, error);
    for (size_t i = 0; i < count; i++)
        if (!read_matrix_or_vector(columns, &rows[i], &rotations[i], extent, error))
            return false;
    return true;
}
