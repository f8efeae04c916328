# The files that pose estimators save. tests/fixtures/hdf5 holds generated numbers, written by pandas
# and h5py in DeepLabCut's and SLEAP's layouts.
load helpers

SAMPLES=$BATS_TEST_DIRNAME/../fuzz/seeds/convert
HDF5=$BATS_TEST_DIRNAME/../fixtures/hdf5

# expect_table ARGUMENT...: kp-convert's output is the table on standard input.
expect_table() {
    kp-convert -q "$@" </dev/null >actual.out
    diff - actual.out
}

# write_crowd FORMAT DIRECTORY: three objects in a shuffled order, with their number in tail_y. The
# first two cross at frame 20; the third is absent from frames 10 to 19.
write_crowd() {
    mkdir -p "$2"
    awk -v format="$1" -v directory="$2" 'BEGIN {
        srand(1)
        for (frame = 0; frame < 40; frame++) {
            text = ""
            first = frame ? int(rand() * 3) : 0
            for (i = 0; i < 3; i++) {
                object = (first + i) % 3 + 1
                if (object == 3 && frame >= 10 && frame < 20) continue
                x = (object == 1 ? 100 + 10 * frame : object == 2 ? 505 - 10 * frame : 800) + rand()
                points = sprintf("%g,100,1,%g,150,1,%g,%g,1", x, x + 20, x, 200 + object)
                if (format == "yolo") item = sprintf("0 %g 0.15 0.03 0.11 %g 0.1 %g 0.15 %g %g\n",
                    x / 1e3 + 0.01, x / 1e3, x / 1e3 + 0.02, x / 1e3, 0.2 + object / 1e3)
                else if (format == "openpose") item = "{\"person_id\":[-1],\"pose_keypoints_2d\":[" points "]}"
                else item = "{\"keypoints\":[" points "]" \
                    (format == "alphapose" ? ",\"image_id\":\"" frame ".jpg\",\"idx\":[0.0]}" : "}")
                text = text (text && format != "yolo" ? "," : "") item
            }
            if (format == "yolo") printf "%s", text >(directory "/clip_" frame ".txt")
            else if (format == "openpose")
                print "{\"people\":[" text "]}" >sprintf("%s/clip_%012d_keypoints.json", directory, frame)
            else printf "%s%s%s", frame ? "," : "[",
                format == "mmpose" ? "{\"frame_id\":" frame ",\"instances\":[" text "]}" : text,
                frame == 39 ? "]" : "" >(directory "/clip.json")
        } }'
}

# count_tracks <TABLE: "sequence track object rows" for each distinct combination.
count_tracks() {
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        { count[$column["sequence"] " " $column["track"] " " int($column["tail_y"] - 199.5)]++ }
        END { for (key in count) print key, count[key] }' | sort
}

@test "untracked objects keep their tracks through a crossing and an absence, in every format" {
    for format in openpose alphapose mmpose yolo; do
        write_crowd $format $format
        kp-convert --skeleton head,back,tail --image-size 1000x1000 $format >table.csv
        diff <(count_tracks <table.csv) - <<<$'clip 1 1 40\nclip 2 2 40\nclip 3 3 30'
        kp-convert --individual 3 $format >third.csv
        [ "$(wc -l <third.csv)" -eq 31 ]
    done
}

@test "videos whose files have the same names get their own sequences and ids" {
    for format in openpose alphapose mmpose yolo; do
        write_crowd $format $format/a
        write_crowd $format $format/b
        for operands in $format "$format/a $format/b"; do
            kp-convert --skeleton head,back,tail --image-size 1000x1000 $operands >table.csv
            [ "$(count_tracks <table.csv | wc -l)" -eq 6 ]
            [ "$(cut -d, -f1 table.csv | sort -u | wc -l)" -eq 221 ]
        done
    done
    printf 'frame_idx,video_path,track,a.x,a.y\n0,p.mp4,m,1,2\n0,q.mp4,m,3,4\n' >sleap.csv
    expect_table sleap.csv <<'END'
id,frame_idx,video_path,track,sequence,frame,a_x,a_y
p.mp4-0-m,0,p.mp4,m,p.mp4,0,1,2
q.mp4-0-m,0,q.mp4,m,q.mp4,0,3,4
END
}

