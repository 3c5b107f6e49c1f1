#include "debugger/linux/objects.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uthash.h>

/* A read-only shared mapping above this size is trusted as a private one is. */
enum { LARGEST_COPIED = 16 << 20 };
/* Later files are copied, which leaves the debugger some descriptors. */
enum { MOST_KEPT_OPEN = 512 };

typedef struct Object {
    uint64_t key[2];
    int file; /* -1 unless it is trusted */
    bool is_vast;
    int stand_in; /* for shared mappings in the past, so that two of them still show the same pages; or -1 */
    uint64_t stand_in_size;
    UT_hash_handle hh;
} Object;

void objects_start(Objects *objects)
{
    clock_gettime(CLOCK_REALTIME_COARSE, &objects->since);
}

void objects_destroy(Objects *objects)
{
    Object *object = objects->table;

    HASH_CLEAR(hh, objects->table);
    for (Object *next; object; object = next) {
        next = object->hh.next;
        close(object->file);
        close(object->stand_in);
        free(object);
    }
}

static int open_if_trusted(const Objects *objects, const Mapping *mapping)
{
    const struct timespec *since = &objects->since;
    struct stat status;

    if (!mapping->name || stat(mapping->name, &status) || !S_ISREG(status.st_mode) || status.st_ino != mapping->inode ||
        status.st_dev != mapping->device)
        return -1;

    struct timespec changed = status.st_ctim;
    bool is_old = changed.tv_sec == since->tv_sec ? changed.tv_nsec < since->tv_nsec : changed.tv_sec < since->tv_sec;

    return is_old ? open(mapping->name, O_RDONLY | O_CLOEXEC) : -1;
}

static Object *object_of(Objects *objects, const Mapping *mapping)
{
    uint64_t key[2];
    Object *object;

    memcpy(key, (const uint64_t[]){mapping->device, mapping->inode}, sizeof key);
    HASH_FIND(hh, objects->table, key, sizeof key, object);
    if (object || !(object = malloc(sizeof *object)))
        return object;
    *object = (Object){.key = {key[0], key[1]}, .file = -1, .stand_in = -1};
    HASH_ADD(hh, objects->table, key, sizeof key, object);
    if (!object->hh.tbl) {
        free(object);
        return NULL;
    }
    if (objects->open_count < MOST_KEPT_OPEN)
        object->file = open_if_trusted(objects, mapping);
    objects->open_count += object->file >= 0;
    object->is_vast = !(mapping->access & MEMORY_WRITE) && mapping->end - mapping->start > LARGEST_COPIED;
    return object;
}

bool objects_is_volatile(Objects *objects, const Mapping *mapping)
{
    const Object *object = mapping->inode ? object_of(objects, mapping) : NULL;

    return object ? object->file < 0 || (mapping->shared && !object->is_vast) : mapping->inode;
}

static bool prepare_stand_in(Object *object, uint64_t size)
{
    if (object->stand_in < 0)
        object->stand_in = memfd_create("past", MFD_CLOEXEC);
    if (size > object->stand_in_size && !ftruncate(object->stand_in, (off_t)size))
        object->stand_in_size = size;
    return size <= object->stand_in_size;
}

bool objects_map(Objects *objects, Memory *memory, const Mapping *mapping)
{
    Object *object = mapping->inode ? object_of(objects, mapping) : NULL;
    size_t size = mapping->end - mapping->start;
    int protection = (mapping->access ? PROT_READ : 0) | (mapping->access & MEMORY_WRITE ? PROT_WRITE : 0);

    if (!objects_is_volatile(objects, mapping))
        return !memory_map(memory, mapping, object ? object->file : -1);
    if (!object || (mapping->shared && !prepare_stand_in(object, mapping->offset + size)))
        return false;

    void *pages = mapping->shared ? mmap(NULL, size, protection, MAP_SHARED, object->stand_in, (off_t)mapping->offset)
                                  : mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return pages != MAP_FAILED && !memory_adopt(memory, mapping, pages, size);
}
