/* Changes to the host's pages.
 *
 * The host could put its own data in a hole in the reservation, where the guest would reach it. So nothing here unmaps
 * a reserved page, and no call that may be refused is aimed at one: a refused MAP_FIXED can leave a hole. A file is
 * mapped elsewhere and moved in, and zeroed memory is a reserved range whose protection is changed. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mem/checked.h"

enum { ZEROED = MAP_PRIVATE | MAP_ANONYMOUS, MOVE_TO = MREMAP_MAYMOVE | MREMAP_FIXED };

static bool reserve_space(Memory *memory, bool needs_zero)
{
    void *lowest = host_address(memory, MEMORY_GUARD);

    memory->reservation_size = memory->layout.reach;
    memory->reservation =
        needs_zero ? NULL : mmap(lowest, memory->reservation_size, PROT_NONE, ZEROED | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory->reservation == lowest)
        return true;
    memory->reservation_size += (size_t)2 * MEMORY_GUARD;
    memory->reservation = mmap(NULL, memory->reservation_size, PROT_NONE, ZEROED, -1, 0);
    memory->layout.base = (uintptr_t)memory->reservation + MEMORY_GUARD;
    return memory->reservation != MAP_FAILED;
}

static Memory *create(unsigned address_bits, uint64_t page_size, bool needs_zero)
{
    Memory *memory = calloc(1, sizeof *memory);

    if (!memory)
        return NULL;
    memory->layout = (MemoryLayout){
        .size = UINT64_C(1) << MIN(address_bits, 42),
        .reach = UINT64_C(1) << MIN(address_bits, 44),
        .page_size = page_size,
    };
    memory->end = memory->layout.size;
    memory->host_page_size = sysconf(_SC_PAGESIZE);
    errno = ENOTSUP;
    if (page_size < memory->host_page_size || !reserve_space(memory, needs_zero)) {
        free(memory);
        return NULL;
    }
    pthread_mutex_init(&memory->mutex, NULL);
    return memory;
}

Memory *memory_create(unsigned address_bits, uint64_t page_size)
{
    return create(address_bits, page_size, false);
}

Memory *memory_create_from_zero(unsigned address_bits, uint64_t page_size)
{
    return create(address_bits, page_size, true);
}

void memory_destroy(Memory *memory)
{
    if (!memory)
        return;
    memory_unpad(memory);
    memory->listener = NULL;
    if (memory_is_checked(memory))
        space_forget(memory, 0, UINT64_MAX);
    else
        munmap(memory->reservation, memory->reservation_size);
    ballast_drop(memory);
    free(memory->dirty);
    forget_seals(memory, 0, UINT64_MAX);
    ranges_destroy(&memory->ranges);
    tdestroy(memory->names, free);
    tdestroy(memory->files, free);
    pthread_mutex_destroy(&memory->mutex);
    free(memory);
}

static int host_protection(unsigned access)
{
    return (access ? PROT_READ : PROT_NONE) | (access & MEMORY_WRITE ? PROT_WRITE : 0);
}

static int protect(const Memory *memory, uint64_t start, uint64_t end, unsigned access)
{
    if (memory_is_checked(memory))
        return 0;
    return mprotect(host_address(memory, start), end - start, host_protection(access)) ? -errno : 0;
}

static int reserve(const Memory *memory, uint64_t start, uint64_t end, bool sparse)
{
    int flags = ZEROED | MAP_FIXED | (sparse ? MAP_NORESERVE : 0);

    return mmap(host_address(memory, start), end - start, PROT_NONE, flags, -1, 0) == MAP_FAILED ? -errno : 0;
}

static int move_in(const Memory *memory, void *pages, size_t size, uint64_t to)
{
    int error = mremap(pages, size, size, MOVE_TO, host_address(memory, to)) == MAP_FAILED ? -errno : 0;

    if (error)
        munmap(pages, size);
    return error;
}

/* Takes the lock for a change to a range, which `finish` gives back whatever the result. */
static int begin(Memory *memory, uint64_t start, uint64_t end)
{
    memory_lock(memory);
    memory_unpad(memory);
    if (start >= end || (start | (end == memory->end ? 0 : end)) % memory->layout.page_size)
        return -EINVAL;
    return end <= memory->end && ranges_prepare(&memory->ranges) ? 0 : -ENOMEM;
}

static int begin_mapping(Memory *memory, uint64_t start, uint64_t end)
{
    int error = begin(memory, start, end);

    if (!error && !ballast_take(memory))
        return -ENOMEM;
    if (!error) {
        space_note_write(memory, start, end);
        space_observe(memory, MEMORY_RENEWED, start, end);
    }
    return !error && !memory_is_checked(memory) && memory->layout.base + start < MEMORY_GUARD ? -EPERM : error;
}

