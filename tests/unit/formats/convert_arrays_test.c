/* NumPy and MATLAB files, written here and converted. */
#include <criterion/criterion.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/cleanup.h"
#include "formats/convert/convert.h"
#include "formats/convert/layout_inference.h"
#include "formats/keypoints_fixtures.h"
#include "io/array/layout.h"
#include "io/fixtures.h"
#include "io/output.h"
#include "vantage/memory.h"

TestSuite(convert, .init = enter_temporary_directory, .fini = remove_temporary_directory);

/* Expects the table; or, for a text that does not start with "id,", a message that holds it. */
static void expect_conversion(const char *path, vt_convert_request request, const char *expected) {
    vt_keypoints table;
    vt_error error = {};
    request.source.input = (vt_source){.paths = &path, .path_count = 1};
    const char *actual =
        vt_convert(&request, &table, &error) ? format_keypoints(&table) : error.message;
    cr_expect(vt_text_has_prefix(vt_text_of(expected), "id,") ? !strcmp(actual, expected)
                                                              : !!strstr(actual, expected),
              "%s\nactual:   %s\nexpected: %s", path, actual, expected);
}

static void expect_npy(vt_array_layout shape, const double *values, const char *layout,
                       const char *expected) {
    vt_buffer bytes = {};
    shape.kind = VT_ARRAY_FLOAT;
    shape.item_size = sizeof *values;
    vt_array_layout_format(&shape, &bytes);
    vt_buffer_add(&bytes, values, shape.shape[0] * vt_array_get_row_size(&shape) * sizeof *values);
    cr_assert(vt_write_file("a.npy", bytes.data, bytes.size, &(vt_error){}));
    vt_buffer_free(&bytes);
    expect_conversion("a.npy", (vt_convert_request){.layout = layout}, expected);
}

