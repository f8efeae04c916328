# make            the tools, in build/bin, and build/libvantage.a
# make deps       install the Debian or Ubuntu packages that are missing
# make demo       reconstruct a generated example and print its errors
# make test       unit tests and pipelines; `make sanitize` runs them under ASan and UBSan
# make lint       formatting, static analysis, includes, scripts and manual; FILES=... checks only those sources
# make install    under PREFIX (/usr/local) and DESTDIR; also make uninstall, make dist
# make tables     the papers' tables, in build/tables, from the directory DATA; see vantage-papers(7)
# make bench      speed and accuracy; SECTIONS, DATA and REFERENCE: see tests/bench/run.sh
# make format, make examples, make fuzz, make clean

VERSION := 0.2.0
BUILD ?= build
JOBS ?= $(shell nproc)
MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(JOBS)) --no-print-directory
PREFIX ?= /usr/local
CFLAGS ?= -O3 -g
CXXFLAGS ?= -O2

PACKAGES := build-essential pkg-config libopenblas-openmp-dev liblapacke-dev libcjson-dev \
	zlib1g-dev libcsv-dev libminizip-dev libpng-dev libdeflate-dev libmatio-dev libhdf5-dev \
	libdragonbox-dev libcriterion-dev bats mandoc parallel
LINT_PACKAGES := clang-format-22 clang-tidy-22 libomp-22-dev shellcheck

# `make deps GOAL` installs first and then starts afresh, so that GOAL sees the new libraries.
ifneq ($(filter deps lint-deps,$(MAKECMDGOALS)),)
REQUIRED_PACKAGES := $(PACKAGES) $(if $(filter lint-deps,$(MAKECMDGOALS)),$(LINT_PACKAGES))
REMAINING_GOALS := $(filter-out deps lint-deps,$(MAKECMDGOALS))
APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get
.PHONY: $(MAKECMDGOALS) packages
$(MAKECMDGOALS): packages ; @:
packages:
	@missing=$$(for package in $(REQUIRED_PACKAGES); do \
		dpkg-query -W -f='$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || \
		echo $$package; done); \
	if [ -n "$$missing" ]; then \
		$(APT) update && $(APT) install -y --no-install-recommends $$missing; fi
	$(if $(REMAINING_GOALS),+@$(MAKE) $(REMAINING_GOALS))
else

MODULES := lapacke openblas libcjson minizip libpng libdeflate zlib
HAVE_MATIO := $(shell pkg-config --exists matio && echo yes)
SYSTEM_INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(MODULES) hdf5))
# Dragonbox has its headers in a directory named after its version.
DRAGONBOX ?= $(addprefix -isystem ,$(wildcard /usr/include/dragonbox-*))

# Expands to nothing if the compiler command $(1) is supported. Clang is for `make fuzz`.
check_compiler = $(if $(shell $(1) -dM -E -xc /dev/null 2>/dev/null | \
	awk '$$2 == "__GNUC__" && $$3 >= 16 || $$2 == "__clang_major__" && $$3 >= 22'),,$(error Vantage requires GCC 16 or later, but $(2) is '$(1)' \
	(version $(or $(shell $(1) -dumpversion 2>/dev/null),unknown)); try make CC=gcc-16 CXX=g++-16))
ifneq ($(filter-out lint% tidy/% format clean dist uninstall,$(or $(MAKECMDGOALS),all)),)
$(call check_compiler,$(CC),CC)
$(call check_compiler,$(CXX),CXX)
endif

# The instruction set of the solvers' eight-lane variant (lib/nrsfm/dispatch.h), or none.
WIDE_ARCH ?= $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),x86-64-v4,none)
HAVE_WIDE := $(filter-out none,$(WIDE_ARCH))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wformat=2 -Wundef -Wvla -Wwrite-strings \
	-Wno-psabi $(if $(WERROR),-Werror)
