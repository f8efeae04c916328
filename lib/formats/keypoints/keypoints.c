#include "vantage/keypoints.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/storage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MIN_TEXT_BLOCK_BYTES = 1024;
constexpr size_t MAX_TEXT_BLOCK_BYTES = 1 << 20;
constexpr size_t TEXT_BYTES_PER_ROW = 8;

const char *vt_keypoints_store_text(vt_keypoints *table, const char *text) {
    if (!*text)
        return "";
    vt_keypoints_storage *storage = table->storage;
    const size_t bytes = strlen(text) + 1;
    if (bytes > storage->free_bytes) {
        const size_t block = MIN_TEXT_BLOCK_BYTES + TEXT_BYTES_PER_ROW * table->rows;
        storage->free_bytes = vt_max_size(bytes, vt_min_size(block, MAX_TEXT_BLOCK_BYTES));
        storage->free_space = VT_POOL_ALLOCATE(&storage->pool, storage->free_bytes, char);
    }
    char *copy = memcpy(storage->free_space, text, bytes);
    storage->free_space += bytes;
    storage->free_bytes -= bytes;
    return copy;
}

const char *vt_keypoints_store_file_name(vt_keypoints *table, const char *file) {
    vt_keypoints_storage *storage = table->storage;
    if (file && (!storage->file || strcmp(storage->file, file) != 0))
        storage->file = vt_keypoints_store_text(table, file);
    return file ? storage->file : nullptr;
}

void vt_keypoints_init(vt_keypoints *table, const char *const *names, size_t points,
                       size_t dimensions) {
    *table = (vt_keypoints){.points = points,
                            .dimensions = dimensions,
                            .names = vt_allocate(points, sizeof *table->names),
                            .storage = vt_allocate(1, sizeof *table->storage)};
    vt_keypoints_rename(table, names);
    vt_keypoints_add_text(table, "id");
    vt_keypoints_grow(table, 0);
}

uint32_t vt_point_name_set_add(vt_point_name_set *set, vt_text name) {
    const size_t previous_count = set->index.count;
    const uint32_t index = vt_names_add(&set->index, name);
    if (index == previous_count)
        vt_buffer_printf(&set->strings, "%.*s%c", (int)name.size, name.data, '\0');
    return index;
}

void vt_point_name_set_free(vt_point_name_set *set) {
    vt_index_free(&set->index);
    vt_buffer_free(&set->strings);
}

void vt_keypoints_init_packed(vt_keypoints *table, vt_buffer *names, size_t dimensions) {
    size_t point_count = 0;
    VT_AUTO_FREE const char **list = vt_names_pack(names, &point_count);
    vt_keypoints_init(table, list, point_count, dimensions);
}

void vt_keypoints_free(vt_keypoints *table) {
    if (table->storage)
        vt_pool_release(&table->storage->pool);
    free(table->storage);
    free(table->names);
    free(table->coordinates);
    free(table->weights);
    free(table->text_names);
    free(table->texts);
    free(table->number_found);
    free(table->numbers);
    free(table->files);
    free(table->lines);
    *table = (vt_keypoints){};
}

void vt_keypoints_rename(vt_keypoints *table, const char *const *names) {
    for (size_t point = 0; point < table->points; point++)
        table->names[point] = vt_keypoints_store_text(table, names[point]);
}

size_t vt_keypoints_grow(vt_keypoints *table, size_t count) {
    const size_t first = table->rows;
    table->rows += count;
    if (table->lines && table->rows <= table->storage->capacity)
        return first;
    const size_t new_capacity = vt_max_size(table->rows, table->storage->capacity / 2 * 3);
    const size_t point_bytes = table->points * sizeof(double);
    table->storage->capacity = new_capacity;
    table->coordinates =
        vt_resize(table->coordinates, new_capacity, point_bytes * table->dimensions);
    if (table->weights)
        table->weights = vt_resize(table->weights, new_capacity, point_bytes);
    table->texts =
        vt_resize(table->texts, new_capacity, table->text_columns * sizeof *table->texts);
    table->numbers =
        vt_resize(table->numbers, new_capacity, table->number_columns * sizeof(double));
    table->files = vt_resize(table->files, new_capacity, sizeof *table->files);
    table->lines = vt_resize(table->lines, new_capacity, sizeof *table->lines);
    return first;
}

