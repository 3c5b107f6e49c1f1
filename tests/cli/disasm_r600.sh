#!/bin/bash
# R600 listings, as people see them and as the assembler reads them.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

expect_output disasm --arch Evergreen --hex '01a01f0010000000 0400008090466000 0000204000000000' <<'END'
.program
       0:	01a01f0010000000	   x ADD T0.X, T1.X, 2.5
       8:	0400008090466000	|| t SIN T3.X, T4.X
      10:	0000204000000000	   # literals
END

"$tercet" asm --arch cayman -o raw <<'END'
    TEX fetch; ALU group KC0[CB1:16-31]; ALU @9 COUNT=1; CF_END
fetch: VTX_READ_16 T1.X, T0.Y BUFFER=1 OFFSET=6
group: LSHL T0.X, KC0[3].W, 2
    .word 1, 2
    MOV T0.X, 7
    .byte 9
END
expect_output disasm --arch cayman raw <<'END'
.program
       0:	0400000000004080	TEX .L20
       8:	06004040040004a0	ALU .L30 KC0[CB1:16-31]
      10:	09000000000000a0	ALU .L48 COUNT=1
      18:	0000000000000088	CF_END
.L20:
      20:	4001000101f05f11 0600000000000000	VTX_READ_16 T1.X___, T0.Y BUFFER=1 OFFSET=6
.L30:
      30:	83ac1f80900b0000	   x LSHL T0.X, KC0[3].W, 2
      38:	0200000000000000	   # literals
# in no clause
      40:	0100000002000000	.word 0x00000001, 0x00000002
.L48:
# the clause ends inside the group or its literals
      48:	fd000080900c0000	.word 0x800000fd, 0x00000c90	# x MOV T0.X, literal.x
# in no clause
      50:	0700000000000000	.word 0x00000007, 0x00000000
      58:	09	.byte 0x09
END
"$tercet" asm --arch cayman -o again output
cmp raw again

cat > object.ll <<'END'
@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]
define amdgpu_kernel void @"odd; name"(ptr addrspace(1) %out, i32 %i) {
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %value = load i32, ptr addrspace(4) %at
  store i32 %value, ptr addrspace(1) %out
  ret void
}
END
llc-19 -mtriple=r600-- -mcpu=redwood -filetype=obj object.ll
"$tercet" disasm object.o > listing
expect_line listing '^# odd; name:$'
expect_line listing 'MEM_RAT_CACHELESS STORE_RAW T0.X, T1.X EOP$'
expect_line listing '# refers to table$'
expect_line listing '\.word 0x00000005, 0x00000006$'
"$tercet" asm --arch evergreen -o again listing
llvm-objcopy-19 -O binary -j .text object.o text
cmp text again

head -c -20 object.o > short.o
expect_error 2 'truncated ELF file' disasm short.o
expect_error 2 'each instruction takes 8' disasm --arch r700 --hex 00000000
