load helpers

SAMPLES=$BATS_TEST_DIRNAME/../fuzz/seeds

# expect_rows ARGUMENT...: kp-convert's rows, without the header, are those on standard input.
expect_rows() {
    kp-convert -q "$@" </dev/null >actual.out
    diff - <(tail -n +2 actual.out)
}

@test "COCO keeps unlabelled objects, and joins categories by their points' names" {
    expect_rows "$SAMPLES/keypoints/coco.json" <<'END'
10,7,yard.jpg,cat,1,2,3,4,,,,
11,7,yard.jpg,fish,7,8,,,,,5,6
12,7,yard.jpg,cat,,,,,,,,
13,7,yard.jpg,cat,,,,,,,,
END
    expect_rows --category fish "$SAMPLES/keypoints/coco.json" <<<'11,7,yard.jpg,fish,5,6,7,8'
}

@test "a COCO result list has scores, and takes names from --skeleton" {
    kp-convert --skeleton head,tail --min-score 0.3 "$SAMPLES/keypoints/results.json" >k.csv
    [ "$(get_cell 7-1 head_score <k.csv),$(get_cell 7-1 tail_x <k.csv),$(get_cell 7-2 score <k.csv)" = 0.5,,0.8 ]
    assert_fails 1 "names 17 points, but there are 2" kp-convert --skeleton coco17 "$SAMPLES/keypoints/results.json"
}

@test "scores are found under the names that MMPose and others give them" {
    echo '[{"keypoints": [[1, 2], [3, 4], [5, 6]], "keypoint_scores": [0.5, 0, 1]}]' >mmpose.json
    expect_rows mmpose.json <<<'1,1,2,0.5,,,,5,6,1'
    assert_fails 1 'a list of 3 numbers' kp-convert <(sed 's/0.5, //' mmpose.json)
    assert_fails 1 'must be in one list' kp-convert <(sed 's/^.//; s/.$//; p' mmpose.json)
    printf 'nose-x,nose-y,nose-prob,tail-x,tail-y,tail-probability\n1,2,0.5,3,4,0\n' >hyphens.csv
    expect_rows hyphens.csv <<<'1,1,2,0.5,,,'
}

@test "DeepLabCut reads back, also gzipped and with decimal commas" {
    kp-convert data/walker.dlc.csv | cut -d, -f 1,4- | cmp - data/walker.csv
    tr ,. ';,' <data/walker.dlc.csv | sed 's/$/;\r/' | gzip | kp-convert | cut -d, -f 1,3- | cmp - data/walker.csv
    sed '6s/,[^,]*$//' data/walker.dlc.csv >ragged.csv
    assert_fails 1 "ragged.csv:6:" kp-convert ragged.csv
    cat data/walker.dlc.csv - <<<unlabelled,,, | kp-convert >unlabelled.csv
    tail -n 1 unlabelled.csv | grep -qx 'unlabelled,*'
}

@test "several animals get a row each, and the scene's points are set apart" {
    sed 's/^labeled-data,video,/,/; s/^\([a-z]*\),,,/\1,/; s/^,//' "$SAMPLES/convert/animals.csv" >flat.csv
    expect_rows flat.csv <<'END'
img1.png-ann,img1.png,ann,1,2,0.5,3,4,1
img2.png-ann,img2.png,ann,7,8,1,,,
img1.png-bob,img1.png,bob,5,6,0.25,,,
img2.png-bob,img2.png,bob,11,12,1,13,14,0.75
END
    assert_fails 0 "--individual single" kp-convert flat.csv
    kp-convert --individual single "$SAMPLES/convert/animals.csv" >scene.csv
    [ "$(get_cell labeled-data/video/img2.png-single corner_y <scene.csv)" = 23 ]
    assert_fails 1 "there are 'ann' 'bob'" kp-convert --individual cy flat.csv
}

@test "SLEAP, .pts and CUB" {
    expect_rows "$SAMPLES/convert/sleap.csv" <<<$'0-mouse,mouse,0,0.9,sleap,0,1,2,0.5,3,4,1\n0-2,1,0,0.8,sleap,0,5,6,1,,,'
    expect_rows "$SAMPLES/convert/face.pts" <<<'face,1.5,2,3,4'
    head -n 4 "$SAMPLES/convert/face.pts" >short.pts
    assert_fails 1 "short.pts:4: point count is 1, but n_points is 2" kp-convert short.pts
    mkdir -p birds/parts
    cp "$SAMPLES/convert/part_locs.txt" birds/parts
    printf '1 left eye\n2 right eye\n' >birds/parts/parts.txt
    [ "$(kp-convert birds | get_cell 2 right_eye_y)" = 8 ]
}

