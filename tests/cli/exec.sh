#!/bin/bash
# `tercet exec` runs a snippet, and says what it changed and what is wrong.
# shellcheck source=tests/cli/cases.bash
source "$(dirname "$0")/cases.bash"

expect_output exec --arch sparc --hex '90 02 20 05' --set o0=2 --expect o0=7 << END
o0: 0x2 -> 0x7
ended after 1 instruction
END
fails $'o0: wanted 0x8, got 0x7\n  last written at 0x10000: add %o0, 5, %o0' \
    sparc --hex '90 02 20 05' --set o0=2 --expect o0=8

for engine in auto interp jit lockstep; do
    for arch in sparc sparc32plus sparc64; do
        passes $arch --engine $engine --asm 'clr %o1; 1: add %o1, %o0, %o1; subcc %o0, 1, %o0; bne 1b; nop' \
            --set %O0=1000 --expect o1=500500
    done
    for arch in i386 x86_64; do
        passes $arch --engine $engine --asm 'xor eax, eax; a: add eax, ecx; dec ecx; jnz a' \
            --set ecx=1000 --expect eax=500500 --expect zf=1
    done
    for arch in r600 r700 evergreen cayman; do
        passes $arch --engine $engine --asm 'ADD_INT T0.X, T1.X, 5' --set t1.x=u32:1,2,3 --expect T0.X=u32:6,7,8,5
    done
done

# Every way to give the code.
printf '\x90\x02\x20\x05' > add.bin
printf '\xef\xbb\xbf0x90, 0x02,\r\n0x20, 0x05\r\n' > add.hex
printf 'set five, %%o1\r\nld [%%o1], %%o1\r\nadd %%o0, %%o1, %%o0\r\n.data\r\nfive: .word 5\r\n' > add.s
for code in add.bin add.hex add.s --hex=0x90022005 '--hex=\x90\x02\x20\x05' '--hex=[0x90,0x02,0x20,0x05]'; do
    passes SPARC "$code" --set o0=2 --expect o0=7
done
groups=$(echo 'MOV T0.X, 1.5' | "$tercet" asm --arch evergreen)
passes evergreen --hex "${groups: -32}" --expect t0.x=1.5

# Memory, by number, register and label.
passes x86_64 --asm 'mov eax, [rdi]; mov [0x30ffe], eax; push rax' --set rdi=0x20000 --memory 0x20000=01020304 \
    --expect-memory 0x30ffe=01020304 --expect-memory sp-8=0102030400000000
holds output 'memory 0x31000: 00 00 00 00 -> 03 04 00 00'
passes i386 --call --asm 'mov eax, [esp+4]; ret' --memory esp+4=2a000000 --expect eax=42
passes x86_64 --call --asm 'push 1; pop rax; ret' --set rsp=0x80008 --expect rsp=0x80010 --expect-memory 0x80000=01
passes sparc --asm 'st %o1, [%o0]; .data; a: .word 0, 0' --set o0=a --set o1=-2 --expect-memory a=fffffffe00000000
fails $'wanted 00 00 00 06, got 00 00 00 05\n  last written at 0x10004: st' \
    sparc --asm 'mov 5, %o0; st %o0, [%sp + 64]; stb %o0, [%sp + 68]' --expect-memory sp+64=00000006
passes x86_64 --asm 'mov al, [rdi]' --set rdi=-1 --memory 0xffffffffffffffff=07 --expect al=7
passes sparc64 --asm 'ldub [%o0], %o0' --set o0=-1 --memory 0xffffffffffffffff=07 --expect o0=7

