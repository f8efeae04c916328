/* A replicate is kept as its deviation from the estimate. Sequences and blocks may be few, and then
 * a percentile interval is too narrow; their deviations get Bessel's correction, and their bounds
 * the ratio of Student's quantile to the normal one. */
#include "metrics/intervals.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"
#include "vantage/random.h"

/* Above this, Student's quantile is the normal one to 0.5% at 95%. */
static constexpr size_t MAX_DEGREES_OF_FREEDOM = 256;

typedef struct {
    vt_summary *summary;
    const vt_scores *scores;
    const vt_statistics *statistics;
    const vt_bootstrap *bootstrap;
    size_t estimator_count;    /* methods x statistics */
    double *run_samples;       /* runs x statistics x replicates */
    double *deviations, *mean; /* estimator_count x replicates */
    double *scratch;           /* replicates */
} resampler;

/* P(|T| < t), by Abramowitz and Stegun's finite series 26.7.3 and 26.7.4. */
static double compute_student_coverage(double t, size_t degrees_of_freedom) {
    if (degrees_of_freedom == 0)
        return erf(t / M_SQRT2);
    const double angle = atan(t / sqrt((double)degrees_of_freedom));
    const double cosine = cos(angle);
    const size_t parity = degrees_of_freedom % 2;
    double sum = 0;
    double term = parity ? cosine : 1;
    for (size_t power = parity; power + 2 <= degrees_of_freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return parity ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

double vt_compute_student_quantile(double coverage, size_t degrees_of_freedom) {
    double bounds[2] = {0, M_PI_2}; /* of atan(t) */
    for (int iteration = 0; iteration < 40; iteration++) {
        const double middle = (bounds[0] + bounds[1]) / 2;
        bounds[compute_student_coverage(tan(middle), degrees_of_freedom) > coverage] = middle;
    }
    return tan(bounds[0]);
}

/* Returns 0 for units whose count needs no correction. */
static size_t count_degrees_of_freedom(const vt_units *units) {
    return units->kind == VT_UNIT_SEQUENCE || units->kind == VT_UNIT_BLOCK ? units->count - 1 : 0;
}

static double compute_deviation_scale(const vt_units *units) {
    const size_t degrees_of_freedom = count_degrees_of_freedom(units);
    return degrees_of_freedom ? sqrt((double)units->count / (double)degrees_of_freedom) : 1;
}

static double compute_widening(const vt_bootstrap *bootstrap, size_t degrees_of_freedom) {
    const double coverage = bootstrap->confidence / 100;
    if (degrees_of_freedom == 0 || degrees_of_freedom > MAX_DEGREES_OF_FREEDOM)
        return 1;
    return vt_compute_student_quantile(coverage, degrees_of_freedom) /
           vt_compute_student_quantile(coverage, 0);
}

static void set_bounds(const resampler *self, size_t set, const double *deviations,
                       size_t degrees_of_freedom) {
    const size_t replicates = self->bootstrap->replicates;
    const size_t method_count = self->summary->method_count;
    const double tail = (100 - self->bootstrap->confidence) / 200;
    const double widening = compute_widening(self->bootstrap, degrees_of_freedom);
    for (size_t entry = 0; entry < self->summary->entry_count; entry++) {
        vt_estimate *estimate = vt_summary_get_estimate(self->summary, set, entry);
        const bool is_difference = entry >= method_count;
        const size_t method = is_difference ? entry - method_count + 1 : entry;
        for (size_t k = 0; k < self->statistics->count; k++) {
            const double *own = deviations + (method * self->statistics->count + k) * replicates;
            size_t count = 0;
            for (size_t r = 0; r < replicates; r++) {
                self->scratch[count] =
                    own[r] - (is_difference ? deviations[k * replicates + r] : 0);
                count += isnan(self->scratch[count]) == 0;
            }
            if (count == 0)
                continue;
            const double max = self->statistics->items[k].is_percentage ? 100 : INFINITY;
            const double value = estimate->values[k];
            estimate->low[k] =
                fmax(is_difference ? -max : 0,
                     value + widening * vt_compute_quantile(self->scratch, count, tail));
            estimate->high[k] =
                fmin(max, value + widening * vt_compute_quantile(self->scratch, count, 1 - tail));
        }
    }
}

static double get_point_estimate(const resampler *self, size_t set, size_t estimator) {
    const size_t k = estimator % self->statistics->count;
    return self->statistics->items[k].kind == VT_MAXIMUM
               ? NAN
               : vt_summary_get_estimate(self->summary, set, estimator / self->statistics->count)
                     ->values[k];
}

/* Fills self->deviations, with the runs of a method averaged, and sets the bounds of `set`. A
 * unit's removal changes a mean over pairs twice as much as it changes the mean over rows. */
static void resample_set(const resampler *self, size_t set, const vt_score_group *group,
                         const vt_units *units, uint64_t stream) {
    const size_t replicates = self->bootstrap->replicates;
    const size_t statistic_count = self->statistics->count;
    vt_bootstrap_group(self->scores, group, units, self->statistics, self->bootstrap, stream,
                       self->run_samples);
    memset(self->deviations, 0, self->estimator_count * replicates * sizeof(double));
    for (size_t i = 0; i < self->scores->run_count * statistic_count; i++) {
        const size_t method = vt_scores_get_method(self->scores, i / statistic_count);
        const size_t estimator = method * statistic_count + i % statistic_count;
        const double estimate = get_point_estimate(self, set, estimator);
        const double scale = compute_deviation_scale(units) *
                             (self->statistics->items[i % statistic_count].is_pairwise ? 2 : 1) /
                             (double)self->summary->run_counts[method];
        for (size_t r = 0; r < replicates; r++)
            self->deviations[estimator * replicates + r] +=
                scale * (self->run_samples[i * replicates + r] - estimate);
    }
    set_bounds(self, set, self->deviations, count_degrees_of_freedom(units));
}

/* Sums the groups' deviations in self->mean, and returns their total degrees of freedom. */
static size_t resample_within_groups(const resampler *self, const size_t *groups, size_t count) {
    size_t degrees_of_freedom = 0;
    for (size_t i = 0; i < count; i++) {
        const vt_score_group *group = &self->scores->groups[groups[i]];
        [[gnu::cleanup(vt_units_free)]] vt_units units = vt_find_units(self->scores, group);
        if (units.count < 2)
            continue;
        resample_set(self, groups[i], group, &units, groups[i] + 1);
        for (size_t at = 0; at < self->estimator_count * self->bootstrap->replicates; at++)
            self->mean[at] += self->deviations[at];
        degrees_of_freedom +=
            count_degrees_of_freedom(&units) ? units.count - 1 : MAX_DEGREES_OF_FREEDOM + 1;
        vt_progress_report(self->bootstrap->progress, "resampling",
                           (double)(i + 1) / (double)count);
    }
    return degrees_of_freedom;
}

/* Replaces self->mean with sums of deviations of whole groups, which are the `units`. */
static void resample_groups(const resampler *self, const size_t *groups, const vt_units *units) {
    const size_t replicates = self->bootstrap->replicates;
    VT_AUTO_FREE double *deviations = vt_allocate(units->count, sizeof *deviations);
    for (size_t estimator = 0; estimator < self->estimator_count; estimator++) {
        const double mean = get_point_estimate(self, self->scores->group_count, estimator);
        for (size_t i = 0; i < units->count; i++)
            deviations[i] = compute_deviation_scale(units) *
                            (get_point_estimate(self, groups[i], estimator) - mean);
        vt_random random = vt_random_seeded(self->bootstrap->seed, UINT64_MAX);
        for (size_t r = 0; r < replicates; r++) {
            double sum = 0;
            for (size_t i = 0; i < units->count; i++)
                sum += deviations[vt_random_below(&random, units->count)];
            self->mean[estimator * replicates + r] = sum;
        }
    }
}

/* Whether each of the `count` groups that are not empty is exactly one of the pooled `units`. */
static bool are_groups_units(const vt_scores *scores, const vt_units *units, size_t count) {
    bool matches = count == units->count && units->kind != VT_UNIT_BLOCK;
    for (size_t group = 0, row = 0; matches && units->indices && group < scores->group_count;
         group++) {
        const vt_score_group *item = &scores->groups[group];
        const size_t first = row;
        const size_t size =
            vt_spans_count_errors(vt_scores_get_spans(scores, 0, item), item->span_count);
        for (; row < first + size; row++)
            matches = matches && units->indices[row] == units->indices[first];
    }
    return matches;
}

static void compute_group_intervals(const resampler *self, const vt_units *pooled_units) {
    const vt_scores *scores = self->scores;
    VT_AUTO_FREE size_t *nonempty_groups = vt_allocate(scores->group_count, sizeof(size_t));
    size_t count = 0;
    for (size_t group = 0; group < scores->group_count; group++)
        if (vt_summary_get_estimate(self->summary, group, 0)->n > 0)
            nonempty_groups[count++] = group;
    size_t degrees_of_freedom = resample_within_groups(self, nonempty_groups, count);
    if (are_groups_units(scores, pooled_units, count)) {
        resample_groups(self, nonempty_groups, pooled_units);
        degrees_of_freedom = count_degrees_of_freedom(pooled_units);
    } else if (degrees_of_freedom == 0) {
        return;
    }
    for (size_t at = 0; at < self->estimator_count * self->bootstrap->replicates; at++)
        self->mean[at] /= (double)count;
    if (!scores->has_shared_frames)
        set_bounds(self, scores->group_count, self->mean, degrees_of_freedom);
}

void vt_summary_add_intervals(vt_summary *summary, const vt_scores *scores,
                              const vt_statistics *statistics, const vt_bootstrap *bootstrap) {
    for (size_t i = 0; i < summary->set_count * summary->entry_count; i++) {
        vt_estimate *estimate = &summary->estimates[i];
        estimate->low = VT_POOL_ALLOCATE(&summary->pool, 2 * statistics->count, double);
        estimate->high = estimate->low + statistics->count;
        for (size_t k = 0; k < statistics->count; k++)
            estimate->low[k] = estimate->high[k] = NAN;
    }
    if (summary->units.count < 2)
        return;
    VT_AUTO_POOL vt_pool pool = {};
    const size_t replicates = bootstrap->replicates;
    const size_t estimator_count = summary->method_count * statistics->count;
    const resampler self = {
        summary,
        scores,
        statistics,
        bootstrap,
        estimator_count,
        VT_POOL_ALLOCATE(&pool, scores->run_count * statistics->count * replicates, double),
        VT_POOL_ALLOCATE(&pool, estimator_count * replicates, double),
        VT_POOL_ALLOCATE(&pool, estimator_count * replicates, double),
        VT_POOL_ALLOCATE(&pool, replicates, double)};
    if (summary->set_count > 1)
        compute_group_intervals(&self, &summary->units);
    const vt_score_group pooled_group = vt_scores_get_pooled_group(scores);
    resample_set(&self, summary->set_count - 1, &pooled_group, &summary->units, 0);
    /* Groups that share frames are not independent, so their mean varies as the pooled rows do. */
    if (scores->has_shared_frames)
        set_bounds(&self, scores->group_count, self.deviations,
                   count_degrees_of_freedom(&summary->units));
}
