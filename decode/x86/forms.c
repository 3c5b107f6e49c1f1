/* Ways of writing an x86 instruction's operands that are not the encoder's. */
#include "decode/basics.h"
#include "decode/x86/parse.h"

#define M(id) ZYDIS_MNEMONIC_##id

static X86Argument register_argument(ZydisRegister reg)
{
    return (X86Argument){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = reg};
}

static X86Argument number_argument(int64_t number)
{
    return (X86Argument){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .value = {.number = number, .known = true}};
}

static bool insert(X86Statement *statement, int index, X86Argument argument)
{
    X86Argument *place = &statement->arguments[index];

    if (statement->count == X86_MAX_ARGUMENTS)
        return false;
    memmove(place + 1, place, (statement->count++ - index) * sizeof *place);
    *place = argument;
    place->at = statement->word.text;
    return true;
}

bool x86_append_number(X86Statement *statement, int64_t number)
{
    return insert(statement, statement->count, number_argument(number));
}

static bool is_register(const X86Argument *argument, ZydisRegister reg)
{
    return argument->type == ZYDIS_OPERAND_TYPE_REGISTER && argument->reg == reg;
}

static bool is_of_class(const X86Argument *argument, ZydisRegisterClass class)
{
    return argument->type == ZYDIS_OPERAND_TYPE_REGISTER && ZydisRegisterGetClass(argument->reg) == class;
}

static bool drop(X86Statement *statement, int index, ZydisRegister reg)
{
    X86Argument *place = &statement->arguments[index];

    if (index < 0 || index >= statement->count || !is_register(place, reg))
        return false;
    memmove(place, place + 1, (--statement->count - index) * sizeof *place);
    return true;
}

/* String instructions. The operands are, in order: S for [rsi], D for [rdi], A for the accumulator, P for dx, B for
 * [rbx]. Those in lower case may be left out. */
static const struct {
    char operands[3];
    ZydisMnemonic by_size[4];
} strings[] = {
    {"DS", {M(MOVSB), M(MOVSW), M(MOVSD), M(MOVSQ)}}, {"SD", {M(CMPSB), M(CMPSW), M(CMPSD), M(CMPSQ)}},
    {"aS", {M(LODSB), M(LODSW), M(LODSD), M(LODSQ)}}, {"Da", {M(STOSB), M(STOSW), M(STOSD), M(STOSQ)}},
    {"aD", {M(SCASB), M(SCASW), M(SCASD), M(SCASQ)}}, {"DP", {M(INSB), M(INSW), M(INSD)}},
    {"PS", {M(OUTSB), M(OUTSW), M(OUTSD)}},           {"B", {M(XLAT)}},
};

static bool is_string_operand(char role, const X86Argument *argument)
{
    static const char by_number[] = "???B??SD";
    ZydisRegister widest = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, argument->reg);

    if (role == 'a')
        return argument->type == ZYDIS_OPERAND_TYPE_REGISTER && widest == ZYDIS_REGISTER_RAX &&
               argument->reg != ZYDIS_REGISTER_AH;
    if (role == 'P')
        return is_register(argument, ZYDIS_REGISTER_DX);
    return argument->type == ZYDIS_OPERAND_TYPE_MEMORY && widest >= ZYDIS_REGISTER_RAX &&
           widest <= ZYDIS_REGISTER_RDI && by_number[widest - ZYDIS_REGISTER_RAX] == role && !argument->index &&
           !argument->value.number && (role != 'D' || !argument->segment || argument->segment == ZYDIS_REGISTER_ES);
}

/* Takes the size, the segment and the address size from the operands, which then go. */
static void normalise_string(Asm *as, X86Statement *statement, const char *roles, const ZydisMnemonic by_size[4],
                             unsigned size)
{
    roles += statement->count == 1 && *roles == 'a';
    if (statement->count > (int)strlen(roles) || (roles[statement->count] && roles[statement->count] != 'a'))
        asm_error(as, statement->word.text, "this string instruction has the wrong number of operands");
    for (int i = 0; i < statement->count && !as->failed; i++) {
        const X86Argument *argument = &statement->arguments[i];
        unsigned bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, argument->reg);
        unsigned own_size = roles[i] == 'a' ? bits / 8 : roles[i] == 'P' ? 0 : argument->size;

        if (!is_string_operand(roles[i], argument) || (size && own_size && own_size != size))
            asm_error(as, argument->at, "this string instruction cannot have that operand");
        size = size ? size : own_size;
        if (argument->type == ZYDIS_OPERAND_TYPE_MEMORY && bits != as->arch->variant)
            statement->address_bits = bits;
        if (roles[i] != 'D' && argument->segment && argument->segment != ZYDIS_REGISTER_DS)
            x86_add_prefix(statement, x86_segment_prefix(argument->segment));
    }
    if (size == 0 || size > 8 || (size & (size - 1)) || !by_size[__builtin_ctz(size)])
        asm_error(as, statement->word.text, "this string instruction needs a size, as in movsb or 'byte ptr'");
    else
        statement->mnemonic = by_size[__builtin_ctz(size)];
    statement->count = 0;
}