static int finish(Memory *memory, int error)
{
    if (error == -ENOMEM)
        ballast_drop(memory);
    memory_unlock(memory);
    return error;
}

static int unmap(Memory *memory, uint64_t start, uint64_t end)
{
    const Mapping *first = ranges_find(&memory->ranges, start);

    if (!first || first->start >= end)
        return 0;

    int error = memory_is_checked(memory) ? 0 : reserve(memory, MAX(start, first->start), end, false);

    if (error == -ENOMEM && ballast_drop(memory))
        return unmap(memory, start, end);
    if (!error)
        space_forget(memory, start, end);
    return error;
}

int memory_unmap(Memory *memory, uint64_t start, uint64_t end)
{
    int error = begin(memory, start, end);

    return finish(memory, error ? error : unmap(memory, start, end));
}

static int map_zeroed(Memory *memory, Mapping mapping)
{
    int error = space_introduce(memory, &mapping) ? unmap(memory, mapping.start, mapping.end) : -ENOMEM;

    if (!error && mapping.sparse)
        error = reserve(memory, mapping.start, mapping.end, true);
    if (!error)
        error = protect(memory, mapping.start, mapping.end, mapping.access);
    if (!error)
        space_record(memory, &mapping);
    return error;
}

/* Puts zeros in the rest of the guest page in which the host's pages end at `address`. */
static void pad_page(const Memory *memory, uint64_t address, unsigned access)
{
    uint64_t end = roundup(address, memory->layout.page_size);

    if (address < end && !reserve(memory, address, end, true))
        protect(memory, address, end, access);
}

int memory_adopt(Memory *memory, const Mapping *mapping, void *pages, size_t size)
{
    Mapping adopted = *mapping;
    int error = begin_mapping(memory, adopted.start, adopted.end);

    size = roundup(size, memory->host_page_size);
    if (!error && !space_introduce(memory, &adopted))
        error = -ENOMEM;
    if (error) {
        munmap(pages, size);
        return finish(memory, error);
    }
    error = move_in(memory, pages, size, adopted.start);
    if (!error) {
        pad_page(memory, adopted.start + size, adopted.access);
        space_record(memory, &adopted);
    }
    return finish(memory, error);
}

/* Maps a file, or else a new shared object. */
static int map_object(Memory *memory, Mapping mapping, int file)
{
    size_t size = mapping.end - mapping.start;
    int flags = (mapping.shared ? MAP_SHARED : MAP_PRIVATE) | (mapping.sparse ? MAP_NORESERVE : 0);
    struct stat status = {0};

    if (file < 0) {
        flags |= MAP_ANONYMOUS;
        status.st_ino = ++memory->shared_objects;
    } else if (fstat(file, &status)) {
        return -errno;
    }
    mapping.device = status.st_dev;
    mapping.inode = status.st_ino;

    void *pages = mmap(NULL, size, host_protection(mapping.access), flags, file, (off_t)mapping.offset);
    int error = pages == MAP_FAILED ? -errno : memory_adopt(memory, &mapping, pages, size);
    uint64_t in_file = roundup((uint64_t)status.st_size, memory->host_page_size) - mapping.offset;

    if (!error && !mapping.shared && S_ISREG(status.st_mode) && in_file < size)
        pad_page(memory, mapping.start + in_file, mapping.access);
    return error;
}

int memory_map(Memory *memory, const Mapping *mapping, int file)
{
    Mapping wanted = *mapping;
    int error = begin_mapping(memory, wanted.start, wanted.end);

    if (error)
        return finish(memory, error);
    if (file < 0)
        wanted.offset = wanted.device = wanted.inode = 0;
    if (memory_is_checked(memory))
        return finish(memory, file < 0 ? checked_map(memory, wanted, NULL) : -ENODEV);
    return finish(memory, file < 0 && !wanted.shared ? map_zeroed(memory, wanted) : map_object(memory, wanted, file));
}

int memory_map_device(Memory *memory, const Mapping *mapping, const MemoryDevice *device)
{
    int error = begin(memory, mapping->start, mapping->end);

    return finish(memory, error ? error : checked_map(memory, *mapping, device));
}

int memory_protect(Memory *memory, uint64_t start, uint64_t end, unsigned access)
{
    int error = begin(memory, start, end);

    /* As in Linux, the mappings below a hole or a refusal are changed. */
    while (!error && start < end) {
        const Mapping *mapping = ranges_find(&memory->ranges, start);

        if (!mapping || mapping->start > start || !ranges_prepare(&memory->ranges))
            return finish(memory, -ENOMEM);

        Mapping part = mapping_part(mapping, start, end);

        start = part.end;
        if (part.access == access)
            continue;
        part.access = access;
        error = protect(memory, part.start, part.end, access);
        if (!error)
            space_record(memory, &part);
    }
    return finish(memory, error);
}

