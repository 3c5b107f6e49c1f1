#include "verify/relocations.h"

#include <assert.h>
#include <elf.h>
#include <stddef.h>

#include "decode/basics.h"

/* What is summed, beside the addend. A call needs no linkage table, so L is S. */
enum {
    S = 1 << 0,
    SLOT = 1 << 1,
    GOT = 1 << 2,
    LESS_P = 1 << 3,
    LESS_GOT = 1 << 4,
    G = SLOT | LESS_GOT,
    INVERTED = 1 << 5, /* then every bit is flipped */
    LOW_10 = 1 << 6,   /* then the low 10 bits are taken, and O is added */
    ONES = 1 << 7,     /* with ones above them */
    IF_BELOW = 1 << 8, /* INVERTED and ONES apply only to a negative sum */
    TO_ADD = 1 << 9,   /* no sum: the value is the op and op3 of SPARC's add */
};

typedef enum { CUT, SIGNED, UNSIGNED, EITHER } Range;

struct Relocation {
    uint8_t type, size;
    uint16_t terms;
    uint8_t shift;
    uint64_t field; /* the bits that take the value, lowest first */
    Range range;
};

#define WHOLE(type, size, terms, range)                              \
    {                                                                \
        type, size, terms, 0, UINT64_MAX >> (64 - 8 * (size)), range \
    }

/* clang-format off */
static const Relocation i386_relocations[] = {
    WHOLE(R_386_32,     4, S,            CUT),
    WHOLE(R_386_16,     2, S,            EITHER),
    WHOLE(R_386_8,      1, S,            EITHER),
    WHOLE(R_386_PC32,   4, S | LESS_P,   CUT),
    WHOLE(R_386_PC16,   2, S | LESS_P,   SIGNED),
    WHOLE(R_386_PC8,    1, S | LESS_P,   SIGNED),
    WHOLE(R_386_PLT32,  4, S | LESS_P,   CUT),
    WHOLE(R_386_GOT32,  4, G,            CUT),
    WHOLE(R_386_GOT32X, 4, G,            CUT),
    WHOLE(R_386_GOTOFF, 4, S | LESS_GOT, CUT),
    WHOLE(R_386_GOTPC,  4, GOT | LESS_P, CUT),
    {0},
};

static const Relocation x86_64_relocations[] = {
    WHOLE(R_X86_64_64,            8, S,             CUT),
    WHOLE(R_X86_64_32,            4, S,             UNSIGNED),
    WHOLE(R_X86_64_32S,           4, S,             SIGNED),
    WHOLE(R_X86_64_16,            2, S,             EITHER),
    WHOLE(R_X86_64_8,             1, S,             EITHER),
    WHOLE(R_X86_64_PC64,          8, S | LESS_P,    CUT),
    WHOLE(R_X86_64_PC32,          4, S | LESS_P,    SIGNED),
    WHOLE(R_X86_64_PC16,          2, S | LESS_P,    SIGNED),
    WHOLE(R_X86_64_PC8,           1, S | LESS_P,    SIGNED),
    WHOLE(R_X86_64_PLT32,         4, S | LESS_P,    SIGNED),
    WHOLE(R_X86_64_PLTOFF64,      8, S | LESS_GOT,  CUT),
    WHOLE(R_X86_64_GOTOFF64,      8, S | LESS_GOT,  CUT),
    WHOLE(R_X86_64_GOT32,         4, G,             SIGNED),
    WHOLE(R_X86_64_GOT64,         8, G,             CUT),
    WHOLE(R_X86_64_GOTPC32,       4, GOT | LESS_P,  SIGNED),
    WHOLE(R_X86_64_GOTPC64,       8, GOT | LESS_P,  CUT),
    WHOLE(R_X86_64_GOTPCREL,      4, SLOT | LESS_P, SIGNED),
    WHOLE(R_X86_64_GOTPCRELX,     4, SLOT | LESS_P, SIGNED),
    WHOLE(R_X86_64_REX_GOTPCRELX, 4, SLOT | LESS_P, SIGNED),
    {0},
};

