#include "core/names.h"

#include "core/cleanup.h"
#include "vantage/memory.h"

#include <stdlib.h>

static constexpr size_t MAX_LISTED_NAMES = 24;

uint32_t vt_names_add(vt_index *index, vt_text name) {
    VT_AUTO_BUFFER vt_buffer folded = {};
    return vt_index_add(index, vt_fold_name(&folded, name));
}

uint32_t vt_names_find(const vt_index *index, vt_text name) {
    VT_AUTO_BUFFER vt_buffer folded = {};
    return vt_index_find(index, vt_fold_name(&folded, name));
}

bool vt_names_equal(vt_text a, const char *b) {
    if (a.size != strlen(b))
        return false;
    if (memcmp(a.data, b, a.size) == 0)
        return true;
    VT_AUTO_BUFFER vt_buffer first = {};
    VT_AUTO_BUFFER vt_buffer second = {};
    return vt_text_equal(vt_fold_name(&first, a), vt_fold_name(&second, vt_text_of(b)));
}

ptrdiff_t *vt_names_locate(const char *const *requested, size_t requested_count,
                           const char *const *names, size_t count) {
    VT_AUTO_INDEX vt_index index = {};
    VT_AUTO_FREE ptrdiff_t *index_by_id = vt_allocate(count, sizeof *index_by_id);
    for (size_t i = count; i-- > 0;)
        index_by_id[vt_names_add(&index, vt_text_of(names[i]))] = (ptrdiff_t)i;
    ptrdiff_t *indices = vt_allocate(requested_count, sizeof *indices);
    for (size_t i = 0; i < requested_count; i++) {
        const uint32_t id = vt_names_find(&index, vt_text_of(requested[i]));
        indices[i] = id == VT_INDEX_ABSENT ? -1 : index_by_id[id];
    }
    return indices;
}

const char *vt_names_find_duplicate(const char *const *names, size_t count) {
    VT_AUTO_INDEX vt_index index = {};
    size_t i = 0;
    while (i < count && vt_names_add(&index, vt_text_of(names[i])) == i)
        i++;
    return i < count ? names[i] : nullptr;
}

bool vt_names_list_contains(const char *list, const char *name) {
    for (vt_text item; list && vt_list_pop_item(&list, ',', &item);)
        if (vt_names_equal(item, name))
            return true;
    return false;
}

const char **vt_names_pack(const vt_buffer *strings, size_t *count) {
    const vt_text all = vt_buffer_text(strings);
    *count = vt_text_count_byte(all, '\0');
    const char **names = vt_allocate(*count * sizeof *names + all.size, 1);
    const char *text = memcpy(names + *count, all.data, all.size);
    for (size_t i = 0; i < *count; i++, text += strlen(text) + 1)
        names[i] = text;
    return names;
}

const char **vt_names_split(const char *list, size_t *count) {
    VT_AUTO_BUFFER vt_buffer strings = {};
    for (vt_text item; list && vt_list_pop_item(&list, ',', &item);) {
        vt_buffer_add(&strings, item.data, item.size);
        vt_buffer_add_char(&strings, '\0');
    }
    return vt_names_pack(&strings, count);
}

/* Two digits whatever the count, so that files with different counts agree on the names. */
const char **vt_names_create_numbered(size_t count) {
    VT_AUTO_BUFFER vt_buffer strings = {};
    for (size_t i = 0; i < count; i++) {
        vt_buffer_printf(&strings, "p%02zu", i + 1);
        vt_buffer_add_char(&strings, '\0');
    }
    return vt_names_pack(&strings, &count);
}

void vt_names_format_list(vt_buffer *out, const char *const *names, size_t count) {
    for (size_t i = 0; i < vt_min_size(count, MAX_LISTED_NAMES); i++)
        vt_buffer_printf(out, "%s%s", i ? ", " : "", names[i]);
    if (count > MAX_LISTED_NAMES)
        vt_buffer_add_string(out, ", ...");
}
