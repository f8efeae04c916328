/* Reads the calibration files of OpenCV (YAML, XML, JSON), Anipose (TOML) and COLMAP (text). */
#ifndef VT_FORMATS_CALIBRATION_FILE_H
#define VT_FORMATS_CALIBRATION_FILE_H

#include "formats/calibration/calibration.h"

/* Adds the file's cameras to `calibration`; at least one on success. */
[[nodiscard]] bool vt_calibration_read_file(vt_calibration *calibration, const char *path,
                                            vt_error *error);

#endif
