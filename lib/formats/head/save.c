#include "core/choices.h"
#include "core/cleanup.h"
#include "formats/head/arrays.h"
#include "formats/head/file.h"
#include "formats/poses/axes.h"

constexpr size_t METADATA_ARRAY_COUNT = 9;

static vt_named_array create_text_array(const char *name, vt_text text) {
    return (vt_named_array){name, {.kind = VT_ARRAY_BYTES, .item_size = text.size}, text.data};
}

static vt_named_array create_list_array(const char *name, const vt_text *texts, size_t count,
                                        vt_pool *pool) {
    size_t width = 1;
    for (size_t i = 0; i < count; i++)
        width = vt_max_size(width, texts[i].size);
    char *items = vt_pool_allocate(pool, count, width);
    for (size_t i = 0; i < count; i++)
        memcpy(items + i * width, texts[i].data, texts[i].size);
    return (vt_named_array){name, {VT_ARRAY_BYTES, width, .rank = 1, .shape = {count}}, items};
}

static vt_named_array create_target_array(const vt_coding *coding, vt_pool *pool) {
    const size_t count = vt_coding_count_columns(coding);
    vt_text *names = VT_POOL_ALLOCATE(pool, count, vt_text);
    for (size_t i = 0; i < count; i++)
        names[i] = vt_text_of(vt_coding_get_column_name(coding, i));
    return create_list_array("targets", names, count, pool);
}

static vt_named_array create_category_array(const vt_index *categories, vt_pool *pool) {
    vt_text *names = VT_POOL_ALLOCATE(pool, categories->count, vt_text);
    for (size_t i = 0; i < categories->count; i++)
        names[i] = vt_index_get_key(categories, i);
    return create_list_array("categories", names, categories->count, pool);
}

bool vt_head_model_write(vt_output *output, const vt_head_model *model, vt_error *error) {
    vt_head head = model->head; /* borrows its arrays */
    const vt_objective objective = head.shape.objective;
    const int64_t version = VT_HEAD_FILE_VERSION, member_count = (int64_t)head.member_count;
    char axes[VT_AXES_TEXT_SIZE];
    vt_axes_format(model->axes, axes);
    VT_AUTO_POOL vt_pool pool = {};
    vt_named_array arrays[METADATA_ARRAY_COUNT + VT_HEAD_ARRAY_COUNT] = {
        create_text_array("format", vt_text_of(VT_HEAD_FILE_FORMAT)),
        {"version", {.kind = VT_ARRAY_SIGNED, .item_size = sizeof version}, &version},
        {"members", {.kind = VT_ARRAY_SIGNED, .item_size = sizeof member_count}, &member_count},
        create_text_array("sphere", vt_choice_get_name(VT_SPHERE_NAMES, (int)model->coding.sphere)),
        create_text_array("map", vt_choice_get_name(VT_MAP_NAMES, (int)objective.map)),
        create_text_array("criterion",
                          vt_choice_get_name(VT_CRITERION_NAMES, (int)objective.criterion)),
        create_text_array("axes", vt_text_of(axes)),
        create_target_array(&model->coding, &pool),
        create_category_array(&model->categories, &pool),
    };
    const vt_head_array array_count = head.calibrated ? VT_HEAD_ARRAY_COUNT : VT_HEAD_CALIBRATION;
    for (vt_head_array array_id = 0; array_id < array_count; array_id++) {
        vt_named_array *array = &arrays[METADATA_ARRAY_COUNT + array_id];
        *array = vt_head_array_describe(&head.shape, array_id);
        void *items = vt_pool_allocate(&pool, array->layout.count, array->layout.item_size);
        vt_head_array_copy(&head, array_id, items, false);
        array->items = items;
    }
    return vt_array_write_archive(output, arrays, METADATA_ARRAY_COUNT + array_count, error);
}
