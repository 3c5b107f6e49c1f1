/* The assembler's passes. job.h says how they divide the work. */
#include "decode/asm/job.h"
#include "decode/basics.h"

#include <stdlib.h>

/* Real programs settle in a few passes. The limits keep a chain of branches that each push the next out of reach from
 * taking one pass for each. */
enum { PATIENT_PASSES = 16, MAX_PASSES = 64 };

static const TcAssemblyError out_of_memory = {.line = 1, .column = 1, .message = "out of memory"};
static const TcAssemblyError too_long = {
    .line = 1, .column = 1, .message = "the text is longer than the limit of 1 GiB"};
static const TcAssemblyError no_arch = {
    .line = 1, .column = 1, .message = "there is no such architecture; use " ARCH_NAMES};

static void flush(Job *job)
{
    if (job->back_end->flush)
        job->back_end->flush(&job->as);
}

static void finish(Job *job)
{
    job->as.at = job->end;
    job->as.failed = false;
    flush(job);
    if (job->back_end->finish)
        job->back_end->finish(&job->as);
}

static void run_directive(Job *job, AsmWord name)
{
    Asm *as = &job->as;

    if (job->back_end->directive && job->back_end->directive(as, name))
        return;
    flush(job);
    if (asm_directive(as, name))
        return;
    if (job->section == SECTION_DISCARDED)
        as->at = strchr(as->at, '\0');
    else
        report_unknown_directive(job, name);
}

static void run_statement(Job *job, const char *text, ItemKind kind)
{
    Asm *as = &job->as;

    as->at = text;
    as->failed = job->provisional = false;
    job->uses = 0;
    job->last_used = NULL;
    if ((kind != ITEM_STATEMENT && take_listing_columns(job, kind == ITEM_FIRST_LISTED)) || !*as->at)
        return;

    AsmWord first = asm_word(as);
    if (first.length > 0 && digit_value(*first.text) >= 10 && (asm_accept(as, '=') || asm_accept_word(as, "equ"))) {
        define_constant(job, first, asm_expression(as));
    } else if (*first.text == '.') {
        run_directive(job, first);
    } else {
        as->at = first.text;
        job->back_end->statement(as);
    }
    if (*as->at)
        asm_expected(as, "the end of the statement");
}

static bool is_label_name(AsmWord word)
{
    return word.length > 0 && (digit_value(*word.text) >= 10 || strspn(word.text, "0123456789") == word.length);
}

static void read_labels(Job *job)
{
    Asm *as = &job->as;

    for (;;) {
        AsmWord name = asm_word(as);

        if (!is_label_name(name) || !asm_accept(as, ':')) {
            as->at = name.text;
            return;
        }
        flush(job);
        if (job->section != SECTION_DISCARDED)
            define_label(job, name);
    }
}

static void read_statement(Job *job, ItemKind kind)
{
    Buffer *items = &job->sections[job->section].items;
    const Buffer *out = job->out;
    Item item = {job->as.at, .address = job->base + out->size, .offset = out->size, .kind = kind};
    size_t errors = job->errors.size;

    run_statement(job, item.text, kind);
    if (job->provisional)
        job->errors.size = errors;
    if (job->provisional || job->back_end->sequential) {
        item.size = item.first_size = out->size - item.offset;
        *(Item *)buffer_append(job, items, sizeof item) = item;
    }
}

static void first_pass(Job *job)
{
    Asm *as = &job->as;
    bool starts_line = true;

    for (char *at = job->start, *next; at < job->end && !errors_are_full(job); at = next) {
        ItemKind kind = ITEM_STATEMENT;

        if (starts_line && (next = take_listing_heading(job, at)))
            continue;
        if (starts_line && is_listed_line(job, at)) {
            kind = job->at_listed_section ? ITEM_FIRST_LISTED : ITEM_LISTED;
            job->at_listed_section = false;
        }
        as->failed = false;
        next = cut_statement(job, at, &starts_line);
        as->at = at;
        asm_skip(as, 0);
        if (kind == ITEM_STATEMENT)
            read_labels(job);
        if (*as->at)
            read_statement(job, kind);
    }
    finish(job);
}

static void run_item(Job *job, Item *item)
{
    Asm *as = &job->as;
    size_t start = job->out->size;
    uint64_t address = asm_address(as);

    job->stretch = (int64_t)(address - item->address);
    item->address = address;
    if (item->kind == ITEM_LABEL) {
        as->at = item->text;
        as->failed = false;
        flush(job);
        move_label(job, item);
        return;
    }
    job->item = item;
    job->item_offset = start;
    job->previous_size = item->size;
    if (item->shortcut)
        take_shortcut(job, item);
    else
        run_statement(job, item->text, item->kind);
    /* An error must not move what follows, or it might come and go for ever. */
    if (as->failed && !job->back_end->sequential) {
        job->out->size = start;
        emit_zeros(job, item->size);
    }
    if (job->stretch || job->out->size - start != item->size)
        job->changed = item->text;
    item->size = job->out->size - start;
}

static void copy_span(Job *job, const Section *section, size_t start, size_t end)
{
    if (end > start && !job->back_end->sequential) {
        job->as.failed = false;
        asm_emit(&job->as, section->bytes.bytes + start, end - start);
    }
}

