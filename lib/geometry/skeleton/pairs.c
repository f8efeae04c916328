#include "vantage/pairs.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "geometry/skeleton/side.h"
#include "geometry/skeleton/skeleton.h"
#include "vantage/memory.h"

#include <stdlib.h>

/* A single pair is accepted if it is one of these with an l or r prefix or suffix. */
static constexpr char BODY_PARTS[] =
    "ankle,antenna,arm,ear,elbow,eye,fin,foot,hand,heel,hip,knee,leg,"
    "paw,shoulder,toe,wheel,wing,wrist";

/* A name that may have a mirror image. */
typedef struct {
    const char *stem;
    vt_side side;
    size_t point;
} candidate;

typedef enum { SIDE_WORD, FIRST_LETTER, LAST_LETTER } pairing_rule;

void vt_pairs_none(size_t points, vt_pairs *pairs) {
    *pairs = (vt_pairs){.points = points,
                        .partner = vt_allocate(points, sizeof *pairs->partner),
                        .side = vt_allocate(points, sizeof *pairs->side)};
    for (size_t point = 0; point < points; point++)
        pairs->partner[point] = point;
}

void vt_pairs_free(vt_pairs *pairs) {
    free(pairs->partner);
    free(pairs->side);
    *pairs = (vt_pairs){};
}

static void add_pair(vt_pairs *pairs, size_t left, size_t right) {
    pairs->partner[left] = right;
    pairs->partner[right] = left;
    pairs->side[left] = -1;
    pairs->side[right] = 1;
    pairs->count++;
}

/* The letter rules are for names without separators, such as "lshoulder", "LASI" and "earr". */
static candidate classify_name(const char *name, pairing_rule rule, vt_buffer *stem,
                               vt_pool *pool) {
    vt_side side = vt_parse_name_side(name, stem);
    vt_text rest = vt_buffer_text(stem);
    if (rule != SIDE_WORD) {
        const bool usable = !side.side && rest.size > 2;
        const int letter = usable ? rest.data[rule == FIRST_LETTER ? 0 : rest.size - 1] : '\0';
        side = (vt_side){(letter == 'r') - (letter == 'l'), false};
        if (side.side)
            rest = (vt_text){rest.data + (rule == FIRST_LETTER), rest.size - 1};
    }
    return (candidate){.side = side,
                       .stem = side.side ? vt_pool_copy_text(pool, rest.data, rest.size) : nullptr};
}

/* By stem, then left before right, then the certain first. */
static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    const int stem_order = strcmp(a->stem, b->stem);
    if (stem_order)
        return stem_order;
    if (a->side.side != b->side.side)
        return a->side.side - b->side.side;
    if (a->side.certain != b->side.certain)
        return b->side.certain - a->side.certain;
    return (a->point > b->point) - (a->point < b->point);
}

static size_t list_candidates(const char *const *names, const vt_pairs *pairs, pairing_rule rule,
                              vt_pool *pool, candidate *list) {
    VT_AUTO_BUFFER vt_buffer stem = {};
    size_t count = 0;
    for (size_t point = 0; point < pairs->points; point++) {
        list[count] = classify_name(names[point], rule, &stem, pool);
        list[count].point = point;
        count += list[count].side.side && !pairs->side[point];
    }
    qsort(list, count, sizeof *list, compare_candidates);
    return count;
}

/* In points lettered A, B, C, ..., L and R are only letters. */
static bool is_lettered(const char *const *names, size_t points) {
    const char *const neighbours[] = {"k", "m"};
    VT_AUTO_FREE ptrdiff_t *found = vt_names_locate(neighbours, 2, names, points);
    const bool lettered = found[0] >= 0 && found[1] >= 0;
    return lettered;
}

/* Adds the pairs that `pairing_rule` finds. A single pair by a letter rule may be coincidental:
 * "lamp", "ramp". */
