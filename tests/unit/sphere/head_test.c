#include "sphere/head/backward.h"
#include "sphere/head/calibration.h"
#include "sphere/head/initialisation.h"
#include "sphere/head/predict.h"
#include "sphere/head/train.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum { ROWS = 12, FEATURES = 300, HIDDEN = 130, CATEGORIES = 3, OUTPUTS = 6, BRANCHES = 3 };

/* One batch of mixed rows, run through a head with a padded second panel. */
typedef struct {
    vt_head head;
    float features[ROWS][FEATURES], output_gradients[BRANCHES][ROWS][OUTPUTS];
    uint32_t categories[ROWS];
    vt_inputs inputs;
    vt_batch_rows batch;
    vt_activations activations;
    vt_pool pool;
} fixture;

static fixture *create_fixture(bool sparse) {
    fixture *s = vt_allocate(1, sizeof *s);
    vt_random random = vt_random_seeded(1, 0);
    size_t all[ROWS];
    vt_mixup_row rows[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        all[i] = i;
        rows[i] = (vt_mixup_row){i, (i + CATEGORIES) % ROWS, 0.25F};
        s->categories[i] = i % CATEGORIES;
        for (size_t j = 0; j < FEATURES; j++)
            s->features[i][j] = sparse && (i + j) % 11 ? 0 : (float)(1 + vt_random_normal(&random));
        for (size_t k = 0; k < (size_t)BRANCHES * OUTPUTS; k++)
            s->output_gradients[k / OUTPUTS][i][k % OUTPUTS] = (float)vt_random_normal(&random);
    }
    s->head = vt_head_create(&(vt_head_shape){
        vt_coding_create_published(VT_S1), {VT_S1, VT_MAP_EXP, 0}, FEATURES, HIDDEN, CATEGORIES});
    const vt_samples samples = {ROWS, s->features[0], s->categories};
    cr_assert(vt_head_initialise(&s->head, &(vt_training){}, &samples, all, ROWS, &random));
    s->inputs = vt_inputs_prepare(&s->head, &samples, &s->pool);
    cr_assert_eq(s->inputs.sparse, sparse);
    s->batch = vt_batch_create(&s->head, &s->inputs, ROWS, &s->pool);
    s->activations = vt_activations_create(&s->head, ROWS, &s->pool);
    vt_batch_fill(&s->head, rows, ROWS, &s->batch);
    vt_batch_transpose(&s->head, &s->batch);
    for (size_t panel = 0; panel < s->head.layout.panel_count; panel++)
        vt_panel_forward(&s->head, panel, &s->batch, nullptr, random, &s->activations);
    return s;
}

static void release_fixture(fixture *s) {
    vt_head_release(&s->head);
    vt_pool_release(&s->pool);
    free(s);
}

static float *get_weight(const fixture *s, size_t branch, size_t row, size_t unit) {
    const size_t panel = branch * s->head.layout.panels_per_branch + unit / VT_PANEL_UNITS;
    return &vt_head_get_panel(&s->head, panel)[row].unit[unit % VT_PANEL_UNITS];
}

/* Adds one hidden unit's contribution to the outputs of `row`, in double precision. */
static void add_unit(const fixture *s, size_t branch, size_t unit, size_t row, double *outputs) {
    const vt_mixup_row mixed_row = s->batch.rows[row];
    const size_t category = s->categories[mixed_row.sample];
    double sum = *get_weight(s, branch, FEATURES, unit);
    for (size_t j = 0; j < FEATURES; j++) {
        const double x =
            0.75 * s->features[mixed_row.sample][j] + 0.25 * s->features[mixed_row.neighbour][j];
        sum += (x - s->head.centres[category * FEATURES + j]) * s->head.scales[j] *
               *get_weight(s, branch, j, unit);
    }
    for (size_t k = 0; k < OUTPUTS; k++)
        outputs[k] +=
            fmax(sum, 0) * *get_weight(s, branch, FEATURES + 1 + category * OUTPUTS + k, unit);
}

Test(head, dense_and_sparse_passes_follow_the_formula) {
    for (int sparse = 0; sparse < 2; sparse++) {
        fixture *s = create_fixture(sparse);
        for (size_t row = 0; row < ROWS; row++) {
            double actual[OUTPUTS], expected[OUTPUTS] = {};
            vt_branch_sum_outputs(&s->head, &s->batch, &s->activations, row % BRANCHES,
                                  VT_ALL_PANELS, row, actual);
            for (size_t unit = 0; unit < HIDDEN; unit++)
                add_unit(s, row % BRANCHES, unit, row, expected);
            for (size_t k = 0; k < OUTPUTS; k++)
                cr_assert_lt(fabs(actual[k] - expected[k]), 1e-6);
        }
        release_fixture(s);
    }
}

