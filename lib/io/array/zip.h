/* The zip container of .npz files, through minizip. Messages name no file. */
#ifndef VT_IO_ARRAY_ZIP_H
#define VT_IO_ARRAY_ZIP_H

#include "io/output.h"
#include "vantage/input.h"

typedef struct vt_unzip vt_unzip;

/* Opens the archive in `input`: in place if `path` names it as a plain regular file. */
[[nodiscard]] vt_unzip *vt_unzip_open(vt_input *input, const char *path, vt_error *error);
void vt_unzip_close(vt_unzip *archive); /* accepts nullptr */

/* The members with the extension ".npy", named without it. */
size_t vt_unzip_count_members(const vt_unzip *archive);
const char *vt_unzip_get_member_name(const vt_unzip *archive, size_t index);

[[nodiscard]] bool vt_unzip_select(vt_unzip *archive, size_t index, vt_error *error);

/* As vt_input_read. The checksum is verified when a read reaches past the member's end. */
[[nodiscard]] bool vt_unzip_read(vt_unzip *archive, void *data, size_t size, size_t *count,
                                 vt_error *error);

typedef struct vt_zip vt_zip;

/* Members are stored uncompressed and undated, so the same arrays give the same bytes. */
[[nodiscard]] vt_zip *vt_zip_open(vt_error *error);
[[nodiscard]] bool vt_zip_begin(vt_zip *archive, const char *name, size_t size, vt_error *error);
[[nodiscard]] bool vt_zip_write(vt_zip *archive, const void *data, size_t size, vt_error *error);

/* Copies the finished archive to `output` if `ok`, and frees it. Accepts nullptr. */
[[nodiscard]] bool vt_zip_close(vt_zip *archive, vt_output *output, bool ok, vt_error *error);

#endif
