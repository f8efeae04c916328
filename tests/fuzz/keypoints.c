/* Any bytes as a keypoint table or COCO: rejected with a message, or read into a table that
 * satisfies its invariants, whose names give consistent mirror pairs. */
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "core/names.h"
#include "vantage/keypoints_read.h"
#include "vantage/pairs.h"

#include "entry_point.h"

static void check_points(const vt_keypoints *table) {
    assert(table->points > 0 && !vt_names_find_duplicate(table->names, table->points));
    for (size_t i = 0; i < table->rows * table->points; i++) {
        const double *position = table->coordinates + i * table->dimensions;
        for (size_t axis = 0; axis < table->dimensions; axis++)
            assert(!isinf(position[axis]) && !isnan(position[axis]) == !isnan(position[0]));
        assert(!table->weights || (table->weights[i] > 0) == !isnan(position[0]));
    }
    for (size_t cell = 0; cell < table->rows * table->text_columns; cell++)
        assert(table->texts[cell]);
}

static void check_pairs(const vt_keypoints *table, const char *list) {
    vt_pairs pairs;
    vt_error error = {};
    if (!vt_pairs_find(table->names, table->points, list, &pairs, &error))
        return;
    for (size_t point = 0; point < table->points; point++) {
        const size_t partner = pairs.partner[point];
        assert(pairs.partner[partner] == point && pairs.side[partner] == -pairs.side[point]);
    }
    free(vt_pairs_describe(&pairs, table->names));
    vt_pairs_free(&pairs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const vt_keypoints_source variants[] = {
        {.dimensions = 0},
        {.dimensions = 2, .dropped = "status,category"},
        {.dimensions = 3, .numbers = "qw,scale"},
        {.keypoints = "b,a"},
        {.skeleton = "left,right"},
    };
    vt_keypoints_source source = variants[size % (sizeof variants / sizeof *variants)];
    source.input.input = vt_input_from_memory("fuzz", (vt_text){(const char *)data, size});
    vt_keypoints table;
    vt_error error = {};
    if (!vt_keypoints_read(&source, &table, &error)) {
        assert(error.message[0] && table.rows == 0);
        return 0;
    }
    check_points(&table);
    check_pairs(&table, nullptr);
    check_pairs(&table, table.rows ? vt_keypoints_id(&table, 0) : "a:b");
    vt_keypoints_free(&table);
    return 0;
}
