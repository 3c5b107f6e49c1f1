/* Which routine lifts a mnemonic, and which features an instruction needs. */
#include "cpu/ir/vector.h"
#include "cpu/x86/integer.h"

const X86Row x86_rows[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
#define INSN(mnemonic, routine, parameter) [ZYDIS_MNEMONIC_##mnemonic] = {routine, parameter},
#include "cpu/x86/insns.def"
#undef INSN
};

bool x86_is_implemented(ZydisMnemonic mnemonic)
{
    const X86Row *row = &x86_rows[mnemonic];

    return row->routine && row->routine != x86_lift_privileged && row->routine != x86_lift_undefined;
}

/* Zydis has a set for each length. The shorter two need AVX512VL. */
#define LENGTHS(set, features)                                                                \
    case ZYDIS_ISA_SET_##set##_128:                                                           \
    case ZYDIS_ISA_SET_##set##_256: return (features) | X86_HAS(AVX512F) | X86_HAS(AVX512VL); \
    case ZYDIS_ISA_SET_##set##_512: return (features) | X86_HAS(AVX512F);

static uint64_t features_of_avx512_set(ZydisISASet set)
{
    switch (set) {
    case ZYDIS_ISA_SET_AVX512F_128N:
    case ZYDIS_ISA_SET_AVX512F_KOP:
    case ZYDIS_ISA_SET_AVX512F_SCALAR: return X86_HAS(AVX512F);
    case ZYDIS_ISA_SET_AVX512BW_128N:
    case ZYDIS_ISA_SET_AVX512BW_KOP: return X86_HAS(AVX512BW);
    case ZYDIS_ISA_SET_AVX512DQ_128N:
    case ZYDIS_ISA_SET_AVX512DQ_KOP:
    case ZYDIS_ISA_SET_AVX512DQ_SCALAR:
        return X86_HAS(AVX512DQ);
        LENGTHS(AVX512F, 0)
        LENGTHS(AVX512BW, X86_HAS(AVX512BW))
        LENGTHS(AVX512DQ, X86_HAS(AVX512DQ))
        LENGTHS(AVX512CD, X86_HAS(AVX512CD))
        LENGTHS(AVX512_VBMI, X86_HAS(AVX512VBMI))
        LENGTHS(AVX512_VBMI2, X86_HAS(AVX512VBMI2))
        LENGTHS(AVX512_IFMA, X86_HAS(AVX512IFMA))
        LENGTHS(AVX512_VNNI, X86_HAS(AVX512VNNI))
        LENGTHS(AVX512_BITALG, X86_HAS(AVX512BITALG))
        LENGTHS(AVX512_VPOPCNTDQ, X86_HAS(AVX512VPOPCNTDQ))
        LENGTHS(AVX512_GFNI, X86_HAS(GFNI))
        LENGTHS(AVX512_VAES, X86_HAS(VAES))
        LENGTHS(AVX512_VPCLMULQDQ, X86_HAS(VPCLMUL))
    default: return X86_UNSUPPORTED;
    }
}

