/* x86 programs. bx points at the data, and so may si and di for a while. bp counts a loop's turns, or is a frame
 * pointer. The word at 0x205dfc limits recursion. */
#include <string.h>

#include "cpu/x86/x86.h"
#include "tests/fuzz/engines/programs.h"

enum { NARROW = 1, WIDE = 2 };

static bool is_reserved(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

    return whole == ZYDIS_REGISTER_RBX || whole == ZYDIS_REGISTER_RSP || whole == ZYDIS_REGISTER_RBP ||
           ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_IP || ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_SEGMENT;
}

/* Whether it runs, goes on to the next, and reaches memory only through bx. */
static bool is_tame(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operands)
{
    for (const ZydisDecodedOperand *op = operands; op < operands + in->operand_count; op++)
        if (op->type == ZYDIS_OPERAND_TYPE_MEMORY
                ? op->mem.base != ZYDIS_REGISTER_RBX && op->mem.base != ZYDIS_REGISTER_EBX
                : op->type == ZYDIS_OPERAND_TYPE_REGISTER && op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
                      is_reserved(op->reg.value))
            return false;
    return x86_is_implemented(in->mnemonic) && !(x86_needed_features(in) & X86_UNSUPPORTED);
}

/* In a lead, ? stands for any byte. A ModRM byte follows it. */
static void write_any(Writer *writer, const char *lead)
{
    enum { AT_BX = 0x43, REGISTERS = 0xc0, REG_FIELD = 0x38 };
    const bool is_wide = writer->variant == WIDE;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedInstruction in;
    ZydisDecoder decoder;
    uint8_t bytes[X86_MAX_LENGTH];

    ZydisDecoderInit(&decoder, is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                     is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    for (int tries = 0; tries < 500; tries++) {
        size_t modrm = strlen(lead);

        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = i < modrm && lead[i] != '?' ? lead[i] : (char)random_bits(&writer->random);
        bytes[modrm] = one_in(&writer->random, 3) ? (bytes[modrm] & REG_FIELD) | AT_BX : bytes[modrm] | REGISTERS;
        bytes[modrm + 1] &= (bytes[modrm] & REGISTERS) == REGISTERS ? 0xff : one_in(&writer->random, 8) ? 0x7f : 0x20;
        if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, sizeof bytes, &in, operands)) &&
            is_tame(&in, operands)) {
            for (unsigned i = 0; i < in.length; i++)
                writer_print(writer, "%s0x%02x", i ? ", " : ".byte ", bytes[i]);
            writer_print(writer, " /* %s */", ZydisMnemonicGetString(in.mnemonic));
            return;
        }
    }
    writer_print(writer, "nop");
}

static void write_any_integer(Writer *writer)
{
    static const char *const leads[] = {"?", "\x66?", "\x0f?", "\xf3\x0f?", "\xf0?", "\x48?", "\x4d?", "\x48\x0f?"};

    write_any(writer, PICK(&writer->random, leads));
}

static void write_any_x87(Writer *writer)
{
    write_any(writer, (char[]){(char)(0xd8 + below(&writer->random, 8)), '\0'});
}

static void write_any_vector(Writer *writer)
{
    static const char *const leads[] = {"\x0f?",         "\x66\x0f?",   "\xf2\x0f?",   "\xf3\x0f?",  "\x66\x0f\x38?",
                                        "\x66\x0f\x3a?", "\xc5??",      "\xc4\xe2??",  "\xc4\xe3??", "\xc4\x61??",
                                        "\x62\xf1???",   "\x62\xf2???", "\x62\xf3???", "\x62\xe1???"};

    write_any(writer, PICK(&writer->random, leads));
}