PROJECT_CPPFLAGS := -Ilib -Itests/unit --embed-dir=data $(SYSTEM_INCLUDES) -D_GNU_SOURCE \
	-DVT_VERSION='"$(VERSION)"' $(if $(HAVE_MATIO),-DVT_HAVE_MATIO)
# What is installed does not name the directory in which it was built.
NO_PATHS := "-ffile-prefix-map=$(abspath $(BUILD))=build" "-ffile-prefix-map=$(CURDIR)=."
# No errno or traps from arithmetic, so that loops vectorise; NaN and infinity keep their meaning.
PROJECT_CFLAGS := -std=c23 -fopenmp -ffp-contract=fast -fno-math-errno -fno-trapping-math \
	-ffunction-sections -fdata-sections
# The library can be linked into a shared object; calls within it stay direct and can be inlined.
PIC_FLAGS := -fPIC -fno-semantic-interposition
# Each tool keeps only the libraries that it calls, which keeps its start-up short.
LINK := $(CC) $(CFLAGS) -fopenmp -Wl,--gc-sections,--as-needed $(LDFLAGS)
LIBS := $(shell pkg-config --libs $(MODULES)) -lcsv -ldragonbox_to_chars -l:libstdc++.a -lm
# Only kp-convert links these, since they load 38 shared objects.
CONVERT_LIBS := $(if $(HAVE_MATIO),-lmatio) $(shell pkg-config --libs hdf5)

LIBRARY := $(BUILD)/libvantage.a
LIBRARY_SOURCES := $(filter-out lib/nrsfm/dispatch.c lib/tools/cli/startup.c \
	$(if $(HAVE_MATIO),,lib/formats/convert/matlab/%), \
	$(sort $(shell find lib -name '*.c' -o -name '*.cpp')))
# All lane code that the solvers may include. The BLAS wrappers have none, and own a single lock.
WIDE_SOURCES := $(filter-out lib/linalg/dense.c lib/linalg/blas_call.c, \
	$(filter lib/linalg/% lib/geometry/% lib/metrics/% lib/nrsfm/%,$(LIBRARY_SOURCES)))
TOOLS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
# Process-wide settings, which belong to the tools and not to programs that use the library.
STARTUP := $(call objects,lib/tools/cli/startup.c)
# The dispatcher, and the eight-lane variant that it can select, for the instruction set $(1).
dispatch_objects = $(BUILD)/obj/$(1)/dispatch.o $(if $(filter-out none,$(1)),$(BUILD)/obj/$(1)/wide.o)

.PHONY: all demo test sanitize lint format examples fuzz tables bench install uninstall dist clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(TOOLS) $(LIBRARY)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES)) $(call dispatch_objects,$(WIDE_ARCH))
	@rm -f $@
	@$(AR) rcs $@ $^

link = mkdir -p $(@D) && echo "  link $@" && $(LINK) -o $@ $^ $(LIBS)
$(BUILD)/bin/kp-convert: LIBS += $(CONVERT_LIBS)
$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(STARTUP) $(LIBRARY)
	@$(link)

