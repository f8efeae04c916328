/* Each track predicts its pose at constant velocity. In each frame, the pairs of a track and a
 * detection that lie within a gate are accepted in order of distance. */
#include "formats/convert/tracks.h"

#include "core/cleanup.h"
#include "formats/convert/parameters.h"

#include <math.h>

typedef struct {
    double *pose;       /* points x 2: each point's latest position, or NaN; nullptr once ended */
    double velocity[2]; /* per step */
    double radius;
    double frame;       /* of the latest detection */
    size_t frame_index; /* its ordinal among the video's frames */
} track_state;

typedef struct {
    double cost, distance;
    uint32_t track, detection;
} candidate;

typedef struct {
    const vt_keypoints *table;
    double step; /* frames */
    track_state *tracks;
    size_t track_count;
    uint32_t *active; /* indices of the tracks with a pose */
    size_t active_count;
    vt_buffer candidates;
    size_t frame_index;
    size_t near_count, later_count; /* detections after the first frame: near the previous; all */
} tracker;

size_t vt_count_frame_detections(const vt_detection *detections, size_t count) {
    size_t end = 1;
    while (end < count && detections[end].frame == detections[0].frame)
        end++;
    return end;
}

/* The root-mean-square distance of the visible points from their centroid. */
static double compute_radius(const double *pose, size_t points, size_t stride) {
    double sum[2] = {};
    double squares = 0;
    double count = 0;
    for (const double *point = pose; point < pose + points * stride; point += stride) {
        if (isnan(point[0]))
            continue;
        sum[0] += point[0];
        sum[1] += point[1];
        squares += point[0] * point[0] + point[1] * point[1];
        count++;
    }
    return sqrt(fmax(squares - (sum[0] * sum[0] + sum[1] * sum[1]) / count, 0) / count);
}

static double count_steps(const tracker *self, const track_state *track, double frame) {
    return fmin((frame - track->frame) / self->step, VT_TRACK_MAX_GAP);
}

typedef struct {
    double offset[2], distance; /* score-weighted means; NaN without a common point */
    size_t point_count;         /* visible in both */
} displacement;

/* Compares the row's points with those of the track, advanced by `steps`. */
static displacement compute_displacement(const vt_keypoints *table, const track_state *track,
                                         size_t row, double steps) {
    displacement sum = {};
    double total_weight = 0;
    for (size_t point = 0; point < table->points; point++) {
        const double *position = vt_keypoints_row(table, row) + point * table->dimensions;
        const double x = position[0] - track->pose[2 * point] - steps * track->velocity[0];
        const double y = position[1] - track->pose[2 * point + 1] - steps * track->velocity[1];
        if (isnan(x))
            continue;
        const double weight = table->weights ? table->weights[row * table->points + point] : 1;
        sum.offset[0] += weight * x;
        sum.offset[1] += weight * y;
        sum.distance += weight * sqrt(x * x + y * y);
        total_weight += weight;
        sum.point_count++;
    }
    return (displacement){{sum.offset[0] / total_weight, sum.offset[1] / total_weight},
                          sum.distance / total_weight,
                          sum.point_count};
}

/* Hidden points move with the visible ones. */
static void update_track(tracker *self, const vt_detection *detection) {
    const vt_keypoints *table = self->table;
    track_state *track = &self->tracks[detection->track];
    displacement moved = {};
    if (track->pose) {
        moved = compute_displacement(table, track, detection->row, 0);
        const double steps = count_steps(self, track, detection->frame);
        for (size_t axis = 0; axis < 2 && steps > 0 && isfinite(moved.distance); axis++)
            track->velocity[axis] +=
                VT_TRACK_VELOCITY_GAIN * (moved.offset[axis] / steps - track->velocity[axis]);
    } else {
        *track = (track_state){.pose = vt_allocate(table->points, 2 * sizeof(double))};
        moved.offset[0] = moved.offset[1] = NAN;
        self->active[self->active_count++] = detection->track;
    }
    for (size_t i = 0; i < 2 * table->points; i++) {
        const double value =
            vt_keypoints_row(table, detection->row)[i / 2 * table->dimensions + i % 2];
        track->pose[i] = isnan(value) ? track->pose[i] + moved.offset[i % 2] : value;
    }
    track->radius = compute_radius(track->pose, table->points, 2);
    track->frame = detection->frame;
    track->frame_index = self->frame_index;
}

