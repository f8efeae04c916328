# Behaviour common to all tools: options, exit status, bad files, failed writes and limits.
load helpers

list_tools() {
    basename -s .c "$ROOT"/cmd/*.c
}

run_rotmetrics() {
    rotmetrics --truth data/cars.truth.csv "$@"
}

# expect_limit_error TEXT PRODUCER...: endless or huge input is rejected with TEXT, in bounded time and memory.
expect_limit_error() {
    [ -z "${VANTAGE_SANITIZED:-}" ] || skip "the sanitizers need unlimited address space"
    local text=$1
    shift
    (
        ulimit -v 1500000
        assert_fails 1 "$text" timeout 60 rotmetrics --threads 2 --truth data/cars.truth.csv < <("$@")
    )
}

# print_endless_line START UNIT: START, then UNIT for ever on one line.
print_endless_line() {
    printf '%b' "$1"
    yes "$2" | tr -d '\n'
}

@test "every tool has help that opens with an example, a version and status 2 for bad usage" {
    for tool in $(list_tools); do
        run -0 "$tool" -h
        [[ ${lines[0]} == Example: && $output == *"Usage: $tool "* ]]
        [[ $("$tool" --version) == "$tool (Vantage) "[0-9]* ]]
        assert_fails 2 "$tool: unrecognized option '--bogus'" "$tool" --bogus
        assert_fails 2 "$tool: --threads: 0 is too small" "$tool" --threads 0
    done
}

@test "bad option values are named" {
    assert_fails 2 "--truth FILE is required" rotmetrics
    assert_fails 2 "--format: 'xml' is not one of csv|json" run_rotmetrics --format xml
    assert_fails 2 "--threads: '1.5' is not an integer" run_rotmetrics --threads 1.5
}

@test "the extension of -o chooses the format, unless --format does" {
    run_rotmetrics -o out.json data/cars.truth.csv
    run_rotmetrics -o out.tex.gz data/cars.truth.csv
    run_rotmetrics -o other.json --format csv data/cars.truth.csv
    grep -q '^{"group":"all",' out.json
    gzip -dc out.tex.gz | grep -q 'begin{tabular}'
    assert_near "$(get_cell all max <other.json)" 0
}

@test "spreadsheet and pandas exports give the clean file's result" {
    head -n 40 data/cars.csv >clean.csv
    nrsfm-em -q --bases 1 clean.csv >expected
    (printf '\xEF\xBB\xBF'; sed 's/$/\r/' clean.csv) >windows.csv
    (printf 'Cars\n\n'; tr ',.' ';,' <clean.csv) >european.csv
    tr , '\t' <clean.csv | gzip >tabs.gz
    awk '{ print (NR > 1 ? NR - 2 : "") "," $0 }' clean.csv >indexed.csv
    sed 's/,,/,NA,/g; s/,,/,nan,/g; s/,$/,null/' clean.csv >words.csv
    for file in windows.csv european.csv tabs.gz indexed.csv words.csv; do
        nrsfm-em -q --bases 1 <$file | cmp - expected
    done
}

@test "an id that a spreadsheet would evaluate is escaped, and still joins" {
    printf 'id,qw,qx,qy,qz\n=1+1,1,0,0,0\n' >truth.csv
    rotmetrics --truth truth.csv --per-row truth.csv | grep -q "^'=1+1,"
    sed "s/^=/'=/" truth.csv | rotmetrics --truth truth.csv | get_cell all missing | grep -qx 0
}

@test "bad input leaves an earlier -o file as it was" {
    echo earlier >out.csv
    gzip <data/cars.truth.csv | head -c 2000 >cut.gz
    run -1 run_rotmetrics -o out.csv cut.gz
    [[ $output == "rotmetrics: cut.gz:"[0-9]*": the gzip data is truncated"* ]]
    assert_fails 1 "absent.csv: cannot read: No such file" run_rotmetrics -o out.csv absent.csv
    [ "$(cat out.csv)" = earlier ]
}

@test "a failed write is reported" {
    assert_fails 1 "/dev/full: cannot write: No space left" run_rotmetrics -o /dev/full data/cars.truth.csv
    assert_fails 1 "no/out.csv: cannot write: No such file" run_rotmetrics -o no/out.csv data/cars.truth.csv
    (
        ulimit -f 1
        assert_fails 1 "out.csv: cannot write: File too large" run_rotmetrics --per-row -o out.csv data/cars.truth.csv
    )
    [ "$(ls -A)" = data ]
}

@test "-o /dev/stdout writes where standard output does" {
    echo before >log
    run_rotmetrics -o /dev/stdout data/cars.truth.csv >>log
    [[ $(head -n 2 log) == $'before\ngroup,'* ]]
}

@test "a closed pipe ends a tool quietly, even where SIGPIPE is ignored" {
    (echo id,qw,qx,qy,qz; seq -f '%.0f,1,0,0,0' 100000) >many.csv
    (trap '' PIPE; rotmetrics -q --truth many.csv --per-row many.csv 2>stderr.txt || true) | head -n 1
    [ ! -s stderr.txt ]
}

@test "input above the limits is rejected" {
    expect_limit_error "stdin:2: a row is longer than the limit of 64 MiB" print_endless_line 'id,qw,qx,qy,qz\n' abcdefgh
    expect_limit_error "stdin:1: a row is longer than the limit of 64 MiB" print_endless_line '' '{"abcdefgh":'
    expect_limit_error "stdin:1: more than the limit of 1000000 columns" seq -s, 1000001
    expect_limit_error "stdin:1: the JSON is nested more than 64 deep" printf '{"a":%s}' "$(printf '[%.0s' {1..99})"
}

@test "gzip files may be joined or padded, but rows appended as plain text are rejected" {
    head -n 100 data/cars.csv | gzip >first.gz
    kp-convert -q data/cars.csv >expected
    (cat first.gz; tail -n +101 data/cars.csv | gzip; head -c 3000000 /dev/zero) | kp-convert -q | cmp - expected
    (cat first.gz; tail -n +101 data/cars.csv) >mixed.gz
    assert_fails 1 'mixed.gz:101: other bytes follow the gzip data' kp-convert mixed.gz
    assert_fails 1 'other bytes follow the gzip data' kp-convert <(cat mixed.gz)
}

@test "a table is not written under the name of another format" {
    for name in out.mat out.npy OUT.XLSX out.ply.gz; do
        assert_fails 2 'is a table of text' kp-convert data/cars.csv -o $name
        [ ! -e $name ]
    done
    assert_fails 2 'is a table of text' kp-simulate --family car --truth truth.npz
}
