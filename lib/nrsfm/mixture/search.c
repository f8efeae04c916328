/* With a row's points as complex numbers y and a similarity c = a + ib, the energy of a hypothesis
 * with precision L and mean m is a quadratic in c:
 *
 *     (cy - m)^T L (cy - m) = |c|^2 h + Re(conj(c)^2 g) - 2 (a y + b iy)^T L m + m^T L m,
 *     h = sum Re(A_pq conj(y_p) y_q),    g = sum B_pq conj(y_p y_q),
 *
 * where A and B are the linear and the antilinear part of L. So all rows against all hypotheses are
 * one matrix product. c is integrated out by Laplace's method, with the Jacobian |c|^(2 P - 2).
 * Points with extra variance D are then discounted exactly, by Woodbury's identity:
 * L becomes L - L[:, m] (L[m, m] + D^-1)^-1 L[m, :]. */
#include "nrsfm/mixture/search.h"

#include "core/cleanup.h"
#include "nrsfm/mixture/parameters.h"

enum { BLOCK_ROWS = 32, TILE_ROWS = 4 };

/* The products under the precision of y, iy and m: indices 0, 1 and 2. */
typedef struct {
    vt_floats aa, bb, ab, am, bm, mm;
    vt_floats log_prior;
} quadratic_form;

typedef struct {
    size_t row;
    const float *xy;
    size_t discounted_count;
    size_t discounted[VT_MIXTURE_MAX_POINTS];
    float extra_precisions[VT_MIXTURE_MAX_POINTS];
    float jacobian_power;
} block_row;

typedef struct {
    const vt_grid *grid;
    block_row rows[BLOCK_ROWS];
    float *features;     /* tiles x pairs x TILE_ROWS x 4 */
    vt_floats *scores;   /* BLOCK_ROWS x group_count x 3: log joint, a, b */
    vt_floats *woodbury; /* order x (order + 3) */
} search_block;

static void load_row(search_block *block, size_t slot, const vt_mixture_rows *rows, size_t row) {
    const size_t points = rows->point_count;
    const float *xy = rows->xy + 2 * points * row;
    block_row *loaded = &block->rows[slot];
    loaded->row = row;
    loaded->xy = xy;
    loaded->discounted_count = 0;
    loaded->jacobian_power = 2 * (float)points - 4;
    float *feature = block->features + 4 * (slot % TILE_ROWS) +
                     slot / TILE_ROWS * TILE_ROWS * 2 * points * (points + 1);
    for (size_t p = 0; p < points; p++) {
        const float variance = rows->extra_variances[row * points + p];
        if (variance > VT_MIXTURE_NEGLIGIBLE_VARIANCE) {
            loaded->discounted[loaded->discounted_count] = p;
            loaded->extra_precisions[loaded->discounted_count++] = 1 / variance;
            loaded->jacobian_power -= isinf(variance) ? 2 : 0;
        }
        for (size_t q = 0; q <= p; q++, feature += 4 * (size_t)TILE_ROWS) {
            feature[0] = xy[2 * p] * xy[2 * q] + xy[2 * p + 1] * xy[2 * q + 1];
            feature[1] = xy[2 * p + 1] * xy[2 * q] - xy[2 * p] * xy[2 * q + 1];
            feature[2] = xy[2 * p] * xy[2 * q] - xy[2 * p + 1] * xy[2 * q + 1];
            feature[3] = xy[2 * p + 1] * xy[2 * q] + xy[2 * p] * xy[2 * q + 1];
        }
    }
}