static uint64_t features_of_set(ZydisISASet set)
{
    switch (set) {
    case ZYDIS_ISA_SET_I86:
    case ZYDIS_ISA_SET_I186:
    case ZYDIS_ISA_SET_I286PROTECTED:
    case ZYDIS_ISA_SET_I286REAL:
    case ZYDIS_ISA_SET_I386:
    case ZYDIS_ISA_SET_I486:
    case ZYDIS_ISA_SET_I486REAL:
    case ZYDIS_ISA_SET_PENTIUMREAL:
    case ZYDIS_ISA_SET_PPRO:
    case ZYDIS_ISA_SET_CMOV:
    case ZYDIS_ISA_SET_X87:
    case ZYDIS_ISA_SET_FCMOV:
    case ZYDIS_ISA_SET_RDPMC:
    case ZYDIS_ISA_SET_LONGMODE:
    /* These are hints, which run on processors that do not know them. */
    case ZYDIS_ISA_SET_FAT_NOP:
    case ZYDIS_ISA_SET_PAUSE:
    case ZYDIS_ISA_SET_PREFETCH_NOP:
    case ZYDIS_ISA_SET_PREFETCHWT1:
    case ZYDIS_ISA_SET_SSE_PREFETCH: return 0;
    case ZYDIS_ISA_SET_PENTIUMMMX: return X86_HAS(MMX);
    case ZYDIS_ISA_SET_FXSAVE:
    case ZYDIS_ISA_SET_FXSAVE64: return X86_HAS(FXSR);
    case ZYDIS_ISA_SET_SSE:
    case ZYDIS_ISA_SET_SSEMXCSR: return X86_HAS(SSE);
    case ZYDIS_ISA_SET_SSE2:
    case ZYDIS_ISA_SET_SSE2MMX: return X86_HAS(SSE2);
    case ZYDIS_ISA_SET_CLFSH: return X86_HAS(CLFLUSH);
    case ZYDIS_ISA_SET_SSE3:
    case ZYDIS_ISA_SET_SSE3X87: return X86_HAS(SSE3);
    case ZYDIS_ISA_SET_SSSE3:
    case ZYDIS_ISA_SET_SSSE3MMX: return X86_HAS(SSSE3);
    case ZYDIS_ISA_SET_SSE4: return X86_HAS(SSE41);
    case ZYDIS_ISA_SET_SSE42: return X86_HAS(SSE42);
    case ZYDIS_ISA_SET_POPCNT: return X86_HAS(POPCNT);
    case ZYDIS_ISA_SET_CMPXCHG16B: return X86_HAS(CX16);
    case ZYDIS_ISA_SET_XSAVE: return X86_HAS(XSAVE);
    case ZYDIS_ISA_SET_AVX: return X86_HAS(AVX);
    case ZYDIS_ISA_SET_AVX2:
    case ZYDIS_ISA_SET_AVX2GATHER: return X86_HAS(AVX2);
    case ZYDIS_ISA_SET_FMA: return X86_HAS(FMA);
    case ZYDIS_ISA_SET_F16C: return X86_HAS(F16C);
    case ZYDIS_ISA_SET_BMI1: return X86_HAS(BMI1);
    case ZYDIS_ISA_SET_BMI2: return X86_HAS(BMI2);
    case ZYDIS_ISA_SET_LZCNT: return X86_HAS(LZCNT);
    case ZYDIS_ISA_SET_MOVBE: return X86_HAS(MOVBE);
    case ZYDIS_ISA_SET_SSE4A: return X86_HAS(SSE4A);
    case ZYDIS_ISA_SET_ADOX_ADCX: return X86_HAS(ADX);
    case ZYDIS_ISA_SET_AES: return X86_HAS(AES);
    case ZYDIS_ISA_SET_AVXAES: return X86_HAS(AES) | X86_HAS(AVX);
    case ZYDIS_ISA_SET_PCLMULQDQ: return X86_HAS(PCLMUL);
    case ZYDIS_ISA_SET_SHA: return X86_HAS(SHA);
    case ZYDIS_ISA_SET_RDWRFSGS: return X86_HAS(FSGSBASE);
    case ZYDIS_ISA_SET_RDTSCP: return X86_HAS(RDTSCP);
    case ZYDIS_ISA_SET_CLFLUSHOPT: return X86_HAS(CLFLUSHOPT);
    case ZYDIS_ISA_SET_CLWB: return X86_HAS(CLWB);
    case ZYDIS_ISA_SET_XSAVEOPT: return X86_HAS(XSAVEOPT);
    case ZYDIS_ISA_SET_XSAVEC: return X86_HAS(XSAVEC);
    case ZYDIS_ISA_SET_GFNI: return X86_HAS(GFNI);
    case ZYDIS_ISA_SET_AVX_GFNI: return X86_HAS(GFNI) | X86_HAS(AVX);
    case ZYDIS_ISA_SET_VAES: return X86_HAS(VAES);
    case ZYDIS_ISA_SET_VPCLMULQDQ: return X86_HAS(VPCLMUL);
    default: return features_of_avx512_set(set);
    }
}

uint64_t x86_needed_features(const ZydisDecodedInstruction *in)
{
    bool is_64 = in->machine_mode == ZYDIS_MACHINE_MODE_LONG_64;

    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_ENDBR32:
    case ZYDIS_MNEMONIC_ENDBR64:
    case ZYDIS_MNEMONIC_RDSSPD:
    case ZYDIS_MNEMONIC_RDSSPQ: return 0;
    case ZYDIS_MNEMONIC_LAHF:
    case ZYDIS_MNEMONIC_SAHF: return is_64 ? X86_HAS(LAHF) : 0;
    case ZYDIS_MNEMONIC_SYSCALL: return is_64 ? 0 : X86_UNSUPPORTED;
    case ZYDIS_MNEMONIC_PSWAPD: return X86_HAS(PSWAPD);
    case ZYDIS_MNEMONIC_VPCLMULQDQ: return X86_HAS(PCLMUL) | features_of_set(in->meta.isa_set);
    default: return features_of_set(in->meta.isa_set);
    }
}
