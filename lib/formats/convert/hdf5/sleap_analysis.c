/* SLEAP's analysis file: dense arrays over tracks, nodes and frames, with NaN where a track has no
 * instance. */
#include "formats/convert/hdf5/readers.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/convert/layout.h"
#include "formats/keypoints/selection.h"

typedef struct {
    vt_hdf5_strings nodes, tracks, video;
    vt_numeric_array points, point_scores, instance_scores; /* the scores may have no values */
    vt_array_axes axes, point_score_axes, instance_score_axes;
} analysis;

size_t vt_add_sleap_row(vt_keypoints *table, const vt_sleap_instance *instance, const char *file) {
    VT_AUTO_BUFFER vt_buffer text = {};
    vt_buffer_add_number(&text, instance->frame);
    const size_t frame_size = text.size;
    vt_buffer_add_char(&text, '-');
    if (*instance->track)
        vt_buffer_add_string(&text, instance->track);
    else
        vt_buffer_add_integer(&text, (int64_t)instance->number);
    const size_t row = vt_keypoints_add_row(table, vt_buffer_string(&text), file, 0);
    text.size = frame_size;
    vt_keypoints_set_text(table, row, "sequence", instance->video);
    vt_keypoints_set_text(table, row, "track", instance->track);
    vt_keypoints_set_text(table, row, "frame", vt_buffer_string(&text));
    vt_set_number(table, row, "instance.score", instance->score);
    return row;
}

/* sleap-io names the axes in a JSON list. SLEAP writes one of two orders, and the first by default.
 */
static bool find_axes(vt_hdf5 *file, analysis *self) {
    static const char *const names[][2] = {
        {"frame", "n"}, {"track", "i"}, {"node", "p"}, {"xy", "xy"}};
    const char *rest = vt_hdf5_read_attribute(file, "tracks", "dims");
    VT_AUTO_BUFFER vt_buffer layout = {};
    for (vt_text item; vt_list_pop_item(&rest, ',', &item);)
        for (size_t i = 0; i < VT_COUNT(names); i++)
            if (memmem(item.data, item.size, names[i][0], strlen(names[i][0])))
                vt_buffer_printf(&layout, "%s%s", layout.size ? "," : "", names[i][1]);
    const char *const layouts[] = {layout.size ? vt_buffer_string(&layout) : "i,xy,p,n",
                                   layout.size ? "" : "n,p,xy,i"};
    for (size_t i = 0; i < VT_COUNT(layouts); i++)
        if (vt_array_axes_parse(layouts[i], &self->points, &self->axes, &(vt_error){}) &&
            self->axes.extent[VT_POINTS] == self->nodes.count &&
            self->axes.extent[VT_INDIVIDUALS] == vt_max_size(self->tracks.count, 1))
            return true;
    return false;
}

/* Reads an optional array over the first `role_count` roles. */
static bool read_scores(vt_hdf5 *file, const char *path, const analysis *self, size_t role_count,
                        vt_numeric_array *scores, vt_array_axes *axes, vt_error *error) {
    return !vt_hdf5_has_object(file, path) ||
           (vt_hdf5_read_numbers(file, path, nullptr, scores, error) &&
            (vt_array_axes_match(&self->axes, role_count, scores, axes) ||
             vt_hdf5_fail_damaged(file, path, error)));
}

static bool read_arrays(vt_hdf5 *file, analysis *self, vt_error *error) {
    if (!vt_hdf5_read_strings(file, "node_names", nullptr, &self->nodes, error) ||
        !vt_hdf5_read_strings(file, "track_names", nullptr, &self->tracks, error) ||
        !vt_hdf5_read_numbers(file, "tracks", nullptr, &self->points, error) ||
        (vt_hdf5_has_object(file, "video_path") &&
         !vt_hdf5_read_strings(file, "video_path", nullptr, &self->video, error)))
        return false;
    if (self->nodes.count == 0 || vt_names_find_duplicate(self->nodes.items, self->nodes.count))
        return vt_hdf5_fail_damaged(file, "node_names", error);
    if (!find_axes(file, self))
        return vt_hdf5_fail_damaged(file, "tracks", error);
    return vt_check_table_size(0, self->nodes.count, 0, file->name, error) &&
           read_scores(file, "point_scores", self, VT_COMPONENTS, &self->point_scores,
                       &self->point_score_axes, error) &&
           read_scores(file, "instance_scores", self, VT_POINTS, &self->instance_scores,
                       &self->instance_score_axes, error);
}

static double get_score(const vt_numeric_array *scores, const vt_array_axes *axes, size_t frame,
                        size_t track, size_t node) {
    return scores->values ? scores->values[vt_array_axes_get_offset(axes, frame, track, node)]
                          : NAN;
}

static bool has_instance(const analysis *self, size_t frame, size_t track) {
    for (size_t node = 0; node < self->nodes.count; node++)
        if (!isnan(self->points.values[vt_array_axes_get_offset(&self->axes, frame, track, node)]))
            return true;
    return false;
}

/* The only track of a file keeps its empty frames. */
static void add_track(const analysis *self, size_t track, const char *name, const char *file,
                      vt_keypoints *table) {
    for (size_t frame = 0; frame < self->axes.extent[VT_FRAMES]; frame++) {
        if (self->tracks.count > 1 && !has_instance(self, frame, track))
            continue;
        const vt_sleap_instance instance = {
            .video = self->video.count ? self->video.items[0] : "",
            .track = name,
            .frame = (double)frame,
            .number = track + 1,
            .score =
                get_score(&self->instance_scores, &self->instance_score_axes, frame, track, 0)};
        const size_t row = vt_add_sleap_row(table, &instance, file);
        for (size_t node = 0; node < self->nodes.count; node++) {
            const double *x =
                self->points.values + vt_array_axes_get_offset(&self->axes, frame, track, node);
            vt_keypoints_set_point(
                table, row, node, (double[]){x[0], x[self->axes.stride[VT_COMPONENTS]]},
                get_score(&self->point_scores, &self->point_score_axes, frame, track, node));
        }
    }
}

bool vt_read_sleap_analysis(vt_hdf5 *file, vt_keypoints *table, vt_error *error) {
    analysis self = {};
    const bool ok = read_arrays(file, &self, error);
    if (ok)
        vt_keypoints_init(table, self.nodes.items, self.nodes.count, 2);
    VT_AUTO_INDEX vt_index names = {};
    for (size_t track = 0; ok && track < self.axes.extent[VT_INDIVIDUALS]; track++)
        add_track(&self, track,
                  self.tracks.count ? vt_add_unique_name(&names, self.tracks.items[track]) : "",
                  file->name, table);
    free(self.points.values);
    free(self.point_scores.values);
    free(self.instance_scores.values);
    return ok;
}
