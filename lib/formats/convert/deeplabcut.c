#include "formats/convert/deeplabcut.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"

/* The pseudo-individual that holds the points of the scene, such as an arena's corners. */
static constexpr char SCENE_INDIVIDUAL[] = "single";

static vt_text get_animal_name(const vt_deeplabcut_header *header, size_t column) {
    return vt_text_of(header->individuals ? header->individuals[column] : "");
}

static bool is_selected(const vt_deeplabcut_header *header, const char *individual, size_t column) {
    return !header->individuals ||
           vt_text_equal_ignore_case(get_animal_name(header, column), SCENE_INDIVIDUAL) ==
               (individual && vt_text_equal_ignore_case(vt_text_of(individual), SCENE_INDIVIDUAL));
}

/* Other coords, such as a second candidate's x2 or Lightning Pose's zscore, are not read. */
static void select_columns(vt_deeplabcut_reader *self, const vt_convert_request *request,
                           const vt_deeplabcut_header *header, vt_point_name_set *points) {
    VT_AUTO_INDEX vt_index other_coords = {};
    VT_AUTO_BUFFER vt_buffer other_list = {};
    self->column_fields = vt_allocate(header->count, sizeof *self->column_fields);
    for (size_t column = 0; column < header->count; column++) {
        const char *coord = header->coords[column];
        const vt_field field = vt_parse_field_name(coord);
        const size_t other_count = other_coords.count;
        self->column_fields[column] = VT_FIELD_COUNT;
        if (field == VT_FIELD_COUNT) {
            if (*coord && vt_index_add(&other_coords, vt_text_of(coord)) == other_count)
                vt_buffer_printf(&other_list, " %s", coord);
        } else if (is_selected(header, request->individual, column)) {
            self->column_fields[column] = field;
            vt_index_add(&self->animals, get_animal_name(header, column));
            vt_point_name_set_add(points, vt_text_of(header->parts[column]));
        } else {
            self->has_unselected = true;
        }
    }
    if (other_list.size && request->note)
        request->note("%s: left out the coords%s", header->file, vt_buffer_string(&other_list));
}

static bool assign_fields(vt_deeplabcut_reader *self, const vt_deeplabcut_header *header,
                          const vt_index *points, size_t *dimensions, vt_error *error) {
    const size_t count = self->animals.count * points->count;
    self->fields = vt_allocate(count, sizeof *self->fields);
    for (size_t i = 0; i < count; i++)
        self->fields[i] = vt_make_empty_fields();
    for (size_t column = 0; column < header->count; column++) {
        const vt_field field = self->column_fields[column];
        if (field == VT_FIELD_COUNT)
            continue;
        const size_t animal = vt_index_find(&self->animals, get_animal_name(header, column));
        const size_t point = vt_names_find(points, vt_text_of(header->parts[column]));
        int *slot = &self->fields[animal * points->count + point].column[field];
        if (*slot != VT_NO_COLUMN || !*header->parts[column])
            return vt_fail_at(error, header->file, header->line,
                              "column ('%s', '%s') is unnamed or repeated", header->parts[column],
                              header->coords[column]);
        *slot = (int)column;
        *dimensions = field == VT_Z ? 3 : *dimensions;
    }
    for (size_t i = 0; i < count; i++) {
        size_t axes = 0;
        for (size_t axis = 0; axis < *dimensions; axis++)
            axes += self->fields[i].column[axis] != VT_NO_COLUMN;
        if (axes > 0 && axes < *dimensions)
            return vt_fail_at(error, header->file, header->line,
                              "body part '%s' lacks a coordinate",
                              vt_index_get_key(points, i % points->count).data);
    }
    return true;
}

static bool check_counts(const vt_deeplabcut_reader *self, const vt_deeplabcut_header *header,
                         size_t points, vt_error *error) {
    const size_t animals = self->animals.count;
    bool has_x = false;
    for (size_t column = 0; column < header->count; column++)
        has_x |= self->column_fields[column] == VT_X;
    if (!has_x)
        return vt_fail_at(error, header->file, header->line,
                          "the header lists no body part with the coords x and y");
    if (animals * points > VT_MAX_PADDING_RATIO * header->count)
        return vt_fail_at(error, header->file, header->line,
                          "the %zu individuals have too few of their %zu body parts in common",
                          animals, points);
    return vt_check_table_size(0, points, 0, header->file, error);
}

bool vt_deeplabcut_map_columns(vt_deeplabcut_reader *self, const vt_convert_request *request,
                               const vt_deeplabcut_header *header, vt_error *error) {
    self->file = header->file;
    self->has_individuals = header->individuals != nullptr;
    vt_point_name_set points = {};
    size_t dimensions = 2;
    select_columns(self, request, header, &points);
    const bool ok = check_counts(self, header, points.index.count, error) &&
                    assign_fields(self, header, &points.index, &dimensions, error);
    if (ok)
        self->tables = vt_allocate(self->animals.count, sizeof *self->tables);
    for (size_t animal = 0; ok && animal < self->animals.count; animal++)
        vt_keypoints_init_packed(&self->tables[animal], &points.strings, dimensions);
    vt_point_name_set_free(&points);
    return ok;
}

static void set_points(const vt_point_fields *fields, const double *values, vt_keypoints *table,
                       size_t row) {
    for (size_t point = 0; point < table->points; point++) {
        double numbers[VT_FIELD_COUNT];
        for (vt_field field = VT_X; field < VT_FIELD_COUNT; field++) {
            const int column = fields[point].column[field];
            numbers[field] = column == VT_NO_COLUMN ? NAN : values[column];
        }
        vt_keypoints_set_point(table, row, point, numbers,
                               vt_compute_point_weight(numbers[VT_SCORE], numbers[VT_VISIBLE]));
    }
}

void vt_deeplabcut_add_image(const vt_deeplabcut_reader *self, const char *label,
                             const double *values, size_t line) {
    const bool is_frame = vt_parse_integer(vt_text_of(label), &(int64_t){});
    for (size_t animal = 0; animal < self->animals.count; animal++) {
        vt_keypoints *table = &self->tables[animal];
        const char *name = vt_index_get_key(&self->animals, animal).data;
        VT_AUTO_FREE char *id =
            self->has_individuals ? vt_format_text("%s-%s", label, name) : nullptr;
        const size_t row = vt_keypoints_add_row(table, id ? id : label, self->file, line);
        if (self->has_individuals || is_frame)
            vt_keypoints_set_text(table, row, "frame", label);
        if (self->has_individuals)
            vt_keypoints_set_text(table, row, "individual", name);
        set_points(self->fields + animal * table->points, values, table, row);
    }
}

void vt_deeplabcut_finish(vt_deeplabcut_reader *self, vt_conversion *job, vt_keypoints *table) {
    if (self->tables && self->has_unselected && !job->request->individual) {
        job->skipped_object_count += self->tables[0].rows;
        job->skip_reason = "rows of the scene's own points, which --individual single gives";
    }
    for (size_t animal = 0; self->tables && animal < self->animals.count; animal++)
        vt_keypoints_absorb(table, &self->tables[animal]);
    free(self->column_fields);
    free(self->fields);
    free(self->tables);
    vt_index_free(&self->animals);
}
