/* The extended unit in software. An operation fetches its operands and computes, then reports what that raised, and
 * changes the stack only if no unmasked exception forbids it. */
#include "cpu/ir/extended.h"

#include "decode/basics.h"

enum { BEFORE_RESULT = EXTENDED_INVALID | EXTENDED_DENORMAL | EXTENDED_DIVIDE_BY_ZERO };
enum { EMPTY_STACK = EXTENDED_INVALID | EXTENDED_STACK_FAULT, FULL_STACK = EMPTY_STACK | EXTENDED_C1 };

static Float80Function *const functions[] = {
#define EXTENDED(id, kind, function) function,
#include "cpu/ir/extended.def"
#undef EXTENDED
};

typedef struct {
    Cpu *cpu;
    ExtendedUnit *unit;
    ExtendedInsn insn;
    uint64_t value;
    FloatEnv env;
    unsigned stack_fault;
    bool saw_denormal;
} Step;

#define STATUS_IF(flags, flag, status) ((flags)&FLOAT_##flag ? EXTENDED_##status : 0)
#define STATUS_1(f)                                                                  \
    (STATUS_IF(f, INVALID, INVALID) | STATUS_IF(f, DIVIDE_BY_ZERO, DIVIDE_BY_ZERO) | \
     STATUS_IF(f, OVERFLOW, OVERFLOW) | STATUS_IF(f, UNDERFLOW, UNDERFLOW) | STATUS_IF(f, INEXACT, INEXACT))
#define STATUS_4(f) STATUS_1(f), STATUS_1((f) + 1), STATUS_1((f) + 2), STATUS_1((f) + 3)
#define STATUS_16(f) STATUS_4(f), STATUS_4((f) + 4), STATUS_4((f) + 8), STATUS_4((f) + 12)

static const uint8_t status_of_flags[FLOAT_IEEE_FLAGS + 1] = {STATUS_16(0), STATUS_16(16)};

#define ENVIRONMENT(mode, precision)                                                          \
    {                                                                                         \
        .rounding = FLOAT_##mode, .policy = {FLOAT_NAN_FIRST}, .spare_bits = 64 - (precision) \
    }
#define PRECISIONS(mode) ENVIRONMENT(mode, 24), ENVIRONMENT(mode, 64), ENVIRONMENT(mode, 53), ENVIRONMENT(mode, 64)

/* By the control word's rounding and precision. */
static const FloatEnv environments[16] = {PRECISIONS(NEAREST), PRECISIONS(DOWN), PRECISIONS(UP), PRECISIONS(TO_ZERO)};

ALWAYS_INLINE bool is_valid(const ExtendedUnit *unit, unsigned depth)
{
    return unit->valid >> extended_physical(unit, depth) & 1;
}

ALWAYS_INLINE void set(ExtendedUnit *unit, unsigned depth, Extended value)
{
    unsigned number = extended_physical(unit, depth);

    unit->registers[number] = value;
    unit->valid |= 1U << number;
}

ALWAYS_INLINE void push(ExtendedUnit *unit, Extended value)
{
    unit->top = extended_physical(unit, 7);
    set(unit, 0, value);
}

ALWAYS_INLINE void pop(const Step *s)
{
    for (unsigned i = 0; i < s->insn.pops; i++) {
        s->unit->valid &= ~(1U << s->unit->top);
        s->unit->top = extended_physical(s->unit, 1);
    }
}

ALWAYS_INLINE void set_conditions(ExtendedUnit *unit, unsigned which, unsigned conditions)
{
    unit->status = (unit->status & ~which) | conditions;
}

ALWAYS_INLINE Extended fetch(Step *s, unsigned depth)
{
    if (__builtin_expect(is_valid(s->unit, depth), true))
        return s->unit->registers[extended_physical(s->unit, depth)];
    s->stack_fault = EMPTY_STACK;
    return FLOAT80_INDEFINITE;
}

ALWAYS_INLINE void need_room(Step *s)
{
    if (is_valid(s->unit, 7) && !s->stack_fault)
        s->stack_fault = FULL_STACK;
}

/* What is denormal in a narrow format is no longer so once it is widened. */
ALWAYS_INLINE Extended widen(Step *s, FloatFormat format, uint64_t bits, uint64_t exponent_field)
{
    Extended value = float80_widen(format, bits);

    s->saw_denormal = !(bits & exponent_field) && value.significand;
    return value;
}

