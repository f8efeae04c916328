/* Tables in real dialects give the clean file's rows, or an error that names the cause. */
#include <criterion/criterion.h>

#include "io/fixtures.h"
#include "vantage/memory.h"

typedef struct {
    const char *text, *expected, *columns;
} example;

static void expect_tables(const example *examples, size_t count) {
    for (const example *e = examples; e < examples + count; e++) {
        const char *actual = describe_text(e->text, e->columns);
        cr_expect(strcmp(actual, e->expected) == 0, "%s\ngave %s\nnot  %s", e->text, actual,
                  e->expected);
    }
}

static void expect_errors(const example *examples, size_t count) {
    for (const example *e = examples; e < examples + count; e++) {
        const char *actual = describe_text(e->text, e->columns);
        cr_expect(vt_text_has_prefix(vt_text_of(actual), e->expected), "%s\ngave %s\nnot  %s",
                  e->text, actual, e->expected);
    }
}

Test(table, all_dialects_give_the_same_table) {
    static const char *const variants[] = {
        "id,x,y\na,1.5,-2\nb,3,0.25\n",
        "id,x,y\na,1.5,-2\nb,3,0.25",
        "\xEF\xBB\xBFid,x,y\r\na,1.5,-2\r\nb,3,0.25\r\n",
        "id,x,y\ra,1.5,-2\rb,3,0.25\r",
        "id\tx\ty\na\t1.5\t-2\nb\t3\t0.25\n",
        "id\tx\ty\na\t1,5\t-2\nb\t3\t0,25\n",
        "id;x;y\na;1,5;-2\nb;3;0,25\n",
        "id;x;y\na;1.5;-2\nb;3;0.25\n",
        "sep=;\nid;x;y\na;1,5;-2\nb;3;0,25\n",
        "id,x,y\na,\"1,5\",-2\nb,3,\"0,25\"\n",
        "  id   x\ty  \n a 1.5\t\t-2\nb  3  .25 \n",
        "\"id\" \"x\" \"y\"\n\"a\" 1.5 -2\n\"b\" 3 0.25\n",
        "id, x, y\na, 1.5, -2\nb, +3, 2.5E-1\n",
        "\"id\",\"x\",\"y\"\n\"a\",\"1.5\",\"-2\"\n\"b\",\"3\",\"0.25\"\n",
        "id,x,y,\na,1.5,-2,\nb,3,0.25,\n",
        "id,x,y\na,1.5,-2,\nb,3,0.25,\n",
        "id,x,y\n\na,1.5,-2\n   \n,,\nb,3,0.25\n,,\n,,\n\n",
        "# made by \"me\nid,x,y\n# a, b\na,1.5,-2\n  #note\nb,3,0.25\n# end",
        "My results\n\nid,x,y\na,1.5,-2\nb,3,0.25\n",
        "Results of run 3, on a 5\" screen\nid,x,y\na,1.5,-2\nb,3,0.25\n",
        "Report,,\n,,\nid,x,y\na,1.5,-2\nb,3,0.25\n",
        "Exported,2024,\nid,x,y\na,1.5,-2\nb,3,0.25\n",
        "Details,Values,\nid,x,y\na,1.5,-2\nb,3,0.25\n",
        "Three word title\n\nid x y\na 1.5 -2\nb 3 0.25\n",
        "Three word title\nid x y\na 1.5 -2\nb 3 0.25\n",
        "[draft] results\nid,x,y\na,1.5,-2\nb,3,0.25\n",
        "# id x y\na 1.5 -2\nb 3 0.25\n",
        "#id,x,y\na,1.5,-2\nb,3,0.25\n",
        ",id,x,y\n0,a,1.5,-2\n1,b,3,0.25\n",
        "Unnamed: 0,id,x,y\n7,a,1.5,-2\n2,b,3,0.25\n",
        ",x,y\na,1.5,-2\nb,3,0.25\n",
        "id,x,y\na,1.5,-2\n\xEF\xBB\xBFid,x,y\nb,3,0.25\n",
        "[{\"id\":\"a\",\"x\":1.5,\"y\":-2},\n {\"y\":0.25,\"id\":\"b\",\"x\":\"3\"}]",
        "{\"id\":\"a\",\"x\":1.5,\"y\":-2}\r\n\r\n{\"id\":\"b\",\"x\":3,\"y\":25e-2}\r\n",
        "\xEF\xBB\xBF[{\"id\":\"a\",\"x\":1.5,\"y\":-2}]\n[{\"id\":\"b\",\"x\":3,\"y\":0.25}]",
    };
    for (size_t i = 0; i < VT_COUNT(variants); i++)
        expect_tables(&(example){variants[i], "id|x|y/a|1.5|-2/b|3|0.25", nullptr}, 1);
}

