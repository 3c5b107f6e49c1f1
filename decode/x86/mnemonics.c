/* The names of x86 instructions and prefixes: Zydis's, and the others that the manuals and assemblers have. */
#include "decode/basics.h"
#include "decode/x86/parse.h"

#define IS(id) .mnemonic = ZYDIS_MNEMONIC_##id
enum { WAIT = 0x9b };

static const X86Name others[] = {
    {"lock", .prefix = 0xf0},
    {"rep", .prefix = 0xf3},
    {"repe", .prefix = 0xf3},
    {"repz", .prefix = 0xf3},
    {"xrelease", .prefix = 0xf3},
    {"repne", .prefix = 0xf2},
    {"repnz", .prefix = 0xf2},
    {"xacquire", .prefix = 0xf2},
    {"bnd", .prefix = 0xf2},
    {"notrack", .prefix = 0x3e},
    {"es", .prefix = 0x26},
    {"cs", .prefix = 0x2e},
    {"ss", .prefix = 0x36},
    {"ds", .prefix = 0x3e},
    {"fs", .prefix = 0x64},
    {"gs", .prefix = 0x65},
    {"data16", .operand_bits = 16},
    {"o16", .operand_bits = 16},
    {"rex.w", .operand_bits = 64},
    {"rex64", .operand_bits = 64},
    {"o64", .operand_bits = 64},
    {"addr16", .address_bits = 16},
    {"a16", .address_bits = 16},
    {"addr32", .address_bits = 32},
    {"a32", .address_bits = 32},

    {"sal", IS(SHL)},
    {"movabs", IS(MOV), .wide = true},
    {"loopz", IS(LOOPE)},
    {"loopnz", IS(LOOPNE)},
    {"xlatb", IS(XLAT)},
    {"icebp", IS(INT1)},
    {"ud2a", IS(UD2)},
    {"retn", IS(RET)},
    {"retw", IS(RET), .operand_bits = 16},
    {"retf", IS(RET), .far = true},
    {"retfw", IS(RET), .far = true, .operand_bits = 16},
    {"retfq", IS(RET), .far = true, .operand_bits = 64},
    {"sysretd", IS(SYSRET)},
    {"sysretq", IS(SYSRET), .operand_bits = 64},
    {"sysexitd", IS(SYSEXIT)},
    {"sysexitq", IS(SYSEXIT), .operand_bits = 64},
    {"pushw", IS(PUSH), .operand_bits = 16},
    {"popw", IS(POP), .operand_bits = 16},
    {"pushfw", IS(PUSHF), .operand_bits = 16},
    {"popfw", IS(POPF), .operand_bits = 16},
    {"pushaw", IS(PUSHA), .operand_bits = 16},
    {"popaw", IS(POPA), .operand_bits = 16},
    {"iretw", IS(IRET), .operand_bits = 16},
    {"leavew", IS(LEAVE), .operand_bits = 16},

    {"movs", IS(MOVSB), .needs_size = true},
    {"cmps", IS(CMPSB), .needs_size = true},
    {"lods", IS(LODSB), .needs_size = true},
    {"stos", IS(STOSB), .needs_size = true},
    {"scas", IS(SCASB), .needs_size = true},
    {"ins", IS(INSB), .needs_size = true},
    {"outs", IS(OUTSB), .needs_size = true},

    {"wait", IS(FWAIT)},
    {"finit", IS(FNINIT), WAIT},
    {"fclex", IS(FNCLEX), WAIT},
    {"fstcw", IS(FNSTCW), WAIT},
    {"fstsw", IS(FNSTSW), WAIT},
    {"fstenv", IS(FNSTENV), WAIT},
    {"fsave", IS(FNSAVE), WAIT},
    {"fcompi", IS(FCOMIP)},
    {"fucompi", IS(FUCOMIP)},
};

/* Conditions that Zydis has under another name. */
static const struct {
    char other[4], own[4];
} conditions[] = {
    {"e", "z"},   {"ne", "nz"}, {"c", "b"},   {"nae", "b"}, {"nc", "nb"}, {"ae", "nb"}, {"a", "nbe"},
    {"na", "be"}, {"g", "nle"}, {"ng", "le"}, {"ge", "nl"}, {"nge", "l"}, {"pe", "p"},  {"po", "np"},
};

/* What a mnemonic may have in its middle, in place of an immediate: cmpltps is cmpps with 1. */
typedef char Predicate[10];