/* The host moves only one of its own mappings at a time, and may have several where the guest has one. */
static int move_pages(const Memory *memory, uint64_t from, uint64_t size, uint64_t to)
{
    void *moved = mremap(host_address(memory, from), size, size, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);

    if (moved != MAP_FAILED)
        return move_in(memory, moved, size, to);
    if (errno != EFAULT || size == memory->host_page_size)
        return -errno;

    uint64_t half = roundup(size / 2, memory->host_page_size);
    int error = move_pages(memory, from, half, to);

    if (!error) {
        error = move_pages(memory, from + half, size - half, to + half);
        if (error)
            move_pages(memory, to, half, from);
    }
    return error;
}

int memory_move(Memory *memory, uint64_t start, uint64_t end, uint64_t to)
{
    int error = begin_mapping(memory, to, to + (end - start));
    const Mapping *mapping = ranges_find(&memory->ranges, start);

    if (error || !mapping || mapping->start > start || mapping->end < end)
        return finish(memory, error ? error : -EFAULT);

    Mapping moved = mapping_part(mapping, start, end);

    moved.start = to;
    moved.end = to + (end - start);
    error = move_pages(memory, start, end - start, to);
    if (error)
        return finish(memory, error);
    if (is_sealable(&moved)) /* its seals stay behind */
        protect(memory, moved.start, moved.end, moved.access);
    space_record(memory, &moved);
    return finish(memory, unmap(memory, start, end));
}

int memory_set_aside(Memory *memory, const Mapping *mapping, void **pages)
{
    uint64_t size = mapping->end - mapping->start;
    int error = begin(memory, mapping->start, mapping->end);

    *pages = error ? MAP_FAILED : mmap(NULL, size, PROT_NONE, ZEROED, -1, 0);
    if (*pages == MAP_FAILED)
        return finish(memory, -ENOMEM);
    error = move_pages(memory, mapping->start, size, (uintptr_t)*pages - memory->layout.base);
    return finish(memory, error ? error : unmap(memory, mapping->start, mapping->end));
}

int memory_bring_back(Memory *memory, const Mapping *mapping, void *pages)
{
    Mapping back = *mapping;
    uint64_t size = back.end - back.start;
    int error = begin_mapping(memory, back.start, back.end);

    if (!error && !space_introduce(memory, &back))
        error = -ENOMEM;
    if (!error)
        error = move_pages(memory, (uintptr_t)pages - memory->layout.base, size, back.start);
    if (!error)
        space_record(memory, &back);
    munmap(pages, size);
    return finish(memory, error);
}

/* Has the host map what follows `from` in an object for which there is no descriptor, by growing its last page. */
static int extend_object(Memory *memory, uint64_t from, const Mapping *extension)
{
    size_t page = memory->host_page_size;
    size_t size = extension->end - extension->start;
    void *last = host_address(memory, from - page);
    /* A shared page can be duplicated. A private one has to be borrowed. */
    char *seed = extension->shared ? mremap(last, 0, page, MREMAP_MAYMOVE)
                                   : mremap(last, page, page, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);

    if (seed == MAP_FAILED)
        return -errno;

    char *grown = mremap(seed, page, page + size, MREMAP_MAYMOVE);
    int error = grown == MAP_FAILED ? -errno : 0;

    if (extension->shared)
        munmap(error ? seed : grown, page);
    else
        move_in(memory, error ? seed : grown, page, from - page);
    return error ? error : memory_adopt(memory, extension, grown + page, size);
}

int memory_extend(Memory *memory, uint64_t from, uint64_t to, uint64_t size)
{
    int error = begin_mapping(memory, to, to + size);
    const Mapping *mapping = ranges_find(&memory->ranges, from - 1);

    if (error || !mapping || mapping->start >= from)
        return finish(memory, error ? error : -EFAULT);

    Mapping extension = mapping_part(mapping, from, from);

    extension.start = to;
    extension.end = to + size;
    return finish(memory, extension.inode ? extend_object(memory, from, &extension) : map_zeroed(memory, extension));
}

int memory_mirror(Memory *memory, uint64_t from, uint64_t to, uint64_t size)
{
    int error = begin_mapping(memory, to, to + size);
    const Mapping *mapping = ranges_find(&memory->ranges, from);

    if (error || !mapping || mapping->start > from || !mapping->shared)
        return finish(memory, error ? error : -EINVAL);

    Mapping mirror = mapping_part(mapping, from, from);
    void *pages = mremap(host_address(memory, from), 0, size, MREMAP_MAYMOVE);

    mirror.start = to;
    mirror.end = to + size;
    return finish(memory, pages == MAP_FAILED ? -errno : memory_adopt(memory, &mirror, pages, size));
}

