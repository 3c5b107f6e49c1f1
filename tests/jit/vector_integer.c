/* Every integer vector operation gives the same bits in C as on the host. The guest here has one instruction for each,
 * and more registers than the host, so that operands come from registers, from slots, and twice over. */
#include "cpu/ir/vector_integer.h"

#include <criterion/criterion.h>

#include "cpu/ir/lifter.h"
#include "jit/jit.h"
#include "machine/machine.h"

enum { CODE = 0x10000, CODE_SIZE = 0x1000, INPUTS = 18, LENGTH = 24, PROGRAMS = 6, STATES = 24 };

typedef struct {
    uint8_t op, lane, size, imm;
    uint8_t operands[3];
    uint8_t result;
} Instruction;

typedef struct {
    Cpu cpu;
    IrWide v[INPUTS + LENGTH];
    uint64_t lengths, bits;
} Toy;

static bool gives_integer(VectorOp op)
{
    return op >= VECTOR_SIGNS && op <= VECTOR_MATCH;
}

static bool is_match(VectorOp op)
{
    return op == VECTOR_MATCH || op == VECTOR_MATCH_LANES;
}

static bool takes_bits(VectorOp op)
{
    return op >= VECTOR_SPREAD && op <= VECTOR_PLACES;
}

static unsigned operand_count(VectorOp op)
{
    switch (op) {
    case VECTOR_ABS:
    case VECTOR_POPCOUNT:
    case VECTOR_LEADING_ZEROS:
    case VECTOR_SPREAD ... VECTOR_PLACES:
    case VECTOR_FIELD_INVERSE:
    case VECTOR_SHL_IMM ... VECTOR_SAR_IMM:
    case VECTOR_FIND_MIN_U:
    case VECTOR_SIGNS:
    case VECTOR_AES_UNMIX:
    case VECTOR_AES_KEY_WORDS: return 1;
    case VECTOR_SHA256_ROUNDS: return 3;
    default: return 2;
    }
}

static bool is_defined(VectorOp op, Lane lane, unsigned size)
{
    if (size > VECTOR_GROUP && (is_match(op) || op >= VECTOR_SHA1_ROUNDS))
        return false;
    switch (op) {
    case VECTOR_AND ... VECTOR_XOR:
    case VECTOR_SIGNS ... VECTOR_SUBSET: return true;
    case VECTOR_ADD_SATURATE_S:
    case VECTOR_ADD_SATURATE_U:
    case VECTOR_SUB_SATURATE_S ... VECTOR_AVERAGE_U:
    case VECTOR_MUL_HIGH_S ... VECTOR_MUL_FRACTION: return lane <= LANE_16;
    case VECTOR_MUL_HALVES_S ... VECTOR_DOT_HALVES_S: return lane >= LANE_16 && lane <= LANE_64;
    case VECTOR_DOT_HALVES_US:
    case VECTOR_ADD_PAIRS_SATURATE_S:
    case VECTOR_SUB_PAIRS_SATURATE_S: return lane == LANE_16;
    case VECTOR_ADD_PAIRS:
    case VECTOR_SUB_PAIRS:
    case VECTOR_NARROW_S:
    case VECTOR_NARROW_U: return lane == LANE_16 || lane == LANE_32;
    default: return lane <= LANE_64;
    }
}

static IrSlot slot_of(unsigned number)
{
    return (IrSlot)(offsetof(Toy, v) + number * sizeof(IrWide));
}

static void lift(Lifter *lifter)
{
    Ir *ir = lifter->ir;
    Instruction in;
    IrRef operands[3] = {IR_NONE};

    cr_assert(lift_peek(lifter, lifter->pc, &in, sizeof in));
    lift_begin(lifter, &in, sizeof in);
    if (!in.size) {
        lift_trap(lifter, TRAP_GUEST, ir_const(ir, 0));
        return;
    }
    for (unsigned i = 0; i < operand_count(in.op); i++)
        operands[i] = ir_get(ir, IR_V256, slot_of(in.operands[i]));
    if (takes_bits(in.op)) { /* as many as two vectors have lanes, for the first or the second */
        unsigned lanes = in.size / lane_size(in.lane);

        operands[0] = ir_op_imm(ir, IR_ROR, ir_get(ir, IR_I64, offsetof(Toy, bits)), in.imm % 64);
        operands[0] = ir_op_imm(ir, IR_AND, operands[0], UINT64_MAX >> (64 - 2 * lanes));
        in.imm = (uint8_t)(in.imm % 2 * lanes);
    }
    if (is_match(in.op) && in.imm & MATCH_COUNTED)
        operands[2] = ir_op_imm(ir, IR_SHR, ir_get(ir, IR_I64, offsetof(Toy, lengths)), in.imm & MATCH_WIDE ? 16 : 0);
    if (is_match(in.op) && operands[2])
        operands[2] = ir_op_imm(ir, IR_AND, operands[2], UINT16_MAX);

    IrType type = gives_integer(in.op) ? IR_I32 : in.size == VECTOR_GROUP ? IR_V128 : IR_V256;
    IrRef value = ir_vector_emit(ir, IR_VECTOR, type, vector_aux(in.op, in.lane, in.size), in.imm, operands[0],
                                 operands[1], operands[2]);
    if (type == IR_V128)
        value = ir_unary(ir, IR_LOW_HALF, IR_V256, value);
    ir_put(ir, type == IR_I32 ? IR_I64 : IR_V256, slot_of(in.result), value);
    lifter->pc += sizeof in;
}

