# rotmetrics on whole poses: input formats, directions, and the metrics beyond rotation errors.
load helpers

POSE=id,qw,qx,qy,qz,tx,ty,tz
FIXTURES=$ROOT/tests/fixtures
IDENTITY='[[1,0,0],[0,1,0],[0,0,1]]'

# get_metric NAME OPTION...: the pooled value.
get_metric() {
    rotmetrics -q --metrics "$@" | get_cell all "$1"
}

# assert_same_poses FILE [OPTION...]: FILE has the poses of t.csv.
assert_same_poses() {
    assert_near "$(get_metric max --truth t.csv "$@")" 0 1e-9
    assert_near "$(get_metric ate_rmse --truth t.csv "$@")" 0 1e-9
}

# The poses of the fixtures.
write_truth() {
    printf '%s\n' $POSE a.png,1,0,0,0,0,0,2 'é b.png,1,0,0,1,1,0,0' >t.csv
}

# print_path COUNT [SCALE [NOISE]]: a camera-to-world TUM file. With SCALE, its world is turned about z and shifted.
print_path() {
    awk -v count="$1" -v scale="${2:-0}" -v noise="${3:-0}" 'BEGIN { for (i = 0; i < count; i++) {
        x = cos(i) + noise * sin(i * i); y = sin(2 * i); z = i / 9
        qw = 2 + cos(i); qx = sin(i) + noise * cos(i * i); qy = cos(3 * i); qz = sin(i / 2)
        if (scale) printf "%d %.15f %.15f %.15f %.15f %.15f %.15f %.15f\n", i, 5 - scale * y, scale * x, scale * z, qx - qy, qx + qy, qz + qw, qw - qz
        else printf "%d %.15f %.15f %.15f %.15f %.15f %.15f %.15f\n", i, x, y, z, qx, qy, qz, qw } }'
}

@test "arrays and nested JSON give the poses of the table" {
    write_truth
    assert_same_poses "$FIXTURES/poses.npz"
    rotmetrics -q --truth "$FIXTURES/poses.npz" --by scene t.csv | grep -q '^9007199254740993,1,'
    first='[1,0,0,0],[0,1,0,0],[0,0,1,2]' second='[0,-1,0,1],[1,0,0,0],[0,0,1,0]'
    echo "[[$first],[$second]]" >list.json
    assert_same_poses list.json --by-position
    echo "{\"é b.png\": [$second,[0,0,0,1]], \"a.png\": [$first,[0,0,0,1]]}" >dictionary.json
    assert_same_poses dictionary.json
    echo "[{\"id\": \"é b.png\", \"pose\": [$second]}, {\"id\": \"a.png\", \"pose\": [$first]}]" >records.json
    assert_same_poses records.json
    echo '{"names": ["a.png", "é b.png"], "q": [[0,0,0,1], [0,0,1,1]], "t": [[0,0,2], [1,0,0]]}' >rows.json
    assert_same_poses rows.json --columns qx,qy,qz,qw
    rotconvert -q --to matrix t.csv -o poses.npy
    assert_same_poses poses.npy --by-position
    [ "$(viewpoint-eval -q --truth poses.npy <list.json | get_cell all acc7.5)" = 100 ]
    echo "[null, [$second]]" >list.json
    [ "$(rotmetrics -q --truth poses.npy list.json | get_cell all missing)" = 1 ]
}

@test "an array that is ambiguous, ragged or transposed is rejected" {
    echo "[$IDENTITY]" >t.json
    echo "{\"coarse\": [$IDENTITY], \"fine\": [[[0,-1,0],[1,0,0],[0,0,1]]]}" >p.json
    assert_fails 1 "give --array NAME" rotmetrics --truth t.json p.json
    assert_near "$(get_metric mean --truth t.json p.json --array fine)" 90
    assert_fails 1 "no translations" get_metric ate_rmse --truth t.json t.json
    assert_fails 1 "item 2 does not fit" rotconvert <<<"[$IDENTITY, [[1,0,0],[0,1],[0,0,1]]]"
    assert_fails 1 "stdin:1: the last row" rotconvert <<<'[[[1,0,0,0],[0,1,0,0],[0,0,1,0],[3,4,5,1]]]'
    assert_fails 1 "found (1, 1, 3)" rotconvert <<<'[[[1,0,0]]]'
    assert_fails 1 "order is never guessed" rotconvert <<<'[[1,0,0,0]]'
    assert_fails 1 "array 'names' must be 1 " rotconvert <<<"{\"R\": [$IDENTITY], \"names\": [\"a\", \"b\"]}"
}

