/* The table's points are those of every category that has objects, matched by name. Objects whose
 * category names no points share one list of unnamed points. */
#include "formats/keypoints/coco.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/coco_parse.h"
#include "formats/keypoints/format.h"
#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"
#include "vantage/memory.h"

typedef struct {
    const char *name;
    const cJSON *point_names;
    size_t count;   /* named points */
    size_t *points; /* count: table point indices; nullptr until an object uses the category */
} category;

typedef struct {
    const char *file;
    const vt_keypoints_source *source;
    const char *category_filter;
    vt_coco_document document;
    vt_pool pool;
    vt_index category_ids, image_ids;
    category *categories; /* by index in category_ids */
    category unlisted_category;
    const char **images;   /* file names by index in image_ids; nullptr for an unlisted image */
    size_t *object_counts; /* by index in image_ids: objects read so far */
    vt_point_name_set named_points;
    size_t unnamed_count;     /* how many unnamed points follow them */
    size_t input_point_count; /* points in the file */
    size_t dimensions;        /* 0 until an object has points */
    const char *frame;        /* MMPose: of the current objects; or nullptr */
} reader;

/* Returns the first item of the array object[key], or nullptr, and sets `*length`. */
static const cJSON *get_array_items(const cJSON *object, const char *key, size_t *length) {
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(object, key);
    *length = cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 0;
    return list && *length ? list->child : nullptr;
}

/* MMPose's names are an object whose keys are the point indices, in any order. */
static void read_mmpose_names(reader *self) {
    const cJSON *names = cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(self->document.outline, "meta_info"), "keypoint_id2name");
    if (!cJSON_IsObject(names) || !names->child)
        return;
    const size_t count = (size_t)cJSON_GetArraySize(names);
    cJSON *list = VT_POOL_ALLOCATE(&self->pool, count, cJSON);
    for (const cJSON *node = names->child; node; node = node->next) {
        int64_t index = 0;
        if (vt_parse_integer(vt_text_of(node->string), &index) && (size_t)index < count)
            list[index] = (cJSON){.type = node->type, .valuestring = node->valuestring};
    }
    for (size_t i = 1; i < count; i++)
        list[i - 1].next = &list[i];
    self->unlisted_category.count = count;
    self->unlisted_category.point_names = list;
}

static void index_metadata(reader *self) {
    size_t count = 0;
    const cJSON *node = get_array_items(self->document.outline, "categories", &count);
    self->categories = VT_POOL_ALLOCATE(&self->pool, count, category);
    for (; node; node = node->next) {
        category *entry = &self->categories[vt_index_add(&self->category_ids,
                                                         vt_text_of(vt_coco_get_text(node, "id")))];
        entry->name = vt_coco_get_text(node, "name");
        entry->point_names = get_array_items(node, "keypoints", &entry->count);
    }
    read_mmpose_names(self);
    node = get_array_items(self->document.outline, "images", &count);
    self->images = VT_POOL_ALLOCATE(&self->pool, count + self->document.count, const char *);
    self->object_counts = VT_POOL_ALLOCATE(&self->pool, count + self->document.count, size_t);
    for (; node; node = node->next)
        self->images[vt_index_add(&self->image_ids, vt_text_of(vt_coco_get_text(node, "id")))] =
            vt_coco_get_text(node, "file_name");
}

static category *find_category(reader *self, const vt_coco_object *object) {
    const vt_text id = vt_text_of(object->labels[VT_COCO_CATEGORY]);
    const uint32_t number =
        id.size == 0 && self->category_ids.count == 1 ? 0 : vt_index_find(&self->category_ids, id);
    return number == VT_INDEX_ABSENT ? &self->unlisted_category : &self->categories[number];
}

static bool is_selected(const char *category_filter, const vt_coco_object *object,
                        const category *entry) {
    return !category_filter ||
           vt_text_equal_ignore_case(vt_text_of(object->labels[VT_COCO_CATEGORY]),
                                     category_filter) ||
           vt_text_equal_ignore_case(vt_text_of(entry->name), category_filter);
}

