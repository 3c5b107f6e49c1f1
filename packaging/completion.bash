# Bash completion for tercet. Commands, options and their values are read from its --help.

# Takes the program and a command. Prints a line for each option, as in "--format NAME  text (the default) or tap".
_tercet_options() {
    local command commands=("$2")
    [[ $2 == debug ]] && commands+=(run exec)
    for command in "${commands[@]}"; do
        "$1" "$command" --help 2> /dev/null | sed -n 's/^  -/-/p'
    done
}

# Takes those lines and an option. Prints its values, if its text is a list of them.
_tercet_values() {
    sed -nE "s/ \(the default\)//; s/^$2 [A-Z]+  +(([a-z0-9_]+, )*[a-z0-9_]+ or [a-z0-9_]+);?$/\1/p" <<< "$1" |
        sed 's/,\| or//g'
}

_tercet() {
    local program=${1/#\~/$HOME} word=$2 option=$3 options words i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        words="$("$program" --help 2> /dev/null | sed -nE 's/^  ([a-z]+) .*/\1/p') --help --version"
    else
        options=$(_tercet_options "$program" "${COMP_WORDS[1]}")
        # Bash makes three words of --engine=jit.
        [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
        # What follows a program is the guest's.
        for ((i = 2; i < COMP_CWORD; i++)); do
            [[ ${COMP_WORDS[1]} =~ ^(run|debug)$ && -f ${COMP_WORDS[i]} && -x ${COMP_WORDS[i]} ]] && return
        done
        if [[ $word == -* ]]; then
            words="$(grep -oE '^-[-[:alnum:]]+(, -[-[:alnum:]]+)?' <<< "$options" | tr -d ,) --help"
        elif [[ $option =~ ^-[-[:alnum:]]+$ ]]; then
            words=$(_tercet_values "$options" "$option")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word" | sort -u)
}

complete -o default -F _tercet tercet
