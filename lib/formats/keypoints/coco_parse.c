/* A cJSON tree of a whole annotation file needs over ten times the file size. The objects are
 * therefore extracted and parsed individually, in parallel; only the remaining outline is kept as a
 * tree. Keypoint arrays are parsed in place, and other arrays, such as segmentations, are skipped.
 */
#include "formats/keypoints/coco_parse.h"

#include "core/cleanup.h"
#include "core/utf8.h"
#include "vantage/memory.h"
#include "vantage/number.h"

#include <math.h>
#include <stdlib.h>

constexpr size_t OBJECTS_PER_TASK = 256;

static const char *const LABEL_KEYS[VT_COCO_LABEL_COUNT] = {
    "id", "image_id", "category_id", "track_id", "score", "frame_id", "bbox_score", "idx"};

const char *vt_coco_get_text(const cJSON *object, const char *key) {
    char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    if (!text)
        return "";
    char *end = text + strspn(text, "0123456789");
    if (end > text && strcmp(end, ".0") == 0)
        *end = '\0';
    return text;
}

/* The index just past the object or list that opens at `start`, or 0 if it never closes. */
static size_t skip_nested(vt_text text, size_t start) {
    size_t depth = 0;
    for (size_t offset = start; (offset += strcspn(text.data + offset, "\"{}[]")) < text.size;) {
        const char c = text.data[offset];
        offset = c == '"' ? vt_min_size(vt_json_skip_string(text, offset), text.size) : offset + 1;
        if (c == '{' || c == '[')
            depth++;
        else if (c != '"' && --depth == 0)
            return offset;
    }
    return 0;
}

/* The index at which the next list or object among an object's members opens, or 0. `offset` is
 * within the object and outside those members; `key` gets the member's key, with its quotes. */
static size_t find_next_nested(vt_text text, size_t offset, vt_text *key) {
    *key = (vt_text){};
    while (offset > 0 && (offset += strcspn(text.data + offset, "\"{[}")) < text.size &&
           text.data[offset] != '}') {
        if (text.data[offset] != '"')
            return offset;
        *key = (vt_text){text.data + offset,
                         vt_min_size(vt_json_skip_string(text, offset), text.size) - offset};
        offset += key->size;
    }
    return 0;
}

/* The index just past the bracket of the list `quoted_key` in the object at `start`, or 0. */
static size_t find_member_array(vt_text text, size_t start, const char *quoted_key) {
    vt_text key;
    for (size_t offset = start + 1; (offset = find_next_nested(text, offset, &key));
         offset = skip_nested(text, offset))
        if (text.data[offset] == '[' && vt_text_equal(key, vt_text_of(quoted_key)))
            return offset + 1;
    return 0;
}

/* The index just past the bracket that opens the list of objects, or 0. */
static size_t find_object_array(vt_text text) {
    const size_t start = strspn(text.data, " \t\r\n");
    if (text.data[start] != '{')
        return text.data[start] == '[' ? start + 1 : 0;
    const size_t offset = find_member_array(text, start, "\"annotations\"");
    return offset ? offset : find_member_array(text, start, "\"instance_info\"");
}

/* Appends `kept`, {} and the newlines of `removed`. Returns their count. */
static size_t append_with_empty_object(vt_buffer *out, vt_text kept, vt_text removed) {
    const size_t newline_count = vt_text_count_byte(removed, '\n');
    vt_buffer_add(out, kept.data, kept.size);
    vt_buffer_add_string(out, "{}");
    memset(vt_buffer_extend(out, newline_count), '\n', newline_count);
    return newline_count;
}

/* Returns the object at or after `*offset` in a list, and moves `*offset` past it. If there is
 * none, returns no text, with `*offset` at what follows instead. */
static vt_text pop_object(vt_text text, size_t *offset) {
    const size_t start = *offset + strspn(text.data + *offset, ", \t\r\n");
    const size_t end = text.data[start] == '{' ? skip_nested(text, start) : 0;
    *offset = end ? end : start;
    return (vt_text){text.data + start, *offset - start};
}

static void add_object(vt_coco_document *document, vt_coco_object object) {
    document->objects = vt_reserve(document->objects, &document->capacity, document->count + 1,
                                   sizeof(vt_coco_object));
    document->objects[document->count++] = object;
}

/* Adds the instances of the last object, if it is a frame. Returns false if one is not an object.
 */
static bool extract_instances(vt_coco_document *document) {
    vt_coco_object *frame = &document->objects[document->count - 1];
    const vt_text text = frame->json;
    size_t line = frame->line;
    size_t offset = find_member_array(text, 0, "\"instances\"");
    frame->is_frame = offset > 0;
    const char *counted = text.data;
    for (vt_text json; offset && (json = pop_object(text, &offset)).size; counted = json.data) {
        line += vt_text_count_byte((vt_text){counted, (size_t)(json.data - counted)}, '\n');
        add_object(document, (vt_coco_object){.json = json, .line = line});
    }
    return offset == 0 || text.data[offset] == ']';
}

/* Fills document->objects, and returns the number in the outer list. `outline` gets {} for each of
 * those, and preserves line numbers. */
