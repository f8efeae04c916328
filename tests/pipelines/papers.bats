# make tables.
load helpers

make_tables() {
    bash "$ROOT/tests/tables/run.sh" out "$@" >/dev/null
}

# get_value TABLE PREFIX COLUMN: COLUMN of the row that starts with PREFIX.
get_value() {
    sed "s/^$2,/selected,,,/" "out/$1.csv" | get_cell selected "$3"
}

@test "on the generated examples the tables come in three formats, beside the published figures" {
    [ -z "${VANTAGE_SANITIZED:-}" ] || skip "slow under the sanitizers"
    TABLES='main mocap' make_tables
    [ "$(grep -c ',measured,' out/main.csv)" = 18 ]
    [ "$(get_value main car,Sym-EM-PPCA,published mre)" = 0.34 ]
    assert_true "$(get_value main car,nrsfm-em,measured mre) < 0.1"
    assert_true "$(get_value mocap e3d,nrsfm-em,measured walker) < 0.1"
    [ "$(awk -F'|' '{ print NF - 2 }' out/main.md | uniq)" = "$(awk -F, '{ print NF }' out/main.csv | uniq)" ]
    grep -Eq '^\\begin\{tabular\}\{lllr{11}\}$' out/main.tex
    grep -Eq '^car +& Sym-EM-PPCA +& published &.* 0.34 \\\\$' out/main.tex
    grep -q 'Data: generated' out/notes.md
    grep -q 'From EM-PPCA to Sym-EM-PPCA, .* 2 categories .* as published, from 0.365 to 0.325 (-11%)' out/notes.md
}

@test "the quaternion table has the published heads and ours" {
    mkdir -p small/features
    for split in train test; do
        awk 'NR % 20 == 1' data/features/$split.csv >small/features/$split.csv
        sphnorm --map direct data/features/$split.npz | awk 'NR % 20 == 1' | sphnorm --map direct -o small/features/$split.npz
    done
    TABLES=quaternions make_tables small
    [ "$(awk -F, '$1 == "acc30" && $2 !~ / - / { print $2 }' out/quaternions.csv | xargs)" = "direct flat exp default-flat 6d svd" ]
    grep -q '</svg>' out/quaternions.svg
}

@test "noisy cells are the mean of the repetitions" {
    mkdir -p 'my data/pascal3d'
    stem='my data/pascal3d/aeroplane'
    kp-simulate -q --family aeroplane --rows 40 -o "$stem.csv" --truth "$stem.truth.csv"
    TABLES='noise mocap' REPETITIONS=2 make_tables 'my data'
    for seed in 1 2; do
        kp-simulate -q --noise 0.05 --seed $seed "$stem.csv" | nrsfm-pf -q |
            rotmetrics -q --truth "$stem.truth.csv" --align reconstruction | get_cell all mre
    done >runs
    assert_near "$(get_value noise 0.05,nrsfm-pf,measured mre)" "$(awk '{ sum += $1 } END { print sum / 2 }' runs)" 0.001
    [ "$(grep -Ec ',published(,[0-9.]+){8}$' out/noise.csv)" = 12 ]
    grep -q 'No ground truth shapes for aeroplane' out/notes.md
    grep -q 'There is no mocap table' out/notes.md
}

@test "the published split selects VOC objects by image, and keeps all ImageNet objects" {
    source "$ROOT/tests/tables/gather.sh"
    printf '2008_000008\r\n' >train.txt
    printf '%s\n' id,source,azimuth 2008_000008-1,pascal,0 2008_000021-1,pascal,0 n02690373_16-1,imagenet,0 >truth.csv
    [ "$(filter_by_image_set train.txt <truth.csv | cut -d, -f1 | xargs)" = "id 2008_000008-1 n02690373_16-1" ]
}

@test "a run that fails is marked and explained, and a wrong directory is rejected" {
    mkdir -p few/pascal3d
    head -n 2 data/cars.csv >few/pascal3d/car.csv
    cp data/cars.truth.csv few/pascal3d/car.truth.csv
    TABLES=main make_tables few
    [ "$(get_value main car,nrsfm-em,measured mre)" = failed ]
    grep -q '^- nrsfm-em on car: nrsfm-em: ' out/notes.md
    assert_fails 1 'absent: no directory Annotations' make_tables absent
    TABLES=other assert_fails 2 'not other' make_tables
}
