#!/bin/bash
# --same-as finds a small input on which two snippets differ, and none where they do not.
# shellcheck source=tests/cli/cases.bash
source "$(dirname "$0")/cases.bash"

bytes() {
    "$tercet" asm --arch "$1" <<< "$2"
}

# same ARCH CODE REFERENCE [OPTION...]
same() {
    passes "$1" --asm "$2" --same-as "$(bytes "$1" "$3")" "${@:4}"
}

# differs TEXT ARCH CODE REFERENCE [OPTION...]
differs() {
    fails "$1" "$2" --asm "$3" --same-as "$(bytes "$2" "$4")" "${@:5}"
}

same sparc 'sll %o0, 1, %o0' 'add %o0, %o0, %o0'
same sparc 'and %o0, 0xff, %o1' 'sll %o0, 24, %o1; srl %o1, 24, %o1'
differs 'with o0=0x80000000, and' sparc 'sra %o0, 1, %o0' 'srl %o0, 1, %o0'
differs 'with icc.c=0x1,' sparc 'addx %o0, %o1, %o0' 'add %o0, %o1, %o0'
differs 'y: wanted' sparc 'sll %o0, 1, %o0' 'umul %o0, 2, %o0'
same sparc 'sll %o0, 1, %o0' 'umul %o0, 2, %o0' --ignore y
same sparc 'sra %o0, 1, %o0' 'srl %o0, 1, %o0' --set o0=6 --expect o0=3

# One value in four billion, which the code names.
differs 'with rax=0x12345677,' x86_64 'cmp eax, 0x12345677; setl cl' 'cmp eax, 0x12345677; setle cl'
differs 'cf=0x1' x86_64 'add eax, 1' 'inc eax'
same x86_64 'add eax, 1' 'inc eax' --ignore CF
differs 'rax: wanted' x86_64 'nop' 'mov eax, eax' --set al=1
differs 'lane 0: wanted' x86_64 'minps xmm0, xmm1' 'movaps xmm2, xmm1; minps xmm2, xmm0; movaps xmm0, xmm2' --ignore xmm2

# A flag that the reference leaves undefined may be anything, and so may the dead part of the stack.
same x86_64 'add eax, eax' 'shl eax, 1'
same x86_64 'push rax; pop rcx' 'mov rcx, rax'
differs 'memory' x86_64 'push rax' 'push rcx'
same i386 'fabs' 'fchs; fabs'
differs 'st0: wanted' i386 'fchs' 'fabs'
same x86_64 'fsubp st1, st0' 'fxch; fsubrp st1, st0' --set st0=2
differs 'st0: wanted' x86_64 'fsubp st1, st0' 'fsubrp st1, st0'
same x86_64 'paddb mm0, mm0' 'movq mm0, mm0; paddb mm0, mm0'
differs 'mm0: ' x86_64 'paddb mm0, mm1; emms' 'paddw mm0, mm1; emms'
same sparc32plus 'retl; srl %o0, 0, %o0' 'retl; sra %o0, 0, %o0' --call
differs 'o0: wanted' sparc64 'retl; srl %o0, 0, %o0' 'retl; sra %o0, 0, %o0' --call
differs 'with st0=1.0' i386 'fadd st0, st0' 'fmul st0, st0'
differs 'mm0: ' x86_64 'paddb mm0, mm1' 'psubb mm0, mm1' --set mm1=1 --set mm0=2
same i386 'fld1; fstp st0' 'fldz; fstp st0'
same i386 'fabs' 'fchs; fabs' --set ftw=0

# Any register may be a pointer.
same x86_64 'mov eax, [rdi]; add eax, [rsi]' 'mov eax, [rsi]; add eax, [rdi]'
differs 'memory 0x0=0100000001000000' x86_64 'mov eax, [rdi]; add eax, [rdi+4]' 'mov eax, [rdi]; or eax, [rdi+4]' --ignore eflags
differs 'memory' sparc 'sth %o1, [%o0]' 'st %o1, [%o0]'
differs 'trap access-fault' x86_64 'mov eax, [rdi]; mov eax, 0' 'mov eax, 0'

# Traps and loops.
differs 'wanted a trap: division-by-zero' sparc 'clr %o0' 'udiv %o0, %o1, %g0; clr %o0'
same i386 'div ecx' 'nop; div ecx'
same i386 'lea eax, [eax+ecx]; xor ecx, ecx' 'inc ecx; jmp b; a: inc eax; b: dec ecx; jnz a' --ignore eflags
differs 'limit of 1000' i386 'a: jecxz a' 'nop' --limit 1000
differs 'limit of 250000 stores' i386 'a: inc byte ptr [b]; jmp a; b: nop' 'nop'
rewrites_twice='mov ecx, 2; 1: mov byte ptr [0x10000], 0; loop 1b'
same i386 'xor ecx, ecx' "xor ecx, ecx; $rewrites_twice"
differs 'nothing was compared' i386 'xor ecx, ecx' "xor ecx, ecx; ${rewrites_twice/2/101}"
differs 'nothing was compared' x86_64 'ud2' 'ud2'

# Of functions, only results, preserved registers and memory count.
same x86_64 'mov ecx, edi; add ecx, esi; mov eax, ecx; ret' 'lea eax, [rdi+rsi]; ret' --call
same sparc64 'save %sp, -176, %sp; ret; restore %i0, 1, %o0' 'retl; inc %o0' --call
differs 'eax: wanted 0x40000000' i386 'mov eax, [esp+4]; sar eax, 1; ret' 'mov eax, [esp+4]; shr eax, 1; ret' --call
differs 'rbx: wanted' x86_64 'xor ebx, ebx; ret' 'ret' --call
differs 'st0: wanted 1.0' i386 'fldz; ret' 'fld1; ret' --call

same cayman 'ADD_INT T0.X, T1.X, T1.X' 'LSHL_INT T0.X, T1.X, 1'
differs 't0.x: ' r700 'ADD_INT T0.X, T1.X, T1.Y' 'OR_INT T0.X, T1.X, T1.Y'