/* Returns one unit's term of the linear loss whose gradient is the fixture's output_gradients. */
static double compute_unit_loss(const fixture *s, size_t branch, size_t unit) {
    double loss = 0;
    for (size_t row = 0; row < ROWS; row++) {
        double outputs[OUTPUTS] = {};
        add_unit(s, branch, unit, row, outputs);
        for (size_t k = 0; k < OUTPUTS; k++)
            loss += s->output_gradients[branch][row][k] * outputs[k];
    }
    return loss;
}

static double compute_finite_difference(const fixture *s, size_t branch, size_t row, size_t unit) {
    float *w = get_weight(s, branch, row, unit);
    const float original = *w, high = original + 1e-6F, low = original - 1e-6F;
    *w = high;
    const double above = compute_unit_loss(s, branch, unit);
    *w = low;
    const double below = compute_unit_loss(s, branch, unit);
    *w = original;
    return (above - below) / ((double)high - low);
}

/* Adam's first step is -learning_rate * sign(gradient), and SGD's is
 * -learning_rate * (gradient + decay * weight). The last panel has two active units. */
Test(head, the_backward_pass_matches_finite_differences) {
    enum {
        PANEL_ROWS = FEATURES + 1 + CATEGORIES * OUTPUTS,
        ACTIVE_UNITS = HIDDEN - VT_PANEL_UNITS
    };
    for (unsigned variant = 0; variant < 4; variant++) {
        const bool use_sgd = variant / 2;
        fixture *s = create_fixture(variant % 2);
        double weight_gradients[PANEL_ROWS][ACTIVE_UNITS], before[PANEL_ROWS][ACTIVE_UNITS],
            squared_norm = 0;
        for (size_t row = 0; row < PANEL_ROWS; row++)
            for (size_t u = 0; u < ACTIVE_UNITS; u++) {
                before[row][u] = *get_weight(s, 2, row, VT_PANEL_UNITS + u);
                weight_gradients[row][u] = compute_finite_difference(s, 2, row, VT_PANEL_UNITS + u);
                squared_norm += weight_gradients[row][u] * weight_gradients[row][u];
            }
        const vt_head_layout *layout = &s->head.layout;
        vt_training_step step = {
            &s->batch,
            &s->activations,
            s->output_gradients[0][0],
            1,
            1,
            .moments = VT_POOL_ALLOCATE(&s->pool, layout->panel_count * layout->row_count,
                                        vt_adam_moments)};
        vt_training_step_configure(
            &step, &(vt_training){.use_sgd = use_sgd, .weight_decay = use_sgd ? 0.5 : 0}, 1, 0.01);
        const double reported = vt_panel_backward(
            &s->head, layout->panel_count - 1, &step,
            VT_POOL_ALLOCATE(&s->pool, vt_panel_get_workspace_size(ROWS), vt_units));
        cr_assert_lt(fabs(reported / squared_norm - 1), 1e-4);
        for (size_t row = 0; row < PANEL_ROWS; row++)
            for (size_t u = 0; u < ACTIVE_UNITS; u++) {
                const double change = *get_weight(s, 2, row, VT_PANEL_UNITS + u) - before[row][u];
                const double gradient = weight_gradients[row][u];
                const double expected =
                    use_sgd ? -0.01 * (gradient + 0.5 * before[row][u]) : -copysign(0.01, gradient);
                cr_assert(fabs(gradient) < 1e-4 ||
                          fabs(change - expected) < (use_sgd ? 1e-6 : 1e-4));
            }
        release_fixture(s);
    }
}

/* Returns the median validation error of regressing an azimuth on its scaled cosine and sine. */
static double train_azimuth_regressor(float cosine_unit, float offset) {
    enum { COUNT = 200 };
    float features[COUNT][2];
    uint32_t categories[COUNT] = {};
    vt_target targets[COUNT];
    for (int i = 0; i < COUNT; i++) {
        targets[i] = (vt_target){{1.8 * i}};
        features[i][0] = cosine_unit * (cosf(0.0314159F * (float)i) + offset);
        features[i][1] = sinf(0.0314159F * (float)i);
    }
    vt_head_shape shape = {
        vt_coding_create_published(VT_S1), {VT_S1, VT_MAP_FLAT, VT_CRITERION_CHORD}, 2, 64, 1};
    shape.coding.branch_count = 1;
    vt_head head = vt_head_create(&shape);
    const vt_training settings = {.member_count = 1,
                                  .epochs = 40,
                                  .batch_size = 16,
                                  .learning_rate = 0.005,
                                  .validation_fraction = 0.2};
    vt_history history;
    vt_error error;
    cr_assert(vt_head_train(&head, &(vt_samples){COUNT, features[0], categories}, targets,
                            &settings, nullptr, &history, &error));
    cr_assert_eq(history.validation_rows, 40);
    const double median = history.epochs[history.epoch_count - 1].validation.median;
    free(history.epochs);
    vt_head_release(&head);
    return median;
}

