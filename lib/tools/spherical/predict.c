#include "sphere/head/predict.h"
#include "core/cleanup.h"
#include "formats/head/file.h"
#include "sphere/head/calibration.h"
#include "tools/spherical/fit.h"

/* Features are read and run in blocks of about this many values. */
constexpr size_t BLOCK_VALUES = 1 << 22;
constexpr size_t MAX_BLOCK_ROWS = 1 << 13;

constexpr char SD_COLUMN_NAME[] = "rotation_sd";

typedef struct {
    vt_head_model model;
    vt_dataset dataset;
    uint32_t *categories;
    vt_target *targets;
    double *rotation_sds; /* degrees, if the head is calibrated */
    vt_pool pool;
} prediction;

/* Matches each row's category exactly, or else after case folding. */
static void look_up_categories(prediction *p) {
    const vt_index *model_categories = &p->model.categories;
    vt_index folded = {};
    vt_buffer scratch = {};
    for (size_t c = 0; c == folded.count && c < model_categories->count; c++)
        vt_index_add(&folded, vt_fold_name(&scratch, vt_index_get_key(model_categories, c)));
    for (size_t i = 0; i < p->dataset.count; i++) {
        const vt_text name = vt_dataset_get_category(&p->dataset, i);
        p->categories[i] = vt_index_find(model_categories, name);
        if (p->categories[i] == VT_INDEX_ABSENT)
            p->categories[i] = vt_index_find(&folded, vt_fold_name(&scratch, name));
    }
    vt_buffer_free(&scratch);
    vt_index_free(&folded);
}

static bool find_categories(prediction *p, vt_error *error) {
    const vt_dataset *dataset = &p->dataset;
    const vt_index *model_categories = &p->model.categories;
    p->categories = VT_POOL_ALLOCATE(&p->pool, dataset->count, uint32_t);
    if (dataset->category_column == VT_NO_COLUMN)
        return model_categories->count == 1 ||
               vt_fail_at(
                   error, dataset->table->file, dataset->table->header_line,
                   "no column 'category', which selects one of the model's %zu output blocks",
                   model_categories->count);
    if (vt_index_get_key(model_categories, 0).size == 0)
        return true;
    look_up_categories(p);
    for (size_t i = 0; i < dataset->count; i++) {
        const vt_text name = vt_dataset_get_category(dataset, i);
        if (p->categories[i] == VT_INDEX_ABSENT)
            return vt_row_fail(error, &dataset->rows[i],
                               "the model was not trained on category '%.80s'; it has %zu "
                               "categories, such as '%s'",
                               name.data, model_categories->count,
                               vt_index_get_key(model_categories, 0).data);
    }
    return true;
}

static bool predict_block(prediction *p, const float *features, size_t first, size_t count,
                          vt_error *error) {
    const vt_head *head = &p->model.head;
    VT_AUTO_POOL vt_pool pool = {};
    const vt_inputs inputs =
        vt_inputs_prepare(head, &(vt_samples){count, features, p->categories + first}, &pool);
    vt_predictor predictor = vt_predictor_create(head, &inputs, &pool);
    predictor.member_count = head->calibrated ? head->member_count : 0;
    vt_outputs *outputs = VT_POOL_ALLOCATE(&pool, count, vt_outputs);
    size_t *indices = VT_POOL_ALLOCATE(&pool, count, size_t);
    for (size_t i = 0; i < count; i++)
        indices[i] = i;
    vt_predictor_run(&predictor, indices, count, outputs);
    for (size_t i = 0, row = first; i < count; i++, row++) {
        vt_target target;
        if (!vt_head_decode(head, &outputs[i], &target))
            return vt_row_fail(
                error, &p->dataset.rows[row],
                "the head's outputs are not finite or determine no target; check that "
                "--features matches the training features");
        p->targets[row] =
            vt_target_convert(head->shape.coding.sphere, p->model.coding.sphere, target);
        if (head->calibrated)
            p->rotation_sds[row] = vt_head_predict_sd(head, p->categories[row], &outputs[i]);
    }
    return true;
}

