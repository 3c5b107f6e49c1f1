/* The SPARC assembler. The kinds of a statement's operands choose among its mnemonic's forms, and then their values
 * must fit that form's fields. */
#include "decode/basics.h"
#include "decode/sparc/mnemonics.h"
#include "decode/sparc/names.h"
#include "decode/sparc/parse.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

static int named_register(AsmWord name, const SparcName *names, int count)
{
    for (int i = 0; name.length > 0 && i < count; i++)
        if (*names[i] && asm_word_is(name, names[i] + 1))
            return i;
    return -1;
}

static int either(int first, int second)
{
    return first >= 0 ? first : second;
}

static int condition_code(const Operand *operand, AsmWord name)
{
    int cc = named_register(name, sparc_cc_names, 8);
    bool wants_integer = operand->fields & (HAS(BRANCH_ICC) | HAS(TRAP_CC));
    bool wants_float = operand->fields & (HAS(BRANCH_FCC) | HAS(COMPARE_FCC));

    return (cc < SPARC_ICC ? wants_integer : wants_float) ? -1 : cc;
}

/* Gives the number of the register, 0 for an argument that fits and is no register, or -1. */
static int match_argument(const Operand *operand, const SparcArgument *argument)
{
    AsmWord name = argument->name;
    bool is_register = argument->register_count == 1 && !argument->has_value;
    bool is_value = argument->register_count == 0 && argument->has_value;

    if (argument->in_brackets != (operand->syntax == SYNTAX_ADDRESS))
        return -1;
    switch (operand->syntax) {
    case SYNTAX_INTEGER: return is_register ? argument->registers[0] : -1;
    case SYNTAX_SINGLE: return asm_numbered_name(name, "f", 64);
    case SYNTAX_DOUBLE: return either(asm_numbered_name(name, "f", 64), asm_numbered_name(name, "d", 64));
    case SYNTAX_QUAD: return either(asm_numbered_name(name, "f", 64), asm_numbered_name(name, "q", 64));
    case SYNTAX_COPROCESSOR: return asm_numbered_name(name, "c", 32);
    case SYNTAX_ASR: return either(named_register(name, sparc_asr_names, 32), asm_numbered_name(name, "asr", 32));
    case SYNTAX_PRIVILEGED:
        return either(named_register(name, sparc_privileged_names, 32), asm_numbered_name(name, "pr", 32));
    case SYNTAX_NAME: return asm_word_is(name, operand->name) ? 0 : -1;
    case SYNTAX_CC:
    case SYNTAX_OPTIONAL_CC: return condition_code(operand, name);
    case SYNTAX_OPERAND2: return is_register || is_value ? 0 : -1;
    case SYNTAX_ADDRESS:
    case SYNTAX_SUM: return name.length == 0 ? 0 : -1;
    case SYNTAX_ASI: return is_value || asm_word_is(name, "asi") ? 0 : -1;
    default: return is_value ? 0 : -1;
    }
}

typedef struct {
    int matched;           /* how many arguments */
    const Operand *wanted; /* for the first that did not, or NULL if it is one too many */
    const Operand *operands[MAX_OPERANDS];
    int numbers[MAX_OPERANDS];
} Match;

static bool match_form(const Candidate *candidate, const SparcStatement *statement, Match *match)
{
    match->matched = 0;
    for (const uint8_t *id = candidate->operands; *id != NONE; id++) {
        const Operand *operand = match->wanted = &sparc_operands[*id];
        int i = match->matched;

        if (operand->syntax <= SYNTAX_PREDICT)
            continue;

        int number = i < statement->count ? match_argument(operand, &statement->arguments[i]) : -1;
        if (number < 0 && operand->syntax == SYNTAX_OPTIONAL_CC)
            continue;
        if (number < 0)
            return false;
        match->operands[i] = operand;
        match->numbers[match->matched++] = number;
    }
    match->wanted = NULL;
    /* Compilers add the number of a call's arguments. */
    return match->matched == statement->count ||
           (strcmp(statement->mnemonic, "call") == 0 && statement->count == 2 &&
            match_argument(&sparc_operands[SIMM13], &statement->arguments[1]) == 0);
}

