! Synthetic instructions and other spellings of V9 and VIS. Each line stands alone.
signx %o0; signx %o0, %o1; clruw %o0; clruw %o0, %o1; clrx [%o0]; illtrap 5
addc %o0, 1, %o1; subccc %o0, %o1, %o2; addx %o0, 1, %o1
lduw [%o0], %o1; lduwa [%o0] 0x80, %o1; stw %o1, [%o0]; stuw %o1, [%o0]; stsw %o1, [%o0]; stwa %o1, [%o0] %asi
ldtw [%o0], %o2; ldd [%o0], %o2; sttw %o2, [%o0]; ldd [%o0], %f62; ldq [%o0], %f60; faddd %d0, %d2, %d34
ldxa [%o0] #ASI_P, %o1; ldxa [%o0 + 8] %asi, %o1; ldxa [%o0] %asi, %o1; ldxa [%o0 + %o1] #ASI_PRIMARY_LITTLE, %o1
cas [%o0], %o1, %o2; casl [%o0], %o1, %o2; casx [%o0], %o1, %o2; casxl [%o0], %o1, %o2
casa [%o0] %asi, %o1, %o2; casxa [%o0] 0x80, %o1, %o2
membar #StoreLoad | #LoadLoad; membar 15; membar #Sync; prefetch [%o0], #one_write; prefetch [%o0 + 64], 20
flush %o0; flush [%o0 + 8]; flushw; return %i7 + 8
ba,pt %xcc, .; bne,a,pn %icc, . + 8; bz %xcc, .; b %icc, .; fbne,pn %fcc2, .; fba %fcc0, .
brz %o0, .; brnz,a,pt %o0, . - 4; brgez,pn %o0, .
movz %icc, 1, %o0; movnz %xcc, %o1, %o0; movgeu %icc, -1024, %o0; movlu %xcc, 1, %o0; mova %icc, 1, %o0
movz %fcc0, 1, %o0; movnz %fcc1, 1, %o0; movug %fcc3, %o1, %o0; movl %fcc1, 1, %o0
movrz %o0, 1, %o1; movrnz %o0, -512, %o1; movre %o0, %o2, %o1; movrne %o0, 1, %o1
fmovsz %icc, %f1, %f2; fmovdgeu %xcc, %f2, %f4; fmovdul %fcc1, %f2, %f4; fmovrsz %o0, %f1, %f2; fmovrdnz %o0, %f2, %f4
fcmps %f0, %f1; fcmps %fcc0, %f0, %f1; fcmped %fcc3, %f0, %f2
ta %xcc, 0x6d; ta %icc, 0x10; tne %xcc, %o0 + 1; ta 0x6d
rd %ccr, %o0; rd %pc, %o0; rd %tick, %o0; rd %gsr, %o0; rd %fprs, %o0; mov %y, %o0; mov %o0, %y
wr %o0, 0, %ccr; wr %g0, 0x80, %asi; wr %o0, %g0, %gsr
rdpr %cwp, %o0; wrpr %o0, %pil; wrpr 5, %pil; wrpr %o0, 0, %tl; wrpr %g0, %o0, %tick
sethi %hh(0x123456789abcdef0), %o0; or %o0, %hm(0x123456789abcdef0), %o0; sethi %lm(0x123456789abcdef0), %o0
sethi %uhi(0x123456789abcdef0), %o0; or %o0, %ulo(0x123456789abcdef0), %o0; sethi %hi(0x9abcdef0), %o0
sethi %h44(0x56789abcdef), %o0; or %o0, %m44(0x56789abcdef), %o0; or %o0, %l44(0x56789abcdef), %o0
sethi %hix(-0x12345), %o0; xor %o0, %lox(-0x12345), %o0
set 0xffffffff, %o0; set 0x80000000, %o0; setuw 4096, %o0; set -1, %o0; set -5000, %o0
setsw -1, %o0; setsw -4097, %o0; setsw -0x80000000, %o0; setsw 0x7fffffff, %o0; setsw 5, %o0
setsw 0xffffffff, %o0; setsw 0x80000000, %o0
edge8 %o0, %o1, %o2; edge32l %o0, %o1, %o2; fcmpeq16 %f0, %f2, %o0; fcmpgt32 %f0, %f2, %o0; fucmple8 %f0, %f2, %o0
fzero %f0; fone %f2; fsrc1 %f0, %f2; fnot2 %f0, %f2; for %f0, %f2, %f4; fandnot1 %f0, %f2, %f4; lzd %o0, %o1
.xword 0x123456789abcdef0, -1; .quad 5; .uaxword 1; .uaword 2; .uahalf 3; .half 4
