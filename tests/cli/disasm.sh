#!/bin/bash
# Each kind of input to `tercet disasm`, good and bad.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

expect_output disasm --arch sparc --hex '0x90022005, 0x83287003, 0x82005fe2' <<'END'
       0:	90022005	add %o0, 5, %o0
       4:	83287003	unknown
       8:	82005fe2	add %g1, %g2, %g1	! reserved bits 0x1fe0
END

printf '\x83\x28\x70\x03\x01' > raw
expect_output disasm --arch SPARC64 raw <<'END'
       0:	83287003	sllx %g1, 3, %g1
       4:	01      	.byte 0x1
END

printf '\xef\xbb\xbf90 02\r\n20 05\r\n' > add.HEX
add=$'       0:\t90022005\tadd %o0, 5, %o0'
expect_output disasm --arch sparc add.HEX <<< "$add"
[[ $("$tercet" disasm --arch sparc --hex - < add.HEX) == "$add" ]]
[[ $(printf '\x90\x02\x20\x05' | "$tercet" disasm --arch sparc -) == "$add" ]]
printf '9002\0002005' > zero.hex
expect_error 2 'zero.hex: not plain text' disasm --arch sparc zero.hex
expect_error 2 'add.HEX: needs --arch' disasm add.HEX

sparc64-linux-gnu-as -32 -o code.o <<'END'
        .global _start, helper
_start: call helper
        b .
        .section .text.other, "ax"
helper: retl
END
expect_output disasm code.o <<'END'

section .text

_start:
       0:	40000000	call 0	! refers to helper
       4:	10800000	b 0x4 <_start+0x4>

section .text.other

helper:
       0:	81c3e008	retl
END

sparc64-linux-gnu-ld -m elf32_sparc -Ttext=0x10000 code.o -o program
sparc64-linux-gnu-objcopy --redefine-sym helper=$'\e[2J' program
expect_output disasm program <<'END'

section .text

_start:
   10000:	40000002	call 0x10008 <\x1b[2J>
   10004:	10800000	b 0x10004 <_start+0x4>

\x1b[2J:
   10008:	81c3e008	retl
END

# Without section headers (e_shoff and e_shnum are zero), the segments say where the code is.
cp program bare
head -c 4 /dev/zero | dd of=bare bs=1 seek=32 conv=notrunc status=none
head -c 2 /dev/zero | dd of=bare bs=1 seek=48 conv=notrunc status=none
"$tercet" disasm bare > output
grep -q $'10008:\t81c3e008\tretl' output

head -c 30 program > short
head -c -20 code.o > short.o
touch empty
expect_error 2 'truncated ELF file' disasm short
expect_error 2 'truncated ELF file' disasm short.o
cp program foreign
printf '\x28' | dd of=foreign bs=1 seek=19 conv=notrunc status=none # e_machine
expect_error 2 'not a SPARC, x86 or R600 ELF file' disasm foreign
expect_error 2 'raw bytes need --arch' disasm raw
expect_error 2 'empty: the file is empty' disasm empty
expect_error 2 'missing: No such file' disasm missing
expect_error 2 'Is a directory' disasm .
expect_error 2 'needs --arch' disasm --hex 01000000
expect_error 2 'has 3 bytes' disasm --arch sparc --hex 010000
expect_error 2 "'0z' at character 4 is not hex" disasm --arch sparc --hex '01 0z'
expect_error 2 "unknown architecture 'mips'" disasm --arch mips raw
expect_error 2 'one FILE or one --hex' disasm --arch sparc --hex 01 00 00 00
expect_error 2 "unknown option '--fast'" disasm --fast raw
expect_error 2 "no value for option '--arch'" disasm --arch
expect_error 2 "unknown command 'dissasm'" dissasm
