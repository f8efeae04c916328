#include "geometry/skeleton/skeleton.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "geometry/skeleton/side.h"
#include "geometry/skeleton/skeleton_list.h"
#include "vantage/memory.h"

constexpr size_t MIN_MATCHING_POINTS = 3;
constexpr size_t MAX_SKELETON_POINTS = 133;

/* A name in a form that ignores letter case, separators and how the side is spelt. */
static const char *canonicalise_name(const char *name, vt_buffer *key) {
    const vt_side side = vt_parse_name_side(name, key);
    vt_buffer_add_char(key, "<|>"[side.side + 1]);
    return vt_buffer_string(key);
}

static const vt_skeleton *find_skeleton(const char *name) {
    VT_AUTO_BUFFER vt_buffer requested = {};
    VT_AUTO_BUFFER vt_buffer known = {};
    canonicalise_name(name, &requested);
    const vt_skeleton *skeleton = vt_skeleton_list;
    while (skeleton->name && strcmp(canonicalise_name(skeleton->name, &known), requested.data) != 0)
        skeleton++;
    return skeleton->name ? skeleton : nullptr;
}

const vt_skeleton *vt_skeleton_find_by_name(const char *name, vt_error *error) {
    const vt_skeleton *found = find_skeleton(name);
    if (found)
        return found;
    VT_AUTO_BUFFER vt_buffer known = {};
    for (const vt_skeleton *skeleton = vt_skeleton_list; skeleton->name; skeleton++)
        vt_buffer_printf(&known, " %s", skeleton->name);
    vt_fail_usage(error, "no skeleton is called '%s'; there are%s", name, vt_buffer_string(&known));
    return nullptr;
}

const char *vt_skeleton_get_name(const vt_skeleton *skeleton) {
    return skeleton->name;
}

/* Appends the prefix, the word with `side` for each `*`, and a NUL. */
static void append_name(vt_buffer *out, vt_text prefix, vt_text word, const char *side) {
    vt_buffer_add(out, prefix.data, prefix.size);
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] == '*')
            vt_buffer_add_string(out, side);
        else
            vt_buffer_add_char(out, word.data[i]);
    }
    vt_buffer_add_char(out, '\0');
}

/* Appends both ends of each edge along a path "a-b-c"; or, for a path of one point, that point. */
static void expand_path(vt_buffer *out, vt_text prefix, vt_text path, const char *side) {
    const char *const end = path.data + path.size;
    for (const char *start = path.data; start < end;) {
        const char *dash = memchr(start, '-', (size_t)(end - start));
        const vt_text word = {start, (size_t)((dash ? dash : end) - start)};
        append_name(out, prefix, word, side);
        if (dash && start > path.data)
            append_name(out, prefix, word, side);
        start += word.size + 1;
    }
}

static void expand_word(vt_buffer *out, vt_text prefix, vt_text word) {
    expand_path(out, prefix, word, "left");
    if (vt_text_count_byte(word, '*'))
        expand_path(out, prefix, word, "right");
}

static void expand_words(vt_buffer *out, vt_text prefix, const char *words) {
    for (vt_text word; vt_list_pop_item(&words, ' ', &word);)
        expand_word(out, prefix, word);
}

/* The names of the points, or of each edge's two ends. An included skeleton includes no other. */
static const char **expand_skeleton(const vt_skeleton *skeleton, bool edges, size_t *count) {
    VT_AUTO_BUFFER vt_buffer strings = {};
    const char *words = skeleton->points;
    for (vt_text word; vt_list_pop_item(&words, ' ', &word);) {
        const char *separator = memchr(word.data, '@', word.size);
        if (separator) {
            const vt_text prefix = {word.data, (size_t)(separator - word.data)};
            VT_AUTO_FREE char *name = vt_copy_text(separator + 1, word.size - prefix.size - 1);
            const vt_skeleton *part = find_skeleton(name);
            expand_words(&strings, prefix, edges ? part->edges : part->points);
        } else if (!edges) {
            expand_word(&strings, (vt_text){}, word);
        }
    }
    if (edges)
        expand_words(&strings, (vt_text){}, skeleton->edges);
    const char **names = vt_names_pack(&strings, count);
    return names;
}

