#include "sphere/head/train.h"

#include "core/barrier.h"
#include "core/cleanup.h"
#include "sphere/head/backward.h"
#include "sphere/head/calibration.h"
#include "sphere/head/initialisation.h"
#include "sphere/head/mixup.h"
#include "sphere/head/validate.h"
#include "vantage/rotation.h"

#include <math.h>
#include <omp.h>

enum { SPLIT_STREAM, INITIALISATION_STREAM, ORDER_STREAM, DROPOUT_STREAMS };

typedef struct {
    vt_head *head;
    const vt_training *settings;
    vt_split split;
    vt_calibration_set calibration;
    vt_inputs inputs;
    vt_sphere_point *points; /* samples x branches */
    double *category_weights;
    size_t capacity, steps_per_epoch, total_step_count, steps_done;
    size_t *neighbours, *order;
    vt_mixup_row *rows; /* this epoch's */
    vt_batch_rows batches[2];
    vt_activations activations;
    vt_dropout dropout;
    float *output_gradients;
    vt_adam_moments *moments;
    vt_units *workspace;                  /* for each thread */
    double *losses, *output_norms;        /* by row of the epoch */
    double *squared_norms, *weight_norms; /* by step and panel; by step */
    vt_pool *pool;
} trainer;

static double compute_learning_rate(const trainer *t, size_t step) {
    const double elapsed = ((double)step + 0.5) / (double)t->total_step_count;
    if (t->settings->step_decay)
        return t->settings->learning_rate *
               pow(VT_HEAD_DECAY_FACTOR, floor(elapsed * VT_HEAD_DECAY_STAGE_COUNT));
    const double decay =
        (1 + cos(VT_PI * (elapsed - VT_HEAD_WARMUP_FRACTION) / (1 - VT_HEAD_WARMUP_FRACTION))) / 2;
    return t->settings->learning_rate *
           (elapsed < VT_HEAD_WARMUP_FRACTION ? elapsed / VT_HEAD_WARMUP_FRACTION : decay);
}

static void fill_batch(trainer *t, size_t step) {
    const size_t first = step * t->capacity;
    vt_batch_rows *batch = &t->batches[step % 2];
    vt_batch_fill(t->head, t->rows + first,
                  vt_min_size(t->capacity, t->split.training_count - first), batch);
    vt_batch_transpose(t->head, batch);
}

/* Computes the loss of `row`, and its output gradients for the backward pass. */
static void compute_row_loss(trainer *t, size_t step, size_t row) {
    const vt_head *head = t->head;
    const vt_batch_rows *batch = &t->batches[step % 2];
    const size_t sample = batch->rows[row].sample, branches = head->shape.coding.branch_count;
    const size_t count = head->layout.output_count;
    const double weight =
        t->category_weights[t->inputs.samples.categories[sample]] / (double)t->capacity;
    const bool withheld =
        t->calibration.withheld[sample] || t->calibration.withheld[batch->rows[row].neighbour];
    const size_t first_trained_member = withheld ? t->calibration.member_count : 0;
    double total = 0, squared_norm = 0;
    float *output_gradients = t->output_gradients + row * count;
    for (size_t branch = 0; branch < branches; branch++) {
        const vt_sphere_point truth =
            vt_mixup_compute_target(head, t->points, batch->rows[row], branch);
        for (size_t m = 0; m < t->head->member_count;
             m++, output_gradients += t->capacity * count) {
            double outputs[VT_MAX_BRANCH_OUTPUTS], gradient[VT_MAX_BRANCH_OUTPUTS] = {};
            vt_loss loss = {}; /* an undefined map leaves the loss and gradient at 0 */
            vt_branch_sum_outputs(head, batch, &t->activations, branch,
                                  (vt_ensemble_member){m, t->head->member_count}, row, outputs);
            vt_branch_compute_loss(head->shape.objective, outputs, truth.components, &loss,
                                   gradient);
            total += loss.point + loss.sign;
            for (size_t k = 0; k < count; k++) {
                output_gradients[k] = m < first_trained_member ? 0 : (float)(weight * gradient[k]);
                squared_norm += gradient[k] * gradient[k];
            }
        }
    }
    t->losses[step * t->capacity + row] = total / (double)t->head->member_count;
    t->output_norms[step * t->capacity + row] = sqrt(squared_norm / (double)t->head->member_count);
}

/* Runs each panel's backward pass for the previous batch and, while its weights are in cache,
 * its forward pass for the next. Every thread calls this. The order of a thread's panels
 * alternates between steps, so that it starts with those still in cache. */
