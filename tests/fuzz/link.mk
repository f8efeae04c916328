# Read after the Makefile by run.sh: a fuzzer is one target and the library, under libFuzzer's main.
FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(LIBRARY)
	@$(link) $(CONVERT_LIBS) -fsanitize=fuzzer
