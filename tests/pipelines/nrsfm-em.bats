# nrsfm-em on photographs of a category, and with saved models.
load helpers

compute_mre() {
    rotmetrics -q --truth "$1" --align reconstruction | get_cell all mre
}

compute_es() {
    shape-eval -q --truth "$1" | get_cell all es
}

# simulate_chairs OPTION...: 400 chairs with ground truth, the same but for the options.
simulate_chairs() {
    kp-simulate -q --family chair -n 400 --noise 0.005 --hide-far 0.15 \
        --truth truth.csv --shapes shapes.csv "$@"
}

# simulate_walkers: 3D shapes in train.csv, and views of other walkers in test.csv with truth.csv.
simulate_walkers() {
    kp-simulate -q --family walker -n 600 --shapes train.csv --frame camera >/dev/null
    kp-simulate -q --family walker -n 200 --seed 1 --noise 0.003 --shapes truth.csv --frame camera -o test.csv
}

# compute_e3d OPTION...: the error against truth.csv, with no choice of the depth sign.
compute_e3d() {
    shape-eval -q --truth truth.csv --frame camera --depth-flip none "$@" | get_cell all e3d
}

# assert_same_results EXPECTED ACTUAL TOLERANCE: every cell of EXPECTED is in ACTUAL, in the same column.
assert_same_results() {
    awk -F, -v tolerance="$3" '
        NR == FNR { expected[FNR] = $0; row_count = FNR; next }
        {
            count = split(expected[FNR], cells)
            for (i = 1; i <= count; i++)
                if (cells[i] ~ /^-?[0-9]/ ? $i !~ /^-?[0-9]/ || ($i - cells[i]) ^ 2 > tolerance ^ 2 * (1 + $i ^ 2) : $i != cells[i]) {
                    print "line " FNR ", column " i ": " $i ", expected " cells[i]
                    failed = 1
                }
        }
        END { exit failed || FNR != row_count || NR != 2 * row_count }' "$1" "$2"
}

@test "cars are posed, and the default beats both published methods" {
    default_error=$(nrsfm-em -q data/cars.csv | compute_mre data/cars.truth.csv)
    assert_true "$default_error < 0.05"
    for symmetry in hard none; do
        paper_error=$(nrsfm-em -q --preset paper --symmetry $symmetry data/cars.csv | compute_mre data/cars.truth.csv)
        assert_true "$default_error < $paper_error"
        assert_true "$paper_error < 0.4"
    done
}

@test "--lambda ties the published bases to their mirror image" {
    for lambda in 0 1e9; do
        nrsfm-em -q --preset paper --lambda $lambda data/cars.csv >$lambda.csv
    done
    assert_near "$(get_cell 1 left_front_wheel_z <1e9.csv)" "$(get_cell 1 right_front_wheel_z <1e9.csv)"
    run assert_near "$(get_cell 1 left_front_wheel_z <0.csv)" "$(get_cell 1 right_front_wheel_z <0.csv)"
    [ "$status" -eq 1 ]
    assert_fails 2 'requires --preset paper' nrsfm-em --lambda 2 data/cars.csv
}

@test "hidden points set the depth sign, and a note reports an undetermined sign" {
    nrsfm-em data/cars.csv >cars.csv 2>notes
    assert_true "$(get_cell 1 left_front_wheel_x <cars.csv) < 0"
    assert_true "$(get_cell 1 left_front_wheel_y <cars.csv) < $(get_cell 1 left_back_wheel_y <cars.csv)"
    assert_true "$(get_cell 1 left_front_wheel_z <cars.csv) < $(get_cell 1 upper_left_windshield_z <cars.csv)"
    run -1 grep 'depth sign' notes
    kp-simulate -q --family car --noise 0.005 | nrsfm-em 2>&1 >/dev/null | grep 'depth sign'
}

@test "a symmetric category gets the result of --symmetry hard" {
    for family in car chair aeroplane; do
        kp-simulate -q --family $family --noise 0.005 --hide-far 0.2 -o views.csv
        cmp <(nrsfm-em -q views.csv) <(nrsfm-em -q --symmetry hard views.csv)
    done
}