static bool register_category_points(reader *self, category *entry, vt_error *error) {
    entry->points = VT_POOL_ALLOCATE(&self->pool, entry->count, size_t);
    VT_AUTO_INDEX vt_index category_names = {};
    bool ok = true;
    size_t i = 0;
    for (const cJSON *node = entry->point_names; ok && node; node = node->next) {
        const vt_text name =
            vt_text_trim(vt_text_of(cJSON_IsString(node) ? node->valuestring : ""));
        if (name.size == 0 || vt_names_add(&category_names, name) != i)
            ok = vt_fail_at(error, self->file, 0,
                            "the keypoint name '%s' of the category '%s' is empty or repeated",
                            name.data, entry->name);
        entry->points[i++] = vt_point_name_set_add(&self->named_points, name);
    }
    return ok;
}

/* Assigns table indices to the object's points, and checks their count. */
static bool register_object(reader *self, const vt_coco_object *object, category *entry,
                            vt_error *error) {
    const size_t dimensions = object->has_depth ? 3 : 2;
    if (self->dimensions && dimensions != self->dimensions)
        return vt_fail_at(error, self->file, object->line,
                          "point dimension is %zu, expected %zu as in the preceding objects",
                          dimensions, self->dimensions);
    self->dimensions = dimensions;
    if (entry->count && !entry->points && object->points != entry->count) {
        if (self->source->warn)
            self->source->warn("the category '%s' names %zu keypoints but its objects have %zu, so "
                               "its names are not used",
                               entry->name, entry->count, object->points);
        entry->count = 0;
    }
    if (entry->count && !entry->points && !register_category_points(self, entry, error))
        return false;
    if (!entry->count && !self->unnamed_count)
        self->unnamed_count = object->points;
    self->input_point_count += object->points;
    const size_t expected = entry->count ? entry->count : self->unnamed_count;
    return object->points == expected ||
           vt_fail_at(error, self->file, object->line, "object %zu has %zu keypoints, but %s %zu",
                      (size_t)(object - self->document.objects) + 1, object->points,
                      entry->count ? "its category names" : "an earlier one has", expected);
}

static bool init_table(reader *self, vt_keypoints *table, vt_error *error) {
    VT_AUTO_FREE const char **numbered_names = vt_names_create_numbered(self->unnamed_count);
    for (size_t i = 0; i < self->unnamed_count; i++)
        vt_buffer_add(&self->named_points.strings, numbered_names[i],
                      strlen(numbered_names[i]) + 1);
    size_t points = 0;
    VT_AUTO_FREE const char **names = vt_names_pack(&self->named_points.strings, &points);
    const char *repeated = vt_names_find_duplicate(names, points);
    const size_t objects = self->document.count;
    bool ok =
        vt_check_table_size(objects, points, self->input_point_count + objects, self->file, error);
    if (ok && points == 0)
        ok = vt_fail_at(error, self->file, 0, "no object%s%s has \"keypoints\"",
                        self->category_filter ? " of the category " : "",
                        self->category_filter ? self->category_filter : "");
    if (ok && repeated)
        ok =
            vt_fail_at(error, self->file, 0, "'%s' is also the name of an unnamed point", repeated);
    if (ok)
        vt_keypoints_init(table, names, points, self->dimensions);
    return ok;
}

/* MMPose marks an untracked instance by the track -1, and AlphaPose by the idx 0. */
static const char *get_track(const vt_coco_object *object) {
    const char *track = object->labels[VT_COCO_TRACK];
    const char *person = object->labels[VT_COCO_PERSON];
    if (*track)
        return strcmp(track, "-1") == 0 || strcmp(track, "-1.0") == 0 ? "" : track;
    return strcmp(person, "0") == 0 ? "" : person;
}

