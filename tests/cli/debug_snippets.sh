#!/bin/bash
# tercet debug on snippets and kernels: the views, scripts and bad input.
# shellcheck disable=SC2016 # the dollars are the debugger's
# shellcheck source=tests/cli/debug.bash
source "$(dirname "$0")/debug.bash"

session 0 --arch sparc32plus --asm 'call f; mov 1, %o0; ba end; nop; f: sllx %o0, 40, %g1; fdivd %f0, %f2, %f4
    retl; cmp %g1, 0; end: nop' --set d0=1 --set d2=3 --set g1=0 << 'END'
stepi
> => 0x10004:  mov 1, %o0.   0x10010 <f>:.*In a delay slot; control then goes to 0x10010 <f>.*o7=0x10000
nexti
> => 0x10008:.*Count 6\.
info registers g1 %CCR
> g1 +0x10000000000 +1099511627776.ccr +0x4 +\[ icc.Z \]
info float
> d4 +0x3fd5555555555555  0.3333333333333333 .*fsr .*RD=nearest ftt=none fcc0=equal .*NXA NXC \]
info vector d0 u16
> u16 0 0 0 16368
reverse-nexti
> => 0x10000:.*Count 0\.
watch $g1
break *0x10000
run
> Breakpoint 2
continue
> Old value = 0x0.New value = 0x10000000000
info breakpoints
> 1 +watchpoint +keep +y +\$g1.*hit 1 time.*2 +breakpoint
END

# Points that are hit at once are each counted and reported, in both directions.
session 0 --arch x86_64 --memory 0x20000=0000000000000000 --set rdi=0x20000 --asm '
    mov ecx, 5; again: dec qword ptr [rdi]; loop again; nop' << 'END'
break again
ignore 1 1
break again
tbreak again
continue
> ^Breakpoint 2, Temporary breakpoint 3, 0x
continue
> ^Breakpoint 1, Breakpoint 2, 0x
info breakpoints
> hit 2 times.*hit 2 times
! del
delete
watch *(char *)0x20000
watch *(long *)0x20000
continue
> Watchpoint 4: .*New value = -2 .*Watchpoint 5: .*Old value = -1.New value = -2
break again
reverse-continue
> Watchpoint 4: .*Watchpoint 5: .*Old value = -1.New value = -2.Breakpoint 6, .*Count 3\.
END

session 0 --arch x86_64 --memory 0x20000=00000000010000000200000003000000 --set rdi=0x20000 --asm '
    fld1; fldz; fdiv st(0), st(0); fldpi; mov ecx, 9; again: add [rdi], ecx; loop again
    pshufd xmm0, [rdi], 0x1b; mov ah, 1; mov al, 2' << 'END'
break again
ignore 1 2
display/x $rcx
run
> 1: \$rcx = 0x7
info float
> st0  R5  valid    0x4000c90fdaa22168c235  3.1415926535897932385.st1  R6  special  0xffffc000000000000000  indefinite NaN
> st2  R7  valid    0x3fff8000000000000000  1.0.st3  R0  empty.*PC=64 RC=nearest.*IE TOP=5
condition 1 $ecx == 2 && $_count == 19
continue
> 1: \$rcx = 0x2
undisplay 1
disable 1
awatch *(int *)0x20000 if $ecx == 1
continue
> Old value = 44.New value = 45
! rcx = 
delete 1-2
stepi
> mem +u32 45 1 2 3.result +u32 3 2 1 45
continue
> has ended.*xmm0=
origin ah
> => .*mov ah, 0x1
info vector xmm0 i64
> i64 8589934595 193273528321
x/2xw $rdi
> ^0x20000:.0x0000002d.0x00000001.$
x
> ^0x20008:.0x00000002.0x00000003.$
disassemble /r 0x10000,+4
> ^   0x10000:  d9e8 +fld1.   0x10002:  d9ee +fldz.$
END

session 0 --arch x86_64 --set zmm1=u64:1,2,3,4,5,6,7,8 --set k1=0x81 --asm '
    vshufi64x2 zmm17{k1}{z}, zmm1, zmm1, 0x1b; vptestmq k3, zmm17, zmm17; nop' << 'END'
info shuffle
> zmm17 \{%k1\} \{z\} = zmm1\[6,7,4,5,2,3,0,1\].*result +u64 7 0 0 0 0 0 0 2
set $k1 = 0x82
watch $k3
continue
> New value = 0x82
print $zmm17.u64[7]
> = 2.$
info registers k3
> lanes 1,7
origin $zmm17
> => .*vshufi64x2
END

