# The mixture engine of nrsfm-em: articulated bodies in several videos.
load helpers

# simulate_videos OPTION...: videos.csv, with its ground truth in shapes.csv.
simulate_videos() {
    kp-simulate -q --family walker --videos 4 -n 60 --turn 5 --size 250:350 --frame camera \
        --shapes shapes.csv -o videos.csv "$@"
}

# compute_e3d: of the reconstruction on standard input.
compute_e3d() {
    shape-eval -q --truth shapes.csv --frame camera | get_cell all e3d
}

# The tests share one fit, since it is slow under the sanitizers.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    simulate_videos --focal-length 500
    nrsfm-em --threads 1 --save-model model.json -o fit.csv videos.csv 2>notes
}

link_shared_fit() {
    ln -s "$BATS_FILE_TMPDIR"/{videos.csv,shapes.csv,model.json,fit.csv,notes} .
}

@test "walkers are recovered under perspective without intrinsics" {
    link_shared_fit
    grep 'mixture engine.*individuals in time 4; the distribution of shapes is symmetric' notes
    [ "$(count_status ok <fit.csv)" -eq 240 ]
    assert_true "$(compute_e3d <fit.csv) < 0.1"
    assert_true "$(get_cell 1 inverse_depth <fit.csv) > 0.05"
}

@test "walkers are recovered under perspective with intrinsics and distortion" {
    simulate_videos --intrinsics 500,500,320,240,-0.1,0,0,0,0
    nrsfm-em -q -o fit.csv videos.csv
    [ "$(count_status ok <fit.csv)" -eq 240 ]
    assert_true "$(compute_e3d <fit.csv) < 0.05"
}

@test "the fit is independent of --threads" {
    link_shared_fit
    nrsfm-em -q --threads 3 --save-model actual.json -o actual.csv videos.csv
    cmp fit.csv actual.csv
    cmp model.json actual.json
}

@test "the fit is independent of the order of interleaved videos" {
    link_shared_fit
    (head -n 1 videos.csv && sed 1d videos.csv | sort -t, -k3,3nr -k2,2nr) >interleaved.csv
    nrsfm-em -q -o actual.csv interleaved.csv
    cmp <(cut -d, -f1 interleaved.csv) <(cut -d, -f1 actual.csv)
    difference=$(nrsfm-em -q --model model.json --output camera-shapes videos.csv |
        shape-eval -q --truth - --frame camera actual.csv | get_cell all e3d)
    assert_true "$difference < 1e-6"
}

@test "the saved model lifts the training rows with the accuracy of the fit" {
    link_shared_fit
    nrsfm-em -q --model model.json -o lifted.csv videos.csv
    assert_near "$(compute_e3d <lifted.csv)" "$(compute_e3d <fit.csv)" 1e-4
    [ "$(count_status ok <lifted.csv)" -eq 240 ]
}

@test "random points under the saved model are uncertain, and an unseen walker is ok" {
    link_shared_fit
    kp-simulate -q --family walker -n 60 --outliers 1 -o random.csv
    [ "$(nrsfm-em -q --model model.json random.csv | count_status uncertain)" -ge 57 ]
    kp-simulate -q --family walker --videos 1 -n 60 --turn 5 --size 300 --focal-length 500 \
        --noise 0.003 --seed 1 -o unseen.csv
    [ "$(nrsfm-em -q --model model.json unseen.csv | count_status ok)" -ge 57 ]
}

# append_midpoints <SHAPES: adds a point between each pair of consecutive points of one side.
append_midpoints() {
    awk -F, -v OFS=, '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ /^(left|right)_.*_x$/) {
            side = substr($i, 1, 1)
            if (side in previous) { first[++count] = previous[side]; second[count] = i }
            previous[side] = i } }
        { row = $0
          for (p = 1; p <= count; p++) for (axis = 0; axis < 3; axis++) {
              cell = $(second[p] + axis)
              if (NR == 1) sub(/_[xyz]$/, "_midpoint&", cell)
              else cell = (cell + $(first[p] + axis)) / 2
              row = row "," cell }
          print row }'
}

@test "a skeleton of 45 points in several videos is recovered through landmarks" {
    simulate_videos
    append_midpoints <shapes.csv >large.csv
    mv large.csv shapes.csv
    awk -F, 'NR == 1 { split($0, names) }
        { row = $1; for (i = 2; i <= NF; i++) if (names[i] !~ /_z$/) row = row "," $i; print row }' \
        shapes.csv >videos.csv
    nrsfm-em --save-model model.json -o fit.csv videos.csv 2>notes
    grep '45 keypoints' notes
    grep -E 'mixture engine.*landmarks [23][0-9],' notes
    fit_error=$(compute_e3d <fit.csv)
    assert_true "$fit_error < 0.1"
    assert_near "$(nrsfm-em -q --model model.json videos.csv | compute_e3d)" "$fit_error" 1e-4
}
