/* Keypoint tables in each form: the right points, or a message that names the cause. */
#include <criterion/criterion.h>
#include <math.h>
#include <omp.h>

#include "formats/keypoints/point_names.h"
#include "formats/keypoints/write.h"
#include "formats/keypoints_fixtures.h"
#include "io/fixtures.h"
#include "vantage/memory.h"
#include "vantage/random.h"

TestSuite(keypoints, .init = enter_temporary_directory, .fini = remove_temporary_directory);

static int warning_count;

static void count_warning(const char *format, ...) {
    (void)format;
    warning_count++;
}

static const char *read_text(const char *text, vt_keypoints_source source) {
    static vt_error error;
    vt_keypoints table;
    source.input.input = vt_input_from_memory("in", vt_text_of(text));
    source.warn = count_warning;
    warning_count = 0;
    return vt_keypoints_read(&source, &table, &error) ? format_keypoints(&table) : error.message;
}

static void expect_table_from(vt_keypoints_source source, const char *text, const char *expected) {
    const char *actual = read_text(text, source);
    const bool expects_error = vt_text_has_prefix(vt_text_of(expected), "in:");
    cr_expect(expects_error ? vt_text_has_prefix(vt_text_of(actual), expected)
                            : strcmp(actual, expected) == 0,
              "%s\nactual:   %s\nexpected: %s", text, actual, expected);
}

static void expect_table(const char *text, const char *expected) {
    expect_table_from((vt_keypoints_source){}, text, expected);
}

Test(keypoints, every_form_gives_the_same_table) {
    static const char *const forms[] = {
        "id,a_x,a_y,b_x,b_y\nu,1.5,2,,\nv,3,4,5,6\n",
        "a_Y,ID,a_X,b.y,b.x\n2,u,1.5,NA,7\n4,v,3,6,5\n",
        "id;a_x;a_y;b_x;b_y;b_visible\nu;1,5;2;9;9;false\nv;3;4;5;6;2\n",
        "id,a_x,a_y,a_score,b_x,b_y,b_score\nu,1.5,2,,9,9,0\nv,3,4,1,5,6,\n",
        "id,keypoint,x,y\nu,a,1.5,2\nv,a,3,4\nv,b,5,6\n",
        "id,bodypart,x,y,visible\nu,a,1.5,2,1\nv,A,3,4,1\nu,b,0,0,0\nv,b,5,6,1\n",
        "{\"id\":\"u\",\"keypoint\":\"a\",\"x\":1.5,\"y\":2}\n"
        "{\"id\":\"v\",\"keypoint\":\"b\",\"x\":5,\"y\":6}\n"
        "{\"id\":\"v\",\"keypoint\":\"a\",\"x\":3,\"y\":4}\n",
        "[{\"id\":\"u\",\"a_x\":1.5,\"a_y\":2,\"b_x\":NaN,\"b_y\":null},"
        "{\"id\":\"v\",\"a_x\":3,\"a_y\":4,\"b_x\":5,\"b_y\":6}]",
    };
    for (size_t i = 0; i < VT_COUNT(forms); i++)
        expect_table(forms[i], "id,a_x,a_y,b_x,b_y/u,1.5,2,,/v,3,4,5,6");
}

Test(keypoints, scores_weight_points_and_flags_hide_them) {
    expect_table("a_x,a_y,a_score,a_visible\n1,2,0.5,1\n3,4,0.9,0\n5,6,-1,1\n7,8,,\n",
                 "id,a_x,a_y,a_score/1,1,2,0.5/2,,,/3,,,/4,7,8,1");
}

