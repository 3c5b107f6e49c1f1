/* All the run-time support that a freestanding V8 guest gets: Debian's 32-bit C library is V8+. */
#include <asm/unistd.h>

        .text
        .global _start, exit, write
_start: call    main
         sub    %sp, 32, %sp            /* room for main to store its arguments, below argc */
exit:   mov     __NR_exit, %g1
        ta      0x10

write:  mov     __NR_write, %g1
        ta      0x10
        retl
         nop

        .section .note.GNU-stack, "", @progbits
