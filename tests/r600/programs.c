/* The rules of groups and of control flow, as short vertex shaders. There are 150 vertices, so the last wavefront is
 * partial. Each starts with its number modulo 4 in T0.X, zeros in T1, and floats in T2 = (1, 2, 3, 4) and T3 = (-8,
 * 0.5, 16, -0.25). Constant n of buffer b is the integers 1000b + 10n + (0, 1, 2, 3). The result is T1. */
#include "tests/r600/chip.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    unsigned generations;
    const char *text;
    bool by_vertex; /* the values are T1.X for T0.X from 0 to 3, and not T1.XYZW for all */
    GpuVector values;
} Case;

#define INTS(...)            \
    false,                   \
    {                        \
        .u = { __VA_ARGS__ } \
    }
#define FLOATS(...)          \
    false,                   \
    {                        \
        .f = { __VA_ARGS__ } \
    }
#define EACH(...)            \
    true,                    \
    {                        \
        .u = { __VA_ARGS__ } \
    }

#define END "EXPORT_DONE PARAM[0], T1; CF_END;"
#define ADD(n) "ADD_INT T1.X, T1.X, " #n ";"
#define ONLY(comparison, n) "PRED_SET" #comparison "_INT _, T0.X, " #n " UPDATE_EXEC UPDATE_PRED;"
#define IF(comparison, n) "ALU_PUSH_BEFORE;" ONLY(comparison, n)
#define COUNT_UP "ADD_INT T1.Y, T1.Y, 1;"
#define IF_ABOVE(counter, limit) "ALU_PUSH_BEFORE; PRED_SETGT_INT _, " counter ", " limit " UPDATE_EXEC;"
#define BREAK_IF_ABOVE(counter, limit, end) IF_ABOVE(counter, limit) "JUMP 9f POP=1; LOOP_BREAK " end "; POP; 9:"
#define FOUR(op, a, b)                                                                                            \
    op " T1.X, " a ".X, " b ".X ||" op " T1.Y, " a ".Y, " b ".Y ||" op " _.Z, " a ".Z, " b ".Z ||" op " T1.W, " a \
       ".W, " b ".W"
#define CUBE(x, y, z)                                                                                             \
    "MOV T4.X, " #x " || MOV T4.Y, " #y " || MOV T4.Z, " #z "; CUBE T1.X, T4.Z, T4.Y || CUBE T1.Y, T4.Z, T4.X ||" \
    "CUBE T1.Z, T4.X, T4.Z || CUBE T1.W, T4.Y, T4.Z"
#define ARRAY "MOV T4.X, 40; MOV T5.X, 50; MOV T6.X, 60; MOV T7.X, 70;"

