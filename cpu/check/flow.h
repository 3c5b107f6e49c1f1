/* What one instruction does with the bits that are in doubt. */
#pragma once

#include "cpu/check/shadow.h"

enum { FLOW_OPS = 2048 };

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
    uint64_t place; /* a slot, an address, or how many slots */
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
    unsigned effect_count;
    FlowEffect effects[FLOW_OPS];
    FlowValue values[FLOW_OPS];
} Flow;

/* Finds the decision and the effects. The instruction must not have run yet. */
void flow_through(Flow *flow, const Ir *ir);
