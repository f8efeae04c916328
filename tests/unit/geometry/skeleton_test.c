/* Mirror pairs and skeletons, from names. */
#include <criterion/criterion.h>

#include "core/names.h"
#include "geometry/skeleton/skeleton_list.h"
#include "vantage/memory.h"
#include "vantage/pairs.h"

/* Expects the pairs as "left:right left:right", or a part of the message. */
static void expect_pairs(const char *list, const char *listed, const char *expected) {
    size_t count = 0;
    const char **names = vt_names_split(list, &count);
    vt_pairs pairs;
    vt_error error = {};
    vt_buffer actual = {};
    const bool ok = vt_pairs_find(names, count, listed, &pairs, &error);
    for (size_t point = 0; ok && point < count; point++)
        if (pairs.side[point] < 0)
            vt_buffer_printf(&actual, "%s%s:%s", actual.size ? " " : "", names[point],
                             names[pairs.partner[point]]);
    cr_expect(ok ? strcmp(vt_buffer_string(&actual), expected) == 0
                 : *expected && strstr(error.message, expected),
              "%s\nactual:   %s%s\nexpected: %s", list, vt_buffer_string(&actual), error.message,
              expected);
    vt_buffer_free(&actual);
    vt_pairs_free(&pairs);
    free(names);
}

Test(pairs, sides_are_found_however_they_are_spelt) {
    static const char *const spellings[][2] = {{"left_wing", "right_wing"},
                                               {"wing_left", "wing_right"},
                                               {"top_left_corner", "top_right_corner"},
                                               {"leftEye", "rightEye"},
                                               {"EyeLeft", "EyeRight"},
                                               {"LEFT EYE", "RIGHT EYE"},
                                               {"LShoulder", "RShoulder"},
                                               {"LEar", "REar"},
                                               {"lHip", "rHip"},
                                               {"hipL", "hipR"},
                                               {"L_hip", "r_hip"},
                                               {"hand.l.2", "hand.r.2"},
                                               {"leftear", "rightear"},
                                               {"topleft", "topright"},
                                               {"lear", "rear"},
                                               {"LWRIST", "RWRIST"},
                                               {"earl", "earr"},
                                               {"L1", "R1"},
                                               {"left", "right"},
                                               {"left_rear_light", "right_rear_light"},
                                               {"Left_ear", "ear_R"},
                                               {"left_eye_right_corner", "right_eye_left_corner"}};
    for (size_t i = 0; i < VT_COUNT(spellings); i++) {
        char *list = vt_format_text("%s,nose,%s", spellings[i][1], spellings[i][0]);
        char *expected = vt_format_text("%s:%s", spellings[i][0], spellings[i][1]);
        expect_pairs(list, nullptr, expected);
        free(list);
        free(expected);
    }
    expect_pairs("LASI,RASI,LPSI,RPSI,CLAV", nullptr, "LASI:RASI LPSI:RPSI");
}

Test(pairs, other_words_are_not_sides) {
    expect_pairs("lower,leg,rear,light,upright,cleft,bright,root,Rear,LOWER_LIP,tail,collar",
                 nullptr, "");
    expect_pairs("lamp,ramp,L5,T12", nullptr, "");
    expect_pairs("J,K,L,M,Q,R", nullptr, "");
    expect_pairs("rear,left_ear,right_ear", nullptr, "left_ear:right_ear");
    expect_pairs("front_light,front_right,front_left", nullptr, "front_left:front_right");
}

Test(pairs, a_side_with_no_partner_is_named) {
    expect_pairs("left_eye,right_eye,left_wing", nullptr,
                 "'left_wing' has no partner on the right");
    expect_pairs("RHip,nose", nullptr, "'RHip' has no partner on the left");
    expect_pairs("leftear,rear", nullptr, "'leftear'");
}

Test(pairs, a_list_replaces_the_names) {
    expect_pairs("a,b,left_c,d", "B:a, d:left_c", "b:a d:left_c");
    expect_pairs("a,b,c", "a:b,b:c", "'b' twice");
    expect_pairs("a,b,c", "a:a", "'a' twice");
    expect_pairs("a,b,c", "a:z", "no keypoint 'z'");
    expect_pairs("a,b,c", "a,b", "'a' is not two keypoints");
}

static size_t count_edges(const char *edges) {
    size_t count = 0;
    for (vt_text path; vt_list_pop_item(&edges, ' ', &path);)
        count += vt_text_count_byte(path, '-') * (vt_text_count_byte(path, '*') ? 2 : 1);
    return count;
}

Test(skeletons, each_is_paired_joined_and_recognised) {
    for (const vt_skeleton *skeleton = vt_skeleton_list; skeleton->name; skeleton++) {
        size_t points = 0;
        size_t count = 0;
        const char **names = vt_skeleton_get_point_names(skeleton, &points);
        vt_pairs pairs;
        cr_expect(!vt_names_find_duplicate(names, points), "%s", skeleton->name);
        cr_expect(vt_pairs_find(names, points, nullptr, &pairs, &(vt_error){}), "%s",
                  skeleton->name);
        free(vt_skeleton_get_edges(skeleton, names, points, &count));
        cr_expect(strchr(skeleton->points, '@') ? count > count_edges(skeleton->edges)
                                                : count == count_edges(skeleton->edges),
                  "%s", skeleton->name);
        cr_expect_str_eq(vt_skeleton_find_by_points(names, points)->points, skeleton->points);
        vt_pairs_free(&pairs);
        free(names);
    }
}

Test(skeletons, the_face_has_the_mirror_pairs_of_300w) {
    static const size_t expected_pairs[][2] = {
        {0, 16},  {7, 9},   {8, 8},   {17, 26}, {21, 22}, {30, 30}, {31, 35}, {36, 45},
        {39, 42}, {40, 47}, {41, 46}, {48, 54}, {55, 59}, {56, 58}, {60, 64}, {65, 67}};
    size_t points = 0;
    const char **names =
        vt_skeleton_get_point_names(vt_skeleton_find_by_name("iBUG-68", &(vt_error){}), &points);
    vt_pairs pairs;
    cr_assert(points == 68 && vt_pairs_find(names, points, nullptr, &pairs, &(vt_error){}));
    for (size_t i = 0; i < VT_COUNT(expected_pairs); i++)
        cr_expect_eq(pairs.partner[expected_pairs[i][0]], expected_pairs[i][1]);
    vt_pairs_free(&pairs);
    free(names);
}

Test(skeletons, a_part_in_another_spelling_still_has_its_edges) {
    const char *const names[] = {"RWrist", "RElbow", "RShoulder", "Nose", "tag"};
    size_t count = 0;
    const vt_skeleton *skeleton = vt_skeleton_find_by_points(names, VT_COUNT(names));
    cr_assert_not_null(skeleton);
    free(vt_skeleton_get_edges(skeleton, names, VT_COUNT(names), &count));
    cr_expect_eq(count, 2);
    cr_expect_null(vt_skeleton_find_by_points((const char *const[]){"p01", "p02", "p03"}, 3));
}
