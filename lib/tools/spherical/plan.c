#include "tools/spherical/plan.h"

#include "core/cleanup.h"
#include "tools/spherical/fields.h"

#include <stdlib.h>
#include <strings.h>

constexpr char GRADIENT_PREFIX[] = "grad_";

/* Takes ownership of `name`. */
static void add_result(vt_plan *plan, char *name) {
    plan->names =
        vt_reserve(plan->names, &plan->name_capacity, plan->result_count + 1, sizeof *plan->names);
    plan->names[plan->result_count++] = vt_pool_copy_text(&plan->pool, name, strlen(name));
    free(name);
}

/* A header of bare numbers would be read back as data, so unnamed fields become p0, p1, ... */
static void add_field_results(vt_plan *plan, const char *prefix, size_t count) {
    const bool unnamed = plan->table->header == VT_HEADER_NONE;
    for (size_t i = 0; i < count; i++)
        add_result(plan, unnamed
                             ? vt_format_text("%sp%zu", prefix, i)
                             : vt_format_text("%s%s", prefix, plan->table->names[plan->fields[i]]));
}

/* Adds r11 to r33, by rows. */
static void add_matrix_results(vt_plan *plan) {
    for (size_t k = 0; k < VT_MATRIX_ENTRY_COUNT; k++)
        add_result(plan, vt_format_text("r%zu%zu", k / 3 + 1, k % 3 + 1));
}

/* Selects the map's inputs, and `trailing_count` columns after them. */
static bool select_map_inputs(vt_plan *plan, size_t trailing_count, vt_error *error) {
    if (!vt_map_gives_matrix(plan->request.map))
        return vt_fields_select(plan, error);
    if (vt_fields_select_matrix(plan))
        return true;
    const size_t expected_count = vt_matrix_map_count_inputs(plan->request.map) + trailing_count;
    if (!vt_fields_select(plan, error))
        return false;
    if (plan->field_count == expected_count)
        return true;
    const vt_table *table = plan->table;
    vt_fail_at(error, table->file, table->header_line,
               "this --map needs %zu numeric columns, not %zu; select them with --fields",
               expected_count, plan->field_count);
    for (size_t i = 0; plan->field_count < expected_count && i < plan->text_count; i++)
        vt_fail(error, "%s. Column '%s' starts with text", error->message,
                table->names[plan->text_columns[i]]);
    return false;
}

static bool plan_jacobian(vt_plan *plan, vt_error *error) {
    const size_t n = plan->field_count;
    if (n > VT_MAX_JACOBIAN_SIZE)
        return vt_fail_at(error, plan->table->file, 0,
                          "--jacobian takes up to %d columns, not %zu; use --backward",
                          VT_MAX_JACOBIAN_SIZE, n);
    for (size_t entry = 0; entry < vt_plan_count_mapped(plan, n) * n; entry++)
        add_result(plan, vt_format_text("j%zu_%zu", entry / n, entry % n));
    return true;
}

/* The fields are the vector and then its upstream gradient: by name, or by position if unnamed. */
static bool plan_backward(vt_plan *plan, vt_error *error) {
    const vt_table *table = plan->table;
    for (size_t column = 0; column < table->column_count; column++)
        plan->used[column] =
            strncasecmp(table->names[column], GRADIENT_PREFIX, strlen(GRADIENT_PREFIX)) == 0;
    const bool matrix = vt_map_gives_matrix(plan->request.map);
    const bool unnamed = table->header == VT_HEADER_NONE;
    if (!select_map_inputs(plan, unnamed ? VT_MATRIX_ENTRY_COUNT : 0, error))
        return false;
    memset(plan->used, false, table->column_count);
    for (size_t i = 0; i < plan->field_count; i++)
        plan->used[plan->fields[i]] = true;
    const bool positional = unnamed && (matrix || plan->field_count % 2 == 0);
    const size_t n = matrix ? vt_matrix_map_count_inputs(plan->request.map)
                            : plan->field_count / (positional ? 2 : 1);
    add_field_results(plan, GRADIENT_PREFIX, n);
    for (size_t i = 0; !positional && i < vt_plan_count_mapped(plan, n); i++) {
        VT_AUTO_FREE char *name =
            matrix ? vt_format_text("%sr%zu%zu", GRADIENT_PREFIX, i / 3 + 1, i % 3 + 1)
                   : vt_format_text("%s", plan->names[i]);
        const int column = vt_table_find(table, name);
        if (column == VT_NO_COLUMN)
            return vt_fail_at(error, table->file, table->header_line,
                              "no column '%s'; --backward needs such an upstream gradient for "
                              "each entry of the map's result, or only unnamed columns",
                              name);
        vt_fields_add(plan, column);
    }
    return true;
}