static void fill_values(double *values, size_t count, double value) {
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

size_t vt_keypoints_add_rows(vt_keypoints *table, size_t count) {
    const size_t first = vt_keypoints_grow(table, count);
    const vt_keypoints added = vt_keypoints_slice(table, first, count);
    fill_values(added.coordinates, count * added.points * added.dimensions, NAN);
    if (added.weights)
        fill_values(added.weights, count * added.points, 0);
    fill_values(added.numbers, count * added.number_columns, NAN);
    for (size_t cell = 0; cell < count * added.text_columns; cell++)
        added.texts[cell] = "";
    memset(added.files, 0, count * sizeof *added.files);
    memset(added.lines, 0, count * sizeof *added.lines);
    return first;
}

size_t vt_keypoints_add_row(vt_keypoints *table, const char *id, const char *file, size_t line) {
    const size_t row = vt_keypoints_add_rows(table, 1);
    table->texts[row * table->text_columns] = vt_keypoints_store_text(table, id);
    table->files[row] = vt_keypoints_store_file_name(table, file);
    table->lines[row] = line;
    return row;
}

void vt_keypoints_number_rows(vt_keypoints *table) {
    for (size_t row = 0; row < table->rows; row++) {
        char id[sizeof "18446744073709551615"];
        snprintf(id, sizeof id, "%zu", row + 1);
        table->texts[row * table->text_columns] = vt_keypoints_store_text(table, id);
    }
    table->generated_ids = true;
}

vt_keypoints vt_keypoints_slice(const vt_keypoints *table, size_t first, size_t count) {
    vt_keypoints slice = *table;
    slice.rows = count;
    slice.coordinates = vt_keypoints_row(table, first);
    if (slice.weights)
        slice.weights += first * table->points;
    slice.texts += first * table->text_columns;
    slice.numbers += first * table->number_columns;
    slice.files += first;
    slice.lines += first;
    slice.storage = nullptr;
    return slice;
}

void vt_keypoints_add_numbers(vt_keypoints *table, size_t count) {
    table->number_columns = count;
    table->number_found = vt_allocate(count, sizeof *table->number_found);
    table->numbers = vt_resize(table->numbers, table->storage->capacity, count * sizeof(double));
    fill_values(table->numbers, table->rows * count, NAN);
}

void vt_keypoints_add_weights(vt_keypoints *table) {
    if (table->weights)
        return;
    table->weights = vt_resize(nullptr, table->storage->capacity, table->points * sizeof(double));
    for (size_t i = 0; i < table->rows * table->points; i++)
        table->weights[i] = isnan(table->coordinates[i * table->dimensions]) ? 0 : 1;
}

void vt_keypoints_drop_unit_weights(vt_keypoints *table) {
    for (size_t i = 0; table->weights && i < table->rows * table->points; i++)
        if (table->weights[i] != 0 && table->weights[i] != 1)
            return;
    free(table->weights);
    table->weights = nullptr;
}

void vt_keypoints_hide(vt_keypoints *table, size_t row, size_t point) {
    fill_values(vt_keypoints_row(table, row) + point * table->dimensions, table->dimensions, NAN);
    if (table->weights)
        table->weights[row * table->points + point] = 0;
}

void vt_keypoints_set_point(vt_keypoints *table, size_t row, size_t point, const double *position,
                            double weight) {
    double *target = vt_keypoints_row(table, row) + point * table->dimensions;
    bool hidden = weight <= 0;
    for (size_t axis = 0; axis < table->dimensions; axis++) {
        target[axis] = position[axis];
        hidden |= isnan(position[axis]);
    }
    if (hidden) {
        vt_keypoints_hide(table, row, point);
        return;
    }
    if (!table->weights && weight != 1 && !isnan(weight))
        vt_keypoints_add_weights(table);
    if (table->weights)
        table->weights[row * table->points + point] = isnan(weight) ? 1 : weight;
}

double vt_convert_flag_to_weight(double flag) {
    return flag > 1 && flag == floor(flag) ? 1 : flag;
}

size_t vt_keypoints_add_text(vt_keypoints *table, const char *name) {
    const ptrdiff_t found = vt_keypoints_find_text(table, name);
    if (found >= 0)
        return (size_t)found;
    const size_t column = table->text_columns++;
    const size_t row_bytes = table->text_columns * sizeof *table->texts;
    table->text_names = vt_resize(table->text_names, 1, row_bytes);
    table->text_names[column] = vt_keypoints_store_text(table, name);
    table->texts = vt_resize(table->texts, table->storage->capacity, row_bytes);
    for (size_t row = table->rows; row-- > 0;) {
        const char **cells = table->texts + row * table->text_columns;
        memmove(cells, table->texts + row * column, column * sizeof *cells);
        cells[column] = "";
    }
    return column;
}

void vt_keypoints_remove_text(vt_keypoints *table, size_t column) {
    size_t kept = 0;
    for (size_t cell = 0; cell < table->rows * table->text_columns; cell++)
        if (cell % table->text_columns != column)
            table->texts[kept++] = table->texts[cell];
    table->text_columns--;
    memmove(table->text_names + column, table->text_names + column + 1,
            (table->text_columns - column) * sizeof *table->text_names);
}

void vt_keypoints_set_text(vt_keypoints *table, size_t row, const char *column, const char *text) {
    const size_t index = vt_keypoints_add_text(table, column);
    table->texts[row * table->text_columns + index] = vt_keypoints_store_text(table, text);
}

static ptrdiff_t find_name(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (vt_names_equal(vt_text_of(names[i]), name))
            return (ptrdiff_t)i;
    return -1;
}

ptrdiff_t vt_keypoints_find_point(const vt_keypoints *table, const char *name) {
    return find_name(table->names, table->points, name);
}

ptrdiff_t vt_keypoints_find_text(const vt_keypoints *table, const char *name) {
    return find_name(table->text_names, table->text_columns, name);
}

size_t vt_keypoints_count_visible_points(const vt_keypoints *table, size_t row) {
    const double *coordinates = vt_keypoints_row(table, row);
    size_t visible_count = 0;
    for (size_t point = 0; point < table->points; point++)
        visible_count += isnan(coordinates[point * table->dimensions]) ? 0 : 1;
    return visible_count;
}
