/* x86 as the rest of Tercet sees it. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cpu/x86/check.h"
#include "cpu/x86/frames.h"
#include "cpu/x86/integer.h"
#include "cpu/x86/registers.h"
#include "cpu/x86/xsave.h"

static void reset(Cpu *cpu)
{
    X86Cpu *x86 = (X86Cpu *)cpu;

    x86->segments[X86_CS].selector = x86_is_64(cpu) ? X86_CODE64_SELECTOR : X86_CODE32_SELECTOR;
    x86->segments[X86_SS].selector = X86_DATA_SELECTOR;
    x86->segments[X86_DS].selector = x86->segments[X86_ES].selector = x86_is_64(cpu) ? 0 : X86_DATA_SELECTOR;
    x86_set_eflags(x86, 0);
    x86_reset_xstate(x86);
}

/* Which recipe stands for the flags depends on where blocks began. */
static void normalise(Cpu *cpu)
{
    X86Cpu *x86 = (X86Cpu *)cpu;

    x86->flags = (FlagRecipe){.kind = FLAGS_WORD, .a = x86_eflags(x86) & X86_STATUS_FLAGS};
}

X86DecodeResult x86_decode_for(const Cpu *cpu, const uint8_t *bytes, size_t size, X86Decoded *decoded)
{
    unsigned without = (cpu->features & X86_HAS(LZCNT) ? 0 : X86_WITHOUT_LZCNT) |
                       (cpu->features & X86_HAS(BMI1) ? 0 : X86_WITHOUT_TZCNT);

    return x86_decode(bytes, size, cpu->guest->address_bits, without, decoded);
}

bool x86_read_insn(const Cpu *cpu, uint64_t pc, X86Decoded *decoded)
{
    uint8_t bytes[X86_MAX_LENGTH];
    size_t size = sizeof bytes;

    while (size && !memory_read(cpu->memory, pc, bytes, size))
        size--;
    return x86_decode_for(cpu, bytes, size, decoded) == X86_DECODED;
}

static size_t disassemble(const Cpu *cpu, uint64_t pc, char text[GUEST_TEXT_SIZE])
{
    X86Decoded decoded;
    char whole[X86_TEXT_SIZE];

    if (!x86_read_insn(cpu, pc, &decoded)) {
        snprintf(text, GUEST_TEXT_SIZE, "(bad)");
        return memory_read(cpu->memory, pc, whole, 1);
    }
    x86_print(&decoded, pc, whole);
    snprintf(text, GUEST_TEXT_SIZE, "%.*s", GUEST_TEXT_SIZE - 1, whole);
    return decoded.in.length;
}

/* The System V ABIs. The stack is aligned to 16 bytes before the call. */
static void enter(Cpu *cpu, const GuestEntry *entry)
{
    static const uint8_t in_registers[] = {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_R8, X86_R9};
    X86Cpu *x86 = (X86Cpu *)cpu;
    const unsigned word = cpu->guest->address_bits / 8, first_on_stack = x86_is_64(cpu) ? sizeof in_registers : 0;

    cpu->at.pc = entry->pc;
    cpu->at.mode &= ~(uint64_t)(X86_MODE_PASSING | (entry->return_address ? X86_MODE_DF : 0));
    x86->r[X86_RSP] = entry->stack_top;
    if (entry->return_address)
        memory_write(cpu->memory, x86->r[X86_RSP] -= word, &entry->return_address, word);
    for (unsigned i = 0; i < entry->argument_count; i++) {
        if (i < first_on_stack)
            x86->r[in_registers[i]] = entry->arguments[i];
        else
            memory_write(cpu->memory, entry->stack_top + (uint64_t)(i - first_on_stack) * word, &entry->arguments[i],
                         word);
    }
}

static void skip(Cpu *cpu)
{
    X86Cpu *x86 = (X86Cpu *)cpu;
    X86Decoded decoded;

    if (cpu->trap.kind != X86_TRAP_STEP)
        cpu->at.pc = x86_wrap(cpu, cpu->at.pc + (x86_read_insn(cpu, cpu->at.pc, &decoded) ? decoded.in.length : 1));
    cpu->at.mode &= ~(uint64_t)X86_MODE_PASSING;
    if (cpu->trap.kind == X86_TRAP_SYSCALL && x86_is_64(cpu)) {
        x86->r[X86_RCX] = cpu->at.pc;
        x86->r[X86_R11] = x86_eflags(x86);
    }
}

static void describe_undefined(const Cpu *cpu, char text[GUEST_TEXT_SIZE])
{
    static const char names[][20] = {
#define FEATURE(id, name, leaf, subleaf, reg, bit) name,
#include "cpu/x86/features.def"
#undef FEATURE
    };
    X86Decoded decoded;

    if (!x86_read_insn(cpu, cpu->at.pc, &decoded)) {
        snprintf(text, GUEST_TEXT_SIZE, "illegal instruction");
        return;
    }

    const char *mnemonic = ZydisMnemonicGetString(decoded.in.mnemonic);
    uint64_t missing = x86_needed_features(&decoded.in) & ~cpu->features;
    if (missing & X86_UNSUPPORTED)
        snprintf(text, GUEST_TEXT_SIZE, "illegal instruction %s: it needs %s, which Tercet lacks", mnemonic,
                 ZydisISASetGetString(decoded.in.meta.isa_set));
    else if (missing)
        snprintf(text, GUEST_TEXT_SIZE, "illegal instruction %s: it needs %s, which this processor lacks", mnemonic,
                 names[__builtin_ctzll(missing)]);
    else
        snprintf(text, GUEST_TEXT_SIZE, "illegal instruction %s%s", mnemonic,
                 x86_is_implemented(decoded.in.mnemonic) ? "" : ", which Tercet does not implement");
}

