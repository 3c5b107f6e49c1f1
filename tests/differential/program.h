/* A test's code: one instruction or a short sequence, and then a jump to an exit. */
#pragma once

#include "tests/differential/mutate.h"
#include "tests/differential/repertoire.h"
#include "tests/differential/state.h"
#include "tests/differential/values.h"

enum { STEP_CAPACITY = 24, SLOT_SIZE = 256, SLOTS = CODE_SIZE / SLOT_SIZE, NO_REGISTER = -1 };

/* Bits of EFLAGS and of the x87's status word. */
typedef struct {
    uint32_t eflags, fsw;
} Flags;

/* A memory operand. */
typedef struct {
    int base, index; /* general registers, or NO_REGISTER */
    int vector_index;
    unsigned scale, size, address_bits;
    uint64_t offset; /* the displacement, with rip if it is relative */
    uint64_t segment_base;
    Lane lane;
} Access;

typedef struct {
    Insn insn;
    Family family;
    uint64_t address;
    Access accesses[3];
    unsigned access_count;
    Flags undefined; /* what may be undefined when control gets here */
} Step;

typedef struct {
    unsigned bits;
    Step steps[STEP_CAPACITY];
    unsigned count;
    Flags undefined; /* at the end */
    int counter;     /* the register that counts a loop's rounds, or NO_REGISTER */
    bool host_can_judge;
    bool uses_x87; /* or MMX */
    bool is_wide;  /* see Wide */
    uint64_t fs_base, gs_base;
    uint64_t centre; /* operands lie around this page boundary */
    unsigned radius;
    uint64_t slot, entry, landing; /* a branch may go to `landing` */
    uint8_t code[SLOT_SIZE];       /* what lies at `slot` */
} Program;

/* Of every SWEEP_PERIOD programs, one takes the next form in turn. */
enum { SWEEP_PERIOD = 4 };
void program_generate(Program *program, const Repertoire *repertoire, Random *random, uint64_t number);

/* The number of the general register that holds this one, or NO_REGISTER. */
int general_register(ZydisRegister reg);
Lane operand_lane(const ZydisDecodedOperand *operand);
/* Where an operand that has no vector index lies. */
uint64_t access_address(const Access *access, const State *state);
/* The step at an address, or NULL. */
const Step *program_step_at(const Program *program, uint64_t address);
