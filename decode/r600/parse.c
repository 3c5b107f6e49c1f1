#include "decode/basics.h"
#include "decode/r600/operands.h"
#include "decode/r600/snippet.h"
#include "decode/r600/table.h"

#include <stdio.h>

/* Names */

typedef struct {
    const R600Row *rows;
    size_t count;
    const char *prefix; /* which the text may have before a row's name */
} Table;

enum { CF_TABLE, FETCH_TABLE, ALU_TABLE, LDS_TABLE, TABLE_COUNT };

static const Table tables[TABLE_COUNT] = {
    {r600_cf_rows, R600_CF_OP_COUNT, "CF_"},
    {r600_fetch_rows, R600_FETCH_OP_COUNT, "TEX_"},
    {r600_alu_rows, R600_ALU_OP_COUNT, ""},
    {r600_lds_rows, R600_LDS_OP_COUNT, ""},
};
static const Table rat_table = {r600_rat_rows, R600_RAT_OP_COUNT, ""};

/* Other spellings, from LLVM and Mesa. */
static const char *const aliases[][2] = {
    {"MULHI", "MULHI_UINT"},        {"ASHR_INT", "ASHR"},
    {"LSHR_INT", "LSHR"},           {"LSHL_INT", "LSHL"},
    {"END_LOOP", "LOOP_END"},       {"CONTINUE", "LOOP_CONTINUE"},
    {"LDS_WRXCHG", "LDS_WRITE"},    {"LDS_WRXCHG_RET", "LDS_XCHG_RET"},
    {"LDS_CMPST", "LDS_CMP_STORE"}, {"LDS_CMPST_RET", "LDS_CMP_XCHG_RET"},
};

static AsmWord without_alias(AsmWord word)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (asm_word_is(word, aliases[i][0]))
            return (AsmWord){aliases[i][1], strlen(aliases[i][1])};
    return word;
}

/* Gives 0 for a name that is not in the table. */
static unsigned find_row(const Table *table, AsmWord word)
{
    size_t skip = strlen(table->prefix);

    if (word.length > skip && asm_word_is((AsmWord){word.text, skip}, table->prefix))
        word = (AsmWord){word.text + skip, word.length - skip};
    for (unsigned op = 1; op < table->count; op++)
        if (((*word.text ^ *table->rows[op].name) & 0x1f) == 0 && asm_word_is(word, table->rows[op].name))
            return table->rows + op == r600_alu_rows + R600_ALU_LDS ? 0 : op;
    return 0;
}

static void offer_rows(const Asm *as, const Table *table, Nearest *nearest)
{
    char name[NEAREST_NAME_SIZE];

    for (const R600Row *row = table->rows; row < table->rows + table->count; row++) {
        bool has_prefix = row->form == R600_FORM_TEXTURE || row == &r600_cf_rows[R600_CF_END];

        snprintf(name, sizeof name, "%s%s", has_prefix ? table->prefix : "", row->name);
        if (row->opcode[generation_of(as)] != R600_NO_OPCODE || row == &r600_cf_rows[R600_CF_END])
            nearest_offer(nearest, name);
    }
}

static bool check_generation(Asm *as, AsmWord word, const R600Row *row)
{
    char others[64] = "", *end = others;

    if (row->opcode[generation_of(as)] != R600_NO_OPCODE)
        return true;
    for (R600Generation generation = 0; generation < R600_GEN_COUNT; generation++)
        if (row->opcode[generation] != R600_NO_OPCODE)
            end = stpcpy(stpcpy(end, end == others ? "" : ", "), r600_architecture_name(generation));
    return asm_error(as, word.text, "%s has no %s; it is on %s", as->arch->name, row->name, others);
}

/* Options */

static const R600Option *find_option(AsmWord word, R600Form form)
{
    for (const R600Option *option = r600_options; option->name; option++)
        if (option->forms >> form & 1 && asm_word_is(word, option->name))
            return option;
    return NULL;
}

static int accept_value_name(Asm *as, const char *const *names)
{
    for (int i = 0; names && names[i]; i++)
        if (asm_accept_word(as, names[i]))
            return i;
    return -1;
}

