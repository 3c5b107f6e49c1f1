/* The x87's stack, its precision control and its decimal stores. A program for x86-64 Linux, with no C library. */
        .intel_syntax noprefix

        .macro  say text
        .pushsection .rodata
8:      .ascii  "\text"
9:      .popsection
        lea     rsi, [rip + 8b]
        mov     edx, offset 9b - 8b
        call    write
        .endm

        .macro  precision control_word
        mov     word ptr [rsp - 2], \control_word
        fldcw   [rsp - 2]
        .endm

#define SINGLE 0x007f
#define DOUBLE 0x027f
#define EXTENDED 0x037f

        .text
        .global _start
_start:
        say     "pi by Newton's series, 24 bits: "
        precision SINGLE
        call    sum_series
        call    print
        say     "pi by Newton's series, 53 bits: "
        precision DOUBLE
        call    sum_series
        call    print
        say     "pi by Newton's series, 64 bits: "
        call    sum_series
        call    print
        say     "pi by fldpi:                    "
        fldpi
        call    print

        say     "a ninth value on the stack:     "
        .rept   9
        fld1
        .endr
        fnstsw  ax
        test    al, 0x40                /* the stack fault flag */
        jz      1f
        say     "overflows, and becomes a NaN\n"
1:      mov     eax, 60                 /* exit */
        xor     edi, edi
        syscall

/* Pushes 2 + 2 * 1/3 + 2 * 1/3 * 2/5 + ..., summed until a term no longer changes it. */
sum_series:
        fld1
        fld1
        fadd    st, st
        fld     st                      /* sum, term, k */
1:      fld     st(2)
        fadd    st, st
        fld1
        faddp                           /* 2k + 1, sum, term, k */
        fdivr   st, st(3)
        fmulp   st(2), st               /* term *= k / (2k + 1) */
        fld1
        faddp   st(3), st
        fld     st
        fadd    st, st(2)               /* new sum, sum, term, k */
        fcomi   st, st(1)
        fstp    st(1)
        jne     1b
        fstp    st(1)
        fstp    st(1)
        ret

/* Pops a number below 10, and prints it with 17 decimals. It leaves the precision at 64 bits. */
print:
        precision EXTENDED
        sub     rsp, 32
        mov     rax, 100000000000000000
        mov     [rsp], rax
        fild    qword ptr [rsp]
        fmulp
        fbstp   [rsp]                   /* 18 digits, two to a byte, lowest first */
        lea     rdi, [rsp + 11]
        mov     ecx, 9
1:      movzx   eax, byte ptr [rsp + rcx - 1]
        mov     ah, al
        shr     al, 4
        and     ah, 15
        or      ax, 0x3030
        stosw
        loop    1b
        mov     byte ptr [rdi], 10
        lea     rsi, [rsp + 10]
        mov     al, [rsi + 1]
        mov     ah, '.'
        mov     [rsi], ax
        mov     edx, 20
        call    write
        add     rsp, 32
        ret

/* Writes rdx bytes from rsi. */
write:
        mov     eax, 1
        mov     edi, 1
        syscall
        ret

        .section .note.GNU-stack, ""
