#include <criterion/criterion.h>

#include "core/cleanup.h"
#include "io/hdf5/pickle.h"

Test(pickle, lists_tuples_and_memoised_strings_are_parsed) {
    VT_AUTO_POOL vt_pool pool = {};
    const vt_pickle_value *list =
        vt_pickle_parse("(lp0\n(V\xe9\\u5c3e\np1\nS'a\\'\\xc3\\xa9'\ntp2\na(g1\nI7\nta.", &pool);
    cr_assert(list && list->count == 2);
    cr_expect_str_eq(list->first->value->first->value->text, "é尾");
    cr_expect_str_eq(list->first->value->last->value->text, "a'é");
    cr_expect_str_eq(list->last->value->first->value->text, "é尾");
    cr_expect_str_eq(list->last->value->last->value->text, "7");
}

Test(pickle, calls_and_malformed_input_are_rejected) {
    VT_AUTO_POOL vt_pool pool = {};
    const char *const pickles[] = {
        "cmath\nsqrt\n(I4\ntR.", "", "(l", "a.", "t.", "g0\n.", "(.", "V\\u12\n.", "V\\ud800\n."};
    for (size_t i = 0; i < VT_COUNT(pickles); i++)
        cr_expect_null(vt_pickle_parse(pickles[i], &pool), "%s", pickles[i]);
}