@test "an OpenPose directory is read in the order of its frames, empty ones included" {
    mkdir video
    cp "$SAMPLES/convert/frame_keypoints.json" video/f10_keypoints.json
    echo '{"version": 1.3, "people": []}' >video/f9_keypoints.json
    touch video/preview.png
    expect_rows video <<'END'
f9-1,f9,1,,,,,,,,,
f10-1,f10,1,1,2,0.5,,,,3,4,1
f10-2,f10,2,5,6,1,7,8,0.25,,,
END
    expect_rows --output shapes --individual 1 video/f10_keypoints.json <<<'f10-1,f10,1,1,2,3,4,5,6'
    head -c 60 video/f10_keypoints.json >video/f11_keypoints.json
    assert_fails 1 "f11_keypoints.json:2:" kp-convert video -o k.csv
    [ ! -e k.csv ]
}

@test "unnamed points get the skeleton that fits them" {
    awk -F, 'NR > 1 && NR < 12 {
        file = "f" NR ".json"; printf "{\"people\": [{\"pose_keypoints_2d\": [" >file
        for (i = 2; i < NF; i += 2) printf "%s%s,%s,1", (i > 2 ? "," : ""), $i, $(i + 1) >file
        print "]}]}" >file }' data/walker.csv
    assert_fails 0 "skeleton body25b" kp-convert f*.json
    [ "$(kp-convert f*.json | get_cell f2-1 left_heel_x)" = "$(get_cell 1 left_heel_x <data/walker.csv)" ]
    [ "$(kp-convert --skeleton none f*.json | get_cell f2-1 p01_x)" = "$(get_cell 1 nose_x <data/walker.csv)" ]
}

@test "YOLO's twelve numbers are four points or six, as the boxes show" {
    mkdir labels
    cp "$SAMPLES/convert/yolo.txt" labels/a.txt
    touch labels/background.txt
    echo cat >labels/classes.txt
    expect_rows --image-size 100x200 labels <<<$'a-1,a,0,20,140,30,160,,,25,150\na-2,a,1,,,,,,,,'
    echo '0 0.25 0.75 0.2 0.2 0.2 0.7 0.3 0.8 0 0 0.2 0.8 0.3 0.7 0.25 0.75 0.9' >b.txt
    expect_rows b.txt <<<'b-1,b,0,0.9,0.2,0.7,0.3,0.8,,,0.2,0.8,0.3,0.7,0.25,0.75'
    assert_fails 1 "a.txt:1: 17 numbers, but another line has 18" kp-convert b.txt labels
    echo '0 0.5 0.5 1 1 0.2 0.7 0.3 0.8 0.5 0.5' >c.txt
    assert_fails 1 "--layout xy" kp-convert c.txt
}

@test "several tables become one, with the file of each row" {
    printf 'id,a_x,a_y\n1,1,2\n' >one.csv
    printf 'id,keypoint,x,y\n1,b,3,4\n1,A,5,6\n' >two.csv
    expect_rows one.csv two.csv <<<$'1,one,1,2,,\n1,two,5,6,3,4'
    assert_fails 1 "point dimension is 3, expected 2" kp-convert one.csv data/cars.shapes.csv
}

@test "other tools name the kp-convert command for a file that needs it" {
    assert_fails 1 "kp-convert data/walker.dlc.csv" kp-simulate data/walker.dlc.csv
    assert_fails 1 "kp-convert data" kp-simulate data
    for sample in "$SAMPLES"/convert/*; do
        assert_fails 1 "convert it first" kp-simulate "$sample"
    done
}

@test "public samples have their known rows and points" {
    require_public_data
    cd "$PUBLIC_DATA/formats"
    while read -r sample rows points; do
        assert_fails 0 "rows $rows, points $points" kp-convert "$sample"
    done <<'END'
coco-persons.json 118 17
coco-300w-unnamed.json 2 68
deeplabcut-predictions.csv 1085 2
cub 200 15
openpose 40 25
pts 5 68
yolo-pose 21 17
END
    kp-convert cub | cmp - <(head -n 201 ../large/birds.csv)
}

@test "sleap-io's frames layout gives a row for each instance" {
    cat >slots.csv <<END
frame_idx,inst0.track,inst0.score,inst0.paw.l.x,inst0.paw.l.y,inst1.track,inst1.score,inst1.paw.l.x,inst1.paw.l.y
0,ann,0.9,1,2,bob,0.8,3,4
1,bob,0.7,5,6,,,,
END
    expect_rows slots.csv <<<$'0-ann,ann,0,0.9,slots,0,1,2\n0-bob,bob,0,0.8,slots,0,3,4\n1-bob,bob,1,0.7,slots,1,5,6\n1-2,,1,,slots,1,,'
    [ "$(kp-convert --keypoints paw.l --individual bob slots.csv | get_cell 1-bob paw.l_y)" = 6 ]
    printf 'frame_idx,ann.score,ann.nose.x,ann.nose.y,bob.score,bob.nose.x,bob.nose.y\n7,1,1,2,1,3,4\n' >named.csv
    expect_rows named.csv <<<$'7-ann,ann,7,1,named,7,1,2\n7-bob,bob,7,1,named,7,3,4'
    printf 'frame_idx,paw.l.x,paw.l.y,paw.r.x,paw.r.y\n7,1,2,3,4\n' >stops.csv
    expect_rows stops.csv <<<'7-1,7,stops,7,1,1,2,3,4'
}
