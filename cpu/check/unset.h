/* Follows each bit that comes from a register which was never set, through registers and memory, by reading the IR of
 * every instruction before it runs. Copying such a bit is harmless. Deciding by it, or leaving it in a result, is the
 * finding. */
#pragma once

#include "cpu/ir/ir.h"

typedef struct Unset Unset;

/* Nearly every input is first read long before this many instructions, after which everything counts as set. */
enum { UNSET_REACH = 100000 };

/* For a processor whose guest has rules. Everything counts as set. Returns NULL when memory runs out. */
Unset *unset_create(Cpu *cpu);
void unset_destroy(Unset *unset);

/* Makes every data register unset, or everything set. */
void unset_start(Unset *unset);
void unset_stop(Unset *unset);
bool unset_is_following(const Unset *unset);

/* Around a run of one instruction, or of a block that the first of these accepts. */
bool unset_spares(Unset *unset, const Ir *ir);
void unset_before(Unset *unset, const Ir *ir);
void unset_after(Unset *unset, uint64_t executed);
/* For instructions that needed none of that. */
void unset_count(Unset *unset, uint64_t executed);
uint64_t unset_followed(const Unset *unset);
/* It starts at 1, and changes whenever anything may have come into doubt. */
uint32_t unset_era(const Unset *unset);

/* A mask has a bit for each of the register's. Mark a register as set just before it is written. */
void unset_set_register(Unset *unset, unsigned index, const uint8_t *mask);
void unset_set_memory(Unset *unset, uint64_t address, uint64_t size);
/* Marks what a call has set, and gives values of their own to the unset registers that the function must preserve. */
void unset_prepare_call(Unset *unset, size_t argument_count);
/* Adds the bits that are in doubt, undefined flags among them. */
void unset_find_doubt(Unset *unset, unsigned index, uint8_t *mask);

/* Each reports a result that is in doubt. The last judges those registers that look like results. */
void unset_check_register(Unset *unset, unsigned index, const uint8_t *mask, const char *name);
void unset_check_memory(Unset *unset, uint64_t address, uint64_t size);
void unset_check_likely_results(Unset *unset, bool has_returned);
