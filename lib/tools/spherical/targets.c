#include "tools/spherical/targets.h"

#include "vantage/memory.h"

#include <math.h>

/* Takes the coding's own columns; on S1, those of the three angles that are there. */
static bool find_native_columns(const vt_table *table, vt_target_columns *found) {
    const vt_coding full_coding = found->coding;
    vt_rotation_columns *source = &found->source;
    for (size_t i = 0; i < vt_coding_count_columns(&full_coding); i++) {
        const int column = vt_table_find(table, vt_coding_get_column_name(&full_coding, i));
        if (column == VT_NO_COLUMN)
            continue;
        if (full_coding.sphere == VT_S1)
            found->coding.angles[source->count] = i;
        source->columns[source->count++] = column;
    }
    if (full_coding.sphere == VT_S1 && source->count > 0)
        found->coding.branch_count = source->count;
    return source->count == vt_coding_count_columns(&found->coding);
}

static bool has_native_columns(const vt_table *table, vt_sphere sphere) {
    return find_native_columns(table,
                               &(vt_target_columns){.coding = vt_coding_create_published(sphere)});
}

static bool has_rotation_columns(const vt_table *table, const vt_rotation_request *request) {
    return request->euler || request->kind != VT_ROTATION_ANY || vt_has_rotation_columns(table);
}

static bool infer_sphere(const vt_table *table, const vt_target_request *request, vt_sphere *sphere,
                         vt_error *error) {
    const bool normals = has_native_columns(table, VT_S2),
               angles = has_native_columns(table, VT_S1);
    const bool rotations = has_rotation_columns(table, &request->rotation);
    if (normals && (angles || rotations))
        return vt_fail_at(error, table->file, table->header_line,
                          "both normals and rotations could be the targets; select with --sphere");
    if (!normals && !angles && !rotations)
        return vt_fail_at(error, table->file, table->header_line,
                          "no targets among the columns; expected azimuth,elevation,theta, "
                          "nx,ny,nz or qw,qx,qy,qz. Name them with --columns");
    vt_rotation_columns source = {.kind = VT_ROTATION_VIEWPOINT};
    if (rotations && !vt_rotation_columns_find(table, &request->rotation, &source, error))
        return false;
    *sphere = normals ? VT_S2 : source.kind == VT_ROTATION_VIEWPOINT ? VT_S1 : VT_S3;
    return true;
}

bool vt_target_columns_find(const vt_table *table, const vt_target_request *request,
                            vt_target_columns *found, vt_error *error) {
    vt_sphere sphere = request->sphere;
    if (!request->sphere_given && !infer_sphere(table, request, &sphere, error))
        return false;
    *found = (vt_target_columns){.coding = vt_coding_create_published(sphere), .request = *request};
    if (sphere == VT_S2)
        return find_native_columns(table, found) ||
               vt_table_require(table, "nx,ny,nz", found->source.columns, error);
    if (!has_rotation_columns(table, &request->rotation) && find_native_columns(table, found))
        return true;
    if (!vt_rotation_columns_find(table, &request->rotation, &found->source, error))
        return false;
    found->converted =
        found->source.kind != (sphere == VT_S1 ? VT_ROTATION_VIEWPOINT : VT_ROTATION_QUATERNION);
    return true;
}

bool vt_select_branch_coding(const vt_coding *coding, vt_map map, vt_coding *branch_coding,
                             vt_error *error) {
    return vt_coding_select_for_map(coding, map, branch_coding) ||
           vt_fail_usage(error, "--map 6d and svd require whole rotations, but the targets are %s",
                         coding->sphere == VT_S2 ? "normals" : "fewer than three angles");
}

void vt_target_columns_mark(const vt_table *table, bool *used) {
    vt_rotation_columns_mark(table, used);
    for (vt_sphere sphere = VT_S1; sphere <= VT_S2; sphere++) {
        vt_target_columns found = {.coding = vt_coding_create_published(sphere)};
        if (find_native_columns(table, &found))
            for (size_t i = 0; i < found.source.count; i++)
                used[found.source.columns[i]] = true;
    }
}

bool vt_target_read(const vt_target_columns *columns, const vt_row *row, double *raw_values,
                    vt_error *error) {
    if (!columns->converted)
        return vt_row_numbers(row, columns->source.columns, columns->source.count, raw_values,
                              error);
    vt_quat q;
    if (!vt_rotations_read(&columns->source, row, 1, &q, nullptr, error))
        return false;
    if (columns->coding.sphere == VT_S3) {
        memcpy(raw_values, (double[]){q.w, q.x, q.y, q.z}, 4 * sizeof *raw_values);
    } else {
        const vt_viewpoint v = vt_quat_to_viewpoint(q);
        memcpy(raw_values, (double[]){v.azimuth, v.elevation, v.theta}, 3 * sizeof *raw_values);
    }
    return true;
}

static bool clamp_to_visible_hemisphere(const vt_target_request *request, double normal[3],
                                        size_t *clamped_count, vt_error *error) {
    vt_mat3_apply(&request->axes, normal, normal);
    if (normal[2] <= 0)
        return true;
    const double excess_degrees = asin(fmin(normal[2], 1)) * VT_DEGREES_PER_RADIAN;
    normal[2] = 0;
    if (excess_degrees > request->grazing || !vt_normalise_vector(3, normal, normal))
        return vt_fail(error,
                       "this normal faces %.0f degrees away from the camera, which looks along +z. "
                       "If the file's z points at the viewer, give --axes x,-y,-z; for grazing "
                       "normals, raise --grazing (%g)",
                       excess_degrees, request->grazing);
    ++*clamped_count;
    return true;
}

bool vt_target_from_values(const vt_target_columns *columns, const double *raw_values,
                           vt_target *target, vt_target_statistics *statistics, vt_error *error) {
    const vt_coding *coding = &columns->coding;
    const size_t count = vt_coding_count_columns(coding);
    const bool radians =
        coding->sphere == VT_S1 && !columns->converted && columns->request.rotation.radians;
    *target = (vt_target){{0}};
    for (size_t i = 0; i < count; i++) {
        const double value = raw_values[i] * (radians ? VT_DEGREES_PER_RADIAN : 1);
        if (!isfinite(value))
            return vt_fail(error, "the target's %s is empty or not finite; remove the row",
                           vt_coding_get_column_name(coding, i));
        target->values[vt_coding_get_value_index(coding, i)] = value;
        if (coding->sphere == VT_S1 && !radians && !columns->converted) {
            statistics->has_angle_above_2pi |= fabs(value) > 2 * VT_PI;
            statistics->has_fractional_angle |= value != trunc(value);
        }
    }
    if (coding->sphere != VT_S1 && !vt_normalise_vector(count, target->values, target->values))
        return vt_fail(error, "the target is a zero vector; remove the row");
    return coding->sphere != VT_S2 ||
           clamp_to_visible_hemisphere(&columns->request, target->values,
                                       &statistics->clamped_count, error);
}

void vt_target_to_values(const vt_coding *coding, vt_mat3 axes, const vt_target *target,
                         double *raw_values) {
    vt_target in_file = *target;
    const vt_mat3 inverse = vt_mat3_transpose(axes);
    if (coding->sphere == VT_S2)
        vt_mat3_apply(&inverse, target->values, in_file.values);
    for (size_t i = 0; i < vt_coding_count_columns(coding); i++)
        raw_values[i] = in_file.values[vt_coding_get_value_index(coding, i)] + 0.0; /* never -0 */
}