# The last writer: of the same value, of one lane or flag, and under another name.
fails 'at 0x10004: mov 5' sparc --asm 'mov 5, %o0; mov 5, %o0; nop' --expect o0=6
fails 'at 0x10000: add' sparc --asm 'add %o0, %o1, %o0; nop' --set o0=5 --set o1=0 --expect o0=6
fails 'no instruction changed it' sparc --asm 'mov %o0, %o1' --set o0=5 --expect o0=6
fails 'at 0x10000: mov 5' sparc64 --asm 'mov 5, %o0; save %sp, -176, %sp' --expect i0=6
window='mov 5, %l0; save %sp, -96, %sp; mov 9, %l0; mov 3, %i0; restore'
fails 'at 0x1000c: mov 3' sparc --asm "$window" --expect o0=6
fails 'at 0x10000: mov 5' sparc --asm "$window" --expect l0=6
fails 'at 0x10004: restore' sparc --asm 'save %sp, -96, %sp; restore %g0, 5, %o0' --expect o0=6
fails 'at 0x10002: fldpi' i386 --asm 'fld1; fldpi; fldz; fstp st0' --expect st0=3
fails 'got empty' i386 --asm 'fld1; fstp st0' --expect st7=1
fails $'(cf=1)\n  last written at 0x10000: stc' x86_64 --asm 'stc; inc eax' --set eax=0 --expect eflags=0x202
fails $'lane 1: wanted 3, got 7\n  lane 2: 9\n  last written at 0x10000' \
    x86_64 --asm 'pinsrd xmm0, eax, 1; pinsrd xmm0, ecx, 2' --set xmm0=0 --set eax=7 --set ecx=9 --expect xmm0=u32:0,3,9
fails $'64 of 64 u32 lanes wrong\n  each lane: wanted 0, got 9\n  last' cayman --asm 'MOV T0.X, T1.X' --set t1.x=9 --expect t0.x=0
fails $'lane 15: wanted 0, got 3\n  last written at 0x10004' x86_64 --asm 'kmovw k1, eax; vpbroadcastd zmm31{k1}{z}, ecx' \
    --set eax=0x8001 --set ecx=3 --expect k1=0x8001 --expect zmm31=u32:3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0
refuses 'k1 cannot hold that value in this processor model' x86_64 --cpu x86-64-v3 --asm nop --set k1=3
refuses 'xmm16 cannot hold that value' x86_64 --cpu x86-64-v3 --asm nop --set xmm16=3
fails $'1 of 64 u32 lanes wrong\n  lane 2: wanted 0, got 9' cayman --asm 'MOV T0.X, T1.X' --set t1.x=u32:0,0,9 --expect t0.x=0
fails 'at 0x10000: mov ebx' i386 --asm 'mov ebx, 1; a: dec ecx; jnz a' --set ecx=5000 --expect ebx=2

# How a run ends.
fails 'trap division-by-zero' sparc --asm 'udiv %g0, %g0, %o0' --set y=0
passes sparc --asm 'mov 1, %o1; udiv %g0, %g0, %o0' --set y=0 --expect-trap Division_By_Zero --expect pc=0x10004
fails 'wanted a trap: misaligned' sparc --asm 'unimp 0' --expect-trap misaligned
fails 'wanted a trap: any' sparc --asm nop --expect-trap any
fails 'trap system-call' x86_64 --asm 'mov eax, 60; syscall'
fails 'trap illegal-instruction' x86_64 --cpu x86-64-v1 --asm 'popcnt eax, eax'
fails 'limit of 10000000 instructions' x86_64 --hex ebfe
# A snippet that rewrites itself is ended sooner, at the same count in each engine, unless it has a limit of its own.
rewriting=(--asm 'again: inc byte ptr [data]; jmp again; data: nop')
for engine in auto interp; do
    ends 1 exec --json --engine $engine --arch i386 "${rewriting[@]}"
    holds output '"executed": 550000, "stop": {"reason": "limit", "trap": null, "text": "reached the limit of 250000 stores'
done
fails 'limit of 250000 stores' i386 --asm "mov ecx, 200000; 1: loop 1b; ${rewriting[1]}"
fails 'limit of 600000 instructions' i386 "${rewriting[@]}" --limit 600000
fails 'limit of 2 instructions' sparc --limit 2 --asm 'nop; nop; nop'
fails 'cut short' x86_64 --hex b801
fails 'cut short' sparc --asm nop --set pc=0x10002
fails $'after 0x10000: retl\n  control left the code' sparc --asm 'retl; nop' --set o7=0
fails 'without returning' i386 --call --asm nop
passes x86_64 --hex eb10 --expect rip=0x10012