int memory_advise(Memory *memory, uint64_t start, uint64_t end, int advice)
{
    int error = begin(memory, start, end);
    const Ranges *ranges = &memory->ranges;

    for (uint64_t at = start; !error && at < end;) {
        const Mapping *mapping = ranges_find(ranges, at);

        if (!mapping || mapping->start >= end)
            break;

        Mapping part = mapping_part(mapping, at, end);

        at = part.end;
        if (advice == MADV_DONTFORK || advice == MADV_DOFORK) {
            part.unforked = advice == MADV_DONTFORK;
            if (!ranges_prepare(&memory->ranges))
                return finish(memory, -ENOMEM);
            ranges_set(&memory->ranges, &part);
            space_observe(memory, MEMORY_REMAPPED, part.start, part.end);
            continue;
        }
        space_note_write(memory, part.start, part.end);
        if (advice == MADV_DONTNEED || advice == MADV_DONTNEED_LOCKED || advice == MADV_REMOVE)
            space_observe(memory, MEMORY_RENEWED, part.start, part.end);
        if (madvise(host_address(memory, part.start), part.end - part.start, advice))
            error = -errno;
        if (part.access & MEMORY_EXECUTE)
            space_note_change(memory, part.start, part.end);
    }
    return finish(memory, error || memory_covers(memory, start, end, 0) ? error : -ENOMEM);
}

static bool force_within(Memory *memory, const Mapping *part, void *bytes, unsigned access)
{
    uint64_t page = memory->host_page_size, first = part->start & -page, last = roundup(part->end, page);
    bool is_closed = access & MEMORY_WRITE ? !(part->access & MEMORY_WRITE) : !part->access;
    size_t size = part->end - part->start;

    if (is_closed && protect(memory, first, last, access))
        return false;

    bool is_done = access & MEMORY_WRITE ? memory_write(memory, part->start, bytes, size)
                                         : memory_read(memory, part->start, bytes, size);
    if (is_closed)
        protect(memory, first, last, part->access);
    if (is_closed && access & MEMORY_WRITE && part->access & MEMORY_EXECUTE) {
        memory_lock(memory);
        space_note_change(memory, part->start, part->end);
        memory_unlock(memory);
    }
    return is_done;
}

static bool force(Memory *memory, uint64_t address, uint8_t *bytes, size_t size, unsigned access)
{
    Mapping part = {.end = address};

    if (address > memory->end || size > memory->end - address || !memory_covers(memory, address, address + size, 0))
        return false;
    while (part.end < address + size && memory_find(memory, part.end, &part)) {
        part = mapping_part(&part, address, address + size);
        if (!force_within(memory, &part, bytes + (part.start - address), access))
            return false;
    }
    return true;
}

bool memory_force_read(Memory *memory, uint64_t address, void *bytes, size_t size)
{
    return memory_read(memory, address, bytes, size) || force(memory, address, bytes, size, MEMORY_READ);
}

bool memory_force_write(Memory *memory, uint64_t address, const void *bytes, size_t size)
{
    return force(memory, address, (uint8_t *)bytes, size, MEMORY_WRITE);
}

bool memory_pad(Memory *memory, const void *fault)
{
    size_t page = memory->host_page_size;
    uint64_t address = ((uintptr_t)fault - memory->layout.base) & -page;
    void *guest_page = host_address(memory, address & -memory->layout.page_size);
    void *original = MAP_FAILED;
    bool padded = false;

    if (address >= memory->layout.size || address % memory->layout.page_size == 0)
        return false;
    memory_lock(memory);
    if (memory->pad_count == PADS)
        memory_unpad(memory);

    const Mapping *mapping = ranges_find(&memory->ranges, address);

    /* Another thread may have padded the page since the fault. */
    for (unsigned i = 0; i < memory->pad_count; i++)
        padded |= memory->pads[i].address == address;
    if (!padded && mapping && mapping->start <= address && !madvise(guest_page, page, MADV_POPULATE_READ))
        original = mremap(host_address(memory, address), 0, page, MREMAP_MAYMOVE);
    if (original != MAP_FAILED) {
        memory->pads[memory->pad_count++] = (Pad){address, original};
        padded = mmap(host_address(memory, address), page, host_protection(mapping->access),
                      ZEROED | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
    }
    memory_unlock(memory);
    return padded;
}

void memory_unpad(Memory *memory)
{
    if (!memory->pad_count)
        return;
    memory_lock(memory);
    while (memory->pad_count) {
        const Pad *pad = &memory->pads[--memory->pad_count];

        move_in(memory, pad->original, memory->host_page_size, pad->address);
    }
    memory_unlock(memory);
}
