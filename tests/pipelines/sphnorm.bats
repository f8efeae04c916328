load helpers

NUMPY_FILE=$ROOT/tests/fuzz/seeds/array/numpy.npz

# run_sphnorm TEXT OPTION...: sphnorm on a table written with \n.
run_sphnorm() {
    printf '%b' "$1" | sphnorm "${@:2}"
}

@test "numeric columns are mapped under their names, and the others pass through" {
    run_sphnorm 'id,a,label,b,note,c\n7,1,3,2,hello,3\n' >out.csv
    [ "$(head -n 1 out.csv)" = id,label,note,a,b,c ]
    assert_near "$(get_cell 7 c <out.csv)" 0.931028
    [ "$(run_sphnorm 'id,a,b,c\nx,3e-200,9,-4e-200\n' --map flat --fields a,c)" = $'id,b,a,c\nx,9,0.6,-0.8' ]
    [ "$(run_sphnorm '{"id":1,"a":1e300,"b":-1e300}\n' --format jsonl)" = '{"id":"1","a":1,"b":0}' ]
    [ "$(run_sphnorm '0,-2\n' --map flat)" = $'p0,p1\n0,-1' ]
}

@test "numeric key columns pass through unchanged" {
    for name in image_id frame 'Track ID' frameIndex trackId frame_idx timestamp timestamp_ms time sequence occluded; do
        [ "$(run_sphnorm "$name,a,b\n139,3,4\n" --map flat)" = "$name,a,b"$'\n139,0.6,0.8' ]
    done
    [ "$(run_sphnorm 'centroid,index_x\n3,4\n' --map flat)" = $'centroid,index_x\n0.6,0.8' ]
    [ "$(run_sphnorm 'frame,a\n3,4\n' --map flat --fields frame,a)" = $'frame,a\n0.6,0.8' ]
    [ "$(run_sphnorm 'frame,a,b,grad_a,grad_b\n7,2,0,5,1\n' --map flat --backward)" = $'frame,grad_a,grad_b\n7,0,0.5' ]
}

@test "the 6D and SVD maps give rotation matrices" {
    expected=$'r11,r12,r13,r21,r22,r23,r31,r32,r33\n0,-1,0,1,0,0,0,0,1'
    [ "$(run_sphnorm '0,2,0,-3,5,0\n' --map 6d)" = "$expected" ]
    [ "$(run_sphnorm 'r11,r12,r21,r22,r31,r32\n0,-3,2,5,0,0\n' --map 6d)" = "$expected" ]
    [ "$(run_sphnorm '0,-2,0,4,0,0,0,0,-1\n' --map svd)" = "$expected" ]
    assert_fails 1 "stdin:1: the two columns are zero or parallel" run_sphnorm '1,2,3,2,4,6\n' --map 6d
    assert_fails 1 "stdin:1: the nearest rotation is not unique" run_sphnorm '1,0,0,0,1,0,0,0,-1\n' --map svd
    assert_fails 1 "Column 'd' starts with text" run_sphnorm 'a,b,c,d,e,f\n0,2,0,(3),5,0\n' --map 6d
    assert_fails 1 "needs 9 numeric columns, not 6" run_sphnorm '0,2,0,-3,5,0\n' --map svd
}

@test "the 6D and SVD maps have Jacobians, backward products, decoding and losses" {
    names=id,o0,o1,o2,o3,o4,o5 values=1,2,0,0,0,4,0
    assert_near "$(run_sphnorm "$names\n$values\n" --map 6d --jacobian | get_cell 1 j7_5)" 0.25
    run_sphnorm "$names$(printf ,grad_r%s {1..3}{1..3})\n$values,0,0,0,0,0,0,0,1,0\n" --map 6d --backward >gradient.csv
    assert_near "$(get_cell 1 grad_o5 <gradient.csv)" 0.25
    [ "$(run_sphnorm '2,0,0,0,4,0,0,0,0,0,0,0,0,1,0\n' --map 6d --backward | tail -n 1)" = 0,0,0,0,0,0.25 ]
    run_sphnorm "$names\n$values\n" --map 6d --jacobian -o jacobian.npy
    grep -aq "'shape': (1, 9, 6)" jacobian.npy
    [ "$(run_sphnorm "$names\n$values\n" --map 6d --decode S3)" = $'id,qw,qx,qy,qz\n1,1,0,0,0' ]
    run_sphnorm 'id,o0,o1,o2,o3,o4,o5\n1,1,2,3,-4,5,6\n' --map 6d --decode S1 >viewpoint.csv
    paste -d, viewpoint.csv <(printf 'o0,o1,o2,o3,o4,o5\n1,2,3,-4,5,6\n') | sphnorm --map 6d --loss >loss.csv
    assert_near "$(get_cell 1 loss <loss.csv)" 0 1e-20
    assert_near "$(run_sphnorm "$names,qw,qx,qy,qz\n$values,0,1,0,0\n" --map 6d --loss | get_cell 1 loss)" 4
    assert_fails 1 "there is a column 'o4'" run_sphnorm "$names\n$values\n" --map flat --decode S3
    assert_fails 2 "require whole rotations" run_sphnorm "$names\n$values\n" --map 6d --decode S2
}

