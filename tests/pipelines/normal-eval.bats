load helpers

MAPS=(-q --truth data/normals/truth --mask data/normals/mask)

# write_npy FILE TYPE SHAPE BYTE...: a NumPy file of one-byte values.
write_npy() {
    local header="{'descr': '|$2', 'fortran_order': False, 'shape': ($3), }" byte
    {
        printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "$header"
        for byte in "${@:4}"; do printf '%b' "\\0$(printf %o $((byte & 255)))"; done
    } >"$1"
}

run_evaluator() {
    normal-eval -q --truth t.npy p.npy "${@:2}" | get_cell all "$1"
}

@test "colours decode as 2v/max - 1, or as v/128 - 1" {
    write_npy t.npy u1 1,1,3 255 128 128
    write_npy p.npy u1 1,1,3 128 128 255
    assert_near "$(run_evaluator mean)" 89.5497 1e-4
    assert_near "$(run_evaluator mean --decode 128)" 90
}

@test "pixels are pooled over directories matched by name" {
    normal-eval "${MAPS[@]}" data/normals/predicted --by image >out.csv
    [ "$(head -n 1 out.csv)" = group,n,missing,mean,median,rmse,acc11.25,acc22.5,acc30 ]
    [ "$(cut -d, -f1,2 out.csv | xargs)" = "group,n ball,2668 ring,2392 ripples,3320 mean,8380 all,8380" ]
    assert_near "$(get_cell all mean <out.csv)" 7.570294
    assert_near "$(get_cell all median <out.csv)" 7.090236
    [ "$(normal-eval "${MAPS[@]}" data/normals/predicted/* --by image --threads 1)" = "$(cat out.csv)" ]
    [ "$(normal-eval "${MAPS[@]::3}" data/normals/predicted --by image)" = "$(cat out.csv)" ]
    [ "$(normal-eval "${MAPS[@]}" data/normals/truth | get_cell all rmse)" = 0 ]
}

@test "a missing file or normal scores 180, and a true one that is absent is left out" {
    cp -r data/normals/predicted incomplete
    rm incomplete/ring.png
    [ "$(normal-eval "${MAPS[@]}" incomplete --by image | grep ^ring)" = ring,2392,2392,180,180,180,0,0,0 ]
    [ "$(normal-eval "${MAPS[@]}" incomplete --missing skip | tail -n 1 | cut -d, -f2,3)" = 5988,2392 ]
    write_npy t.npy i1 1,3,3 0 0 1 0 0 1 0 0 0
    write_npy p.npy i1 1,3,3 0 0 5 0 0 0 1 0 0
    [ "$(run_evaluator n) $(run_evaluator missing) $(run_evaluator mean)" = "2 1 90" ]
}

@test "arrays may be stacked or planar, masked, and smaller than the ground truth" {
    write_npy t.npy i1 2,2,4,3 $(for _ in $(seq 16); do echo 0 0 1; done)
    write_npy p.npy i1 2,3,1,2 0 1 0 0 1 0 0 0 0 0 1 1
    write_npy mask.npy b1 2,4 0 1 0 0 0 0 0 0
    normal-eval -q --truth t.npy p.npy --mask mask.npy --by image >out.csv
    assert_near "$(get_cell t-0 mean <out.csv)" 18.434949
    assert_near "$(get_cell t-1 mean <out.csv)" 0
    assert_near "$(run_evaluator mean --mask mask.npy --resize nearest)" 0
    assert_fails 1 "4 x 2 pixels, expected 2 x 1" normal-eval --truth p.npy t.npy
    write_npy p.npy i1 1,1,3 0 0 1
    assert_fails 1 "image count is 1, expected 2" run_evaluator mean
    write_npy p.npy i1 2,2 0 0 1 1
    assert_fails 1 "array shape is (2, 2)" run_evaluator mean
}

@test "real numbers that are colours are rejected without --decode" {
    write_npy t.npy i1 1,1,3 0 0 1
    write_npy p.npy f2 1,1,3 0 56 0 56 0 60 # 0.5, 0.5, 1
    assert_fails 1 "--decode float-1" run_evaluator mean
    assert_near "$(run_evaluator mean --decode float-1 --truth-decode standard)" 0
}

@test "flipped or exchanged axes give a warning, with the option that undoes them" {
    for axes in -x,y,z x,-y,-z y,x,z -x,-y,-z; do
        normal-eval "${MAPS[@]}" --truth-axes $axes data/normals/predicted 2>stderr.txt
        grep -q -- "flipped.* --axes $axes\$" stderr.txt
        normal-eval "${MAPS[@]}" --truth-axes $axes --axes $axes data/normals/predicted 2>stderr.txt | get_cell all mean >mean
        assert_near "$(cat mean)" 7.570294
        [ ! -s stderr.txt ]
    done
}

@test "tables of normals join by id" {
    printf 'id,kind,nx,ny,nz\na,u,0,0,-1\nb,u,0,1,0\nc,v,1,0,0\n' >t.csv
    printf 'id,nx,ny,nz\nc,0,0,0\nb,0,2,2\na,0,0,-3\n' >p.csv
    normal-eval -q --truth t.csv p.csv --by kind >out.csv
    assert_near "$(get_cell u mean <out.csv)" 22.5
    [ "$(get_cell v missing <out.csv)" = 1 ]
    assert_near "$(normal-eval -q --truth t.csv p.csv --per-row | get_cell b error)" 45
    assert_fails 2 "for images" normal-eval --truth t.csv p.csv --mask data/normals/mask
}

