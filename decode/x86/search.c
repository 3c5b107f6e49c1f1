/* What an x86 statement leaves open, and what is wrong with one: both are found by trying its neighbours. */
#include "decode/basics.h"
#include "decode/x86/parse.h"

#include <stdio.h>

bool x86_fit_any_form(const X86Statement *statement, unsigned bits, X86Encoding *encoding)
{
    if (x86_fit(statement, bits, encoding))
        return true;
    for (int attempt = 0; attempt < X86_EXPANSIONS; attempt++) {
        X86Statement expanded = *statement;

        if (x86_expand(&expanded, attempt) && x86_fit(&expanded, bits, encoding))
            return true;
    }
    return false;
}

static const uint16_t memory_sizes[] = {1, 2, 4, 8, 16, 32, 64, 6, 10, 0, 14, 28, 48, 94, 108, 512, 576};

enum { SIZE_COUNT = COUNT_OF(memory_sizes) };

/* The size that assemblers assume where several are possible, or 0. */
static unsigned usual_size(const X86Statement *statement, unsigned bits)
{
    bool narrow = statement->operand_bits == 16;

    switch (statement->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
    case ZYDIS_MNEMONIC_JMP:
        if (statement->distance == ZYDIS_BRANCH_TYPE_FAR)
            return narrow ? 4 : 6;
        /* fall through */
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP: return narrow ? 2 : bits / 8;
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_NOP: return narrow ? 2 : 4;
    case ZYDIS_MNEMONIC_FLDENV:
    case ZYDIS_MNEMONIC_FNSTENV: return narrow ? 14 : 28;
    case ZYDIS_MNEMONIC_FRSTOR:
    case ZYDIS_MNEMONIC_FNSAVE: return narrow ? 94 : 108;
    default: return 0;
    }
}

/* Gives a bit for each of memory_sizes that the memory operand could have, and the encoding for one of them. */
static uint32_t find_sizes(X86Statement statement, int memory, unsigned bits, X86Encoding *encoding)
{
    uint32_t found = 0;
    X86Encoding other;

    for (int i = 0; i < SIZE_COUNT; i++) {
        statement.arguments[memory].size = memory_sizes[i];
        if (x86_fit_any_form(&statement, bits, found ? &other : encoding))
            found |= 1U << i;
    }
    return found;
}

static void report_sizes(Asm *as, const X86Argument *memory, uint32_t sizes)
{
    char list[ASM_MESSAGE_SIZE] = "", *end = list;

    for (; sizes; sizes &= sizes - 1) {
        const char *name = x86_size_name(memory_sizes[__builtin_ctz(sizes)]);
        const char *separator = end == list ? "" : sizes & (sizes - 1) ? ", " : " or ";

        end += name ? sprintf(end, "%s'%s ptr'", separator, name) : sprintf(end, "%snone", separator);
    }
    asm_error(as, memory->at, "this operand's size is %s; write %s", memory->size ? "wrong" : "ambiguous", list);
}

static bool fits_somehow(const X86Statement *statement, unsigned bits)
{
    X86Encoding encoding;
    int memory = x86_memory_argument(statement);

    if (memory >= 0 && !statement->arguments[memory].size)
        return find_sizes(*statement, memory, bits, &encoding) != 0;
    return x86_fit_any_form(statement, bits, &encoding);
}

static void choose_broadcast(Asm *as, X86Statement *statement, const X86Argument *memory)
{
    X86Statement other = *statement;

    for (other.broadcast = ZYDIS_BROADCAST_MODE_1_TO_2; other.broadcast <= ZYDIS_BROADCAST_MODE_1_TO_32;
         other.broadcast++) {
        if (!fits_somehow(&other, as->arch->variant))
            continue;
        if (statement->broadcast)
            asm_error(as, memory->at, "this broadcast is ambiguous; add its count, such as {1to4}");
        statement->broadcast = other.broadcast;
    }
    if (!statement->broadcast)
        asm_error(as, memory->at, "this operand cannot be broadcast");
}

