# Shared functions of the pipeline tests. Each test runs in a temporary directory with a link to data/.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
PUBLIC_DATA=$(cd "$ROOT" && realpath -m "${VANTAGE_DATA:-../shared/data}")

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$ROOT/data" data
}

require_public_data() {
    [ -d "$PUBLIC_DATA" ] || skip "no public data sets (set VANTAGE_DATA)"
}

# get_cell ROW COLUMN: from plain CSV on standard input, COLUMN of the row whose first cell is ROW.
get_cell() {
    awk -F, -v row="$1" -v name="$2" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i; next }
        $1 == row && column { print $column; found = 1 }
        END { exit !found }'
}

# count_status STATUS: in a reconstruction on standard input.
count_status() {
    awk -v cell=",$1," 'index($0, cell) { count++ } END { print count + 0 }'
}

# assert_true CONDITION: an arithmetic comparison such as "0.12 < 0.2". NaN or a missing number fails.
assert_true() {
    local number='-?[0-9.]+(e[-+]?[0-9]+)?'
    [[ $1 =~ ^\ *$number && $1 =~ $number\ *$ && ! $1 =~ [a-df-z] ]] &&
        awk "BEGIN { exit !($1) }" && return
    echo "condition is false: $1" >&2
    return 1
}

# assert_near VALUE EXPECTED [TOLERANCE]
assert_near() {
    assert_true "$1 - ($2) <= ${3:-1e-6}" && assert_true "$2 - ($1) <= ${3:-1e-6}"
}

# assert_fails STATUS TEXT COMMAND...: the command exits with STATUS and its message contains TEXT.
assert_fails() {
    local expected=$1 text=$2 message exit_status=0
    shift 2
    message=$("$@" 2>&1 >/dev/null) || exit_status=$?
    [ "$exit_status" -eq "$expected" ] && [[ $message == *"$text"* ]] && return
    echo "status is $exit_status, expected $expected with '$text'; message: $message" >&2
    return 1
}

# render_manual_page PAGE: a page of the manual as plain text.
render_manual_page() {
    mandoc -Tascii "$1" | sed $'s/.\b//g'
}
