/* Lays out a new program: its segments, its dynamic loader and its stack. No address is random, so runs repeat. */
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cpu/check/check.h"
#include "system/linux/executable.h"
#include "system/linux/paths.h"
#include "system/linux/placement.h"
#include "system/linux/record.h"

enum {
    LEAST_STACK = 1 << 20,
    STACK_ROOM = 1 << 27,
    STACK_GAP = 1 << 20,
    MOST_ALIGNMENT = 1 << 24,
    STACK_ALIGNMENT = 16,
    RANDOM_BYTES = 16
};

typedef struct {
    uint64_t bias; /* from linked to loaded addresses */
    uint64_t entry, end;
} Placement;

static unsigned segment_access(const Process *process, const GElf_Phdr *segment)
{
    return granted_access(process, (segment->p_flags & PF_R ? MEMORY_READ : 0) |
                                       (segment->p_flags & PF_W ? MEMORY_WRITE : 0) |
                                       (segment->p_flags & PF_X ? MEMORY_EXECUTE : 0));
}

static int map_segment(const Process *process, const Image *image, const GElf_Phdr *segment, uint64_t bias,
                       const char *name)
{
    uint64_t start = segment->p_vaddr + bias;
    uint64_t data_end = start + segment->p_filesz;
    Mapping data = {.start = page_down(process, start), .access = segment_access(process, segment), .name = name};
    Mapping zeros = {.start = data.start, .end = page_up(process, start + segment->p_memsz), .access = data.access};

    if (segment->p_filesz) {
        data.end = zeros.start = page_up(process, data_end);
        data.offset = page_down(process, segment->p_offset);

        int error = memory_map(process->memory, &data, image->file);
        Record rest = record_at(process, RECORD_WRITE, data_end);

        if (error)
            return error;
        if (segment->p_memsz > segment->p_filesz)
            record_zeros(&rest, data.end - data_end);
    }

    int error = zeros.start < zeros.end ? memory_map(process->memory, &zeros, -1) : 0;
    if (!error)
        offer_huge_pages(process, &zeros);
    return error;
}

/* The functions that return text give what is wrong, or NULL. */
static const char *measure(const Process *process, const Image *image, uint64_t *low, uint64_t *high,
                           uint64_t *alignment)
{
    uint64_t limit = memory_layout(process->memory)->size;

    *low = UINT64_MAX;
    *high = 0;
    *alignment = process->arch->page_size;
    for (const GElf_Phdr *s = image->segments; s < image->segments + image->header.e_phnum; s++) {
        if (s->p_type != PT_LOAD || !s->p_memsz)
            continue;
        if (s->p_vaddr > limit || s->p_memsz > limit - s->p_vaddr)
            return "inconsistent ELF file: a segment lies outside the address space";
        if (s->p_filesz && (s->p_vaddr - s->p_offset) % process->arch->page_size)
            return "inconsistent ELF file: a segment's address and offset differ within a page";
        *low = MIN(*low, page_down(process, s->p_vaddr));
        *high = MAX(*high, page_up(process, s->p_vaddr + s->p_memsz));
        if (powerof2(s->p_align) && s->p_align <= MOST_ALIGNMENT)
            *alignment = MAX(*alignment, s->p_align);
    }
    return *high ? NULL : "inconsistent ELF file: it has no segment to load";
}

static const char *map_image(const Process *process, const Image *image, uint64_t hint, Placement *placement)
{
    char path[PATH_MAX];
    const char *name = file_path(image->file, path) ? path : NULL;
    uint64_t low;
    uint64_t high;
    uint64_t alignment;
    const char *fault = measure(process, image, &low, &high, &alignment);

    if (fault)
        return fault;

    uint64_t start = image->header.e_type == ET_DYN ? find_room(process, hint, high - low, alignment) : low;

    if (!range_is_free(process, start, high - low))
        return "its segments do not fit between the first 64 KiB and the stack";
    *placement = (Placement){start - low, image->header.e_entry + start - low, high + start - low};
    for (const GElf_Phdr *s = image->segments; s < image->segments + image->header.e_phnum; s++) {
        int error = s->p_type == PT_LOAD && s->p_memsz ? map_segment(process, image, s, placement->bias, name) : 0;

        if (error)
            return strerror(-error);
    }
    if (memory_code(process->memory, placement->entry) == MEMORY_CODE_NONE)
        return "inconsistent ELF file: its entry point lies in no executable segment";
    return NULL;
}

static const char *map_stack(const Process *process, const Image *image)
{
    const GElf_Phdr *wish = image_segment(image, PT_GNU_STACK);
    uint64_t top = process->arch->stack_top;
    bool executes = wish ? wish->p_flags & PF_X : process->arch->unmarked != UNMARKED_ONLY_CODE;
    struct rlimit limit = kept_limit(&process->calls.limits, RLIMIT_STACK);

    process->program->reads_execute = !wish && process->arch->unmarked == UNMARKED_ALL_READABLE;

    uint64_t size = page_up(process, MAX(MIN(limit.rlim_cur, top / 8), LEAST_STACK));
    Mapping stack = {
        .start = top - size,
        .end = top,
        .access = MEMORY_READ | MEMORY_WRITE | (executes ? MEMORY_EXECUTE : 0),
        .sparse = true,
        .name = "[stack]",
    };
    int error = memory_map(process->memory, &stack, -1);

    memory_advise(process->memory, stack.start, stack.end, MADV_NOHUGEPAGE);
    process->program->stack_bottom = stack.start;
    process->program->mapping_top = top - MAX(size, STACK_ROOM) - STACK_GAP;
    return error ? strerror(-error) : NULL;
}

