/* What the tests of keypoint tables share. */
#ifndef VT_TESTS_UNIT_FORMATS_KEYPOINTS_FIXTURES_H
#define VT_TESTS_UNIT_FORMATS_KEYPOINTS_FIXTURES_H

#include "vantage/keypoints.h"

/* The table as the tools write it in CSV, with '/' between lines; valid until the next call. It
 * frees the table, and needs a temporary directory. */
const char *format_keypoints(vt_keypoints *table);

#endif
