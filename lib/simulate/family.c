#include "simulate/family.h"

#include "core/names.h"
#include "geometry/skeleton/skeleton.h"
#include "vantage/memory.h"

const vt_family *vt_family_find(const char *name, vt_error *error) {
    const vt_family *const families[] = {&vt_family_car,       &vt_family_chair,
                                         &vt_family_aeroplane, &vt_family_walker,
                                         &vt_family_surface,   &vt_family_shell};
    const char *names[VT_COUNT(families)];
    for (size_t i = 0; i < VT_COUNT(families); i++) {
        names[i] = families[i]->name;
        if (vt_text_equal_ignore_case(vt_text_of(name), names[i]))
            return families[i];
    }
    vt_buffer known = {0};
    vt_names_format_list(&known, names, VT_COUNT(names));
    vt_fail_usage(error, "unknown family '%s'; expected one of %s", name, vt_buffer_string(&known));
    vt_buffer_free(&known);
    return nullptr;
}

const char **vt_family_create_point_names(const vt_family *family, size_t *point_count) {
    if (family->naming == VT_NAMED_BY_SKELETON)
        return vt_skeleton_get_point_names(vt_skeleton_find_by_name(family->name, &(vt_error){0}),
                                           point_count);
    if (family->naming == VT_NAMED_BY_NUMBER)
        return vt_names_create_numbered(*point_count);
    vt_buffer strings = {0};
    for (size_t pair = 1; 2 * pair <= *point_count; pair++)
        vt_buffer_printf(&strings, "left_%zu%cright_%zu%c", pair, '\0', pair, '\0');
    if (*point_count % 2)
        vt_buffer_add(&strings, "middle", sizeof "middle");
    const char **names = vt_names_pack(&strings, point_count);
    vt_buffer_free(&strings);
    return names;
}