static const char *describe(const Operand *operand)
{
    switch (operand->syntax) {
    case SYNTAX_INTEGER: return "an integer register";
    case SYNTAX_SINGLE:
    case SYNTAX_DOUBLE:
    case SYNTAX_QUAD: return "a floating-point register";
    case SYNTAX_COPROCESSOR:
    case SYNTAX_NAME:
    case SYNTAX_ASR: return "a state register";
    case SYNTAX_PRIVILEGED: return "a privileged register";
    case SYNTAX_CC: return operand->fields & HAS(BRANCH_ICC) ? "%icc or %xcc" : "condition codes";
    case SYNTAX_OPERAND2: return "an integer register or a number";
    case SYNTAX_ADDRESS: return "an address in brackets";
    case SYNTAX_SUM: return "a sum such as %o7 + 8";
    case SYNTAX_ASI: return "an address space";
    case SYNTAX_LABEL: return "a label";
    default: return "a number";
    }
}

static void offer_registers(Nearest *nearest)
{
    static const struct {
        const SparcName *names;
        int count;
    } lists[] = {{sparc_register_names, 32}, {sparc_asr_names, 32}, {sparc_privileged_names, 32}, {sparc_cc_names, 8}};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (int j = 0; j < lists[i].count; j++)
            nearest_offer(nearest, lists[i].names[j]);
}

/* Reports a name that no operand of any instruction would take. */
static void check_register_name(Asm *as, const SparcArgument *argument)
{
    SparcArgument bare = {.name = argument->name};

    if (bare.name.length == 0)
        return;
    for (OperandId id = RD; id <= TRAP_CC; id++)
        if (match_argument(&sparc_operands[id], &bare) >= 0)
            return;

    AsmWord word = {bare.name.text - 1, bare.name.length + 1};
    Nearest nearest = nearest_to(word.text, word.length);
    offer_registers(&nearest);
    asm_unknown(as, word, "register", &nearest);
}

/* Names all that the forms which got furthest would take there. */
static void report_mismatch(Asm *as, const Choice *choice, const SparcStatement *statement)
{
    char wanted[ASM_MESSAGE_SIZE] = "";
    int furthest = 0;
    Match match;

    for (const Candidate *candidate = choice->candidates; candidate < choice->candidates + choice->count; candidate++) {
        match_form(candidate, statement, &match);
        if (match.matched > furthest)
            *wanted = '\0';
        furthest = match.matched > furthest ? match.matched : furthest;
        if (match.matched == furthest && match.wanted && !strstr(wanted, describe(match.wanted)))
            snprintf(strchr(wanted, '\0'), sizeof wanted - strlen(wanted), "%s%s", *wanted ? ", or " : "",
                     describe(match.wanted));
    }
    if (furthest < statement->count) {
        as->at = statement->arguments[furthest].at;
        check_register_name(as, &statement->arguments[furthest]);
    }
    if (*wanted)
        asm_expected(as, wanted);
    else
        asm_error(as, as->at, "too many operands");
}

static void set_register(Asm *as, SparcInsn *insn, const Operand *operand, int number, const char *at)
{
    uint8_t *const fields[] = {[SPARC_FIELD_RD] = &insn->rd,
                               [SPARC_FIELD_RS1] = &insn->rs1,
                               [SPARC_FIELD_RS2] = &insn->rs2,
                               [SPARC_FIELD_RS3] = &insn->rs3};

    if (operand->syntax == SYNTAX_QUAD && number % 4 != 0)
        asm_error(as, at, "a quad needs a register whose number is a multiple of 4");
    if ((operand->syntax == SYNTAX_DOUBLE || (operand->fields & HAS(RD_EVEN))) && number % 2 != 0)
        asm_error(as, at, "a doubleword needs an even register");
    if (number >= 32 && (operand->syntax == SYNTAX_SINGLE || !(as->arch->variant & SPARC_V9)))
        asm_error(as, at, "this register does not fit; the range is %%f0 to %%f31");
    *fields[sparc_operand_field(operand)] = number;
}

