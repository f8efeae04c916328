#include "nrsfm/sequence/unknowns.h"

#include "geometry/camera.h"
#include "nrsfm/sequence/parameters.h"

vt_unknowns vt_list_unknowns(const vt_clip *clip, size_t frame, size_t *workspace) {
    const size_t points = clip->points;
    vt_unknowns unknowns = {frame, points + VT_POSE_UNKNOWNS, 0, workspace, workspace + points};
    for (size_t p = 0; p < points; p++)
        if (isfinite(clip->precision[frame * points + p])) {
            unknowns.free_points[unknowns.free_point_count++] = p;
            unknowns.xy_indices[p] = unknowns.count;
            unknowns.count += 2;
        }
    return unknowns;
}

VT_CLONED void vt_compute_pose_jacobian(const vt_clip *clip, size_t frame, double *derivatives) {
    const size_t points = clip->points;
    const size_t n = 3 * points;
    const double *shape = vt_clip_get_aligned(clip, frame);
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t next = (axis + 1) % 3 * points;
        const size_t last = (axis + 2) % 3 * points;
#pragma omp simd
        for (size_t p = 0; p < points; p++) {
            derivatives[axis * n + axis * points + p] = 0;
            derivatives[axis * n + next + p] = -shape[last + p];
            derivatives[axis * n + last + p] = shape[next + p];
            derivatives[VT_SCALE_UNKNOWN * n + axis * points + p] = -shape[axis * points + p];
        }
    }
}

/* A bone's direction and length in one frame. */
typedef struct {
    double direction[3]; /* a unit vector, in the camera's axes, towards its first end */
    double length, reciprocal;
} bone_state;

VT_INLINE bone_state compute_bone_state(const vt_clip *clip, size_t frame, const vt_bone *bone) {
    const double *shape = vt_clip_get_shape(clip, frame);
    const double inverse_scale = 1 / clip->scales[frame];
    bone_state s;
    for (size_t axis = 0; axis < 3; axis++, shape += clip->points)
        s.direction[axis] = inverse_scale * (shape[bone->ends[0]] - shape[bone->ends[1]]);
    s.length = sqrt(vt_dot3(s.direction, s.direction) + VT_SQUARED_LENGTH_EPSILON);
    s.reciprocal = 1 / s.length;
    for (size_t axis = 0; axis < 3; axis++)
        s.direction[axis] *= s.reciprocal;
    return s;
}

/* The nonzero derivatives of a bone's length, in ascending order of unknown. */
typedef struct {
    size_t count;
    size_t unknowns[7];
    double derivatives[7];
} sparse_gradient;

VT_INLINE sparse_gradient compute_length_gradient(size_t points, const vt_unknowns *unknowns,
                                                  const vt_bone *bone, const bone_state *s,
                                                  bool has_free_points) {
    sparse_gradient g = {3,
                         {bone->ends[0], bone->ends[1], points + VT_SCALE_UNKNOWN},
                         {s->direction[VT_DEPTH_AXIS], -s->direction[VT_DEPTH_AXIS], -s->length}};
    for (size_t end = 0; has_free_points && end < 2; end++)
        for (size_t axis = 0; unknowns->xy_indices[bone->ends[end]] && axis < 2; axis++) {
            g.unknowns[g.count] = unknowns->xy_indices[bone->ends[end]] + axis;
            g.derivatives[g.count++] = end ? -s->direction[axis] : s->direction[axis];
        }
    return g;
}

VT_INLINE void add_outer_product(double *hessian, size_t width, double factor,
                                 const sparse_gradient *rows, const sparse_gradient *columns) {
#pragma GCC unroll 3
    for (size_t i = 0; i < rows->count; i++)
#pragma GCC unroll 3
        for (size_t j = rows == columns ? i : 0; j < columns->count; j++)
            hessian[rows->unknowns[i] * width + columns->unknowns[j]] +=
                factor * rows->derivatives[i] * columns->derivatives[j];
}

/* Adds the Hessian of weight |end 0 - end 1|^2 / 2 with respect to the free coordinates. */
VT_INLINE void add_geometric_stiffness(const vt_frame_block *block, const vt_bone *bone,
                                       double weight) {
    const size_t xy_indices[2] = {block->unknowns->xy_indices[bone->ends[0]],
                                  block->unknowns->xy_indices[bone->ends[1]]};
    for (size_t end = 0; end < 2; end++) {
        block->hessian[bone->ends[end] * (block->width + 1)] += weight;
        for (size_t axis = 0; xy_indices[end] && axis < 2; axis++)
            block->hessian[(xy_indices[end] + axis) * (block->width + 1)] += weight;
    }
    block->hessian[bone->ends[0] * block->width + bone->ends[1]] -= weight;
    for (size_t axis = 0; xy_indices[0] && xy_indices[1] && axis < 2; axis++)
        block->hessian[(xy_indices[0] + axis) * block->width + xy_indices[1] + axis] -= weight;
}

/* The second-order term is included for a stretched bone only: for a compressed one it would make
 * the Hessian indefinite. */
VT_INLINE void add_bone(const vt_clip *clip, const vt_bone *bone, const vt_frame_block *block,
                        const bool is_linked[2], bool has_free_points) {
    const size_t frame = block->unknowns->frame;
    const bone_state s = compute_bone_state(clip, frame, bone);
    const sparse_gradient g =
        compute_length_gradient(clip->points, block->unknowns, bone, &s, has_free_points);
    double length_precision = bone->length_precision;
    double tension = length_precision * (s.length - bone->length);
    for (size_t later = 0; bone->change_precision > 0 && later < 2; later++) {
        if (!is_linked[later])
            continue;
        const bone_state other = compute_bone_state(clip, frame - 1 + 2 * later, bone);
        length_precision += bone->change_precision;
        tension += bone->change_precision * (s.length - other.length);
        if (later && block->next) {
            const sparse_gradient next =
                compute_length_gradient(clip->points, block->next, bone, &other, has_free_points);
            add_outer_product(block->hessian + block->next_column, block->width,
                              -bone->change_precision, &g, &next);
        }
    }
    add_outer_product(block->hessian, block->width, length_precision, &g, &g);
    add_geometric_stiffness(block, bone, (tension + fabs(tension)) / 2 * s.reciprocal);
    for (size_t i = 0; i < g.count; i++)
        block->negative_gradient[g.unknowns[i]] -= tension * g.derivatives[i];
}

