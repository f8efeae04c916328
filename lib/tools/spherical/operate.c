#include "tools/spherical/operate.h"

#include <math.h>

constexpr size_t LOSS_COLUMN_COUNT = 3;

bool vt_plan_read(const vt_plan *plan, const vt_row *row, double *values, vt_error *error) {
    for (size_t i = 0; i < plan->text_count; i++) {
        double value = 0;
        if (vt_row_parse(row, plan->text_columns[i], &value) == VT_NUMBER_FINITE)
            return vt_row_fail(error, row,
                               "column '%s' has a number here but text in the first row; correct "
                               "that, or name the vector's columns with --fields",
                               plan->table->names[plan->text_columns[i]]);
    }
    return vt_row_numbers(row, plan->fields, plan->field_count, values, error) &&
           (!vt_plan_reads_targets(plan) ||
            vt_target_read(&plan->targets, row, values + plan->field_count, error));
}

static bool fail_undefined_map(vt_map map, vt_error *error) {
    if (map == VT_MAP_6D)
        return vt_fail(error,
                       "the two columns are zero or parallel, so they determine no rotation");
    if (map == VT_MAP_SVD)
        return vt_fail(error,
                       "the nearest rotation is not unique: the matrix has a rank below 2, or "
                       "is a reflection whose two smallest singular values are equal");
    return vt_fail(error, "a zero vector has no direction, so S_flat is undefined here");
}

static bool execute_matrix_map(const vt_plan *plan, const double *values, double *results,
                               vt_error *error) {
    const vt_map map = plan->request.map;
    vt_matrix_map_state mapped;
    if (!vt_matrix_map_apply(map, values, &mapped))
        return fail_undefined_map(map, error);
    if (plan->request.operation == VT_OPERATION_BACKWARD)
        vt_matrix_map_backward(&mapped, values + vt_matrix_map_count_inputs(map), results);
    else if (plan->request.operation == VT_OPERATION_JACOBIAN)
        vt_matrix_map_compute_jacobian(&mapped, results);
    else
        memcpy(results, mapped.rotation.m, sizeof mapped.rotation.m);
    return true;
}

static bool differentiate_map(const vt_plan *plan, double *values, double *results,
                              vt_error *error) {
    const bool backward = plan->request.operation == VT_OPERATION_BACKWARD;
    const size_t n = plan->field_count / (backward ? 2 : 1);
    vt_map_state mapped;
    if (!vt_map_apply(plan->request.map, n, values, values, &mapped))
        return fail_undefined_map(plan->request.map, error);
    if (backward)
        vt_map_backward(&mapped, values + n, results);
    else
        vt_map_compute_jacobian(&mapped, results);
    return true;
}

static void encode_target(const vt_coding *coding, const vt_target *target, double *results) {
    const size_t n = vt_sphere_count_components(coding->sphere);
    for (size_t branch = 0; branch < coding->branch_count; branch++, results += n + 1) {
        vt_target_to_point(coding, branch, target, results);
        results[n] = (double)vt_get_sign_class(coding->sphere, results);
        for (size_t i = 0; i < n; i++)
            results[i] = fabs(results[i]);
    }
}

static bool restore_signs(vt_sphere sphere, const double *encoded, double *point, vt_error *error) {
    const size_t n = vt_sphere_count_components(sphere),
                 class_count = vt_count_sign_classes(sphere);
    const double sign_class = encoded[n];
    if (sign_class < 0 || sign_class >= (double)class_count || sign_class != floor(sign_class))
        return vt_fail(error, "the sign class %g is not one of 0 to %zu", sign_class,
                       class_count - 1);
    for (size_t i = 0; i < n; i++) {
        if (encoded[i] < 0)
            return vt_fail(error, "the magnitude %g is negative", encoded[i]);
        point[i] = encoded[i] * vt_get_class_signs(sphere, (size_t)sign_class)[i];
    }
    return vt_normalise_vector(n, point, point) || fail_undefined_map(VT_MAP_FLAT, error);
}

