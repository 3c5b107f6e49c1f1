#!/bin/bash
# What `tercet run` cannot use gets one line and status 125.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

refuses() {
    expect_error 125 "$1" run "${@:2}"
}

# damaged OFFSET BYTES: makes the file `bad` from the program.
damaged() {
    cp good bad
    printf '%b' "$2" | dd of=bad bs=1 seek="$1" conv=notrunc status=none
}

echo 'int main(void) { return 0; }' > main.c
sparc64-linux-gnu-gcc -m32 -static main.c -o good
sparc64-linux-gnu-gcc main.c -o dynamic
sparc64-linux-gnu-gcc main.c -Wl,--dynamic-linker=/lib/absent.so -o orphan
sparc64-linux-gnu-gcc -c main.c
mkfifo fifo
: > empty

refuses "no program to run"
refuses "unknown option '--fast'" --fast good
refuses "no value for option '--limit'" --limit
refuses "unknown engine 'quick'" --engine quick good
refuses "no processor model 'z80'; choose from max" --cpu z80 good
refuses "--limit needs a whole number" --limit 1x good
refuses "--limit needs a whole number" --limit -1 good
refuses "-E needs VAR=VALUE" -E NAME good
refuses "-L absent: No such file" -L absent good
refuses "--trace=absent/file: No such file" --trace=absent/file good

refuses "absent: No such file" absent
refuses "not a regular file" .
refuses "not a regular file" fifo
refuses "it is empty" empty
refuses "not an ELF file" main.c
refuses "an object file" main.o
refuses "cannot find its loader /lib/absent.so" orphan
refuses "cannot find its loader /lib64/ld-linux.so.2" -L . dynamic
for size in 10 60 4000; do
    head -c $size good > bad
    refuses "truncated ELF file" bad
done

# The first program header is at 52.
damaged 18 '\x00\x08'
refuses "another processor (ELF machine 8)" bad
damaged 4 '\x07'
refuses "header is not valid" bad
damaged 24 '\x7f'
refuses "entry point" bad
damaged 42 '\x00\x07'
refuses "wrong size" bad
damaged 44 '\x00\x00'
refuses "no segment to load" bad
damaged 63 '\x04'
refuses "differ within a page" bad
damaged 60 '\x00\x00\x00\x00'
refuses "do not fit" bad
damaged 72 '\x00\x00\x00\x01'
refuses "larger in the file" bad
damaged 72 '\xff\xff\xff\xff'
refuses "outside the address space" bad

# Whatever is wrong with the headers, the run ends well or says why it did not.
RANDOM=1
for ((round = 0; round < 200; round++)); do
    offset=$((RANDOM % 244))
    printf -v byte '\\x%02x' $((RANDOM % 256))
    damaged $offset "$byte"
    { "$tercet" run --limit 100000 bad > /dev/null 2> error; } 2> /dev/null || [[ -s error ]] || {
        echo "a silent failure with $byte at $offset"
        exit 1
    }
done
