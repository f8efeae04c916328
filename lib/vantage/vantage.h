/* The public interface of libvantage; see libvantage(3). */
#ifndef VT_VANTAGE_VANTAGE_H
#define VT_VANTAGE_VANTAGE_H

#include "vantage/api.h"
#include "vantage/catalogue.h"
#include "vantage/catalogue_file.h"
#include "vantage/em_model.h"
#include "vantage/em_solve.h"
#include "vantage/error.h"
#include "vantage/groups.h"
#include "vantage/index.h"
#include "vantage/input.h"
#include "vantage/keypoints.h"
#include "vantage/keypoints_read.h"
#include "vantage/matrix3.h"
#include "vantage/memory.h"
#include "vantage/number.h"
#include "vantage/pairs.h"
#include "vantage/priorfree_solve.h"
#include "vantage/progress.h"
#include "vantage/random.h"
#include "vantage/reconstruction.h"
#include "vantage/rotation.h"
#include "vantage/rotation_error.h"
#include "vantage/shape_error.h"
#include "vantage/table.h"
#include "vantage/text.h"
#include "vantage/writer.h"

#endif