static size_t extract_objects(vt_text text, vt_coco_document *document, vt_buffer *outline) {
    size_t count = 0;
    size_t copied = 0;
    size_t line = 1;
    size_t offset = find_object_array(text);
    for (vt_text json; offset && (json = pop_object(text, &offset)).size; count++) {
        const vt_text before = {text.data + copied, offset - json.size - copied};
        line += vt_text_count_byte(before, '\n');
        add_object(document, (vt_coco_object){.json = json, .line = line});
        if ((count == 0 || document->objects[0].is_frame) && !extract_instances(document))
            break;
        line += append_with_empty_object(outline, before, json);
        copied = offset;
    }
    vt_buffer_add(outline, text.data + copied, text.size - copied);
    return count;
}

/* AlphaPose wraps an id in one list or two. Returns the id's text, or none. */
static vt_text unwrap_number(vt_text list) {
    const vt_text rest = vt_text_skip_bytes(list, strspn(list.data, "[ \t\r\n"));
    return (vt_text){rest.data, strspn(rest.data, "0123456789")};
}

/* Copies the object to `flat` without nested values, and returns its "keypoints" value, if any.
 * `scores` gets MMPose's "keypoint_scores". */
static vt_text flatten_object(vt_text json, vt_buffer *flat, vt_text *scores) {
    vt_text keypoints = {};
    vt_text key;
    size_t copied = 0;
    for (size_t offset = 1; (offset = find_next_nested(json, offset, &key)); offset = copied) {
        const vt_text nested = {json.data + offset, skip_nested(json, offset) - offset};
        if (vt_text_equal(key, vt_text_of("\"keypoints\"")))
            keypoints = nested;
        if (vt_text_equal(key, vt_text_of("\"keypoint_scores\"")))
            *scores = nested;
        const vt_text before = {json.data + copied, offset - copied};
        const vt_text person =
            vt_text_equal(key, vt_text_of("\"idx\"")) ? unwrap_number(nested) : (vt_text){};
        if (person.size) {
            vt_buffer_add(flat, before.data, before.size);
            vt_buffer_add(flat, person.data, person.size);
        } else {
            append_with_empty_object(flat, before, nested);
        }
        copied = offset + nested.size;
    }
    vt_buffer_add(flat, json.data + copied, json.size - copied);
    return keypoints;
}

/* Removes an array's brackets; returns false if `list` is not an array. */
static bool strip_brackets(vt_text *list) {
    if (list->size < 2 || list->data[0] != '[' || list->data[list->size - 1] != ']')
        return false;
    *list = vt_text_trim((vt_text){list->data + 1, list->size - 2});
    return true;
}

/* Removes and returns the first item (a scalar or an array) of an array's contents. */
static vt_text pop_item(vt_text *items) {
    const size_t nested = vt_text_has_prefix(*items, "[") ? skip_nested(*items, 0) : 0;
    const char *comma = memchr(items->data + nested, ',', items->size - nested);
    const vt_text item = {items->data, comma ? (size_t)(comma - items->data) : items->size};
    *items = vt_text_trim(vt_text_skip_bytes(*items, item.size + (comma != nullptr)));
    return vt_text_trim(item);
}

/* A point is x, y and a flag from a flat list, or a list of its own with two numbers or three. The
 * third of those is z if the object has scores. */
static bool parse_point(vt_text *items, bool has_scores, vt_coco_object *object, double *point) {
    const bool nested = vt_text_has_prefix(*items, "[");
    vt_text point_items = nested ? pop_item(items) : (vt_text){};
    if (nested && !strip_brackets(&point_items))
        return false;
    vt_text *numbers = nested ? &point_items : items;
    size_t value_count = 0;
    for (point[2] = NAN; numbers->size > 0 && value_count < 3; value_count++) {
        const vt_text token = pop_item(numbers);
        if (token.size == 0 || vt_parse_number(token, &point[value_count]) > VT_NUMBER_MISSING)
            return false;
    }
    const bool has_depth = nested && has_scores && value_count == 3;
    point[3] = has_depth ? NAN : point[2];
    point[2] = has_depth ? point[2] : NAN;
    object->has_depth |= has_depth;
    return nested ? value_count >= 2 && point_items.size == 0 : value_count == 3;
}

/* A visibility flag <= 0 overrides the score. */
static bool parse_scores(vt_text items, vt_coco_object *object) {
    if (!strip_brackets(&items))
        return false;
    for (size_t i = 0; i < object->points; i++) {
        double *flag = &object->values[VT_COCO_VALUES_PER_POINT * i + 3];
        double score = NAN;
        if (items.size == 0 || vt_parse_number(pop_item(&items), &score) > VT_NUMBER_MISSING)
            return false;
        *flag = *flag <= 0 ? *flag : score;
    }
    return items.size == 0;
}