static const double SEQUENCE[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

Test(convert, array_layout_is_inferred_or_specified) {
    const vt_array_layout cube = {.rank = 3, .shape = {2, 2, 2}};
    const vt_array_layout matrix = {.rank = 2, .shape = {4, 2}};
    expect_npy(cube, SEQUENCE, nullptr, "id,p01_x,p01_y,p02_x,p02_y/1,1,2,3,4/2,5,6,7,8");
    expect_npy(cube, SEQUENCE, "xy,p,n", "id,p01_x,p01_y,p02_x,p02_y/1,1,5,3,7/2,2,6,4,8");
    expect_npy(matrix, SEQUENCE, "n*xy,p", "id,p01_x,p01_y,p02_x,p02_y/1,1,3,2,4/2,5,7,6,8");
    expect_npy(matrix, SEQUENCE, "xy*n,p", "id,p01_x,p01_y,p02_x,p02_y/1,1,5,2,6/2,3,7,4,8");
    expect_npy(matrix, SEQUENCE, "n*xyz,p", "the layout n*xyz,p does not fit");
    expect_npy((vt_array_layout){.rank = 4, .shape = {2, 2, 1, 2}}, SEQUENCE, "n,i,p,xy",
               "id,individual,frame,sequence,track,p01_x,p01_y/1-1,1,1,a,1,1,2/2-1,1,2,a,1,5,6/"
               "1-2,2,1,a,2,3,4/2-2,2,2,a,2,7,8");
    expect_npy((vt_array_layout){.rank = 2, .shape = {1, 8}}, SEQUENCE, nullptr,
               "(1 x 8): the layout cannot be inferred");
}

Test(convert, a_third_number_is_a_depth_or_a_score) {
    const vt_array_layout shape = {.rank = 3, .shape = {2, 1, 3}};
    expect_npy(shape, SEQUENCE, nullptr, "id,p01_x,p01_y,p01_z/1,1,2,3/2,4,5,6");
    expect_npy(shape, (double[]){100, 200, 0.5, 9, 9, 0}, nullptr,
               "id,p01_x,p01_y,p01_score/1,100,200,0.5/2,,,");
    expect_npy(shape, (double[]){0.1, 0.2, 2, NAN, 9, 1}, nullptr, "id,p01_x,p01_y/1,0.1,0.2/2,,");
    expect_npy(shape, (double[]){1, 2, 3, INFINITY, 5, 6}, nullptr, "point 1 of row 2 is infinite");
}

Test(convert, a_third_number_that_may_be_either_is_rejected) {
    const vt_array_layout shape = {.rank = 3, .shape = {2, 1, 3}};
    const char *const message = "give --layout n,p,xys or n,p,xyz";
    expect_npy(shape, (double[]){100, 200, 7.5, 9, 9, 0.2}, nullptr, message);
    expect_npy(shape, (double[]){0.1, 0.2, 0.9, 0.3, 0.4, 0.5}, nullptr, message);
    expect_npy(shape, (double[]){100, 200, 7.5, 9, 9, -6}, nullptr,
               "id,p01_x,p01_y,p01_z/1,100,200,7.5/2,9,9,-6");
}

/* Every value is 0.5, which is a score beside the first, 100. */
static void expect_layouts(vt_numeric_array array, vt_numeric_array scores, const char *expected) {
    const size_t count = vt_numeric_array_count_values(&array);
    VT_AUTO_FREE double *values = array.values = vt_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = i ? 0.5 : 100;
    scores.values = scores.rank ? values : nullptr;
    VT_AUTO_BUFFER vt_buffer layouts = {};
    vt_list_possible_layouts(&array, &scores, false, &layouts);
    cr_expect_str_eq(vt_buffer_string(&layouts), expected);
}

#define SHAPE(...)                                                                                 \
    (vt_numeric_array) {                                                                           \
        .rank = sizeof(size_t[]){__VA_ARGS__} / sizeof(size_t), .shape = { __VA_ARGS__ }           \
    }

Test(convert, every_conventional_order_of_four_axes_is_a_candidate) {
    const vt_numeric_array none = {};
    expect_layouts(SHAPE(50, 1, 17, 2), none, "n,i,p,xy");
    expect_layouts(SHAPE(50, 2, 17, 3), none, "n,i,p,xys");
    expect_layouts(SHAPE(1, 2, 17, 50), none, "i,xy,p,n");
    expect_layouts(SHAPE(50, 2, 17, 2), none, "n,i,p,xy or n,xy,p,i");
    expect_layouts(SHAPE(2, 50, 17, 2), none, "n,i,p,xy or i,n,p,xy");
    expect_layouts(SHAPE(50, 2, 17, 2), SHAPE(50, 2, 17), "n,i,p,xy");
    expect_layouts(SHAPE(50, 2, 17, 2), SHAPE(50, 17, 2), "n,xy,p,i");
    expect_layouts(SHAPE(50, 17, 3), SHAPE(50, 17, 1), "n,p,xyz");
}

Test(convert, points_before_frames_are_not_read_as_frames) {
    double values[4][10][2];
    for (int point = 0; point < 4; point++)
        for (int frame = 0; frame < 10; frame++)
            values[point][frame][0] = values[point][frame][1] = 100 * point + frame;
    expect_npy((vt_array_layout){.rank = 3, .shape = {4, 10, 2}}, (double *)values, nullptr,
               "n,p,xy or p,n,xy");
}

#ifdef VT_HAVE_MATIO
#include <matio.h>

static matvar_t *make_matrix(const char *name, size_t rows, size_t columns, const double *values) {
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){rows, columns},
                         (void *)values, 0);
}

static matvar_t *make_scalar(double value) {
    return make_matrix(nullptr, 1, 1, &value);
}

static matvar_t *make_string(const char *value) {
    return Mat_VarCreate(nullptr, MAT_C_CHAR, MAT_T_UINT8, 2, (size_t[]){1, strlen(value)},
                         (void *)value, 0);
}

/* `values` holds each element's fields in turn. */
static matvar_t *make_struct(const char *name, size_t count, const char **fields,
                             unsigned field_count, matvar_t **values) {
    matvar_t *result = Mat_VarCreateStruct(name, 2, (size_t[]){1, count}, fields, field_count);
    for (size_t i = 0; i < count * field_count; i++)
        Mat_VarSetStructFieldByIndex(result, i % field_count, i / field_count, values[i]);
    return result;
}

