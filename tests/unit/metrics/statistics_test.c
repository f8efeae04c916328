#include "metrics/intervals.h"
#include "metrics/quantile.h"
#include "metrics/signed_rank.h"
#include "metrics/summary.h"
#include "vantage/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

static const vt_statistics MEAN_AND_MEDIAN = {
    {{.name = "mean", .kind = VT_MEAN}, {.name = "median", .kind = VT_MEDIAN}}, 2};

Test(statistics, quantiles_are_those_of_the_sorted_values) {
    vt_random random = vt_random_seeded(1, 0);
    for (int trial = 0; trial < 60; trial++) {
        const size_t count = 1 + vt_random_below(&random, trial % 2 ? 5000 : 12);
        double *values = vt_allocate(count, sizeof *values);
        for (size_t i = 0; i < count; i++) {
            /* Ties, values on the bins' edges, and values beyond the first and last bins. */
            const double draw = vt_random_normal(&random);
            values[i] = trial % 3 == 0 ? round(fabs(draw)) : exp(draw * (trial % 3 == 1 ? 1 : 30));
        }
        const vt_error_span spans[] = {{values, count / 3, 0},
                                       {values + count / 3, count - count / 3, 0}};
        uint32_t *order = vt_argsort(values, count);
        const double fraction = (double[]){0.5, 0.5, 0, 1, 0.025}[trial % 5];
        const double position = fraction * (double)(count - 1);
        const double low = values[order[(size_t)position]];
        const double expected =
            low + fmod(position, 1) * (values[order[(size_t)ceil(position)]] - low);
        cr_assert_leq(fabs(vt_spans_compute_quantile(spans, 2, 0, fraction) - expected),
                      1e-15 * expected);
        cr_assert_leq(fabs(vt_compute_quantile(values, count, fraction) - expected),
                      1e-15 * expected);
        free(order);
        free(values);
    }
}

Test(statistics, exact_p_value_matches_sign_enumeration) {
    enum { COUNT = 9 };
    const double differences[COUNT + 1] = {1, 1, -1, 2, 3, 3, -4, 5, 6, 0};
    const double ranks[COUNT] = {2, 2, 2, 4, 5.5, 5.5, 7, 8, 9};
    const double observed = 45 - 2 * (2 + 7);
    double as_extreme = 0;
    for (unsigned signs = 0; signs < 1U << COUNT; signs++) {
        double sum = 0;
        for (unsigned i = 0; i < COUNT; i++)
            sum += signs >> i & 1U ? ranks[i] : -ranks[i];
        as_extreme += fabs(sum) >= observed;
    }
    cr_assert_float_eq(vt_run_signed_rank_test(differences, COUNT + 1).p, as_extreme / 512, 1e-15);
    cr_assert_eq(vt_run_signed_rank_test((double[]){0, 1e-12}, 2).p, 1);
}

/* Errors are exponential, with mean 1 and median ln 2, and both methods are alike. */
Test(statistics, coverage_and_type_i_error_match_nominal_levels) {
    enum { ROWS = 150, TRIALS = 200 };
    vt_random random = vt_random_seeded(2, 0);
    int covered[3] = {};
    int rejected = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double errors[2][ROWS];
        for (int i = 0; i < 2 * ROWS; i++)
            errors[i % 2][i / 2] = -log(1 - vt_random_uniform(&random));
        const vt_row_errors methods[] = {{.series = {errors[0]}}, {.series = {errors[1]}}};
        vt_scores scores = vt_scores_arrange(&(vt_error_table){ROWS, 2, 1, 1, .runs = methods});
        vt_summary summary = vt_summarise(&scores, &MEAN_AND_MEDIAN, false,
                                          &(vt_bootstrap){200, 90, (uint64_t)trial, nullptr});
        const vt_estimate *first = vt_summary_get_estimate(&summary, 0, 0);
        const vt_estimate *change = vt_summary_get_estimate(&summary, 0, 2);
        covered[0] += first->low[0] < 1 && 1 < first->high[0];
        covered[1] += first->low[1] < M_LN2 && M_LN2 < first->high[1];
        covered[2] += change->low[0] < 0 && 0 < change->high[0];
        rejected += change->p < 0.1;
        vt_summary_free(&summary);
        vt_scores_free(&scores);
    }
    for (int k = 0; k < 3; k++)
        cr_assert(covered[k] > 0.82 * TRIALS && covered[k] < 0.96 * TRIALS, "%d", covered[k]);
    cr_assert(rejected > 0.04 * TRIALS && rejected < 0.17 * TRIALS, "%d", rejected);
}

