#include "tools/evaluate/runs.h"

#include "tools/cli/messages.h"
#include "vantage/memory.h"

#include <glob.h>
#include <unistd.h>

static const char SEPARATORS[] = "/_-. ";

static vt_pool argument_pool;

vt_text vt_path_get_stem(const char *path) {
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    const char *slash = memrchr(path, '/', end);
    const char *start = slash ? slash + 1 : path;
    vt_text stem = strcmp(path, "-") == 0 ? vt_text_of("stdin")
                                          : (vt_text){start, (size_t)(path + end - start)};
    for (bool compressed = true; compressed;) {
        const char *dot = memrchr(stem.data, '.', stem.size);
        if (!dot || dot == stem.data || (dot[1] >= '0' && dot[1] <= '9'))
            break;
        compressed = strcmp(dot, ".gz") == 0;
        stem.size = (size_t)(dot - stem.data);
    }
    return stem;
}

static const char *copy_argument(vt_text text) {
    return vt_pool_copy_text(&argument_pool, text.data, text.size);
}

/* Returns `items` with room for one more. The capacity is the next power of two. */
static void *grow_array(void *items, size_t count, size_t size) {
    if (count == 0)
        return vt_pool_allocate(&argument_pool, 1, size);
    return count & (count - 1)
               ? items
               : memcpy(vt_pool_allocate(&argument_pool, 2 * count, size), items, count * size);
}

static void add_path(vt_file_list *files, const char *path) {
    files->paths =
        (const char **)grow_array((void *)files->paths, files->count, sizeof *files->paths);
    files->paths[files->count++] = path;
}

static vt_run *add_run(vt_runs *runs, vt_run run) {
    runs->items = grow_array(runs->items, runs->count, sizeof run);
    runs->items[runs->count] = run;
    return &runs->items[runs->count++];
}

static bool add_pattern(vt_file_list *files, const char *pattern, vt_error *error) {
    if (!strpbrk(pattern, "*?[") || access(pattern, F_OK) == 0) {
        add_path(files, pattern);
        return true;
    }
    glob_t matches = {};
    const bool ok = glob(pattern, GLOB_TILDE, nullptr, &matches) == 0;
    for (size_t i = 0; ok && i < matches.gl_pathc; i++)
        add_path(files, copy_argument(vt_text_of(matches.gl_pathv[i])));
    globfree(&matches);
    return ok || vt_fail_usage(error, "no file matches '%s'", pattern);
}

bool vt_runs_add_truth(vt_runs *runs, const char *pattern, vt_error *error) {
    return add_pattern(&runs->truth, pattern, error);
}

bool vt_runs_add_comparison(vt_runs *runs, const char *pattern, vt_error *error) {
    return add_pattern(&add_run(runs, (vt_run){})->files, pattern, error);
}

/* Returns the length of the prefix that all paths share, up to a separator. */
static size_t measure_common_prefix(const vt_file_list *files) {
    const char *first = files->paths[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < files->count; i++)
        while (strncmp(first, files->paths[i], length) != 0)
            length--;
    while (length > 0 && !strchr(SEPARATORS, first[length - 1]))
        length--;
    return length;
}

/* The same for the suffix, which starts after the first `prefix` + 1 bytes of every path. */
static size_t measure_common_suffix(const vt_file_list *files, size_t prefix) {
    const char *end = strchr(files->paths[0], '\0');
    size_t length = (size_t)(end - files->paths[0]);
    for (size_t i = 0; i < files->count; i++) {
        const size_t size = strlen(files->paths[i]);
        length = vt_min_size(length, size > prefix ? size - prefix - 1 : 0);
        while (strcmp(end - length, files->paths[i] + size - length) != 0)
            length--;
    }
    while (length > 0 && !strchr(SEPARATORS, *(end - length)))
        length--;
    return length;
}

/* "gt/chess_poses.txt" and "gt/fire_poses.txt" are labelled "chess" and "fire". */
static void label_files(vt_file_list *files) {
    const size_t prefix = measure_common_prefix(files);
    const size_t suffix = measure_common_suffix(files, prefix);
    files->labels = VT_POOL_ALLOCATE(&argument_pool, files->count, const char *);
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->paths[i];
        files->labels[i] = copy_argument(
            files->count == 1 ? vt_path_get_stem(path)
                              : (vt_text){path + prefix, strlen(path) - prefix - suffix});
    }
}

/* Returns the common prefix of the paths, or else the first one, as a stem or whole. */
static const char *name_files(const vt_file_list *files, bool is_whole) {
    vt_text prefix = {files->paths[0], files->count > 1 ? measure_common_prefix(files) : 0};
    while (prefix.size > 0 && strchr(SEPARATORS, prefix.data[prefix.size - 1]))
        prefix.size--;
    const char *path = prefix.size > 0 ? copy_argument(prefix) : files->paths[0];
    return is_whole ? path : copy_argument(vt_path_get_stem(path));
}

static size_t find_name(const vt_runs *runs, const char *name) {
    size_t index = 0;
    while (strcmp(runs->items[index].name, name) != 0)
        index++;
    return index;
}