static const Case cases[] = {
    /* Groups */
    {ALL, "MOV T2.X, T2.Y || MOV T2.Y, T2.X; MOV T1.X, T2.X || MOV T1.Y, T2.Y", FLOATS(2, 1, 0, 0)},
    {VLIW5, "MOV T2.X, T3.X || MOV T1.X, T2.X; MOV T1.Y, T2.X", FLOATS(1, -8, 0, 0)},
    {ALL, "ADD _.X, T2.X, T2.Y || MUL _.W, T2.Z, T2.W; MOV T1.X, PV.W || MOV T1.Y, PV.X; ADD T1.Z, PV.X, PV.Y",
     FLOATS(12, 3, 15, 0)},
    {VLIW5, "MOV T4.Y, T2.Y || MOV T5.Y, T2.Z; MOV T1.X, PV.Y || MOV T1.Y, PS", FLOATS(2, 3, 0, 0)},
    {VLIW5, "MOV _.Z, T2.X || RECIP_IEEE _.Z, T2.W; MOV T1.X, PS || MOV T1.Y, PV.Z", FLOATS(0.25f, 1, 0, 0)},
    {R6, "LSHL _.X, 3, 2; MOV T1.X, PS", INTS(12, 0, 0, 0)},
    {R7 | NEW, "LSHL _.X, 3, 2; MOV T1.X, PV.X", INTS(12, 0, 0, 0)},
    {ALL, "x NOP; MOV T1.X (MASKED), 5 || MOV T1.Y, 6", INTS(0, 6, 0, 0)},
    {ALL, "MOV T1.X, 5 || ADD_INT T1.Y, 6, 7 || SUB_INT T1.W, 8, 5; MOV T1.Z, literal.y || LITERALS 1, 9",
     INTS(5, 13, 9, 3)},
    {ALL, "MOV T1.X, 1 || MOV T1.Y, -1 || MOV T1.Z, 0.5 || MOV T1.W, 1.0", INTS(1, 0xffffffff, 0x3f000000, 0x3f800000)},

    /* Modifiers */
    {ALL, "MOV T1.X, |T3.X| || MOV T1.Y, -T3.Y || MOV T1.Z, -|T3.W| || ADD T1.W, -|T2.X|, |T3.X|",
     FLOATS(8, -0.5f, -0.25f, 7)},
    {ALL, "MOV T1.X, NEG(0.0) || MOV T1.Y, |0xff800000| || MULADD T1.Z, -T2.Y, T2.Z, -T2.X",
     FLOATS(-0.0f, INFINITY, -7, 0)},
    {ALL, "ADD T1.X, T2.X, T2.Y OMOD=M2 || ADD T1.Y, T2.X, T2.Y OMOD=M4 || ADD T1.Z, T2.X, T2.Y OMOD=D2",
     FLOATS(6, 12, 1.5f, 0)},
    {ALL, "MOV T1.X, T3.X CLAMP || MOV T1.Y, T3.Y CLAMP || MULADD T1.Z, T2.Y, T2.Y, 0 CLAMP || MOV T1.W, nan CLAMP",
     FLOATS(0, 0.5f, 1, 0)},
    {ALL, "MUL _.X, 1.5, 1.0 OMOD=D2 CLAMP || MUL _.Y, 0.75, 1.0 OMOD=M2 CLAMP; MOV T1.X, PV.X || MOV T1.Y, PV.Y",
     FLOATS(0.75f, 1, 0, 0)},

    /* Constants */
    {ALL, "ALU KC0[CB0:0-15] KC1[CB2:48-79]; MOV T1.X, KC0[15].W || MOV T1.Y, KC1[31].Y; MOV T1.Z, KC1[0].Z",
     INTS(153, 2791, 2482, 0)},
    {ALL, "ALU KC0[CB1:16-31]; MOV T1.X, KC0[1].X; ALU KC0[CB2:0-31]; MOV T1.Y, KC0[1].X", INTS(1170, 2010, 0, 0)},
    {NEW,
     "ALU_EXT KC2[CB1:16-31] KC3[CB2:32-63]; ALU KC0[CB0:0-15]; MOV T1.X, KC2[1].Y || MOV T1.Y, KC3[20].Z; MOV T1.Z, "
     "KC0[1].W",
     INTS(1171, 2522, 13, 0)},
    {OLD, "MOV T1.X, C0.Y || MOV T1.Y, C77.W", INTS(1, 773, 0, 0)},

    /* Relative addresses */
    {ALL, ARRAY "MOVA_INT _, T0.X; MOV T1.X, T[4+AR].X", EACH(40, 50, 60, 70)},
    {ALL, ARRAY "SUB_INT _.X, 0, T0.X; MOVA_INT _, PV.X; ADD_INT T1.X, T4.X, T[7+AR].X", EACH(110, 100, 90, 80)},
    {ALL, ARRAY "MOVA_INT _, T0.X; MOV T[4+AR].X, 1; x NOP; ADD_INT T1.X, T5.X, T7.X", EACH(120, 71, 120, 51)},
    {ALL, ARRAY "MOVA_INT _, 1; MOVA_INT _.X, T0.X || MOV T1.Y, T[4+AR].X; ADD_INT T1.X, T1.Y, T[4+AR].X",
     EACH(90, 100, 110, 120)},
    {ALL, ARRAY "MOVA_INT _, T0.X; MOV T[4+AR].X, 1 || MOV T1.Y, T[4+AR].X; MOV T1.X, T1.Y", EACH(40, 50, 60, 70)},
    {OLD, ARRAY "MOVA _, 1.6; MOV T1.X, T[4+AR].X; MOVA _, -0.6; MOV T1.Y, T[6+AR].X; MOVA _, 1.4; MOV T1.Z, T[4+AR].X",
     INTS(60, 50, 50, 0)},
    {OLD, ARRAY "MOVA_FLOOR _, 1.9; MOV T1.X, T[4+AR].X; MOVA_FLOOR _, -0.1; MOV T1.Y, T[5+AR].X", INTS(50, 40, 0, 0)},
    {OLD, "MOVA_INT _, T0.X; MOV T1.X, C[5+AR].Y", EACH(51, 61, 71, 81)},

    /* Operations of several slots */
    {ALL, FOUR("DOT4", "T2", "T3"), FLOATS(40, 40, 0, 40)},
    {ALL, "MOV T2.Y, 0 || MOV T3.Z, 1.0; MOV T3.Y, inf;" FOUR("DOT4", "T2", "T3") "; MOV T1.Z, PV.X",
     FLOATS(-6, -6, -6, -6)},
    {ALL, FOUR("DOT4_IEEE", "T2", "-T3"), FLOATS(-40, -40, 0, -40)},
    {ALL,
     "MOV T2.Y, 0; MOV T3.Y, inf;" FOUR("DOT4_IEEE", "T2",
                                        "T3") "; SETNE T1.X, T1.X, T1.X || MOV T1.Y, 0 || MOV T1.W, 0",
     FLOATS(1, 0, 0, 0)},
    {ALL, "MAX4 T1.X, T3.X || MAX4 T1.Y, T3.Y || MAX4 _.Z, T3.Z || MAX4 _.W, T3.W", FLOATS(16, 16, 0, 0)},
    {ALL, "MAX4 T1.X, -T2.Y || MAX4 _.Y, -T2.Z || MAX4 _.Z, -T2.W || MAX4 T1.W, -T2.X", FLOATS(-1, 0, 0, -1)},
    {ALL, CUBE(4.0, 2.0, 3.0), FLOATS(-2, -3, 8, 0)},
    {ALL, CUBE(-4.0, 2.0, 3.0), FLOATS(-2, 3, -8, 1)},
    {ALL, CUBE(2.0, 4.0, 3.0), FLOATS(3, 2, 8, 2)},
    {ALL, CUBE(2.0, -4.0, 3.0), FLOATS(-3, 2, -8, 3)},
    {ALL, CUBE(2.0, 3.0, 4.0), FLOATS(-3, 2, 8, 4)},
    {ALL, CUBE(2.0, 3.0, -4.0), FLOATS(-3, -2, -8, 5)},
    {ALL, CUBE(4.0, 4.0, 4.0), FLOATS(-4, 4, 8, 4)},
    {CM, "SQRT_IEEE _.X, T2.W || SQRT_IEEE T1.Y, T2.W || SQRT_IEEE _.Z, T2.W || MOV T1.W, T2.Z; MOV T1.X, PV.Z",
     FLOATS(2, 2, 0, 3)},
    {CM, "MULLO_INT _.X, 6, 7 || MULLO_INT _.Y, 6, 7 || MULLO_INT _.Z, 6, 7 || MULLO_INT T1.W, 6, 7",
     INTS(0, 0, 0, 42)},

    /* Predicates */
    {ALL,
     "PRED_SETGT_INT _, T0.X, 1 UPDATE_PRED; MOV T1.X, 5 PRED_SEL=ONE; ADD_INT T1.X, T1.X, 7 PRED_SEL=ZERO;" ADD(10),
     EACH(17, 17, 15, 15)},
    {ALL, "PRED_SETGT_INT _, T0.X, 1 UPDATE_PRED; PRED_SETE_INT _, T0.X, 0; MOV T1.X, 5 PRED_SEL=ONE",
     EACH(0, 0, 5, 5)},
    {ALL, "PRED_SETGT_INT _, T0.X, 1 UPDATE_PRED; MOV T1.X, 5 PRED_SEL=ONE || PRED_SETE_INT _.Y, T0.X, 0 UPDATE_PRED",
     EACH(0, 0, 5, 5)},
    {ALL,
     "PRED_SETGT_INT _, T0.X, 0 UPDATE_PRED; PRED_SETGT_INT _, 3, T0.X UPDATE_PRED PRED_SEL=ONE; MOV T1.X, 5 "
     "PRED_SEL=ONE",
     EACH(0, 5, 5, 0)},

    /* The mask and its stack */
    {ALL, IF(GT, 1) ADD(1) "ALU;" ADD(10) "POP;" ADD(100), EACH(101, 101, 111, 111)},
    {ALL, "PUSH;" ONLY(E, 2) "ALU_POP_AFTER;" ADD(1) "ALU;" ADD(10), EACH(10, 10, 11, 10)},
    {ALL, IF(GT, 0) IF(GT, 2) "ALU_POP2_AFTER;" ADD(1) "ALU;" ADD(10), EACH(10, 10, 10, 11)},
    {ALL, IF(GT, 0) IF(GT, 2) "ALU;" ADD(1) "POP;" ADD(10) "POP;" ADD(100), EACH(100, 110, 110, 111)},
    {ALL, IF(GT, 0) IF(GT, 1) IF(GT, 2) "POP POP=2;" ADD(1) "POP", EACH(0, 1, 1, 1)},
    {ALL, IF(GT, 0) IF(NE, 2) "JUMP 1f;" ADD(1) "1: ELSE 2f POP=1;" ADD(10) "POP; 2:" ADD(100) "POP",
     EACH(0, 101, 110, 101)},
    {ALL, IF(GT, 9) "JUMP 1f;" ADD(1) "1: ELSE 2f POP=1;" ADD(10) "POP; 2:" ADD(100), EACH(110, 110, 110, 110)},
    {ALL, IF(GT, -1) "JUMP 1f;" ADD(1) "1: ELSE 2f POP=1; POP;" ADD(10) "2:" ADD(100), EACH(101, 101, 101, 101)},
    {ALL, IF(GT, 9) "JUMP 1f POP=1; POP;" ADD(1) "1:" ADD(10), EACH(10, 10, 10, 10)},
    {ALL, IF(GT, 2) "JUMP 1f POP=1; POP;" ADD(1) "1:" ADD(10), EACH(11, 11, 11, 11)},
    {ALL, IF(GT, 1) "ALU_ELSE_AFTER;" ADD(1) "ALU_POP_AFTER;" ADD(10), EACH(10, 10, 1, 1)},

    /* Loops */
    {ALL, "LOOP_START_DX10 3f; 1:" COUNT_UP BREAK_IF_ABOVE("T1.Y", "T0.X", "2f") ADD(10) "2: LOOP_END 1b; 3:" ADD(1),
     EACH(1, 11, 21, 31)},
    {ALL,
     IF(NE, 2) "LOOP_START_DX10 3f; 1:" COUNT_UP BREAK_IF_ABOVE("T1.Y", "T0.X", "2f")
         ADD(10) "2: LOOP_END 1b; 3:" ADD(1) "POP",
     EACH(1, 11, 0, 31)},
    {ALL, IF(GT, 9) "LOOP_START_DX10 3f; 1:" ADD(10) "LOOP_END 1b; 3: POP;" ADD(1), EACH(1, 1, 1, 1)},
    {ALL,
     "LOOP_START_DX10 3f; 1:" COUNT_UP BREAK_IF_ABOVE(
         "T1.Y", "T0.X", "2f") "MOV T1.Z, 0; LOOP_START_DX10 6f; 4: ADD_INT T1.Z, T1.Z, 1;" BREAK_IF_ABOVE("T1.Z",
                                                                                                           "T1.Y", "5f")
         ADD(1) "5: LOOP_END 4b; 6:" ADD(100) "2: LOOP_END 1b; 3:",
     EACH(0, 101, 203, 306)},
    {ALL,
     "LOOP_START_DX10 3f; 1:" COUNT_UP BREAK_IF_ABOVE("T1.Y", "3", "2f") ADD(1)
         IF(GE, T1.Y) "LOOP_CONTINUE 2f; POP;" ADD(10) "2: LOOP_END 1b; 3:",
     EACH(33, 23, 13, 3)},
    {VLIW5, "LOOP_START_DX10 3f; 1: ALU_BREAK;" COUNT_UP ONLY(GE, T1.Y) "ALU;" ADD(10) "LOOP_END 1b; 3:" ADD(1),
     EACH(1, 11, 21, 31)},
    {VLIW5,
     "LOOP_START_DX10 3f; 1:" COUNT_UP BREAK_IF_ABOVE("T1.Y", "3", "2f") "ALU_CONTINUE;" ADD(1)
         ONLY(GE, T1.Y) "ALU;" ADD(10) "2: LOOP_END 1b; 3:",
     EACH(3, 13, 23, 33)},

    /* Calls, and instructions that leave no trace */
    {ALL, "CALL 1f;" ADD(1) "CALL 1f;" END "1: ADD_INT T1.X, T1.X, T1.X;" ADD(10) "RETURN", EACH(32, 32, 32, 32)},
    {ALL, IF(GT, 1) "CALL 1f; POP;" END "1: CALL 2f;" ADD(1) "RETURN; 2:" IF(E, 3) "ALU_POP_AFTER;" ADD(10) "RETURN",
     EACH(0, 0, 1, 11)},
    {ALL, "CALL_FS; NOP; MOV T1.X, T2.Z", FLOATS(3, 0, 0, 0)},
    {R7 | NEW, ADD(1) "WAIT_ACK;" ADD(1), INTS(2, 0, 0, 0)},
    {VLIW5, ADD(1) "EXPORT_DONE PARAM[0], T1 EOP;" ADD(1) END, INTS(1, 0, 0, 0)},

    /* Exports */
    {ALL, "EXPORT PARAM[0], T2.W01Y", FLOATS(4, 0, 1, 2)},
    {ALL, "EXPORT PARAM[0], T2; EXPORT_DONE PARAM[0], T3._X_Z", FLOATS(1, -8, 3, 16)},
    {ALL, "MOV T1.X, 5; EXPORT PARAM[0], T1;" IF(E, 1) "EXPORT PARAM[0], T0.X; POP", EACH(5, 1, 5, 5)},
};

