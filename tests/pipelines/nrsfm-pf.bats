# nrsfm-pf from keypoints to scores, on generated and public data.
load helpers

compute_mre() {
    rotmetrics -q --truth "$1" --align reconstruction | get_cell all mre
}

compute_e3d() {
    shape-eval -q --truth "$1" --frame camera | get_cell all e3d
}

@test "sparse rows under uniform rotations are not biased towards other rows' cameras" {
    kp-simulate -q --family aeroplane -n 1000 --noise 0.01 --hide-random 0.2 --uniform --seed 1 \
        --truth truth.csv -o keypoints.csv
    nrsfm-pf -q --symmetry hard --min-visible 8 keypoints.csv |
        rotmetrics -q --truth truth.csv --align reconstruction >scores
    assert_true "$(get_cell all mre <scores) < 0.3"
}

@test "cars are posed, and the default beats the three published methods" {
    default_error=$(nrsfm-pf -q data/cars.csv | compute_mre data/cars.truth.csv)
    assert_true "$default_error < 0.08"
    for method in '' '--symmetry none' '--bases 1'; do
        # shellcheck disable=SC2086
        published_error=$(nrsfm-pf -q --preset paper $method data/cars.csv | compute_mre data/cars.truth.csv)
        assert_true "$default_error < $published_error"
        assert_true "$published_error < 0.6"
    done
}

@test "the frame is the object's own: x across, z up, hidden points behind" {
    nrsfm-pf -q data/cars.csv >cars.csv
    assert_true "$(get_cell 1 left_front_wheel_x <cars.csv) < 0"
    assert_near "$(get_cell 1 left_front_wheel_x <cars.csv)" "-$(get_cell 1 right_front_wheel_x <cars.csv)"
    assert_true "$(get_cell 1 left_front_wheel_z <cars.csv) < $(get_cell 1 upper_left_windshield_z <cars.csv)"
    assert_true "$(get_cell 1 left_front_wheel_y <cars.csv) < $(get_cell 1 left_back_wheel_y <cars.csv)"
}

@test "a walker's left and right names do not force symmetry" {
    nrsfm-pf data/walker.csv >auto.csv 2>notes
    grep -q 'the shapes are not symmetric' notes
    nrsfm-pf -q --symmetry none data/walker.csv | cmp - auto.csv
    assert_true "$(compute_e3d data/walker.shapes.csv <auto.csv) < 0.12"
    nrsfm-pf --preset paper data/walker.csv 2>&1 >/dev/null | grep 'use --symmetry none'
}

@test "outliers are counted and barely increase the error" {
    kp-simulate -q --outliers 0.02 data/walker.csv | nrsfm-pf >out.csv 2>notes
    grep 'outliers excluded' notes
    assert_true "$(compute_e3d data/walker.shapes.csv <out.csv) < 0.15"
}

# add_detector_scores FRACTION MIN_SCORE: scores for every point. FRACTION of them are displaced by up to 150
# pixels and score under 0.3; the others are exact, with scores from MIN_SCORE to 1.
add_detector_scores() {
    awk -F, -v OFS=, -v fraction="$1" -v min_score="$2" 'BEGIN { srand(1) }
        NR == 1 { column_count = NF; for (i = 1; i <= column_count; i++) if (is_x[i] = $i ~ /_x$/) $(NF + 1) = substr($i, 1, length($i) - 1) "score" }
        NR > 1 { for (i = 1; i <= column_count; i++) if (is_x[i]) {
            is_outlier = rand() < fraction
            if (is_outlier) { $i += 300 * rand() - 150; $(i + 1) += 300 * rand() - 150 }
            $(NF + 1) = is_outlier ? 0.01 + 0.29 * rand() : 1 - (1 - min_score) * rand() } }
        { print }'
}

@test "low-score points are hidden if they are outliers, and kept if they are accurate" {
    add_detector_scores 0.2 0.5 <data/walker.csv | nrsfm-pf -q >out.csv
    assert_true "$(compute_e3d data/walker.shapes.csv <out.csv) < 0.15"
    add_detector_scores 0 0.1 <data/walker.csv | nrsfm-pf >out.csv 2>notes
    assert_true "$(awk '/outliers excluded/ { count = $NF } END { print count + 0 }' notes) < 10"
}

@test "the error rises gradually with the fraction of hidden points" {
    for fraction in 0.3 0.42 0.5; do
        kp-simulate -q --family walker -n 400 --noise 0.004 --hide-random $fraction --frame camera \
            --shapes shapes.csv -o keypoints.csv
        assert_true "$(nrsfm-pf -q keypoints.csv | compute_e3d shapes.csv) < 0.5 * $fraction"
    done
}

@test "an occluded walker is not forced to be symmetric" {
    kp-simulate -q --family walker -n 400 --noise 0.005 --hide-far 0.4 | nrsfm-pf >out.csv 2>notes
    grep -q 'the shapes are not symmetric' notes
}

