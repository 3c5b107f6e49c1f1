/* What the files of this folder share. */
#pragma once

#include "cpu/x86/x86.h"
#include "system/linux/signals.h"

enum { X86_PAGE_SIZE = 4096 };

static inline X86Cpu *x86_of(const Thread *thread)
{
    return (X86Cpu *)thread->cpu;
}

bool x86_linux_read_call(const Cpu *cpu, CallRequest *request);
void x86_linux_trap(Thread *thread);

/* Thread-local storage on i386. This one reads a struct user_desc, and gives the entry and the descriptor for it. */
int x86_linux_read_tls(Thread *thread, uint64_t address, int *entry, uint64_t *descriptor);
void x86_linux_set_tls(X86Cpu *x86, int entry, uint64_t descriptor);
/* Loads a selector, or else the null one. */
void x86_linux_load_segment(X86Cpu *x86, X86SegmentName name, uint16_t selector);

/* Signal frames. An i386 handler that has no restorer returns through a page above the stack, in place of a vDSO. */
#define I386_RETURN_PAGE 0xffffd000U
int i386_linux_map_return_page(Memory *memory);
/* The most that a frame takes. */
uint64_t x86_linux_frame_size(const Cpu *cpu);
bool x86_linux_enter_handler(Thread *thread, const Delivery *delivery);
bool x86_linux_leave_handler(Thread *thread, bool has_info);

/* The floating-point state in a frame. It is placed below `top`, and starts at the address that is returned. */
uint64_t x86_linux_place_fpu(const Cpu *cpu, uint64_t top);
bool x86_linux_save_fpu(const X86Cpu *x86, uint64_t address);
/* An address of 0 gives the state that a program starts with, and so does a failure. */
bool x86_linux_restore_fpu(X86Cpu *x86, uint64_t address);