ALWAYS_INLINE Extended fetch_operand(Step *s)
{
    if (!extended_in_memory(s->insn))
        return fetch(s, s->insn.operand);

    const void *host = cpu_access_unwatched(s->cpu, s->value, extended_operand_size(s->insn), MEMORY_READ);
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;

#define READ(bits) le##bits##toh(*(uint##bits##_t *)memcpy(&u##bits, host, (bits) / 8))
    switch (s->insn.operand) {
    case EXTENDED_F32: return widen(s, FLOAT_32, READ(32), 0xffU << 23);
    case EXTENDED_F64: return widen(s, FLOAT_64, READ(64), 0x7ffULL << 52);
    case EXTENDED_F80: return float80_read(host);
    case EXTENDED_I16: return float80_from_int((int16_t)READ(16));
    case EXTENDED_I32: return float80_from_int((int32_t)READ(32));
    case EXTENDED_I64: return float80_from_int((int64_t)READ(64));
    default: return float80_from_decimal(float80_read(host));
    }
}

/* Whether there is anything to compute. If so, notes any denormal. */
ALWAYS_INLINE bool are_numbers(Step *s, Extended a, Extended b)
{
    FloatClass first = float80_classify(a), second = float80_classify(b);
    bool numbers = first > FLOAT_NAN && second > FLOAT_NAN;

    s->saw_denormal = numbers && (s->saw_denormal || first == FLOAT_SUBNORMAL || second == FLOAT_SUBNORMAL);
    return numbers && !s->stack_fault;
}

ALWAYS_INLINE Extended not_a_number(Step *s, Extended a, Extended b)
{
    return s->stack_fault ? FLOAT80_INDEFINITE : float80_not_a_number(&s->env, a, b);
}

ALWAYS_INLINE Extended apply(Step *s, Float80Function *function, Extended a, Extended b)
{
    if (__builtin_expect(are_numbers(s, a, b), true))
        return function(&s->env, a, b);
    return not_a_number(s, a, b);
}

/* The exceptions so far, and C1. */
ALWAYS_INLINE unsigned raised(const Step *s)
{
    unsigned status =
        status_of_flags[s->env.flags & FLOAT_IEEE_FLAGS] | (s->env.flags & FLOAT_ROUNDED_UP ? EXTENDED_C1 : 0);

    if (s->stack_fault)
        return s->stack_fault;
    return s->saw_denormal && !(status & BEFORE_RESULT) ? status | EXTENDED_DENORMAL : status;
}

/* Updates the status. Fails if one of the `fatal` exceptions is raised and unmasked: then there is no result. */
ALWAYS_INLINE bool report(const Step *s, unsigned fatal)
{
    unsigned status = raised(s), stopping = status & fatal & extended_unmasked(s->unit);

    set_conditions(s->unit, EXTENDED_C1, stopping && !s->stack_fault ? stopping : status);
    return !stopping;
}

ALWAYS_INLINE uint64_t run_binary(Step *s, bool reversed)
{
    Extended operand = fetch_operand(s), top = fetch(s, 0);
    Extended result = apply(s, functions[s->insn.op], reversed ? operand : top, reversed ? top : operand);

    if (report(s, BEFORE_RESULT)) {
        set(s->unit, s->insn.to_operand ? s->insn.operand : 0, result);
        pop(s);
    }
    return 0;
}

/* Replaces the top with one function of it, and pushes another. */
static uint64_t run_split(Step *s)
{
    Extended top = fetch(s, 0);

    need_room(s);

    Extended first = apply(s, functions[s->insn.op], top, top), second = first;

    if (float80_is_number(first) && s->insn.op == EXTENDED_TAN) {
        second = FLOAT80_ONE;
    } else if (float80_is_number(first)) {
        s->env.flags &= ~FLOAT_ROUNDED_UP;
        second = (s->insn.op == EXTENDED_SINCOS ? float80_cos : float80_significand)(&s->env, top, top);
    }
    if (report(s, BEFORE_RESULT)) {
        set(s->unit, 0, first);
        push(s->unit, second);
    }
    return 0;
}

static uint64_t run_angle(Step *s)
{
    bool pushes = s->insn.op == EXTENDED_SINCOS || s->insn.op == EXTENDED_TAN;
    Extended top = fetch(s, 0);

    if (pushes)
        need_room(s);
    if (!s->stack_fault && float80_classify(top) == FLOAT_NORMAL &&
        (top.sign_exponent & EXTENDED_EXPONENT) >= EXTENDED_BIAS + 63) {
        set_conditions(s->unit, EXTENDED_C1, EXTENDED_C2);
        return 0;
    }
    set_conditions(s->unit, EXTENDED_C2, 0);
    return pushes ? run_split(s) : run_binary(s, false);
}

