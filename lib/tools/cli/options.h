/* The command line of every tool, from a table.
 *
 *     int main(int argc, char **argv) {
 *         const char *truth = nullptr;
 *         vt_map map = VT_MAP_EXP;
 *         int epochs = 30;
 *         const vt_option options[] = {
 *             {"truth", "FILE", "Ground truth file", .text = &truth, .required = true},
 *             {"map", "exp|flat", "The map (default exp)", .choice = VT_CHOICE(&map)},
 *             {"epochs", "N", "Passes over the data", .integer = &epochs, .min = 1},
 *             {0},
 *         };
 *         const vt_command command = {.name = "tool", .summary = "One sentence.",
 *                                     .example = "tool --truth data/a.csv data/b.csv",
 *                                     .options = options,
 *                                     .common = VT_READS_TABLES | VT_WRITES_ROWS};
 *         const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
 *         vt_error error = {};
 *         return vt_report_exit_status(run(&arguments, &error), &error);
 *     } */
#ifndef VT_TOOLS_CLI_OPTIONS_H
#define VT_TOOLS_CLI_OPTIONS_H

#include "tools/cli/messages.h"
#include "vantage/writer.h"

/* A pointer to an enum, as vt_option.choice takes it. */
/* NOLINTBEGIN(bugprone-sizeof-expression): the offset is 0, and only checks the size */
#define VT_CHOICE(pointer)                                                                         \
    ((int *)(pointer) + 0 * sizeof(char[sizeof *(pointer) == sizeof(int) ? 1 : -1]))
/* NOLINTEND(bugprone-sizeof-expression) */

typedef struct vt_option {
    const char *name;  /* without dashes. If nullptr, `help` is a heading; {} ends the table */
    const char *value; /* its name in --help; nullptr for a flag; "a|b|c" for a choice */
    const char *help;

    /* The destination: exactly one of these. It is unchanged if the option is absent. */
    bool *flag;
    const char **text;
    int *integer;
    double *number;
    int *choice; /* the index of the word in `value` */
    bool (*parse)(const char *text, void *target, vt_error *error); /* errors get "--name: " */
    const struct vt_option *include;                                /* a nested table */

    void *target;    /* for `parse` */
    double min, max; /* inclusive, for `integer` and `number`; max 0 means no limit */
    bool automatic;  /* `integer` and `number` also accept "auto", which keeps the default */
    bool required;
    bool written; /* `text` is an output path. Any other FILE or PATH `value` is an input */
    bool *given;  /* if not nullptr, set when the option is given */
    char letter;  /* the short form, if any */
} vt_option;

/* The shared options that a tool has, beyond -h, --version, -q and --threads. */
enum {
    VT_READS_TABLES = 1 << 0,   /* --columns */
    VT_WRITES_FILE = 1 << 1,    /* -o alone, for a tool whose formats are its own */
    VT_WRITES_ROWS = 1 << 2,    /* -o and --format */
    VT_WRITES_SUMMARY = 1 << 3, /* the same, with `table` as the default on a terminal */
    VT_USES_SEED = 1 << 4,      /* --seed */
};

typedef struct {
    const char *name;
    const char *summary;  /* one sentence */
    const char *example;  /* start of --help: one command per line, using data/ */
    const char *operands; /* for the usage line; "[FILE...]" if nullptr */
    const char *notes;    /* end of --help; may be nullptr */
    const vt_option *options;
    unsigned common;
    size_t max_operands; /* 0 for any number */
} vt_command;

typedef struct {
    vt_source source;           /* the operands (none means standard input) and --columns */
    vt_destination destination; /* -o, and the format from --format, -o or the terminal */
    uint64_t seed;              /* 0 unless given */
} vt_arguments;

/* Parses the command line, and sets the process up: threads, signals, the tool's name in messages.
 * Exits with 0 after help or the version, and with 2 on bad usage, which includes an output
 * that is also an input or another output. */
vt_arguments vt_parse_arguments(const vt_command *command, int argc, char **argv);

#endif