@test "--bases is obeyed, and 0 is one rigid shape" {
    nrsfm-em --bases 2 data/cars.csv 2>&1 >/dev/null | grep 'with 2 deformation bases'
    [ "$(nrsfm-em -q --bases 0 data/cars.csv | cut -d, -f13- | sed 1d | sort -u | wc -l)" -eq 1 ]
}

@test "outliers and swapped sides increase the error by under 25%" {
    simulate_chairs | nrsfm-em -q >clean.csv
    for corruption in --outliers --swaps; do
        simulate_chairs $corruption 0.05 | nrsfm-em -q >corrupted.csv
        assert_true "$(compute_mre truth.csv <corrupted.csv) < 1.25 * $(compute_mre truth.csv <clean.csv)"
        assert_true "$(compute_es shapes.csv <corrupted.csv) < 1.25 * $(compute_es shapes.csv <clean.csv)"
    done
}

@test "a low score downweights a point" {
    simulate_chairs -o views.csv
    awk -F, -v OFS=, 'NR > 1 && NR % 2 && $3 != "" { $3 += 15 } 1' views.csv >moved.csv
    awk -F, -v OFS=, 'NR == 1 { name = $3; sub(/_x$/, "_score", name) }
        { print $0, NR == 1 ? name : NR % 2 ? 0.001 : 1 }' moved.csv >scored.csv
    assert_true "$(nrsfm-em -q scored.csv | compute_es shapes.csv) < 0.9 * $(nrsfm-em -q moved.csv | compute_es shapes.csv)"
}

@test "outliers with low scores have little effect" {
    simulate_chairs -o clean.csv
    kp-simulate -q --outliers 0.25 clean.csv -o outliers.csv
    paste -d, clean.csv outliers.csv | awk -F, '{
        n = NF / 2; row = $1
        for (i = 3; i < n; i += 2) {
            score = $i == $(n + i) ? 0.9 : 0.2
            if (NR == 1) score = substr($i, 1, length($i) - 1) "score"
            row = row "," $(n + i) "," $(n + i + 1) "," score
        }
        print row }' >scored.csv
    nrsfm-em -q scored.csv >out.csv
    assert_true "$(compute_mre truth.csv <out.csv) < 2.5 * $(nrsfm-em -q clean.csv | compute_mre truth.csv)"
    assert_true "$(compute_mre truth.csv <out.csv) < 0.5 * $(nrsfm-em -q outliers.csv | compute_mre truth.csv)"
}

@test "the bytes do not depend on the threads" {
    kp-simulate -q --family car -n 2500 --noise 0.01 --hide-far 0.4 --outliers 0.01 -o many.csv
    cmp <(nrsfm-em -q --threads 1 many.csv) <(nrsfm-em -q --threads 3 many.csv)
    cmp <(nrsfm-em -q --threads 1 --preset paper data/cars.csv) \
        <(nrsfm-em -q --threads 3 --preset paper data/cars.csv)
}

@test "the order of the columns does not matter" {
    reversed=$(head -1 data/cars.csv | tr , '\n' | sed -n 's/_x$//p' | tac | paste -sd,)
    nrsfm-em -q data/cars.csv >plain.csv
    nrsfm-em -q --keypoints "$reversed" data/cars.csv >reversed.csv
    assert_near "$(rotmetrics -q --truth plain.csv --align world reversed.csv | get_cell all max)" 0 1e-4
    for column in qx scale left_front_wheel_y; do
        assert_near "$(get_cell 7 $column <plain.csv)" "$(get_cell 7 $column <reversed.csv)" 1e-5
    done
}

@test "degenerate input is rejected with its cause" {
    assert_fails 1 'too few rows' nrsfm-em <(head -3 data/cars.csv)
    assert_fails 1 'too few keypoints' nrsfm-em --keypoints left_front_wheel,right_front_wheel data/cars.csv
    awk -F, -v OFS=, 'NR > 1 { for (i = 3; i < NF; i += 2) if ($i != "") $(i + 1) = 2 * $i } 1' data/cars.csv >line.csv
    assert_fails 1 collinear nrsfm-em line.csv
    sed '1s/$/,aerial_x,aerial_y/; 2,$s/$/,,/' data/cars.csv >unseen.csv
    assert_fails 1 'keypoint aerial' nrsfm-em unseen.csv
}