# Findings.
clobber=(x86_64 --call --asm 'mov ebx, 1; ret')
fails 'finding callee-saved' "${clobber[@]}"
passes "${clobber[@]}" --no-findings
passes "${clobber[@]}" --expect-findings callee-saved
fails 'wanted the finding stack-pointer' "${clobber[@]}" --expect-findings callee-saved,stack-pointer
fails 'finding unset-input' sparc --hex 90022005 --expect o0=5

passes sparc --asm 'mov 5, %o0; ba,a 1f; nop; 1: inc %o0' --trace=trace
diff -u - <(tr -s ' ' < trace) << END
0x00010000 mov 5, %o0 o0=0x5
0x00010004 b,a 0x1000c
0x0001000c inc %o0 o0=0x6
END

ends 1 exec --json --arch x86_64 --asm 'dec rax; paddd xmm0, xmm0' --set rax=0 --set xmm0=u32:1,2 --expect xmm0=u32:2,5
python3 - << END
import json
result = json.load(open("output"))
assert not result["passed"] and result["executed"] == 2 and result["stop"]["reason"] == "end", result
assert {"register": "rax", "before": "0x0", "after": "0xffffffffffffffff"} in result["changes"], result
[mismatch] = result["mismatches"]
assert mismatch["lanes"] == [{"lane": 1, "wanted": "5", "got": "4"}], result
assert mismatch["writer"] == {"address": "0x10003", "instruction": "paddd xmm0, xmm0"}, result
END
ends 2 exec --json --arch sparc --asm nop --set $'\xff"=1'
python3 -c 'import json; assert "no such register" in json.load(open("output"))["error"]'
for options in '--bad --json' '--set o0 --json' '--json --hex 00 --hex 00' '--json one two' 'a.s --json --limit'; do
    read -ra options <<< "$options"
    ends 2 exec --arch sparc "${options[@]}"
    python3 -c 'import json; said = open("error").read()[len("tercet: "):-1]
assert said and json.load(open("output")) == {"passed": False, "error": said}'
done
holds error "no value for option '--limit'"

refuses "the nearest is 'sparc64'" spark64 --hex 00
refuses "the nearest is 'eax'" i386 --hex 90 --set eaxx=1
refuses "given twice" sparc --asm nop --set sp=1 --set %o6=2
refuses "--set needs REGISTER=VALUE" sparc --asm nop --set o0
refuses "each instruction takes 4" sparc --hex 900220
refuses "--hex: has no code" sparc --hex ''
refuses "line 1, column 11" sparc --asm 'nop; nop; nap'
refuses "give one of" sparc --hex 01000000 --asm nop
refuses "give one of" sparc --hex 90 02 20 05
refuses "absent.s: No such file" sparc absent.s
refuses "goes in --asm or --hex" sparc 'inc %o0'
refuses "limit of 64 MiB" i386 /dev/zero
refuses "past the end of the 32-bit address space" sparc --asm nop --memory 0xffffffff=0000
refuses "the nearest is 'illegal-instruction'" sparc --asm nop --expect-trap illegal-instructoin
refuses "the nearest is 'illegal-instruction'" x86_64 --asm nop --expect-trap illegal
refuses "the nearest is 'delay-slot'" sparc --asm nop --expect-findings delayslot
refuses "unknown engine" sparc --asm nop --engine fast
refuses "unknown processor model" sparc --asm nop --cpu i686
refuses "from 1 up" sparc --asm nop --limit 0
expect_error 2 "--arch is missing" exec --hex 90

expect_output exec --arch sparc --asm 'ba .+0x100' --expect npc=0x10100 << 'END'
ended after 1 instruction
  the last transfer has no delay slot, and has yet to go to 0x10100
END

# Other names of the architectures.
for names in sparcv8:sparc SPARCv8plus:sparc32plus sparcv9:sparc64 i686:i386 amd64:x86_64 x64:x86_64; do
    "$tercet" exec --arch "${names%:*}" --asm nop --json > output
    expect_line output "\"arch\": \"${names#*:}\""
done
