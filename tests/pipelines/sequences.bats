# nrsfm-em on videos and articulated bodies.
load helpers

# simulate_video FAMILY OPTION...: video.csv, with its ground truth in shapes.csv.
simulate_video() {
    kp-simulate -q --family "$1" --sequence -n 100 --turn 4 --frame camera --shapes shapes.csv \
        -o video.csv "${@:2}"
}

# compute_e3d FILE OPTION...: the error of its reconstruction. Standard error is saved in `notes`.
compute_e3d() {
    nrsfm-em "$@" 2>notes | shape-eval -q --missing skip --truth shapes.csv --frame camera | get_cell all e3d
}

shuffle_rows() {
    head -n 1 "$1"
    awk 'NR > 1 { print NR * 37 % 101, $0 }' "$1" | sort -n | cut -d' ' -f2-
}

@test "a turning walker is not forced to be symmetric, and the output is independent of --threads" {
    simulate_video walker
    assert_true "$(compute_e3d video.csv) < 0.03"
    grep -q 'no symmetry, in consecutive frames' notes
    nrsfm-em -q --threads 1 video.csv -o expected.csv
    nrsfm-em -q --threads 3 --symmetry none video.csv -o actual.csv
    cmp expected.csv actual.csv
}

@test "shuffled rows are detected and reconstructed, and --order overrides the detection" {
    simulate_video walker
    shuffle_rows video.csv >shuffled.csv
    assert_true "$(compute_e3d shuffled.csv) < 0.05"
    grep -q 'no order' notes
    assert_true "$(compute_e3d video.csv --order none) < 0.05"
    grep -q 'no order' notes
    assert_true "$(compute_e3d shuffled.csv --order time) < 0.1"
    grep -q 'consecutive frames' notes
}

@test "hiding three points in ten, at random or in runs, at most doubles the error" {
    simulate_video walker --noise 0.001
    baseline_error=$(compute_e3d video.csv)
    for option in --hide-random --hide-runs; do
        simulate_video walker --noise 0.001 $option 0.3
        assert_true "$(compute_e3d video.csv) < 2 * $baseline_error"
    done
}

@test "noise and outliers are tolerated, in any order" {
    simulate_video walker --noise 0.005 --outliers 0.02
    assert_true "$(compute_e3d video.csv) < 0.12"
    grep -q 'outliers excluded' notes
    shuffle_rows video.csv >shuffled.csv
    assert_true "$(compute_e3d shuffled.csv) < 0.2"
}

@test "the motion prior does not cross a cut or empty rows" {
    simulate_video walker
    {
        head -n 1 video.csv
        tail -n 45 video.csv
        sed -n 2,56p video.csv | sed -E '20,22s/,[^,]*/,/g'
    } >cut.csv
    assert_true "$(compute_e3d cut.csv) < 0.04"
    grep -q 'consecutive frames' notes
}

@test "linear shapes of many points are recovered exactly, and noisy ones are denoised" {
    simulate_video surface --points 200
    assert_true "$(compute_e3d video.csv) < 0.002"
    simulate_video surface --points 200 --noise 0.005 --hide-random 0.2
    assert_true "$(compute_e3d video.csv) < 0.04"
}

@test "--bases sets the model's size, and the saved model lifts the video again" {
    simulate_video walker
    assert_true "$(compute_e3d video.csv --bases 12 --save-model model.json) < 0.05"
    grep -q 'have 12 deformation bases' notes
    assert_true "$(compute_e3d video.csv --model model.json) < 0.08"
}

@test "a body viewed from one direction causes a warning" {
    simulate_video walker --turn 0 --elevation 10:10 --theta 0:0
    nrsfm-em -o still.csv video.csv 2>notes
    grep -q 'warning: depth is undetermined' notes
    [ "$(count_status uncertain <still.csv)" -eq 100 ]
}

@test "noisy photographs with few points and no pairs use the category engine" {
    nrsfm-em --symmetry none data/cars.csv -o cars.csv 2>notes
    grep -q 'a shape of no symmetry' notes
}

@test "recorded motion is reconstructed better than by EM-PND" {
    require_public_data
    cp "$PUBLIC_DATA/mocap/yoga.shapes.csv" shapes.csv
    assert_true "$(compute_e3d "$PUBLIC_DATA/mocap/yoga.csv") < 0.0165"
}

@test "a keypoint that is visible in three frames does not degrade the others" {
    simulate_video walker
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ /^nose_/) hidden[i] }
        NR > 4 { for (i in hidden) $i = "" } 1' video.csv >rare.csv
    sed -i -E '1s/nose_([xyz])/unused\1/g' shapes.csv
    assert_true "$(compute_e3d rare.csv) < 0.1"
}

@test "one named pair does not flatten the rest of a walker" {
    nrsfm-em -q --symmetry none data/walker.csv -o expected.csv
    nrsfm-em -q --pairs left_ear:right_ear data/walker.csv -o actual.csv
    cmp expected.csv actual.csv
}
