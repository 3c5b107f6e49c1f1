/* Text as people write it, against words put together from the formats' bit positions. */
#include "tests/decode/r600_text.h"
#include "tests/differential/random.h"

#include <stdio.h>

enum { R6 = R600_GEN_R600, R7 = R600_GEN_R700, EG = R600_GEN_EVERGREEN, CM = R600_GEN_CAYMAN };
#define LAST (1u << 31)
#define BARRIER (1u << 31)
#define WRITE (1 << 4)

Test(r600_assemble, each_format_has_its_fields_in_place)
{
    static const struct {
        int generation;
        const char *text;
        uint32_t words[4];
    } cases[] = {
        {R6,
         "JUMP @0x12345678 POP=3 CONST=9 COND=BOOL CALL_COUNT=33 VPM WQM EOP",
         {0x12345678, 3 | 9 << 3 | 2 << 8 | 33 << 13 | 1 << 21 | 1 << 22 | 0xa << 23 | 1 << 30 | BARRIER}},
        {R7, "TEX @6 COUNT=10", {6, 1 << 10 | 1 << 19 | 1 << 23 | BARRIER}},
        {EG, "VTX @6 COUNT=64 JUMPTABLE_SEL=5 VPM BARRIER=0", {6 | 5 << 24, 63 << 10 | 1 << 20 | 2 << 22}},
        {EG, "CF_END", {0, 1 << 21 | BARRIER}},
        {CM, "CF_END", {0, 0x20 << 22 | BARRIER}},
        {R7,
         "ALU_POP2_AFTER @5 COUNT=128 KC0[CB3:16-31] KC1[CB9:64-95+AL] ALT_CONST",
         {5 | 3 << 22 | 9 << 26 | 1 << 30, 3 | 1 << 2 | 4 << 10 | 127 << 18 | 1 << 25 | 0xb << 26 | BARRIER}},
        {CM, "ALU_EXT KC3[CB2:32-63] BANK_INDEX1=2", {2 << 6 | 2 << 26, 2 | 2 << 10 | 0xc << 26 | BARRIER}},
        {R6,
         "EXPORT POS[61], T[7+AL].W01_ BURST=3",
         {61 | 1 << 13 | 7 << 15 | 1 << 22 | 3u << 30, 3 | 4 << 3 | 5 << 6 | 7 << 9 | 2 << 17 | 0x27 << 23 | BARRIER}},
        {EG,
         "MEM_SCRATCH T5.YW TYPE=WRITE_IND INDEX_GPR=6 BASE=100 SIZE=9 ELEM_SIZE=3 BURST=2 MARK",
         {100 | 1 << 13 | 5 << 15 | 6 << 23 | 3u << 30, 9 | 10 << 12 | 1 << 16 | 0x50 << 22 | 1 << 30 | BARRIER}},
        {CM,
         "MEM_RAT MAX_UINT_RTN T3.X, T4.X RAT=2 RAT_INDEX=1",
         {2 | 45 << 4 | 1 << 11 | 1 << 13 | 3 << 15 | 4 << 23, 1 << 12 | 0x56 << 22 | BARRIER}},
        {R6,
         "MUL T9.Z, -|T1.Y|, C17.W OMOD=D2 CLAMP FOG_MERGE",
         {1 | 1 << 10 | 1 << 12 | 273 << 13 | 3 << 23 | LAST,
          1 | WRITE | 1 << 5 | 3 << 6 | 1 << 8 | 9 << 21 | 2 << 29 | 1u << 31}},
        {R7,
         "PRED_SETGT _.Y, PV.Z, PS UPDATE_EXEC UPDATE_PRED PRED_SEL=ZERO OMOD=M2 BS=VEC_201",
         {254 | 2 << 10 | 255 << 13 | 2 << 29 | LAST, 1 << 2 | 1 << 3 | 1 << 5 | 0x21 << 7 | 4 << 18 | 1 << 29}},
        {EG,
         "mov t[2+al].x, kc1[3+al].y",
         {163 | 1 << 9 | 1 << 10 | 4 << 26 | LAST, WRITE | 0x19 << 7 | 2 << 21 | 1 << 28}},
        {EG,
         "CNDE_INT T1.W, 0, -1, -KC2[1].Y",
         {248 | 251 << 13 | LAST, 257 | 1 << 10 | 1 << 12 | 0x1c << 13 | 1 << 21 | 3 << 29}},
        {CM, "MULADD T0.X, 2.5, NEG(0.5), 2.5", {253 | 252 << 13 | 1 << 25 | LAST, 253 | 0x14 << 13, 0x40200000, 0}},
        {R7, "ADD T0.X, -1.0, 0x1", {253 | 253 << 13 | 1 << 23 | LAST, WRITE, 0xbf800000, 1}},
        {R7,
         "n = 5; ADD_INT T0.X, (n * 2), 1e1",
         {253 | 253 << 13 | 1 << 23 | LAST, WRITE | 0x34 << 7, 10, 0x41200000}},
        {EG, "MOV T0.X, literal.y || LITERALS 7, -8", {253 | 1 << 10 | LAST, WRITE | 0x19 << 7, 7, -8}},
        {EG,
         "y LDS_WRITE2 T1.X, T2.Y, OQAP OFFSET=0x2a",
         {1 | 2 << 13 | 1 << 23 | 1 << 25 | LAST, 221 | 1 << 12 | 0x11 << 13 | 0xf << 21 | 1 << 29 | 1u << 31}},
        {EG, "LDS_READ_RET T1.X OFFSET=0x15", {1 | 1 << 12 | LAST, 0x11 << 13 | 0x32 << 21 | 1 << 27 | 1 << 28}},
        {EG,
         "VFETCH T1.ZY1, T2.W BUFFER=9 OFFSET=300 FORMAT=26 NUM_FORMAT=SCALED SIGNED ENDIAN=8IN32 MEGA_COUNT=7",
         {9 << 8 | 2 << 16 | 3 << 24 | 7 << 26, 1 | 2 << 9 | 1 << 12 | 5 << 15 | 7 << 18 | 26 << 22 | 2 << 28 | 1 << 30,
          300 | 2 << 16}},
        {R6,
         "TEX_SAMPLE_L T1, T2.YX0W RID=3 SID=17 CT=NUUN LOD_BIAS=-2 OFFSET_X=-1 OFFSET_Z=4",
         {0x11 | 3 << 8 | 2 << 16, 1 | 1 << 12 | 2 << 15 | 3 << 18 | 126 << 21 | 9u << 28,
          31 | 4 << 10 | 17 << 15 | 1 << 20 | 4 << 26 | 3 << 29}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        uint32_t words[4] = {0};

        snprintf(text, sizeof text, ".program; %s", cases[i].text);

        TcAssembly assembly = assembled(cases[i].generation, text);
        cr_assert_leq(assembly.size, sizeof words);
        for (size_t at = 0; at < assembly.size; at++)
            words[at / 4] |= (uint32_t)assembly.bytes[at] << at % 4 * 8;
        cr_expect_arr_eq(words, cases[i].words, sizeof words, "%s gives %08x %08x %08x", text, words[0], words[1],
                         words[2]);
        asm_free(&assembly);
    }
}

static void expect_same(R600Generation generation, const char *short_text, const char *full_text)
{
    TcAssembly a = assembled(generation, short_text), b = assembled(generation, full_text);

    cr_expect(a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0, "%s", short_text);
    asm_free(&a);
    asm_free(&b);
}

Test(r600_assemble, works_out_clauses_and_the_end)
{
    EACH_GENERATION (generation) {
        expect_same(generation, "ADD T0.X, T1.X, T2.X", ".program; ALU @2 COUNT=1; CF_END; ADD T0.X, T1.X, T2.X");
        expect_same(generation, "MOV T0.X, KC1[2].Y\r\n\r\n  || MOV T0.Y, 7 # two\r\nTEX_SAMPLE T1, T0",
                    "ALU @4 COUNT=3 KC1[CB1:0-31]; TEX @8 COUNT=1; CF_END; .word 0, 0;"
                    "MOV T0.X, KC1[2].Y || MOV T0.Y, 7; .word 0, 0; TEX_SAMPLE T1, T0");
        expect_same(generation, "ALU_PUSH_BEFORE; x NOP; JUMP out POP=1; 1: x NOP; POP; out: JUMP 1b",
                    "ALU_PUSH_BEFORE a; JUMP @4 POP=1; ALU b; POP @4 POP=1; JUMP @2; CF_END; a: x NOP; b: x NOP");
        expect_same(generation, ".word 1, 2; .program; ALU a; CF_END; a: MOV T0.X, 9; .word 5",
                    ".program; .word 1, 2; ALU @2 COUNT=2; CF_END; MOV T0.X, 9; .word 5");
    }
}

Test(r600_assemble, chooses_swizzles_that_fit_unless_they_are_given)
{
    expect_same(R600_GEN_EVERGREEN, "MOV T0.X, T1.X || MOV T0.Y, T2.X",
                "MOV T0.X, T1.X BS=0 || MOV T0.Y, T2.X BS=VEC_120");
    expect_same(R600_GEN_EVERGREEN, "MOV T0.X, T1.X || MOV T0.Y, T2.X BS=0",
                "MOV T0.X, T1.X BS=2 || MOV T0.Y, T2.X BS=0");
}

Test(r600_assemble, splits_a_clause_that_it_has_started_itself)
{
    char text[130 * 8] = "", *end = text;

    for (int i = 0; i < 130; i++)
        end = stpcpy(end, "x NOP;");

    TcAssembly assembly = assembled(R600_GEN_CAYMAN, text);
    R600Cf first = r600_decode_cf(assembly.bytes, R600_GEN_CAYMAN),
           second = r600_decode_cf(assembly.bytes + 8, R600_GEN_CAYMAN);
    cr_expect(first.address == 3 && first.count == 128 && second.address == 131 && second.count == 2);
    asm_free(&assembly);
}

Test(r600_assemble, a_mistake_gets_one_error_at_its_place)
{
    static const struct {
        int generation;
        const char *text, *place, *message;
    } cases[] = {
        {EG, "MULADD_IEE T0.X, 1, 1, 1", "MULADD", "did you mean 'MULADD_IEEE'"},
        {R7, "FMA T0.X, 1, 1, 1", "FMA", "r700 has no FMA; it is on evergreen, cayman"},
        {EG, "MOV T128.X, 1", "128", "the range is 0 to 127"},
        {EG, "MOV T0.X, KC0[32].X", "32", "the range is 0 to 31"},
        {EG, "MOV T0.X, 0x100000000", "0x1", "the range is -2147483648 to 4294967295"},
        {EG, "MOV T0.X, C1.X", "C1", "evergreen has no C"},
        {EG, "MOV T0.X, T1.Q", ".Q", "a channel"},
        {EG, "MOV PV.X, 1", "PV", "a register from T0 to T127"},
        {EG, "ADD T0.X, T1.X || x NOP", "||", "ADD takes a destination and 2 sources"},
        {EG, "MOV T0.X, T1.X, T2.X", "T2", "all its operands"},
        {EG, "MOV T0.X, 1 CLMP", "CLMP", "did you mean 'CLAMP'"},
        {EG, "MOV T0.X, 1 OMOD=M3", "M3", "OFF, M2, M4, D2 or a number"},
        {EG, "MOV T0.X, -(4)", "-(", "NEG()"},
        {EG, "MOV T[0+AL].X, T[1+AR].X", "T[1", "one index"},
        {EG, "CNDE T0.X, |T1.X|, 1, 1", "|T1", "absolute value"},
        {EG, "CNDE _, T1.X, 1, 1", "_", "always writes"},
        {EG, "LDS_WRITE -T0.X, 1", "-T0", "no modifiers"},
        {EG, "y MOV T0.X, 1", "y MOV", "slot x"},
        {CM, "MOV T0.X, 1 || MOV T1.X, 1", "MOV T1", "slot x, which is taken"},
        {EG, "CNDE T0.X, 2, 3, 4 || ADD T0.Y, 5, 6", "ADD", "a fifth literal"},
        {EG, "MOV T0.X, literal.x", "MOV", "LITERALS"},
        {EG, "MOV T0.X, literal.x || LITERALS 1, 2, 3", "3", "room for 2"},
        {EG, "|| MOV T0.X, 1", "||", "none comes before"},
        {CM, "NOP EOP", "EOP", "on cayman this instruction has no EOP"},
        {R6, "TEX @2 COUNT=9", "9", "the range is 1 to 8"},
        {EG, "JUMP 3", "3", "a label, or @"},
        {EG, "JUMP nowhere", "nowhere", "unknown label"},
        {EG, "ALU; CF_END", "ALU", "has no ALU instructions"},
        {EG, "TEX a; a: x NOP", "TEX", "no fetches start at this address"},
        {EG, "x NOP; ALU a; a: CF_END", "ALU", "every clause an address, or none"},
        {EG, "ALU KC0[CB0:0-32]; x NOP", "0-32", "has 32 constants"},
        {EG, "MEM_RAT STORE_RAW T0.YX, T1.X", "T0", "cannot swizzle"},
        {EG, "MEM_RAT STORE_DWORD T0.X, T1.X", "STORE", "it is on cayman"},
        {EG, "VTX_READ_32 T0.X, T1.XY", "T1", "one channel"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = cases[i].text;
        TcAssembly assembly;

        cr_assert_not(asm_assemble(arch_of(cases[i].generation), text, strlen(text), 0, &assembly), "%s", text);
        cr_expect(assembly.error_count == 1 && text + assembly.errors->offset == strstr(text, cases[i].place) &&
                      strstr(assembly.errors->message, cases[i].message),
                  "%s: %zu errors, column %u: %s", text, assembly.error_count, assembly.errors->column,
                  assembly.errors->message);
        asm_free(&assembly);
    }
}

Test(r600_assemble, any_text_gets_bytes_or_an_error)
{
    static const char *const pieces[] = {"ALU",
                                         "TEX",
                                         "JUMP",
                                         "POP",
                                         "CF_END",
                                         "ADD T0.X, 3, 4",
                                         "CNDE T1.Y,",
                                         "t SIN T0.X, PS",
                                         "LDS_READ_RET",
                                         "x",
                                         ";",
                                         ";",
                                         ";",
                                         "||",
                                         "|",
                                         ",",
                                         "T1.X",
                                         "T[",
                                         "KC0[",
                                         "CB0:0-31]",
                                         "literal.z",
                                         "LITERALS",
                                         "a:",
                                         "a",
                                         "@",
                                         "(",
                                         ")",
                                         "-",
                                         "1",
                                         "2.5",
                                         "COUNT=",
                                         "BS=",
                                         "=",
                                         ".program",
                                         ".byte 1",
                                         "MEM_RAT ADD",
                                         "EXPORT POS[",
                                         "VTX_READ_8 T0, T0.X",
                                         "_",
                                         "NEG(",
                                         "\n"};
    Random random = {1};
    char text[512];
    unsigned accepted = 0;

    for (int i = 0; i < 20000; i++) {
        char *end = text;
        TcAssembly assembly;

        for (int count = between(&random, 1, 10); count > 0; count--)
            end = stpcpy(stpcpy(end, PICK(&random, pieces)), one_in(&random, 4) ? ";" : one_in(&random, 4) ? "" : " ");
        if (asm_assemble(arch_of(i % R600_GEN_COUNT), text, end - text, 0x10000, &assembly))
            accepted++;
        else if (assembly.errors->offset > (size_t)(end - text) || !*assembly.errors->message)
            cr_assert_fail("%s", text);
        asm_free(&assembly);
    }
    cr_expect_gt(accepted, 100);
}
