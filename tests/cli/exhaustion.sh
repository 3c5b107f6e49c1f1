#!/bin/bash
# What each command does when the disk is full, its reader has gone, or memory, mappings or the code cache run out.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

guests=$(dirname "$tercet")/tests/guests
program=$guests/linux/clocks.sparc64
echo '1: nop; ba 1b; nop' > loop.s
board=(run --board leon3 "$(dirname "$tercet")/roms/hello.elf")
echo '.skip 100000' > large.s
echo '{"arch": "sparc", "asm": "nop"}' > cases.jsonl
echo 'kernel void k(global int *out) { out[__builtin_r600_read_tidig_x()] = 7; }' |
    clang-19 -target r600-- -mcpu=cypress -O2 -x cl -c - -o k.o
"$tercet" asm --arch sparc large.s -o large

# ends STATUS TEXT ARGUMENT...: with standard output as it is.
ends() {
    local status=0
    "$tercet" "${@:3}" 2> error < /dev/null || status=$?
    if [[ $status != "$1" || $(< error) != *"$2"* ]]; then
        echo "tercet ${*:3}: wanted status $1 and '$2', got status $status and '$(tail -n 3 error)'" >&2
        return 1
    fi
}

# each_printer COMMAND...: adds to it the status of a failure, and the arguments of each command that prints.
each_printer() {
    for command in asm disasm exec verify debug; do
        "$@" 2 "$command" --help
    done
    "$@" 2 --version
    "$@" 2 asm --arch sparc large.s
    "$@" 2 asm --arch sparc large.s -o -
    "$@" 2 disasm --arch sparc large
    "$@" 2 exec --arch sparc --asm nop
    "$@" 2 exec --arch sparc --asm nop --json
    for format in text tap junit; do
        "$@" 2 verify --format "$format" cases.jsonl
    done
    "$@" 2 debug --batch -ex stepi -ex 'info registers' --arch sparc loop.s
    "$@" 125 run --help
    "$@" 125 "${board[@]}"
    "$@" 125 run --global 64 --arg out:i32x64 k.o
}

# each_writer FILE COMMAND...: the same for each that writes a file.
each_writer() {
    "${@:2}" 2 asm --arch sparc large.s -o "$1"
    "${@:2}" 125 run --global 64 --arg "out:i32x4096:to=$1" k.o
    "${@:2}" 125 run --global 64 --arg out:i32x64 --screenshot "$1" k.o
}

each_tracer() {
    "${@:2}" 2 exec --arch sparc loop.s --limit 100 --trace="$1"
    "${@:2}" 125 run --global 64 --arg out:i32x64 --trace="$1" k.o
    "${@:2}" 125 run --trace="$1" "$program"
    "${@:2}" 125 run --trace="$1" "${board[@]:1}"
}

with_full_disk() {
    ends "$1" 'No space left on device' "${@:2}"
}

each_printer with_full_disk > /dev/full
each_writer /dev/full with_full_disk > /dev/null
each_tracer /dev/full with_full_disk > /dev/null

# The message goes through a pipe, which has no limit.
with_size_limit() {
    local status=0 message
    message=$(ulimit -f 0 && "$tercet" "${@:2}" 2>&1 > /dev/null) || status=$?
    if [[ $status != "$1" || $message != *'File too large' ]]; then
        echo "tercet ${*:2}: wanted status $1 under ulimit -f, got status $status and '$message'"
        return 1
    fi
}

mkdir out
echo precious > out/old
each_writer out/old with_size_limit
each_writer out/new with_size_limit
each_tracer trace with_size_limit
[[ $(echo out/*) == out/old && $(< out/old) == precious ]]

with_no_reader() {
    (trap '' PIPE && ends "$1" 'Broken pipe' "${@:2}")
    [[ $(env --default-signal=PIPE "$tercet" "${@:2}" 2>&1 >&3 || echo $?) == 141 ]]
}

mkfifo pipe
# shellcheck disable=SC2094 # its only reader is closed at once
exec 4<> pipe 3> pipe 4<&-
each_printer with_no_reader >&3
status=0
(trap '' PIPE && "$tercet" run --trace "$program" 2>&3) || status=$?
((status == 141))

# under OPTION MIB STATUS TEXT ARGUMENT...
under() {
    (ulimit "$1" $(($2 << 10)) && ends "${@:3}") > /dev/null
}

for option in -v -d; do
    under $option 40 125 ulimit run "$program"
    under $option 40 125 ulimit run --global 64 --arg out:i32x64 k.o
    under $option 40 125 memory "${board[@]}"
    under $option 40 2 ulimit debug --batch "$program"
    under $option 40 2 ulimit debug --batch --arch sparc loop.s
    under $option 40 2 ulimit exec --arch sparc loop.s
    under $option 40 2 ulimit verify cases.jsonl
    under $option 40 0 '' asm --arch sparc large.s
    under $option 40 0 '' disasm k.o
    under $option 200 0 '' exec --arch sparc --asm nop
    under $option 200 0 '' run --global 64 --arg out:i32x64 k.o
    under $option 200 125 'no room' run --global 64 --arg out:i32x100000000 k.o
done

# Input at a stated limit fits under a cap or blames the cap, and what is past the limit is not read.
truncate -s 16M largest
truncate -s 2G huge
echo '.skip 268435456' > largest.s
echo "{\"asm\": [$(seq -s , 1000000)]}" > long.jsonl
under -d 400 1 '' exec --arch sparc largest
under -d 400 2 'limit of 64 MiB' exec --arch sparc huge
under -d 400 125 'limit of 1024 MiB' run --global 64 --arg in:i32:from=huge k.o
under -d 400 125 'does not fit' run --board leon3 huge
under -d 400 125 'no memory' run --ram 1024 "${board[@]:1}"
under -d 200 2 'out of memory' asm --arch sparc largest.s
under -d 40 2 'out of memory' verify long.jsonl

# The debugger frees a launch when it starts it again. Each has 16 MiB of pixels.
llc-19 -mtriple=r600-- -mcpu=cypress -filetype=obj "$here/shaders.ll" -o shaders.o
yes starti | head -n 20 > restarts || true
under -d 400 0 '' debug --batch -x restarts --global 1024,1024 --kernel copy shaders.o
under -d 400 0 '' run "$program"
under -v 4600 0 '' run "$guests/linux/clocks.i386"

expect_end 0 "$guests/linux/many_mappings.sparc64" all
expect_end 0 "$guests/linux/many_mappings.i386" all
expect_end 0 --stats "$guests/code/rewriting_under_stress.x86_64" 12
expect_line error ' [1-9][0-9]* flushes'
