#include "verify/case.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tercet/findings.h>

#include "decode/arch.h"
#include "decode/basics.h"
#include "decode/hex.h"
#include "decode/nearest.h"
#include "decode/number.h"
#include "machine/machine.h"

const KeyRow case_keys[KEY_COUNT] = {
    [KEY_NAME] = {"name", "name", SHAPE_TEXT},
    [KEY_ARCH] = {"arch", "arch", SHAPE_TEXT},
    [KEY_CPU] = {"cpu", "cpu", SHAPE_TEXT},
    [KEY_ENGINE] = {"engine", "engine", SHAPE_TEXT},
    [KEY_LIMIT] = {"limit", "limit", SHAPE_NUMBER},
    [KEY_HEX] = {"hex", "hex", SHAPE_TEXT},
    [KEY_ASM] = {"asm", "asm", SHAPE_TEXT},
    [KEY_FILE] = {"file", "file", SHAPE_TEXT},
    [KEY_FUNCTION] = {"function", "function", SHAPE_TEXT},
    [KEY_CALL] = {"call", "call", SHAPE_FLAG},
    [KEY_NO_FINDINGS] = {"no_findings", "no-findings", SHAPE_FLAG},
    [KEY_SET] = {"set", "set", SHAPE_PAIRS},
    [KEY_MEMORY] = {"memory", "memory", SHAPE_PAIRS},
    [KEY_EXPECT] = {"expect", "expect", SHAPE_PAIRS},
    [KEY_EXPECT_MEMORY] = {"expect_memory", "expect-memory", SHAPE_PAIRS},
    [KEY_EXPECT_TRAP] = {"expect_trap", "expect-trap", SHAPE_TEXT},
    [KEY_EXPECT_FINDINGS] = {"expect_findings", "expect-findings", SHAPE_LIST},
    [KEY_SAME_AS] = {"same_as", "same-as", SHAPE_TEXT},
    [KEY_IGNORE] = {"ignore", "ignore", SHAPE_LIST},
};

void case_add(Case *c, CaseKey key, const char *name, const char *text)
{
    size_t name_size = strlen(name) + 1, text_size = strlen(text) + 1;
    char *both = surely(malloc(name_size + text_size));

    *APPEND(c->settings, c->setting_count) =
        (Setting){key, memcpy(both, name, name_size), memcpy(both + name_size, text, text_size)};
}

static const Setting *find_setting(const Case *c, CaseKey key)
{
    for (size_t i = 0; i < c->setting_count; i++)
        if (c->settings[i].key == key)
            return &c->settings[i];
    return NULL;
}

const char *case_setting(const Case *c, CaseKey key)
{
    const Setting *setting = find_setting(c, key);

    return setting ? setting->text : NULL;
}

void case_add_defaults(Case *c, const Case *defaults)
{
    for (size_t i = 0; i < defaults->setting_count; i++)
        if (!find_setting(c, defaults->settings[i].key))
            case_add(c, defaults->settings[i].key, "", defaults->settings[i].text);
}

/* Puts the place of a fault before its cause, and returns false. */
static bool blame(const Case *c, const Setting *setting, char error[CASE_ERROR_SIZE])
{
    const KeyRow *row = &case_keys[setting->key];
    char cause[CASE_ERROR_SIZE];

    memcpy(cause, error, strlen(error) + 1);
    if (setting->key == KEY_FILE)
        return fail_with(error, "%.300s: %s", setting->text, cause);
    return fail_with(error, "%s%s%s%.60s: %s", c->has_options ? "--" : "", c->has_options ? row->option : row->key,
                     *setting->name ? " " : "", setting->name, cause);
}

/* ---- Names ---- */

typedef const char *NameAt(const TcArch *arch, unsigned index);

static const char *arch_at(const TcArch *arch, unsigned index)
{
    arch = tc_arch_at(index);
    return arch ? tc_arch_name(arch) : NULL;
}

static const char *finding_at(const TcArch *arch, unsigned index)
{
    (void)arch;
    return tc_finding_name_at(index);
}

static void refuse_name(const TcArch *arch, NameAt *name_at, const char *what, const char *text,
                        char error[CASE_ERROR_SIZE])
{
    enum { MOST_LISTED = 24 };
    Nearest nearest = nearest_to(text, strlen(text));
    unsigned count = 0;

    for (; name_at(arch, count); count++)
        nearest_offer(&nearest, name_at(arch, count));
    fail_with(error, "unknown %s '%.60s'; the nearest is '%s'", what, text, nearest.name);
    for (unsigned i = 0; i < count && count <= MOST_LISTED; i++) {
        size_t length = strlen(error);

        snprintf(error + length, CASE_ERROR_SIZE - length, "%s%s", i ? ", " : ". Choose from ", name_at(arch, i));
    }
}

/* Gives the index of a name, or -1. */
static int look_up(const TcArch *arch, NameAt *name_at, const char *what, const char *text, char error[CASE_ERROR_SIZE])
{
    const char *name;

    for (unsigned i = 0; (name = name_at(arch, i)); i++)
        if (same_name(name, text))
            return (int)i;
    refuse_name(arch, name_at, what, text, error);
    return -1;
}

