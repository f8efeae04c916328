#include "tools/spherical/fit.h"

#include "core/choices.h"
#include "core/cleanup.h"
#include "formats/head/file.h"

#include <stdio.h>
#include <stdlib.h>

#define EPOCH_COLUMNS                                                                              \
    "epoch,learning_rate,loss,gradient_norm,gradient_sd,gradient_max,output_gradient_norm,"        \
    "output_gradient_sd,output_gradient_max,validation_loss,validation_median,validation_acc30"

typedef struct {
    const vt_fit_request *request;
    vt_dataset dataset;
    vt_target_columns columns;
    vt_target *targets;
    uint32_t *categories;
    vt_index folded_categories; /* numbered as the model's, which keeps their first spellings */
    vt_buffer folded;
    float *features;
    vt_head_model model;
    vt_history history;
} fit_state;

static bool read_category(fit_state *f, size_t i, vt_error *error) {
    const vt_text name = vt_dataset_get_category(&f->dataset, i);
    if (f->dataset.category_column != VT_NO_COLUMN &&
        (name.size == 0 || name.size > VT_MAX_CATEGORY_BYTES))
        return vt_row_fail(error, &f->dataset.rows[i],
                           "column 'category' has %zu bytes, expected 1 to %d", name.size,
                           VT_MAX_CATEGORY_BYTES);
    f->categories[i] = vt_index_add(&f->folded_categories, vt_fold_name(&f->folded, name));
    if (f->categories[i] == f->model.categories.count)
        vt_index_add(&f->model.categories, name);
    return true;
}

static void report_categories(const fit_state *f, vt_fit_report *report) {
    const vt_index *names = &f->model.categories;
    VT_AUTO_FREE size_t *sizes = vt_allocate(names->count, sizeof *sizes);
    size_t smallest_index = 0;
    for (size_t i = 0; i < f->dataset.count; i++)
        sizes[f->categories[i]]++;
    for (size_t c = 1; c < names->count; c++)
        smallest_index = sizes[c] < sizes[smallest_index] ? c : smallest_index;
    report->category_count = names->count;
    report->smallest_category_size = sizes[smallest_index];
    snprintf(report->smallest_category, sizeof report->smallest_category, "%s",
             vt_index_get_key(names, smallest_index).data);
}

static bool read_targets(fit_state *f, vt_fit_report *report, vt_error *error) {
    const vt_dataset *dataset = &f->dataset;
    if (!vt_target_columns_find(dataset->table, &f->request->target, &f->columns, error))
        return false;
    if (dataset->count == 0)
        return vt_fail_at(error, dataset->table->file, 0, "no rows to train on");
    f->targets = vt_allocate(dataset->count, sizeof *f->targets);
    f->categories = vt_allocate(dataset->count, sizeof *f->categories);
    for (size_t i = 0; i < dataset->count; i++) {
        double raw_values[VT_MAX_COMPONENTS];
        if (!read_category(f, i, error) ||
            !vt_target_read(&f->columns, &dataset->rows[i], raw_values, error))
            return false;
        if (!vt_target_from_values(&f->columns, raw_values, &f->targets[i], &report->statistics,
                                   error))
            return vt_row_fail(error, &dataset->rows[i], "%s", error->message);
    }
    report_categories(f, report);
    return true;
}

static vt_training resolve_settings(const vt_fit_request *request, vt_sphere sphere, vt_map map) {
    vt_training settings = vt_preset_get_training(request->preset, sphere, map);
#define APPLY_OVERRIDE(field)                                                                      \
    settings.field = request->overrides.field < 0                                                  \
                         ? settings.field                                                          \
                         : (typeof(settings.field))request->overrides.field
    APPLY_OVERRIDE(criterion);
    APPLY_OVERRIDE(fit_rotations);
    APPLY_OVERRIDE(balance_categories);
    APPLY_OVERRIDE(hidden_count);
    APPLY_OVERRIDE(member_count);
    APPLY_OVERRIDE(epochs);
    APPLY_OVERRIDE(batch_size);
    APPLY_OVERRIDE(learning_rate);
    APPLY_OVERRIDE(weight_decay);
    APPLY_OVERRIDE(dropout);
    APPLY_OVERRIDE(max_mixup_weight);
    APPLY_OVERRIDE(validation_fraction);
    APPLY_OVERRIDE(calibration_fraction);
#undef APPLY_OVERRIDE
    settings.seed = request->seed;
    return settings;
}