static void reset(Cpu *cpu)
{
    (void)cpu;
}

static const CpuModel models[] = {{"toy", 0}, {NULL, 0}};
static const Guest toy_guest = {"toy", sizeof(Toy), .address_bits = 32, .models = models, .reset = reset, .lift = lift};

static uint64_t draw(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return (*seed >> 32) % bound;
}

/* Of one kind in each vector: any bytes, extreme lanes, shift counts, or strings over a small alphabet. */
static IrWide random_vector(uint64_t *seed, Lane lane)
{
    static const uint8_t extremes[][2] = {{0, 0}, {0xff, 0xff}, {0, 0x80}, {0xff, 0x7f}, {0x80, 0x80}, {1, 0}};
    uint64_t kind = draw(seed, 5);
    unsigned size = kind == 2 && draw(seed, 2) ? 8 : kind == 3 ? 1 + (unsigned)draw(seed, 2) : lane_size(lane);
    IrWide vector = {0};

    for (uint8_t *bytes = vector.u8; bytes < vector.u8 + sizeof vector; bytes += size) {
        const uint8_t *extreme = extremes[draw(seed, 6)];

        for (unsigned i = 0; i < size && kind < 2; i++)
            bytes[i] = kind ? extreme[i == size - 1] : (uint8_t)draw(seed, 256);
        if (kind == 2)
            bytes[0] = (uint8_t)draw(seed, 8 * lane_size(lane) + 2);
        else if (kind == 3 && draw(seed, 16))
            bytes[size - 1] = (uint8_t)(0x7f + draw(seed, 3));
        else if (kind == 4 && !draw(seed, 8))
            bytes[size - 1] = (uint8_t)draw(seed, 256);
    }
    return vector;
}

static void write_program(Memory *memory, uint64_t *seed, Instruction model)
{
    Instruction program[LENGTH + 1] = {0};

    for (unsigned i = 0; i < LENGTH; i++) {
        program[i] = model;
        program[i].imm = (uint8_t)draw(seed, is_match(model.op) ? 128 : draw(seed, 2) ? 66 : 256);
        for (int k = 0; k < 3; k++)
            program[i].operands[k] = (uint8_t)draw(seed, INPUTS);
        /* Some results replace an operand, whose register they may then take. */
        program[i].result =
            gives_integer(model.op) || draw(seed, 4) ? (uint8_t)(INPUTS + i) : program[i].operands[i % 2];
    }
    cr_assert_eq(memory_protect(memory, CODE, CODE + CODE_SIZE, MEMORY_READ | MEMORY_WRITE), 0);
    cr_assert(memory_write(memory, CODE, program, sizeof program));
    cr_assert_eq(memory_protect(memory, CODE, CODE + CODE_SIZE, MEMORY_READ | MEMORY_EXECUTE), 0);
}

static void compare_runs(Toy *const toys[2], uint64_t *seed, Instruction model)
{
    IrWide inputs[INPUTS];
    uint64_t lengths = draw(seed, 17) | draw(seed, 17) << 8 | draw(seed, 9) << 16 | draw(seed, 9) << 24;

    for (int i = 0; i < INPUTS; i++)
        inputs[i] = random_vector(seed, model.lane);
    for (int i = 0; i < 2; i++) {
        memcpy(toys[i]->v, inputs, sizeof inputs);
        toys[i]->lengths = lengths;
        toys[i]->bits = *seed;
        toys[i]->cpu.at = (Location){.pc = CODE};
        cr_assert_eq(machine_run(&toys[i]->cpu, UINT32_MAX), STOP_TRAP);
    }
    if (memcmp(toys[0]->v, toys[1]->v, sizeof toys[0]->v) != 0)
        cr_assert_fail("%s differs on %u bytes of lane type %u", vector_name(model.op), model.size, model.lane);
}

Test(vector_integer, c_agrees_with_the_host)
{
    Memory *memories[2];
    Machine *machines[2];
    Toy *toys[2];
    uint64_t seed = 1;

    for (int i = 0; i < 2; i++) {
        memories[i] = memory_create(toy_guest.address_bits, CODE_SIZE);
        cr_assert_eq(memory_map(memories[i], &(Mapping){.start = CODE, .end = CODE + CODE_SIZE}, -1), 0);
        machines[i] = machine_create(
            &(MachineOptions){&toy_guest, models, memories[i], .engine = i ? ENGINE_JIT : ENGINE_INTERP});
        toys[i] = (Toy *)machine_add_cpu(machines[i], NULL);
    }
    for (unsigned form = 0; form < 2 * LANE_TYPES * VECTOR_END_OF_INTEGER; form++) {
        Instruction model = {(uint8_t)(form / 2 / LANE_TYPES), form / 2 % LANE_TYPES, .size = VECTOR_GROUP << form % 2};

        for (int program = 0; program < PROGRAMS && is_defined(model.op, model.lane, model.size); program++) {
            uint64_t same_seed = seed;

            write_program(memories[0], &same_seed, model);
            write_program(memories[1], &seed, model);
            for (int state = 0; state < STATES; state++)
                compare_runs(toys, &seed, model);
        }
    }

    MachineStats stats = machine_stats(machines[1]);
    cr_assert(!jit_is_available() || stats.interpreted < stats.executed / 10);
    for (int i = 0; i < 2; i++) {
        machine_destroy(machines[i]);
        memory_destroy(memories[i]);
    }
}