# Criterion's macros do not meet the source's warnings; clang-tidy covers the tests.
$(BUILD)/obj/tests/%.o: WARNINGS := -Wall -Wextra -Wno-psabi $(if $(WERROR),-Werror)
CODE_FLAGS = $(PROJECT_CFLAGS) $(PIC_FLAGS) $(NO_PATHS) $(WARNINGS) $(CFLAGS)
compile = mkdir -p $(@D) && echo "    cc $<$(1)" && \
	$(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(CODE_FLAGS) -MMD -MP -c -o $@ $<
$(foreach area,linalg nrsfm sphere,$(BUILD)/obj/lib/$(area)/%.o): CODE_FLAGS += $(SOLVER_CFLAGS)
$(BUILD)/obj/%.o: %.c Makefile
	@$(call compile) $(if $(and $(HAVE_WIDE),$(filter lib/linalg/% lib/nrsfm/%,$<)),-DVT_HAS_WIDE_VARIANT)

$(BUILD)/obj/%/dispatch.o: lib/nrsfm/dispatch.c Makefile
	@$(call compile) $(if $(filter-out none,$*),-DVT_WIDE_ARCH='"$*"')

# The eight-lane variant for the instruction set $(1). It is optimised as a whole program in one
# partition, which makes every symbol local except the externally_visible table.
define wide_rules
$(BUILD)/obj/$(1)/lib/%.o: lib/%.c Makefile
	@$$(call compile, ($(1))) -DVT_IS_WIDE -march=$(1) -flto
$(BUILD)/obj/$(1)/wide.o: $(WIDE_SOURCES:%.c=$(BUILD)/obj/$(1)/%.o)
	@echo "  link $$@"
	@$$(CC) $$(filter-out -fopenmp,$$(CODE_FLAGS)) -march=$(1) -r -flto -flto-partition=one -fwhole-program \
		-fno-use-linker-plugin -flinker-output=nolto-rel -o $$@ $$^
endef
$(foreach arch,$(sort $(HAVE_WIDE) x86-64-v3),$(eval $(call wide_rules,$(arch))))

$(BUILD)/obj/%.o: %.cpp Makefile
	@mkdir -p $(@D)
	@echo "   c++ $<"
	@$(CXX) -Ilib $(DRAGONBOX) $(CPPFLAGS) -std=c++23 -fno-exceptions -Wall -Wextra $(if $(WERROR),-Werror) \
		$(PIC_FLAGS) $(NO_PATHS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

WITH_TOOLS := PATH="$(abspath $(BUILD))/bin:$$PATH"

demo: $(TOOLS)
	$(BUILD)/bin/nrsfm-em -o $(BUILD)/cars.3d.csv data/cars.csv
	$(BUILD)/bin/rotmetrics --truth data/cars.truth.csv --align reconstruction $(BUILD)/cars.3d.csv
	$(BUILD)/bin/shape-eval --truth data/cars.shapes.csv $(BUILD)/cars.3d.csv

$(BUILD)/unit-tests: $(call objects,$(wildcard tests/unit/*/*.c)) $(LIBRARY)
	@$(link) $(CONVERT_LIBS) -lcriterion -Wl,--no-gc-sections

# The solvers' tests run again in the vector width that is not this processor's default. Without
# AVX-512 that is eight lanes, for which the solvers are linked with a variant compiled for AVX2.
CPU_FEATURES ?= $(if $(HAVE_WIDE),$(shell grep -m 1 '^flags' /proc/cpuinfo))
AVX2_SOLVERS := $(addprefix $(BUILD)/avx2/,nrsfm-em nrsfm-pf)
SOLVER_TESTS := $(patsubst %,tests/pipelines/%.bats,nrsfm-em nrsfm-pf sequences solvers status)
$(AVX2_SOLVERS): $(BUILD)/avx2/%: $(BUILD)/obj/cmd/%.o $(STARTUP) $(call dispatch_objects,x86-64-v3) $(LIBRARY)
	@$(link)
ifneq ($(filter avx512vl,$(CPU_FEATURES)),)
OTHER_WIDTH := $(WITH_TOOLS) VANTAGE_LANES=4
else ifneq ($(filter avx2,$(CPU_FEATURES)),)
OTHER_WIDTH := PATH="$(abspath $(BUILD))/avx2:$(abspath $(BUILD))/bin:$$PATH" VANTAGE_LANES=8
test: $(AVX2_SOLVERS)
endif

# Tests run concurrently, so their threads sleep rather than spin while they wait.
BATS := bats $(if $(filter-out 1,$(JOBS)),--jobs $(JOBS) --no-parallelize-within-files)
test: export OMP_WAIT_POLICY := passive
test: $(TOOLS) $(BUILD)/unit-tests
	$(BUILD)/unit-tests
	$(WITH_TOOLS) $(BATS) tests/pipelines
	$(if $(OTHER_WIDTH),$(OTHER_WIDTH) $(BATS) $(SOLVER_TESTS))

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
# The solvers take most of the tests' time, so they are optimised further, and leave pointer checks
# to ASan. -march=native stands in for the target clones, which are off under ASan.
SANITIZED_SOLVER_CFLAGS := -O2 -fno-sanitize=null,alignment,object-size,pointer-overflow
sanitize:
	ASAN_OPTIONS=abort_on_error=1 VANTAGE_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/sanitize WIDE_ARCH=none \
		CFLAGS="-O1 -g1 -march=native $(SANITIZERS)" SOLVER_CFLAGS="$(SANITIZED_SOLVER_CFLAGS)" test

# A run on FILES checks only those files.
TREE_CHECKS := $(if $(FILES),,lint-includes lint-scripts lint-manual)
FILES ?= $(shell find lib cmd tests -name '*.[ch]' -o -name '*.cpp')
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(wildcard $(FILES))))
.PHONY: lint-format lint-includes lint-scripts lint-manual $(TIDY_TARGETS)
lint: lint-format $(TREE_CHECKS) $(TIDY_TARGETS)
lint-format:
	@clang-format-22 --dry-run --Werror $(wildcard $(FILES))
lint-includes:
	@bash tests/lint/includes.sh
lint-scripts:
	@awk -f tests/lint/bats.awk tests/pipelines/*.bats
	@shellcheck -x .ci/run $(wildcard cmd/*.bash tests/*/*.sh tests/*/*.bash)
lint-manual:
	@mandoc -Tlint -Wwarning man/*
$(TIDY_TARGETS): tidy/%:
	@clang-tidy-22 --quiet $* -- $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -Wno-psabi

format:
	@clang-format-22 -i $(wildcard $(FILES))

examples: $(TOOLS)
	for script in tests/examples/*.sh; do $(WITH_TOOLS) bash $$script || exit; done

fuzz:
	env -u MAKEFLAGS -u MAKELEVEL bash tests/fuzz/run.sh

tables: $(TOOLS)
	@$(WITH_TOOLS) bash tests/tables/run.sh $(BUILD)/tables "$(DATA)"

bench: $(TOOLS)
	@$(WITH_TOOLS) bash tests/bench/run.sh $(SECTIONS)

TARGET := $(DESTDIR)$(PREFIX)
NAMES := $(notdir $(TOOLS))
PAGES := $(foreach page,$(notdir $(wildcard man/*)),man$(subst .,,$(suffix $(page)))/$(page))
COMPLETIONS := share/bash-completion/completions

install: all
	install -D -t "$(TARGET)/bin" $(TOOLS)
	install -D -m 644 -t "$(TARGET)/lib" $(LIBRARY)
	install -D -m 644 -t "$(TARGET)/include/vantage" lib/vantage/*.h
	@for file in $(PAGES); do \
		install -D -m 644 man/$${file#*/} "$(TARGET)/share/man/$$file" || exit; done
	@for name in $(NAMES); do \
		install -D -m 644 cmd/completion.bash "$(TARGET)/$(COMPLETIONS)/$$name" || exit; done
	@sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|; s|@MODULES@|$(MODULES)|; s| @CONVERT_LIBS@| $(CONVERT_LIBS)|' \
		lib/vantage.pc.in | install -D -m 644 /dev/stdin "$(TARGET)/lib/pkgconfig/vantage.pc"

uninstall:
	@for file in $(NAMES:%=bin/%) $(NAMES:%=$(COMPLETIONS)/%) $(PAGES:%=share/man/%) \
		lib/libvantage.a lib/pkgconfig/vantage.pc; do rm -f "$(TARGET)/$$file" || exit; done
	rm -rf "$(TARGET)/include/vantage"

TARBALL ?= vantage-$(VERSION).tar.gz
dist:
	tar -czf "$(TARBALL)" --sort=name --owner=0 --group=0 --numeric-owner --mode=go=rX \
		--transform='s,^,vantage-$(VERSION)/,' \
		Makefile LICENSE $(wildcard *.md .clang-*) .gitignore .ci cmd data lib man tests

clean:
	rm -rf $(BUILD)
endif