@test "COLMAP's images are joined by name, as text, binary or a directory" {
    write_truth
    printf '%s\r\n' '1 1 0 0 1 1 0 0 1 é b.png' '1.5 2 -1 3 4 7 5 6 8 7 8 -1' '2 1 0 0 0 0 0 2 1 a.png' '' >images.txt
    assert_same_poses images.txt --from colmap
    assert_same_poses "$FIXTURES/images.bin"
    mkdir -p truth/{one,two} predicted/{one,two}
    for model in {truth,predicted}/{one,two}; do cp "$FIXTURES/images.bin" $model; done
    [ "$(rotmetrics -q --by file --truth truth/one --truth truth/two predicted/two predicted/one | get_cell two n)" = 2 ]
    head -c 100 "$FIXTURES/images.bin" >cut.bin
    assert_fails 1 "cut.bin: truncated" rotconvert cut.bin
    echo '3 1 0 0 0 a.png' >>images.txt
    assert_fails 1 "images.txt:5: expected IMAGE_ID" rotconvert --from colmap images.txt
}

@test "BOP instances are matched by score and translation, in the scene of the directory" {
    same='1 0 0 0 1 0 0 0 1' turned='0 -1 0 1 0 0 0 0 1'
    mkdir 000007
    printf '{"3": [{"obj_id": 5, "cam_R_m2c": [%s], "cam_t_m2c": [0,0,700]}, {"obj_id": 5, "cam_R_m2c": [%s], "cam_t_m2c": [90,0,700]}],
        "4": [{"obj_id": 5, "cam_R_m2c": [%s], "cam_t_m2c": [0,0,700]}]}' "${same// /,}" "${turned// /,}" "${same// /,}" >000007/scene_gt.json
    printf '%s\n' scene_id,im_id,obj_id,score,R,t,time "7,3,5,0.1,$turned,0 0 700,1" "7,3,5,0.9,$turned,87 0 700,1" \
        "7,3,5,0.5,$same,0 0 705,1" "8,4,5,1,$same,0 0 700,1" >p.csv
    rotmetrics -q --truth 000007/scene_gt.json --missing skip --metrics max,translation_mean p.csv >out.csv
    [ "$(tail -n 1 out.csv)" = all,2,1,0,4 ]
    [ "$(rotmetrics -q --truth 000007/scene_gt.json --per-row p.csv | cut -d, -f1-4 | xargs)" = \
        "scene_id,im_id,obj_id,score 7,3,5,0.5 7,3,5,0.9 7,4,5," ]
    cp 000007/scene_gt.json .
    assert_fails 1 "the scene_id is unknown" rotmetrics --truth scene_gt.json p.csv
}

@test "each file has a direction, and an ambiguous one must be given" {
    write_truth
    rotconvert --invert t.csv -o inverse.csv
    assert_same_poses inverse.csv --pose camera-to-world --truth-pose world-to-camera
    assert_near "$(get_metric ate_rmse --truth inverse.csv --pose camera-to-world "$FIXTURES/images.bin")" 0
    echo '{"c2w": [[[1,0,0,0],[0,1,0,0],[0,0,1,-2]], [[0,1,0,0],[-1,0,0,1],[0,0,1,0]]]}' >named.json
    assert_same_poses named.json --by-position
    printf 'timestamp,a,b,c\n0,0,50,20\n1,0,60,20\n' >t.csv
    printf 'timestamp,a,b,c\n0,70,50,20\n1,30,60,20\n' >p.csv
    assert_near "$(get_metric max --euler xyz --symmetry x:inf --truth t.csv p.csv)" 0
    assert_fails 1 "give --pose" rotmetrics --euler xyz --relative 1 --truth t.csv p.csv
    print_path 3 >path.txt
    assert_fails 1 "give --pose" rotmetrics --from tum --symmetry z:2 --truth path.txt path.txt
}

