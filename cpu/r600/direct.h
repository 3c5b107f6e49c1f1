/* Loads and stores that generated code makes by itself, a slice at a time.
 *
 * Each has a window: the addresses at which a slice lies wholly in the buffer that it last used. One comparison of a
 * regular address's firsts with that checks all 64 lanes. If it fails, C makes the access and moves the window. */
#pragma once

#include "cpu/r600/steps.h"
#include "cpu/r600/stretch.h"

/* The address of each slice in bytes, from the firsts of the step's address. */
IrRef direct_addresses(Ir *ir, const R600Step *step, IrRef firsts);
/* Negative for each slice whose address is not in the window. A masked store gives the firsts of its mask, too. */
IrRef direct_misses(Ir *ir, const R600Step *step, IrRef firsts, IrRef mask_firsts);
/* Moves the window to the address of the first active lane, which must be in its row. */
void direct_aim(Stretch *s, const R600Step *step);

/* Before the loop: what makes an address into a place, which is an offset from the R600Cpu. */
IrRef direct_origin(Ir *ir, const R600Step *step);
/* Within the loop. The first gives one of the items of each lane's element. */
IrRef direct_load(Ir *ir, const R600Step *step, IrRef place, unsigned item);
void direct_look_ahead(Ir *ir, const R600Step *step, IrRef place);
void direct_store(Stretch *s, const R600Step *step, IrRef place, const IrRef *items);