static uint64_t run_remainder(Step *s)
{
    Extended a = fetch(s, 0), b = fetch(s, 1);
    Float80Remainder result = {0};

    if (are_numbers(s, a, b))
        result = float80_remainder(&s->env, a, b, s->insn.op == EXTENDED_REMAINDER_NEAREST);
    else
        result.value = not_a_number(s, a, b);
    set_conditions(s->unit, EXTENDED_C2, 0);
    if (!report(s, BEFORE_RESULT))
        return 0;
    set(s->unit, 0, result.value);
    if (result.is_partial)
        set_conditions(s->unit, EXTENDED_CONDITIONS, EXTENDED_C2);
    else if (float80_is_number(result.value))
        set_conditions(s->unit, EXTENDED_CONDITIONS,
                       (result.quotient & 4 ? EXTENDED_C0 : 0) | (result.quotient & 2 ? EXTENDED_C3 : 0) |
                           (result.quotient & 1 ? EXTENDED_C1 : 0));
    return 0;
}

static uint64_t run_sign(Step *s)
{
    Extended top = fetch(s, 0);

    if (!s->stack_fault)
        top.sign_exponent =
            s->insn.op == EXTENDED_ABS ? top.sign_exponent & EXTENDED_EXPONENT : top.sign_exponent ^ EXTENDED_SIGN;
    if (report(s, BEFORE_RESULT))
        set(s->unit, 0, top);
    return 0;
}

ALWAYS_INLINE uint64_t run_load(Step *s)
{
    Extended value =
        s->insn.op == EXTENDED_CONSTANT ? float80_constant(s->env.rounding, s->insn.operand) : fetch_operand(s);

    need_room(s);
    if ((s->insn.operand == EXTENDED_F32 || s->insn.operand == EXTENDED_F64) && !float80_is_number(value))
        value = float80_not_a_number(&s->env, value, value);
    if (report(s, EXTENDED_INVALID))
        push(s->unit, s->stack_fault ? FLOAT80_INDEFINITE : value);
    return 0;
}

ALWAYS_INLINE Extended convert(Step *s, Extended value)
{
    switch (s->insn.operand) {
    case EXTENDED_F32: return (Extended){float80_narrow(&s->env, FLOAT_32, value), 0};
    case EXTENDED_F64: return (Extended){float80_narrow(&s->env, FLOAT_64, value), 0};
    case EXTENDED_I16 ... EXTENDED_I64:
        s->env.rounding = s->insn.op == EXTENDED_TRUNCATE ? FLOAT_TO_ZERO : s->env.rounding;
        return (Extended){(uint64_t)float80_to_int(&s->env, value, 8 * extended_operand_size(s->insn)), 0};
    case EXTENDED_DECIMAL: return float80_to_decimal(&s->env, value);
    default: return value;
    }
}

ALWAYS_INLINE uint64_t run_store(Step *s)
{
    const unsigned fatal = EXTENDED_INVALID | EXTENDED_OVERFLOW | EXTENDED_UNDERFLOW;
    Extended value = convert(s, fetch(s, 0));

    if (s->stack_fault && s->insn.op == EXTENDED_STORE_UNCHECKED) {
        set_conditions(s->unit, EXTENDED_C1, 0);
        pop(s);
        return 0;
    }
    /* Memory comes before the status, since it may fault. */
    if (extended_in_memory(s->insn) && raised(s) & fatal & extended_unmasked(s->unit)) {
        cpu_probe(s->cpu, s->value, extended_operand_size(s->insn));
    } else if (extended_in_memory(s->insn)) {
        uint8_t bytes[EXTENDED_SIZE];

        float80_write(bytes, value);
        cpu_store_unwatched(s->cpu, s->value, bytes, extended_operand_size(s->insn));
    }
    if (!report(s, fatal))
        return 0;
    if (!extended_in_memory(s->insn))
        set(s->unit, s->insn.operand, value);
    pop(s);
    return 0;
}

ALWAYS_INLINE uint64_t run_exchange(Step *s)
{
    Extended top = fetch(s, 0), other = fetch(s, s->insn.operand);

    if (report(s, BEFORE_RESULT)) {
        set(s->unit, 0, other);
        set(s->unit, s->insn.operand, top);
    }
    return 0;
}

static uint64_t run_move_if(Step *s)
{
    Extended top = fetch(s, 0), other = fetch(s, s->insn.operand);

    if (!s->stack_fault)
        set(s->unit, 0, s->value ? other : top);
    else if (report(s, BEFORE_RESULT))
        set(s->unit, 0, FLOAT80_INDEFINITE);
    return 0;
}

