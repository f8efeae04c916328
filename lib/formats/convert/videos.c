#include "formats/convert/videos.h"

#include "core/cleanup.h"
#include "formats/convert/parameters.h"
#include "formats/convert/tracks.h"

#include <ctype.h>

typedef struct {
    vt_conversion *job;
    vt_keypoints *table;
    ptrdiff_t name_column, sequence_column, frame_column, track_column; /* on entry; or -1 */
    vt_index sequences;
    size_t associated_count; /* detections */
} grouping;

static const char *get_cell(const vt_keypoints *table, size_t row, ptrdiff_t column) {
    return column < 0 ? "" : vt_keypoints_text(table, row, (size_t)column);
}

/* Splits "clip_012.jpg" into "clip" and 12. */
static bool split_image_name(const char *name, vt_text *sequence, double *frame) {
    size_t end = strlen(name);
    const char *dot = strrchr(name, '.');
    if (dot && isalpha((unsigned char)dot[1]) && !strpbrk(dot, "/_-"))
        end = (size_t)(dot - name);
    size_t start = end;
    while (start > 0 && isdigit((unsigned char)name[start - 1]))
        start--;
    *sequence = (vt_text){name, start};
    while (sequence->size > 0 && strchr("_-./ ", name[sequence->size - 1]))
        sequence->size--;
    return vt_parse_number((vt_text){name + start, end - start}, frame) == VT_NUMBER_FINITE;
}

static bool parse_detection(grouping *self, size_t row, vt_detection *detection) {
    const char *name = get_cell(self->table, row, self->name_column);
    vt_text sequence = vt_text_of(get_cell(self->table, row, self->sequence_column));
    *detection = (vt_detection){.row = row};
    if (*name ? !split_image_name(name, &sequence, &detection->frame)
              : vt_parse_number(vt_text_of(get_cell(self->table, row, self->frame_column)),
                                &detection->frame) != VT_NUMBER_FINITE)
        return false;
    detection->sequence = vt_index_add(&self->sequences, sequence);
    return true;
}

static int compare_detections(const void *first, const void *second) {
    const vt_detection *a = first;
    const vt_detection *b = second;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static bool check_frame_sizes(const vt_keypoints *table, const vt_detection *detections,
                              size_t count, vt_error *error) {
    for (size_t first = 0, length = 0; first < count; first += length) {
        length = vt_count_frame_detections(detections + first, count - first);
        if (length > VT_MAX_DETECTIONS_PER_FRAME)
            return vt_fail_at(error, table->files[detections[first].row], 0,
                              "frame %g has %zu detections to associate; the limit is %zu",
                              detections[first].frame, length, VT_MAX_DETECTIONS_PER_FRAME);
    }
    return true;
}

/* The empty row of a frame with no detection belongs to the first track. New tracks take the unused
 * numbers from 1. */
static void write_tracks(grouping *self, const vt_detection *detections, size_t count,
                         vt_index *names) {
    vt_keypoints *table = self->table;
    const bool has_persons = vt_keypoints_find_text(table, "person") >= 0;
    VT_AUTO_BUFFER vt_buffer number = {};
    int64_t last_number = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_alone = (i == 0 || detections[i - 1].frame != detections[i].frame) &&
                              vt_count_frame_detections(detections + i, count - i) == 1;
        const size_t track =
            detections[i].track == VT_INDEX_ABSENT && is_alone ? 0 : detections[i].track;
        while (track != VT_INDEX_ABSENT && track >= names->count) {
            number.size = 0;
            vt_buffer_add_integer(&number, ++last_number);
            vt_index_add(names, vt_buffer_text(&number));
        }
        const char *name = track == VT_INDEX_ABSENT ? "" : vt_index_get_key(names, track).data;
        vt_keypoints_set_text(table, detections[i].row, "track", name);
        if (has_persons)
            vt_keypoints_set_text(table, detections[i].row, "person", name);
    }
}

static bool track_video(grouping *self, vt_detection *detections, size_t count, vt_error *error) {
    vt_keypoints *table = self->table;
    VT_AUTO_INDEX vt_index names = {};
    size_t untracked_count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = get_cell(table, detections[i].row, self->track_column);
        detections[i].track = *name ? vt_index_add(&names, vt_text_of(name)) : VT_INDEX_ABSENT;
        untracked_count += !*name;
    }
    if (untracked_count && !check_frame_sizes(table, detections, count, error))
        return false;
    const bool is_continuous =
        untracked_count && vt_associate_detections(table, detections, count, names.count);
    const bool has_names = *get_cell(table, detections[0].row, self->name_column);
    if (has_names && !is_continuous && names.count == 0)
        return true;
    const char *sequence = vt_index_get_key(&self->sequences, detections[0].sequence).data;
    for (size_t i = 0; has_names && i < count; i++) {
        vt_keypoints_set_text(table, detections[i].row, "sequence", sequence);
        vt_set_number(table, detections[i].row, "frame", detections[i].frame);
    }
    if (untracked_count)
        write_tracks(self, detections, count, &names);
    self->associated_count += untracked_count;
    self->job->has_recordings = true;
    return true;
}

bool vt_track_videos(vt_conversion *job, vt_keypoints *table, vt_error *error) {
    grouping self = {.job = job,
                     .table = table,
                     .name_column = vt_keypoints_find_text(table, VT_IMAGE_NAME_COLUMN),
                     .sequence_column = vt_keypoints_find_text(table, "sequence"),
                     .frame_column = vt_keypoints_find_text(table, "frame"),
                     .track_column = vt_keypoints_find_text(table, "track")};
    VT_AUTO_FREE vt_detection *detections = vt_allocate(table->rows, sizeof *detections);
    size_t count = 0;
    for (size_t row = 0; row < table->rows; row++)
        count += parse_detection(&self, row, &detections[count]);
    qsort(detections, count, sizeof *detections, compare_detections);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && detections[end].sequence == detections[first].sequence)
            end++;
        ok = track_video(&self, detections + first, end - first, error);
    }
    if (self.name_column >= 0)
        vt_keypoints_remove_text(table, (size_t)self.name_column);
    if (ok && self.associated_count && job->request->note)
        job->request->note("untracked rows that were associated by position: %zu",
                           self.associated_count);
    vt_index_free(&self.sequences);
    return ok;
}
