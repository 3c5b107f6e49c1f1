/* The interpreter's loop. Each step jumps straight to the next, so the host predicts every one of those jumps apart. */
#ifndef __clang__
#pragma GCC optimize("no-gcse", "no-crossjumping") /* or it merges those jumps */
#endif

#include <endian.h>
#include <string.h>

#include "cpu/interp/steps.h"
#include "cpu/ir/evaluate.h"
#include "cpu/ir/wide.h"
#include "cpu/masked.h"

#define RELAXED(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define SET_RELAXED(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

static Workspace *workspace(Cpu *cpu)
{
    return (Workspace *)cpu->scratch;
}

static void copy_bank(uint64_t *to, const uint64_t *from, unsigned slots)
{
    memcpy(to, from, slots * sizeof *to);
}

static void load_bank(Cpu *cpu)
{
    copy_bank(workspace(cpu)->bank, cpu_bank(cpu), cpu->guest->bank_slots);
}

static void store_bank(Cpu *cpu)
{
    copy_bank(cpu_bank(cpu), workspace(cpu)->bank, cpu->guest->bank_slots);
}

/* Converts between a number and its form in memory, in either direction. */
ALWAYS_INLINE uint64_t in_byte_order(uint64_t value, unsigned access)
{
    bool big = access & IR_BIG_ENDIAN;

    switch (access & IR_SIZE) {
    case IR_8: return (uint8_t)value;
    case IR_16: return big ? htobe16((uint16_t)value) : htole16((uint16_t)value);
    case IR_32: return big ? htobe32((uint32_t)value) : htole32((uint32_t)value);
    default: return big ? htobe64(value) : htole64(value);
    }
}

/* Expands ACTION(T) for the unsigned type of the access's size. */
#define BY_SIZE(access, ACTION)          \
    switch ((access)&IR_SIZE) {          \
    case IR_8: ACTION(uint8_t); break;   \
    case IR_16: ACTION(uint16_t); break; \
    case IR_32: ACTION(uint32_t); break; \
    default: ACTION(uint64_t); break;    \
    }

ALWAYS_INLINE uint64_t load(const void *host, unsigned access)
{
    uint64_t value;

#define LOAD(T) value = __atomic_load_n((const T *)host, __ATOMIC_ACQUIRE)
    BY_SIZE(access, LOAD)
    value = in_byte_order(value, access);
    return access & IR_SIGNED ? sign_extend(value, 8 * ir_access_size(access)) : value;
}

ALWAYS_INLINE void store(void *host, unsigned access, uint64_t value)
{
#define STORE(T) __atomic_store_n((T *)host, (T)in_byte_order(value, access), __ATOMIC_RELEASE)
    BY_SIZE(access, STORE)
}

static uint64_t exchange(void *host, const Step *step, uint64_t value, uint64_t expected)
{
    uint64_t old = 0;

    value = in_byte_order(value, step->aux);
    expected = in_byte_order(expected, step->aux);
#define EXCHANGE(T)                                                                          \
    old = step->code == IR_SWAP ? __atomic_exchange_n((T *)host, (T)value, __ATOMIC_SEQ_CST) \
                                : __sync_val_compare_and_swap((T *)host, (T)expected, (T)value)
    BY_SIZE(step->aux, EXCHANGE)
    return in_byte_order(old, step->aux);
}

static uint64_t checked_address(Cpu *cpu, unsigned access, uint64_t address)
{
    if (access & IR_ADDRESS_32)
        address = (uint32_t)address;
    if (address & ir_alignment_mask(access))
        cpu_trap(cpu, TRAP_ALIGNMENT, address);
    return address;
}

