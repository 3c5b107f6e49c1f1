/* The ELF relocations that compilers and assemblers leave in SPARC and x86 objects. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The letters of the processors' ABI supplements. */
typedef struct {
    uint64_t symbol; /* S */
    uint64_t place;  /* P */
    uint64_t got;    /* GOT */
    uint64_t slot;   /* GOT + G */
    int64_t addend;  /* A */
    int32_t offset;  /* O, of R_SPARC_OLO10 */
    bool big_endian;
} RelocationTerms;

typedef struct Relocation Relocation;

/* NULL if Tercet lacks it. */
const Relocation *relocation_find(unsigned machine, unsigned type);
unsigned relocation_size(const Relocation *relocation);
bool relocation_needs_slot(const Relocation *relocation);
/* The addend that an object without explicit ones keeps in the field. */
int64_t relocation_addend(const Relocation *relocation, const uint8_t *field);
/* Returns false if the value does not fit. */
bool relocation_apply(const Relocation *relocation, const RelocationTerms *terms, uint8_t *field);
