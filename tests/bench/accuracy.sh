# shellcheck shell=bash disable=SC2154
# Calibration of rotation_sd, and errors on the public data sets, with default options.
# `make tables` has the published methods.

# get_metric ROW COLUMN: prints one cell of an evaluator's summary.
get_metric() {
    awk -F, -v row="$1" -v name="$2" 'NR == 1 { while (++c < NF && $c != name); } $1 == row { printf "%.4f", $c }'
}

# score_both_solvers NAME STEM COLUMN EVALUATOR...
score_both_solvers() {
    print_row "$1 $3" "$(nrsfm-em -q "$2.csv" | "${@:4}" -q | get_metric all "$3")" "$(nrsfm-pf -q "$2.csv" | "${@:4}" -q | get_metric all "$3")"
}

score_cameras() {
    score_both_solvers "${1##*/}" "$1" mre rotmetrics --truth "$1.truth.csv" --align reconstruction
}

# score_shapes STEM COLUMN OPTION...
score_shapes() {
    score_both_solvers "${1##*/}" "$1" "$2" shape-eval --truth "$1.shapes.csv" "${@:3}"
}

# measure_coverage KEYPOINTS TRUTH
measure_coverage() {
    nrsfm-em -q "$1" | rotmetrics -q --truth "$2" --align reconstruction --per-row | awk -F, -f "$script_directory/coverage.awk"
}

# measure_family_coverage FAMILY OPTION...: the mean over five seeds, at each level of noise.
measure_family_coverage() {
    local noise seed
    for noise in 0.005 0.01 0.03; do
        for seed in 1 2 3 4 5; do
            kp-simulate -q --family "$@" -n 1000 --noise $noise --hide-far 0.2 --seed $seed --truth truth.csv -o observed.csv
            measure_coverage observed.csv truth.csv
        done | awk '{ sum += $1 } END { printf "%.0f\n", sum / NR }'
    done
}

# score_head OPTION...: the mean over SEEDS heads.
score_head() {
    local features=$DATA/features seed
    is_selected "sphfit $*" || return 0
    for ((seed = 0; seed < ${SEEDS:-1}; seed++)); do
        sphfit -q "$@" --seed $seed --features "$features/train.npz" --save-model head.npz "$features/train.csv" >/dev/null
        sphfit -q --model head.npz --features "$features/test.npz" "$features/test.csv" |
            viewpoint-eval -q --truth "$features/test.csv" >scores
        echo "$(get_metric mean median <scores) $(get_metric mean acc30 <scores)"
    done >heads
    # shellcheck disable=SC2046
    print_row "sphfit $*" $(awk '{ a += $1; b += $2 } END { printf "%.2f %.2f", a / NR, b / NR }' heads)
}

print_heading 'Errors under 1.5 rotation_sd, %, at noise' 0.005 0.01 0.03
for family in 'car --deformation 0 --subtypes 1' car chair aeroplane shell; do
    # shellcheck disable=SC2046,SC2086
    print_row "$family" $(measure_family_coverage $family)
done

if require_directory "$DATA" DATA; then
    for stem in chairs/chairs pascal3d/{aeroplane,bus,car,sofa,train}; do
        print_row "$stem" "$(measure_coverage "$DATA/$stem.csv" "$DATA/$stem.truth.csv")"
    done
    print_heading 'Accuracy of the solvers' nrsfm-em nrsfm-pf
    for category in aeroplane bus car sofa train; do score_cameras "$DATA/pascal3d/$category"; done | tee scores
    # shellcheck disable=SC2046
    print_row mean $(awk '{ a += $3; b += $4 } END { printf "%.4f %.4f", a / NR, b / NR }' scores)
    score_cameras "$DATA/chairs/chairs"
    score_shapes "$DATA/chairs/chairs" es
    score_shapes "$DATA/pascal3d/aeroplane" es
    for sequence in walking face shark yoga dance drink; do score_shapes "$DATA/mocap/$sequence" e3d --frame camera; done | tee scores
    # shellcheck disable=SC2046
    print_row 'geometric mean' $(awk '{ a += log($3); b += log($4) } END { printf "%.4f %.4f", exp(a / NR), exp(b / NR) }' scores)
    print_heading 'Accuracy of the heads' median acc30
    for preset in default paper; do
        for sphere in S1 S3; do
            for map in flat "$([ $preset = paper ] && echo sqrt-softmax || echo exp)" direct; do score_head --preset $preset --sphere $sphere --map "$map"; done
        done
    done
    for map in 6d svd; do score_head --map $map; done
fi