/* Any integer access at all. A misaligned one goes through a buffer, since it may not be atomic on the host. */
static uint64_t access_memory(Cpu *cpu, const Step *step, unsigned code, unsigned access, uint64_t address,
                              uint64_t value, uint64_t expected)
{
    size_t size = ir_access_size(access);
    uint64_t buffer = 0;

    address = checked_address(cpu, access, address);
    if (access & IR_NO_FAULT)
        return memory_read(cpu->memory, address, &buffer, size) ? load(&buffer, access) : 0;
    if (code == IR_STORE && (address % size || cpu->checked)) {
        store(&buffer, access, value);
        cpu_store_unwatched(cpu, address, &buffer, size);
        return 0;
    }

    void *host = cpu_access_unwatched(cpu, address, size, code == IR_LOAD ? MEMORY_READ : MEMORY_WRITE);
    if (code == IR_LOAD)
        return load(address % size ? memcpy(&buffer, host, size) : host, access);
    if (code != IR_STORE)
        return exchange(host, step, value, expected);
    store(host, access, value);
    return 0;
}

typedef union __attribute__((packed, may_alias)) {
    uint32_t u32;
    uint64_t u64;
} Unaligned;

#define INDEXED ((void *)((uintptr_t)cpu + A + step->imm)) /* which may be outside the guest's structure */
#define AT(offset) (*(uint64_t *)((char *)cpu + (offset)))
#define AT_32(offset) (*(uint32_t *)((char *)cpu + (offset)))
#define D AT(step->d)
#define A AT(step->a)
#define B AT(step->b)
#define C AT(step->c)
#define WIDE(field) ((IrWide *)&AT(step->field))

ALWAYS_INLINE void set_wide(Cpu *cpu, const Step *step, const IrWide *value)
{
    if (step->type == IR_V256)
        *WIDE(d) = *value;
    else if (ir_is_wide(step->type))
        memcpy(WIDE(d), value, 16);
    else
        D = value->u64[0];
}

static void run_wide(Cpu *cpu, const Step *step)
{
    IrWide result = {0};

    switch (step->code) {
    case IR_SELECT: memcpy(&result, A ? WIDE(b) : WIDE(c), ir_type_size(step->type)); break;
    case IR_LOW_HALF: memcpy(&result, WIDE(a), 16); break;
    default: vector_evaluate(&cpu->float_env, step->type, step->aux, step->imm, &result, WIDE(a), WIDE(b), WIDE(c));
    }
    set_wide(cpu, step, &result);
}

/* One load and one store for each size: a wide read of narrower writes would have to wait for them. */
ALWAYS_INLINE void load_wide(IrWide *value, const void *host, size_t size)
{
    typedef uint64_t Pair __attribute__((vector_size(16)));
    uint64_t low = 0;

    switch (size) {
    case 32: memcpy(value, host, 32); return;
    case 16: memcpy(value, host, 16); return;
    case 8: memcpy(&low, host, 8); break;
    default: memcpy(&low, host, 4);
    }
    memcpy(value, &(Pair){low}, 16);
}

static void access_wide(Cpu *cpu, const Step *step)
{
    size_t size = ir_access_size(step->aux);
    uint64_t address = checked_address(cpu, step->aux, A + step->imm);
    IrWide value = {0};

    if (step->code == IR_STORE) {
        cpu_store_unwatched(cpu, address, WIDE(b), size);
        return;
    }
    if (step->code == IR_LOAD) {
        load_wide(&value, cpu_access_unwatched(cpu, address, size, MEMORY_READ), size);
    } else {
        MaskedAccess access = {address, WIDE(c)->u8, size, ir_access_lane_size(step->aux)};

        if (step->code == IR_STORE_MASKED) {
            cpu_store_masked(cpu, access, WIDE(b)->u8);
            return;
        }
        cpu_load_masked(cpu, access, value.u8);
    }
    set_wide(cpu, step, &value);
}

/* The fence keeps the compiler from moving this record past the access that may fault. */
#define MAY_STOP (workspace(cpu)->step = step, atomic_signal_fence(memory_order_seq_cst))