const Rule x86_rules[] = {
    {"program", "sub <sp>, 64; mov ebx, 0x205e00; mov dword [0x205df8], ebx\n"
                "@0: <base>; mov dword [0x205dfc], <0..20>\n<statement*10>{|<call>;} {|<loop>;} "
                "<statement*6>{int3|test <r8>, 3; jnz @0; int3|nop}; jmp @0\n"
                "<function>\n<function>\n<function>\n<function>\n<next>: <plain*3>ret"},
    {"base", "mov ebx, 0x205e00|mov ebx, [0x205df8]|nop"},
    {"function", "<next>: sub <sp>, 64\n<statement*7>add <sp>, 64; ret|"
                 "<next>: push <bp>; mov <bp>, <sp>; sub <sp>, 64\n<statement*4>leave; ret|"
                 "<next>: push <reg=a>; push <reg=b>; sub <sp>, 64\n<statement*3>add <sp>, 64; pop <b>; pop <a>; ret|"
                 "<next>: <alu*4>ret|<next>: <alu*2>{jmp|<test>} <later>; ret|"
                 "<next=f>: sub <sp>, 64; dec dword [0x205dfc]; jle @1\n<statement*2>call <f>\n"
                 "<statement*2>@1: add <sp>, 64; ret"},

    {"statement",
     "<plain>|<plain>|<plain>|<plain>|<plain>|<plain>|<plain>|<if>|<if>|<loop>|<loop>|<call>|<call>|<odd>"},
    {"if", "<test> @1; <plain>; @1:|<test> @1\n<statement*4>@1:|<test> @1\n<statement*3>jmp @2\n@1: <statement*3>@2:|"
           "<test> @1; j<condition> @2\n<statement*2>@1: <statement*2>@2:"},
    {"loop", "<counted>|<counted>|<counted>|<walk>"},
    {"counted", "push <bp>; lea <sp>, [<sp>-64]; <turns>; lea <sp>, [<sp>+64]; pop <bp>"},
    {"turns", "mov ebp, 3; @1: <alu>; dec ebp; jg @1|mov ebp, <count>\n@1: <statement*5>{dec ebp|sub ebp, 1}; jnz @1|"
              "xor ebp, ebp\n@1: <statement*5>{inc ebp|add ebp, 1}; cmp ebp, <count>; {jne|jl|jb} @1|"
              "mov ebp, <r32>; and ebp, 7; jmp @2\n@1: <statement*4>@2: dec ebp; jns @1|"
              "mov ebp, <count>\n@1: <statement*3><test> @2\n<statement*2>dec ebp; jg @1; @2:|"
              "mov ebp, <count>; <test> @2\n@1: <statement*2>@2: <statement*2>dec ebp; jg @1|"
              "mov ebp, <count>\n@1: <step*5>dec ebp; jns @1"},
    {"walk", "push <bp>; lea <bp>, [<bx>+<0..120/8>]\n@1: add <r32>, [<bp>]\n<alu*3>mov [<bp>+{0|4|8}], <r32>\n"
             "add <bp>, {8|4|1|64}; cmp ebp, {0x205e80|0x205e80|0x206010}; jb @1; pop <bp>"},
    {"step", "<binary> <r32>, [<bx>+<bp>*4]|<binary> [<bx>+<bp>*{1|4|8}], <r32>|movzx <r32>, byte [<bx>+<bp>]|<plain>"},
    {"count", "<1..4>|<2..9>|<2..40>"},
    {"call", "call <later>|call <later>|mov eax, offset <later>; call <ax>|"
             "mov eax, offset <later>; <test> @1; mov eax, offset <later>; @1: call <ax>"},
    {"odd", "int3|and eax, 3; mov eax, [<ax>*4+@0]; jmp <ax>\n@0: .long @1, @2, @3, @1\n"
            "@1: <statement*2>@2: <plain>; @3:|"
            "call @1; clc; jmp @2; @1: add dword [<sp>], {0|1}; ret; @2:|call @1; @1: pop <reg>|"
            "mov eax, offset @1; push <ax>; ret; @1:|push <reg>; call @1; jmp @2; @1: <alu>; ret <word>; @2:|"
            "<test> @2; xor byte [@1+1], 1; @2: <alu>; @1: mov al, 4|"
            "mov <r32>, [<reg>]|mov [<bx>+<500..520>], <reg>|"
            "lea <si>, <near>; lea <di>, <near>; and ecx, 15; {cld|cld|std}; <string>; cld|"
            "pushf; pop <reg>|and ecx, 3; inc ecx; @1: adc edx, eax; loop @1"},
    {"string", "rep movs{b|d}|rep stos{b|d}|rep{e|ne} {cmpsb|scasb}|lodsd|movsw"},

    {"test", "<compare>; j<condition>|<compare>; j<condition>|<compare>; <plain>; j<condition>|j<condition>|"
             "ucomisd <xmm>, <xmm>; j{a|ae|e|p|b}"},
    {"compare", "{cmp|test} <pair>|cmp <pair>|test <reg=a>, <a>|<binary> <pair>|cmp dword <memory>, <immediate>|"
                "bt <r32>, <0..31>"},
    {"condition", "e|ne|g|le|ge|l|a|be|ae|b|s|ns|o|no|{p|np}"},

    {"plain", "<alu>|<alu>|<alu>|<alu>|<access>|<access>|<access>|<idiom>|<idiom>|<float>|<any>"},
    {"any", "<anyinteger>|<anyx87>|<anyvector>"},
    {"alu",
     "<binary> <pair>|<binary> <pair>|mov <pair>|{inc|dec|neg|not} <sized>|{cmp|test} <pair>|"
     "{shl|shr|sar|rol|ror} <sized>, {1|<0..31>|<32..63>|cl}|imul <reg>, <reg>{|, <immediate>}|"
     "lea {<reg>|<r32>}, [<reg>+<reg>*{1|2|4|8}+<immediate>]|{movzx|movsx} <r32>, {<r8>|<r16>}|"
     "set<condition> <r8>|cmov<condition> {<reg>, <reg>|<r32>, <r32>}|xor <r32=a>, <a>|mov <r32>, <edge32>|<alu64>|"
     "{bswap <reg>|xchg <reg>, <reg>|cdq|cwde|{mul|imul} <reg>|{shld|shrd} <r32>, <r32>, <0..31>}"},
    {"alu64", "movsxd <reg>, <r32>|mov <reg>, <edge64>|cdqe|cqo|mov <r32=a>, <a>", WIDE},
    {"alu64", "sbb <r32=a>, <a>"},
    {"binary", "add|sub|and|or|xor|{adc|sbb}"},
    {"pair", "<reg>, <reg>|<r32>, <r32>|<reg>, <immediate>|<r32>, <immediate>|<r8>, {<r8>|<0..255>}|<r16>, <r16>"},
    {"sized", "<reg>|<r32>|<r32>|<r16>|<r8>"},
    {"access", "mov <sized>, <memory>|mov <memory>, <sized>|<binary> <sized>, <memory>|<binary> <memory>, <sized>|"
               "{movzx|movsx} <r32>, {byte|word} <memory>|{mov|add|cmp} {dword|byte} <memory>, <0..127>|"
               "{inc|dec|neg} dword <memory>|push <reg>; <alu>; pop <reg>|cmov<condition> <r32>, <memory>|"
               "{xchg|lock xadd|lock cmpxchg} <near>, <r32>"},
    {"idiom", "mov <memory=m>, <sized>; <alu>; mov <sized>, <m>|and esi, 0x78; <binary> [<bx>+<si>], <sized>|"
              "movzx edi, <r8>; mov <sized>, [<bx>+<di>]|lea <si>, <memory>; mov [<si>], <sized>; <access>|"
              "{xor edx, edx|cdq}; {div|idiv} {ecx|esi}|xor eax, eax; <compare>; set<condition> al|"
              "add <reg>, <reg>; adc <reg>, <immediate>|<compare>; sbb <reg=a>, <a>|"
              "mov <r32=a>, <memory=m>; add <a>, <immediate>; mov <m>, <a>|movups <memory=m>, <xmm>; mov <sized>, <m>|"
              "mov <memory=m>, <sized>; movq <xmm>, <m>|shl <reg=a>, <0..31=n>; {shr|sar} <a>, <n>"},
    {"memory", "<near>|<near>|[<bx>+<0..255>]|[<sp>+<0..24/8>]|[<sp>+<0..28/4>]|[0x205e00+<0..24/4>]"},
    {"near", "[<bx>+<0..24/8>]|[<bx>+<0..31>]"},
    {"float",
     "{add|sub|mul|div|min}{sd|ss|ps|pd} <xmm>, <xmm>|{movsd|movss|movups} <xmm>, <memory>|"
     "{movsd|movups} <memory>, <xmm>|{movaps|pxor|paddd|punpcklbw|pcmpeqb} <xmm>, <xmm>|"
     "cvtsi2sd <xmm>, <reg>|{cvttsd2si|pmovmskb} <r32>, <xmm>|movd {<xmm>, <r32>|<r32>, <xmm>}|"
     "v{addps|pxor|pshufb|fmadd231pd} ymm<0..7>, ymm<0..7>, {ymm<0..7>|<near>}|vzeroupper|"
     "fld qword <memory>; <x87>; fstp qword <memory>|fild dword <memory>; fld1; <alu>; <x87>; fcomip st1; fstp st0"},
    {"x87", "f{add|mul|sub|div} {dword|qword} <memory>|fchs|fsqrt|fld st0; fxch; fmulp|fist dword <memory>"},
    {"xmm", "xmm<0..2>|xmm<0..7>|xmm<0..15>", WIDE},
    {"xmm", "xmm<0..2>|xmm<0..7>"},
    {"immediate", "0|1|-1|<-128..127>|255|<edge32>"},

    {"reg", "rax|rcx|rdx|rsi|rdi|r<8..9>|r<10..15>", WIDE},
    {"reg", "<r32>"},
    {"r32", "eax|ecx|edx|esi|edi|r<8..9>d|r<10..15>d", WIDE},
    {"r32", "eax|ecx|edx|esi|edi"},
    {"r16", "ax|cx|dx|si"},
    {"r8", "al|cl|dl|sil|r8b", WIDE},
    {"r8", "al|cl|dl|ah|dh"},
    {"word", "8", WIDE},
    {"word", "4"},
    {"prefix", "r", WIDE},
    {"prefix", "e"},
    {"ax", "<prefix>ax"},
    {"bx", "<prefix>bx"},
    {"si", "<prefix>si"},
    {"di", "<prefix>di"},
    {"sp", "<prefix>sp"},
    {"bp", "<prefix>bp"},
    {"anyinteger", .write = write_any_integer},
    {"anyx87", .write = write_any_x87},
    {"anyvector", .write = write_any_vector},
    {NULL},
};