static void add_candidates(tracker *self, const vt_detection *detection, size_t index) {
    const vt_keypoints *table = self->table;
    const double radius =
        compute_radius(vt_keypoints_row(table, detection->row), table->points, table->dimensions);
    for (size_t i = 0; i < self->active_count; i++) {
        const track_state *track = &self->tracks[self->active[i]];
        const double steps = count_steps(self, track, detection->frame);
        const displacement residual = compute_displacement(table, track, detection->row,
                                                           fmin(steps, VT_TRACK_MAX_PREDICTION));
        const double length = residual.distance;
        const double hidden_fraction = 1 - (double)residual.point_count / (double)table->points;
        /* A single point has no radius, and so no gate. */
        const double scale = fmax(radius, track->radius);
        const double distance = length / (scale > 0 ? scale : 1 + length);
        const candidate pair = {distance + VT_TRACK_GAP_PENALTY * steps +
                                    VT_TRACK_HIDDEN_PENALTY * hidden_fraction,
                                distance, self->active[i], (uint32_t)index};
        if (distance < VT_TRACK_GATE + VT_TRACK_GATE_GROWTH * steps)
            vt_buffer_add(&self->candidates, &pair, sizeof pair);
    }
}

static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return (a->detection > b->detection) - (a->detection < b->detection);
}

static void accept_candidates(tracker *self, vt_detection *detections) {
    candidate *pairs = (candidate *)vt_buffer_reserve(&self->candidates, 0);
    const size_t count = self->candidates.size / sizeof *pairs;
    pairs -= count;
    qsort(pairs, count, sizeof *pairs, compare_candidates);
    for (const candidate *pair = pairs; pair < pairs + count; pair++) {
        vt_detection *detection = &detections[pair->detection];
        const size_t gap = self->frame_index - self->tracks[pair->track].frame_index;
        if (detection->track != VT_INDEX_ABSENT || gap == 0)
            continue;
        self->near_count += gap == 1 && pair->distance < VT_VIDEO_MAX_DISTANCE;
        detection->track = pair->track;
        update_track(self, detection);
    }
    self->candidates.size = 0;
}

static void end_tracks(tracker *self, size_t min_gap) {
    size_t kept = 0;
    for (size_t i = 0; i < self->active_count; i++) {
        track_state *track = &self->tracks[self->active[i]];
        if (self->frame_index - track->frame_index < min_gap) {
            self->active[kept++] = self->active[i];
        } else {
            free(track->pose);
            track->pose = nullptr;
        }
    }
    self->active_count = kept;
}

static bool needs_track(const tracker *self, const vt_detection *detection) {
    return detection->track == VT_INDEX_ABSENT &&
           vt_keypoints_count_visible_points(self->table, detection->row) > 0;
}

static void associate_frame(tracker *self, vt_detection *detections, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (detections[i].track != VT_INDEX_ABSENT)
            update_track(self, &detections[i]);
    for (size_t i = 0; i < count; i++) {
        if (!needs_track(self, &detections[i]))
            continue;
        self->later_count += self->active_count > 0;
        add_candidates(self, &detections[i], i);
    }
    accept_candidates(self, detections);
    for (size_t i = 0; i < count; i++) {
        if (!needs_track(self, &detections[i]))
            continue;
        detections[i].track = (uint32_t)self->track_count++;
        update_track(self, &detections[i]);
    }
    end_tracks(self, VT_TRACK_MAX_GAP);
    self->frame_index++;
}

bool vt_associate_detections(const vt_keypoints *table, vt_detection *detections, size_t count,
                             size_t source_track_count) {
    VT_AUTO_FREE track_state *tracks = vt_allocate(count, sizeof *tracks);
    VT_AUTO_FREE uint32_t *active = vt_allocate(count, sizeof *active);
    tracker self = {.table = table,
                    .step = INFINITY,
                    .tracks = tracks,
                    .track_count = source_track_count,
                    .active = active};
    for (size_t i = 1; i < count; i++)
        if (detections[i].frame > detections[i - 1].frame)
            self.step = fmin(self.step, detections[i].frame - detections[i - 1].frame);
    for (size_t first = 0, length = 0; first < count; first += length) {
        length = vt_count_frame_detections(detections + first, count - first);
        associate_frame(&self, detections + first, length);
    }
    end_tracks(&self, 0);
    vt_buffer_free(&self.candidates);
    return self.near_count > 0 && 2 * self.near_count >= self.later_count;
}