/* Those that baseline code leaves to the interpreter. */
#define SHARED_STEPS(X) X(GET_32) X(PUT_32) X(PURE) X(MEMORY) X(WIDE_CONST) X(WIDE) X(WIDE_MEMORY) X(COMPUTE) X(SLIDE)

ALWAYS_INLINE void run_shared(Cpu *cpu, const Step *step, StepKind kind)
{
    switch (kind) {
    case STEP_GET_32: D = AT_32(step->a); break;
    case STEP_PUT_32: AT_32(step->d) = (uint32_t)A; break;
    case STEP_PURE: D = ir_evaluate(step->code, step->type, step->aux, A, B, C); break;
    case STEP_MEMORY:
        MAY_STOP;
        if (step->code == IR_FENCE)
            atomic_thread_fence(memory_order_seq_cst);
        else if (step->code == IR_PROBE)
            cpu_probe_lanes(cpu, A, ir_access_size(step->aux), ir_access_lane_size(step->aux), B);
        else if (step->code == IR_STORE)
            access_memory(cpu, step, IR_STORE, step->aux, A + step->imm, B, 0);
        else
            D = access_memory(cpu, step, step->code, step->aux, A + step->imm, B, C);
        break;
    case STEP_WIDE_CONST: set_wide(cpu, step, (const IrWide *)(step + 1)); break;
    case STEP_WIDE: run_wide(cpu, step); break;
    case STEP_WIDE_MEMORY:
        MAY_STOP;
        access_wide(cpu, step);
        break;
    case STEP_COMPUTE: D = step->helper->function(NULL, A, B, C); break;
    case STEP_SLIDE:
        store_bank(cpu);
        if (cpu->bank == C) {
            MAY_STOP;
            step->helper->function(cpu, A, 0, 0);
        }
        cpu->bank += (uint64_t)(8 * (int64_t)(int32_t)step->aux);
        load_bank(cpu);
        break;
    default: __builtin_unreachable();
    }
}

bool interp_can_perform(const Step *step)
{
#define X(name) step->kind == STEP_##name ||
    return SHARED_STEPS(X) false;
#undef X
}

void interp_perform(Cpu *cpu, const Step *step)
{
    workspace(cpu)->zero = 0;
    load_bank(cpu);
    run_shared(cpu, step, step->kind);
    store_bank(cpu);
}

/* Cold code is seldom in the host's cache. A block's steps mostly lie just after it. Fetching from address 0 is slow.
 */
ALWAYS_INLINE void fetch_ahead(const Block *block, const Block *otherwise)
{
    enum { LINE = 64, LINES = 4 };

#pragma GCC unroll 4
    for (size_t line = 0; line < LINES; line++)
        __builtin_prefetch((const char *)(block ? block : otherwise) + line * LINE);
}

ALWAYS_INLINE const Step *begin_block(Workspace *space, const Block *block)
{
    fetch_ahead(RELAXED(block->next[BLOCK_ONWARD]), block);
    fetch_ahead(RELAXED(block->next[BLOCK_BRANCH]), block);
    space->block = block;
    return block->steps->steps;
}

ALWAYS_INLINE bool may_enter(const Cpu *cpu, Block *block, uint64_t limit, bool heeds_fuses)
{
    if (!block || cpu->executed + block->instructions > limit)
        return false;
    if (__builtin_expect(RELAXED(block->fuse) <= 0, 0))
        return !heeds_fuses && block->steps;
    SET_RELAXED(block->fuse, RELAXED(block->fuse) - 1);
    return true;
}

