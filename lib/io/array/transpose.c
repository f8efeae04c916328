#include "io/array/transpose.h"

#include "io/array/spool.h"
#include "vantage/memory.h"

static constexpr size_t WINDOW_BYTES = 4 << 20;

/* Converts a Fortran-order index over axes 1 to rank - 1 to the C-order index. */
static size_t get_c_order_index(const vt_array_layout *layout, size_t fortran_index) {
    size_t index = 0;
    for (size_t axis = 1; axis < layout->rank; axis++) {
        index = index * layout->shape[axis] + fortran_index % layout->shape[axis];
        fortran_index /= layout->shape[axis];
    }
    return index;
}

static bool fill_window(vt_transposer *self, const vt_array_layout *layout, vt_error *error) {
    const size_t item_size = layout->item_size, columns = vt_array_get_row_size(layout);
    const size_t total_rows = layout->shape[0], row_bytes = columns * item_size;
    const size_t rows =
        vt_min_size(vt_max_size(WINDOW_BYTES / row_bytes, 1), total_rows - self->next_row);
    self->window.size = self->consumed_bytes = 0;
    char *window = vt_buffer_extend(&self->window, rows * row_bytes);
    char *column = vt_buffer_reserve(&self->column, rows * item_size);
    for (size_t fortran_index = 0; fortran_index < columns; fortran_index++) {
        const size_t offset = (fortran_index * total_rows + self->next_row) * item_size;
        if (!vt_spool_read_at(self->spool, offset, column, rows * item_size, error))
            return false;
        char *destination = window + get_c_order_index(layout, fortran_index) * item_size;
        for (size_t row = 0; row < rows; row++)
            memcpy(destination + row * row_bytes, column + row * item_size, item_size);
    }
    self->next_row += rows;
    return true;
}

bool vt_transposer_read(vt_transposer *self, const vt_array_layout *layout, void *data, size_t size,
                        vt_error *error) {
    for (size_t done = 0; done < size;) {
        if (self->consumed_bytes == self->window.size && !fill_window(self, layout, error))
            return false;
        const size_t chunk_size =
            vt_min_size(size - done, self->window.size - self->consumed_bytes);
        memcpy((char *)data + done, self->window.data + self->consumed_bytes, chunk_size);
        self->consumed_bytes += chunk_size;
        done += chunk_size;
    }
    return true;
}

void vt_transposer_free(vt_transposer *self) {
    if (self->spool)
        fclose(self->spool);
    vt_buffer_free(&self->window);
    vt_buffer_free(&self->column);
    *self = (vt_transposer){};
}