static uint64_t run_compare(Step *s)
{
    static const uint16_t conditions[] = {[FLOAT_EQUAL] = EXTENDED_C3,
                                          [FLOAT_LESS] = EXTENDED_C0,
                                          [FLOAT_UNORDERED] = EXTENDED_C0 | EXTENDED_C2 | EXTENDED_C3};
    ExtendedOp op = s->insn.op;
    Extended other = op == EXTENDED_TEST ? FLOAT80_ZERO : fetch_operand(s), top = fetch(s, 0);
    FloatOrder order = float80_compare(&s->env, top, other, op != EXTENDED_COMPARE_QUIET && op != EXTENDED_ORDER_QUIET);
    unsigned old_c1 = s->unit->status & EXTENDED_C1;

    are_numbers(s, top, other);
    if (report(s, BEFORE_RESULT))
        pop(s);
    if (op != EXTENDED_ORDER && op != EXTENDED_ORDER_QUIET)
        set_conditions(s->unit, EXTENDED_CONDITIONS, conditions[order]);
    else if (!s->stack_fault)
        set_conditions(s->unit, EXTENDED_C1, old_c1); /* the manuals say 0, but the hardware leaves it */
    return order;
}

static uint64_t run_examine(Step *s)
{
    enum { EMPTY = 5 }; /* the one number that FloatClass leaves out */
    Extended top = s->unit->registers[s->unit->top];
    unsigned class = is_valid(s->unit, 0) ? float80_classify(top) : EMPTY;

    set_conditions(s->unit, EXTENDED_CONDITIONS,
                   (class & 1 ? EXTENDED_C0 : 0) | (class & 2 ? EXTENDED_C2 : 0) | (class & 4 ? EXTENDED_C3 : 0) |
                       (top.sign_exponent & EXTENDED_SIGN ? EXTENDED_C1 : 0));
    return 0;
}

static uint64_t run_control(Step *s)
{
    ExtendedUnit *unit = s->unit;

    switch (s->insn.op) {
    case EXTENDED_GET_STATUS: return extended_status_word(unit);
    case EXTENDED_GET_CONTROL: return unit->control;
    case EXTENDED_SET_CONTROL: extended_set_control_word(unit, (uint16_t)s->value); return 0;
    case EXTENDED_SHOW:
    case EXTENDED_ADOPT_WORDS: return 0;
    case EXTENDED_CLEAR: unit->status &= EXTENDED_CONDITIONS; return 0;
    case EXTENDED_FREE: unit->valid &= ~(1U << extended_physical(unit, s->insn.operand)); break;
    default: unit->top = extended_physical(unit, s->insn.operand);
    }
    set_conditions(unit, EXTENDED_C1, 0);
    pop(s);
    return 0;
}

typedef enum {
    BINARY,
    REVERSED,
    SPLIT,
    ANGLE,
    REMAINDER,
    SIGN,
    LOAD,
    STORE,
    EXCHANGE,
    MOVE_IF,
    COMPARE,
    EXAMINE,
    CONTROL
} Kind;

static const uint8_t kinds[] = {
#define EXTENDED(id, kind, function) kind,
#include "cpu/ir/extended.def"
#include "decode/basics.h"
#undef EXTENDED
};

unsigned extended_results(ExtendedInsn insn)
{
    enum { TOP = 1, PUSHED = 1 << 7 };

    switch (kinds[insn.op]) {
    case BINARY:
    case REVERSED: return insn.to_operand ? 1U << insn.operand : TOP;
    case SPLIT: return TOP | PUSHED;
    case ANGLE: return insn.op == EXTENDED_SINCOS || insn.op == EXTENDED_TAN ? TOP | PUSHED : TOP;
    case REMAINDER:
    case SIGN: return TOP;
    case LOAD: return PUSHED;
    case STORE: return extended_in_memory(insn) ? 0 : 1U << insn.operand;
    case EXCHANGE: return TOP | 1U << insn.operand;
    default: return 0;
    }
}

uint64_t extended_execute(Cpu *cpu, ExtendedInsn insn, uint64_t value)
{
    ExtendedUnit *unit = extended_unit(cpu);
    Step s = {cpu, unit, insn, value, .env = environments[unit->control >> 8 & 15]};

    s.env.wraps = (unit->control & EXTENDED_OVERFLOW ? 0 : FLOAT_OVERFLOW) |
                  (unit->control & EXTENDED_UNDERFLOW ? 0 : FLOAT_UNDERFLOW);
    switch (kinds[insn.op]) {
    case BINARY:
    case REVERSED: return run_binary(&s, kinds[insn.op] == REVERSED);
    case SPLIT: return run_split(&s);
    case ANGLE: return run_angle(&s);
    case REMAINDER: return run_remainder(&s);
    case SIGN: return run_sign(&s);
    case LOAD: return run_load(&s);
    case STORE: return run_store(&s);
    case EXCHANGE: return run_exchange(&s);
    case MOVE_IF: return run_move_if(&s);
    case COMPARE: return run_compare(&s);
    case EXAMINE: return run_examine(&s);
    default: return run_control(&s);
    }
}
