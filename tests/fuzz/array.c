/* Fuzzes the .npy and .npz readers and the head model reader. The CRC rejects nearly every mutation
 * of an archive, so concatenated .npy files are also packed into a valid archive with a head
 * model's member names. */
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/head/file.h"
#include "io/array/zip.h"
#include "sphere/head/predict.h"

#include "entry_point.h"

static void read_arrays(vt_array_file *file) {
    for (size_t i = 0; i < vt_min_size(vt_array_count_members(file), 20); i++) {
        vt_error error = {};
        const bool selected = vt_array_select(file, vt_array_get_member_name(file, i), &error);
        float *values = selected ? vt_array_load_floats(file, &error) : nullptr;
        assert(values || error.message[0]);
        free(values);
    }
}

static void check_prediction(const vt_head *head) {
    vt_pool pool = {};
    float *features = VT_POOL_ALLOCATE(&pool, head->shape.feature_count, float);
    features[0] = 1;
    const uint32_t category = (uint32_t)head->shape.category_count - 1;
    const vt_inputs inputs = vt_inputs_prepare(head, &(vt_samples){1, features, &category}, &pool);
    vt_predictor predictor = vt_predictor_create(head, &inputs, &pool);
    predictor.member_count = head->calibrated ? head->member_count : 0;
    vt_outputs outputs;
    vt_target target;
    vt_predictor_run(&predictor, &(size_t){0}, 1, &outputs);
    if (vt_head_decode(head, &outputs, &target))
        for (size_t i = 0; i < VT_MAX_COMPONENTS; i++)
            assert(isfinite(target.values[i]));
    vt_pool_release(&pool);
}

static void read_model(vt_array_file *file) {
    vt_error error = {};
    vt_head_model model = {};
    if (vt_head_model_read(file, &model, &error))
        check_prediction(&model.head);
    else
        assert(error.message[0]);
    vt_head_model_release(&model);
}

static bool pack_archive(vt_text bytes, const char *path) {
    const char *names = "format,version,sphere,map,criterion,axes,targets,categories,centres,"
                        "scales,hidden_weights,hidden_biases,output_weights,output_biases,turns,"
                        "calibration,members";
    vt_error error;
    vt_output *output = vt_output_open(path, &error);
    vt_zip *archive = vt_zip_open(&error);
    bool ok = output && archive;
    for (vt_text name; ok && bytes.size > 0 && vt_list_pop_item(&names, ',', &name);) {
        const char *next =
            memmem(bytes.data + 1, bytes.size - 1, VT_NPY_MAGIC, VT_ARRAY_MAGIC_BYTES);
        const size_t size = next ? (size_t)(next - bytes.data) : bytes.size;
        char *member = vt_copy_text(name.data, name.size);
        ok = vt_zip_begin(archive, member, size, &error) &&
             vt_zip_write(archive, bytes.data, size, &error);
        free(member);
        bytes = (vt_text){bytes.data + size, bytes.size - size};
    }
    return vt_output_close(output, vt_zip_close(archive, output, ok, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const vt_text bytes = {(const char *)data, size};
    vt_error error;
    vt_array_file *file = vt_array_open_input(vt_input_from_memory("fuzz", bytes), nullptr, &error);
    if (file) {
        read_arrays(file);
        read_model(file);
    }
    vt_array_close(file);

    const int packed = memfd_create("fuzz", 0);
    char path[sizeof "/dev/fd/2147483647"];
    snprintf(path, sizeof path, "/dev/fd/%d", packed);
    file = pack_archive(bytes, path) ? vt_array_open(path, &error) : nullptr;
    if (file)
        read_model(file);
    vt_array_close(file);
    close(packed);
    return 0;
}
