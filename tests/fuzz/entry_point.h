/* The function that libFuzzer calls with each input. Every fuzz target defines it. */
#ifndef VT_TESTS_FUZZ_ENTRY_POINT_H
#define VT_TESTS_FUZZ_ENTRY_POINT_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