@test "the direct loss on S3 is the mean over the components" {
    run_sphnorm 'id,qw,qx,qy,qz,o0,o1,o2,o3\n1,1,0,0,0,0,0,0,0\n' --loss --map direct >loss.csv
    assert_near "$(get_cell 1 loss <loss.csv)" 0.125
    assert_near "$(get_cell 1 grad_o0 <loss.csv)" -0.25
}

@test "a row that has no point is rejected with its line" {
    assert_fails 1 "stdin:3: a zero vector" run_sphnorm 'a,b\n1,1\n0,0\n' --map flat
    assert_fails 1 "stdin:2: column 'b' is empty or NaN" run_sphnorm 'a,b\n1,NaN\n'
    assert_fails 1 "stdin:2: column 'b' is empty or NaN" run_sphnorm 'a,b,c\n1,,2\n'
    assert_fails 1 "stdin:2:" run_sphnorm 'a,b,c\n1,#DIV/0!,2\n'
    assert_fails 1 "stdin:3:" run_sphnorm 'a,b\n1,2\n1,oops\n'
    assert_fails 1 "stdin:3: column 'b' has a number here" run_sphnorm 'a,b\n1,oops\n1,2\n'
    assert_fails 1 "stdin:2: j1_1 is too large" run_sphnorm 'a,b\n1e-320,0\n' --map flat --jacobian
}

@test "the Jacobian and the backward product agree" {
    assert_near "$(run_sphnorm 'id,a,b\n1,3,4\n' --map flat --jacobian | get_cell 1 j1_0)" -0.096 1e-15
    assert_near "$(run_sphnorm 'id,grad_b,a,b,grad_a\n1,1,3,4,0\n' --map flat --backward | get_cell 1 grad_a)" -0.096 1e-15
    [ "$(run_sphnorm '2,0,5,1\n' --map flat --backward)" = $'grad_p0,grad_p1\n0,0.5' ]
    assert_fails 1 "no column 'grad_b'" run_sphnorm 'a,b,grad_a\n1,2,3\n' --backward
}

@test "encoded targets decode to themselves on every sphere" {
    for sphere in S1 S3; do
        sphnorm --encode $sphere data/cars.truth.csv | sphnorm --decode $sphere --map exp |
            rotmetrics --truth data/cars.truth.csv >errors.csv
        assert_true "$(get_cell all max <errors.csv) < 1e-9"
    done
    options=(--axes 'y,-x,z' --turn 10)
    sphnorm --encode S2 "${options[@]}" data/features/normals-test.csv |
        sphnorm --decode S2 --map exp "${options[@]}" |
        normal-eval --truth data/features/normals-test.csv >errors.csv
    assert_true "$(get_cell all rmse <errors.csv) < 1e-4"
    [ "$(run_sphnorm 'theta\n-90\n' --encode S1)" = $'theta_m0,theta_m1,theta_sign\n0,1,3' ]
    [ "$(run_sphnorm 'azimuth\n180\n' --encode S1 --turn 0)" = $'azimuth_m0,azimuth_m1,azimuth_sign\n1,0,1' ]
}

@test "decoding needs the map, since the wrong one gives another angle" {
    outputs='id,theta_o0,theta_o1,theta_s0,theta_s1,theta_s2,theta_s3\n1,0,-0.5493061443,1,0,0,0\n'
    assert_near "$(run_sphnorm "$outputs" --decode S1 --map exp | get_cell 1 theta)" 30
    assert_near "$(run_sphnorm "$outputs" --decode S1 --map sqrt-softmax | get_cell 1 theta)" 37.228 1e-3
    assert_fails 2 "--decode needs the --map" run_sphnorm "$outputs" --decode S1
    assert_fails 1 "there are sign scores" run_sphnorm "$outputs" --decode S1 --map flat
    assert_fails 1 "is ambiguous" run_sphnorm '1,0,0,0\n' --decode S3 --map flat
    assert_fails 1 "need 18 outputs, not 2" run_sphnorm '1,2\n' --decode S1 --map exp
    assert_fails 1 "sign class 4" run_sphnorm 'm0,m1,m2,sign\n1,0,0,4\n' --decode S2 --map exp
}

