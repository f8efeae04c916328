#include "vantage/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void vt_error_set(vt_error *error, bool usage, const char *file, size_t line, const char *format,
                  ...) {
    constexpr int MAX_FILE_NAME_BYTES = VT_ERROR_LENGTH / 2;
    char text[VT_ERROR_LENGTH] = "";
    if (file && line)
        snprintf(text, sizeof text, "%.*s:%zu: ", MAX_FILE_NAME_BYTES, file, line);
    else if (file)
        snprintf(text, sizeof text, "%.*s: ", MAX_FILE_NAME_BYTES, file);

    const size_t prefix_length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + prefix_length, sizeof text - prefix_length, format, arguments);
    va_end(arguments);

    error->usage = usage;
    memcpy(error->message, text, sizeof text);
}
