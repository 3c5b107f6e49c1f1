/* Reaching guest memory from C, and surviving the faults that this may cause. */
#include <string.h>

#include "mem/checked.h"

static _Thread_local MemoryGuard *innermost __attribute__((tls_model("initial-exec")));

void memory_guard_push(const Memory *memory, MemoryGuard *guard)
{
    guard->memory = memory;
    guard->outer = innermost;
    atomic_signal_fence(memory_order_seq_cst);
    innermost = guard;
    atomic_signal_fence(memory_order_seq_cst);
}

void memory_guard_pop(MemoryGuard *guard)
{
    atomic_signal_fence(memory_order_seq_cst);
    innermost = guard->outer;
}

void memory_recover(const void *host_address, bool bus_error)
{
    MemoryGuard *guard = innermost;

    if (!guard)
        return;

    const MemoryLayout *layout = &guard->memory->layout;
    uint64_t address = (uintptr_t)host_address - layout->base;

    if (address + MEMORY_GUARD >= layout->reach + (uint64_t)2 * MEMORY_GUARD)
        return;
    guard->address = address;
    guard->bus_error = bus_error;
    siglongjmp(guard->resume, 1);
}

void memory_expect_faults(Memory *memory)
{
    memory->expects_faults = true;
}

bool memory_pointer(Memory *memory, uint64_t address, uint64_t size, unsigned access, void **pointer)
{
    if (memory_is_checked(memory)) {
        memory_lock(memory);

        bool found = checked_pointer(memory, address, size, access, pointer);
        memory_unlock(memory);
        return found;
    }

    bool inside = address <= memory->layout.size && size <= memory->layout.size - address;

    if (inside && access & MEMORY_WRITE && memory->sealable_bytes && address < memory->sealable_end)
        unseal_for_good(memory, address, address + size);
    if (inside && access & MEMORY_WRITE)
        space_note_write(memory, address, address + size);
    *pointer = host_address(memory, inside ? address : 0);
    return inside || !size;
}

static bool copy(const Memory *memory, void *to, const void *from, size_t size)
{
    MemoryGuard guard;

    memory_guard_push(memory, &guard);
    if (sigsetjmp(guard.resume, 0)) {
        memory_guard_pop(&guard);
        return false;
    }
    memcpy(to, from, size);
    memory_guard_pop(&guard);
    return true;
}

static bool reach(Memory *memory, uint64_t address, size_t size, unsigned access, void **pointer)
{
    return memory_pointer(memory, address, size, access, pointer) &&
           (memory->expects_faults || memory_covers(memory, address, address + size, access));
}

bool memory_read(Memory *memory, uint64_t address, void *bytes, size_t size)
{
    void *pointer;

    if (memory_is_checked(memory))
        return memory_covers(memory, address, end_of(address, size), MEMORY_READ) &&
               memory_peek(memory, address, bytes, size);
    return !size || (reach(memory, address, size, MEMORY_READ, &pointer) && copy(memory, bytes, pointer, size));
}

bool memory_write(Memory *memory, uint64_t address, const void *bytes, size_t size)
{
    void *pointer;

    if (memory_is_checked(memory))
        return memory_covers(memory, address, end_of(address, size), MEMORY_WRITE) &&
               memory_poke(memory, address, bytes, size);
    memory_written(memory, address, size);
    return !size || (reach(memory, address, size, MEMORY_WRITE, &pointer) && copy(memory, pointer, bytes, size));
}

void memory_written(Memory *memory, uint64_t address, uint64_t size)
{
    if (memory->observer && size && address < memory->layout.size && size <= memory->layout.size - address)
        space_observe(memory, MEMORY_WRITTEN, address, address + size);
}
