#include "io/array/read.h"
#include "io/array/write.h"
#include "io/fixtures.h"
#include "vantage/memory.h"
#include "vantage/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

TestSuite(array, .init = enter_temporary_directory, .fini = remove_temporary_directory);

static vt_error error;

/* All values of the file's only array, or nullptr. It closes the file. */
static double *load_array(vt_array_file *file) {
    double *values = file && vt_array_select(file, nullptr, &error)
                         ? vt_array_load_doubles(file, &error)
                         : nullptr;
    vt_array_close(file);
    return values;
}

static double *load_bytes(vt_text bytes) {
    return load_array(vt_array_open_input(vt_input_from_memory("x", bytes), nullptr, &error));
}

static double *load_npy(const char *type, bool fortran, const char *shape, const void *data,
                        size_t size) {
    vt_buffer bytes = {};
    vt_buffer_add(&bytes, VT_NPY_MAGIC "\1\0\x76", 10);
    vt_buffer_printf(&bytes, "{'descr': '%s', 'fortran_order': %s, 'shape': %s}", type,
                     fortran ? "True" : "False", shape);
    vt_buffer_printf(&bytes, "%*s", 128 - (int)bytes.size, "\n");
    vt_buffer_add(&bytes, data, size);
    double *values = load_bytes(vt_buffer_text(&bytes));
    vt_buffer_free(&bytes);
    return values;
}

static void expect_pair(const char *type, const char *data, size_t size, double a, double b) {
    double *values = load_npy(type, false, "(2,)", data, size);
    cr_assert(values && values[0] == a && values[1] == b, "%s", type);
    free(values);
}

Test(array, every_type_and_byte_order_is_read) {
    expect_pair("|b1", "\0\7", 2, 0, 1);
    expect_pair("|u1", "\xff\2", 2, 255, 2);
    expect_pair("|i1", "\xff\2", 2, -1, 2);
    expect_pair(">u2", "\1\2\xff\xff", 4, 258, 65535);
    expect_pair("<i4", "\xfe\xff\xff\xff\0\0\1\0", 8, -2, 65536);
    expect_pair(">i8", "\0\0\0\1\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff", 16, 0x1p32, -1);
    expect_pair("<f2", "\0\xc1\1\0", 4, -2.5, 0x1p-24);
    expect_pair(">f2", "\x7c\0\x7b\xff", 4, INFINITY, 65504);
    expect_pair(">f4", "\x3f\xc0\0\0\xc0\0\0\0", 8, 1.5, -2);
    expect_pair(">f8", "\x3f\xf8\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 16, 1.5, 0);
}

Test(array, fortran_order_is_transposed_across_windows) {
    const size_t rows = 100000, count = rows * 6;
    double *stored = vt_allocate(count, sizeof *stored);
    for (size_t i = 0; i < count; i++)
        stored[i / 6 + rows * (i % 6 / 3 + 2 * (i % 3))] = (double)i;
    double *values = load_npy("=f8", true, "(100000, 2, 3)", stored, count * sizeof *stored);
    cr_assert_not_null(values, "%s", error.message);
    size_t match_count = 0;
    while (match_count < count && values[match_count] == (double)match_count)
        match_count++;
    cr_assert_eq(match_count, count);
    free(values);
    free(stored);
}

static void expect_error(double *values, const char *cause) {
    const bool failed = values == nullptr;
    free(values);
    cr_assert(failed && strstr(error.message, cause), "%s, not %s", error.message, cause);
}

Test(array, invalid_files_report_the_cause) {
    expect_error(load_npy("|u1", false, "(3,)", "ab", 2),
                 "x: truncated: data size is 2 bytes, but the shape requires 3");
    expect_error(load_npy("|u1", false, "(1,)", "ab", 2), "more data follow");
    expect_error(load_npy("|O", false, "(1,)", "", 0), "pickled");
    expect_error(load_npy("<c8", false, "(1,)", "", 0), "type 'c8'");
    expect_error(load_npy("|S1", false, "(1,)", "a", 1), "text, not numbers");
    expect_error(load_npy("<f8", false, "(-1,)", "", 0), "not a list of sizes");
    expect_error(load_npy("<f8", false, "(4294967296, 4294967296)", "", 0), "exceeds 2^60 bytes");
    expect_error(load_npy("<f8", false, "(1000000, 1000000)", "", 0), "16 GiB");
    expect_error(load_npy("<f8", false, "(1000000, 1000)", "", 0), "truncated");
    expect_error(load_npy("|u1", false, "(1,1,1,1,1,1,1,1,1)", "a", 1), "more than 8 axes");
    expect_error(load_bytes(vt_text_of("a,b\n")), "not a .npy or .npz file");
}

static void write_pairs(const char *path, const double *values, size_t rows) {
    const vt_array_layout layout = {VT_ARRAY_FLOAT, sizeof *values, .rank = 2, .shape = {0, 2}};
    vt_array_writer *writer = vt_array_writer_open(path, &layout, &error);
    bool ok = writer != nullptr;
    for (size_t i = 0; ok && i < 2 * rows; i++)
        ok = vt_array_write_items(writer, &values[i], 1, &error);
    cr_assert(vt_array_writer_close(writer, ok, &error), "%s", error.message);
}

Test(array, writing_then_reading_is_the_identity) {
    const char *const paths[] = {"a.npy", "a.npz", "a.npy.gz", "a.npz.gz"};
    vt_random random = vt_random_seeded(1, 0);
    double values[400];
    for (size_t trial = 0; trial < 12; trial++) {
        const size_t rows = trial < 4 ? 0 : vt_random_below(&random, VT_COUNT(values) / 2);
        for (size_t i = 0; i < 2 * rows; i++)
            values[i] = exp(100 * vt_random_normal(&random));
        write_pairs(paths[trial % 4], values, rows);
        vt_array_file *file = vt_array_open(paths[trial % 4], &error);
        const vt_array_layout *layout = vt_array_select(file, nullptr, &error);
        cr_assert(layout && layout->rank == 2 && layout->shape[0] == rows);
        double *read = vt_array_load_doubles(file, &error);
        cr_assert_arr_eq(read, values, 2 * rows * sizeof *values);
        free(read);
        vt_array_close(file);
    }
}

Test(array, truncated_or_corrupt_archives_never_give_wrong_values) {
    write_pairs("a.npz", (double[]){1.5, -2}, 1);
    vt_buffer bytes = {};
    cr_assert(vt_read_file("a.npz", VT_MAX_IN_MEMORY_BYTES, &bytes, &error));
    for (size_t i = 0; i < bytes.size; i++) {
        double *truncated = load_bytes((vt_text){bytes.data, i});
        bytes.data[i] ^= 1;
        double *modified = load_bytes(vt_buffer_text(&bytes));
        bytes.data[i] ^= 1;
        cr_assert(!truncated || (truncated[0] == 1.5 && truncated[1] == -2), "truncated at %zu", i);
        cr_assert(!modified || (modified[0] == 1.5 && modified[1] == -2), "modified at %zu", i);
        free(truncated);
        free(modified);
    }
    vt_buffer_free(&bytes);
}
