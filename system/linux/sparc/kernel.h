/* What the files of this folder share. */
#pragma once

#include "cpu/remote.h"
#include "cpu/sparc/sparc.h"
#include "system/linux/signals.h"

enum { SPARC_O1 = SPARC_O0 + 1, SPARC_O2 };

static inline SparcCpu *sparc_of(const Thread *thread)
{
    return (SparcCpu *)thread->cpu;
}

static inline bool is_64_bit(const Cpu *cpu)
{
    return cpu->guest->address_bits == 64;
}

/* A register as an address or an argument. */
static inline uint64_t register_word(const SparcCpu *sparc, unsigned number)
{
    return sparc_wrap(&sparc->cpu, *sparc_register(sparc, number));
}

/* As a return from a trap does, it ignores the address's lowest two bits. */
void sparc_linux_jump(SparcCpu *sparc, uint64_t pc);
/* Steps over and counts a trap instruction whose work is done. */
void sparc_linux_advance(SparcCpu *sparc);
bool sparc_linux_read_call(const Cpu *cpu, CallRequest *request);
void sparc_linux_trap(Thread *thread);

/* The two forms in which Linux shows a program its state. Only the condition codes and %asi can be changed. */
uint64_t sparc_linux_psr(const SparcCpu *sparc);
uint64_t sparc_linux_tstate(const SparcCpu *sparc);
void sparc_linux_set_tstate(SparcCpu *sparc, uint64_t tstate);

bool sparc_linux_enter_handler(Thread *thread, const Delivery *delivery);
bool sparc_linux_leave_handler(Thread *thread, bool has_info);
bool sparc_linux_get_context(Thread *thread);
bool sparc_linux_set_context(Thread *thread);