@test "error maps hold truth, prediction and error, and never replace an input" {
    normal-eval "${MAPS[@]}" data/normals/predicted --error-maps maps
    [ "$(echo maps/*)" = "maps/ball.png maps/ring.png maps/ripples.png" ]
    assert_fails 1 "252 x 95 pixels" normal-eval --truth data/normals/truth/ball.png maps/ball.png
    cp -r data/normals/predicted predicted_copy
    assert_fails 2 "would overwrite" normal-eval "${MAPS[@]}" predicted_copy --error-maps ./predicted_copy/
}

@test "bad files are rejected by name" {
    cp -r data/normals/predicted bad
    head -c 900 data/normals/predicted/ring.png >bad/ring.png
    assert_fails 1 "bad/ring.png: bad PNG: the file is truncated" normal-eval "${MAPS[@]}" bad
    assert_fails 1 "a grey image has no normals" normal-eval "${MAPS[@]}" data/normals/mask
    rm bad/ring.png
    assert_fails 1 "no mask for" normal-eval "${MAPS[@]::3}" --mask bad bad
    touch bad/ball.npy
    assert_fails 1 "has the same name" normal-eval "${MAPS[@]}" bad
    mkdir none
    assert_fails 1 "no .png, .npy or .npz files" normal-eval "${MAPS[@]}" none
}

@test "DiLiGenT" {
    require_public_data
    (cd "$PUBLIC_DATA/normals" && normal-eval -q --truth truth --mask mask predicted --by image) >out.csv
    assert_near "$(get_cell bear mean <out.csv)" 5.9882 1e-4
    assert_near "$(get_cell harvest mean <out.csv)" 12.2019 1e-4
    assert_near "$(get_cell all median <out.csv)" 4.990333
    assert_near "$(get_cell all rmse <out.csv)" 10.6674 1e-4
}

@test "colours in a table are rejected until decoded" {
    printf 'id,nx,ny,nz\na,255,128,128\n' >t.csv
    printf 'id,nx,ny,nz\na,128,128,255\n' >p.csv
    assert_fails 1 "t.csv: the values are colours from 0 to 255" normal-eval --truth t.csv p.csv
    assert_near "$(normal-eval --truth t.csv p.csv --decode float-255 | get_cell all mean)" 89.5497 1e-4
    assert_near "$(normal-eval --truth t.csv p.csv --decode float-255 --axes z,y,x | get_cell all mean)" 0
}

@test "a true normal that lacks any component is not scored as a missing prediction" {
    printf 'id,nx,ny,nz\na,0,0,1\nb,1,0,\n' >t.csv
    assert_fails 1 "t.csv:3: this ground truth row has no value" normal-eval --truth t.csv t.csv
}

@test "decoded background colours are not scored, with or without a mask" {
    grey='[0.0039216,0.0039216,0.0039216]'
    echo "[[[0,0,1],$grey],[[-1,-1,-1],[1,1,1]]]" >t.json
    echo '[[[0,1,1],[1,0,0]],[[1,0,0],[1,0,0]]]' >p.json
    echo '[[1,1],[1,1]]' >mask.json
    for mask in "" "--mask mask.json"; do
        normal-eval -q --truth t.json p.json $mask >out.csv
        [ "$(get_cell all n <out.csv)" = 1 ]
        assert_near "$(get_cell all mean <out.csv)" 45
    done
    echo '[[[0,0,7],[0,0,0.001]],[[2,2,2],[0,3,0]]]' >t.json
    [ "$(normal-eval -q --truth t.json p.json | get_cell all n)" = 4 ]
}

@test "--resize nearest takes source pixel floor(x * ratio)" {
    a='[1,0,0]' b='[0,1,0]'
    echo "[[$a,$b],[$a,$b]]" >p.json
    echo "[[$a,$a,$b],[$a,$a,$b],[$a,$a,$b]]" >t.json
    assert_near "$(normal-eval -q --truth t.json p.json --resize nearest | get_cell all mean)" 0
}

@test "a list of vectors may predict a table" {
    printf 'nx,ny,nz\n0,0,1\n0,1,0\n' >t.csv
    echo '[[0,0,1],[1,0,0]]' >p.json
    assert_near "$(normal-eval -q --truth t.csv p.json | get_cell all mean)" 45
}

@test "transparent ground truth pixels are not scored" {
    # Two pixels of (128, 128, 255), with alpha 255 and 0.
    base64 -d >t.png <<<iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAAD0lEQVR4nGNoaPj/H4gZABf8BP5waVHRAAAAAElFTkSuQmCC
    echo '[[[0,0,1],[1,0,0]]]' >p.json
    normal-eval -q --truth t.png p.json >out.csv
    [ "$(get_cell all n <out.csv)" = 1 ]
    assert_near "$(get_cell all mean <out.csv)" 0 0.5
}
