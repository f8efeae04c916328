#include "io/array/set.h"

#include "core/cleanup.h"
#include "core/utf8.h"
#include "io/array/nested.h"
#include "io/number_syntax.h"

#include <iconv.h>
#include <inttypes.h>

static bool list_numpy_members(vt_array_set *set, vt_error *error) {
    set->count = vt_array_count_members(set->file);
    set->members = VT_POOL_ALLOCATE(&set->pool, set->count, vt_array_member);
    for (size_t i = 0; i < set->count; i++) {
        const char *name = vt_array_get_member_name(set->file, i);
        const vt_array_layout *layout = vt_array_select(set->file, name, error);
        if (!layout && set->count == 1)
            return false;
        set->members[i] = (vt_array_member){name, layout ? *layout : (vt_array_layout){}, nullptr};
    }
    return true;
}

/* Whether every value of `object` is null or a matrix of the shape in `layout`. */
static bool is_matrix_dictionary(const cJSON *object, const vt_array_layout *layout) {
    bool matches = layout->rank == 3 && layout->kind == VT_ARRAY_FLOAT;
    for (const cJSON *item = object->child; matches && item; item = item->next) {
        const vt_array_layout matrix = vt_nested_get_layout(item);
        matches = cJSON_IsNull(item) || (matrix.rank == 2 && matrix.shape[0] == layout->shape[1] &&
                                         matrix.shape[1] == layout->shape[2]);
    }
    return matches;
}

/* Adds the keys of the document as the member `id`. */
static void add_key_member(vt_array_set *set) {
    cJSON *keys = cJSON_CreateArray();
    for (const cJSON *item = set->document->child; item; item = item->next)
        cJSON_AddItemToArray(keys, cJSON_CreateStringReference(item->string));
    set->members[set->count++] = (vt_array_member){"id", vt_nested_get_layout(keys), keys};
    cJSON *root = cJSON_CreateArray();
    cJSON_AddItemToArray(root, set->document);
    cJSON_AddItemToArray(root, keys);
    set->document = root;
}

/* An object with a scalar and no stack of matrices is one record of a table, and gets no members.
 */
static void list_json_members(vt_array_set *set) {
    const cJSON *document = set->document;
    const vt_array_layout whole = vt_nested_get_layout(document);
    set->members = VT_POOL_ALLOCATE(&set->pool, whole.shape[0] + 2, vt_array_member);
    if (cJSON_IsArray(document) || is_matrix_dictionary(document, &whole)) {
        set->members[set->count++] = (vt_array_member){"", whole, document};
        if (cJSON_IsObject(document))
            add_key_member(set);
        return;
    }
    bool has_scalar = false;
    bool has_stack = false;
    for (const cJSON *item = document->child; item; item = item->next) {
        has_scalar = has_scalar || !cJSON_IsArray(item);
        if (!cJSON_IsArray(item))
            continue;
        set->members[set->count] =
            (vt_array_member){item->string, vt_nested_get_layout(item), item};
        has_stack = has_stack || set->members[set->count].layout.rank >= 3;
        set->count++;
    }
    if (has_scalar && !has_stack)
        set->count = 0;
}

bool vt_array_set_open(vt_array_set *set, vt_input **input, const char *path, vt_error *error) {
    const char *name = vt_input_get_name(*input);
    set->file_name = vt_pool_copy_text(&set->pool, name, strlen(name));
    vt_text start;
    if (!vt_input_peek(*input, VT_ARRAY_MAGIC_BYTES, &start, error))
        return false;
    if (vt_array_recognise(start)) {
        set->file = vt_array_open_input(*input, path, error);
        *input = nullptr;
        return set->file && list_numpy_members(set, error);
    }
    if (!vt_json_peek_document(*input, &set->document, error))
        return false;
    if (set->document)
        list_json_members(set);
    return true;
}

const vt_array_member *vt_array_set_find(const vt_array_set *set, const char *names) {
    for (vt_text name; vt_list_pop_item(&names, ',', &name);)
        for (size_t i = 0; i < set->count; i++)
            if (vt_text_equal_ignore_case(name, set->members[i].name))
                return &set->members[i];
    return nullptr;
}

