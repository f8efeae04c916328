/* Fuzzes the shape model parser. A model that parses must lift a row without crashing. */
#include "vantage/catalogue_file.h"

#include <assert.h>
#include <math.h>

#include "entry_point.h"

static void lift_test_row(const vt_catalogue *catalogue) {
    vt_keypoints table;
    vt_keypoints_init(&table, catalogue->names, catalogue->name_count, 2);
    vt_keypoints_add_row(&table, "1", "fuzz", 1);
    for (size_t p = 0; p < table.points; p++)
        vt_keypoints_set_point(&table, 0, p, (const double[]){(double)p, (double)(p * p % 7)}, 1);
    if (catalogue->by)
        vt_keypoints_set_text(&table, 0, catalogue->by, catalogue->entries[0].group);
    vt_reconstruction result = {0};
    vt_error error;
    if (vt_catalogue_lift(catalogue, &table, VT_DEFAULT_MIN_VISIBLE, &result, &error))
        assert(!vt_status_has_pose(result.cameras[0].status) || isfinite(result.cameras[0].rmse));
    vt_reconstruction_release(&result);
    vt_keypoints_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    vt_catalogue catalogue = {0};
    vt_error error;
    if (vt_catalogue_parse(&catalogue, (vt_text){(const char *)data, size}, "fuzz", &error))
        lift_test_row(&catalogue);
    vt_catalogue_release(&catalogue);
    return 0;
}
