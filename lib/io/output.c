#include "io/output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "io/file_guard.h"
#include "io/staging.h"
#include "vantage/memory.h"

static constexpr size_t BUFFERED_BYTES = 64 << 10;

struct vt_output {
    char *name;
    vt_staging staging;
    gzFile compressed; /* over its own copy of the descriptor; nullptr for plain output */
    vt_buffer pending;
};

static bool fail_write(const vt_output *output, vt_error *error) {
    return vt_fail_at(error, output->name, 0, "cannot write: %s", strerror(errno));
}

bool vt_is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

vt_output *vt_output_open(const char *path, vt_error *error) {
    const bool is_stdout = vt_is_standard_output(path);
    struct stat status;
    if (!is_stdout && stat(path, &status) == 0 && !vt_file_guard_add_output(&status, path, error))
        return nullptr;
    vt_output *output = vt_allocate(1, sizeof *output);
    output->name = vt_format_text("%s", is_stdout ? "stdout" : path);
    bool ok = vt_staging_open(&output->staging, is_stdout ? nullptr : path);
    if (ok && vt_has_extension(path, ".gz")) {
        output->compressed = gzdopen(dup(output->staging.descriptor), "wb1");
        ok = output->compressed != nullptr;
    }
    if (ok)
        return output;
    (void)vt_output_close(output, fail_write(output, error), error);
    return nullptr;
}

static bool write_unbuffered(vt_output *output, const char *data, size_t size, vt_error *error) {
    if (output->compressed)
        return gzfwrite(data, 1, size, output->compressed) == size || fail_write(output, error);
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(output->staging.descriptor, data + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail_write(output, error);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static bool flush_pending(vt_output *output, vt_error *error) {
    const size_t size = output->pending.size;
    output->pending.size = 0;
    return write_unbuffered(output, output->pending.data, size, error);
}

bool vt_output_write(vt_output *output, const void *data, size_t size, vt_error *error) {
    if (output->pending.size + size > BUFFERED_BYTES && !flush_pending(output, error))
        return false;
    if (size >= BUFFERED_BYTES)
        return write_unbuffered(output, data, size, error);
    vt_buffer_add(&output->pending, data, size);
    return true;
}

bool vt_output_can_patch(const vt_output *output) {
    return output->staging.target && !output->compressed;
}

bool vt_output_patch(vt_output *output, size_t offset, const void *data, size_t size,
                     vt_error *error) {
    return flush_pending(output, error) &&
           (pwrite(output->staging.descriptor, data, size, (off_t)offset) == (ssize_t)size ||
            fail_write(output, error));
}

bool vt_output_close(vt_output *output, bool ok, vt_error *error) {
    if (!output)
        return false;
    ok = ok && flush_pending(output, error);
    if (output->compressed && gzclose(output->compressed) != Z_OK)
        ok = ok && fail_write(output, error);
    ok = ok && (vt_staging_commit(&output->staging) || fail_write(output, error));
    vt_staging_release(&output->staging);
    vt_buffer_free(&output->pending);
    free(output->name);
    free(output);
    return ok;
}

bool vt_write_file(const char *path, const void *data, size_t size, vt_error *error) {
    vt_output *output = vt_output_open(path, error);
    return output && vt_output_close(output, vt_output_write(output, data, size, error), error);
}