cat > mirror.cl << 'END'
kernel void mirror(global int *out, local int *shared)
{
    int id = get_local_id(0);
    shared[id] = get_global_id(0) + 1000;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id % 4 == 1)
        out[get_global_id(0)] = shared[127 - id];
}
END
session 0 --global 256 --local 128 --arg out:i32x256 --arg local:512 mirror.cl << 'END'
break mirror item 200
run
> Wavefront [0-9]+, lane 8: work-item \(200, 0, 0\).*Breakpoint 1
info registers t0.x t1
> t0.x +0x48 .*t1.x +0x1 
info wavefronts
> from \(128, 0, 0\), 64 of 64 lanes on.*\* .*from \(192, 0, 0\)
delete
watch ((int *)&out)[129]
continue
> Old value = 0.New value = 1254
info lds 8 8 i32
> 0x0008 +i32 1130 1131.$
reverse-stepi
info masks
> exec +\.#\.\.\.#\.\. .* 16.*stack 0 +######## .* 64
item 130
> lane 2: work-item \(130, 0, 0\), switched off
info lanes
>   1   on   work-item \(129, 0, 0\).\* 2   off
continue
continue
> out: 0 1126 0 0 0 1122 
reverse-continue
> Old value = 0.New value = 1254
END

# A listing follows a clause back to the CF program, and ends with that.
session 0 --arch evergreen --asm 'MOV T0.X, 1; MOV T1.X, 2' << 'END'
stepi
> MOV T0.X, 1.*MOV T1.X, 2.*0x10008: +CF_END
stepi
> CF_END.Count 2
END

# Each mistake gets a message, and changes nothing.
session 2 --arch i386 --asm 'inc eax; inc eax' --set eax=0 << 'END'
stepi
contineu
> unknown command 'contineu'; did you mean 'continue'\?
re
> could be reverse-continue, reverse-stepi
info flaot
> did you mean 'float'
info windows
> unknown subject
info registers exa
> did you mean 'eax'
print 1 +
> ^tercet: 
x/4xw 0
> ^tercet: cannot read memory at 0x0.$
x/q $pc
> 'q' is no format
break nowhere
> ^tercet: .*nowhere
break *0x10001 if 1 +
> ^tercet: 
watch 5
> ^tercet: 
catch finding stack-piontre
> did you mean 'stack-pointer'
delete 7
> no breakpoint 7
stepi -1
> at least 1
frame 99
> no frame 99
lane 1
> i386 has no lanes
list
> no source
info breakpoints
> There are no breakpoints
stepi
> Count 2\. Changed: eax=0x2
END

snippet=(--arch i386 --hex 40 --set eax=4)
printf '\xef\xbb\xbf# a comment\r\n\r\n  STEPI \rp $eax' > windows.gdb
ends 0 debug --batch -x windows.gdb "${snippet[@]}"
holds output '$1 = 5'
ends 0 debug "${snippet[@]}" < windows.gdb
holds output '$1 = 5'
printf 'echo one\nnonsense\necho two\n' > broken.gdb
expect_error 2 "broken.gdb:2: unknown command 'nonsense'" debug --batch -x broken.gdb "${snippet[@]}"
echo 'source loop.gdb' > loop.gdb
expect_error 2 'nest only 16 deep' debug --batch -x loop.gdb "${snippet[@]}"
expect_error 2 'missing.gdb: No such file' debug --batch -x missing.gdb "${snippet[@]}"
expect_error 2 'nothing to debug' debug --batch
expect_error 2 'missing: No such file' debug missing
expect_error 2 "unknown engine 'fast'" debug --engine fast "$tercet"
expect_error 2 '-E is not for a snippet' debug -E A=1 "${snippet[@]}"

# Options may follow a snippet's file, and a guest's text stays text.
printf '.file 1 "a.c"\n"f\033[2J": inc %%eax\n' | as -o named.o
ends 0 debug named.o --batch -ex 'x/i $pc' -ex backtrace
holds output 'f\x1b[2J'
[[ $(< output) != *$'\033'* ]]

# The first move does not pass a breakpoint on the first instruction.
session 2 --arch sparc --asm 'nop; nop' << 'END'
break +1
> no line here
break *0x10000
continue
> Breakpoint 1, .*Count 0
continue
> has ended
END