static int64_t parse_option_value(Asm *as, const R600Option *option, int64_t min, int64_t max)
{
    int named = accept_value_name(as, option->values);

    if (named < 0 && option->values == r600_vector_swizzles)
        named = accept_value_name(as, r600_trans_swizzles);
    if (named >= 0)
        return named;
    if (!option->values || *as->at == '(' || (*as->at >= '0' && *as->at <= '9'))
        return r600_parse_integer(as, min, max, option->name);

    char names[ASM_MESSAGE_SIZE], *end = names;
    for (const char *const *name = option->values; *name; name++)
        end = stpcpy(stpcpy(end, *name), name[1] ? ", " : " or a number");
    return asm_expected(as, names);
}

/* Gives the option that it has set, or NULL. */
static const R600Option *parse_option(Asm *as, R600Form form, void *insn)
{
    AsmWord word = asm_word_at(as->at);
    const R600Option *option = find_option(word, form);
    int64_t min, max;

    if (word.length == 0 || memchr(word.text, '.', word.length) || *word.text <= '9' || word.text[word.length] == '[') {
        asm_error(as, as->at, "the instruction has all its operands; only options such as NAME=1 can follow");
    } else if (!option) {
        Nearest nearest = nearest_to(word.text, word.length);

        for (const R600Option *other = r600_options; other->name; other++)
            if (r600_option_range(other, form, generation_of(as), &min, &max))
                nearest_offer(&nearest, other->name);
        asm_unknown(as, word, "option of this instruction", &nearest);
    } else if (!r600_option_range(option, form, generation_of(as), &min, &max)) {
        asm_error(as, word.text, "on %s this instruction has no %s", as->arch->name, option->name);
    } else {
        asm_word(as);
        if (max == 1 && *as->at != '=')
            r600_option_set(option, insn, 1);
        else if (asm_expect(as, '='))
            r600_option_set(option, insn, parse_option_value(as, option, min, max));
    }
    return as->failed ? NULL : option;
}

static bool has_more_options(Asm *as)
{
    asm_accept(as, ',');
    return !at_instruction_end(as);
}

/* Control flow */

static bool at_window(const Asm *as)
{
    AsmWord word = asm_word_at(as->at);

    return word.length == 3 && asm_word_is((AsmWord){word.text, 2}, "KC") && word.text[3] == '[';
}

/* KC0[CB1:16-47] */
static void parse_window(Asm *as, R600Cf *cf)
{
    int lowest = cf->op == R600_CF_ALU_EXT ? 2 : 0;

    as->at += 2;
    R600Kcache *kcache = &cf->kcache[r600_parse_integer(as, lowest, lowest + 1, "the window") & 1];
    if (asm_expect(as, '[') && !r600_accept_prefix(as, "CB"))
        asm_expected(as, "a buffer and its constants, as in CB0:0-31");
    kcache->bank = r600_parse_integer(as, 0, 15, "the buffer");
    asm_expect(as, ':');

    const char *at = as->at;
    int first = r600_parse_integer(as, 0, 255 * R600_KCACHE_LINE, "the first constant");
    asm_expect(as, '-');
    int count = r600_parse_integer(as, 0, UINT16_MAX, "the last constant") + 1 - first;
    bool follows_loop = asm_accept(as, '+') && (asm_accept_word(as, "AL") || asm_expected(as, "AL"));
    if (first % R600_KCACHE_LINE || (count != R600_KCACHE_WINDOW && (count != R600_KCACHE_LINE || follows_loop)))
        asm_error(as, at, "a window starts at a multiple of 16 and has 32 constants, or without AL 16, as in 16-47");
    kcache->line = first / R600_KCACHE_LINE;
    kcache->mode = follows_loop                ? R600_KCACHE_LOCK_LOOP
                   : count == R600_KCACHE_LINE ? R600_KCACHE_LOCK_1
                                               : R600_KCACHE_LOCK_2;
    asm_expect(as, ']');
}