static void apply_rule(const char *const *names, pairing_rule rule, vt_pairs *pairs) {
    VT_AUTO_POOL vt_pool pool = {};
    candidate *list = VT_POOL_ALLOCATE(&pool, pairs->points + 1, candidate);
    vt_edge *found = VT_POOL_ALLOCATE(&pool, pairs->points, vt_edge);
    const size_t count = list_candidates(names, pairs, rule, &pool, list);
    const bool lettered = is_lettered(names, pairs->points);
    size_t found_count = 0;
    bool accepted = rule == SIDE_WORD;
    for (size_t left = 0, end = 0; left < count; left = end) {
        size_t right = left;
        for (; end < count && strcmp(list[end].stem, list[left].stem) == 0; end++)
            right += list[end].side.side < 0;
        for (size_t i = 0; left + i < right && right + i < end; i++) {
            if (lettered && !list[left].side.certain && !*list[left].stem)
                continue;
            found[found_count++] = (vt_edge){list[left + i].point, list[right + i].point};
            accepted |= found_count > 1 || vt_names_list_contains(BODY_PARTS, list[left].stem);
        }
    }
    for (size_t i = 0; accepted && i < found_count; i++)
        add_pair(pairs, found[i].from, found[i].to);
}

static bool pair_by_names(const char *const *names, vt_pairs *pairs, vt_error *error) {
    for (pairing_rule rule = SIDE_WORD; rule <= LAST_LETTER; rule++)
        apply_rule(names, rule, pairs);
    VT_AUTO_BUFFER vt_buffer stem = {};
    bool ok = true;
    for (size_t point = 0; ok && point < pairs->points; point++) {
        const vt_side side = vt_parse_name_side(names[point], &stem);
        if (side.certain && !pairs->side[point])
            ok = vt_fail(error,
                         "keypoint '%s' has no partner on the %s; leave it out with --keypoints, "
                         "list the pairs with --pairs, or use --symmetry none",
                         names[point], side.side < 0 ? "right" : "left");
    }
    return ok;
}

static bool pair_from_list(const char *const *names, const char *list, vt_pairs *pairs,
                           vt_error *error) {
    size_t count = 0;
    VT_AUTO_FREE vt_edge *listed = vt_edges_parse(list, names, pairs->points, &count, error);
    bool ok = listed || vt_fail_usage(error, "--pairs: %s", error->message);
    for (size_t i = 0; ok && i < count; i++) {
        const vt_edge pair = listed[i];
        if (pair.from == pair.to || pairs->side[pair.from] || pairs->side[pair.to])
            ok = vt_fail_usage(error, "--pairs names '%s' twice",
                               names[pairs->side[pair.from] ? pair.from : pair.to]);
        else
            add_pair(pairs, pair.from, pair.to);
    }
    return ok;
}

bool vt_pairs_find(const char *const *names, size_t points, const char *list, vt_pairs *pairs,
                   vt_error *error) {
    vt_pairs_none(points, pairs);
    const bool ok =
        list ? pair_from_list(names, list, pairs, error) : pair_by_names(names, pairs, error);
    if (!ok)
        vt_pairs_free(pairs);
    return ok;
}

/* Appends " (a, b)": the pairs for side -1, and the points on the mirror plane for side 0. */
static void describe_side(vt_buffer *out, const vt_pairs *pairs, const char *const *names,
                          int side) {
    VT_AUTO_BUFFER vt_buffer strings = {};
    for (size_t point = 0; point < pairs->points; point++) {
        if (pairs->side[point] != side)
            continue;
        vt_buffer_add_string(&strings, names[point]);
        if (side)
            vt_buffer_printf(&strings, ":%s", names[pairs->partner[point]]);
        vt_buffer_add_char(&strings, '\0');
    }
    size_t count = 0;
    VT_AUTO_FREE const char **items = vt_names_pack(&strings, &count);
    vt_buffer_add_string(out, " (");
    vt_names_format_list(out, items, count);
    vt_buffer_add_char(out, ')');
}

char *vt_pairs_describe(const vt_pairs *pairs, const char *const *names) {
    VT_AUTO_BUFFER vt_buffer line = {};
    const size_t unpaired = pairs->points - 2 * pairs->count;
    vt_buffer_printf(&line, "%zu keypoint%s", pairs->points, pairs->points == 1 ? "" : "s");
    if (pairs->count == 0) {
        describe_side(&line, pairs, names, 0);
        vt_buffer_add_string(&line, ", no mirror pairs");
    } else {
        vt_buffer_printf(&line, ": %zu mirror pair%s", pairs->count, pairs->count == 1 ? "" : "s");
        describe_side(&line, pairs, names, -1);
    }
    if (pairs->count > 0 && unpaired > 0) {
        vt_buffer_printf(&line, ", %zu on the mirror plane", unpaired);
        describe_side(&line, pairs, names, 0);
    }
    char *text = vt_copy_text(line.data, line.size);
    return text;
}
