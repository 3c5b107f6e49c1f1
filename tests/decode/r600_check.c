/* Each rule, broken and nearly broken. */
#include "decode/r600/check.h"
#include "tests/decode/r600_text.h"
#include "tests/differential/random.h"

#include <stdio.h>

typedef struct {
    R600Rule rule;
    const char *chip;
    const char *broken;
    size_t slot;                        /* at which it is reported */
    const char *near_miss, *other_chip; /* either may be NULL, for the same */
} Case;

#define PUSHES_3 "PUSH; PUSH; PUSH;"
#define FETCHES_4 "TEX_LD T0, T0; TEX_LD T0, T0; TEX_LD T0, T0; TEX_LD T0, T0;"
#define XYZ(op) op " T0.X, T1.X ||" op " _.Y, T1.X ||" op " _.Z, T1.X"

/* Programs declare 8 GPRs and a stack of 2. Bare groups start in slot 2. */
static const Case cases[] = {
    {RULE_R600_SLOT_ORDER, "cypress", "MOV T0.Y, 1 || MOV T0.X, 1", 3, "MOV T0.X, 1 || MOV T0.Y, 1", NULL},
    {RULE_R600_SLOT_ORDER, "cypress", "SIN T0.X, 1 || MOV T0.W, 1", 3, "MOV T0.W, 1 || SIN T0.X, 1", NULL},
    {RULE_R600_SLOT_ORDER, "cayman", "ALU @2 COUNT=2; CF_END; .word 0, 0; x NOP", 3,
     "ALU @2 COUNT=2; CF_END; .word 0, 0; y NOP", NULL},
    {RULE_R600_SLOT_ORDER, "cypress", "ALU @2 COUNT=6; CF_END; .word 0,0, 0,1<<29, 0,2<<29, 0,3<<29, 0,0; x NOP", 2,
     "ALU @2 COUNT=5; CF_END; .word 0,0, 0,1<<29, 0,2<<29, 0,3<<29; x NOP", NULL},

    {RULE_R600_WRONG_UNIT, "cypress", "MOV T0.X, 1 || BCNT_INT T1.X, 1", 3, "MOV T0.X, 1 || FLT_TO_INT T1.X, 1", NULL},
    {RULE_R600_WRONG_UNIT, "rv770", XYZ("MAX4"), 2, XYZ("MAX4") "|| MAX4 _.W, T1.X", NULL},
    {RULE_R600_WRONG_UNIT, "cayman", "SIN T0.X, T1.X || SIN _.Y, T1.X", 2, XYZ("SIN"), NULL},
    {RULE_R600_WRONG_UNIT, "cayman", "MULLO_INT T0.X, 1, 1", 2, NULL, "cypress"},
    {RULE_R600_WRONG_UNIT, "juniper", "FMA T0.X, 1, 1, 1", 2, NULL, "cypress"},
    {RULE_R600_WRONG_UNIT, "cayman", "ALU @2 COUNT=1; CF_END; .word 1 << 31, 0x94 << 7", 2, NULL, "cypress"},
    {RULE_R600_WRONG_UNIT, "cypress", ".word 0, 0x20 << 22", 0, NULL, "cayman"},

    {RULE_R600_READ_PORT, "cypress", "MOV T0.X, T1.X BS=0 || MOV T0.Y, T2.X BS=VEC_021", 3,
     "MOV T0.X, T1.X BS=0 || MOV T0.Y, T2.X BS=VEC_102", NULL},
    {RULE_R600_READ_PORT, "rv770", "CNDE T0.X, T1.X, T2.X, T3.X || MOV T0.Y, T4.X", 3,
     "CNDE T0.X, T1.X, T1.X, T3.X || MOV T0.Y, T4.X", NULL},
    {RULE_R600_READ_PORT, "cypress", "MOV T0.X, 1 BS=6", 2, "MOV T0.X, 1 BS=5", NULL},
    {RULE_R600_READ_PORT, "cypress", "SIN T0.X, 1 BS=4", 2, "SIN T0.X, 1 BS=3", NULL},

    {RULE_R600_TRANS_CONSTANTS, "cypress", "x NOP || CNDE T0.X, 1, 2, KC0[0].X", 3, "x NOP || CNDE T0.X, 1, 2, T1.X",
     NULL},
    {RULE_R600_TRANS_CONSTANTS, "r600", "x NOP || CNDE T0.X, 1, T1.X, 2 BS=SCL_212", 3,
     "x NOP || CNDE T0.X, 1, T1.X, 2 BS=SCL_221", NULL},

    {RULE_R600_CONSTANT_READS, "cypress", "CNDE T0.X, KC0[0].X, KC0[0].Z, KC0[1].X", 2,
     "CNDE T0.X, KC0[0].X, KC0[0].Y, KC0[1].X", NULL},
    {RULE_R600_CONSTANT_READS, "rv770", "CNDE T0.X, C0.X, C1.X, C2.X", 2, NULL, "r600"},
    {RULE_R600_CONSTANT_READS, "r600", "CNDE T0.X, C0.X, C0.Y, C0.Z || ADD T0.Y, C0.W, C1.X", 3,
     "CNDE T0.X, C0.X, C0.Y, C0.Z || ADD T0.Y, C0.W, C0.X", NULL},
    {RULE_R600_CONSTANT_READS, "cypress", "ALU KC0[CB0:0-31]; MOV T0.X, KC1[0].X", 2,
     "ALU KC1[CB0:0-31]; MOV T0.X, KC1[0].X", NULL},
    {RULE_R600_CONSTANT_READS, "cypress", "ALU KC0[CB0:0-15]; MOV T0.X, KC0[16].X", 2,
     "ALU KC0[CB0:0-15]; MOV T0.X, KC0[15].X", NULL},
    {RULE_R600_CONSTANT_READS, "cayman", "MOV T0.X, KC3[0].X", 2, "ALU_EXT KC3[CB0:0-15]; MOV T0.X, KC3[0].X", NULL},

    {RULE_R600_NO_PRODUCER, "cypress", "MOV _.X, 1; MOV T0.X, PV.Y", 3, "MOV _.X, 1; MOV T0.X, PV.X", NULL},
    {RULE_R600_NO_PRODUCER, "cypress", "MOV T0.X, 1; ALU; MOV T0.X, PV.X", 4, "MOV T0.X, 1; MOV T0.X, PV.X", NULL},
    {RULE_R600_NO_PRODUCER, "cypress", "MOV T0.X, 1; MOV T0.X, PS", 3, "SIN T0.X, 1; MOV T0.X, PS", NULL},
    {RULE_R600_NO_PRODUCER, "cypress", "MOVA_INT _, T0.X || MOV T0.Y, T[1+AR].X", 3,
     "MOVA_INT _, T0.X; MOV T0.Y, T[1+AR].X", NULL},

    {RULE_R600_CLAUSE_SIZE, "cypress", "ALU @2 COUNT=1; CF_END; MOV T0.X, 7", 2, "ALU @2 COUNT=2; CF_END; MOV T0.X, 7",
     NULL},
    {RULE_R600_CLAUSE_SIZE, "cypress", "ALU @2 COUNT=2; CF_END; x NOP", 0, "ALU @2 COUNT=1; CF_END; x NOP", NULL},
    {RULE_R600_CLAUSE_SIZE, "cypress", "TEX;" FETCHES_4 FETCHES_4 FETCHES_4 FETCHES_4 "TEX_LD T0, T0", 0,
     "TEX;" FETCHES_4 FETCHES_4 FETCHES_4 FETCHES_4, NULL},
    {RULE_R600_CLAUSE_SIZE, "rv770", "TEX a; NOP; CF_END; a: TEX_LD T0, T0", 0, "TEX a; CF_END; a: TEX_LD T0, T0",
     NULL},
    {RULE_R600_CLAUSE_SIZE, "cayman", "ALU @2 COUNT=1; CF_END; x NOP; .fill 128, 8, 1 << 31", 0,
     "ALU @3 COUNT=1; ALU @4 COUNT=128; CF_END; x NOP; .fill 128, 8, 1 << 31", NULL},

    {RULE_R600_LDS_QUEUE, "cypress", "LDS_WRITE 0, 1; MOV T0.X, OQAP", 3, "LDS_XCHG_RET 0, 1; MOV T0.X, OQAP", NULL},
    {RULE_R600_LDS_QUEUE, "cayman", "LDS_READ_RET 0; MOV T0.X, OQA", 2, "LDS_READ_RET 0; MOV T0.X, OQA; MOV T0.X, OQAP",
     NULL},
    {RULE_R600_LDS_QUEUE, "cypress", "LDS_READ2_RET 0, 0; MOV T0.X, OQAP", 2,
     "LDS_READ2_RET 0, 0; ADD T0.X, OQAP, OQBP", NULL},
    {RULE_R600_LDS_QUEUE, "cypress", "LDS_READ_RET 0 PRED_SEL=ONE; MOV T0.X, OQAP", 3,
     "LDS_READ_RET 0 PRED_SEL=ONE; LDS_READ_RET 1 PRED_SEL=ZERO; MOV T0.X, OQAP", NULL},
    {RULE_R600_LDS_QUEUE, "cypress", "LDS_READ_RET 0; MOV T0.X, OQAP PRED_SEL=ONE", 2,
     "LDS_READ_RET 0 PRED_SEL=ONE; PRED_SETE_INT _, T0.X, 0 UPDATE_PRED; MOV T0.X, OQAP PRED_SEL=ZERO", NULL},

    {RULE_R600_GPR_COUNT, "cypress", "MOV T8.X, 1", 2, "MOV T7.X, 1 || MOV T8.Y (MASKED), 1", NULL},
    {RULE_R600_GPR_COUNT, "cypress", "MOV T0.X, T8.X", 2, "MOV T0.X, T7.X", NULL},
    {RULE_R600_GPR_COUNT, "cypress", "MOVA_INT _, 1; MOV T[7+AR].X, 1", 3, "MOVA_INT _, -1; MOV T[8+AR].X, 1", NULL},
    {RULE_R600_GPR_COUNT, "r600", "TEX_SAMPLE T8, T0", 2, "TEX_SAMPLE T7, T0", NULL},
    {RULE_R600_GPR_COUNT, "rv770", "EXPORT PARAM[0], T6 BURST=3", 0, "EXPORT PARAM[0], T6 BURST=2", NULL},
    {RULE_R600_GPR_COUNT, "cypress", "MEM_RAT STORE_RAW T0.X, T8.X", 0, "MEM_RAT STORE_RAW T0.X, T7.X", NULL},

    {RULE_R600_STACK_SIZE, "cypress", PUSHES_3 PUSHES_3 "PUSH; PUSH", 7, NULL, "cayman"},
    {RULE_R600_STACK_SIZE, "rv770", "LOOP_START_DX10 a;" PUSHES_3 "a:", 3, NULL, "cypress"},
    {RULE_R600_STACK_SIZE, "cypress", "PUSH; POP POP=2", 1, "PUSH; PUSH; POP POP=2", NULL},
    {RULE_R600_STACK_SIZE, "cypress", PUSHES_3 PUSHES_3 "CALL a; CF_END; a: PUSH; PUSH; RETURN", 9,
     PUSHES_3 PUSHES_3 "CALL a; CF_END; a: PUSH; POP; PUSH; RETURN", NULL},

    {RULE_R600_RELATIVE_WRITE, "rv770", "MOVA_INT _, T0.X; MOV T[1+AR].X, 1; MOV T0.Y, T[1+AR].X", 4, NULL, "rv730"},
    {RULE_R600_RELATIVE_WRITE, "r600", "MOVA_INT _, 1; MOV T[1+AR].X, 1; MOV T0.Y, T2.X", 4,
     "MOVA_INT _, 1; MOV T[1+AR].X, 1; MOV T0.Y, T1.X; MOV T0.Y, T2.X", NULL},

    {RULE_R600_PUSH_BEFORE, "barts", PUSHES_3 "ALU_PUSH_BEFORE; x NOP", 3, PUSHES_3 "PUSH; ALU; x NOP", NULL},
    {RULE_R600_PUSH_BEFORE, "redwood", PUSHES_3 "ALU_PUSH_BEFORE; x NOP", 3, NULL, "cypress"},
    {RULE_R600_PUSH_BEFORE, "turks", PUSHES_3 PUSHES_3 "ALU_PUSH_BEFORE; x NOP", 6,
     PUSHES_3 "PUSH; ALU_PUSH_BEFORE; x NOP", NULL},

    {RULE_R600_RESERVED_BITS, "cayman", "NOP STRAY1=(1 << 21); NOP; CF_END", 0, "NOP STRAY1=(1 << 21); CF_END", NULL},
    {RULE_R600_RESERVED_BITS, "r600", "TEX_LD T0, T0 STRAY0=(1 << 24)", 2, NULL, "rv770"},
};