/* The only array of a file is still selected from listing it. */
static bool select_member(vt_array_set *set, const vt_array_member *member, vt_error *error) {
    return set->count == 1 || vt_array_select(set->file, member->name, error);
}

static bool add_member_location(const vt_array_set *set, const vt_array_member *member,
                                vt_error *error) {
    return *member->name ? vt_fail_at(error, set->file_name, 0, "array '%s': %s", member->name,
                                      error->message)
                         : vt_fail_at(error, set->file_name, 0, "%s", error->message);
}

double *vt_array_set_load_numbers(vt_array_set *set, const vt_array_member *member,
                                  vt_error *error) {
    if (!member->json)
        return select_member(set, member, error) ? vt_array_load_doubles(set->file, error)
                                                 : nullptr;
    double *numbers = vt_nested_load_numbers(member->json, &member->layout, error);
    if (!numbers)
        add_member_location(set, member, error);
    return numbers;
}

/* Appends a string of UCS-4 code points, which is padded with NULs, as UTF-8. */
static bool append_unicode(iconv_t converter, char *item, size_t size, vt_buffer *text) {
    size_t capacity = size;
    char *output = vt_buffer_reserve(text, capacity);
    const bool ok = iconv(converter, &item, &size, &output, &capacity) != (size_t)-1;
    text->size = strnlen(text->data, (size_t)(output - text->data));
    return ok;
}

/* Reads the next item of the selected array. 64-bit integers keep all their digits. */
static bool read_text(vt_array_file *file, const vt_array_layout *layout, iconv_t converter,
                      void *item, vt_buffer *text, vt_error *error) {
    if (!vt_array_read_items(file, 1, item, error))
        return false;
    if (layout->kind == VT_ARRAY_UNICODE)
        return append_unicode(converter, item, layout->item_size, text) ||
               vt_fail_at(error, vt_array_get_file_name(file), 0, "a string is not valid Unicode");
    if (layout->kind == VT_ARRAY_BYTES) {
        vt_buffer_add(text, item, strnlen(item, layout->item_size));
    } else if (layout->kind == VT_ARRAY_SIGNED && layout->item_size == sizeof(int64_t)) {
        vt_buffer_add_integer(text, *(const int64_t *)item);
    } else if (layout->kind == VT_ARRAY_UNSIGNED && layout->item_size == sizeof(uint64_t)) {
        vt_buffer_printf(text, "%" PRIu64, *(const uint64_t *)item);
    } else {
        double value = 0;
        vt_array_convert_to_doubles(layout, item, 1, &value);
        vt_buffer_add_cell_number(text, value);
    }
    return true;
}

static void append_json_text(const cJSON *item, vt_buffer *text) {
    if (cJSON_IsString(item))
        vt_buffer_add_string(text, cJSON_GetStringValue(item));
    else
        vt_buffer_add_cell_number(text, cJSON_IsBool(item) ? cJSON_IsTrue(item)
                                                           : cJSON_GetNumberValue(item));
}

bool vt_array_set_load_strings(vt_array_set *set, const vt_array_member *member, vt_buffer *strings,
                               vt_error *error) {
    if (!member->json && !select_member(set, member, error))
        return false;
    const vt_array_layout *layout = &member->layout;
    VT_AUTO_FREE void *item = vt_allocate(1, layout->item_size);
    VT_AUTO_BUFFER vt_buffer text = {};
    iconv_t converter = iconv_open("UTF-8", "WCHAR_T");
    const cJSON *json = member->json ? member->json->child : nullptr;
    bool ok = true;
    for (size_t i = 0; ok && i < layout->count; i++, json = json ? json->next : nullptr) {
        text.size = 0;
        if (member->json)
            append_json_text(json, &text);
        else
            ok = read_text(set->file, layout, converter, item, &text, error);
        const vt_text cell = vt_text_trim(vt_buffer_text(&text));
        ok = ok && vt_text_validate_utf8(cell, set->file_name, i + 1, error);
        vt_buffer_add_terminated(strings, cell);
    }
    iconv_close(converter);
    return ok;
}

void vt_array_set_free(vt_array_set *set) {
    vt_array_close(set->file);
    cJSON_Delete(set->document);
    vt_pool_release(&set->pool);
}
