#include "cpu/r600/registers.h"

#include <string.h>

enum {
    REG_OUTPUTS = R600_ROW_QUEUES, /* the rows before it are numbered as in a file */
    REG_PC = REG_OUTPUTS + 4 * R600_OUTPUTS,
    REG_EXEC,
    REG_PREDICATE,
    REG_ALIVE,
    REG_DEPTH,
    REG_BOOLEANS,
    REG_LOOP_CONSTANTS,
    REG_PARAMETERS = REG_LOOP_CONSTANTS + R600_LOOP_CONSTANTS,
};

/* clang-format off */
#define ROW(name) {name, 8 * sizeof(R600Lanes), REGISTER_VECTOR, 32},
#define VECTOR(name) ROW(name ".x") ROW(name ".y") ROW(name ".z") ROW(name ".w")
#define WORD(name) {name, 32, REGISTER_STATUS, 0},
#define PLANE(name) {name ".p0", 128, REGISTER_VECTOR, 0}, {name ".p10", 128, REGISTER_VECTOR, 0}, \
    {name ".p20", 128, REGISTER_VECTOR, 0},
#define TWO(X, stem) X(stem "0") X(stem "1")
#define FOUR(X, stem) TWO(X, stem) X(stem "2") X(stem "3")
#define SIX(X, stem) FOUR(X, stem) X(stem "4") X(stem "5")
#define EIGHT(X, stem) SIX(X, stem) X(stem "6") X(stem "7")
#define TEN(X, stem) EIGHT(X, stem) X(stem "8") X(stem "9")
#define TENS(stem) TEN(VECTOR, stem)
#define THIRTY_TWO(X, stem) TEN(X, stem) TEN(X, stem "1") TEN(X, stem "2") TWO(X, stem "3")
#define STREAM(stem) TEN(VECTOR, stem "_") SIX(VECTOR, stem "_1")

const GuestRegister r600_registers[] = {
    TENS("t") TENS("t1") TENS("t2") TENS("t3") TENS("t4") TENS("t5") TENS("t6") TENS("t7") TENS("t8") TENS("t9")
    TENS("t10") TENS("t11") EIGHT(VECTOR, "t12")
    VECTOR("pv") ROW("ps") VECTOR("ar") ROW("returned") ROW("emitted")
    EIGHT(VECTOR, "pixel") VECTOR("depth") FOUR(VECTOR, "pos") THIRTY_TWO(VECTOR, "param")
    STREAM("stream0") STREAM("stream1") STREAM("stream2") STREAM("stream3")
    {"pc", 32, REGISTER_PC, 0}, {"exec", 64, REGISTER_STATUS, 0}, {"pred", 64, REGISTER_STATUS, 0},
    {"alive", 64, REGISTER_STATUS, 0}, WORD("stack") WORD("booleans")
    THIRTY_TWO(WORD, "loop") THIRTY_TWO(PLANE, "input")
};
/* clang-format on */

_Static_assert(REG_PARAMETERS + 3 * R600_PARAMETERS == R600_REGISTERS, "every register has a number");

static void *place_of(const R600Cpu *r600, unsigned index)
{
    switch (index) {
    case 0 ... REG_OUTPUTS - 1: return &r600_file(r600)[index];
    case REG_OUTPUTS ... REG_PC - 1: return (void *)&r600->outputs[index - REG_OUTPUTS];
    case REG_PC: return (void *)&r600->cpu.at.pc;
    case REG_EXEC: return (void *)&r600->now.active;
    case REG_PREDICATE: return (void *)&r600->now.predicate;
    case REG_ALIVE: return (void *)&r600->now.alive;
    case REG_DEPTH: return (void *)&r600->now.depth;
    case REG_BOOLEANS: return (void *)&r600->booleans;
    case REG_LOOP_CONSTANTS ... REG_PARAMETERS - 1: return (void *)&r600->loop_constants[index - REG_LOOP_CONSTANTS];
    default: return (void *)r600->parameters[(index - REG_PARAMETERS) / 3][(index - REG_PARAMETERS) % 3];
    }
}

void r600_read_register(const Cpu *cpu, unsigned index, void *value)
{
    const R600Cpu *r600 = (const R600Cpu *)cpu;
    unsigned slot = index - R600_ROW_FORWARD;

    memcpy(value, place_of(r600, index), r600_registers[index].bits / 8);
    /* The engines keep no more of PV and PS than a program can see. */
    for (unsigned lane = 0; slot < R600_SLOTS && lane < R600_LANES; lane++)
        if (!(r600->now.forwarded >> slot & r600->now.active >> lane & 1))
            memset((uint32_t *)value + lane, 0, sizeof(uint32_t));
}

void r600_write_register(Cpu *cpu, unsigned index, const void *value)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600Control *now = &r600->now, before = *now;

    if (index != REG_DEPTH)
        memcpy(place_of(r600, index), value, r600_registers[index].bits / 8);
    if (index < REG_OUTPUTS)
        r600->unset[index].lanes = 0;
    if (index >= REG_OUTPUTS && index < REG_PC)
        r600->exported[index - REG_OUTPUTS] = UINT64_MAX;
    if (index == REG_PC)
        cpu->at.mode = now->forwarded = 0;
    if (cpu->at.mode != R600_MODE_ENDING && index >= REG_PC) /* the rest of the mode follows from these */
        cpu->at.mode &= R600_MODE_CLAUSE;
    if (index != REG_EXEC && index != REG_ALIVE)
        return;
    now->alive &= r600_wavefront(r600)->lanes;
    now->running = (now->running | (now->alive & ~before.alive)) & now->alive;
    now->active &= now->running;
    now->next_active = (now->next_active | ~before.active) & now->active;
}