@test "a saved model lifts unseen rows about as well as those it was learnt from" {
    simulate_chairs | nrsfm-em -q --save-model chair.json >learnt.csv
    learnt=$(compute_mre truth.csv <learnt.csv)
    simulate_chairs --seed 1 | nrsfm-em -q --model chair.json >unseen.csv
    assert_true "$(compute_mre truth.csv <unseen.csv) < 1.1 * $learnt"
    simulate_chairs | nrsfm-em -q --model chair.json >again.csv
    assert_near "$(get_cell 5 qz <again.csv)" "$(get_cell 5 qz <learnt.csv)" 0.01
}

@test "a lifted row does not depend on its neighbours" {
    nrsfm-em -q --save-model car.json data/cars.csv >/dev/null
    kp-simulate -q --outliers 0.03 --hide-random 0.2 data/cars.csv -o new.csv
    cmp <(nrsfm-em -q --model car.json new.csv | sed -n '1p; 0~7p') \
        <(sed -n '1p; 0~7p' new.csv | nrsfm-em -q --model car.json)
}

@test "a stream without ids is numbered in order on any number of threads" {
    nrsfm-em -q --save-model car.json data/cars.csv >/dev/null
    kp-simulate -q --family car -n 4000 -o new.csv
    cmp <(nrsfm-em -q --model car.json --threads 1 new.csv) \
        <(cut -d, -f2- new.csv | nrsfm-em -q --model car.json --threads 3)
}

@test "a short shard hides its one (0, 0), as the whole table does" {
    nrsfm-em -q --save-model car.json data/cars.csv >/dev/null
    awk -F, -v OFS=, 'NR % 50 == 2 { $3 = $4 = 0 } 1' data/cars.csv >marked.csv
    cmp <(nrsfm-em -q --model car.json marked.csv | sed -n 1,5p) \
        <(head -n 5 marked.csv | nrsfm-em -q --model car.json)
}

@test "models saved under --by find their rows, and name a group that they lack" {
    grep -v ',van,' data/cars.csv >some.csv
    nrsfm-em -q --by subtype --save-model kinds.json some.csv >learnt.csv
    nrsfm-em -q --model kinds.json some.csv >again.csv
    assert_near "$(get_cell 1 qz <again.csv)" "$(get_cell 1 qz <learnt.csv)" 0.02
    assert_fails 1 "no model was saved for subtype 'van'" nrsfm-em --model kinds.json data/cars.csv
}

@test "90% of errors are under 1.5 rotation_sd, for categories that deform" {
    for family in car chair aeroplane; do
        kp-simulate -q --family $family -n 1000 --noise 0.015 --hide-far 0.2 --truth truth.csv -o observed.csv
        covered=$(nrsfm-em -q observed.csv | rotmetrics -q --truth truth.csv --align reconstruction --per-row |
            awk -F, -f "$ROOT/tests/bench/coverage.awk")
        assert_near "$covered" 90 5
    done
}

@test "a model learnt from 3D shapes lifts other walkers, also from a subset of the keypoints" {
    simulate_walkers
    nrsfm-em --save-model walker.json train.csv >out.csv 2>notes
    [ ! -s out.csv ]
    grep 'no rows are written' notes
    grep '11 mirror pairs' notes
    grep -q '"mirror"' walker.json
    assert_true "$(nrsfm-em -q --model walker.json test.csv | compute_e3d) < 0.07"
    cut -d, -f1,12-35 test.csv | nrsfm-em -q --model walker.json >subset.csv
    assert_true "$(compute_e3d subset.csv) < 0.12"
    nrsfm-em -q --save-model serial.json --threads 1 -o /dev/null train.csv
    cmp walker.json serial.json
    nrsfm-em -q --save-model unpaired.json --symmetry none train.csv
    run -1 grep '"mirror"' unpaired.json
}

