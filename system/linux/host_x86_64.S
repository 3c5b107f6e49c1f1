/* The two pieces of signal handling that C cannot express. host_signals.c explains the labels. */
#include <sys/syscall.h>

#define GLOBAL(name) .globl name; .hidden name; name

    .text

/* long host_call(const volatile sig_atomic_t *attention, long number, const long arguments[6], long refusal) */
    .type host_call, @function
GLOBAL(host_call):
    .cfi_startproc
    mov %rcx, -8(%rsp)
    mov %rdi, %r11
    mov %rsi, %rax
    mov (%rdx), %rdi
    mov 8(%rdx), %rsi
    mov 24(%rdx), %r10
    mov 32(%rdx), %r8
    mov 40(%rdx), %r9
    mov 16(%rdx), %rdx
    xor %ecx, %ecx
GLOBAL(host_call_check):
    cmpl $0, (%r11)
    jne 1f
    syscall
GLOBAL(host_call_done):
    ret
1:  mov -8(%rsp), %rax
    ret
    .cfi_endproc
    .size host_call, . - host_call

/* Unwinders know a signal frame by these very bytes. */
    nop
    .type host_sigreturn, @function
GLOBAL(host_sigreturn):
    movq $SYS_rt_sigreturn, %rax
    syscall
    .size host_sigreturn, . - host_sigreturn

    .section .note.GNU-stack, "", @progbits
