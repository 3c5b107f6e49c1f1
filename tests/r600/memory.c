/* LDS, barriers, loads and stores, in kernels. */
#include "tests/r600/chip.h"

#include <stdio.h>

/* LDS operations */

/* An operation has the address of m[0], and then the sources b and c. Its offset is 1. */
typedef struct {
    uint32_t m[2];
    uint32_t queue[2];
} Lds;

static Lds after_lds(R600LdsOp op, uint32_t m0, uint32_t m1, uint32_t b, uint32_t c)
{
    int32_t signed_m = m0, signed_b = b;

    switch (op) {
#define BOTH(name, returning, ...)                          \
    case R600_LDS_##name: return (Lds){{__VA_ARGS__}, {0}}; \
    case R600_LDS_##returning: return (Lds){{__VA_ARGS__}, {m0, m1}};
        BOTH(ADD, ADD_RET, m0 + b, m1)
        BOTH(SUB, SUB_RET, m0 - b, m1)
        BOTH(RSUB, RSUB_RET, b - m0, m1)
        BOTH(INC, INC_RET, m0 >= b ? 0 : m0 + 1, m1)
        BOTH(DEC, DEC_RET, m0 == 0 || m0 > b ? b : m0 - 1, m1)
        BOTH(MIN_INT, MIN_INT_RET, signed_m < signed_b ? m0 : b, m1)
        BOTH(MAX_INT, MAX_INT_RET, signed_m > signed_b ? m0 : b, m1)
        BOTH(MIN_UINT, MIN_UINT_RET, m0 < b ? m0 : b, m1)
        BOTH(MAX_UINT, MAX_UINT_RET, m0 > b ? m0 : b, m1)
        BOTH(AND, AND_RET, m0 & b, m1)
        BOTH(OR, OR_RET, m0 | b, m1)
        BOTH(XOR, XOR_RET, m0 ^ b, m1)
        BOTH(MSKOR, MSKOR_RET, (m0 & ~b) | c, m1)
        BOTH(WRITE, XCHG_RET, b, m1)
        BOTH(WRITE_REL, XCHG_REL_RET, b, c)
        BOTH(WRITE2, XCHG2_RET, b, c)
        BOTH(CMP_STORE, CMP_XCHG_RET, m0 == b ? c : m0, m1)
#undef BOTH
    case R600_LDS_BYTE_WRITE: return (Lds){{(m0 & ~0xffu) | (b & 0xff), m1}, {0}};
    case R600_LDS_SHORT_WRITE: return (Lds){{(m0 & ~0xffffu) | (b & 0xffff), m1}, {0}};
    case R600_LDS_READ_RET:
    case R600_LDS_READ_REL_RET:
    case R600_LDS_READ2_RET: return (Lds){{m0, m1}, {m0, m1}};
    case R600_LDS_BYTE_READ_RET: return (Lds){{m0, m1}, {(int8_t)m0}};
    case R600_LDS_UBYTE_READ_RET: return (Lds){{m0, m1}, {(uint8_t)m0}};
    case R600_LDS_SHORT_READ_RET: return (Lds){{m0, m1}, {(int16_t)m0}};
    case R600_LDS_USHORT_READ_RET: return (Lds){{m0, m1}, {(uint16_t)m0}};
    default: abort();
    }
}

static bool has_lds_case(R600LdsOp op)
{
    return op != R600_LDS_INVALID && op != R600_LDS_CMP_STORE_SPF && op != R600_LDS_CMP_XCHG_SPF_RET &&
           op != R600_LDS_READWRITE_RET;
}

static const uint32_t edges[] = {0, 1, 5, 0x7fffffff, 0x80000000, 0xffffffff, 0x1234f680, 0xfedc7a7f};
enum { EDGE_COUNT = COUNT_OF(edges), LDS_ITEMS = EDGE_COUNT * EDGE_COUNT };

/* Each work-item loads m, b and c from its four words, and stores the Lds there. Its m[0] is at T3.X in LDS, and m[1]
 * at T3.Y: the next dword, or where the offset counts in wavefronts, 64 on. */