/* Stores the points, from `values`, and the labels in one allocation. */
static void store_object(const cJSON *tree, vt_buffer *values, vt_coco_object *object) {
    size_t starts[VT_COCO_LABEL_COUNT];
    object->points = values->size / sizeof(double[VT_COCO_VALUES_PER_POINT]);
    for (size_t i = 0; i < VT_COCO_LABEL_COUNT; i++) {
        const char *label = vt_coco_get_text(tree, LABEL_KEYS[i]);
        starts[i] = values->size;
        vt_buffer_add(values, label, strlen(label) + 1);
    }
    object->values = memcpy(vt_resize(nullptr, values->size, 1), values->data, values->size);
    for (size_t i = 0; i < VT_COCO_LABEL_COUNT; i++)
        object->labels[i] = (const char *)object->values + starts[i];
}

/* `buffer` and `workspace` are scratch memory. */
static bool parse_object(const char *file, vt_coco_object *object, vt_buffer *buffer,
                         vt_buffer *workspace, vt_error *error) {
    buffer->size = 0;
    vt_text scores = {};
    vt_text items = flatten_object(object->json, buffer, &scores);
    cJSON *tree = vt_json_parse_row(vt_buffer_text(buffer), file, object->line, workspace, error);
    if (!tree)
        return false;
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(tree, "keypoints");
    bool ok = !list || cJSON_IsNull(list) || strip_brackets(&items);
    for (buffer->size = 0; ok && items.size > 0;)
        ok = parse_point(&items, scores.size > 0, object,
                         vt_buffer_extend(buffer, sizeof(double[VT_COCO_VALUES_PER_POINT])));
    store_object(tree, buffer, object);
    cJSON_Delete(tree);
    if (ok && scores.size && !parse_scores(scores, object))
        return vt_fail_at(
            error, file, object->line,
            "\"keypoint_scores\" must be a list of %zu numbers, one for each keypoint",
            object->points);
    return ok ||
           vt_fail_at(error, file, object->line,
                      "keypoint %zu of the object with the id '%s' in image '%s' is not three "
                      "numbers in a list: x, y and a flag",
                      vt_max_size(object->points, 1), object->labels[VT_COCO_ID],
                      object->labels[VT_COCO_IMAGE]);
}

/* Reports the error of the lowest object index, at any thread count. */
static bool parse_objects(vt_coco_document *document, const char *file, vt_error *error) {
    size_t first_error_index = document->count;
#pragma omp parallel if (document->count > OBJECTS_PER_TASK)
    {
        vt_buffer buffers[2] = {{0}};
#pragma omp for schedule(dynamic, OBJECTS_PER_TASK)
        for (size_t i = 0; i < document->count; i++) {
            vt_error object_error;
            if (parse_object(file, &document->objects[i], &buffers[0], &buffers[1], &object_error))
                continue;
#pragma omp critical(vt_coco_error)
            if (i < first_error_index) {
                first_error_index = i;
                *error = object_error;
            }
        }
        vt_buffer_free(&buffers[0]);
        vt_buffer_free(&buffers[1]);
    }
    return first_error_index == document->count;
}

static bool has_second_object(vt_text text) {
    const size_t start = strspn(text.data, " \t\r\n");
    const size_t end = text.data[start] == '{' ? skip_nested(text, start) : 0;
    return end > 0 && text.data[end + strspn(text.data + end, " \t\r\n")] == '{';
}

static bool parse_outline(vt_text text, const char *file, vt_coco_document *document,
                          vt_error *error) {
    if (vt_text_trim(text).size == 0)
        return vt_fail_at(error, file, 0, "is empty, where JSON was expected");
    vt_buffer outline = {};
    vt_buffer workspace = {};
    const size_t count = extract_objects(text, document, &outline);
    const cJSON *root = document->outline =
        vt_json_parse_row(vt_buffer_text(&outline), file, 1, &workspace, error);
    vt_buffer_free(&outline);
    vt_buffer_free(&workspace);
    if (!root && has_second_object(text))
        return vt_fail_at(
            error, file, 0,
            "COCO objects must be in one list, and not one to a line; jq -s . makes the list");
    const cJSON *list =
        cJSON_IsArray(root) ? root : cJSON_GetObjectItemCaseSensitive(root, "annotations");
    if (!list)
        list = cJSON_GetObjectItemCaseSensitive(root, "instance_info");
    return root && ((cJSON_IsArray(list) && (size_t)cJSON_GetArraySize(list) == count) ||
                    vt_fail_at(error, file, 0,
                               "COCO JSON is a list of objects, alone or as \"annotations\"; "
                               "MMPose's may be in frames, as \"instances\""));
}

bool vt_coco_parse(vt_input *input, vt_coco_document *document, vt_error *error) {
    const char *file = vt_input_get_name(input);
    VT_AUTO_BUFFER vt_buffer bytes = {};
    bool ok = vt_input_read_all(input, VT_MAX_IN_MEMORY_BYTES, &bytes, error);
    const vt_text text = vt_text_strip_bom(vt_buffer_text(&bytes));
    ok = ok && vt_text_validate_utf8(text, file, 1, error) &&
         parse_outline(text, file, document, error) && parse_objects(document, file, error);
    return ok;
}

void vt_coco_document_free(vt_coco_document *document) {
    for (size_t i = 0; i < document->count; i++)
        free(document->objects[i].values);
    free(document->objects);
    cJSON_Delete(document->outline);
}