static void normalise_strings(Asm *as, X86Statement *statement)
{
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        for (int j = 0; j < 4; j++) {
            if (strings[i].by_size[j] != statement->mnemonic)
                continue;

            bool sized = !statement->needs_size;
            if (statement->count > 0 || !sized)
                normalise_string(as, statement, strings[i].operands, strings[i].by_size, sized ? 1U << j : 0);
            return;
        }
    }
}

/* Zydis gives these names to the 16-bit forms, and assemblers to the usual ones. */
static const struct {
    ZydisMnemonic plain, in_32_bits, in_64_bits;
} natural_sizes[] = {
    {M(PUSHF), M(PUSHFD), M(PUSHFQ)}, {M(POPF), M(POPFD), M(POPFQ)}, {M(PUSHA), M(PUSHAD), M(PUSHAD)},
    {M(POPA), M(POPAD), M(POPAD)},    {M(IRET), M(IRETD), M(IRETD)},
};

static void normalise_natural_size(X86Statement *statement, unsigned bits)
{
    for (size_t i = 0; i < COUNT_OF(natural_sizes); i++)
        if (statement->mnemonic == natural_sizes[i].plain && statement->operand_bits != 16)
            statement->mnemonic = bits == 64 ? natural_sizes[i].in_64_bits : natural_sizes[i].in_32_bits;
}

void x86_normalise(Asm *as, X86Statement *statement)
{
    X86Argument *first = &statement->arguments[0],
                *last = &statement->arguments[statement->count ? statement->count - 1 : 0];
    int memory = x86_memory_argument(statement);

    if (statement->count == 0)
        normalise_natural_size(statement, as->arch->variant);
    else if (last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && last->size && memory == 0 && !first->size)
        first->size = last->size; /* NASM's mov [rax], dword 1 */

    switch (statement->mnemonic) {
    case M(PUSH):
        if (statement->count == 1 && first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && first->size == 2)
            statement->operand_bits = 16;
        break;
    case M(JMP):
    case M(CALL):
        if (statement->count == 1 &&
            (first->type == ZYDIS_OPERAND_TYPE_POINTER || first->size == 6 || first->size == 10))
            statement->distance = ZYDIS_BRANCH_TYPE_FAR;
        break;
    case M(LEA):
        if (statement->count == 2 && last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && last->value.addresses)
            last->type = ZYDIS_OPERAND_TYPE_MEMORY;
        break;
    case M(XCHG):
        /* The decoder calls these nop. */
        if (statement->count == 2 && is_register(last, first->reg) && first->type == last->type &&
            (first->reg == ZYDIS_REGISTER_AX ||
             first->reg == (as->arch->variant == 64 ? ZYDIS_REGISTER_RAX : ZYDIS_REGISTER_EAX))) {
            if (first->reg == ZYDIS_REGISTER_AX)
                x86_add_prefix(statement, 0x66);
            statement->mnemonic = M(NOP);
            statement->count = 0;
        }
        break;
    case M(VPDPBUSD):
    case M(VPDPBUSDS):
    case M(VPDPWSSD):
    case M(VPDPWSSDS):
        /* VEX's forms came later, as an extension of their own. */
        statement->encodings = statement->encodings ?: ZYDIS_ENCODABLE_ENCODING_EVEX;
        break;
    case M(MOVSD):
    case M(CMPSD):
        if (statement->count > 0 &&
            (first->type == ZYDIS_OPERAND_TYPE_REGISTER || last->type == ZYDIS_OPERAND_TYPE_REGISTER))
            break;
        /* fall through */
    default:
        if (memory >= 0 || statement->needs_size)
            normalise_strings(as, statement);
    }
}

