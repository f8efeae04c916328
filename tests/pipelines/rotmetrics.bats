load helpers

QUATERNION=qw,qx,qy,qz
MATRIX=r11,r12,r13,r21,r22,r23,r31,r32,r33
VIEWPOINT=azimuth,elevation,theta

# write_pair COLUMNS TRUTH PREDICTED: one row in each of t.csv and p.csv.
write_pair() {
    printf 'id,%s\na,%s\n' "$1" "$2" >t.csv
    printf 'id,%s\na,%s\n' "$1" "$3" >p.csv
}

# run_evaluator COLUMN [OPTION...]: of p.csv against t.csv.
run_evaluator() {
    rotmetrics -q --truth t.csv p.csv "${@:2}" | get_cell all "$1"
}

@test "angles are exact at 0, 1e-7 and 180 degrees, and for either sign" {
    write_pair $QUATERNION 0.7071068,0,0.7071068,0 0.7071068,0,0.7071068,0
    [ "$(run_evaluator mean)" = 0 ]
    write_pair $QUATERNION 0.5,0.5,0.5,0.5 -1,-1,-1,-1
    [ "$(run_evaluator mean)" = 0 ]
    write_pair rx,ry,rz 0,0,0 0,1.7453292519943295e-9,0
    assert_near "$(run_evaluator mean)" 1e-7 1e-18
    write_pair $MATRIX 1,0,0,0,1,0,0,0,1 -1,0,0,0,0,1,0,1,0
    [ "$(run_evaluator mean)" = 180 ]
    write_pair $QUATERNION 1e-200,0,0,0 1e300,1e300,0,0
    assert_near "$(run_evaluator mean)" 90 1e-12
    write_pair $QUATERNION 1,0,0,0 0,0,0,0
    assert_fails 1 "p.csv:2: qw,qx,qy,qz are all zero" run_evaluator mean
}

@test "quaternions rounded to four decimals are a perfect prediction" {
    awk 'BEGIN { print "id,qw,qx,qy,qz" > "t.csv"; print "id,qw,qx,qy,qz" > "p.csv"
        for (i = 1; i <= 500; i++) {
            w = cos(i) * cos(3 * i); x = cos(i) * sin(3 * i); y = sin(i) * cos(7 * i); z = sin(i) * sin(7 * i)
            printf "%d,%.17g,%.17g,%.17g,%.17g\n", i, w, x, y, z > "t.csv"
            printf "%d,%.4f,%.4f,%.4f,%.4f\n", i, w, x, y, z > "p.csv" } }'
    assert_true "$(run_evaluator max) < 0.02"
}

@test "four unnamed numbers are never guessed, and --columns does not override a header" {
    printf 'qw,qx,qy,qz\n1,0,0,0\n' >t.csv
    echo '0.1729 -0.00259987 0.984729 0.0201838' >p.csv
    assert_fails 1 "--columns" run_evaluator mean
    assert_fails 1 "--columns" viewpoint-eval --truth t.csv p.csv
    assert_near "$(run_evaluator mean --columns qw,qx,qy,qz)" 160.087 1e-3
    assert_near "$(run_evaluator mean --columns qx,qy,qz,qw)" 177.687 1e-3
    cp p.csv t.csv
    assert_true "$(run_evaluator mean --columns qx,qy,qz,qw --truth-columns qw,qx,qy,qz) > 170"
}

@test "a rounded matrix is accepted; a scaled, sheared or mirrored one is rejected with its line" {
    write_pair $MATRIX 1,0,0,0,1,0,0,0,1 0.866,-0.5,0,0.5,0.866,0,0,0,1
    assert_near "$(run_evaluator mean)" 30.000728
    write_pair $MATRIX 1,0,0,0,1,0,0,0,1 1.03,0,0,0,1.03,0,0,0,1.03
    assert_fails 1 "p.csv:2: the matrix is not a rotation" run_evaluator mean
    write_pair $MATRIX 1,0.1,0,0,1,0,0,0,1 1,0,0,0,1,0,0,0,1
    assert_fails 1 "t.csv:2: the matrix is not a rotation" run_evaluator mean
    write_pair $MATRIX 1,0,0,0,1,0,0,0,1 0,1,0,1,0,0,0,0,1
    assert_fails 1 "p.csv:2: the matrix is a reflection" run_evaluator mean
    write_pair r11,r12,r13,r21,r22,r23 1,0,0,0,1,0 0,1,0,1,0,0
    assert_near "$(run_evaluator mean)" 180
    write_pair r11,r12,r13,r21,r22,r23 1,0,0,0,1,0 2,0,0,0,2,0
    assert_fails 1 "p.csv:2" run_evaluator mean
}

