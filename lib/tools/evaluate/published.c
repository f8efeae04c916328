#include "tools/evaluate/published.h"

#include "formats/poses/layout.h"

#include <math.h>

static const unsigned char FIGURES[] = {
#embed "published/viewpoints.csv"
};

/* The figures' columns: the categories follow in their usual order, and then the mean. */
enum { METHOD, SOURCE, SQRT2, STATISTIC, FIRST_CATEGORY };
static constexpr size_t MEAN = VT_PASCAL_CLASS_COUNT;

/* The short names that papers' tables use. */
static const char *const SHORT_NAMES[VT_PASCAL_CLASS_COUNT] = {"aero",  "bike", "boat",  "bottle",
                                                               "bus",   "car",  "chair", "table",
                                                               "mbike", "sofa", "train", "tv"};

/* Sets `names` to the group name of each category, and of the mean. */
static void match_groups(const vt_index *groups, const char **names) {
    size_t found = 0;
    for (size_t category = 0; category < VT_PASCAL_CLASS_COUNT; category++) {
        for (size_t group = 0; group < groups->count; group++) {
            const vt_text name = vt_index_get_key(groups, group);
            if (vt_text_equal_ignore_case(name, VT_PASCAL_CLASSES[category]) ||
                vt_text_equal_ignore_case(name, SHORT_NAMES[category]))
                names[category] = name.data;
        }
        found += names[category] != nullptr;
    }
    names[MEAN] = groups->count > 0 ? "mean" : "all";
    if (found < VT_PASCAL_CLASS_COUNT || groups->count > found)
        vt_print_warning(
            "the published means are over the %d categories of Pascal3D+, and these rows have "
            "%zu of them among %zu groups, so the means do not compare",
            VT_PASCAL_CLASS_COUNT, found, groups->count);
}

static void init_reference(vt_reference *reference, const vt_row *row, const char *const *groups,
                           vt_pool *pool) {
    const char *cells[STATISTIC];
    for (size_t column = 0; column < STATISTIC; column++)
        cells[column] = vt_pool_copy_text(pool, row->cells[column].data, row->cells[column].size);
    const char *protocol = strcmp(cells[SQRT2], "unknown") == 0 ? "unknown"
                           : strcmp(cells[SQRT2], "no") == 0    ? "standard"
                                                                : "renderforcnn";
    *reference = (vt_reference){cells[METHOD], .tags = {protocol, cells[SOURCE], cells[SQRT2]}};
    for (size_t group = 0; group <= MEAN; group++) {
        reference->groups[group] = groups[group];
        for (size_t k = 0; k < VT_MAX_STATISTICS; k++)
            reference->values[group][k] = NAN;
    }
}

bool vt_add_published(vt_report *report, const vt_index *groups, vt_pool *pool, vt_error *error) {
    const char *names[MEAN + 1] = {};
    match_groups(groups, names);
    const vt_text text = {(const char *)FIGURES, sizeof FIGURES};
    vt_table *table = vt_table_open(
        &(vt_source){.input = vt_input_from_memory("published figures", text)}, error);
    const vt_row *rows = nullptr;
    size_t count = 0;
    const bool ok = table && vt_table_load(table, &rows, &count, error);
    vt_reference *references = VT_POOL_ALLOCATE(pool, count, vt_reference);
    for (size_t i = 0; ok && i < count; i++) {
        const vt_text *cells = rows[i].cells;
        if (i == 0 || !vt_text_equal(cells[METHOD], rows[i - 1].cells[METHOD]) ||
            !vt_text_equal(cells[SOURCE], rows[i - 1].cells[SOURCE]))
            init_reference(&references[report->reference_count++], &rows[i], names, pool);
        const size_t k = vt_statistics_find(&report->metrics.statistics, cells[STATISTIC]);
        for (size_t group = 0; k < report->metrics.statistics.count && group <= MEAN; group++)
            vt_parse_number(cells[FIRST_CATEGORY + group],
                            &references[report->reference_count - 1].values[group][k]);
    }
    report->references = references;
    vt_table_close(table);
    return ok;
}
