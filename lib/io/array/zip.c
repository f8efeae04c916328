#include "io/array/zip.h"

#include "core/cleanup.h"
#include "io/array/read.h"
#include "io/array/spool.h"
#include "vantage/memory.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

static constexpr size_t MAX_NAME_BYTES = 1024;
static constexpr size_t MAX_TRANSFER_BYTES = 1 << 30;
static constexpr int ZIP_FIRST_YEAR = 1980;

#define MEMBER_EXTENSION ".npy"

typedef struct {
    const char *name;
    unz64_file_pos position;
} member;

struct vt_unzip {
    FILE *stream;
    unzFile zip;
    bool reading;
    member *members;
    size_t count, capacity;
    vt_pool names;
};

struct vt_zip {
    FILE *stream;
    zipFile zip;
};

static voidpf open_borrowed_stream(voidpf stream, const void *name, int mode) {
    (void)name, (void)mode;
    return stream;
}

static int close_borrowed_stream(voidpf unused, voidpf stream) {
    (void)unused, (void)stream;
    return 0;
}

/* Returns minizip I/O callbacks that use `stream` without closing it. */
static zlib_filefunc64_def create_file_functions(FILE *stream) {
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = open_borrowed_stream;
    functions.zclose_file = close_borrowed_stream;
    functions.opaque = stream;
    return functions;
}

static bool fail_corrupt_archive(vt_error *error) {
    return vt_fail(error, "corrupt or truncated .npz archive; save or copy it again");
}

static FILE *open_in_place(const char *path) {
    struct stat status;
    if (!path || strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return nullptr;
    FILE *stream = fopen(path, "rb");
    if (stream && getc(stream) != 'P') { /* gzipped */
        fclose(stream);
        return nullptr;
    }
    return stream;
}

static bool copy_input(vt_input *input, FILE *spool, vt_error *error) {
    char block[VT_SPOOL_BLOCK_BYTES];
    for (size_t total = 0, size = sizeof block; size == sizeof block; total += size) {
        if (total > VT_MAX_ARRAY_BYTES)
            return vt_fail(error, "an archive of over %zu GiB must be a plain file",
                           VT_MAX_ARRAY_BYTES >> 30U);
        if (!vt_input_read(input, block, sizeof block, &size, error) ||
            !vt_spool_write(spool, block, size, error))
            return false;
    }
    return fflush(spool) == 0 || vt_spool_fail(error);
}

static bool list_members(vt_unzip *archive, vt_error *error) {
    int status = unzGoToFirstFile(archive->zip);
    for (size_t member_count = 0; status == UNZ_OK; status = unzGoToNextFile(archive->zip)) {
        if (++member_count > VT_MAX_ARCHIVE_ARRAYS)
            return vt_fail(error, "the archive has over %zu members", VT_MAX_ARCHIVE_ARRAYS);
        char name[MAX_NAME_BYTES + 1] = "";
        member found;
        if (unzGetCurrentFileInfo64(archive->zip, nullptr, name, MAX_NAME_BYTES, nullptr, 0,
                                    nullptr, 0) ||
            unzGetFilePos64(archive->zip, &found.position))
            return fail_corrupt_archive(error);
        const char *extension = strrchr(name, '.');
        if (!extension || strcmp(extension, MEMBER_EXTENSION) != 0)
            continue;
        found.name = vt_pool_copy_text(&archive->names, name, (size_t)(extension - name));
        archive->members =
            vt_reserve(archive->members, &archive->capacity, archive->count + 1, sizeof found);
        archive->members[archive->count++] = found;
    }
    if (status != UNZ_END_OF_LIST_OF_FILE)
        return fail_corrupt_archive(error);
    return archive->count > 0 ||
           vt_fail(error, "the zip archive contains no .npy arrays; write it with numpy.savez");
}

vt_unzip *vt_unzip_open(vt_input *input, const char *path, vt_error *error) {
    vt_unzip *archive = vt_allocate(1, sizeof *archive);
    archive->stream = open_in_place(path);
    bool ok = archive->stream != nullptr;
    if (!ok) {
        archive->stream = vt_spool_open(error);
        ok = archive->stream && copy_input(input, archive->stream, error);
    }
    if (ok) {
        zlib_filefunc64_def functions = create_file_functions(archive->stream);
        archive->zip = unzOpen2_64("", &functions);
        ok = archive->zip ? list_members(archive, error) : fail_corrupt_archive(error);
    }
    if (ok)
        return archive;
    vt_unzip_close(archive);
    return nullptr;
}

void vt_unzip_close(vt_unzip *archive) {
    if (!archive)
        return;
    if (archive->zip)
        unzClose(archive->zip);
    if (archive->stream)
        fclose(archive->stream);
    vt_pool_release(&archive->names);
    free(archive->members);
    free(archive);
}

size_t vt_unzip_count_members(const vt_unzip *archive) {
    return archive->count;
}

const char *vt_unzip_get_member_name(const vt_unzip *archive, size_t index) {
    return archive->members[index].name;
}

bool vt_unzip_select(vt_unzip *archive, size_t index, vt_error *error) {
    unz_file_info64 info;
    if (unzGoToFilePos64(archive->zip, &archive->members[index].position) ||
        unzGetCurrentFileInfo64(archive->zip, &info, nullptr, 0, nullptr, 0, nullptr, 0))
        return fail_corrupt_archive(error);
    if (info.compression_method != 0 && info.compression_method != Z_DEFLATED)
        return vt_fail(
            error,
            "zip compression method %lu is not supported; write the archive with numpy.savez",
            info.compression_method);
    /* Debian 12's minizip does not replace the ZIP64 size markers with the 64-bit sizes. */
    if (info.uncompressed_size == UINT32_MAX || info.compressed_size == UINT32_MAX)
        return vt_fail(error, "this minizip cannot read an archive member of 2 GiB or more; "
                              "extract the .npy file with unzip, or use numpy.save");
    archive->reading = unzOpenCurrentFile(archive->zip) == UNZ_OK;
    return archive->reading || fail_corrupt_archive(error);
}

bool vt_unzip_read(vt_unzip *archive, void *data, size_t size, size_t *count, vt_error *error) {
    for (*count = 0; archive->reading && *count < size;) {
        const unsigned requested_bytes = (unsigned)vt_min_size(size - *count, MAX_TRANSFER_BYTES);
        const int bytes_read =
            unzReadCurrentFile(archive->zip, (char *)data + *count, requested_bytes);
        archive->reading = bytes_read > 0;
        if (bytes_read < 0 ||
            (bytes_read == 0 && (!unzeof(archive->zip) || unzCloseCurrentFile(archive->zip))))
            return fail_corrupt_archive(error);
        *count += (size_t)bytes_read;
    }
    return true;
}

vt_zip *vt_zip_open(vt_error *error) {
    FILE *stream = vt_spool_open(error);
    if (!stream)
        return nullptr;
    zlib_filefunc64_def functions = create_file_functions(stream);
    vt_zip *archive = vt_allocate(1, sizeof *archive);
    *archive = (vt_zip){stream, zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &functions)};
    return archive;
}

