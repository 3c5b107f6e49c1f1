/* The pages that generated code lives in. */
#include <linux/mman.h>
#include <sys/mman.h>

#include "jit/host.h"

enum { TABLE_SIZE = sizeof(JumpTables), HUGE_PAGE = 2 << 20, SMALL_PROGRAM = 256 << 10 };

enum { PROGRAM_SIZE = 64 << 20 }; /* how far a program may reach below one of its functions */

static size_t whole_size(const CodeSpace *space)
{
    return TABLE_SIZE + space->size;
}

/* Gives a second view of a shared mapping, placed so that huge pages can serve it. */
static uint8_t *map_again(uint8_t *first, size_t size, uintptr_t near)
{
    void *hint = near > size + PROGRAM_SIZE ? (void *)((near - size - PROGRAM_SIZE) & -(uintptr_t)HUGE_PAGE) : NULL;
    uint8_t *room = mmap(hint, size + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (room == MAP_FAILED)
        return MAP_FAILED;

    size_t before = -(uintptr_t)room % HUGE_PAGE;
    uint8_t *view = mremap(first, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, room + before);
    if (view == MAP_FAILED) {
        munmap(room, size + HUGE_PAGE);
        return MAP_FAILED;
    }
    if (before)
        munmap(room, before);
    munmap(view + size, HUGE_PAGE - before);
    return view;
}

bool code_space_create(CodeSpace *space, size_t size, uintptr_t near)
{
    size_t whole = TABLE_SIZE + (size < TABLE_SIZE ? TABLE_SIZE : size & -(size_t)TABLE_SIZE);
    uint8_t *writable = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    uint8_t *runnable = writable == MAP_FAILED ? MAP_FAILED : map_again(writable, whole, near);

    if (runnable == MAP_FAILED) {
        if (writable != MAP_FAILED)
            munmap(writable, whole);
        return false;
    }
    *space = (CodeSpace){runnable + TABLE_SIZE, writable - runnable, .size = whole - TABLE_SIZE,
                         .tables = (JumpTables *)writable};
    if (mprotect(runnable, whole, PROT_READ | PROT_EXEC) == 0 && madvise(runnable, whole, MADV_DONTFORK) == 0 &&
        madvise(writable, whole, MADV_DONTFORK) == 0)
        return true;
    code_space_destroy(space);
    return false;
}

void code_space_destroy(const CodeSpace *space)
{
    munmap(space->tables, whole_size(space));
    munmap((void *)(space->code - TABLE_SIZE), whole_size(space));
}

/* A large program's code would miss in the TLB. A host that refuses huge pages is only slower. */
void code_space_advance(CodeSpace *space, size_t used)
{
    space->used = used;
    if (used > SMALL_PROGRAM && TABLE_SIZE + used > space->huge && space->huge + HUGE_PAGE <= whole_size(space)) {
        madvise((void *)(space->code - TABLE_SIZE + space->huge), HUGE_PAGE, MADV_COLLAPSE);
        space->huge += HUGE_PAGE;
    }
}