@test "Euler angles: gimbal lock, and columns by name" {
    write_pair a,b,c 30,90,10 20,90,0
    assert_near "$(run_evaluator mean --euler xyz)" 0 1e-12
    assert_fails 1 "--euler" run_evaluator mean
    assert_fails 2 "not an Euler sequence" rotmetrics --truth t.csv p.csv --euler xYz
    printf 'c,id,b,a\n0,a,90,20\n' >p.csv
    assert_near "$(run_evaluator mean --euler xyz)" 0 1e-12
    printf 'id,yaw,pitch,roll\na,10,90,30\n' >p.csv
    assert_near "$(run_evaluator mean --truth-euler xyz --euler ZYX)" 0 1e-12
    printf 'id,roll,pitch,yaw\na,30,90,10\n' >p.csv
    assert_fails 1 "--euler ZYX:yaw,pitch,roll" run_evaluator mean --truth-euler xyz --euler ZYX
    assert_near "$(run_evaluator mean --truth-euler xyz --euler ZYX:yaw,pitch,roll)" 0 1e-12
    write_pair rx,ry,rz 0,0,0 0,0,1
    assert_fails 2 "--rotation euler" rotmetrics --truth t.csv p.csv --euler xyz
    assert_near "$(run_evaluator mean --euler xyz --rotation euler)" 1
}

@test "every representation of one rotation is the same, mixed between the files" {
    printf 'id,%s\na,0,0,0\n' $VIEWPOINT >t.csv
    for other in "$QUATERNION 1,1,0,0" "$MATRIX 1,0,0,0,0,-1,0,1,0" "rx,ry,rz 1.5707963267948966,0,0" \
        "r11,r12,r13,r21,r22,r23 1,0,0,0,0,-1" 'R "[[1,0,0],[0,0,-1],[0,1,0]]"'; do
        printf 'id,%s\na,%s\n' "${other% *}" "${other#* }" >p.csv
        assert_near "$(run_evaluator mean)" 0 1e-12
    done
    printf 'id,%s,rx,ry,rz\na,1,1,0,0,0,0,0\n' $QUATERNION >p.csv
    assert_fails 1 "two kinds of rotation" run_evaluator mean
    assert_near "$(run_evaluator mean --rotation vector --truth-rotation viewpoint)" 90
}

@test "radians for degrees, and the reverse, are named" {
    write_pair $VIEWPOINT 100,20,30 1.745329252,0.349065850,0.523598776
    assert_fails 1 "p.csv: the angles look like radians" run_evaluator mean
    assert_fails 1 "t.csv: the angles look like degrees" run_evaluator mean --radians
    assert_near "$(run_evaluator mean --radians --truth-degrees)" 0
    assert_true "$(run_evaluator mean --degrees) > 90"
    assert_fails 1 "--truth-radians" rotmetrics --truth p.csv t.csv
    printf 'id,%s\na,1,0,0,1\n' $QUATERNION >t.csv
    printf 'id,rx,ry,rz\na,0,0,90\n' >p.csv
    assert_fails 1 "look like degrees" run_evaluator mean
    printf 'id,rx,ry,rz\na,0,0,14.137166941\n' >p.csv
    assert_near "$(run_evaluator mean)" 0
    printf 'id,a,b,c\na,0,0,1.5708\n' >p.csv
    assert_fails 1 "look like radians" run_evaluator mean --euler xyz
    write_pair $VIEWPOINT 1.5,0.2,0.1 1.4,0.2,0.1
    run_evaluator mean 2>&1 | grep "warning: no ground truth angle is over 2 pi"
}

@test "thresholds are strict, even where rounding would decide" {
    for azimuth in $(seq 0 7 350); do echo "$azimuth,$azimuth,13,5"; done >t.csv
    awk -F, -v OFS=, '{ $2 += 30 } 1' t.csv >p.csv
    [ "$(run_evaluator acc30 --columns id,$VIEWPOINT)" = 0 ]
    [ "$(run_evaluator acc30.000001 --columns id,$VIEWPOINT --thresholds 5,30.000001)" = 100 ]
}