static void write_lds_program(char *text, R600LdsOp op)
{
    const R600Row *row = &r600_lds_rows[op];
    bool is_far = op == R600_LDS_WRITE2 || op == R600_LDS_XCHG2_RET;
    bool has_offset = is_far || strstr(row->name, "_REL");

    sprintf(text,
            "MULADD_UINT24 T2.X, T0.X, 16, T8.X; MULADD_UINT24 T9.X, T0.X, 4, T9.X; VTX_READ_128 T1, T2.X BUFFER=1;"
            "LSHL T3.X, T0.X, %d; ADD_INT T3.Y, T3.X, %d; LDS_WRITE T3.X, T1.X; LDS_WRITE T3.Y, T1.Y;"
            "%s T3.X%.*s OFFSET=%d; MOV T1.Z, %s || MOV T1.W, %s;"
            "LDS_READ_RET T3.X; LDS_READ_RET T3.Y; MOV T1.X, OQAP; MOV T1.Y, OQAP; MEM_RAT STORE_RAW T1, T9.X",
            is_far ? 2 : 3, is_far ? 256 : 4, row->name, 6 * (row->sources - 1),
            op == R600_LDS_READ2_RET ? ", T3.Y" : ", T1.Z, T1.W", has_offset, row->results > 0 ? "OQAP" : "0",
            row->results > 1 ? "OQBP" : "0");
}

static void check_lds(const Chip *chip, R600LdsOp op)
{
    uint32_t before[LDS_ITEMS][4], words[LDS_ITEMS][4];
    char text[TEXT_SIZE];

    for (size_t i = 0; i < LDS_ITEMS; i++)
        memcpy(before[i], (uint32_t[]){edges[i % EDGE_COUNT], 0xabc000 + i, edges[i / EDGE_COUNT], 0x600d00 + i}, 16);
    memcpy(words, before, sizeof words);
    write_lds_program(text, op);
    for (size_t i = run_kernel(chip, text, LDS_ITEMS, *words, LDS_ITEMS * 4, NULL) == GPU_DONE ? 0 : LDS_ITEMS;
         i < LDS_ITEMS; i++) {
        Lds expected = after_lds(op, before[i][0], before[i][1], before[i][2], before[i][3]);

        if (r600_lds_rows[op].results < 2)
            expected.queue[1] = 0;
        if (memcmp(&expected, words[i], sizeof expected) != 0) {
            cr_expect_fail("%s: %s of %#x and %#x leaves %#x, %#x and returns %#x, %#x", chip->name,
                           r600_lds_rows[op].name, before[i][0], before[i][2], words[i][0], words[i][1], words[i][2],
                           words[i][3]);
            break;
        }
    }
}

Test(r600_memory, every_lds_operation_gives_its_result)
{
    for (R600LdsOp op = 0; op < R600_LDS_OP_COUNT; op++)
        EACH_CHIP (chip, has_lds_case(op) ? NEW : 0)
            check_lds(chip, op);
}

/* Kernels */

/* The buffer has 8 words, with the bytes 0x80 to 0x9f. */
typedef struct {
    unsigned generations, items;
    const char *text;
    uint32_t words[4]; /* its first four, afterwards */
} Case;

#define W0 0x83828180
#define W1 0x87868584
#define W2 0x8b8a8988
#define W3 0x8f8e8d8c
#define STORE "MEM_RAT_CACHELESS STORE_RAW T1, T9.X"
#define ONES "MOV T1.X, -1 || MOV T1.Y, -1 || MOV T1.Z, -1 || MOV T1.W, -1;"
#define ONLY(item) "PRED_SETE_INT _, T0.X, " #item " UPDATE_EXEC;"
/* LDS holds 5 and 6, the predicate holds from lane 2 on, and the queue's rows have been used. */
#define QUEUE_CASE(code)                                                                 \
    "LDS_WRITE 0, 5; LDS_WRITE 4, 6; LDS_READ2_RET 4, 0; ADD_INT T1.X, OQAP, OQBP; ALU;" \
    "PRED_SETGT_INT _, T0.X, 1 UPDATE_PRED;" code OWN_WORD "MEM_RAT STORE_RAW T1.X, T9.X"
#define OWN_WORD "ADD_INT T9.X, T9.X, T0.X;"