static void parse_address(Asm *as, uint64_t start, R600Statement *statement)
{
    R600Form form = r600_cf_form(&statement->cf);
    int64_t slots = (int64_t)1 << (form == R600_FORM_ALU ? 22 : generation_of(as) < R600_GEN_EVERGREEN ? 32 : 24);
    bool is_optional = form != R600_FORM_BRANCH || statement->cf.op == R600_CF_POP || statement->cf.op == R600_CF_PUSH;

    if (is_optional && (at_instruction_end(as) || at_window(as) || find_option(asm_word_at(as->at), form)))
        return;
    statement->has_address = statement->address_is_known = true;
    if (asm_accept(as, '@')) {
        statement->cf.address = r600_parse_integer(as, 0, slots - 1, "the address");
        return;
    }

    AsmValue target = asm_expression(as);
    statement->address_is_known = target.known;
    target.number = (int64_t)((uint64_t)target.number - start);
    if (target.known && target.addresses != 1)
        asm_error(as, target.at, "expected a label, or @ and a number of slots from the program's start");
    else if (target.known && target.number % R600_SLOT_SIZE != 0)
        asm_error(as, target.at, "this is not a multiple of 8 bytes from the program's start");
    target.number = target.known ? target.number / R600_SLOT_SIZE : 0;
    statement->cf.address = asm_in_range(as, target, 0, slots - 1, "the slot number");
}

static void parse_export(Asm *as, R600Cf *cf)
{
    int type = accept_value_name(as, (const char *const[]){r600_export_names[0], r600_export_names[1],
                                                           r600_export_names[2], r600_export_names[3], NULL});

    if (type < 0)
        asm_expected(as, "PIXEL[n], POS[n] or PARAM[n]");
    cf->type = type;
    asm_expect(as, '[');
    cf->array_base = r600_parse_integer(as, 0, 8191, "the export's number");
    asm_expect(as, ']');
    asm_expect(as, ',');

    R600Vector data = r600_parse_vector(as);
    cf->gpr = data.gpr;
    cf->gpr_rel = data.rel;
    memcpy(cf->select, data.select, sizeof cf->select);
}

static void parse_stored(Asm *as, R600Cf *cf)
{
    const char *at = as->at;
    R600Vector data = r600_parse_vector(as);

    cf->gpr = data.gpr;
    cf->gpr_rel = data.rel;
    for (size_t i = 0; i < 4; i++) {
        if (data.select[i] == R600_SEL_MASK)
            continue;
        if (data.select[i] > R600_SEL_W || cf->comp_mask >> data.select[i])
            asm_error(as, at, "a store cannot swizzle: name its components in the order X, Y, Z, W");
        cf->comp_mask |= 1 << data.select[i];
    }
}

static void parse_rat(Asm *as, R600Cf *cf)
{
    AsmWord word = asm_word(as);

    cf->rat_op = find_row(&rat_table, word);
    if (cf->rat_op == R600_RAT_INVALID) {
        Nearest nearest = nearest_to(word.text, word.length);

        offer_rows(as, &rat_table, &nearest);
        asm_unknown(as, word, "RAT operation", &nearest);
    }
    check_generation(as, word, &r600_rat_rows[cf->rat_op]);
    parse_stored(as, cf);
    asm_expect(as, ',');

    const char *at = as->at;
    R600Vector index = r600_parse_vector(as);
    if (index.rel || index.count > 1 || index.select[0] != R600_SEL_X)
        asm_error(as, at, "the index is channel X of a plain register, as in T1.X");
    cf->index_gpr = index.gpr;
}

static void parse_cf(Asm *as, uint64_t start, R600Statement *statement)
{
    R600Cf *cf = &statement->cf;
    R600Form form = r600_cf_form(cf);

    statement->kind = R600_IS_CF;
    if ((IN_BRANCH | IN_CLAUSE | IN_ALU) >> form & 1)
        parse_address(as, start, statement);
    else if (form == R600_FORM_EXPORT)
        parse_export(as, cf);
    else if (form == R600_FORM_BUFFER)
        parse_stored(as, cf);
    else if (form == R600_FORM_RAT)
        parse_rat(as, cf);
    while (has_more_options(as)) {
        if ((IN_ALU | IN_EXT) >> form & 1 && at_window(as))
            parse_window(as, cf);
        else
            parse_option(as, form, cf);
    }
}

/* Fetches and ALU instructions */

