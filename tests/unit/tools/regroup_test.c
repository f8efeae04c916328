#include "tools/reconstruct/regroup.h"

#include "core/cleanup.h"
#include "vantage/input.h"
#include "vantage/random.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

constexpr size_t ROW_COUNT = 30'000; /* enough for both spools to reach their files */
constexpr size_t TRACK_COUNT = 20;
constexpr size_t BATCH_ROW_COUNT = 4096;
constexpr int OUTPUT_ROW_LENGTH = 200;

static void put_row_number(const void *batch, size_t row, vt_rows *rows) {
    VT_AUTO_FREE char *text =
        vt_format_text("r%0*.0f", OUTPUT_ROW_LENGTH, vt_keypoints_row(batch, row)[0]);
    vt_put_string(rows, text);
    vt_end_row(rows);
}

/* Track 0 has about half of the rows, in runs of random length. A row's x is its index. */
static void generate_tracks(vt_keypoints *table, size_t *row_counts) {
    vt_keypoints_init(table, (const char *[]){"a", "b", "c", "d"}, 4, 2);
    vt_random random = vt_random_seeded(1, 0);
    for (size_t row = 0, track = 0; row < ROW_COUNT; row++) {
        if (vt_random_below(&random, 20) == 0)
            track = vt_random_below(&random, 2) * vt_random_below(&random, TRACK_COUNT);
        VT_AUTO_FREE char *name = vt_format_text("%zu", track);
        vt_keypoints_add_row(table, "id", "file", row + 2);
        vt_keypoints_set_text(table, row, "track", name);
        vt_keypoints_set_point(table, row, 0, (double[]){(double)row, (double)track}, 0.5);
        row_counts[track]++;
    }
}

static void assert_whole_tracks(const vt_keypoints *batch, const size_t *expected_counts) {
    size_t counts[TRACK_COUNT] = {};
    bool is_intact = true;
    for (size_t row = 0; row < batch->rows; row++) {
        const double *point = vt_keypoints_row(batch, row);
        counts[(size_t)point[1]]++;
        is_intact = is_intact && strtod(vt_keypoints_text(batch, row, 1), nullptr) == point[1] &&
                    batch->lines[row] == (size_t)point[0] + 2 &&
                    batch->weights[row * batch->points] == 0.5;
    }
    cr_assert(is_intact);
    for (size_t track = 0; track < TRACK_COUNT; track++) {
        cr_assert(counts[track] == 0 || counts[track] == expected_counts[track]);
        cr_assert(counts[track] == 0 || batch->rows <= BATCH_ROW_COUNT ||
                  counts[track] == batch->rows);
    }
}

Test(regroup, batches_hold_whole_individuals_and_output_keeps_the_input_order) {
    vt_keypoints table;
    size_t row_counts[TRACK_COUNT] = {};
    generate_tracks(&table, row_counts);
    char path[] = P_tmpdir "/regroup-XXXXXX";
    close(mkstemp(path));
    vt_error error = {};
    vt_writer *writer = vt_writer_open(&(vt_destination){.path = path}, &error);
    vt_writer_columns(writer, "row");
    vt_writer_begin(writer);
    const vt_video_columns columns = vt_find_video_columns(&table, nullptr, VT_ORDER_AUTO);
    vt_regrouper *regrouper = vt_regrouper_create(&table, &columns, writer);
    cr_assert(vt_regrouper_add_rows(regrouper, &table, &error));
    for (bool has_rows = true; has_rows;) {
        vt_keypoints batch = {};
        cr_assert(vt_regrouper_load_batch(regrouper, &batch, &error));
        has_rows = batch.rows > 0;
        assert_whole_tracks(&batch, row_counts);
        cr_assert(vt_regrouper_write_batch(regrouper, put_row_number, &batch, &error));
        vt_keypoints_free(&batch);
    }
    vt_regrouper_free(regrouper);
    cr_assert(vt_writer_close(writer, true, &error));

    VT_AUTO_BUFFER vt_buffer actual = {};
    VT_AUTO_BUFFER vt_buffer expected = {};
    cr_assert(vt_read_file(path, SIZE_MAX / 2, &actual, &error));
    unlink(path);
    vt_buffer_add_string(&expected, "row\n");
    for (size_t row = 0; row < ROW_COUNT; row++)
        vt_buffer_printf(&expected, "r%0*zu\n", OUTPUT_ROW_LENGTH, row);
    cr_assert(vt_text_equal(vt_buffer_text(&actual), vt_buffer_text(&expected)));
    vt_keypoints_free(&table);
}