static bool train_head(fit_state *f, vt_error *error) {
    const vt_fit_request *request = f->request;
    f->model.coding = f->columns.coding;
    const vt_map map = request->overrides.map < 0
                           ? vt_preset_get_map(request->preset, &f->model.coding)
                           : (vt_map)request->overrides.map;
    vt_coding coding;
    if (!vt_select_branch_coding(&f->model.coding, map, &coding, error))
        return false;
    for (size_t i = 0; i < f->dataset.count; i++)
        f->targets[i] = vt_target_convert(f->model.coding.sphere, coding.sphere, f->targets[i]);
    const vt_training settings = resolve_settings(request, coding.sphere, map);
    const vt_head_shape shape = {coding,
                                 {coding.sphere, map, settings.criterion},
                                 f->dataset.width,
                                 settings.hidden_count * (settings.separate_sign_network ? 2 : 1),
                                 f->model.categories.count};
    if (!vt_head_shape_is_valid(&shape))
        return vt_fail(error,
                       "%zu features, %zu hidden units and %zu categories exceed the limits of "
                       "%zu weights and %d categories",
                       shape.feature_count, shape.hidden_count, shape.category_count,
                       VT_MAX_HEAD_WEIGHTS, VT_MAX_CATEGORIES);
    f->features = vt_array_load_floats(f->dataset.features, error);
    if (!f->features ||
        !vt_dataset_check_finite(&f->dataset, f->features, 0, f->dataset.count, error))
        return false;
    f->model.head = vt_head_create(&shape);
    f->model.axes = request->target.axes;
    const vt_samples samples = {f->dataset.count, f->features, f->categories};
    return vt_head_train(&f->model.head, &samples, f->targets, &settings, request->progress,
                         &f->history, error);
}

/* Writes one row for each epoch from `first` on, prefixed with the run's settings. */
static void write_epochs(const fit_state *f, size_t first, vt_writer *writer) {
    const vt_objective objective = f->model.head.shape.objective;
    vt_writer_columns(writer, "sphere,map,rows,validation_rows," EPOCH_COLUMNS);
    vt_rows *rows = vt_writer_begin(writer);
    for (size_t i = first; i < f->history.epoch_count; i++) {
        const vt_epoch *e = &f->history.epochs[i];
        const double metrics[] = {e->learning_rate,        e->loss,
                                  e->weight_gradient.mean, e->weight_gradient.sd,
                                  e->weight_gradient.max,  e->output_gradient.mean,
                                  e->output_gradient.sd,   e->output_gradient.max,
                                  e->validation.loss,      e->validation.median,
                                  e->validation.acc30};
        vt_put_text(rows, vt_choice_get_name(VT_SPHERE_NAMES, (int)f->model.coding.sphere));
        vt_put_text(rows, vt_choice_get_name(VT_MAP_NAMES, (int)objective.map));
        vt_put_integer(rows, (int64_t)f->history.training_rows);
        vt_put_integer(rows, (int64_t)f->history.validation_rows);
        vt_put_integer(rows, (int64_t)i + 1);
        vt_put_numbers(rows, metrics, VT_COUNT(metrics));
        vt_end_row(rows);
    }
}

/* Opens every output before training, so that an invalid path fails early. */
static bool train_and_write(fit_state *f, vt_error *error) {
    const vt_fit_request *request = f->request;
    vt_writer *summary = vt_writer_open(&request->summary, error), *log = nullptr;
    bool ok = summary != nullptr;
    if (ok && request->log_path) {
        log = vt_writer_open(&(vt_destination){.path = request->log_path,
                                               .format = vt_format_of_path(request->log_path)},
                             error);
        ok = log != nullptr;
    }
    vt_output *model =
        ok && request->model_path ? vt_output_open(request->model_path, error) : nullptr;
    ok = ok && (model || !request->model_path) && train_head(f, error);
    if (model)
        ok = vt_output_close(model, ok && vt_head_model_write(model, &f->model, error), error);
    if (ok && log)
        write_epochs(f, 0, log);
    if (log)
        ok = vt_writer_close(log, ok, error);
    if (ok)
        write_epochs(f, f->history.epoch_count - 1, summary);
    return vt_writer_close(summary, ok, error);
}

bool vt_spherical_fit(const vt_fit_request *request, vt_fit_report *report, vt_error *error) {
    *report = (vt_fit_report){};
    fit_state f = {.request = request};
    const bool ok = vt_dataset_open(&request->source, &f.dataset, error) &&
                    read_targets(&f, report, error) && train_and_write(&f, error);
    free(f.history.epochs);
    free(f.features);
    free(f.categories);
    vt_index_free(&f.folded_categories);
    vt_buffer_free(&f.folded);
    free(f.targets);
    vt_head_model_release(&f.model);
    vt_dataset_close(&f.dataset);
    return ok;
}
