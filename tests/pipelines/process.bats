# The tools as processes: output files, resource limits, threads and compressed streams.
load helpers

# list_path_options TOOL: the options whose value is a file, each followed by the first word of its help.
list_path_options() {
    "$1" --help | tr '\n' ' ' | grep -oE -- '--[a-z-]+=(FILE|PATH)[.a-z]* +[A-Za-z]+' | sed -E 's/=[^ ]* +/ /'
}

@test "every output option of every tool is refused on each of its inputs" {
    cp data/cars.csv input.csv
    for tool in $(basename -s .c "$ROOT"/cmd/*.c); do
        list_path_options "$tool" >options
        mapfile -t outputs < <(awk '$2 ~ /^(Write|Save|Draw)$/ { print $1 }' options)
        mapfile -t inputs < <(awk '$2 !~ /^(Write|Save|Draw)$/ { print $1 }' options)
        [ "${#outputs[@]}" -gt 0 ]
        for option in "${outputs[@]}"; do
            assert_fails 2 'would overwrite the input input.csv' "$tool" "$option" ./input.csv input.csv
            for input in "${inputs[@]}"; do
                assert_fails 2 'would overwrite the input input.csv' "$tool" "$option" input.csv "$input" input.csv
            done
        done
    done
    cmp input.csv data/cars.csv
}

@test "an input is protected through links, directories and redirections" {
    cp data/cars.csv cars.csv
    ln -s cars.csv symbolic.csv
    ln cars.csv hard.csv
    assert_fails 2 '-o would overwrite the input cars.csv' kp-convert -o symbolic.csv cars.csv
    assert_fails 2 'would overwrite the input symbolic.csv' kp-convert -o cars.csv data/cars.csv symbolic.csv
    assert_fails 2 'would overwrite the input cars.csv' kp-convert -o hard.csv cars.csv
    assert_fails 2 'would overwrite the input stdin' kp-convert -o hard.csv <cars.csv
    assert_fails 2 'standard output would overwrite' bash -c 'kp-convert cars.csv >>hard.csv'
    assert_fails 2 'would overwrite the input stdin' bash -c 'kp-convert <cars.csv >>hard.csv'
    cmp cars.csv data/cars.csv

    cp -R data/normals/predicted predicted
    assert_fails 2 'would overwrite the input' normal-eval --truth data/normals/truth predicted -o predicted/ball.png
    cmp predicted/ball.png data/normals/predicted/ball.png
    kp-simulate --family car -o cars.csv <hard.csv
}

@test "no file is written twice" {
    ln -s new.csv dangling.csv
    assert_fails 2 'and -o both write' nrsfm-em --save-model out.json -o ./out.json data/cars.csv
    assert_fails 2 '--truth and --shapes both write' kp-simulate --family car --truth new.csv --shapes dangling.csv
    assert_fails 2 'and standard output both write' bash -c 'kp-simulate --family car --truth both.csv >both.csv'
    kp-simulate --family car --truth /dev/null -o /dev/null
    assert_fails 1 'cannot write' nrsfm-em --save-model car.json -o no/out.csv data/cars.csv
    [ ! -e car.json ]
}

@test "under an address-space limit a solver gives the same result or exits with status 1" {
    [ -z "${VANTAGE_SANITIZED:-}" ] || skip "the sanitizers reserve terabytes of address space"
    kp-simulate -q --family car --rows 60 --noise 0.005 -o cars.csv
    for tool in nrsfm-em nrsfm-pf; do
        "$tool" -q cars.csv >expected.csv
        for limit in '-v 150000' '-v 300000' '-d 100000' '-d 200000'; do
            assert_fails 1 'out of memory' bash -c "ulimit $limit; timeout 60 $tool --threads 2 cars.csv"
        done
        for limit in 600000 2000000; do
            (ulimit -v "$limit" && OMP_NUM_THREADS=4 timeout 60 "$tool" -q cars.csv) | cmp - expected.csv
        done
    done
}

@test "idle threads spin briefly, unless the environment sets a policy" {
    unset OMP_WAIT_POLICY GOMP_SPINCOUNT
    export OMP_DISPLAY_ENV=verbose
    run -0 env OMP_NUM_THREADS=3 nrsfm-em --version
    [[ $output == *"GOMP_SPINCOUNT = '1000'"* ]]
    [[ $output == *"OMP_NUM_THREADS = '3'"* ]]
    run -0 env GOMP_SPINCOUNT=77 rotmetrics --version
    [[ $output == *"GOMP_SPINCOUNT = '77'"* ]]
    run -0 env OMP_WAIT_POLICY=passive rotmetrics --version
    [[ $output == *"GOMP_SPINCOUNT = '0'"* ]]
}

@test "gzip members and zero padding are read, and plain bytes after them are rejected" {
    gzip -c data/cars.csv >cars.gz
    cat data/cars.csv data/cars.csv | kp-convert -q >expected.csv
    { cat cars.gz; head -c 100000 /dev/zero; cat cars.gz; head -c 3 /dev/zero; } | kp-convert -q | cmp - expected.csv
    { head -c 1 cars.gz; sleep 0.1; tail -c +2 cars.gz; cat cars.gz; } | kp-convert -q | cmp - expected.csv
    for size in 1 2 300 70000; do
        { cat cars.gz; tail -c "$size" data/cars.csv; } >mixed.gz
        assert_fails 1 'other bytes follow the gzip data' kp-convert mixed.gz
        assert_fails 1 'other bytes follow the gzip data' kp-convert <(cat mixed.gz)
    done
}

@test "SVG has no character that XML forbids" {
    printf 'id,group,qw,qx,qy,qz\n1,a\xef\xbf\xbeb\xef\xbf\xbfc\x01d,1,0,0,0\n2,e,1,0,0,0\n' >labels.csv
    rotmetrics --truth labels.csv --by group labels.csv --plot plot.svg
    grep -qF $'a\xef\xbf\xbdb\xef\xbf\xbdc\xef\xbf\xbdd' plot.svg
    run -1 env LC_ALL=C grep -E $'\xef\xbf[\xbe\xbf]|\x01' plot.svg
    printf 'id,group,qw,qx,qy,qz\n1,a\xf4\x90\x80\x80,1,0,0,0\n' >labels.csv
    assert_fails 1 'byte 0xF4 is not UTF-8' rotmetrics --truth labels.csv labels.csv
}
