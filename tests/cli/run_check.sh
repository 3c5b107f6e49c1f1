#!/bin/bash
# tercet run --check: each finding that applies to a whole program, its near miss, and right code that raises none.
sources=$(realpath "$(dirname "$0")/../findings")
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# expect_finding STATUS NAME PLACE ARGUMENT...: it is the first finding, and does not come again.
expect_finding() {
    expect_end "$1" --check "${@:4}"
    head -2 error | tr -d '\n' > first
    expect_line first "^tercet: $2: .*; .*  at 0x[0-9a-f]+$3.*: [a-z]"
    expect_line <(grep -cxF -- "$(head -1 error)" error) '^1$'
}

expect_none() {
    expect_end "$1" --check "${@:2}"
    diff -u /dev/null error
}

link_caller() {
    "${cc[@]}" -O1 -fno-pie -no-pie "-DFUNCTION=$1" "$sources/caller.c" -o "$1" "${@:2}"
}

check_target() {
    local finding function
    "${cc[@]}" -shared "$sources/library.S" -o libfaults.so
    for finding; do
        function=${finding//-/_}
        link_caller "$function" "$PWD/libfaults.so"
        expect_finding 7 "$finding" " in $function" "./$function"
        expect_finding 7 "$finding" " in $function" --engine jit -E LD_BIND_NOW=1 "./$function"
        link_caller "nearly_$function" "$PWD/libfaults.so"
        expect_none 7 "./nearly_$function" 300
    done
    expect_finding 7 reserved-bits " in reserved_bits" ./reserved_bits 100000
    expect_end 7 ./reserved_bits
    diff -u /dev/null error

    link_caller callee_saved "$sources/library.S" -static
    expect_none 7 ./callee_saved

    "${cxx[@]}" -O2 -DLIBRARY -shared -fPIC "$sources/right.cc" -o libright.so
    "${cxx[@]}" -O2 -pthread "$sources/right.cc" "$PWD/libright.so" -o right
    expect_none 0 ./right
    expect_none 0 --engine lockstep ./right
}

both=(reserved-bits callee-saved stack-pointer stack-alignment)

for bits in 32 64; do
    cc=(sparc64-linux-gnu-gcc "-m$bits")
    cxx=(sparc64-linux-gnu-g++ "-m$bits")
    check_target "${both[@]}" window-imbalance delay-slot
    link_caller window_imbalance "$sources/library.S" -static
    expect_finding 7 window-imbalance " in window_imbalance" ./window_imbalance

    "${cc[@]}" -O1 "$sources/rewrite.c" -o rewrite
    for way in store protect; do
        expect_finding 0 missing-flush "" ./rewrite $way
    done
    for way in flush read map; do
        expect_none 0 ./rewrite $way
    done
done

for machine in i686 x86_64; do
    cc=("$machine-linux-gnu-gcc")
    cxx=("$machine-linux-gnu-g++")
    check_target "${both[@]}" unset-input x87-stack-leak x87-stack-fault missing-emms
    link_caller lost_return "$PWD/libfaults.so"
    expect_finding 139 stack-pointer " in lost_return" ./lost_return
done

# Generated code is a module of its own.
cat > generator.c << 'END'
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void)
{
    void *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ((void (*)(void))memcpy(code, "\xff\xc3\xc3", 3))(); /* inc ebx; ret */
    _exit(7);
}
END
"${cc[@]}" -static generator.c -o generator
expect_finding 7 callee-saved "" ./generator

# The option reaches a program that the guest executes.
cat > launcher.c << 'END'
#include <unistd.h>
int main(int argc, char **argv) { return execv(argv[argc - 1], argv + argc - 1); }
END
"${cc[@]}" launcher.c -o launcher
expect_finding 7 unset-input " in unset_input" ./launcher ./unset_input