static bool predict_all(prediction *p, const vt_progress *progress, vt_error *error) {
    const vt_dataset *dataset = &p->dataset;
    if (dataset->width != p->model.head.shape.feature_count)
        return vt_fail_at(error, vt_array_get_file_name(dataset->features), 0,
                          "feature count is %zu, but the model was trained on %zu", dataset->width,
                          p->model.head.shape.feature_count);
    const size_t block = vt_min_size(BLOCK_VALUES / dataset->width, MAX_BLOCK_ROWS);
    float *features =
        VT_POOL_ALLOCATE(&p->pool, vt_min_size(block, dataset->count) * dataset->width, float);
    p->targets = VT_POOL_ALLOCATE(&p->pool, dataset->count, vt_target);
    p->rotation_sds = VT_POOL_ALLOCATE(&p->pool, dataset->count, double);
    for (size_t first = 0; first < dataset->count; first += block) {
        const size_t count = vt_min_size(block, dataset->count - first);
        if (!vt_array_read_floats(dataset->features, count * dataset->width, features, error) ||
            !vt_dataset_check_finite(dataset, features, first, count, error) ||
            !predict_block(p, features, first, count, error))
            return false;
        vt_progress_report(progress, "predicting", (double)first / (double)dataset->count);
    }
    return true;
}

static void write_prediction(const void *context, size_t index, vt_rows *rows) {
    const prediction *p = context;
    const vt_coding *coding = &p->model.coding;
    double raw_values[VT_MAX_COMPONENTS];
    vt_target_to_values(coding, p->model.axes, &p->targets[index], raw_values);
    vt_put_passed(rows, &p->dataset.rows[index]);
    vt_put_numbers(rows, raw_values, vt_coding_count_columns(coding));
    if (p->model.head.calibrated)
        vt_put_numbers(rows, &p->rotation_sds[index], 1);
    vt_end_row(rows);
}

/* Ground truth columns are dropped, so that an evaluator cannot mistake them for predictions. */
static bool write_predictions(prediction *p, vt_writer *writer, vt_error *error) {
    const vt_coding *coding = &p->model.coding;
    bool *used = VT_POOL_ALLOCATE(&p->pool, p->dataset.table->column_count, bool);
    vt_target_columns_mark(p->dataset.table, used);
    const int sd_column = vt_table_find(p->dataset.table, SD_COLUMN_NAME);
    if (sd_column != VT_NO_COLUMN)
        used[sd_column] = true;
    vt_writer_pass(writer, p->dataset.table, used);
    for (size_t i = 0; i < vt_coding_count_columns(coding); i++)
        vt_writer_column(writer, "%s", vt_coding_get_column_name(coding, i));
    if (p->model.head.calibrated)
        vt_writer_column(writer, "%s", SD_COLUMN_NAME);
    return vt_writer_generate(writer, p->dataset.count, write_prediction, p, error);
}

bool vt_spherical_predict(const char *model_path, const vt_dataset_source *source,
                          const vt_destination *destination, const vt_progress *progress,
                          vt_error *error) {
    prediction p = {};
    vt_array_file *file = vt_array_open(model_path, error);
    bool ok = file && vt_head_model_read(file, &p.model, error);
    vt_array_close(file);
    ok = ok && vt_dataset_open(source, &p.dataset, error) && find_categories(&p, error);
    vt_writer *writer = ok ? vt_writer_open(destination, error) : nullptr;
    ok = writer && predict_all(&p, progress, error) && write_predictions(&p, writer, error);
    ok = vt_writer_close(writer, ok, error);
    vt_pool_release(&p.pool);
    vt_dataset_close(&p.dataset);
    vt_head_model_release(&p.model);
    return ok;
}
