#!/bin/bash
# run.sh OUT [DATA]: writes the papers' tables to the directory OUT, with the tools on PATH.
# TABLES selects some of them. vantage-papers(7) describes the data directories and the results.
set -euo pipefail
export LC_ALL=C
script_directory=$(cd "$(dirname "$0")" && pwd)
examples=$script_directory/../../data
output_directory=$1 data=${2:-}
: "${TABLES:=main noise mocap viewpoints quaternions}" "${REPETITIONS:=10}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export work

METHODS=(EM-PPCA PriorFree Sym-EM-PPCA Sym-PriorFree nrsfm-em nrsfm-pf)
SUBTYPES=I,II,III,IV,V,VI,VII,VIII,IX,X

# solve METHOD OPTION... FILE
solve() {
    case $1 in
    EM-PPCA) set -- nrsfm-em --preset paper --symmetry none "${@:2}" ;;
    PriorFree) set -- nrsfm-pf --preset paper --symmetry none "${@:2}" ;;
    Sym-EM-PPCA) set -- nrsfm-em --preset paper "${@:2}" ;;
    Sym-PriorFree) set -- nrsfm-pf --preset paper "${@:2}" ;;
    esac
    "$@" -q --threads 1
}

# get_column NAME: "group,value" for each row of an evaluator's summary.
get_column() {
    awk -F, -v name="$1" 'NR == 1 { while (++c < NF && $c != name); next } { print $1 "," $c }'
}

# Each of the next two prints "column,value" for the cells of one run.

# evaluate_photographs METHOD STEM [NOISE SEED]
evaluate_photographs() {
    local result=$work/$BASHPID.3d.csv input=$2.csv by=()
    [ ! -e "$2.by-category" ] || by=(--by category)
    if [ $# -gt 2 ]; then
        input=$work/$BASHPID.noisy.csv
        kp-simulate -q --noise "$3" --seed "$4" -o "$input" "$2.csv" || return
    fi
    solve "$1" "${by[@]}" -o "$result" "$input" || return
    rotmetrics -q --truth "$2.truth.csv" --align reconstruction "$result" | get_column mre |
        sed 's/^all/mre/' || return
    [ ! -e "$2.shapes.csv" ] ||
        shape-eval -q --truth "$2.shapes.csv" --by subtype "$result" | get_column es | grep -Ev '^(mean|all),' |
        sort -V | awk -F, -v names="$SUBTYPES" 'BEGIN { split(names, numerals) }
            { print numerals[$1 ~ /^[0-9]+$/ ? $1 : NR] "," $2 }'
}

# evaluate_sequence METHOD STEM
evaluate_sequence() {
    solve "$1" "$2.csv" | shape-eval -q --truth "$2.shapes.csv" --frame camera | get_column e3d |
        awk -F, -v name="${2##*/}" '{ print name "," $2 }'
}

# print_cells BLOCK FUNCTION METHOD STEM ...: one run, as rows of "block,method,source,column,value". A run
# that fails is marked in its table, and its standard error goes to the notes.
print_cells() {
    local stderr_log=$work/$BASHPID.stderr_log rows
    rows=$("${@:2}" 2>"$stderr_log") || rows="$([ "$2" = evaluate_sequence ] && echo "${4##*/}" || echo mre),failed"
    awk -v start="$1,$3,measured," '{ print start $0 }' <<<"$rows"
    awk -v start="- $3 on ${4##*/}: " '{ print start $0 }' "$stderr_log" >>"$work/stderr_log"
}

# Runs `print_cells` on all cores, for each line of standard input. Stems are relative to $work.
run_all() {
    export -f solve get_column evaluate_photographs evaluate_sequence print_cells
    export SUBTYPES
    (cd "$work" && xargs -r -L 1 -P "$(nproc)" bash -o pipefail -c 'print_cells "$@"' print_cells) | sort -V
}

# write_table NAME PUBLISHED AWK-OPTION...: cells on standard input become NAME.csv, .md and .tex.
# The tools' writer formats the Markdown: the identity map passes it through beside one spare column.
write_table() {
    local name=$1 figures=$examples/published/$2
    awk -F, -v methods="${METHODS[*]}" "${@:3}" -f "$script_directory/pivot.awk" - "$figures" >"$output_directory/$name.csv"
    sed '1s/$/,spare/; 2,$s/$/,0/' "$output_directory/$name.csv" | sphnorm --map direct --fields spare --format markdown |
        sed 's/[^|]*|$//' >"$output_directory/$name.md"
    awk -F, -f "$script_directory/latex.awk" "$output_directory/$name.csv" >"$output_directory/$name.tex"
}

# list_stems DIRECTORY SUFFIX: the tables in $work/DIRECTORY that have ground truth.
list_stems() {
    (cd "$work" && compgen -G "$1/*$2" | sed "s/$2\$//" | sort)
}

write_main_table() {
    for stem in $(list_stems photographs .truth.csv); do
        for method in "${METHODS[@]}"; do echo "${stem##*/} evaluate_photographs $method $stem"; done
    done | run_all | write_table main pascal3d.csv -v block=category -v columns="$SUBTYPES,mre" -v decimals=3
    awk -F, -f "$script_directory/symmetry_gain.awk" "$output_directory/main.csv" >>"$work/notes"
}

write_noise_table() {
    for noise in 0.03 0.05 0.07; do
        for seed in $(seq "$REPETITIONS"); do
            for method in "${METHODS[@]}"; do echo "$noise evaluate_photographs $method photographs/aeroplane $noise $seed"; done
        done
    done | run_all | write_table noise noise.csv -v block=noise -v columns="$SUBTYPES,mre" -v decimals=3
}

write_mocap_table() {
    local names
    names=$(list_stems mocap .shapes.csv | sed 's,.*/,,' | paste -sd,)
    for method in nrsfm-em EM-PPCA PriorFree nrsfm-pf; do
        for stem in $(list_stems mocap .shapes.csv); do echo "e3d evaluate_sequence $method $stem"; done
    done | run_all | write_table mocap mocap.csv -v block=measure -v columns="$names" -v decimals=4 -v geometric=1
}

# compare_maps NAME SPHERE EVALUATOR...: trains the published head with each of its maps, and the
# default one with three, and scores them together.
compare_maps() {
    local features=$work/features map extension method labels=direct,flat,exp,default-flat,6d,svd
    [ "$2" != S1 ] || labels=${labels/flat/flat (addition)}
    for map in direct flat exp default-flat 6d svd; do
        case $map in
        direct | flat) method=(--preset paper --map "$map") ;;
        exp) method=(--preset paper) ;;
        *) method=(--map "${map#default-}") ;;
        esac
        sphfit -q --sphere "$2" "${method[@]}" --features "$features/train.npz" --save-model "$work/head.npz" \
            "$features/train.csv" >/dev/null
        sphfit -q --model "$work/head.npz" --features "$features/test.npz" -o "$work/$map.csv" "$features/test.csv"
    done
    for extension in csv md tex; do
        "${@:3}" -q --truth "$features/test.csv" "$work/direct.csv" \
            --compare="$work"/{flat,exp,default-flat,6d,svd}.csv --labels "$labels" \
            --by category --pivot median,acc30 --plot "$output_directory/$1.svg" --plot-column acc30 -o "$output_directory/$1.$extension"
    done
}

