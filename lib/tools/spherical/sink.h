/* The output of sphnorm: a table, or an array if the path ends in .npy or .npz. */
#ifndef VT_TOOLS_SPHERICAL_SINK_H
#define VT_TOOLS_SPHERICAL_SINK_H

#include "io/array/write.h"
#include "tools/spherical/plan.h"

typedef struct {
    const vt_plan *plan;
    vt_writer *table;
    vt_array_writer *array;
    bool is_float32; /* the array is float32 */
    vt_target_statistics statistics;
} vt_sink;

/* `input` is the layout of an input array, whose leading axes and precision an output array keeps;
 * or nullptr. Close the sink whether or not this succeeds. */
[[nodiscard]] bool vt_sink_open(vt_sink *sink, const vt_plan *plan,
                                const vt_destination *destination, const vt_array_layout *input,
                                vt_error *error);

/* Rows per chunk. Each stage processes a whole chunk, for instruction-level parallelism. */
constexpr size_t VT_SINK_CHUNK_ROWS = 32;

/* Returns the number of doubles per row of a chunk: its values, then its results. */
static inline size_t vt_sink_get_stride(const vt_sink *sink) {
    return sink->plan->value_count + sink->plan->result_count;
}

/* Executes the plan on `values` and appends the results to `out`. Thread-safe. `rows` supplies
 * the passthrough cells and the location of an error. */
[[nodiscard]] bool vt_sink_put(vt_sink *sink, const vt_row *rows, size_t count, double *values,
                               vt_buffer *out, vt_error *error);

/* Writes a buffer that vt_sink_put filled. Not thread-safe. */
[[nodiscard]] bool vt_sink_append(vt_sink *sink, const vt_buffer *out, vt_error *error);

/* Commits if `ok`. */
[[nodiscard]] bool vt_sink_close(vt_sink *sink, bool ok, vt_error *error);

#endif
