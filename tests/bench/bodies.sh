# shellcheck shell=bash disable=SC2154
# Errors and times of nrsfm-em on Human3.6M. The directory H36M holds train.KIND.csv and test.KIND.csv
# for the kinds orthographic, perspective and hourglass, and test.shapes.csv.

# score_lifting METRIC TEST OPTION...: prints the error, and that of zero depth.
score_lifting() {
    local names
    names=$(head -n 1 "$2" | tr , '\n' | sed -n 's/_x$//p' | paste -sd,)
    nrsfm-em -q --model human.json --output camera-shapes "${@:3}" "$2" |
        shape-eval -q --truth "$H36M/test.shapes.csv" --frame camera --keypoints "$names" --root pelvis --missing skip --metrics "$1" --flat |
        awk -F, 'NR == 2 || NR == 3 { printf "%.1f ", $5 }'
}

# score_human36m NAME KIND METRIC OPTION...
score_human36m() {
    local test=$H36M/test.$2.csv in_time single flat
    is_selected "Human3.6M, $1" || return 0
    measure_time 1 nrsfm-em --save-model human.json "${@:4}" "$H36M/train.$2.csv"
    read -r in_time flat <<<"$(score_lifting "$3" "$test" "${@:4}")"
    read -r single flat <<<"$(score_lifting "$3" "$test" --order none "${@:4}")"
    print_row "$1, $3" "$in_time" "$single" "$flat" "$wall"
}

if require_directory "$H36M" H36M; then
    print_heading 'Human3.6M, mm' 'in time' 'one frame' flat 'learning ms'
    score_human36m orthographic orthographic mpjpe
    score_human36m calibrated perspective n_mpjpe
    score_human36m uncalibrated perspective pa_mpjpe --intrinsics none
    score_human36m detections hourglass n_mpjpe
fi