static const Predicate float_predicates[] = {
    "eq",     "lt",     "le",    "unord",  "neq",    "nlt",      "nle",    "ord",   "eq_uq",   "nge",     "ngt",
    "false",  "neq_oq", "ge",    "gt",     "true",   "eq_os",    "lt_oq",  "le_oq", "unord_s", "neq_us",  "nlt_uq",
    "nle_uq", "ord_s",  "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq",   "true_us",
};
static const Predicate integer_predicates[] = {"eq", "lt", "le", "false", "neq", "nlt", "nle", "true"};
static const Predicate halves[] = {"lql", "hql", [0x10] = "lqh", "hqh"};

static const struct {
    char start[8];
    const Predicate *predicates;
    int count;
} families[] = {
    {"cmp", float_predicates, 8}, {"vcmp", float_predicates, 32}, {"vpcmp", integer_predicates, 8},
    {"pclmul", halves, 0x12},     {"vpclmul", halves, 0x12},
};

/* Zydis has its mnemonics in alphabetical order. */
static ZydisMnemonic find_mnemonic(const char *name)
{
    for (int low = ZYDIS_MNEMONIC_INVALID + 1, high = ZYDIS_MNEMONIC_MAX_VALUE; low <= high;) {
        int middle = (low + high) / 2;
        int order = strcmp(name, ZydisMnemonicGetString(middle));

        if (order == 0)
            return middle;
        if (order < 0)
            high = middle - 1;
        else
            low = middle + 1;
    }
    return ZYDIS_MNEMONIC_INVALID;
}

static ZydisMnemonic find_joined(const char *start, const char *rest)
{
    char name[2 * sizeof others->name];

    stpcpy(stpcpy(name, start), rest);
    return find_mnemonic(name);
}

static const char conditional[][5] = {"j", "set", "cmov"};

static ZydisMnemonic find_conditional(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(conditional); i++) {
        const char *condition = after_prefix(name, conditional[i]);

        for (size_t j = 0; condition && j < COUNT_OF(conditions); j++)
            if (strcmp(condition, conditions[j].other) == 0)
                return find_joined(conditional[i], conditions[j].own);
    }
    return ZYDIS_MNEMONIC_INVALID;
}

static bool find_with_predicate(const char *name, X86Name *found)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *middle = after_prefix(name, families[i].start);

        for (int number = 0; middle && number < families[i].count; number++) {
            const char *predicate = families[i].predicates[number];
            const char *type = *predicate ? after_prefix(middle, predicate) : NULL;

            /* A type is short, as are ps, ub and qdq; cmpltxchg is not a name. */
            found->mnemonic = type && strlen(type) <= 3 ? find_joined(families[i].start, type) : 0;
            if (found->mnemonic) {
                found->has_immediate = true;
                found->immediate = number;
                return true;
            }
        }
    }
    return false;
}

bool x86_find_name(const char *name, X86Name *found)
{
    *found = (X86Name){.mnemonic = find_mnemonic(name)};
    /* Zydis has this name for an instruction of the Xeon Phi. */
    if (found->mnemonic == ZYDIS_MNEMONIC_VPCMPLTD)
        found->mnemonic = ZYDIS_MNEMONIC_INVALID;
    if (!found->mnemonic)
        found->mnemonic = find_conditional(name);
    for (size_t i = 0; !found->mnemonic && i < COUNT_OF(others); i++) {
        if (strcmp(name, others[i].name) == 0) {
            *found = others[i];
            return true;
        }
    }
    if (!found->mnemonic && !find_with_predicate(name, found))
        return false;
    strcpy(found->name, name);
    return true;
}

void x86_report_unknown_mnemonic(Asm *as, AsmWord word)
{
    Nearest nearest = nearest_to(word.text, word.length);
    char name[NEAREST_NAME_SIZE];

    if (strchr(as->at, '%')) {
        asm_error(as, word.text, X86_ATT_MESSAGE);
        return;
    }
    for (ZydisMnemonic mnemonic = ZYDIS_MNEMONIC_INVALID + 1; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++)
        nearest_offer(&nearest, ZydisMnemonicGetString(mnemonic));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        nearest_offer(&nearest, others[i].name);
    for (size_t i = 0; i < COUNT_OF(conditional); i++) {
        for (size_t j = 0; j < COUNT_OF(conditions); j++) {
            stpcpy(stpcpy(name, conditional[i]), conditions[j].other);
            nearest_offer(&nearest, name);
        }
    }
    asm_unknown_instruction(as, word, &nearest);
}
