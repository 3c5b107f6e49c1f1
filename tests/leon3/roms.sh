#!/bin/bash
# The examples in roms/, the UART's input and the frame buffer's formats.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/leon3/common.bash
source "$tests/leon3/common.bash"
# shellcheck source=tests/cli/common.bash
source "$tests/cli/common.bash"
roms=$(dirname "$tercet")/roms
guests=$(dirname "$tercet")/tests/leon3

# QEMU drops what comes before the UART's receiver is on, so its input waits until the guest has printed something.
send_when_ready() {
    while [[ -e expected && ! -s expected ]]; do
        sleep 0.02
    done
    cat input
}

# same_as_qemu QEMU-OPTION IMAGE, with standard input in the file `input`
same_as_qemu() {
    : > expected
    qemu "$1" "$2" < <(send_when_ready) > expected
    for engine in interp jit; do
        board --engine $engine "$2" < input | diff -u expected -
    done
}

touch input
same_as_qemu -kernel "$roms/hello.elf"
expect_line expected '^tick 3$'
same_as_qemu -kernel "$roms/selftest.elf"
expect_line expected '^ok +timer'
sparc64-linux-gnu-objcopy -O binary "$guests/selftest.prom" selftest.bin
same_as_qemu -bios selftest.bin
board "$guests/selftest.prom" < input | diff -u expected -

{ echo 'by polling'; seq -f 'line %g, by interrupts' 20; echo -n .; } > input
same_as_qemu -kernel "$guests/echo.elf"
{ echo READY; sed '1a and now' input | tr '[:lower:]' '[:upper:]'; } | diff -u - expected

# check_format BYTES-A-PIXEL EXPRESSION
check_format() {
    board --screenshot screen.png "$guests/paint.elf" <<< "$1"
    python3 "$tests/cli/pictures.py" check screen.png 32 24 "$2"
}

check_format 1 '(7 * x + y) / 255, 1 - (7 * x + y) / 255, 0.2'
check_format 2 'x % 2, y % 2, x > y'
check_format 4 '8 * x / 255, 10 * y / 255, (x + y) / 255'

# The debugger saves the picture of the count at which it ends.
"$tercet" debug --batch --screenshot screen.png -ex 'tbreak main' -ex continue -ex "set var job = 's'" \
    -ex 'break filled' -ex continue -ex continue -ex reverse-continue --board leon3 "$guests/paint.elf" < /dev/null > output
python3 "$tests/cli/pictures.py" check screen.png 32 24 '0, 0, 1'

# The same keys make the same picture, and others another.
board --screenshot first.png "$roms/planet.elf" <<< wq > /dev/null
board --screenshot again.png --engine jit "$roms/planet.elf" <<< wq > /dev/null
board --screenshot other.png "$roms/planet.elf" <<< sq > /dev/null
cmp first.png again.png
cmp -s first.png other.png && exit 1

"$roms/x87" | expect_output run "$roms/x87"
expect_line output '64 bits: 3.14159265358979324$'
