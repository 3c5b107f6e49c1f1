/* A processor, usually a SPARC, with some code, data and stack, and no system around it. */
#pragma once

#include <criterion/criterion.h>
#include <endian.h>

#include "cpu/sparc/sparc.h"
#include "machine/machine.h"

enum { CODE = 0x20000, CODE_SIZE = 0x100000, DATA = 0x200000, DATA_SIZE = 0x10000, STACK_TOP = DATA + DATA_SIZE - 256 };
enum { NOP = 0x01000000, SPARC_O1 = SPARC_O0 + 1, SPARC_O2 };

typedef struct {
    Memory *memory;
    Machine *machine;
    Cpu *cpu;
    SparcCpu *sparc;
} Bench;

static inline void on_fault(int signal, siginfo_t *info, void *context)
{
    if (!machine_recover(info, context))
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static inline void bench_write_code(const Bench *bench, uint64_t address, const uint32_t *words, size_t count,
                                    unsigned access)
{
    cr_assert_eq(memory_protect(bench->memory, CODE, CODE + CODE_SIZE, MEMORY_READ | MEMORY_WRITE), 0);
    for (size_t i = 0; i < count; i++)
        cr_assert(memory_write(bench->memory, address + 4 * i, &(uint32_t){htobe32(words[i])}, 4));
    cr_assert_eq(memory_protect(bench->memory, CODE, CODE + CODE_SIZE, access), 0);
}

/* A private machine gets checked memory. */
static inline Bench bench_load(MachineOptions options, const void *code, size_t size)
{
    unsigned bits = options.guest->address_bits;
    Bench bench = {.memory = options.is_private ? memory_create_checked(bits) : memory_create(bits, 4096)};

    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
    cr_assert(bench.memory);
    cr_assert_eq(memory_map(bench.memory,
                            &(Mapping){.start = CODE, .end = CODE + CODE_SIZE, .access = MEMORY_READ | MEMORY_WRITE},
                            -1),
                 0);
    cr_assert_eq(memory_map(bench.memory,
                            &(Mapping){.start = DATA, .end = DATA + DATA_SIZE, .access = MEMORY_READ | MEMORY_WRITE},
                            -1),
                 0);
    cr_assert(memory_write(bench.memory, CODE, code, size));
    cr_assert_eq(memory_protect(bench.memory, CODE, CODE + CODE_SIZE, MEMORY_READ | MEMORY_EXECUTE), 0);
    options.model = options.guest->models;
    options.memory = bench.memory;
    bench.machine = machine_create(&options);
    cr_assert(bench.machine);
    bench.cpu = machine_add_cpu(bench.machine, NULL);
    bench.cpu->at.pc = CODE;
    return bench;
}

static inline Bench bench_create(MachineOptions options, const uint32_t *words, size_t count)
{
    Bench bench = bench_load(options, "", 0);

    bench_write_code(&bench, CODE, words, count, MEMORY_READ | MEMORY_EXECUTE);
    bench.sparc = (SparcCpu *)bench.cpu;
    sparc_set_pc(bench.sparc, CODE, CODE + 4);
    *sparc_register(bench.sparc, SPARC_SP) = STACK_TOP - (options.guest->address_bits == 64 ? SPARC_STACK_BIAS : 0);
    return bench;
}

static inline void bench_destroy(const Bench *bench)
{
    machine_destroy(bench->machine);
    memory_destroy(bench->memory);
}

static inline uint32_t immediate(SparcOp op, unsigned rs1, int64_t imm, unsigned rd)
{
    return sparc_encode(&(SparcInsn){op, .rd = (uint8_t)rd, .rs1 = (uint8_t)rs1, .has_imm = true, .imm = imm});
}

static inline uint32_t branch_always(int64_t instructions)
{
    return sparc_encode(&(SparcInsn){SPARC_BICC, .cond = 8, .cc = SPARC_ICC, .imm = 4 * instructions});
}
