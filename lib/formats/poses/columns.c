#include "formats/poses/columns.h"

#include "core/cleanup.h"
#include "formats/poses/nested.h"

#include <strings.h>

typedef struct {
    vt_rotation_kind kind;
    const char *names;
    size_t count;
} column_set;

/* Within a kind, the first set that is complete wins. */
static const column_set SETS[] = {
    {VT_ROTATION_QUATERNION, "qw,qx,qy,qz", 4},
    {VT_ROTATION_MATRIX, VT_MATRIX_COLUMNS, 9},
    {VT_ROTATION_MATRIX, "r11,r12,r13,r21,r22,r23", 6},
    {VT_ROTATION_MATRIX, "R", 1},
    {VT_ROTATION_MATRIX, "R_0,R_1,R_2,R_3,R_4,R_5,R_6,R_7,R_8", 9},
    {VT_ROTATION_VECTOR, "rx,ry,rz", 3},
    {VT_ROTATION_VIEWPOINT, "azimuth,elevation,theta", 3},
    {VT_ROTATION_6D, "r11,r21,r31,r12,r22,r32", 6}, /* last: only if there is no other */
};

static const column_set NESTED_MATRIX = {.kind = VT_ROTATION_MATRIX, .count = 9};

static const char *const NON_ANGLE_COLUMNS[] = {"id", "timestamp", "category", "subtype", "score",
                                                "tx", "ty",        "tz",       "scale"};

static bool is_present(const vt_table *table, const column_set *set, int *columns) {
    /* A column R of plain numbers is a radius or a colour, not a matrix. */
    return vt_table_find_all(table, set->names, columns) &&
           !(set->count == 1 && table->numeric[columns[0]]);
}

bool vt_has_rotation_columns(const vt_table *table) {
    int columns[VT_MAX_ROTATION_COLUMNS];
    for (size_t i = 0; i < VT_COUNT(SETS); i++)
        if (is_present(table, &SETS[i], columns))
            return true;
    return vt_table_find_nested_rotation(table, columns);
}

void vt_rotation_columns_mark(const vt_table *table, bool *used) {
    for (const column_set *set = SETS; set < SETS + VT_COUNT(SETS); set++) {
        int columns[VT_MAX_ROTATION_COLUMNS];
        const size_t count = is_present(table, set, columns) ? set->count : 0;
        for (size_t k = 0; k < count; k++)
            used[columns[k]] = true;
    }
}

const char *vt_rotation_get_column_names(vt_rotation_kind kind, size_t count) {
    for (size_t i = 0; kind != VT_ROTATION_QUATERNION && i < VT_COUNT(SETS); i++)
        if (SETS[i].kind == kind && SETS[i].count == count)
            return SETS[i].names;
    return nullptr;
}

vt_translation_columns vt_translation_columns_find(const vt_table *table) {
    static const column_set TRANSLATIONS[] = {
        {.names = VT_TRANSLATION_COLUMNS, .count = 3},
        {.names = "t_0,t_1,t_2", .count = 3},
        {.names = "translation_0,translation_1,translation_2", .count = 3},
        {.names = "t", .count = 1}};
    vt_translation_columns found = {};
    for (size_t i = 0; found.count == 0 && i < VT_COUNT(TRANSLATIONS); i++)
        found.count =
            is_present(table, &TRANSLATIONS[i], found.columns) ? TRANSLATIONS[i].count : 0;
    return found;
}

static bool could_be_angle(const vt_table *table, const bool *reserved, size_t column) {
    for (size_t i = 0; i < VT_COUNT(NON_ANGLE_COLUMNS); i++)
        if (strcasecmp(table->names[column], NON_ANGLE_COLUMNS[i]) == 0)
            return false;
    /* A column with one bad cell is still a candidate, so that the cell is reported. */
    const bool numeric = table->numeric[column] || (table->first.count > column &&
                                                    vt_row_parse(&table->first, (int)column,
                                                                 &(double){0}) == VT_NUMBER_FINITE);
    return numeric && !(reserved && reserved[column]);
}

