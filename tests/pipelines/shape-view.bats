load helpers

setup_file() {
    export CARS=$BATS_FILE_TMPDIR/cars.3d.csv
    nrsfm-em -q -o "$CARS" "$ROOT/data/cars.csv"
}

count_matches() {
    grep -o -- "$1" | wc -l
}

# Ids, a point's name and a category that are markup in one format or another.
inject_markup() {
    sed -e '1s/subtype/category/; 1s/left_front_light/left_<b>\&/g; 1s/right_front_light/right_<b>\&/g' \
        -e '2,$s/^\([^,]*\),[^,]*/\1,<b>/' \
        -e '$s/^300/<\/script><img src=x onerror=ran=1> end_header #é\\/' "$1"
}

# run_page_driver PAGE [DRIVER CHECK_COUNT]: runs a driver script in a browser, and writes its log to driver.log.
run_page_driver() {
    local browser options=()
    browser=$(command -v "${CHROMIUM:-chromium}")
    [ "$(id -u)" != 0 ] || options=(--no-sandbox)
    (cat "$1" && echo '<script>' && cat "$BATS_TEST_DIRNAME/${2:-page_driver.js}" && echo '</script>') >driven.html
    timeout 120 "$browser" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --user-data-dir="$PWD/profile" \
        "${options[@]}" --virtual-time-budget=2000 --dump-dom "file://$PWD/driven.html" 2>/dev/null >driver.log
    head -c 2000 driver.log
    grep -qx done driver.log
    [ "$(grep -c '^ok ' driver.log)" = "${3:-12}" ]
}

require_browser() {
    command -v "${CHROMIUM:-chromium}" >/dev/null || skip "no Chromium (set CHROMIUM)"
}

@test "the sheet has every panel, and rings exactly the hidden points" {
    shape-view --observed data/cars.csv --truth data/cars.truth.csv "$CARS" >sheet.svg
    for title in 'Keypoints and' 'True and predicted' 'three sides' 'mode 3: ' 'of 300 cameras'; do
        grep -q "$title" sheet.svg
    done
    hidden=$(awk -F, '$1 == 2 { for (i = 3; i < NF; i += 2) n += $i == ""; print n }' data/cars.csv)
    shape-view --observed data/cars.csv --panels images --id 2 "$CARS" >one.svg
    [ "$(count_matches 'stroke="#009e73"' <one.svg)" = $((hidden + 1)) ] # and one in the key
    (head -n 1 data/cars.csv && tail -n +2 data/cars.csv | tac) >reversed.csv
    shape-view --observed reversed.csv --panels images --id 2 "$CARS" | cmp - one.svg
}

@test "the angles drawn are those of rotmetrics, even for a mirrored reconstruction" {
    kp-simulate -q --family car --rows 80 --noise 0.01 --elevation -35:-5 --truth truth.csv | nrsfm-pf -q >below.csv
    worst=$(rotmetrics --truth truth.csv --align reconstruction below.csv 2>stderr.txt | get_cell all max)
    grep -q 'by a reflection' stderr.txt
    shape-view --truth truth.csv --pick worst -n 1 below.csv | grep -F "$(printf 'predicted, %.1f' "$worst")"
}

@test "an estimator's rotations are drawn with the mean shape" {
    printf 'id,azimuth,elevation,theta\na,10,20,30\nb,0,0,0\n' >truth.csv
    printf 'id,azimuth,elevation,theta\nc,0,0,0\na,40,5,-10\n' >predicted.csv
    shape-view -q --truth truth.csv --predicted predicted.csv data/cars.shapes.csv >sheet.svg
    grep -q 'predicted, 56.5° off' sheet.svg
    grep -q 'predicted, no truth' sheet.svg
}

@test "modes have the variances that the shapes were given, regardless of translation" {
    awk -v OFS=, 'BEGIN {
        print "id,a_x,a_y,a_z,b_x,b_y,b_z,c_x,c_y,c_z,d_x,d_y,d_z"
        for (i = 0; i < 4; i++) {
            u = i % 2 ? 2 : -2; v = i < 2 ? 1 : -1
            print i, i + 9 + u, 0, 0, i - 9 - u, 0, 0, i, 5, v, i, -5, -v
        }
    }' >shapes.csv
    shape-view -q shapes.csv >sheet.svg
    [ "$(grep -o 'mode [0-9]: [0-9]*%' sheet.svg | xargs)" = 'mode 1: 80% mode 2: 20%' ]
    [ "$(shape-view --edges a:b --format obj shapes.csv | xargs)" = 'o mean v 9 0 0 v -9 0 0 v 0 5 0 v 0 -5 0 l 1 2' ]
    [ "$(shape-view --edges tree --format obj shapes.csv | count_matches '^l ')" = 3 ]
}

