/* R600 programs. T0 to T5 hold data, T6.X an address, and T7 counts a loop's turns. */
#include "cpu/r600/lift_alu.h"
#include "tests/fuzz/engines/programs.h"

enum { OLD = 3, NEW = 12 };

static R600AluOp random_op(Writer *writer, R600Generation generation)
{
    const R600Chip *chip = r600_chips;

    while (chip->generation != generation)
        chip++;
    for (;;) {
        R600AluOp op = below(&writer->random, R600_ALU_INTERP_XY);
        bool kills = op >= R600_ALU_KILLE && op <= R600_ALU_KILLGE_UINT;

        if (r600_alu_rows[op].unit[generation] && r600_alu_kind(op, chip) && op != R600_ALU_LDS && !kills &&
            r600_alu_rows[op].sources)
            return op;
    }
}

/* In as many slots as it needs. */
static void write_any_operation(Writer *writer)
{
    R600Generation generation = ((const Arch *)writer->context)->variant;
    const R600Row *row = &r600_alu_rows[random_op(writer, generation)];
    const unsigned slots = row->unit[generation] >= R600_UNIT_FOUR ? 4 : 1, gpr = below(&writer->random, 6);

    for (unsigned slot = 0; slot < slots; slot++) {
        writer_print(writer, "%s%s T%u.%c", slot ? " || " : "", row->name, gpr,
                     "XYZW"[slots > 1 ? slot : below(&writer->random, 4)]);
        for (unsigned i = 0; i < row->sources; i++)
            writer_expand(writer, slots > 1 ? ", {T<0..1>.<channel>|PV.<channel>|1.0}" : ", <source>");
    }
}

const Rule r600_rules[] = {
    {"program", "<statement*10>CF_END\n<function>\n<function>\n<function>\n<function>\n<next>: <clause>\nRETURN"},
    {"function", "<next>: <statement*3>RETURN"},
    {"statement", "<clause>|<clause>|<clause>|<if>|<if>|<loop>|<access>|<access>|CALL <later>"},
    {"clause", "ALU; <group>|ALU; <group>\n<group*7>|ALU; <compare> UPDATE_PRED\n<predicated*4>"},
    {"if", "ALU_PUSH_BEFORE; <compare> UPDATE_EXEC; ALU_POP_AFTER; <group>|"
           "ALU_PUSH_BEFORE; <compare> UPDATE_EXEC; JUMP @1 POP=1\n<statement*3>POP; @1:|"
           "ALU_PUSH_BEFORE; <compare> UPDATE_EXEC; JUMP @1\n<statement*2>@1: ELSE @2 POP=1\n<statement*2>POP; @2:"},
    {"loop", "ALU; <group>|"
             "ALU; {MOV T7.X, <1..20>|AND_INT T7.X, <gpr>, 7}; LOOP_START_DX10 @3\n@1: ALU; ADD_INT T7.X, T7.X, -1\n"
             "<statement*3>ALU_PUSH_BEFORE; PRED_SETGT_INT _, 1, T7.X UPDATE_EXEC; LOOP_BREAK @2; POP\n"
             "{|ALU_PUSH_BEFORE; <compare> UPDATE_EXEC; LOOP_CONTINUE @2; POP; <clause>}\n@2: LOOP_END @1; @3:"},
    {"access", "ALU; <offset>; ADD_INT T6.X, T6.X, 0x205e00; VTX_READ_{8|16|32} <gpr>, T6.X BUFFER=1|"
               "ALU; <offset>; ADD_INT T6.X, T6.X, 0x205e00; VTX_READ_128 T<0..5>, T6.X BUFFER=1|<write>"},
    {"write",
     "ALU; <offset>; LDS_WRITE T6.X, <gpr>|ALU; <offset>; LDS_{ADD|XOR|XCHG}_RET T6.X, <gpr>; MOV <gpr>, OQAP|"
     "ALU; <offset>; LDS_READ_RET T6.X; GROUP_BARRIER; MOV <gpr>, OQAP|"
     "ALU; <offset>; LSHR T6.X, T6.X, 2; ADD_INT T6.X, T6.X, 0x81780; MEM_RAT {STORE_RAW|ADD} T<0..5>.X, T6.X",
     NEW},
    {"write", "EXPORT PIXEL[0], T<0..5>.XYZW"},
    {"offset", "AND_INT T6.X, <gpr>, {0xfc|0xf0|0x3fc}|MOV T6.X, <0..64/4>"},
    {"group", "<simple>|<simple> CLAMP|<any>|<any>|MOV <gpr>, <source>|"
              "<binary> T<0..5>.X, T<0..5>.X, <constant> \\|\\| <binary> T<0..5>.Y, T<0..5>.Y, PV.<channel>|"
              "AND_INT T6.X, <gpr>, 3; MOVA_INT _.X, T6.X; {MOV <gpr>, T[1+AR.x].Y|MOV T[1+AR.x].Z, <gpr>}"},
    {"predicated", "<simple> PRED_SEL={ZERO|ONE}|<simple>"},
    {"simple", "<binary> <gpr>, <source>, <source>"},
    {"binary", "ADD|MUL_IEEE|MAX|ADD_INT|SUB_INT|XOR_INT|AND_INT|SETGT_INT"},
    {"compare", "PRED_SET{E_INT|NE_INT|GT_INT|GE_UINT|GT} _, <gpr>, <source>"},
    {"source", "<gpr>|<gpr>|<gpr>|-<gpr>|PV.<channel>|<constant>"},
    {"constant", "0|1|-1|1.0|0.5|(<edge32>)"},
    {"gpr", "T<0..1>.<channel>|T<0..5>.<channel>"},
    {"channel", "X|Y|Z|W"},
    {"any", .write = write_any_operation},
    {NULL},
};
