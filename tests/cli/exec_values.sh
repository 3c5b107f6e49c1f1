#!/bin/bash
# The values of --set and --expect, each against its encoding.
# shellcheck source=tests/cli/cases.bash
source "$(dirname "$0")/cases.bash"

# means ARCH REGISTER VALUE ENCODING
means() {
    passes "$1" --asm "${nop:-nop}" --set "$2=$3" --expect "$2=$4"
}

means sparc o0 -1 0xffffffff
means sparc o0 -2147483648 0X80000000
means sparc o0 ' 010 ' 0xa
means sparc o0 0x000000000000000001 1
means x86_64 rax 18446744073709551615 -0x1
means x86_64 rax f64:1 0x3ff0000000000000
means x86_64 xmm0 340282366920938463463374607431768211454 -2
means x86_64 mm0 5 u16:5,0,0,0
means x86_64 xmm0 'U8: 1, 2, 0xff, -128' 0x80ff0201
means x86_64 ymm1 i64:-1,0,0,2 0x2"$(printf %032d 0)"ffffffffffffffff
means x86_64 xmm0 f32:1,-0,inf,0x7fc00001 0x7fc000017f800000800000003f800000
means x86_64 xmm0 f16:1.5,6e-8 0x13e00

means sparc f0 2 0x40000000
means sparc f0 0x1.8p1 0x40400000
means sparc f0 1e-45 0x1
means sparc f0 -inf 0xff800000
means sparc f0 1.00000005960464477539062500000001 0x3f800001 # by way of a double, it would round down
means sparc d0 0.1 0x3fb999999999999a
means sparc64 q0 0.1 0x3ffb999999999999999999999999999a
means i386 st0 0.1 0x3ffbcccccccccccccccd
means i386 st0 18446744073709551615 0x403effffffffffffffff
means i386 st0 1e4000 0x73e6d1ba8323fe558c61

# "nan" is any NaN, and only that.
means sparc f0 0xffffffff nan
means x86_64 xmm0 f64:1,0x7ff0000000000001 f64:1,NaN
fails 'wanted nan, got inf' sparc --asm nop --set f0=inf --expect f0=nan

nop='MOV T9.X, 0'
means evergreen t1.x 7 "u32:$(printf '7,%.0s' {1..63})7"
means evergreen t1.x 1.5 0x3fc00000
means evergreen t1.x f32:2 u32:0x40000000,0x40000000
means evergreen t1.x u32:1,2 u32:1,2,0,0

rejects() {
    refuses "$1" "$2" --asm "$([[ $2 == r600 ]] && echo "$nop" || echo nop)" --set "$3"
}

rejects 'does not fit in 32 bits' sparc o0=4294967296
rejects 'does not fit in 32 bits' sparc o0=-2147483649
rejects 'does not fit in 64 bits' x86_64 rax=0x10000000000000000
rejects 'does not fit in 1 bit' x86_64 zf=2
rejects 'icc cannot hold 0x10' sparc icc=16
rejects 'does not fit in 8 bits' x86_64 xmm0=u8:1,256
rejects 'does not fit in 32 bits' r600 t1.x=0x100000000
rejects 'not a whole number' sparc o0=1.0
rejects 'not a whole number' sparc o0=ff
rejects 'not a whole number' sparc o0=
rejects 'not a whole number' x86_64 xmm0=u32:1,,2
rejects 'not a number' sparc f0=1.5f
rejects 'too large for a float of 32 bits' sparc f0=1e39
rejects 'too small for a float of 32 bits' sparc f0=1e-50
rejects 'too large for a float of 80 bits' i386 st0=1e99999
rejects 'needs the type of its lanes' x86_64 xmm0=1.5
rejects 'needs the type of its lanes' x86_64 xmm0=1,2
rejects 'too many lanes' x86_64 xmm0=u64:1,2,3
rejects 'no type of lane' x86_64 xmm0=u24:1
passes sparc --hex 90022005 --set 'o0 = 2' --expect 'o0 = 7'