void vt_euler_format_names(vt_euler_order order, const char *const by_axis[3], vt_buffer *names) {
    vt_buffer_printf(names, "%s,%s,%s", by_axis[order.axes[0]], by_axis[order.axes[1]],
                     by_axis[order.axes[2]]);
}

static bool fail_angle_order(const vt_table *table, const char *sequence, vt_euler_order order,
                             vt_error *error) {
    VT_AUTO_BUFFER vt_buffer advice = {};
    if (order.axes[0] == order.axes[2]) {
        vt_buffer_add_string(&advice, order.intrinsic ? "yaw,pitch,roll" : "roll,pitch,yaw");
    } else {
        vt_euler_format_names(order, (const char *[]){"pitch", "yaw", "roll"}, &advice);
        vt_buffer_printf(&advice, " for head poses (yaw about y), or --euler %.3s:", sequence);
        vt_euler_format_names(order, (const char *[]){"roll", "pitch", "yaw"}, &advice);
        vt_buffer_add_string(&advice, " for vehicles (yaw about z)");
    }
    return vt_fail_at(error, table->file, table->header_line,
                      "the order of roll, pitch and yaw does not fit the sequence %.3s; specify "
                      "which column goes with each axis, as in --euler %.3s:%s",
                      sequence, sequence, vt_buffer_string(&advice));
}

/* Roll, pitch and yaw are assigned to the sequence in column order, if their names are consistent
 * with it: about x, y and z as for vehicles; about z, x and y as for heads; or with yaw outermost,
 * about y or z, and roll innermost. */
static bool order_named_angles(const vt_table *table, const int named[3], const char *sequence,
                               vt_rotation_columns *found, vt_error *error) {
    int rank[3];
    for (int i = 0; i < 3; i++) {
        rank[i] = (named[i] > named[(i + 1) % 3]) + (named[i] > named[(i + 2) % 3]);
        found->columns[rank[i]] = named[i];
    }
    const int roll = found->order.axes[rank[0]];
    const int pitch = found->order.axes[rank[1]];
    const int yaw = found->order.axes[rank[2]];
    return (roll == 0 && pitch == 1 && yaw == 2) || (roll == 2 && pitch == 0 && yaw == 1) ||
           (rank[1] == 1 && rank[2] == (found->order.intrinsic ? 0 : 2) && yaw != 0) ||
           fail_angle_order(table, sequence, found->order, error);
}

static bool find_unnamed_angles(const vt_table *table, const bool *reserved, const char *sequence,
                                vt_rotation_columns *found, vt_error *error) {
    size_t count = 0;
    for (size_t column = 0; column < table->column_count; column++)
        if (could_be_angle(table, reserved, column) && count++ < 3)
            found->columns[count - 1] = (int)column;
    return count == 3 || vt_fail_at(error, table->file, table->header_line,
                                    "%zu columns could be the three Euler angles; name them, as "
                                    "in --euler %s:a,b,c",
                                    count, sequence);
}

bool vt_euler_option_parse(const char *text, vt_euler_order *order, const char **names,
                           vt_error *error) {
    const size_t length = strcspn(text, ":");
    *names = text[length] ? text + length + 1 : nullptr;
    char sequence[5] = {};
    memcpy(sequence, text, vt_min_size(length, sizeof sequence - 1));
    return (vt_euler_order_parse(sequence, order) &&
            (!*names || vt_text_count_byte(vt_text_of(*names), ',') == 2)) ||
           vt_fail_usage(error,
                         "'%s' is not an Euler sequence; write ZYX for intrinsic rotations, zyx "
                         "for extrinsic ones, or ZYX:a,b,c to name the columns too",
                         text);
}

static bool find_euler(const vt_table *table, const vt_rotation_request *request,
                       vt_rotation_columns *found, vt_error *error) {
    if (!request->euler)
        return vt_fail_usage(error, "Euler angles need their sequence, as in --euler ZYX");
    const char *sequence = request->euler;
    const char *names = nullptr;
    if (!vt_euler_option_parse(sequence, &found->order, &names, error))
        return false;
    found->kind = VT_ROTATION_EULER;
    found->count = 3;
    if (names)
        return vt_table_require(table, names, found->columns, error);
    int named[3];
    if (vt_table_find_all(table, "roll,pitch,yaw", named))
        return order_named_angles(table, named, sequence, found, error);
    return find_unnamed_angles(table, request->reserved, sequence, found, error);
}

