/* Seeded properties of tables too large for one batch. */
#include <criterion/criterion.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "io/fixtures.h"
#include "vantage/memory.h"
#include "vantage/random.h"
#include "vantage/writer.h"

TestSuite(stream, .init = enter_temporary_directory, .fini = remove_temporary_directory);

enum { NUMBER_COUNT = 3, MAX_TEXT_BYTES = 64 };

typedef struct {
    char text[MAX_TEXT_BYTES];
    double numbers[NUMBER_COUNT];
} record;

/* Text with special characters, and doubles from random bit patterns. */
static record generate_record(uint64_t seed, size_t index) {
    static const char *const pieces[] = {"a",    "id", "7", "0.5", " ",  ",", ";", "\t",  "\n",
                                         "\r\n", "\"", "'", "=",   "-",  "+", "@", "#",   "\\",
                                         "é",    "猫", "{", "[",   "NA", "<", "}", "\x01"};
    vt_random random = vt_random_seeded(seed, index);
    record generated = {};
    char *end = generated.text;
    for (size_t remaining = 1 + vt_random_below(&random, 5); remaining > 0; remaining--)
        end = stpcpy(end, pieces[vt_random_below(&random, VT_COUNT(pieces))]);
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        const uint64_t bits = vt_random_bits(&random);
        memcpy(&generated.numbers[i], &bits, sizeof bits);
        if (bits % 4 == 0)
            generated.numbers[i] = (double)(bits % 1000);
        if (bits % 8 == 1 || !isfinite(generated.numbers[i]))
            generated.numbers[i] = NAN;
    }
    return generated;
}

static void put_record(const void *seed, size_t index, vt_rows *rows) {
    const record generated = generate_record(*(const uint64_t *)seed, index);
    vt_put_string(rows, generated.text);
    vt_put_numbers(rows, generated.numbers, NUMBER_COUNT);
    vt_end_row(rows);
}

static void write_records(const char *path, uint64_t seed, size_t count) {
    vt_error error;
    vt_writer *writer =
        vt_writer_open(&(vt_destination){.path = path, .format = vt_format_of_path(path)}, &error);
    vt_writer_columns(writer, "id,x,y,z");
    cr_assert(vt_writer_close(writer, vt_writer_generate(writer, count, put_record, &seed, &error),
                              &error));
}

static bool row_matches_record(const vt_row *row, const record *expected) {
    double numbers[NUMBER_COUNT];
    vt_error error;
    bool same = vt_row_numbers(row, (const int[]){1, 2, 3}, NUMBER_COUNT, numbers, &error) &&
                strcmp(row->cells[0].data, expected->text) == 0;
    for (size_t i = 0; same && i < NUMBER_COUNT; i++)
        same = numbers[i] == expected->numbers[i] ||
               (isnan(numbers[i]) && isnan(expected->numbers[i]));
    return same;
}

static void expect_identity(const char *path, uint64_t seed, size_t count) {
    write_records(path, seed, count);
    vt_error error;
    vt_table *table = vt_table_open_path(path, nullptr, &error);
    const vt_row *rows = nullptr;
    size_t row_count = 0, match_count = 0;
    cr_assert(table && vt_table_load(table, &rows, &row_count, &error), "%s", error.message);
    for (; match_count < row_count; match_count++) {
        const record expected = generate_record(seed, match_count);
        if (!row_matches_record(&rows[match_count], &expected))
            break;
    }
    cr_assert(row_count == count && match_count == count, "%s, seed %d: row %zu", path, (int)seed,
              match_count);
    vt_table_close(table);
}

Test(stream, writing_then_reading_is_the_identity) {
    static const char *const paths[] = {"t.csv", "t.tsv", "t.json", "t.jsonl", "t.csv.gz"};
    omp_set_num_threads(3);
    for (size_t i = 0; i < VT_COUNT(paths); i++) {
        expect_identity(paths[i], i, 20000);
        for (uint64_t seed = 0; seed < 150; seed++)
            expect_identity(paths[i], seed, 1 + seed % 4);
    }
}

static bool copy_rows(void *context, vt_batch *batch, vt_rows *rows, vt_error *error) {
    (void)context, (void)error;
    for (size_t r = 0; r < batch->count; r++) {
        vt_put_passed(rows, &batch->rows[r]);
        vt_end_row(rows);
    }
    return true;
}

static void copy_table(const char *from, const char *to) {
    vt_error error;
    vt_table *table = vt_table_open_path(from, nullptr, &error);
    vt_writer *writer =
        vt_writer_open(&(vt_destination){.path = to, .format = vt_format_of_path(to)}, &error);
    vt_writer_pass(writer, table, nullptr);
    cr_assert(vt_writer_close(
        writer, vt_writer_filter(writer, table, copy_rows, nullptr, nullptr, &error), &error));
    vt_table_close(table);
}

Test(stream, a_filter_gives_the_same_bytes_at_any_thread_count) {
    write_records("in.csv", 1, 30000);
    char *original = strdup(contents("in.csv"));
    for (int threads = 1; threads <= 7; threads += 3) {
        omp_set_num_threads(threads);
        copy_table("in.csv", "between.json");
        copy_table("between.json", "out.csv");
        cr_expect(strcmp(contents("out.csv"), original) == 0);
    }
    free(original);
}

static bool parse_rows(void *context, vt_batch *batch, vt_error *error) {
    (void)context;
    double value = 0;
    for (size_t r = 0; r < batch->count; r++)
        if (!vt_row_number(&batch->rows[r], 1, &value, error))
            return false;
    return true;
}

Test(stream, the_first_error_in_the_file_is_reported) {
    vt_buffer text = {};
    vt_buffer_add_string(&text, "id,x\n");
    for (int line = 2; line < 200000; line++)
        vt_buffer_add_string(&text, line < 90000 ? "some name,1\n"
                                    : line % 2   ? "ragged\n"
                                                 : "a,word\n");
    for (int threads = 1; threads <= 7; threads += 3) {
        omp_set_num_threads(threads);
        vt_error error;
        vt_table *table = vt_table_open(
            &(vt_source){.input = vt_input_from_memory("t", vt_buffer_text(&text))}, &error);
        cr_expect(!vt_table_scan(table, &(vt_scan){.work = parse_rows}, &error));
        cr_expect_str_eq(error.message, "t:90000: 'word' in column x is not a number");
        vt_table_close(table);
    }
    vt_buffer_free(&text);
}

Test(stream, rows_may_be_wider_than_a_batch) {
    enum { WIDTH = 60000 };
    vt_buffer text = {};
    for (int row = 0; row < 3; row++)
        for (int c = 0; c < WIDTH; c++)
            vt_buffer_printf(&text, "%s%d%c", row ? "" : "c", c + row, c + 1 < WIDTH ? ',' : '\n');
    save("wide.csv", vt_buffer_string(&text));
    copy_table("wide.csv", "wide.jsonl");
    copy_table("wide.jsonl", "again.csv");
    cr_expect(strcmp(contents("again.csv"), text.data) == 0);
    vt_buffer_free(&text);
}
