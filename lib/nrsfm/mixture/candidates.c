#include "nrsfm/mixture/candidates.h"

#include "core/cleanup.h"
#include "nrsfm/mixture/parameters.h"

float vt_compute_rotation_cosine(const vt_candidate *a, const vt_candidate *b) {
    float trace = 0;
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            trace += a->rotation[i][j] * b->rotation[i][j];
    return (trace - 1) / 2;
}

static bool is_duplicate(const vt_candidate *first, const vt_candidate *candidate,
                         float min_cosine) {
    for (const vt_candidate *other = first; other < candidate; other++)
        if (other->component == candidate->component &&
            vt_compute_rotation_cosine(other, candidate) > min_cosine)
            return true;
    return false;
}

static vt_candidate convert_match(const vt_grid *grid, size_t row, const vt_match *match) {
    const float factor = hypotf(match->similarity[0], match->similarity[1]) + 1e-6F;
    const double cosine = match->similarity[0] / factor;
    const double sine = match->similarity[1] / factor;
    const double (*view)[3] = grid->views[match->hypothesis % grid->view_count].rotation.m;
    vt_candidate candidate = {.row = (uint32_t)row,
                              .component = (uint32_t)(match->hypothesis / grid->view_count),
                              .probability = match->probability,
                              .log_factor = logf(factor)};
    for (size_t j = 0; j < 3; j++) {
        candidate.rotation[0][j] = (float)(cosine * view[0][j] + sine * view[1][j]);
        candidate.rotation[1][j] = (float)(cosine * view[1][j] - sine * view[0][j]);
        candidate.rotation[2][j] = (float)view[2][j];
    }
    return candidate;
}

/* Depths and hidden points start at the component's mean. */
static void initialise_points(const vt_mixture *model, const vt_mixture_rows *rows,
                              vt_candidate *candidate) {
    const size_t points = model->point_count;
    const float *xy = rows->xy + 2 * points * candidate->row;
    const float *variances = rows->extra_variances + points * candidate->row;
    const float factor = expf(candidate->log_factor);
    float centre[2] = {};
    float visible_count = 0;
    for (size_t p = 0; p < points; p++) {
        const double *mean = vt_mixture_get_mean(model, candidate->component) + 3 * p;
        for (size_t i = 0; i < 3; i++) {
            const float *row = candidate->rotation[i];
            candidate->points[3 * p + i] =
                (float)(row[0] * mean[0] + row[1] * mean[1] + row[2] * mean[2]);
        }
        for (size_t i = 0; isfinite(variances[p]) && i < 2; i++) {
            centre[i] += candidate->points[3 * p + i] - factor * xy[2 * p + i];
            candidate->points[3 * p + i] = factor * xy[2 * p + i];
        }
        visible_count += isfinite(variances[p]) ? 1 : 0;
    }
    for (size_t p = 0; p < points; p++)
        for (size_t i = 0; isinf(variances[p]) && i < 2; i++)
            candidate->points[3 * p + i] -= centre[i] / visible_count;
}

void vt_candidates_init(vt_candidates *candidates, const vt_grid *grid, const vt_mixture_rows *rows,
                        const vt_row_matches *results) {
    const vt_mixture *model = grid->model;
    const size_t max_per_row = VT_MIXTURE_MAX_CANDIDATES;
    *candidates = (vt_candidates){};
    candidates->items =
        VT_POOL_ALLOCATE(&candidates->pool, rows->count * max_per_row, vt_candidate);
    vt_candidate *end = candidates->items;
    for (size_t row = 0; row < rows->count; row++) {
        const vt_candidate *first = end;
        for (size_t i = 0; i < results[row].count && end < first + max_per_row; i++) {
            *end = convert_match(grid, row, &results[row].matches[i]);
            end += !is_duplicate(first, end, VT_MIXTURE_DISTINCT_COSINE);
        }
    }
    candidates->count = (size_t)(end - candidates->items);
    float *points =
        VT_POOL_ALLOCATE(&candidates->pool, candidates->count * 3 * model->point_count, float);
    vt_bone_posterior *bones = VT_POOL_ALLOCATE(
        &candidates->pool, candidates->count * model->bone_count, vt_bone_posterior);
#pragma omp parallel for
    for (size_t i = 0; i < candidates->count; i++) {
        candidates->items[i].points = points + i * 3 * model->point_count;
        candidates->items[i].bones = bones + i * model->bone_count;
        initialise_points(model, rows, &candidates->items[i]);
    }
}

void vt_candidates_release(vt_candidates *candidates) {
    vt_pool_release(&candidates->pool);
}

static void sort_by_evidence(vt_candidate *first, vt_candidate *end) {
    for (vt_candidate *next = first + 1; next < end; next++)
        for (vt_candidate *slot = next; slot > first && slot[-1].log_evidence < slot->log_evidence;
             slot--) {
            const vt_candidate moved = *slot;
            *slot = slot[-1];
            slot[-1] = moved;
        }
}

double vt_candidates_prune(vt_candidates *candidates, float log_range) {
    vt_candidate *kept = candidates->items;
    double sum = 0;
    double row_count = 0;
    for (vt_candidate *first = kept, *end; first < candidates->items + candidates->count;
         first = end) {
        for (end = first; end < candidates->items + candidates->count && end->row == first->row;)
            end++;
        sort_by_evidence(first, end);
        const float peak = first->log_evidence;
        vt_candidate *row = kept;
        float total = 0;
        for (; first < end && first->log_evidence >= peak - log_range; first++) {
            *kept = *first;
            if (is_duplicate(row, kept, VT_MIXTURE_DUPLICATE_COSINE))
                continue;
            total += kept->probability =
                expf(VT_MIXTURE_EVIDENCE_POWER * (kept->log_evidence - peak));
            kept++;
        }
        for (; row < kept; row++)
            row->probability /= total;
        sum += peak + logf(total);
        row_count++;
    }
    candidates->count = (size_t)(kept - candidates->items);
    return sum / row_count;
}

const vt_candidate *vt_candidates_find_row(const vt_candidates *candidates, size_t row) {
    size_t low = 0;
    for (size_t high = candidates->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (candidates->items[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return candidates->items + low;
}
