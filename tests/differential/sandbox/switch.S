/* Into a test's state, and back out of it. */
#include "tests/differential/layout.h"

#define CODE32 0x23
#define CODE64 0x33
#define EXIT_64 8 /* where an exit's 64-bit part starts */

    .intel_syntax noprefix

/* The other general registers, to or from the State that one of them points to. */
.macro each_register move, state
    .set place, STATE_R
    .irp reg, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    .ifnc \reg, \state
    \move \reg, \state, place
    .endif
    .set place, place + 8
    .endr
.endm
.macro load reg, state, at
    mov \reg, [\state + \at]
.endm
.macro store reg, state, at
    mov [\state + \at], \reg
.endm

    .text
/* void run_test(const State *before, State *after, unsigned bits) */
    .globl run_test
run_test:
    .irp reg, rbx, rbp, r12, r13, r14, r15
    push \reg
    .endr
    mov [rip + own_stack], rsp
    mov [rip + after], rsi
    mov rax, [rdi + STATE_RIP]
    mov [rip + near_target], rax
    mov [rip + far_target], eax
    lea rax, [rip + enter_64]
    lea rcx, [rip + enter_32]
    cmp edx, 32
    cmove rax, rcx
    mov [rip + entrance], rax

    mov es, [rdi + STATE_SELECTORS]
    mov ds, [rdi + STATE_SELECTORS + 6]
    mov fs, [rdi + STATE_SELECTORS + 8]
    mov gs, [rdi + STATE_SELECTORS + 10]
    mov rax, [rdi + STATE_FS_BASE]
    wrfsbase rax
    mov rax, [rdi + STATE_GS_BASE]
    wrgsbase rax
    mov eax, 7
    xor edx, edx
    xrstor64 [rdi]
    push [rdi + STATE_FLAGS]
    popfq
    each_register load, rdi
    mov rdi, [rdi + STATE_R + 7 * 8]
    jmp [rip + entrance]
enter_64:
    jmp [rip + near_target]
enter_32:
    jmp fword ptr [rip + far_target]

/* An exit has saved rax, and put its own address there. */
at_exit:
    mov [rip + near_target], rax
    mov rax, [rip + after]
    each_register store, rax
    mov rsp, [rip + own_stack]
    pushfq
    pop [rax + STATE_FLAGS]
    mov rdi, rax
    mov rax, [rip + saved_rax]
    mov [rdi + STATE_R], rax
    mov rax, [rip + near_target]
    mov [rdi + STATE_RIP], rax
    mov [rdi + STATE_SELECTORS + 4], ss
    call clear_flags
    mov eax, 7
    xor edx, edx
    xsave64 [rdi]
    jmp finish

/* The handler never returns to the kernel, which is quicker. */
    .globl on_signal
on_signal:
    call clear_flags
    mov rdi, [rip + after]
    call note_fault
    mov rsp, [rip + own_stack]
    mov rdi, [rip + after]
finish:
    mov [rdi + STATE_SELECTORS], es
    mov [rdi + STATE_SELECTORS + 6], ds
    mov [rdi + STATE_SELECTORS + 8], fs
    mov [rdi + STATE_SELECTORS + 10], gs
    rdfsbase rax
    mov [rdi + STATE_FS_BASE], rax
    rdgsbase rax
    mov [rdi + STATE_GS_BASE], rax
    .irp reg, r15, r14, r13, r12, rbp, rbx
    pop \reg
    .endr
    ret

/* void load_wide(const Wide *wide), store_wide(Wide *wide). XSAVE and XRSTOR above leave these registers alone. */
    .globl load_wide, store_wide
load_wide:
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    kmovq k\n, [rdi + 8 * \n]
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vinserti64x4 zmm\n, zmm\n, [rdi + WIDE_HIGH + 32 * \n], 1
    .endr
    .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    vmovdqu64 zmm\n, [rdi + WIDE_MORE + 64 * (\n - 16)]
    .endr
    ret
store_wide:
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    kmovq [rdi + 8 * \n], k\n
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vextracti64x4 [rdi + WIDE_HIGH + 32 * \n], zmm\n, 1
    .endr
    .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    vmovdqu64 [rdi + WIDE_MORE + 64 * (\n - 16)], zmm\n
    .endr
    ret

clear_flags:
    push 2
    popfq
    ret

    .globl _start
_start:
    lea rsp, [rip + stack_end]
    call sandbox_main

/* The page at EXIT_ADDRESS, for each mode. */
.macro exits bits
    .balign EXIT_STRIDE
    .globl exits_\bits
exits_\bits:
    .set address, EXIT_ADDRESS
    .rept EXIT_COUNT
    .if \bits == 32
    .byte 0xea /* jmp far */
    .long address + EXIT_64
    .word CODE64
    .endif
    .balign EXIT_64
    movabs [saved_rax], rax
    mov eax, offset address
    jmp [rip + 1f]
    .balign 8
1:  .quad at_exit
    .balign EXIT_STRIDE, 0xf4
    .set address, address + EXIT_STRIDE
    .endr
.endm

    .data
    exits 32
    exits 64
far_target:
    .long 0
    .word CODE32

    .bss
    .balign 16
    .irp name, own_stack, after, near_target, entrance, saved_rax
\name:
    .skip 8
    .endr
    .balign 16
    .skip 4 * PAGE
stack_end:

    .section .note.GNU-stack, "", @progbits
