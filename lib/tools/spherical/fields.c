#include "tools/spherical/fields.h"

#include <fnmatch.h>

/* Extended glob patterns for columns that identify or annotate a row. The first is matched without
 * regard to case, and the second, for camel case, with it. */
constexpr char KEY_PATTERN[] =
    "@(?(*[-_. "
    "])@(id|uid|uuid|index|idx|number|num|no|key|name|label|category|class|frame|time|timestamp)"
    "|time?(stamp)[-_. ]*|@(image|frame|track|obj|object|video)@(id|idx|index)"
    "|subtype|sequence|track|individual|subject|person|instance|camera|video|image|scene|sample"
    "|epoch|step|seed|fold|split|stamp|truncated|occluded|difficult|rotation_sd)";
constexpr char CAMEL_CASE_KEY_PATTERN[] = "*[[:lower:]]@(I[dD]|Index|Idx|Number)";

void vt_fields_add(vt_plan *plan, int column) {
    plan->fields[plan->field_count++] = column;
    plan->used[column] = true;
}

static bool is_key_column(const char *name) {
    int64_t position = 0;
    return !vt_parse_integer(vt_text_of(name), &position) && /* an unnamed column */
           (fnmatch(KEY_PATTERN, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
            fnmatch(CAMEL_CASE_KEY_PATTERN, name, FNM_EXTMATCH) == 0);
}

/* A column whose first cell is empty or a spreadsheet error (#DIV/0!) counts as numeric, so that
 * the cell is reported. */
static bool is_text_column(const vt_table *table, int column) {
    double value = 0;
    return !table->numeric[column] && table->first.count > 0 &&
           vt_row_parse(&table->first, column, &value) == VT_NUMBER_INVALID &&
           table->first.cells[column].data[0] != '#';
}

static bool select_listed_fields(vt_plan *plan, vt_error *error) {
    const size_t count = vt_text_count_byte(vt_text_of(plan->request.fields), ',') + 1;
    int *listed = VT_POOL_ALLOCATE(&plan->pool, count, int);
    if (!vt_table_require(plan->table, plan->request.fields, listed, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (plan->used[listed[i]])
            return vt_fail_usage(error, "--fields: '%s' is already in use",
                                 plan->table->names[listed[i]]);
        vt_fields_add(plan, listed[i]);
    }
    return true;
}

bool vt_fields_select(vt_plan *plan, vt_error *error) {
    const vt_table *table = plan->table;
    if (plan->request.fields)
        return select_listed_fields(plan, error);
    for (int column = 0; column < (int)table->column_count; column++) {
        if (plan->used[column] || is_key_column(table->names[column]))
            continue;
        if (is_text_column(table, column))
            plan->text_columns[plan->text_count++] = column;
        else
            vt_fields_add(plan, column);
    }
    return plan->field_count > 0 ||
           vt_fail_at(error, table->file, table->header_line,
                      "no numeric columns; name those of the vector with --fields");
}

bool vt_fields_select_matrix(vt_plan *plan) {
    const size_t count = vt_matrix_map_count_inputs(plan->request.map);
    const bool by_columns = plan->request.map == VT_MAP_6D;
    int columns[VT_MATRIX_ENTRY_COUNT];
    for (size_t k = 0; k < count; k++) {
        const char major = (char)('1' + k / 3), minor = (char)('1' + k % 3);
        const char name[] = {'r', (char)(by_columns ? minor : major),
                             (char)(by_columns ? major : minor), 0};
        columns[k] = vt_table_find(plan->table, name);
        if (plan->request.fields || columns[k] == VT_NO_COLUMN)
            return false;
    }
    for (size_t k = 0; k < count; k++)
        vt_fields_add(plan, columns[k]);
    return true;
}

bool vt_fields_are_unnamed(const vt_plan *plan) {
    for (size_t i = 0; i < plan->field_count; i++) {
        int64_t number = 0;
        if (!vt_parse_integer(vt_text_of(plan->table->names[plan->fields[i]]), &number))
            return false;
    }
    return true;
}
