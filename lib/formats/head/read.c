#include "core/choices.h"
#include "formats/head/arrays.h"
#include "formats/head/file.h"
#include "formats/poses/axes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr size_t MAX_WORD_BYTES = 32;

constexpr double ORTHOGONALITY_TOLERANCE = 1e-6;

static bool fail_invalid_array(const vt_array_file *file, const char *name, vt_error *error) {
    return vt_fail_at(error, vt_array_get_file_name(file), 0,
                      "model array '%s' has an invalid type, shape or value; train the model again",
                      name);
}

/* Reads an array of distinct strings, or a single one. */
static bool read_texts(vt_array_file *file, const char *name, vt_index *texts, vt_error *error) {
    const vt_array_layout *layout = vt_array_select(file, name, error);
    if (!layout)
        return false;
    if (layout->kind != VT_ARRAY_BYTES || layout->item_size > VT_MAX_CATEGORY_BYTES ||
        layout->count == 0 || layout->count > VT_MAX_CATEGORIES)
        return fail_invalid_array(file, name, error);
    for (size_t i = 0; i < layout->count; i++) {
        char item[VT_MAX_CATEGORY_BYTES + 1] = "";
        if (!vt_array_read_items(file, 1, item, error))
            return false;
        if (vt_index_add(texts, vt_text_of(item)) != i)
            return fail_invalid_array(file, name, error);
    }
    return true;
}

static bool read_word(vt_array_file *file, const char *name, char word[MAX_WORD_BYTES],
                      vt_error *error) {
    vt_index texts = {};
    const bool ok = read_texts(file, name, &texts, error);
    if (ok)
        snprintf(word, MAX_WORD_BYTES, "%s", vt_index_get_key(&texts, 0).data);
    vt_index_free(&texts);
    return ok;
}

static bool read_choice(vt_array_file *file, const char *name, const char *choices, int *choice,
                        vt_error *error) {
    char word[MAX_WORD_BYTES];
    if (!read_word(file, name, word, error))
        return false;
    *choice = vt_choice_find(choices, word);
    return *choice >= 0 || fail_invalid_array(file, name, error);
}

static bool read_scalar(vt_array_file *file, const char *name, double *value, vt_error *error) {
    return vt_array_select(file, name, error) && vt_array_read_doubles(file, 1, value, error);
}

static bool read_version(vt_array_file *file, vt_error *error) {
    const char *path = vt_array_get_file_name(file);
    int format = 0;
    double version = 0;
    if (!vt_array_has_member(file, "format"))
        return vt_fail_at(error, path, 0,
                          "not a model (no array 'format'); create one with sphfit --save-model");
    if (!read_choice(file, "format", VT_HEAD_FILE_FORMAT, &format, error) ||
        !read_scalar(file, "version", &version, error))
        return false;
    return version == 1 || version == VT_HEAD_FILE_VERSION ||
           vt_fail_at(error, path, 0,
                      "the model has version %g, and this release reads up to %d; upgrade Vantage",
                      version, VT_HEAD_FILE_VERSION);
}

/* On S1 the target names determine which angles have a branch. */
static bool read_coding(vt_array_file *file, vt_sphere sphere, vt_coding *coding, vt_error *error) {
    const vt_coding full_coding = *coding = vt_coding_create_published(sphere);
    vt_index names = {};
    bool ok = read_texts(file, "targets", &names, error);
    size_t matched_count = 0;
    for (size_t i = 0; i < vt_coding_count_columns(&full_coding); i++) {
        if (vt_index_find(&names, vt_text_of(vt_coding_get_column_name(&full_coding, i))) !=
            matched_count)
            continue;
        if (sphere == VT_S1)
            coding->angles[matched_count] = i;
        matched_count++;
    }
    coding->branch_count = sphere == VT_S1 ? matched_count : 1;
    ok =
        ok && ((matched_count == names.count && matched_count == vt_coding_count_columns(coding)) ||
               fail_invalid_array(file, "targets", error));
    vt_index_free(&names);
    return ok;
}

