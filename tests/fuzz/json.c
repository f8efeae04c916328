/* Fuzzes the JSON parser, and checks that JSON escaping round-trips. */
#include <assert.h>
#include <stdint.h>

#include "core/utf8.h"
#include "io/escape.h"
#include "io/json.h"
#include "io/number_syntax.h"
#include "vantage/number.h"

#include "entry_point.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const vt_text text = {(const char *)data, size};
    vt_error error = {};
    cJSON *tree = vt_json_parse(text, "fuzz", &error);
    assert(tree || vt_text_has_prefix(vt_text_of(error.message), "fuzz:"));
    double values[2];
    (void)vt_json_get_numbers(tree, values, 2);
    cJSON_Delete(tree);

    const vt_number_kind kind = vt_parse_decimal_comma(text, values);
    assert(!vt_is_json_number(text) || kind == VT_NUMBER_FINITE || kind == VT_NUMBER_INFINITE);

    vt_buffer escaped = {};
    vt_escape_json(&escaped, text);
    tree = vt_json_parse(vt_buffer_text(&escaped), "escaped", &error);
    assert(cJSON_IsString(tree));
    assert(vt_text_measure_valid_utf8(text) < size ||
           vt_text_equal(vt_text_of(tree->valuestring), text));
    cJSON_Delete(tree);
    vt_buffer_free(&escaped);
    return 0;
}
