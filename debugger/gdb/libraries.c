/* The dynamic loader's lists of libraries and of their thread-local storage. They lie in the guest's memory, so any
 * link of them may be wrong. */
#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "debugger/gdb/session.h"
#include "decode/basics.h"

enum { MOST_ENTRIES = 1 << 16 };
/* The words of `struct r_debug` and `struct link_map`. */
enum { R_MAP = 1 };
enum { L_ADDR, L_NAME, L_LD, L_NEXT, L_PREV };

/* Gives 0 if it cannot be read. */
static uint64_t word_at(const Session *s, uint64_t address, uint64_t index)
{
    size_t size = s->guest->address_bits / 8;
    uint64_t word;

    gdb_read_word(s, (address + index * size) & low_mask(8 * size), size, &word);
    return word;
}

/* Where one of the program's segments is, or 0. */
static uint64_t find_segment(const Session *s, uint64_t wanted)
{
    enum { P_VADDR = 2 }; /* in words, in either class */
    uint64_t headers, count, size, type, bias = 0, address = 0;

    if (!gdb_find_auxiliary(s, AT_PHDR, &headers) || !gdb_find_auxiliary(s, AT_PHNUM, &count) ||
        !gdb_find_auxiliary(s, AT_PHENT, &size))
        return 0;
    for (uint64_t i = 0; i < count && gdb_read_word(s, headers + i * size, sizeof(Elf32_Word), &type); i++) {
        if (type == PT_PHDR)
            bias = headers - word_at(s, headers + i * size, P_VADDR);
        else if (type == wanted)
            address = word_at(s, headers + i * size, P_VADDR);
    }
    return address ? address + bias : 0;
}

const char *gdb_resolve_loader(const Session *s, const char *path)
{
    uint64_t address = find_segment(s, PT_INTERP), base;
    char name[PATH_MAX];
    TargetModule module;

    if (!address || !debugger_read(s->debugger, address, name, strlen(path) + 1) ||
        memcmp(name, path, strlen(path) + 1) != 0 || !gdb_find_auxiliary(s, AT_BASE, &base))
        return path;
    for (size_t i = 0; s->target->ops->module_at(s->target, i, &module); i++)
        if (module.start == base)
            return module.path;
    return path;
}

static uint64_t find_first_map(const Session *s)
{
    uint64_t dynamic = find_segment(s, PT_DYNAMIC);

    for (uint64_t i = 0; dynamic && i < MOST_ENTRIES && word_at(s, dynamic, i) != DT_NULL; i += 2)
        if (word_at(s, dynamic, i) == DT_DEBUG && word_at(s, dynamic, i + 1))
            return word_at(s, word_at(s, dynamic, i + 1), R_MAP);
    return 0;
}

/* Returns false if XML would not carry the name as it is. */
static bool describe_library(const Session *s, uint64_t map, FILE *out)
{
    uint64_t address = word_at(s, map, L_NAME);
    char name[PATH_MAX] = "";

    for (size_t i = 0; i + 1 < sizeof name && debugger_read(s->debugger, address + i, name + i, 1) && name[i]; i++)
        if (name[i] < ' ' || name[i] > '~')
            return false;
    if (!*name)
        return true;
    fputs("<library name='", out);
    gdb_put_xml(out, name);
    fprintf(out, "' lm='0x%" PRIx64 "' l_addr='0x%" PRIx64 "' l_ld='0x%" PRIx64 "' lmid='0x0'/>\n", map,
            word_at(s, map, L_ADDR), word_at(s, map, L_LD));
    return true;
}

/* Where this fails, GDB reads the list from memory by itself. */
bool gdb_describe_libraries(Session *s, FILE *out)
{
    uint64_t previous = find_first_map(s), map = word_at(s, previous, L_NEXT);

    if (!previous || word_at(s, previous, L_PREV))
        return false;
    fprintf(out, "<library-list-svr4 version='1.0' main-lm='0x%" PRIx64 "'>\n", previous);
    for (; map; previous = map, map = word_at(s, map, L_NEXT))
        if (word_at(s, map, L_PREV) != previous || !describe_library(s, map, out))
            return false;
    return fputs("</library-list-svr4>\n", out) >= 0;
}

/* glibc tells debuggers where a field lies, in the third word of a symbol. A static program has no map. */
static bool find_module_id(Session *s, uint64_t map, uint64_t *id)
{
    uint64_t description, offset;

    *id = 1;
    if (!map)
        return true;
    if (!symbols_address(gdb_current_symbols(s), "_thread_db_link_map_l_tls_modid", &description) ||
        !gdb_read_word(s, description + 2 * sizeof(uint32_t), sizeof(uint32_t), &offset))
        return false;
    *id = word_at(s, map + offset, 0);
    return *id;
}

/* The thread pointer leads to a vector of two words for each module, which has its length before it. */
bool gdb_find_thread_local(Session *s)
{
    enum { TCB_DTV = 1 };
    unsigned id = gdb_take_thread(s);

    request_expect(&s->request, ",");

    uint64_t offset = request_number(&s->request, ","), map = request_number(&s->request, ""), module, pointer = 0;
    TargetThread thread;

    if (!request_is_done(&s->request) || !debugger_find_thread(s->debugger, id, &thread) ||
        !find_module_id(s, map, &module))
        return false;
    cpu_read_register(thread.cpu, guest_find_register(s->guest, s->guest->remote->thread_pointer), &pointer);

    uint64_t vector = word_at(s, pointer, TCB_DTV), block = word_at(s, vector, 2 * module), unused;

    return module <= word_at(s, vector, (uint64_t)-2) && gdb_read_word(s, block, 1, &unused) &&
           reply_add(&s->reply, "%" PRIx64, block + offset);
}
