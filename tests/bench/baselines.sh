# shellcheck shell=bash disable=SC2154
# Whole processes on the same cores. A baseline gets the better of one BLAS thread and all.

# run_with_timeout SECONDS COMMAND...: a timeout counts as success, since the faster run is reported.
run_with_timeout() {
    timeout --foreground "$@" || [ $? = 124 ]
}

# compare_times NAME COMMAND... -- BASELINE ARGUMENT...
compare_times() {
    local name=$1 tool_command=() tool_time serial
    is_selected "$name" || return 0
    while shift && [ "$1" != -- ]; do tool_command+=("$1"); done
    measure_time "$REPEATS" "${tool_command[@]}"
    tool_time=$wall
    if [ "${*:2}" != "${baseline_command:-}" ]; then
        measure_time 1 env OPENBLAS_NUM_THREADS=1 "$REFERENCE/$2" "${@:3}"
        serial=$wall
        measure_time 1 run_with_timeout "$(format_expression %.3f "$serial / 1000")" "$REFERENCE/$2" "${@:3}"
        baseline_command=${*:2} baseline_time=$(format_expression %.1f "($wall < $serial ? $wall : $serial)")
    fi
    print_row "$name" "$tool_time" "$baseline_time" "$(format_expression %.1f "$baseline_time / $tool_time")"
}

# compare_filter NAME TOOL [TRUTH] INPUT: against pandas, and against Polars if POLARS_PYTHON is set.
compare_filter() {
    local name=$1 tool_command=("$2" ${4:+--truth} "${@:3}") polars_time
    compare_times "$name" "${tool_command[@]}" -- filters.py "${@:2}"
    if [ -z "${POLARS_PYTHON:-}" ] || ! is_selected "$name, Polars"; then return 0; fi
    measure_time "$REPEATS" "$POLARS_PYTHON" "$REFERENCE/polars_filters.py" "${@:2}"
    polars_time=$wall
    measure_time "$REPEATS" "${tool_command[@]}"
    print_row "$name, Polars" "$wall" "$polars_time" "$(format_expression %.1f "$polars_time / $wall")"
}

compare_filters() {
    [ -n "${POLARS_PYTHON:-}" ] || echo 'Skipped Polars: POLARS_PYTHON is not set'
    generate_table id,qw,qx,qy,qz 1000000 1 1 %.17g | shuffle_rows >a.csv
    generate_table id,qw,qx,qy,qz 1000000 2 1 %.17g >b.csv
    compare_filter 'rotmetrics, a million shuffled rows' rotmetrics a.csv b.csv
    generate_table id,azimuth,elevation,theta,category 1000000 1 90 %.4f | shuffle_rows >a.csv
    generate_table id,azimuth,elevation,theta 1000000 2 90 %.4f >b.csv
    compare_filter 'viewpoint-eval, a million shuffled rows' viewpoint-eval a.csv b.csv
    generate_table a,b,c,d 1000000 3 3 %.17g >a.csv
    compare_filter 'sphnorm, a million rows' sphnorm a.csv
    rm a.csv b.csv
}

compare_on_public_data() {
    local aeroplanes=$DATA/pascal3d/aeroplane.csv birds=$DATA/large/birds.csv walking=$DATA/mocap/walking.csv
    compare_times 'nrsfm-em, aeroplanes, 3 bases' nrsfm-em --bases 3 "$aeroplanes" -- nrsfm.py --bases 3 "$aeroplanes"
    compare_times 'nrsfm-em, birds, 6 bases' nrsfm-em --bases 6 "$birds" -- nrsfm.py --bases 6 "$birds"
    compare_times 'nrsfm-em, walking, 16 bases' nrsfm-em --bases 16 "$walking" -- nrsfm.py --bases 16 "$walking"
    compare_times 'nrsfm-em, walking, defaults' nrsfm-em "$walking" -- nrsfm.py --bases 16 "$walking"
    compare_times 'nrsfm-pf, walking, defaults' nrsfm-pf "$walking" -- nrsfm.py --bases 16 "$walking"
    link_normal_maps "$DATA/normals" 30
    compare_times 'normal-eval, DiLiGenT 30 times' normal-eval --truth truth --mask mask predicted -- filters.py normal-eval truth predicted mask
    compare_times 'sphfit, 30 epochs' sphfit --map exp --epochs 30 --features "$DATA/features/train.npz" \
        --save-model head.npz "$DATA/features/train.csv" -- head.py "$DATA/features"
}

if require_directory "$REFERENCE" REFERENCE; then
    print_heading Baselines 'wall ms' 'baseline ms' ratio
    compare_filters
    if require_directory "$DATA" DATA; then compare_on_public_data; fi
fi
