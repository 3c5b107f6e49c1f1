#!/bin/bash
# How `tercet run` starts x86 programs: their libraries, their children, and those without a C library.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

cat > guest.c <<'END'
#include <stdlib.h>

int main(int argc, char **argv) { return argc > 1 ? system(argv[1]) >> 8 : *(int *)argv[1]; }
END
i686-linux-gnu-gcc guest.c -o guest32
x86_64-linux-gnu-gcc guest.c -o guest64
sparc64-linux-gnu-gcc guest.c -o sparc

# Only an emulated process has no vDSO.
is_emulated='! grep -qF "[vdso]" /proc/self/maps'
expect_end 0 ./guest64 "$is_emulated"
expect_end 0 --cpu i686 ./guest32 "$is_emulated"
expect_end 1 ./sparc "$is_emulated"
expect_end 7 ./guest64 './sparc "exit 7"'

# A loader that only the cross libraries have.
i686-linux-gnu-gcc guest.c -Wl,--dynamic-linker=/../i686-linux-gnu/lib/ld-linux.so.2 -o cross
expect_end 5 --strace ./cross 'exit 5'
expect_line error '^[0-9]+ openat\(AT_FDCWD, "/lib/libc.so.6", O_RDONLY\|O_LARGEFILE\|O_CLOEXEC, 0\) = [0-9]'

for guest in ./guest32 ./guest64; do
    expect_end 139 $guest
    expect_line error "^tercet: $guest died of SIGSEGV: access to 0x0+, "
    expect_line error "^  at 0x[0-9a-f]+ in main\+0x[0-9a-f]+ \(guest..\): mov eax, "
done

# Without PT_GNU_STACK, an i386 program may execute its data and an x86-64 one may not.
cat > bare.s <<'END'
        .global _start
_start: jmp     data
        .data
data:   mov     $1, %eax
        mov     $9, %ebx
        int     $0x80
END
i686-linux-gnu-gcc -static -nostdlib bare.s -o bare32
x86_64-linux-gnu-gcc -static -nostdlib bare.s -o bare64
expect_end 9 ./bare32
expect_end 139 ./bare64
expect_line error "which is not executable"
