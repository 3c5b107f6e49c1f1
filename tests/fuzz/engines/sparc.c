/* SPARC programs. %g6 and %g7 point at the data, %g5 limits recursion, and %l0 to %l2 control loops. Each kind of loop
 * always ends at the same value, so one that shares its register with an inner one ends too. */
#include "decode/sparc/sparc.h"
#include "tests/fuzz/engines/programs.h"

enum { V8 = 1, V8_PLUS = 2, WIDE = 4, V9 = V8_PLUS | WIDE, POINTER = 6 };

static uint8_t data_register(Random *random)
{
    static const uint8_t numbers[] = {0, 1, 2, 3, 4, 8, 9, 10, 11, 12, 13, 20, 21, 22, 23, 24, 25, 26, 27};

    return PICK(random, numbers);
}

static bool is_transfer(SparcOp op)
{
    return op == SPARC_JMPL || op == SPARC_RETURN || op == SPARC_RETT || op == SPARC_SAVE || op == SPARC_RESTORE;
}

/* `top` is the two bits that choose the format, and `op3` is -1 for any. */
static SparcInsn random_operation(Writer *writer, uint32_t top, int op3)
{
    Random *random = &writer->random;
    SparcInsn insn;

    do {
        uint32_t word = (uint32_t)random_bits(random) >> 2 | top << 30;

        insn = sparc_decode(op3 < 0 ? word : (word & ~(0x3fU << 19)) | (uint32_t)op3 << 19,
                            ((const Arch *)writer->context)->variant);
    } while (insn.op == SPARC_INVALID || is_transfer(insn.op));

    uint8_t *fields[] = {[SPARC_FIELD_RD] = &insn.rd, [SPARC_FIELD_RS1] = &insn.rs1, [SPARC_FIELD_RS2] = &insn.rs2};
    for (SparcRegisterField field = 0; field < 3; field++)
        *fields[field] = sparc_register_kind(insn.op, field) <= SPARC_KIND_INTEGER
                             ? data_register(random)
                             : *fields[field] % (one_in(random, 4) ? 64 : 12);
    insn.imm = one_in(random, 2) ? insn.imm : below(random, 34);
    return insn;
}

static void write_word(Writer *writer, SparcInsn insn)
{
    char text[SPARC_TEXT_SIZE];

    sparc_print(&insn, 0, ((const Arch *)writer->context)->variant, text);
    writer_print(writer, ".word 0x%08x /* %s */", sparc_encode(&insn), text);
}

static void write_any_operation(Writer *writer)
{
    write_word(writer, random_operation(writer, 2, -1));
}

static void write_any_float(Writer *writer)
{
    write_word(writer, random_operation(writer, 2, 0x34 + (int)below(&writer->random, writer->variant & V9 ? 4 : 2)));
}

static void write_any_access(Writer *writer)
{
    static const uint8_t spaces[] = {0x80, 0x88, 0x82, 0x8a, 0xd2, 0xc2, 0xe2, 0xf0};
    SparcInsn insn = random_operation(writer, 3, -1);

    insn.rs1 = POINTER + below(&writer->random, 2);
    insn.rs2 = one_in(&writer->random, 4) ? insn.rs2 : 0;
    insn.imm = 8 * (int64_t)below(&writer->random, 16);
    insn.asi = PICK(&writer->random, spaces);
    write_word(writer, insn);
}

