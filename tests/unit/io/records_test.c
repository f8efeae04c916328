#include <criterion/criterion.h>

#include "io/table/records.h"
#include "io/table_blocks.h"
#include "vantage/memory.h"
#include "vantage/random.h"

static void add_space(vt_random *random, vt_buffer *text) {
    if (vt_random_below(random, 4) == 0)
        vt_buffer_add_char(text, " \n\t\r"[vt_random_below(random, 4)]);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void generate_container(vt_random *random, bool is_object, int depth, vt_buffer *text) {
    static const char *const KEYS[] = {"a", "b", "c", "id", "a_0", "", "\\u0061", "}\\\"", "x y"};
    static const char *const LEAVES[] = {"0",          "-1.5e+3",    "0.12345678901234567",
                                         "true",       "false",      "null",
                                         "NaN",        "-Infinity",  "\"\"",
                                         "\"a}{\"",    "\"\\\\\"",   "\"a\\/\\u00e9\\\"\\n\"",
                                         "\"\u00e9\"", "\"\\u0000\""};
    vt_buffer_add_char(text, is_object ? '{' : '[');
    for (size_t i = 0, count = vt_random_below(random, 4); i < count; i++) {
        vt_buffer_add_string(text, i > 0 ? "," : "");
        add_space(random, text);
        if (is_object)
            vt_buffer_printf(text, "\"%s\":", KEYS[vt_random_below(random, VT_COUNT(KEYS))]);
        add_space(random, text);
        if (depth < 3 && vt_random_below(random, 4) == 0)
            generate_container(random, vt_random_below(random, 2), depth + 1, text);
        else
            vt_buffer_add_string(text, LEAVES[vt_random_below(random, VT_COUNT(LEAVES))]);
        add_space(random, text);
    }
    vt_buffer_add_char(text, is_object ? '}' : ']');
}

static void find_objects(vt_block *block) {
    vt_records_state state = VT_RECORDS_TOP;
    size_t complete_size = 0;
    vt_error error;
    (void)vt_records_find(block, &state, "text", &complete_size, &error);
}

/* The keys come from the valid text, in which every other trial then replaces one byte. */
Test(records, the_fast_path_equals_cjson) {
    static const char REPLACEMENTS[] = "{}[],:\"\\ 0.e-xu\x01";
    const vt_row_origin origin = {.file = "text"};
    vt_random random = vt_random_seeded(1, 0);
    vt_block fast = {.line = 1};
    vt_block reference = {.line = 1};
    size_t row_count = 0;
    for (int trial = 0; trial < 20'000; trial++) {
        vt_index keys = {};
        vt_error error = {};
        vt_error expected = {};
        fast.bytes.size = reference.bytes.size = 0;
        for (int i = 0; i < 2; i++)
            generate_container(&random, true, 1, &fast.bytes);
        find_objects(&fast);
        cr_assert_eq(vt_block_count_spans(&fast), 2);
        (void)vt_records_collect_keys(&fast, &keys, "text", &(vt_error){});
        if (trial % 2)
            fast.bytes.data[vt_random_below(&random, fast.bytes.size)] =
                REPLACEMENTS[vt_random_below(&random, strlen(REPLACEMENTS))];
        vt_buffer_add(&reference.bytes, fast.bytes.data, fast.bytes.size);
        find_objects(&fast);
        find_objects(&reference);
        cr_assert_eq(vt_records_split(&fast, &keys, &origin, &error),
                     vt_records_split_with_cjson(&reference, &keys, &origin, &expected));
        cr_assert_str_eq(error.message, expected.message);
        expect_same_rows(&fast, &reference);
        row_count += vt_block_count_rows(&fast);
        vt_index_free(&keys);
    }
    cr_expect_gt(row_count, 15'000);
    vt_block_free(&fast);
    vt_block_free(&reference);
}
