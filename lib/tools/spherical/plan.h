/* The operation that sphnorm applies to each row, with its input and output columns. */
#ifndef VT_TOOLS_SPHERICAL_PLAN_H
#define VT_TOOLS_SPHERICAL_PLAN_H

#include "sphere/loss.h"
#include "tools/spherical/targets.h"
#include "vantage/memory.h"

constexpr int VT_MAX_JACOBIAN_SIZE = 1000;

typedef enum {
    VT_OPERATION_MAP,
    VT_OPERATION_JACOBIAN,
    VT_OPERATION_BACKWARD,
    VT_OPERATION_ENCODE,
    VT_OPERATION_DECODE,
    VT_OPERATION_LOSS,
} vt_operation;

typedef struct {
    vt_operation operation;
    vt_map map;
    vt_criterion criterion;
    const char *fields; /* "a,b,c", or nullptr */
    vt_target_request target;
    size_t angle_offset_count; /* 0 keeps the published offsets */
    double angle_offsets[VT_MAX_BRANCHES];
} vt_plan_request;

typedef struct {
    vt_plan_request request;
    const vt_table *table;
    vt_target_columns targets; /* decoding uses its coding alone */
    vt_coding coding;          /* of the branches; see vt_select_branch_coding */
    bool encoded;              /* decoding reads magnitudes and classes, not a head's outputs */

    int *fields; /* the columns that hold vectors; a row's values are these, then its target */
    size_t field_count, value_count;
    int *text_columns; /* columns left out of the vector because their first rows hold text */
    size_t text_count;
    bool *used; /* by column */

    const char **names; /* of the results */
    size_t result_count, name_capacity;
    vt_pool pool;
} vt_plan;

/* Release the plan whether or not this succeeds. */
[[nodiscard]] bool vt_plan_create(const vt_plan_request *request, const vt_table *table,
                                  vt_plan *plan, vt_error *error);
void vt_plan_release(vt_plan *plan);

static inline vt_objective vt_plan_get_objective(const vt_plan *plan) {
    return (vt_objective){plan->coding.sphere, plan->request.map, plan->request.criterion};
}

/* Returns the length of the mapped vector, for `input_count` inputs. */
static inline size_t vt_plan_count_mapped(const vt_plan *plan, size_t input_count) {
    return vt_map_gives_matrix(plan->request.map) ? VT_MATRIX_ENTRY_COUNT : input_count;
}

static inline bool vt_plan_reads_targets(const vt_plan *plan) {
    return plan->request.operation == VT_OPERATION_ENCODE ||
           plan->request.operation == VT_OPERATION_LOSS;
}

#endif
