/* System calls on the address space. */

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/shm.h>
#include <unistd.h>

#include "system/linux/arch.h"
#include "system/linux/paths.h"
#include "system/linux/placement.h"
#include "system/linux/syscall.h"

enum { MMAP2_UNIT = 4096 };

static const char shm_name[] = "/SYSV00000000 (deleted)";

static void *host_pages(const Process *process, uint64_t start, uint64_t size)
{
    void *pointer;

    memory_pointer(process->memory, start, size, 0, &pointer);
    return pointer;
}

static int lock_pages(const Process *process, uint64_t start, uint64_t end, int mlockall_flags)
{
    unsigned flags = mlockall_flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0;

    return (int)host_result(mlock2(host_pages(process, start, end - start), end - start, flags));
}

static int map(const Process *process, const Mapping *mapping, int file)
{
    int error = memory_map(process->memory, mapping, file);

    if (!error && process->program->future_locks)
        lock_pages(process, mapping->start, mapping->end, process->program->future_locks);
    return error;
}

static int move_heap_end(const Process *process, uint64_t old_end, uint64_t new_end)
{
    unsigned access = granted_access(process, PROT_READ | PROT_WRITE);
    Mapping growth = {.start = old_end, .end = new_end, .access = access, .name = "[heap]"};

    if (new_end <= old_end)
        return new_end == old_end ? 0 : memory_unmap(process->memory, new_end, old_end);
    return range_is_free(process, old_end, new_end - old_end) ? map(process, &growth, -1) : -ENOMEM;
}

int64_t sys_brk(Thread *thread, const Arg *arg)
{
    const Process *process = thread->process;
    Program *program = process->program;
    uint64_t end = arg[0].u;

    memory_lock(process->memory);
    if (end >= program->heap_start && range_fits(process, 0, end) &&
        !move_heap_end(process, page_up(process, program->heap_end), page_up(process, end)))
        program->heap_end = end;
    end = program->heap_end;
    memory_unlock(process->memory);
    return (int64_t)end;
}

static int64_t place(const Process *process, uint64_t address, uint64_t size, uint64_t flags)
{
    if (!(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))) {
        address = flags & MAP_32BIT && process->abi->word_size == 8
                      ? find_low_room(process, page_up(process, address), size)
                      : find_room(process, page_up(process, address), size, process->arch->page_size);
        return address ? (int64_t)address : -ENOMEM;
    }
    if (address != page_down(process, address))
        return -EINVAL;
    if (!range_fits(process, address, size))
        return -ENOMEM;
    if (address < MEMORY_GUARD)
        return -EPERM;
    return flags & MAP_FIXED_NOREPLACE && !range_is_free(process, address, size) ? -EEXIST : (int64_t)address;
}

static int64_t map_guest(const Process *process, const Arg *arg, uint64_t offset)
{
    uint64_t size = page_up(process, arg[1].u);
    uint64_t flags = arg[3].u;
    uint64_t type = flags & MAP_TYPE;
    int file = flags & MAP_ANONYMOUS ? -1 : (int)arg[4].i;
    char path[PATH_MAX];

    if (file < 0 && !(flags & MAP_ANONYMOUS))
        return -EBADF;
    if (!arg[1].u || (type != MAP_SHARED && type != MAP_PRIVATE && type != MAP_SHARED_VALIDATE))
        return -EINVAL;
    if (!size || (file < 0 && flags & MAP_HUGETLB))
        return -ENOMEM;

    Mapping mapping = {
        .access = granted_access(process, arg[2].u),
        .shared = type != MAP_PRIVATE,
        .sparse = flags & MAP_NORESERVE,
        .offset = offset,
        .name = file >= 0 && file_path(file, path) ? path : NULL,
    };

    memory_lock(process->memory);

    bool is_plain = flags == (MAP_PRIVATE | MAP_ANONYMOUS) && mapping.access & MEMORY_WRITE;
    bool aligns = is_plain && !arg[0].u && suits_huge_pages(process, size);
    int64_t start = place(process, aligns ? find_room(process, 0, size, HUGE_PAGE) : arg[0].u, size, flags);

    mapping.start = start;
    mapping.end = start + size;

    int error = start < 0 ? (int)start : map(process, &mapping, file);

    if (!error && is_plain)
        offer_huge_pages(process, &mapping);
    if (!error && flags & MAP_LOCKED)
        lock_pages(process, mapping.start, mapping.end, 0);
    memory_unlock(process->memory);
    return error ? error : start;
}

int64_t sys_mmap(Thread *thread, const Arg *arg)
{
    return arg[5].u == page_down(thread->process, arg[5].u) ? map_guest(thread->process, arg, arg[5].u) : -EINVAL;
}

int64_t sys_mmap2(Thread *thread, const Arg *arg)
{
    return map_guest(thread->process, arg, arg[5].u * MMAP2_UNIT);
}