typedef struct {
    unsigned count;
    R600Rule rule;
    size_t offset;
    char text[256];
} Found;

static void note(void *context, R600Rule rule, size_t offset, const char *text)
{
    Found *found = context;

    *found = (Found){found->count + 1, rule, offset, ""};
    snprintf(found->text, sizeof found->text, "%s", text);
}

static Found check(const char *chip_name, const char *text, int gprs)
{
    const R600Chip *chip = r600_chip_named(chip_name);
    TcAssembly assembly = assembled(chip->generation, text);
    Found found = {0};

    cr_assert(r600_check(&(R600Program){assembly.bytes, assembly.size, chip, gprs, 2}, note, &found));
    asm_free(&assembly);
    return found;
}

Test(r600_check, each_rule_is_raised_where_it_is_broken_and_not_by_a_near_miss)
{
    unsigned rules = 0;

    for (const Case *c = cases; c < cases + COUNT_OF(cases); c++) {
        Found found = check(c->chip, c->broken, 8);

        cr_expect(found.count == 1 && found.rule == c->rule && found.offset == c->slot * R600_SLOT_SIZE &&
                      strstr(found.text, "; "),
                  "%s: %u findings, rule %d at %zu: %s", c->broken, found.count, found.rule, found.offset, found.text);
        found = check(c->other_chip ? c->other_chip : c->chip, c->near_miss ? c->near_miss : c->broken, 8);
        cr_expect_eq(found.count, 0, "the near miss of %s: %s", c->broken, found.text);
        rules |= 1 << c->rule;
    }
    cr_expect_eq(rules, (2u << RULE_R600_RESERVED_BITS) - 1);
}

Test(r600_check, temporaries_last_for_their_clause)
{
    cr_expect_eq(check("cypress", "MOV T124.X, T123.X; MOV T0.X, T124.X", R600_UNDECLARED).count, 0);
    cr_expect_eq(check("cypress", "MOV T124.X, 1; ALU; MOV T0.X, T124.X", R600_UNDECLARED).rule, RULE_R600_GPR_COUNT);
}

Test(r600_check, reports_on_any_bytes_stay_within_them)
{
    Random random = {1};

    for (int i = 0; i < 20000; i++) {
        size_t size = 8 * between(&random, 1, 12);
        uint8_t *bytes = malloc(size);
        const R600Chip *chip = &PICK(&random, r600_chips);
        Found found = {0};

        for (size_t at = 0; at < size; at++)
            bytes[at] = one_in(&random, 3) ? 0 : random_bits(&random);
        r600_encode_cf(
            &(R600Cf){.op = i % 3 ? R600_CF_ALU : R600_CF_TEX, .address = 2, .count = between(&random, 1, 8)},
            chip->generation, bytes);
        if (!r600_check(&(R600Program){bytes, size, chip, 8, 1}, note, &found) || found.offset >= size)
            cr_assert_fail("case %d", i);
        free(bytes);
    }
}
