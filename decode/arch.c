#include "decode/arch.h"

#include "decode/basics.h"
#include "decode/nearest.h"
#include "decode/sparc/sparc.h"

const Arch arch_table[ARCH_COUNT] = {
    {"sparc", ARCH_SPARC, SPARC_ALL_LEON, 4, 32, true},
    {"sparc32plus", ARCH_SPARC, SPARC_ALL_V9 | SPARC_ADDRESS_MASK, 4, 32, true},
    {"sparc64", ARCH_SPARC, SPARC_ALL_V9, 4, 64, true},
    {"i386", ARCH_X86, 32, 1, 32, false},
    {"x86_64", ARCH_X86, 64, 1, 64, false},
    {"r600", ARCH_R600, 0, 8, 32, false},
    {"r700", ARCH_R600, 1, 8, 32, false},
    {"evergreen", ARCH_R600, 2, 8, 32, false},
    {"cayman", ARCH_R600, 3, 8, 32, false},
};

/* What Debian, Solaris and compilers call them. */
static const struct {
    char other[12], own[12];
} aliases[] = {
    {"sparcv8", "sparc"}, {"sparcv8plus", "sparc32plus"}, {"sparcv9", "sparc64"}, {"i686", "i386"}, {"amd64", "x86_64"},
    {"x64", "x86_64"},
};

const Arch *arch_named(const char *name)
{
    for (int i = 0; name && i < ARCH_COUNT; i++)
        if (same_name(name, arch_table[i].name))
            return &arch_table[i];
    for (size_t i = 0; name && i < COUNT_OF(aliases); i++)
        if (same_name(name, aliases[i].other))
            return arch_named(aliases[i].own);
    return NULL;
}
