load helpers

evaluate_views() {
    viewpoint-eval -q --truth data/views.truth.csv data/views.fine.csv "$@"
}

@test "the table is by category, over the easy objects by default" {
    [ "$(evaluate_views | head -n 1)" = group,n,missing,excluded,median,acc30,acc15,acc7.5,protocol ]
    [ "$(evaluate_views | wc -l)" = 15 ]
    for rule in 'easy:$6 + $7 + $8' all:0 'not-occluded:$6 + $7' 'not-difficult:$8'; do
        excluded=$(awk -F, "NR > 1 && ${rule#*:} > 0" data/views.truth.csv | wc -l)
        [ "$(evaluate_views --subset "${rule%:*}" | tail -n 1 | cut -d, -f2,4)" = "$((360 - excluded)),$excluded" ]
    done
    [ "$(evaluate_views)" = "$(evaluate_views --subset easy)" ]
    assert_fails 1 "no column 'truncated'" viewpoint-eval --subset easy --truth data/views.{fine,coarse}.csv
}

@test "renderforcnn's errors are smaller by sqrt(2), with a note" {
    assert_near "$(evaluate_views | get_cell mean median) / $(evaluate_views --protocol renderforcnn | get_cell mean median)" 1.41421356
    [ "$(evaluate_views --protocol renderforcnn | get_cell mean protocol)" = renderforcnn ]
}

@test "the authors' result files are read as they are" {
    printf 'id,category,azimuth,elevation,theta\n"2008_1-1,2,3,4",car,10,20,30\n' >t.csv
    printf '# obj_id a e t\n2008_1-1,2,3,4     40.0   5.0  350.0\n' >p.txt
    assert_near "$(viewpoint-eval -q --truth t.csv p.txt | get_cell car median)" 56.534408
    assert_near "$(tail -n 1 p.txt | viewpoint-eval -q --truth t.csv | get_cell car median)" 56.534408
    printf '# obj_id a b c d\nsofa_1.v0 1 0 0 0\n' >t.txt
    printf '# obj_id a b c d\nsofa_1.v0 1 0 1 0\n' >p.txt
    assert_near "$(rotmetrics -q --truth t.txt p.txt | get_cell all mean)" 90
}

@test "RenderForCNN's labels and results are read as files and as directories" {
    mkdir labels results
    printf 'im/a.jpg 4 10 20 30\nim/a.jpg 4 0 0 0\n' >labels/bus.txt
    printf '40 5 350\n40 5 350\n' >results/bus_pred_view.txt
    echo 'im/b.jpg 5 100 0 0' >labels/car.txt
    echo '120 0 0' >results/car_pred_view.txt
    assert_near "$(viewpoint-eval -q --truth labels/car.txt results/car_pred_view.txt | get_cell car median)" 20
    [ "$(viewpoint-eval -q --truth labels results | cut -d, -f1,2 | xargs)" = "group,n bus,2 car,1 mean,3 all,3" ]
    sed -i 1d results/bus_pred_view.txt
    echo '0 0 0' >>results/car_pred_view.txt
    assert_fails 1 "differ in length" viewpoint-eval --truth labels results
}

@test "--details gives each angle's error around the circle, and front/back confusions" {
    printf 'id,azimuth,elevation,theta\na,355,359,2\nb,30,10,0\n' >t.csv
    printf 'id,azimuth,elevation,theta\na,5,3,-1\nb,205,10,0\n' >p.csv
    viewpoint-eval -q --truth t.csv p.csv --details --per-row >out.csv
    assert_near "$(get_cell a azimuth_error <out.csv)" 10
    assert_near "$(get_cell a elevation_error <out.csv)" 4
    assert_near "$(get_cell a theta_error <out.csv)" 3
    assert_near "$(get_cell b front_back <out.csv)" 100
    assert_near "$(viewpoint-eval -q --truth t.csv p.csv --details | get_cell all front_back)" 50
}

@test "--published needs no data directory, and marks the sqrt(2) bug" {
    cp data/views.{truth,fine}.csv .
    rm data
    viewpoint-eval -q --truth views.{truth,fine}.csv --published >out.csv
    grep -qx 'mean,Liao et al. 2019 S_exp,,,,9.2,88.2,74.1,46,renderforcnn,supplement,yes' out.csv
    grep -qx 'mean,Liao et al. 2019 S_exp,,,,13.03,83.366,63.087,31.25,standard,corrected,no' out.csv
    grep -qx 'boat,Prokudin et al. 2018,,,,45.6,46,,,renderforcnn,supplement,flagged' out.csv
    grep -q '^mean,views.fine,.*,standard,measured,no$' out.csv
    grep -v ,boat, views.truth.csv | viewpoint-eval -q --truth - views.fine.csv --published 2>&1 |
        grep "the means do not compare"
}

@test "the Pascal3D+ test set" {
    require_public_data
    cd "$PUBLIC_DATA/viewpoints"
    assert_near "$(viewpoint-eval -q --truth truth.csv nearest-neighbour.txt | get_cell mean median)" 14.182845
    assert_near "$(viewpoint-eval -q --truth truth.csv nearest-neighbour.txt --missing skip | get_cell mean acc30)" 81.950284
}
