#include "geometry/raster.h"

#include "linalg/lanes.h"
#include "vantage/memory.h"
#include "vantage/random.h"

#include <string.h>

static constexpr size_t DETECTION_SAMPLE_COUNT = 1024;

static constexpr double UNIT_NORM_TOLERANCE = 0.05;
/* Of the foreground, in a normalised map; resizing shortens the vectors at edges. */
static constexpr double MIN_UNIT_FRACTION = 0.8;

/* Inlined with a constant `type` where speed matters. */
VT_INLINE double get_sample(const vt_raster *raster, vt_sample_type type, size_t pixel,
                            size_t channel) {
    const size_t index = pixel * raster->pixel_step + channel * raster->channel_step;
    const uint8_t *bytes = raster->samples;
    if (type == VT_SAMPLES_DOUBLE)
        return ((const double *)raster->samples)[index];
    return type == VT_SAMPLES_8 ? bytes[index] : bytes[2 * index] * 256 + bytes[2 * index + 1];
}

/* Fast path for masks of one byte per pixel, which have long runs of zeros. */
static size_t select_nonzero_bytes(const uint8_t *bytes, size_t size, uint32_t *pixels) {
    size_t count = 0;
    for (size_t first = 0; first < size; first += sizeof(uint64_t)) {
        const size_t end = vt_min_size(first + sizeof(uint64_t), size);
        uint64_t word = 1;
        if (end - first == sizeof word)
            memcpy(&word, bytes + first, sizeof word);
        for (size_t pixel = first; word && pixel < end; pixel++) {
            pixels[count] = (uint32_t)pixel;
            count += bytes[pixel] != 0;
        }
    }
    return count;
}

size_t vt_raster_select_pixels(const vt_raster *mask, uint32_t *pixels) {
    const size_t size = mask->width * mask->height;
    if (mask->type == VT_SAMPLES_8 && mask->channels == 1)
        return select_nonzero_bytes(mask->samples, size, pixels);
    const bool has_alpha = mask->channels % 2 == 0;
    size_t count = 0;
    for (size_t pixel = 0; pixel < size; pixel++) {
        bool is_nonzero = false;
        for (size_t channel = 0; channel < mask->channels - has_alpha; channel++)
            is_nonzero |= fabs(get_sample(mask, mask->type, pixel, channel)) > 0;
        pixels[count] = (uint32_t)pixel;
        count += is_nonzero &&
                 (!has_alpha || get_sample(mask, mask->type, pixel, mask->channels - 1) > 0);
    }
    return count;
}

size_t vt_raster_remove_transparent(const vt_raster *raster, uint32_t *pixels, size_t count) {
    if (raster->channels != 4)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        pixels[kept] = pixels[i];
        kept += get_sample(raster, raster->type, pixels[i], 3) > 0;
    }
    return kept;
}

/* Returns the sample value that encodes 0, or 0 if samples need no decoding. */
static double get_zero_level(double levels, vt_decoding decoding) {
    if (levels > 0)
        return decoding == VT_DECODE_128 ? levels / 2 : (levels - 1) / 2;
    return decoding == VT_DECODE_FLOAT_1 ? 0.5 : decoding == VT_DECODE_FLOAT_255 ? 127.5 : 0;
}

vt_vector_map vt_vector_map_create(vt_raster raster, vt_decoding decoding, vt_mat3 axes) {
    const double zero_level = get_zero_level(raster.levels, decoding);
    vt_vector_map map = {.raster = raster};
    for (size_t k = 0; k < 3; k++) {
        map.source[k] = axes.m[k][0] != 0 ? 0 : axes.m[k][1] != 0 ? 1 : 2;
        const double sign = axes.m[k][map.source[k]];
        map.scale[k] = zero_level > 0 ? sign / zero_level : sign;
        map.offset[k] = zero_level > 0 ? -sign : 0;
    }
    return map;
}

VT_INLINE void read_pixels(const vt_vector_map *map, vt_sample_type type, const uint32_t *pixels,
                           size_t count, vt_vectors *vectors) {
    const vt_vector_map local = *map;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 3; k++)
            vectors->axis[k][i] =
                local.scale[k] * get_sample(&local.raster, type, pixels[i], local.source[k]) +
                local.offset[k];
}

/* The two source pixels on either side of an output pixel's centre, along one axis. The nearest
 * neighbour of OpenCV and PyTorch is the source pixel under the output pixel's corner. */
typedef struct {
    size_t index[2];
    double interpolation_weight; /* of index[1] */
} neighbours;

static neighbours find_neighbours(size_t position, double ratio, size_t size, bool bilinear) {
    const double centre = ((double)position + 0.5) * ratio;
    const double coordinate = !bilinear      ? floor((double)position * ratio + 1e-9)
                              : centre > 0.5 ? centre - 0.5
                                             : 0;
    const size_t first = vt_min_size((size_t)coordinate, size - 1);
    const double interpolation_weight = coordinate - (double)first;
    return (neighbours){{first, vt_min_size(first + (interpolation_weight > 0), size - 1)},
                        interpolation_weight};
}

