/* The forward pass of a batch, one panel at a time. */
#ifndef VT_SPHERE_HEAD_FORWARD_H
#define VT_SPHERE_HEAD_FORWARD_H

#include "sphere/head/batch.h"
#include "vantage/random.h"

enum { VT_DROPOUT_PERIOD = 1024 };

/* Each mask is a slice, at a random offset, of one random sequence of 0 and 1 / (1 - rate). */
typedef struct {
    float scale;
    float masks[VT_DROPOUT_PERIOD + VT_PANEL_UNITS];
} vt_dropout;

void vt_dropout_prepare(double rate, vt_random *random, vt_dropout *dropout);

/* The activations of one batch. */
typedef struct {
    size_t capacity;        /* rows */
    vt_units *hidden;       /* panels x capacity */
    float *partial_outputs; /* panels x capacity x outputs: each panel's summand */
} vt_activations;

vt_activations vt_activations_create(const vt_head *head, size_t capacity, vt_pool *pool);

/* `dropout` is nullptr outside training, and `random` is then unused. */
void vt_panel_forward(const vt_head *head, size_t panel, const vt_batch_rows *batch,
                      const vt_dropout *dropout, vt_random random, vt_activations *activations);

/* A branch's panels can be trained as members of an ensemble, each on its own loss. The branch's
 * outputs are the mean of theirs, so the trained head is an ordinary one. */
typedef struct {
    size_t index, count; /* comprises panels index, index + count, ... */
} vt_ensemble_member;

#define VT_ALL_PANELS ((vt_ensemble_member){0, 1})

/* Sums the outputs of `row`. All panels of `branch` must have completed the forward pass. */
void vt_branch_sum_outputs(const vt_head *head, const vt_batch_rows *batch,
                           const vt_activations *activations, size_t branch,
                           vt_ensemble_member member, size_t row, double *outputs);

#endif
