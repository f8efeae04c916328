#include "vantage/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "core/exhaustion.h"
#include "io/file_guard.h"
#include "vantage/memory.h"

static constexpr size_t MIN_READ_BYTES = 64 << 10;
static constexpr size_t MAX_READ_BYTES = 1 << 30;
static constexpr int PIPE_BYTES = 1 << 20;
static constexpr unsigned char GZIP_MAGIC[] = {0x1F, 0x8B};
static constexpr int GZIP_WINDOW_BITS = MAX_WBITS + 16; /* zlib's selector of the gzip wrapper */

typedef enum { ENCODING_UNKNOWN, ENCODING_PLAIN, ENCODING_GZIP } input_encoding;

struct vt_input {
    char *name;
    int descriptor;     /* -1 for an input in memory */
    size_t file_size;   /* 0 if unknown */
    size_t file_offset; /* bytes read from `descriptor` */
    bool at_end;        /* no bytes remain beyond `lookahead` */
    input_encoding encoding;
    unsigned char *encoded; /* MIN_READ_BYTES from `descriptor`; the unread part is in `stream` */
    z_stream stream;
    bool in_member;        /* `stream` is inside a gzip member */
    size_t line;           /* current line of gzipped text; 0 for binary data */
    vt_buffer lookahead;   /* bytes peeked at */
    size_t consumed_bytes; /* of `lookahead` */
};

static vt_input *create_input(const char *name, int descriptor) {
    vt_input *input = vt_allocate(1, sizeof *input);
    input->name = vt_copy_text(name, strlen(name));
    input->descriptor = descriptor;
    return input;
}

static bool fail_read(const char *name, int error_number, vt_error *error) {
    return vt_fail_at(error, name, 0, "cannot read: %s", strerror(error_number));
}

vt_input *vt_input_open(const char *path, vt_error *error) {
    const bool is_stdin = !path || strcmp(path, "-") == 0;
    const char *name = is_stdin ? "stdin" : path;
    const int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {};
    if (!((descriptor >= 0 && fstat(descriptor, &status) == 0) || fail_read(name, errno, error)) ||
        !(!S_ISDIR(status.st_mode) || fail_read(name, EISDIR, error)) ||
        !vt_file_guard_add_input(&status, name, error)) {
        if (descriptor >= 0)
            close(descriptor);
        return nullptr;
    }
    if (S_ISFIFO(status.st_mode)) /* a larger pipe buffer lets the writer run ahead */
        fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);

    vt_input *input = create_input(name, descriptor);
    input->stream.next_in = input->encoded = vt_resize(nullptr, MIN_READ_BYTES, 1);
    input->line = 1;
    input->file_size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    return input;
}

bool vt_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

vt_input *vt_input_from_memory(const char *name, vt_text bytes) {
    vt_input *input = create_input(name, -1);
    vt_buffer_add(&input->lookahead, bytes.data, bytes.size);
    input->at_end = true;
    return input;
}

void vt_input_close(vt_input *input) {
    if (!input)
        return;
    if (input->descriptor >= 0)
        close(input->descriptor);
    if (input->encoding == ENCODING_GZIP)
        inflateEnd(&input->stream);
    free(input->encoded);
    vt_buffer_free(&input->lookahead);
    free(input->name);
    free(input);
}

const char *vt_input_get_name(const vt_input *input) {
    return input->name;
}

/* Calls read once. `*count` is 0 at end of file. */
static bool read_descriptor(vt_input *input, void *data, size_t size, size_t *count,
                            vt_error *error) {
    const ssize_t result = TEMP_FAILURE_RETRY(read(input->descriptor, data, size));
    *count = result > 0 ? (size_t)result : 0;
    input->file_offset += *count;
    return result >= 0 || fail_read(input->name, errno, error);
}

/* Makes at least `size` encoded bytes available, fewer only at end of file. */
static bool fill_stream(vt_input *input, size_t size, vt_error *error) {
    z_stream *stream = &input->stream;
    for (size_t count = 1; stream->avail_in < size && count > 0; stream->avail_in += (uInt)count) {
        stream->next_in = memmove(input->encoded, stream->next_in, stream->avail_in);
        if (!read_descriptor(input, input->encoded + stream->avail_in,
                             MIN_READ_BYTES - stream->avail_in, &count, error))
            return false;
    }
    return true;
}

static bool is_at_gzip_member(const z_stream *stream) {
    return stream->avail_in >= sizeof GZIP_MAGIC &&
           memcmp(stream->next_in, GZIP_MAGIC, sizeof GZIP_MAGIC) == 0;
}

static bool detect_encoding(vt_input *input, vt_error *error) {
    if (!fill_stream(input, sizeof GZIP_MAGIC, error))
        return false;
    input->encoding = is_at_gzip_member(&input->stream) ? ENCODING_GZIP : ENCODING_PLAIN;
    input->at_end = input->stream.avail_in == 0;
    if (input->encoding == ENCODING_GZIP && inflateInit2(&input->stream, GZIP_WINDOW_BITS) != Z_OK)
        vt_handle_memory_exhaustion();
    return true;
}

static bool read_plain(vt_input *input, char *data, size_t size, size_t *count, vt_error *error) {
    z_stream *stream = &input->stream;
    if (stream->avail_in > 0) {
        *count = vt_min_size(size, stream->avail_in);
        memcpy(data, stream->next_in, *count);
        stream->next_in += *count;
        stream->avail_in -= (uInt)*count;
        return true;
    }
    const bool ok = read_descriptor(input, data, size, count, error);
    input->at_end = ok && *count == 0;
    return ok;
}

