/* The files in /proc that would otherwise describe Tercet. Each is a snapshot, taken when it is opened. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "mem/pagemap.h"
#include "system/linux/abi.h"
#include "system/linux/paths.h"

static void print_mapping(FILE *out, const Mapping *m)
{
    enum { NAME_COLUMN = 73 };
    int width = fprintf(out, "%08" PRIx64 "-%08" PRIx64 " %c%c%c%c %08" PRIx64 " %02x:%02x %" PRIu64 " ", m->start,
                        m->end, m->access & MEMORY_READ ? 'r' : '-', m->access & MEMORY_WRITE ? 'w' : '-',
                        m->access & MEMORY_EXECUTE ? 'x' : '-', m->shared ? 's' : 'p', m->offset, major(m->device),
                        minor(m->device), m->inode);

    if (m->name)
        fprintf(out, "%*s", width < NAME_COLUMN ? NAME_COLUMN - width : 1, "");
    for (const char *c = m->name; c && *c; c++)
        fprintf(out, *c == '\n' ? "\\%03o" : "%c", *c);
    fputc('\n', out);
}

static void print_maps(FILE *out, const Process *process)
{
    memory_lock(process->memory);
    for (Mapping mapping = {0}; memory_find(process->memory, mapping.end, &mapping);)
        print_mapping(out, &mapping);
    memory_unlock(process->memory);
}

static void print_size(FILE *out, const char *field, uint64_t bytes)
{
    fprintf(out, "%-16s%8" PRIu64 " kB\n", field, bytes >> 10);
}

/* The host's own smaps cuts memory at other places, so the pages are counted from its pagemap. */
static void print_usage(FILE *out, int pagemap, const Memory *memory, const Mapping *m)
{
    const uintptr_t base = memory_layout(memory)->base;
    /* A reservation may span terabytes. */
    const uintptr_t end = base + (m->access ? m->end : m->start);
    uint64_t resident = 0, anonymous = 0, swapped = 0;
    PagemapEntry pages[PAGEMAP_BATCH];
    size_t count;

    for (uintptr_t at = base + m->start; (count = pagemap_read(pagemap, at, end, pages)); at += count * PAGEMAP_PAGE) {
        for (size_t i = 0; i < count; i++) {
            resident += pages[i].is_present;
            anonymous += pages[i].is_present && !pages[i].is_of_file;
            swapped += pages[i].is_swapped;
        }
    }
    print_size(out, "Size:", m->end - m->start);
    print_size(out, "Rss:", resident * PAGEMAP_PAGE);
    print_size(out, "Anonymous:", anonymous * PAGEMAP_PAGE);
    print_size(out, "Swap:", swapped * PAGEMAP_PAGE);
}

static void print_smaps(FILE *out, const Process *process)
{
    int pagemap = pagemap_open();

    memory_lock(process->memory);
    for (Mapping mapping = {0}; memory_find(process->memory, mapping.end, &mapping);) {
        print_mapping(out, &mapping);
        print_usage(out, pagemap, process->memory, &mapping);
    }
    memory_unlock(process->memory);
    close(pagemap);
}

static void print_auxv(FILE *out, const Process *process)
{
    for (unsigned i = 0; i < process->program->auxv_words; i++) {
        uint8_t word[sizeof(uint64_t)];

        abi_store(process->abi, word, process->abi->word_size, process->program->auxv[i]);
        fwrite(word, process->abi->word_size, 1, out);
    }
}

static void print_memory(FILE *out, const Process *process, uint64_t start, uint64_t end)
{
    for (uint8_t byte; start < end && memory_read(process->memory, start, &byte, 1); start++)
        fputc(byte, out);
}

static void print_cmdline(FILE *out, const Process *process)
{
    print_memory(out, process, process->program->arguments, process->program->environment);
}

static void print_environ(FILE *out, const Process *process)
{
    print_memory(out, process, process->program->environment, process->program->environment_end);
}