Test(table, headers_are_detected) {
    static const example examples[] = {
        {"0,1,2\n0.5,1,2\n0,1,2\n", "0|1|2/0.5|1|2/0|1|2", nullptr},
        {",0,1\n0,5,6\n1,7,8\n", "0|1/5|6/7|8", nullptr},
        {"id,1,2\na,5,6\n", "id|1|2/a|5|6", nullptr},
        {",x\n7,5\n3,6\n", "id|x/7|5/3|6", nullptr},
        {"1 0 0\n0 1 0\n", "1|2|3/1|0|0/0|1|0", nullptr},
        {"a 1 2 3\nb 4 5 6\n", "id|y/a|2/b|5", "id,-,y"},
        {"a,,\nb,4,5\n", "id|x|y/a|nan|nan/b|4|5", "id,x,y"},
        {"0,1,2\n3,4,5\n", "a|b|c/0|1|2/3|4|5", "a,b,c"},
        {"Title\nname q0 q1\na 1 2\n", "id|x|y/a|1|2", "id,x,y"},
        {"y,ID,x\n2,a,1\n", "y|ID|x/2|a|1", "id,x,y"},
        {"# obj a e\nim-1,4,2,8   13.0  5.0\n", "obj|a|e/im-1,4,2,8|13|5", nullptr},
        {"im-1,4,2,8   13.0  5.0\nim-2,4,2,8  1 2\n", "1|2|3/im-1,4,2,8|13|5/im-2,4,2,8|1|2",
         nullptr},
        {"k,R,t\n2,1 0 0 0 1 0,4 5 6\n", "k|R|t/2|1 0 0 0 1 0|4 5 6", nullptr},
        {"from,to\nleft eye,nose\near,chin\n", "from|to/left eye|nose/ear|chin", nullptr},
        {"name\nleft eye\nright eye\n", "name/left eye/right eye", nullptr},
        {"id,x,y\n", "id|x|y", nullptr},
        {"id,x,y\na,,,\nb,1,2,\n", "id|x|y/a|nan|nan/b|1|2", nullptr},
        {"id,x,y\na,,\nb,NA,1\n", "id|x|y/a||nan/b|NA|1", nullptr},
        {"id,x,,y\na,1,,2\n", "id|x|y/a|1|2", nullptr},
    };
    expect_tables(examples, VT_COUNT(examples));
}

Test(table, cells_keep_their_text) {
    static const example examples[] = {
        {"id,n\n'=1+1,1\n''a,2\n'b,3\n", "id|n/=1+1|1/'a|2/'b|3", nullptr},
        {"id,n\n\"a\n\n# \"\"b\"\",\",1\n\"#2\",2\n", "id|n/a\n\n# \"b\",|1/#2|2", nullptr},
        {"id,n\nZoë 猫,1\n", "id|n/Zoë 猫|1", nullptr},
        {"x\n1\nNA\nnan\nNULL\nn/a\n#N/A\nNone\n\"\"\n", "x/1/nan/nan/nan/nan/nan/nan/nan",
         nullptr},
        {"x,y\n1,2\n,\n3,4\n,\n", "x|y/1|2/nan|nan/3|4", nullptr},
        {"a,b\n#DIV/0!,2\n3,4\n", "a|b/#DIV/0!|2/3|4", nullptr},
        {"a,b\n#NULL!,2\n3,4\n", "a|b/#NULL!|2/3|4", nullptr},
        {"t,x\n1,2\n#2,3\n3,4\n", "t|x/1|2/3|4", nullptr},
        {"{\"id\":12345678901234567890123,\"x\":NaN}\n{\"id\":\"a\",\"x\":1}",
         "id|x/12345678901234567890123|nan/a|1", nullptr},
        {"[{\"id\":\"}\\\"\",\"nose\":{\"x\":1},\"q\":[2,3]},{\"id\":\"b\",\"nose\":{\"x\":null}}]",
         "id|nose_x|q_0|q_1/}\"|1|2|3/b|nan|nan|nan", nullptr},
    };
    expect_tables(examples, VT_COUNT(examples));
}

