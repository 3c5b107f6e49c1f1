/* The nine architectures, as far as bytes and text are concerned. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ARCH_NAMES "sparc, sparc32plus, sparc64, i386, x86_64, r600, r700, evergreen or cayman"

typedef enum { ARCH_SPARC, ARCH_X86, ARCH_R600 } ArchFamily;

typedef struct {
    char name[12];
    ArchFamily family;
    uint32_t variant; /* SparcFeatures, x86's mode in bits, or the R600 generation from 0 to 3 */
    uint8_t unit;     /* every instruction's length is a multiple of this */
    uint8_t address_bits;
    bool big_endian;
} Arch;

enum { ARCH_COUNT = 9 };

extern const Arch arch_table[ARCH_COUNT];

/* Takes any letter case, '-' for '_', and aliases such as amd64. Gives NULL for any other name, and for NULL. */
const Arch *arch_named(const char *name);
