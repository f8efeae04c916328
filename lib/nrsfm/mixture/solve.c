#include "nrsfm/mixture/solve.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "nrsfm/common/frame.h"
#include "nrsfm/mixture/landmarks.h"
#include "nrsfm/mixture/learn.h"
#include "nrsfm/mixture/lift.h"
#include "nrsfm/mixture/parameters.h"

/* The landmarks' part of a problem. Where they are all points, it shares the whole's arrays. */
typedef struct {
    vt_observations observations;
    vt_reconstruction result;
    vt_mixture_input input;
} landmark_problem;

static void init_problem(landmark_problem *problem, const vt_observations *observations,
                         size_t count, const size_t *landmarks, const vt_reconstruction *result) {
    vt_reconstruction *part = &problem->result;
    *part = (vt_reconstruction){.images = result->images,
                                .points = count,
                                .cameras = result->cameras,
                                .shapes = result->shapes};
    problem->observations = vt_select_landmarks(observations, 2, count, landmarks, &part->pool);
    if (count < result->points) {
        part->cameras = VT_POOL_ALLOCATE(&part->pool, part->images, vt_camera);
        part->shapes = VT_POOL_ALLOCATE(&part->pool, 3 * part->images * count, double);
        for (size_t row = 0; row < part->images; row++) {
            vt_image_normalisation normalisation;
            const vt_status status = vt_classify_row(&problem->observations, row,
                                                     VT_DEFAULT_MIN_VISIBLE, &normalisation);
            part->cameras[row] = result->cameras[row];
            if (status != VT_STATUS_OK && vt_status_has_pose(result->cameras[row].status))
                part->cameras[row].status =
                    status == VT_STATUS_SPARSE ? status : VT_STATUS_DEGENERATE;
        }
    }
    vt_mixture_input_init(&problem->input, &problem->observations, part);
}

static void release_problem(landmark_problem *problem) {
    vt_mixture_input_release(&problem->input);
    vt_reconstruction_release(&problem->result);
}

static size_t count_videos(const vt_mixture_input *input) {
    size_t count = 0;
    for (size_t i = 0; i < input->individual_count; i++)
        count += input->individuals[i].times != nullptr;
    return count;
}

/* In RMS radii of the row's image. */
static double get_depth(const vt_mixture_input *input, const vt_reconstruction *result, size_t row,
                        size_t p) {
    const size_t source = input->sources[row];
    const vt_pose *pose = &result->cameras[source].pose;
    return pose->scale * exp(-(double)input->rows.log_radii[row]) *
           vt_dot3(pose->rotation.m[2], result->shapes + 3 * (source * result->points + p));
}

/* Learning never sees the order of the frames, so time is held-out evidence: a wrong model's depths
 * jump. Returns the sum of their steps, in a window of each video. One video constrains the extent
 * of depth too little, so there the sum is relative to that extent. */
static double measure_depth_roughness(const vt_mixture *mixture, const landmark_problem *problem) {
    const vt_mixture_input *whole = &problem->input;
    const size_t window =
        vt_max_size(VT_MIXTURE_MIN_SELECTION_FRAMES,
                    VT_MIXTURE_SELECTION_ROWS / vt_max_size(count_videos(whole), 1));
    vt_reconstruction result = {.images = problem->result.images, .points = problem->result.points};
    result.cameras = VT_POOL_ALLOCATE(&result.pool, result.images, vt_camera);
    result.shapes = VT_POOL_ALLOCATE(&result.pool, 3 * result.images * result.points, double);
    for (size_t row = 0; row < result.images; row++)
        result.cameras[row].status = VT_STATUS_TOO_FEW;
    for (const vt_individual *video = whole->individuals;
         video < whole->individuals + whole->individual_count; video++) {
        const size_t count = video->times ? vt_min_size(video->count, window) : 0;
        for (size_t i = 0; i < count; i++)
            result.cameras[whole->sources[video->first + (video->count - count) / 2 + i]].status =
                VT_STATUS_SPARSE;
    }
    vt_mixture_input input;
    vt_mixture_input_init(&input, &problem->observations, &result);
    vt_mixture_lift(mixture, &input, nullptr, &result);
    double steps = 0;
    double squares = 0;
    for (const vt_individual *video = input.individuals;
         video < input.individuals + input.individual_count; video++)
        for (size_t row = video->first + 1; row < video->first + video->count; row++) {
            double squared_step = 0;
            for (size_t p = 0; p < result.points; p++) {
                const double depth = get_depth(&input, &result, row, p);
                squared_step += pow(depth - get_depth(&input, &result, row - 1, p), 2);
                squares += depth * depth;
            }
            steps += sqrt(squared_step);
        }
    vt_mixture_input_release(&input);
    vt_reconstruction_release(&result);
    return count_videos(whole) > 1 ? steps : steps / sqrt(squares);
}

