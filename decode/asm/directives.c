/* The directives that all architectures have. */
#include "decode/asm/job.h"
#include "decode/basics.h"

#include <strings.h>
#include <sys/param.h>

static void emit_string(Job *job, int terminator_size)
{
    Asm *as = &job->as;
    const char *start = as->at;

    if (*as->at != '"') {
        asm_expected(as, "a string in double quotes");
        return;
    }
    for (as->at++; *as->at && *as->at != '"';)
        asm_emit_number(as, read_character(as), 1);
    if (!asm_accept(as, '"'))
        asm_error(as, start, "this string has no end");
    emit_zeros(job, terminator_size);
}

static void strings(Job *job, int terminator_size)
{
    do
        emit_string(job, terminator_size);
    while (asm_accept(&job->as, ','));
}

/* A word may be signed or not. */
static int64_t read_word(Asm *as, int size)
{
    AsmValue value = asm_expression(as);

    if (size == 8)
        return value.number;
    return asm_in_range(as, value, -((int64_t)1 << 8 * size) / 2, ((int64_t)1 << 8 * size) - 1, "the value");
}

/* A size of 0 is that of .word. */
static void words(Job *job, int size)
{
    size = size ? size : job->back_end->word_size;
    do {
        if (size == 1 && *job->as.at == '"')
            emit_string(job, 0);
        else
            asm_emit_number(&job->as, read_word(&job->as, size), size);
    } while (asm_accept(&job->as, ','));
}

static void floats(Job *job, int size)
{
    do
        asm_emit_number(&job->as, asm_float(&job->as, size), size);
    while (asm_accept(&job->as, ','));
}

static int64_t read_size(Asm *as)
{
    return asm_in_range(as, asm_expression(as), 0, ASM_MAX_OUTPUT, "the size");
}

static void emit_bytes(Job *job, uint64_t count, uint8_t byte)
{
    uint8_t *bytes = emit_zeros(job, count);

    if (bytes && byte)
        memset(bytes, byte, count);
}

static void skip(Job *job, int unused)
{
    int64_t size = read_size(&job->as);

    (void)unused;
    emit_bytes(job, size, asm_accept(&job->as, ',') ? read_word(&job->as, 1) : 0);
}

/* .fill COUNT, SIZE, VALUE */
static void fill(Job *job, int unused)
{
    Asm *as = &job->as;
    int64_t count = read_size(as);
    int size = asm_accept(as, ',') ? (int)asm_in_range(as, asm_expression(as), 1, 8, "the size") : 1;
    int64_t value = asm_accept(as, ',') ? read_word(as, size) : 0;

    (void)unused;
    uint8_t *bytes = emit_zeros(job, count * size);
    if (!bytes || count == 0 || value == 0)
        return;
    number_to_bytes(bytes, size, as->arch->big_endian, value);
    for (int64_t i = size; i < count * size; i++)
        bytes[i] = bytes[i - size];
}

/* A plain number counts from the origin. */
static void org(Job *job, int unused)
{
    Asm *as = &job->as;
    AsmValue place = asm_expression(as);
    int64_t reached = (int64_t)(asm_address(as) - job->base);

    (void)unused;
    if (job->section != SECTION_CODE && place.addresses != 1)
        asm_error(as, place.at, "outside .text, .org needs an address, such as a label plus a number");
    place.number = (int64_t)(place.number - (place.addresses == 1 ? job->base : 0));

    int64_t offset = asm_in_range(as, place, reached, ASM_MAX_OUTPUT, "the offset");
    emit_bytes(job, offset > reached ? offset - reached : 0, asm_accept(as, ',') ? read_word(as, 1) : 0);
}

static uint64_t read_alignment(Asm *as, bool as_exponent)
{
    AsmValue value = asm_expression(as);

    if (as_exponent)
        return (uint64_t)1 << asm_in_range(as, value, 0, __builtin_ctz(ASM_MAX_OUTPUT), "the exponent");

    int64_t alignment = asm_in_range(as, value, 0, ASM_MAX_OUTPUT, "the alignment");
    if (alignment & (alignment - 1))
        asm_error(as, value.at, "an alignment must be a power of two");
    return alignment && !as->failed ? alignment : 1;
}

