#include "tools/cli/values.h"

#include "core/choices.h"

#include <limits.h>
#include <math.h>

static bool store_choice(const vt_option *option, const char *text, vt_error *error) {
    *option->choice = vt_choice_find(option->value, text);
    return *option->choice >= 0 || vt_fail(error, "'%s' is not one of %s", text, option->value);
}

static bool store_number(const vt_option *option, const char *text, vt_error *error) {
    if (option->automatic && vt_text_equal_ignore_case(vt_text_of(text), "auto"))
        return true;
    double value = 0;
    if (vt_parse_number(vt_text_of(text), &value) != VT_NUMBER_FINITE ||
        (option->integer && value != trunc(value)))
        return vt_fail(error, "'%s' is not %s%s", text, option->integer ? "an integer" : "a number",
                       option->automatic ? " or auto" : "");

    const double limit = option->integer ? INT_MAX : HUGE_VAL;
    const double min = fmax(option->min, -limit), max = option->max != 0 ? option->max : limit;
    if (value < min)
        return vt_fail(error, "%s is too small; the minimum is %.10g", text, min);
    if (value > max)
        return vt_fail(error, "%s is too large; the maximum is %.10g", text, max);
    if (option->integer)
        *option->integer = (int)value;
    else
        *option->number = value;
    return true;
}

bool vt_option_store(const vt_option *option, const char *text, vt_error *error) {
    if (option->given)
        *option->given = true;
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = text;
    if (option->choice)
        return store_choice(option, text, error);
    if (option->integer || option->number)
        return store_number(option, text, error);
    return !option->parse || option->parse(text, option->target, error);
}
