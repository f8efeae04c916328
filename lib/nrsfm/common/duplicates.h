/* Rows that repeat an earlier row exactly, as from a frozen frame or a table joined twice. They
 * hold no new information, and a fit that counted them would mistake their noise for shape. */
#ifndef VT_NRSFM_COMMON_DUPLICATES_H
#define VT_NRSFM_COMMON_DUPLICATES_H

#include "vantage/reconstruction.h"

/* Gives each duplicate a status without a pose, so that it is not fitted. Returns, from `pool`, the
 * index of the first row with the same coordinates and weights as each row. */
const size_t *vt_exclude_duplicate_rows(const vt_observations *observations,
                                        vt_reconstruction *result, vt_pool *pool);

/* Copies to each duplicate the camera, status and shape of its row in `first_rows`. */
void vt_fill_duplicate_rows(const size_t *first_rows, vt_reconstruction *result);

#endif
