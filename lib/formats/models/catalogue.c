#include "vantage/catalogue.h"

#include "core/cleanup.h"
#include "formats/keypoints/individuals.h"
#include "nrsfm/dispatch.h"
#include "vantage/groups.h"

#include <stdlib.h>

static const char *copy_text(vt_catalogue *catalogue, const char *text) {
    return text ? vt_pool_copy_text(&catalogue->pool, text, strlen(text)) : nullptr;
}

static size_t intern_name(vt_catalogue *catalogue, const char *name) {
    const size_t index = vt_index_add(&catalogue->name_index, vt_text_of(name));
    if (index == catalogue->name_count) {
        catalogue->names = vt_reserve(catalogue->names, &catalogue->name_capacity, index + 1,
                                      sizeof *catalogue->names);
        catalogue->names[catalogue->name_count++] = copy_text(catalogue, name);
    }
    return index;
}

void vt_catalogue_add(vt_catalogue *catalogue, const char *group, const char *const *names,
                      const vt_em_model *model) {
    size_t *points = VT_POOL_ALLOCATE(&catalogue->pool, model->points, size_t);
    for (size_t p = 0; p < model->points; p++)
        points[p] = intern_name(catalogue, names[p]);
    catalogue->entries = vt_reserve(catalogue->entries, &catalogue->entry_capacity,
                                    catalogue->count + 1, sizeof *catalogue->entries);
    catalogue->entries[catalogue->count++] =
        (vt_catalogue_entry){copy_text(catalogue, group), points, *model};
}

void vt_catalogue_release(vt_catalogue *catalogue) {
    for (size_t i = 0; i < catalogue->count; i++)
        vt_em_model_release(&catalogue->entries[i].model);
    free(catalogue->entries);
    free(catalogue->names);
    vt_index_free(&catalogue->name_index);
    vt_pool_release(&catalogue->pool);
    *catalogue = (vt_catalogue){0};
}

static bool lift_group(const vt_catalogue *catalogue, const vt_keypoints *table,
                       const vt_observations *whole, vt_group group, size_t min_visible,
                       vt_reconstruction *merged, vt_error *error) {
    const vt_catalogue_entry *entry = catalogue->entries;
    while (strcmp(entry->group, group.name) != 0)
        if (++entry == catalogue->entries + catalogue->count)
            return vt_fail_at(error, table->files[group.rows[0]], table->lines[group.rows[0]],
                              "no model was saved for %s '%s'", catalogue->by, group.name);
    group.points = entry->points;
    group.point_count = entry->model.points;
    VT_AUTO_POOL vt_pool pool = {};
    vt_reconstruction group_result;
    const vt_observations observations = vt_group_copy_observations(whole, &group, &pool);
    vt_em_lift(&entry->model, &observations, min_visible, &group_result);
    vt_group_merge(&group, &group_result, merged);
    for (size_t i = 0; i < group_result.note_count; i++)
        (group_result.is_warning[i] ? vt_reconstruction_warn : vt_reconstruction_note)(
            merged, "%s: %s", group.name, group_result.notes[i]);
    vt_reconstruction_release(&group_result);
    return true;
}

bool vt_catalogue_lift_observations(const vt_catalogue *catalogue, const vt_keypoints *table,
                                    const vt_observations *observations, size_t min_visible,
                                    vt_reconstruction *result, vt_error *error) {
    if (!catalogue->by) {
        vt_em_lift(&catalogue->entries[0].model, observations, min_visible, result);
        return true;
    }
    VT_AUTO_POOL vt_pool pool = {};
    size_t group_count = 0;
    const vt_group *groups = vt_groups_split(table, catalogue->by, &group_count, &pool, error);
    bool ok = groups != nullptr;
    vt_groups_init_reconstruction(table, result);
    for (size_t i = 0; ok && i < group_count; i++)
        ok = lift_group(catalogue, table, observations, groups[i], min_visible, result, error);
    return ok;
}

bool vt_catalogue_lift(const vt_catalogue *catalogue, const vt_keypoints *table, size_t min_visible,
                       vt_reconstruction *result, vt_error *error) {
    VT_AUTO_POOL vt_pool pool = {};
    const vt_video_columns columns = vt_find_video_columns(table, catalogue->by, VT_ORDER_AUTO);
    const vt_individuals videos = vt_assign_individuals(table, &columns, &pool);
    vt_observations observations = vt_observations_of(table);
    observations.individuals = videos.individuals;
    observations.frames = videos.frames;
    return vt_catalogue_lift_observations(catalogue, table, &observations, min_visible, result,
                                          error);
}
