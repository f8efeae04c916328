#include "nrsfm/common/duplicates.h"

#include "core/cleanup.h"

#include <string.h>

static uint32_t hash_values(const double *values, size_t count) {
    return vt_index_hash_key((vt_text){(const char *)values, count * sizeof *values});
}

static bool are_rows_equal(const double *matrix, size_t width, size_t row, size_t other_row) {
    return memcmp((const char *)(matrix + row * width), (const char *)(matrix + other_row * width),
                  width * sizeof *matrix) == 0;
}

/* The keys are hashes, so that the index does not copy the observations. */
const size_t *vt_exclude_duplicate_rows(const vt_observations *observations,
                                        vt_reconstruction *result, vt_pool *pool) {
    const size_t points = observations->points;
    const double *weight = observations->weight;
    size_t *first_rows = VT_POOL_ALLOCATE(pool, observations->images, size_t);
    VT_AUTO_FREE size_t *rows_by_id = vt_allocate(observations->images, sizeof *rows_by_id);
    VT_AUTO_INDEX vt_index index = {};
    for (size_t row = 0; row < observations->images; row++) {
        const double *xy = observations->xy + 2 * row * points;
        const uint32_t key[] = {hash_values(xy, points), hash_values(xy + points, points),
                                weight ? hash_values(weight + row * points, points) : 0};
        const size_t key_count = index.count;
        const size_t id = vt_index_add(&index, (vt_text){(const char *)key, sizeof key});
        if (id == key_count)
            rows_by_id[id] = row;
        const bool is_duplicate =
            id < key_count && are_rows_equal(observations->xy, 2 * points, row, rows_by_id[id]) &&
            (!weight || are_rows_equal(weight, points, row, rows_by_id[id]));
        first_rows[row] = is_duplicate ? rows_by_id[id] : row;
        if (is_duplicate)
            result->cameras[row].status = VT_STATUS_TOO_FEW;
    }
    return first_rows;
}

void vt_fill_duplicate_rows(const size_t *first_rows, vt_reconstruction *result) {
    const size_t width = 3 * result->points;
    for (size_t row = 0; row < result->images; row++)
        if (first_rows[row] != row) {
            result->cameras[row] = result->cameras[first_rows[row]];
            memcpy(result->shapes + row * width, result->shapes + first_rows[row] * width,
                   width * sizeof *result->shapes);
        }
}