Test(keypoints, boxes_pass_through_unless_selected) {
    const char *text = "id,bbox_x,bbox_y,a_x,a_y,b_x,b_y,size\nu,1,2,3,4,5,6,0.5\n";
    expect_table(text, "id,bbox_x,bbox_y,size,a_x,a_y,b_x,b_y/u,1,2,0.5,3,4,5,6");
    expect_table_from((vt_keypoints_source){.keypoints = "B,bbox", .dropped = "size"}, text,
                      "id,b_x,b_y,bbox_x,bbox_y/u,5,6,1,2");
    expect_table_from((vt_keypoints_source){.keypoints = "c"}, text,
                      "in: there is no keypoint 'c'");
    expect_table("id;size;a_x;a_y\n1,5;2,5;1;2\n", "id,size,a_x,a_y/\"1,5\",2.5,1,2");
}

Test(keypoints, dimensions_are_dropped_or_required) {
    expect_table_from((vt_keypoints_source){.dimensions = 2}, "id,a_x,a_y,a_z\nu,1,2,\n",
                      "id,a_x,a_y/u,1,2");
    expect_table_from((vt_keypoints_source){.dimensions = 2}, "id,keypoint,x,y,z\nu,a,1,2,3\n",
                      "id,a_x,a_y/u,1,2");
    expect_table_from((vt_keypoints_source){.dimensions = 3}, "id,a_x,a_y\nu,1,2\n",
                      "in: these are 2D");
}

Test(keypoints, a_reconstruction_gives_its_cameras_as_numbers) {
    const vt_keypoints_source source = {
        .input.input =
            vt_input_from_memory("in", vt_text_of("id,status,qw,a_x,a_y,a_z\n\nu,ok,0.5,1,2,3\n")),
        .numbers = "scale,qw"};
    vt_keypoints table;
    cr_assert(vt_keypoints_read(&source, &table, &(vt_error){}));
    cr_expect(!table.number_found[0] && isnan(table.numbers[0]));
    cr_expect(table.number_found[1] && table.numbers[1] == 0.5);
    cr_expect(table.lines[0] == 3 && strcmp(table.files[0], "in") == 0);
    cr_expect_str_eq(format_keypoints(&table), "id,status,a_x,a_y,a_z/u,ok,1,2,3");
}

Test(keypoints, repeated_ids_stay_apart_in_the_long_form) {
    const char *expected = "id,a_x,a_y,b_x,b_y/u,1,2,3,4/u,5,6,7,8";
    expect_table("id,keypoint,x,y\nu,a,1,2\nu,b,3,4\nu,a,5,6\nu,b,7,8\n", expected);
    expect_table("id,keypoint,x,y\nu,a,1,2\nu,a,5,6\nu,b,3,4\nu,b,7,8\n", expected);
    expect_table("id,keypoint,x,y\nu,a,1,2\nv,a,9,8\nu,a,5,6\nu,b,7,8\n",
                 "id,a_x,a_y,b_x,b_y/u,1,2,,/v,9,8,,/u,5,6,7,8");
    expect_table("frame,track,node,x,y\n0,m,a,1,2\n0,n,b,3,4\n",
                 "id,frame,track,a_x,a_y,b_x,b_y/1,0,m,1,2,,/2,0,n,,,3,4");
}

Test(keypoints, errors_name_their_cause) {
    expect_table("id,a_x,a_y\nu,1,2\nv,oops,2\n", "in:3:");
    expect_table("id,a_x,a_y\nu,1,inf\n", "in:2:");
    expect_table("id,a_x,a_y,b_x\nu,1,2,3\n", "in:1: there is no column 'b_y'");
    expect_table("id,a_x,a_y,a.x\nu,1,2,3\n", "in:1: columns 'a_x' and 'a.x'");
    expect_table("id,name\nu,1\n", "in:1: no keypoints");
    expect_table("id,keypoint,x,y\nu,,1,2\n", "in:2: the keypoint has no name");
    expect_table("[{\"keypoints\":[1,2,1]},{\"keypoints\":[1,2,1,3,4,1]}]",
                 "in:1: object 2 has 2 keypoints");
    expect_table("[{\"keypoints\":[1,2,1]},\n{\"keypoints\":[1,2]}]", "in:2: keypoint 1 of");
    expect_table("{\"annotations\":[{\"id\":1,\n\"keypoints\":[1,2,1]},\n{\"keypoints\":[1,",
                 "in:3: the JSON ends");
    expect_table("scorer,s,s\nbodyparts,a,a\ncoords,x,y\n",
                 "in: this is a DeepLabCut file; convert it first: kp-convert");
}

