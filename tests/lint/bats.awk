# Rejects the checks in .bats files that cannot fail a test, because `set -e` ignores their status:
# a command to the left of &&, and a command negated with !. Conditions of if and while, lists that
# end in an || handler, and lists in parentheses or [[ ]] are accepted.

# `statement` holds the text outside quotes, parentheses and [[ ]].
function check_statement() {
    if (statement ~ /(&&|^[ \t]*((do|then|else|\{)[ \t]+)?! )/ &&
        statement !~ /(\|\||(^|[ \t])(if|elif|while|until) )/) {
        print FILENAME ":" FNR ": a failure left of && or after ! is ignored; write one check a line, or use run"
        failed = 1
    }
    statement = ""
}

FNR == 1 { depth = 0; statement = terminator = "" }

terminator != "" {
    if ($1 == terminator) terminator = ""
    next
}

{
    # closer[1..depth] is the stack of expected closing delimiters; $ closes a $'...' string.
    for (i = 1; i <= length($0); i++) {
        character = substr($0, i, 1); rest = substr($0, i)
        expected = depth ? closer[depth] : ""
        if (expected == "'") depth -= character == "'"
        else if (character == "\\") i++
        else if (expected == "$") depth -= character == "'"
        else if (rest ~ /^\$\(/) { closer[++depth] = ")"; i++ }
        else if (expected == "\"") depth -= character == "\""
        else if (character == "#" && substr(" " $0, i, 1) ~ /[ \t]/) break
        else if (rest ~ /^\$'/) { closer[++depth] = "$"; i++ }
        else if (character ~ /["']/) closer[++depth] = character
        else if (character == "(") closer[++depth] = ")"
        else if (rest ~ /^\[\[ /) closer[++depth] = "]]"
        else if (depth && index(rest, expected) == 1) depth--
        else if (rest ~ /^<<</) i += 2
        else if (match(rest, /^<<-? *["']?[A-Z_]+/)) {
            terminator = substr(rest, 1, RLENGTH)
            gsub(/[^A-Z_]/, "", terminator)
        } else if (!depth && character == ";") check_statement()
        else if (!depth) statement = statement character
    }
    if (!depth && $0 !~ /(\\|&&|\|)$/) check_statement()
}

END { exit failed }