/* The regression takes the landmarks' projections, in which none is hidden. */
static void learn_combinations(const landmark_problem *problem, const vt_observations *observations,
                               vt_articulated_model *model) {
    const vt_reconstruction *part = &problem->result;
    VT_AUTO_FREE double *xy = vt_allocate(2 * part->images * part->points, sizeof *xy);
    for (size_t i = 0; i < part->images * part->points; i++) {
        const vt_camera *camera = &part->cameras[i / part->points];
        xy[2 * i] = xy[2 * i + 1] = NAN;
        if (vt_status_is_fitted(camera->status))
            vt_camera_project_point(&camera->pose, camera->inverse_depth, part->shapes + 3 * i,
                                    xy + 2 * i);
    }
    vt_fit_combinations(&(vt_point_table){part->images, observations->points, 2, observations->xy},
                        &(vt_point_table){part->images, part->points, 2, xy}, model);
}

/* A depth flip goes into the mixture, which must be right for calibrated input. */
static void choose_frame(vt_articulated_model *model, const vt_observations *observations,
                         vt_reconstruction *result) {
    model->axes = vt_frame_choose(result, observations, model->mixture.point_mirror != nullptr);
    vt_frame_apply(result, model->axes);
    if (vt_mat3_determinant(model->axes) > 0)
        return;
    vt_mixture_reverse_depth(&model->mixture);
    for (size_t i = 0; i < 3; i++)
        model->axes.m[i][1] = -model->axes.m[i][1];
}

static void describe_fit(const vt_mixture *mixture, const vt_mixture_input *input,
                         vt_reconstruction *result) {
    vt_reconstruction_note(
        result,
        "an articulated body, by the mixture engine: components %zu, bones %zu, "
        "landmarks %zu, individuals in time %zu; %s",
        mixture->component_count, mixture->bone_count, mixture->point_count, count_videos(input),
        mixture->point_mirror ? "the distribution of shapes is symmetric" : "no symmetry");
    if (input->outlier_count + input->swap_count > 0)
        vt_reconstruction_note(result,
                               "outliers excluded from the fit: %zu; left/right swaps undone: %zu",
                               input->outlier_count, input->swap_count);
}

vt_articulated_model *vt_mixture_solve(const vt_observations *observations,
                                       const vt_solver_settings *settings,
                                       vt_reconstruction *result) {
    size_t landmarks[VT_MIXTURE_MAX_POINTS];
    const size_t count = vt_choose_landmarks(
        &(vt_point_table){observations->images, observations->points, 2, observations->xy},
        observations->mirror, landmarks);
    landmark_problem problem;
    init_problem(&problem, observations, count, landmarks, result);
    VT_AUTO_POOL vt_pool pool = {};
    const vt_mixture_rows sample = vt_mixture_sample_rows(
        &problem.input, &problem.result, VT_MIXTURE_MAX_LEARNING_ROWS, settings->seed, &pool);
    vt_mixture fits[VT_MIXTURE_MAX_FITS];
    const size_t fit_count =
        sample.count < VT_MIXTURE_MIN_FRAMES
            ? 0
            : vt_mixture_learn(&sample, problem.observations.mirror, settings,
                               count_videos(&problem.input) > 0 ? VT_MIXTURE_MAX_FITS : 1, fits);
    vt_articulated_model *model = nullptr;
    if (fit_count > 0) {
        const size_t best = fit_count > 1 && measure_depth_roughness(&fits[1], &problem) <
                                                 measure_depth_roughness(&fits[0], &problem);
        if (fit_count > 1)
            vt_mixture_release(&fits[1 - best]);
        model = vt_articulated_create(&fits[best], observations->points, landmarks);
        vt_mixture_lift(&model->mixture, &problem.input, &settings->progress, &problem.result);
        if (model->combinations) {
            learn_combinations(&problem, observations, model);
            vt_extend_landmarks(model, &problem.result, observations, result);
        }
        describe_fit(&model->mixture, &problem.input, result);
        choose_frame(model, observations, result);
    }
    release_problem(&problem);
    return model;
}

void vt_articulated_lift(const vt_articulated_model *model, const vt_observations *observations,
                         vt_reconstruction *result) {
    const vt_mixture *mixture = &model->mixture;
    vt_observations unpaired = *observations;
    unpaired.mirror = nullptr;
    landmark_problem problem;
    VT_AUTO_FREE size_t *mirror = vt_allocate(model->point_count, sizeof *mirror);
    for (size_t i = 0; mixture->point_mirror && i < mixture->point_count; i++) {
        mirror[model->landmarks[i]] = model->landmarks[mixture->point_mirror[i]];
        unpaired.mirror = mirror;
    }
    init_problem(&problem, &unpaired, mixture->point_count, model->landmarks, result);
    vt_mixture_lift(mixture, &problem.input, nullptr, &problem.result);
    if (model->combinations)
        vt_extend_landmarks(model, &problem.result, observations, result);
    vt_frame_apply(result, model->axes);
    release_problem(&problem);
}
