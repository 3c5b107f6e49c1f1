/* A guest's registers and then its views, in one numbering. Values are in the host's byte order. */
#pragma once

#include "cpu/cpu.h"
#include "decode/nearest.h"

enum { GUEST_REGISTER_SIZE = 256 }; /* holds any of them */

/* These two give NULL if there is none of that number. */
const GuestRegister *guest_register(const Guest *guest, int number);
const GuestView *guest_view(const Guest *guest, int number);
/* Takes any letter case, with or without % or $. Returns -1 if there is none. */
int guest_find_register(const Guest *guest, const char *name);
/* For a name that it has not found. */
Nearest guest_nearest_register(const Guest *guest, const char *name);

static inline size_t guest_register_size(const GuestRegister *description)
{
    return (description->bits + 7U) / 8;
}

/* The narrowest name of a vector register, such as xmm0 for zmm0, that has all in which two of its values differ. */
const GuestRegister *guest_narrowest(const Guest *guest, unsigned index, const uint8_t *a, const uint8_t *b);

void cpu_read_register(const Cpu *cpu, int number, void *value);
/* Hands `write` the new value of each register that changes, by its index for Guest.write_register. */
typedef bool RegisterWriter(void *context, unsigned index, const void *value);
bool cpu_write_register(const Cpu *cpu, int number, const void *value, RegisterWriter *write, void *context);

void copy_bits(uint8_t *to, unsigned to_bit, const uint8_t *from, unsigned from_bit, unsigned count);
