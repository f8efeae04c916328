#include <criterion/criterion.h>
#include <math.h>

#include "io/escape.h"
#include "io/fixtures.h"
#include "vantage/writer.h"

TestSuite(writer, .init = enter_temporary_directory, .fini = remove_temporary_directory);

static const char *write_summary(const char *path, vt_format format) {
    vt_error error;
    vt_writer *writer = vt_writer_open(&(vt_destination){.path = path, .format = format}, &error);
    vt_writer_columns(writer, "group,n");
    vt_writer_decimals(writer, 2);
    vt_writer_column(writer, "acc%d", 30);
    vt_rows *rows = vt_writer_begin(writer);
    const char *const groups[] = {"=a_b|c", "12", "é"};
    const double values[] = {0.1 + 0.2, NAN, 1e-7};
    for (int i = 0; i < 3; i++) {
        vt_put_string(rows, groups[i]);
        vt_put_integer(rows, 9 + i);
        vt_put_number(rows, values[i]);
        vt_end_row(rows);
    }
    cr_assert(vt_writer_close(writer, true, &error));
    return contents(path);
}

Test(writer, machine_readable_formats_are_exact) {
    cr_expect_str_eq(write_summary("out", VT_FORMAT_CSV),
                     "group,n,acc30\n'=a_b|c,9,0.30000000000000004\n12,10,\né,11,1e-07\n");
    cr_expect_str_eq(write_summary("out", VT_FORMAT_JSON),
                     "[\n{\"group\":\"=a_b|c\",\"n\":9,\"acc30\":0.30000000000000004},\n"
                     "{\"group\":\"12\",\"n\":10,\"acc30\":null},\n"
                     "{\"group\":\"é\",\"n\":11,\"acc30\":1e-07}\n]\n");
}

Test(writer, human_readable_formats_are_aligned) {
    cr_expect_str_eq(write_summary("out", VT_FORMAT_TABLE), "group     n    acc30\n"
                                                            "=a_b|c    9     0.30\n"
                                                            "12       10\n"
                                                            "é        11  1.0e-07\n");
    cr_expect(strstr(write_summary("out", VT_FORMAT_MARKDOWN), "| -------- | --: | ------: |\n"
                                                               "| =a\\_b\\|c |   9 |    0.30 |\n"));
    cr_expect(strstr(write_summary("out", VT_FORMAT_LATEX), "\\begin{tabular}{lrr}"));
    cr_expect(strstr(contents("out"), "=a\\_b\\textbar{}c &   9 &    0.30 \\\\\n"));
}

Test(writer, passthrough_columns_keep_their_type_and_are_replaced_by_results) {
    save("in.csv", "id;Status;x;depth;zip\n12;old;1;2,5;007\n");
    vt_error error;
    vt_table *table = vt_table_open_path("in.csv", nullptr, &error);
    vt_writer *writer =
        vt_writer_open(&(vt_destination){.path = "out", .format = VT_FORMAT_JSONL}, &error);
    vt_writer_pass(writer, table, (const bool[]){false, false, true, false, false});
    vt_writer_columns(writer, "status");
    vt_rows *rows = vt_writer_begin(writer);
    vt_put_passed(rows, &table->first);
    vt_put_string(rows, "ok");
    vt_end_row(rows);
    cr_assert(vt_writer_close(writer, true, &error));
    cr_expect_str_eq(contents("out"),
                     "{\"id\":\"12\",\"depth\":2.5,\"zip\":\"007\",\"status\":\"ok\"}\n");
    vt_table_close(table);
}

Test(writer, a_last_row_of_missing_values_round_trips) {
    vt_error error;
    vt_writer *writer = vt_writer_open(&(vt_destination){.path = "out"}, &error);
    vt_writer_columns(writer, "x,y");
    vt_rows *rows = vt_writer_begin(writer);
    for (int i = 0; i < 2; i++) {
        vt_put_numbers(rows, i ? (const double[]){NAN, NAN} : (const double[]){1, 2}, 2);
        vt_end_row(rows);
    }
    cr_assert(vt_writer_close(writer, true, &error));
    cr_expect_str_eq(describe_text(contents("out"), nullptr), "x|y/1|2/nan|nan");
}

static void expect_escaped(void (*escape)(vt_buffer *, vt_text), const char *text,
                           const char *expected) {
    vt_buffer out = {};
    escape(&out, vt_text_of(text));
    cr_expect_str_eq(vt_buffer_string(&out), expected);
    vt_buffer_free(&out);
}

Test(writer, text_is_escaped_for_each_format) {
    expect_escaped(vt_escape_csv, "@SUM(A1,\"b\")", "\"'@SUM(A1,\"\"b\"\")\"");
    expect_escaped(vt_escape_csv, "-1.5", "-1.5");
    expect_escaped(vt_escape_csv, "-1+2", "'-1+2");
    expect_escaped(vt_escape_json, "</script>\"\\\x01\xFF",
                   "\"\\u003c/script>\\\"\\\\\\u0001\uFFFD\"");
    expect_escaped(vt_escape_xml, "<a b='c'>&\x01", "&lt;a b=&#39;c&#39;&gt;&amp;\uFFFD");
    expect_escaped(vt_escape_latex, "a-b---c", "a-b-{}-{}-c");
    expect_escaped(vt_escape_latex, "[\\x]%\n$", "{[}\\textbackslash{}x{]}\\% \\$");
    expect_escaped(vt_escape_markdown, "*[a](b)*<i>\n", "\\*\\[a\\](b)\\*&lt;i&gt; ");
    expect_escaped(vt_escape_terminal, "\033[2J\n", "\\x1b[2J\\n");
}
