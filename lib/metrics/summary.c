#include "metrics/summary.h"

#include "core/cleanup.h"
#include "metrics/intervals.h"
#include "metrics/quantile.h"
#include "metrics/signed_rank.h"

#include <math.h>
#include <stdlib.h>

static constexpr size_t MIN_PARALLEL_LENGTH = 1 << 16;

typedef struct {
    const vt_scores *scores;
    const vt_statistics *statistics;
    vt_accumulator *accumulators; /* runs x spans x statistics */
    double *run_values;           /* sets x runs x statistics */
    bool threaded;
    vt_summary summary;
} summary_builder;

static void accumulate_spans(summary_builder *self) {
    const size_t spans = self->scores->run_count * self->scores->span_count;
    const size_t count = self->statistics->count;
    self->accumulators = vt_allocate(spans * count, sizeof *self->accumulators);
#pragma omp parallel for schedule(dynamic) if (self->threaded)
    for (size_t span = 0; span < spans; span++)
        for (size_t k = 0; k < count; k++)
            self->accumulators[span * count + k] =
                vt_statistic_accumulate(&self->statistics->items[k], &self->scores->spans[span]);
}

static double *get_run_values(const summary_builder *self, size_t set, size_t run) {
    return self->run_values + (set * self->scores->run_count + run) * self->statistics->count;
}

static void estimate_group(const summary_builder *self, const vt_score_group *group, size_t set) {
    const size_t count = self->statistics->count;
    for (size_t run = 0; run < self->scores->run_count; run++) {
        const vt_error_span *spans = vt_scores_get_spans(self->scores, run, group);
        const vt_accumulator *accumulators =
            self->accumulators + (size_t)(spans - self->scores->spans) * count;
        vt_summary_get_estimate(&self->summary, set, vt_scores_get_method(self->scores, run))->n =
            vt_spans_count_errors(spans, group->span_count);
        for (size_t k = 0; k < count; k++) {
            const vt_statistic *statistic = &self->statistics->items[k];
            vt_accumulator accumulator = {
                .total = vt_statistic_compute_end_term(statistic, spans, group->span_count)};
            for (size_t span = 0; span < group->span_count; span++)
                accumulator =
                    vt_statistic_merge(statistic, accumulator, accumulators[span * count + k]);
            get_run_values(self, set, run)[k] =
                statistic->kind == VT_MEDIAN
                    ? vt_spans_compute_quantile(spans, group->span_count, statistic->series, 0.5)
                    : vt_statistic_finalise(statistic, accumulator);
        }
    }
}

static void average_groups(const summary_builder *self, size_t run) {
    const size_t group_count = self->scores->group_count;
    double *mean = get_run_values(self, group_count, run);
    size_t nonempty_count = 0;
    size_t row_count = 0;
    for (size_t group = 0; group < group_count; group++) {
        const size_t n = vt_summary_get_estimate(&self->summary, group, 0)->n;
        row_count += n;
        nonempty_count += n > 0;
        for (size_t k = 0; n > 0 && k < self->statistics->count; k++)
            mean[k] += get_run_values(self, group, run)[k];
    }
    vt_summary_get_estimate(&self->summary, group_count, vt_scores_get_method(self->scores, run))
        ->n = row_count;
    for (size_t k = 0; k < self->statistics->count; k++)
        mean[k] = nonempty_count ? mean[k] / (double)nonempty_count : NAN;
}

/* Sets each method's mean and sample standard deviation over its runs. */
static void average_runs(const summary_builder *self, size_t set, size_t k) {
    const vt_summary *summary = &self->summary;
    vt_estimate *estimates = vt_summary_get_estimate(summary, set, 0);
    for (size_t run = 0; run < self->scores->run_count; run++)
        estimates[vt_scores_get_method(self->scores, run)].values[k] +=
            get_run_values(self, set, run)[k];
    for (size_t method = 0; method < summary->method_count; method++)
        estimates[method].values[k] /= (double)summary->run_counts[method];
    for (size_t run = 0; run < self->scores->run_count; run++) {
        vt_estimate *estimate = &estimates[vt_scores_get_method(self->scores, run)];
        estimate->sd[k] += pow(get_run_values(self, set, run)[k] - estimate->values[k], 2);
    }
    for (size_t entry = 0; entry < summary->entry_count; entry++) {
        const size_t run_count = entry < summary->method_count ? summary->run_counts[entry] : 0;
        double *sd = &estimates[entry].sd[k];
        *sd = run_count > 1 ? sqrt(*sd / (double)(run_count - 1)) : NAN;
    }
}

