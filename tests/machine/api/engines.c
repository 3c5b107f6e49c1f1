/* Random code, with and without hooks, must do in each engine what it does in single steps. */
#include <string.h>

#include "tests/machine/api/common.h"

enum { LENGTH = 40, INSTRUCTIONS = 12000, DEVICE = DATA + DATA_SIZE + TC_PAGE_SIZE };
enum { CODE_HOOK = 1, MEMORY_HOOK = 2, MEDDLES = 4, VARIANTS = 8 };

typedef struct {
    uint64_t hash; /* of all that the callbacks have seen */
    unsigned variant;
} Witness;

static void mix(Witness *witness, uint64_t value)
{
    witness->hash += value;
    witness->hash = next_random(&witness->hash);
}

static void mix_register(Witness *witness, TcMachine *machine, int number)
{
    uint64_t value[TC_REGISTER_SIZE / 8] = {0};

    tc_read_register(machine, number, value);
    mix(witness, value[0] + 3 * value[1] + 5 * value[2] + 7 * value[3]);
}

static void look(Witness *witness, TcMachine *machine)
{
    if (witness->hash % 4 == 0) {
        mix_register(witness, machine,
                     (int)(witness->hash / 4 % (unsigned)tc_register_count(tc_machine_arch(machine))));
        mix(witness, tc_executed(machine));
    }
}

static void meddle(Witness *witness, TcMachine *machine)
{
    if (witness->variant & MEDDLES && witness->hash % 61 == 0)
        tc_write_register(machine, 1, &witness->hash);
    if (witness->variant & MEDDLES && witness->hash % 67 == 0)
        tc_stop(machine);
}

static void on_code(TcMachine *machine, uint64_t address, unsigned size, void *witness)
{
    mix(witness, address * size);
    look(witness, machine);
    meddle(witness, machine);
}

static void on_access(TcMachine *machine, const TcAccess *access, void *witness)
{
    mix(witness, access->address * access->size + access->value + access->access);
    look(witness, machine);
    meddle(witness, machine);
}

static bool on_read(TcMachine *machine, uint64_t offset, unsigned size, uint64_t *value, void *witness)
{
    mix(witness, offset * size);
    look(witness, machine);
    *value = ((Witness *)witness)->hash;
    return true;
}

static bool on_write(TcMachine *machine, uint64_t offset, unsigned size, uint64_t value, void *witness)
{
    return on_read(machine, offset + value, size, &value, witness);
}

static TcTrapAction on_trap(TcMachine *machine, const TcStop *trap, void *witness)
{
    mix(witness, trap->pc + trap->value + (uint8_t)trap->trap[0]);
    if (strcmp(trap->trap, "fetch-fault") == 0)
        tc_set(machine, "pc", CODE);
    return TC_TRAP_SKIP;
}

/* Most registers point near where two mappings meet, or where memory and the device do. */
static void aim_registers(TcMachine *machine, uint64_t seed)
{
    const TcArch *arch = tc_machine_arch(machine);

    for (int number = 0; !tc_register(arch, number).is_view; number++) {
        uint64_t choice = next_random(&seed), value[TC_REGISTER_SIZE / 8] = {0};
        TcRegisterKind kind = tc_register(arch, number).kind;

        value[0] = kind != TC_REGISTER_INTEGER ? choice
                   : choice % 3                ? (choice % 16 ? DATA + DATA_SIZE : DEVICE) - (choice >> 8) % 32 * 8
                                               : choice >> 61 << 3;
        if (kind != TC_REGISTER_STATUS && kind != TC_REGISTER_PC)
            tc_write_register(machine, number, value);
    }
}

