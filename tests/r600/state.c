/* What only the library can set or see: loop constants, booleans, scratch, streams and the results of RAT atomics. */
#include "tests/r600/chip.h"

#include <stdio.h>
#include <tercet/tercet.h>

enum { DATA = 0x20000, DATA_INDEX = DATA / 4 };
#define CONSTANTS 0xf0000000
#define SCRATCH 0xf1000000

typedef struct {
    const char *name;
    uint32_t value; /* of lane 0 */
} Setting;

/* One lane runs. */
static TcMachine *machine_for(const Chip *chip, const char *text)
{
    TcOptions options = {.engine = (chip - all_chips()) % 2 ? TC_ENGINE_JIT : TC_ENGINE_INTERP};
    TcMachine *machine = tc_create(tc_arch(r600_architecture_name(chip->generation)), &options);
    TcAssembly assembly = assembled(chip->generation, text);

    cr_assert(machine && tc_load_snippet(machine, assembly.bytes, assembly.size) == TC_OK);
    asm_free(&assembly);
    return machine;
}

static int register_of(TcMachine *machine, const char *name)
{
    int number = tc_find_register(tc_machine_arch(machine), name);

    cr_assert_geq(number, 0, "there is no register %s", name);
    return number;
}

static void set(TcMachine *machine, const char *name, uint32_t value)
{
    uint32_t lanes[TC_REGISTER_SIZE / 4] = {value};

    cr_assert_eq(tc_write_register(machine, register_of(machine, name), lanes), TC_OK);
}

static uint32_t get(TcMachine *machine, const char *name)
{
    uint32_t lanes[TC_REGISTER_SIZE / 4] = {0};

    cr_assert_eq(tc_read_register(machine, register_of(machine, name), lanes), TC_OK);
    return lanes[0];
}

/* In lane 0 alone. */
static bool run(const Chip *chip, TcMachine *machine, const char *text)
{
    set(machine, "exec", 1);

    bool has_ended = tc_run(machine, 10000).reason == TC_STOP_END;
    cr_expect(has_ended, "%s: %s, in: %s", chip->name, tc_stop_message(machine), text);
    return has_ended;
}

/* RAT operations */

/* `x` and `w` are the data. */
static uint32_t after_rat(R600RatOp op, uint32_t m, uint32_t x, uint32_t w)
{
    switch (op) {
#define BOTH(name, result) \
    case R600_RAT_##name:  \
    case R600_RAT_##name##_RTN: return result;
        BOTH(NOP, m)
        BOTH(CMPXCHG_INT, m == w ? x : m)
        BOTH(ADD, m + x)
        BOTH(SUB, m - x)
        BOTH(RSUB, x - m)
        BOTH(MIN_INT, (int32_t)m < (int32_t)x ? m : x)
        BOTH(MAX_INT, (int32_t)m > (int32_t)x ? m : x)
        BOTH(MIN_UINT, m < x ? m : x)
        BOTH(MAX_UINT, m > x ? m : x)
        BOTH(AND, m & x)
        BOTH(OR, m | x)
        BOTH(XOR, m ^ x)
        BOTH(MSKOR, (m & ~w) | x)
        BOTH(INC_UINT, m >= x ? 0 : m + 1)
        BOTH(DEC_UINT, m == 0 || m > x ? x : m - 1)
#undef BOTH
    case R600_RAT_STORE_TYPED:
    case R600_RAT_STORE_RAW:
    case R600_RAT_STORE_DWORD:
    case R600_RAT_XCHG_RTN: return x;
    default: abort();
    }
}

static bool has_rat_case(R600RatOp op)
{
    const char *name = r600_rat_rows[op].name;

    return op != R600_RAT_INVALID && op != R600_RAT_STORE_SHORT && op != R600_RAT_STORE_BYTE && !strstr(name, "_FLT") &&
           !strstr(name, "_FDENORM");
}

static void check_rat(const Chip *chip, R600RatOp op)
{
    static const uint32_t edges[] = {0, 5, 0x7fffffff, 0x80000000, 0xffffffff};
    const char *name = r600_rat_rows[op].name;
    char text[128];

    snprintf(text, sizeof text, "MEM_RAT %s T1.%s, T0.X; WAIT_ACK", name, strstr(name, "STORE") ? "X" : "XYZW");

    TcMachine *machine = machine_for(chip, text);
    cr_assert_eq(tc_map(machine, DATA, TC_PAGE_SIZE, TC_READ | TC_WRITE), TC_OK);
    for (size_t i = 0; i < COUNT_OF(edges) * COUNT_OF(edges); i++) {
        uint32_t m = edges[i % COUNT_OF(edges)], x = edges[i / COUNT_OF(edges)], w = 5, words[2] = {m, 77};

        tc_set(machine, "pc", TC_SNIPPET_ADDRESS);
        set(machine, "t0.x", DATA_INDEX);
        set(machine, "t1.x", x);
        set(machine, "t1.z", w);
        set(machine, "t1.w", w);
        set(machine, "returned", 99);
        tc_write(machine, DATA, words, sizeof words);
        if (!run(chip, machine, text))
            break;
        tc_read(machine, DATA, words, sizeof words);
        if (words[0] != after_rat(op, m, x, w) || words[1] != 77 ||
            get(machine, "returned") != (strstr(name, "_RTN") ? m : 99)) {
            cr_expect_fail("%s: %s of %#x and %#x leaves %#x and returns %#x", chip->name, name, m, x, words[0],
                           get(machine, "returned"));
            break;
        }
    }
    tc_destroy(machine);
}