write_viewpoints_table() {
    # shellcheck disable=SC2046
    compare_maps viewpoints S1 viewpoint-eval $([ -z "$data" ] || echo --published)
}

write_quaternions_table() {
    compare_maps quaternions S3 rotmetrics --rotation quaternion --truth-rotation viewpoint
}

declare -A REQUIRED_FILES=([main]='photographs/*.truth.csv' [noise]=photographs/aeroplane.truth.csv
    [mocap]='mocap/*.shapes.csv' [viewpoints]=features/test.npz [quaternions]=features/test.npz)
for table in $TABLES; do
    [ -n "${REQUIRED_FILES[$table]:-}" ] || { echo "tables: TABLES must be among ${!REQUIRED_FILES[*]}, not $table" >&2 && exit 2; }
done

# shellcheck source=tests/tables/gather.sh
source "$script_directory/gather.sh"
prepare_data >"$work/notes"
mkdir -p "$output_directory"
: >"$work/stderr_log"
for table in $TABLES; do
    rm -f "$output_directory/$table".{csv,md,tex,svg}
    if compgen -G "$work/${REQUIRED_FILES[$table]}" >/dev/null; then
        start_seconds=$SECONDS
        "write_${table}_table"
        printf '\n%s (%d s)\n\n%s\n' "$output_directory/$table.md" $((SECONDS - start_seconds)) "$(cat "$output_directory/$table.md")"
    else
        echo "- There is no $table table: the data have no ${REQUIRED_FILES[$table]}." >>"$work/notes"
    fi
done
sort -u "$work/stderr_log" | sed "s,$work/[0-9]*,,g" | uniq | cat "$work/notes" - >"$output_directory/notes.md"
printf '\n%s\n\n%s\n' "$output_directory/notes.md" "$(cat "$output_directory/notes.md")"
