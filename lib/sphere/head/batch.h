/* Batches of features, as input to the first layer.
 *
 * Dense features are centred and scaled into a matrix for BLAS. Sparse features are stored in CSR
 * form. Centring would destroy their sparsity, so each category's centre is a separate row:
 * (x - centre) W = x W - centre W. */
#ifndef VT_SPHERE_HEAD_BATCH_H
#define VT_SPHERE_HEAD_BATCH_H

#include "sphere/head/model.h"

typedef struct {
    size_t count;
    const float *features;      /* count x features, finite */
    const uint32_t *categories; /* count */
} vt_samples;

typedef struct {
    uint32_t index;
    float value;
} vt_sparse_entry;

/* A CSR matrix: row i is entries[starts[i]] up to entries[starts[i + 1]]. */
typedef struct {
    size_t *starts;
    vt_sparse_entry *entries;
} vt_sparse_matrix;

typedef struct {
    vt_samples samples;
    bool sparse;
    vt_sparse_matrix sparse_rows; /* if sparse: scaled samples, then negated scaled centres */
    size_t max_row_length;        /* non-zeros in a row of `sparse_rows` */
} vt_inputs;

/* A batch row: sample + weight (neighbour - sample). Both have the same category. */
typedef struct {
    size_t sample, neighbour;
    float weight;
} vt_mixup_row;

/* A contiguous range of batch rows with the same category. */
typedef struct {
    size_t category, first, end;
} vt_row_group;

typedef struct {
    const vt_inputs *inputs;
    size_t count, group_count;
    vt_mixup_row *rows;
    size_t *source_indices; /* of each row, in the argument of vt_batch_fill */
    vt_row_group *groups;
    size_t *bucket_offsets;      /* workspace of the counting sorts */
    float *dense;                /* count x features, unless sparse */
    vt_sparse_matrix by_row;     /* if sparse; group g's centre is row count + g */
    vt_sparse_matrix by_feature; /* the same, transposed */
} vt_batch_rows;

/* Both allocate from `pool`. */
vt_inputs vt_inputs_prepare(const vt_head *head, const vt_samples *samples, vt_pool *pool);
vt_batch_rows vt_batch_create(const vt_head *head, const vt_inputs *inputs, size_t capacity,
                              vt_pool *pool);

/* Fills `batch` with `rows`, sorted by category. */
void vt_batch_fill(const vt_head *head, const vt_mixup_row *rows, size_t count,
                   vt_batch_rows *batch);

/* Fills `by_feature` after vt_batch_fill. Only training requires it. */
void vt_batch_transpose(const vt_head *head, vt_batch_rows *batch);

#endif