static bool decode_outputs(const vt_plan *plan, const double *values, double *results,
                           vt_error *error) {
    const vt_coding *coding = &plan->coding;
    const size_t width = plan->field_count / coding->branch_count;
    vt_target target = {{0}};
    for (size_t branch = 0; branch < coding->branch_count; branch++, values += width) {
        double point[VT_MAX_COMPONENTS];
        if (plan->encoded && !restore_signs(coding->sphere, values, point, error))
            return false;
        if (!plan->encoded && !vt_branch_predict(vt_plan_get_objective(plan), values, point))
            return fail_undefined_map(plan->request.map, error);
        vt_target_from_point(coding, branch, point, &target);
    }
    target = vt_target_convert(coding->sphere, plan->targets.coding.sphere, target);
    vt_target_to_values(&plan->targets.coding, plan->request.target.axes, &target, results);
    return true;
}

static bool compute_loss(const vt_plan *plan, const double *values, const vt_target *target,
                         double *results, vt_error *error) {
    const vt_coding *coding = &plan->coding;
    const size_t width = plan->field_count / coding->branch_count;
    const vt_target converted =
        vt_target_convert(plan->targets.coding.sphere, coding->sphere, *target);
    vt_loss sum = {};
    for (size_t branch = 0; branch < coding->branch_count; branch++) {
        double truth[VT_MAX_COMPONENTS];
        vt_loss loss;
        vt_target_to_point(coding, branch, &converted, truth);
        if (!vt_branch_compute_loss(vt_plan_get_objective(plan), values + branch * width, truth,
                                    &loss, results + LOSS_COLUMN_COUNT + branch * width))
            return fail_undefined_map(plan->request.map, error);
        sum = (vt_loss){sum.point + loss.point, sum.sign + loss.sign};
    }
    memcpy(results, (double[]){sum.point + sum.sign, sum.point, sum.sign},
           LOSS_COLUMN_COUNT * sizeof *results);
    return true;
}

static bool dispatch_operation(const vt_plan *plan, double *values, const vt_target *target,
                               double *results, vt_error *error) {
    if (vt_map_gives_matrix(plan->request.map) && plan->request.operation < VT_OPERATION_ENCODE)
        return execute_matrix_map(plan, values, results, error);
    vt_map_state mapped;
    switch (plan->request.operation) {
    case VT_OPERATION_MAP:
        return vt_map_apply(plan->request.map, plan->field_count, values, results, &mapped) ||
               fail_undefined_map(plan->request.map, error);
    case VT_OPERATION_ENCODE:
        encode_target(&plan->coding, target, results);
        return true;
    case VT_OPERATION_DECODE:
        return decode_outputs(plan, values, results, error);
    case VT_OPERATION_LOSS:
        return compute_loss(plan, values, target, results, error);
    default:
        return differentiate_map(plan, values, results, error);
    }
}

bool vt_plan_execute(const vt_plan *plan, double *values, double *results,
                     vt_target_statistics *statistics, vt_error *error) {
    for (size_t i = 0; i < plan->field_count; i++)
        if (!isfinite(values[i]))
            return vt_fail(error, "column '%s' is %s; remove the row, or the column with --fields",
                           plan->table->names[plan->fields[i]],
                           isnan(values[i]) ? "empty or NaN" : "infinite");
    vt_target target = {{0}};
    if (vt_plan_reads_targets(plan) &&
        !vt_target_from_values(&plan->targets, values + plan->field_count, &target, statistics,
                               error))
        return false;
    if (!dispatch_operation(plan, values, &target, results, error))
        return false;
    for (size_t i = 0; i < plan->result_count; i++) {
        if (!isfinite(results[i]))
            return vt_fail(error, "%s is too large for a double", plan->names[i]);
        results[i] += 0.0; /* never -0 */
    }
    return true;
}
