/* A group reads its GPRs over three cycles, in each of which each channel can read one GPR. The bank swizzles say which
 * source is read when. */
#pragma once

#include "decode/r600/r600.h"

typedef struct {
    enum {
        R600_PORTS_FREE,
        R600_PORTS_BAD_SWIZZLE,
        R600_PORTS_CLASH,          /* the source needs a port that reads `other_gpr` */
        R600_PORTS_THIRD_CONSTANT, /* in the trans slot */
        R600_PORTS_CONSTANT_CYCLE, /* in the trans slot, the source needs a cycle that a constant takes */
    } fault;
    uint8_t index, source; /* in R600Group.alu, and in that instruction */
    uint8_t cycle, other_gpr;
} R600Ports;

/* Gives the first fault. */
R600Ports r600_check_ports(const R600Group *group, R600Generation generation);
/* Looks for swizzles with no fault, the lowest first, and keeps those of the instructions that have a bit in `fixed`.
 * If there are none, the others end as 0. */
bool r600_choose_swizzles(R600Group *group, unsigned fixed, R600Generation generation);