/* Returns the number of a branch's outputs, without its sign scores. */
static size_t count_map_inputs(const vt_plan *plan) {
    return vt_map_gives_matrix(plan->request.map) ? vt_matrix_map_count_inputs(plan->request.map)
                                                  : vt_sphere_count_components(plan->coding.sphere);
}

/* Returns the name of a branch's column `index`: m0, m1, ..., sign if `encoded`, else o0, o1,
 * ..., s0, s1, ...; on S1 prefixed with the angle's name. The caller frees it. */
static char *format_branch_column(const vt_plan *plan, size_t branch, bool encoded, size_t index) {
    const vt_coding *coding = &plan->coding;
    const size_t n = encoded ? vt_sphere_count_components(coding->sphere) : count_map_inputs(plan);
    const char *angle = coding->sphere == VT_S1 ? vt_coding_get_column_name(coding, branch) : "";
    const char *separator = *angle ? "_" : "";
    if (encoded && index == n)
        return vt_format_text("%s%ssign", angle, separator);
    const char *letter = encoded ? "m" : index < n ? "o" : "s";
    return vt_format_text("%s%s%s%zu", angle, separator, letter, index < n ? index : index - n);
}

static int find_branch_column(const vt_plan *plan, size_t branch, bool encoded, size_t index) {
    VT_AUTO_FREE char *name = format_branch_column(plan, branch, encoded, index);
    return vt_table_find(plan->table, name);
}

static size_t get_branch_width(const vt_plan *plan) {
    return plan->encoded ? vt_sphere_count_components(plan->coding.sphere) + 1
                         : vt_branch_count_outputs(vt_plan_get_objective(plan));
}

static bool fail_for_column(const vt_plan *plan, size_t branch, size_t index, vt_error *error) {
    const vt_coding *coding = &plan->coding;
    VT_AUTO_FREE char *name = format_branch_column(plan, branch, plan->encoded, index);
    return vt_fail_at(
        error, plan->table->file, plan->table->header_line,
        "no column '%s'; this --map and sphere need %zu outputs. Name them as sphnorm(1) "
        "does, or list them in that order with --fields",
        name, coding->branch_count * get_branch_width(plan));
}

static bool find_named_outputs(vt_plan *plan, vt_error *error) {
    const vt_coding *coding = &plan->coding;
    const size_t n = count_map_inputs(plan);
    VT_AUTO_FREE char *surplus_name = vt_format_text("o%zu", n);
    if (!plan->encoded && vt_table_find(plan->table, surplus_name) != VT_NO_COLUMN)
        return vt_fail_at(error, plan->table->file, plan->table->header_line,
                          "there is a column '%s', but this --map and sphere have %zu outputs; "
                          "correct --map, or select the outputs with --fields",
                          surplus_name, n);
    if (!plan->encoded && get_branch_width(plan) == n &&
        find_branch_column(plan, 0, false, n) != VT_NO_COLUMN)
        return vt_fail_at(error, plan->table->file, plan->table->header_line,
                          "there are sign scores, which this --map does not have; use exp or "
                          "sqrt-softmax, or select the outputs with --fields");
    for (size_t branch = 0; branch < coding->branch_count; branch++)
        for (size_t index = 0; index < get_branch_width(plan); index++) {
            const int column = find_branch_column(plan, branch, plan->encoded, index);
            if (column == VT_NO_COLUMN)
                return fail_for_column(plan, branch, index, error);
            vt_fields_add(plan, column);
        }
    return true;
}

static bool find_outputs(vt_plan *plan, vt_error *error) {
    const vt_table *table = plan->table;
    const bool listed = plan->request.fields != nullptr;
    if (!listed && find_branch_column(plan, 0, plan->encoded, 0) != VT_NO_COLUMN)
        return find_named_outputs(plan, error);
    if (!vt_fields_select(plan, error) || (!listed && !vt_fields_are_unnamed(plan)))
        return listed ? false : fail_for_column(plan, 0, 0, error);
    const size_t expected_count = plan->coding.branch_count * get_branch_width(plan);
    if (plan->field_count != expected_count)
        return vt_fail_at(error, table->file, table->header_line,
                          "this --map and sphere need %zu outputs, not %zu", expected_count,
                          plan->field_count);
    return listed || expected_count != vt_sphere_count_components(VT_S3) ||
           vt_fail_at(error, table->file, table->header_line,
                      "the order of four unnamed numbers is ambiguous; name them with "
                      "--columns o0,o1,o2,o3 for wxyz, or o1,o2,o3,o0 for xyzw");
}