@test "symmetries: n-fold, continuous, and BOP's by object" {
    write_pair a,b,c 0,0,0 0,0,175
    assert_near "$(run_evaluator mean --euler xyz --symmetry z:2)" 5
    assert_near "$(run_evaluator mean --euler xyz --symmetry 0/0/3:3)" 55
    assert_near "$(run_evaluator mean --euler xyz --symmetry z:inf)" 0
    assert_near "$(run_evaluator mean --euler xyz --symmetry x:2,y:2)" 5
    assert_fails 2 "not AXIS:N" rotmetrics --truth t.csv p.csv --euler xyz --symmetry w:2
    assert_fails 2 "every rotation" rotmetrics --truth t.csv p.csv --euler xyz --symmetry x:5,y:7
    echo '{"1": {}, "3": {"symmetries_continuous": [{"axis": [0, 0, 1]}]},
        "2": {"symmetries_discrete": [[-1,0,0,9, 0,-1,0,9, 0,0,1,9, 0,0,0,1]]}}' >models.json
    printf 'id,obj_id,rx,ry,rz\na,1,0,0,0\nb,2,0,0,0\nc,3,0,0,0\n' >t.csv
    printf 'id,rx,ry,rz\na,0,0,3\nb,0,0,3\nc,0,0,3\n' >p.csv
    rotmetrics -q --truth t.csv p.csv --symmetry models.json --by obj_id >out.csv
    assert_near "$(get_cell 1 mean <out.csv)" 171.887339
    assert_near "$(get_cell 2 mean <out.csv)" 8.112661
    assert_near "$(get_cell 3 mean <out.csv)" 0
    echo d,4,0,0,0 >>t.csv
    assert_fails 1 "no object 4" run_evaluator mean --symmetry models.json
}

@test "a reconstruction needs --align; its rows with no pose are missing, and rotation_sd passes" {
    (cat data/cars.csv && echo "lost$(printf ',%.0s' $(seq "$(head -n 1 data/cars.csv | tr -cd , | wc -c)"))") |
        nrsfm-em -q --bases 1 -o p.csv
    head -n 2 data/cars.truth.csv | sed '1d; s/^[^,]*/lost/' | cat data/cars.truth.csv - >t.csv
    assert_fails 1 "--align reconstruction" run_evaluator mean
    [ "$(run_evaluator missing --align reconstruction)" = 1 ]
    assert_true "$(run_evaluator median --align reconstruction) < 10"
    rotmetrics -q --truth t.csv p.csv --align reconstruction --per-row >rows.csv
    [ "$(get_cell lost outcome <rows.csv) $(get_cell lost error <rows.csv)" = "missing 180" ]
    assert_near "$(get_cell lost mre <rows.csv)" 2.828427
    assert_true "$(get_cell "$(sed -n '2s/,.*//p' t.csv)" rotation_sd <rows.csv) > 0"
}

# print_trajectory FORMAT START STEP COUNT RATE [OFFSET]: a camera that rotates about z, in a tilted world if OFFSET.
print_trajectory() {
    awk -v format="$1" -v start="$2" -v step="$3" -v count="$4" -v rate="$5" -v tilt="${6:-0}" 'BEGIN {
        if (format == "euroc") print "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1]"
        for (i = 0; i < count; i++) {
            time = start + i * step; half = rate * i * step * atan2(1, 1) / 90
            w = cos(tilt) * cos(half); x = sin(tilt) * cos(half); y = -sin(tilt) * sin(half); z = cos(tilt) * sin(half)
            if (format == "euroc") printf "%.0f,0,0,0,%.15f,%.15f,%.15f,%.15f,0\n", time * 1e9, w, x, y, z
            else printf "%.4f 0 0 0 %.15f %.15f %.15f %.15f\n", time, x, y, z, w
        } }'
}

@test "trajectories are matched by time, in any mix of TUM and EuRoC" {
    print_trajectory euroc 1403636580 0.05 41 20 >t.csv
    print_trajectory tum 1403636580.004 0.1 25 20 0.3 | tac >p.csv
    assert_fails 1 "--from tum" run_evaluator n
    [ "$(run_evaluator n --from tum) $(run_evaluator missing --from tum)" = "21 0" ]
    rotmetrics --from tum --truth t.csv p.csv 2>&1 | grep "4 of 25 predictions have no ground truth pose"
    assert_fails 1 "--max-dt" run_evaluator n --from tum --max-dt 0.001
    assert_near "$(run_evaluator mean --from tum)" 34.377468
    assert_near "$(run_evaluator max --from tum --align world)" 0
    assert_true "$(run_evaluator max --from tum --align camera) > 5"
    print_trajectory tum 1403636580 0.1 21 25 0.3 >p.csv
    assert_near "$(run_evaluator mean --from tum --relative 1)" 0.5
    assert_near "$(run_evaluator mean --from tum --relative 4)" 2
    [ "$(run_evaluator n --from tum --relative 4)" = 17 ]
    print_trajectory tum 1403636580 0.25 9 20 >other.csv
    [ "$(run_evaluator n --from tum --compare other.csv | sort -u)" = 5 ]
}