VT_INLINE void read_resampled(const vt_vector_map *map, vt_sample_type type, size_t width,
                              size_t height, bool bilinear, const uint32_t *pixels, size_t count,
                              vt_vectors *vectors) {
    const vt_raster raster = map->raster;
    const double ratios[2] = {(double)raster.width / (double)width,
                              (double)raster.height / (double)height};
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = pixels[i] / (uint32_t)width;
        const neighbours x =
            find_neighbours(pixels[i] - row * width, ratios[0], raster.width, bilinear);
        const neighbours y = find_neighbours(row, ratios[1], raster.height, bilinear);
        for (size_t k = 0; k < 3; k++) {
            double row_values[2];
            for (size_t side = 0; side < 2; side++) {
                const size_t start = y.index[side] * raster.width;
                const double left = get_sample(&raster, type, start + x.index[0], map->source[k]);
                const double right = get_sample(&raster, type, start + x.index[1], map->source[k]);
                row_values[side] = left + x.interpolation_weight * (right - left);
            }
            vectors->axis[k][i] =
                map->scale[k] *
                    (row_values[0] + y.interpolation_weight * (row_values[1] - row_values[0])) +
                map->offset[k];
        }
    }
}

VT_INLINE void read_typed(const vt_vector_map *map, vt_sample_type type, size_t width,
                          size_t height, bool bilinear, const uint32_t *pixels, size_t count,
                          vt_vectors *vectors) {
    if (width == map->raster.width && height == map->raster.height)
        read_pixels(map, type, pixels, count, vectors);
    else
        read_resampled(map, type, width, height, bilinear, pixels, count, vectors);
}

void vt_vector_map_read(const vt_vector_map *map, size_t width, size_t height, bool bilinear,
                        const uint32_t *pixels, size_t count, vt_vectors *vectors) {
    if (map->raster.type == VT_SAMPLES_8)
        read_typed(map, VT_SAMPLES_8, width, height, bilinear, pixels, count, vectors);
    else if (map->raster.type == VT_SAMPLES_16)
        read_typed(map, VT_SAMPLES_16, width, height, bilinear, pixels, count, vectors);
    else
        read_typed(map, VT_SAMPLES_DOUBLE, width, height, bilinear, pixels, count, vectors);
}

static bool is_unit_length(double squared_length) {
    return fabs(sqrt(squared_length) - 1) < UNIT_NORM_TOLERANCE;
}

bool vt_vector_map_is_normalised(const vt_vector_map *map) {
    if (map->offset[0] != 0)
        return true;
    const size_t size = map->raster.width * map->raster.height;
    const size_t sample_count = vt_min_size(size, DETECTION_SAMPLE_COUNT);
    size_t foreground_count = 0;
    size_t unit_count = 0;
    for (size_t i = 0; i < sample_count; i++) {
        const size_t pixel = vt_get_stratified_index(i, sample_count, size);
        double squared_length = 0;
        for (size_t k = 0; k < 3; k++)
            squared_length += pow(get_sample(&map->raster, map->raster.type, pixel, k), 2);
        foreground_count += squared_length > VT_MIN_SQUARED_NORM && fabs(squared_length - 3) > 0.1;
        unit_count += is_unit_length(squared_length);
    }
    return unit_count > 0 && (double)unit_count >= MIN_UNIT_FRACTION * (double)foreground_count;
}

vt_decoding vt_raster_detect_decoding(const vt_raster *raster) {
    static const vt_decoding CANDIDATES[] = {VT_DECODE_STANDARD, VT_DECODE_FLOAT_1,
                                             VT_DECODE_FLOAT_255};
    const size_t size = raster->levels > 0 ? 0 : raster->width * raster->height;
    size_t unit_counts[VT_COUNT(CANDIDATES)] = {};
    for (size_t pixel = 0; pixel < size; pixel += size / DETECTION_SAMPLE_COUNT + 1)
        for (size_t candidate = 0; candidate < VT_COUNT(CANDIDATES); candidate++) {
            const double zero_level = get_zero_level(0, CANDIDATES[candidate]);
            double vector[3];
            for (size_t k = 0; k < 3; k++) {
                const double sample = get_sample(raster, raster->type, pixel, k);
                if (sample < 0)
                    return VT_DECODE_STANDARD;
                vector[k] = zero_level > 0 ? sample / zero_level - 1 : sample;
            }
            unit_counts[candidate] += is_unit_length(vt_dot3(vector, vector));
        }
    const size_t best = unit_counts[2] > unit_counts[1] ? 2 : 1;
    return unit_counts[best] > 2 * unit_counts[0] ? CANDIDATES[best] : VT_DECODE_STANDARD;
}