static void run_panels(trainer *t, size_t step) {
    const size_t panels = t->head->layout.panel_count, number = t->steps_done + step;
    vt_units *workspace =
        t->workspace + (size_t)omp_get_thread_num() * vt_panel_get_workspace_size(t->capacity);
    vt_training_step previous_step = {
        &t->batches[(step + 1) % 2], &t->activations,  t->output_gradients,
        t->head->member_count,       t->dropout.scale, .moments = t->moments};
    if (step > 0)
        vt_training_step_configure(&previous_step, t->settings, number,
                                   compute_learning_rate(t, number - 1));
    const size_t thread = (size_t)omp_get_thread_num(), threads = (size_t)omp_get_num_threads();
    const size_t first = panels * thread / threads, end = panels * (thread + 1) / threads;
    for (size_t i = first; i < end; i++) {
        const size_t panel = step % 2 ? first + end - 1 - i : i;
        if (step > 0)
            t->squared_norms[(step - 1) * panels + panel] =
                vt_panel_backward(t->head, panel, &previous_step, workspace);
        if (step < t->steps_per_epoch)
            vt_panel_forward(
                t->head, panel, &t->batches[step % 2], t->dropout.scale > 1 ? &t->dropout : nullptr,
                vt_random_seeded(t->settings->seed, DROPOUT_STREAMS + number * panels + panel),
                &t->activations);
    }
}

static void run_epoch(trainer *t) {
    vt_barrier barrier = VT_BARRIER_INITIALIZER;
    fill_batch(t, 0);
#pragma omp parallel
    {
        for (size_t step = 0; step < t->steps_per_epoch; step++) {
            run_panels(t, step);
            vt_barrier_wait(&barrier);
#pragma omp single nowait
            if (step + 1 < t->steps_per_epoch)
                fill_batch(t, step + 1);
#pragma omp for schedule(dynamic, VT_HEAD_LOSS_ROWS_PER_TASK) nowait
            for (size_t row = 0; row < t->batches[step % 2].count; row++)
                compute_row_loss(t, step, row);
            vt_barrier_wait(&barrier);
        }
        run_panels(t, t->steps_per_epoch);
    }
    t->steps_done += t->steps_per_epoch;
}

static vt_norms summarise_norms(const double *values, size_t count) {
    vt_norms norms = {};
    for (size_t i = 0; i < count; i++) {
        norms.mean += values[i] / (double)count;
        norms.max = fmax(norms.max, values[i]);
    }
    for (size_t i = 0; i < count; i++)
        norms.sd += (values[i] - norms.mean) * (values[i] - norms.mean) / (double)count;
    norms.sd = sqrt(norms.sd);
    return norms;
}

static vt_epoch describe_epoch(trainer *t, const vt_target *targets) {
    const size_t panels = t->head->layout.panel_count, rows = t->split.training_count;
    for (size_t step = 0; step < t->steps_per_epoch; step++) {
        double sum = 0;
        for (size_t panel = 0; panel < panels; panel++)
            sum += t->squared_norms[step * panels + panel];
        t->weight_norms[step] = sqrt(sum);
    }
    return (vt_epoch){compute_learning_rate(t, t->steps_done - 1),
                      summarise_norms(t->losses, rows).mean,
                      summarise_norms(t->weight_norms, t->steps_per_epoch),
                      summarise_norms(t->output_norms, rows),
                      vt_head_validate(t->head, &t->inputs, targets, &t->split)};
}

static void prepare_targets(trainer *t, const vt_target *targets, size_t count) {
    const vt_head_shape *shape = &t->head->shape;
    const size_t branches = shape->coding.branch_count;
    if (t->settings->fit_rotations && !vt_map_gives_matrix(shape->objective.map))
        vt_head_fit_rotations(t->head, targets, t->split.training_indices, t->split.training_count);
    else if (!vt_map_drops_signs(shape->objective.map))
        vt_head_cancel_angle_offsets(t->head);
    t->points = VT_POOL_ALLOCATE(t->pool, count * branches, vt_sphere_point);
    for (size_t k = 0; k < count * branches; k++)
        t->points[k] = vt_head_encode(t->head, k % branches, &targets[k / branches]);
    t->category_weights = VT_POOL_ALLOCATE(t->pool, shape->category_count, double);
    const double mean_category_size =
        (double)t->split.training_count / (double)shape->category_count;
    for (size_t c = 0; c < shape->category_count; c++)
        t->category_weights[c] = t->settings->balance_categories
                                     ? fmin(mean_category_size / (double)t->split.category_sizes[c],
                                            VT_HEAD_MAX_ROW_WEIGHT)
                                     : 1;
}

/* Returns the epoch count. Batch sizes are equalised, so that no epoch ends with a small batch. */
static size_t plan_steps(trainer *t) {
    const size_t rows = t->split.training_count, max_batch_size = t->settings->batch_size;
    t->steps_per_epoch = (rows + max_batch_size - 1) / max_batch_size;
    t->capacity = (rows + t->steps_per_epoch - 1) / t->steps_per_epoch;
    const size_t auto_epoch_count =
        vt_max_size(t->settings->target_step_count / t->steps_per_epoch, VT_HEAD_MIN_AUTO_EPOCHS);
    const size_t epochs = t->settings->epochs
                              ? t->settings->epochs
                              : vt_min_size(auto_epoch_count, VT_HEAD_MAX_AUTO_EPOCHS);
    t->total_step_count = epochs * t->steps_per_epoch;
    return epochs;
}

