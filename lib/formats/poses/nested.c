#include "formats/poses/nested.h"

#include "core/cleanup.h"

char *vt_table_copy_matrix_name(const vt_table *table, int column) {
    static const char SUFFIX[] = "_0_0";
    const char *name = table->names[column];
    const size_t length = strlen(name) - vt_min_size(strlen(name), sizeof SUFFIX - 1);
    return strcmp(name + length, SUFFIX) == 0 ? vt_copy_text(name, length) : nullptr;
}

bool vt_table_find_matrix(const vt_table *table, const char *name, vt_matrix_range range,
                          int *columns) {
    for (size_t i = 0; i < range.row_count * range.column_count; i++) {
        VT_AUTO_FREE char *entry =
            vt_format_text("%s_%zu_%zu", name, range.first_row + i / range.column_count,
                           range.first_column + i % range.column_count);
        columns[i] = vt_table_find(table, entry);
        if (columns[i] == VT_NO_COLUMN)
            return false;
    }
    return true;
}

bool vt_is_intrinsics_name(const char *name) {
    return strcasestr(name, "intr") || vt_list_contains("K,Ks,cam_K,camera_matrix", name);
}

bool vt_table_find_nested_rotation(const vt_table *table, int columns[9]) {
    size_t count = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        VT_AUTO_FREE char *name = vt_table_copy_matrix_name(table, (int)column);
        int found[9];
        if (name && !vt_is_intrinsics_name(name) &&
            vt_table_find_matrix(table, name, (vt_matrix_range){0, 0, 3, 3}, found)) {
            memcpy(columns, found, sizeof found);
            count++;
        }
    }
    return count == 1;
}