/* The two calls specialise add_bone: without free points, every loop has a constant trip count. */
VT_CLONED void vt_add_bones(const vt_clip *clip, const vt_bones *bones,
                            const vt_frame_block *block) {
    const size_t frame = block->unknowns->frame;
    const bool is_linked[2] = {frame > 0 && vt_clip_is_linked_to_next(clip, frame - 1),
                               vt_clip_is_linked_to_next(clip, frame)};
    const bool has_free_points =
        block->unknowns->free_point_count || (block->next && block->next->free_point_count);
    for (size_t i = 0; has_free_points && i < bones->count; i++)
        add_bone(clip, &bones->bones[i], block, is_linked, true);
    for (size_t i = 0; !has_free_points && i < bones->count; i++)
        add_bone(clip, &bones->bones[i], block, is_linked, false);
}

/* A weak penalty on the sum of the depth steps removes their translation gauge freedom. */
VT_CLONED void vt_add_data_and_gauge_terms(const vt_clip *clip, bool fix_rotation,
                                           double scale_precision, const vt_frame_block *block) {
    const size_t points = clip->points;
    const size_t frame = block->unknowns->frame;
    const double scale = clip->scales[frame];
    for (size_t k = 0; k < block->unknowns->free_point_count; k++) {
        const size_t p = block->unknowns->free_points[k];
        const double precision = clip->precision[frame * points + p];
        for (size_t axis = 0; axis < 2; axis++) {
            const size_t u = block->unknowns->xy_indices[p] + axis;
            const double residual = clip->image[(2 * frame + axis) * points + p] -
                                    vt_clip_get_shape(clip, frame)[axis * points + p];
            block->hessian[u * (block->width + 1)] += precision * scale * scale;
            block->negative_gradient[u] += precision * scale * residual;
        }
    }
    for (size_t p = 0; p < points; p++)
        for (size_t q = p; q < points; q++)
            block->hessian[p * block->width + q] += VT_SEQ_GAUGE_PRECISION;
    for (size_t u = points; u < points + VT_SCALE_UNKNOWN; u++)
        block->hessian[u * (block->width + 1)] +=
            fix_rotation ? VT_SEQ_FIXED_PRECISION : VT_SEQ_GAUGE_PRECISION;
    block->hessian[(points + VT_SCALE_UNKNOWN) * (block->width + 1)] += scale_precision;
    block->negative_gradient[points + VT_SCALE_UNKNOWN] -= scale_precision * log(scale);
}

void vt_apply_frame_step(vt_clip *clip, const vt_unknowns *unknowns, const double *step,
                         double step_size) {
    const size_t points = clip->points;
    const size_t frame = unknowns->frame;
    const double *pose = step + points;
    step_size = fmin(step_size, VT_SEQ_MAX_POSE_STEP /
                                    (sqrt(vt_dot3(pose, pose)) + fabs(pose[VT_SCALE_UNKNOWN])));
    const double factor = step_size * clip->scales[frame];
    double *shape = vt_clip_get_shape(clip, frame);
    for (size_t p = 0; p < points; p++) {
        shape[VT_DEPTH_AXIS * points + p] += factor * step[p];
        for (size_t axis = 0; unknowns->xy_indices[p] && axis < 2; axis++)
            shape[axis * points + p] += factor * step[unknowns->xy_indices[p] + axis];
    }
    /* Rotating the aligned shape by w equals rotating the camera by -R w in its own frame. */
    vt_pose camera = {.rotation = clip->rotations[frame], .scale = clip->scales[frame]};
    double camera_step[VT_POSE_UNKNOWNS] = {[VT_CAMERA_LOG_SCALE] = pose[VT_SCALE_UNKNOWN]};
    vt_mat3_apply(&camera.rotation, (double[3]){-pose[0], -pose[1], -pose[2]}, camera_step);
    vt_camera_update_pose(&camera, camera_step, step_size);
    clip->rotations[frame] = camera.rotation;
    clip->scales[frame] = camera.scale;
}

VT_CLONED void vt_linearise_frame_step(const vt_clip *clip, const vt_unknowns *unknowns,
                                       const double *step, double *change) {
    const size_t points = clip->points;
    const vt_mat3 *r = &clip->rotations[unknowns->frame];
    const double *pose = step + points;
    const double *shape = vt_clip_get_aligned(clip, unknowns->frame);
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t next = (axis + 1) % 3;
        const size_t last = (axis + 2) % 3;
        double *row = change + axis * points;
#pragma omp simd
        for (size_t p = 0; p < points; p++)
            row[p] = r->m[VT_DEPTH_AXIS][axis] * step[p] + pose[next] * shape[last * points + p] -
                     pose[last] * shape[next * points + p] -
                     pose[VT_SCALE_UNKNOWN] * shape[axis * points + p];
        for (size_t k = 0; k < unknowns->free_point_count; k++) {
            const double *xy = pose + VT_POSE_UNKNOWNS + 2 * k;
            row[unknowns->free_points[k]] += r->m[0][axis] * xy[0] + r->m[1][axis] * xy[1];
        }
    }
    vt_centre_rows(3, points, change);
}