@test "a fragment that a detector splits off does not take the track" {
    echo '{"people": [{"pose_keypoints_2d": [10, 10, 1, 30, 50, 1, 10, 90, 1]}]}' >f1.json
    echo '{"people": [{"pose_keypoints_2d": [10, 10, 1, 0, 0, 0, 0, 0, 0]},
                      {"pose_keypoints_2d": [0, 0, 0, 32, 50, 1, 12, 90, 1]}]}' >f2.json
    [ "$(kp-convert f1.json f2.json | get_cell f2-2 track)" = 1 ]
}

@test "numbered photographs are not a video" {
    mkdir labels
    for i in 1 2 3 4; do
        echo "0 0.$((2 * i)) 0.5 0.1 0.1 0.$((2 * i)) 0.5 0.$((2 * i))2 0.52" >labels/img_$i.txt
    done
    kp-convert --layout xy labels | head -n 1 | grep -qx id,image,category,p01_x,p01_y,p02_x,p02_y
}

@test "MMPose's frames, names and depths" {
    expect_table "$SAMPLES/mmpose.json" <<'END'
id,frame,score,sequence,track,head_x,head_y,head_score,tail_x,tail_y,tail_score
1-1,1,0.9,mmpose,1,10,10,0.5,20,20,1
1-2,1,0.8,mmpose,2,110,10,1,120,20,1
2-1,2,,mmpose,1,,,,,,
3-1,3,,mmpose,2,111,10,1,,,
END
    echo '[{"keypoints": [[1, 2, 0], [3, 4, -5]], "keypoint_scores": [1, 1]}]' >depth.json
    expect_table depth.json <<<$'id,p01_x,p01_y,p01_z,p02_x,p02_y,p02_z\n1,1,2,0,3,4,-5'
    echo '[]' >nobody.json
    assert_fails 0 "files that gave no row: 1" kp-convert depth.json nobody.json
    sed 's/"instances": \[\]/"instances": [7]/' "$SAMPLES/mmpose.json" >number.json
    assert_fails 1 number.json kp-convert number.json
}

@test "AlphaPose's own tracks, and its frames in one object" {
    echo '[{"image_id": "0.jpg", "keypoints": [5, 6, 1], "idx": 7},
           {"image_id": "1.jpg", "keypoints": [5, 6, 1], "idx": [9.0]}]' >run.json
    expect_table run.json <<<$'id,image_id,track,sequence,frame,p01_x,p01_y\n0.jpg-1,0.jpg,7,run,0,5,6\n1.jpg-1,1.jpg,9,run,1,5,6'
    kp-convert "$SAMPLES/alphapose-cmu.json" >cmu.csv
    [ "$(get_cell 1.jpg-1 track <cmu.csv),$(get_cell 1.jpg-1 p02_x <cmu.csv)" = 2,121 ]
}

@test "YOLO's trailing score and track id are not a point, and the id may be absent" {
    local line='0 0.5 0.5 0.3 0.3 0.4 0.42 0.55 0.41'
    echo "$line 0.91 3" >clip_1.txt
    echo "$line 0.88" >clip_2.txt
    expect_table --layout xy --image-size 100x100 clip_*.txt <<'END'
id,image,category,score,track,sequence,frame,p01_x,p01_y,p02_x,p02_y
clip_1-1,clip_1,0,0.91,3,clip,1,40,42,55.00000000000001,41
clip_2-1,clip_2,0,0.88,3,clip,2,40,42,55.00000000000001,41
END
    echo '0 0.5 0.8 0.3 0.4 0.4 0.7 0.55 1' >border.txt
    [ "$(kp-convert --layout xy border.txt | get_cell border-1 p02_y)" = 1 ]
    printf '%s 1\n%s 0.5\n' "$line" "$line" >scores.txt
    [ "$(kp-convert --layout xy scores.txt | get_cell scores-1 score)" = 1 ]
}

@test "DeepLabCut-style CSV with further columns, and Anipose's frame numbers" {
    printf 'scorer,n,n,n,n,n,set\nbodyparts,a,a,a,a,a,\ncoords,x,y,likelihood,x2,zscore,\n4,1,2,0.5,8,9,train\n' >pose.csv
    expect_table pose.csv <<<$'id,frame,sequence,a_x,a_y,a_score\n4,4,pose,1,2,0.5'
    assert_fails 0 "left out the coords x2 zscore" kp-convert pose.csv
    printf 'a_x,a_y,a_z,fnum\n1,2,3,0\n' >anipose.csv
    expect_table anipose.csv <<<$'id,fnum,frame,a_x,a_y,a_z\n0,0,0,1,2,3'
}

