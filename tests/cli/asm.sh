#!/bin/bash
# `tercet asm` as a user runs it, and beside GNU as.
samples=$(realpath "$(dirname "$0")/asm")
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

[[ $("$tercet" asm --arch sparc <<< 'add %o0, 5, %o0; nop') == 9002200501000000 ]]
[[ $("$tercet" asm --arch X86_64 --origin 0x1000 - <<< 'x: mov eax, offset x') == b800100000 ]]

# A failed run shows each error, and leaves the output alone.
echo ret > good.s
printf 'nop\n\tadd al, 256\njmp nowhere\n' > bad.s
"$tercet" asm --arch i386 good.s -o out
status=0
"$tercet" asm --arch i386 bad.s -o out 2> error || status=$?
[[ $status == 2 && $(od -An -tx1 out) == ' c3' ]]
diff -u - error <<'END'
bad.s:2:10: error: the immediate 256 does not fit; the range is -128 to 255
    	add al, 256
    	        ^
bad.s:3:5: error: unknown label 'nowhere'
    jmp nowhere
        ^
END

expect_error 2 'asm needs --arch' asm good.s
expect_error 2 "unknown architecture 'arm'" asm --arch arm good.s
expect_error 2 'missing.s: No such file' asm --arch i386 missing.s
expect_error 2 'the input is empty' asm --arch i386 -o out
expect_error 2 'takes one FILE' asm --arch i386 good.s bad.s
expect_error 2 'would replace the source' asm --arch i386 good.s -o good.s
expect_error 2 'No space left' asm --arch i386 good.s -o /dev/full
expect_error 2 'not a multiple of 4' asm --arch sparc --origin 2 good.s

# expect_same_as_gnu ARCH FILE TOOL_PREFIX OPTION...
expect_same_as_gnu() {
    { [[ $1 == sparc* ]] || echo .intel_syntax noprefix; cat "$2"; } | "$3as" -W "${@:4}" -o theirs.o
    "$3objcopy" -O binary -j .text theirs.o theirs
    "$tercet" asm --arch "$1" "$2" -o ours
    cmp theirs ours || { diff <("$tercet" disasm --arch "$1" theirs) <("$tercet" disasm --arch "$1" ours) | head; false; }
}

expect_same_as_gnu sparc "$samples/sparc.s" sparc64-linux-gnu- -32 -Av8
expect_same_as_gnu sparc64 "$samples/sparc64.s" sparc64-linux-gnu- -64 -Av9m
expect_same_as_gnu i386 "$samples/i386.s" i686-linux-gnu- --32
expect_same_as_gnu x86_64 "$samples/x86_64.s" i686-linux-gnu- --64

# What a compiler writes, debugging information and all.
cat > gcd.c <<'END'
static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
double mean(const double *x, int n) { double s = x[0]; for (int i = 1; i < n; i++) s += x[i]; return s / gcd(n, 12); }
END
sparc64-linux-gnu-gcc -O1 -g -fno-pic -S gcd.c
expect_same_as_gnu sparc64 gcd.s sparc64-linux-gnu- -64 -Av9
i686-linux-gnu-gcc -O1 -g -fno-pic -masm=intel -S gcd.c
expect_same_as_gnu i386 gcd.s i686-linux-gnu- --32

# Position-independent code is told why it cannot be assembled.
echo 'int count; int next(void) { return ++count; }' > pic.c
for compiler in 'sparc64 sparc64-linux-gnu-gcc' 'i386 i686-linux-gnu-gcc -masm=intel' 'x86_64 gcc -masm=intel'; do
    read -ra words <<< "$compiler"
    "${words[@]:1}" -O1 -fPIC -S pic.c
    status=0
    "$tercet" asm --arch "${words[0]}" pic.s 2> error || status=$?
    [[ $status == 2 && $(head -1 error) == *'compile with -fno-pic'* ]]
done

# expect_listing_survives ARCH TOOL_PREFIX FILE: the listing gives the file's code, at the same distances.
expect_listing_survives() {
    "$tercet" disasm "$3" > listing
    "$tercet" asm --arch "$1" listing -o ours
    mapfile -t sections < <(sed -n 's/^section /-j/p' listing)
    "$2objcopy" -O binary "${sections[@]}" "$3" theirs
    cmp theirs ours
}

expect_listing_survives i386 i686-linux-gnu- /usr/i686-linux-gnu/lib/ld-linux.so.2
expect_listing_survives sparc32plus sparc64-linux-gnu- /usr/sparc64-linux-gnu/lib32/ld-linux.so.2

# Without its columns, all of SPARC's glibc comes back as the same text. But objdump's clr is not GNU as's.
sparc64-linux-gnu-objcopy -O binary -j .text /usr/sparc64-linux-gnu/lib/libc.so.6 raw
"$tercet" disasm --arch sparc64 raw | cut -f3 | sed 's/^unknown/nop/; s/^clr %/mov %g0, %/' > before
"$tercet" asm --arch sparc64 before -o raw
"$tercet" disasm --arch sparc64 raw | cut -f3 | diff before - | head

# Any bytes at all survive as a listing.
head -c 20001 /usr/i686-linux-gnu/lib/libm.so.6 | tail -c +5 > raw
for arch in sparc sparc64 i386 x86_64; do
    "$tercet" disasm --arch $arch raw | "$tercet" asm --arch $arch -o - | cmp raw
done