@test "in the camera's frame a mesh lies on the keypoints, and --y-up mirrors it" {
    read -r _ x y z < <(shape-view --id 1 --frame camera --format obj "$CARS" | grep '^v ')
    assert_near "$x" "$(get_cell 1 left_front_wheel_x <data/cars.csv)" 4
    assert_near "$y" "$(get_cell 1 left_front_wheel_y <data/cars.csv)" 4
    shape-view --y-up --id 1 --frame camera --format obj "$CARS" | grep -Fx "v $x -$y $z"
}

@test "a PLY header counts what follows, and each group has its own mean" {
    shape-view --by subtype -o means.ply "$CARS"
    groups=$(cut -d, -f2 data/cars.csv | tail -n +2 | sort -u | wc -l)
    grep -qx "element vertex $((12 * groups))" means.ply
    edges=$(sed -n 's/^element edge //p' means.ply)
    [ "$edges" -gt 0 ]
    [ "$(sed '1,/^end_header/d' means.ply | awk '{ n[NF]++ } END { print n[8], n[2] }')" = "$((12 * groups)) $edges" ]
}

@test "users' text stays text" {
    inject_markup "$CARS" >markup.csv
    shape-view -n 300 --title '<b>' markup.csv >sheet.svg
    grep -q '&lt;/script&gt;' sheet.svg
    run -1 grep -E '<(b|img|/script)' sheet.svg
    [ "$(shape-view -n 300 --format ply markup.csv | count_matches end_header)" = 1 ]
    shape-view -n 300 --format obj markup.csv | grep -F 'onerror=ran=1>%20%65nd_header%20%23%C3%A9%5C'
}

@test "rows with no shape are counted, and invalid options are reported" {
    (cat "$CARS" && sed -n '2{s/[^,]//g; s/^/lost/p}' "$CARS") >lost.csv
    assert_fails 0 "1 of 301 rows have nothing to draw" shape-view lost.csv
    awk -F, -v OFS=, 'NR == 2 { $8 = "" } 1' "$CARS" | shape-view --id 1 | grep 'no camera' # no scale
    assert_fails 1 "no row 'lost'" shape-view --id lost lost.csv
    assert_fails 1 "these are 2D keypoints" shape-view data/cars.csv
    assert_fails 1 "none of the shapes' keypoints" shape-view --observed data/walker.csv "$CARS"
    assert_fails 1 "none of its ids" shape-view --truth data/views.truth.csv "$CARS"
    assert_fails 1 "give --predicted" shape-view --truth data/cars.truth.csv data/cars.shapes.csv
    assert_fails 2 "there is no keypoint 'roof'" shape-view --edges roof:left_front_wheel "$CARS"
    assert_fails 2 "convert the SVG" shape-view -o cars.png "$CARS"
}

@test "in a browser the page rotates, steps and deforms" {
    require_browser
    inject_markup data/cars.csv >observed.csv
    inject_markup "$CARS" | shape-view -q --observed observed.csv --truth data/cars.truth.csv --title '</title><b>' -o cars.html
    run_page_driver cars.html
    grep -F 'last: 300 of 300 · id &lt;/script&gt;&lt;img' driver.log
    grep -Fx 'title: &lt;/title&gt;&lt;b&gt;' driver.log
    worst=$(head -n 300 data/cars.truth.csv | rotmetrics -q --truth /dev/stdin --align reconstruction "$CARS" | get_cell all max)
    assert_near "$(sed -n 's/^worst: .* error \(.*\)°$/\1/p' driver.log)" "$worst" 0.1
}

@test "in a browser the page works with 12,000 rows, and with 2,000 points" {
    require_browser
    [ -z "${VANTAGE_SANITIZED:-}" ] || skip "slow under the sanitizers"
    kp-simulate -q --family car --rows 12000 --hide-far 0.2 -o tall.csv
    nrsfm-em -q --bases 3 tall.csv | shape-view --observed tall.csv -o tall.html
    run_page_driver tall.html
    grep -F 'last: 12000 of 12000' driver.log
    kp-simulate -q --family surface --points 2000 --rows 40 -o wide.csv
    nrsfm-pf -q wide.csv | shape-view -q --observed wide.csv -o wide.html
    run_page_driver wide.html
}

@test "in a browser the page plays each video, and marks the frames that are not ok" {
    require_browser
    kp-simulate --family car --videos 2 -n 40 --turn 9 --deformation 0 --subtypes 1 \
        --intrinsics 600,580,330,250,-0.28,0.11,0.002,-0.003 |
        awk -F, -v OFS=, '$1 >= 10 && $1 <= 12 { for (i = 16; i <= NF; i++) $i = "" } 1' >videos.csv
    nrsfm-em -q videos.csv | sed 's/,uncertain,/,ok,/; /^21,/s/,ok,/,uncertain,/' >videos.3d.csv
    (sed -n '1p; 41p' videos.3d.csv && sed '1d; 41d' videos.3d.csv | tac) | shape-view -q --observed videos.csv -o videos.html
    run_page_driver videos.html video_driver.js 9
}
