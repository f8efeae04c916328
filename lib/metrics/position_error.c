#include "metrics/position_error.h"

#include "linalg/lanes.h"
#include "vantage/memory.h"

static constexpr size_t BLOCK_ROWS = 512;
static constexpr size_t MIN_PARALLEL_ROWS = 1 << 15;

VT_CLONED static void measure_block(const double (*truth)[3], const double (*predicted)[3],
                                    size_t count, double *distances) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double x = predicted[i][0] - truth[i][0];
        const double y = predicted[i][1] - truth[i][1];
        const double z = predicted[i][2] - truth[i][2];
        distances[i] = sqrt(x * x + y * y + z * z);
    }
}

void vt_compute_distances(const double (*truth)[3], const double (*predicted)[3], size_t count,
                          double *distances) {
#pragma omp parallel for schedule(static) if (count > MIN_PARALLEL_ROWS)
    for (size_t first = 0; first < count; first += BLOCK_ROWS)
        measure_block(truth + first, predicted + first, vt_min_size(BLOCK_ROWS, count - first),
                      distances + first);
}

double (*vt_compute_displacements(const vt_quat *rotations, const double (*centres)[3],
                                  const uint32_t *later, size_t count))[3] {
    double (*displacements)[3] = vt_resize(nullptr, count, sizeof *displacements);
#pragma omp parallel for schedule(static) if (count > MIN_PARALLEL_ROWS)
    for (size_t row = 0; row < count; row++) {
        double difference[3];
        for (int k = 0; k < 3; k++)
            difference[k] =
                later[row] == VT_NO_ROW ? NAN : centres[later[row]][k] - centres[row][k];
        vt_quat_apply(rotations[row], difference, displacements[row]);
    }
    return displacements;
}
