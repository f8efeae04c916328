#include "formats/convert/recordings.h"

#include "core/cleanup.h"
#include "formats/convert/videos.h"
#include "formats/keypoints/storage.h"

/* Returns the column of the first name in `list` that the table has, or -1. */
static ptrdiff_t find_first_column(const vt_keypoints *table, const char *const *list) {
    ptrdiff_t column = -1;
    for (; column < 0 && *list; list++)
        column = vt_keypoints_find_text(table, *list);
    return column;
}

/* Copies the first of the synonyms list[1...] to a new column list[0], unless that exists. Returns
 * the column, or -1. */
static ptrdiff_t add_standard_column(vt_keypoints *table, const char *const *list) {
    const ptrdiff_t source = find_first_column(table, list);
    if (source < 0)
        return source;
    const size_t target = vt_keypoints_add_text(table, list[0]);
    for (size_t row = 0; row < table->rows; row++)
        table->texts[row * table->text_columns + target] =
            vt_keypoints_text(table, row, (size_t)source);
    return (ptrdiff_t)target;
}

/* A video that an earlier file also names, such as another run's, is prefixed by the stem. */
static void name_sequences(vt_conversion *job, const char *stem, vt_keypoints *part) {
    const size_t column = vt_keypoints_add_text(part, "sequence");
    const size_t earlier_count = job->sequences.count;
    const char *video = nullptr;
    const char *name = nullptr;
    for (size_t row = 0; row < part->rows; row++) {
        const char **cell = &part->texts[row * part->text_columns + column];
        if (!video || strcmp(video, *cell) != 0) {
            name = video = *cell;
            if (!*video || vt_index_add(&job->sequences, vt_text_of(video)) < earlier_count) {
                VT_AUTO_FREE char *text = vt_format_text("%s%s%s", stem, *video ? "/" : "", video);
                name = vt_keypoints_store_text(part, text);
            }
        }
        *cell = name;
    }
}

void vt_label_recordings(vt_conversion *job, const char *stem, bool is_table, vt_keypoints *part) {
    static const char *const frames[] = {"frame", "frame_idx", "frame_id", "fnum", nullptr};
    static const char *const tracks[] = {"track", "individual", "track_id", "person", nullptr};
    static const char *const videos[] = {"sequence", "video_path", "video", "video_idx", nullptr};
    const ptrdiff_t frame = part->rows ? find_first_column(part, frames) : -1;
    if (frame < 0 || vt_keypoints_find_text(part, VT_IMAGE_NAME_COLUMN) >= 0 ||
        vt_parse_number(vt_text_of(vt_keypoints_text(part, 0, (size_t)frame)), &(double){}) !=
            VT_NUMBER_FINITE)
        return;
    const bool keeps_sequences =
        is_table && (!job->has_multiple_files || vt_keypoints_find_text(part, "sequence") >= 0);
    add_standard_column(part, videos);
    if (stem && !keeps_sequences)
        name_sequences(job, stem, part);
    add_standard_column(part, tracks);
    add_standard_column(part, frames);
    job->has_recordings |= !keeps_sequences;
}

static bool has_shared_id(const vt_keypoints *table, size_t column) {
    size_t row = 1;
    while (row < table->rows &&
           !strcmp(vt_keypoints_text(table, row, column), vt_keypoints_text(table, 0, column)))
        row++;
    if (row == table->rows)
        return false;
    VT_AUTO_INDEX vt_index ids = {};
    VT_AUTO_FREE const char **sequences = vt_allocate(table->rows, sizeof *sequences);
    for (row = 0; row < table->rows; row++) {
        const char **first =
            &sequences[vt_index_add(&ids, vt_text_of(vt_keypoints_id(table, row)))];
        const char *sequence = vt_keypoints_text(table, row, column);
        if (*first && strcmp(*first, sequence) != 0)
            return true;
        *first = sequence;
    }
    return false;
}

static void make_ids_unique(vt_keypoints *table) {
    const ptrdiff_t column = vt_keypoints_find_text(table, "sequence");
    if (column < 0 || !has_shared_id(table, (size_t)column))
        return;
    VT_AUTO_BUFFER vt_buffer id = {};
    for (size_t row = 0; row < table->rows; row++) {
        id.size = 0;
        vt_buffer_add_string(&id, vt_keypoints_text(table, row, (size_t)column));
        vt_buffer_add_string(&id, id.size ? "-" : "");
        vt_buffer_add_string(&id, vt_keypoints_id(table, row));
        vt_keypoints_set_text(table, row, "id", vt_buffer_string(&id));
    }
}

bool vt_finish_recordings(vt_conversion *job, vt_keypoints *table, vt_error *error) {
    if (job->needs_tracks && !vt_track_videos(job, table, error))
        return false;
    if (job->has_recordings)
        make_ids_unique(table);
    return true;
}