@test "DeepLabCut's HDF5 in both of pandas' layouts, from a file or a pipe" {
    for layout in fixed table; do
        zcat "$HDF5/one-$layout.h5.gz" >one.h5
        expect_table --from deeplabcut one.h5 <<'END'
id,frame,sequence,snout_x,snout_y,snout_score,tailé尾_x,tailé尾_y,tailé尾_score
0,0,one,1,2,0.5,4,5,0.5
1,1,one,,,,10,11,0.5
END
        zcat "$HDF5/two-$layout.h5.gz" | kp-convert --individual bob | tail -n 1 | grep -qx 1-bob,1,bob,bob,19,20,0.5,22,23,0.5
    done
    [ "$(kp-convert "$HDF5/labels.h5.gz" | get_cell labeled-data/v/a.png snout_y)" = 2 ]
    assert_fails 1 "pickled Python objects, which are not loaded" kp-convert "$HDF5/objects.h5.gz"
    assert_fails 1 "neither DeepLabCut's" kp-convert "$HDF5/other.h5.gz"
}

@test "a directory gives the format that most of its files have" {
    mkdir videos
    cp data/walker.dlc.csv videos/a.csv
    zcat "$HDF5/two-table.h5.gz" | tee videos/a.h5 >videos/b.h5
    kp-convert videos >table.csv
    [ "$(get_cell b-1-bob sequence <table.csv),$(get_cell a-0-ann track <table.csv)" = b,ann ]
}

@test "SLEAP's analysis files, in any order of axes" {
    for name in analysis analysis-dims; do
        expect_table "$HDF5/$name.h5.gz" <<'END'
id,sequence,track,frame,instance.score,head_x,head_y,head_score,tail_x,tail_y,tail_score
0-ann,cage.mp4,ann,0,1,1,2,0.5,3,4,0.5
2-ann,cage.mp4,ann,2,4,17,18,0.5,19,20,0.5
0-bob,cage.mp4,bob,0,2,5,6,0.5,7,8,0.25
1-bob,cage.mp4,bob,1,3,13,14,0.5,15,16,0.25
2-bob,cage.mp4,bob,2,5,21,22,0.5,23,24,0.25
END
    done
}

@test "in a SLEAP project, a user's instance replaces its prediction" {
    for name in project project-columns; do
        expect_table "$HDF5/$name.slp.gz" <<'END'
id,sequence,track,frame,instance.score,head_x,head_y,head_score,tail_x,tail_y,tail_score
a.mp4-7-ann,a.mp4,ann,7,,21,22,1,,,
b.mp4-7-ann,b.mp4,ann,7,0.75,5,6,0.5,7,8,0.5
b.mp4-7-2,b.mp4,1,7,0.25,9,10,0.5,11,12,0.5
END
    done
}

@test "a truncated file is an error that names it" {
    for sample in "$HDF5"/{two-table.h5,analysis.h5,project.slp}.gz "$SAMPLES"/*pose*.json; do
        zcat -f "$sample" | head -c -40 >short
        assert_fails 1 "kp-convert: short:" kp-convert short
    done
}

@test "a damaged HDF5 file is an error, and not an endless loop" {
    zcat "$HDF5/two-table.h5.gz" >damaged.h5
    printf '\1' | dd of=damaged.h5 bs=1 seek=3554 conv=notrunc # the rank of the table's chunks
    assert_fails 1 "damaged.h5: HDF5 object 'tracks/table'" timeout 20 kp-convert damaged.h5
}

@test "annotation tools' own formats name the export to choose" {
    printf '<?xml version="1.0"?>\n<annotations>\n<version>1.1</version>\n</annotations>\n' >cvat.xml
    assert_fails 1 "CVAT's XML; export the annotations as 'COCO Keypoints 1.0'" kp-convert cvat.xml
    echo '[{"annotations": [{"result": [{"original_width": 9, "value": {"keypointlabels": ["a"]}}]}]}]' >tasks.json
    assert_fails 1 "Label Studio's own format; export the annotations as 'COCO'" kp-convert tasks.json
}
