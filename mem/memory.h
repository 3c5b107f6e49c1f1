/* A guest's address space: a map of what lies in it, and one of two ways to reach that. Direct memory is one host
 * reservation, whose faults a handler catches. Checked memory asks the map, through a TLB, and so needs no handler.
 * Every function may be called from any thread. Those that return int give 0 or a negated errno. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Memory Memory;

enum { MEMORY_READ = 1 << 0, MEMORY_WRITE = 1 << 1, MEMORY_EXECUTE = 1 << 2 };

/* Guest address A is host address base + A. The reservation goes on past `size` with pages that always fault, so an
 * access may skip its range check when its address is known to lie within MEMORY_GUARD of [0, reach). */
typedef struct {
    uintptr_t base; /* 0 where the host has room there, which saves generated code an addition */
    uint64_t size;  /* 2^32 or, for a 64-bit guest, 2^42; 0 for checked memory */
    uint64_t reach; /* 2^32 or 2^44 */
    uint64_t page_size;
} MemoryLayout;

/* With a base of 0, nothing can be mapped below MEMORY_GUARD. */
enum { MEMORY_GUARD = 1 << 16 };

typedef struct {
    uint64_t start, end;
    unsigned access;
    bool shared;
    bool sparse;                    /* the host sets no memory aside for it */
    bool unforked;                  /* MADV_DONTFORK, which is only noted: whoever forks must unmap it */
    uint64_t offset, device, inode; /* of the file or shared object; all 0 if there is none */
    const char *name;               /* a path, a label such as "[stack]", or NULL; lives as long as the Memory */
    bool is_device;
    struct Backing *backing; /* checked memory's own */
} Mapping;

/* What can be written can be read. */
static inline bool mapping_allows(const Mapping *mapping, unsigned access)
{
    return mapping->access & (access & MEMORY_WRITE ? MEMORY_WRITE : MEMORY_READ | MEMORY_WRITE);
}

/* Returns NULL, with errno set, if the host refuses the reservation. */
Memory *memory_create(unsigned address_bits, uint64_t page_size);
/* The same, for a guest that has memory at address 0. */
Memory *memory_create_from_zero(unsigned address_bits, uint64_t page_size);
/* Its pages are 4 KiB, and its mappings zeroed memory or devices. They may lie anywhere: the last page of a 64-bit
 * space ends at UINT64_MAX. They must not change while another thread runs code on them. */
Memory *memory_create_checked(unsigned address_bits);
void memory_destroy(Memory *memory);
const MemoryLayout *memory_layout(const Memory *memory);

static inline bool memory_is_checked(const Memory *memory)
{
    return !memory_layout(memory)->size;
}

/* Makes several calls one step for other threads. It nests. */
void memory_lock(Memory *memory);
void memory_unlock(Memory *memory);

/* Ranges are whole guest pages. Mapping replaces what was there; `file` is -1 for zeroed memory. It copies the name,
 * and finds the device and inode itself. */
int memory_map(Memory *memory, const Mapping *mapping, int file);
/* Maps `size` bytes that the host has mapped elsewhere, by moving them. They are gone from there whatever the result.
 */
int memory_adopt(Memory *memory, const Mapping *mapping, void *pages, size_t size);
int memory_unmap(Memory *memory, uint64_t start, uint64_t end);
int memory_protect(Memory *memory, uint64_t start, uint64_t end, unsigned access);
/* Finds the mapping that holds `address` or else the next one above it. */
bool memory_find(Memory *memory, uint64_t address, Mapping *found);
/* Whether any mapping has ever been shared. */
bool memory_has_shared(const Memory *memory);
/* Whether the whole range is mapped, with at least this access. */
bool memory_covers(Memory *memory, uint64_t start, uint64_t end, unsigned access);
/* Finds the highest place for `size` unmapped bytes between `low` and `high`. */
bool memory_find_free(Memory *memory, uint64_t low, uint64_t high, uint64_t size, uint64_t *start);

/* Moves part of one mapping to a range that it does not overlap, and leaves the old range unmapped. */
int memory_move(Memory *memory, uint64_t start, uint64_t end, uint64_t to);
/* Maps at [to, to + size) what follows `from` in the file or object that is mapped just below `from`. */
int memory_extend(Memory *memory, uint64_t from, uint64_t to, uint64_t size);
/* Maps the shared object at `from` a second time. */
int memory_mirror(Memory *memory, uint64_t from, uint64_t to, uint64_t size);
/* Passes advice to the host's madvise, or sets Mapping.unforked. */
int memory_advise(Memory *memory, uint64_t start, uint64_t end, int advice);

/* Called, with no lock held, after a change to a range that was or now is executable. */
typedef void MemoryCodeListener(void *context, uint64_t start, uint64_t end);
void memory_listen(Memory *memory, MemoryCodeListener *listener, void *context);
/* Of direct memory, this one hears just before a range gets new contents in any way but by the guest's own stores. It
 * may be called with the lock held, and must not use the memory. */
