# What only 32-bit code has. Each line stands alone.
inc eax; dec di; pusha; popa; pushad; pushf; popfd; push es; pop ds; iret; aaa; aam; aad; aad 7; daa; into
mov eax, [5]; mov [0xfffffff0], al; mov ecx, [5]; mov eax, gs:0x14; mov eax, [ebx+0xfffffffc]; lea esi, [esi+8]
mov eax, [bx+si]; mov eax, [si+bx+4]; mov al, [bp]; lea eax, [di-2]
push 0xffffffff; push 0x80; push [eax]; call [eax]; jmp [eax*4+0x1000]; jcxz .; jecxz .; xchg eax, eax
jmp 0x10:0x12345678; call 8:0; jmp fword ptr [eax]; retf; retf 4; lds eax, [ebx]; bound eax, [ebx]; arpl ax, bx
rep movs dword ptr es:[edi], dword ptr ds:[esi]; stos byte ptr es:[di], al; sysenter; lgdt [eax]