static int look_up_register(const TcArch *arch, const char *name, char error[CASE_ERROR_SIZE])
{
    int number = tc_find_register(arch, name);

    if (number >= 0)
        return number;

    const char *bare = name + (*name == '%' || *name == '$');
    Nearest nearest = nearest_to(bare, strlen(bare));

    for (int i = 0; i < tc_register_count(arch); i++)
        nearest_offer(&nearest, tc_register(arch, i).name);
    fail_with(error, "%s has no such register; the nearest is '%s'", tc_arch_name(arch), nearest.name);
    return -1;
}

/* ---- Registers and memory ---- */

/* A symbol stands for its address. */
static bool parse_value(const Case *c, const char *text, const TcRegister *r, Value *value, char error[CASE_ERROR_SIZE])
{
    const Symbol *symbol = program_symbol_named(&c->program, text);
    char address[VALUE_TEXT_SIZE];

    if (symbol && r->kind != TC_REGISTER_FLOAT)
        text = value_hex((const uint8_t *)&symbol->address, sizeof symbol->address, address);
    return value_parse(text, r, value, error);
}

static bool add_assignment(const Case *c, State *state, const Setting *setting, char error[CASE_ERROR_SIZE])
{
    int number = look_up_register(c->arch, setting->name, error);

    if (number < 0)
        return false;
    for (size_t i = 0; i < state->register_count; i++)
        if (state->registers[i].number == number)
            return fail_with(error, "the register is given twice");

    Assignment *assignment = APPEND(state->registers, state->register_count);
    TcRegister r = tc_register(c->arch, number);

    assignment->number = number;
    return parse_value(c, setting->text, &r, &assignment->value, error);
}

/* NUMBER, or a symbol or a register with an optional +NUMBER or -NUMBER. */
static bool parse_address(const Case *c, const char *text, Patch *patch)
{
    const char *sign = text + strcspn(text, "+-");

    patch->base = -1;
    if (number_parse(text, &patch->offset))
        return true;
    patch->offset = 0;
    if (*sign && !number_parse(sign + 1, &patch->offset))
        return false;

    char *name = surely(strndup(text, sign - text));
    const Symbol *symbol = program_symbol_named(&c->program, name);

    patch->offset = (*sign == '-' ? -patch->offset : patch->offset) + (symbol ? symbol->address : 0);
    patch->base = symbol ? -1 : tc_find_register(c->arch, name);
    free(name);
    return symbol || (patch->base >= 0 && tc_register(c->arch, patch->base).kind == TC_REGISTER_INTEGER);
}

static bool add_patch(const Case *c, State *state, const Setting *setting, char error[CASE_ERROR_SIZE])
{
    Patch *patch = APPEND(state->memory, state->memory_count);
    uint64_t last = low_mask(tc_address_bits(c->arch));

    if (!parse_address(c, setting->name, patch))
        return fail_with(error, "an address is a number, or a symbol or register with an offset, as in sp+4");
    patch->bytes = surely(malloc(strlen(setting->text) / 2 + 1));
    if (!hex_parse(setting->text, patch->bytes, &patch->size, error))
        return false;
    if (!patch->size)
        return fail_with(error, "has no bytes");
    if (patch->base < 0 && (patch->offset > last || patch->size - 1 > last - patch->offset))
        return fail_with(error, "lies past the end of the %u-bit address space", tc_address_bits(c->arch));
    return true;
}

static void free_state(State *state)
{
    for (size_t i = 0; i < state->memory_count; i++)
        free(state->memory[i].bytes);
    free(state->memory);
    free(state->registers);
    *state = (State){0};
}

/* ---- The settings ---- */

static bool add_item(Case *c, CaseKey key, const char *item, char error[CASE_ERROR_SIZE])
{
    int index = key == KEY_IGNORE ? look_up_register(c->arch, item, error)
                                  : look_up(c->arch, finding_at, "finding", item, error);

    if (index < 0)
        return false;
    if (key == KEY_IGNORE)
        *APPEND(c->ignored, c->ignored_count) = index;
    else
        c->expected_findings |= 1ULL << index;
    return true;
}

static bool add_items(Case *c, const Setting *setting, char error[CASE_ERROR_SIZE])
{
    char *list = surely(strdup(setting->text)), *rest = list;
    bool good = true;

    for (char *item; good && (item = strtok_r(rest, ", ", &rest));)
        good = add_item(c, setting->key, item, error);
    free(list);
    return good;
}

static bool expect_trap(Case *c, const char *name, char error[CASE_ERROR_SIZE])
{
    int index = same_name(name, ANY_TRAP) ? -1 : look_up(c->arch, tc_trap_at, "trap", name, error);

    c->expected_trap = index < 0 ? ANY_TRAP : tc_trap_at(c->arch, index);
    return index >= 0 || same_name(name, ANY_TRAP);
}