@test "KITTI joins by position, and BOP keeps the best score" {
    printf '1 0 0 5 0 1 0 6 0 0 1 7\n0 -1 0 5 1 0 0 6 0 0 1 7\n' >t.csv
    printf '1 0 0 0 0 1 0 0 0 0 1 0\n1 0 0 0 0 1 0 0 0 0 1 0\n' >p.csv
    assert_near "$(run_evaluator mean --from kitti)" 45
    assert_fails 1 "12 columns where a TUM file has 8" run_evaluator mean --from tum
    sed -i 1d p.csv
    assert_fails 1 "the counts must agree" run_evaluator mean --from kitti
    header=scene_id,im_id,obj_id,score,R,t,time same="1 0 0 0 1 0 0 0 1,0 0 0,-1" turned="0 -1 0 1 0 0 0 0 1,0 0 0,-1"
    printf '%s\n' $header "1,12,3,1,$same" "11,2,3,1,$same" >t.csv
    printf '%s\n' $header "1,12,3,0.2,$same" "1,12,3,0.9,$turned" "1,12,3,0.5,$same" "11,2,3,0.1,$same" >p.csv
    assert_near "$(run_evaluator mean --from bop)" 45
    assert_fails 1 "p.csv:3: scene_id,im_id,obj_id '1,12,3' is repeated" run_evaluator mean
}

@test "published and reference values on public data" {
    require_public_data
    cd "$PUBLIC_DATA/rotations"
    for expected in chess:0.1661:0.1406 fire:0.2819:0.2279 heads:0.3361:0.2849 stairs:0.7756:0.4357; do
        IFS=: read -r scene dsac search <<<"$expected"
        options=(-q --missing skip --columns "id,$QUATERNION" --truth "7scenes/${scene}_gt.txt")
        assert_near "$(rotmetrics "${options[@]}" "7scenes/${scene}_dsac_rgb.txt" | get_cell all median)" "$dsac" 5e-5
        assert_near "$(rotmetrics "${options[@]}" "7scenes/${scene}_as.txt" | get_cell all median)" "$search" 5e-5
    done
    assert_near "$(rotmetrics -q --from tum --relative 1 --truth trajectories/freiburg1_xyz-{groundtruth,rgbdslam}.txt | get_cell all mean)" 0.300307
    assert_near "$(rotmetrics -q --from kitti --relative 1 --truth trajectories/KITTI_00_{gt,ORB}.txt | get_cell all median)" 0.041074
    assert_near "$(rotmetrics -q --from bop --missing skip --truth bop/lmo_{gt,megapose}.csv | get_cell all median)" 6.6550 1e-4
}

@test "radians that exceed 2 pi are still recognised" {
    write_pair $VIEWPOINT 200,10,0 6.9,0.17,0
    assert_fails 1 "look like radians" run_evaluator mean
}

@test "times just --max-dt apart match, and repeated true times are not guessed at" {
    for start in 1 7 1305031102; do
        printf 'timestamp,rx,ry,rz\n%s.00,0,0,0\n%s.10,0,0,0\n' $start $start >t.csv
        printf 'timestamp,rx,ry,rz\n%s.01,0,0,0\n%s.09,0,0,0\n%s.110001,0,0,0\n' $start $start $start >p.csv
        [ "$(run_evaluator n)" = 2 ]
    done
    printf 'sequence,timestamp,rx,ry,rz\na,0,0,0,0\nb,0,0,0,1\n' | tee t.csv >p.csv
    assert_fails 1 "t.csv: timestamps are repeated" run_evaluator mean
    [ "$(run_evaluator mean --key sequence,timestamp)" = 0 ]
}

@test "a reconstruction given as the ground truth needs --align too" {
    write_pair $QUATERNION 1,0,0,0 1,0,0,0
    sed -i '1s/$/,status,scale,tx,ty,rmse/; 2s/$/,ok,1,0,0,0/' t.csv
    assert_fails 1 "t.csv: this is a reconstruction" run_evaluator mean
    [ "$(run_evaluator mean --align none)" = 0 ]
}
