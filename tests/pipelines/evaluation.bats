# What the four evaluators share: joining, groups, intervals, comparisons and plots.
load helpers

# Errors of 10, 20, 40 and 80 degrees.
write_four_rows() {
    printf 'id,kind,azimuth,elevation,theta\na,k10,0,0,0\nb,k2,0,0,0\nc,k2,0,0,0\nd,k2,0,0,0\n' >t.csv
    printf 'id,azimuth,elevation,theta,note\nd,80,0,0,w\nb,20,0,0,x\na,10,0,0,y\nc,40,0,0,z\n' >p.csv
}

run_evaluator() {
    rotmetrics -q --truth t.csv p.csv "$@"
}

evaluate_views() {
    viewpoint-eval -q --truth data/views.truth.csv data/views.coarse.csv "$@"
}

@test "rows join by id, and groups come in natural order before mean and all" {
    write_four_rows
    run_evaluator --by KIND >out.csv
    [ "$(head -n 1 out.csv)" = group,n,missing,mean,median,rmse,max,acc30,acc15,acc7.5,mre ]
    [ "$(cut -d, -f1,2 out.csv | xargs)" = "group,n k2,3 k10,1 mean,4 all,4" ]
    assert_near "$(get_cell mean median <out.csv)" 25
    assert_near "$(get_cell all median <out.csv)" 30
    assert_near "$(get_cell all rmse <out.csv)" 46.097722
    assert_near "$(get_cell all acc30 <out.csv)" 50
    assert_near "$(run_evaluator --by note | get_cell w mean)" 80
    assert_fails 1 "no column 'absent' for --by" run_evaluator --by absent
    sed -i 's/^d,k2/d,K2/' t.csv
    run_evaluator --by kind 2>&1 | grep "'k2' and 'K2' are scored as two groups"
    sed -i 's/k10/all/' t.csv
    [ "$(run_evaluator --by kind | get_cell all n)" = 4 ]
}

@test "a missing or NaN prediction never improves a score" {
    for fault in '/^d,/d' 's/^d,80/d,nan/' 's/^d,80,0,0/d,,,/' 's/^d,/e,/'; do
        write_four_rows
        sed -i "$fault" p.csv
        [ "$(run_evaluator | cut -d, -f2,3,7 | tail -n 1)" = 4,1,180 ]
        assert_near "$(run_evaluator | get_cell all mean)" 62.5
        [ "$(run_evaluator --missing skip | cut -d, -f2,3 | tail -n 1)" = 3,1 ]
    done
    rotmetrics --truth t.csv p.csv 2>&1 | grep "1 predictions have no ground truth row"
}

@test "repeated, empty and unmatched keys are rejected, as is a ground truth with no value" {
    write_four_rows
    echo b,0,0,0,v >>p.csv
    assert_fails 1 "p.csv:6: id 'b' is repeated" run_evaluator
    write_four_rows
    printf 'e,0,0,0,v\ne,0,0,0,v\n' >>p.csv
    assert_fails 1 "p.csv:7: id 'e' is repeated" run_evaluator
    write_four_rows
    echo b,k,0,0,0 >>t.csv
    assert_fails 1 "t.csv:6: id 'b' is repeated from line 3" run_evaluator
    write_four_rows
    echo ,k,0,0,0 >>t.csv
    assert_fails 1 "t.csv:6: the id is empty" run_evaluator
    write_four_rows
    sed -i '2,$s/,/.jpg,/' p.csv
    assert_fails 1 "here the first is 'd.jpg'" run_evaluator
    write_four_rows
    sed -i '2,$d' p.csv
    assert_fails 1 "p.csv: no rows" run_evaluator
    write_four_rows
    echo e,k,,, >>t.csv
    assert_fails 1 "t.csv:6: this ground truth row has no value" run_evaluator
    [ "$(run_evaluator --missing skip | get_cell all n)" = 4 ]
}

