#include <criterion/criterion.h>

#include "io/table/delimited.h"
#include "io/table_blocks.h"
#include "vantage/memory.h"
#include "vantage/random.h"

static void generate_text(vt_random *random, char delimiter, vt_buffer *text) {
    static const char *const PLAIN[] = {"a",    "-1.5", "",       "\"q\"",
                                        "\"\"", "x y",  "\u00e9", "0.12345678901234567"};
    static const char SPECIAL[] = ",;\t \"\"\r\n#'=";
    const uint64_t special_period = 2 + vt_random_below(random, 30);
    text->size = 0;
    for (size_t remaining = vt_random_below(random, 40); remaining > 0; remaining--) {
        vt_buffer_add_string(text, PLAIN[vt_random_below(random, VT_COUNT(PLAIN))]);
        while (vt_random_below(random, special_period) == 0)
            vt_buffer_add_char(text, SPECIAL[vt_random_below(random, strlen(SPECIAL))]);
        if (vt_random_below(random, 3) > 0)
            vt_buffer_add_char(text, delimiter);
        else
            vt_buffer_add_string(text, vt_random_below(random, 2) ? "\n" : "\r\n");
    }
    vt_buffer_add_char(text, '\n');
}

static void expect_same_comments(const vt_block *first, const vt_block *second) {
    cr_assert_eq(vt_block_count_spans(first), vt_block_count_spans(second));
    for (size_t i = 0; i < vt_block_count_spans(first); i++) {
        const vt_span *one = &vt_block_get_spans(first)[i];
        const vt_span *other = &vt_block_get_spans(second)[i];
        cr_assert(vt_text_equal((vt_text){first->bytes.data + one->start, one->size},
                                (vt_text){second->bytes.data + other->start, other->size}));
    }
}

Test(delimited, the_fast_path_equals_libcsv) {
    const vt_row_origin origin = {.file = "text"};
    vt_random random = vt_random_seeded(1, 0);
    vt_block fast = {.line = 1};
    vt_block reference = {.line = 1};
    for (int trial = 0; trial < 20'000; trial++) {
        const char delimiter = ",;\t "[trial % 4];
        const bool is_lenient = trial % 3 == 0;
        generate_text(&random, delimiter, &fast.bytes);
        reference.bytes.size = 0;
        vt_buffer_add(&reference.bytes, fast.bytes.data, fast.bytes.size);
        vt_error error = {};
        vt_error expected = {};
        cr_assert_eq(vt_delimited_split(&fast, delimiter, &origin, is_lenient ? nullptr : &error),
                     vt_delimited_split_with_libcsv(&reference, delimiter, &origin,
                                                    is_lenient ? nullptr : &expected));
        cr_assert_str_eq(error.message, expected.message);
        cr_assert_eq(fast.invalid_line_count, reference.invalid_line_count);
        expect_same_rows(&fast, &reference);
        expect_same_comments(&fast, &reference);
    }
    vt_block_free(&fast);
    vt_block_free(&reference);
}
