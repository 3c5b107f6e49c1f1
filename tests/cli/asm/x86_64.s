# Intel's syntax as people and compilers write it. Each line stands alone.
mov eax, 1; mov rax, -1; mov rax, 0xffffffff; mov rax, 0x123456789; mov al, 255; mov al, -1; mov ax, 0xffff
movabs rax, 1; movabs rax, [0x1122334455]; movabs [8], al; mov eax, [8]; mov rax, fs:0x28; mov rax, qword ptr fs:[0]
add eax, 0xffffffff; add eax, 127; add eax, 128; add rax, -128; and ax, 0xfff0; cmp al, 0x80; add ecx, 0x80000000
mov [rax], ebx; mov ebx, [rax]; MOV DWORD PTR [RBP-4], 5; mov byte ptr [rsp+r12*2+0x100], -1
mov eax, -8[rbp]; mov eax, 4[rax+rbx]; mov eax, [rax][rbx*4]; mov eax, [4*rbx+rax]; mov eax, [rbx*8]; mov eax, [rax+rsp]
mov eax, [r13]; mov eax, [r12]; mov eax, [eax]; mov eax, [eax+0xfffffffc]; mov eax, [rax+2*4-1]; mov eax, [0+rax*4]
mov eax, ds:[rax]; mov eax, ss:[rbp]; mov eax, ds:[rbp]; mov eax, gs:[rax]
lea rax, [rip+8]; lea rax, [rip+1f]; 1: lea rdi, 1b[rip]; mov dword ptr [rip+1b+4], 7; lea eax, [rax+rbx]; lea ax, [rbx]
push 1; push -1; push 128; push 0x7fffffff; push rax; push [rax]; pop [rax]; push fs; push word ptr [rax]; pushw 1
pushf; popf; pushfq; pushfw; iretq; iret; leave; enter 16, 0; ret; ret 8; ret 0xffff; retfq; rep ret; int 0x80; int3
je .; jne .; jz .; ja .; jae .; jb .; jbe .; jc .; jnc .; jg .; jge .; jl .; jle .; jna .; jnae .; jpe .; jpo .; jng .
jmp . + 129; jmp . + 130; jmp . - 126; jmp . - 127; je . + 130; call .; jmp short . + 5; {disp32} jmp .
loop .; loope .; loopz .; loopnz .; jrcxz .; jecxz .; xbegin . + 6
jmp 1f; .skip 127; 1: jmp 2f; .skip 128; 2: jne 1b
jmp rax; call [rax]; jmp qword ptr [rax*8+16]; call [QWORD PTR [rax+8]]; notrack jmp rax; bnd jmp .; call fword ptr [rax]
sete al; setne ah; seta [rax]; setge sil; cmove eax, ebx; cmovae rax, [rbx]; cmovg r8w, r9w; cmovnge eax, ebx
shl eax; shl eax, 1; sal eax, 3; shr rax, cl; sar byte ptr [rax], 7; rol eax, 255; shld eax, ebx, 3; shrd eax, ebx
imul eax, 5; imul eax, ebx, 500; imul ebx; imul eax, [rbx]; imul rax, -5; mul byte ptr [rax]; div rcx
movzx eax, byte ptr [rax]; movzx rax, bx; movsx rax, eax; movsx rax, dword ptr [rax]; movsxd rax, [rax]; movsx ax, bl
test eax, eax; test [rax], ebx; test ebx, [rax]; test al, 0x80; test eax, 0x80000000; test rax, -1; bt eax, 31
xchg ebx, eax; xchg rcx, rax; xchg [rax], ebx; xchg ebx, [rax]; xchg ax, ax; xchg rax, rax; xchg eax, eax
lock add [rax], ebx; lock; inc dword ptr [rax]; lock cmpxchg16b [rax]; lock xadd fs:[rax], ecx
movsb; rep movsq; repe cmpsb; repnz scasb; rep stosd; lodsw; movsd; cmpsd; insb; outsd; xlatb; xlat byte ptr [rbx]
movs byte ptr es:[rdi], byte ptr ds:[rsi]; rep stos qword ptr es:[rdi], rax; scas al, byte ptr es:[rdi]; stos [rdi], eax
lods eax, [rsi]; lods byte ptr fs:[rsi]; cmps word ptr [rsi], word ptr [rdi]; movs dword ptr [edi], dword ptr [esi]
in al, dx; in eax, 0x80; out dx, al; out 0xff, ax; mov ds, eax; mov eax, ds; mov [rax], ds; mov rax, cr3; mov dr7, rax
nop; nop dword ptr [rax]; nop word ptr [rax+rax*1+8]; nop eax; pause; rep nop; endbr64; ud2; syscall; sysretq; cqo; cdqe
fld st(1); fld st(0); fld dword ptr [rax]; fld tbyte ptr [rax]; fstp st(0); fst st(3); fild word ptr [rax]; fbld [rax]
fadd st, st(1); fadd st(2), st; fadd st(3); faddp; faddp st(2), st; faddp st(2); fadd qword ptr [rax]
fsub st, st(1); fsub st(2), st; fsubr st(2), st; fsubp st(1), st; fsubrp; fsubp; fdiv st(2), st; fdivp; fdivrp st(3), st
fxch; fxch st(2); fcom; fcom st(2); fcomp; fucom; fucomp st(3); fcomi st, st(2); fcomip st(2); fucomi; fcmovbe st, st(1)
fnstsw ax; fnstsw; fstsw ax; fstcw [rax]; fldcw [rax]; finit; fclex; fstenv [rax]; fldenv [rax]; fsave [rax]; frstor [rax]
wait; fwait; ffree st(2); fxsave [rax]; fxrstor64 [rax]; xsave [rax]; ldmxcsr [rax]; prefetcht0 [rax]; clflush [rax]; lgdt [rax]
movsd xmm0, [rax]; movsd [rax], xmm1; cmpsd xmm0, xmm1, 2; movss xmm0, xmm1; addps xmm0, [rax]; movaps [rax], xmm8
movd xmm0, eax; movd eax, xmm0; movd xmm0, rax; movq rax, xmm0; movq xmm0, xmm1; movq mm0, mm1; movd xmm0, [rax]
movq xmm0, [rax]; movq [rax], xmm0; movq mm0, [rax]; movq [rax], mm1; paddb mm0, [rax]; punpcklbw mm0, [rax]
pshufd xmm0, xmm1, 0xff; pshufd xmm0, [rax], -1; pextrw eax, xmm0, 1; pmovmskb rax, xmm0; pinsrw xmm0, eax, 1; psllq xmm0, 63
cmpltps xmm0, xmm1; cmpunordsd xmm0, [rax]; vcmpge_oqpd ymm0, ymm1, ymm2; pclmulhqlqdq xmm0, xmm1; vpcmpltd k1, zmm0, zmm1
blendvps xmm1, xmm2, xmm0; pblendvb xmm1, [rax]; cvtsi2sd xmm0, rax; cvtsi2ss xmm0, dword ptr [rax]; crc32 eax, byte ptr [rax]
vaddps ymm0, ymm1, [rax]; vmovdqa ymm8, ymm1; vblendvps xmm0, xmm1, xmm2, xmm3; vfmadd231sd xmm0, xmm1, [rax]; vzeroupper
vgatherdps ymm0, [rax+ymm1*4], ymm2; vpgatherqq xmm0, [xmm1+rax], xmm2; vbroadcastss ymm0, [rax]; andn eax, ebx, ecx; rorx rax, rbx, 7
vaddps zmm0{k1}{z}, zmm1, zmm2; vaddps xmm16, xmm1, xmm2; {evex} vaddps xmm0, xmm1, xmm2; vmovdqu8 [rax+64]{k2}, zmm1
vaddps zmm0, zmm1, [rax+8]{1to16}; vaddpd ymm0{k1}, ymm1, qword ptr [rax]{1to4}; vaddps zmm0, zmm1, dword bcst [rax]
vaddps zmm0, zmm1, zmm2, {rn-sae}; vaddsd xmm0, xmm1, xmm2{rz-sae}; vcmpss k1{k2}, xmm1, xmm2, {sae}, 1; kmovw k1, eax
vpscatterdd [rax+zmm1*4]{k1}, zmm0; vpternlogd zmm0, zmm1, zmm2, 0x96; {vex} vpdpbusd xmm0, xmm1, xmm2
n = 5; mov eax, n; mov eax, [rbx+n*2]; mov ecx, 2f - 1f; 1: .word 1; .long 2; .quad 3; .value 4; 2: mov al, 'a'
