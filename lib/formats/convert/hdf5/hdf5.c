/* Identifies an HDF5 file's format by the objects in its root group. */
#include "formats/convert/hdf5/readers.h"

#include "core/cleanup.h"
#include "formats/convert/deeplabcut.h"
#include "io/hdf5/pandas.h"

/* The column levels are scorer, [individuals,] bodyparts and coords. */
static bool convert_frame(vt_conversion *job, const char *file, const vt_pandas_frame *frame,
                          vt_keypoints *table, vt_error *error) {
    const vt_pandas_labels *columns = &frame->columns;
    const size_t level_count = columns->level_count;
    if (level_count < 2)
        return vt_fail_at(error, file, 0,
                          "the DataFrame lacks DeepLabCut's column levels bodyparts and coords; "
                          "save it as CSV");
    const vt_deeplabcut_header header = {
        .count = columns->count,
        .individuals = level_count > 3 ? columns->levels[level_count - 3] : nullptr,
        .parts = columns->levels[level_count - 2],
        .coords = columns->levels[level_count - 1],
        .file = file};
    vt_deeplabcut_reader reader = {};
    VT_AUTO_BUFFER vt_buffer label = {};
    bool ok = vt_deeplabcut_map_columns(&reader, job->request, &header, error);
    for (size_t row = 0; ok && row < frame->rows.count; row++) {
        label.size = 0;
        for (size_t level = 0; level < frame->rows.level_count; level++) {
            vt_buffer_add_string(&label, level ? "/" : "");
            vt_buffer_add_string(&label, frame->rows.levels[level][row]);
        }
        vt_deeplabcut_add_image(&reader, vt_buffer_string(&label),
                                frame->values + row * columns->count, 0);
    }
    vt_deeplabcut_finish(&reader, job, table);
    return ok;
}

static bool read_deeplabcut(vt_conversion *job, vt_hdf5 *file, vt_keypoints *table,
                            vt_error *error) {
    size_t index = 0;
    const char *key = job->request->array;
    const char *other_key = nullptr;
    if (!key) {
        key = vt_pandas_find_next_frame(file, &index);
        other_key = vt_pandas_find_next_frame(file, &index);
    }
    if (!key)
        return vt_fail_at(error, file->name, 0,
                          "this HDF5 file is damaged, or is neither DeepLabCut's (a pandas "
                          "DataFrame) nor SLEAP's (an analysis or .slp file)");
    if (other_key)
        return vt_fail_at(
            error, file->name, 0,
            "there are several DataFrames, such as '%s' and '%s'; choose with --array", key,
            other_key);
    vt_pandas_frame frame;
    const bool ok = vt_pandas_read_frame(file, key, &frame, error) &&
                    convert_frame(job, file->name, &frame, table, error);
    free(frame.values);
    return ok;
}

static bool read_contents(vt_conversion *job, vt_hdf5 *file, vt_keypoints *table, vt_error *error) {
    if (vt_hdf5_has_object(file, "node_names"))
        return vt_read_sleap_analysis(file, table, error);
    if (vt_hdf5_has_object(file, "videos_json"))
        return vt_read_sleap_project(job, file, table, error);
    return read_deeplabcut(job, file, table, error);
}

static bool check_finite(const vt_keypoints *table, const char *file, vt_error *error) {
    for (size_t i = 0; i < table->rows * table->points; i++) {
        bool infinite = table->weights && isinf(table->weights[i]);
        for (size_t axis = 0; axis < table->dimensions; axis++)
            infinite |= isinf(table->coordinates[i * table->dimensions + axis]) != 0;
        if (infinite)
            return vt_fail_at(error, file, 0, "point '%s' of '%s' is infinite",
                              table->names[i % table->points],
                              vt_keypoints_id(table, i / table->points));
    }
    return true;
}

bool vt_read_hdf5_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                       vt_error *error) {
    void (*set_guard)(const char *) = job->request->set_crash_guard;
    if (set_guard)
        set_guard(file->name);
    vt_hdf5 contents;
    const bool ok = vt_hdf5_open(&contents, file->input, file->path, error) &&
                    read_contents(job, &contents, table, error);
    vt_hdf5_close(&contents);
    if (set_guard)
        set_guard(nullptr);
    return ok && check_finite(table, file->name, error);
}
