/* The boot ROM: the trap table, reset, the window handlers, and the way from any other trap into C.
 * It works with 3 to 32 windows. One is always invalid, so that a trap has a window to run in. */
#include "psr.h"

/* A TrapFrame (boot.h) lies above the 96 bytes that the ABI wants at the stack pointer. */
#define FRAME_PSR 96
#define FRAME_NPC 104
#define FRAME_GLOBALS 112
#define FRAME_OUTS 144
#define FRAME_END 176

        .macro  function name
        .type   \name, #function
\name:
        .endm

        .macro  end name
        .size   \name, . - \name
        .endm

        /* A write to a state register may take three instructions to arrive. */
        .macro  write value, register
        wr      \value, \register
        nop
        nop
        nop
        .endm

        /* Rotates WIM towards the next save, or the next restore. The low five bits of %asr17, which are all that a
         * shift takes, are the number of windows less one. WIM has no bits beyond them. */
        .macro  rotate_wim first, second, result
        rd      %wim, %l4
        rd      %asr17, %l5
        \second %l4, %l5, %l5
        \first  %l4, 1, %l4
        or      %l4, %l5, \result
        .endm

        /* Stores the oldest window, which lies beyond the invalid one that we are in, and makes it the invalid one. */
        .macro  spill_next_window
        mov     %g1, %l7
        rotate_wim srl, sll, %g1
        save
        wr      %g1, %wim
        std     %l0, [%sp]
        std     %l2, [%sp + 8]
        std     %l4, [%sp + 16]
        std     %l6, [%sp + 24]
        std     %i0, [%sp + 32]
        std     %i2, [%sp + 40]
        std     %i4, [%sp + 48]
        std     %i6, [%sp + 56]
        restore
        mov     %l7, %g1
        .endm

        /* Loads the invalid window, which is `distance` restores away, and makes the next one invalid. */
        .macro  fill_window distance
        rotate_wim sll, srl, %l4
        write   %g0, %wim
        .rept   \distance
        restore
        .endr
        ldd     [%sp], %l0
        ldd     [%sp + 8], %l2
        ldd     [%sp + 16], %l4
        ldd     [%sp + 24], %l6
        ldd     [%sp + 32], %i0
        ldd     [%sp + 40], %i2
        ldd     [%sp + 48], %i4
        ldd     [%sp + 56], %i6
        .rept   \distance
        save
        .endr
        write   %l4, %wim
        .endm

        .macro  vector handler
        ba      \handler
         rd     %psr, %l0
        nop
        nop
        .endm

        .section .text.trap_table, "ax"
        .balign 4096
        .global trap_table
function trap_table
        vector  reset
        .rept   4
        vector  enter_trap
        .endr
        vector  window_overflow
        vector  window_underflow
        .rept   256 - 7
        vector  enter_trap
        .endr
end trap_table

        .text
function reset
        set     PSR_S | PSR_EF | PSR_PIL, %g1           ! window 0, with traps off
        write   %g1, %psr
        wr      1 << 1, %wim
        set     trap_table, %g1
        wr      %g1, %tbr

        set     data_image, %g1
        set     data_start, %g2
        set     data_end, %g3
1:      cmp     %g2, %g3
        bgeu    2f
         nop
        ldd     [%g1], %g4
        std     %g4, [%g2]
        add     %g1, 8, %g1
        ba      1b
         add    %g2, 8, %g2

2:      set     bss_end, %g3
        clr     %g1
3:      std     %g0, [%g2]
        add     %g2, 8, %g2
        cmp     %g2, %g3
        blu     3b
         nop

        set     stack_top - 96, %sp
        clr     %fp
        clr     %i7
        ld      [%g2 - 8], %fsr                         ! a word that has just been cleared
        set     PSR_S | PSR_EF | PSR_ET, %g1
        write   %g1, %psr
        call    boot
         nop
end reset

/* A trap leaves the pc in %l1 and the next pc in %l2. These two run the save or the restore again. */
function window_overflow
        spill_next_window
        jmp     %l1
         rett   %l2
end window_overflow

function window_underflow
        fill_window 2
        jmp     %l1
         rett   %l2
end window_underflow

/* Calls dispatch_trap with traps on, and with an interrupt's own level masked. %l0 has the PSR. */
function enter_trap
        rd      %wim, %l4
        srl     %l4, %l0, %l4                           ! by CWP
        btst    1, %l4
        bz      1f
         rd     %tbr, %l3
        spill_next_window

1:      sub     %fp, FRAME_END, %sp
        and     %l3, 0xff0, %l3
        srl     %l3, 4, %o0
        rd      %y, %l3
        std     %l0, [%sp + FRAME_PSR]
        std     %l2, [%sp + FRAME_NPC]
        std     %g0, [%sp + FRAME_GLOBALS]
        std     %g2, [%sp + FRAME_GLOBALS + 8]
        std     %g4, [%sp + FRAME_GLOBALS + 16]
        std     %g6, [%sp + FRAME_GLOBALS + 24]
        std     %i0, [%sp + FRAME_OUTS]
        std     %i2, [%sp + FRAME_OUTS + 8]
        std     %i4, [%sp + FRAME_OUTS + 16]
        std     %i6, [%sp + FRAME_OUTS + 24]

        sub     %o0, 0x10, %l4
        cmp     %l4, 15
        bgu     2f
         sll    %l4, 8, %l4
        andn    %l0, PSR_PIL, %l0
        or      %l0, %l4, %l0
2:      wr      %l0, %psr                               ! PIL must have changed before ET does
        or      %l0, PSR_ET, %l0
        write   %l0, %psr
        call    dispatch_trap
         add    %sp, FRAME_PSR, %o1

        ldd     [%sp + FRAME_PSR], %l0
        write   %l0, %psr                               ! traps are off again
        ldd     [%sp + FRAME_NPC], %l2
        wr      %l3, %y
        ld      [%sp + FRAME_GLOBALS + 4], %g1
        ldd     [%sp + FRAME_GLOBALS + 8], %g2
        ldd     [%sp + FRAME_GLOBALS + 16], %g4
        ldd     [%sp + FRAME_GLOBALS + 24], %g6
        ldd     [%sp + FRAME_OUTS], %i0
        ldd     [%sp + FRAME_OUTS + 8], %i2
        ldd     [%sp + FRAME_OUTS + 16], %i4
        ldd     [%sp + FRAME_OUTS + 24], %i6

        rotate_wim srl, sll, %l4                        ! rett cannot take an underflow trap, so look first
        srl     %l4, %l0, %l4
        btst    1, %l4
        bz      3f
         nop
        fill_window 1
3:      write   %l0, %psr                               ! for the condition codes
        jmp     %l1
         rett   %l2
end enter_trap

        .global flush_windows
function flush_windows
        rd      %asr17, %g1
        and     %g1, 31, %g1
        mov     %g1, %g2
1:      deccc   %g1
        bnz     1b
         save   %sp, -96, %sp
2:      deccc   %g2
        bnz     2b
         restore
        retl
         nop
end flush_windows

/* Any trap while traps are off stops the processor. By convention, `ta 0` is a success. */
        .global exit
function exit
        rd      %psr, %g1
        or      %g1, PSR_PIL, %g1
        wr      %g1, %psr
        andn    %g1, PSR_ET, %g1
        write   %g1, %psr
        tst     %o0
        te      0
        ta      1
end exit

        .section .note.GNU-stack, ""