@test "translation errors are between camera centres, and a missing pose is never recalled" {
    printf '%s\n' $POSE a,1,0,0,0,3,0,0 b,1,0,0,0,0,0,0 c,1,0,0,0,0,0,0 >t.csv
    printf '%s\n' $POSE a,0,0,0,1,3,0,0 b,1,0,0,0,0,0,2 c,1,0,0,0,,, >p.csv
    [ "$(get_metric translation_mean --truth t.csv p.csv)" = inf ]
    [ "$(get_metric translation_median --truth t.csv p.csv)" = 6 ]
    [ "$(get_metric translation_mean --truth t.csv p.csv --missing skip)" = 4 ]
    [ "$(get_metric translation_mean --truth t.csv p.csv --missing skip --pose object-to-camera)" = 1 ]
    assert_near "$(get_metric recall@7/5 --truth t.csv p.csv)" 33.333333
    [ "$(get_metric recall@2/5 --truth t.csv p.csv)" = 0 ]
}

@test "alignments undo a change of world, scale and camera" {
    print_path 30 >t.txt
    print_path 30 1 >rigid.txt
    print_path 30 3 >scaled.txt
    options=(--from tum --truth t.txt)
    assert_true "$(get_metric ate_rmse "${options[@]}" rigid.txt) > 4"
    for metric in ate_rmse rpe_rmse max; do
        assert_near "$(get_metric $metric "${options[@]}" --align rigid rigid.txt)" 0
        assert_near "$(get_metric $metric "${options[@]}" --align world rigid.txt)" 0
        assert_near "$(get_metric $metric "${options[@]}" --align similarity scaled.txt)" 0
    done
    assert_true "$(get_metric rpe_rmse "${options[@]}" --align rigid scaled.txt) > 1"
    awk '{ printf "%s %s %s %s %.15f %.15f %.15f %.15f\n", $1, $2, $3, $4, $5 + $8, $6 + $7, $7 - $6, $8 - $5 }' rigid.txt >both.txt
    assert_true "$(get_metric max "${options[@]}" --relative 1 both.txt) > 10"
    assert_near "$(get_metric max "${options[@]}" --relative 1 --align camera both.txt)" 0
    assert_near "$(get_metric rpe_rmse "${options[@]}" --relative 2 --align camera both.txt)" 0
    assert_fails 2 "absolute poses" rotmetrics --metrics ate_rmse,mean --relative 2 "${options[@]}" t.txt
    printf '%s\n' '0 0 0 0 0 0 0 1' '1 0 0 1 0 0 0 1' >t.txt
    printf '%s\n' '0 0 0 0 0 0 1 1' '1 0 0 1 0 0 1 1' >line.txt
    assert_near "$(get_metric max "${options[@]}" --align rigid line.txt)" 0
}

@test "motions and time matches stay within a sequence or a file" {
    printf '%s\n' sequence,$POSE u,1,1,0,0,0,0,0,0 u,2,1,0,0,0,1,0,0 v,3,1,0,0,0,0,0,0 v,4,1,0,0,0,1,0,0 >t.csv
    printf '%s\n' $POSE 1,1,0,0,0,0,0,0 2,1,0,0,0,2,0,0 3,1,0,0,0,50,0,0 4,1,0,0,0,58,0,0 >p.csv
    assert_near "$(get_metric rpe_rmse --truth t.csv p.csv)" 5
    rotmetrics -q --metrics rpe_rmse --per-row --truth t.csv p.csv >rows.csv
    [ "$(cut -d, -f1,2,10 rows.csv | xargs)" = "sequence,id,motion_error u,1,1 u,2, v,3,7 v,4," ]
    mkdir truth predicted
    print_path 9 | tee truth/a.txt >predicted/a.txt
    print_path 7 2 | tee truth/b.txt >predicted/b.txt
    rotmetrics -q --from tum --by file --truth 'truth/*' --metrics ate_rmse predicted/{b,a}.txt >out.csv
    [ "$(get_cell b n <out.csv) $(get_cell all ate_rmse <out.csv)" = "7 0" ]
}

