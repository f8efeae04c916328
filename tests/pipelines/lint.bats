# The checks in tests/lint accept valid input and reject each kind of violation.
load helpers

# add_include SOURCE HEADER: in a library tree under the test's directory.
add_include() {
    mkdir -p "lib/${1%/*}"
    echo "#include \"$2\"" >>"lib/$1"
}

@test "the include check rejects a wrong direction, a private header in a public one, and a cycle" {
    for violation in 'core/a.c io/a.h' 'vantage/a.h core/a.h' 'nrsfm/a.c vantage/table.h' \
        'core/a.c ../io/a.h' 'unknown/a.c core/a.h' 'io/table/b/b.c io/table/a/a.h'; do
        rm -rf lib
        add_include io/table/a/a.c io/table/b/b.h
        add_include io/a.c core/a.h
        bash "$ROOT/tests/lint/includes.sh" lib
        add_include "${violation% *}" "${violation#* }"
        run -1 bash "$ROOT/tests/lint/includes.sh" lib
    done
}

@test "the bats check rejects only commands whose failure is ignored" {
    for code in 'a && b' $'a &&\nb' '! a' 'for x in y; do ! a; done' '[[ a ]] && b "$(c "d")"'; do
        run -1 awk -f "$ROOT/tests/lint/bats.awk" <<<"$code"
    done
    for code in '[[ a && b ]]' '(a && b) >c' 'if a && b; then c; fi' 'a && b || false' 'run ! a' \
        $'awk \'a &&\nb\'' $'cat <<END\na && b\nEND' '# a && b'; do
        run -0 awk -f "$ROOT/tests/lint/bats.awk" <<<"$code"
    done
}
