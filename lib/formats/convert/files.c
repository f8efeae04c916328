#include "formats/convert/files.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "vantage/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <unistd.h>

/* The keypoint paths under the root directories of known data sets. */
static const char *const DATA_SET_SUBPATHS[] = {"part_locs.txt", "parts/part_locs.txt",
                                                "Annotations"};

char *vt_make_sibling_path(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    return strcmp(path, "-") == 0
               ? nullptr
               : vt_format_text("%.*s%s", slash ? (int)(slash - path) + 1 : 0, path, name);
}

static char *strip_extension(const char *name) {
    char *stem = vt_copy_text(name, strlen(name));
    char *dot = strrchr(stem, '.');
    if (dot && vt_text_equal_ignore_case(vt_text_of(dot), ".gz")) {
        *dot = '\0';
        dot = strrchr(stem, '.');
    }
    if (dot && dot > stem && !strchr(dot, '/'))
        *dot = '\0';
    return stem;
}

static void add_file(vt_file_list *list, const char *path, const char *name) {
    list->files = vt_reserve(list->files, &list->capacity, list->count + 1, sizeof *list->files);
    list->files[list->count++] =
        (vt_listed_file){.path = vt_copy_text(path, strlen(path)), .stem = strip_extension(name)};
}

static int compare_natural_order(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool walk_directory(char *directory, vt_file_list *list, vt_error *error) {
    FTS *tree = fts_open((char *const[]){directory, nullptr}, FTS_LOGICAL, compare_natural_order);
    if (!tree)
        return vt_fail_at(error, directory, 0, "%s", strerror(errno));
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(tree));) {
        const char *relative_path = entry->fts_path + strlen(directory);
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE)
            add_file(list, entry->fts_path, relative_path + strspn(relative_path, "/"));
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                 entry->fts_info == FTS_NS)
            ok = vt_fail_at(error, entry->fts_path, 0, "%s", strerror(entry->fts_errno));
    }
    fts_close(tree);
    return ok;
}

static bool has_format_extension(const char *path, vt_keypoint_format format) {
    size_t count = 0;
    VT_AUTO_FREE const char **extensions =
        vt_names_split(vt_keypoint_formats[format].extensions, &count);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= vt_has_extension(path, extensions[i]);
    return found;
}

static size_t count_files(const vt_listed_file *files, size_t count, vt_keypoint_format format) {
    size_t match_count = 0;
    for (size_t i = 0; i < count; i++)
        match_count += has_format_extension(files[i].path, format);
    return match_count;
}

/* Each extension has the first format that is recognised in its files. The one with the most files
 * is selected: DeepLabCut saves HDF5 for every video, and CSV for some. */
static bool detect_directory_format(const vt_listed_file *files, size_t count,
                                    vt_keypoint_format *format, vt_error *error) {
    bool found[VT_KEYPOINT_FORMAT_COUNT] = {};
    size_t max_file_count = 0;
    *format = VT_FROM_TABLE;
    for (size_t i = 0; i < count && 2 * max_file_count <= count; i++) {
        bool candidate = false;
        bool resolved = false;
        for (size_t index = 0; index < VT_KEYPOINT_FORMAT_COUNT; index++) {
            const bool matches = has_format_extension(files[i].path, (vt_keypoint_format)index);
            candidate |= matches;
            resolved |= matches && found[index];
        }
        if (!candidate || resolved)
            continue;
        vt_keypoint_format detected = VT_FROM_TABLE;
        vt_input *input = vt_input_open(files[i].path, error);
        const bool ok = input && vt_detect_keypoint_format(input, &detected, error);
        vt_input_close(input);
        if (!ok && max_file_count == 0)
            return false;
        if (detected == VT_FROM_TABLE || found[detected])
            continue;
        found[detected] = true;
        const size_t file_count = count_files(files, count, detected);
        if (file_count > max_file_count) {
            max_file_count = file_count;
            *format = detected;
        }
    }
    return true;
}

/* YOLO label directories also contain class and image lists, which do not start with a digit. */
static bool is_name_list(const char *path) {
    vt_error ignored; /* a file that cannot be read is kept, for its reader to report */
    vt_input *input = vt_input_open(path, &ignored);
    vt_text start = {};
    const bool name_list = input && vt_input_peek(input, 1, &start, &ignored) && start.size > 0 &&
                           (isalpha((unsigned char)*start.data) || strchr("./", *start.data));
    vt_input_close(input);
    return name_list;
}

static void free_file(vt_listed_file *file) {
    free(file->path);
    free(file->stem);
}

static bool add_directory(const vt_convert_request *request, char *directory, vt_file_list *list,
                          vt_error *error) {
    const size_t first = list->count;
    vt_keypoint_format format = request->from;
    if (!walk_directory(directory, list, error) ||
        (!request->from_given && list->count > first &&
         !detect_directory_format(list->files + first, list->count - first, &format, error)))
        return false;
    size_t kept = first;
    for (size_t i = first; i < list->count; i++) {
        vt_listed_file file = list->files[i];
        file.format_known = true;
        file.format = format;
        if (has_format_extension(file.path, format) &&
            !(format == VT_FROM_YOLO && is_name_list(file.path)))
            list->files[kept++] = file;
        else
            free_file(&file);
    }
    list->skipped_file_count += list->count - kept;
    list->count = kept;
    return kept > first ||
           vt_fail_at(error, directory, 0,
                      "no keypoint files in this directory; kp-convert(1) lists the formats");
}

static bool add_operand(const vt_convert_request *request, const char *operand, vt_file_list *list,
                        vt_error *error) {
    char *path = nullptr;
    for (size_t i = 0; !path && vt_is_directory(operand) && i < VT_COUNT(DATA_SET_SUBPATHS); i++) {
        path = vt_format_text("%s/%s", operand, DATA_SET_SUBPATHS[i]);
        if (access(path, F_OK) != 0) {
            free(path);
            path = nullptr;
        }
    }
    if (!path)
        path = vt_copy_text(operand, strlen(operand));
    bool ok = true;
    if (vt_is_directory(path)) {
        ok = add_directory(request, path, list, error);
    } else {
        const char *slash = strrchr(path, '/');
        add_file(list, path, strcmp(path, "-") == 0 ? "stdin" : slash ? slash + 1 : path);
        list->files[list->count - 1].format_known = request->from_given;
        list->files[list->count - 1].format = request->from;
    }
    free(path);
    return ok;
}

static bool has_repeated_stem(const vt_file_list *list) {
    VT_AUTO_INDEX vt_index stems = {};
    for (size_t i = 0; i < list->count; i++)
        vt_index_add(&stems, vt_text_of(list->files[i].stem));
    return stems.count < list->count;
}

/* Repeated stems gain their directories, and then their extensions. */
static void make_stems_unique(vt_file_list *list) {
    for (int pass = 0; pass < 2 && has_repeated_stem(list); pass++)
        for (vt_listed_file *file = list->files; file < list->files + list->count; file++) {
            free(file->stem);
            file->stem = pass == 0 ? strip_extension(file->path)
                                   : vt_copy_text(file->path, strlen(file->path));
        }
}

bool vt_list_files(const vt_convert_request *request, vt_file_list *list, vt_error *error) {
    const vt_source *operands = &request->source.input;
    bool ok = operands->path_count > 0 || add_operand(request, "-", list, error);
    for (size_t i = 0; ok && i < operands->path_count; i++)
        ok = add_operand(request, operands->paths[i], list, error);
    make_stems_unique(list);
    return ok;
}

void vt_file_list_free(vt_file_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free_file(&list->files[i]);
    free(list->files);
}
