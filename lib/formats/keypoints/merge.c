/* Joining keypoint tables, and changing their sets of points. */
#include "vantage/keypoints.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/storage.h"

#include <math.h>
#include <stdlib.h>

/* Fills the points of `target`, which has as many rows, from those of `source`. */
static void copy_points(vt_keypoints *target, const vt_keypoints *source,
                        const ptrdiff_t *sources) {
    for (size_t row = 0; row < source->rows; row++) {
        for (size_t point = 0; point < target->points; point++) {
            if (sources[point] < 0) {
                vt_keypoints_hide(target, row, point);
                continue;
            }
            const size_t source_index = row * source->points + (size_t)sources[point];
            vt_keypoints_set_point(target, row, point,
                                   source->coordinates + source_index * source->dimensions,
                                   source->weights ? source->weights[source_index] : 1);
        }
    }
}

void vt_keypoints_rearrange(vt_keypoints *table, const char *const *names, const ptrdiff_t *sources,
                            size_t points, size_t dimensions) {
    const vt_keypoints original = *table;
    const size_t row_capacity = table->storage->capacity;
    table->points = points;
    table->dimensions = dimensions;
    table->names = vt_allocate(points, sizeof *table->names);
    table->coordinates = vt_resize(nullptr, row_capacity, points * dimensions * sizeof(double));
    if (table->weights)
        table->weights = vt_resize(nullptr, row_capacity, points * sizeof(double));
    vt_keypoints_rename(table, names);
    copy_points(table, &original, sources);
    free(original.names);
    free(original.coordinates);
    free(original.weights);
}

static bool have_same_points(const vt_keypoints *a, const vt_keypoints *b) {
    bool same = a->points == b->points;
    for (size_t point = 0; same && a->names != b->names && point < a->points; point++)
        same = strcmp(a->names[point], b->names[point]) == 0;
    return same;
}

/* Adds to `table` the points that only `other` has. */
static void add_missing_points(vt_keypoints *table, const vt_keypoints *other) {
    VT_AUTO_FREE ptrdiff_t *existing_indices =
        vt_names_locate(other->names, other->points, table->names, table->points);
    VT_AUTO_FREE const char **names = vt_allocate(table->points + other->points, sizeof *names);
    VT_AUTO_FREE ptrdiff_t *sources = vt_allocate(table->points + other->points, sizeof *sources);
    size_t count = 0;
    for (; count < table->points; count++) {
        names[count] = table->names[count];
        sources[count] = (ptrdiff_t)count;
    }
    for (size_t point = 0; point < other->points; point++) {
        if (existing_indices[point] < 0) {
            names[count] = other->names[point];
            sources[count++] = -1;
        }
    }
    if (count > table->points)
        vt_keypoints_rearrange(table, names, sources, count, other->dimensions);
}

static void append_points(vt_keypoints *added, const vt_keypoints *other) {
    if (have_same_points(added, other) && !added->weights == !other->weights) {
        const size_t bytes = other->rows * other->points * sizeof(double);
        memcpy(added->coordinates, other->coordinates, bytes * other->dimensions);
        if (added->weights)
            memcpy(added->weights, other->weights, bytes);
        return;
    }
    VT_AUTO_FREE ptrdiff_t *sources =
        vt_names_locate(added->names, added->points, other->names, other->points);
    copy_points(added, other, sources);
}

static void append_texts(vt_keypoints *table, vt_keypoints *added, const vt_keypoints *other) {
    for (size_t column = 0; column < added->text_columns; column++) {
        const ptrdiff_t source = vt_keypoints_find_text(other, added->text_names[column]);
        for (size_t row = 0; row < added->rows; row++)
            added->texts[row * added->text_columns + column] =
                source < 0
                    ? ""
                    : vt_keypoints_store_text(table, vt_keypoints_text(other, row, (size_t)source));
    }
    for (size_t row = 0; row < added->rows; row++) {
        const bool same_file = row > 0 && other->files[row] == other->files[row - 1];
        added->files[row] = same_file ? added->files[row - 1]
                                      : vt_keypoints_store_file_name(table, other->files[row]);
        added->lines[row] = other->lines[row];
    }
}

void vt_keypoints_append(vt_keypoints *table, const vt_keypoints *other) {
    if (!table->storage)
        vt_keypoints_init(table, other->names, other->points, other->dimensions);
    if (!have_same_points(table, other))
        add_missing_points(table, other);
    if (other->weights)
        vt_keypoints_add_weights(table);
    for (size_t column = 0; column < other->text_columns; column++)
        vt_keypoints_add_text(table, other->text_names[column]);
    table->generated_ids |= other->generated_ids;

    const size_t first = vt_keypoints_grow(table, other->rows);
    vt_keypoints added = vt_keypoints_slice(table, first, other->rows);
    append_points(&added, other);
    append_texts(table, &added, other);
    for (size_t i = 0; i < added.rows * added.number_columns; i++)
        added.numbers[i] = other->number_columns == added.number_columns ? other->numbers[i] : NAN;
}

void vt_keypoints_absorb(vt_keypoints *table, vt_keypoints *other) {
    if (table->storage) {
        vt_keypoints_append(table, other);
        vt_keypoints_free(other);
    } else {
        *table = *other;
        *other = (vt_keypoints){};
    }
}
