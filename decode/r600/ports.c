#include "decode/r600/ports.h"

enum { VECTOR_SWIZZLES = 6, TRANS_SWIZZLES = 4, CYCLES = 3 };

static const uint8_t vector_cycles[VECTOR_SWIZZLES][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                                          {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
static const uint8_t trans_cycles[TRANS_SWIZZLES][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

/* For each cycle and channel, one more than the GPR that is read, or 0. */
typedef struct {
    uint8_t gpr[CYCLES][4];
} Reads;

static unsigned swizzle_count(const R600Alu *alu)
{
    return alu->slot == R600_SLOT_T ? TRANS_SWIZZLES : VECTOR_SWIZZLES;
}

static unsigned count_constants(const R600Alu *alu, R600Generation generation)
{
    unsigned count = 0, window, index;

    for (unsigned i = 0; i < alu->sources; i++) {
        unsigned sel = alu->src[i].sel;

        count += (sel >= R600_SRC_ZERO && sel <= R600_SRC_LITERAL) ||
                 (sel >= R600_SRC_CFILE && generation < R600_GEN_EVERGREEN) ||
                 r600_kcache_source(sel, generation, &window, &index);
    }
    return count;
}

static R600Ports reserve(Reads *reads, const R600Alu *alu, R600Generation generation)
{
    bool is_trans = alu->slot == R600_SLOT_T;
    unsigned constants = is_trans ? count_constants(alu, generation) : 0;

    if (alu->bank_swizzle >= swizzle_count(alu))
        return (R600Ports){.fault = R600_PORTS_BAD_SWIZZLE};
    if (constants > 2)
        return (R600Ports){.fault = R600_PORTS_THIRD_CONSTANT};
    for (unsigned i = 0; i < CYCLES && i < alu->sources; i++) {
        const R600Source *src = &alu->src[i];
        unsigned cycle = (is_trans ? trans_cycles : vector_cycles)[alu->bank_swizzle][i];
        uint8_t *port = &reads->gpr[cycle][src->chan];

        if (cycle < constants && (src->sel < R600_GPRS || src->sel == R600_SRC_PV || src->sel == R600_SRC_PS))
            return (R600Ports){.fault = R600_PORTS_CONSTANT_CYCLE, .source = i, .cycle = cycle};
        if (src->sel >= R600_GPRS ||
            (!is_trans && i == 1 && src->sel == alu->src[0].sel && src->chan == alu->src[0].chan))
            continue;
        if (*port && *port != src->sel + 1)
            return (R600Ports){.fault = R600_PORTS_CLASH, .source = i, .cycle = cycle, .other_gpr = *port - 1};
        *port = src->sel + 1;
    }
    return (R600Ports){0};
}

R600Ports r600_check_ports(const R600Group *group, R600Generation generation)
{
    Reads reads = {0};

    for (unsigned i = 0; i < group->count; i++) {
        R600Ports ports = reserve(&reads, &group->alu[i], generation);

        ports.index = i;
        if (ports.fault)
            return ports;
    }
    return (R600Ports){0};
}

static bool search(R600Group *group, unsigned index, Reads before, unsigned fixed, R600Generation generation)
{
    if (index == group->count)
        return true;

    R600Alu *alu = &group->alu[index];
    if (fixed >> index & 1)
        return !reserve(&before, alu, generation).fault && search(group, index + 1, before, fixed, generation);
    for (alu->bank_swizzle = 0; alu->bank_swizzle < swizzle_count(alu); alu->bank_swizzle++) {
        Reads reads = before;

        if (!reserve(&reads, alu, generation).fault && search(group, index + 1, reads, fixed, generation))
            return true;
    }
    alu->bank_swizzle = 0;
    return false;
}

bool r600_choose_swizzles(R600Group *group, unsigned fixed, R600Generation generation)
{
    return search(group, 0, (Reads){0}, fixed, generation);
}