VT_INLINE void discount_points(const search_block *block, const vt_grid_group *group,
                               const block_row *row, quadratic_form *form) {
    const size_t stride = block->grid->order;
    const size_t count = 2 * row->discounted_count;
    const size_t order = vt_round_to_tile(count);
    vt_floats *system = block->woodbury;
    vt_floats *a = system + stride * stride;
    vt_floats *b = a + stride;
    vt_floats *m = b + stride;
    for (size_t i = 0; i < order; i++) {
        if (i >= count) {
            for (size_t j = 0; j <= i; j++)
                system[i * order + j] = vt_floats_splat((float)(i == j));
            continue;
        }
        const size_t index = 2 * row->discounted[i / 2] + i % 2;
        const vt_floats *precision = group->precision + index * stride;
        vt_floats sums[4] = {};
        for (size_t j = 0; j < 2 * block->grid->model->point_count; j += 2) {
            sums[0] += precision[j] * row->xy[j];
            sums[1] += precision[j + 1] * row->xy[j + 1];
            sums[2] += precision[j + 1] * row->xy[j];
            sums[3] += precision[j] * row->xy[j + 1];
        }
        a[i] = sums[0] + sums[1];
        b[i] = sums[2] - sums[3];
        m[i] = group->weighted_mean[index];
        for (size_t j = 0; j <= i; j++)
            system[i * order + j] = precision[2 * row->discounted[j / 2] + j % 2];
        system[i * order + i] += row->extra_precisions[i / 2];
    }
    vt_floats log_determinant;
    vt_floats_factor_cholesky(order, system, order);
    vt_floats_compute_log_determinant(count, system, order, &log_determinant);
    form->log_prior -= log_determinant;
    for (size_t k = 0; k < 3; k++)
        vt_floats_solve_forward(count, system, order, a + k * stride);
    for (size_t i = 0; i < count; i++) {
        form->aa -= a[i] * a[i];
        form->bb -= b[i] * b[i];
        form->ab -= a[i] * b[i];
        form->am -= a[i] * m[i];
        form->bm -= b[i] * m[i];
        form->mm -= m[i] * m[i];
    }
}

/* The least-squares similarity is moved outward to where the Jacobian balances the energy. The
 * prior on roll enters that system as concentration * b^2. */
VT_INLINE void integrate_similarity(const quadratic_form *form, float power, float concentration,
                                    vt_floats scores[3]) {
    const vt_floats bb = form->bb + concentration;
    const vt_floats inverse = 1 / vt_floats_at_least(form->aa * bb - form->ab * form->ab, 1e-3F);
    vt_floats a = (bb * form->am - form->ab * form->bm) * inverse;
    vt_floats b = (form->aa * form->bm - form->ab * form->am) * inverse;
    const vt_floats da = (bb * a - form->ab * b) * inverse;
    const vt_floats db = (form->aa * b - form->ab * a) * inverse;
    const vt_floats squared = a * a + b * b + 1e-12F;
    const vt_floats step =
        2 * power /
        (squared +
         vt_floats_sqrt(squared * squared + 4 * power * vt_floats_at_least(a * da + b * db, 0)));
    a += step * da;
    b += step * db;
    vt_floats normaliser = 1 / vt_floats_sqrt(a * a + b * b + 1e-12F);
    const vt_floats zero = {};
    normaliser = vt_floats_if_less(a * (form->am + concentration) + b * form->bm, zero, -normaliser,
                                   normaliser);
    a *= normaliser;
    b *= normaliser;
    const vt_floats linear = a * form->am + b * form->bm;
    const vt_floats quadratic =
        vt_floats_at_least(a * (form->aa * a + 2 * form->ab * b) + form->bb * b * b, 1e-3F);
    const vt_floats radius =
        (linear + vt_floats_sqrt(linear * linear + 4 * power * quadratic)) / (2 * quadratic);
    const vt_floats energy = radius * (quadratic * radius - 2 * linear) + form->mm;
    scores[0] =
        vt_floats_at_least(form->log_prior + power * vt_floats_log(radius) +
                               0.5F * (vt_floats_log(inverse) - energy) + concentration * (a - 1),
                           -1e30F);
    scores[1] = radius * a;
    scores[2] = radius * b;
}

VT_INLINE void score_tile(const search_block *block, size_t index, size_t first) {
    const vt_grid *grid = block->grid;
    const vt_grid_group *group = &grid->groups[index];
    const size_t points = grid->model->point_count;
    const size_t length = 2 * points * (points + 1);
    vt_floats sums[TILE_ROWS][3] = {};
    const float *feature = block->features + first * length;
    for (const vt_floats *c = group->coefficients; c < group->coefficients + length; c += 4)
        for (size_t i = 0; i < TILE_ROWS; i++, feature += 4) {
            sums[i][0] = sums[i][0] + c[0] * feature[0] + c[1] * feature[1];
            sums[i][1] = sums[i][1] + c[2] * feature[2] + c[3] * feature[3];
            sums[i][2] = sums[i][2] + c[3] * feature[2] - c[2] * feature[3];
        }
    quadratic_form forms[TILE_ROWS];
    for (size_t i = 0; i < TILE_ROWS; i++)
        forms[i] = (quadratic_form){.aa = sums[i][0] + sums[i][1],
                                    .bb = sums[i][0] - sums[i][1],
                                    .ab = sums[i][2],
                                    .mm = group->mean_energy,
                                    .log_prior = group->log_prior};
    for (size_t j = 0; j < 2 * points; j += 2)
        for (size_t i = 0; i < TILE_ROWS; i++) {
            const vt_floats *m = group->weighted_mean + j;
            const float *xy = block->rows[first + i].xy + j;
            forms[i].am = forms[i].am + m[0] * xy[0] + m[1] * xy[1];
            forms[i].bm = forms[i].bm + m[1] * xy[0] - m[0] * xy[1];
        }
    for (size_t i = 0; i < TILE_ROWS; i++) {
        const block_row *row = &block->rows[first + i];
        if (row->discounted_count > 0)
            discount_points(block, group, row, &forms[i]);
        integrate_similarity(&forms[i], row->jacobian_power, (float)grid->model->roll_concentration,
                             block->scores + 3 * ((first + i) * grid->group_count + index));
    }
}