static void lay_out_section(Job *job, const Section *section)
{
    Item *items = (Item *)section->items.bytes;
    size_t copied = 0;

    for (size_t i = 0; i < section->items.size / sizeof *items; i++) {
        copy_span(job, section, copied, items[i].offset);
        run_item(job, &items[i]);
        copied = items[i].offset + items[i].first_size;
    }
    copy_span(job, section, copied, section->bytes.size);
}

static void later_pass(Job *job)
{
    job->as.hurried = ++job->pass > PATIENT_PASSES;
    job->changed = NULL;
    job->base = job->first_base;
    job->out = &job->output;
    job->output.size = 0;
    if (job->back_end->sequential)
        memset(job->as.state, 0, job->back_end->state_size);
    for (job->section = SECTION_CODE; job->section < SECTION_DISCARDED; job->section++) {
        const Section *section = &job->sections[job->section];
        uint64_t alignment = job->section == SECTION_COMMON ? job->common_alignment : SECTION_ALIGNMENT;

        if (job->section != SECTION_CODE && section->bytes.size + section->items.size > 0)
            emit_zeros(job, -asm_address(&job->as) & (alignment - 1));
        lay_out_section(job, section);
        if (job->section == SECTION_CODE) {
            finish(job);
            job->code_size = job->output.size;
        }
    }
}

static void run_passes(Job *job)
{
    const char *zero = memchr(job->text, '\0', job->end - job->text);

    job->start = (char *)without_byte_order_mark(job->text);
    if (zero) {
        asm_error(&job->as, zero, "a zero byte: this is not assembly text in ASCII or UTF-8");
        return;
    }
    first_pass(job);
    if (errors_are_full(job))
        return;

    size_t lasting_errors = job->back_end->sequential ? 0 : job->errors.size;
    do {
        job->errors.size = lasting_errors;
        later_pass(job);
    } while (job->changed && job->pass < MAX_PASSES);
    if (job->changed && job->errors.size == 0)
        asm_error(&job->as, job->changed, "this does not settle in %d passes; does a size or a value depend on itself?",
                  MAX_PASSES);
}

static void hand_over(Job *job, TcAssembly *assembly)
{
    if (job->errors.size > 0) {
        locate_errors(job);
        assembly->errors = (TcAssemblyError *)job->errors.bytes;
        assembly->error_count = job->errors.size / sizeof(TcAssemblyError);
        job->errors.bytes = NULL;
        return;
    }
    buffer_append(job, &job->output, 0);
    export_labels(job, assembly);
    assembly->bytes = job->output.bytes;
    assembly->size = job->output.size;
    assembly->code_size = job->code_size;
    assembly->origin = job->origin;
    job->output.bytes = NULL;
}

static bool run_job(Job *job, TcAssembly *assembly)
{
    if (setjmp(job->give_up))
        return false;
    run_passes(job);
    hand_over(job, assembly);
    return true;
}

static void free_job(Job *job)
{
    for (int i = 0; i <= SECTION_DISCARDED; i++) {
        free(job->sections[i].bytes.bytes);
        free(job->sections[i].items.bytes);
    }
    for (int i = 0; i < ASM_SCRATCHES; i++)
        free(job->scratches[i].bytes);
    free_symbols(job);
    free(job->shortcuts.bytes);
    free(job->output.bytes);
    free(job->errors.bytes);
    free(job->as.state);
}

bool asm_assemble(const Arch *arch, const char *text, size_t length, uint64_t origin, TcAssembly *assembly)
{
    static const AsmBackEnd *const back_ends[] = {
        [ARCH_SPARC] = &sparc_assembler, [ARCH_X86] = &x86_assembler, [ARCH_R600] = &r600_assembler};

    if (!arch || length > TC_ASSEMBLY_TEXT_LIMIT) {
        *assembly = (TcAssembly){.errors = arch ? &too_long : &no_arch, .error_count = 1};
        return false;
    }

    const AsmBackEnd *back_end = back_ends[arch->family];
    /* The copy of the text shares a block with the back end's state. */
    char *block = calloc(1, back_end->state_size + length + 1);
    Job job = {.as = {.arch = arch, .state = block}, .back_end = back_end, .given = text, .pass = 1};

    *assembly = (TcAssembly){0};
    if (block) {
        job.as.at = job.text = block + back_end->state_size;
        job.end = length ? mempcpy(job.text, text, length) : job.text;
        job.origin = job.base = job.first_base = origin;
        job.out = &job.sections[SECTION_CODE].bytes;
        job.common_alignment = SECTION_ALIGNMENT;
    }
    if (!block || !run_job(&job, assembly))
        *assembly = (TcAssembly){.errors = &out_of_memory, .error_count = 1};
    free_job(&job);
    return assembly->error_count == 0;
}

void asm_free(TcAssembly *assembly)
{
    free(assembly->bytes);
    free(assembly->labels);
    if (assembly->errors != &out_of_memory && assembly->errors != &too_long && assembly->errors != &no_arch)
        free((void *)assembly->errors);
    *assembly = (TcAssembly){0};
}