static int64_t read_immediate(Asm *as, const Operand *operand, AsmValue value)
{
    int64_t min, max;

    sparc_operand_range(operand, &min, &max);
    if (as->arch->address_bits == 32 && value.number >= min + (1LL << 32) && value.number <= UINT32_MAX)
        value.number = (int32_t)value.number;
    if (operand->syntax == SYNTAX_HI)
        return asm_in_range(as, value, 0, max >> 10, "the immediate") << 10;
    return asm_in_range(as, value, min, max, "the immediate");
}

static int64_t read_distance(Asm *as, const Operand *operand, AsmValue target)
{
    int64_t min, max;

    if (as->arch->address_bits == 32)
        asm_in_range(as, target, INT32_MIN, UINT32_MAX, "the address");
    target.number = target.known ? (int64_t)(target.number - asm_address(as)) : 0;
    if (as->arch->address_bits == 32)
        target.number = (int32_t)target.number;
    if (target.number % 4 != 0)
        asm_error(as, target.at, "the target is %" PRId64 " bytes away, which is not a multiple of 4", target.number);
    sparc_operand_range(operand, &min, &max);
    return asm_in_range(as, target, min, max, "the distance");
}

static void set_sum(Asm *as, SparcInsn *insn, const Operand *operand, const SparcArgument *argument)
{
    if (!(operand->fields & HAS(I)) &&
        (argument->has_value || (argument->register_count > 1 && !(operand->fields & HAS(RS2)))))
        asm_error(as, argument->at, "this address can have no offset");
    insn->rs1 = argument->registers[0];
    insn->rs2 = argument->registers[1];
    insn->has_imm = argument->has_value;
    if (argument->has_value)
        insn->imm = read_immediate(as, operand, argument->value);
}

/* The address comes just before. */
static void set_address_space(Asm *as, SparcInsn *insn, const SparcArgument *argument)
{
    if (argument->has_value && insn->has_imm)
        asm_error(as, argument->at, "an address with an offset takes its space from %%asi");
    if (!argument->has_value && argument[-1].register_count == 2)
        asm_error(as, argument->at, "an address with two registers needs the number of its space");
    insn->has_imm = !argument->has_value;
    insn->asi = asm_in_range(as, argument->value, 0, 255, "the address space");
}

static void set_operand(Asm *as, SparcInsn *insn, const Operand *operand, const SparcArgument *argument, int number)
{
    switch (operand->syntax) {
    case SYNTAX_INTEGER ... SYNTAX_PRIVILEGED: set_register(as, insn, operand, number, argument->at); break;
    case SYNTAX_NAME: break;
    case SYNTAX_CC:
    case SYNTAX_OPTIONAL_CC: insn->cc = number; break;
    case SYNTAX_ADDRESS:
    case SYNTAX_SUM: set_sum(as, insn, operand, argument); break;
    case SYNTAX_ASI: set_address_space(as, insn, argument); break;
    case SYNTAX_LABEL: insn->imm = read_distance(as, operand, argument->value); break;
    case SYNTAX_PREFETCH_FCN: insn->rd = asm_in_range(as, argument->value, 0, 31, "the function"); break;
    default:
        insn->has_imm = argument->has_value;
        if (argument->has_value)
            insn->imm = read_immediate(as, operand, argument->value);
        else
            insn->rs2 = argument->registers[0];
    }
}

/* Makes an alias's facts true. Most are so already, since a field that no operand names is zero. */
static void apply_facts(SparcInsn *insn, uint32_t facts)
{
    if (facts & RD_O7)
        insn->rd = REGISTER_O7;
    if (facts & (RS1_O7 | RS1_I7))
        insn->rs1 = facts & RS1_O7 ? REGISTER_O7 : REGISTER_I7;
    if (facts & RD_IS_RS1)
        insn->rs1 = insn->rd;
    if (facts & RD_IS_RS2)
        insn->rs2 = insn->rd;
    if (facts & (IMM_ONE | IMM_EIGHT)) {
        insn->has_imm = true;
        insn->imm = facts & IMM_ONE ? 1 : 8;
    }
    if (facts & (ASI_PRIMARY | ASI_PRIMARY_LITTLE))
        insn->asi = facts & ASI_PRIMARY ? 0x80 : 0x88;
}

