#include "tools/cli/options.h"

#include <argp.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/cleanup.h"
#include "tools/cli/paths.h"
#include "tools/cli/values.h"
#include "vantage/memory.h"

constexpr int FIRST_LONG_OPTION_KEY = 0x100; /* argp keys of options without a short form */
constexpr int MAX_THREAD_COUNT = 1024;

typedef struct {
    vt_option option;
    bool is_present;
} entry;

typedef struct {
    const vt_command *command;
    vt_buffer entries; /* entry: the tool's tables flattened, then the shared options */
    vt_buffer paths;   /* vt_path_argument */
    vt_arguments arguments;
    bool help, version, quiet;
    int threads;
} parser;

static entry *get_entries(const parser *p) {
    return (entry *)p->entries.data;
}

static size_t count_entries(const parser *p) {
    return p->entries.size / sizeof(entry);
}

static int get_option_key(const parser *p, size_t index) {
    const char letter = get_entries(p)[index].option.letter;
    return letter ? letter : FIRST_LONG_OPTION_KEY + (int)index;
}

static void add_option(parser *p, vt_option option) {
    *(entry *)vt_buffer_extend(&p->entries, sizeof(entry)) = (entry){option, false};
}

static void add_options(parser *p, const vt_option *option) { /* NOLINT(misc-no-recursion) */
    for (; option && (option->name || option->help || option->include); option++) {
        if (option->name || option->help)
            add_option(p, *option);
        add_options(p, option->include);
    }
}

static bool parse_seed(const char *text, void *target, vt_error *error) {
    int64_t seed = 0;
    if (!vt_parse_integer(vt_text_of(text), &seed) || seed < 0)
        return vt_fail(error, "'%s' is not a non-negative integer", text);
    *(uint64_t *)target = (uint64_t)seed;
    return true;
}

static bool parse_format(const char *text, void *target, vt_error *error) {
    const vt_option format = {.value = VT_FORMAT_NAMES, .choice = VT_CHOICE((vt_format *)target)};
    return vt_option_store(&format, text, error);
}

static void add_shared_options(parser *p) {
    const unsigned common = p->command->common;
    vt_arguments *arguments = &p->arguments;
    add_option(p, (vt_option){.help = "Common options:"});
    if (common & VT_READS_TABLES)
        add_option(p, (vt_option){"columns", "A,B,-,C",
                                  "Name the columns of a file with no header; - skips one",
                                  .text = &arguments->source.columns});
    if (common & (VT_WRITES_FILE | VT_WRITES_ROWS | VT_WRITES_SUMMARY))
        add_option(p, (vt_option){"output-file", "FILE", "Write to FILE atomically",
                                  .text = &arguments->destination.path, .written = true,
                                  .letter = 'o'});
    if (common & (VT_WRITES_ROWS | VT_WRITES_SUMMARY))
        add_option(
            p,
            (vt_option){"format", "FORMAT",
                        common & VT_WRITES_SUMMARY
                            ? "csv, tsv, json, jsonl, table, markdown or latex (default: by the "
                              "extension of -o, table on a terminal, else csv)"
                            : "csv, tsv, json or jsonl (default: by the extension of -o, else csv)",
                        .parse = parse_format, .target = &arguments->destination.format,
                        .given = &arguments->destination.format_given});
    if (common & VT_USES_SEED)
        add_option(p, (vt_option){"seed", "N", "Random number seed (default 0)",
                                  .parse = parse_seed, .target = &arguments->seed});
    add_option(p, (vt_option){"threads", "N", "Threads to use (default: one for each core)",
                              .integer = &p->threads, .min = 1, .max = MAX_THREAD_COUNT});
    add_option(p, (vt_option){"quiet", nullptr, "Print no notes and no progress", .flag = &p->quiet,
                              .letter = 'q'});
    add_option(p, (vt_option){"help", nullptr, "Print this help", .flag = &p->help, .letter = 'h'});
    add_option(p, (vt_option){"version", nullptr, "Print the version", .flag = &p->version});
}

/* Help lists the options under each heading in alphabetical order. */
static struct argp_option *create_argp_table(const parser *p) {
    struct argp_option *table = vt_allocate(count_entries(p) + 1, sizeof *table);
    for (size_t i = 0; i < count_entries(p); i++) {
        const vt_option *option = &get_entries(p)[i].option;
        table[i] = (struct argp_option){option->name,  option->name ? get_option_key(p, i) : 0,
                                        option->value, 0,
                                        option->help,  0};
    }
    return table;
}

[[noreturn]] static void flush_and_exit(void) {
    vt_error error = {};
    exit(vt_report_exit_status(fflush(stdout) == 0 || vt_fail(&error, "stdout: cannot write"),
                               &error));
}

