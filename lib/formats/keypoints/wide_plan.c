/* Finds the points of a wide table among its column names. */
#include "formats/keypoints/wide.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"

#include <stdlib.h>

static constexpr char SEPARATORS[] = "_.- ";

/* <stem>_x and <stem>_y that describe the image or a box in it, unless --keypoints names them. */
static constexpr char BOX_WORDS[] = "bbox,bndbox,boundingbox,roi,crop";
static constexpr char OTHER_STEMS[] =
    "box,bb,rect,bounding_box,box_center,box_centre,box_min,box_max,box_size,image,img,image_size,"
    "img_size,size,resolution,offset,scale,shift,translation,focal,principal,principal_point";

/* The columns that share a stem, such as nose_x, nose_y and nose_score. */
typedef struct {
    vt_pool pool;
    size_t count;
    const char **stems;
    vt_point_fields *fields;
    bool *used; /* by input column: not to be passed through */
} column_groups;

static bool is_box_stem(const char *stem) {
    bool box = vt_names_list_contains(OTHER_STEMS, stem);
    VT_AUTO_FREE char *words = vt_copy_text(stem, strlen(stem));
    for (char *rest = words; !box && rest;)
        box = vt_names_list_contains(BOX_WORDS, strsep(&rest, SEPARATORS));
    return box;
}

/* The field that ends a column name, after _ . - or a blank; VT_FIELDS if there is none. */
static vt_field split_name(const char *name, vt_text *stem) {
    size_t start = strlen(name);
    while (start > 0 && !strchr(SEPARATORS, name[start - 1]))
        start--;
    *stem = (vt_text){name, start ? start - 1 : 0};
    return stem->size ? vt_parse_field_name(name + start) : VT_FIELD_COUNT;
}

static bool group_columns(const vt_table *input, column_groups *groups, vt_error *error) {
    VT_AUTO_INDEX vt_index index = {};
    bool ok = true;
    groups->stems = VT_POOL_ALLOCATE(&groups->pool, input->column_count, const char *);
    groups->fields = VT_POOL_ALLOCATE(&groups->pool, input->column_count, vt_point_fields);
    groups->used = VT_POOL_ALLOCATE(&groups->pool, input->column_count, bool);
    for (int column = 0; ok && column < (int)input->column_count; column++) {
        vt_text stem;
        const vt_field field = split_name(input->names[column], &stem);
        if (field == VT_FIELD_COUNT)
            continue;
        const size_t group = vt_names_add(&index, stem);
        if (group == groups->count) {
            groups->stems[group] = vt_pool_copy_text(&groups->pool, stem.data, stem.size);
            groups->fields[groups->count++] = vt_make_empty_fields();
        }
        int *slot = &groups->fields[group].column[field];
        if (*slot != VT_NO_COLUMN)
            ok = vt_fail_at(error, input->file, input->header_line,
                            "columns '%s' and '%s' mean the same; remove or rename one",
                            input->names[*slot], input->names[column]);
        *slot = column;
    }
    return ok;
}

static bool has_field(const vt_point_fields *fields, vt_field field) {
    return fields->column[field] != VT_NO_COLUMN;
}

static void mark_columns_used(column_groups *groups, const vt_point_fields *fields) {
    for (vt_field field = VT_X; field < VT_FIELD_COUNT; field++)
        if (has_field(fields, field))
            groups->used[fields->column[field]] = true;
}

/* Keeps the groups that may be points, and marks the columns of all but boxes as used. */
static void filter_point_groups(column_groups *groups, bool selected_by_name) {
    size_t kept = 0;
    for (size_t group = 0; group < groups->count; group++) {
        const vt_point_fields fields = groups->fields[group];
        const bool box = is_box_stem(groups->stems[group]);
        if ((!has_field(&fields, VT_X) && !has_field(&fields, VT_Y)) || (box && !selected_by_name))
            continue;
        if (!box)
            mark_columns_used(groups, &fields);
        groups->stems[kept] = groups->stems[group];
        groups->fields[kept++] = fields;
    }
    groups->count = kept;
}

