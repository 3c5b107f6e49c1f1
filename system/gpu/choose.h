/* The choices that a user may leave open, or make by name. */
#pragma once

#include "system/gpu/gpu.h"

enum { GPU_CHIP_LIST_SIZE = R600_CHIP_COUNT * 12 };

/* The chip of that name, or the one that stands for an architecture. NULL if there is neither. */
const R600Chip *gpu_chip_named(const char *name);
/* Writes the names of the chips from a generation on, with commas, and returns them. */
const char *gpu_list_chips(R600Generation first, char names[GPU_CHIP_LIST_SIZE]);

/* Finds the work-group that leaves the fewest lanes idle; of those the largest, and then the widest. */
void gpu_choose_group_size(const R600Chip *chip, const uint32_t global[3], uint32_t local[3]);
