/* A guest's registers in GDB's numbering and byte order, worked out from its GuestRemote. */
#pragma once

#include <stdio.h>

#include "cpu/registers.h"
#include "cpu/remote.h"

enum { LAYOUT_REGISTERS = 160, LAYOUT_REGISTER_SIZE = 32, LAYOUT_SIZE = LAYOUT_REGISTERS * LAYOUT_REGISTER_SIZE };

typedef struct {
    int number; /* of the guest's register or view, or else the index of a hidden one */
    bool is_hidden;
    unsigned shift, at, bits;
} LayoutPart;

typedef struct {
    const RemoteFeature *feature;
    const RemoteRegisters *row;
    const char *name; /* it ends at a space */
    size_t offset, size;
    LayoutPart parts[REMOTE_PARTS];
    unsigned part_count;
} LayoutRegister;

typedef struct {
    LayoutRegister registers[LAYOUT_REGISTERS];
    unsigned count;
    size_t size; /* of the `g` packet's bytes */
} Layout;

void layout_build(Layout *layout, const Cpu *cpu);
/* The target description. */
void layout_describe(const Layout *layout, const Guest *guest, bool is_linux, FILE *out);

/* A register's low 64 bits. */
uint64_t layout_value(const LayoutRegister *r, const Cpu *cpu);
/* These two take all of the registers. The second hands `write` those that differ from the processor's, which `write`
 * must change in place. */
void layout_read(const Layout *layout, const Cpu *cpu, uint8_t *image);
bool layout_write(const Layout *layout, const Cpu *cpu, const uint8_t *image, RegisterWriter *write, void *context);