static void describe_trap(const Cpu *cpu, char text[GUEST_TEXT_SIZE])
{
    const char *format = "system call";

    switch ((X86Trap)cpu->trap.kind) {
    case X86_TRAP_DIVIDE: format = "integer division by zero, or a quotient that does not fit"; break;
    case X86_TRAP_STEP: format = "single-step trap"; break;
    case X86_TRAP_DEBUG: format = "debug trap"; break;
    case X86_TRAP_BREAKPOINT: format = "breakpoint"; break;
    case X86_TRAP_OVERFLOW: format = "overflow trap"; break;
    case X86_TRAP_BOUND: format = "index out of bounds"; break;
    case X86_TRAP_UNDEFINED: describe_undefined(cpu, text); return;
    case X86_TRAP_NOT_PRESENT: format = "segment 0x%" PRIx64 " is not present"; break;
    case X86_TRAP_STACK: format = "stack segment 0x%" PRIx64 " is not present"; break;
    case X86_TRAP_PROTECTION: format = "general protection fault, with error code 0x%" PRIx64; break;
    case X86_TRAP_X87: format = "unmasked x87 exception"; break;
    case X86_TRAP_SIMD: format = "unmasked SSE exception"; break;
    case X86_TRAP_SYSCALL:
    case X86_TRAP_INT80: break;
    }
    snprintf(text, GUEST_TEXT_SIZE, format, cpu->trap.value);
}

static const char *const trap_names[] = {"division-by-zero",
                                         "single-step",
                                         "debug",
                                         "breakpoint",
                                         "overflow",
                                         "bound-range",
                                         "illegal-instruction",
                                         "segment-not-present",
                                         "stack-segment",
                                         "general-protection",
                                         "x87-exception",
                                         "float-exception",
                                         "system-call",
                                         "system-call",
                                         NULL};
_Static_assert(COUNT_OF(trap_names) == X86_TRAP_INT80 - TRAP_GUEST + 2, "each trap has a name");

#define V1 (X86_HAS(MMX) | X86_HAS(FXSR) | X86_HAS(SSE) | X86_HAS(SSE2) | X86_HAS(CLFLUSH))
#define V2                                                                                                     \
    (V1 | X86_HAS(SSE3) | X86_HAS(SSSE3) | X86_HAS(SSE41) | X86_HAS(SSE42) | X86_HAS(POPCNT) | X86_HAS(CX16) | \
     X86_HAS(LAHF))
#define V3                                                                                               \
    (V2 | X86_HAS(XSAVE) | X86_HAS(AVX) | X86_HAS(AVX2) | X86_HAS(FMA) | X86_HAS(F16C) | X86_HAS(BMI1) | \
     X86_HAS(BMI2) | X86_HAS(LZCNT) | X86_HAS(MOVBE))
#define V4 (V3 | X86_HAS(AVX512F) | X86_HAS(AVX512VL) | X86_HAS(AVX512BW) | X86_HAS(AVX512DQ) | X86_HAS(AVX512CD))
#define ALL ((1ULL << X86_FEATURE_COUNT) - 1)

static const CpuModel models_32[] = {
    {"max", ALL}, {"i686", 0}, {"x86-64-v1", V1}, {"x86-64-v2", V2}, {"x86-64-v3", V3}, {"x86-64-v4", V4}, {NULL, 0},
};
static const CpuModel models_64[] = {{"max", ALL},      {"x86-64-v1", V1}, {"x86-64-v2", V2},
                                     {"x86-64-v3", V3}, {"x86-64-v4", V4}, {NULL, 0}};

static const char *const results_32[] = {"eax", "edx", "st0", "xmm0", NULL};
static const char *const results_64[] = {"rax", "rdx", "st0", "st1", "xmm0", "xmm1", NULL};
static const char *const conditions[] = {"cf", "pf", "af", "zf", "sf", "of", NULL};

#define GENERAL(name) (uint32_t) offsetof(X86Cpu, r[X86_##name])

static const uint32_t busiest_slots[] = {
    GENERAL(RSP), GENERAL(RAX), GENERAL(RBX), GENERAL(RDI), GENERAL(RSI), GENERAL(RBP), GENERAL(RDX), GENERAL(RCX), 0};

#define X86_GUEST(guest_name, bits)                                                                              \
    {                                                                                                            \
        .name = (guest_name), .cpu_size = sizeof(X86Cpu), .address_bits = (bits),                                \
        .extended_unit = offsetof(X86Cpu, x87), .float_policy = {FLOAT_NAN_FIRST, false, true},                  \
        .models = models_##bits, .registers = x86_registers_##bits, .register_count = X86_REGISTER_COUNT_##bits, \
        .views = x86_views_##bits, .view_count = X86_VIEW_COUNT_##bits, .results = results_##bits,               \
        .conditions = conditions, .trap_names = trap_names, .is_empty = x86_register_is_empty, .enter = enter,   \
        .skip = skip, .busiest_slots = busiest_slots, .memo_size = sizeof(X86Memo), .reset = reset,              \
        .normalise = normalise, .lift = x86_lift, .read_register = x86_read_register,                            \
        .write_register = x86_write_register, .disassemble = disassemble, .describe_trap = describe_trap,        \
        .backtrace = x86_backtrace, .rules = &x86_rules_##bits, .remote = &x86_remote_##bits,                    \
    }

const Guest i386_guest = X86_GUEST("i386", 32);
const Guest x86_64_guest = X86_GUEST("x86_64", 64);
