#include "formats/keypoints/coordinates.h"

#include "formats/keypoints/border.h"
#include "formats/keypoints/image_size.h"

static vt_placeholder_counts apply_steps(vt_keypoints *table, const vt_keypoints_source *source,
                                         bool is_partial) {
    vt_placeholder_counts counts = vt_placeholders_hide(table, source, is_partial);
    vt_keypoints_scale_to_pixels(table, source->image_size);
    if (source->requires_pixels && source->placeholders == VT_PLACEHOLDERS_HIDE &&
        table->dimensions == 2)
        counts.clamped_count = vt_hide_clamped_points(table, source->image_size);
    return counts;
}

bool vt_prepare_coordinates(vt_keypoints *table, const vt_keypoints_source *source,
                            vt_error *error) {
    const vt_placeholder_counts counts = apply_steps(table, source, false);
    vt_placeholders_report(&counts, source);
    return vt_keypoints_check_units(table, source, error);
}

vt_placeholder_counts vt_prepare_batch_coordinates(vt_keypoints *batch,
                                                   const vt_keypoints_source *source) {
    return apply_steps(batch, source, true);
}