/* A detection result has no id, so it gets <image id or frame>-<object number>: 42-1, 42-2. */
static void add_row(reader *self, const vt_coco_object *object, const category *entry,
                    vt_keypoints *table) {
    const char *const *labels = object->labels;
    const char *image_id = self->frame ? self->frame : labels[VT_COCO_IMAGE];
    const size_t image = vt_index_add(&self->image_ids, vt_text_of(image_id));
    const size_t number = ++self->object_counts[image];
    VT_AUTO_FREE char *generated_id =
        *labels[VT_COCO_ID] ? nullptr
                            : vt_format_text("%s%s%zu", image_id, *image_id ? "-" : "", number);
    const size_t row = vt_keypoints_add_row(table, generated_id ? generated_id : labels[VT_COCO_ID],
                                            self->file, object->line);
    const char *const texts[][2] = {
        {"image_id", labels[VT_COCO_IMAGE]},
        {"image", self->images[image]},
        {"category", *entry->name ? entry->name : labels[VT_COCO_CATEGORY]},
        {"frame", self->frame},
        {"track", get_track(object)},
        {"score", labels[*labels[VT_COCO_SCORE] ? VT_COCO_SCORE : VT_COCO_BOX_SCORE]}};
    for (size_t i = 0; i < VT_COUNT(texts); i++)
        if (texts[i][1] && *texts[i][1])
            vt_keypoints_set_text(table, row, texts[i][0], texts[i][1]);
    for (size_t i = 0; i < object->points; i++) {
        const double *values = object->values + VT_COCO_VALUES_PER_POINT * i;
        vt_keypoints_set_point(
            table, row, entry->points ? entry->points[i] : self->named_points.index.count + i,
            values, vt_convert_flag_to_weight(values[3]));
    }
}

static bool read_objects(reader *self, vt_keypoints *table, vt_error *error) {
    const vt_coco_object *objects = self->document.objects;
    index_metadata(self);
    for (size_t i = 0; i < self->document.count; i++) {
        category *entry = find_category(self, &objects[i]);
        if (is_selected(self->category_filter, &objects[i], entry) && objects[i].points &&
            !register_object(self, &objects[i], entry, error))
            return false;
    }
    if (!init_table(self, table, error))
        return false;
    for (size_t i = 0; i < self->document.count; i++) {
        const category *entry = find_category(self, &objects[i]);
        if (objects[i].is_frame)
            self->frame = objects[i].labels[VT_COCO_FRAME];
        /* A frame with no instances is an empty row. */
        if (objects[i].is_frame && i + 1 < self->document.count && !objects[i + 1].is_frame)
            continue;
        if (is_selected(self->category_filter, &objects[i], entry))
            add_row(self, &objects[i], entry, table);
    }
    return vt_keypoints_assign_point_names(table, self->source, VT_DETECTOR_SKELETONS, error);
}

bool vt_coco_read(vt_input *input, const vt_keypoints_source *source, const char *category_filter,
                  vt_keypoints *table, vt_error *error) {
    reader self = {.file = vt_input_get_name(input),
                   .source = source,
                   .category_filter = category_filter,
                   .unlisted_category.name = "",
                   .dimensions = table->dimensions};
    vt_keypoints file_table = {};
    const bool ok =
        vt_coco_parse(input, &self.document, error) && read_objects(&self, &file_table, error);
    vt_coco_document_free(&self.document);
    if (ok)
        vt_keypoints_absorb(table, &file_table);
    vt_keypoints_free(&file_table);
    vt_pool_release(&self.pool);
    vt_point_name_set_free(&self.named_points);
    vt_index_free(&self.category_ids);
    vt_index_free(&self.image_ids);
    return ok;
}

bool vt_is_coco_file(const vt_file_prefix *prefix) {
    static const char *const keys[] = {"\"keypoints\"", "\"images\"", "\"annotations\"",
                                       "\"segmentation\"", "\"categories\""};
    for (size_t i = 0; i < VT_COUNT(keys); i++)
        if (vt_prefix_has_json_array(prefix, keys[i]))
            return true;
    return false;
}

bool vt_is_mmpose_file(const vt_file_prefix *prefix) {
    static constexpr char NAMES_KEY[] = "\"keypoint_id2name\"";
    return vt_prefix_has_json_array(prefix, "\"instances\"") ||
           vt_prefix_has_json_array(prefix, "\"instance_info\"") ||
           (prefix->is_json &&
            memmem(prefix->bytes.data, prefix->bytes.size, NAMES_KEY, strlen(NAMES_KEY)));
}