/* Checks the usual pair of a page's address and a length, and finds the end of the last page. */
static int range_end(const Process *process, const Arg *arg, uint64_t *end)
{
    *end = arg[0].u + page_up(process, arg[1].u);
    if (arg[0].u != page_down(process, arg[0].u))
        return -EINVAL;
    return range_fits(process, arg[0].u, arg[1].u) ? 0 : -ENOMEM;
}

static int mapped_range_end(const Process *process, const Arg *arg, uint64_t *end)
{
    int error = range_end(process, arg, end);

    return error || memory_covers(process->memory, arg[0].u, *end, 0) ? error : -ENOMEM;
}

int64_t sys_munmap(Thread *thread, const Arg *arg)
{
    uint64_t end;

    return range_end(thread->process, arg, &end) ? -EINVAL : memory_unmap(thread->process->memory, arg[0].u, end);
}

int64_t sys_mprotect(Thread *thread, const Arg *arg)
{
    Memory *memory = thread->process->memory;
    uint64_t start = arg[0].u;
    uint64_t end;
    Mapping stack;
    int error = range_end(thread->process, arg, &end);

    if (error || start == end)
        return error;
    if (arg[2].u & PROT_GROWSDOWN && memory_find(memory, start, &stack))
        start = MIN(start, stack.start);
    return memory_protect(memory, start, end, granted_access(thread->process, arg[2].u));
}

static int64_t relocate(const Process *process, uint64_t start, uint64_t old_size, uint64_t to, uint64_t new_size)
{
    Memory *memory = process->memory;
    uint64_t kept = MIN(old_size, new_size);
    int error = new_size > kept ? memory_extend(memory, start + kept, to + kept, new_size - kept) : 0;

    if (!error)
        error = memory_move(memory, start, start + kept, to);
    if (error)
        memory_unmap(memory, to, to + new_size);
    else
        memory_unmap(memory, start, start + old_size);
    return error ? error : (int64_t)to;
}

static int64_t remap(const Process *process, uint64_t start, uint64_t old_size, uint64_t new_size, const Arg *arg)
{
    Memory *memory = process->memory;
    uint64_t flags = arg[3].u;
    uint64_t end = start + old_size;
    Mapping old;

    if (!memory_find(memory, start, &old) || old.start > start || old.end - start < MIN(old_size, new_size))
        return -EFAULT;
    if (!old_size && !old.shared)
        return -EINVAL;
    if (!(flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))) {
        if (new_size <= old_size) {
            memory_unmap(memory, start + new_size, end);
            return (int64_t)start;
        }
        if (range_is_free(process, end, new_size - old_size) && !memory_extend(memory, end, end, new_size - old_size))
            return (int64_t)start;
        if (!(flags & MREMAP_MAYMOVE))
            return -ENOMEM;
    }

    int64_t to = flags & MREMAP_FIXED ? place(process, arg[4].u, new_size, MAP_FIXED) : place(process, 0, new_size, 0);

    if (to < 0)
        return to;
    if (((uint64_t)to < end && start < to + new_size) || (flags & MREMAP_DONTUNMAP && old.inode))
        return -EINVAL;
    if (!old_size) {
        int error = memory_mirror(memory, start, to, new_size);

        return error ? error : to;
    }
    to = relocate(process, start, old_size, to, new_size);
    if (to >= 0 && flags & MREMAP_DONTUNMAP)
        map(process, &(Mapping){.start = start, .end = end, .access = old.access, .sparse = old.sparse}, -1);
    return to;
}

int64_t sys_mremap(Thread *thread, const Arg *arg)
{
    const Process *process = thread->process;
    uint64_t old_size = page_up(process, arg[1].u);
    uint64_t new_size = page_up(process, arg[2].u);
    uint64_t flags = arg[3].u;
    uint64_t end;

    if (range_end(process, arg, &end) || !new_size || flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP) ||
        (flags && !(flags & MREMAP_MAYMOVE)) || (flags & MREMAP_DONTUNMAP && old_size != new_size))
        return -EINVAL;
    memory_lock(process->memory);

    int64_t result = remap(process, arg[0].u, old_size, new_size, arg);

    memory_unlock(process->memory);
    return result;
}

int64_t sys_madvise(Thread *thread, const Arg *arg)
{
    int advice = (int)arg[2].i;
    uint64_t end;
    int error = range_end(thread->process, arg, &end);

    if (advice < 0 || advice > MADV_DONTNEED_LOCKED)
        return -EINVAL;
    return error || end == arg[0].u ? error : memory_advise(thread->process->memory, arg[0].u, end, advice);
}

int64_t sys_msync(Thread *thread, const Arg *arg)
{
    uint64_t end;
    int error = mapped_range_end(thread->process, arg, &end);
    uint64_t size = end - arg[0].u;

    return error ? error : host_result(msync(host_pages(thread->process, arg[0].u, size), size, (int)arg[2].i));
}

