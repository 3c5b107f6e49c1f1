#!/bin/bash
# `tercet disasm` on x86, whose instructions have any length.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"
export LC_ALL=C

expect_output disasm --arch x86_64 --hex '48 01 d8  06  0f 1f 00  66 0f 70 c1 1b  b8 01' <<'END'
       0:	4801d8              	add rax, rbx
       3:	06                  	unknown
       4:	0f1f00              	nop dword ptr [rax]
       7:	660f70c11b          	pshufd xmm0, xmm1, 0x1b  # xmm0 = xmm1[3,2,1,0]
       c:	b8                  	.byte 0xb8
       d:	01                  	.byte 0x1
END

expect_output disasm --arch i386 --hex '48 06' <<'END'
       0:	48                  	dec eax
       1:	06                  	push es
END

# A comment has the write mask, and bit 2 of EVEX's third byte must be set.
[[ $("$tercet" disasm --arch x86_64 --hex '62 f1 ff c9 12 c1') == *'# zmm0 {%k1} {z} = zmm1[0,0,2,2,4,4,6,6]' ]]
[[ $("$tercet" disasm --arch x86_64 --hex '62 f1 78 48 58 c1') == *'0:'?'62 '*unknown* ]]

i686-linux-gnu-as -o code.o <<'END'
first:  call elsewhere
        .byte 0xb8
second: jmp first
        movl $one, two
END
expect_output disasm code.o <<'END'

section .text

first:
       0:	e8fcffffff          	call 0x1	# refers to elsewhere
       5:	b8                  	.byte 0xb8

second:
       6:	ebf8                	jmp 0x0 <first>
       8:	c7050000000000000000	mov dword ptr [0x0], 0x0	# refers to two	# refers to one
END

# An instruction may straddle two reads of a stream.
for ((i = 0; i < 30000; i++)); do printf '\x48\x01\xd8'; done > raw
[[ $("$tercet" disasm --arch x86_64 raw | cut -f3 | uniq -c) =~ ^\ *30000\ add\ rax,\ rbx$ ]]

# All of glibc falls into the instructions that objdump finds. That takes fwait for a prefix, so those are left out.
library=/usr/i686-linux-gnu/lib/libc.so.6
i686-linux-gnu-objdump -dz --insn-width=15 "$library" | grep -P '^ *[0-9a-f]+:\t' | cut -f1,2 | tr -d ' ' > theirs
"$tercet" disasm "$library" | cut -sf1,2 | tr -d ' ' > ours
(($(wc -l < ours) > 10000))
[[ -z $(comm -23 <(grep -vP '\t9b' theirs | sort) <(sort ours)) ]]