void memory_listen_to_writes(Memory *memory, MemoryCodeListener *listener, void *context);

typedef enum {
    MEMORY_CODE_NONE,     /* not executable */
    MEMORY_CODE_FIXED,    /* the listener hears of every change */
    MEMORY_CODE_VOLATILE, /* writable, shared, or of a file that is also mapped shared: it may change unseen */
} MemoryCode;

MemoryCode memory_code(Memory *memory, uint64_t address);
/* Tries to make the writable code at an address MEMORY_CODE_FIXED, by protecting its page. A store to it
 * then faults, and may be made again if memory_unseal returns true. */
void memory_seal(Memory *memory, uint64_t address);
bool memory_unseal(Memory *memory, uint64_t address);

/* Copies that fail, and do not fault, where the guest could not make them. */
bool memory_read(Memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_write(Memory *memory, uint64_t address, const void *bytes, size_t size);
/* For handing a buffer to the host's kernel, which checks its pages. Fails if the range leaves the address space.
 * In checked memory it fails unless the range lies in one mapping, whatever that allows. The pointer lasts as long as
 * the mapping, and MEMORY_WRITE counts the range as written now. */
bool memory_pointer(Memory *memory, uint64_t address, uint64_t size, unsigned access, void **pointer);

/* These are only for checked memory. */

/* A size is 1, 2, 4 or 8, and the value is in the guest's byte order. False is a fault. */
typedef struct {
    bool (*read)(void *context, uint64_t address, unsigned size, uint64_t *value);
    bool (*write)(void *context, uint64_t address, unsigned size, uint64_t value);
    void *context;
} MemoryDevice;

int memory_map_device(Memory *memory, const Mapping *mapping, const MemoryDevice *device);
bool memory_device(Memory *memory, uint64_t address, MemoryDevice *device);
/* Copies that ignore protection. They copy nothing if a byte is unmapped or a device's. */
bool memory_peek(Memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_poke(Memory *memory, uint64_t address, const void *bytes, size_t size);

/* The map and its contents. It is freed with free, and serves only the Memory that made it. */
typedef struct MemoryImage MemoryImage;

MemoryImage *memory_save(Memory *memory);
int memory_restore(Memory *memory, const MemoryImage *image);

/* The rest is only for direct memory. */

typedef enum {
    MEMORY_WRITTEN,  /* by memory_write, or as memory_written says */
    MEMORY_REMAPPED, /* its entry in the map changes */
    MEMORY_RENEWED,  /* its pages may also be other pages, or gone */
} MemoryChange;

/* Hears of each change but the guest's own stores. It may be called with the lock held, and must not use the memory. */
typedef void MemoryObserver(void *context, MemoryChange change, uint64_t start, uint64_t end);
void memory_observe(Memory *memory, MemoryObserver *observer, void *context);
/* Says that bytes have been stored through memory_pointer. */
void memory_written(Memory *memory, uint64_t address, uint64_t size);

/* Unmaps a mapping but keeps its pages, at the host address that it gives; and maps them again. */
int memory_set_aside(Memory *memory, const Mapping *mapping, void **pages);
int memory_bring_back(Memory *memory, const Mapping *mapping, void *pages);
/* Copies that ignore protection, as far as the host lets them. They may fail halfway. */
bool memory_force_read(Memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_force_write(Memory *memory, uint64_t address, const void *bytes, size_t size);

/* Promises a handler that calls memory_recover, so that copies need not consult the map. */
void memory_expect_faults(Memory *memory);

/* A guest page may be larger than the host's. Past the end of a file, the rest of its last guest page reads as zero,
 * where the host raises SIGBUS. A private mapping is padded at once. A shared one must follow its file as that grows,
 * so the SIGBUS handler pads it, and returns if that worked; memory_unpad then undoes it at each system call. */
bool memory_pad(Memory *memory, const void *host_address);
void memory_unpad(Memory *memory);

/* Where a host fault on guest memory lands. Set it with sigsetjmp(guard.resume, 0). */
typedef struct MemoryGuard {
    sigjmp_buf resume;
    const Memory *memory;
    struct MemoryGuard *outer;
    volatile uint64_t address; /* the guest address that faulted */
    volatile bool bus_error;   /* mapped, but past the end of its file */
} MemoryGuard;

/* Guards nest on each thread. One stays in force after it has caught a fault. */
void memory_guard_push(const Memory *memory, MemoryGuard *guard);
void memory_guard_pop(MemoryGuard *guard);
/* For a SIGSEGV or SIGBUS handler that blocks no signal: jumps to the thread's innermost guard, or returns if there is
 * none or the address is not the guest's. */
void memory_recover(const void *host_address, bool bus_error);
