#!/bin/bash
# run.sh [SECTION...]: `make bench`, with the tools on PATH. The sections are
#
#     formats    every tool through each input and output format, on small and large inputs
#     scale      a million rows, and 2,000 points
#     baselines  against the pandas, NumPy, SciPy and PyTorch programs in the directory REFERENCE, and
#                against its Polars program if POLARS_PYTHON is an interpreter that has Polars
#     bodies     errors and times on Human3.6M, in the directory H36M
#     accuracy   uncertainty calibration, and errors on the public data sets in DATA; heads over SEEDS seeds
#
# ROWS is the size of the large inputs of `formats`. Each time is of a whole process: the best of
# REPEATS runs. MATCH, a regular expression, keeps only the cases whose names it matches.
# shellcheck disable=SC2034 # the sections use these variables
set -euo pipefail
export LC_ALL=C
script_directory=$(cd "$(dirname "$0")" && pwd)
examples=$script_directory/../../data
DATA=$(realpath -m "${DATA:-${VANTAGE_DATA:-../shared/data}}")
REFERENCE=$(realpath -m "${REFERENCE:-../shared/reference}")
H36M=$(realpath -m "${H36M:-h36m}")
: "${ROWS:=100000}" "${REPEATS:=3}" "${MATCH:=.}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# measure_time RUNS COMMAND...: sets `wall` and `cpu` to the milliseconds of the fastest run.
measure_time() {
    local TIMEFORMAT='%3U %3S' run start elapsed user system best=
    for ((run = 0; run < $1; run++)); do
        start=${EPOCHREALTIME/./}
        { time "${@:2}" >/dev/null 2>stderr.txt; } 2>timed || { echo "failed: ${*:2}" && cat stderr.txt && exit 1; } >&2
        elapsed=$((${EPOCHREALTIME/./} - start))
        if [[ -z $best ]] || ((elapsed < best)); then
            best=$elapsed
            read -r user system <timed
        fi
    done
    wall=$((best / 1000)).$((best / 100 % 10))
    cpu=$((10#${user/./} + 10#${system/./}))
}

# format_expression FORMAT EXPRESSION
format_expression() {
    awk "BEGIN { printf \"$1\", $2 }"
}

# print_row NAME CELL...
print_row() {
    printf '%-48s' "$1"
    printf ' %11s' "${@:2}"
    echo
}

print_heading() {
    echo
    print_row "$@"
}

is_selected() {
    [[ $1 =~ $MATCH ]]
}

# require_directory DIRECTORY VARIABLE
require_directory() {
    [ -d "$1" ] || { printf '\nSkipped the cases that need %s: directory %s does not exist\n' "$2" "$1" && false; }
}

# Permutes the rows of a table, deterministically.
shuffle_rows() {
    awk 'NR == 1 { print "0\t" $0; next } { printf "%d\t%s\n", NR * 48271 % 1000003 + 1, $0 }' | sort -n | cut -f 2-
}

# generate_table HEADER ROWS SEED AMPLITUDE FORMAT: a table of uniform random numbers. It numbers a column
# `id`, has twelve values in `category`, and makes qw,qx,qy,qz a unit quaternion.
generate_table() {
    awk -v header="$1" -v rows="$2" -v seed="$3" -v amplitude="$4" -v format="$5" 'BEGIN {
        srand(seed); count = split(header, name, ","); print header
        for (row = 0; row < rows; row++) {
            squares = 0
            for (i = 1; i <= count; i++) {
                value[i] = amplitude * (2 * rand() - 1)
                if (name[i] ~ /^q/) squares += value[i] ^ 2
            }
            for (i = 1; i <= count; i++) {
                if (name[i] == "id") printf "image_%07d", row
                else if (name[i] == "category") printf "%d", row % 12
                else printf format, value[i] / (squares ? sqrt(squares) : 1)
                printf i < count ? "," : "\n"
            }
        }
    }'
}

# link_normal_maps DIRECTORY COUNT: truth/, predicted/ and mask/ with that many copies of each normal map.
link_normal_maps() {
    local kind file copy
    rm -rf truth predicted mask && mkdir truth predicted mask
    for kind in truth predicted mask; do
        for file in "$1/$kind"/*.png; do
            for ((copy = 0; copy < $2; copy++)); do ln -s "$file" "$kind/$copy-${file##*/}"; done
        done
    done
}

[ $# -gt 0 ] || set -- formats scale baselines accuracy bodies
for section; do
    [[ $section != run && -e $script_directory/$section.sh ]] || { echo "bench: SECTIONS has the unknown section '$section'" >&2 && exit 2; }
done
echo "$(nrsfm-em --version); $(nproc) cores of$(sed -n '/^model name/{s/.*://p;q}' /proc/cpuinfo); load $(cut -d' ' -f1 /proc/loadavg)"
for section; do
    # shellcheck disable=SC1090
    source "$script_directory/$section.sh"
done
