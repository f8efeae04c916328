/* COLMAP's images.txt and images.bin. Their 2D points are skipped as they are read. */
#include "formats/poses/adapters.h"

#include "core/cleanup.h"
#include "core/utf8.h"

#include <endian.h>
#include <unistd.h>

#define NUMERIC_COLUMNS "image_id,qw,qx,qy,qz,tx,ty,tz,camera_id"
enum { NUMERIC_COUNT = 9, FIELD_COUNT = NUMERIC_COUNT + 1 };
static constexpr size_t BLOCK_BYTES = 1 << 16;
static constexpr size_t POINT_BYTES = 24; /* x, y and the id of a 3D point */

/* Buffered reading, in memory that does not depend on the length of a line. */
typedef struct {
    vt_input *input;
    vt_buffer block;
    vt_text unread; /* in `block` */
    bool at_end;
} byte_reader;

/* Makes at least `size` bytes, at most BLOCK_BYTES, available unless the file ends first. */
static bool fill_reader(byte_reader *reader, size_t size, vt_error *error) {
    if (reader->unread.size >= size || reader->at_end)
        return true;
    char *block = vt_buffer_reserve(&reader->block, 2 * BLOCK_BYTES);
    memmove(block, reader->unread.data, reader->unread.size);
    size_t count = 0;
    const bool ok =
        vt_input_read(reader->input, block + reader->unread.size, BLOCK_BYTES, &count, error);
    reader->unread = (vt_text){block, reader->unread.size + count};
    reader->at_end = count < BLOCK_BYTES;
    return ok;
}

/* Consumes bytes through `terminator` or the end of the file, and keeps up to BLOCK_BYTES. */
static bool read_until(byte_reader *reader, char terminator, vt_buffer *text, vt_error *error) {
    text->size = 0;
    for (const char *end = nullptr; !end && fill_reader(reader, 1, error);) {
        const vt_text unread = reader->unread;
        end = memchr(unread.data, terminator, unread.size);
        const size_t size = end ? (size_t)(end - unread.data) : unread.size;
        vt_buffer_add(text, unread.data, vt_min_size(size, BLOCK_BYTES - text->size));
        reader->unread = vt_text_skip_bytes(unread, size + (end != nullptr));
        if (end || unread.size == 0)
            return true;
    }
    return false;
}

/* Consumes `size` bytes, and copies them unless `data` is nullptr. */
static bool read_exactly(byte_reader *reader, void *data, size_t size, vt_error *error) {
    while (size > 0) {
        if (!fill_reader(reader, data ? size : 1, error))
            return false;
        const size_t count = vt_min_size(size, reader->unread.size);
        if (count == 0 || (data && count < size))
            return vt_fail_at(error, vt_input_get_name(reader->input), 0,
                              "truncated: the file ends inside an image of COLMAP's images.bin");
        if (data)
            memcpy(data, reader->unread.data, count);
        reader->unread = vt_text_skip_bytes(reader->unread, count);
        size -= count;
    }
    return true;
}

/* Reads a little-endian unsigned integer of `size` bytes. */
static bool read_integer(byte_reader *reader, size_t size, uint64_t *value, vt_error *error) {
    *value = 0;
    const bool ok = read_exactly(reader, value, size, error);
    *value = le64toh(*value);
    return ok;
}

static bool read_binary_image(byte_reader *reader, double numbers[NUMERIC_COUNT], vt_buffer *name,
                              vt_error *error) {
    uint64_t bits = 0;
    for (size_t k = 0; k < NUMERIC_COUNT; k++) {
        const bool is_id = k == 0 || k == NUMERIC_COUNT - 1;
        if (!read_integer(reader, is_id ? sizeof(uint32_t) : sizeof(double), &bits, error))
            return false;
        numbers[k] = (double)bits;
        if (!is_id)
            memcpy(&numbers[k], &bits, sizeof bits);
    }
    return read_until(reader, '\0', name, error) &&
           read_integer(reader, sizeof bits, &bits, error) &&
           read_exactly(reader, nullptr, vt_min_size(bits, SIZE_MAX / POINT_BYTES) * POINT_BYTES,
                        error);
}

static bool load_binary(byte_reader *reader, vt_column_store *store, vt_error *error) {
    const char *file = vt_input_get_name(reader->input);
    VT_AUTO_BUFFER vt_buffer name = {};
    VT_AUTO_BUFFER vt_buffer names = {};
    vt_buffer numbers = {};
    uint64_t count = 0;
    bool ok = read_integer(reader, sizeof count, &count, error);
    for (; ok && store->row_count < count; store->row_count++) {
        ok = read_binary_image(reader, vt_buffer_extend(&numbers, NUMERIC_COUNT * sizeof(double)),
                               &name, error) &&
             vt_text_validate_utf8(vt_buffer_text(&name), file, store->row_count + 1, error);
        vt_buffer_add_terminated(&names, vt_text_trim(vt_buffer_text(&name)));
    }
    const double *values = vt_store_adopt_block(store, numbers.data);
    if (!ok || !fill_reader(reader, 1, error))
        return false;
    if (reader->unread.size > 0)
        return vt_fail_at(error, file, 0, "more data follow the %zu images of COLMAP's images.bin",
                          store->row_count);
    if (count == 0)
        return true;
    vt_store_add_column(
        store,
        (vt_store_column){"id", .texts = vt_store_adopt_strings(store, &names), .stride = 1});
    vt_store_add_columns(store, NUMERIC_COLUMNS,
                         (vt_store_column){.numbers = values, .stride = NUMERIC_COUNT});
    return true;
}