Test(keypoints, placeholders_are_hidden_with_a_warning) {
    static const char *const values[] = {"0", "-1", "-999", "9999"};
    for (size_t i = 0; i < VT_COUNT(values); i++) {
        const char *v = values[i];
        char *text = vt_format_text("a_x,a_y,b_x,b_y\n%s,%s,3,4\n5,6,%s,%s\n", v, v, v, v);
        expect_table(text, "id,a_x,a_y,b_x,b_y/1,,,3,4/2,5,6,,");
        cr_expect_eq(warning_count, 1);
        cr_expect(!strstr(
            read_text(text, (vt_keypoints_source){.placeholders = VT_PLACEHOLDERS_KEEP}), ",,"));
        free(text);
    }
    expect_table("a_x,a_y,b_x,b_y\n0,0,3,4\n0,0,5,6\n", "id,a_x,a_y,b_x,b_y/1,,,3,4/2,,,5,6");
}

Test(keypoints, a_placeholder_may_be_any_position) {
    expect_table("a_x,a_y,b_x,b_y,c_x,c_y\n0,480,0,480,1,2\n3,4,0,480,0,480\n0,480,5,6,7,900\n",
                 "id,a_x,a_y,b_x,b_y,c_x,c_y/1,,,,,1,2/2,3,4,,,,/3,,,5,6,7,900");
}

Test(keypoints, coco_ids_keep_their_digits) {
    expect_table(
        "{\"info\":{\"annotations\":[1]},\"categories\":[{\"id\":1,\"name\":\"}[\","
        "\"keypoints\":[\"a\"]}],"
        "\"annotations\":[{\"id\":12345678901234567891,\"category_id\":1.0,\"keypoints\":[1,2,1]"
        "}]}",
        "id,category,a_x,a_y/12345678901234567891,}[,1,2");
}

Test(keypoints, names_match_with_blanks_for_underscores) {
    expect_table_from((vt_keypoints_source){.keypoints = "left_eye"},
                      "Id,BBox Centre X,BBox Centre Y,Left Eye X,left_eye_y\nu,1,2,3,4\n",
                      "id,BBox Centre X,BBox Centre Y,Left Eye_x,Left Eye_y/u,1,2,3,4");
}

Test(keypoints, a_real_origin_is_kept_with_a_warning) {
    expect_table("a_x,a_y,b_x,b_y\n0,0,-3,4\n0,0,5,-6\n",
                 "id,a_x,a_y,b_x,b_y/1,0,0,-3,4/2,0,0,5,-6");
    cr_expect_eq(warning_count, 1);
    expect_table("a_x,a_y,b_x,b_y\n0,0,0,4\n5,0,0,0\n", "id,a_x,a_y,b_x,b_y/1,0,0,0,4/2,5,0,0,0");
    cr_expect_eq(warning_count, 1);
}

static vt_keypoints make_random_table(size_t rows, size_t dimensions, vt_random *random) {
    static const char *const texts[] = {"=1+1", "a,\"b\"", "ü", "007", "'x"};
    vt_keypoints table;
    vt_keypoints_init_numbered(&table, 5, dimensions);
    for (size_t row = 0; row < rows; row++) {
        vt_keypoints_add_row(&table, texts[vt_random_below(random, VT_COUNT(texts))], "made", 0);
        vt_keypoints_set_text(&table, row, "note", texts[vt_random_below(random, VT_COUNT(texts))]);
        for (size_t point = 0; point < table.points; point++) {
            double position[3];
            for (size_t axis = 0; axis < 3; axis++)
                position[axis] =
                    ldexp(vt_random_normal(random), (int)vt_random_below(random, 200) - 100);
            vt_keypoints_set_point(&table, row, point, position, vt_random_normal(random) + 1);
        }
    }
    return table;
}

