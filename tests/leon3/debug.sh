#!/bin/bash
# The debugger on the board: its views, and going back through interrupts, sleep and input.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/../cli/common.bash"
hello=$(dirname "$tercet")/roms/hello.elf
guests=$(dirname "$tercet")/tests/leon3

# debug IMAGE COMMAND...
debug() {
    printf '%s\n' "${@:2}" > commands
    "$tercet" debug --batch -x commands --board leon3 "$1" > output
}

debug "$hello" 'break tick' continue backtrace 'info traps' 'info devices' 'x/x 0x80000314' < /dev/null
expect_line output '^#2 .* in enter_trap '
expect_line output '^#3 .*main \(\)'
expect_line output '^ +1  interrupt_level_6 \(0x16\)'
expect_line output '^The time is 0\.100'
expect_line output 'reload1=0x0001869f'
expect_line output '^0x80000314:.0x0001869f'

# The past has the same registers and devices each time, and its output is not repeated.
look=('info all-registers' 'info devices' 'info traps')
debug "$hello" 'break tick' 'continue' 'continue' 'echo <\n' "${look[@]}" 'echo >\n' delete continue 'break tick' \
    reverse-continue reverse-continue 'echo <\n' "${look[@]}" 'echo >\n' delete continue < /dev/null
awk '/^</ { n++; on = 1 } on { print > "look" n } /^>/ { on = 0 }' output
expect_line look1 '^ +2  interrupt_level_6'
diff -u look1 look2
grep '^tick [0-9]' output | diff -u <(printf 'tick %d\n' 1 2 3) -

# Preemption is replayed to the same end.
debug "$guests/tasks.elf" continue 'info traps' 'goto 300000' reverse-stepi continue 'info traps' < /dev/null
grep -E '^Count|\(0x..\)$' output | sed '/^Count \(300000\|299999\)/d' | sort | uniq -u | diff -u /dev/null -
expect_line output '^passed$'

# This image leaves trap frames that lead to each other, and a backtrace must still end.
cat > round.s << 'END'
    rett %g0
    .org 0x20
    call .+0x20000000
END
sparc64-linux-gnu-as -32 round.s -o round.o
sparc64-linux-gnu-objcopy -O binary round.o round.bin
debug round.bin continue 'backtrace 100' < /dev/null
expect_line output '^#1 '
(($(grep -c '^#' output) < 20)) || fail "the backtrace goes round: $(< output)"

expect_error 2 'a board is not checked' debug --batch -ex 'catch finding' --board leon3 "$hello" < /dev/null
