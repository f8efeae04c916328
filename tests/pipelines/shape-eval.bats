load helpers

# Two tetrahedra with a standard deviation of 1 along each axis.
write_tetrahedra() {
    header=a_x,a_y,a_z,b_x,b_y,b_z,c_x,c_y,c_z,d_x,d_y,d_z
    shape=1,1,1,1,-1,-1,-1,1,-1,-1,-1,1
    printf '%s\n' "id,subtype,$header" "p,one,$shape" "q,two,$shape" >t.csv
}

run_evaluator() {
    shape-eval -q --truth t.csv p.csv "$@"
}

@test "es, e3d and relative have their defined values" {
    write_tetrahedra
    printf '%s\n' "id,$header" "q,$shape" p,1,1,4,1,-1,-4,-1,1,-4,-1,-1,4 >p.csv
    run_evaluator --by subtype --frame camera >out.csv
    [ "$(head -n 1 out.csv)" = group,n,missing,es,e3d,relative ]
    assert_near "$(get_cell one es <out.csv)" 1.224745
    assert_near "$(get_cell one e3d <out.csv)" 3
    assert_near "$(get_cell one relative <out.csv)" 1.732051
    assert_near "$(get_cell two es <out.csv)" 0
    [ -z "$(run_evaluator | get_cell all e3d)" ]
    assert_near "$(run_evaluator --per-row | get_cell p es)" 1.224745
}

@test "in the camera's frame a reconstruction's cameras and scales are applied" {
    write_tetrahedra
    turned=0.5,-0.5,0.5,-0.5,-0.5,-0.5,0.5,0.5,-0.5,-0.5,0.5,0.5
    printf '%s\n' "id,qw,qx,qy,qz,scale,$header" "p,1,0,0,1,2,$turned" "q,1,0,0,1,2,$turned" >p.csv
    assert_near "$(run_evaluator --frame camera | get_cell all e3d)" 0 1e-12
    assert_near "$(run_evaluator --frame object | get_cell all relative)" 0 1e-12
    cut -d, -f1,7- p.csv | shape-eval -q --truth t.csv --frame camera | get_cell all e3d >e3d
    assert_true "$(cat e3d) > 1"
}

@test "points match by name, and a shape that is incomplete is reported as missing" {
    write_tetrahedra
    printf '%s\n' id,e_x,e_y,e_z,d_x,d_y,d_z,${header%,d_x*} "p,9,9,9,-1,-1,1,${shape%,-1,-1,1}" \
        "q,9,9,9,,,,${shape%,-1,-1,1}" >p.csv
    [ "$(run_evaluator | tail -n 1 | cut -d, -f2,3)" = 2,1 ]
    assert_near "$(run_evaluator --missing skip | get_cell all es)" 0 1e-12
    assert_near "$(run_evaluator | get_cell all es)" "1.732051 / 2"
    run_evaluator 2>&1 | grep "at the true centroid"
    [ "$(run_evaluator --keypoints a,b,c | tail -n 1 | cut -d, -f2,3)" = 2,0 ]
    assert_fails 1 "e" shape-eval --truth p.csv t.csv
    echo "p,one,$shape" >>t.csv
    assert_fails 1 "t.csv:4: id 'p' is repeated" run_evaluator
    write_tetrahedra
    echo "r,one,${shape//-/}" >>t.csv
    assert_fails 1 "t.csv:4: this ground truth row has no value" run_evaluator
}

@test "options that could only give empty figures are rejected" {
    shapes=(shape-eval --truth data/cars.shapes.csv data/cars.shapes.csv)
    assert_fails 2 "needs --frame" "${shapes[@]}" --plot out.svg --plot-column e3d
    assert_fails 2 "one point has no shape" "${shapes[@]}" --keypoints nose
}

@test "joint metrics have their defined values" {
    write_tetrahedra
    # Row p is twice the size, and row q is shifted by 5.
    printf '%s\n' "id,$header" "p,${shape//1/2}" q,4,5,1,4,3,-1,2,5,-1,2,3,1 >p.csv
    run_evaluator --by subtype --metrics mpjpe,n_mpjpe,pa_mpjpe,pck@5,auc@10,stress >out.csv
    [ "$(head -n 1 out.csv)" = group,n,missing,mpjpe,n_mpjpe,pa_mpjpe,pck@5,auc@10,stress ]
    assert_near "$(get_cell one mpjpe <out.csv)" 1.732051
    assert_near "$(get_cell two mpjpe <out.csv)" 5
    assert_near "$(get_cell one n_mpjpe <out.csv)" 0
    assert_near "$(get_cell all pa_mpjpe <out.csv)" 0
    assert_near "$(get_cell all pck@5 <out.csv)" 50
    assert_near "$(get_cell two auc@10 <out.csv)" 50
    assert_near "$(get_cell one stress <out.csv)" 2.828427
    assert_near "$(run_evaluator --metrics mpjpe --root a --per-row | get_cell q mpjpe)" 0
    assert_near "$(run_evaluator --metrics mpjpe --root a --per-row | get_cell p mpjpe)" "2.828427 * 3 / 4"
    assert_near "$(run_evaluator --metrics mpjpe --root a --keypoints b,c --per-row | get_cell p mpjpe)" 2.828427
    run_evaluator --metrics mpjpe --root a --by keypoint >out.csv
    [ "$(cut -d, -f1,2 out.csv | xargs)" = "group,n a,2 b,2 c,2 d,2 mean,8 all,8" ]
    assert_near "$(get_cell b mpjpe <out.csv)" 1.414214
    assert_near "$(run_evaluator --metrics mpjpe --by subtype,keypoint | get_cell two/c mpjpe)" 5
    assert_near "$(run_evaluator --metrics mpjpe --flat --pivot mpjpe | cut -d, -f2- | get_cell flat all)" 1
    assert_fails 1 "no keypoint 'z'" run_evaluator --root z
    assert_fails 2 "no metric 'pck'" run_evaluator --metrics pck
}

