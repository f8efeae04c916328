#include "tools/evaluate/passthrough.h"

#include <stdlib.h>

void vt_passthrough_add_column(vt_passthrough *passthrough, const char *name, size_t source,
                               bool numeric, const char *key_names) {
    bool is_key = false;
    for (vt_text key; key_names && vt_list_pop_item(&key_names, ',', &key);)
        is_key = is_key || vt_text_equal_ignore_case(key, name);
    passthrough->columns = vt_reserve(passthrough->columns, &passthrough->capacity,
                                      passthrough->count + 1, sizeof *passthrough->columns);
    passthrough->columns[passthrough->count++] = (vt_passthrough_column){
        vt_pool_copy_text(&passthrough->names, name, strlen(name)), source, is_key,
        numeric && !is_key && !vt_text_equal_ignore_case(vt_text_of(name), "id")};
}

void vt_passthrough_set_row(vt_passthrough *passthrough, size_t row, const vt_text *cells,
                            bool decimal_comma) {
    const size_t needed = (row + 1) * sizeof(size_t);
    if (needed > passthrough->starts.size) {
        const size_t extra = needed - passthrough->starts.size;
        memset(vt_buffer_extend(&passthrough->starts, extra), 0, extra);
    }
    ((size_t *)passthrough->starts.data)[row] = passthrough->text.size + 1;
    for (size_t i = 0; i < passthrough->count; i++) {
        const vt_text cell = cells[passthrough->columns[i].source];
        char *copy = memcpy(vt_buffer_extend(&passthrough->text, cell.size), cell.data, cell.size);
        char *comma = decimal_comma && passthrough->columns[i].is_numeric
                          ? memchr(copy, ',', cell.size)
                          : nullptr;
        if (comma)
            *comma = '.';
        vt_buffer_add_char(&passthrough->text, '\0');
    }
}

const char *vt_passthrough_get_cells(const vt_passthrough *passthrough, size_t row) {
    const size_t *starts = (const size_t *)passthrough->starts.data;
    return row < passthrough->starts.size / sizeof *starts && starts[row]
               ? passthrough->text.data + starts[row] - 1
               : nullptr;
}

void vt_passthrough_free(vt_passthrough *passthrough) {
    free(passthrough->columns);
    vt_buffer_free(&passthrough->text);
    vt_buffer_free(&passthrough->starts);
    vt_pool_release(&passthrough->names);
}