/* Restricts S1 to the angles that have columns of this form. Returns whether any branch has
 * them. */
static bool keep_named_branches(vt_plan *plan, bool encoded) {
    vt_coding kept = plan->coding;
    kept.branch_count = 0;
    for (size_t branch = 0; branch < plan->coding.branch_count; branch++)
        if (find_branch_column(plan, branch, encoded, 0) != VT_NO_COLUMN)
            kept.angles[kept.branch_count++] = branch;
    if (kept.branch_count > 0 && kept.sphere == VT_S1)
        plan->coding = plan->targets.coding = kept;
    return kept.branch_count > 0;
}

static bool plan_decode(vt_plan *plan, vt_error *error) {
    const vt_coding *coding = &plan->targets.coding;
    plan->targets.coding = vt_coding_create_published(plan->request.target.sphere);
    if (!vt_select_branch_coding(coding, plan->request.map, &plan->coding, error))
        return false;
    plan->encoded = !plan->request.fields && !keep_named_branches(plan, false) &&
                    keep_named_branches(plan, true);
    if (!plan->request.fields)
        vt_target_columns_mark(plan->table, plan->used);
    for (size_t i = 0; i < vt_coding_count_columns(coding); i++)
        add_result(plan, vt_format_text("%s", vt_coding_get_column_name(coding, i)));
    return find_outputs(plan, error);
}

static bool plan_with_targets(vt_plan *plan, vt_error *error) {
    if (!vt_target_columns_find(plan->table, &plan->request.target, &plan->targets, error) ||
        !vt_select_branch_coding(&plan->targets.coding, plan->request.map, &plan->coding, error))
        return false;
    for (size_t i = 0; i < plan->targets.source.count; i++)
        plan->used[plan->targets.source.columns[i]] = true;
    const vt_coding *coding = &plan->targets.coding;
    plan->value_count = vt_coding_count_columns(coding);
    if (plan->request.operation == VT_OPERATION_ENCODE) {
        for (size_t branch = 0; branch < coding->branch_count; branch++)
            for (size_t index = 0; index <= vt_sphere_count_components(coding->sphere); index++)
                add_result(plan, format_branch_column(plan, branch, true, index));
        return true;
    }
    if (!find_outputs(plan, error))
        return false;
    add_result(plan, vt_format_text("loss"));
    add_result(plan, vt_format_text("point_loss"));
    add_result(plan, vt_format_text("sign_loss"));
    add_field_results(plan, GRADIENT_PREFIX, plan->field_count);
    return true;
}

static bool plan_columns(vt_plan *plan, vt_error *error) {
    switch (plan->request.operation) {
    case VT_OPERATION_MAP:
        if (!select_map_inputs(plan, 0, error))
            return false;
        if (vt_map_gives_matrix(plan->request.map))
            add_matrix_results(plan);
        else
            add_field_results(plan, "", plan->field_count);
        return true;
    case VT_OPERATION_JACOBIAN:
        return select_map_inputs(plan, 0, error) && plan_jacobian(plan, error);
    case VT_OPERATION_BACKWARD:
        return plan_backward(plan, error);
    case VT_OPERATION_DECODE:
        return plan_decode(plan, error);
    default:
        return plan_with_targets(plan, error);
    }
}

static bool set_angle_offsets(vt_plan *plan, vt_error *error) {
    vt_coding *coding = &plan->coding;
    const size_t given = plan->request.angle_offset_count;
    if (given > 0 && (coding->sphere == VT_S3 || given != coding->branch_count))
        return vt_fail_usage(error,
                             "--turn has %zu values, expected %zu: one for each angle on S1, one "
                             "on S2 and none on S3 or with --map 6d or svd",
                             given, coding->sphere == VT_S3 ? 0 : coding->branch_count);
    for (size_t branch = 0; branch < given; branch++)
        coding->angle_offsets[coding->angles[branch]] = plan->request.angle_offsets[branch];
    return true;
}

bool vt_plan_create(const vt_plan_request *request, const vt_table *table, vt_plan *plan,
                    vt_error *error) {
    *plan = (vt_plan){.request = *request, .table = table};
    plan->fields = VT_POOL_ALLOCATE(&plan->pool, table->column_count, int);
    plan->text_columns = VT_POOL_ALLOCATE(&plan->pool, table->column_count, int);
    plan->used = VT_POOL_ALLOCATE(&plan->pool, table->column_count, bool);
    if (!plan_columns(plan, error) || !set_angle_offsets(plan, error))
        return false;
    plan->value_count += plan->field_count;
    return true;
}

void vt_plan_release(vt_plan *plan) {
    free(plan->names);
    vt_pool_release(&plan->pool);
}