/* The stack's top may be written or not, and st1 is what a missing operand means. */
static bool expand_x87(X86Statement *statement, int attempt)
{
    static const struct {
        ZydisMnemonic plain, popping;
    } arithmetic[] = {{M(FADD), M(FADDP)},   {M(FMUL), M(FMULP)}, {M(FSUB), M(FSUBP)},
                      {M(FSUBR), M(FSUBRP)}, {M(FDIV), M(FDIVP)}, {M(FDIVR), M(FDIVRP)}};

    if (statement->count == 2)
        return attempt == 0 ? drop(statement, 0, ZYDIS_REGISTER_ST0) && statement->mnemonic != M(FST) &&
                                  statement->mnemonic != M(FSTP)
                            : attempt == 1 && statement->mnemonic == M(FXCH) && drop(statement, 1, ZYDIS_REGISTER_ST0);
    if (statement->count == 0) {
        for (size_t i = 0; i < COUNT_OF(arithmetic); i++)
            if (statement->mnemonic == arithmetic[i].plain)
                statement->mnemonic = arithmetic[i].popping;
        if (statement->mnemonic == M(FLD) || statement->mnemonic == M(FST) || statement->mnemonic == M(FSTP))
            return false;
        insert(statement, 0, register_argument(ZYDIS_REGISTER_ST1));
    }
    return attempt == 0 || insert(statement, attempt == 1 ? 0 : 1, register_argument(ZYDIS_REGISTER_ST0));
}

static bool rename_to(X86Statement *statement, ZydisMnemonic mnemonic)
{
    statement->mnemonic = mnemonic;
    return true;
}

static bool swap_operands(X86Statement *statement)
{
    X86Argument first = statement->arguments[0];

    statement->arguments[0] = statement->arguments[1];
    statement->arguments[1] = first;
    return statement->count == 2 && statement->arguments[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           first.type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

/* For a segment register or a part of a word, the encoder wants just one of the widths that may be written. */
static bool resize_register(X86Argument *argument, ZydisRegisterClass class)
{
    if (!is_of_class(argument, ZYDIS_REGCLASS_GPR16) && !is_of_class(argument, ZYDIS_REGCLASS_GPR32) &&
        !is_of_class(argument, ZYDIS_REGCLASS_GPR64))
        return false;
    argument->reg = ZydisRegisterEncode(class, ZydisRegisterGetId(argument->reg));
    return true;
}

bool x86_expand(X86Statement *statement, int attempt)
{
    X86Argument *first = &statement->arguments[0], *second = &statement->arguments[1];
    int count = statement->count;

    if (statement->mnemonic == M(FNSTSW))
        return count == 0 && insert(statement, 0, register_argument(ZYDIS_REGISTER_AX));
    if (statement->mnemonic >= M(F2XM1) && statement->mnemonic <= M(FYL2XP1))
        return expand_x87(statement, attempt);
    if (attempt > 0)
        return false;
    switch (statement->mnemonic) {
    case M(ROL):
    case M(ROR):
    case M(RCL):
    case M(RCR):
    case M(SHL):
    case M(SHR):
    case M(SAR): return count == 1 && x86_append_number(statement, 1);
    case M(SHLD):
    case M(SHRD): return count == 2 && insert(statement, 2, register_argument(ZYDIS_REGISTER_CL));
    case M(AAD):
    case M(AAM): return count == 0 && x86_append_number(statement, 10);
    case M(IMUL): return count == 2 && second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && insert(statement, 0, *first);
    case M(TEST):
    case M(XCHG): return swap_operands(statement);
    case M(MOVSX): return rename_to(statement, M(MOVSXD));
    case M(MOVD):
        return x86_memory_argument(statement) < 0 && count == 2 &&
               (is_of_class(first, ZYDIS_REGCLASS_GPR64) || is_of_class(second, ZYDIS_REGCLASS_GPR64)) &&
               rename_to(statement, M(MOVQ));
    case M(MOV):
        return count == 2 && is_of_class(first, ZYDIS_REGCLASS_SEGMENT) &&
               resize_register(second, ZYDIS_REGCLASS_GPR16);
    case M(PMOVMSKB):
    case M(VPMOVMSKB):
    case M(MOVMSKPS):
    case M(MOVMSKPD):
    case M(VMOVMSKPS):
    case M(VMOVMSKPD):
    case M(PEXTRB):
    case M(PEXTRW):
        return count > 0 && is_of_class(first, ZYDIS_REGCLASS_GPR64) && resize_register(first, ZYDIS_REGCLASS_GPR32);
    case M(BLENDVPS):
    case M(BLENDVPD):
    case M(PBLENDVB):
    case M(SHA256RNDS2): return drop(statement, 2, ZYDIS_REGISTER_XMM0);
    default: return false;
    }
}