/* .align ALIGNMENT, FILL, MOST */
static void align(Job *job, int as_exponent)
{
    Asm *as = &job->as;
    uint64_t alignment = read_alignment(as, as_exponent);
    uint64_t size = -asm_address(as) & (alignment - 1);
    bool has_fill = asm_accept(as, ',') && *as->at != ',';
    int64_t byte = has_fill ? read_word(as, 1) : 0;
    uint64_t most = asm_accept(as, ',') ? read_size(as) : 0;

    if (most && size > most)
        return;
    if (has_fill)
        emit_bytes(job, size, byte);
    else
        emit_padding(job, size);
}

static AsmWord read_name(Asm *as)
{
    if (asm_word_at(as->at).length == 0 || digit_value(*as->at) < 10)
        asm_expected(as, "a name");

    AsmWord name = asm_word(as);
    asm_expect(as, ',');
    return name;
}

static void equate(Job *job, int unused)
{
    AsmWord name = read_name(&job->as);

    (void)unused;
    if (!job->as.failed)
        define_constant(job, name, asm_expression(&job->as));
}

/* Sections are chosen in the first pass only, so what chooses one cannot wait for a later. */
static bool may_choose_section(Job *job, const char *at)
{
    bool constant = !job->provisional;

    job->provisional = false;
    if (!constant)
        asm_error(&job->as, at, "this directive cannot depend on an address");
    return !job->as.failed && job->pass == 1;
}

/* .comm NAME, SIZE, ALIGNMENT */
static void common(Job *job, int unused)
{
    Asm *as = &job->as;
    AsmWord name = read_name(as);
    int64_t size = read_size(as);
    uint64_t alignment = asm_accept(as, ',') ? read_alignment(as, false) : SECTION_ALIGNMENT;
    SectionId previous = job->previous_section;

    (void)unused;
    if (job->back_end->sequential)
        asm_error(as, name.text, "%s has no sections; use a label and .skip", as->arch->name);
    if (!may_choose_section(job, name.text))
        return;
    select_section(job, SECTION_COMMON);
    job->common_alignment = MAX(alignment, job->common_alignment);
    emit_zeros(job, -job->out->size & (alignment - 1));
    define_label(job, name);
    emit_zeros(job, size);
    select_section(job, job->previous_section);
    job->previous_section = previous;
}

static void ignore(Job *job, int unused)
{
    (void)unused;
    job->as.at = strchr(job->as.at, '\0');
}

static SectionId section_named(const char *text)
{
    static const char discarded[][10] = {".debug", ".note", ".comment", ".eh_frame"};

    text += *text == '"';
    for (size_t i = 0; i < COUNT_OF(discarded); i++)
        if (after_prefix_in_any_case(text, discarded[i]))
            return SECTION_DISCARDED;
    if (after_prefix_in_any_case(text + (*text == '.'), "text") || strstr(text, "\"ax") || strstr(text, "#execinstr"))
        return SECTION_CODE;
    return SECTION_DATA;
}

enum { BY_NAME = -1, BY_NUMBER = -2, PREVIOUS = -3 };

static void section(Job *job, int which)
{
    const char *at = job->as.at;

    if (which == BY_NAME) {
        which = section_named(job->as.at);
        ignore(job, 0);
    } else if (which == BY_NUMBER) {
        which = asm_expression(&job->as).number ? SECTION_DATA : SECTION_CODE;
    }
    if (may_choose_section(job, at))
        select_section(job, which == PREVIOUS ? job->previous_section : (SectionId)which);
}

