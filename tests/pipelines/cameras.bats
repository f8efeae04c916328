# Intrinsics, perspective and videos in both solvers, kp-simulate and shape-view.
load helpers

SOLVERS='nrsfm-em nrsfm-pf'
INTRINSICS=900,880,330.5,250.25,-0.28,0.11,0.002,-0.003,-0.02
CALIBRATIONS=$ROOT/tests/fixtures/calibration

# The columns are id, subtype, 9 of intrinsics, and 24 coordinates.
simulate_calibrated_cars() {
    kp-simulate --family car -n 100 --intrinsics $INTRINSICS "$@"
}

# compute_rmse_discrepancy KEYPOINTS RECONSTRUCTION: the largest difference between the written rmse
# and that of the camera of vantage-reconstruction(5).
compute_rmse_discrepancy() {
    awk -F, -f "$BATS_TEST_DIRNAME/reprojection.awk" "$@"
}

# shuffle_rows TABLE
shuffle_rows() {
    head -n 1 "$1"
    tail -n +2 "$1" | shuf --random-source="$1"
}

@test "the written camera reproduces rmse, with and without intrinsics" {
    simulate_calibrated_cars --noise 0.003 --hide-random 0.1 -o cars.csv
    for solver in $SOLVERS; do
        $solver -q cars.csv -o calibrated.csv
        assert_true "$(compute_rmse_discrepancy cars.csv calibrated.csv) < 1e-8"
        $solver -q --intrinsics none cars.csv -o uncalibrated.csv
        [[ $(head -n 1 uncalibrated.csv) == id,subtype,status,*,inverse_depth ]]
        assert_true "$(compute_rmse_discrepancy cars.csv uncalibrated.csv) < 1e-8"
    done
}

@test "intrinsics give rotations relative to the real camera's axes" {
    simulate_calibrated_cars --deformation 0 --subtypes 1 --hide-far 0.15 --truth truth.csv -o cars.csv
    for solver in $SOLVERS; do
        for options in '' '--intrinsics none'; do
            $solver -q $options cars.csv | rotmetrics -q --truth truth.csv --align reconstruction | get_cell all median
        done >medians
        assert_true "$(head -n 1 medians) < 0.7 * $(tail -n 1 medians)"
    done
}

@test "intrinsics decide the depth sign of cameras below the object" {
    simulate_calibrated_cars --elevation -35:-5 --noise 0.003 --truth truth.csv -o cars.csv
    for solver in $SOLVERS; do
        $solver -q cars.csv | rotmetrics --truth truth.csv --align reconstruction >summary.csv 2>notes
        run -1 grep reflection notes
        assert_true "$(get_cell all median <summary.csv) < 3"
    done
}

@test "imputed keypoints use the exact camera" {
    simulate_calibrated_cars --deformation 0 --subtypes 1 -o whole.csv
    kp-simulate --hide-random 0.15 whole.csv | nrsfm-em -q --output keypoints -o filled.csv
    assert_true "$(paste -d, whole.csv filled.csv | awk -F, 'NR > 1 { for (i = 12; i <= 35; i++) sum += ($i - $(i + 35)) ^ 2 }
        END { print sqrt(sum / (24 * (NR - 1))) }') < 0.1"
}

@test "--output camera-shapes projects to the keypoints" {
    kp-simulate --family car -n 100 --deformation 0 --subtypes 1 --intrinsics 900,900,320,240 -o pinhole.csv
    nrsfm-em -q --output camera-shapes pinhole.csv -o shapes.csv
    [[ $(head -n 1 shapes.csv) == id,subtype,fx,*,k3,status,left_front_wheel_x,*_z ]]
    assert_near "$(awk -F, '$1 == 7 { print 320 + 900 * $13 / $15 }' shapes.csv)" "$(get_cell 7 left_front_wheel_x <pinhole.csv)" 0.2
    kp-simulate --family car -n 100 --deformation 0 --subtypes 1 -o weak.csv
    nrsfm-pf -q --output camera-shapes weak.csv -o shapes.csv
    assert_near "$(get_cell 7 left_front_wheel_y <shapes.csv)" "$(get_cell 7 left_front_wheel_y <weak.csv)" 0.2
}