int64_t sys_mincore(Thread *thread, const Arg *arg)
{
    const Process *process = thread->process;
    uint64_t page = process->arch->page_size;
    uint64_t ratio = page / getpagesize();
    uint8_t resident[4096];
    uint64_t end;
    int error = mapped_range_end(process, arg, &end);

    for (uint64_t at = arg[0].u; !error && at < end;) {
        uint64_t pages = MIN((end - at) / page, sizeof resident / ratio);

        if (mincore(host_pages(process, at, pages * page), pages * page, resident))
            return -errno;
        for (uint64_t i = 0; i < pages; i++)
            resident[i] = memchr(&resident[i * ratio], 1, ratio) != NULL;
        if (!memory_write(process->memory, arg[2].u + (at - arg[0].u) / page, resident, pages))
            return -EFAULT;
        at += pages * page;
    }
    return error;
}

/* Unlike the other calls, mlock and munlock take any address. */
static int pages_around(const Process *process, const Arg *arg, uint64_t *start, uint64_t *end)
{
    *start = page_down(process, arg[0].u);
    *end = arg[1].u ? page_up(process, arg[0].u + arg[1].u) : *start;
    return range_fits(process, arg[0].u, arg[1].u) && memory_covers(process->memory, *start, *end, 0) ? 0 : -ENOMEM;
}

int64_t sys_mlock(Thread *thread, const Arg *arg)
{
    uint64_t start;
    uint64_t end;
    int error = arg[2].u & ~MLOCK_ONFAULT ? -EINVAL : pages_around(thread->process, arg, &start, &end);

    return error ? error : lock_pages(thread->process, start, end, arg[2].u ? MCL_ONFAULT : 0);
}

int64_t sys_munlock(Thread *thread, const Arg *arg)
{
    uint64_t start;
    uint64_t end;
    int error = pages_around(thread->process, arg, &start, &end);

    return error ? error : host_result(munlock(host_pages(thread->process, start, end - start), end - start));
}

/* The host's own mlockall would count the whole reservation. */
int64_t sys_mlockall(Thread *thread, const Arg *arg)
{
    const Process *process = thread->process;
    int flags = (int)arg[0].i;
    int error = flags & (MCL_CURRENT | MCL_FUTURE) ? 0 : -EINVAL;

    memory_lock(process->memory);
    for (Mapping m = {0}; !error && flags & MCL_CURRENT && memory_find(process->memory, m.end, &m);)
        error = m.access ? lock_pages(process, m.start, m.end, m.sparse || m.inode ? MCL_ONFAULT : flags) : 0;
    if (!error)
        process->program->future_locks = flags & MCL_FUTURE ? flags : 0;
    memory_unlock(process->memory);
    return error;
}

int64_t sys_munlockall(Thread *thread, const Arg *arg)
{
    (void)arg;
    memory_lock(thread->process->memory);
    thread->process->program->future_locks = 0;
    memory_unlock(thread->process->memory);
    return host_result(munlockall());
}

static int64_t attach(const Process *process, int id, uint64_t address, size_t bytes, int flags)
{
    uint64_t size = page_up(process, bytes);

    if (!address)
        address = find_room(process, 0, size, process->arch->shm_alignment);
    else if (address != page_down(process, address) || (!(flags & SHM_REMAP) && !range_is_free(process, address, size)))
        return -EINVAL;
    if (!address)
        return -ENOMEM;

    Mapping mapping = {
        .start = address,
        .end = address + size,
        .access = MEMORY_READ | (flags & SHM_RDONLY ? 0 : MEMORY_WRITE) | (flags & SHM_EXEC ? MEMORY_EXECUTE : 0),
        .shared = true,
        .device = 1,
        .inode = (uint64_t)id + 1,
        .name = shm_name,
    };
    void *pages = shmat(id, NULL, flags & SHM_RDONLY);
    int error = pages == MAP_FAILED ? -errno : memory_adopt(process->memory, &mapping, pages, bytes);

    return error ? error : (int64_t)address;
}

int64_t sys_shmat(Thread *thread, const Arg *arg)
{
    const Process *process = thread->process;
    int flags = (int)arg[2].i;
    uint64_t address = flags & SHM_RND ? arg[1].u & -process->arch->shm_alignment : arg[1].u;
    struct shmid_ds segment;

    if (shmctl((int)arg[0].i, IPC_STAT, &segment))
        return -errno;
    memory_lock(process->memory);

    int64_t result = attach(process, (int)arg[0].i, address, segment.shm_segsz, flags);

    memory_unlock(process->memory);
    return result;
}

int64_t sys_shmdt(Thread *thread, const Arg *arg)
{
    Memory *memory = thread->process->memory;
    int error = -EINVAL;

    memory_lock(memory);
    for (Mapping m = {.end = arg[0].u}; memory_find(memory, m.end, &m);) {
        if (!m.name || strcmp(m.name, shm_name) != 0 || m.start - m.offset != arg[0].u)
            break;
        error = memory_unmap(memory, m.start, m.end);
    }
    memory_unlock(memory);
    return error;
}

int64_t sys_getpagesize(Thread *thread, const Arg *arg)
{
    (void)arg;
    return (int64_t)thread->process->arch->page_size;
}
