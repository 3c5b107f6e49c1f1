/* The descriptor table that Linux shows to user code. A descriptor is in the processor's format. */
#pragma once

#include "cpu/x86/x86.h"

/* The descriptor that a selector names, or 0 if user code may not see one. */
uint64_t x86_descriptor(const X86Cpu *x86, uint16_t selector);

enum {
    X86_DESCRIPTOR_ACCESS_SHIFT = 40,
    X86_DESCRIPTOR_IN_PAGES = 55,    /* the number of a bit */
    X86_SEGMENT_READ_WRITE = 1 << 1, /* readable if it is code, and writable if it is data */
    X86_SEGMENT_CODE = 1 << 3,
    X86_SEGMENT_PRESENT = 1 << 7,
};

static inline bool x86_is_readable(uint64_t descriptor)
{
    return descriptor && (descriptor >> X86_DESCRIPTOR_ACCESS_SHIFT & (X86_SEGMENT_CODE | X86_SEGMENT_READ_WRITE)) !=
                             X86_SEGMENT_CODE;
}

static inline bool x86_is_writable(uint64_t descriptor)
{
    return (descriptor >> X86_DESCRIPTOR_ACCESS_SHIFT & (X86_SEGMENT_CODE | X86_SEGMENT_READ_WRITE)) ==
           X86_SEGMENT_READ_WRITE;
}

static inline uint32_t x86_descriptor_base(uint64_t descriptor)
{
    return (descriptor >> 16 & 0xffffff) | descriptor >> 56 << 24;
}

/* In bytes or in pages, as X86_DESCRIPTOR_IN_PAGES says. */
static inline uint32_t x86_descriptor_limit(uint64_t descriptor)
{
    return (descriptor & 0xffff) | (descriptor >> 32 & 0xf0000);
}