static void parse_fetch(Asm *as, R600FetchOp op, const struct R600Load *load, R600Statement *statement)
{
    R600Fetch *fetch = &statement->fetch;
    R600Form form = r600_fetch_rows[op].form;
    const char *at = as->at;
    R600Vector dst = r600_parse_vector(as);

    statement->kind = R600_IS_FETCH;
    *fetch = r600_plain_fetch(op, load, generation_of(as));
    if (form == R600_FORM_SEMANTIC && (dst.gpr || dst.rel))
        asm_error(as, at, "SEMANTIC= picks the register; write T0 here");
    asm_expect(as, ',');
    at = as->at;

    R600Vector src = r600_parse_vector(as);
    if (form != R600_FORM_TEXTURE && (src.count != 1 || src.select[0] > R600_SEL_W))
        asm_error(as, at, "the address is one channel, as in T1.X");
    fetch->dst_gpr = dst.gpr;
    fetch->dst_rel = dst.rel;
    fetch->src_gpr = src.gpr;
    fetch->src_rel = src.rel;
    memcpy(fetch->dst_select, dst.select, 4);
    memcpy(fetch->src_select, src.select, form == R600_FORM_TEXTURE ? 4 : 1);
    while (has_more_options(as))
        parse_option(as, form, fetch);
}

static void parse_alu(Asm *as, R600AluOp op, R600LdsOp lds_op, R600Statement *statement)
{
    const R600Row *row = lds_op ? &r600_lds_rows[lds_op] : &r600_alu_rows[op];
    bool has_result =
        !lds_op && (row->sources > 0 || !(at_instruction_end(as) || find_option(asm_word_at(as->at), row->form)));

    statement->kind = R600_IS_ALU;
    statement->alu = (R600Alu){.op = op, .lds_op = lds_op, .sources = row->sources};
    if (has_result)
        r600_parse_result(as, statement);
    for (unsigned i = 0; i < row->sources; i++) {
        if (at_instruction_end(as))
            asm_error(as, as->at, "%s takes %s%u source%s", row->name, has_result ? "a destination and " : "",
                      row->sources, plural(row->sources));
        if (has_result || i > 0)
            asm_expect(as, ',');
        r600_parse_source(as, statement, i);
    }
    while (has_more_options(as)) {
        const R600Option *option = parse_option(as, row->form, &statement->alu);

        statement->has_swizzle |= option && option->offset == offsetof(R600Alu, bank_swizzle);
        statement->has_channel |= option && option->offset == offsetof(R600Alu, dst_chan);
    }
}

static bool report_unknown(Asm *as, AsmWord word, size_t first_table)
{
    Nearest nearest = nearest_to(word.text, word.length);

    if (word.length == 0)
        return asm_expected(as, "an instruction");
    for (size_t i = first_table; i < TABLE_COUNT; i++)
        offer_rows(as, &tables[i], &nearest);
    for (size_t i = 0; first_table == 0 && i < R600_LOAD_COUNT; i++)
        nearest_offer(&nearest, r600_loads[i].name);
    return first_table ? asm_unknown(as, word, "ALU instruction", &nearest)
                       : asm_unknown_instruction(as, word, &nearest);
}

bool r600_parse(Asm *as, uint64_t start, bool in_group, R600Statement *statement)
{
    memset(statement, 0, sizeof *statement);
    statement->at = as->at;

    AsmWord word = asm_word(as);
    int slot = word.length == 1 ? r600_letter_index(R600_SLOT_LETTERS, *word.text) : -1;
    if (slot >= 0)
        word = asm_word(as);

    /* NOP alone is the CF instruction. */
    size_t first = slot >= 0 || in_group || (asm_word_is(word, "NOP") && strstr(as->at, "||")) ? ALU_TABLE : CF_TABLE;
    for (size_t i = 0; first == CF_TABLE && i < R600_LOAD_COUNT; i++) {
        if (asm_word_is(word, r600_loads[i].name)) {
            parse_fetch(as, R600_FETCH_VFETCH, &r600_loads[i], statement);
            return !as->failed;
        }
    }

    AsmWord name = without_alias(word);
    size_t table = first;
    unsigned op = 0;
    while (table < TABLE_COUNT && !(op = find_row(&tables[table], name)))
        table++;
    if (op == 0)
        return report_unknown(as, word, first);

    bool is_end = table == CF_TABLE && op == R600_CF_END;
    if (!is_end && !check_generation(as, word, &tables[table].rows[op]))
        return false;
    if (table == CF_TABLE) {
        statement->cf = is_end ? r600_end_of_program(generation_of(as)) : r600_plain_cf(op);
        parse_cf(as, start, statement);
    } else if (table == FETCH_TABLE) {
        parse_fetch(as, op, NULL, statement);
    } else {
        statement->slot = slot;
        parse_alu(as, table == LDS_TABLE ? R600_ALU_LDS : op, table == LDS_TABLE ? op : R600_LDS_INVALID, statement);
    }
    return !as->failed;
}
