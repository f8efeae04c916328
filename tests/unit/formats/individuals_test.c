#include "formats/keypoints/individuals.h"

#include "core/cleanup.h"
#include "vantage/keypoints_read.h"

#include <criterion/criterion.h>

/* Checks the rows of the CSV `text`, each as "individual:frame", against `expected`. */
static void assert_individuals(const char *text, const char *group_column, vt_order order,
                               const char *expected) {
    const vt_keypoints_source source = {.input.input =
                                            vt_input_from_memory("table", vt_text_of(text))};
    vt_keypoints table;
    vt_error error = {};
    cr_assert(vt_keypoints_read(&source, &table, &error), "%s", error.message);
    VT_AUTO_POOL vt_pool pool = {};
    VT_AUTO_BUFFER vt_buffer actual = {};
    const vt_video_columns columns = vt_find_video_columns(&table, group_column, order);
    const vt_individuals videos = vt_assign_individuals(&table, &columns, &pool);
    for (size_t row = 0; videos.individuals && row < table.rows; row++) {
        vt_buffer_printf(&actual, "%s%zu", row ? " " : "", videos.individuals[row]);
        if (videos.frames)
            vt_buffer_printf(&actual, ":%g", videos.frames[row]);
    }
    cr_assert_str_eq(vt_buffer_string(&actual), expected);
    vt_keypoints_free(&table);
}

Test(individuals, are_keyed_by_sequence_and_track) {
    const char *text = "sequence,track,frame,a_x,a_y\nb,1,5,1,2\na,2,7,3,4\nb,1,0,5,6\na,1,7,7,8\n";
    assert_individuals(text, nullptr, VT_ORDER_AUTO, "2:5 1:7 2:0 0:7");
    assert_individuals(text, nullptr, VT_ORDER_NONE, "");
    assert_individuals("sequence,track,a_x,a_y\na,bc,1,2\nab,c,3,4\n", nullptr, VT_ORDER_AUTO,
                       "0 1");
}

Test(individuals, frame_alone_gives_one_individual_for_each_group) {
    const char *text = "kind,frame,a_x,a_y\ncat,1,1,2\ndog,2,3,4\ncat,,5,6\n";
    assert_individuals(text, nullptr, VT_ORDER_AUTO, "0:1 0:2 0:nan");
    assert_individuals(text, "kind", VT_ORDER_AUTO, "0:1 1:2 0:nan");
    assert_individuals("frame,a_x,a_y\na.png,1,2\nb.png,3,4\n", nullptr, VT_ORDER_AUTO, "");
}

Test(individuals, order_time_numbers_rows_in_file_order) {
    assert_individuals("track,a_x,a_y\n1,1,2\n2,3,4\n1,5,6\n", nullptr, VT_ORDER_TIME,
                       "0:0 1:0 0:1");
    assert_individuals("a_x,a_y\n1,2\n3,4\n", nullptr, VT_ORDER_TIME, "0:0 0:1");
    assert_individuals("a_x,a_y\n1,2\n3,4\n", nullptr, VT_ORDER_AUTO, "");
}

Test(individuals, rows_that_share_a_frame_are_unrelated) {
    assert_individuals("frame,a_x,a_y\n1,1,2\n2,3,4\n2,5,6\n3,7,8\n", nullptr, VT_ORDER_AUTO,
                       "0:1 1:nan 2:nan 0:3");
}
