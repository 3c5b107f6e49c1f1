/* How groups are joined into stretches, and which engine runs them, must never show. Random programs run whole under
 * each engine, and a step at a time, and must leave the same registers. */
#include <criterion/criterion.h>
#include <string.h>
#include <tercet/tercet.h>

#include "cpu/r600/lift_alu.h"
#include "decode/r600/snippet.h"
#include "tests/differential/random.h"

enum { FIRST_SEED = 2050, PROGRAMS = 60 };
enum { GPRS = 6, CF_SLOTS = 128, SLOTS = 4096, TURNS = 3, LIMIT = 100000, CONSTANTS_SIZE = 4096 };

typedef struct {
    Random random;
    const R600Chip *chip;
    uint8_t bytes[SLOTS][R600_SLOT_SIZE];
    unsigned cf_count, used;
} Program;

static uint32_t some_word(Program *p)
{
    static const uint32_t edges[] = {0, 1, 2, UINT32_MAX, 0x80000000, 0x3f800000, 0x7f800000, 0x7fc00000, 0x00400000};

    return below(&p->random, 3) ? edges[below(&p->random, sizeof edges / sizeof *edges)]
                                : (uint32_t)random_bits(&p->random);
}

static R600Source some_source(Program *p)
{
    static const uint16_t others[] = {R600_SRC_PV,   R600_SRC_PV,      R600_SRC_LITERAL,    R600_SRC_ONE_INT,
                                      R600_SRC_ZERO, R600_SRC_KCACHE0, R600_SRC_KCACHE0 + 5};
    R600Source source = {below(&p->random, 3) ? below(&p->random, GPRS)
                                              : others[below(&p->random, sizeof others / sizeof *others)],
                         below(&p->random, 4), .neg = one_in(&p->random, 8), .abs = one_in(&p->random, 8)};

    if (p->chip->generation >= R600_GEN_EVERGREEN && one_in(&p->random, 16))
        source.sel = R600_SRC_LDS_OQ_A_POP;
    source.rel = one_in(&p->random, 40);
    source.chan %= source.sel == R600_SRC_LITERAL ? 2 : 4;
    return source;
}

static R600AluOp some_op(Program *p)
{
    for (;;) {
        R600AluOp op =
            below(&p->random, 6) ? below(&p->random, R600_ALU_OP_COUNT) : R600_ALU_PRED_SETE_INT + below(&p->random, 4);
        R600Unit unit = r600_alu_rows[op].unit[p->chip->generation];
        bool kills = op >= R600_ALU_KILLE && op <= R600_ALU_KILLGE_UINT;

        if (unit && unit != R600_UNIT_TRANS && r600_alu_kind(op, p->chip) && op != R600_ALU_LDS &&
            (op < R600_ALU_INTERP_XY || op == R600_ALU_MOV || op == R600_ALU_GROUP_BARRIER) &&
            (!kills || one_in(&p->random, 8)))
            return op;
    }
}

static void add_group(Program *p, unsigned pred_sel)
{
    R600AluOp first = some_op(p);
    bool is_four = r600_alu_rows[first].unit[p->chip->generation] == R600_UNIT_FOUR, has_literal = false;
    unsigned channels = is_four ? 0xf : 1 + below(&p->random, 15);

    for (unsigned chan = 0; chan < 4; chan++) {
        R600Alu alu = {first,
                       .src = {some_source(p), some_source(p), some_source(p)},
                       .dst_gpr = below(&p->random, GPRS),
                       .dst_chan = chan,
                       .write = below(&p->random, 8),
                       .clamp = one_in(&p->random, 16),
                       .dst_rel = one_in(&p->random, 60),
                       .update_pred = !pred_sel && below(&p->random, 2),
                       .update_exec = one_in(&p->random, 4),
                       .pred_sel = pred_sel || below(&p->random, 6) ? pred_sel : R600_PRED_ZERO + below(&p->random, 2),
                       .index_mode = R600_INDEX_LOOP,
                       .last = !(channels >> chan >> 1)};

        if (!(channels >> chan & 1))
            continue;
        while (!is_four && r600_alu_rows[alu.op = some_op(p)].unit[p->chip->generation] == R600_UNIT_FOUR)
            continue;
        if (p->chip->generation >= R600_GEN_EVERGREEN && !is_four && one_in(&p->random, 12)) {
            alu.op = R600_ALU_LDS;
            alu.lds_op = below(&p->random, 2) ? R600_LDS_ADD_RET : R600_LDS_READ_RET;
            alu.src[0] = (R600Source){.sel = GPRS + TURNS};
        }
        r600_encode_alu(&alu, p->chip->generation, p->bytes[p->used]);
        alu = r600_decode_alu(p->bytes[p->used++], p->chip->generation);
        for (unsigned i = 0; i < alu.sources; i++)
            has_literal |= alu.src[i].sel == R600_SRC_LITERAL;
    }
    if (has_literal)
        memcpy(p->bytes[p->used++], (uint32_t[]){some_word(p), some_word(p)}, R600_SLOT_SIZE);
}

static void put_cf(Program *p, unsigned at, R600Cf cf)
{
    r600_encode_cf(&cf, p->chip->generation, p->bytes[at]);
}

