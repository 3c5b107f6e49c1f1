! Synthetic instructions and other spellings that V8 has. Each line stands alone.
nop; ret; retl; save; restore; stbar; unimp; unimp 0x123
clr %o0; clr [%o0]; clr [%o0 + 4]; clrb [%o0 + %o1]; clrh [%o0 - 2]
mov %o1, %o0; mov -1, %o0; mov %g0, %o0; mov 0, %o0
mov %y, %o0; mov %psr, %l0; mov %wim, %l0; mov %tbr, %l0; mov %asr17, %l0
mov %o0, %y; mov 5, %y; mov %o0, %psr; mov 2, %wim; mov %o0, %tbr; mov %o0, %asr17
wr %o0, %y; wr 5, %y; wr %o0, %psr; wr 3, %wim; wr %o0, %tbr; wr %o0, 0, %y; wr %g0, %g0, %y; wr %o0, %asr18
cmp %o0, %o1; cmp %o0, -5; tst %o0; tst %g0
not %o0; not %o0, %o1; neg %o0; neg %o0, %o1
inc %o0; inc 5, %o0; inccc %o0; inccc 5, %o0; dec %o0; dec 5, %o0; deccc %o0; deccc 5, %o0
btst 4, %o0; btst %o1, %o0
bset 4, %o0; bset %o1, %o0; bclr 4, %o0; bclr %o1, %o0; btog 4, %o0; btog %o1, %o0
add 5, %o0, %o1; addcc 5, %o0, %o1; and 5, %o0, %o1; andcc 5, %o0, %o1; or 5, %o0, %o1; xor 5, %o0, %o1
umul 5, %o0, %o1; smul 5, %o0, %o1; addx 5, %o0, %o1; xnor 5, %o0, %o1; orcc 5, %o0, %o1; taddcc 4, %o0, %o1
add %r1, %r31, %r14; add %fp, %sp, %i6; add %o0, 0xffffffff, %o0; and %o0, ~15, %o0; or %o0, 'a', %o0
jmp %o0; jmp %o0 + 8; jmp %o0 + %o1; jmp 8; jmpl %o0, %o7; jmpl 4 + %o0, %g1; rett %l2; rett %l2 + 4
call %o0; call %o0 + 4; call %o0, 0; call . + 8; call . - 8, 0
flush %o0; flush %o0 + 8; iflush %o0
ta 0; ta 0x10; ta %o0; ta %o0 + 3; ta %o0 + %o1; t 5; tz 5; tnz 5; tgeu 5; tlu 5; tn 1
b .; ba .; ba,a . + 8; bz .; bnz .; bgeu .; blu .; bcc,a .; bneg .; bpos .; bn .
fb .; fba .; fbz .; fbnz .; fbule,a .; cb .; cb013 .
ld [%o0], %o1; ld [%o0 + 0], %o1; ld [4 + %o0], %o1; ld [8], %o1; ld [%o0 + -4], %o1; ld [%fp - 4 + 8], %o1
ld [%o0 + %lo(0x12345678)], %o1; ld [%lo(0x12345678) + %o0], %o1; ld [ %o0 + 2*4 ], %f1
lda [%o0] 0x1c, %o1; lda [%o0 + %o1] (9), %o1; sta %o1, [%o0] 4; stda %o2, [%o0]8
stub %o1, [%o0]; stsb %o1, [%o0]; stuh %o1, [%o0]; stsh %o1, [%o0]; stuba %o1, [%o0] 1; stsha %o1, [%o0] 1
sethi %hi(0xdeadbeef), %o0; sethi 0x3fffff, %o0; sethi %hi(-1), %o0; or %o0, %lo(-1), %o0
set 0, %o0; set 4095, %o0; set 4096, %o0; set -4096, %o0; set -4097, %o0; set 0x12345678, %o0
set 0x80000000, %o0; set 0xffffffff, %o0; set 0xfffff000, %o0; set 0x12345400, %o0
.byte 1, -1, 255, 'a', '\n; .half 0x1234; .byte 0; .word 0x12345678, -1; .long 7; .short 1, 2
.single 0r1.5, 0r-0.1; .float 1e-45, 3.4e38; .align 8; .double 0r0.1, 1e308
.ascii "a;b!c#", "\t\"\\\101\x41"; .asciz "x"; .skip 3; .skip 2, 7; .fill 3, 2, 0x1234
nop; .align 16; nop; .byte 1; .align 4; .balign 32, 0xff
.word 1 + 2 * 3, (1 + 2) * 3, 1 << 4 + 1, 7 / 2, -7 / 2, 7 % 4, 6 & 3 + 1, 1 | 2 ^ 7, 010, 0b101, 0X1F, - - 1
x = 4; .word x; x = x + 1; .word x; .equ y, z + 1; .word y; .set z, 9
1: nop; 1: b 1b; b 1f; 2: b 2b; 1: .word 1b - 2b, 3f - 1b; 3:
.align 32