/* Skips zero padding up to the next gzip member or end of file. gzread would ignore other bytes. */
static bool find_gzip_member(vt_input *input, vt_error *error) {
    z_stream *stream = &input->stream;
    for (;; stream->next_in++, stream->avail_in--) {
        if (!fill_stream(input, sizeof GZIP_MAGIC, error))
            return false;
        if (stream->avail_in == 0 || stream->next_in[0] != 0)
            break;
    }
    input->at_end = stream->avail_in == 0;
    input->in_member = is_at_gzip_member(stream);
    inflateReset(stream);
    return input->at_end || input->in_member ||
           vt_fail_at(error, input->name, input->line,
                      "other bytes follow the gzip data; compress rows before appending them");
}

static bool read_gzip(vt_input *input, char *data, size_t size, size_t *count, vt_error *error) {
    if (!input->in_member)
        return find_gzip_member(input, error);
    if (!fill_stream(input, 1, error))
        return false;
    input->stream.next_out = (unsigned char *)data;
    input->stream.avail_out = (uInt)size;
    const int code = inflate(&input->stream, Z_NO_FLUSH);
    *count = size - input->stream.avail_out;
    input->in_member = code != Z_STREAM_END;
    if (input->line > 0 && !memchr(data, '\0', *count))
        input->line += vt_text_count_byte((vt_text){data, *count}, '\n');
    else
        input->line = 0;

    if (code == Z_MEM_ERROR)
        vt_handle_memory_exhaustion();
    if (code == Z_BUF_ERROR)
        return vt_fail_at(error, input->name, input->line,
                          "the gzip data is truncated; copy the file again");
    return code == Z_OK || code == Z_STREAM_END ||
           vt_fail_at(error, input->name, input->line,
                      "the gzip data is corrupt (zlib error %d); copy the file again", code);
}

/* Reads beyond the lookahead, increasing `*count` until it reaches `size` or end of file. */
static bool read_file(vt_input *input, char *data, size_t size, size_t *count, vt_error *error) {
    bool ok = input->at_end || input->encoding != ENCODING_UNKNOWN || detect_encoding(input, error);
    while (ok && *count < size && !input->at_end) {
        size_t new_count = 0;
        ok = (input->encoding == ENCODING_GZIP ? read_gzip : read_plain)(
            input, data + *count, vt_min_size(size - *count, MAX_READ_BYTES), &new_count, error);
        *count += new_count;
    }
    return ok;
}

static vt_text get_unread_bytes(const vt_input *input) {
    return vt_text_skip_bytes(vt_buffer_text(&input->lookahead), input->consumed_bytes);
}

bool vt_input_peek(vt_input *input, size_t size, vt_text *bytes, vt_error *error) {
    vt_buffer *lookahead = &input->lookahead;
    while (get_unread_bytes(input).size < size && !input->at_end) {
        const size_t chunk_size = vt_min_size(size - get_unread_bytes(input).size,
                                              vt_max_size(lookahead->size, MIN_READ_BYTES));
        vt_buffer_reserve(lookahead, chunk_size);
        if (!read_file(input, lookahead->data, lookahead->size + chunk_size, &lookahead->size,
                       error))
            return false;
    }
    *bytes = get_unread_bytes(input);
    bytes->size = vt_min_size(bytes->size, size);
    return true;
}

bool vt_input_read(vt_input *input, void *data, size_t size, size_t *count, vt_error *error) {
    const vt_text peeked = get_unread_bytes(input);
    *count = vt_min_size(peeked.size, size);
    if (*count > 0)
        memcpy(data, peeked.data, *count);
    vt_input_skip(input, *count);
    return read_file(input, data, size, count, error);
}

void vt_input_skip(vt_input *input, size_t size) {
    input->consumed_bytes += size;
    if (input->consumed_bytes == input->lookahead.size)
        input->consumed_bytes = input->lookahead.size = 0;
}

static bool fail_size_limit(const vt_input *input, size_t limit, vt_error *error) {
    return vt_fail_at(error, input->name, 0,
                      "input size exceeds the in-memory limit of %.4g MiB; split the file",
                      (double)limit / 0x1p20);
}

bool vt_input_read_all(vt_input *input, size_t limit, vt_buffer *buffer, vt_error *error) {
    if (input->file_size > limit)
        return fail_size_limit(input, limit, error);
    size_t total = 0;
    for (size_t chunk_size = vt_max_size(input->file_size + 1, MIN_READ_BYTES);;
         chunk_size = vt_max_size(total / 2, MIN_READ_BYTES)) {
        chunk_size = vt_min_size(chunk_size - 1, limit - total) + 1;
        size_t count = 0;
        if (!vt_input_read(input, vt_buffer_reserve(buffer, chunk_size), chunk_size, &count, error))
            return false;
        buffer->size += count;
        total += count;
        if (total > limit)
            return fail_size_limit(input, limit, error);
        if (count < chunk_size)
            break;
    }
    vt_buffer_string(buffer);
    return true;
}

bool vt_read_file(const char *path, size_t limit, vt_buffer *buffer, vt_error *error) {
    vt_input *input = vt_input_open(path, error);
    const bool ok = input && vt_input_read_all(input, limit, buffer, error);
    vt_input_close(input);
    return ok;
}

double vt_input_get_read_fraction(const vt_input *input) {
    const size_t offset = input->file_offset - input->stream.avail_in;
    return input->file_size ? (double)offset / (double)input->file_size : 0;
}
