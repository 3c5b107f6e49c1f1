#include "system/locator.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utlist.h>

#include "system/image.h"

typedef struct Module {
    struct Module *next;
    const char *name; /* the Memory keeps one copy of each */
    uint64_t inode;
    Image *image; /* NULL if the file is no ELF file, or is no longer the one that was mapped */
} Module;

struct Locator {
    Memory *memory;
    pthread_mutex_t lock;
    Module *modules;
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
        if (module->name == mapping->name && module->inode == mapping->inode)
            return module->image;
    module = malloc(sizeof *module);
    if (!module)
        return NULL;
    *module = (Module){.name = mapping->name, .inode = mapping->inode, .image = read_image(mapping)};
    LL_PREPEND(locator->modules, module);
    return module->image;
}

Place locator_find(Locator *locator, uint64_t address)
{
    Mapping mapping;

    if (!memory_find(locator->memory, address, &mapping) || mapping.start > address || !mapping.name)
        return (Place){0};

    Place place = {.file = mapping.name, .offset = mapping.offset + (address - mapping.start)};

    pthread_mutex_lock(&locator->lock);

    const Image *image = mapping.inode ? find_image(locator, &mapping) : NULL;

    pthread_mutex_unlock(&locator->lock);

    bool is_linked = image && image_address_of(image, place.offset, &place.offset);
    const ImageSymbol *symbol = is_linked ? image_symbol_at(image, place.offset) : NULL;

    if (symbol) {
        place.symbol = symbol->name;
        place.offset -= symbol->address;
    }
    return place;
}
