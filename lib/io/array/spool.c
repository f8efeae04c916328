#include "io/array/spool.h"

#include "core/cleanup.h"
#include "vantage/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *get_temporary_directory(void) {
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : P_tmpdir;
}

bool vt_spool_fail(vt_error *error) {
    return vt_fail(error, "cannot use a temporary file in %s: %s; set TMPDIR to another directory",
                   get_temporary_directory(), strerror(errno));
}

FILE *vt_spool_open(vt_error *error) {
    VT_AUTO_FREE char *path = vt_format_text("%s/vantage-XXXXXX", get_temporary_directory());
    const int descriptor = mkstemp(path);
    FILE *spool = descriptor < 0 ? nullptr : fdopen(descriptor, "w+b");
    if (!spool)
        (void)vt_spool_fail(error);
    if (descriptor >= 0)
        unlink(path);
    return spool;
}

bool vt_spool_write(FILE *spool, const void *data, size_t size, vt_error *error) {
    return size == 0 || fwrite(data, 1, size, spool) == size || vt_spool_fail(error);
}

bool vt_spool_read_at(FILE *spool, size_t offset, void *data, size_t size, vt_error *error) {
    return (fseeko(spool, (off_t)offset, SEEK_SET) == 0 && fread(data, 1, size, spool) == size) ||
           vt_spool_fail(error);
}

bool vt_spool_copy_to_sink(FILE *spool, vt_byte_sink *sink, void *context, vt_error *error) {
    if (fseeko(spool, 0, SEEK_SET) != 0)
        return vt_spool_fail(error);
    char block[VT_SPOOL_BLOCK_BYTES];
    for (size_t size = 0; (size = fread(block, 1, sizeof block, spool)) > 0;)
        if (!sink(context, block, size, error))
            return false;
    return !ferror(spool) || vt_spool_fail(error);
}
