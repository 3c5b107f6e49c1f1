#!/bin/bash
# The parsers, --help, the docs and bash's completion agree on the options.
top=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/common.bash
source "$top/tests/cli/common.bash"
# shellcheck source=packaging/completion.bash
source "$top/packaging/completion.bash"

# Prints what Tab offers for the last word.
offers() {
    COMP_WORDS=(tercet "$@")
    COMP_CWORD=$#
    set +e
    _tercet "$tercet" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    set -e
    echo "${COMPREPLY[*]}"
}

expect_offers() {
    [[ $(offers "${@:2}") == "$1" ]] || fail "after '${*:2}' wanted '$1', got '$(offers "${@:2}")'"
}

export LC_ALL=C
expect_offers 'debug disasm' d
expect_offers '--stats --strace' run --st
expect_offers 'auto interp jit lockstep' run --engine ''
expect_offers 'lockstep' exec --engine = l
expect_offers 'sparc sparc32plus sparc64' disasm --arch s
expect_offers 'r600 r700' debug --arch r
expect_offers 'junit tap text' verify --format ''
expect_offers '' run -L ''
expect_offers '' run /bin/ls --st

for command in $(offers '' | tr ' ' '\n' | grep -v '^-'); do
    for option in $(offers "$command" -); do
        "$tercet" "$command" "$option" < /dev/null > /dev/null 2> error || true
        ! grep 'unknown option' error || fail "the help of $command has $option"
        [[ $option == --help ]] || grep -qE -- "[\` []$option\b" "$top"/docs/*.md || fail "the docs lack $option"
        echo "$option" >> offered
    done
done

# Three are for Tercet's own use, across a guest's execve.
{
    grep -hoP '^\| `\K--[a-z-]+' "$top"/docs/*.md
    grep -hoP '\{"\K[a-z-]+(?=", [a-z]+_argument)' "$top"/cli/*.c | sed 's/^/--/; s/^--ex$/-ex/'
} | grep -vxFf offered | grep -vxE -- '--(program-fd|messages-fd|kept-limits)' > unlisted || true
[[ ! -s unlisted ]] || fail "no --help has $(< unlisted)"

expect_error 2 "unknown option '--expct'; did you mean '--expect'?" exec --expct o0=1
expect_error 2 "ambiguous option '--e'" exec --e o0=1
expect_error 2 '--json takes no value' exec --json=1
expect_error 2 "did you mean 'exec'?" exce
expect_error 2 "unknown architecture '\\x1b[2J'" asm --arch $'\e[2J'
expect_error 2 'give each register on its own' exec --arch x86_64 --hex 90 --set rax=1,rbx=2
expect_error 125 'PATH is not searched' run ls
expect_output asm --arch X86-64 <(echo nop) <<< 90
"$tercet" run --help | expect_output help run
expect_error 125 'write --trace=log.txt' run --trace log.txt /bin/true
expect_error 2 "as in 'tercet run /bin/true'" /bin/true
expect_error 2 'go in --hex' disasm --arch sparc 90022005
expect_error 2 'goes on standard input' asm --arch sparc 'inc %o0'