static const Relocation sparc_relocations[] = {
    WHOLE(R_SPARC_64,     8, S,          CUT),
    WHOLE(R_SPARC_UA64,   8, S,          CUT),
    WHOLE(R_SPARC_32,     4, S,          EITHER),
    WHOLE(R_SPARC_UA32,   4, S,          EITHER),
    WHOLE(R_SPARC_16,     2, S,          EITHER),
    WHOLE(R_SPARC_UA16,   2, S,          EITHER),
    WHOLE(R_SPARC_8,      1, S,          EITHER),
    WHOLE(R_SPARC_DISP64, 8, S | LESS_P, CUT),
    WHOLE(R_SPARC_DISP32, 4, S | LESS_P, SIGNED),
    WHOLE(R_SPARC_DISP16, 2, S | LESS_P, SIGNED),
    WHOLE(R_SPARC_DISP8,  1, S | LESS_P, SIGNED),
    {R_SPARC_WDISP30,          4, S | LESS_P,        2,  0x3fffffff, SIGNED},
    {R_SPARC_WPLT30,           4, S | LESS_P,        2,  0x3fffffff, SIGNED},
    {R_SPARC_WDISP22,          4, S | LESS_P,        2,  0x3fffff,   SIGNED},
    {R_SPARC_WDISP19,          4, S | LESS_P,        2,  0x7ffff,    SIGNED},
    {R_SPARC_WDISP16,          4, S | LESS_P,        2,  0x303fff,   SIGNED},
    {R_SPARC_22,               4, S,                 0,  0x3fffff,   EITHER},
    {R_SPARC_13,               4, S,                 0,  0x1fff,     SIGNED},
    {R_SPARC_HI22,             4, S,                 10, 0x3fffff,   CUT},
    {R_SPARC_LO10,             4, S,                 0,  0x3ff,      CUT},
    {R_SPARC_OLO10,            4, S | LOW_10,        0,  0x1fff,     SIGNED},
    {R_SPARC_HH22,             4, S,                 42, 0x3fffff,   CUT},
    {R_SPARC_HM10,             4, S,                 32, 0x3ff,      CUT},
    {R_SPARC_LM22,             4, S,                 10, 0x3fffff,   CUT},
    {R_SPARC_H44,              4, S,                 22, 0x3fffff,   UNSIGNED},
    {R_SPARC_M44,              4, S,                 12, 0x3ff,      CUT},
    {R_SPARC_L44,              4, S,                 0,  0xfff,      CUT},
    {R_SPARC_HIX22,            4, S | INVERTED,      10, 0x3fffff,   CUT},
    {R_SPARC_LOX10,            4, S | LOW_10 | ONES, 0,  0x1fff,     CUT},
    {R_SPARC_PC22,             4, S | LESS_P,        10, 0x3fffff,   CUT},
    {R_SPARC_PC10,             4, S | LESS_P,        0,  0x3ff,      CUT},
    {R_SPARC_GOT22,            4, G,                 10, 0x3fffff,   CUT},
    {R_SPARC_GOT13,            4, G,                 0,  0x1fff,     SIGNED},
    {R_SPARC_GOT10,            4, G,                 0,  0x3ff,      CUT},
    /* These name a section and an offset, which has no slot. So the load becomes an add, as a linker makes it. */
    {R_SPARC_GOTDATA_OP_HIX22, 4, S | LESS_GOT | IF_BELOW | INVERTED,      10, 0x3fffff,   UNSIGNED},
    {R_SPARC_GOTDATA_OP_LOX10, 4, S | LESS_GOT | IF_BELOW | LOW_10 | ONES, 0,  0x1fff,     CUT},
    {R_SPARC_GOTDATA_OP,       4, TO_ADD,                                  0,  0xc1f80000, CUT},
    {0},
};
/* clang-format on */

const Relocation *relocation_find(unsigned machine, unsigned type)
{
    const Relocation *row = machine == EM_386      ? i386_relocations
                            : machine == EM_X86_64 ? x86_64_relocations
                                                   : sparc_relocations;

    while (row->size && row->type != type)
        row++;
    return row->size ? row : NULL;
}

unsigned relocation_size(const Relocation *relocation)
{
    return relocation->size;
}

bool relocation_needs_slot(const Relocation *relocation)
{
    return relocation->terms & SLOT;
}

int64_t relocation_addend(const Relocation *relocation, const uint8_t *field)
{
    assert(relocation->size > 0);
    return (int64_t)sign_extend(number_from_bytes(field, relocation->size, false), 8 * relocation->size);
}

static int64_t value_of(const Relocation *relocation, const RelocationTerms *terms)
{
    unsigned has = relocation->terms;
    uint64_t value = terms->addend + (has & S ? terms->symbol : 0) + (has & SLOT ? terms->slot : 0) +
                     (has & GOT ? terms->got : 0) - (has & LESS_P ? terms->place : 0) -
                     (has & LESS_GOT ? terms->got : 0);

    if (has & TO_ADD)
        return 2 << 6;
    if (has & IF_BELOW && (int64_t)value >= 0)
        has &= ~(INVERTED | ONES);
    if (has & INVERTED)
        value = ~value;
    if (has & LOW_10)
        value = (value & 0x3ff) + terms->offset + (has & ONES ? 0x1c00 : 0);
    return (int64_t)value >> relocation->shift;
}

static bool fits(int64_t value, unsigned bits, Range range)
{
    if (range == CUT)
        return true;

    int64_t half = 1LL << (bits - 1);

    return value >= (range == UNSIGNED ? 0 : -half) && value < (range == SIGNED ? half : 2 * half);
}

bool relocation_apply(const Relocation *relocation, const RelocationTerms *terms, uint8_t *field)
{
    int64_t value = value_of(relocation, terms), rest = value;

    for (unsigned bit = 0; bit < 8U * relocation->size; bit++) {
        uint8_t *byte = &field[terms->big_endian ? relocation->size - 1 - bit / 8 : bit / 8];

        if (relocation->field >> bit & 1) {
            *byte = (*byte & ~(1U << bit % 8)) | (rest & 1) << bit % 8;
            rest >>= 1;
        }
    }
    return fits(value, __builtin_popcountll(relocation->field), relocation->range);
}
