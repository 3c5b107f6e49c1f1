/* Functions that break a rule, each beside one that only comes close. */
#define ENTRY(name) .globl name; .type name, @function; name:
        .text
#ifdef __sparc__
#define FRAME 192
ENTRY(callee_saved)
        retl
         add    %l3, 1, %l3
ENTRY(nearly_callee_saved)
        save    %sp, -FRAME, %sp
        add     %l3, 1, %l3
        ret
         restore
ENTRY(stack_pointer)
        retl
         sub    %sp, 16, %sp
ENTRY(nearly_stack_pointer)
        sub     %sp, 16, %sp
        retl
         add    %sp, 16, %sp
#ifdef __arch64__
#define MISFIT 8
#else
#define MISFIT 4
#endif
/* The callback is a leaf, so no window is spilled there. */
ENTRY(stack_alignment)
        save    %sp, -FRAME, %sp
        call    %i0
         sub    %sp, MISFIT, %sp
        ret
         restore
ENTRY(nearly_stack_alignment)
        save    %sp, -FRAME, %sp
        call    %i0
         sub    %sp, 2 * MISFIT, %sp
        ret
         restore
ENTRY(window_imbalance)
        save    %sp, -FRAME, %sp
        ret
         nop
ENTRY(nearly_window_imbalance)
        save    %sp, -FRAME, %sp
        restore
        retl
         nop
ENTRY(reserved_bits)
        retl
         .word  0x90020029
ENTRY(nearly_reserved_bits)
        retl
         .word  0x90020009
ENTRY(delay_slot)
        cmp     %g0, 0
        bne     1f
         retl
1:       nop
ENTRY(nearly_delay_slot)
        cmp     %g0, 0
        bne,a   1f
         retl
1:       nop
#else
        .intel_syntax noprefix
#ifdef __x86_64__
#define SP rsp
#define AX rax
#define BX rbx
#define CALLBACK(above) rdi
#define FIT 8
#else
#define SP esp
#define AX eax
#define BX ebx
#define CALLBACK(above) [esp + above + 4]
#define FIT 12
#endif
ENTRY(callee_saved)
        inc     BX
        ret
ENTRY(nearly_callee_saved)
        push    BX
        inc     BX
        pop     BX
        ret
ENTRY(stack_pointer)
        push    [SP]
        ret
ENTRY(nearly_stack_pointer)
        pop     AX
        jmp     AX
ENTRY(lost_return)
        push    1
        ret
ENTRY(stack_alignment)
        call    CALLBACK(0)
        ret
ENTRY(nearly_stack_alignment)
        sub     SP, FIT
        call    CALLBACK(FIT)
        add     SP, FIT
        call    1f /* its own, so by any convention */
1:      ret
ENTRY(x87_stack_leak)
        fld1
        fld1
        fld1
        ret
ENTRY(nearly_x87_stack_leak)
        fld1
        call    1f
        fstp    st(0)
1:      ret
ENTRY(x87_stack_fault)
        fld1
        fcompp
        ret
ENTRY(nearly_x87_stack_fault)
        fld1
        fld1
        fcompp
        ret
ENTRY(missing_emms)
        pxor    mm0, mm0
        ret
ENTRY(nearly_missing_emms)
        pxor    mm0, mm0
        emms
        ret
ENTRY(unset_input)
        imul    eax, eax
        setz    al
        ret
ENTRY(nearly_unset_input)
        imul    eax, eax
        seto    al
        ret
ENTRY(reserved_bits)
        roundps xmm0, xmm0, 0x10
        ret
ENTRY(nearly_reserved_bits)
        roundps xmm0, xmm0, 0x08
        ret
#endif
        .section .note.GNU-stack, "", @progbits
