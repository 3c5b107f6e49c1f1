/* Operands that lie on edges. They are made in bulk, so that a test only has to copy them. */
#pragma once

#include "tests/differential/random.h"

typedef enum { LANE_I8, LANE_I16, LANE_I32, LANE_I64, LANE_F16, LANE_F32, LANE_F64, LANE_F80, LANE_BCD, LANES } Lane;

enum { POOL_SIZE = 1 << 15, POOL_SLACK = 2048 };

/* Each value in `twins` is a close relative of the one at the same place in `values`. */
typedef struct {
    uint8_t values[LANES][POOL_SIZE + POOL_SLACK], twins[LANES][POOL_SIZE + POOL_SLACK];
} Pools;

uint64_t edge_integer(Random *random, unsigned bits);
void pools_fill(Pools *pools, Random *random);
/* Gives up to POOL_SLACK bytes. Draws with the same `kin` are often equal, opposite or next to each other. */
const uint8_t *pools_draw(const Pools *pools, Random *random, Lane lane, unsigned kin);