static bool plan_points(const vt_table *input, const vt_keypoints_source *source,
                        column_groups *groups, const vt_point_selection *selection,
                        vt_wide_columns *wide, vt_error *error) {
    size_t dimensions = 2;
    bool weighted = false;
    wide->fields = vt_allocate(selection->count, sizeof *wide->fields);
    for (size_t point = 0; point < selection->count; point++) {
        const ptrdiff_t group = selection->sources[point];
        wide->fields[point] = group < 0 ? vt_make_empty_fields() : groups->fields[group];
        const vt_point_fields *fields = &wide->fields[point];
        mark_columns_used(groups, fields);
        dimensions = has_field(fields, VT_Z) ? 3 : dimensions;
        weighted |= has_field(fields, VT_SCORE) || has_field(fields, VT_VISIBLE);
    }
    if (!vt_check_dimensions(source, dimensions, input->file, error))
        return false;
    dimensions = source->dimensions ? source->dimensions : dimensions;
    for (size_t point = 0; point < selection->count; point++)
        for (vt_field axis = VT_X; axis < dimensions; axis++)
            if (selection->sources[point] >= 0 && !has_field(&wide->fields[point], axis))
                return vt_fail_at(error, input->file, input->header_line,
                                  "there is no column '%s_%c'; add it, or choose the keypoints "
                                  "with --keypoints",
                                  selection->names[point], "xyz"[axis]);
    vt_keypoints_init(&wide->layout, selection->names, selection->count, dimensions);
    if (weighted)
        vt_keypoints_add_weights(&wide->layout);
    return true;
}

static void plan_other_columns(const vt_table *input, const vt_keypoints_source *source, bool *used,
                               vt_wide_columns *wide) {
    vt_keypoints *layout = &wide->layout;
    if (source->numbers) {
        vt_keypoints_add_numbers(layout, 1 + vt_text_count_byte(vt_text_of(source->numbers), ','));
        wide->number_columns = vt_allocate(layout->number_columns, sizeof(int));
        vt_table_find_all(input, source->numbers, wide->number_columns);
    }
    for (size_t i = 0; i < layout->number_columns; i++) {
        layout->number_found[i] = wide->number_columns[i] != VT_NO_COLUMN;
        if (layout->number_found[i])
            used[wide->number_columns[i]] = true;
    }
    wide->text_columns = vt_allocate(input->column_count + 1, sizeof(int));
    wide->text_columns[0] = VT_NO_COLUMN;
    for (int column = 0; column < (int)input->column_count; column++)
        if (!used[column] && !vt_names_list_contains(source->dropped, input->names[column]))
            wide->text_columns[vt_keypoints_add_text(layout, input->names[column])] = column;
    /* Anipose has no id, and numbers its frames from 0. */
    if (wide->text_columns[0] == VT_NO_COLUMN)
        wide->text_columns[0] = vt_table_find(input, "fnum");
    layout->generated_ids = wide->text_columns[0] == VT_NO_COLUMN;
}

static bool check_counts(const vt_table *input, const vt_keypoints_source *source,
                         const column_groups *groups, vt_error *error) {
    if (groups->count == 0)
        return vt_fail_at(error, input->file, input->header_line,
                          "no keypoints: expected columns such as id,nose_x,nose_y,... or "
                          "id,keypoint,x,y; %s",
                          input->header == VT_HEADER_NONE
                              ? "name those of a file with no header with --columns"
                          : source->only_tables ? "name another format with --from"
                                                : "kp-convert reads other tools' files");
    size_t other_count = 0;
    for (size_t column = 0; column < input->column_count; column++)
        other_count += !groups->used[column];
    return vt_check_table_size(0, groups->count, 0, input->file, error) &&
           vt_check_text_columns(other_count, input->file, error);
}

bool vt_wide_map_columns(const vt_table *input, const vt_keypoints_source *source,
                         vt_wide_columns *wide, vt_error *error) {
    column_groups groups = {};
    vt_keypoints all_points = {};
    vt_point_selection selection = {};
    *wide = (vt_wide_columns){};
    bool ok = group_columns(input, &groups, error);
    if (ok) {
        filter_point_groups(&groups, vt_source_selects_points(source) && !source->skeleton);
        vt_keypoints_init(&all_points, groups.stems, groups.count, 2);
    }
    ok = ok && check_counts(input, source, &groups, error) &&
         vt_keypoints_assign_point_names(&all_points, source, nullptr, error) &&
         vt_select_points(source, all_points.names, all_points.points, false, input->file,
                          &selection, error) &&
         plan_points(input, source, &groups, &selection, wide, error);
    if (ok)
        plan_other_columns(input, source, groups.used, wide);
    vt_point_selection_free(&selection);
    vt_keypoints_free(&all_points);
    vt_pool_release(&groups.pool);
    return ok;
}

void vt_wide_free(vt_wide_columns *wide) {
    vt_keypoints_free(&wide->layout);
    free(wide->fields);
    free(wide->text_columns);
    free(wide->number_columns);
}
