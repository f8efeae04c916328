#include "io/array/write.h"

#include "core/cleanup.h"
#include "io/array/spool.h"
#include "io/array/zip.h"
#include "vantage/memory.h"

#include <stdlib.h>

struct vt_array_writer {
    vt_output *output;
    vt_array_layout layout;
    vt_zip *archive; /* for .npz */
    FILE *spool;     /* buffers the rows when the header cannot be rewritten after them */
};

bool vt_is_array_path(const char *path) {
    return vt_has_extension(path, ".npy") || vt_has_extension(path, ".npz");
}

static size_t compute_data_size(const vt_array_layout *layout) {
    return (layout->rank ? layout->shape[0] : 1) * vt_array_get_row_size(layout) *
           layout->item_size;
}

static bool write_bytes(void *context, const void *data, size_t size, vt_error *error) {
    const vt_array_writer *writer = context;
    return writer->archive ? vt_zip_write(writer->archive, data, size, error)
                           : vt_output_write(writer->output, data, size, error);
}

static bool write_header(vt_array_writer *writer, const char *name, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer header = {};
    vt_array_layout_format(&writer->layout, &header);
    const size_t size = header.size + compute_data_size(&writer->layout);
    return (!writer->archive || vt_zip_begin(writer->archive, name, size, error)) &&
           write_bytes(writer, header.data, header.size, error);
}

static bool rewrite_header(const vt_array_writer *writer, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer header = {};
    vt_array_layout_format(&writer->layout, &header);
    return vt_output_patch(writer->output, 0, header.data, header.size, error);
}

bool vt_array_write_archive(vt_output *output, const vt_named_array *arrays, size_t count,
                            vt_error *error) {
    vt_array_writer writer = {.output = output, .archive = vt_zip_open(error)};
    bool ok = writer.archive != nullptr;
    for (size_t i = 0; ok && i < count; i++) {
        writer.layout = arrays[i].layout;
        ok = write_header(&writer, arrays[i].name, error) &&
             write_bytes(&writer, arrays[i].items, compute_data_size(&writer.layout), error);
    }
    return vt_zip_close(writer.archive, output, ok, error);
}

static bool begin_array(vt_array_writer *writer, bool is_archive, vt_error *error) {
    if (!is_archive && vt_output_can_patch(writer->output))
        return write_header(writer, nullptr, error);
    writer->spool = vt_spool_open(error);
    if (writer->spool && is_archive)
        writer->archive = vt_zip_open(error);
    return writer->spool && (!is_archive || writer->archive);
}

vt_array_writer *vt_array_writer_open(const char *path, const vt_array_layout *layout,
                                      vt_error *error) {
    vt_array_writer *writer = vt_allocate(1, sizeof *writer);
    *writer = (vt_array_writer){.output = vt_output_open(path, error), .layout = *layout};
    writer->layout.count = 0;
    if (writer->output && begin_array(writer, vt_has_extension(path, ".npz"), error))
        return writer;
    (void)vt_array_writer_close(writer, false, error);
    return nullptr;
}

bool vt_array_write_items(vt_array_writer *writer, const void *items, size_t count,
                          vt_error *error) {
    const size_t size = count * writer->layout.item_size;
    writer->layout.count += count;
    return writer->spool ? vt_spool_write(writer->spool, items, size, error)
                         : size == 0 || write_bytes(writer, items, size, error);
}

bool vt_array_writer_close(vt_array_writer *writer, bool ok, vt_error *error) {
    if (!writer)
        return false;
    writer->layout.shape[0] =
        writer->layout.count / vt_max_size(vt_array_get_row_size(&writer->layout), 1);
    if (ok && writer->spool)
        ok = write_header(writer, "arr_0", error) &&
             vt_spool_copy_to_sink(writer->spool, write_bytes, writer, error);
    else if (ok)
        ok = rewrite_header(writer, error);
    if (writer->spool)
        fclose(writer->spool);
    if (writer->archive)
        ok = vt_zip_close(writer->archive, writer->output, ok, error);
    ok = vt_output_close(writer->output, ok, error);
    free(writer);
    return ok;
}