@test "a model of more than 40 keypoints is saved with its combinations, and lifts all of them" {
    kp-simulate -q --family surface --points 64 -n 400 --shapes train.csv --frame camera >/dev/null
    kp-simulate -q --shapes truth.csv --frame camera --seed 1 --azimuth -30:30 train.csv -o test.csv
    nrsfm-em -q --save-model surface.json train.csv
    grep -q '"combinations"' surface.json
    assert_true "$(nrsfm-em -q --model surface.json test.csv | compute_es truth.csv) < 0.1"
}

@test "learning from 3D shapes obeys --by and --keypoints" {
    simulate_walkers
    keypoints=left_shoulder,right_shoulder,left_hip,right_hip,left_knee,right_knee,left_ankle,right_ankle
    awk '{ print $0 "," (NR == 1 ? "kind" : NR < 5 ? "rare" : NR % 2 ? "odd" : "even") }' train.csv >kinds.csv
    nrsfm-em -q --save-model kinds.json --by kind --keypoints $keypoints kinds.csv 2>warnings
    grep "kind 'rare' has no model: .* 10 complete rows" warnings
    grep -E ',(kind|even)$' kinds.csv | nrsfm-em -q --save-model even.json --keypoints $keypoints
    sed '1s/$/,kind/; 2,$s/$/,even/' test.csv >even.csv
    nrsfm-em -q --model kinds.json even.csv >out.csv
    nrsfm-em -q --model even.json even.csv | cmp - out.csv
    [ "$(head -n 1 out.csv | grep -o '_z' | wc -l)" -eq 8 ]
    assert_true "$(compute_e3d --keypoints $keypoints out.csv) < 0.15"
}

@test "learning from 3D shapes skips rows with an empty point or one at (0, 0, 0)" {
    simulate_walkers
    awk 'NR % 10 != 0' train.csv | nrsfm-em -q --save-model expected.json
    for value in '' 0; do
        awk -F, -v OFS=, -v value="$value" 'NR % 10 == 0 { $5 = $6 = $7 = value } 1' train.csv |
            nrsfm-em --save-model actual.json 2>notes
        cmp expected.json actual.json
        grep '60 of 600 rows have a hidden point' notes
    done
}

@test "learning from 3D shapes refuses options for 2D input, constant z and too few rows" {
    for option in '-o out.csv' '--output keypoints' '--bases 2' '--symmetry hard' '--preset paper' '--intrinsics 9,9,0,0'; do
        read -ra arguments <<<"$option"
        assert_fails 2 'kp-convert --output keypoints' nrsfm-em --save-model model.json "${arguments[@]}" data/walker.shapes.csv
    done
    awk -F, -v OFS=, 'NR > 1 { for (i = 4; i <= NF; i += 3) $i = 0 } 1' data/walker.shapes.csv >flat.csv
    assert_fails 1 'z is constant' nrsfm-em --save-model model.json flat.csv
    awk -F, -v OFS=, 'NR > 1 { $2 = "" } 1' data/walker.shapes.csv >unseen.csv
    assert_fails 1 'keypoint nose is hidden in every row' nrsfm-em --save-model model.json unseen.csv
    assert_fails 1 '10 complete rows' nrsfm-em --save-model model.json <(head -n 6 data/walker.shapes.csv)
    [ ! -e model.json ]
}

@test "without --save-model z is ignored, as it is after kp-convert --output keypoints" {
    kp-simulate -q --family car -n 100 --shapes shapes.csv --frame camera >/dev/null
    nrsfm-em -q shapes.csv >expected.csv
    kp-convert -q --output keypoints shapes.csv | nrsfm-em -q --save-model car.json | cmp - expected.csv
}

@test "a model without an articulated part writes rows of videos before its input ends" {
    kp-simulate -q --family car --videos 4 -n 5000 -o videos.csv
    # The input stays open until the first rows arrive, or for 20 seconds.
    : >out.csv
    {
        cat videos.csv
        timeout 20 sh -c 'until [ "$(wc -l <out.csv)" -gt 1 ]; do sleep 0.05; done'
    } | nrsfm-em -q --threads 1 --model "$ROOT/tests/fixtures/shape-model-1.json" >>out.csv
    [ "$(wc -l <out.csv)" -eq 20001 ]
}

