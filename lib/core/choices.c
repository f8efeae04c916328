#include "core/choices.h"

vt_text vt_choice_get_name(const char *names, int index) {
    vt_text name = {"", 0};
    for (int i = 0; i <= index; i++)
        vt_list_pop_item(&names, '|', &name);
    return name;
}

int vt_choice_find(const char *names, const char *name_to_find) {
    vt_text name;
    for (int index = 0; vt_list_pop_item(&names, '|', &name); index++)
        if (vt_text_equal_ignore_case(name, name_to_find))
            return index;
    return -1;
}