const Rule sparc_rules[] = {
    {"program", "<boot>\n<body>\n<handler>", ON_BOARD},
    {"program", "<body>"},
    {"body", "save %sp, -256, %sp; {|<asi>;} ba @1; nop\n"
             "@0: <base>; mov <0..20>, %g5\n<statement*10>{|<call>;} {|<loop>;} <statement*6>"
             "{ta 9|btst 3, <reg>; te 9|nop}; ba @0; <simple>\n"
             "@1: set 0x205e00, %g6; <keep> %g6, [%fp<bias>-72]; ba @0; mov %g6, %g7\n"
             "<function>\n<function>\n<function>\n<function>\n<next>: <plain*3>retl; <simple>"},
    {"base", "set 0x205e00, %g6|<take> [%fp<bias>-72], %g6|nop"},
    {"function", "<next>: <frame>\n<statement*7><leave>|<next>: <frame>\n<statement*3><leave>|"
                 "<next>: <leaf*5>retl; <simple>|<next>: <leaf*2>ba <later>; <simple>|"
                 "<next=f>: <frame>; deccc %g5; ble @1; <simple>\n<statement*2>call <f>; <simple>\n"
                 "<statement*2>@1: <leave>|"
                 "<next>: <frame>\n<statement*3>call <later>; restore"},
    {"frame", "save %sp, -256, %sp"},
    {"leave", "ret; restore|ret; restore <reg>, <operand>, %o0|return %i7+8; nop|restore; retl; <simple>", V9},
    {"leave", "ret; restore|ret; restore <reg>, <operand>, %o0|restore; retl; <simple>"},

    {"statement", "<plain>|<plain>|<plain>|<plain>|<plain>|<event>|<leaf>|<if>|<if>|<loop>|<loop>|<call>|<call>|<odd>"},
    {"event", "<windows>", ON_BOARD},
    {"event", "<plain>"},
    {"if", "<test> @1; <simple>\n<plain>; @1:|<test> @1; <simple>\n<statement*4>@1:|"
           "<test> @1; <simple>\n<statement*3>ba{ @2; <simple>|,a @2}\n@1: <statement*3>@2:|"
           "<test> @1; <simple>; b<condition> @2; <simple>\n<statement*2>@1: <statement*2>@2:"},
    {"leaf", "<plain>|<plain>|<plain>|<test> @1; <simple>\n<plain*3>@1:|<test> @1; <simple>; <plain>; @1:|"
             "mov <1..9>, %l0\n@1: <plain*5>deccc %l0; bg @1; <simple>"},
    {"loop",
     "mov 3, %l0; @1: deccc %l0; bg,a @1; <simple>|"
     "mov <turns>, %l0\n@1: <statement*5>deccc %l0; bg{|,a} @1; <simple>|"
     "mov -<turns>, %l1\n@1: <statement*5>inc %l1; cmp %l1, 0; bl @1; <simple>|"
     "and <reg>, 7, %l0; ba @2; nop\n@1: <statement*4>@2: cmp %l0, 0; bg @1; dec %l0|"
     "mov <turns>, %l0\n@1: <statement*3><test> @2; nop\n<statement*2>deccc %l0; bg @1; nop; @2:|"
     "mov <turns>, %l0; <test> @2; nop\n@1: <statement*2>@2: <statement*2>deccc %l0; bg @1; nop|"
     "add %g6, <0..120/8>, %g7; add %g6, 128, %l2\n@1: <step*5>cmp %g7, %l2; blu @1; inc {8|8|8|4|1|64}, %g7\n"
     "mov %g6, %g7|"
     "mov <0..120/8>, %l0\n@1: <load> [%g6+%l0], <reg>\n<plain*3><store> <reg>, [%g7+%l0]; deccc 8, %l0; bge @1; "
     "nop"},
    {"step", "<load> [%g7], <reg>|<store> <reg>, [%g7+{0|8}]|<plain>|<plain>|<leaf>"},
    {"turns", "<1..4>|<2..9>|<2..40>"},
    {"call", "call <later>; <simple>|call <later>; <simple>|set <later>, %g1; call %g1; nop|"
             "set <later>, %g1; <test> @1; nop; set <later>, %g1; @1: call %g1; nop"},
    {"odd", "ta 9|and <reg>, 12, %g1; set @0, %g2; ld [%g2+%g1], %g1; jmp %g1; <simple>\n"
            "@0: .word @1, @2, @3, @1\n@1: <statement*2>@2: <plain>; @3:|"
            "call @1; nop; <simple>; ba,a @2; @1: jmp %o7+{8|12}; <simple>; @2:|"
            "call @1; <simple>; @1: add %o7, <operand>, <reg>|"
            "ba @1; b<condition> @2; <simple>; @1: <simple>; <simple>; @2:|"
            "<test> @1; @1: <simple>|<test> @1; nop; call <later>; @1: <simple>|"
            "<frame>\n<statement*3>restore <reg>, <operand>, <reg>|"
            "<test> @2; nop; set @1, %g1; ld [%g1], %g2; xor %g2, 1, %g2; st %g2, [%g1]; flush %g1\n"
            "@2: <simple>; @1: add <reg>, 4, <reg>|"
            "<load> [<reg>+<operand>], <reg>|<store> <reg>, [%g7+<0..520>]|<windows>"},
    {"windows", "flushw|flushw; <keep> <reg>, [%fp<bias>+32]", V9},
    {"windows",
     "rd %psr, %g1; xor %g1, {0xf00|0x500}, %g1; wr %g1, %psr|rd {%psr|%wim|%tbr}, <reg>|"
     "set 0x80000300, %g1; ld [%g1+{0|16}], <reg>|set 0x80000208, %g1; mov {2|32}, %g2; st %g2, [%g1]|"
     "{set 0x80000314|set 0x205e00|set 0x20000000}, %g7; ld [%g7], <reg>; mov %g6, %g7|"
     "<device>|<device*6>|<device>; wr %g0, %asr19",
     ON_BOARD},
    {"windows", "ta 3"},
    {"device", "<port>; {set <edge32>|mov <0..255>|mov <reg>}, %g2; {st|st|st|stb} %g2, [%g1]|"
               "<port>; {ld|ld|ldub|lduh|ldstub} [%g1], <reg>"},
    {"port", "set 0x80000{1|5}00+<0..12/4>, %g1|set 0x80000{2|3|6}00+<0..64/4>, %g1"},
    {"asi", "wr %g0, {0x80|0x88|0x82}, %asi", V9},
    {"asi", "nop"},

    {"test", "<compare>; b<condition>{|,a}|<compare>; <simple>; b<condition>{|,a}|b<condition>{|,a}|<test9>|<test9>|"
             "fcmpd <double>, <double>; nop; fb{e|ne|l|ug|u|ge}{|,a}"},
    {"test9", "<compare>; b<condition>{|,a} %xcc,|br{z|nz|lz|gz|lez|gez}{|,a} <reg>,", V9},
    {"test9", "<compare>; b<condition>"},
    {"compare", "cmp <reg>, <operand>|cmp <reg>, <operand>|btst <operand>, <reg>|tst <reg>|"
                "{addcc|subcc|andcc|orcc|xorcc} <reg>, <operand>, <reg>"},
    {"condition", "e|ne|g|le|ge|l|gu|leu|cc|cs|pos|neg|vc|vs"},

    {"plain", "<simple>|<simple>|<simple>|<simple>|<idiom>|<idiom>|<idiom9>"},
    {"simple", "<alu>|<alu>|<alu>|<alu9>|<alu9>|<access>|<access>|<access>|<float>|<any>"},
    {"any", "<anyoperation>|<anyfloat>|<anyaccess>|<alu>"},
    {"alu", "{add|sub} <reg>, <operand>, <reg>|{and|or|xor|andn|orn|xnor} <reg>, <operand>, <reg>|mov <reg>, <reg>|"
            "{add|sub|and|or|xor|addx|subx}cc <reg>, <operand>, <reg>|{addx|subx} <reg>, <operand>, <reg>|"
            "{sll|srl|sra} <reg>, {0|<0..31>|<reg>}, <reg>|mov <immediate>, <reg>|sethi %hi(<edge32>), <reg>|"
            "{umul|smul} <reg>, <operand>, <reg>|add <reg=a>, <immediate>, <a>|rd %y, <reg>|cmp <reg>, <operand>"},
    {"alu9",
     "{sllx|srlx|srax} <reg>, {32|<0..63>|<reg>}, <reg>|mulx <reg>, <operand>, <reg>|{sra|srl} <reg>, 0, <reg>|"
     "mov<condition> {%icc|%xcc}, {<reg>|0|1|-1}, <reg>|movr{z|nz|lz|gez} <reg>, {<reg>|1}, <reg>",
     V9},
    {"alu9", "<alu>"},
    {"idiom", "set <edge32>, <reg>|sll <reg>, {16|24}, <reg=a>; {sra|srl} <a>, {16|24}, <a>|"
              "sll <reg=a>, <1..31=n>, %g1; srl <a>, 32-<n>, %g2; {or|xor|add} %g1, %g2, <reg>|"
              "srl <reg=a>, {24|8}, %g1; sll <a>, {24|8}, %g2; {and %g2, %g3, %g2|nop}; or %g1, %g2, <reg>|"
              "stb <reg>, [%g7]; stb <reg>, [%g7+1]; {sth|stb} <reg>, [%g7+2]; <load> [%g7], <reg>|"
              "sth <reg>, [%g7+2]; <access>; sth <reg>, [%g7]; <load> {[%g7]|[%g6]|<address>}, <reg>|"
              "stb <reg>, [%g7+1]; ldub <byte>, %g1; stb %g1, [%g7]; <load> {[%g7]|[%g6]|<address>}, <reg>|"
              "ldd <address>, %o2; {nop|<alu>}; std %o2, <address>|"
              "cmp <reg>, <operand>; {addx|subx} %g0, {0|-1}, <reg>|"
              "addcc <reg>, <reg>, <reg>; addx <reg>, <operand>, <reg>|"
              "{wr %g0, %y|sra <reg>, 31, %g1; wr %g1, %y}; {udiv|sdiv} <reg>, {<reg>|<1..99>}, <reg>|"
              "and <reg>, 0x78, %g1; add %g6, %g1, %g7|and <reg>, 15, %g1; sll %g1, 3, %g1; <load> [%g6+%g1], <reg>|"
              "and <reg>, 0x78, %g1; <store> <reg>, [%g7+%g1]|add %g6, <0..120/8>, %g7|"
              "<store> <reg>, <address=m>; <simple>; <load> <m>, <reg>|"
              "ld <address=m>, <reg=a>; add <a>, <operand>, <a>; st <a>, <m>|"
              "st <reg>, <address=m>; ld <m>, <single>|std <double>, <address=m>; <load> <m>, <reg>|"
              "sethi %hi(0x205e00), %g1; <load> [%g1+0x200+<0..64/8>], <reg>|add %fp, 0<bias>-64, %g7"},
    {"idiom9",
     "sllx <reg=a>, <1..63=n>, %g1; srlx <a>, 64-<n>, %g2; or %g1, %g2, <reg>|setx <edge64>, %g1, %o1|"
     "sllx <reg=a>, {56|40|24}, %g1; srlx <a>, {56|40|24}, %g2; {and %g2, 255, %g2|nop}; or %g1, %g2, <reg>|"
     "sllx <reg>, {32|48|56}, <reg=a>; {srax|srlx} <a>, {32|48|56}, <a>|"
     "sllx <reg>, 32, %g1; srl <reg>, 0, %g2; or %g1, %g2, <reg>|srlx <reg=a>, 32, <reg>; mov <a>, <reg>|"
     "<compare>; mov 0, <reg=a>; mov<condition> {%icc|%xcc}, 1, <a>|"
     "{udivx|sdivx} <reg>, {<reg>|<1..99>}, <reg>|{cas|casx} [%g7], <reg>, <reg>",
     V9},
    {"idiom9", "<idiom>"},
    {"access", "<load> <address>, <reg>|<store> <reg>, <address>|{ldub|ldsb} <byte>, <reg>|stb <reg>, <byte>|"
               "ld <address>, <reg>|st <reg>, [%g7+<0..28/4>]|lduh [%g6+<0..30/2>], <reg>|<take> <address>, <reg>|"
               "<keep> <reg>, <address>|ldd <address>, {%o2|%l4|%g2}|std {%o2|%l4|%g2}, <address>"},
    {"load", "ld|ldub|ldsb|lduh|ldsh|ldsw|ldx", V9},
    {"load", "ld|ldub|ldsb|lduh|ldsh"},
    {"store", "st|stb|sth|stx", V9},
    {"store", "st|stb|sth"},
    {"take", "ldx", WIDE},
    {"take", "ld"},
    {"keep", "stx", WIDE},
    {"keep", "st"},
    {"address", "[%g6+<0..24/8>]|[%g7+<0..24/8>]|[%g6+<0..248/8>]|[%fp<bias>-<8..64/8>]|[%sp<bias>+<192..248/8>]"},
    {"byte", "[%g6+<0..31>]|[%g7+<0..31>]|[%fp<bias>-<1..16>]"},
    {"bias", "+2047", WIDE},
    {"bias", ""},
    {"float", "f{add|sub|mul|div}d <double>, <double>, <double>|f{add|sub|mul|div}s <single>, <single>, <single>|"
              "f{mov|neg|abs|sqrt}s <single>, <single>|f{itod|stod} <single>, <double>|fdto{i|s} <double>, <single>|"
              "ldd <address>, <double>|std <double>, <address>|ld <address>, <single>|st <single>, <address>|"
              "fcmps <single>, <single>"},
    {"single", "%f<0..7>|%f<0..31>"},
    {"double", "%f<0..6/2>|%f<0..30/2>"},
    {"operand", "<reg>|<reg>|<immediate>"},
    {"immediate", "0|1|-1|<-16..16>|<-4096..4095>|255|{4095|-4096}"},
    {"reg", "%o0|%o1|%g1|%i0|%o2|%g2|%l4|{%g0|%g3|%g4}|%o<3..5>|%l<5..7>|%i<1..5>"},

    /* Every trap comes to one handler, which sums up what it sees, and skips the instruction unless it can mend it. */
    {"boot", "start: set 0x1f80, %g1; wr %g1, %psr; wr %g0, 2, %wim; set handler, %g1; wr %g1, %tbr; set 0x2000, %g1\n"
             "wr %g1, %asr17; set 0x204000, %sp; set 0x80000000, %g1; mov 0x7fe, %g2; st %g2, [%g1+0x240]\n"
             "mov <130..900>, %g2; st %g2, [%g1+0x314]; mov {15|15|0}, %g2; st %g2, [%g1+0x318]\n"
             "set 0x10a0, %g1; wr %g1, %psr; nop; nop; nop"},
    {"handler",
     ".align 4096; handler: rd %psr, %l0; rd %tbr, %l3; and %l3, 0xff0, %l3; rd %asr17, %l6\n"
     "cmp %l3, 0x50; be @1; cmp %l3, 0x60; be @2; sethi %hi(0x205c00), %l4\n"
     "ld [%l4], %l5; add %l5, %l1, %l5; xor %l5, %l0, %l5; add %l5, %i0, %l5; xor %l5, %i1, %l5\n"
     "add %l5, %g1, %l5; st %l5, [%l4]; cmp %l3, 0x10; be start; sub %l3, 0x110, %l3; cmp %l3, 0xf0; blu @3; nop\n"
     "wr %l0, %psr; nop; nop; nop; jmp %l2; rett %l2+4\n"
     "@1: mov %g1, %l7; rd %wim, %l3; srl %l3, 1, %g1; sll %l3, %l6, %l3; or %g1, %l3, %g1; save\n"
     "wr %g1, %wim; std %l0, [%sp]; std %l2, [%sp+8]; std %l4, [%sp+16]; std %l6, [%sp+24]\n"
     "std %i0, [%sp+32]; std %i2, [%sp+40]; std %i4, [%sp+48]; std %i6, [%sp+56]; restore; ba @3; mov %l7, %g1\n"
     "@2: rd %wim, %l3; sll %l3, 1, %l4; srl %l3, %l6, %l3; wr %l3, %l4, %wim; nop; nop; nop; restore; restore\n"
     "ldd [%sp], %l0; ldd [%sp+8], %l2; ldd [%sp+16], %l4; ldd [%sp+24], %l6\n"
     "ldd [%sp+32], %i0; ldd [%sp+40], %i2; ldd [%sp+48], %i4; ldd [%sp+56], %i6; save; save\n"
     "@3: wr %l0, %psr; nop; nop; nop; jmp %l1; rett %l2"},

    {"anyoperation", .write = write_any_operation},
    {"anyfloat", .write = write_any_float},
    {"anyaccess", .write = write_any_access},
    {NULL},
};
