/* Opens a file of rotations or poses in any format that the tools read, as a table. */
#ifndef VT_FORMATS_POSES_FILE_H
#define VT_FORMATS_POSES_FILE_H

#include "formats/poses/columns.h"
#include "formats/poses/layout.h"
#include "io/table/store.h"

/* How to read one file. {} finds everything from the file. */
typedef struct {
    vt_pose_layout layout;
    vt_rotation_kind kind;
    const char *euler;
    const char *array;     /* the member of an archive */
    bool radians, degrees; /* given explicitly */
} vt_pose_options;

typedef struct {
    vt_source source;
    vt_pose_options options;
    /* --columns or --from applies to both files, so an unambiguous header takes precedence. */
    bool shared_columns, shared_layout;
    bool viewpoints;           /* three unnamed numbers are azimuth, elevation and theta */
    const char *euler_names;   /* the ground truth's columns of Euler angles, or nullptr */
    const char *non_angles[2]; /* lists of columns that are not Euler angles, or nullptr */
    const char *array_option;  /* the option that sets options.array, for messages */
} vt_pose_request;

constexpr size_t VT_MAX_POSE_COLUMNS = 16;

typedef struct {
    vt_table *table; /* nullptr once closed */
    char *name;
    vt_pose_request request;
    vt_table_adapter adapter;
    vt_pool pool;

    vt_pose_layout layout;
    vt_pose_direction direction; /* as the format or the array's name declares it */
    vt_rotation_columns columns;
    vt_translation_columns translation;
    /* Rotation columns first; then, unless the file's own header names them, those of the
     * translation; then the last row of a 4 x 4 matrix. */
    int value_columns[VT_MAX_POSE_COLUMNS];
    size_t value_column_count;
    char *euler_names;       /* "a,b,c" if the rotations are Euler angles, else nullptr */
    const char *time_column; /* or nullptr */
    double seconds_per_tick;
    bool is_reconstruction;
    bool has_class_numbers; /* the column `category` holds indices into VT_PASCAL_CLASSES */
    bool columns_applied;   /* source.columns was used */
} vt_pose_file;

/* `file` must not move afterwards, and is to be freed even after a failure. */
[[nodiscard]] bool vt_pose_file_open(vt_pose_file *file, const vt_pose_request *request,
                                     vt_error *error);

/* Whether the open table has all of up to eight columns, such as "tx,ty". */
bool vt_pose_file_has_columns(const vt_pose_file *file, const char *names);

/* Closes the table and keeps its metadata. */
void vt_pose_file_close(vt_pose_file *file);
void vt_pose_file_free(vt_pose_file *file);

#endif
