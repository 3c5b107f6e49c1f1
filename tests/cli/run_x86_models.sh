#!/bin/bash
# Each x86 model advertises what it runs, and refuses the rest by name.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

cat > features.c <<'END'
#include <stdio.h>
#include <unistd.h>
#define SHOW(name) fputs(__builtin_cpu_supports(name) ? name " " : "", stdout)
int main(void)
{
    unsigned zeros;
    SHOW("cmov"); SHOW("sse2"); SHOW("x86-64-v2"); SHOW("x86-64-v3"); SHOW("adx"); SHOW("3dnow"); SHOW("x86-64-v4");
    SHOW("avx512vbmi2"); SHOW("gfni");
    __asm__("lzcnt %1, %0" : "=r"(zeros) : "r"(16));
    printf("%u %ld\n", zeros, sysconf(_SC_LEVEL1_DCACHE_SIZE));
}
END
x86_64-linux-gnu-gcc features.c -o features64
i686-linux-gnu-gcc -static features.c -o features32

# Without LZCNT its bytes are bsr, which gives 4.
expect_output run --cpu i686 features32 <<< 'cmov 4 32768'
expect_output run --cpu x86-64-v1 features64 <<< 'cmov sse2 4 32768'
expect_output run --cpu x86-64-v2 features64 <<< 'cmov sse2 x86-64-v2 4 32768'
expect_output run --cpu x86-64-v3 features64 <<< 'cmov sse2 x86-64-v2 x86-64-v3 27 32768'
expect_output run --cpu x86-64-v4 features64 <<< 'cmov sse2 x86-64-v2 x86-64-v3 x86-64-v4 27 32768'
expect_output run --cpu max features64 <<< 'cmov sse2 x86-64-v2 x86-64-v3 adx x86-64-v4 avx512vbmi2 gfni 27 32768'

# expect_missing MODEL INSTRUCTION TEXT
expect_missing() {
    printf '.globl _start\n_start: %s\n' "$2" | i686-linux-gnu-gcc -nostdlib -static -x assembler - -o program
    expect_end 132 --cpu "$1" program
    expect_line error "$3"
}

expect_missing i686 'paddb %mm0, %mm1' 'paddb: it needs MMX, which this processor lacks'
expect_missing x86-64-v1 'popcnt %eax, %eax' 'needs POPCNT'
expect_missing x86-64-v2 'andn %eax, %eax, %eax' 'needs BMI1'
expect_missing x86-64-v3 "vpclmulqdq \$0, %xmm0, %xmm0, %xmm0" 'needs PCLMULQDQ'
expect_missing x86-64-v3 'vpaddd %zmm0, %zmm0, %zmm0' 'needs AVX512F'
expect_missing x86-64-v4 'vpermb %xmm0, %xmm0, %xmm0' 'needs AVX512_VBMI'
expect_missing max 'vaddph %zmm0, %zmm0, %zmm0' 'needs AVX512_FP16_512, which Tercet lacks'
expect_missing max 'rdrand %eax' 'needs RDRAND, which Tercet lacks'
