/* Finds the columns in which a table holds rotations, and reads them as quaternions. */
#ifndef VT_FORMATS_POSES_COLUMNS_H
#define VT_FORMATS_POSES_COLUMNS_H

#include "vantage/rotation.h"
#include "vantage/table.h"

typedef enum {
    VT_ROTATION_ANY,        /* whichever one kind the table has */
    VT_ROTATION_QUATERNION, /* qw,qx,qy,qz */
    VT_ROTATION_MATRIX,     /* r11..r33, a camera's r11..r23, or nine numbers in one cell, R */
    VT_ROTATION_VECTOR,     /* rx,ry,rz in radians */
    VT_ROTATION_VIEWPOINT,  /* azimuth,elevation,theta */
    VT_ROTATION_EULER,      /* any three columns, with a sequence of axes */
    VT_ROTATION_6D,         /* r11,r21,r31,r12,r22,r32: the first two columns of a matrix */
} vt_rotation_kind;

/* The names of vt_rotation_kind's values, in order. */
#define VT_ROTATION_KIND_NAMES "auto|quaternion|matrix|vector|viewpoint|euler|6d"

#define VT_MATRIX_COLUMNS "r11,r12,r13,r21,r22,r23,r31,r32,r33"
#define VT_POSE_MATRIX_COLUMNS "r11,r12,r13,tx,r21,r22,r23,ty,r31,r32,r33,tz"
#define VT_TRANSLATION_COLUMNS "tx,ty,tz"

/* How a matrix or a 6D rotation becomes a rotation. */
typedef enum {
    VT_ORTHONORMALISE_DEFAULT,      /* Gram-Schmidt for 6D; a matrix must be close to a rotation */
    VT_ORTHONORMALISE_GRAM_SCHMIDT, /* of the first two columns, or of a camera's two rows */
    VT_ORTHONORMALISE_SVD,          /* the nearest rotation in the Frobenius norm */
} vt_orthonormalisation;

#define VT_ORTHONORMALISATION_NAMES "auto|gram-schmidt|svd"

enum { VT_MAX_ROTATION_COLUMNS = 9 };

/* {} takes the one kind that the table has, with angles in degrees. */
typedef struct {
    vt_rotation_kind kind;
    const char *euler; /* "ZYX", or "ZYX:yaw,pitch,roll" to name the columns; or nullptr */
    bool radians;      /* for viewpoints and Euler angles */
    const bool
        *reserved; /* by column: those that cannot be Euler angles, such as ids; or nullptr */
} vt_rotation_request;

typedef struct {
    vt_rotation_kind kind;
    size_t count;
    int columns[VT_MAX_ROTATION_COLUMNS];
    vt_euler_order order;
    bool radians;
    vt_orthonormalisation orthonormalisation; /* the caller may set it */
} vt_rotation_columns;

typedef struct {
    size_t count; /* 3; 1 for three numbers in one cell; 0 if the table has no translation */
    int columns[3];
} vt_translation_columns;

/* The range of the angles as written, for detecting their unit. Zero-initialise before use. */
typedef struct {
    double largest;  /* in absolute value */
    bool fractional; /* some angles are not integers */
} vt_angle_extent;

static inline void vt_angle_extent_merge(vt_angle_extent *extent, vt_angle_extent other) {
    extent->largest = other.largest > extent->largest ? other.largest : extent->largest;
    extent->fractional = extent->fractional || other.fractional;
}

/* Sets `used`, by column, for every named representation of a rotation that the table has. */
void vt_rotation_columns_mark(const vt_table *table, bool *used);

/* Whether the table has all the columns of some kind other than Euler angles. */
bool vt_has_rotation_columns(const vt_table *table);

/* Returns the `count` column names of `kind`, or nullptr if it has no such set. Unnamed quaternions
 * have none, since their order varies. */
const char *vt_rotation_get_column_names(vt_rotation_kind kind, size_t count);

/* Reads the sequence of "ZYX" or "ZYX:a,b,c", and sets `*names` to the list or nullptr. */
[[nodiscard]] bool vt_euler_option_parse(const char *text, vt_euler_order *order,
                                         const char **names, vt_error *error);

/* Appends the names of the angles of a Tait-Bryan sequence, given those about x, y and z. */
void vt_euler_format_names(vt_euler_order order, const char *const by_axis[3], vt_buffer *names);

/* Finds tx,ty,tz, or a vector called t or translation. */
vt_translation_columns vt_translation_columns_find(const vt_table *table);

/* Reads a translation, which is all NaN if any of it is missing; from any thread. */
[[nodiscard]] bool vt_translation_read(const vt_translation_columns *columns, const vt_row *row,
                                       double translation[3], vt_error *error);

/* Fails if there are none, or two kinds and the request picks neither. */
[[nodiscard]] bool vt_rotation_columns_find(const vt_table *table,
                                            const vt_rotation_request *request,
                                            vt_rotation_columns *found, vt_error *error);

/* Reads `count` rows as unit quaternions of either sign, from any thread. A row with an empty or
 * NaN cell gives NaN. A zero quaternion, or a matrix that is no rotation, fails with its line.
 * `extent`, unless nullptr, is widened to cover the rows' angles. */
[[nodiscard]] bool vt_rotations_read(const vt_rotation_columns *columns, const vt_row *rows,
                                     size_t count, vt_quat *rotations, vt_angle_extent *extent,
                                     vt_error *error);

/* Takes a 3 x 3 matrix by rows (`count` 9) or a camera's two rows (6) to the nearest rotation. It
 * fails, with no file or line, unless the singular values are within 2% of 1 and the determinant
 * is positive. */
[[nodiscard]] bool vt_rotation_from_entries(const double *entries, size_t count, vt_quat *rotation,
                                            vt_error *error);

#endif