@test "rows of random points, and rows that lack a rarely visible limb, are uncertain" {
    awk -F, -v OFS=, 'BEGIN { srand(1) } NR == 1 { for (i = 1; i <= NF; i++) is_coordinate[i] = $i ~ /_[xy]$/ }
        NR % 20 == 0 { for (i = 1; i <= NF; i++) if (is_coordinate[i]) $i = 500 * rand() } { print }' data/walker.csv |
        nrsfm-pf -q >out.csv
    [ "$(awk 'NR % 20 == 0' out.csv | grep -c ',uncertain,')" -ge 7 ]
    [ "$(awk 'NR % 20 != 0' out.csv | grep -c ',ok,')" -ge 165 ]
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) is_leg[i] = $i ~ /knee|ankle|toe|heel/ }
        NR > 21 { for (i = 1; i <= NF; i++) if (is_leg[i]) $i = "" } { print }' data/walker.csv | nrsfm-pf -q >out.csv
    [ "$(grep -c ',uncertain,' out.csv)" -ge 160 ]
}

@test "duplicate rows change no result, and get that of their first occurrence" {
    nrsfm-pf -q data/cars.csv >expected.csv
    awk 'NR == 2 { first = $0 } { print } END { for (i = 0; i < 200; i++) print first }' data/cars.csv |
        nrsfm-pf -q >actual.csv
    head -n -200 actual.csv | cmp - expected.csv
    [ "$(tail -n 200 actual.csv | uniq)" = "$(sed -n 2p expected.csv)" ]
}

@test "a large input is lifted from a sample, as accurately as a full fit and at any thread count" {
    kp-simulate -q --family car -n 17000 --noise 0.005 --hide-random 0.1 --truth truth.csv -o keypoints.csv
    nrsfm-pf -q --threads 1 keypoints.csv >expected.csv
    nrsfm-pf -q --threads 3 keypoints.csv | cmp - expected.csv
    head -n 2001 truth.csv >head.truth.csv
    lifted_error=$(head -n 2001 expected.csv | compute_mre head.truth.csv)
    fitted_error=$(head -n 2001 keypoints.csv | nrsfm-pf -q | compute_mre head.truth.csv)
    assert_true "$lifted_error < 1.1 * $fitted_error"
}

@test "Sym-PriorFree reprojects exact views of shapes whose rank exceeds --bases" {
    kp-simulate -q --family car -n 100 --noise 0 --size 200:200 -o keypoints.csv
    nrsfm-pf -q --preset paper --bases 2 keypoints.csv >out.csv
    assert_true "$(awk -F, 'NR == 1 { while ($++c != "rmse"); next } { sum += $c } END { print sum / (NR - 1) }' out.csv) < 0.1"
}

@test "unordered rows from a zooming camera are reconstructed" {
    kp-simulate -q --family surface --points 40 --noise 0.001 --size 100:600 -n 200 \
        --shapes shapes.csv --frame camera -o views.csv
    assert_true "$(nrsfm-pf -q views.csv | compute_e3d shapes.csv) < 0.02"
}

@test "the paper preset lowers bases that the keypoints cannot identify" {
    nrsfm-pf --preset paper data/cars.csv 2>&1 >/dev/null | grep 'cannot identify 3 bases: using 2'
    assert_fails 2 '--bases is 16, but --preset paper takes at most 15 bases' nrsfm-pf --preset paper --bases 16 data/cars.csv
    assert_fails 2 'too small' nrsfm-pf --bases 0 data/cars.csv
}

@test "the output is independent of --threads" {
    kp-simulate -q --family car -n 1300 --noise 0.005 --hide-random 0.3 -o many.csv
    kp-simulate -q --hide-runs 0.2 data/walker.csv -o gaps.csv
    for input in many.csv gaps.csv; do
        nrsfm-pf -q --threads 1 $input >expected.csv
        nrsfm-pf -q --threads 3 $input >actual.csv
        cmp expected.csv actual.csv
    done
}

@test "the order of the columns does not matter" {
    reversed=$(head -1 data/cars.csv | tr , '\n' | sed -n 's/_x$//p' | tac | paste -sd,)
    nrsfm-pf -q data/cars.csv >plain.csv
    nrsfm-pf -q --keypoints "$reversed" data/cars.csv >reversed.csv
    for column in qx scale left_front_wheel_y; do
        assert_near "$(get_cell 7 $column <plain.csv)" "$(get_cell 7 $column <reversed.csv)" 1e-5
    done
}

@test "many keypoints in few frames" {
    kp-simulate -q --family shell --points 400 -n 60 --noise 0.002 --hide-random 0.1 \
        --shapes shapes.csv --frame camera -o shell.csv
    assert_true "$(nrsfm-pf -q shell.csv | compute_e3d shapes.csv) < 0.03"
}

@test "public data: Pascal3D+ cars, and a walk by the default and by Dai's method" {
    require_public_data
    cars=$PUBLIC_DATA/pascal3d/car walk=$PUBLIC_DATA/mocap/walking
    assert_true "$(nrsfm-pf -q "$cars.csv" | compute_mre "$cars.truth.csv") < 0.22"
    assert_true "$(nrsfm-pf -q "$walk.csv" | compute_e3d "$walk.shapes.csv") < 0.075"
    assert_near "$(nrsfm-pf -q --preset paper --bases 8 "$walk.csv" | compute_e3d "$walk.shapes.csv")" 0.130 0.01
}