static void count_missing_and_excluded(const summary_builder *self, size_t run, size_t group_sets) {
    const vt_scores *scores = self->scores;
    for (size_t set = 0; set < self->summary.set_count; set++) {
        vt_estimate *estimate =
            vt_summary_get_estimate(&self->summary, set, vt_scores_get_method(scores, run));
        const size_t end = set < group_sets ? set + 1 : scores->group_count;
        estimate->excluded = 0;
        for (size_t group = set < group_sets ? set : 0; group < end; group++) {
            estimate->missing += scores->missing[run * scores->group_count + group];
            estimate->excluded += scores->groups[group].excluded;
        }
    }
}

/* Adds `factor` times each error to its unit's total. Over both methods the weights count rows. */
static void add_unit_errors(const vt_error_span *spans, size_t span_count, const vt_units *units,
                            double factor, vt_accumulator *sums) {
    size_t row = 0;
    size_t image = 0;
    for (const vt_error_span *span = spans; span < spans + span_count; span++) {
        for (size_t i = 0; i < span->count; i++, row++) {
            vt_accumulator *sum = &sums[units->indices ? units->indices[row] : image];
            sum->total += factor * span->values[i];
            sum->weight += fabs(factor) / 2;
        }
        image += span->count > 0;
    }
}

/* Pairs each unit's mean main error under `method` and under the first method. */
static vt_signed_rank test_group(const summary_builder *self, const vt_score_group *group,
                                 const vt_units *units, size_t method) {
    const vt_scores *scores = self->scores;
    VT_AUTO_FREE vt_accumulator *sums = vt_allocate(units->count, sizeof *sums);
    for (size_t run = 0; run < scores->run_count; run++) {
        const size_t owner = vt_scores_get_method(scores, run);
        if (owner == 0 || owner == method)
            add_unit_errors(vt_scores_get_spans(scores, run, group), group->span_count, units,
                            (owner == 0 ? -1 : 1) / (double)self->summary.run_counts[owner], sums);
    }
    VT_AUTO_FREE double *differences = vt_resize(nullptr, units->count, sizeof *differences);
    for (size_t unit = 0; unit < units->count; unit++) /* two infinite errors are a tie */
        differences[unit] = isnan(sums[unit].total) ? 0 : sums[unit].total / sums[unit].weight;
    return vt_run_signed_rank_test(differences, units->count);
}

static vt_estimate *get_difference(const vt_summary *summary, size_t set, size_t method) {
    return vt_summary_get_estimate(summary, set, summary->method_count + method - 1);
}

/* For "mean", the groups' rank sums are added with each group weighing the same. That needs
 * independent groups: where they share frames or are whole sequences, it is the test of "all". */
static void test_differences(const summary_builder *self, size_t group_sets) {
    const vt_summary *summary = &self->summary;
    VT_AUTO_FREE vt_signed_rank *pooled = vt_allocate(summary->method_count, sizeof *pooled);
    bool are_independent = !self->scores->has_shared_frames;
    for (size_t set = 0; set < group_sets; set++) {
        const vt_score_group *group = &self->scores->groups[set];
        [[gnu::cleanup(vt_units_free)]] vt_units units = vt_find_units(self->scores, group);
        are_independent &= units.kind != VT_UNIT_BLOCK || summary->units.kind != VT_UNIT_SEQUENCE;
        for (size_t method = 1; units.count > 0 && method < summary->method_count; method++) {
            const vt_signed_rank test = test_group(self, group, &units, method);
            pooled[method].sum += test.sum / (double)units.count;
            pooled[method].variance += test.variance / pow((double)units.count, 2);
            get_difference(summary, set, method)->p = test.p;
        }
    }
    const vt_score_group pooled_group = vt_scores_get_pooled_group(self->scores);
    for (size_t method = 1; summary->units.count > 0 && method < summary->method_count; method++) {
        const double p = test_group(self, &pooled_group, &summary->units, method).p;
        get_difference(summary, summary->set_count - 1, method)->p = p;
        if (group_sets > 0)
            get_difference(summary, group_sets, method)->p =
                are_independent
                    ? vt_compute_normal_p_value(pooled[method].sum, pooled[method].variance)
                    : p;
    }
}