@test "all pairs: hand-computed values, pooling, and invariance" {
    # Of the three pairs, a-c has a direction error of atan(0.1) = 5.710593, and b-c of atan(0.2) = 11.309932.
    printf '%s\n' $POSE a,1,0,0,0,0,0,0 b,1,0,0,0,1,0,0 c,1,0,0,0,2,0,0 >t.csv
    printf '%s\n' $POSE a,1,0,0,0,0,0,0 b,1,0,0,0,-1,0,0 c,1,0,0,0,-2,0.2,0 >p.csv
    options=(--relative all --truth t.csv p.csv)
    assert_near "$(get_metric rta@6 "${options[@]}")" 66.666667
    assert_near "$(get_metric maa@10 "${options[@]}")" 50
    assert_near "$(get_metric auc@10 "${options[@]}")" '100 * (20 - 5.710593 / 2) / 30' 1e-5
    sed -i '1s/^/scene,/; 2,$ { s/^/u,/p; s/^u,/v,2/ }' t.csv p.csv
    assert_near "$(get_metric auc@10 --by scene "${options[@]}")" '100 * (40 - 1.5 * 5.710593) / 60' 1e-5
    sed -i '$d' p.csv
    assert_near "$(get_metric rra@1 --by scene "${options[@]}")" 66.666667
    assert_near "$(get_metric rra@1 --by scene --missing skip "${options[@]}")" 100
    assert_fails 2 "give --relative all" rotmetrics --metrics rra@5 --truth t.csv p.csv
    print_path 300 >t.txt
    print_path 300 3 >p.txt
    assert_near "$(get_metric auc@1 --from tum --relative all --truth t.txt p.txt)" 100
    print_path 300 3 0.1 >p.txt
    options=(-q --from tum --relative all --metrics "mean,auc@5" --ci --replicates 50 --truth t.txt p.txt)
    [ "$(rotmetrics "${options[@]}" --threads 1)" = "$(rotmetrics "${options[@]}" --threads 3)" ]
}

@test "Euler errors are of the angles as written, around the circle" {
    printf 'id,pitch,yaw,roll\na,10,95,179\n' >t.csv
    printf 'id,pitch,yaw,roll\na,13,89,-178\n' >p.csv
    rotmetrics -q --euler XYZ --metrics mae_pitch,mae_yaw,mae_roll,mae --truth t.csv p.csv >out.csv
    [ "$(tail -n 1 out.csv)" = all,1,0,3,6,3,4 ]
    rotconvert --euler XYZ --to quaternion t.csv -o quaternions.csv
    assert_near "$(get_metric mae --euler XYZ --truth quaternions.csv p.csv)" 4
    assert_fails 2 "the angles are pitch,yaw,roll" rotmetrics --metrics mae_tilt --euler XYZ --truth t.csv p.csv
    assert_fails 2 "mae needs Euler angles" rotmetrics --metrics mae --truth quaternions.csv quaternions.csv
    sed -i '1s/.*/id,yaw,pitch,roll/' t.csv
    assert_fails 1 "XYZ:pitch,yaw,roll for head poses" rotmetrics --euler XYZ --truth t.csv p.csv
}

@test "evo's values on public trajectories" {
    require_public_data
    cd "$PUBLIC_DATA/rotations/trajectories"
    for expected in ate_rmse:rigid:0.013470089:1.3034497 ate_rmse:similarity:0.013389385:0.9377091 \
        rpe_rmse:none:0.005764371:0.0281204; do
        IFS=: read -r metric mode tum kitti <<<"$expected"
        assert_near "$(get_metric "$metric" --align "$mode" --from tum --truth freiburg1_xyz-{groundtruth,rgbdslam}.txt)" "$tum" 1e-9
        assert_near "$(get_metric "$metric" --align "$mode" --from kitti --truth KITTI_00_{gt,ORB}.txt)" "$kitti" 1e-7
    done
}
