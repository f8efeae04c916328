#include "nrsfm/common/packed.h"

#include "linalg/lane_algebra.h"

vt_packed_views vt_pack_views(const vt_views *views, vt_pool *pool) {
    const size_t points = views->points;
    vt_packed_views packed = {
        .images = views->images, .points = points, .groups = vt_count_lane_groups(views->images)};
    packed.observations = VT_POOL_ALLOCATE(pool, packed.groups * points, vt_packed_point);
    packed.valid_mask = VT_POOL_ALLOCATE(pool, packed.groups, vt_lanes);
    for (size_t group = 0; group < packed.groups; group++)
        for (size_t lane = 0; lane < VT_LANES; lane++) {
            const size_t image = vt_packed_get_image_index(views->images, group, lane);
            packed.valid_mask[group][lane] = image == group * VT_LANES + lane;
            for (size_t p = 0; p < points; p++) {
                vt_packed_point *point = &packed.observations[group * points + p];
                point->xy[0][lane] = views->xy[2 * (image * points + p)];
                point->xy[1][lane] = views->xy[2 * (image * points + p) + 1];
                point->weight[lane] = views->weight[image * points + p];
            }
        }
    return packed;
}

vt_pose vt_packed_get_pose(const vt_packed_pose *packed, size_t lane) {
    vt_pose pose = {.scale = packed->scale[lane],
                    .shift = {packed->shift[0][lane], packed->shift[1][lane]}};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            pose.rotation.m[i][j] = packed->rotation[i][j][lane];
    return pose;
}

void vt_packed_set_pose(vt_packed_pose *packed, size_t lane, const vt_pose *pose) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            packed->rotation[i][j][lane] = pose->rotation.m[i][j];
    packed->scale[lane] = pose->scale;
    packed->shift[0][lane] = pose->shift[0];
    packed->shift[1][lane] = pose->shift[1];
}

vt_packed_pose *vt_pack_poses(size_t images, const vt_pose *poses, vt_pool *pool) {
    const size_t groups = vt_count_lane_groups(images);
    vt_packed_pose *packed = VT_POOL_ALLOCATE(pool, groups, vt_packed_pose);
    for (size_t group = 0; group < groups; group++)
        for (size_t lane = 0; lane < VT_LANES; lane++)
            vt_packed_set_pose(&packed[group], lane,
                               &poses[vt_packed_get_image_index(images, group, lane)]);
    return packed;
}

void vt_unpack_poses(size_t images, const vt_packed_pose *packed, vt_pose *poses) {
    for (size_t image = 0; image < images; image++)
        poses[image] = vt_packed_get_pose(&packed[image / VT_LANES], image % VT_LANES);
}

VT_CLONED void vt_tabulate_products(size_t rows, size_t columns, const double *matrix,
                                    double *products) {
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j <= i; j++, products += columns)
            for (size_t k = 0; k < columns; k++)
                products[k] = matrix[i * columns + k] * matrix[j * columns + k];
}

VT_CLONED void vt_lanes_apply(size_t rows, size_t columns, const double *matrix, const vt_lanes *in,
                              vt_lanes *out) {
    size_t row = 0;
    for (; row + VT_PRODUCT_ROWS <= rows; row += VT_PRODUCT_ROWS)
        vt_lanes_product_tile(VT_PRODUCT_ROWS, 1, columns, matrix + row * columns, in, 1,
                              out + row);
    for (; row < rows; row++)
        vt_lanes_product_tile(1, 1, columns, matrix + row * columns, in, 1, out + row);
}
