/* A guest's address space through time: snapshots of all of it, and the means to put parts back. */
#pragma once

#include "debugger/linux/copies.h"
#include "debugger/linux/objects.h"
#include "debugger/linux/written.h"

typedef struct {
    Memory *memory;
    Objects objects;
    Written written;
    CopyPool pool;
    /* The pages as they were last seen. One that is missing is as it was mapped or, if it is volatile, zero. */
    Copies *mirror;
    struct Parked *parked;
    bool has_failed; /* the host refused something, so the space is wrong */
} Space;

typedef struct {
    Copies *pages;
    Mapping *mappings;
    size_t mapping_count;
} Snapshot;

extern const uint8_t zero_page[COPY_SIZE];

/* It fails with errno set, and must be closed even then. */
bool space_open(Space *space, Memory *memory);
void space_close(Space *space);

bool space_save(Space *space, Snapshot *snapshot);
void space_drop(Space *space, const Snapshot *snapshot);
/* Only between these two may the space be taken back. The first puts stand-ins in the place of all that reaches
 * outside. The second needs the map to be as it was then. */
void space_leave_present(Space *space);
void space_return(Space *space);
void space_restore(Space *space, const Snapshot *snapshot);

/* Steps through the parts of mappings in a range. Start with part->end at the range's start. */
bool space_next_part(const Space *space, uint64_t end, Mapping *part);
/* Makes these the mappings of a range. Those that are there already keep their contents. */
void space_set_map(Space *space, uint64_t start, uint64_t end, const Mapping *mappings, size_t count);
/* Must follow whatever gives a range other pages. */
void space_forget_pages(Space *space, uint64_t start, uint64_t end);
/* Writes within one page, unless the bytes are there already. */
void space_settle(Space *space, uint64_t address, const uint8_t *bytes, size_t size);

/* Visits each page of a part that may differ from the mirror or, with `wants_all`, from a new mapping. The visitor
 * says whether the page is as the mirror has it, and not likely to change soon. */
typedef bool PageVisitor(void *context, uint64_t address, const uint8_t *bytes);
void space_visit(Space *space, const Mapping *part, bool wants_all, PageVisitor *visit, void *context);
