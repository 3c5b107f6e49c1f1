#!/bin/bash
# `tercet exec` links an object on its own, and calls a function of it.
# shellcheck source=tests/cli/cases.bash
source "$(dirname "$0")/cases.bash"

cat > code.c << END
int absent(int);
int total, common[4];
static const int squares[] = {0, 1, 4, 9, 16};
const char *name = "tercet";
int (*hook)(int);

__attribute__((noinline)) int twice(int x) { return 2 * x; }
int lost(int x) { return absent(x) + 1; }
int astray(void) { return hook ? 0 : lost(1) + 1; }
int mix(void)
{
    hook = twice;
    for (volatile int i = 0; i < 5; i++)
        switch (i) {
        case 0: total += name[2]; break;
        case 1: total += squares[i + 2]; break;
        case 2: total *= 3; break;
        case 3: total += common[1] + 7; break;
        case 4: total = hook(total); break;
        }
    return twice(total) + (int)(total * 0.25);
}
int pool(void)
{
    const char *volatile first = "one", *volatile second = "two";
    volatile double x = 8;
    return first[1] + second[1] + (int)(x * 0.375 + 2.5);
}
END

# links RESULT COMPILER...
links() {
    "${@:2}" -c -O2 -fcommon code.c
    ends 0 exec code.o --function mix --expect "$1=1692"
    ends 0 exec code.o --function pool --expect "$1=234"
    ends 0 exec code.o --function mix --memory common+4=01010101 --expect "$1=$(((0x01010101 + 376) * 9 / 2))"
}

for model in -fno-pic -fpic -fPIC -fPIE; do
    links o0 sparc64-linux-gnu-gcc -m32 -mcpu=v8 $model
    links o0 sparc64-linux-gnu-gcc $model
    links eax i686-linux-gnu-gcc $model -ffunction-sections
done
for model in medlow medmid medany; do
    links o0 sparc64-linux-gnu-gcc -fno-pic -mcmodel=$model
done
for model in -fno-pic '-fPIC -mcmodel=large' '-fPIC -fno-plt' -fpie; do
    # shellcheck disable=SC2086
    links eax x86_64-linux-gnu-gcc $model
done

passes x86_64 code.o --function twice --set edi=21 --expect eax=42
fails '<twice>: lea' x86_64 code.o --function twice --set edi=21 --expect eax=43
passes x86_64 code.o --function mix --expect-memory total=f0020000
refuses "code.o: uses the undefined symbol 'absent'" x86_64 code.o --function lost
x86_64-linux-gnu-gcc -c -O0 code.c
refuses "code.o: uses the undefined symbol 'absent'" x86_64 code.o --function astray
refuses "has several functions" x86_64 code.o
refuses "no function 'twise' is defined; did you mean 'twice'?" x86_64 code.o --function twise
refuses "no function 'total'" x86_64 code.o --function total
refuses "is for x86_64, not i386" i386 code.o --function twice
refuses "is already linked" x86_64 "$tercet"

# An only function needs no name, and code without one is a snippet.
echo 'int next(int x) { return x + 1; }' | sparc64-linux-gnu-gcc -m32 -mcpu=v8 -O2 -c -xc - -o next.o
passes sparc32plus next.o --set o0=1 --expect o0=2
echo 'set five, %o0; ld [%o0], %o0; .data; five: .word 5' | sparc64-linux-gnu-as -32 -o snippet.o
ends 0 exec snippet.o --expect o0=5

echo '__thread int n; int get(void) { return n; }' | x86_64-linux-gnu-gcc -c -xc - -o thread.o
refuses "thread-local 'n'" x86_64 thread.o
echo 'char big[1 << 30]; int get(void) { return *big; }' | x86_64-linux-gnu-gcc -c -xc - -o big.o
refuses "limit of 16 MiB" x86_64 big.o
head -c 300 code.o > cut.o
refuses "cut.o: " x86_64 cut.o

# A GPU's kernel finds its arguments in constant buffer 0.
llc-19 -mtriple=r600-- -mcpu=cypress -filetype=obj -o kernel.o << END
define amdgpu_kernel void @store(ptr addrspace(1) %out, i32 %x) {
  %y = add i32 %x, 1
  store i32 %y, ptr addrspace(1) %out
  ret void
}
END
ends 0 exec kernel.o --memory 0xf0000024='00000200 06000000' --expect-memory 0x20000=07000000
