#include "formats/keypoints_fixtures.h"

#include <criterion/criterion.h>

#include "formats/keypoints/write.h"
#include "io/fixtures.h"

const char *format_keypoints(vt_keypoints *table) {
    static vt_buffer text;
    vt_error error = {};
    cr_assert(vt_keypoints_write(table, &(vt_destination){.path = "written.csv"}, &error));
    vt_keypoints_free(table);
    text.size = 0;
    for (const char *at = contents("written.csv"); at[1]; at++)
        vt_buffer_add(&text, *at == '\n' ? "/" : at, 1);
    return vt_buffer_string(&text);
}
