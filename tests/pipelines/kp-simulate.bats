load helpers

@test "the examples in data/ match their generating script" {
    mkdir -p regenerated/data
    (cd regenerated && bash "$ROOT/tests/examples/keypoints.sh")
    # Another machine's sines may round a last digit the other way.
    for file in regenerated/data/*; do
        assert_true "$(diff "$file" "data/${file##*/}" | grep -c '^<') <= 3"
    done
}

@test "the ground truth cameras project the shapes to the keypoints" {
    kp-simulate --family chair -n 5 --uniform --truth t.csv --shapes s.csv -o k.csv
    read -r x y < <(paste -d, t.csv s.csv | awk -F, '$1 == 3 {
        r = atan2(0, -1) / 180; a = -$3 * r; e = ($4 - 90) * r; t = $5 * r
        u = cos(a) * $11 - sin(a) * $12
        v = cos(e) * (sin(a) * $11 + cos(a) * $12) - sin(e) * $13
        printf "%.9f %.9f\n", $6 * (cos(t) * u - sin(t) * v) + $7, -$6 * (sin(t) * u + cos(t) * v) + $8 }')
    assert_near "$(get_cell 3 back_upper_left_x <k.csv)" "$x"
    assert_near "$(get_cell 3 back_upper_left_y <k.csv)" "$y"
}

@test "shapes in the camera's frame have the keypoints as x and y" {
    kp-simulate --family walker --sequence -n 20 --shapes s.csv --frame camera -o k.csv
    kp-convert -q --output keypoints s.csv | cmp - k.csv
}

@test "the output depends on the seed and not on the thread count" {
    options=(--family car -n 20000 --noise 0.01 --hide-far 0.2 --hide-runs 0.1 --swaps 0.1)
    one=$(kp-simulate "${options[@]}" --threads 1 | cksum)
    [ "$one" = "$(kp-simulate "${options[@]}" --threads 2 | cksum)" ]
    [ "$one" != "$(kp-simulate "${options[@]}" --seed 2 | cksum)" ]
}

@test "a shape table gives several views of each shape, with its columns" {
    kp-simulate --views 2 --azimuth 90 --truth t.csv data/cars.shapes.csv >k.csv
    [ "$(wc -l <k.csv)" -eq 601 ]
    [ "$(get_cell 7-2 subtype <k.csv)" = "$(get_cell 7 subtype <data/cars.shapes.csv)" ]
    assert_near "$(get_cell 7-2 azimuth <t.csv)" 90
}

@test "a keypoint table is changed only by the requested corruption" {
    kp-simulate data/cars.csv | cmp - data/cars.csv
    kp-simulate --noise 0.03 data/cars.csv >noisy.csv
    run -1 cmp -s noisy.csv data/cars.csv
    diff <(sed 's/[-0-9.]\+/n/g' noisy.csv) <(sed 's/[-0-9.]\+/n/g' data/cars.csv)
}

@test "invalid options are rejected and leave no file" {
    assert_fails 1 "need 3D shapes" kp-simulate --truth t.csv data/cars.csv
    assert_fails 1 "--swaps needs mirror pairs" kp-simulate --family surface --swaps 0.1
    assert_fails 2 "expected one of car, chair" kp-simulate --family boat
    assert_fails 2 "--family" kp-simulate --family car data/cars.csv
    assert_fails 2 "LOW:HIGH" kp-simulate --family car --azimuth 9:1
    assert_fails 1 "none/k.csv" kp-simulate --family car --truth t.csv -o none/k.csv
    [ ! -e t.csv ]
}