@test "withholding a shape is a miss in PCK, however large the threshold" {
    write_tetrahedra
    printf '%s\n' "id,$header" "p,$shape" >p.csv
    for root in "" "--root a"; do
        run_evaluator --metrics mpjpe,pa_mpjpe,pck@100,auc@100 $root >out.csv
        assert_near "$(get_cell all mpjpe <out.csv)" "1.732051 / 2"
        assert_near "$(get_cell all pa_mpjpe <out.csv)" "1.732051 / 2"
        [ "$(tail -n 1 out.csv | cut -d, -f6,7)" = 50,50 ]
    done
}

@test "--depth-flip chooses the sign of depth for each sequence or row" {
    write_tetrahedra
    printf '%s\n' "id,$header" "p,$shape" q,1,1,-1,1,-1,1,-1,1,1,-1,-1,-1 >p.csv
    assert_near "$(run_evaluator --metrics mpjpe | get_cell all mpjpe)" 1
    assert_true "$(run_evaluator --metrics pa_mpjpe | get_cell all pa_mpjpe) > 0.5"
    assert_near "$(run_evaluator --metrics mpjpe --depth-flip sequence | get_cell all mpjpe)" 1
    assert_near "$(run_evaluator --metrics pa_mpjpe --depth-flip row | get_cell all pa_mpjpe)" 0
    sed -i 1s/subtype/sequence/ t.csv
    assert_near "$(run_evaluator --metrics mpjpe --depth-flip sequence --root b | get_cell all mpjpe)" 0
    assert_near "$(run_evaluator --frame camera --depth-flip sequence | get_cell all e3d)" 0
}

@test "true points at the origin are unknown, unless they are the root of every row" {
    write_tetrahedra
    cp t.csv p.csv
    sed -i '2s/,-1,-1,1$/,0,0,0/' t.csv
    assert_near "$(run_evaluator --metrics mpjpe | get_cell all mpjpe)" 0
    assert_near "$(run_evaluator --metrics mpjpe --placeholders keep | get_cell all mpjpe)" "1.732051 / 8"
    [ "$(run_evaluator --metrics mpjpe --root d | tail -n 1)" = all,1,0,0 ]
    sed -i '3s/,-1,-1,1$/,0,0,0/' t.csv
    assert_near "$(run_evaluator --metrics mpjpe | get_cell all mpjpe)" "1.732051 / 4"
    printf '%s\n' "id,$header" p,1,1,91,1,-1,89,-1,1,89,0,0,0 >t.csv
    [ "$(run_evaluator --by keypoint | get_cell d n)" = 0 ]
}

@test "arrays are matched in order, and score as the tables that they hold" {
    write_tetrahedra
    points='[1,1,1],[1,-1,-1],[-1,1,-1]'
    echo "[[$points,[-1,-1,3]],[$points,[-1,-1,1]]]" >p.json
    echo "[[$points,[-1,-1,1]],[$points,null]]" >t.json
    assert_near "$(shape-eval -q --truth t.json p.json --metrics mpjpe | get_cell all mpjpe)" "2 / 7"
    assert_near "$(shape-eval -q --truth t.json p.json --metrics mpjpe --by keypoint --skeleton a,b,c,d | get_cell d mpjpe)" 2
    assert_near "$(shape-eval -q --truth t.csv p.json --by-position --keypoints d,a --metrics mpjpe | get_cell all mpjpe)" 0.5
    echo "{\"id\": [\"q\", \"p\"], \"joints\": $(cat p.json)}" >named.json
    assert_near "$(shape-eval -q --truth t.csv named.json --metrics mpjpe --per-row | get_cell q mpjpe)" 0.5
    echo "[[$points],[$points]]" >p.json
    assert_fails 1 "point count is 3, expected 4" shape-eval --truth t.json p.json
}

@test "a row is scored whatever its status" {
    write_tetrahedra
    printf '%s\n' "id,status,$header" "p,uncertain,$shape" "q,ok,$shape" >p.csv
    [ "$(run_evaluator --metrics mpjpe | tail -n 1)" = all,2,0,0 ]
}

@test "V2V-PoseNet has its published MPJPE on ICVL" {
    require_public_data
    shape-eval -q --truth "$PUBLIC_DATA"/poses/icvl_{truth,v2v}.npy --metrics mpjpe >out.csv
    assert_near "$(get_cell all mpjpe <out.csv)" 6.284 0.001
}
