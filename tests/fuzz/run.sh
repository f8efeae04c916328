#!/bin/bash
# Builds the libFuzzer targets with clang-22 under ASan and UBSan, and runs each for FUZZ_SECONDS.
#
#     make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS="table json"]
#
# It needs the packages clang-22, libclang-rt-22-dev and libomp-22-dev.
# A target is tests/fuzz/NAME.c. It starts from the first lines of the files in data/, from
# tests/fuzz/seeds/NAME/ and from what earlier runs found, and uses tests/fuzz/NAME.dict if there
# is one. An input that fails is saved as build/fuzz/NAME-crash-..., which build/fuzz/NAME replays.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/../.."

output_directory=build/fuzz
max_seed_bytes=2000
flags="-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
targets=${FUZZ_TARGETS:-$(basename -s .c tests/fuzz/*.c)}

mkdir -p $output_directory/examples
for example in data/*.*; do
    head -c $max_seed_bytes "$example" | sed '$d' >"$output_directory/examples/${example##*/}"
done

for name in $targets; do
    MAKEFLAGS="" make -f Makefile -f tests/fuzz/link.mk BUILD=$output_directory CC=clang-22 WIDE_ARCH=none \
        CFLAGS="$flags" WARNINGS=-w "$output_directory/$name"
    mkdir -p "$output_directory/corpus/$name"
    options=(-max_total_time="${FUZZ_SECONDS:-600}" -timeout=20 -artifact_prefix="$output_directory/$name-")
    [ -f "tests/fuzz/$name.dict" ] && options+=(-dict="tests/fuzz/$name.dict")
    seeds=("$output_directory/corpus/$name" "$output_directory/examples")
    [ -d "tests/fuzz/seeds/$name" ] && seeds+=("tests/fuzz/seeds/$name")

    echo "  fuzz $name"
    if ! OMP_NUM_THREADS=1 "$output_directory/$name" "${options[@]}" "${seeds[@]}" >"$output_directory/$name.log" 2>&1; then
        tail -n 60 "$output_directory/$name.log"
        exit 1
    fi
    tail -n 1 "$output_directory/$name.log"
done
