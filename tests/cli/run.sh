#!/bin/bash
# The options and reports of `tercet run`.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

cat > guest.c <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int compare(const void *a, const void *b) { return **(int **)a - **(int **)b; }

int main(int argc, char **argv)
{
    int *nulls[2] = {0};

    if (argc < 2)
        return printf("%s %s\n", argv[0], getenv("WORD")), 3;
    if (!strcmp(argv[1], "abort"))
        abort();
    if (!strcmp(argv[1], "exec") && freopen("guest-errors", "w", stderr))
        execv(argv[2], argv + 2);
    if (!strcmp(argv[1], "cat"))
        return putchar(fgetc(fopen(argv[2], "r"))), 0;
    if (!strcmp(argv[1], "close")) {
        closefrom(0);
        for (int file = open("data", O_WRONLY | O_CREAT, 0600), i = 0; i < 1024; i++)
            dup2(file, i);
    }
    qsort(nulls, 2, sizeof *nulls, compare);
}
END
sparc64-linux-gnu-gcc -m32 guest.c -o guest32
sparc64-linux-gnu-gcc guest.c -o guest64

for guest in ./guest32 ./guest64; do
    WORD=old expect_end 3 -E WORD=new -0 name $guest
    diff output - <<< 'name new'
    expect_end 3 -L /usr/sparc64-linux-gnu $guest

    expect_end 139 $guest crash
    expect_line error "^tercet: $guest died of SIGSEGV: access to 0x0+, "
    expect_line error "^  at 0x[0-9a-f]+ in compare\+0x[0-9a-f]+ \(guest..\): ld"
    expect_line error " o0=0x"
    expect_line error "^  #[1-9] .* in qsort(_r)?\+0x[0-9a-f]+ \(libc.so.6\)"
    expect_line error "^  #[1-9] .* in main\+"
done

# The loader is itself a static, position-independent program.
expect_end 3 /usr/sparc64-linux-gnu/lib32/ld-linux.so.2 ./guest32

expect_end 134 ./guest64 abort
expect_line error "died of SIGABRT, which it sent itself"

# Reports and traces survive a guest that takes over every descriptor.
expect_end 139 --trace=trace ./guest64 close
expect_line error "died of SIGSEGV"
expect_line trace "ta 0x6d"
[[ ! -s data ]]

# A guest's names stay text.
sparc64-linux-gnu-objcopy --redefine-sym $'compare=com\e[2Jpare' guest64 renamed
expect_end 139 ./renamed crash
expect_line error 'in com\\x1b\[2Jpare'

mkdir -p root/etc
ln -s /usr/sparc64-linux-gnu/lib{,64} root
printf 'G' > root/etc/passwd
expect_end 0 -L root ./guest64 cat /etc/passwd
[[ $(< output) == G ]]

sparc64-linux-gnu-gcc -m32 -mcpu=v8 -static -nostdlib -Wl,-Ttext=0x20000 -x assembler - -o tiny <<'END'
        .global _start
_start: mov     5, %o0
        add     %o0, 2, %o0
        mov     1, %g1
        ta      0x10
END
expect_end 7 --trace tiny
tr -s ' ' < error | diff - <(cat <<'END'
0x00020000 mov 5, %o0 o0=0x5
0x00020004 add %o0, 2, %o0 o0=0x7
0x00020008 mov 1, %g1 g1=0x1
0x0002000c ta 0x10
END
)
expect_end 7 --stats --limit 4 tiny
expect_line error "^tercet: 4 instructions in "
expect_end 125 --limit 3 tiny
expect_line error "reached the limit of 3 instructions"
expect_line error "at 0x0002000c in _start\+0xc"

# The options reach a program that the guest executes.
expect_end 7 --strace --trace=trace ./guest64 exec ./tiny
expect_line error 'execve\("./tiny"'
expect_line error 'exit\(7\)'
expect_line trace 'ta 0x6d'
expect_line trace '0x0002000c  ta 0x10'
[[ ! -s guest-errors ]]

"$tercet" run --engine jit --perf-map tiny &
wait $! || true
mv "/tmp/perf-$!.map" perf.map
expect_line perf.map '^[0-9a-f]+ [0-9a-f]+ _start$'

printf '#!./guest64 abort\n' > script
expect_end 134 script
