#include "tools/evaluate/map_list.h"

#include "core/cleanup.h"
#include "vantage/index.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Files by their names without the extension. */
typedef struct {
    vt_index names;
    vt_index paths; /* in the same order */
    vt_pool *pool;
} listing;

/* Returns a copy that outlives the listing. */
static const char *copy_path(const listing *files, size_t index) {
    const vt_text path = vt_index_get_key(&files->paths, index);
    return vt_pool_copy_text(files->pool, path.data, path.size);
}

static void free_listing(listing *files) {
    vt_index_free(&files->names);
    vt_index_free(&files->paths);
}

static bool add_file(listing *files, const char *path, vt_error *error) {
    const size_t next_index = files->names.count;
    const uint32_t index = vt_index_add(&files->names, vt_path_get_stem(path));
    if (index != next_index)
        return vt_fail_at(error, path, 0, "%s has the same name; keep one of them",
                          copy_path(files, index));
    vt_index_add(&files->paths, vt_text_of(path));
    return true;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool add_directory(listing *files, const char *directory, vt_error *error) {
    struct dirent **entries = nullptr;
    const int count = scandir(directory, &entries, is_visible, versionsort);
    if (count < 0)
        return vt_fail_at(error, directory, 0, "%s", strerror(errno));
    bool ok = true;
    int skipped_count = 0;
    for (int i = 0; i < count; i++) {
        VT_AUTO_FREE char *path =
            vt_format_text("%s%s%s", directory, strrchr(directory, '\0')[-1] == '/' ? "" : "/",
                           entries[i]->d_name);
        if (vt_has_extension(path, ".png") || vt_has_extension(path, ".npy") ||
            vt_has_extension(path, ".npz"))
            ok = ok && add_file(files, path, error);
        else
            skipped_count++;
        free(entries[i]);
    }
    free(entries);
    if (skipped_count == count)
        return vt_fail_at(
            error, directory, 0,
            "no .png, .npy or .npz files in this directory (subdirectories are not searched)");
    if (skipped_count > 0)
        vt_print_note("%s: skipped %d entries that are not .png, .npy or .npz files", directory,
                      skipped_count);
    return ok;
}

static bool add_path(listing *files, const char *path, vt_error *error) {
    return vt_is_directory(path) ? add_directory(files, path, error) : add_file(files, path, error);
}

/* Returns the path with the same name as the ground truth file `item`, or nullptr. */
static const char *find_matching_path(const listing *files, const vt_map_files *item) {
    const uint32_t index = vt_index_find(&files->names, vt_text_of(item->name));
    return index == VT_INDEX_ABSENT ? nullptr : copy_path(files, index);
}

static bool find_predictions(const vt_evaluation *evaluation, size_t method, vt_map_list *list,
                             vt_error *error) {
    const vt_source source = vt_get_method_source(evaluation, method);
    const char *first = source.path_count > 0 ? source.paths[0] : "-";
    if (source.path_count <= 1 && list->count == 1 && !vt_is_directory(first) &&
        !vt_is_directory(evaluation->truth)) {
        list->items->predicted[method] = first;
        return true;
    }
    listing files = {.pool = &list->pool};
    bool ok = add_path(&files, first, error);
    for (size_t i = 1; ok && i < source.path_count; i++)
        ok = add_path(&files, source.paths[i], error);
    size_t matched = 0;
    for (vt_map_files *item = list->items; ok && item < list->items + list->count; item++) {
        item->predicted[method] = find_matching_path(&files, item);
        matched += item->predicted[method] != nullptr;
    }
    if (ok && matched == 0)
        ok = vt_fail(error,
                     "no predicted file has the name of a ground truth file, such as %s and %s",
                     copy_path(&files, 0), list->items->truth);
    if (ok && matched < files.names.count)
        vt_print_note("%s: %zu predicted files have no ground truth file", first,
                      files.names.count - matched);
    if (ok && matched < list->count)
        vt_print_note("%s: %zu ground truth files have no prediction", first,
                      list->count - matched);
    free_listing(&files);
    return ok;
}

static bool find_masks(const char *mask, vt_map_list *list, vt_error *error) {
    listing files = {.pool = &list->pool};
    const bool directory = vt_is_directory(mask);
    bool ok = !directory || add_directory(&files, mask, error);
    for (vt_map_files *item = list->items; ok && item < list->items + list->count; item++) {
        item->mask = directory ? find_matching_path(&files, item) : mask;
        ok = item->mask || vt_fail_at(error, mask, 0, "no mask for %s", item->truth);
    }
    free_listing(&files);
    return ok;
}

bool vt_map_list_find(const vt_evaluation *evaluation, const char *mask, vt_map_list *list,
                      vt_error *error) {
    listing files = {.pool = &list->pool};
    bool ok = true;
    for (size_t i = 0; ok && i < evaluation->runs.truth.count; i++)
        ok = add_path(&files, evaluation->runs.truth.paths[i], error);
    list->count = ok ? files.names.count : 0;
    list->items = VT_POOL_ALLOCATE(&list->pool, list->count, vt_map_files);
    for (size_t i = 0; i < list->count; i++) {
        const vt_text name = vt_index_get_key(&files.names, i);
        list->items[i] = (vt_map_files){
            vt_pool_copy_text(&list->pool, name.data, name.size), copy_path(&files, i), nullptr,
            VT_POOL_ALLOCATE(&list->pool, evaluation->method_count, const char *)};
    }
    free_listing(&files);
    ok = ok && (!mask || find_masks(mask, list, error));
    for (size_t method = 0; ok && method < evaluation->method_count; method++)
        ok = find_predictions(evaluation, method, list, error);
    return ok;
}

static bool is_same_file(const struct stat *status, const char *path) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == status->st_dev &&
           other.st_ino == status->st_ino;
}

bool vt_map_list_prepare_directory(const vt_map_list *list, size_t method_count,
                                   const char *directory, vt_error *error) {
    if (!vt_is_directory(directory) && mkdir(directory, ACCESSPERMS) != 0)
        return vt_fail_at(error, directory, 0, "cannot create the --error-maps directory: %s",
                          strerror(errno));
    for (const vt_map_files *item = list->items; item < list->items + list->count; item++) {
        VT_AUTO_FREE char *path = vt_format_text("%s/%s.png", directory, item->name);
        struct stat status;
        const bool exists = stat(path, &status) == 0;
        bool overwrites_input =
            exists && (is_same_file(&status, item->truth) || is_same_file(&status, item->mask));
        for (size_t method = 0; exists && method < method_count; method++)
            overwrites_input = overwrites_input || is_same_file(&status, item->predicted[method]);
        if (overwrites_input)
            return vt_fail_usage(
                error, "--error-maps %s would overwrite the input %s.png; name another directory",
                directory, item->name);
    }
    return true;
}
