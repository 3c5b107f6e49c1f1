/* From a statement to bytes, by Zydis's encoder.
 *
 * The encoder wants to be told things that the text leaves open, such as how an immediate is extended, and in places it
 * is wrong. So each way to put the request is tried in turn, and one counts only if its bytes decode to the statement.
 */
#include <assert.h>

#include "decode/basics.h"
#include "decode/x86/parse.h"

enum { MODRM_REGISTERS = 0xc0, EVEX_LENGTH = 0x60 };

typedef struct {
    const X86Statement *statement;
    unsigned bits;
    unsigned address_bits;       /* or 0 if the instruction decides */
    const X86Argument *absolute; /* an address with no register, or NULL */
    X86Encoding *encoding;
    ZydisEncoderRequest request;
    int places[X86_MAX_ARGUMENTS]; /* of each argument in the request */
} Fit;

int x86_memory_argument(const X86Statement *statement)
{
    for (int i = 0; i < statement->count; i++)
        if (statement->arguments[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return i;
    return -1;
}

uint8_t x86_segment_prefix(ZydisRegister segment)
{
    return (uint8_t) "\x26\x2e\x36\x3e\x64\x65"[segment - ZYDIS_REGISTER_ES];
}

void x86_add_prefix(X86Statement *statement, uint8_t prefix)
{
    /* With this many, no instruction fits anyway. */
    if (statement->prefix_count < X86_MAX_LENGTH)
        statement->prefixes[statement->prefix_count++] = prefix;
}

/* As a signed or an unsigned number. */
static bool fits_in(int64_t value, unsigned bits)
{
    return bits >= 64 || (value >= -((int64_t)1 << bits) / 2 && value < (int64_t)1 << bits);
}

static bool is_same_number(int64_t written, int64_t decoded, unsigned bits)
{
    return fits_in(written, bits) && sign_extend(written, bits) == sign_extend(decoded, bits);
}

/* Checking */

static bool is_same_operand(const X86Argument *argument, const ZydisDecodedOperand *operand,
                            const ZydisDecodedInstruction *in)
{
    int64_t number = argument->to_target ? 0 : argument->value.number;

    if (operand->type != argument->type)
        return false;
    switch (operand->type) {
    case ZYDIS_OPERAND_TYPE_REGISTER: return operand->reg.value == argument->reg;
    case ZYDIS_OPERAND_TYPE_POINTER: return operand->ptr.segment == argument->selector && operand->ptr.offset == number;
    case ZYDIS_OPERAND_TYPE_MEMORY:
        return operand->mem.base == argument->reg && operand->mem.index == argument->index &&
               (!argument->index || operand->mem.scale == argument->scale) &&
               is_same_number(number, operand->mem.disp.value, in->address_width) &&
               (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || operand->size == 8 * argument->size);
    default:
        if (operand->imm.is_relative || argument->to_target)
            return operand->imm.is_relative && argument->to_target;
        return is_same_number(number, operand->imm.value.s, operand->imm.is_signed ? in->operand_width : operand->size);
    }
}

static bool has_same_decorations(const X86Statement *statement, const ZydisDecodedInstruction *in)
{
    bool zeroing = in->avx.mask.mode == ZYDIS_MASK_MODE_ZEROING || in->avx.mask.mode == ZYDIS_MASK_MODE_CONTROL_ZEROING;

    return in->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX ||
           (in->avx.mask.reg == (statement->mask ? statement->mask : in->avx.mask.reg) &&
            (zeroing || !statement->zeroing) && in->raw.evex.z == statement->zeroing &&
            in->avx.rounding.mode == statement->rounding && in->avx.has_sae == statement->sae &&
            (in->avx.broadcast.is_static ? 0 : in->avx.broadcast.mode) == statement->broadcast);
}

static bool is_statement(const Fit *fit)
{
    const X86Statement *statement = fit->statement;
    X86Encoding *encoding = fit->encoding;
    const ZydisDecodedInstruction *in = &encoding->decoded.in;

    if (in->length != encoding->length || in->mnemonic != statement->mnemonic ||
        in->operand_count_visible != fit->request.operand_count || !has_same_decorations(statement, in) ||
        (statement->distance == ZYDIS_BRANCH_TYPE_FAR) != (in->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) ||
        (fit->address_bits && in->address_width != fit->address_bits))
        return false;
    for (int i = 0; i < statement->count; i++)
        if (!is_same_operand(&statement->arguments[i], &encoding->decoded.operands[fit->places[i]], in))
            return false;
    return true;
}

/* Encoding */

static void prepend(X86Encoding *encoding, const uint8_t *bytes, size_t count)
{
    memmove(encoding->bytes + count, encoding->bytes, encoding->length);
    memcpy(encoding->bytes, bytes, count);
    encoding->length += count;
}

static size_t count_legacy_prefixes(const X86Encoding *encoding)
{
    size_t count = 0;

    while (count < encoding->length && encoding->bytes[count] && strchr("\x66\x67\xf2\xf3", encoding->bytes[count]))
        count++;
    return count;
}

static void ensure_prefix(X86Encoding *encoding, uint8_t prefix)
{
    if (!memchr(encoding->bytes, prefix, count_legacy_prefixes(encoding)))
        prepend(encoding, &prefix, 1);
}

static void ensure_rex_w(X86Encoding *encoding)
{
    uint8_t *rex = encoding->bytes + count_legacy_prefixes(encoding);

    if (*rex == 0xc4 && encoding->length > 3) { /* VEX has the bit too */
        rex[2] |= 0x80;
        return;
    }
    if (*rex >> 4 != 4) {
        memmove(rex + 1, rex, encoding->bytes + encoding->length++ - rex);
        *rex = 0x40;
    }
    *rex |= 8;
}

/* The encoder shortens an absolute address by a prefix, and then often fails. So it is given one that needs the full
 * width. In 64-bit mode that is negative unless 8 bytes are wanted, which the accumulator's own opcodes would take. */
static int64_t stand_in_address(const Fit *fit, int64_t address)
{
    if (fit->address_bits < 64)
        return fit->address_bits == 16 ? INT16_MAX : INT32_MAX;
    return fit->statement->wide || address != (int32_t)address ? INT64_MAX : INT32_MIN + 1;
}

static bool decode(Fit *fit)
{
    X86Encoding *encoding = fit->encoding;

    return x86_decode(encoding->bytes, encoding->length, fit->bits, 0, &encoding->decoded) == X86_DECODED;
}

static bool try_request(Fit *fit)
{
    const X86Statement *statement = fit->statement;
    X86Encoding *encoding = fit->encoding;
    const ZydisDecodedInstructionRaw *raw = &encoding->decoded.in.raw;

    encoding->length = x86_encode_request(&fit->request, encoding->bytes);
    if (encoding->length == 0)
        return false;
    if (statement->operand_bits == 16)
        ensure_prefix(encoding, 0x66);
    if (statement->operand_bits == 64)
        ensure_rex_w(encoding);
    if (statement->address_bits && statement->address_bits != fit->bits)
        ensure_prefix(encoding, 0x67);
    if (fit->absolute && decode(fit))
        number_to_bytes(encoding->bytes + raw->disp.offset, raw->disp.size / 8, false, fit->absolute->value.number);
    if (!decode(fit) || !is_statement(fit))
        return false;
    /* A move to or from a control or debug register ignores the mod field, but assemblers fill it in. */
    if (statement->mnemonic == ZYDIS_MNEMONIC_MOV && encoding->decoded.in.opcode_map == ZYDIS_OPCODE_MAP_0F)
        encoding->bytes[raw->modrm.offset] |= MODRM_REGISTERS;
    /* {sae} implies the vector's length, and they leave that field clear. */
    if (statement->sae && !statement->rounding)
        encoding->bytes[raw->evex.offset + 3] &= ~EVEX_LENGTH;
    return true;
}

static unsigned width_of(const Fit *fit, const X86Argument *argument)
{
    if (argument->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, argument->reg);
    if (argument->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return 8 * argument->size;
    return fit->statement->operand_bits ? fit->statement->operand_bits : fit->bits;
}

/* Gives whether any of them changed. */
static bool extend_immediates(Fit *fit, unsigned bits, bool is_signed)
{
    bool changed = false;

    for (int i = 0; i < fit->statement->count; i++) {
        const X86Argument *argument = &fit->statement->arguments[i];
        int64_t *immediate = &fit->request.operands[fit->places[i]].imm.s, value = argument->value.number;

        if (argument->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || argument->to_target)
            continue;
        if (bits > 0 && bits < 64 && fits_in(value, bits))
            value = (int64_t)(is_signed ? sign_extend(value, bits) : value & low_mask(bits));
        changed |= *immediate != value;
        *immediate = value;
    }
    return changed;
}

/* First as signed numbers of the destination's width, which gives the shortest form. */
static bool try_immediates(Fit *fit)
{
    extend_immediates(fit, fit->statement->count ? width_of(fit, &fit->statement->arguments[0]) : 0, true);
    return try_request(fit) || (extend_immediates(fit, 8, false) && try_request(fit)) ||
           (extend_immediates(fit, 16, false) && try_request(fit)) ||
           (extend_immediates(fit, 32, false) && try_request(fit)) ||
           (extend_immediates(fit, 8, true) && try_request(fit));
}

/* With four registers, one of the last two is kept in the immediate. */
static bool try_registers(Fit *fit)
{
    bool found = try_immediates(fit);

    for (int i = 3; !found && i >= 2 && fit->request.operand_count >= 4; i--) {
        fit->request.operands[i].reg.is4 = true;
        found = fit->request.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER && try_immediates(fit);
        fit->request.operands[i].reg.is4 = false;
    }
    return found;
}

static unsigned address_width(const Fit *fit, const X86Argument *argument)
{
    ZydisRegister reg = argument->reg ? argument->reg : argument->index;

    if (fit->statement->address_bits)
        return fit->statement->address_bits;
    if (reg >= ZYDIS_REGISTER_AX && reg <= ZYDIS_REGISTER_R15)
        return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return reg == ZYDIS_REGISTER_EIP ? 32 : fit->bits;
}

static void add_operand(Fit *fit, const X86Argument *argument)
{
    ZydisEncoderOperand *operand = &fit->request.operands[fit->request.operand_count++];
    int64_t number = argument->to_target ? 0 : argument->value.number;

    operand->type = argument->type;
    if (argument->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        operand->reg.value = argument->reg;
    } else if (argument->type == ZYDIS_OPERAND_TYPE_POINTER) {
        operand->ptr = (struct ZydisEncoderOperandPtr_){argument->selector, number};
    } else if (argument->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        assert(fit->address_bits);
        operand->mem =
            (struct ZydisEncoderOperandMem_){argument->reg, argument->index, argument->scale,
                                             (int64_t)sign_extend(number, fit->address_bits), argument->size};
        if (!argument->reg && !argument->index) {
            fit->absolute = argument;
            operand->mem.displacement = stand_in_address(fit, number);
        }
        if (fit->statement->mnemonic == ZYDIS_MNEMONIC_LEA)
            operand->mem.size = fit->address_bits / 8;
    }
}

/* `extra` is an operand after the first that the text does not show. */
static bool try_encodings(Fit *fit, ZydisEncodableEncoding encodings, ZydisRegister extra)
{
    const X86Statement *statement = fit->statement;

    if (statement->count + (extra != ZYDIS_REGISTER_NONE) > ZYDIS_ENCODER_MAX_OPERANDS)
        return false;
    fit->request = (ZydisEncoderRequest){
        .machine_mode = fit->bits == 64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
        .allowed_encodings = encodings,
        .mnemonic = statement->mnemonic,
        .branch_type = statement->distance,
        .address_size_hint = fit->address_bits ? __builtin_ctz(fit->address_bits / 8) : 0,
        .evex = {statement->broadcast, statement->rounding, statement->sae, statement->zeroing},
    };
    if (statement->operand_bits == 16 && x86_is_branch(statement->mnemonic) &&
        statement->distance != ZYDIS_BRANCH_TYPE_SHORT && (fit->bits == 32 || !statement->arguments[0].to_target))
        fit->request.branch_width = ZYDIS_BRANCH_WIDTH_16;
    else if (statement->operand_bits && !x86_is_branch(statement->mnemonic))
        fit->request.operand_size_hint = __builtin_ctz(statement->operand_bits / 4);
    for (int i = 0; i < statement->count; i++) {
        fit->places[i] = fit->request.operand_count;
        add_operand(fit, &statement->arguments[i]);
        if (i == 0 && extra)
            add_operand(fit, &(X86Argument){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = extra});
    }
    return try_registers(fit);
}

/* Zydis gives a long nop a register. Several opcodes are nops today, but only 0f 1f is sure to remain one. */
static bool try_long_nop(Fit *fit)
{
    unsigned width = width_of(fit, &fit->statement->arguments[0]);
    ZydisRegister accumulator = width == 16 ? ZYDIS_REGISTER_AX : width == 32 ? ZYDIS_REGISTER_EAX : ZYDIS_REGISTER_RAX;

    if (!try_encodings(fit, ZYDIS_ENCODABLE_ENCODING_LEGACY, accumulator))
        return false;
    fit->encoding->bytes[fit->encoding->decoded.in.raw.modrm.offset - 1] = 0x1f;
    return true;
}

/* In 64-bit mode this clears the upper half, but the encoder would give 0x90, which does not. */
static bool try_exchange_of_eax(Fit *fit)
{
    X86Statement other = *fit->statement;

    other.arguments[0].reg = other.arguments[1].reg = ZYDIS_REGISTER_ECX;
    if (!x86_fit(&other, fit->bits, fit->encoding))
        return false;
    fit->encoding->bytes[fit->encoding->decoded.in.raw.modrm.offset] = MODRM_REGISTERS;
    return true;
}

static bool try_all(Fit *fit)
{
    const X86Statement *statement = fit->statement;
    bool decorated = statement->mask || statement->zeroing || statement->broadcast || statement->sae;
    ZydisEncodableEncoding allowed = statement->encodings ? statement->encodings : ZYDIS_ENCODABLE_ENCODING_MAX_VALUE;
    ZydisEncodableEncoding plain = allowed & ~(ZYDIS_ENCODABLE_ENCODING_EVEX | ZYDIS_ENCODABLE_ENCODING_MVEX);

    if (statement->mnemonic == ZYDIS_MNEMONIC_NOP && statement->count == 1 && !decorated)
        return try_long_nop(fit);
    if (statement->mnemonic == ZYDIS_MNEMONIC_XCHG && statement->count == 2 && x86_memory_argument(statement) < 0 &&
        statement->arguments[0].reg == ZYDIS_REGISTER_EAX && statement->arguments[1].reg == ZYDIS_REGISTER_EAX)
        return try_exchange_of_eax(fit);
    if (!decorated && plain && try_encodings(fit, plain, ZYDIS_REGISTER_NONE))
        return true;
    if (!(allowed & ZYDIS_ENCODABLE_ENCODING_EVEX) || *ZydisMnemonicGetString(statement->mnemonic) != 'v')
        return false;
    return try_encodings(fit, ZYDIS_ENCODABLE_ENCODING_EVEX, statement->mask ? statement->mask : ZYDIS_REGISTER_K0) ||
           (!statement->mask && try_encodings(fit, ZYDIS_ENCODABLE_ENCODING_EVEX, ZYDIS_REGISTER_NONE));
}

bool x86_fit(const X86Statement *statement, unsigned bits, X86Encoding *encoding)
{
    int memory = x86_memory_argument(statement);
    Fit fit;

    fit.statement = statement;
    fit.bits = bits;
    fit.absolute = NULL;
    fit.encoding = encoding;
    fit.address_bits = memory >= 0 ? address_width(&fit, &statement->arguments[memory]) : statement->address_bits;
    return try_all(&fit);
}
