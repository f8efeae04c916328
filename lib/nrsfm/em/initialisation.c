#include "nrsfm/em/initialisation.h"

#include "nrsfm/common/rigid.h"
#include "nrsfm/em/iteration.h"
#include "nrsfm/em/parameters.h"
#include "vantage/random.h"

/* Seeds from the point's name, so that results do not depend on the column order. */
static vt_random seed_point_generator(uint64_t seed, size_t start, const char *name) {
    vt_random random = vt_random_seeded(seed, start);
    for (; *name; name++)
        random = vt_random_seeded(random.state, (unsigned char)*name | 0x20U);
    return random;
}

static void fit_random_shape(vt_em_fit *fit, const vt_views *views, const char *const *names,
                             uint64_t seed, size_t start) {
    vt_em_model model;
    vt_em_model_init(&model, views->points, 0);
    model.noise = VT_EM_RANDOM_START_NOISE_VARIANCE;
    for (size_t p = 0; p < views->points; p++) {
        vt_random random = seed_point_generator(seed, start, names[p]);
        for (size_t axis = 0; axis < 3; axis++) {
            const double half = vt_random_normal(&random) / 2;
            model.basis[3 * p + axis] += half;
            if (views->mirror)
                model.basis[3 * views->mirror[p] + axis] += axis ? half : -half;
        }
    }
    vt_em_fit_from_model(fit, views, &model);
    vt_em_model_release(&model);
}

/* Returns -2 log likelihood per image, including the normalising constant of the upright prior. */
static double run_rigid_em(vt_em_fit *fit) {
    double cost = 0;
    fit->model.scale_precision = VT_EM_LOG_SCALE_PRECISION;
    for (size_t iteration = 0; iteration < VT_EM_INITIAL_ITERATIONS; iteration++) {
        cost = vt_em_run_iteration(
            fit,
            (vt_em_iteration_options){.learn_upright = iteration >= VT_EM_FIRST_UPRIGHT_ITERATION});
        if (iteration % VT_EM_INITIAL_SEARCH_INTERVAL == 1 &&
            iteration + 1 < VT_EM_INITIAL_ITERATIONS)
            vt_em_search_poses(fit);
    }
    const double *precision = fit->model.upright.precision;
    return cost / (double)fit->images - log(precision[0] * precision[2]);
}

bool vt_em_initialise_model(vt_em_model *model, const vt_views *views, const char *const *names,
                            uint64_t seed, vt_error *error) {
    vt_views sample;
    vt_rigid rigid;
    vt_views_sample_stratified(&sample, views, VT_EM_INITIAL_IMAGE_COUNT);
    const bool factored =
        vt_rigid_fit(&sample, (vt_rigid_settings){.max_iterations = VT_EM_FACTORISATION_ITERATIONS},
                     &rigid, &sample.pool, error);
    const size_t random_start_count =
        vt_min_size(VT_EM_RANDOM_START_COUNT * VT_EM_INITIAL_IMAGE_COUNT / sample.images,
                    VT_EM_MAX_RANDOM_START_COUNT);
    const size_t starts = factored ? 1 + random_start_count : 0;
    double best_cost = INFINITY;
    for (size_t start = 0; start < starts; start++) {
        vt_em_fit fit;
        if (start == 0)
            vt_em_fit_from_poses(&fit, &sample, rigid.poses);
        else
            fit_random_shape(&fit, &sample, names, seed, start);
        const double cost = run_rigid_em(&fit) + (start ? VT_EM_RANDOM_START_MARGIN : 0);
        if (start == 0 || cost < best_cost) {
            if (start)
                vt_em_model_release(model);
            vt_em_model_copy(model, &fit.model);
            best_cost = cost;
        }
        vt_em_fit_release(&fit);
    }
    vt_views_release(&sample);
    return factored;
}
