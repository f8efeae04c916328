#include "formats/convert/layout_inference.h"

#include "core/cleanup.h"
#include "formats/convert/parameters.h"

#include <math.h>

enum { MAY_BE_SCORE = 1U, MAY_BE_DEPTH = 2U };
constexpr size_t MIN_FRAMES_FOR_STEPS = 4;

typedef struct {
    const vt_numeric_array *array, *scores;
    bool is_3d;
    bool requires_scores; /* a layout must match the shape of `scores` */
    vt_buffer *layouts;
    size_t count;
} inference;

/* An order of the axes: the text before and after the components, and their axis. */
typedef struct {
    const char *before, *after;
    size_t component_axis;
} axis_order;

/* A third number of -1 marks a missing score. */
static unsigned classify_third_component(const vt_numeric_array *array, size_t axis) {
    const size_t stride = vt_compute_axis_stride(array, axis);
    bool flags = true;
    double low = 0;
    double high = 0;
    double magnitude = 0; /* of x and y */
    for (size_t i = 0, count = vt_numeric_array_count_values(array); i < count; i++) {
        const double value = array->values[i];
        if (i / stride % 3 != 2) {
            magnitude = isinf(value) ? magnitude : fmax(magnitude, fabs(value));
        } else if (!isnan(value) && value != -1) {
            flags &= value == 0 || value == 1 || value == 2;
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    if (flags || (low == 0 && high <= VT_MAX_UNIT_SCORE && magnitude > VT_MIN_PIXEL_MAGNITUDE))
        return MAY_BE_SCORE;
    if (low < -VT_MAX_NEGATIVE_SCORE_RATIO * high || high > VT_MAX_SCORE ||
        (high > VT_MAX_UNIT_SCORE && high > VT_MIN_DEPTH_RATIO * magnitude))
        return MAY_BE_DEPTH;
    return MAY_BE_SCORE | MAY_BE_DEPTH;
}

static void add_layout(inference *self, axis_order order, const char *components) {
    VT_AUTO_FREE char *layout = vt_format_text("%s%s%s", order.before, components, order.after);
    vt_array_axes axes;
    if (vt_array_axes_parse(layout, self->array, &axes, &(vt_error){}) &&
        (!self->requires_scores ||
         vt_array_axes_match(&axes, VT_COMPONENTS, self->scores, &(vt_array_axes){})))
        vt_buffer_printf(self->layouts, "%s%s", self->count++ ? " or " : "", layout);
}

/* Returns whether the third number is certainly a score. */
static bool add_order(inference *self, axis_order order) {
    const size_t extent = self->array->shape[order.component_axis];
    if (extent != 3) {
        add_layout(self, order, "xy");
        return false;
    }
    const unsigned kinds = self->is_3d || self->requires_scores
                               ? MAY_BE_DEPTH
                               : classify_third_component(self->array, order.component_axis);
    if (kinds & MAY_BE_SCORE)
        add_layout(self, order, "xys");
    if (kinds & MAY_BE_DEPTH)
        add_layout(self, order, "xyz");
    return kinds == MAY_BE_SCORE;
}

/* The mean absolute difference between neighbours along `axis`. */
static double compute_mean_step(const vt_numeric_array *array, size_t axis) {
    const size_t stride = vt_compute_axis_stride(array, axis);
    double sum = 0;
    double step_count = 0;
    const size_t block_size = stride * array->shape[axis];
    const size_t count = vt_numeric_array_count_values(array);
    for (size_t first = 0; first < count; first += block_size)
        for (size_t i = first + stride; i < first + block_size; i++) {
            const double step = fabs(array->values[i] - array->values[i - stride]);
            sum += isnan(step) ? 0 : step;
            step_count += !isnan(step);
        }
    return sum / step_count;
}

/* The components are on the last axis that can hold them, or in MATLAB the first. The points' axis
 * may be time if it is longer than the frames' and its values change more slowly. */
static void add_rank3_orders(inference *self) {
    static const struct {
        axis_order standard, exchanged;
        size_t frame_axis, point_axis;
    } orders[] = {{{"", ",p,n", 0}, {"", ",n,p", 0}, 2, 1},
                  {{"n,p,", "", 2}, {"p,n,", "", 2}, 0, 1},
                  {{"n,", ",p", 1}, {"p,", ",n", 1}, 0, 2}};
    const vt_numeric_array *array = self->array;
    for (size_t i = 0; i < VT_COUNT(orders) && self->count == 0; i++) {
        const size_t index = (i + !array->column_major) % VT_COUNT(orders);
        const size_t frame_axis = orders[index].frame_axis;
        const size_t point_axis = orders[index].point_axis;
        add_order(self, orders[index].standard);
        if (self->count > 0 && array->shape[frame_axis] >= MIN_FRAMES_FOR_STEPS &&
            array->shape[point_axis] > array->shape[frame_axis] &&
            compute_mean_step(array, point_axis) < compute_mean_step(array, frame_axis))
            add_order(self, orders[index].exchanged);
    }
}

/* The orders of most detectors and of MMAction, then of movement and of SLEAP. */
static void add_rank4_orders(inference *self) {
    const size_t *shape = self->array->shape;
    const bool has_scores = add_order(self, (axis_order){"n,i,p,", "", 3});
    if (shape[0] < shape[1] && shape[0] <= VT_MAX_ALTERNATIVE_INDIVIDUALS)
        add_order(self, (axis_order){"i,n,p,", "", 3});
    if (shape[2] < shape[1] && shape[2] <= VT_MAX_ALTERNATIVE_INDIVIDUALS)
        add_order(self, (axis_order){"n,p,i,", "", 3});
    if (has_scores)
        return;
    add_order(self,
              shape[0] < shape[3] ? (axis_order){"i,", ",p,n", 1} : (axis_order){"n,", ",p,i", 1});
    add_order(self, (axis_order){"n,p,", ",i", 2});
}

static void add_orders(inference *self) {
    if (self->array->rank == 4)
        add_rank4_orders(self);
    if (self->array->rank == 3)
        add_rank3_orders(self);
    if (self->array->rank == 2)
        add_order(self, (axis_order){"p,", "", 1});
    if (self->array->rank == 2 && self->count == 0)
        add_order(self, (axis_order){"", ",p", 0});
}

size_t vt_list_possible_layouts(const vt_numeric_array *array, const vt_numeric_array *scores,
                                bool is_3d, vt_buffer *layouts) {
    inference self = {array, scores, is_3d, scores->values != nullptr, layouts, 0};
    add_orders(&self);
    if (self.count == 0 && self.requires_scores) {
        self.requires_scores = false;
        add_orders(&self);
    }
    return self.count;
}
