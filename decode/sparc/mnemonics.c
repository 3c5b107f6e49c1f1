#include "decode/sparc/mnemonics.h"

#include "decode/sparc/names.h"

#include <assert.h>

/* Stands for the operands of the row. */
enum { ROW_OPERANDS = 0xff };

static const Alias spellings[] = {
#define ALIAS(id, mnemonic, operands, facts) {SPARC_##id, facts, {mnemonic, {UNWRAP operands}}},
#define SYNONYM(id, mnemonic) {SPARC_##id, 0, {mnemonic, {ROW_OPERANDS}}},
#include "decode/sparc/spellings.def"
#undef ALIAS
#undef SYNONYM
    {.op = SPARC_INVALID},
};

static int index_of(const char *name, const SparcName *names, int count)
{
    for (int i = 0; *name && i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

int sparc_find_condition(const char *name, Syntax syntax, bool of_floats)
{
    static const SparcName synonyms[16] = {[1] = "z", [5] = "lu", [9] = "nz", [13] = "geu"};
    static const SparcName float_synonyms[16] = {[1] = "nz", [9] = "z"};
    const SparcName *names = of_floats ? sparc_float_conditions : sparc_integer_conditions;
    const SparcName *others = of_floats ? float_synonyms : synonyms;
    int count = 16;

    if (syntax == SYNTAX_CP_CONDITION) {
        names = others = sparc_coprocessor_conditions;
    } else if (syntax != SYNTAX_CONDITION) {
        names = sparc_branch_rconds;
        others = sparc_move_rconds;
        count = 8;
    }

    int found = index_of(name, names, count);
    return found >= 0 ? found : index_of(name, others, count);
}

bool sparc_has_condition(const uint8_t *operands)
{
    return *operands != NONE && sparc_operands[*operands].syntax < SYNTAX_ANNUL;
}

static void offer(Choice *choice, SparcOp op, uint32_t facts, const Form *form)
{
    if (form->mnemonic[0] != choice->mnemonic[0])
        return;

    const uint8_t *operands = form->operands[0] == ROW_OPERANDS ? sparc_rows[op].form.operands : form->operands;
    size_t length = strlen(form->mnemonic);
    const char *rest = choice->mnemonic + length;
    if (strncmp(choice->mnemonic, form->mnemonic, length) != 0)
        return;
    if (sparc_has_condition(operands)) {
        Syntax syntax = sparc_operands[*operands].syntax;

        if (!*rest && (sparc_operands[*operands].fields & HAS(COND)))
            rest = "a";
        if (sparc_find_condition(rest, syntax, false) < 0 && sparc_find_condition(rest, syntax, true) < 0)
            return;
    } else if (*rest) {
        return;
    }
    assert(choice->count < MAX_CANDIDATES);
    choice->candidates[choice->count++] = (Candidate){operands, facts, op, length};
}

const Choice *sparc_find_choice(Choice remembered[REMEMBERED], const char mnemonic[16])
{
    enum { MAX_PROBES = 16 };
    unsigned hash = asm_hash(mnemonic);
    Choice *choice = NULL;

    for (unsigned probe = 0; !choice || choice->count > 0; probe++) {
        choice = &remembered[(hash + probe) % REMEMBERED];
        if (memcmp(choice->mnemonic, mnemonic, sizeof choice->mnemonic) == 0)
            return choice;
        if (probe == MAX_PROBES) { /* full of what was needed once */
            memset(remembered, 0, REMEMBERED * sizeof *remembered);
            choice = &remembered[hash % REMEMBERED];
        }
    }
    memcpy(choice->mnemonic, mnemonic, sizeof choice->mnemonic);
    choice->count = 0;
    for (const Alias *alias = spellings; alias->op != SPARC_INVALID; alias++)
        offer(choice, alias->op, alias->facts, &alias->form);
    for (SparcOp op = SPARC_INVALID + 1; op < SPARC_OP_COUNT; op++)
        offer(choice, op, 0, &sparc_rows[op].form);
    for (const Alias *alias = sparc_aliases; alias->op != SPARC_INVALID; alias++)
        offer(choice, alias->op, alias->facts, &alias->form);
    return choice;
}

void sparc_report_unknown_mnemonic(Asm *as, AsmWord word)
{
    Nearest nearest = nearest_to(word.text, word.length);
    char name[NEAREST_NAME_SIZE];

    for (SparcOp op = SPARC_INVALID + 1; op < SPARC_OP_COUNT; op++) {
        const Form *form = &sparc_rows[op].form;
        bool conditional = sparc_has_condition(form->operands);

        if (!conditional)
            nearest_offer(&nearest, form->mnemonic);
        for (int i = 0; conditional && sparc_operands[form->operands[0]].syntax == SYNTAX_CONDITION && i < 16; i++) {
            stpcpy(stpcpy(name, form->mnemonic),
                   form->mnemonic[0] == 'f' ? sparc_float_conditions[i] : sparc_integer_conditions[i]);
            nearest_offer(&nearest, name);
        }
    }
    for (const Alias *alias = sparc_aliases; alias->op != SPARC_INVALID; alias++)
        nearest_offer(&nearest, alias->form.mnemonic);
    for (const Alias *alias = spellings; alias->op != SPARC_INVALID; alias++)
        nearest_offer(&nearest, alias->form.mnemonic);
    nearest_offer(&nearest, "set");
    asm_unknown_instruction(as, word, &nearest);
}