bool vt_zip_begin(vt_zip *archive, const char *name, size_t size, vt_error *error) {
    const zip_fileinfo undated = {.tmz_date = {.tm_mday = 1, .tm_year = ZIP_FIRST_YEAR}};
    VT_AUTO_FREE char *file = vt_format_text("%s" MEMBER_EXTENSION, name);
    const int status = zipOpenNewFileInZip64(archive->zip, file, &undated, nullptr, 0, nullptr, 0,
                                             nullptr, 0, 0, size >= UINT32_MAX);
    return status == ZIP_OK || vt_spool_fail(error);
}

bool vt_zip_write(vt_zip *archive, const void *data, size_t size, vt_error *error) {
    for (size_t done = 0; done < size; done += MAX_TRANSFER_BYTES)
        if (zipWriteInFileInZip(archive->zip, (const char *)data + done,
                                (unsigned)vt_min_size(size - done, MAX_TRANSFER_BYTES)) != ZIP_OK)
            return vt_spool_fail(error);
    return true;
}

static bool write_to_output(void *output, const void *data, size_t size, vt_error *error) {
    return vt_output_write(output, data, size, error);
}

bool vt_zip_close(vt_zip *archive, vt_output *output, bool ok, vt_error *error) {
    if (!archive)
        return false;
    const bool finished = zipClose(archive->zip, nullptr) == ZIP_OK;
    ok = ok && (finished || vt_spool_fail(error)) &&
         vt_spool_copy_to_sink(archive->stream, write_to_output, output, error);
    fclose(archive->stream);
    free(archive);
    return ok;
}
