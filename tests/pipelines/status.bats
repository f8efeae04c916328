# The status `uncertain`, and the calibration of rotation_sd.
load helpers

SOLVERS='nrsfm-em nrsfm-pf'

# compute_depth_sd: the RMS depth in the first row of `--output camera-shapes`, in pixels.
compute_depth_sd() {
    awk -F, 'NR == 1 { split($0, names) }
        NR == 2 { for (i = 1; i <= NF; i++) if (names[i] ~ /_z$/) { sum += $i; squares += $i * $i; n++ } }
        END { variance = squares / n - (sum / n) ^ 2; printf "%.6f\n", (variance > 0 ? sqrt(variance) : 0) }'
}

# scale_axis AXIS FACTOR: multiplies one coordinate of the shapes on standard input.
scale_axis() {
    awk -F, -v OFS=, -v suffix="_$1\$" -v factor="$2" 'NR == 1 { split($0, names) }
        NR > 1 { for (i = 1; i <= NF; i++) if (names[i] ~ suffix) $i *= factor } 1'
}

# compute_coverage TRUTH: the percentage of rotation errors under 1.5 rotation_sd.
compute_coverage() {
    rotmetrics -q --truth "$1" --align reconstruction --per-row | awk -F, -f "$ROOT/tests/bench/coverage.awk"
}

simulate_frontal_cars() {
    kp-simulate -q --family car -n 120 --azimuth 0 --elevation 0 --theta 0 --noise 0.005 "$@"
}

@test "well-observed categories are ok" {
    for family in car chair aeroplane; do
        kp-simulate -q --family $family -n 100 --noise 0.01 -o views.csv
        for solver in $SOLVERS; do
            [ "$($solver -q views.csv 2>warnings | count_status ok)" -ge 97 ]
            [ ! -s warnings ]
        done
    done
}

@test "a category seen from one direction is uncertain and flat, and -q keeps the warning" {
    for seed in 1 2; do
        simulate_frontal_cars --seed $seed -o front.csv
        for solver in $SOLVERS; do
            $solver -q --output camera-shapes front.csv >out.csv 2>warnings
            [ "$(count_status uncertain <out.csv)" -eq 120 ]
            assert_near "$(compute_depth_sd <out.csv)" 0 1e-3
            grep 'depth is undetermined' warnings
        done
    done
}

@test "a walker on a treadmill is uncertain" {
    kp-simulate -q --family walker --sequence -n 100 --turn 0 --elevation 10 --theta 0 --noise 0.003 -o walker.csv
    for solver in $SOLVERS; do
        [ "$($solver -q walker.csv | count_status ok)" -eq 0 ]
    done
}

@test "planar shapes that vary are uncertain" {
    scale_axis z 0 <data/cars.shapes.csv | kp-simulate -q --uniform --noise 0.003 -o planar.csv
    for solver in $SOLVERS; do
        $solver -q planar.csv >out.csv
        [ "$(count_status ok <out.csv)" -eq 0 ]
    done
}

@test "a model learnt from one direction lifts uncertain rows" {
    simulate_frontal_cars | nrsfm-em -q --save-model front.json >/dev/null
    simulate_frontal_cars --seed 1 | nrsfm-em -q --model front.json >out.csv 2>warnings
    [ "$(count_status uncertain <out.csv)" -eq 120 ]
    grep 'did not determine depth' warnings
}

@test "random points under a saved model are uncertain, and noisier cars are ok" {
    nrsfm-em -q --save-model car.json data/cars.csv >/dev/null
    kp-simulate -q --family car -n 100 --outliers 1 -o random.csv
    [ "$(nrsfm-em -q --model car.json random.csv | count_status uncertain)" -ge 95 ]
    kp-simulate -q --family car -n 100 --noise 0.02 --seed 1 -o noisy.csv
    [ "$(nrsfm-em -q --model car.json noisy.csv | count_status ok)" -ge 95 ]
}

@test "rows of a nearly flat object whose mirrored pose fits alike are uncertain" {
    scale_axis z 0.15 <data/cars.shapes.csv |
        kp-simulate -q --uniform --noise 0.01 --seed 1 --truth truth.csv -o thin.csv
    nrsfm-em -q thin.csv | rotmetrics -q --truth truth.csv --align reconstruction --per-row >errors.csv
    read -r ok_count wrong_ok_count wrong_count < <(awk -F, '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        { is_ok = $column["status"] == "ok"; is_wrong = $column["error"] > 30 }
        { ok += is_ok; wrong_ok += is_ok && is_wrong; wrong += is_wrong }
        END { print ok, wrong_ok, wrong }' errors.csv)
    assert_true "$ok_count > 30"
    assert_true "$wrong_ok_count < 0.5 * $wrong_count"
}

@test "left and right labelled as the image shows them are uncertain, also under the saved model" {
    kp-simulate -q --family car -n 100 --noise 0.005 --azimuth -90:90 -o front.csv
    kp-simulate -q --family car -n 100 --noise 0.005 --azimuth 90:270 --seed 1 |
        sed '1 { s/left/#/g; s/right/left/g; s/#/right/g }' >back.csv
    [ "$(nrsfm-em -q front.csv | count_status ok)" -eq 100 ]
    nrsfm-em -q --save-model car.json front.csv back.csv >out.csv 2>warnings
    [ "$(count_status uncertain <out.csv)" -ge 170 ]
    grep 'labelled as the image shows them' warnings
    [ "$(nrsfm-em -q --model car.json back.csv | count_status uncertain)" -ge 85 ]
}

@test "duplicated rows do not change the fit" {
    (cat data/cars.csv && for _ in 1 2 3; do sed -n 2,41p data/cars.csv; done) >repeated.csv
    nrsfm-em -q data/cars.csv >expected.csv
    nrsfm-em -q repeated.csv >actual.csv
    cmp <(head -n "$(wc -l <expected.csv)" actual.csv) expected.csv
    cmp <(tail -n 40 actual.csv) <(sed -n 2,41p expected.csv)
}

@test "rotation_sd covers 82 to 97% of the errors" {
    for family in car chair shell; do
        kp-simulate -q --family $family --noise 0.01 --truth truth.csv -o views.csv
        coverage=$(nrsfm-em -q views.csv | compute_coverage truth.csv)
        assert_true "$coverage >= 82"
        assert_true "$coverage <= 97"
    done
}

@test "public data: samples of 30 Pascal3D+ cars avoid wrong minima" {
    require_public_data
    for offset in 0 1 2 3 4 5 6 7 8 9 10 11; do
        awk -v offset=$offset 'NR == 1 || NR % 12 == offset' "$PUBLIC_DATA/pascal3d/car.csv" | nrsfm-em -q |
            rotmetrics -q --truth "$PUBLIC_DATA/pascal3d/car.truth.csv" --missing skip --align reconstruction >scores.csv
        assert_true "$(get_cell all mre <scores.csv) < 0.4"
    done
}