@test "a model of version 1 gives the results of release 0.1.0" {
    fixture=$ROOT/tests/fixtures/shape-model-1
    nrsfm-em -q --model "$fixture.json" "$fixture.csv" >out.csv
    assert_same_results "$fixture.expected.csv" out.csv 1e-6
}

@test "a model of version 2 gives its recorded results" {
    fixture=$ROOT/tests/fixtures/shape-model-2
    nrsfm-em -q --model "$fixture.json" "$fixture.csv" >out.csv
    assert_same_results "$fixture.expected.csv" out.csv 0.01
}

@test "a damaged member of an articulated model is rejected by name" {
    fixture=$ROOT/tests/fixtures/shape-model-2
    # assert_rejected KEY SED_SCRIPT: the script edits only the articulated part.
    assert_rejected() {
        sed "/\"articulated\"/,\$ { $2; }" "$fixture.json" >damaged.json
        assert_fails 1 "model 1 is damaged: \"$1\"" nrsfm-em --model damaged.json "$fixture.csv"
    }
    for key in landmarks axes noise visible_fractions ring_probabilities roll_concentration up_mean \
        up_variance inverse_depth bones components; do
        assert_rejected $key "s/\"$key\"/\"other\"/"
        assert_rejected $key "s/\"$key\":/& \"text\", \"other\":/"
    done
    for key in landmarks mirror axes noise visible_fractions ring_probabilities up_mean up_variance; do
        assert_rejected $key "/\"$key\"/s/\[/[0,/"
        assert_rejected $key "/\"$key\"/s/\[[^,]*/[1e9/"
    done
    assert_rejected landmarks '/"landmarks"/s/0,1/1,0/'
    assert_rejected landmarks '/"landmarks"/s/0,/0.5,/'
    assert_rejected combinations '/"landmarks"/s/,6,7//; /"mirror"/d; /"noise"\|"visible_fractions"/s/\[[^,]*,[^,]*,/[/'
    assert_rejected mirror '/"mirror"/s/1,0/2,0/'
    assert_rejected ring_probabilities '/"ring_probabilities"/s/\[.*\]/[0,0,0,0,0,0,0,0]/'
    assert_rejected bones '/"ends"/s/\[.*\]/[1,1]/'
    assert_rejected bones '/"ends"/s/\[.*\]/[1,8]/'
    assert_rejected bones 's/"length":\s*/&-/'
    assert_rejected bones 's/"variance":\s*/&-/'
    assert_rejected components 's/"weight":\s*/&-/'
    assert_rejected components '/"mean"/s/\[/[0,/'
    assert_rejected components '/"covariance"/s/\[/[-/'
}

@test "an invalid, newer or corrupt model is rejected" {
    model=$ROOT/tests/fixtures/shape-model-1.json
    assert_fails 1 'not a shape model' nrsfm-em --model <(echo '{}') data/cars.csv
    assert_fails 1 'version 3' nrsfm-em --model <(sed '/"version"/s/1/3/' "$model") data/cars.csv
    assert_fails 1 '"noise" is missing' nrsfm-em --model <(sed '/"noise"/d' "$model") data/cars.csv
    assert_fails 1 left_front_wheel nrsfm-em --model "$model" data/walker.csv
    assert_fails 2 '--model cannot be combined' nrsfm-em --model "$model" --bases 3 data/cars.csv
}

@test "public data: Pascal3D+ cars and real chairs" {
    require_public_data
    cars=$PUBLIC_DATA/pascal3d/car chairs=$PUBLIC_DATA/chairs/chairs
    assert_true "$(nrsfm-em -q "$cars.csv" | compute_mre "$cars.truth.csv") < 0.14"
    assert_true "$(nrsfm-em -q "$chairs.csv" | compute_es "$chairs.shapes.csv") < 0.165"
}

@test "public data: EM-PPCA recovers the shark, whose outline changes size" {
    require_public_data
    shark=$PUBLIC_DATA/mocap/shark
    nrsfm-em -q --preset paper "$shark.csv" >shark.csv
    assert_true "$(shape-eval -q --truth "$shark.shapes.csv" --frame camera shark.csv | get_cell all e3d) < 0.1"
}