Test(keypoints, writing_then_reading_changes_nothing) {
    static const vt_format formats[] = {VT_FORMAT_CSV, VT_FORMAT_TSV, VT_FORMAT_JSON,
                                        VT_FORMAT_JSONL};
    vt_random random = vt_random_seeded(1, 0);
    for (size_t i = 0; i < 2 * VT_COUNT(formats); i++) {
        vt_keypoints table = make_random_table(1500, 2 + i % 2, &random);
        vt_keypoints reloaded;
        vt_error error = {};
        const char *path = "table";
        cr_assert(vt_keypoints_write(
            &table, &(vt_destination){.path = path, .format = formats[i / 2]}, &error));
        cr_assert(vt_keypoints_read(&(vt_keypoints_source){.input = {&path, 1}}, &reloaded, &error),
                  "%s", error.message);
        char *expected = strdup(format_keypoints(&table));
        cr_expect(strcmp(format_keypoints(&reloaded), expected) == 0, "case %zu", i);
        free(expected);
    }
}

static bool copy_batch(void *context, vt_keypoints *batch, int thread, vt_rows *rows,
                       vt_error *error) {
    (void)context;
    for (size_t row = 0; row < batch->rows; row++) {
        vt_put_keypoint_texts(rows, batch, row);
        vt_put_points(rows, vt_keypoints_row(batch, row), nullptr, batch->points, 2);
        vt_end_row(rows);
    }
    return thread < 2 || vt_fail(error, "too many threads");
}

static void stream_copy(const vt_keypoints_source *source, const char *path) {
    vt_error error = {};
    vt_keypoints_stream *stream = vt_keypoints_open(source, &error);
    vt_writer *writer = vt_writer_open(&(vt_destination){.path = path}, &error);
    cr_assert(stream && writer, "%s", error.message);
    vt_keypoints_add_text_headers(writer, vt_keypoints_layout(stream));
    vt_keypoints_add_point_headers(writer, vt_keypoints_layout(stream), 2, false);
    vt_writer_begin(writer);
    cr_assert(vt_writer_close(writer, vt_keypoints_run(stream, writer, copy_batch, nullptr, &error),
                              &error));
    vt_keypoints_close(stream);
}

Test(keypoints, a_stream_gives_the_rows_of_a_whole_read) {
    static const char *const headers[] = {"id,note,a_x,a_y", "frame,note,a_x,a_y",
                                          "id,keypoint,x,y"};
    const char *path = "in.csv";
    const vt_keypoints_source source = {.input = {&path, 1}};
    omp_set_num_threads(2);
    for (size_t i = 0; i < VT_COUNT(headers); i++) {
        vt_buffer text = {};
        vt_buffer_printf(&text, "%s\n", headers[i]);
        for (int row = 1; row < 40000; row++)
            vt_buffer_printf(&text, "r%d,a,%d,%d\n", row, row % 7 ? row : 0, row % 7 ? 5 : 0);
        save(path, vt_buffer_string(&text));
        stream_copy(&source, "streamed.csv");
        vt_keypoints table;
        cr_assert(vt_keypoints_read(&source, &table, &(vt_error){}));
        cr_expect(table.rows == 39999 && vt_keypoints_count_visible_points(&table, 6) == 0);
        cr_assert(
            vt_keypoints_write(&table, &(vt_destination){.path = "whole.csv"}, &(vt_error){}));
        text.size = 0;
        vt_buffer_add_string(&text, contents("whole.csv"));
        cr_expect(strcmp(contents("streamed.csv"), vt_buffer_string(&text)) == 0, "%s", headers[i]);
        vt_keypoints_free(&table);
        vt_buffer_free(&text);
    }
}
