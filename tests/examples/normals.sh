#!/bin/bash
# Generates data/normals with normals.c, built against the library beside the tools on PATH.
set -eu

build=$(dirname "$(command -v normal-eval)")/..
mkdir -p data/normals/{truth,predicted,mask}
${CC:-cc} -std=c23 -Ilib -fopenmp -Wl,--gc-sections -o "$build/example-normals" tests/examples/normals.c \
    "$build/libvantage.a" -lpng -ldeflate -lz -lm
"$build/example-normals"