/* Runs with the same label are one method. Without labels, equal stems give way to paths. */
static void name_methods(vt_runs *runs) {
    const char *rest = runs->labels;
    bool is_repeated = false;
    for (size_t i = 0; i < runs->count; i++) {
        vt_run *run = &runs->items[i];
        vt_text label = {};
        run->name = runs->labels && vt_list_pop_item(&rest, ',', &label)
                        ? copy_argument(label)
                        : name_files(&run->files, false);
        const size_t first = find_name(runs, run->name);
        is_repeated = is_repeated || first < i;
        run->method = runs->labels && first < i ? runs->items[first].method : runs->method_count++;
    }
    for (size_t i = 0; is_repeated && !runs->labels && i < runs->count; i++)
        runs->items[i].name = name_files(&runs->items[i].files, true);
}

static void split_runs(vt_runs *runs) {
    const vt_runs whole = *runs;
    runs->count = 0;
    for (const vt_run *run = whole.items; run < whole.items + whole.count; run++)
        for (size_t i = 0; i < run->files.count; i++)
            add_run(
                runs,
                (vt_run){{run->files.paths + i, run->files.labels + i, 1}, run->name, run->method});
    for (size_t i = 0; runs->lists_runs && i < runs->count; i++) {
        vt_run *run = &runs->items[i];
        run->name = whole.count == 1 ? run->files.labels[0] : run->files.paths[0];
        run->method = i;
    }
    runs->method_count = runs->lists_runs ? runs->count : runs->method_count;
}

static size_t find_label(const vt_file_list *files, const char *label) {
    size_t index = 0;
    while (index < files->count && strcmp(files->labels[index], label) != 0)
        index++;
    return index;
}

/* Pairs by label if every predicted file has that of a truth file, and else in order. */
static bool pair_files(const vt_file_list *truth, vt_file_list *files, vt_error *error) {
    vt_file_list paired = {.labels = VT_POOL_ALLOCATE(&argument_pool, truth->count, const char *)};
    const char *moved_path = nullptr;
    for (size_t i = 0; i < truth->count; i++) {
        const size_t index = find_label(files, truth->labels[i]);
        if (index == files->count)
            continue;
        moved_path = index != i ? files->paths[index] : moved_path;
        paired.labels[paired.count] = truth->labels[i];
        add_path(&paired, files->paths[index]);
    }
    if (paired.count == files->count) {
        *files = paired;
        return true;
    }
    if (files->count != truth->count || moved_path)
        return vt_fail_usage(
            error,
            "--by file: cannot pair %zu predicted files, such as %s, with %zu --truth files; name "
            "them alike, or give one for each in the same order",
            files->count, moved_path ? moved_path : files->paths[0], truth->count);
    for (size_t i = 0; i < files->count; i++)
        vt_print_note("scoring %s against %s", files->paths[i], truth->paths[i]);
    files->labels = truth->labels;
    return true;
}

static size_t count_standard_inputs(const vt_file_list *files) {
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++)
        count += strcmp(files->paths[i], "-") == 0;
    return count;
}

bool vt_runs_resolve(vt_runs *runs, const vt_source *operands, bool is_by_file, vt_error *error) {
    const size_t path_count = vt_max_size(operands->path_count, 1);
    const vt_run first = {
        .files = {VT_POOL_ALLOCATE(&argument_pool, path_count, const char *), .count = path_count}};
    for (size_t i = 0; i < path_count; i++)
        first.files.paths[i] = operands->path_count > 0 ? operands->paths[i] : "-";
    add_run(runs, first);
    memmove(runs->items + 1, runs->items, (runs->count - 1) * sizeof first);
    runs->items[0] = first;
    if (runs->labels && vt_text_count_byte(vt_text_of(runs->labels), ',') + 1 != runs->count)
        return vt_fail_usage(
            error, "--labels needs %zu names: the predictions, then each --compare", runs->count);
    label_files(&runs->truth);
    size_t standard_input_count = count_standard_inputs(&runs->truth);
    runs->lists_runs = is_by_file && runs->truth.count == 1 && runs->is_file_a_run;
    runs->pairs_files = is_by_file && runs->truth.count > 1 && !runs->is_file_a_run;
    for (vt_run *run = runs->items; run < runs->items + runs->count; run++) {
        label_files(&run->files);
        standard_input_count += count_standard_inputs(&run->files);
        runs->pairs_files = runs->pairs_files && run->files.count > 1;
    }
    if (standard_input_count > 1)
        return vt_fail_usage(
            error, "only one of --truth, --compare and the predictions can be standard input");
    name_methods(runs);
    if (runs->is_file_a_run)
        split_runs(runs);
    for (size_t i = 0; runs->pairs_files && i < runs->count; i++)
        if (!pair_files(&runs->truth, &runs->items[i].files, error))
            return false;
    return true;
}

void vt_runs_add_baseline(vt_runs *runs, const char *name) {
    add_run(runs, (vt_run){.name = name, .method = runs->method_count++});
}

/* `name` may be inside a listed directory, such as a COLMAP model's. */
static const char *find_file_label(const vt_file_list *files, const char *name) {
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(strcmp(files->paths[i], "-") == 0 ? "stdin" : files->paths[i], name) == 0 ||
            (vt_text_has_prefix(vt_text_of(name), files->paths[i]) &&
             name[strlen(files->paths[i])] == '/'))
            return files->labels[i];
    return nullptr;
}

const char *vt_runs_get_file_label(const vt_runs *runs, const char *name, bool is_truth) {
    const char *label = is_truth ? find_file_label(&runs->truth, name) : nullptr;
    for (size_t i = 0; !label && !is_truth && i < runs->count; i++)
        label = find_file_label(&runs->items[i].files, name);
    return label ? label : name;
}
