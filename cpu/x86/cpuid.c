/* What the processor says of itself. */
#include <string.h>

#include "cpu/x86/xsave.h"

#define EXTENDED_LEAF(n) (0x80000000U + (n))

enum { LAST_LEAF = 13, LAST_EXTENDED = 8, LINE_SIZE = 64, WAYS = 8 };

uint64_t x86_xcr0(uint64_t features)
{
    return X86_STATE_X87 | X86_STATE_SSE | (features & X86_HAS(AVX) ? X86_STATE_AVX : 0) |
           (features & X86_HAS(AVX512F) ? X86_STATE_AVX512 : 0);
}

/* glibc and libgcc read no features from a vendor that they do not know. */
static void describe_vendor(uint32_t result[4])
{
    result[X86_RAX] = LAST_LEAF;
    memcpy(&result[X86_RBX], "Genu", 4);
    memcpy(&result[X86_RDX], "ineI", 4);
    memcpy(&result[X86_RCX], "ntel", 4);
}

/* The model is none that Intel has made, so that programs go by the features. */
static void describe_model(uint64_t features, uint32_t result[4])
{
    enum { FPU = 1 << 0, TSC = 1 << 4, CX8 = 1 << 8, CMOV = 1 << 15, OSXSAVE = 1 << 27, FAMILY_6_MODEL_255 = 0xf06f0 };

    result[X86_RAX] = FAMILY_6_MODEL_255;
    result[X86_RBX] = LINE_SIZE / 8 << 8;
    result[X86_RCX] = features & X86_HAS(XSAVE) ? OSXSAVE : 0;
    result[X86_RDX] = FPU | TSC | CX8 | CMOV;
}

enum { L2_SIZE = 1 << 20 };

/* Libraries choose their block sizes by these, so they are ordinary ones. */
static void describe_cache(uint32_t index, uint32_t result[4])
{
    enum { DATA = 1, CODE, UNIFIED, SELF_INITIALISING = 1 << 8 };
    static const struct {
        uint32_t type, level, size;
    } caches[] = {{DATA, 1, 32 << 10}, {CODE, 1, 32 << 10}, {UNIFIED, 2, L2_SIZE}, {UNIFIED, 3, 16 << 20}};

    if (index >= COUNT_OF(caches))
        return;
    result[X86_RAX] = caches[index].type | caches[index].level << 5 | SELF_INITIALISING;
    result[X86_RBX] = (WAYS - 1) << 22 | (LINE_SIZE - 1);
    result[X86_RCX] = caches[index].size / (WAYS * LINE_SIZE) - 1;
}

static void describe_xsave(uint64_t features, uint32_t subleaf, uint32_t result[4])
{
    uint64_t xcr0 = x86_xcr0(features);

    if (!(features & X86_HAS(XSAVE)))
        return;
    if (subleaf == 0) {
        result[X86_RAX] = (uint32_t)xcr0;
        result[X86_RBX] = result[X86_RCX] = x86_xsave_area_size(xcr0, false);
    } else if (subleaf == 1) {
        result[X86_RBX] = features & X86_HAS(XSAVEC) ? x86_xsave_area_size(xcr0, true) : 0;
    } else if (subleaf < 64 && xcr0 >> subleaf & 1) {
        result[X86_RAX] = x86_xsave_area_size(1ULL << subleaf, true) - X86_XSAVE_AVX;
        result[X86_RBX] = x86_xsave_area_size(1ULL << subleaf, false) - result[X86_RAX];
    }
}

static void describe_brand(unsigned part, uint32_t result[4])
{
    static const char brand[3 * 16] = "Tercet x86";
    static const uint8_t order[] = {X86_RAX, X86_RBX, X86_RCX, X86_RDX};

    for (unsigned i = 0; i < 4; i++)
        memcpy(&result[order[i]], &brand[16 * part + 4 * i], 4);
}

static void add_features(uint64_t features, uint32_t leaf, uint32_t subleaf, uint32_t result[4])
{
    static const struct {
        uint32_t leaf;
        uint8_t subleaf, reg, bit;
    } places[] = {
#define FEATURE(id, name, leaf, subleaf, reg, bit) {leaf, subleaf, X86_##reg, bit},
#include "cpu/x86/features.def"
#undef FEATURE
    };

    if (leaf != 7 && leaf != 13)
        subleaf = 0;
    for (unsigned i = 0; i < X86_FEATURE_COUNT; i++)
        if (features >> i & 1 && leaf && places[i].leaf == leaf && places[i].subleaf == subleaf)
            result[places[i].reg] |= 1U << places[i].bit;
}

void x86_cpuid(const Cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t result[4])
{
    enum { SEE_LEAF_4 = 0xff01, EIGHT_WAYS = 6 << 12, SYSCALL = 1 << 11, NO_EXECUTE = 1 << 20, LONG_MODE = 1 << 29 };

    memset(result, 0, 4 * sizeof *result);
    switch (leaf) {
    case 0: describe_vendor(result); break;
    case 1: describe_model(cpu->features, result); break;
    case 2: result[X86_RAX] = SEE_LEAF_4; break;
    case 4: describe_cache(subleaf, result); break;
    case 13: describe_xsave(cpu->features, subleaf, result); break;
    case EXTENDED_LEAF(0): result[X86_RAX] = EXTENDED_LEAF(LAST_EXTENDED); break;
    case EXTENDED_LEAF(1): result[X86_RDX] = NO_EXECUTE | (x86_is_64(cpu) ? SYSCALL | LONG_MODE : 0); break;
    case EXTENDED_LEAF(2)... EXTENDED_LEAF(4): describe_brand(leaf - EXTENDED_LEAF(2), result); break;
    case EXTENDED_LEAF(6): result[X86_RCX] = L2_SIZE / 1024 << 16 | EIGHT_WAYS | LINE_SIZE; break;
    case EXTENDED_LEAF(8): result[X86_RAX] = x86_is_64(cpu) ? 48 << 8 | 40 : 32 << 8 | 32; break; /* address bits */
    default: break;
    }
    add_features(cpu->features, leaf, subleaf, result);
}
