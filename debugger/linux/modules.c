/* The ELF files that are mapped. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "debugger/linux/session.h"

static bool starts_elf_file(Memory *memory, const Mapping *mapping)
{
    char magic[SELFMAG];

    return mapping->inode && !mapping->offset && mapping->name &&
           memory_force_read(memory, mapping->start, magic, sizeof magic) && !memcmp(magic, ELFMAG, sizeof magic);
}

static void add(Session *session, TargetModule module)
{
    Modules *modules = &session->modules;

    if (modules->count == modules->capacity) {
        TargetModule *grown = reallocarray(modules->list, 2 * modules->count + 1, sizeof *grown);

        if (!grown)
            return;
        modules->list = grown;
        modules->capacity = 2 * modules->count + 1;
    }

    size_t index = strcmp(module.path, session->process->program->path) ? modules->count : 0;

    memmove(&modules->list[index + 1], &modules->list[index], (modules->count++ - index) * sizeof module);
    modules->list[index] = module;
}

/* A file that is mapped with no code is only data. A small one may have its first page mapped once more, for data. */
static void survey(Session *session)
{
    Memory *memory = session->process->memory;
    TargetModule module = {0};
    bool has_code = false;

    session->modules.count = 0;
    session->modules.is_stale = false;
    for (Mapping mapping = {0}; memory_find(memory, mapping.end, &mapping);) {
        bool is_code = mapping.access & MEMORY_EXECUTE;
        bool goes_on = module.path && mapping.name == module.path && (mapping.offset || (has_code && !is_code));

        if (!goes_on && starts_elf_file(memory, &mapping)) {
            if (has_code)
                add(session, module);
            module = (TargetModule){mapping.name, mapping.start, mapping.end};
            has_code = is_code;
        } else if (goes_on) {
            module.end = mapping.end;
            has_code |= is_code;
        }
    }
    if (has_code)
        add(session, module);
}

bool modules_at(Session *session, size_t index, TargetModule *module)
{
    if (session->modules.is_stale)
        survey(session);
    if (index < session->modules.count)
        *module = session->modules.list[index];
    return index < session->modules.count;
}

static bool touches_module(void *context, uint64_t start, uint64_t end, const Mapping *mappings, size_t count)
{
    const Modules *modules = context;

    for (size_t i = 0; i < count; i++)
        if (mappings[i].inode && mappings[i].name)
            return true;
    for (size_t i = 0; i < modules->count; i++)
        if (start < modules->list[i].end && modules->list[i].start < end)
            return true;
    return modules->is_stale;
}

bool modules_may_change(Session *session, const Event *event)
{
    bool may_change = changes_any_map(event->changes, event->size, touches_module, &session->modules);

    session->modules.is_stale |= may_change;
    return may_change;
}
