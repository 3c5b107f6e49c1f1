/* The four generations, as the rest of Tercet sees them. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cpu/r600/check.h"
#include "cpu/r600/code.h"
#include "cpu/r600/lift.h"
#include "cpu/r600/registers.h"
#include "decode/r600/chips.def"

/* One whole wavefront, which keeps the registers that it had. */
static void enter(Cpu *cpu, const GuestEntry *entry)
{
    r600_start_alone((R600Cpu *)cpu, entry->pc, r600_chip(cpu)->wavefront_size);
}

static void reset(Cpu *cpu)
{
    enum { UP_FROM_ZERO_4095_TIMES = 0x01000fff };
    R600Cpu *r600 = (R600Cpu *)cpu;

    cpu->float_env.flush = FLOAT_FLUSH_RESULTS | FLOAT_FLUSH_OPERANDS;
    r600->lds_size = r600_chip(cpu)->lds_size;
    r600->scratch = R600_DEFAULT_SCRATCH;
    for (int i = 0; i < R600_LOOP_CONSTANTS; i++)
        r600->loop_constants[i] = UP_FROM_ZERO_4095_TIMES;
    enter(cpu, &(GuestEntry){0});
}

/* No program can read the float flags, and generated code also gathers those that C functions raise. */
static void normalise(Cpu *cpu)
{
    cpu->float_env.flags = 0;
}

/* Leaves out the register files and outputs that are not in use, which are most of the state. */
static void copy_state(void *to, const void *from)
{
    R600Cpu *target = (R600Cpu *)((char *)to - offsetof(Cpu, at));
    const R600Cpu *source = (const R600Cpu *)((const char *)from - offsetof(Cpu, at));
    size_t files = source->dispatch.resident > R600_LANES ? R600_FILES : 1;

    for (unsigned row = 0; row < 4 * R600_OUTPUTS; row++)
        if (source->exported[row] || target->exported[row])
            memcpy(&target->outputs[row], &source->outputs[row], sizeof(R600Lanes));
    memcpy(to, from,
           offsetof(R600Cpu, files) - offsetof(Cpu, at) + (files - 1) * sizeof *source->files +
               R600_ROWS * sizeof(R600Lanes));
}

static void skip(Cpu *cpu)
{
    cpu->at = r600_location_after(cpu, cpu->at);
}

static const char *why_illegal(uint64_t why)
{
    switch (why) {
    case R600_ILLEGAL_OPCODE: return "the chip has no such operation";
    case R600_ILLEGAL_MISSING: return "the chip or Tercet lacks this operation, or this form of it";
    case R600_ILLEGAL_OPERAND: return "a source, an index mode or the predicate's select is not valid";
    case R600_ILLEGAL_LONE_SLOT: return "the operation must fill the other slots that it works with";
    case R600_ILLEGAL_QUEUE: return "more than 32 results would wait in an LDS queue";
    case R600_ILLEGAL_PLACE: return "it is not where a clause has one, or its clause starts after 16,383 others";
    default: return r600_group_error_text(why - R600_ILLEGAL_GROUP);
    }
}

static void describe_trap(const Cpu *cpu, char text[GUEST_TEXT_SIZE])
{
    R600Fault fault = {cpu->trap.value};
    const char *access = fault.is_store ? "store" : "load", *place = "a buffer";

    switch (cpu->trap.kind) {
    case R600_TRAP_ILLEGAL:
        snprintf(text, GUEST_TEXT_SIZE, "illegal instruction: %s", why_illegal(fault.value));
        return;
    case R600_TRAP_OVERFLOW:
        snprintf(text, GUEST_TEXT_SIZE, "the stack is full: it holds %d masks, %d loops and %d calls", R600_STACK_DEPTH,
                 R600_LOOP_DEPTH, R600_CALL_DEPTH);
        return;
    case R600_TRAP_UNDERFLOW:
        snprintf(text, GUEST_TEXT_SIZE, "the stack lacks the mask, loop or call that this needs");
        return;
    case R600_TRAP_UNBOUND:
        snprintf(text, GUEST_TEXT_SIZE, "no buffer or texture is bound as number %" PRIu64, fault.value);
        return;
    case R600_TRAP_REGISTER:
        snprintf(text, GUEST_TEXT_SIZE, "use of T%d, but the registers are T0 to T%d", (int32_t)fault.address,
                 R600_GPRS - 1);
        return;
    case R600_TRAP_BUFFER: place = "the program's constants or arguments"; break;
    case R600_TRAP_LDS: place = "LDS"; break;
    case R600_TRAP_SCRATCH: place = "scratch memory"; break;
    default: break;
    }

    int length = snprintf(text, GUEST_TEXT_SIZE, "%s of %u byte%s at 0x%" PRIx64 ", outside %s", access,
                          (unsigned)fault.size, fault.size == 1 ? "" : "s", (uint64_t)fault.address, place);
    if (cpu->trap.kind == R600_TRAP_LDS)
        snprintf(text + length, GUEST_TEXT_SIZE - length, ", which has %u bytes", ((const R600Cpu *)cpu)->lds_size);
}

static size_t backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity)
{
    const R600Wavefront *wavefront = r600_wavefront((const R600Cpu *)cpu);
    size_t count = 0;

    for (; count < capacity && count <= wavefront->call_depth; count++)
        pcs[count] = count ? wavefront->returns[wavefront->call_depth - count] - R600_SLOT_SIZE : cpu->at.pc;
    return count;
}

static const char *const trap_names[] = {
    "illegal-instruction", "stack-overflow", "stack-underflow", "unbound-resource", "out-of-bounds",
    "out-of-bounds",       "out-of-bounds",  "out-of-bounds",   "out-of-bounds",    NULL};

#define MODEL(name, generation, e_flags, ...) {#name, e_flags},
#define GUEST(architecture, CHIPS)                                                                               \
    {                                                                                                            \
        .name = (architecture), .cpu_size = sizeof(R600Cpu), .address_bits = 32,                                 \
        .float_policy = {.nan_rule = FLOAT_NAN_FIRST}, .models = (const CpuModel[]){CHIPS(MODEL){NULL, 0}},      \
        .registers = r600_registers, .register_count = R600_REGISTERS, .data_count = 4 * R600_GPRS,              \
        .trap_names = trap_names, .reset = reset, .lift = r600_lift, .read_register = r600_read_register,        \
        .write_register = r600_write_register, .enter = enter, .skip = skip, .copy_state = copy_state,           \
        .disassemble = r600_disassemble, .describe_trap = describe_trap, .backtrace = backtrace,                 \
        .checks = &r600_checks, .uses_host_floats = true, .normalise = normalise, .will_write = r600_will_write, \
    }

const Guest r600_guests[R600_GEN_COUNT] = {GUEST("r600", R600_CHIPS), GUEST("r700", R700_CHIPS),
                                           GUEST("evergreen", EVERGREEN_CHIPS), GUEST("cayman", CAYMAN_CHIPS)};