static void subtract_first_method(const summary_builder *self, size_t set) {
    const vt_estimate *first = vt_summary_get_estimate(&self->summary, set, 0);
    for (size_t method = 1; method < self->summary.method_count; method++) {
        vt_estimate *difference = get_difference(&self->summary, set, method);
        difference->n = first->n;
        for (size_t k = 0; k < self->statistics->count; k++)
            difference->values[k] = first[method].values[k] - first->values[k];
    }
}

static vt_summary create_summary(const vt_scores *scores, size_t statistic_count, bool grouped) {
    vt_summary summary = {.set_count = grouped ? scores->group_count + 2 : 1};
    summary.run_counts = VT_POOL_ALLOCATE(&summary.pool, scores->run_count, size_t);
    for (size_t run = 0; run < scores->run_count; run++)
        summary.method_count += summary.run_counts[vt_scores_get_method(scores, run)]++ == 0;
    summary.entry_count = 2 * summary.method_count - 1;
    summary.set_names = VT_POOL_ALLOCATE(&summary.pool, summary.set_count, const char *);
    for (size_t set = 0; set + 1 < summary.set_count; set++)
        summary.set_names[set] = set < scores->group_count ? scores->groups[set].name : "mean";
    summary.set_names[summary.set_count - 1] = "all";
    const size_t count = summary.set_count * summary.entry_count;
    summary.estimates = VT_POOL_ALLOCATE(&summary.pool, count, vt_estimate);
    double *values = VT_POOL_ALLOCATE(&summary.pool, 2 * count * statistic_count, double);
    for (size_t i = 0; i < count; i++)
        summary.estimates[i] = (vt_estimate){.values = values + 2 * i * statistic_count,
                                             .sd = values + (2 * i + 1) * statistic_count,
                                             .p = NAN};
    return summary;
}

vt_summary vt_summarise(const vt_scores *scores, const vt_statistics *statistics, bool grouped,
                        const vt_bootstrap *bootstrap) {
    summary_builder self = {.scores = scores,
                            .statistics = statistics,
                            .threaded = vt_spans_count_errors(scores->spans, scores->span_count) >
                                        MIN_PARALLEL_LENGTH,
                            .summary = create_summary(scores, statistics->count, grouped)};
    vt_summary *summary = &self.summary;
    self.run_values =
        vt_allocate(summary->set_count * scores->run_count * statistics->count, sizeof(double));
    accumulate_spans(&self);
    const size_t group_sets = grouped ? scores->group_count : 0;
#pragma omp parallel for schedule(dynamic) if (self.threaded && group_sets > 1)
    for (size_t group = 0; group < group_sets; group++)
        estimate_group(&self, &scores->groups[group], group);
    const vt_score_group pooled_group = vt_scores_get_pooled_group(scores);
    estimate_group(&self, &pooled_group, summary->set_count - 1);
    for (size_t run = 0; run < scores->run_count; run++) {
        count_missing_and_excluded(&self, run, group_sets);
        if (grouped)
            average_groups(&self, run);
    }
    for (size_t set = 0; set < summary->set_count; set++) {
        for (size_t k = 0; k < statistics->count; k++)
            average_runs(&self, set, k);
        subtract_first_method(&self, set);
    }
    if (bootstrap || summary->method_count > 1)
        summary->units = vt_find_units(scores, &pooled_group);
    if (summary->method_count > 1)
        test_differences(&self, group_sets);
    if (bootstrap)
        vt_summary_add_intervals(summary, scores, statistics, bootstrap);
    free(self.accumulators);
    free(self.run_values);
    return self.summary;
}

void vt_summary_free(vt_summary *summary) {
    vt_units_free(&summary->units);
    vt_pool_release(&summary->pool);
    *summary = (vt_summary){};
}
