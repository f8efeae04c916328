load helpers

FEATURES=data/features

# train_head SET OPTION...: a small head, in head.npz. SET is "" or "normals-".
train_head() {
    sphfit --features "$FEATURES/$1train.npz" --save-model head.npz --hidden 200 --epochs 30 "${@:2}" \
        "$FEATURES/$1train.csv"
}

predict() {
    sphfit --features "$FEATURES/$1test.npz" --model head.npz "${@:2}"
}

@test "each map learns viewpoints, and predicts them without the ground truth" {
    for map in flat exp direct 6d svd; do
        train_head "" --map $map
        cut -d, -f1,2 $FEATURES/test.csv | predict "" >predicted.csv
        assert_true "$(viewpoint-eval --truth $FEATURES/test.csv predicted.csv | get_cell mean median) < 12"
    done
    predict "" $FEATURES/test.csv | cmp - predicted.csv
}

@test "the paper preset learns viewpoints" {
    train_head "" --preset paper --epochs 100
    assert_true "$(predict "" $FEATURES/test.csv | viewpoint-eval --truth $FEATURES/test.csv | get_cell mean median) < 16"
}

@test "the paper preset has the published maps, layer sizes and schedule" {
    options=(--features "$FEATURES/train.npz" --preset paper --epochs 3 --save-model head.npz "$FEATURES/train.csv")
    sphfit "${options[@]}" --log log.csv
    [ "$(cut -d, -f2 log.csv | uniq | xargs)" = "map sqrt-softmax" ]
    [ "$(awk -F, 'NR > 1 { print $6 * 1e5 }' log.csv | xargs)" = "100 10 1" ]
    grep -aq "'shape': (3, 24, 1024)" head.npz
    sphfit "${options[@]}" --map direct
    grep -aq "'shape': (3, 24, 334)" head.npz
    sphfit "${options[@]}" --sphere S3 --map flat
    grep -aq "'shape': (1, 24, 996)" head.npz
    sphfit "${options[@]}" --sphere S3
    grep -aq "'shape': (1, 24, 1992)" head.npz
}

@test "the paper preset clamps normals that face away, unless --grazing is given" {
    sed '2s/,[^,]*$/,0.9/' $FEATURES/normals-train.csv >away.csv
    options=(--features "$FEATURES/normals-train.npz" --preset paper --epochs 1 --save-model head.npz away.csv)
    run -0 sphfit "${options[@]}"
    [[ $output == *"1 grazing normal"* ]]
    assert_fails 1 "away.csv:2: this normal faces" sphfit "${options[@]}" --grazing 15
    assert_fails 2 "require whole rotations" sphfit "${options[@]}" --map svd
}

@test "rotation_sd covers the errors of new rows" {
    for map in svd exp; do
        train_head "" --map $map --hidden 512
        predict "" $FEATURES/test.csv >predicted.csv
        rotmetrics --truth $FEATURES/test.csv --per-row predicted.csv >errors.csv
        coverage=$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
            { covered += $column["error"] < 1.5 * $column["rotation_sd"] } END { print covered / (NR - 1) }' errors.csv)
        assert_near "$coverage" 0.895 0.075
    done
    train_head "" --epochs 1 --calibration 0
    [ "$(predict "" predicted.csv | head -n 1)" = id,category,azimuth,elevation,theta ]
    train_head "" --epochs 1 --calibration 0 --validation 0.2
    [ "$(predict "" predicted.csv | head -n 1)" = id,category,azimuth,elevation,theta,rotation_sd ]
}

@test "quaternions pipe into rotmetrics" {
    train_head "" --sphere S3 --map exp
    predict "" $FEATURES/test.csv >predicted.csv
    [ "$(head -n 1 predicted.csv)" = id,category,qw,qx,qy,qz,rotation_sd ]
    assert_true "$(rotmetrics --truth $FEATURES/test.csv predicted.csv | get_cell all median) < 16"
}

@test "normals come back in the axes that they were given in" {
    for set in train test; do
        awk -F, -v OFS=, 'NR > 1 { $5 = -$5 } 1' $FEATURES/normals-$set.csv >$set.csv
    done
    options=(--features "$FEATURES/normals-train.npz" --save-model head.npz --map exp --epochs 30)
    assert_fails 1 "train.csv:2: this normal faces" sphfit "${options[@]}" train.csv
    sphfit "${options[@]}" --axes x,-y,-z train.csv
    assert_true "$(predict normals- test.csv | normal-eval --truth test.csv | get_cell all median) < 6"
}

@test "one angle, with no categories, suffices" {
    cut -d, -f1,4 $FEATURES/train.csv >elevations.csv
    sphfit --features $FEATURES/train.npz --save-model head.npz --hidden 64 --epochs 2 elevations.csv
    [ "$(predict "" $FEATURES/test.csv | head -n 1)" = id,category,elevation,rotation_sd ]
}

