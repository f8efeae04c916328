#include "tools/cli/messages.h"

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/escape.h"
#include "vantage/memory.h"

constexpr double PROGRESS_DELAY_SECONDS = 1;
constexpr double PROGRESS_INTERVAL_SECONDS = 0.1;

static struct {
    const char *tool;
    bool quiet;
    bool shows_progress, line_drawn;
    double start, next_draw; /* seconds */
} state = {.tool = "vantage"};

static void erase_progress(void) {
    if (state.line_drawn)
        fputs("\r\033[K", stderr);
    state.line_drawn = false;
}

static void exit_out_of_memory(void) {
    erase_progress();
    fprintf(stderr, "%s: out of memory\n", state.tool);
    _exit(VT_EXIT_FAILURE);
}

void vt_messages_init(const char *tool, bool quiet) {
    state.tool = tool;
    state.quiet = quiet;
    state.shows_progress = !quiet && isatty(STDERR_FILENO);
    state.start = omp_get_wtime();
    state.next_draw = state.start + PROGRESS_DELAY_SECONDS;
    vt_on_memory_exhausted(exit_out_of_memory);
    signal(SIGPIPE, SIG_DFL); /* exit silently on a closed pipe, even if the parent ignores it */
    signal(SIGXFSZ, SIG_IGN); /* report RLIMIT_FSIZE as a write error */
}

/* Messages quote user input, so control characters other than line breaks are escaped. */
static void print_message(const char *label, const char *text) {
    vt_buffer out = {};
    vt_buffer_printf(&out, "%s: %s", state.tool, label);
    for (const char *end = nullptr; *text; text = *end ? end + 1 : end) {
        end = strchrnul(text, '\n');
        vt_escape_terminal(&out, (vt_text){text, (size_t)(end - text)});
        if (*end && end[1])
            vt_buffer_add_char(&out, '\n');
    }
    vt_buffer_add_char(&out, '\n');
    erase_progress();
    fputs(vt_buffer_string(&out), stderr);
    vt_buffer_free(&out);
}

[[gnu::format(printf, 2, 0)]] static void print_formatted(const char *label, const char *format,
                                                          va_list arguments) {
    vt_buffer text = {};
    vt_buffer_vprintf(&text, format, arguments);
    print_message(label, vt_buffer_string(&text));
    vt_buffer_free(&text);
}

void vt_print_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!state.quiet)
        print_formatted("", format, arguments);
    va_end(arguments);
}

void vt_print_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_formatted("warning: ", format, arguments);
    va_end(arguments);
}

int vt_print_help_hint(void) {
    fprintf(stderr, "Try '%s --help' for more information.\n", state.tool);
    return VT_EXIT_USAGE;
}

void vt_exit_with_usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_formatted("", format, arguments);
    va_end(arguments);
    exit(vt_print_help_hint());
}

int vt_report_exit_status(bool ok, const vt_error *error) {
    erase_progress();
    if (ok)
        return EXIT_SUCCESS;
    print_message("", error->message);
    return error->usage ? vt_print_help_hint() : VT_EXIT_FAILURE;
}

/* Returns the cursor to column 0, so that output on the same terminal overwrites the line. */
static void draw_progress(void *, const char *stage, double fraction) {
    const double now = omp_get_wtime();
    if (now < state.next_draw)
        return;
    state.next_draw = now + PROGRESS_INTERVAL_SECONDS;
    state.line_drawn = true;
    if (fraction >= 0)
        fprintf(stderr, "\r\033[K%s: %s %.0f%% (%.0f s)\r", state.tool, stage, 100 * fraction,
                now - state.start);
    else
        fprintf(stderr, "\r\033[K%s: %s (%.0f s)\r", state.tool, stage, now - state.start);
}

const vt_progress *vt_get_terminal_progress(void) {
    static const vt_progress drawn = {draw_progress, nullptr}, silent = {nullptr, nullptr};
    return state.shows_progress ? &drawn : &silent;
}