static void add_clause(Program *p, R600CfOp op)
{
    unsigned start = p->used, pred_sel = 0;

    for (unsigned groups = 1 + below(&p->random, below(&p->random, 4) ? 4 : 20); groups; groups--) {
        pred_sel = below(&p->random, 4) ? pred_sel : pred_sel ? 0 : R600_PRED_ZERO + below(&p->random, 2);
        add_group(p, pred_sel);
    }
    put_cf(p, p->cf_count++, (R600Cf){op, start, p->used - start, .kcache = {{.mode = R600_KCACHE_LOCK_2}}});
}

static void add_statements(Program *p, unsigned depth)
{
    for (unsigned count = 1 + below(&p->random, 3); count && p->cf_count < CF_SLOTS / 4; count--) {
        unsigned kind = depth ? below(&p->random, 3) : 0, start, middle;

        add_clause(p, kind == 1 ? R600_CF_ALU_PUSH_BEFORE : R600_CF_ALU);
        if (!kind)
            continue;
        start = p->cf_count++;
        add_statements(p, depth - 1);
        if (kind == 2) {
            put_cf(p, p->cf_count++, (R600Cf){R600_CF_LOOP_END, .address = start + 1});
            put_cf(p, start, (R600Cf){R600_CF_LOOP_START, .address = p->cf_count});
            continue;
        }
        middle = p->cf_count++;
        add_statements(p, depth - 1);
        put_cf(p, p->cf_count++, (R600Cf){R600_CF_POP, .pop_count = 1});
        put_cf(p, start, (R600Cf){R600_CF_JUMP, .address = middle});
        put_cf(p, middle, (R600Cf){R600_CF_ELSE, p->cf_count, .pop_count = 1});
    }
}

static TcMachine *load(Program p, TcEngine engine)
{
    const TcArch *arch = tc_arch(r600_architecture_name(p.chip->generation));
    TcMachine *machine = tc_create(arch, &(TcOptions){p.chip->name, engine});
    uint32_t words[CONSTANTS_SIZE / 4];

    cr_assert(machine && !tc_load_snippet(machine, p.bytes, p.used * sizeof *p.bytes));
    for (int row = 0; row < 4 * GPRS; row++) {
        for (unsigned lane = 0; lane < 64; lane++)
            words[lane] = some_word(&p);
        tc_write_register(machine, row, words);
    }
    for (unsigned i = 0; i < CONSTANTS_SIZE / 4; i++)
        words[i] = some_word(&p);
    cr_assert(!tc_map(machine, 0xf0000000, sizeof words, TC_READ) &&
              !tc_write(machine, 0xf0000000, words, sizeof words));
    for (unsigned lane = 0, spread = below(&p.random, 3); lane < 64; lane++)
        words[lane] = 4 * (spread == 2 ? below(&p.random, 16) : spread * lane);
    tc_write_register(machine, 4 * (GPRS + TURNS), words);
    tc_set(machine, "loop0", TURNS | 1 << 24);
    return machine;
}

static void expect_same(TcMachine *a, TcMachine *b, const char *what, unsigned seed)
{
    const TcArch *arch = tc_machine_arch(a);

    for (int i = 0; i < tc_register_count(arch); i++) {
        uint8_t ours[TC_REGISTER_SIZE] = {0}, theirs[TC_REGISTER_SIZE] = {0};

        tc_read_register(a, i, ours);
        tc_read_register(b, i, theirs);
        if (memcmp(ours, theirs, sizeof ours) != 0)
            cr_assert_fail("seed %u: %s differs %s", seed, tc_register(arch, i).name, what);
    }
}

Test(r600, steps_and_both_engines_agree_with_stretches)
{
    static Program p;

    for (unsigned seed = FIRST_SEED; seed < FIRST_SEED + PROGRAMS; seed++) {
        p = (Program){{seed}, &r600_chips[seed % R600_CHIP_COUNT], .used = CF_SLOTS};
        add_statements(&p, 3);
        put_cf(&p, p.cf_count, r600_end_of_program(p.chip->generation));

        TcMachine *whole = load(p, TC_ENGINE_INTERP), *stepped = load(p, TC_ENGINE_INTERP),
                  *compiled = load(p, TC_ENGINE_JIT);
        TcStop stop = tc_run(whole, LIMIT);
        cr_assert(stop.reason == TC_STOP_END, "seed %u: %s", seed, tc_stop_message(whole));
        cr_assert(tc_run(compiled, LIMIT).executed == stop.executed);
        expect_same(whole, compiled, "in the JIT", seed);

        /* In the middle, too. */
        TcMachine *part = load(p, TC_ENGINE_INTERP);
        uint64_t count = below(&p.random, (unsigned)stop.executed);
        for (uint64_t i = 0; i < stop.executed; i++) {
            if (i == count) {
                tc_run(part, count);
                expect_same(part, stepped, "at a stop", seed);
            }
            tc_run(stepped, 1);
        }
        expect_same(whole, stepped, "after steps", seed);
        tc_destroy(whole), tc_destroy(stepped), tc_destroy(compiled), tc_destroy(part);
    }
}