#define DISPATCH goto *handlers[step->kind]
#define INCREMENT (C = (C + (uint64_t)(int32_t)step->aux) & address_mask)
#define NEXT goto *handlers[(++step)->kind]

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): computed gotos need one function
Block *_Atomic *interp_run(Cpu *cpu, Block *block, uint64_t limit, const BlockTable *table, bool heeds_fuses)
{
#define STEP(name) &&name,
    static const void *const handlers[] = {ALL_STEPS};
#undef STEP
    Workspace *space = workspace(cpu);
    const uintptr_t base = cpu->layout.base;
    const bool narrow = cpu->guest->address_bits == 32;
    const uint64_t address_mask = narrow ? UINT32_MAX : UINT64_MAX, outside = -cpu->layout.size;
    const unsigned usual = narrow ? IR_ADDRESS_32 : 0;
    Block *_Atomic *last_link = NULL;
    const Step *step;
    Block *next;

    space->zero = 0;
    load_bank(cpu);
enter:
    step = begin_block(space, block);
    DISPATCH;

#define X(code, type)                                                                \
    code##_##type : D = ir_evaluate(IR_##code, IR_##type, 0, A, B, 0);               \
    NEXT;                                                                            \
    code##_##type##_IMM : D = ir_evaluate(IR_##code, IR_##type, 0, A, step->imm, 0); \
    NEXT;
    FAST_OPERATIONS(X)
#undef X

#define X(name, access)                                                                     \
    LOAD_##name:                                                                            \
    {                                                                                       \
        uint64_t address = (A + step->imm) & address_mask;                                  \
        MAY_STOP;                                                                           \
        if (__builtin_expect((address & (outside | (ir_access_size(access) - 1))) != 0, 0)) \
            D = access_memory(cpu, step, IR_LOAD, usual | (access), address, 0, 0);         \
        else                                                                                \
            D = load((void *)(base + address), access);                                     \
        INCREMENT;                                                                          \
        NEXT;                                                                               \
    }
    FAST_LOADS(X)
#undef X

#define X(name, access)                                                                              \
    STORE_##name:                                                                                    \
    {                                                                                                \
        uint64_t address = (A + step->imm) & address_mask;                                           \
        MAY_STOP;                                                                                    \
        if (__builtin_expect(address & (outside | (ir_access_size(access) - 1)) || cpu->journal, 0)) \
            access_memory(cpu, step, IR_STORE, usual | (access), address, B, 0);                     \
        else                                                                                         \
            store((void *)(base + address), access, B);                                              \
        INCREMENT;                                                                                   \
        NEXT;                                                                                        \
    }
    FAST_STORES(X)
#undef X

#define X(name)                                     \
    name:                                           \
    run_shared(cpu, step, STEP_##name);             \
    step += STEP_##name == STEP_WIDE_CONST ? 2 : 0; \
    NEXT;
    SHARED_STEPS(X)
#undef X

CONST:
    D = step->imm;
    NEXT;
MOVE:
    D = A;
    NEXT;
MOVES:
    D = A;
    AT(step->to) = AT(step->from);
    B = step->aux;
    C = step->constant;
    NEXT;
SEXT_32:
    D = sign_extend(A, 32);
    NEXT;
SELECT:
    D = A ? B : C;
    NEXT;
COUNT:
    D = cpu->executed + step->instruction;
    NEXT;
FLOAT : {
    uint64_t result = ir_evaluate_float(&cpu->float_env, step->code, step->type, step->aux, A, B, C);
    if (step->d)
        D = result;
    NEXT;
}
MOVE_128:
    memmove(WIDE(d), WIDE(a), 16);
    NEXT;
MOVE_256:
    memmove(WIDE(d), WIDE(a), 32);
    NEXT;
EXTENDED:
    MAY_STOP;
    D = extended_execute(cpu, (ExtendedInsn){.bits = step->c},
                         step->aux & IR_ADDRESS_32 ? (uint32_t)(A + step->imm) : A + step->imm);
    NEXT;
HELPER : {
    MAY_STOP;
    store_bank(cpu);
    uint64_t result = step->helper->function(cpu, A, B, C);
    load_bank(cpu);
    if (step->d)
        D = result;
    NEXT;
}
REMARK:
    if (A) {
        store_bank(cpu);
        step->helper->function(cpu, step->aux, B, C);
    }
    NEXT;
READ:
    if (step->type == IR_V256)
        memcpy(WIDE(d), INDEXED, sizeof(IrWide));
    else
        D = step->type == IR_I32 ? ((const Unaligned *)INDEXED)->u32 : ((const Unaligned *)INDEXED)->u64;
    NEXT;
WRITE:
    if (step->type == IR_V256)
        memcpy(INDEXED, WIDE(b), sizeof(IrWide));
    else if (step->type == IR_I32)
        ((Unaligned *)INDEXED)->u32 = (uint32_t)B;
    else
        ((Unaligned *)INDEXED)->u64 = B;
    NEXT;
EACH:
    space->each = step;
    space->unvisited = A;
    space->gathered = 0;
    D = (uint64_t)__builtin_ctzll(space->unvisited);
    NEXT;
AGAIN:
    space->gathered |= A;
    space->unvisited &= space->unvisited - 1;
    if (space->unvisited)
        step = space->each;
    D = space->unvisited ? (uint64_t)__builtin_ctzll(space->unvisited) : space->gathered;
    NEXT;
CALLING: /* fetches the block to which it will probably return */
    fetch_ahead(RELAXED(table->chains[step->aux & table->mask]), block);
    NEXT;
TRAP_IF:
    if (A) {
        MAY_STOP;
        cpu_trap(cpu, step->aux, B);
    }
    NEXT;

#define FOLLOW(exit)                                                      \
    do {                                                                  \
        cpu->executed += block->instructions;                             \
        SET_RELAXED(block->taken[exit], RELAXED(block->taken[exit]) + 1); \
        next = block->next[exit];                                         \
        if (may_enter(cpu, next, limit, heeds_fuses)) {                   \
            step = begin_block(space, block = next);                      \
            DISPATCH;                                                     \
        }                                                                 \
        cpu->at = next ? next->at : block->steps->tail->exits[exit];      \
        last_link = &block->next[exit];                                   \
        goto leave;                                                       \
    } while (0)

#define X(cond, type)                                                                            \
    IF_##cond##_##type : if (ir_compare(COND_##cond, IR_##type, A, B)) goto taken;               \
    goto ONWARD;                                                                                 \
    IF_##cond##_##type##_IMM : if (ir_compare(COND_##cond, IR_##type, A, step->imm)) goto taken; \
    goto ONWARD;
    FAST_BRANCHES(X)
#undef X

BRANCH:
    if (!A)
        goto ONWARD;
taken:
    FOLLOW(BLOCK_BRANCH);
ONWARD:
    FOLLOW(BLOCK_ONWARD);
JUMP:
    cpu->executed += block->instructions;
    SET_RELAXED(block->taken[BLOCK_ONWARD], RELAXED(block->taken[BLOCK_ONWARD]) + 1);
    cpu->at = (Location){A, B, C | step->aux};
    block = block_find(table, &cpu->at);
    if (may_enter(cpu, block, limit, heeds_fuses))
        goto enter;
leave:
    store_bank(cpu);
    return last_link;
}

void interp_recover(Cpu *cpu)
{
    const Workspace *space = workspace(cpu);
    const Mark *mark = &space->block->steps->tail->marks[space->step->instruction];

    store_bank(cpu);
    cpu->executed += space->step->instruction;
    cpu->at = (Location){space->block->at.pc + mark->offset, 0, mark->mode};
    if (mark->mode & MODE_PENDING)
        cpu->at.pending = mark->pending ? AT(mark->pending) : space->block->steps->tail->pending;
}

void interp_stop_at(Cpu *cpu, const Block *block, const Step *step)
{
    workspace(cpu)->block = block;
    workspace(cpu)->step = step;
    workspace(cpu)->zero = 0;
    load_bank(cpu);
    if (step->kind == STEP_TRAP_IF)
        cpu->trap = (Trap){step->aux, B};
    interp_recover(cpu);
}