static bool read_shape(vt_array_file *file, vt_head_model *model, vt_head_shape *shape,
                       vt_error *error) {
    int sphere = 0, map = 0, criterion = 0;
    char axes[MAX_WORD_BYTES];
    if (!read_choice(file, "sphere", VT_SPHERE_NAMES, &sphere, error) ||
        !read_choice(file, "map", VT_MAP_NAMES, &map, error) ||
        !read_choice(file, "criterion", VT_CRITERION_NAMES, &criterion, error) ||
        !read_coding(file, (vt_sphere)sphere, &model->coding, error) ||
        !read_texts(file, "categories", &model->categories, error) ||
        !read_word(file, "axes", axes, error))
        return false;
    if (!vt_axes_parse(axes, &model->axes, error))
        return fail_invalid_array(file, "axes", error);
    if (!vt_coding_select_for_map(&model->coding, (vt_map)map, &shape->coding))
        return fail_invalid_array(file, "map", error);
    shape->objective = (vt_objective){shape->coding.sphere, (vt_map)map, (vt_criterion)criterion};
    shape->category_count = model->categories.count;
    const char *name = vt_head_array_describe(shape, VT_HEAD_HIDDEN_WEIGHTS).name;
    const vt_array_layout *weights = vt_array_select(file, name, error);
    if (!weights)
        return false;
    shape->feature_count = weights->shape[1];
    shape->hidden_count = weights->shape[2];
    return vt_head_shape_is_valid(shape) || fail_invalid_array(file, name, error);
}

static bool are_orthogonal(const double *matrices, size_t count, size_t n) {
    for (const double *m = matrices; m < matrices + count * n * n; m += n * n)
        for (size_t row = 0; row < n; row++)
            for (size_t other = 0; other <= row; other++) {
                double product = 0;
                for (size_t k = 0; k < n; k++)
                    product += m[row * n + k] * m[other * n + k];
                if (!(fabs(product - (row == other)) < ORTHOGONALITY_TOLERANCE))
                    return false;
            }
    return true;
}

/* `*items` is for free(), whether or not this succeeds. */
static bool load_array(vt_array_file *file, const vt_head_shape *shape, vt_head_array array_id,
                       void **items, vt_error *error) {
    const vt_named_array expected = vt_head_array_describe(shape, array_id);
    const vt_array_layout *layout = vt_array_select(file, expected.name, error);
    if (!layout)
        return false;
    if (memcmp(layout->shape, expected.layout.shape, sizeof layout->shape) != 0 ||
        layout->count != expected.layout.count)
        return fail_invalid_array(file, expected.name, error);
    const bool is_rotation = array_id == VT_HEAD_ROTATIONS;
    *items = is_rotation ? (void *)vt_array_load_doubles(file, error)
                         : vt_array_load_floats(file, error);
    if (!*items)
        return false;
    return (is_rotation ? are_orthogonal(*items, layout->shape[0], layout->shape[1])
                        : vt_find_non_finite(*items, layout->count) == layout->count) ||
           fail_invalid_array(file, expected.name, error);
}

/* Only the calibration depends on the member count. */
static bool read_member_count(vt_array_file *file, vt_head *head, vt_error *error) {
    double count = 0;
    if (!read_scalar(file, "members", &count, error))
        return false;
    if (!(count >= 1 && count <= (double)head->layout.panels_per_branch) || count != floor(count))
        return fail_invalid_array(file, "members", error);
    head->member_count = (size_t)count;
    return true;
}

bool vt_head_model_read(vt_array_file *file, vt_head_model *model, vt_error *error) {
    vt_head_shape shape = {};
    void *items[VT_HEAD_ARRAY_COUNT] = {};
    bool ok = read_version(file, error) && read_shape(file, model, &shape, error);
    const bool calibrated =
        vt_array_has_member(file, vt_head_array_describe(&shape, VT_HEAD_CALIBRATION).name);
    const vt_head_array array_count = calibrated ? VT_HEAD_ARRAY_COUNT : VT_HEAD_CALIBRATION;
    for (vt_head_array array_id = 0; ok && array_id < array_count; array_id++)
        ok = load_array(file, &shape, array_id, &items[array_id], error);
    if (ok)
        model->head = vt_head_create(&shape);
    for (vt_head_array array_id = 0; array_id < array_count; array_id++) {
        if (ok)
            vt_head_array_copy(&model->head, array_id, items[array_id], true);
        free(items[array_id]);
    }
    model->head.calibrated = calibrated;
    return ok && (!calibrated || read_member_count(file, &model->head, error));
}

void vt_head_model_release(vt_head_model *model) {
    vt_head_release(&model->head);
    vt_index_free(&model->categories);
}
