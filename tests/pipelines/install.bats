# make install, uninstall and dist, and a program built against the installed library.
load helpers

run_make() {
    env -u MAKEFLAGS make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD_DIRECTORY")" "$@"
}

setup_file() {
    [ -z "${VANTAGE_SANITIZED:-}" ] || return 0
    BUILD_DIRECTORY=$(dirname "$(dirname "$(command -v nrsfm-em)")")
    export BUILD_DIRECTORY INSTALLED=$BATS_FILE_TMPDIR/prefix PKG_CONFIG_PATH=$BATS_FILE_TMPDIR/prefix/lib/pkgconfig
    run_make install PREFIX="$INSTALLED"
}

setup() {
    [ -z "${VANTAGE_SANITIZED:-}" ] || skip "a sanitized library is not for installing"
    set -o pipefail
    cd "$BATS_TEST_TMPDIR"
    ln -s "$ROOT/data" data
}

# list_completions WORD...: the completions of the last word.
list_completions() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _vantage "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}

@test "the manual's program builds through pkg-config, and finds what nrsfm-em finds" {
    render_manual_page "$INSTALLED/share/man/man3/libvantage.3" | sed -n '/^EXAMPLES/,/^SEE ALSO/{/#include/,/^ \{5\}}/p}' >program.c
    # shellcheck disable=SC2046
    cc -std=c11 -Wall -Wextra -Werror -o program program.c $(pkg-config --cflags --libs vantage)
    ./program <data/cars.csv >viewpoints.csv
    "$INSTALLED/bin/nrsfm-em" -q data/cars.csv >cars.3d.csv
    assert_true "$(rotmetrics -q --truth viewpoints.csv --align none cars.3d.csv | get_cell all max) < 0.01"
    assert_fails 1 stdin ./program </dev/null
}

@test "only public headers are installed, and each compiles alone as C11 and as C++" {
    [ "$(ls "$INSTALLED/include")" = vantage ]
    diff -r "$ROOT/lib/vantage" "$INSTALLED/include/vantage"
    read -ra flags <<<"-Wall -Wextra -Wpedantic -Werror -fsyntax-only $(pkg-config --cflags vantage)"
    for header in "$INSTALLED"/include/vantage/*.h; do
        name=vantage/${header##*/}
        printf '#include <%s>\nint main(void) { return 0; }\n' "$name" >header.c
        cc -std=c11 "${flags[@]}" header.c
        [[ $name == */vantage.h ]] || grep -qF "\"$name\"" "$INSTALLED/include/vantage/vantage.h"
        [[ $name == */vantage.h || $name == */api.h ]] || grep -qx VT_BEGIN_DECLS "$header"
    done
    c++ "${flags[@]}" -xc++ - <<<'#include <vantage/vantage.h>'
}

@test "a C++ program calls the library, which links whole into a shared object" {
    read -ra flags <<<"$(pkg-config --cflags --libs vantage)"
    cc -shared -o libwhole.so -Wl,--no-undefined,--whole-archive "$INSTALLED/lib/libvantage.a" \
        -Wl,--no-whole-archive "${flags[@]}"
    printf '%s\n' '#include <vantage/vantage.h>' '#include <cstdio>' \
        'int main() { std::puts(vt_status_name(VT_STATUS_OK)); }' >program.cpp
    c++ -o program program.cpp "$PWD/libwhole.so" "${flags[@]}"
    [ "$(./program)" = ok ]
}

@test "the eight-lane variant exports only its table, and calls no four-lane code" {
    ar t "$INSTALLED/lib/libvantage.a" | grep -x wide.o || skip "built without the eight-lane variant"
    ar x "$INSTALLED/lib/libvantage.a" wide.o
    # With -g, LTO adds a hidden symbol such as band.c.09973730 for each file's debug information.
    [ "$(nm -gj --defined-only wide.o | grep -vE '\.c\.[0-9a-f]+$')" = vt_eight_lane_variant ]
    nm -uj wide.o >imports
    find "$BUILD_DIRECTORY/obj/lib/nrsfm" -name '*.o' -exec nm -gj --defined-only {} + >four_lane_symbols
    run -1 grep -Fxf imports four_lane_symbols
}

@test "VANTAGE_LANES accepts 4, and rejects a width that does not exist" {
    VANTAGE_LANES=4 nrsfm-em -q --save-model model.json data/cars.csv >/dev/null
    for command in nrsfm-em nrsfm-pf 'nrsfm-em --model model.json'; do
        # shellcheck disable=SC2086
        assert_fails 2 "VANTAGE_LANES is '5'" env VANTAGE_LANES=5 $command data/cars.csv
    done
}

@test "an older compiler is rejected by name" {
    assert_fails 2 "requires GCC 16 or later, but CC is 'cc -U__GNUC__" run_make -n CC='cc -U__GNUC__ -D__GNUC__=15'
}

@test "no symbol is defined twice" {
    nm -g --defined-only "$INSTALLED/lib/libvantage.a" | awk '$2 ~ /[TDRBi]/ { print $3 }' | sort >symbols
    grep -qx vt_em_solve symbols
    run -0 uniq -d symbols
    [ -z "$output" ]
}

@test "completion offers each tool's options and their values" {
    # shellcheck disable=SC1091
    source "$INSTALLED/share/bash-completion/completions/nrsfm-em"
    complete -p nrsfm-em | grep -q _vantage
    [ "$(list_completions nrsfm-em --sy)" = --symmetry ]
    [ "$(list_completions nrsfm-em --symmetry '')" = 'auto hard none' ]
    [ "$(list_completions rotmetrics --align = r)" = 'reconstruction rigid' ]
    [ "$(list_completions rotmetrics --format j)" = 'json jsonl' ]
    [ "$(list_completions shape-view --format h)" = html ]
    [ -z "$(list_completions shape-view --truth '')" ]
}

@test "a staged install names no build directory, and uninstall leaves only others' files" {
    staging_directory="$PWD/a stage"
    install -D /dev/null "$staging_directory/opt/v/bin/other"
    run_make install DESTDIR="$staging_directory" PREFIX=/opt/v
    grep -qx prefix=/opt/v "$staging_directory/opt/v/lib/pkgconfig/vantage.pc"
    run -1 grep -rlF -e "$ROOT/" -e "$staging_directory" "$staging_directory"
    run -1 grep -rlaP "\\x00\\Q$ROOT\\E\\x00" "$staging_directory"
    run_make uninstall DESTDIR="$staging_directory" PREFIX=/opt/v
    [ "$(find "$staging_directory" ! -type d)" = "$staging_directory/opt/v/bin/other" ]
}

@test "the tarball contains all sources of a build, and no build output" {
    run_make dist TARBALL="$PWD/dist.tar.gz"
    tar -xzf dist.tar.gz
    cd vantage-"$(pkg-config --modversion vantage)"
    [[ -e LICENSE && -e data/cars.csv && ! -e build ]]
    env -u MAKEFLAGS make -n demo test install >/dev/null
}