const char **vt_skeleton_get_point_names(const vt_skeleton *skeleton, size_t *points) {
    return expand_skeleton(skeleton, false, points);
}

static const char **canonicalise_names(const char *const *names, size_t count) {
    VT_AUTO_BUFFER vt_buffer strings = {};
    VT_AUTO_BUFFER vt_buffer key = {};
    for (size_t i = 0; i < count; i++) {
        vt_buffer_add_string(&strings, canonicalise_name(names[i], &key));
        vt_buffer_add_char(&strings, '\0');
    }
    const char **keys = vt_names_pack(&strings, &count);
    return keys;
}

/* Returns the indices in `names` of the skeleton's points or edge endpoints; -1 for absent ones. */
static ptrdiff_t *locate_points(const vt_skeleton *skeleton, bool edges, const char *const *names,
                                size_t points, size_t *count) {
    VT_AUTO_FREE const char **skeleton_names = expand_skeleton(skeleton, edges, count);
    VT_AUTO_FREE const char **skeleton_keys = canonicalise_names(skeleton_names, *count);
    VT_AUTO_FREE const char **keys = canonicalise_names(names, points);
    ptrdiff_t *indices = vt_names_locate(skeleton_keys, *count, keys, points);
    return indices;
}

const vt_skeleton *vt_skeleton_find_by_points(const char *const *names, size_t points) {
    const vt_skeleton *best = nullptr;
    double best_overlap = 0;
    if (points / 2 > MAX_SKELETON_POINTS)
        return nullptr;
    for (const vt_skeleton *skeleton = vt_skeleton_list; skeleton->name; skeleton++) {
        size_t count = 0;
        size_t shared = 0;
        VT_AUTO_FREE ptrdiff_t *indices = locate_points(skeleton, false, names, points, &count);
        for (size_t i = 0; i < count; i++)
            shared += indices[i] >= 0;
        const double overlap = (double)shared / (double)(count + points - shared);
        if (shared >= MIN_MATCHING_POINTS && 2 * shared > points && overlap > best_overlap) {
            best = skeleton;
            best_overlap = overlap;
        }
    }
    return best;
}

/* Pairs consecutive `ends`, and keeps the edges whose two endpoints are present. */
static vt_edge *make_edges(const ptrdiff_t *ends, size_t end_count, size_t *count) {
    vt_edge *edges = vt_allocate(end_count / 2, sizeof *edges);
    *count = 0;
    for (size_t i = 0; i + 1 < end_count; i += 2)
        if (ends[i] >= 0 && ends[i + 1] >= 0)
            edges[(*count)++] = (vt_edge){(size_t)ends[i], (size_t)ends[i + 1]};
    return edges;
}

vt_edge *vt_skeleton_get_edges(const vt_skeleton *skeleton, const char *const *names, size_t points,
                               size_t *count) {
    size_t end_count = 0;
    VT_AUTO_FREE ptrdiff_t *ends = locate_points(skeleton, true, names, points, &end_count);
    vt_edge *edges = make_edges(ends, end_count, count);
    return edges;
}

vt_edge *vt_edges_parse(const char *list, const char *const *names, size_t points, size_t *count,
                        vt_error *error) {
    VT_AUTO_FREE char *flat = vt_copy_text(list, strlen(list));
    bool ok = true;
    for (vt_text item; ok && vt_list_pop_item(&list, ',', &item);)
        if (vt_text_count_byte(item, ':') != 1)
            ok = vt_fail_usage(error, "'%.*s' is not two keypoints, as in a:b,c:d", (int)item.size,
                               item.data);
    for (char *colon = flat; (colon = strchr(colon, ':'));)
        *colon = ',';
    size_t end_count = 0;
    VT_AUTO_FREE const char **requested = vt_names_split(flat, &end_count);
    VT_AUTO_FREE ptrdiff_t *ends = vt_names_locate(requested, end_count, names, points);
    for (size_t i = 0; ok && i < end_count; i++)
        if (ends[i] < 0)
            ok = vt_fail_usage(error, "there is no keypoint '%s'", requested[i]);
    vt_edge *edges = ok ? make_edges(ends, end_count, count) : nullptr;
    return edges;
}