Test(r600_state, every_rat_operation_gives_its_result)
{
    for (R600RatOp op = 0; op < R600_RAT_OP_COUNT; op++)
        EACH_CHIP (chip, has_rat_case(op) ? NEW : 0)
            if (r600_rat_rows[op].opcode[chip->generation] != R600_NO_OPCODE)
                check_rat(chip, op);
}

/* Programs */

/* Constant n of buffer 0 has n in x. */
typedef struct {
    unsigned generations;
    const char *text;
    Setting given[3], wanted[3];
} Case;

#define LOOP(count, start, step) ((count) | (start) << 12 | (uint32_t)(step) << 24)
#define ADD(n) "ADD_INT T1.X, T1.X, " #n ";"
#define LOAD_CONSTANT_5                                                      \
    "VTX_READ_32 T1.X, T0.X BUFFER=1 OFFSET=64", {{"t0.x", CONSTANTS + 16}}, \
    {                                                                        \
        {                                                                    \
            "t1.x", 5                                                        \
        }                                                                    \
    }

static const Case cases[] = {
    {ALL,
     "LOOP_START 2f CONST=3; 1:" ADD(1) "MOV T[2+AL].X, T1.X; LOOP_END 1b CONST=3; 2:",
     {{"loop3", LOOP(3, 1, 2)}},
     {{"t3.x", 1}, {"t5.x", 2}, {"t7.x", 3}}},
    {ALL, "LOOP_START 2f; 1:" ADD(1) "LOOP_END 1b; 2:" ADD(10), {{"loop0", LOOP(0, 1, 1)}}, {{"t1.x", 10}}},
    {ALL,
     "LOOP_START 2f; 1: ALU KC0[CB0:0-31];" ADD(KC0[4 + AL].X) "LOOP_END 1b; 2:",
     {{"loop0", LOOP(3, 5, 0xff)}},
     {{"t1.x", 9 + 8 + 7}}},
    {ALL,
     "LOOP_START 2f; 1: ALU KC0[CB0:16-47+AL];" ADD(KC0[1].X) "LOOP_END 1b; 2:",
     {{"loop0", LOOP(2, 0, 16)}},
     {{"t1.x", 17 + 33}}},
    {ALL,
     "LOOP_START 4f; 1: LOOP_START_NO_AL 3f CONST=1; 2: ADD_INT T[1+AL].X, T[1+AL].X, 1; LOOP_END 2b CONST=1; 3: "
     "LOOP_END 1b; 4:",
     {{"loop0", LOOP(2, 1, 1)}, {"loop1", LOOP(5, 4, 1)}},
     {{"t2.x", 5}, {"t3.x", 5}, {"t5.x", 0}}},
    {ALL,
     "LOOP_START 4f; 1: LOOP_START 3f CONST=1; 2: x NOP; LOOP_END 2b CONST=1; 3: MOV T[1+AL].X, 7; LOOP_END 1b; 4:",
     {{"loop0", LOOP(1, 2, 1)}, {"loop1", LOOP(2, 4, 1)}},
     {{"t3.x", 7}}},
    {ALL,
     "LOOP_START 2f; 1: EXPORT PARAM[0], T[1+AL].X; LOOP_END 1b; 2:",
     {{"loop0", LOOP(1, 2, 1)}, {"t3.x", 8}},
     {{"param0.x", 8}}},
    {ALL,
     "CALL 1f COND=BOOL CONST=2; CALL 2f COND=NOT_BOOL CONST=2; CALL 3f COND=BOOL CONST=1; CALL 3f COND=FALSE; CF_END;"
     "1:" ADD(1) "RETURN; 2:" ADD(10) "RETURN; 3:" ADD(100) "RETURN",
     {{"booleans", 4}},
     {{"t1.x", 1}}},

    {ALL,
     "EXPORT PIXEL[0], T1.Y; EXPORT_DONE PIXEL[61], T1.X",
     {{"t1.x", 3}, {"t1.y", 4}},
     {{"pixel0.x", 4}, {"depth.x", 3}}},
    {ALL, "TEX;" LOAD_CONSTANT_5},
    {VLIW5, "VTX;" LOAD_CONSTANT_5},
    {OLD, "VTX_TC;" LOAD_CONSTANT_5},
    {R7 | NEW, "TEX_ACK;" LOAD_CONSTANT_5},
    {R7 | EG, "VTX_ACK;" LOAD_CONSTANT_5},
    {R7, "VTX_TC_ACK;" LOAD_CONSTANT_5},
    {ALL, "EMIT_VERTEX; EMIT_VERTEX", {{0}}, {{"emitted", 2}}},
    {NEW,
     "MOV T0.X, 0x8000 || MOV T1.Y, 5; MOV T1.X, 6; MEM_RAT STORE_RAW T1.X, T0.X; MEM_RAT XCHG_RTN T2, T0.X; WAIT_ACK; "
     "MOV T0.X, 0;"
     "VTX_READ_32 T3.X, T0.X BUFFER=160",
     {{0}},
     {{"t3.x", 6}}},
};

