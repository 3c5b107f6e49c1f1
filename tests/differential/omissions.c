#include "tests/differential/omissions.h"

#include <string.h>

static bool is_far(const Insn *insn)
{
    return insn->in.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
}

static bool is_system_call(const Insn *insn)
{
    return (uint8_t)insn->in.raw.imm[0].value.u == 0x80;
}

static bool is_narrow_branch(const Insn *insn)
{
    return insn->in.stack_width == 64 && insn->in.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE &&
           insn->in.attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE;
}

static bool is_wide(const Insn *insn)
{
    return insn->in.operand_width == 64;
}

static bool is_register_prefetch(const Insn *insn)
{
    return insn->in.opcode_map == ZYDIS_OPCODE_MAP_0F && insn->in.opcode == 0x0d && insn->in.raw.modrm.mod == 3;
}

static bool has_repeat_prefix(const Insn *insn)
{
    return memchr(insn->bytes, 0xf2, insn->in.raw.prefix_count) || memchr(insn->bytes, 0xf3, insn->in.raw.prefix_count);
}

static bool has_rex_b(const Insn *insn)
{
    return insn->in.raw.rex.B;
}

static bool has_vex_w(const Insn *insn)
{
    return insn->in.raw.vex.W;
}

static bool is_narrow_load(const Insn *insn)
{
    return insn->in.operand_width == 16 && insn->in.raw.modrm.mod != 3;
}

const Omission omissions[] = {
    {"system-call", "it would leave the sandbox", "syscall sysenter sysexit sysret", NULL},
    {"int-0x80", "it would leave the sandbox", "int", is_system_call},
    {"far-transfer", "it could leave the sandbox", "call jmp ret", is_far},
    {"interrupt-return", "it could leave the sandbox", "iret iretd iretq", NULL},
    {"hypervisor", "the host's hypervisor would answer", "vmcall vmmcall vmfunc rdpmc monitor mwait", NULL},
    {"system-tables", "the host's kernel answers, or refuses, as it is configured", "sgdt sidt sldt smsw str", NULL},
    {"narrow-branch", "in 64-bit mode AMD obeys an operand-size prefix on a branch, and Intel ignores it", NULL,
     is_narrow_branch},
    {"wide-far-pointer", "with REX.W, Intel loads a 64-bit offset and AMD a 32-bit one", "lfs lgs lss", is_wide},
    {"register-prefetch", "0F 0D with a register operand does nothing on Intel, and is undefined on AMD", "nop",
     is_register_prefetch},
    {"repeated-loop", "on AMD a repeat prefix replaces the condition", "loope loopne", has_repeat_prefix},
    {"extended-pause", "with REX.B, AMD exchanges r8 and rax", "pause", has_rex_b},
    {"wide-lane", "in 32-bit mode Intel ignores VEX.W here, and AMD refuses it", "vpextrd vpinsrd", has_vex_w},
    {"narrow-extension", "into a 16-bit register, Intel reads two bytes and AMD four", "movsxd", is_narrow_load},
    {NULL, NULL, NULL, NULL},
};

static bool names(const Omission *omission, ZydisMnemonic mnemonic)
{
    return !omission->mnemonics || list_has(omission->mnemonics, ZydisMnemonicGetString(mnemonic));
}

const Omission *omission_of(const Insn *insn)
{
    static uint32_t rows[MNEMONICS];
    uint32_t *candidates = &rows[insn->in.mnemonic];

    if (!*candidates)
        for (unsigned i = 0; omissions[i].name; i++)
            *candidates |= (uint32_t)names(&omissions[i], insn->in.mnemonic) << i;
    for (uint32_t left = *candidates; left; left &= left - 1) {
        const Omission *omission = &omissions[__builtin_ctz(left)];

        if (!omission->applies || omission->applies(insn))
            return omission;
    }
    return NULL;
}

bool mnemonic_is_omitted(ZydisMnemonic mnemonic)
{
    for (const Omission *omission = omissions; omission->name; omission++)
        if (!omission->applies && names(omission, mnemonic))
            return true;
    return false;
}

bool may_be_newer_instruction(const Fields *fields)
{
    static const struct {
        uint8_t map, first, last;
    } ranges[] = {
        {0, 0x0f, 0x0f}, {0, 0x26, 0x26}, {0, 0x2e, 0x2e}, {0, 0x36, 0x36}, {0, 0x3e, 0x3e}, /* escapes and prefixes */
        {0, 0x40, 0x4f}, {0, 0x64, 0x67}, {0, 0xc4, 0xc5}, {0, 0xf0, 0xf3}, {1, 0x38, 0x3f}, /* likewise */
        {0, 0x62, 0x62}, {0, 0x8f, 0x8f}, {0, 0xd5, 0xd5},                                   /* EVEX, XOP, REX2 */
        {1, 0x00, 0x01}, {1, 0x05, 0x0f}, {1, 0x20, 0x27}, {1, 0x30, 0x37}, {1, 0xa6, 0xa7}, /* the system's */
        {1, 0xae, 0xae}, {1, 0xc7, 0xc7}, {2, 0xd8, 0xff}, {3, 0xf0, 0xff}, {2, 0x80, 0x8b}, /* still growing */
    };

    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (fields->map == ranges[i].map && fields->opcode >= ranges[i].first && fields->opcode <= ranges[i].last)
            return true;
    return false;
}
