/* detections FORMAT ROWS FILE: a video of two people with 17 points each, as SLEAP's analysis file
 * (hdf5), MMPose's untracked predictions (json) or DeepLabCut's CSV (csv). */
#include <hdf5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t PERSON_COUNT = 2;
constexpr size_t POINT_COUNT = 17;

/* x, y or the score, with two decimals. */
static double compute_value(size_t frame, size_t person, size_t point, size_t axis) {
    const double wave = sin(0.01 * (double)frame + (double)(point * (axis + 1)));
    return round(axis == 2 ? 75 + 20 * wave : 1e4 * (3 + 6 * (double)person + wave)) / 100;
}

static void write_dataset(hid_t file, const char *name, hid_t type, int rank, const hsize_t *shape,
                          const void *values) {
    const hid_t space = H5Screate_simple(rank, shape, nullptr);
    const hid_t dataset =
        H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0)
        exit(EXIT_FAILURE);
    H5Dclose(dataset);
    H5Sclose(space);
}

static void write_hdf5(const char *path, size_t frame_count) {
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const size_t count = PERSON_COUNT * POINT_COUNT * frame_count;
    double *values = calloc(count, 2 * sizeof *values);
    if (!values)
        exit(EXIT_FAILURE);
    double *value = values;
    for (size_t series = 0; series < 2 * PERSON_COUNT * POINT_COUNT; series++)
        for (size_t frame = 0; frame < frame_count; frame++)
            *value++ = compute_value(frame, series / POINT_COUNT / 2, series % POINT_COUNT,
                                     series / POINT_COUNT % 2);
    write_dataset(file, "tracks", H5T_NATIVE_DOUBLE, 4,
                  (hsize_t[]){PERSON_COUNT, 2, POINT_COUNT, frame_count}, values);
    value = values;
    for (size_t series = 0; series < PERSON_COUNT * POINT_COUNT; series++)
        for (size_t frame = 0; frame < frame_count; frame++)
            *value++ = compute_value(frame, 0, series % POINT_COUNT, 2);
    write_dataset(file, "point_scores", H5T_NATIVE_DOUBLE, 3,
                  (hsize_t[]){PERSON_COUNT, POINT_COUNT, frame_count}, values);
    write_dataset(file, "node_names", H5T_FORTRAN_S1, 1, (hsize_t[]){POINT_COUNT},
                  "abcdefghijklmnopq");
    write_dataset(file, "track_names", H5T_FORTRAN_S1, 1, (hsize_t[]){PERSON_COUNT}, "12");
    free(values);
    H5Fclose(file);
}

static void write_json(size_t frame_count) {
    for (size_t frame = 0; frame < frame_count; frame++) {
        printf("%s{\"frame_id\": %zu, \"instances\": [", frame ? ", " : "[", frame);
        for (size_t i = 0; i < PERSON_COUNT; i++) {
            const size_t person = (i + frame) % PERSON_COUNT;
            printf("%s{\"keypoints\": [", i ? ", " : "");
            for (size_t point = 0; point < POINT_COUNT; point++)
                printf("%s[%g, %g]", point ? ", " : "", compute_value(frame, person, point, 0),
                       compute_value(frame, person, point, 1));
            printf("], \"keypoint_scores\": [");
            for (size_t point = 0; point < POINT_COUNT; point++)
                printf("%s%g", point ? ", " : "", compute_value(frame, person, point, 2));
            printf("]}");
        }
        printf("]}");
    }
    puts("]");
}

static void write_csv(size_t frame_count) {
    constexpr size_t COLUMN_COUNT = PERSON_COUNT * POINT_COUNT * 3;
    const char *const levels[] = {"scorer", "individuals", "bodyparts", "coords"};
    const char *const coords[] = {"x", "y", "likelihood"};
    for (size_t level = 0; level < 4; level++) {
        printf("%s", levels[level]);
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            if (level == 3)
                printf(",%s", coords[i % 3]);
            else
                printf(",n%zu", level == 2 ? i / 3 % POINT_COUNT : level * i / 3 / POINT_COUNT);
        }
        puts("");
    }
    for (size_t frame = 0; frame < frame_count; frame++) {
        printf("%zu", frame);
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            printf(",%g", compute_value(frame, i / 3 / POINT_COUNT, i / 3 % POINT_COUNT, i % 3));
        puts("");
    }
}

int main(int argc, char **argv) {
    if (argc != 4)
        return EXIT_FAILURE;
    const size_t frame_count = strtoul(argv[2], nullptr, 10) / PERSON_COUNT;
    if (strcmp(argv[1], "hdf5") == 0)
        write_hdf5(argv[3], frame_count);
    else if (freopen(argv[3], "w", stdout))
        (strcmp(argv[1], "json") == 0 ? write_json : write_csv)(frame_count);
    else
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