static bool requests_euler(const vt_table *table, const vt_rotation_request *request) {
    if (request->kind != VT_ROTATION_ANY || !request->euler)
        return request->kind == VT_ROTATION_EULER;
    const char *colon = strchr(request->euler, ':');
    int columns[3];
    if (colon && vt_text_count_byte(vt_text_of(colon), ',') != 2)
        return true;
    return vt_table_find_all(table, colon ? colon + 1 : "roll,pitch,yaw", columns) ||
           !vt_has_rotation_columns(table);
}

/* Reports the most likely cause when no column set is complete. */
static bool report_missing_columns(const vt_table *table, vt_rotation_kind kind, vt_error *error) {
    static const char *const HINTS[] = {
        [3] = ", or give --rotation vector, --rotation viewpoint or --euler SEQ",
        [6] = ", or give --rotation 6d for the first two columns of a matrix",
        [8] = ", or give --from tum",
        [9] = ", or give --rotation matrix for a matrix by rows",
        [10] = ", or give --from colmap",
        [12] = ", or give --from kitti"};
    int columns[VT_MAX_ROTATION_COLUMNS];
    if (table->header == VT_HEADER_NONE)
        return vt_fail_at(error, table->file, table->header_line,
                          "the columns have no names, and their order is never guessed; name "
                          "them, as in --columns id,qw,qx,qy,qz or --columns id,qx,qy,qz,qw%s",
                          table->column_count < VT_COUNT(HINTS) && HINTS[table->column_count]
                              ? HINTS[table->column_count]
                              : "");
    for (size_t i = 0; i < VT_COUNT(SETS); i++) {
        vt_table_find_all(table, SETS[i].names, columns);
        size_t present = 0;
        for (size_t k = 0; k < SETS[i].count; k++)
            present += columns[k] != VT_NO_COLUMN;
        if ((SETS[i].kind == kind || (kind == VT_ROTATION_ANY && present >= 2)) &&
            !vt_table_require(table, SETS[i].names, columns, error))
            return false;
    }
    return vt_fail_at(error, table->file, table->header_line,
                      "no rotation among the columns; expected qw,qx,qy,qz, r11..r33, rx,ry,rz or "
                      "azimuth,elevation,theta. Rename them with --columns, or give --euler SEQ");
}

bool vt_rotation_columns_find(const vt_table *table, const vt_rotation_request *request,
                              vt_rotation_columns *found, vt_error *error) {
    *found = (vt_rotation_columns){.radians = request->radians};
    if (requests_euler(table, request))
        return find_euler(table, request, found, error);
    const column_set *chosen = nullptr;
    for (const column_set *set = SETS; set < SETS + VT_COUNT(SETS); set++) {
        int columns[VT_MAX_ROTATION_COLUMNS];
        if ((request->kind != VT_ROTATION_ANY && request->kind != set->kind) ||
            (chosen && (chosen->kind == set->kind || set->kind == VT_ROTATION_6D)) ||
            !is_present(table, set, columns))
            continue;
        if (chosen)
            return vt_fail_at(error, table->file, table->header_line,
                              "two kinds of rotation, %s and %s; pick one with --rotation",
                              chosen->names, set->names);
        chosen = set;
        memcpy(found->columns, columns, set->count * sizeof *columns);
    }
    if (!chosen && (request->kind == VT_ROTATION_ANY || request->kind == VT_ROTATION_MATRIX) &&
        vt_table_find_nested_rotation(table, found->columns))
        chosen = &NESTED_MATRIX;
    if (!chosen)
        return report_missing_columns(table, request->kind, error);
    found->kind = chosen->kind;
    found->count = chosen->count;
    found->radians = request->radians || chosen->kind == VT_ROTATION_VECTOR;
    return true;
}
