# Every example in the README, the manual and the tools' help runs as it is printed.
load helpers

# Prints the commands after "$ ", with their continuation lines.
extract_commands() {
    awk 'more || sub(/^ *\$ /, "") { print; more = /\\$/ }'
}

# run_examples NAME: runs the commands on standard input in a new directory with a copy of data/.
# A pipeline that head closes early has not failed. `make` only checks that its goals exist.
run_examples() {
    local directory=$BATS_TEST_TMPDIR/$1
    mkdir -p "$directory/build"
    cp -R "$ROOT/data" "$directory"
    ln -s "$(dirname "$(command -v nrsfm-em)")" "$directory/build/bin"
    cat - >"$directory.sh"
    if ! (cd "$directory" && PARALLEL_HOME=$PWD bash -o pipefail -c '
        make() { env -u MAKEFLAGS make -n -C "$root" "$@"; }
        trap "[ \$? = 141 ] || { echo \"failed: \$BASH_COMMAND\" >&2; exit 1; }" ERR
        root=$1; eval "$2"; true' "$1" "$ROOT" "$(cat "$directory.sh")" </dev/null >/dev/null 2>stderr.txt); then
        echo "$1: $(tail -n 4 "$directory/stderr.txt")"
        return 1
    fi
}

@test "the examples in the manual run" {
    [ -z "${VANTAGE_SANITIZED:-}" ] || skip "slow under the sanitizers"
    failed=0
    for page in "$ROOT"/man/*; do
        render_manual_page "$page" | extract_commands >commands
        [[ -s commands || $page != *.1 ]] || { echo "$page has no example"; failed=1; }
        run_examples "${page##*/}" <commands || failed=1
    done
    [ $failed = 0 ]
}

@test "the examples in the README run" {
    extract_commands <"$ROOT/README.md" >commands
    [ -s commands ]
    run_examples README <commands
}

@test "the example that opens each tool's help runs, and the tool has a page" {
    [ -z "${VANTAGE_SANITIZED:-}" ] || skip "slow under the sanitizers"
    for tool in $(basename -s .c "$ROOT"/cmd/*.c); do
        "$tool" --help | sed '1d; /^$/,$d' >commands
        grep -q "$tool" commands
        run_examples "$tool" <commands
        [ -e "$ROOT/man/$tool.1" ]
    done
}

@test "a failing example is detected" {
    run -1 run_examples broken <<<$'nrsfm-em absent.csv | cat\ntrue'
    [[ $output == *absent.csv* ]]
}