/* .code32, .code64 and NASM's `bits` can only confirm the architecture. */
static void mode(Job *job, int bits)
{
    Asm *as = &job->as;
    const char *at = as->at;

    if ((bits ? bits : asm_expression(as).number) != as->arch->address_bits)
        asm_error(as, at, "the code of %s has %d bits; choose another architecture", as->arch->name,
                  as->arch->address_bits);
}

static const struct {
    char name[16];
    void (*run)(Job *job, int argument);
    int argument;
} directives[] = {
    /* clang-format off */
    {".byte", words, 1},
    {".half", words, 2}, {".hword", words, 2}, {".short", words, 2}, {".value", words, 2}, {".2byte", words, 2},
    {".uahalf", words, 2},
    {".word", words, 0},
    {".long", words, 4}, {".int", words, 4}, {".4byte", words, 4}, {".uaword", words, 4},
    {".quad", words, 8}, {".xword", words, 8}, {".8byte", words, 8}, {".uaxword", words, 8},
    {".float", floats, 4}, {".single", floats, 4}, {".double", floats, 8},
    {".ascii", strings, 0}, {".asciz", strings, 1}, {".string", strings, 1},
    {".skip", skip, 0}, {".space", skip, 0}, {".zero", skip, 0}, {".fill", fill, 0}, {".org", org, 0},
    {".align", align, false}, {".balign", align, false}, {".p2align", align, true},
    {".equ", equate, 0}, {".set", equate, 0},
    {".comm", common, 0}, {".common", common, 0}, {".lcomm", common, 0},
    {".text", section, SECTION_CODE}, {".data", section, SECTION_DATA}, {".rodata", section, SECTION_DATA},
    {".bss", section, SECTION_DATA}, {".section", section, BY_NAME}, {".seg", section, BY_NAME},
    {".subsection", section, BY_NUMBER}, {".previous", section, PREVIOUS},
    {".code16", mode, 16}, {".code32", mode, 32}, {".code64", mode, 64},
    {".globl", ignore, 0}, {".global", ignore, 0}, {".local", ignore, 0}, {".weak", ignore, 0}, {".extern", ignore, 0},
    {".hidden", ignore, 0}, {".protected", ignore, 0}, {".internal", ignore, 0}, {".type", ignore, 0},
    {".size", ignore, 0}, {".file", ignore, 0}, {".loc", ignore, 0}, {".ident", ignore, 0}, {".proc", ignore, 0},
    {".register", ignore, 0}, {".empty", ignore, 0}, {".arch", ignore, 0}, {".intel_syntax", ignore, 0},
    {".addrsig", ignore, 0}, {".addrsig_sym", ignore, 0}, {".gnu_attribute", ignore, 0}, {".cfi_", ignore, 0},
    /* NASM's */
    {"db", words, 1}, {"dw", words, 2}, {"dd", words, 4}, {"dq", words, 8}, {"align", align, false},
    {"section", section, BY_NAME}, {"global", ignore, 0}, {"bits", mode, 0},
    /* clang-format on */
};

enum { DIRECTIVE_COUNT = COUNT_OF(directives) };

bool asm_directive(Asm *as, AsmWord name)
{
    Job *job = job_of(as);
    char key[sizeof directives->name];

    if (after_prefix_in_any_case(name.text, ".cfi_"))
        name.length = strlen(".cfi_");
    asm_lower_case(name, key, sizeof key);
    for (int i = 0; i < DIRECTIVE_COUNT; i++) {
        if (memcmp(key, directives[i].name, sizeof key) != 0)
            continue;
        if (job->section == SECTION_DISCARDED && directives[i].run != section && directives[i].run != common)
            ignore(job, 0);
        else
            directives[i].run(job, directives[i].argument);
        return true;
    }
    return false;
}

void report_unknown_directive(Job *job, AsmWord name)
{
    Nearest nearest = nearest_to(name.text, name.length);

    for (int i = 0; i < DIRECTIVE_COUNT; i++)
        nearest_offer(&nearest, directives[i].name);
    asm_unknown(&job->as, name, "directive", &nearest);
}