static const Case cases[] = {
    /* Loads */
    {NEW,
     1,
     ONES "VTX_READ_8 T1.X, T8.X BUFFER=1 OFFSET=5; VTX_READ_16 T1._X, T8.X BUFFER=1 OFFSET=6; VTX_READ_32 T1.___X, "
          "T8.X BUFFER=1 OFFSET=9;" STORE,
     {0x85, 0x8786, 0xffffffff, 0x8c8b8a89}},
    {NEW, 1, "VTX_READ_64 T1.YX01, T8.X BUFFER=1 OFFSET=8;" STORE, {W3, W2, 0, 1}},
    {NEW, 1, "ADD_INT T2.Z, T8.X, 4; VTX_READ_128 T1.WZYX, T2.Z BUFFER=1;" STORE, {0x93929190, W3, W2, W1}},
    {NEW,
     1,
     ONES "VTX_READ_8 T1.X, T8.X BUFFER=1 SIGNED; VTX_READ_16 T1._X, T8.X BUFFER=1 SIGNED; VTX_READ_32 T1.__X, T8.X "
          "BUFFER=1 ENDIAN=8IN32;"
          "VTX_READ_32 T1.___X, T8.X BUFFER=1 ENDIAN=8IN16;" STORE,
     {0xffffff80, 0xffff8180, 0x80818283, 0x82838081}},
    {NEW,
     1,
     "VFETCH T1, T8.X BUFFER=1 FETCH_TYPE=NO_INDEX_OFFSET FORMAT=26 NUM_FORMAT=SCALED;" STORE,
     {0x43000000, 0x43010000, 0x43020000, 0x43030000}},
    {NEW, 1, "MOV T2.X, 0; VTX_READ_128 T1, T2.X BUFFER=3 OFFSET=12;" STORE, {1, 1, 1, 1}},
    {NEW,
     1,
     ONES "MOV T2.X, (table); VTX_READ_64 T1.XY, T2.X BUFFER=2;" STORE "; CF_END; table: .word 11, 22",
     {11, 22, 0xffffffff, 0xffffffff}},
    {EG, 1, "VTX; VTX_READ_128 T1, T8.X BUFFER=1 OFFSET=4;" STORE, {W1, W2, W3, 0x93929190}},
    {NEW,
     4,
     "MOV T1.X, 7; MULADD_UINT24 T2.X, T0.X, 4, T8.X; ALU_PUSH_BEFORE;" ONLY(
         2) "VTX_READ_8 T1.X, T2.X BUFFER=1; POP;" OWN_WORD "MEM_RAT STORE_RAW T1.X, T9.X",
     {7, 7, 0x88, 7}},

    /* Stores */
    {NEW, 1, "MOV T1.Y, 5 || MOV T1.W, 6; MEM_RAT STORE_RAW T1.YW, T9.X", {W0, 5, W2, 6}},
    {CM,
     1,
     "MOV T1.X, 5 || MOV T1.Y, 6 || ADD_INT T9.Z, T9.X, 1; MOV T2.X, PV.Z; MEM_RAT_CACHELESS STORE_DWORD T1.XY, T2.X",
     {W0, 5, 6, W3}},
    {NEW, 4, OWN_WORD ONLY(1) "MEM_RAT STORE_RAW T0.X, T9.X", {W0, 1, W2, W3}},
    {NEW, 3, OWN_WORD "MEM_RAT STORE_RAW T0.X, T9.X", {0, 1, 2, W3}},
    {NEW, 200, "MEM_RAT ADD T0.X, T9.X", {W0 + 199 * 100, W1, W2, W3}},
    {NEW,
     4,
     "LSHL T2.X, T0.X, 3; LSHL T1.X, T0.X, T2.X || LSHL T1.W, 255, T2.X; MEM_RAT MSKOR T1, T9.X",
     {0x03020100, W1, W2, W3}},

    /* LDS and its queue */
    {NEW,
     1,
     ONES "LDS_WRITE 0, 5; LDS_WRITE 4, 6; LDS_READ_RET 4; LDS_READ_RET 0; MOV T1.X, OQA; MOV T1.Y, OQAP; LDS_ADD_RET "
          "0, 2 || MOV T1.Z, OQAP;"
          "MOV T1.W, OQAP;" STORE,
     {6, 6, 5, 5}},
    {NEW,
     1,
     ONES "LDS_WRITE 0, 0; LDS_BYTE_WRITE 3, 0x181; LDS_SHORT_WRITE 0, 0x12233; LDS_READ_RET 0; MOV T1.X, OQAP; "
          "LDS_SHORT_READ_RET 2; MOV T1.Y, OQAP;" STORE,
     {0x81002233, 0xffff8100, 0xffffffff, 0xffffffff}},
    {NEW,
     4,
     "LDS_WRITE 0, 0; PRED_SETGT_INT _, T0.X, 1 UPDATE_PRED; LDS_ADD 0, T0.X PRED_SEL=ONE; LDS_READ_RET 0; MOV T1.X, "
     "OQAP;" OWN_WORD "MEM_RAT STORE_RAW T1.X, T9.X",
     {5, 5, 5, 5}},
    /* Each lane has a queue of its own, whatever the predicates. */
    {NEW, 4, QUEUE_CASE("LDS_READ_RET 0 PRED_SEL=ONE; MOV T1.X, OQAP;"), {0, 0, 5, 5}},
    {NEW, 4, QUEUE_CASE("LDS_READ_RET 0 PRED_SEL=ONE; LDS_READ_RET 4 PRED_SEL=ZERO; MOV T1.X, OQAP;"), {6, 6, 5, 5}},
    {NEW,
     4,
     QUEUE_CASE("LDS_READ_RET 0 PRED_SEL=ONE; LDS_READ_RET 4; MOV T1.X, OQAP; MULADD_UINT24 T1.X, T1.X, 10, OQAP;"),
     {60, 60, 56, 56}},
    {NEW, 4, QUEUE_CASE("LDS_READ_RET 0; LDS_READ_RET 4; MOV T2.X, OQAP PRED_SEL=ZERO; MOV T1.X, OQAP;"), {6, 6, 5, 5}},
    {NEW,
     4,
     QUEUE_CASE("LDS_READ2_RET 0, 4 PRED_SEL=ONE; PRED_SETNE_INT _, T0.X, 3 UPDATE_PRED; MOV T1.X, 1;"
                "ADD_INT T1.X, OQAP, OQBP PRED_SEL=ONE;"),
     {0, 0, 11, 1}},
    /* Three wavefronts have no lane that passes, and must skip no more than what is predicated on it. */
    {NEW,
     200,
     "MOV T1.X, 1; LDS_WRITE 0, 0; GROUP_BARRIER; PRED_SETGT_INT _, 3, T0.X UPDATE_PRED; LDS_ADD 0, 5 PRED_SEL=ONE;"
     "ADD_INT T1.X, T1.X, 100 PRED_SEL=ONE; ADD_INT T1.X, T1.X, 2 PRED_SEL=ZERO; LDS_ADD 0, 1 PRED_SEL=ONE;"
     "ADD_INT T1.X, T1.X, 4; GROUP_BARRIER; LDS_READ_RET 0; ADD_INT T1.X, T1.X, OQAP; MEM_RAT ADD T1.X, T9.X",
     {W0 + 200 * (1 + 4 + 3 * 6) + 3 * 100 + 197 * 2, W1, W2, W3}},
    /* Each work-item gets a ticket of its own, so the tickets add up to 0 + 1 + ... + 199. */
    {NEW,
     200,
     "LDS_WRITE 0, 0; GROUP_BARRIER; LDS_ADD_RET 0, 1; MOV T1.X, OQAP; MEM_RAT ADD T1.X, T9.X",
     {W0 + 199 * 100, W1, W2, W3}},

    /* Barriers: the first wavefront reads what the last, partial one wrote, and keeps its predicate meanwhile. */
    {NEW,
     200,
     "LSHL T2.X, T0.X, 2; LDS_WRITE T2.X, T0.X; SUB_INT T2.X, 796, T2.X; MOV T1.X, 9; PRED_SETNE_INT _, T0.X, 1 "
     "UPDATE_PRED; GROUP_BARRIER;"
     "LDS_READ_RET T2.X; MOV T3.X, OQAP; MOV T1.X, T3.X PRED_SEL=ONE;" OWN_WORD
     "PRED_SETGT_INT _, 4, T0.X UPDATE_EXEC; MEM_RAT STORE_RAW T1.X, T9.X",
     {199, 9, 197, 196}},
    {NEW,
     130,
     "MOV T1.X, 0 || MOV T1.Y, 0; LDS_WRITE 0, 0; LOOP_START_DX10 3f; 1: GROUP_BARRIER; LDS_ADD 0, 1; GROUP_BARRIER; "
     "LDS_READ_RET 0;"
     "ADD_INT T1.X, T1.X, OQAP || ADD_INT T1.Y, T1.Y, 1; ALU_PUSH_BEFORE; PRED_SETE_INT _, T1.Y, 3 UPDATE_EXEC; "
     "LOOP_BREAK 2f; POP; 2: LOOP_END 1b; 3:" ONLY(129) "MEM_RAT STORE_RAW T1.XY, T9.X",
     {130 + 260 + 390, 3, W2, W3}},
};

Test(r600_memory, each_kernel_leaves_its_words)
{
    for (const Case *c = cases; c < cases + COUNT_OF(cases); c++) {
        EACH_CHIP (chip, c->generations) {
            uint32_t words[8];

            for (size_t i = 0; i < COUNT_OF(words); i++)
                words[i] = W0 + i * 0x04040404;
            if (run_kernel(chip, c->text, c->items, words, COUNT_OF(words), NULL) == GPU_DONE)
                cr_expect_arr_eq(words, c->words, sizeof c->words, "%s: %#x, %#x, %#x, %#x from: %s", chip->name,
                                 words[0], words[1], words[2], words[3], c->text);
        }
    }
}

void cover_memory(Coverage *coverage)
{
    for (R600LdsOp op = 0; op < R600_LDS_OP_COUNT; op++)
        coverage->lds[op] |= has_lds_case(op);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cover(coverage, cases[i].generations, cases[i].text);
}
