/* Which files are mapped where. The list is made afresh from the memory's map, so it is right in any order of time. */
#include <sys/param.h>
#include <utlist.h>

#include "debugger/symbols/internal.h"

Symbols *symbols_create(const Guest *guest)
{
    Symbols *symbols = surely(calloc(1, sizeof *symbols));
    const GuestFrames *frames = guest->rules ? guest->rules->frames : NULL;

    symbols->guest = guest;
    symbols->frames = frames;
    symbols->locator = surely(locator_create(NULL));
    for (unsigned i = 0; i < MOST_DWARF_REGISTERS; i++) {
        const char *name = frames && i < frames->dwarf_count ? frames->dwarf_names[i] : NULL;

        symbols->dwarf_registers[i] = name ? guest_find_register(guest, name) : -1;
    }
    return symbols;
}

static void forget_sites(Symbols *symbols)
{
    for (size_t i = 0; i < SITE_CACHE_SIZE; i++)
        free(symbols->sites[i].row);
    memset(symbols->sites, 0, sizeof symbols->sites);
}

void symbols_destroy(Symbols *symbols)
{
    ModuleFile *file;
    ModuleFile *next;

    forget_sites(symbols);
    source_free_all(symbols);
    demangled_free_all(symbols);
    LL_FOREACH_SAFE (symbols->files, file, next)
        file_close(file);
    image_free_symbols(&symbols->labels);
    locator_destroy(symbols->locator);
    free(symbols->modules);
    free(symbols);
}

static ModuleFile *file_for(Symbols *symbols, const char *path, const Image *image)
{
    ModuleFile *file;

    LL_SEARCH_SCALAR(symbols->files, file, image, image);
    if (!file) {
        file = file_open(path, image);
        LL_PREPEND(symbols->files, file);
    }
    return file;
}

static Module module_with_bias(ModuleFile *file, uint64_t bias)
{
    const Image *image = file->image;
    uint64_t low = UINT64_MAX, high = 0;

    for (const GElf_Phdr *segment = image->segments; segment < image->segments + image->header.e_phnum; segment++) {
        if (segment->p_type == PT_LOAD) {
            low = MIN(segment->p_vaddr, low);
            high = MAX(segment->p_vaddr + segment->p_memsz, high);
        }
    }
    return (Module){file, low + bias, high + bias, bias};
}

/* A file is a module once its code is mapped. */
static bool find_module(Symbols *symbols, const Mapping *mapping, Module *module)
{
    const Image *image = mapping->access & MEMORY_EXECUTE ? locator_image(symbols->locator, mapping) : NULL;

    for (int i = 0; image && i < image->header.e_phnum; i++) {
        const GElf_Phdr *code = &image->segments[i];

        if (code->p_type == PT_LOAD && code->p_flags & PF_X &&
            code->p_offset < mapping->offset + mapping->end - mapping->start &&
            mapping->offset < code->p_offset + code->p_filesz) {
            *module = module_with_bias(file_for(symbols, mapping->name, image),
                                       mapping->start - mapping->offset + code->p_offset - code->p_vaddr);
            return true;
        }
    }
    return false;
}

void symbols_fix(Symbols *symbols, const char *path)
{
    const Image *image = path ? locator_fix(symbols->locator, path) : NULL;

    if (image)
        symbols->fixed = module_with_bias(file_for(symbols, path, image), 0);
}

/* Libraries are mapped downwards, so this is the order in which they were loaded. */
static int compare_modules(const void *left, const void *right)
{
    const Module *a = left;
    const Module *b = right;

    return a->file->role != b->file->role ? (int)a->file->role - (int)b->file->role : a->start > b->start ? -1 : 1;
}

bool symbols_refresh(Symbols *symbols, Memory *memory)
{
    Module *modules = NULL, module = {0};
    size_t count = 0;
    Mapping mapping = {0};

    symbols->memory = memory;
    locator_follow(symbols->locator, memory);
    if (symbols->fixed.file)
        *APPEND(modules, count) = symbols->fixed;
    while (memory && mapping.end != UINT64_MAX && memory_find(memory, mapping.end, &mapping))
        if (mapping.start >= module.end && find_module(symbols, &mapping, &module))
            *APPEND(modules, count) = module;
    if (count)
        qsort(modules, count, sizeof *modules, compare_modules);
    if (count == symbols->module_count && (!count || !memcmp(modules, symbols->modules, count * sizeof *modules))) {
        free(modules);
        return false;
    }
    free(symbols->modules);
    symbols->modules = modules;
    symbols->module_count = count;
    symbols->generation++;
    forget_sites(symbols);
    return true;
}

const Module *module_at(const Symbols *symbols, uint64_t address)
{
    for (size_t i = 0; i < symbols->module_count; i++)
        if (address >= symbols->modules[i].start && address < symbols->modules[i].end)
            return &symbols->modules[i];
    return NULL;
}

const Module *module_of(const Symbols *symbols, const ModuleFile *file)
{
    for (size_t i = 0; i < symbols->module_count; i++)
        if (symbols->modules[i].file == file)
            return &symbols->modules[i];
    return NULL;
}

bool symbols_module(Symbols *symbols, size_t index, ModuleInfo *info)
{
    if (index >= symbols->module_count)
        return false;

    const Module *module = &symbols->modules[index];

    *info = (ModuleInfo){module->file->path, module->start, module->end, module->bias};
    return true;
}

bool symbols_module_has_lines(Symbols *symbols, size_t index)
{
    return symbols->modules[index].file->has_own_dwarf || symbols->modules[index].file->debug_path;
}
