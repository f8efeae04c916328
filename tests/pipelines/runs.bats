# The evaluators over many files: scenes, seeds, videos, and tables for papers.
load helpers

# write_errors FILE DEGREES...: rows 1, 2, ... with these errors against a file of zeros.
write_errors() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" | awk 'BEGIN { print "id,azimuth,elevation,theta" } { print NR "," $1 ",0,0" }' >"$1"
}

write_seeds() {
    write_errors t.csv 0 0
    write_errors ours/seed1.csv 9 11
    write_errors ours/seed2.csv 13 15
    write_errors base/seed1.csv 20 20
    write_errors base/seed2.csv 30 30
}

get_interval_width() {
    awk -F, '$1 == "all" { print $6 - $5 }'
}

@test "--metrics chooses the columns, under the names given" {
    write_seeds
    [ "$(rotmetrics -q --truth t.csv ours/seed1.csv --metrics ACC10.0,acc12 | xargs)" = \
        "group,n,missing,ACC10.0,acc12 all,2,0,50,100" ]
    assert_fails 2 "no metric 'acc-1'" rotmetrics --truth t.csv t.csv --metrics acc-1
}

@test "scenes that repeat their ids are paired by name or in order" {
    write_errors gt/chess_gt.csv 0 0
    write_errors gt/fire_gt.csv 50 50 50
    write_errors out/chess.csv 1 1
    write_errors out/fire.csv 52 52 52
    rotmetrics -q --truth 'gt/*.csv' out/fire.csv out/chess.csv --by file >out.csv
    assert_near "$(get_cell chess mean <out.csv)" 1
    assert_near "$(get_cell fire mean <out.csv)" 2
    cp out/chess.csv a.csv
    cp out/fire.csv b.csv
    rotmetrics -q --truth gt/chess_gt.csv --truth gt/fire_gt.csv a.csv b.csv --by file | cmp - out.csv
    assert_fails 1 "--by file" rotmetrics --truth 'gt/*.csv' out/*.csv
    cp a.csv out/other.csv
    assert_fails 2 "cannot pair" rotmetrics --truth 'gt/*.csv' out/fire.csv out/other.csv --by file
    sed -i 's/^[^,]*,//' gt/*.csv a.csv b.csv
    rotmetrics -q --truth 'gt/*.csv' a.csv b.csv --by file | cmp - out.csv
    assert_fails 1 "another row count" rotmetrics --truth 'gt/*.csv' b.csv a.csv --by file
}

@test "runs are averaged, with their standard deviation" {
    write_seeds
    rotmetrics -q --truth t.csv --runs ours/*.csv --compare 'base/*.csv' --metrics mean | cut -d, -f2- >out.csv
    [ "$(head -n 1 out.csv)" = method,runs,n,missing,mean,mean_sd,p ]
    assert_near "$(get_cell ours mean <out.csv)" 12
    assert_near "$(get_cell ours mean_sd <out.csv)" 2.828427
    assert_near "$(get_cell "base - ours" mean <out.csv)" 13
    rotmetrics -q --truth t.csv ours/seed1.csv --compare base/seed1.csv --compare ours/seed2.csv \
        --compare base/seed2.csv --labels ours,base,ours,base --metrics mean | cut -d, -f2- | cmp - out.csv
    assert_near "$(rotmetrics -q --truth t.csv --runs ours/*.csv --by file | cut -d, -f2- | get_cell seed2 mean)" 14
    assert_fails 1 "give --runs" rotmetrics --truth t.csv ours/*.csv
}

@test "every evaluator compares more than 32 methods" {
    write_seeds
    rotmetrics -q --truth t.csv t.csv $(printf -- '--compare ours/seed1.csv %.0s' {1..40}) --no-differences >out.csv
    [ "$(wc -l <out.csv)" -eq 42 ]
    ball=data/normals/truth/ball.png
    [ "$(normal-eval -q --truth $ball $ball $(printf -- "--compare $ball %.0s" {1..40}) | wc -l)" -eq 82 ]
}

@test "Markdown and LaTeX mark the best value, at the chosen precision" {
    write_seeds
    table=(rotmetrics -q --truth t.csv --runs ours/*.csv --compare 'base/*.csv' --metrics mean,acc25 --precision 1)
    "${table[@]}" --format markdown | grep -E 'ours .*\*\*12\.0\*\* ± 2\.8 .*\*\*100\.0\*\* ± 0\.0'
    "${table[@]}" --format latex | grep -E 'base .* 25\.0 \$\\pm\$ 7\.1 .* 50\.0 \$'
    "${table[@]}" --format latex --pivot mean | grep -F '\textbf{12.0}'
    "${table[@]}" --format markdown --no-bold >out.md
    run -1 grep -F '**' out.md
}

@test "a wide LaTeX table is split into bands that keep every cell" {
    table=(viewpoint-eval -q --truth data/views.truth.csv data/views.coarse.csv --pivot median --ci --replicates 20)
    "${table[@]}" --format latex >out.tex
    "${table[@]}" --format markdown >out.md
    [ "$(grep -c 'begin{tabular}' out.tex)" -gt 1 ]
    [ "$(grep -o '[0-9.]* \[[^]]*\]' out.tex)" = "$(grep -o '[0-9.]* \[[^]]*\]' out.md)" ]
}

@test "--plot-panels curves draws no bars" {
    write_seeds
    rotmetrics -q --truth t.csv --runs ours/*.csv --compare 'base/*.csv' --plot out.svg --plot-panels curves
    [ "$(grep -c '^<rect' out.svg)" -eq 1 ]
    [ "$(grep -c 'stroke-width="2.4' out.svg)" -eq 2 ]
}

@test "repeating each frame of a video does not narrow an interval or lower p" {
    write_errors t.csv $(printf '0 %.0s' {1..2000})
    write_errors p.csv $(awk 'BEGIN { for (i = 0; i < 2000; i++) print 20 + 10 * sin(int(i / 100) ^ 2) }')
    evaluate=(rotmetrics -q --truth t.csv p.csv --metrics mean --ci)
    assert_true "$("${evaluate[@]}" --resample rows | get_interval_width) < 1"
    assert_true "$("${evaluate[@]}" | get_interval_width) > 4"
    # Interleaved sequences, which only the column reveals.
    awk 'BEGIN { print "id,sequence,azimuth,elevation,theta"
        for (i = 0; i < 2000; i++) print i + 1 ",s" i % 20 "," 20 + 10 * sin((i % 20) ^ 2) ",0,0" }' >p.csv
    assert_true "$("${evaluate[@]}" | get_interval_width) > 4"
    assert_true "$("${evaluate[@]}" --by sequence | grep '^mean' | sed s/mean/all/ | get_interval_width) > 4"
    write_errors q.csv $(printf '21 %.0s' {1..2000})
    assert_true "$("${evaluate[@]}" --compare q.csv | get_cell all p | tail -n 1) > 0.05"
}