/* All that can bear on the size. Gives 0 if an immediate can too, as it can where there is no register. */
static uint64_t shape_of(const X86Statement *statement)
{
    uint64_t shape = statement->mnemonic;
    bool has_register = false;

    for (int i = 0; i < statement->count; i++) {
        const X86Argument *argument = &statement->arguments[i];
        bool is_register = argument->type == ZYDIS_OPERAND_TYPE_REGISTER;

        shape =
            (shape << 3 | argument->type) << 5 | ZydisRegisterGetClass(is_register ? argument->reg : argument->index);
        has_register |= is_register;
    }
    if (!has_register || statement->operand_bits || statement->encodings)
        return 0;
    return (shape << 4 | statement->broadcast) << 3 | statement->count;
}

static bool infer_size(X86Statement *statement, int index, unsigned bits, X86Sizes *known, X86Encoding *encoding)
{
    uint64_t shape = shape_of(statement);
    unsigned slot = shape * 0x9e3779b97f4a7c15 >> 56;

    if (shape && known->shapes[slot] == shape) {
        statement->arguments[index].size = known->sizes[slot];
        if (x86_fit_any_form(statement, bits, encoding))
            return true;
        statement->arguments[index].size = 0;
    }

    uint32_t sizes = find_sizes(*statement, index, bits, encoding);
    if (__builtin_popcount(sizes) != 1)
        return false;
    known->shapes[slot] = shape;
    known->sizes[slot] = memory_sizes[__builtin_ctz(sizes)];
    return true;
}

bool x86_fit_memory(Asm *as, X86Statement *statement, X86Sizes *known, X86Encoding *encoding)
{
    int index = x86_memory_argument(statement);
    X86Argument *memory = &statement->arguments[index];
    unsigned bits = as->arch->variant;

    if (statement->any_broadcast && !statement->broadcast)
        choose_broadcast(as, statement, memory);
    if (!memory->size)
        memory->size = usual_size(statement, bits);
    return memory->size ? x86_fit_any_form(statement, bits, encoding)
                        : infer_size(statement, index, bits, known, encoding);
}

/* Failures */

static bool fits_with(X86Statement statement, int index, int64_t number, unsigned bits)
{
    statement.arguments[index].value.number = number;
    return fits_somehow(&statement, bits);
}

/* Finds the range of an immediate or a displacement by trying its likely ends. */
static void report_range(Asm *as, const X86Statement *statement, int index)
{
    const X86Argument *argument = &statement->arguments[index];
    unsigned bits = as->arch->variant;

    for (int width = 32; width >= 4 && argument->type != ZYDIS_OPERAND_TYPE_REGISTER; width /= 2) {
        int64_t half = (int64_t)1 << (width - 1);

        if (fits_with(*statement, index, half - 1, bits)) {
            asm_in_range(as, argument->value, fits_with(*statement, index, -half, bits) ? -half : 0,
                         fits_with(*statement, index, 2 * half - 1, bits) ? 2 * half - 1 : half - 1,
                         argument->type == ZYDIS_OPERAND_TYPE_MEMORY ? "the displacement" : "the immediate");
            return;
        }
    }
}

void x86_report_misfit(Asm *as, const X86Statement *statement)
{
    unsigned bits = as->arch->variant;
    int memory = x86_memory_argument(statement);
    X86Statement plain = *statement;
    X86Encoding encoding;

    for (int i = 0; i < statement->count; i++)
        report_range(as, statement, i);
    if (memory >= 0) {
        X86Argument *address = &plain.arguments[memory];
        uint32_t sizes = find_sizes(plain, memory, bits, &encoding);

        if (sizes)
            report_sizes(as, address, sizes);
        address->reg = bits == 64 ? ZYDIS_REGISTER_RAX : ZYDIS_REGISTER_EAX;
        address->index = address->scale = address->value.number = 0;
        if (fits_somehow(&plain, bits))
            asm_error(as, address->at, "these registers cannot make an address here");
    }
    if (fits_somehow(statement, bits == 64 ? 32 : 64))
        asm_error(as, statement->word.text, "only %s has this instruction", bits == 64 ? "i386" : "x86_64");
    asm_error(as, statement->word.text, "'%.*s' has no form with %s", (int)statement->word.length, statement->word.text,
              statement->count ? "these operands" : "no operands");
}