@test "outputs decode by name or by position, straight into viewpoint-eval" {
    sphnorm --decode S1 --map exp data/logits.csv >named.csv
    assert_true "$(viewpoint-eval --truth data/cars.truth.csv named.csv | get_cell all median) < 5"
    sphnorm --map direct -o logits.npy data/logits.csv
    sphnorm --decode S1 --map exp logits.npy | cmp - <(cut -d, -f2- named.csv)
}

@test "normals that face away are rejected, and grazing ones clamped and counted" {
    assert_fails 1 "--axes x,-y,-z" run_sphnorm 'nx,ny,nz\n0,0,1\n' --encode S2
    [ "$(run_sphnorm 'nx,ny,nz\n0,0,1\n' --encode S2 --axes x,-y,-z)" = $'m0,m1,m2,sign\n0,1,0,0' ]
    run -0 run_sphnorm 'id,nx,ny,nz\n1,1,1,0.01\n' --encode S2
    [[ $output == *"1 grazing normal"* && $output == *$'\n1,0,0,1,1'* ]]
}

@test "radians in a column of degrees cause a warning" {
    run -0 run_sphnorm 'azimuth\n3.141592653589793\n' --encode S1 --turn 0
    [[ $output == *--radians* ]]
    run -0 run_sphnorm 'azimuth\n3.141592653589793\n' --encode S1 --turn 0 --radians
    [ "$output" = $'azimuth_m0,azimuth_m1,azimuth_sign\n1,0,1' ]
}

@test "losses come with their parts and gradients" {
    run_sphnorm 'id,nx,ny,nz,o0,o1,o2,s0,s1,s2,s3\n1,0,0,-2,0,0,0,0,0,0,0\n' --loss >loss.csv
    assert_near "$(get_cell 1 point_loss <loss.csv)" 4.226497
    assert_near "$(get_cell 1 loss <loss.csv)" 5.612792
    assert_near "$(get_cell 1 grad_s0 <loss.csv)" -0.75
    assert_fails 1 "no targets" run_sphnorm 'o0,o1\n1,2\n' --loss
}

@test "arrays go in and out, from files, pipes and gzip" {
    sphnorm data/features/test.npz >table.csv
    sphnorm -o points.npy data/features/test.npz
    gzip <points.npy | sphnorm --map direct -o again.npz
    sphnorm --map direct <again.npz | cmp - table.csv
    [ "$(sphnorm points.npy points.npy | wc -l)" -eq 601 ]
    [ "$(sphnorm --map flat --array features "$NUMPY_FILE" | tail -n 1)" = 0.6,0,-0.8 ]
    sphnorm --jacobian --array features -o jacobians.npy "$NUMPY_FILE"
    grep -aq "f4', 'fortran_order': False, 'shape': (2, 3, 3)" jacobians.npy
    assert_fails 1 "(features, mask); select one with --array" sphnorm "$NUMPY_FILE"
}

@test "a truncated array leaves an earlier output as it was" {
    sphnorm -o whole.npy data/features/test.npz
    head -c -8 whole.npy >cut.npy
    cp whole.npy out.npy
    assert_fails 1 "cut.npy: truncated" sphnorm -o out.npy cut.npy
    cmp whole.npy out.npy
}

@test "many rows give the same bytes at any thread count" {
    awk 'BEGIN { print "a,b,c"; for (i = 1; i <= 60000; i++) print sin(i) "," cos(i) "," i % 7 }' >in.csv
    sphnorm --threads 1 in.csv >one.csv
    sphnorm --threads 3 in.csv | cmp - one.csv
    sphnorm --threads 3 --map direct -o in.npy in.csv
    sphnorm --threads 3 --columns a,b,c in.npy | cmp - one.csv
}

@test "sphnorm does not load BLAS" {
    libraries=$(ldd "$(command -v sphnorm)")
    [[ $libraries == *libc.so* && $libraries != *blas* ]]
}
