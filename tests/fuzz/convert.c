/* Any bytes as another tool's file: rejected with a message, or a table of finite numbers. MATLAB
 * and HDF5 files are left out, since libmatio and libhdf5 parse those. */
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/convert/convert.h"

#include "entry_point.h"

static bool is_parsed_by_library(const char *path) {
    vt_error error = {};
    vt_keypoint_format format = VT_FROM_TABLE;
    vt_input *input = vt_input_open(path, &error);
    const bool detected = vt_detect_keypoint_format(input, &format, &error);
    vt_input_close(input);
    return detected && (format == VT_FROM_MATLAB || format == VT_FROM_HDF5);
}

static void convert_file(const char *path, size_t variant) {
    static const vt_convert_request variants[] = {
        {.output = VT_CONVERT_AUTO},
        {.output = VT_CONVERT_KEYPOINTS, .source.input.path_count = 2, .min_score = 0.5},
        {.output = VT_CONVERT_SHAPES},
        {.individual = "single", .layout = "xy"},
        {.category = "1", .layout = "xys*n,p", .source.placeholders = VT_PLACEHOLDERS_KEEP},
        {.from_given = true, .from = VT_FROM_YOLO, .source.image_size = {640, 480}},
        {.output = VT_CONVERT_TRUTH},
    };
    vt_convert_request request = variants[variant % (sizeof variants / sizeof *variants)];
    request.source.input.paths = (const char *const[]){path, path};
    request.source.input.path_count += request.source.input.path_count == 0;
    vt_keypoints table;
    vt_error error = {};
    const bool ok = vt_convert(&request, &table, &error);
    assert(ok ? table.rows > 0 && table.dimensions >= 2 : error.message[0] != '\0');
    for (size_t i = 0; i < table.rows * table.points * table.dimensions; i++)
        assert(!isinf(table.coordinates[i]));
    vt_keypoints_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int file = memfd_create("fuzz", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    char path[sizeof "/dev/fd/2147483647"];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    if (!is_parsed_by_library(path))
        convert_file(path, size);
    close(file);
    return 0;
}