[[noreturn]] static void print_help(const vt_command *command, const struct argp *argp) {
    const char *lines = command->example;
    printf("Example:\n");
    for (vt_text line; vt_list_pop_item(&lines, '\n', &line);)
        printf("  %.*s\n", (int)line.size, line.data);
    printf("\n");
    argp_help(argp, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_PRE_DOC | ARGP_HELP_LONG,
              (char *)command->name);
    if (command->notes)
        printf("\n%s\n", command->notes);
    printf("\nThe manual has more: man %s\n", command->name);
    flush_and_exit();
}

static void add_path(parser *p, vt_path_argument argument) {
    vt_buffer_add(&p->paths, &argument, sizeof argument);
}

static bool is_input_path(const vt_option *option) {
    return option->value && !option->written &&
           (strstr(option->value, "FILE") || strstr(option->value, "PATH"));
}

static error_t handle_option(int key, char *text, struct argp_state *state) {
    parser *p = state->input;
    /* getopt reports the error; argp's own hint names options that do not exist here. */
    if (key == ARGP_KEY_INIT)
        state->err_stream = nullptr;
    for (size_t i = 0; i < count_entries(p); i++) {
        entry *found = &get_entries(p)[i];
        if (!found->option.name || get_option_key(p, i) != key)
            continue;
        vt_error error = {};
        if (!vt_option_store(&found->option, text, &error))
            vt_exit_with_usage_error("--%s: %s", found->option.name, error.message);
        found->is_present = true;
        if (is_input_path(&found->option))
            add_path(p, (vt_path_argument){found->option.name, text, false});
        if (p->help)
            print_help(p->command, state->root_argp);
        if (p->version) {
            printf("%s (Vantage) %s\n", p->command->name, VT_VERSION);
            flush_and_exit();
        }
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

static void check_paths(parser *p) {
    const vt_source *source = &p->arguments.source;
    for (size_t i = 0; i < source->path_count; i++)
        add_path(p, (vt_path_argument){.path = source->paths[i]});
    for (size_t i = 0; i < count_entries(p); i++) {
        const vt_option *option = &get_entries(p)[i].option;
        if (option->written && *option->text)
            add_path(p, (vt_path_argument){option->name, *option->text, true});
    }
    if (!p->arguments.destination.path)
        add_path(p, (vt_path_argument){.path = "-", .is_output = true});
    vt_check_path_arguments((const vt_path_argument *)p->paths.data,
                            p->paths.size / sizeof(vt_path_argument));
}

static void validate_arguments(const parser *p) {
    for (size_t i = 0; i < count_entries(p); i++) {
        const entry *e = &get_entries(p)[i];
        if (e->option.required && !e->is_present)
            vt_exit_with_usage_error("--%s %s is required", e->option.name, e->option.value);
    }
    const size_t max_operands = p->command->max_operands;
    if (max_operands > 0 && p->arguments.source.path_count > max_operands)
        vt_exit_with_usage_error("unexpected operand '%s': the maximum operand count is %zu",
                                 p->arguments.source.paths[max_operands], max_operands);
}

static vt_format get_default_format(const parser *p) {
    const char *path = p->arguments.destination.path;
    const bool summary = p->command->common & VT_WRITES_SUMMARY;
    return !path && summary && isatty(STDOUT_FILENO) ? VT_FORMAT_TABLE : vt_format_of_path(path);
}

vt_arguments vt_parse_arguments(const vt_command *command, int argc, char **argv) {
    vt_messages_init(command->name, false);
    parser p = {.command = command};
    add_options(&p, command->options);
    add_shared_options(&p);

    VT_AUTO_FREE struct argp_option *table = create_argp_table(&p);
    const struct argp argp = {.options = table,
                              .parser = handle_option,
                              .doc = command->summary,
                              .args_doc = command->operands ? command->operands : "[FILE...]"};
    int first_operand = argc;
    argv[0] = (char *)command->name; /* getopt's messages start with it */
    if (argp_parse(&argp, argc, argv, ARGP_NO_HELP, &first_operand, &p) != 0)
        exit(vt_print_help_hint());
    p.arguments.source.paths = (const char *const *)argv + first_operand;
    p.arguments.source.path_count = (size_t)(argc - first_operand);
    check_paths(&p);
    validate_arguments(&p);

    if (!p.arguments.destination.format_given)
        p.arguments.destination.format = get_default_format(&p);
    if (p.threads > 0)
        omp_set_num_threads(p.threads);
    vt_messages_init(command->name, p.quiet);
    vt_buffer_free(&p.entries);
    vt_buffer_free(&p.paths);
    return p.arguments;
}
