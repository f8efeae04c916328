load helpers

@test "every representation and Euler sequence reads back as the same rotation" {
    truth=data/views.truth.csv
    for kind in quaternion matrix vector viewpoint 6d; do
        assert_near "$(rotconvert --to $kind $truth | rotmetrics -q --truth $truth | get_cell all max)" 0 1e-10
    done
    printf '%s\n' id,qw,qx,qy,qz a,1,0,0,0 b,1,0,1,0 c,0,1,0,0 d,1,1,1,1 e,1,-1,0,0 f,1,2,-3,4 g,0,0,1,1 h,1,-1,-1,1 >t.csv
    for sequence in {xyz,xzy,yxz,yzx,zxy,zyx,xyx,xzx,yxy,yzy,zxz,zyz}; do
        for spelling in "$sequence" "${sequence^^}"; do
            rotconvert --to euler --euler "$spelling" t.csv -o p.csv
            assert_near "$(rotmetrics -q --euler "$spelling" --truth t.csv p.csv | get_cell all max)" 0 1e-10
        done
    done
}

@test "other columns pass through, poses invert, and missing rows stay" {
    printf '%s\n' id,qw,qx,qy,qz,note,tx,ty,tz '007,0,0,0,-2,"a, b",1,2,3' 8,,,,,,,, >t.csv
    printf '%s\n' id,note,r11,r21,r31,r12,r22,r32,tx,ty,tz '007,"a, b",-1,0,0,0,-1,0,1,2,-3' 8,,,,,,,,,, >expected.csv
    rotconvert --to 6d --invert t.csv | diff - expected.csv
    assert_fails 1 "no column 'tz'" rotconvert --invert <<<$'rx,ry,rz,tx,ty\n0,0,1,2,3'
    [ "$(echo '5 1 2 3 0 0 0 -1' | rotconvert --from tum | xargs)" = "timestamp,qw,qx,qy,qz,tx,ty,tz 5,1,0,0,0,1,2,3" ]
}

@test "Euler sequences, names and units are converted" {
    printf 'id,yaw,pitch,roll\na,90,0,0\n' >t.csv
    assert_near "$(rotconvert --euler ZYX --to-euler xyz:u,v,w --to-unit radians t.csv | get_cell a w)" 1.5707963
    assert_near "$(rotconvert --euler ZYX --invert t.csv | get_cell a yaw)" -90
    assert_fails 2 "needs the sequence" rotconvert --to euler data/views.truth.csv
    assert_fails 2 "--euler is unused" rotconvert --to matrix --euler xyz data/views.truth.csv
    sed -i 's/90/1.57/' t.csv
    rotconvert --euler ZYX t.csv 2>&1 | grep "warning: no angle is over 2 pi"
}

@test "raw network outputs are orthonormalised" {
    printf 'id,r11,r12,r13,r21,r22,r23,r31,r32,r33\na,2,2,0,0,2,0,0,0,2\n' >t.csv
    assert_fails 1 "t.csv:2: the matrix is not a rotation" rotconvert t.csv
    assert_near "$(rotconvert --to vector --orthonormalize gram-schmidt t.csv | get_cell a rz)" 0
    assert_near "$(rotconvert --to vector --orthonormalize svd t.csv | get_cell a rz)" -0.4636476
    assert_near "$(echo '0 3 0 -1 7 0' | rotconvert --rotation 6d --to vector | tail -n 1 | cut -d, -f3)" 1.5707963
    assert_fails 1 "stdin:1: the vectors of the matrix are zero or parallel" rotconvert --rotation 6d <<<'1 2 3 2 4 6'
}
