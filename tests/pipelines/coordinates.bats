# Normalised coordinates, points clamped to the border, and shifted placeholders.
load helpers

# map_points PROGRAM <TABLE: runs awk's PROGRAM on x and y of each point of data/cars.csv's layout.
map_points() {
    awk -F, -v OFS=, 'NR > 1 { for (i = 3; i < NF; i += 2) {
        x = $i; y = $(i + 1); '"$1"'; $i = x; $(i + 1) = y } } 1'
}

setup_file() {
    nrsfm-em -q --bases 1 --save-model "$BATS_FILE_TMPDIR/model.json" "$ROOT/data/cars.csv" >/dev/null
}

lift_rows() {
    nrsfm-em --model "$BATS_FILE_TMPDIR/model.json" "$@"
}

@test "normalised coordinates are refused until --image-size gives pixels" {
    map_points 'if (x != "") { x = sprintf("%.17g", x / 1024); y = sprintf("%.17g", y / 512) }' <data/cars.csv >unit.csv
    assert_fails 1 "unit.csv: x and y lie in [0, 1]" nrsfm-em unit.csv
    assert_fails 1 "--image-size 1x1" nrsfm-pf unit.csv
    assert_fails 1 "--image-size WxH" lift_rows unit.csv
    assert_fails 0 "--image-size WxH" kp-convert unit.csv
    kp-convert --image-size 1024x512 unit.csv | cmp - <(kp-convert data/cars.csv)
    kp-convert --image-size 1024x512 data/cars.csv | cmp - <(kp-convert data/cars.csv)
    lift_rows --image-size 1024x512 unit.csv | cmp - <(lift_rows data/cars.csv)
    lift_rows --image-size 1x1 unit.csv >/dev/null
    map_points 'if (x != "") { x = (x - 320) / 1000; y = (y - 240) / 1000 }' <data/cars.csv | lift_rows >/dev/null
}

@test "--image-size scales z as x, and leaves placeholders" {
    printf 'a_x,a_y,a_z\n0.5,0.25,-0.5\n' | kp-convert --image-size 200x100 | grep -qx 1,100,25,-100
    printf 'a_x,a_y,b_x,b_y\n0.5,0.25,-1,-1\n' | kp-convert --image-size 200x100 | grep -qx 1,100,25,-1,-1
}

@test "points clamped to the border reach the solver as hidden" {
    map_points 'if (x != "" && x > 500) x = 500' <data/cars.csv >clamped.csv
    map_points 'if (x != "" && x >= 500) x = y = ""' <data/cars.csv >hidden.csv
    assert_fails 0 "clamped to the image border" lift_rows clamped.csv
    lift_rows clamped.csv | cmp - <(lift_rows hidden.csv)
    run ! cmp -s <(lift_rows --placeholders keep clamped.csv) <(lift_rows hidden.csv)
    map_points 'if (x != "" && x > 576) x = 576' <data/cars.csv >few.csv
    assert_fails 0 "border are hidden: 2;" lift_rows --image-size 577x480 few.csv
}

@test "a pixel grid, duplicated rows and rows shifted to their boxes have no border" {
    map_points 'if (x != "") { x = int(x / 8); y = int(y / 8) }' <data/cars.csv >grid.csv
    awk '{ for (i = 0; i < (NR > 1 ? 6 : 1); i++) print }' data/cars.csv >repeated.csv
    map_points 'if (i == 3) { low = 1e9; for (j = 3; j < NF; j += 2) if ($j != "" && $j < low) low = $j }
        if (x != "") x -= low' <data/cars.csv >boxed.csv
    for table in grid repeated boxed; do
        lift_rows $table.csv 2>messages.txt >/dev/null
        run ! grep -q border messages.txt
    done
}

@test "placeholders that were shifted with their rows are hidden" {
    map_points 'if (x != "") { x -= NR; y += 2 * NR }' <data/cars.csv >expected.csv
    map_points 'x -= NR; y += 2 * NR' <data/cars.csv >shifted.csv
    assert_fails 0 "shifted placeholder" kp-convert --placeholders hide shifted.csv
    kp-convert --placeholders hide shifted.csv | cmp - <(kp-convert expected.csv)
    kp-convert --placeholders hide expected.csv | cmp - <(kp-convert expected.csv)
}

@test "an output extension that is not written is refused, unless --format is given" {
    for name in pose.trc pose.c3d pose.bvh.gz; do
        assert_fails 2 "name it .csv, .tsv, .json" kp-convert data/cars.csv -o $name
        [ ! -e $name ]
    done
    for name in pose pose.txt pose.001 tmp.AbCdEfGhIj v1.x/pose; do
        mkdir -p v1.x
        kp-convert data/cars.csv -o $name
    done
    kp-convert --format csv data/cars.csv -o pose.keys
}
