/* The files of an evaluation. A run is one set of predictions, and the runs of a method, such as
 * its seeds, are averaged. Like argv, all of this lasts until the process exits. */
#ifndef VT_TOOLS_EVALUATE_RUNS_H
#define VT_TOOLS_EVALUATE_RUNS_H

#include "vantage/table.h"

/* Files that are read as one table. */
typedef struct {
    const char **paths;
    const char **labels; /* what distinguishes each path from the others */
    size_t count;
} vt_file_list;

typedef struct {
    vt_file_list files; /* under `pairs_files`, with the labels and order of their truth files */
    const char *name;   /* of its method */
    size_t method;      /* numbered in order of appearance */
} vt_run;

/* Zero-initialise before use. */
typedef struct {
    const char *labels; /* --labels */
    bool is_file_a_run; /* --runs */

    vt_file_list truth;
    vt_run *items; /* the operands, then each --compare */
    size_t count, method_count;
    bool pairs_files; /* --by file: each predicted file is joined to one truth file */
    bool lists_runs;  /* --by file with --runs and one truth file: each run is a method */
} vt_runs;

/* A `pattern` that is not the name of a file is expanded as by the shell. */
[[nodiscard]] bool vt_runs_add_truth(vt_runs *runs, const char *pattern, vt_error *error);
[[nodiscard]] bool vt_runs_add_comparison(vt_runs *runs, const char *pattern, vt_error *error);

/* Puts the operands first, and names, splits and pairs the files. */
[[nodiscard]] bool vt_runs_resolve(vt_runs *runs, const vt_source *operands, bool is_by_file,
                                   vt_error *error);

void vt_runs_add_baseline(vt_runs *runs, const char *name);

/* Returns the label of the truth or predicted file that is called `name` in messages. */
const char *vt_runs_get_file_label(const vt_runs *runs, const char *name, bool is_truth);

/* The last part of a path without its extension: "runs/exp.csv.gz" gives "exp", and "runs/lr0.1/"
 * gives "lr0.1". It does not end in a NUL. */
vt_text vt_path_get_stem(const char *path);

#endif