static bool apply(Case *c, const Setting *setting, char error[CASE_ERROR_SIZE])
{
    int index;

    switch (setting->key) {
    case KEY_CPU:
        index = look_up(c->arch, tc_model_at, "processor model", setting->text, error);
        c->options.model = index < 0 ? NULL : tc_model_at(c->arch, index);
        return index >= 0;
    case KEY_CALL: c->calls = tc_result_register(c->arch) >= 0; return true; /* a GPU's program is never called */
    case KEY_NO_FINDINGS: c->has_findings = false; return true;
    case KEY_SET: return add_assignment(c, &c->set, setting, error);
    case KEY_EXPECT: return add_assignment(c, &c->expected, setting, error);
    case KEY_MEMORY: return add_patch(c, &c->set, setting, error);
    case KEY_EXPECT_MEMORY: return add_patch(c, &c->expected, setting, error);
    case KEY_EXPECT_TRAP: return expect_trap(c, setting->text, error);
    case KEY_EXPECT_FINDINGS:
        if (*setting->text && find_setting(c, KEY_NO_FINDINGS))
            return fail_with(error, "findings are turned off");
        return add_items(c, setting, error);
    case KEY_SAME_AS: c->reference.arch = c->arch; return program_from_hex(&c->reference, setting->text, error);
    case KEY_IGNORE:
        return find_setting(c, KEY_SAME_AS) ? add_items(c, setting, error)
                                            : fail_with(error, "there is no reference to compare with");
    default: return true;
    }
}

static bool load_program(Case *c, char error[CASE_ERROR_SIZE])
{
    const Setting *code = NULL, *function = find_setting(c, KEY_FUNCTION);
    const char *name = function ? function->text : NULL;
    unsigned count = 0;

    for (CaseKey key = KEY_HEX; key <= KEY_FILE; key++) {
        count += find_setting(c, key) != NULL;
        code = find_setting(c, key) ?: code;
    }
    if (count != 1 || !code)
        return fail_with(error, c->has_options ? "give one of --hex, --asm and FILE; see 'tercet exec --help'"
                                               : "a case needs one of the keys hex, asm and file");
    if (!c->arch && code->key != KEY_FILE)
        return fail_with(error, "%s is missing; use " ARCH_NAMES, c->has_options ? "--arch" : "the key arch");
    if (function && code->key == KEY_HEX)
        return fail_with(error, "hex has no symbols") || blame(c, function, error);
    c->program.arch = c->arch;
    return (code->key == KEY_HEX   ? program_from_hex(&c->program, code->text, error)
            : code->key == KEY_ASM ? program_from_assembly(&c->program, code->text, name, error)
                                   : program_from_file(&c->program, code->text, name, error)) ||
           blame(c, code, error);
}

bool case_resolve_run(Case *c, char error[CASE_ERROR_SIZE])
{
    const Setting *engine = find_setting(c, KEY_ENGINE), *limit = find_setting(c, KEY_LIMIT);
    Engine chosen = ENGINE_AUTO;

    if (engine && !engine_named(engine->text, &chosen))
        return fail_with(error, "unknown engine '%.60s'; choose from " ENGINE_NAMES, engine->text) ||
               blame(c, engine, error);
    c->options.engine = (TcEngine)chosen;
    c->limit = DEFAULT_LIMIT;
    if (limit && (!number_parse(limit->text, &c->limit) || !c->limit))
        return fail_with(error, "'%.60s' is not a whole number from 1 up", limit->text) || blame(c, limit, error);
    return true;
}

bool case_resolve(Case *c, char error[CASE_ERROR_SIZE])
{
    const Setting *arch = find_setting(c, KEY_ARCH);

    c->arch = arch ? tc_arch(arch->text) : NULL;
    if (arch && !c->arch) {
        refuse_name(NULL, arch_at, "architecture", arch->text, error);
        return blame(c, arch, error);
    }
    if (!case_resolve_run(c, error) || !load_program(c, error))
        return false;
    c->arch = c->program.arch;
    c->calls = c->program.is_function && tc_result_register(c->arch) >= 0;
    c->has_findings = true;
    for (size_t i = 0; i < c->setting_count; i++)
        if (!apply(c, &c->settings[i], error))
            return blame(c, &c->settings[i], error);
    return true;
}

void case_extend(Case *c, CaseKey key, const char *name, const char *text)
{
    char error[CASE_ERROR_SIZE];

    case_add(c, key, name, text);

    bool is_valid = apply(c, &c->settings[c->setting_count - 1], error);

    assert(is_valid);
}

static void forget_settings(Case *c, CaseKey first)
{
    size_t kept = 0;

    for (size_t i = 0; i < c->setting_count; i++) {
        if (c->settings[i].key < first) {
            c->settings[kept++] = c->settings[i];
        } else {
            free(c->settings[i].name);
        }
    }
    c->setting_count = kept;
}

void case_forget_expectations(Case *c)
{
    forget_settings(c, KEY_EXPECT);
    free_state(&c->expected);
    program_free(&c->reference);
    c->reference = (Program){0};
    c->expected_trap = NULL;
    c->expected_findings = 0;
}

void case_free(Case *c)
{
    case_forget_expectations(c);
    forget_settings(c, KEY_NAME);
    free_state(&c->set);
    program_free(&c->program);
    free(c->settings);
    free(c->ignored);
}
