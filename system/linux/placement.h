/* Placing mappings, for the system calls and the loader. */
#pragma once

#include "system/linux/process.h"

/* Gives 0 if the sum overflows. */
static inline uint64_t page_up(const Process *process, uint64_t size)
{
    uint64_t page = memory_layout(process->memory)->page_size;

    return (size + page - 1) & -page;
}

static inline uint64_t page_down(const Process *process, uint64_t address)
{
    return address & -memory_layout(process->memory)->page_size;
}

/* Whether a range lies in the guest's part of the address space; and whether it also has nothing in it. */
bool range_fits(const Process *process, uint64_t start, uint64_t size);
bool range_is_free(const Process *process, uint64_t start, uint64_t size);
/* Finds room, at `hint` if that is free. Returns 0 if there is none. */
uint64_t find_room(const Process *process, uint64_t hint, uint64_t size, uint64_t alignment);
/* The same for MAP_32BIT, which takes the second GiB unless its hint lies lower. */
uint64_t find_low_room(const Process *process, uint64_t hint, uint64_t size);

enum { HUGE_PAGE = 2 << 20 };

bool suits_huge_pages(const Process *process, uint64_t size);
/* For memory that has just been mapped, and will probably be filled. */
void offer_huge_pages(const Process *process, const Mapping *zeros);
/* The access that pages get when the guest asks for a protection. */
unsigned granted_access(const Process *process, uint64_t protection);
