/* What a family of guests adds to the views that all have. */
#pragma once

#include <inttypes.h>

#include "debugger/views/views.h"
#include "decode/text.h"
#include "verify/value.h"

/* Some bits of a status register. A lone bit with no `values` is named only while it is set. */
typedef struct {
    const char *owner, *name;
    uint8_t shift, bits;
    const char *const *values; /* one for each that it can have; NULL for numbers */
} StatusField;

typedef struct {
    const View *views;         /* up to one with no name */
    const StatusField *fields; /* the same */
    /* These may be NULL. */
    void (*print_stop)(const Subject *subject, FILE *out);
    bool (*is_main_register)(const Cpu *cpu, unsigned index);
    /* The address that an instruction names. */
    bool (*target)(const Cpu *cpu, uint64_t pc, uint64_t *target);
    bool (*advance)(const Cpu *cpu, Location *at); /* see view_advance */
    Crossing (*crossing)(const Cpu *cpu);
    uint64_t (*trap_count)(const Cpu *cpu);
} ViewFamily;

extern const ViewFamily sparc_view_family, leon3_view_family, x86_view_family, r600_view_family;

const ViewFamily *view_family(const Guest *guest);
/* Writes ViewRequest.error, and returns false. */
__attribute__((format(printf, 2, 3))) bool view_fail(ViewRequest *request, const char *format, ...);

/* leon3.c */
bool view_traps(ViewRequest *request);
bool view_devices(ViewRequest *request);

/* registers.c */
bool view_registers(ViewRequest *request);
bool view_all_registers(ViewRequest *request);
bool view_vector(ViewRequest *request);
/* A line for a register that the guest is known to have. */
void view_register_named(const ViewRequest *request, const char *name);
/* The low 64 bits of one, or 0 if there is none of that name. */
uint64_t view_register_value(const Cpu *cpu, const char *name);
/* One or more lines of lanes, lowest first. */
void view_lanes(const char *title, const LaneType *type, const uint8_t *bytes, size_t size, FILE *out);