Test(table, errors_report_their_line) {
    static const example examples[] = {
        {"", "t: is empty", nullptr},
        {"[]", "t: is empty", nullptr},
        {"a,b,c\n1,2\n", "t:2: 2 cells, but the header has 3", nullptr},
        {"a,b\n1,2\n\n# c\n1,2,3\n", "t:5: 3 cells, but the header has 2", nullptr},
        {"a,b\r\n\"x\r\ny\",2\r\n3\r\n", "t:4: 1 cell,", nullptr},
        {"1 2\n1 2 3\n1 2 3\n", "t:1: 2 cells, but other rows have 3", "a,b"},
        {"1 2\n", "t:1: has 2 columns, but 3 are named", "a,b,c"},
        {"id,y,z\na,1,2\n", "t:1: the header has 'y' in column 2", "id,x,y"},
        {"a,b\n1,2\n\"3,4\n5,6\n", "t:3: a quote is never closed", nullptr},
        {"a,b\n\"x\"y,2\n\"z\",3\n", "t:2: unescaped quote", nullptr},
        {"x\"y 1\nz 2\n", "t:1: unescaped quote", "a,b"},
        {"a,b\n1,inf\n", "t:2: 'inf' in column b is infinite", nullptr},
        {"a,b\n1,1e999\n", "t:2: '1e999' in column b is infinite", nullptr},
        {"a,A\n1,2\n", "t:1: two columns are called 'A'", nullptr},
        {"a,b\n1,2\n####,3\n", "t:3: line starting with '#'", nullptr},
        {"id,x\n#1,2\n#2,3\n", "t:2: line starting with '#'", nullptr},
        {"id,x\na,1\ncaf\xE9,2\n", "t:3: byte 0xE9 is not UTF-8", nullptr},
        {"\xFF\xFEi", "t:1: this is binary data", nullptr},
        {"id,x\na,1\nTotal,1\n", "t:3: the last row is a total", nullptr},
        {"// note\n{\"a\":1}", "t:1: JSON cannot have", nullptr},
        {"[{\"a\":1},\n{\"a\":2}", "t:2: a JSON array is never closed", nullptr},
        {"{\"a\":1}\n{\"a\":2", "t:2: a JSON object is never closed", nullptr},
        {"{\"a\":1}\n{\"a\":,}", "t:2: not valid JSON", nullptr},
        {"{\"a\":1}\njunk", "t:2: unexpected 'j'", nullptr},
        {"[[1,2],[3,4]]", "t:1: unexpected '['", nullptr},
        {"{\"a\":1,\"a\":2}", "t:1: the key 'a' is repeated", nullptr},
        {"{\"a\":{\"0\":1},\"b\":{\"0\":2}}", "t:1: this JSON is one object of", nullptr},
        {"{\"a\":1}\n{\"a\":-Infinity}", "t:2: '-Infinity' in column a is infinite", nullptr},
    };
    expect_errors(examples, VT_COUNT(examples));
}

Test(table, a_point_among_decimal_commas_may_mark_thousands) {
    vt_error error;
    const vt_text text = vt_text_of("a;b\n1,5;1.234\n");
    vt_table *table = vt_table_open(&(vt_source){.input = vt_input_from_memory("t", text)}, &error);
    double value = 0;
    cr_expect(!vt_row_number(&table->first, 1, &value, &error));
    cr_expect(strstr(error.message, "t:2: '1.234' in column b is ambiguous"));
    vt_table_close(table);
}

Test(table, raw_rows_have_any_width) {
    const vt_text text = vt_text_of("scorer,me,me\nparts,a,a\n\nf.png,1,2,3\n");
    cr_expect_str_eq(
        describe_table(&(vt_source){.input = vt_input_from_memory("t", text), .raw = true}),
        "/scorer|me|me/parts|a|a/f.png|1|2|3");
}

Test(table, columns_are_found_and_renamed) {
    vt_error error;
    const vt_text text = vt_text_of("# Time Left_X n\n1 2 3\n");
    vt_table *table = vt_table_open(&(vt_source){.input = vt_input_from_memory("t", text)}, &error);
    int columns[2];
    cr_expect(table->header == VT_HEADER_COMMENT && vt_table_find(table, "left_x") == 1);
    cr_expect(!vt_table_require(table, "n,qw", columns, &error));
    cr_expect(strstr(error.message, "t:1: no column 'qw' among Time, Left_X, n"));
    cr_assert(vt_table_rename(table, "-,-,qw", &error));
    cr_expect(table->column_count == 1 && vt_table_require(table, "QW", columns, &error));
    cr_expect_str_eq(table->first.cells[columns[0]].data, "3");
    vt_table_close(table);
}

Test(table, several_files_are_one_table, .init = enter_temporary_directory,
     .fini = remove_temporary_directory) {
    save("a.csv", "id,x\na,1\n");
    save("empty.csv", "");
    save("b.csv.gz", "X;ID\n2,5;b\n");
    save("c.json", "[{\"id\":\"c\",\"x\":3}]");
    save("d.csv", "id,y\nd,4\n");
    const char *const paths[] = {"empty.csv", "a.csv", "b.csv.gz", "empty.csv", "c.json", "d.csv"};
    cr_expect_str_eq(describe_table(&(vt_source){.paths = paths, .path_count = 5}),
                     "id|x/a|1/b|2.5/c|3");
    cr_expect_str_eq(describe_table(&(vt_source){.paths = paths, .path_count = 6}),
                     "d.csv:1: has no column 'x', as a.csv does");
}