VT_INLINE float find_maximum(vt_floats values) {
    float maximum = -INFINITY;
#pragma omp simd reduction(max : maximum)
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++)
        maximum = values[lane] > maximum ? values[lane] : maximum;
    return maximum;
}

VT_INLINE void select_matches(const vt_floats *scores, size_t group_count, float log_range,
                              vt_row_matches *result) {
    vt_floats peaks = scores[0];
    for (size_t index = 1; index < group_count; index++)
        peaks = vt_floats_max(scores[3 * index], peaks);
    const float peak = find_maximum(peaks);
    float threshold = peak - log_range;
    vt_match *matches = result->matches;
    size_t count = 0;
    for (const vt_floats *score = scores; score < scores + 3 * group_count; score += 3) {
        if (find_maximum(score[0]) < threshold)
            continue;
        for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
            if (score[0][lane] < threshold)
                continue;
            size_t slot = count < VT_MAX_MATCHES ? count++ : count - 1;
            for (; slot > 0 && matches[slot - 1].probability < score[0][lane]; slot--)
                matches[slot] = matches[slot - 1];
            const size_t hypothesis = (size_t)(score - scores) / 3 * VT_FLOAT_LANES + lane;
            matches[slot] =
                (vt_match){(uint32_t)hypothesis, score[0][lane], {score[1][lane], score[2][lane]}};
            if (count == VT_MAX_MATCHES)
                threshold = matches[count - 1].probability;
        }
    }
    float total = 0;
    for (size_t i = 0; i < count; i++)
        total += matches[i].probability = expf(matches[i].probability - peak);
    for (size_t i = 0; i < count; i++)
        matches[i].probability /= total;
    result->count = count;
    result->log_evidence = peak + logf(total);
}

VT_CLONED static void search_rows(const search_block *block, size_t count, float log_range,
                                  vt_row_matches *results) {
    const size_t group_count = block->grid->group_count;
    for (size_t index = 0; index < group_count; index++)
        for (size_t first = 0; first < count; first += TILE_ROWS)
            score_tile(block, index, first);
    for (size_t slot = 0; slot < count; slot++)
        select_matches(block->scores + 3 * slot * group_count, group_count, log_range,
                       &results[block->rows[slot].row]);
}

void vt_grid_search(const vt_grid *grid, const vt_mixture_rows *rows, size_t count,
                    const size_t *indices, float log_range, vt_row_matches *results) {
    const size_t points = rows->point_count;
#pragma omp parallel
    {
        VT_AUTO_POOL vt_pool pool = {};
        search_block *block = VT_POOL_ALLOCATE(&pool, 1, search_block);
        block->grid = grid;
        block->features = VT_POOL_ALLOCATE(&pool, 2 * points * (points + 1) * BLOCK_ROWS, float);
        block->scores = VT_POOL_ALLOCATE(&pool, 3 * grid->group_count * BLOCK_ROWS, vt_floats);
        block->woodbury = VT_POOL_ALLOCATE(&pool, grid->order * (grid->order + 3), vt_floats);
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < count; first += BLOCK_ROWS) {
            for (size_t slot = 0; slot < BLOCK_ROWS; slot++) {
                const size_t i = vt_min_size(first + slot, count - 1);
                load_row(block, slot, rows, indices ? indices[i] : i);
            }
            search_rows(block, vt_min_size(BLOCK_ROWS, count - first), log_range, results);
        }
    }
}