/* Keeps only instructions that run and go on to the next, each from the starting state. */
static size_t write_program(const char *arch, uint64_t seed, uint8_t *code)
{
    TcMachine *machine = machine_with(arch, TC_ENGINE_INTERP, "nop");
    uint64_t state = seed, bytes[2];
    char text[TC_TEXT_SIZE];
    size_t size = 0;

    OK(tc_map(machine, DATA + DATA_SIZE, 2ULL * TC_PAGE_SIZE, TC_WRITE));
    for (int count = 0; count < LENGTH;) {
        bytes[0] = next_random(&state);
        bytes[1] = next_random(&state);
        if (bytes[1] % 4 == 0 && !tc_is_big_endian(tc_arch(arch))) /* more of the two-byte opcodes and AVX */
            bytes[0] = bytes[0] << 8 | (bytes[1] & 4 ? 0x0f : 0xc5);
        tc_load_snippet(machine, bytes, sizeof bytes);
        aim_registers(machine, seed);

        TcStop stop = tc_step(machine);
        size_t length = tc_disassemble(machine, CODE, text);
        if (stop.reason == TC_STOP_LIMIT && stop.pc == CODE + length && !strstr(text, "pop") &&
            (!tc_is_big_endian(tc_arch(arch)) || get(machine, "npc") == CODE + 8)) {
            memcpy(code + size, bytes, length);
            size += length;
            count++;
        }
    }
    tc_destroy(machine);
    return size;
}

static uint64_t run_program(const char *arch, uint64_t seed, const TcAssembly *code, TcEngine engine, uint64_t stride)
{
    TcMachine *machine = machine_with(arch, engine, "nop");
    Witness witness = {.variant = seed % VARIANTS};
    uint64_t data[(DATA_SIZE + TC_PAGE_SIZE) / 8];

    OK(tc_map(machine, DATA + DATA_SIZE, TC_PAGE_SIZE, TC_WRITE));
    OK(tc_map_device(machine, DEVICE, TC_PAGE_SIZE, &(TcDevice){on_read, on_write, &witness}));
    OK(tc_load_snippet(machine, code->bytes, code->size));
    aim_registers(machine, seed);
    tc_hook_traps(machine, on_trap, &witness);
    if (witness.variant & CODE_HOOK)
        tc_hook_code(machine, 0, UINT64_MAX, on_code, &witness);
    if (witness.variant & MEMORY_HOOK)
        tc_hook_memory(machine, 0, UINT64_MAX, TC_READ | TC_WRITE, on_access, &witness);
    while (tc_executed(machine) < INSTRUCTIONS) {
        TcStop stop = tc_run(machine, stride ? stride : INSTRUCTIONS - tc_executed(machine));

        if (stop.reason == TC_STOP_MISMATCH)
            cr_assert_fail("%s, seed %lu: %s", arch, seed, tc_stop_message(machine));
        if (stop.reason == TC_STOP_END) {
            for (int number = 0; number < 32; number++)
                mix_register(&witness, machine, number);
            aim_registers(machine, seed);
            tc_set(machine, "pc", CODE);
        }
    }
    for (int number = 0; number < tc_register_count(tc_arch(arch)); number++)
        mix_register(&witness, machine, number);
    OK(tc_read(machine, DATA, data, sizeof data));
    for (size_t i = 0; i < sizeof data / 8; i++)
        mix(&witness, data[i]);
    tc_destroy(machine);
    return witness.hash;
}

/* TERCET_PROGRAMS asks for a longer run. */
static void compare_engines(const char *arch)
{
    const char *wanted = getenv("TERCET_PROGRAMS");
    uint8_t bytes[16 * LENGTH];

    for (uint64_t seed = 0; seed < (wanted ? strtoull(wanted, NULL, 10) : 16); seed++) {
        TcAssembly code = {bytes, .size = write_program(arch, seed, bytes)};
        uint64_t stepped = run_program(arch, seed, &code, TC_ENGINE_INTERP, 1);

        EACH_ENGINE (engine)
            cr_expect_eq(run_program(arch, seed, &code, engine, 0), stepped, "%s, seed %lu, engine %d", arch, seed,
                         engine);
    }
}

Test(api_engines, agree_on_sparc)
{
    compare_engines("sparc");
}

Test(api_engines, agree_on_sparc64)
{
    compare_engines("sparc64");
}

Test(api_engines, agree_on_i386)
{
    compare_engines("i386");
}

Test(api_engines, agree_on_x86_64)
{
    compare_engines("x86_64");
}
