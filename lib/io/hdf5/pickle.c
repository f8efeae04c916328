#include "io/hdf5/pickle.h"

#include "core/cleanup.h"
#include "core/utf8.h"

#include <ctype.h>

typedef struct {
    const char *rest;
    vt_pool *pool;
    vt_pickle_value **stack; /* nullptr is a mark */
    size_t depth;
    vt_index memo_keys;
    vt_pickle_value **memo; /* by index in memo_keys */
} parser;

/* Consumes an opcode's argument and its newline. */
static vt_text pop_argument(parser *self) {
    const vt_text argument = {self->rest, strcspn(self->rest, "\n")};
    self->rest += argument.size + (self->rest[argument.size] != '\0');
    return argument;
}

static void append_utf8(vt_buffer *out, unsigned code_point) {
    static const unsigned lead_bits[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned trailing =
        (unsigned)(code_point > 0x7f) + (code_point > 0x7ff) + (code_point > 0xffff);
    vt_buffer_add_char(out, (char)(lead_bits[trailing] | code_point >> 6 * trailing));
    while (trailing-- > 0)
        vt_buffer_add_char(out, (char)(0x80U | (code_point >> 6 * trailing & 0x3fU)));
}

/* Consumes a backslash, a letter and `digit_count` hexadecimal digits. Returns 0 if invalid. */
static unsigned pop_escape(vt_text *text, size_t digit_count) {
    constexpr unsigned long MAX_CODE_POINT = 0x10ffff;
    char digits[sizeof "0010ffff"] = {};
    if (text->size < 2 + digit_count)
        return 0;
    memcpy(digits, text->data + 2, digit_count);
    *text = vt_text_skip_bytes(*text, 2 + digit_count);
    const unsigned long code_point = strtoul(digits, nullptr, 16);
    return strspn(digits, "0123456789abcdefABCDEF") == digit_count && code_point <= MAX_CODE_POINT
               ? (unsigned)code_point
               : 0;
}

/* Python 3's strings are Latin-1 with \u and \U escapes. */
static bool decode_unicode(vt_text text, vt_buffer *out) {
    while (text.size > 0) {
        unsigned code_point = (unsigned char)*text.data;
        if (vt_text_has_prefix(text, "\\u") || vt_text_has_prefix(text, "\\U"))
            code_point = pop_escape(&text, text.data[1] == 'u' ? 4 : 8);
        else
            text = vt_text_skip_bytes(text, 1);
        if (code_point == 0)
            return false;
        append_utf8(out, code_point);
    }
    return true;
}

/* Python 2's strings are quoted bytes with backslash escapes. */
static bool decode_bytes(vt_text text, vt_buffer *out) {
    if (text.size < 2)
        return false;
    for (text = (vt_text){text.data + 1, text.size - 2}; text.size > 0;) {
        const size_t size = *text.data == '\\' && text.size > 1 ? 2 : 1;
        unsigned byte = (unsigned char)text.data[size - 1];
        if (size == 2 && isalpha((int)byte))
            byte = byte == 'x' ? pop_escape(&text, 2) : 0;
        else
            text = vt_text_skip_bytes(text, size);
        if (byte == 0)
            return false;
        vt_buffer_add_char(out, (char)byte);
    }
    return true;
}

static bool push_scalar(parser *self, char opcode) {
    VT_AUTO_BUFFER vt_buffer text = {};
    const vt_text argument = pop_argument(self);
    if (!(opcode == 'S' ? decode_bytes : decode_unicode)(argument, &text) ||
        !vt_text_validate_utf8(vt_buffer_text(&text), nullptr, 0, &(vt_error){}))
        return false;
    vt_pickle_value *value = VT_POOL_ALLOCATE(self->pool, 1, vt_pickle_value);
    value->text = vt_pool_copy_text(self->pool, vt_buffer_string(&text), text.size);
    self->stack[self->depth++] = value;
    return true;
}

static void append_item(parser *self, vt_pickle_value *list, const vt_pickle_value *value) {
    vt_pickle_item *item = VT_POOL_ALLOCATE(self->pool, 1, vt_pickle_item);
    item->value = value;
    *(list->last ? &list->last->next : &list->first) = item;
    list->last = item;
    list->count++;
}

/* Replaces the last mark and the values above it by their list. */
static bool collect_list(parser *self) {
    size_t start = self->depth;
    while (start > 0 && self->stack[start - 1])
        start--;
    if (start == 0)
        return false;
    vt_pickle_value *list = VT_POOL_ALLOCATE(self->pool, 1, vt_pickle_value);
    for (size_t i = start; i < self->depth; i++)
        append_item(self, list, self->stack[i]);
    self->depth = start;
    self->stack[start - 1] = list;
    return true;
}

static bool apply_opcode(parser *self, char opcode) {
    vt_pickle_value *top = self->depth > 0 ? self->stack[self->depth - 1] : nullptr;
    switch (opcode) {
    case '(':
        self->stack[self->depth++] = nullptr;
        return true;
    case 'l':
    case 't':
        return collect_list(self);
    case 'a':
        if (!top || self->depth < 2 || !self->stack[self->depth - 2])
            return false;
        append_item(self, self->stack[--self->depth - 1], top);
        return true;
    case 'p':
        self->memo[vt_index_add(&self->memo_keys, pop_argument(self))] = top;
        return top != nullptr;
    case 'g': {
        const uint32_t index = vt_index_find(&self->memo_keys, pop_argument(self));
        self->stack[self->depth++] = index == VT_INDEX_ABSENT ? nullptr : self->memo[index];
        return index != VT_INDEX_ABSENT;
    }
    default:
        return strchr("VSILF", opcode) && push_scalar(self, opcode);
    }
}

const vt_pickle_value *vt_pickle_parse(const char *pickle, vt_pool *pool) {
    /* Each opcode adds at most one entry. */
    VT_AUTO_FREE vt_pickle_value **stack = vt_allocate(strlen(pickle), sizeof(void *));
    VT_AUTO_FREE vt_pickle_value **memo = vt_allocate(strlen(pickle), sizeof(void *));
    parser self = {.rest = pickle, .pool = pool, .stack = stack, .memo = memo};
    bool ok = true;
    while (ok && *self.rest && *self.rest != '.')
        ok = apply_opcode(&self, *self.rest++);
    vt_index_free(&self.memo_keys);
    return ok && *self.rest == '.' && self.depth == 1 ? stack[0] : nullptr;
}