@test "rows join by position only when neither file has ids, or with --by-position" {
    write_four_rows
    sed -i '1s/^id/name/' p.csv
    assert_fails 1 "p.csv: no column id" run_evaluator
    assert_fails 1 "p.csv: no column id" rotmetrics --truth p.csv t.csv
    assert_near "$(run_evaluator --by-position --by kind | get_cell k10 mean)" 80
    sed -i '1s/^id/name/' t.csv
    assert_fails 1 "column 'name' is in another order" run_evaluator
    assert_near "$(run_evaluator --by-position --by kind | get_cell k10 mean)" 80
    assert_near "$(run_evaluator --key name --by kind | get_cell k10 mean)" 10
    LC_ALL=C sort -t, -k2,2n -o p.csv p.csv
    assert_near "$(run_evaluator --by kind | get_cell k10 mean)" 10
    sed '1s/^id/image/' data/cars.shapes.csv >t.csv
    sed '2{h;d}; 3G' t.csv >p.csv
    assert_fails 1 "column 'image' is in another order" shape-eval --truth t.csv p.csv
}

@test "the letter case of a category makes no difference" {
    awk -F, -v OFS=, 'count[$2]++ % 2 { $2 = toupper($2) } 1' data/views.truth.csv >t.csv
    grep -q ,CAR, t.csv
    for options in "" "--by Category --align world"; do
        [ "$(viewpoint-eval --truth t.csv data/views.coarse.csv $options)" = "$(evaluate_views $options)" ]
    done
    write_four_rows
    sed -i '1s/note/category/; s/,x$/,W/' p.csv
    [ "$(run_evaluator --by category | get_cell w n)" = 2 ]
}

@test "groups taken from the predictions cannot hide a missing row" {
    write_four_rows
    sed -i '/^d,/d' p.csv
    assert_fails 1 "the ground truth rows that it lacks (1)" run_evaluator --by note
    [ "$(run_evaluator --by note --missing skip | get_cell all missing)" = 1 ]
}

@test "--per-row passes both files' other columns through" {
    write_four_rows
    sed -i '1s/note/kind/; /^c,/d; s/^a,/007,/' p.csv
    sed -i 's/^a,/007,/' t.csv
    [ "$(run_evaluator --per-row | cut -d, -f1-4 | xargs)" = \
        "id,kind,predicted_kind,outcome 007,k10,y,scored b,k2,x,scored c,k2,,missing d,k2,w,scored" ]
    run_evaluator --per-row --format jsonl | grep '"id": \?"007"'
    printf 'id;azimuth;elevation;theta;sd\nb;20,5;0;0;1,25\n' >p.csv
    [ "$(run_evaluator --per-row | get_cell b sd)" = 1.25 ]
    assert_fails 2 "--per-row" run_evaluator --per-row --ci
}

@test "intervals hold the estimate, follow the seed and ignore the thread count" {
    evaluate_views --ci --threads 1 >out.csv
    for group in car mean all; do
        assert_true "$(get_cell $group median_low <out.csv) < $(get_cell $group median <out.csv)"
        assert_true "$(get_cell $group median_high <out.csv) > $(get_cell $group median <out.csv)"
    done
    assert_true "$(evaluate_views --ci --confidence 50 | get_cell all median_low) > $(get_cell all median_low <out.csv)"
    [ "$(evaluate_views --ci --seed 1)" != "$(cat out.csv)" ]
    awk 'BEGIN { print "id,kind,rx,ry,rz" > "t.csv"; print "id,rx,ry,rz" > "p.csv"
        for (i = 0; i < 70000; i++) { print i "," i % 3 ",0,0," sin(i) > "t.csv"; print i * 9 % 70000 ",0," cos(i) ",0" > "p.csv" } }'
    [ "$(run_evaluator --by kind --ci --replicates 20 --threads 1)" = "$(run_evaluator --by kind --ci --replicates 20 --threads 3)" ]
}