enum { VERTEX_COUNT = 150, CONSTANT_COUNT = 80, BUFFER_COUNT = 3 };

static GpuVertices vertices_for_cases(void)
{
    static GpuVector attributes[3][VERTEX_COUNT], constants[BUFFER_COUNT][CONSTANT_COUNT];
    GpuVertices vertices = {
        .count = VERTEX_COUNT, .attributes = {attributes[0], attributes[1], attributes[2]}, .attribute_count = 3};

    for (size_t i = 0; i < VERTEX_COUNT; i++) {
        attributes[1][i] = (GpuVector){.f = {1, 2, 3, 4}};
        attributes[2][i] = (GpuVector){.f = {-8, 0.5f, 16, -0.25f}};
    }
    for (size_t buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        for (size_t i = 0; i < CONSTANT_COUNT * 4; i++)
            constants[buffer][i / 4].u[i % 4] = 1000 * buffer + 10 * (i / 4) + i % 4;
        vertices.shading.constants[buffer].values = constants[buffer];
        vertices.shading.constants[buffer].count = CONSTANT_COUNT;
    }
    return vertices;
}

static void check_case(const Chip *chip, const Case *c)
{
    GpuVertices vertices = vertices_for_cases();
    char text[TEXT_SIZE];

    snprintf(text, sizeof text, "AND_INT T0.X, T0.X, 3; %s; %s", c->text, strstr(c->text, "EXPORT") ? "" : END);
    for (size_t i = run_vertices(chip, text, &vertices, NULL) == GPU_DONE ? 0 : VERTEX_COUNT; i < VERTEX_COUNT; i++) {
        const uint32_t *got = vertices.outputs[GPU_POSITIONS][i].u;

        if (c->by_vertex ? got[0] != c->values.u[i % 4] : memcmp(got, c->values.u, sizeof c->values) != 0) {
            cr_expect_fail("%s: vertex %zu gets %#x, %#x, %#x, %#x from: %s", chip->name, i, got[0], got[1], got[2],
                           got[3], c->text);
            break;
        }
    }
    free_outputs(&vertices);
}

Test(r600_programs, each_gives_its_values)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EACH_CHIP (chip, cases[i].generations)
            check_case(chip, &cases[i]);
}

Test(r600_programs, a_burst_exports_one_register_after_another)
{
    EACH_CHIP (chip, ALL) {
        GpuVertices vertices = vertices_for_cases();

        cr_assert_eq(
            run_vertices(chip, "EXPORT_DONE POS[60], T3; EXPORT_DONE PARAM[5], T2.WZYX BURST=2", &vertices, NULL),
            GPU_DONE);
        cr_expect(vertices.outputs[0][149].f[0] == -8 && vertices.outputs[GPU_POSITIONS + 5][0].f[1] == 3 &&
                      vertices.outputs[GPU_POSITIONS + 6][149].f[1] == 16 && !vertices.outputs[GPU_POSITIONS + 7],
                  "%s", chip->name);
        free_outputs(&vertices);
    }
}

void cover_programs(Coverage *coverage)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cover(coverage, cases[i].generations, cases[i].text);
}