@test "every form of --intrinsics gives the result of the columns" {
    simulate_calibrated_cars -o cars.csv
    nrsfm-pf -q cars.csv -o expected.csv
    cut -d, -f1,2,12- cars.csv >plain.csv
    for specification in $INTRINSICS "$CALIBRATIONS"/opencv.{yml,xml,json}; do
        nrsfm-pf -q --intrinsics "$specification" plain.csv | cmp - expected.csv
    done
    nrsfm-pf -q --intrinsics "$CALIBRATIONS/anipose.toml" --camera 'side view' plain.csv | cmp - expected.csv
    nrsfm-pf -q --intrinsics <(sed 's/$/\r/' "$CALIBRATIONS/colmap.txt") --camera 6 plain.csv | cmp - expected.csv
    sed '2,$s/,900,/,5,/' cars.csv | nrsfm-pf -q --intrinsics $INTRINSICS | cmp - expected.csv
}

@test "the column camera selects each row's camera from a calibration" {
    awk -v OFS=, '{ print $0, NR == 1 ? "camera" : (NR - 2) % 5 + 1 }' data/cars.csv >cars.csv
    nrsfm-pf -q --intrinsics "$CALIBRATIONS/colmap.txt" cars.csv -o out.csv
    diff <(sed -n 2,6p out.csv | cut -d, -f3-12) - <<END
1,900,900,320,240,0,0,0,0,0
2,900,880,320,240,0,0,0,0,0
3,900,900,320,240,-0.1,0,0,0,0
4,900,900,320,240,-0.1,0.05,0,0,0
5,900,880,320,240,-0.1,0.05,0.001,0.002,0
END
    assert_fails 1 "cars.csv:2: --intrinsics has no camera '1' among: 01, side view" \
        nrsfm-pf --intrinsics "$CALIBRATIONS/anipose.toml" cars.csv
}

@test "invalid or unsupported intrinsics are refused" {
    assert_fails 2 'expected 4 to 9 numbers' nrsfm-pf --intrinsics 900,900,320 data/cars.csv
    assert_fails 2 'fx and fy positive' nrsfm-pf --intrinsics 0,900,320,240 data/cars.csv
    assert_fails 2 '--camera requires' nrsfm-pf --camera 1 data/cars.csv
    assert_fails 1 'no camera found' nrsfm-pf --intrinsics data/cars.csv data/cars.csv
    assert_fails 1 'select one with --camera' nrsfm-pf --intrinsics "$CALIBRATIONS/colmap.txt" data/cars.csv
    assert_fails 1 "no camera '9'" nrsfm-pf --intrinsics "$CALIBRATIONS/colmap.txt" --camera 9 data/cars.csv
    assert_fails 1 ':20: the fisheye' nrsfm-pf --intrinsics <(sed 's/fisheye = false/fisheye = true/' "$CALIBRATIONS/anipose.toml") data/cars.csv
    assert_fails 1 OPENCV_FISHEYE nrsfm-pf --intrinsics <(echo 1 OPENCV_FISHEYE 640 480 9 9 3 2 0 0 0 0) data/cars.csv
    assert_fails 1 'has 3 parameters; expected 4' nrsfm-pf --intrinsics <(sed '/^2/s/ 880//' "$CALIBRATIONS/colmap.txt") data/cars.csv
    assert_fails 1 'beyond k1' nrsfm-pf --intrinsics <(sed 's/0 0 0$/0.1 0 0/' "$CALIBRATIONS/colmap.txt") data/cars.csv
    assert_fails 1 'no distortion' nrsfm-pf --intrinsics <(head -n 11 "$CALIBRATIONS/opencv.yml") data/cars.csv
    assert_fails 1 'invalid camera matrix' nrsfm-pf --intrinsics <(sed 's/900., 0.,/900., 2.,/' "$CALIBRATIONS/opencv.yml") data/cars.csv
    simulate_calibrated_cars | sed '5s/,880,/,,/' >gap.csv
    assert_fails 1 "gap.csv:5: intrinsics: fy is ''" nrsfm-pf gap.csv
}

@test "a point where the lens model has no inverse is excluded, with a warning" {
    simulate_calibrated_cars | awk -F, -v OFS=, 'NR == 3 { $12 = 5000 } 1' | nrsfm-em -q >out.csv 2>warnings
    grep '1 points lie outside' warnings
    assert_true "$(get_cell 2 rmse <out.csv) > 1000"
}

@test "learning does not depend on the order of interleaved videos" {
    kp-simulate --family car --videos 4 -n 25 --turn 14 --noise 0.005 -o videos.csv
    shuffle_rows videos.csv >shuffled.csv
    for command in nrsfm-em nrsfm-pf 'nrsfm-em --by subtype'; do
        $command -q shuffled.csv -o out.csv
        cmp <(cut -d, -f1 out.csv) <(cut -d, -f1 shuffled.csv)
        $command -q videos.csv | sort | cmp - <(sort out.csv)
    done
}

