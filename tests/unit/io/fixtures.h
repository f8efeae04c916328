/* Fixtures for the tests of lib/io: temporary files, and tables as one line of text. */
#ifndef VT_TESTS_UNIT_IO_FIXTURES_H
#define VT_TESTS_UNIT_IO_FIXTURES_H

#include "vantage/table.h"

/* A suite's init and fini: create and enter a temporary directory, and remove it. */
void enter_temporary_directory(void);
void remove_temporary_directory(void);

void save(const char *path, const char *text);

/* Each result below is valid until the next call. */
const char *contents(const char *path);

/* "name|name/cell|cell/cell|cell", with numeric columns in shortest form; or the error's message.
 */
const char *describe_table(const vt_source *source);
const char *describe_text(const char *text, const char *columns);

#endif
