/* Parsing of option values. */
#ifndef VT_TOOLS_CLI_VALUES_H
#define VT_TOOLS_CLI_VALUES_H

#include "tools/cli/options.h"

/* Parses `text` into the destination of `option`. The caller adds the option name to an error. */
[[nodiscard]] bool vt_option_store(const vt_option *option, const char *text, vt_error *error);

#endif