static void set_suffixes(Asm *as, SparcInsn *insn, const Candidate *candidate, const SparcStatement *statement)
{
    const char *at = statement->word.text;

    if (statement->annul && !strchr((const char *)candidate->operands, ANNUL))
        asm_error(as, at, "only a branch can have ',a'");
    if (statement->has_prediction && !strchr((const char *)candidate->operands, PREDICT))
        asm_error(as, at, "only a branch on %%icc, %%xcc, %%fccN or a register can have ',pt' or ',pn'");
    insn->annul = statement->annul;
    insn->predict = statement->predict;
    if (sparc_has_condition(candidate->operands)) {
        const char *name = statement->mnemonic[candidate->condition] ? statement->mnemonic + candidate->condition : "a";
        int cond = sparc_find_condition(name, sparc_operands[*candidate->operands].syntax, insn->cc < SPARC_ICC);

        if (cond < 0)
            asm_error(as, at, "%s has no condition '%s'", sparc_cc_names[insn->cc], name);
        insn->cond = cond;
    }
}

static void emit_form(Asm *as, const Candidate *candidate, const SparcStatement *statement, const Match *match)
{
    uint32_t features = as->arch->variant;
    SparcInsn insn = {candidate->op, .cc = candidate->op == SPARC_BICC || candidate->op == SPARC_TCC ? SPARC_ICC : 0};

    if (!(sparc_feature(insn.op) & features))
        asm_error(as, statement->word.text, "this form of '%s' needs %s", statement->mnemonic,
                  features & SPARC_V9 ? "V8, which is the architecture sparc" : "V9: sparc32plus or sparc64");
    for (int i = 0; i < match->matched; i++)
        set_operand(as, &insn, match->operands[i], &statement->arguments[i], match->numbers[i]);
    apply_facts(&insn, candidate->facts);
    set_suffixes(as, &insn, candidate, statement);

    uint32_t word = sparc_encode(&insn);
    if (sparc_decode(word, features).op == SPARC_INVALID)
        asm_error(as, statement->word.text, "'%s' with these operands is illegal on %s", statement->mnemonic,
                  as->arch->name);
    asm_emit_number(as, word, 4);
}

static void assemble_statement(Asm *as)
{
    SparcStatement statement;
    Match match;

    statement.word = asm_word(as);
    asm_lower_case(statement.word, statement.mnemonic, sizeof statement.mnemonic);

    const Choice *choice = sparc_find_choice(as->state, statement.mnemonic);
    if (choice->count == 0 && !sparc_is_set(statement.mnemonic)) {
        sparc_report_unknown_mnemonic(as, statement.word);
        return;
    }
    sparc_parse_operands(as, &statement);
    if (as->failed)
        return;
    if (choice->count == 0) {
        sparc_assemble_set(as, &statement);
        return;
    }
    for (const Candidate *candidate = choice->candidates; candidate < choice->candidates + choice->count; candidate++) {
        if (match_form(candidate, &statement, &match)) {
            emit_form(as, candidate, &statement, &match);
            return;
        }
    }
    report_mismatch(as, choice, &statement);
}

static void pad(const Arch *arch, uint8_t *bytes, size_t size)
{
    uint32_t nop = htobe32(sparc_encode(&(SparcInsn){.op = SPARC_SETHI}));

    for (size_t i = size % arch->unit; i < size; i += sizeof nop)
        memcpy(bytes + i, &nop, sizeof nop);
}

static bool print(const Arch *arch, const uint8_t *bytes, size_t size, uint64_t pc, char *text)
{
    uint32_t word;

    if (size != sizeof word)
        return false;
    memcpy(&word, bytes, sizeof word);

    SparcInsn insn = sparc_decode(be32toh(word), arch->variant);
    return sparc_print(&insn, pc, arch->variant, text) > 0;
}

const AsmBackEnd sparc_assembler = {
    .comment = '!',
    .word_size = 4,
    .state_size = REMEMBERED * sizeof(Choice),
    .statement = assemble_statement,
    .pad = pad,
    .print = print,
    .term = sparc_parse_term,
    .offer_registers = offer_registers,
};