Test(statistics, more_pixels_of_the_same_images_do_not_narrow_an_interval) {
    enum { IMAGES = 11, PIXELS = 500 };
    static double errors[IMAGES][PIXELS];
    double widths[2][2];
    for (int many = 0; many < 2; many++) {
        vt_scores scores = vt_scores_create(1, 1, 1, IMAGES);
        scores.has_images = true;
        scores.groups[0] = vt_scores_get_pooled_group(&scores);
        for (int image = 0; image < IMAGES; image++) {
            for (int pixel = 0; pixel < PIXELS; pixel++)
                errors[image][pixel] = image + 1;
            scores.spans[image] = (vt_error_span){errors[image], many ? PIXELS : 1, 0};
        }
        vt_summary summary =
            vt_summarise(&scores, &MEAN_AND_MEDIAN, false, &(vt_bootstrap){500, 95, 0, nullptr});
        for (int k = 0; k < 2; k++)
            widths[many][k] = summary.estimates->high[k] - summary.estimates->low[k];
        vt_summary_free(&summary);
        vt_scores_free(&scores);
    }
    for (int k = 0; k < 2; k++)
        cr_assert(widths[0][k] > 3 && fabs(widths[1][k] - widths[0][k]) < 1e-9);
}

Test(statistics, student_quantiles_match_the_tables) {
    const double expected[] = {1.959964, 12.706205, 4.302653, 3.182446, 2.776445, 2.570582};
    for (size_t degrees = 0; degrees < VT_COUNT(expected); degrees++)
        cr_assert_float_eq(vt_compute_student_quantile(0.95, degrees), expected[degrees], 1e-5);
}

/* Errors are 10 plus a stationary normal process: autoregressive, or an offset for each sequence.
 * Returns the lower of the coverages of the mean and the median, at 90%. */
static double measure_coverage(double correlation, size_t sequence_count) {
    enum { ROWS = 1500, TRIALS = 150 };
    vt_random random = vt_random_seeded(3, 0);
    int covered[2] = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        double errors[ROWS];
        uint32_t sequences[ROWS];
        double state = vt_random_normal(&random);
        for (size_t i = 0; i < ROWS; i++) {
            sequences[i] = (uint32_t)(i * sequence_count / ROWS);
            const double memory = i > 0 && sequences[i] != sequences[i - 1] ? 0 : correlation;
            state = memory * state + sqrt(1 - memory * memory) * vt_random_normal(&random);
            errors[i] = 10 + state + 0.5 * vt_random_normal(&random);
        }
        vt_scores scores =
            vt_scores_arrange(&(vt_error_table){ROWS, 1, 1, 1, &(vt_row_errors){.series = {errors}},
                                                .sequences = sequence_count ? sequences : nullptr});
        vt_summary summary = vt_summarise(&scores, &MEAN_AND_MEDIAN, false,
                                          &(vt_bootstrap){120, 90, (uint64_t)trial, nullptr});
        for (int k = 0; k < 2; k++)
            covered[k] += summary.estimates->low[k] < 10 && 10 < summary.estimates->high[k];
        vt_summary_free(&summary);
        vt_scores_free(&scores);
    }
    cr_assert_lt(covered[0], 0.97 * TRIALS);
    return fmin(covered[0], covered[1]) / TRIALS;
}

Test(statistics, coverage_holds_for_buckets_blocks_and_few_sequences) {
    cr_assert_gt(measure_coverage(0, 0), 0.82);
    cr_assert_gt(measure_coverage(0.95, 0), 0.82);
    cr_assert_gt(measure_coverage(1, 5), 0.82);
}
