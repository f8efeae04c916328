/* Diagnostics on standard error, and exit statuses. */
#ifndef VT_TOOLS_CLI_MESSAGES_H
#define VT_TOOLS_CLI_MESSAGES_H

#include "vantage/error.h"
#include "vantage/progress.h"

enum { VT_EXIT_FAILURE = 1, VT_EXIT_USAGE = 2 };

/* Called by vt_parse_arguments. */
void vt_messages_init(const char *tool, bool quiet);

/* Prints "tool: text", unless -q was given. For selected settings and counts. */
[[gnu::format(printf, 1, 2)]] void vt_print_note(const char *format, ...);

/* Prints "tool: warning: text", even with -q. For conditions that may invalidate the result. */
[[gnu::format(printf, 1, 2)]] void vt_print_warning(const char *format, ...);

/* Prints a usage error, and exits with VT_EXIT_USAGE. */
[[gnu::format(printf, 1, 2), noreturn]] void vt_exit_with_usage_error(const char *format, ...);

/* Prints a reference to --help, and returns VT_EXIT_USAGE. */
int vt_print_help_hint(void);

/* Returns the exit status: 0 if `ok`. Otherwise prints "tool: file:line: cause" and returns 1,
 * or 2 for an error from vt_fail_usage. */
int vt_report_exit_status(bool ok, const vt_error *error);

/* Returns a reporter that draws a progress line after one second, if standard error is a
 * terminal and -q was not given. */
const vt_progress *vt_get_terminal_progress(void);

#endif
