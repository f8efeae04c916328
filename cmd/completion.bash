# Bash completion, installed under each tool's name. It parses options and their values from the
# tool's --help; where none match, bash completes file names.
# shellcheck shell=bash

_vantage() {
    local tool=$1 word=$2 previous=$3 help words=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    help=$(ARGP_HELP_FMT=rmargin=400 "$tool" --help 2>/dev/null)
    if [[ $word == -* ]]; then
        words=$(sed -nE 's/^ +(-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")
    elif [[ $previous =~ ^--[a-z0-9-]+$ ]]; then
        # Values are listed as --name=a|b|c, or for FORMAT in the words after it.
        words=$(sed -nE "s/.* $previous=([^ ,]+\|[^ ,]+)( .*)?$/\1/p
                         s/.* $previous=FORMAT +([^(]*).*/\1/p" <<<"$help" | sed 's/[|,]/ /g; s/ or / /')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -o bashdefault -F _vantage "${BASH_SOURCE[0]##*/}"