@test "--compare gives each method, their difference and a paired test" {
    evaluate_views --compare data/views.fine.csv --ci | grep '^group\|^mean' | cut -d, -f2- >out.csv
    change="views.fine - views.coarse"
    assert_near "$(get_cell "$change" median <out.csv)" "$(get_cell views.fine median <out.csv) - $(get_cell views.coarse median <out.csv)"
    assert_true "$(get_cell "$change" median_high <out.csv) < 0"
    assert_true "$(get_cell "$change" p <out.csv) < 1e-6"
    [ "$(evaluate_views --compare data/views.coarse.csv --labels a,b | get_cell all p | tail -n 1)" = 1 ]
    write_four_rows
    sed '/^a,/d' p.csv >other.csv
    [ "$(run_evaluator --compare other.csv --missing skip | cut -d, -f3,4 | xargs)" = "n,missing 3,0 3,1 3," ]
    assert_fails 2 "--labels needs 2 names" run_evaluator --compare other.csv --labels one
}

@test "--pivot turns groups into columns" {
    [ "$(evaluate_views --pivot acc30,median | get_cell median car)" = "$(evaluate_views | get_cell car median)" ]
    evaluate_views --pivot median --compare data/views.fine.csv --format latex | grep -E '^p +& views.fine.*views.coarse'
    assert_fails 2 "no statistic 'mode'; there are median acc30" evaluate_views --pivot mode
}

@test "--plot draws a bar for each group and method, and names stay text" {
    write_four_rows
    sed -i 's/k2/<b>\&/' t.csv
    run_evaluator --by kind --compare p.csv --compare p.csv --labels 'x,y,<z>' --ci --plot-column acc30 --plot out.svg
    [ "$(grep -c '^<rect' out.svg)" = $((1 + 4 * 3)) ]
    grep -q '>&lt;b&gt;&amp;<' out.svg
    grep -q '>&lt;z&gt;<' out.svg
    run -1 grep -i 'nan\|inf' out.svg
    rotmetrics -q --truth t.csv t.csv --plot out.svg
    run -1 grep -i 'nan\|inf' out.svg
    assert_fails 2 ".svg" run_evaluator --plot out.png
}

@test "long names in a plot keep both ends, and widen the plot" {
    write_four_rows
    run_evaluator --by kind --plot short.svg
    long=очень_длинное_имя_категории_которое_не_помещается_в_подпись_
    sed -i "s/,k\([0-9]\)/,$long\1/" t.csv
    run_evaluator --by kind --plot long.svg
    grep -q '>очень_длинное_имя_катего….*_подпись_2<' long.svg
    grep -q '>очень_длинное_имя_катего….*_подпись_10<' long.svg
    get_bar_heights() { grep '^<rect' "$1" | tail -n 4 | grep -o 'height="[0-9.]*"'; }
    [ "$(get_bar_heights long.svg)" = "$(get_bar_heights short.svg)" ]
}

@test "groups that are numbers come in the order of their values" {
    write_four_rows
    sed -i 's/^a,k10/a,0.5/; s/^b,k2/b,0.25/; s/^c,k2/c,-1/; s/^d,k2/d,-2/' t.csv
    [ "$(run_evaluator --by kind | cut -d, -f1 | xargs)" = "group -2 -1 0.25 0.5 mean all" ]
}

@test "--pivot keeps its columns apart, and warns about missing rows" {
    write_four_rows
    sed -i 's/^a,k10/a,Method/; s/^b,k2/b,(none)/; s/^c,k2/c,/' t.csv
    [ "$(run_evaluator --by kind --pivot mean | sed -n 1p)" = \
        "statistic,method,(none),(none) (group),Method (group),k2,mean,all" ]
    sed -i '/^d,/d' p.csv
    run_evaluator --pivot mean --missing skip 2>&1 | grep "missing predictions (1) are left out"
}
