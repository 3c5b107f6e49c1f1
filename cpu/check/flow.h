/* What one instruction does with the bits that are in doubt. */
#pragma once

#include "cpu/check/shadow.h"

enum { FLOW_OPS = 4096 };

typedef struct {
    IrWide value;
    Doubt doubt;
    bool has_value, is_doubted;
} FlowValue;

/* A PUT, a store or a slide. */
typedef struct {
    IrCode code;
    IrRef value;
    unsigned size;
    uint64_t place;       /* a slot, an address, or how many slots */
    unsigned instruction; /* from 1 */
} FlowEffect;

typedef struct {
    const Cpu *cpu;
    const Shadow *shadow;
    unsigned flags_index;
    const Ir *ir;
    const char *decision; /* the first that is in doubt, such as "the branch"; or NULL */
    Origin decider;
    uint64_t pc;
    bool loses_track; /* a helper may write any register */
    bool uses_extended_unit;
    unsigned instructions, effect_count;
    FlowEffect effects[FLOW_OPS];
    FlowValue values[FLOW_OPS];
} Flow;

/* Whether a block only makes things set. Then it may stand for one instruction below. */
bool flow_is_clear(const Flow *flow, const Ir *ir);
/* Finds the decision and the effects. The instruction must not have run yet. */
void flow_through(Flow *flow, const Ir *ir);
