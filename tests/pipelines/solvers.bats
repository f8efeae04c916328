# What the two solvers do alike: columns, statuses, pairs, groups and filled-in keypoints.
load helpers

SOLVERS='nrsfm-em nrsfm-pf'

# simulate_categories ROWS: cars, ROWS chairs, and a column that identifies the category.
simulate_categories() {
    kp-simulate -q --family car -n 60 --noise 0.005 -o car.csv
    kp-simulate -q --family chair -n "$1" --noise 0.005 -o chair.csv
    echo id,category,keypoint,x,y
    for kind in car chair; do
        awk -F, -v kind=$kind '
            NR == 1 { split($0, names); next }
            { for (i = 2; i <= NF; i++) if (names[i] ~ /_x$/)
                print kind $1 "," kind "," substr(names[i], 1, length(names[i]) - 2) "," $i "," $(i + 1) }
            ' $kind.csv
    done
}

# add_scores FULL [FIRST LAST] <TABLE: adds scores of up to FULL. Lines FIRST to LAST become a
# detector's guesses at an absent object.
add_scores() {
    awk -F, -v OFS=, -v full="$1" -v first="${2:-0}" -v last="${3:-0}" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ /_x$/) x[++n] = i }
        { absent = NR >= first && NR <= last; scores = ""
          for (p = 1; p <= n; p++) {
              name = $x[p]; sub(/_x$/, "_score", name)
              scores = scores "," (NR == 1 ? name : full * (4 + (NR + p) % 5) / (absent ? 512 : 8))
              if (absent) { $x[p] = NR * p * p * 37 % 640; $(x[p] + 1) = NR * NR * p * 91 % 480 } }
          print $0 scores }'
}

@test "every row comes out in order, with its status and its own columns" {
    kp-simulate -q --family car -n 80 --noise 0.005 -o cars.csv
    cat >>cars.csv <<END
five,van,1,2,50,3,4,40,60,45,30,80,,,,,,,,,,,,,,
two,van,1,2,50,3,,,,,,,,,,,,,,,,,,,,
line,van,1,1,2,2,3,3,4,4,,,,,,,,,,,,,,,,
END
    for solver in $SOLVERS; do
        $solver cars.csv >out.csv 2>notes
        [[ $(head -1 out.csv) == id,subtype,status,qw,qx,qy,qz,scale,tx,ty,rmse,rotation_sd,*_x,*_z,inverse_depth ]]
        cmp <(cut -d, -f1,2 cars.csv) <(cut -d, -f1,2 out.csv)
        [ "$(get_cell five status <out.csv)" = sparse ]
        assert_true "$(get_cell five scale <out.csv) > 0"
        grep -Ex 'two,van,too-few,+' out.csv
        grep -Ex 'line,van,degenerate,+' out.csv
        grep '12 keypoints.* 6 mirror pairs' notes
        grep '80 ok, 1 sparse, 1 too-few, 1 degenerate' notes
        [ -z "$($solver -q cars.csv 2>&1 >/dev/null)" ]
    done
}

