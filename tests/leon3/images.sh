#!/bin/bash
# Each kind of image, those that are refused, and each way in which a run ends.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/leon3/common.bash
source "$tests/leon3/common.bash"
# shellcheck source=tests/cli/common.bash
source "$tests/cli/common.bash"
hello=$(dirname "$tercet")/roms/hello.elf
exec < /dev/null

# assemble NAME ADDRESS <<< CODE
assemble() {
    { echo '.global _start; _start:'; cat; } | sparc64-linux-gnu-as -32 -Aleon -o object.o
    sparc64-linux-gnu-ld -m elf32_sparc -N --no-warn-rwx-segments -Ttext="$2" object.o -o "$1"
}

# uimage DATA COMPRESSION [ADDRESS [ARCHITECTURE]]: U-Boot's header, without its checksums, and then the data.
uimage() {
    local address=${3:-0x40000000}
    printf '27051956%016x%08x%08x%08x%08x05%02x02%02x%064x' 0 "$(stat -c %s "$1")" "$address" "$address" 0 \
        "${4:-10}" "$2" 0 | tr a-f A-F | basenc -d --base16
    cat "$1"
}

# refuses TEXT [OPTION...] IMAGE
refuses() {
    expect_error 125 "$1" run --board leon3 "${@:2}"
}

board "$hello" > expected
sparc64-linux-gnu-objcopy -O binary "$hello" raw
gzip -k raw
uimage raw 0 > plain.img
uimage raw.gz 1 > packed.img
board --load 0x40000000 raw | diff -u expected -
for image in plain.img packed.img; do
    qemu -kernel $image | diff -u expected -
    board $image | diff -u expected -
done

assemble far.elf 0x60000000 <<< 'ta 0'
refuses '0x60000000-0x60000003 does not fit in the PROM (0x00000000-0x007fffff) or the RAM (0x40000000-0x47ff' far.elf
board --ram 1024 far.elf
refuses 'raw image at 0x400ffffc-' --ram 1 --load 0x400ffffc raw
refuses 'is for a raw image' --load 0x40000000 "$hello"
refuses 'it is for x86_64' "$tercet"
refuses 'link it first' object.o
touch empty
refuses 'empty' empty
head -c 100 plain.img > bad.img
refuses 'cut short' bad.img
uimage raw 0 0x40000000 2 > bad.img
refuses 'not of a SPARC kernel' bad.img
uimage raw 3 > bad.img
refuses 'neither none nor gzip' bad.img
head -c 500 raw.gz > short.gz
for data in raw short.gz; do
    uimage $data 1 > bad.img
    refuses 'gzip data is damaged' bad.img
done
uimage raw.gz 1 0x47fffffc > bad.img
refuses 'its data at 0x47fffffc-' bad.img

# The trap table is all zeros, so the first trap's handler takes a second.
assemble crash.elf 0x40000000 << END
        set 0x40100000, %sp; wr %sp, %tbr; wr %g0, %wim; wr 0xfa0, %psr; nop; nop; nop
        call outer; nop
outer:  save %sp, -96, %sp; call inner; nop
inner:  save %sp, -96, %sp; set 0x20000000, %o0; ld [%o0], %o1
END
assemble asleep.elf 0x40000000 <<< 'wr %g0, %asr19; ta 0'
assemble failing.elf 0x40000000 <<< 'ta 1'
for engine in interp jit; do
    expect_end 1 --board leon3 --engine $engine crash.elf
    expect_line error 'error mode: data_access_exception \(0x09\): load from 0x20000000'
    expect_line error '^  at 0x[0-9a-f]+ in inner\+0x8 \(crash.elf\): ld \[ %o0 \], %o1'
    expect_line error '^Then, with traps disabled: illegal_instruction'
    expect_line error '#2 .* in outer\+0x4'
    expect_end 1 --board leon3 --engine $engine failing.elf
    expect_line error 'error mode: trap_instruction 1 '
    expect_end 125 --board leon3 --engine $engine asleep.elf
    expect_line error 'nothing can wake it'
done
expect_end 125 --board leon3 --limit 1000 "$hello"
expect_line error 'limit of 1000 instructions'

# A tick every 4,000 instructions leaves few of them to the interpreter.
"$tests/../roms/boot/cc" -w -DHERTZ=10000 "$tests/../bench/firmware/matrix.c" -o ticking.elf
expect_end 125 --board leon3 --limit 20000000 --stats ticking.elf
expect_line error 'interpreted: [0-9]{1,6} instructions'

expect_end 132 "$hello"
expect_line error 'if it is firmware, it needs --board leon3'