static void save_mat(const char *path, enum mat_ft version, matvar_t **variables, size_t count) {
    mat_t *file = Mat_CreateVer(path, nullptr, version);
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(Mat_VarWrite(file, variables[i], MAT_COMPRESSION_NONE), 0);
        Mat_VarFree(variables[i]);
    }
    Mat_Close(file);
}

Test(convert, the_benchmarks_matrices_are_read_in_every_matlab_version) {
    static const enum mat_ft versions[] = {MAT_FT_MAT4, MAT_FT_MAT5, MAT_FT_MAT73};
    for (size_t i = 0; i < VT_COUNT(versions); i++) {
        save_mat("a.mat", versions[i],
                 (matvar_t *[]){make_matrix("S", 6, 1, SEQUENCE), make_matrix("Rs", 2, 3, SEQUENCE),
                                make_matrix("W", 4, 1, SEQUENCE)},
                 3);
        expect_conversion("a.mat", (vt_convert_request){}, "id,p01_x,p01_y/1,1,2/2,3,4");
        expect_conversion("a.mat", (vt_convert_request){.output = VT_CONVERT_SHAPES},
                          "id,p01_x,p01_y,p01_z/1,1,2,3/2,4,5,6");
        expect_conversion("a.mat", (vt_convert_request){.output = VT_CONVERT_TRUTH},
                          "id,r11,r12,r13,r21,r22,r23/1,1,3,5,2,4,6");
        save_mat("a.mat", versions[i], (matvar_t *[]){make_matrix("P3_gt", 6, 1, SEQUENCE)}, 1);
        expect_conversion("a.mat", (vt_convert_request){}, "id,p01_x,p01_y/1,1,3/2,2,4");
        struct stat status;
        cr_assert(stat("a.mat", &status) == 0 && truncate("a.mat", status.st_size - 9) == 0);
        expect_conversion("a.mat", (vt_convert_request){}, "damaged");
    }
}

Test(convert, scores_by_individual_weight_the_points) {
    matvar_t *variables[] = {Mat_VarCreate("keypoints", MAT_C_DOUBLE, MAT_T_DOUBLE, 4,
                                           (size_t[]){1, 2, 2, 2}, (void *)SEQUENCE, 0),
                             Mat_VarCreate("scores", MAT_C_DOUBLE, MAT_T_DOUBLE, 3,
                                           (size_t[]){1, 2, 2}, (double[]){0.5, 0, 0.25, 1}, 0)};
    save_mat("a.mat", MAT_FT_MAT5, variables, 2);
    expect_conversion("a.mat", (vt_convert_request){.layout = "n,i,p,xy"},
                      "id,individual,p01_x,p01_y,p01_score,p02_x,p02_y,p02_score/"
                      "1-1,1,1,5,0.5,3,7,0.25/1-2,2,,,,4,8,1");
}

static matvar_t *make_anchor(double status, const double *location) {
    return make_struct(
        nullptr, 1, (const char *[]){"location", "status"}, 2,
        (matvar_t *[]){make_matrix(nullptr, 1, location ? 2 : 0, location), make_scalar(status)});
}

static matvar_t *make_anchors(matvar_t *left, matvar_t *right) {
    return make_struct(nullptr, 1, (const char *[]){"left", "right"}, 2,
                       (matvar_t *[]){left, right});
}

static matvar_t *make_viewpoint(double distance) {
    const char *fields[] = {"azimuth_coarse", "elevation_coarse", "azimuth", "elevation",
                            "theta",          "distance"};
    return make_struct(nullptr, 1, fields, VT_COUNT(fields),
                       (matvar_t *[]){make_scalar(10), make_scalar(20), make_scalar(11),
                                      make_scalar(21), make_scalar(-3), make_scalar(distance)});
}

static matvar_t *make_point_names(void) {
    return Mat_VarCreate(nullptr, MAT_C_CELL, MAT_T_CELL, 2, (size_t[]){1, 2},
                         (matvar_t *[]){make_string("left"), make_string("right")}, 0);
}

