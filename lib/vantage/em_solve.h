/* Non-rigid structure from motion by EM: cameras and 3D shapes from 2D keypoints. */
#ifndef VT_VANTAGE_EM_SOLVE_H
#define VT_VANTAGE_EM_SOLVE_H

#include "vantage/api.h"
#include "vantage/em_model.h"
#include "vantage/error.h"
#include "vantage/reconstruction.h"

VT_BEGIN_DECLS

/* Whether rows are consecutive frames. */
typedef enum { VT_ORDER_AUTO, VT_ORDER_TIME, VT_ORDER_NONE } vt_order;

enum { VT_EM_MOST_BASES = 100 };

typedef struct {
    vt_solver_settings common;
    vt_order order;
    double lambda; /* as published: the weight of the bases' asymmetry penalty */
} vt_em_settings;

/* The caller releases `result`, and on success `model`, which is in the same frame. */
VT_NODISCARD bool vt_em_solve(const vt_observations *observations, const vt_em_settings *settings,
                              vt_reconstruction *result, vt_em_model *model, vt_error *error);

/* Learns a model from 3D shapes: shapes->xy is images x points x 3, each row in any frame and
 * unit. On success the caller releases `model`. */
VT_NODISCARD bool vt_em_learn_from_shapes(const vt_observations *shapes, vt_em_model *model,
                                          vt_error *error);

VT_END_DECLS

#endif