static void allocate_workspace(trainer *t, const vt_samples *samples) {
    const vt_head_layout *layout = &t->head->layout;
    const size_t rows = t->split.training_count;
    vt_pool *pool = t->pool;
    t->inputs = vt_inputs_prepare(t->head, samples, pool);
    for (size_t i = 0; i < VT_COUNT(t->batches); i++)
        t->batches[i] = vt_batch_create(t->head, &t->inputs, t->capacity, pool);
    t->activations = vt_activations_create(t->head, t->capacity, pool);
    t->order = VT_POOL_ALLOCATE(pool, rows, size_t);
    t->rows = VT_POOL_ALLOCATE(pool, rows, vt_mixup_row);
    if (t->settings->max_mixup_weight > 0)
        t->neighbours =
            vt_find_neighbours(t->head, samples, t->points, t->split.training_indices, rows, pool);
    t->output_gradients = VT_POOL_ALLOCATE(
        pool, VT_MAX_BRANCHES * t->head->member_count * t->capacity * layout->output_count, float);
    t->moments = VT_POOL_ALLOCATE(pool, layout->panel_count * layout->row_count, vt_adam_moments);
    t->workspace = VT_POOL_ALLOCATE(
        pool, (size_t)omp_get_max_threads() * vt_panel_get_workspace_size(t->capacity), vt_units);
    t->losses = VT_POOL_ALLOCATE(pool, rows, double);
    t->output_norms = VT_POOL_ALLOCATE(pool, rows, double);
    t->squared_norms = VT_POOL_ALLOCATE(pool, t->steps_per_epoch * layout->panel_count, double);
    t->weight_norms = VT_POOL_ALLOCATE(pool, t->steps_per_epoch, double);
}

static bool run_epochs(trainer *t, const vt_target *targets, const vt_progress *progress,
                       vt_history *history, vt_error *error) {
    vt_random random = vt_random_seeded(t->settings->seed, ORDER_STREAM);
    for (size_t epoch = 0; epoch < history->epoch_count; epoch++) {
        vt_dropout_prepare(t->settings->dropout, &random, &t->dropout);
        vt_random_permutation(&random, t->split.training_count, t->order);
        for (size_t i = 0; i < t->split.training_count; i++)
            t->rows[i] = vt_mixup_draw_row(t->neighbours, t->split.training_indices[t->order[i]],
                                           t->settings->max_mixup_weight, &random);
        run_epoch(t);
        const vt_epoch *summary = &history->epochs[epoch];
        history->epochs[epoch] = describe_epoch(t, targets);
        if (!isfinite(summary->loss + summary->weight_gradient.mean))
            return vt_fail(error, "training diverged in epoch %zu; lower --learning-rate (%g)",
                           epoch + 1, t->settings->learning_rate);
        vt_progress_report(progress, "training",
                           (double)t->steps_done / (double)t->total_step_count);
    }
    return true;
}

bool vt_head_train(vt_head *head, const vt_samples *samples, const vt_target *targets,
                   const vt_training *settings, const vt_progress *progress, vt_history *history,
                   vt_error *error) {
    VT_AUTO_POOL vt_pool pool = {};
    trainer t = {.head = head, .pool = &pool, .settings = settings};
    head->member_count = vt_min_size(settings->member_count, head->layout.panels_per_branch);
    vt_random random = vt_random_seeded(settings->seed, SPLIT_STREAM);
    t.split = vt_split_samples(samples, head->shape.category_count, settings->validation_fraction,
                               &random, &pool);
    t.calibration =
        vt_select_calibration_set(head, samples, &t.split, settings->calibration_fraction, &pool);
    *history =
        (vt_history){t.split.training_count, t.split.validation_count, plan_steps(&t), nullptr};
    history->epochs = vt_allocate(history->epoch_count, sizeof *history->epochs);
    random = vt_random_seeded(settings->seed, INITIALISATION_STREAM);
    if (!vt_head_initialise(head, settings, samples, t.split.training_indices,
                            t.split.training_count, &random))
        return vt_fail(error,
                       "no feature varies within a category (%zu features, %zu training rows)",
                       head->shape.feature_count, t.split.training_count);
    prepare_targets(&t, targets, samples->count);
    allocate_workspace(&t, samples);
    if (!run_epochs(&t, targets, progress, history, error))
        return false;
    vt_head_calibrate(head, &t.inputs, targets, &t.calibration);
    return true;
}