static void check_case(const Chip *chip, const Case *c)
{
    TcMachine *machine = machine_for(chip, c->text);

    cr_assert_eq(tc_map(machine, DATA, TC_PAGE_SIZE, TC_READ | TC_WRITE), TC_OK);
    cr_assert_eq(tc_map(machine, CONSTANTS, 1 << 16, TC_READ), TC_OK);
    for (uint32_t n = 0; n < 64; n++)
        tc_write(machine, CONSTANTS + 16 * n, &n, sizeof n);
    for (const Setting *given = c->given; given < c->given + 3 && given->name; given++)
        set(machine, given->name, given->value);

    bool has_ended = run(chip, machine, c->text);
    for (const Setting *wanted = c->wanted; has_ended && wanted < c->wanted + 3 && wanted->name; wanted++)
        cr_expect_eq(get(machine, wanted->name), wanted->value, "%s: %s is %u after: %s", chip->name, wanted->name,
                     get(machine, wanted->name), c->text);
    tc_destroy(machine);
}

Test(r600_state, each_program_leaves_its_registers)
{
    for (const Case *c = cases; c < cases + COUNT_OF(cases); c++)
        EACH_CHIP (chip, c->generations)
            check_case(chip, c);
}

/* Streams and scratch */

static bool is_stream(R600CfOp op)
{
    return strncmp(r600_cf_rows[op].name, "MEM_STREAM", 10) == 0;
}

/* The base counts dwords, and the name's last digit is the buffer. */
static void check_stream(const Chip *chip, const char *name)
{
    char text[64], y[16], z[16];

    snprintf(text, sizeof text, "%s T1.Y BASE=8 SIZE=4095", name);
    snprintf(y, sizeof y, "stream%c_2.y", name[strlen(name) - 1]);
    snprintf(z, sizeof z, "stream%c_2.z", name[strlen(name) - 1]);
    check_case(chip, &(Case){ALL, text, {{"t1.y", 5}, {"t1.z", 6}}, {{y, 5}, {z, 0}}});
}

Test(r600_state, each_stream_writes_its_buffer)
{
    for (R600CfOp op = 0; op < R600_CF_OP_COUNT; op++)
        EACH_CHIP (chip, is_stream(op) ? ALL : 0)
            if (r600_cf_rows[op].opcode[chip->generation] != R600_NO_OPCODE)
                check_stream(chip, r600_cf_rows[op].name);
}

Test(r600_state, scratch_takes_the_masked_components_at_base_plus_index)
{
    const char *text = "MEM_SCRATCH T1.XW BASE=1 ELEM_SIZE=3 SIZE=7; MEM_SCRATCH T1.Y BASE=1 TYPE=WRITE_IND "
                       "INDEX_GPR=2 ELEM_SIZE=3 SIZE=7";

    EACH_CHIP (chip, ALL) {
        TcMachine *machine = machine_for(chip, text);
        uint32_t words[4][4];

        cr_assert_eq(tc_map(machine, SCRATCH, 1 << 24, TC_READ | TC_WRITE), TC_OK);
        set(machine, "t1.x", 5);
        set(machine, "t1.y", 6);
        set(machine, "t1.w", 8);
        set(machine, "t2.x", 2);
        run(chip, machine, text);
        tc_read(machine, SCRATCH, words, sizeof words);
        cr_expect_arr_eq(words, ((uint32_t[4][4]){[1] = {5, 0, 0, 8}, [3] = {0, 6, 0, 0}}), sizeof words, "%s: scratch",
                         chip->name);
        tc_destroy(machine);
    }
}

void cover_state(Coverage *coverage)
{
    for (R600CfOp op = 0; op < R600_CF_OP_COUNT; op++)
        coverage->cf[op] |= is_stream(op) || op == R600_CF_MEM_SCRATCH;
    for (R600RatOp op = 0; op < R600_RAT_OP_COUNT; op++)
        coverage->rat[op] |= has_rat_case(op);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cover(coverage, cases[i].generations, cases[i].text);
}
