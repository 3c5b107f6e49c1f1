#include "system/locator.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utlist.h>

typedef struct Module {
    struct Module *next;
    uint64_t device, inode;
    Image *image; /* NULL if the file is no ELF file, or is no longer the one that was mapped */
} Module;

struct Locator {
    Memory *memory;
    pthread_mutex_t lock;
    Module *modules;
    const Image *fixed;
    const char *fixed_path;
};

Locator *locator_create(Memory *memory)
{
    Locator *locator = malloc(sizeof *locator);

    if (locator)
        *locator = (Locator){.memory = memory, .lock = PTHREAD_MUTEX_INITIALIZER};
    return locator;
}

void locator_destroy(Locator *locator)
{
    Module *module;
    Module *next;

    LL_FOREACH_SAFE (locator->modules, module, next) {
        image_close(module->image);
        free(module);
    }
    free(locator);
}

void locator_follow(Locator *locator, Memory *memory)
{
    locator->memory = memory;
}

static Image *read_image(const Mapping *mapping)
{
    char error[IMAGE_ERROR_SIZE];
    struct stat status;
    bool is_same = !stat(mapping->name, &status) && S_ISREG(status.st_mode) && status.st_ino == mapping->inode;
    Image *image = is_same ? image_open(mapping->name, error) : NULL;

    if (image) {
        image_read_symbols(image);
        image_release_file(image);
    }
    return image;
}

static const Image *find_image(Locator *locator, const Mapping *mapping)
{
    Module *module;

    LL_FOREACH (locator->modules, module)
        if (module->device == mapping->device && module->inode == mapping->inode)
            return module->image;
    module = malloc(sizeof *module);
    if (!module)
        return NULL;
    *module = (Module){.device = mapping->device, .inode = mapping->inode, .image = read_image(mapping)};
    LL_PREPEND(locator->modules, module);
    return module->image;
}

const Image *locator_image(Locator *locator, const Mapping *mapping)
{
    pthread_mutex_lock(&locator->lock);

    const Image *image = mapping->name && mapping->inode ? find_image(locator, mapping) : NULL;

    pthread_mutex_unlock(&locator->lock);
    return image;
}

Place locator_place(const Image *image, const char *file, uint64_t linked_address)
{
    const ImageSymbol *symbol = image_symbol_at(image, linked_address);

    return symbol ? (Place){file, symbol->name, linked_address - symbol->address} : (Place){file, NULL, linked_address};
}

const Image *locator_fix(Locator *locator, const char *path)
{
    struct stat status;

    if (stat(path, &status))
        return NULL;
    locator->fixed_path = path;
    locator->fixed = locator_image(locator, &(Mapping){.name = path, .device = status.st_dev, .inode = status.st_ino});
    return locator->fixed;
}

static bool is_linked_at(const Image *image, uint64_t address)
{
    for (const GElf_Phdr *segment = image->segments; segment < image->segments + image->header.e_phnum; segment++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

Place locator_find(Locator *locator, uint64_t address)
{
    Mapping mapping;

    if (locator->fixed && is_linked_at(locator->fixed, address))
        return locator_place(locator->fixed, locator->fixed_path, address);
    if (!memory_find(locator->memory, address, &mapping) || mapping.start > address || !mapping.name)
        return (Place){0};

    const Image *image = locator_image(locator, &mapping);
    uint64_t offset = mapping.offset + (address - mapping.start);

    if (image && image_address_of(image, offset, &offset))
        return locator_place(image, mapping.name, offset);
    return (Place){.file = mapping.name, .offset = offset};
}
