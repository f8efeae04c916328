/* Numbers, JSON documents and the index. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

#include "io/json.h"
#include "io/number_shim.h"
#include "vantage/index.h"
#include "vantage/memory.h"
#include "vantage/number.h"
#include "vantage/random.h"

Test(number, notations_are_parsed) {
    static const struct {
        const char *text;
        double value;
    } finite[] = {{"+1.5", 1.5}, {".5", 0.5},        {"5.", 5},    {" 1E3 ", 1000}, {"1e-400", 0},
                  {"007", 7},    {"5e-324", 5e-324}, {"0.1", 0.1}, {"\u22122", -2}};
    static const char *const invalid[] = {"+-1", "1e",  "0x10", "1 2", "-",
                                          ".",   "1,5", "nano", "1f"};
    double value = 0;
    for (size_t i = 0; i < VT_COUNT(finite); i++)
        cr_expect(vt_parse_number(vt_text_of(finite[i].text), &value) == VT_NUMBER_FINITE &&
                      value == finite[i].value,
                  "%s", finite[i].text);
    for (size_t i = 0; i < VT_COUNT(invalid); i++)
        cr_expect(vt_parse_number(vt_text_of(invalid[i]), &value) == VT_NUMBER_INVALID, "%s",
                  invalid[i]);
    cr_expect(vt_parse_number(vt_text_of("-nan"), &value) == VT_NUMBER_MISSING && isnan(value));
    cr_expect(vt_parse_number(vt_text_of("-1e999"), &value) == VT_NUMBER_INFINITE && value < 0);
}

Test(number, integers_are_parsed) {
    int64_t value = 0;
    cr_expect(vt_parse_integer(vt_text_of("9007199254740993"), &value) &&
              value == 9007199254740993);
    cr_expect(vt_parse_integer(vt_text_of("1e3"), &value) && value == 1000);
    cr_expect(vt_parse_integer(vt_text_of("0"), &value) && value == 0);
    cr_expect(!vt_parse_integer(vt_text_of("1.5"), &value));
    cr_expect(!vt_parse_integer(vt_text_of("99999999999999999999"), &value));
}

Test(json, python_spellings_are_read) {
    vt_error error;
    cJSON *tree = vt_json_parse(vt_text_of("{\"NaN\": [0.1, NaN], \"b\": -Infinity}"), "j", &error);
    double values[2];
    cr_expect(vt_json_get_numbers(cJSON_GetObjectItem(tree, "NaN"), values, 2));
    cr_expect(values[0] == 0.1 && isnan(values[1]));
    cr_expect(!vt_json_get_numbers(cJSON_GetObjectItem(tree, "NaN"), values, 1));
    cr_expect(isinf(cJSON_GetObjectItem(tree, "b")->valuedouble));
    cJSON_Delete(tree);
}

static void expect_error(const char *text, const char *expected) {
    vt_error error = {};
    cr_expect(!vt_json_parse(vt_text_of(text), "j", &error) && strstr(error.message, expected),
              "%s gave %s", text, error.message);
}

Test(json, errors_report_their_line) {
    expect_error("{}\njunk", "j:2: not valid JSON at 'junk'");
    expect_error("[NaN,\n1,\n,]", "j:3: not valid JSON");
    expect_error("[1,\n2", "j:2: the JSON ends with a bracket still open");
    expect_error("[\n\"ab", "j:2: the JSON ends inside a string");
    expect_error("[\"a\\u0000b\"]", "\\u0000");
    char deep[VT_MAX_JSON_DEPTH + 2] = "";
    memset(deep, '[', VT_MAX_JSON_DEPTH + 1);
    expect_error(deep, "nested more than 64 deep");
}

static void expect_text_of_to_chars(double value) {
    char expected[32] = "";
    vt_double_to_chars(expected, expected + sizeof expected, value);
    vt_buffer text = {};
    vt_buffer_add_number(&text, value);
    cr_assert_str_eq(vt_buffer_string(&text), expected);
    vt_buffer_free(&text);
}

Test(number, fast_formatting_matches_to_chars) {
    vt_random random = vt_random_seeded(5, 0);
    for (int power = -5; power <= 6; power++) {
        const double unit = pow(10, power);
        expect_text_of_to_chars(nextafter(unit, 0));
        expect_text_of_to_chars(nextafter(unit, INFINITY));
        for (int i = -120; i <= 120; i++) {
            expect_text_of_to_chars(power < 0 ? i / pow(10, -power) : i * unit + 0.5 * (i % 2));
            expect_text_of_to_chars(unit * vt_random_normal(&random));
        }
    }
}

Test(json, numbers_are_printed_exactly) {
    cJSON *node = vt_json_create_numbers((const double[]){0.1 + 0.2, NAN, -5e-324}, 3);
    char *text = cJSON_Print(node);
    cr_expect_str_eq(text, "[0.30000000000000004,null,-5e-324]");
    cJSON_free(text);
    cJSON_Delete(node);
}

/* KEY_COUNT is large enough for 32-bit hash collisions. */
Test(index, ids_follow_insertion_order) {
    enum { KEY_COUNT = 300000, MAX_KEY_BYTES = 24 };
    vt_pool pool = {};
    vt_text *keys = VT_POOL_ALLOCATE(&pool, KEY_COUNT, vt_text);
    uint32_t *ids = VT_POOL_ALLOCATE(&pool, KEY_COUNT, uint32_t);
    char *text = VT_POOL_ALLOCATE(&pool, (size_t)KEY_COUNT * MAX_KEY_BYTES, char);
    for (int i = 0; i < KEY_COUNT; i++, text += MAX_KEY_BYTES)
        keys[i] = (vt_text){
            text, (size_t)snprintf(text, MAX_KEY_BYTES, "%.*s%d", i % 13, "frame/image__", i)};

    vt_index index = {};
    cr_expect(vt_index_find(&index, keys[0]) == VT_INDEX_ABSENT);
    vt_index_add_many(&index, keys, 2, KEY_COUNT / 2, ids);
    vt_index_find_many(&index, keys, 1, KEY_COUNT, ids);
    size_t mismatch_count = 0;
    for (uint32_t i = 0; i < KEY_COUNT; i++)
        mismatch_count += ids[i] != (i % 2 ? VT_INDEX_ABSENT : i / 2) ||
                          (i % 2 == 0 && !vt_text_equal(vt_index_get_key(&index, i / 2), keys[i]));
    cr_expect(mismatch_count == 0);
    cr_expect(vt_index_add(&index, keys[10]) == 5 && index.count == KEY_COUNT / 2);
    cr_expect(vt_index_add(&index, vt_text_of("")) == KEY_COUNT / 2);
    vt_index_free(&index);
    vt_pool_release(&pool);
}