static vt_text pop_field(vt_text *line) {
    size_t size = 0;
    while (size < line->size && !vt_is_space(line->data[size]))
        size++;
    const vt_text field = {line->data, size};
    *line = vt_text_trim(vt_text_skip_bytes(*line, size));
    return field;
}

/* Splits the line of an image; the name may contain spaces. False for any other line. */
static bool split_image_line(vt_text line, vt_text fields[FIELD_COUNT]) {
    for (size_t k = 0; k < NUMERIC_COUNT; k++)
        fields[k] = pop_field(&line);
    fields[NUMERIC_COUNT] = line;
    return line.size > 0 && vt_parse_integer(fields[0], &(int64_t){0}) &&
           vt_parse_integer(fields[NUMERIC_COUNT - 1], &(int64_t){0});
}

/* Whether the line starts with triples of numbers. Scripts often leave out the empty ones. */
static bool is_points_line(vt_text line) {
    size_t count = 0;
    for (; count < FIELD_COUNT + 2 && line.size > 0; count++)
        if (vt_parse_number(pop_field(&line), &(double){0}) != VT_NUMBER_FINITE)
            return false;
    return count % 3 == 0;
}

static bool read_image_lines(byte_reader *reader, vt_buffer *strings, vt_buffer *lines,
                             vt_error *error) {
    const char *file = vt_input_get_name(reader->input);
    VT_AUTO_BUFFER vt_buffer buffer = {};
    bool expects_points = false;
    for (size_t number = 1; !reader->at_end || reader->unread.size > 0; number++) {
        if (!read_until(reader, '\n', &buffer, error))
            return false;
        const vt_text line = vt_text_trim(vt_text_strip_bom(vt_buffer_text(&buffer)));
        if (line.size == 0 || line.data[0] == '#')
            continue;
        expects_points = !(expects_points && is_points_line(line));
        if (!expects_points)
            continue;
        vt_text fields[FIELD_COUNT];
        if (!vt_text_validate_utf8(line, file, number, error))
            return false;
        if (!split_image_line(line, fields))
            return vt_fail_at(error, file, number,
                              "expected IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, as in "
                              "COLMAP's images.txt");
        for (size_t k = 0; k < FIELD_COUNT; k++)
            vt_buffer_add_terminated(strings, fields[(k + NUMERIC_COUNT) % FIELD_COUNT]);
        vt_buffer_add(lines, &number, sizeof number);
    }
    return true;
}

static bool load_text(byte_reader *reader, vt_column_store *store, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer strings = {};
    vt_buffer lines = {};
    const bool ok = read_image_lines(reader, &strings, &lines, error);
    store->lines = vt_store_adopt_block(store, lines.data);
    store->row_count = lines.size / sizeof *store->lines;
    if (ok && store->row_count > 0)
        vt_store_add_columns(store, "id," NUMERIC_COLUMNS,
                             (vt_store_column){.texts = vt_store_adopt_strings(store, &strings),
                                               .stride = FIELD_COUNT});
    return ok;
}

/* Whether a leading comment is COLMAP's or, if `requested`, the first other line is an image. */
static bool is_images_text(vt_text start, bool requested) {
    for (vt_text rest = vt_text_trim(vt_text_strip_bom(start)); rest.size > 0;) {
        const char *end = memchr(rest.data, '\n', rest.size);
        const vt_text line = {rest.data, end ? (size_t)(end - rest.data) : rest.size};
        vt_text fields[FIELD_COUNT];
        if (line.data[0] != '#')
            return requested && split_image_line(vt_text_trim(line), fields);
        static const char HEADER[] = "IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME";
        if (memmem(line.data, line.size, HEADER, sizeof HEADER - 1))
            return true;
        rest = vt_text_trim(vt_text_skip_bytes(rest, line.size));
    }
    return false;
}

/* images.bin has no signature. It starts with a 64-bit count, whose high bytes are zero. */
static bool is_images_binary(vt_text start, const char *name, bool requested) {
    return (requested || vt_has_extension(name, ".bin")) && start.size >= sizeof(uint64_t) &&
           memcmp(start.data + sizeof(uint32_t), &(uint32_t){0}, sizeof(uint32_t)) == 0;
}

bool vt_colmap_load_images(vt_pose_file *file, vt_input *input, vt_column_store *store,
                           vt_error *error) {
    const bool requested = file->request.options.layout == VT_POSES_COLMAP;
    vt_text start;
    if (!vt_input_peek(input, BLOCK_BYTES / 2, &start, error))
        return false;
    const bool is_binary = is_images_binary(start, vt_input_get_name(input), requested);
    if (!is_binary && !is_images_text(start, requested))
        return true;
    file->layout = VT_POSES_COLMAP;
    file->direction = VT_WORLD_TO_CAMERA;
    byte_reader reader = {input, .unread = vt_text_of("")};
    const bool ok =
        is_binary ? load_binary(&reader, store, error) : load_text(&reader, store, error);
    vt_buffer_free(&reader.block);
    return ok && (store->row_count > 0 ||
                  vt_fail_at(error, vt_input_get_name(input), 0, "the model has no images"));
}

const char *vt_colmap_resolve_path(const char *path, vt_pool *pool) {
    static const char *const NAMES[] = {"images.bin", "images.txt"};
    for (size_t i = 0; i < VT_COUNT(NAMES) && vt_is_directory(path); i++) {
        VT_AUTO_FREE char *images = vt_format_text("%s/%s", path, NAMES[i]);
        if (access(images, F_OK) == 0)
            return vt_pool_copy_text(pool, images, strlen(images));
    }
    return path;
}