@test "the seed alone determines the model, for dense and for sparse features" {
    awk 'BEGIN { for (i = 0; i < 900; i++) for (j = 0; j < 60; j++)
        printf "%s%s", j % 20 == int(i / 300) ? sin(i * j + 1) : 0, j < 59 ? "," : "\n" }' |
        sphnorm --map direct -o sparse.npy
    for features in $FEATURES/train.npz sparse.npy; do
        options=(--features "$features" --hidden 300 --epochs 2 --validation 0.1 "$FEATURES/train.csv")
        sphfit "${options[@]}" --threads 1 --save-model one.npz >one.csv
        sphfit "${options[@]}" --threads 4 --save-model four.npz | cmp - one.csv
        cmp one.npz four.npz
        sphfit "${options[@]}" --seed 1 --save-model other.npz
        run -1 cmp -s one.npz other.npz
    done
}

@test "the log has every epoch, and the result is its last row" {
    train_head "" --map flat --validation 0.2 --log log.csv >result.csv
    [ "$(wc -l <log.csv)" -eq 31 ]
    [ "$(tail -n 1 log.csv)" = "$(tail -n 1 result.csv)" ]
    [ "$(get_cell S1 validation_rows <result.csv)" -eq 180 ]
    assert_true "$(get_cell S1 validation_median <result.csv) < 14"
    assert_true "$(get_cell S1 gradient_norm <result.csv) > 0"
    assert_true "$(get_cell S1 loss <result.csv) < $(head -n 2 log.csv | get_cell S1 loss) / 3"
}

@test "a misspelt category and angles in radians cause warnings" {
    awk -F, -v OFS=, 'NR == 5 { $2 = "cra" } NR > 1 { $3 /= 57.3; $4 /= 57.3; $5 /= 57.3 } 1' \
        $FEATURES/train.csv >odd.csv
    options=(--features "$FEATURES/train.npz" --save-model head.npz --hidden 8 --epochs 1 odd.csv)
    run -0 sphfit "${options[@]}"
    [[ $output == *"category 'cra', one of 4, has only 1"* && $output == *--radians* ]]
    run -0 sphfit "${options[@]}" --radians
    [[ $output != *--radians* ]]
}

@test "the letter case of a category makes no difference" {
    awk -F, -v OFS=, 'counts[$2]++ % 2 { $2 = toupper($2) } 1' $FEATURES/train.csv >mixed.csv
    options=(--features "$FEATURES/train.npz" --hidden 8 --epochs 1)
    sphfit "${options[@]}" --save-model mixed.npz mixed.csv
    sphfit "${options[@]}" --save-model head.npz $FEATURES/train.csv
    cmp mixed.npz head.npz
    predict_table() { sphfit --features $FEATURES/train.npz --model head.npz "$1" | cut -d, -f1,3-; }
    predict_table mixed.csv >mixed.out
    predict_table $FEATURES/train.csv | cmp - mixed.out
}

@test "a model of version 1 still gives its predictions" {
    cp "$ROOT/tests/fixtures/head-v1.npz" head.npz
    predict "" $FEATURES/test.csv >predicted.csv
    head -n 4 predicted.csv | rotmetrics --truth "$ROOT/tests/fixtures/head-v1.csv" >errors.csv
    assert_true "$(get_cell all max <errors.csv) < 0.001"
}

@test "inputs that do not match are rejected, and no model is left" {
    assert_fails 1 "900 rows of features, but $FEATURES/test.csv has 300" \
        sphfit --features $FEATURES/train.npz --save-model head.npz $FEATURES/test.csv
    sed '3s/,[^,]*$/,/' $FEATURES/train.csv >gap.csv
    assert_fails 1 "gap.csv:3: the target's theta is empty" \
        sphfit --features $FEATURES/train.npz --save-model head.npz gap.csv
    yes 1,2 | head -n 900 >constant.csv || true
    sphnorm -o constant.npy constant.csv
    assert_fails 1 "no feature varies" sphfit --features constant.npy --save-model head.npz $FEATURES/train.csv
    sed '5s/1/1e39/' constant.csv | sphnorm --map direct -o huge.npy
    assert_fails 1 "train.csv:6: this row's feature [4, 0]" \
        sphfit --features huge.npy --save-model head.npz $FEATURES/train.csv
    assert_fails 2 "give --save-model" sphfit --features $FEATURES/train.npz $FEATURES/train.csv
    [ ! -e head.npz ]

    train_head "" --epochs 1
    sed '4s/,aeroplane,/,boat,/' $FEATURES/test.csv >boat.csv
    assert_fails 1 "boat.csv:4: the model was not trained on category 'boat'" predict "" boat.csv
    cut -d, -f1 $FEATURES/test.csv >ids.csv
    assert_fails 1 "no column 'category'" predict "" ids.csv
    assert_fails 1 "feature count is 2, but the model was trained on 24" \
        sphfit --features constant.npy --model head.npz $FEATURES/train.csv
    assert_fails 1 "not a model" sphfit --features $FEATURES/test.npz --model $FEATURES/test.npz $FEATURES/test.csv
    assert_fails 2 "takes no training options" predict "" --map exp $FEATURES/test.csv
}
