#include "io/fixtures.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/output.h"

static char temporary_directory[] = "/tmp/vantage-test-XXXXXX";
static vt_buffer result;

void enter_temporary_directory(void) {
    cr_assert(mkdtemp(temporary_directory) && chdir(temporary_directory) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind,
                        struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

void remove_temporary_directory(void) {
    nftw(temporary_directory, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

void save(const char *path, const char *text) {
    vt_error error;
    cr_assert(vt_write_file(path, text, strlen(text), &error), "%s", error.message);
}

const char *contents(const char *path) {
    vt_error error;
    result.size = 0;
    cr_assert(vt_read_file(path, VT_MAX_IN_MEMORY_BYTES, &result, &error), "%s", error.message);
    return result.data;
}

static bool describe_row(const vt_table *table, const vt_row *row, vt_error *error) {
    for (int c = 0; c < (int)row->count; c++) {
        const bool numeric = c < (int)table->column_count && table->numeric[c];
        double value = 0;
        vt_buffer_add_char(&result, c ? '|' : '/');
        if (numeric && !vt_row_number(row, c, &value, error))
            return false;
        if (numeric)
            vt_buffer_add_number(&result, value);
        else
            vt_buffer_add_string(&result, row->cells[c].data);
    }
    return true;
}

const char *describe_table(const vt_source *source) {
    static vt_error error;
    vt_table *table = vt_table_open(source, &error);
    bool ok = table != nullptr;
    result.size = 0;
    for (size_t c = 0; ok && c < table->column_count; c++)
        vt_buffer_printf(&result, "%s%s", c ? "|" : "", table->names[c]);
    const vt_row *row = nullptr;
    while (ok && (ok = vt_table_next(table, &row, &error)) && row)
        ok = describe_row(table, row, &error);
    vt_table_close(table);
    return ok ? vt_buffer_string(&result) : error.message;
}

const char *describe_text(const char *text, const char *columns) {
    return describe_table(
        &(vt_source){.input = vt_input_from_memory("t", vt_text_of(text)), .columns = columns});
}