static void print_limit(FILE *out, rlim_t limit)
{
    if (limit == RLIM_INFINITY)
        fprintf(out, "%-20s ", "unlimited");
    else
        fprintf(out, "%-20lu ", limit);
}

static void print_limits(FILE *out, const Process *process)
{
    static const struct {
        const char *name, *unit;
    } rows[] = {
        [RLIMIT_CPU] = {"cpu time", "seconds"},         [RLIMIT_FSIZE] = {"file size", "bytes"},
        [RLIMIT_DATA] = {"data size", "bytes"},         [RLIMIT_STACK] = {"stack size", "bytes"},
        [RLIMIT_CORE] = {"core file size", "bytes"},    [RLIMIT_RSS] = {"resident set", "bytes"},
        [RLIMIT_NPROC] = {"processes", "processes"},    [RLIMIT_NOFILE] = {"open files", "files"},
        [RLIMIT_MEMLOCK] = {"locked memory", "bytes"},  [RLIMIT_AS] = {"address space", "bytes"},
        [RLIMIT_LOCKS] = {"file locks", "locks"},       [RLIMIT_SIGPENDING] = {"pending signals", "signals"},
        [RLIMIT_MSGQUEUE] = {"msgqueue size", "bytes"}, [RLIMIT_NICE] = {"nice priority", ""},
        [RLIMIT_RTPRIO] = {"realtime priority", ""},    [RLIMIT_RTTIME] = {"realtime timeout", "us"},
    };

    fprintf(out, "%-25s %-20s %-20s %-10s\n", "Limit", "Soft Limit", "Hard Limit", "Units");
    memory_lock(process->memory);
    for (uint32_t number = 0, resource; number < COUNT_OF(rows); number++) {
        flags_to_host(process->abi, FLAGS_RESOURCE, number, &resource);

        struct rlimit limit = kept_limit(&process->calls.limits, (int)resource);

        fprintf(out, "Max %-21s ", rows[resource].name);
        print_limit(out, limit.rlim_cur);
        print_limit(out, limit.rlim_max);
        fprintf(out, "%-*s\n", *rows[resource].unit ? 10 : 0, rows[resource].unit);
    }
    memory_unlock(process->memory);
}

typedef struct {
    const char *name;
    void (*print)(FILE *out, const Process *process);
} Entry;

static const Entry entries[] = {
    {"maps", print_maps},       {"smaps", print_smaps},     {"auxv", print_auxv},
    {"cmdline", print_cmdline}, {"environ", print_environ}, {"limits", print_limits},
};

static int sealed_file(const char *name, const char *bytes, size_t size, int flags)
{
    int file = memfd_create(name, MFD_ALLOW_SEALING | (flags & O_CLOEXEC ? MFD_CLOEXEC : 0));

    if (file < 0)
        return -errno;
    if (pwrite(file, bytes, size, 0) != (ssize_t)size) {
        close(file);
        return -ENOMEM;
    }
    fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
    return file;
}

static int open_entry(const Process *process, const Entry *entry, int flags)
{
    char *bytes = NULL;
    size_t size;

    if (flags & O_DIRECTORY)
        return -ENOTDIR;
    if ((flags & O_ACCMODE) != O_RDONLY)
        return -EACCES;

    FILE *out = open_memstream(&bytes, &size);

    if (!out)
        return -ENOMEM;
    entry->print(out, process);

    int file = fclose(out) ? -ENOMEM : sealed_file(entry->name, bytes, size, flags);

    free(bytes);
    return file;
}

bool process_open_emulated(Process *process, const char *path, int flags, int *result)
{
    const char *name = own_proc_entry(path);

    for (size_t i = 0; name && i < COUNT_OF(entries); i++) {
        if (!strcmp(name, entries[i].name)) {
            *result = open_entry(process, &entries[i], flags);
            return true;
        }
    }
    return false;
}