Test(head, training_is_invariant_to_feature_units) {
    cr_assert_lt(train_azimuth_regressor(1, 0), 1);
    cr_assert_lt(train_azimuth_regressor(1000, 500), 2);
    cr_assert_lt(train_azimuth_regressor(1e-3F, 0), 2);
}

/* Trains a head of one category on `samples`, for `epochs` epochs of `preset`. */
static vt_head train_preset(vt_head_preset preset, vt_coding coding, vt_map map,
                            size_t hidden_count, size_t epochs, const vt_samples *samples,
                            const vt_target *targets) {
    vt_training settings = vt_preset_get_training(preset, coding.sphere, map);
    settings.epochs = epochs;
    vt_head head = vt_head_create(
        &(vt_head_shape){coding, {coding.sphere, map, settings.criterion}, 3, hidden_count, 1});
    vt_history history;
    vt_error error;
    cr_assert(vt_head_train(&head, samples, targets, &settings, nullptr, &history, &error));
    free(history.epochs);
    return head;
}

Test(head, published_sign_scores_and_magnitudes_share_no_unit_on_s3) {
    const float features[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const vt_target targets[] = {{{0.6, 0.8, 0, 0}}, {{0.6, 0, -0.8, 0}}, {{0.8, 0, 0, -0.6}}};
    vt_head head =
        train_preset(VT_PRESET_PAPER, vt_coding_create_published(VT_S3), VT_MAP_SQRT_SOFTMAX, 300,
                     20, &(vt_samples){3, features, (uint32_t[3]){}}, targets);
    float weights[12][300];
    vt_head_copy_rows(&head, head.layout.output_weight_row, head.layout.output_bias_row, weights[0],
                      false);
    for (size_t output = 0; output < 12; output++)
        for (size_t unit = 0; unit < 300; unit++)
            cr_assert_eq(fabsf(weights[output][unit]) > 1e-12F, (output < 4) == (unit < 150));
    vt_head_release(&head);
}

Test(head, published_baselines_have_no_angle_offset) {
    const float features[] = {1, 0, 0, 0, 1, 0};
    const vt_target targets[] = {{{0.6, 0, -0.8}}, {{0, 0.6, -0.8}}};
    const double expected[][2] = {{cos(0.6 * M_PI / 180), sin(0.6 * M_PI / 180)}, {0, -0.8}};
    for (vt_sphere sphere = VT_S1; sphere <= VT_S2; sphere++) {
        vt_head head =
            train_preset(VT_PRESET_PAPER, vt_coding_create_published(sphere), VT_MAP_DIRECT, 8, 1,
                         &(vt_samples){2, features, (uint32_t[2]){}}, targets);
        const vt_sphere_point point = vt_head_encode(&head, 0, &targets[0]);
        for (size_t i = 0; i < 2; i++)
            cr_assert_lt(fabs(point.components[i] - expected[sphere][i]), 1e-12);
        vt_head_release(&head);
    }
}

/* Odd rows have azimuths with 10 times the noise of even rows, which the third feature reveals. */
Test(head, rotation_sd_covers_new_rows_at_each_noise_level) {
    enum { COUNT = 1500, TOTAL = 2 * COUNT };
    static float features[TOTAL][3];
    static uint32_t categories[TOTAL];
    static vt_target targets[TOTAL];
    static vt_outputs outputs[COUNT];
    size_t test_indices[COUNT];
    vt_random random = vt_random_seeded(2, 0);
    for (size_t i = 0; i < TOTAL; i++) {
        const double angle = 2 * M_PI * vt_random_uniform(&random);
        features[i][0] = (float)cos(angle);
        features[i][1] = (float)sin(angle);
        features[i][2] = (float)(i % 2);
        targets[i] =
            (vt_target){{angle * 180 / M_PI + (i % 2 ? 20 : 2) * vt_random_normal(&random)}};
        test_indices[i % COUNT] = i;
    }
    vt_coding coding = vt_coding_create_published(VT_S1);
    coding.branch_count = 1;
    vt_head head = train_preset(VT_PRESET_DEFAULT, coding, VT_MAP_FLAT, 256, 40,
                                &(vt_samples){COUNT, features[0], categories}, targets);
    cr_assert(head.calibrated);
    const vt_inputs inputs =
        vt_inputs_prepare(&head, &(vt_samples){TOTAL, features[0], categories}, &head.pool);
    vt_predictor predictor = vt_predictor_create(&head, &inputs, &head.pool);
    predictor.member_count = head.member_count;
    vt_predictor_run(&predictor, test_indices, COUNT, outputs);
    double coverages[2] = {};
    for (size_t i = 0; i < COUNT; i++)
        if (vt_head_compute_error(&head, &outputs[i], &targets[COUNT + i]) <
            1.5 * vt_head_predict_sd(&head, 0, &outputs[i]))
            coverages[i % 2] += 2.0 / COUNT;
    for (size_t level = 0; level < 2; level++)
        cr_assert(coverages[level] > 0.82 && coverages[level] < 0.97, "%g", coverages[level]);
    vt_head_release(&head);
}