@test "--output keypoints keeps visible points and imputes hidden ones accurately" {
    kp-simulate -q --family car -n 150 -o whole.csv
    kp-simulate -q --hide-random 0.15 whole.csv -o holes.csv
    for solver in $SOLVERS; do
        $solver -q --output keypoints holes.csv >filled.csv
        cmp <(head -1 whole.csv) <(head -1 filled.csv)
        rmse=$(paste -d, whole.csv holes.csv filled.csv | awk -F, '
            NR > 1 { n = NF / 3; for (i = 3; i <= n; i++) {
                if ($(2 * n + i) == "" || ($(n + i) != "" && $(n + i) != $(2 * n + i))) exit 1
                if ($(n + i) == "") { sum += ($i - $(2 * n + i)) ^ 2; count++ } } }
            END { print sqrt(sum / count) }')
        assert_true "$rmse < 4"
    done
}

@test "--by gives each group its own points and the result that it has alone" {
    simulate_categories 60 >both.csv
    for solver in $SOLVERS; do
        $solver --by category both.csv >out.csv 2>notes
        grep 'car: 12 keypoints' notes
        grep 'chair: 10 keypoints' notes
        [ "$(get_cell chair9 scale <out.csv)" = "$($solver -q chair.csv | get_cell 9 scale)" ]
        [ "$(get_cell car9 qx <out.csv)" = "$($solver -q car.csv | get_cell 9 qx)" ]
        [ -z "$(get_cell chair9 left_front_wheel_z <out.csv)" ]
        assert_fails 1 "no column 'kind'" "$solver" --by kind both.csv
    done
    run nrsfm-pf -q both.csv
    [[ $output == *'--by category gives each its own'* ]]
}

@test "a group that cannot be solved is named, and the others are still written" {
    simulate_categories 2 >both.csv
    for solver in $SOLVERS; do
        $solver -q --by category both.csv >out.csv 2>notes
        grep "warning: category 'chair' has no model.*too few rows" notes
        [ "$(get_cell chair1 status <out.csv)" = degenerate ]
        [ "$(get_cell car1 status <out.csv)" = ok ]
        assert_fails 1 'no group' "$solver" --by id chair.csv
    done
}

@test "pairs come from --pairs, and a name with no partner is rejected" {
    sed '1s/left_/a_/g; 1s/right_/b_/g' data/cars.csv >plain.csv
    pairs=$(head -1 plain.csv | tr , '\n' | sed -n 's/\(.*\)a_\(.*\)_x$/\1a_\2:\1b_\2/p' | paste -sd,)
    sed '1s/right_front_wheel/spare/g' data/cars.csv >unpaired.csv
    for solver in $SOLVERS; do
        cmp <($solver -q --pairs "$pairs" plain.csv | sed 1d) <($solver -q data/cars.csv | sed 1d)
        assert_fails 1 'needs mirror pairs' "$solver" --symmetry hard plain.csv
        assert_fails 1 left_front_wheel "$solver" unpaired.csv
        assert_fails 2 'cannot be combined with --symmetry none' "$solver" --pairs "$pairs" --symmetry none plain.csv
    done
    nrsfm-pf -q --symmetry none unpaired.csv >/dev/null
}

@test "a flat object, or one seen from one direction, is rejected" {
    for hidden in 0 0.15; do
        kp-simulate -q --family car -n 100 --deformation 0 --subtypes 1 --noise 0.005 --azimuth 30:30 \
            --elevation 10:10 --theta -180:180 --hide-random $hidden -o rolling.csv
        kp-simulate -q --family car -n 100 --deformation 0 --subtypes 1 --noise 0.005 --azimuth 30:30 \
            --elevation 10:10 --theta 0:0 --hide-random $hidden -o still.csv
        awk -F, -v OFS=, 'NR == 1 { split($0, names) }
            NR == 2 { for (i = 1; i <= NF; i++) if (names[i] ~ /_z$/) $i = 0 }
            NR <= 2' data/cars.shapes.csv |
            kp-simulate -q --views 100 --uniform --noise 0.005 --hide-random $hidden -o flat.csv
        for solver in $SOLVERS; do
            for input in rolling.csv still.csv flat.csv; do
                assert_fails 1 'depth is undetermined' "$solver" $input
            done
        done
    done
}

@test "a failed run leaves an earlier output as it was" {
    echo earlier >out.csv
    for solver in $SOLVERS; do
        assert_fails 1 'too few rows' "$solver" -o out.csv <(head -3 data/cars.csv)
        [ "$(cat out.csv)" = earlier ]
    done
}

@test "the scale of the scores does not matter" {
    for solver in $SOLVERS; do
        for table in cars walker; do
            add_scores 1 <data/$table.csv | $solver -q >expected.csv
            for full in 100 0.0625; do
                add_scores $full <data/$table.csv | $solver -q | cmp - expected.csv
            done
        done
    done
}

@test "a saved model keeps the scale of its scores, and takes rows without any" {
    for full in 1 100; do
        add_scores $full <data/cars.csv >cars.csv
        nrsfm-em -q --save-model car.json -o /dev/null cars.csv
        nrsfm-em -q --model car.json cars.csv >scored$full.csv
        nrsfm-em -q --model car.json data/cars.csv >plain$full.csv
    done
    cmp scored1.csv scored100.csv
    cmp plain1.csv plain100.csv
}

@test "frames with low scores are sparse, and do not affect the others" {
    for solver in $SOLVERS; do
        add_scores 1 41 55 <data/walker.csv | $solver -q >out.csv
        [ "$(sed -n 41,55p out.csv | grep -c ',sparse,')" -eq 15 ]
        [ "$(grep -c ',ok,' out.csv)" -eq 165 ]
        cmp <(sed 41,55d out.csv) <(add_scores 1 <data/walker.csv | sed 41,55d | $solver -q)
    done
}

@test "two views are rejected however often they are given, and too many bases give a warning" {
    (head -n 3 data/cars.csv && sed -n '2p; 2p; 3p' data/cars.csv) >two.csv
    for solver in $SOLVERS; do
        assert_fails 1 'count of distinct views' "$solver" two.csv
        assert_fails 1 'a header and nothing else' "$solver" --by subtype <(head -n 1 two.csv)
    done
    head -n 21 data/cars.csv | nrsfm-em --bases 12 2>&1 >/dev/null | grep 'can fit the noise'
}

@test "four points need --min-visible 4, and must not lie in a plane" {
    kp-simulate -q --family car --noise 0.003 -o cars.csv
    wheels=left_front_wheel,right_front_wheel,left_back_wheel
    for solver in $SOLVERS; do
        assert_fails 1 'give --min-visible 4' "$solver" --keypoints $wheels,right_back_wheel cars.csv
        assert_fails 1 'depth is undetermined' "$solver" --keypoints $wheels,right_back_wheel --min-visible 4 cars.csv
        $solver -q --keypoints $wheels,upper_left_windshield --symmetry none --min-visible 4 cars.csv >out.csv
        [ "$(get_cell 1 status <out.csv)" = ok ]
    done
}

@test "keypoints that no rows link are not fitted as one shape" {
    simulate_categories 60 | cut -d, -f1,3- >mixed.csv
    for solver in $SOLVERS; do
        assert_fails 1 'no rows link keypoint left_front_wheel to' "$solver" mixed.csv
    done
}

@test "interleaved rows from four cameras are posed accurately" {
    for camera in 0 1 2 3; do
        kp-simulate -q --family car -n 2048 --seed $camera --noise 0.005 --hide-far 0.25 \
            --azimuth $((90 * camera + 30)) --elevation 20 --theta 0 --truth truth$camera -o observed$camera
        sed -i "2,\$s/^/$camera-/" truth$camera observed$camera
    done
    for kind in observed truth; do paste -d '\n' $kind[0-3] | sed 2,4d >$kind.csv; done
    nrsfm-em -q observed.csv | rotmetrics -q --truth truth.csv --align reconstruction >scores
    assert_true "$(get_cell all mean <scores) < 3"
}