/* One image with a car, a bus and another car, and two CAD models of cars. */
static void save_pascal3d(void) {
    const char *fields[] = {"class", "bbox", "occluded", "cad_index", "anchors", "viewpoint"};
    matvar_t *objects[] = {make_string("car"),
                           make_matrix(nullptr, 1, 4, SEQUENCE),
                           make_scalar(0),
                           make_scalar(2),
                           make_anchors(make_anchor(1, SEQUENCE), make_anchor(2, nullptr)),
                           make_viewpoint(5),
                           make_string("bus"),
                           make_matrix(nullptr, 1, 4, SEQUENCE),
                           make_scalar(0),
                           make_scalar(1),
                           make_anchors(make_anchor(1, SEQUENCE), make_anchor(1, SEQUENCE)),
                           make_viewpoint(5),
                           make_string("car"),
                           make_matrix(nullptr, 1, 4, (double[]){5.5, 6.9, 7, 8.4}),
                           make_scalar(1),
                           make_scalar(1),
                           make_anchors(make_anchor(3, SEQUENCE), make_anchor(1, SEQUENCE + 2)),
                           make_viewpoint(0)};
    matvar_t *models[] = {make_point_names(),
                          make_matrix(nullptr, 1, 3, SEQUENCE),
                          make_matrix(nullptr, 1, 3, SEQUENCE + 3),
                          make_point_names(),
                          make_matrix(nullptr, 1, 3, SEQUENCE + 6),
                          make_matrix(nullptr, 0, 0, nullptr)};
    matvar_t *record =
        make_struct("record", 1, (const char *[]){"objects"}, 1,
                    (matvar_t *[]){make_struct(nullptr, 3, fields, VT_COUNT(fields), objects)});
    matvar_t *cad = make_struct("car", 2, (const char *[]){"pnames", "left", "right"}, 3, models);
    cr_assert(!mkdir("CAD", 0700) && !mkdir("Annotations", 0700) &&
              !mkdir("Annotations/car_pascal", 0700));
    save_mat("Annotations/car_pascal/street.mat", MAT_FT_MAT5, &record, 1);
    save_mat("CAD/car.mat", MAT_FT_MAT5, &cad, 1);
}

#define COLUMNS "id,category,source,subtype,truncated,occluded,difficult,"

Test(convert, pascal3d_gives_keypoints_viewpoints_and_shapes_that_join) {
    save_pascal3d();
    expect_conversion(".", (vt_convert_request){},
                      COLUMNS "left_x,left_y,right_x,right_y/street-1,car,pascal,2,0,0,0,1,2,,/"
                              "street-3,car,pascal,1,0,1,0,,,3,4");
    expect_conversion(
        "Annotations", (vt_convert_request){.output = VT_CONVERT_TRUTH, .ids = VT_IDS_BY_BOX},
        COLUMNS "coarse,azimuth,elevation,theta/\"street-1,2,3,4\",car,pascal,2,0,0,0,0,11,21,-3/"
                "\"street-5,6,7,8\",car,pascal,1,0,1,0,1,10,20,-3");
    expect_conversion(
        "Annotations/car_pascal/", (vt_convert_request){.output = VT_CONVERT_SHAPES},
        COLUMNS "left_x,left_y,left_z,right_x,right_y,right_z/street-1,car,pascal,2,0,0,0,7,8,9,,,/"
                "street-3,car,pascal,1,0,1,0,1,2,3,4,5,6");
    expect_conversion(
        "CAD", (vt_convert_request){},
        "id,category,subtype,left_x,left_y,left_z,right_x,right_y,right_z/car-1,car,1,1,2,3,4,5,6/"
        "car-2,car,2,7,8,9,,,");
    expect_conversion(".", (vt_convert_request){.category = "bus"},
                      "no objects of the category bus");
    expect_conversion(".", (vt_convert_request){.output = VT_CONVERT_SHAPES, .cad = "none"},
                      "with --cad");
}
#endif