void process_grow_stack(const Process *process, uint64_t limit)
{
    Program *program = process->program;
    uint64_t top = process->arch->stack_top;
    uint64_t bottom = top - page_down(process, MIN(limit, top - program->mapping_top - STACK_GAP));
    Mapping stack;

    memory_lock(process->memory);
    if (bottom < program->stack_bottom && range_is_free(process, bottom, program->stack_bottom - bottom) &&
        memory_find(process->memory, bottom, &stack)) {
        stack.start = bottom;
        stack.end = program->stack_bottom;
        if (!memory_map(process->memory, &stack, -1))
            program->stack_bottom = bottom;
    }
    memory_unlock(process->memory);
}

static void fill_auxv(const Thread *thread, const Image *image, const Placement *program, uint64_t loader,
                      uint64_t random, uint64_t platform)
{
    const Process *process = thread->process;
    uint64_t(*vector)[2] = (uint64_t(*)[2])process->program->auxv;
    unsigned count = process->arch->describe_cpu(thread->cpu, vector);
    uint64_t headers = 0;

    if (image_address_of(image, image->header.e_phoff, &headers))
        headers += program->bias;

    const uint64_t auxv[][2] = {
        {AT_PAGESZ, process->arch->page_size},
        {AT_CLKTCK, getauxval(AT_CLKTCK)},
        {AT_PHDR, headers},
        {AT_PHENT, image->header.e_phentsize},
        {AT_PHNUM, image->header.e_phnum},
        {AT_BASE, loader},
        {AT_FLAGS, 0},
        {AT_ENTRY, program->entry},
        {AT_UID, getauxval(AT_UID)},
        {AT_EUID, getauxval(AT_EUID)},
        {AT_GID, getauxval(AT_GID)},
        {AT_EGID, getauxval(AT_EGID)},
        {AT_SECURE, getauxval(AT_SECURE)},
        {AT_RANDOM, random},
        {AT_EXECFN, process->program->environment_end},
        {platform ? AT_PLATFORM : AT_NULL, platform},
        {AT_NULL, 0},
    };

    _Static_assert(2 * (ARCH_AUXV_ENTRIES + COUNT_OF(auxv)) <= AUXV_WORDS, "the vector fits");
    memcpy(vector + count, auxv, sizeof auxv);
    process->program->auxv_words = 2 * (count + COUNT_OF(auxv) - !platform);
}

static uint64_t strings_size(char *const *strings, uint64_t *count)
{
    uint64_t size = 0;

    for (*count = 0; strings[*count]; ++*count)
        size += strlen(strings[*count]) + 1;
    return size;
}

/* Copies strings to `address`, and appends their addresses and a null pointer to the table. */
static void write_strings(Record *table, char *const *strings, uint64_t address)
{
    for (; *strings; strings++) {
        size_t size = strlen(*strings) + 1;

        table->failed |= !memory_write(table->process->memory, address, *strings, size);
        record_word(table, &address);
        address += size;
    }
    record_zeros(table, table->process->abi->word_size);
}

/* From the top: a null word, the program's path, the environment, the arguments, the platform, random bytes and the
 * tables. */
static const char *start_program(Thread *thread, const Image *image, char *const *argv, const Placement *placement,
                                 const Placement *loader)
{
    const Process *process = thread->process;
    Program *program = process->program;
    uint64_t word = process->abi->word_size;
    size_t path_size = strlen(process->options.path) + 1;
    size_t platform_size = process->arch->platform ? strlen(process->arch->platform) + 1 : 0;
    uint64_t argc;
    uint64_t envc;
    uint8_t bytes[RANDOM_BYTES];

    program->environment_end = process->arch->stack_top - word - path_size;
    program->environment = program->environment_end - strings_size(process->options.envp, &envc);
    program->arguments = program->environment - strings_size(argv, &argc);

    uint64_t platform = program->arguments - platform_size;
    uint64_t random = (platform - sizeof bytes) & -STACK_ALIGNMENT;

    fill_auxv(thread, image, placement, loader ? loader->bias : 0, random, platform_size ? platform : 0);

    uint64_t stack = (random - (1 + argc + 1 + envc + 1 + program->auxv_words) * word) & -STACK_ALIGNMENT;
    Record table = record_at(process, RECORD_WRITE, stack);

    record_word(&table, &argc);
    write_strings(&table, argv, program->arguments);
    write_strings(&table, process->options.envp, program->environment);
    record_fields(&table, word, program->auxv, program->auxv_words);
    if (table.failed)
        return strerror(E2BIG);
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return strerror(errno);
    memory_write(process->memory, random, bytes, sizeof bytes);
    memory_write(process->memory, program->environment_end, process->options.path, path_size);
    if (platform_size)
        memory_write(process->memory, platform, process->arch->platform, platform_size);

    int error = process->arch->start(thread->cpu, (loader ? loader : placement)->entry, stack);

    return error ? strerror(-error) : NULL;
}

bool executable_load(Executable *executable, Thread *thread, char *const *argv)
{
    const Process *process = thread->process;
    const char *culprit = "";
    Placement program = {0};
    Placement loader = {0};
    const char *fault = map_stack(process, executable->image);

    if (!fault)
        fault = map_image(process, executable->image, process->arch->pie_base, &program);
    if (!fault && executable->loader) {
        fault = map_image(process, executable->loader, 0, &loader);
        culprit = fault ? "its loader: " : "";
    }
    if (process->checks) {
        process->checks->loader_start = loader.bias;
        process->checks->loader_end = loader.end;
    }
    if (!fault)
        fault = start_program(thread, executable->image, argv, &program, executable->loader ? &loader : NULL);
    if (fault)
        snprintf(executable->error, sizeof executable->error, "%s%s", culprit, fault);
    process->program->heap_start = process->program->heap_end = program.end;
    return !fault;
}