@test "lifting does not depend on the order of interleaved videos, on threads or on shards" {
    cp "$ROOT/tests/fixtures/shape-model-2.json" walker.json
    kp-simulate --family walker --videos 5 -n 1700 --intrinsics $INTRINSICS --noise 0.005 -o videos.csv
    nrsfm-em -q --model walker.json --threads 1 videos.csv -o expected.csv
    shuffle_rows videos.csv | tee shuffled.csv | nrsfm-em -q --model walker.json --threads 3 -o out.csv
    cmp <(cut -d, -f1 out.csv) <(cut -d, -f1 shuffled.csv)
    cmp <(sort out.csv) <(sort expected.csv)
    awk -F, 'NR == 1 || $2 == 4' videos.csv | nrsfm-em -q --model walker.json | cmp - <(awk -F, 'NR == 1 || $2 == 4' expected.csv)
}

@test "repeated frame numbers get a warning that -q does not hide" {
    kp-simulate --family car --videos 2 -n 40 --turn 9 | cut -d, -f1,4- >videos.csv
    nrsfm-em -q videos.csv 2>warnings >/dev/null
    grep '80 rows share their frame number' warnings
    nrsfm-em -q --order none videos.csv 2>warnings >/dev/null
    [ ! -s warnings ]
}

@test "a model lifts a subset of its keypoints as if the others were hidden" {
    nrsfm-em -q --save-model car.json data/cars.csv >/dev/null
    cut -d, -f1,2,7- data/cars.csv | nrsfm-em -q --model car.json >subset.csv 2>warnings
    grep "lacks 2 of the model's 12 keypoints.*left_front_wheel" warnings
    awk -F, -v OFS=, 'NR > 1 { $3 = $4 = $5 = $6 = "" } 1' data/cars.csv | nrsfm-em -q --model car.json | cmp - subset.csv
    assert_fails 1 'there is no keypoint' nrsfm-em --model car.json <(cut -d, -f1-6 data/cars.csv)
}

@test "kp-simulate's pinhole keypoints are the projections of its ground truth" {
    for camera in "--intrinsics $INTRINSICS" '--focal-length 400:900'; do
        kp-simulate --family chair -n 20 $camera --truth truth.csv --shapes shapes.csv -o chairs.csv
        paste -d, truth.csv shapes.csv >cameras.csv
        assert_true "$(compute_rmse_discrepancy chairs.csv cameras.csv) < 1e-8"
    done
    [[ $(head -n 1 chairs.csv) != *fx* ]]
    assert_fails 2 'below the largest --size' kp-simulate --family car --focal-length 100
    assert_fails 2 'cannot be combined' kp-simulate --family car --focal-length 900 --intrinsics $INTRINSICS
}

@test "kp-simulate --videos numbers its sequences and frames" {
    kp-simulate --family walker --videos 2 -n 3 -o videos.csv
    [ "$(cut -d, -f1-3 videos.csv | xargs)" = 'id,sequence,frame 1,1,0 2,1,1 3,1,2 4,2,0 5,2,1 6,2,2' ]
    cmp <(head -n 4 videos.csv | cut -d, -f1,4-) <(kp-simulate --family walker --sequence -n 3)
    [ "$(sed -n 2p videos.csv | cut -d, -f4-)" != "$(sed -n 5p videos.csv | cut -d, -f4-)" ]
    kp-simulate --family walker --videos 1 -n 2 --shapes shapes.csv >/dev/null
    [ "$(kp-simulate --videos 2 shapes.csv | cut -d, -f1-3 | xargs)" = 'id,sequence,frame 1-1,1,0 2-1,1,1 1-2,2,0 2-2,2,1' ]
}

@test "shape-view draws through the fitted camera" {
    simulate_calibrated_cars --deformation 0 --subtypes 1 -o cars.csv
    nrsfm-em -q cars.csv -o cars.3d.csv
    for options in '' --y-up; do
        shape-view --observed cars.csv --panels images $options cars.3d.csv -o sheet.svg
        [ "$(grep -o 'stroke="#e0002a"' sheet.svg | wc -l)" = 1 ] # the legend's residual alone
    done
    sed '1s/inverse_depth/other/' cars.3d.csv | shape-view --observed cars.csv --panels images -o weak.svg
    assert_true "$(grep -o 'stroke="#e0002a"' weak.svg | wc -l) > 20"
}
