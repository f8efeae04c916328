#include "formats/poses/layout.h"

#include "formats/poses/columns.h"
#include "vantage/memory.h"

static constexpr double LAST_ROW_TOLERANCE = 1e-3;

const char *const VT_PASCAL_CLASSES[VT_PASCAL_CLASS_COUNT] = {
    "aeroplane", "bicycle",     "boat",      "bottle", "bus",   "car",
    "chair",     "diningtable", "motorbike", "sofa",   "train", "tvmonitor"};

static const struct {
    const char *name, *columns;
    size_t min_columns, max_columns;
} LAYOUTS[] = {
    [VT_POSES_TUM] = {"TUM", "timestamp,tx,ty,tz,qx,qy,qz,qw", 8, 8},
    [VT_POSES_KITTI] = {"KITTI", VT_POSE_MATRIX_COLUMNS, 12, 12},
    [VT_POSES_EUROC] = {"EuRoC", "timestamp,tx,ty,tz,qw,qx,qy,qz", 8, SIZE_MAX},
    [VT_POSES_BOP] = {"BOP", VT_BOP_KEY_COLUMNS ",score,R,t", 6, 7},
};

vt_pose_direction vt_pose_infer_direction(const char *name) {
    static const char *const WORDS[] = {
        [VT_WORLD_TO_CAMERA] = "w2c,world2cam,world_to_cam,worldtocam,cam_from_world",
        [VT_CAMERA_TO_WORLD] = "c2w,cam2world,camera2world,cam_to_world,camera_to_world,camtoworld,"
                               "world_from_cam",
        [VT_OBJECT_TO_CAMERA] = "m2c,obj2cam,object_to_cam"};
    for (vt_pose_direction direction = VT_WORLD_TO_CAMERA; direction < VT_COUNT(WORDS);
         direction++) {
        const char *rest = WORDS[direction];
        for (vt_text word; vt_list_pop_item(&rest, ',', &word);)
            if (memmem(name, strlen(name), word.data, word.size))
                return direction;
    }
    return VT_DIRECTION_UNKNOWN;
}

bool vt_pose_check_last_row(const double row[4], vt_error *error) {
    const double deviation = fabs(row[0]) + fabs(row[1]) + fabs(row[2]) + fabs(row[3] - 1);
    return !(deviation > LAST_ROW_TOLERANCE) ||
           vt_fail(error,
                   "the last row of the 4 x 4 matrix is %g %g %g %g, expected 0 0 0 1; transpose "
                   "matrices that multiply row vectors",
                   row[0], row[1], row[2], row[3]);
}

/* Whether the table starts with these columns, in this order. */
static bool starts_with(const vt_table *table, const char *names) {
    size_t column = 0;
    for (vt_text name; vt_list_pop_item(&names, ',', &name); column++)
        if (column == table->column_count || !vt_text_equal_ignore_case(name, table->names[column]))
            return false;
    return true;
}

const char *vt_pose_table_find_time_column(const vt_table *table, vt_pose_layout layout) {
    static const char *const NAMES[] = {"timestamp", "time", "stamp", "t"};
    for (size_t i = 0; i < (vt_pose_layout_is_trajectory(layout) ? VT_COUNT(NAMES) : 1); i++)
        if (vt_table_find(table, NAMES[i]) != VT_NO_COLUMN)
            return NAMES[i];
    return nullptr;
}

bool vt_pose_table_has_euroc_header(const vt_table *table) {
    return strstr(table->comment, "q_RS_w") ||
           (table->column_count > 4 && strncmp(table->names[4], "q_RS_w", 6) == 0);
}

const char *vt_pose_table_infer_columns(const vt_table *table, bool viewpoints,
                                        bool *has_class_numbers) {
    if (starts_with(table, "obj_id,a,e,t"))
        return "id,azimuth,elevation,theta";
    if (starts_with(table, "obj_id,a,b,c,d"))
        return "id,qw,qx,qy,qz";
    if (!viewpoints || table->header != VT_HEADER_NONE || table->first.count == 0)
        return nullptr;
    if (table->column_count == 3 && table->numeric[0])
        return "azimuth,elevation,theta";
    if (table->column_count == 4 && !table->numeric[0])
        return "id,azimuth,elevation,theta";
    const char *first = table->first.cells[0].data;
    if (table->column_count != 5 ||
        !(vt_has_extension(first, ".jpg") || vt_has_extension(first, ".jpeg") ||
          vt_has_extension(first, ".png")) ||
        strchr(table->first.cells[1].data, '.'))
        return nullptr;
    *has_class_numbers = true;
    return "image,category,azimuth,elevation,theta";
}

bool vt_pose_table_apply_layout(vt_table *table, vt_pose_layout layout, vt_error *error) {
    if (layout == VT_POSES_COLMAP)
        return vt_fail_at(error, table->file, table->first.line,
                          "expected COLMAP's images.txt or images.bin; --truth-from gives the "
                          "ground truth a layout of its own");
    const size_t min_columns = LAYOUTS[layout].min_columns;
    if (table->first.count > 0 &&
        (table->column_count < min_columns || table->column_count > LAYOUTS[layout].max_columns))
        return vt_fail_at(
            error, table->file, table->first.line,
            "%zu columns where a %s file has %zu; --truth-from gives the ground truth a "
            "layout of its own",
            table->column_count, LAYOUTS[layout].name, min_columns);
    return vt_table_rename(table, LAYOUTS[layout].columns, error);
}
