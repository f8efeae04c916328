#include "nrsfm/sequence/solve.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"
#include "nrsfm/em/lift.h"
#include "nrsfm/sequence/order.h"
#include "nrsfm/sequence/parameters.h"
#include "nrsfm/sequence/schedule.h"
#include "nrsfm/sequence/summary.h"
#include "nrsfm/sequence/swaps.h"

/* Copies the views, in the order of their frames if `is_temporal`, and undoes left/right swaps.
 * Returns false if two rows have the same frame, or one has none. */
static bool copy_frames(vt_views *copy, const vt_observations *observations, const vt_views *views,
                        bool is_temporal) {
    const size_t count = views->images;
    VT_AUTO_POOL vt_pool pool = {};
    double *times = VT_POOL_ALLOCATE(&pool, count, double);
    size_t *rows = VT_POOL_ALLOCATE(&pool, count, size_t);
    for (size_t f = 0; f < count; f++)
        times[f] = is_temporal ? fmin(observations->frames[views->rows[f]], INFINITY) : (double)f;
    VT_AUTO_FREE uint32_t *order = vt_argsort(times, count);
    for (size_t f = 0; f < count; f++)
        rows[f] = views->rows[order[f]];
    vt_views_gather_rows(copy, observations, count, rows);
    copy->frames = observations->frames;
    copy->mirror = views->mirror;
    bool is_rising = is_temporal;
    for (size_t f = 0; is_rising && f < count; f++) {
        times[f] = observations->frames[rows[f]];
        is_rising = isfinite(times[f]) && (f == 0 || times[f] > times[f - 1]);
    }
    if (is_rising && vt_rows_are_frames(copy))
        vt_correct_swaps(copy, times);
    copy->mirror = nullptr;
    return is_rising;
}

static double compute_hidden_fraction(const vt_views *views) {
    return 1 - vt_count_mean_visible_points(views) / (double)views->points;
}

/* A point with too few observations is determined only by its mirror partner, which this engine
 * ignores. */
static bool is_every_point_observed(const vt_views *views) {
    for (size_t p = 0; p < views->points; p++) {
        size_t observation_count = 0;
        for (size_t f = 0; f < views->images; f++)
            observation_count += views->weight[f * views->points + p] > 0;
        if (observation_count < VT_SEQ_MIN_POINT_OBSERVATIONS)
            return false;
    }
    return true;
}

static bool is_one_body(const vt_body *body, const vt_views *views) {
    if (body->noise > VT_SEQ_ANNOTATION_NOISE_SD &&
        compute_hidden_fraction(views) > VT_SEQ_ANNOTATION_HIDDEN_FRACTION)
        return false;
    return body->noise < VT_SEQ_LOW_NOISE_SD || views->points >= VT_SEQ_MIN_NOISY_POINTS;
}

/* Writes the full aligned shapes; the model holds only their principal components. */
static void report_shapes(const vt_clip *clip, const vt_views *views, double model_scale,
                          vt_reconstruction *result) {
    const size_t points = clip->points;
    for (size_t f = 0; f < clip->frames; f++)
        for (size_t i = 0; i < 3 * points; i++)
            result->shapes[views->rows[f] * 3 * points + i] =
                model_scale * vt_clip_get_aligned(clip, f)[i % 3 * points + i / 3];
}

static void add_notes(const vt_body *body, size_t bases, bool is_truncated,
                      vt_reconstruction *result) {
    vt_reconstruction_note(result, "one deforming body of no symmetry, %s, by the sequence engine",
                           body->is_temporal ? "in consecutive frames" : "fitted in no order");
    if (is_truncated)
        vt_reconstruction_note(result, "its shapes have %zu deformation bases", bases);
    if (body->outlier_count)
        vt_reconstruction_note(result, "outliers excluded from the fit: %zu", body->outlier_count);
}

vt_sequence_outcome vt_sequence_solve(const vt_observations *observations, const vt_views *views,
                                      bool is_temporal, const vt_solver_settings *settings,
                                      vt_reconstruction *result, vt_em_model *model) {
    const size_t max_frames =
        vt_max_size(VT_SEQ_MAX_POSITIONS / views->points, VT_SEQ_MAX_DENSE_FRAMES);
    if (views->images < VT_SEQ_MIN_FRAMES || views->images > max_frames || settings->bases == 0 ||
        !(is_temporal || (views->images <= VT_SEQ_MAX_UNORDERED_ROWS &&
                          compute_hidden_fraction(views) < VT_SEQ_MAX_UNORDERED_HIDDEN_FRACTION)))
        return VT_SEQUENCE_UNSOLVED;
    const bool is_truncated = settings->bases != VT_BASES_AUTO;
    vt_views frames;
    vt_body body = {};
    is_temporal = copy_frames(&frames, observations, views, is_temporal);
    vt_sequence_outcome outcome = VT_SEQUENCE_UNSOLVED;
    if (is_every_point_observed(&frames) && vt_body_prepare(&body, &frames, is_temporal) &&
        (is_temporal || is_one_body(&body, &frames)))
        outcome = vt_body_fit(&body, is_truncated, settings);
    if (outcome != VT_SEQUENCE_UNSOLVED) {
        vt_em_fit fit;
        double model_scale = 1;
        vt_body_summarise(&body, &frames, settings->bases, &fit, &model_scale);
        vt_em_model_copy(model, &fit.model);
        vt_em_write_results(&fit, &frames, result);
        if (!is_truncated)
            report_shapes(&body.clip, &frames, model_scale, result);
        add_notes(&body, model->bases, is_truncated, result);
        vt_em_fit_release(&fit);
    }
    vt_clip_release(&body.clip);
    vt_views_release(&frames);
    return outcome;
}
