/* What the manuals say of particular words, where binutils is more lenient or has no view. */
#include "decode/sparc/sparc.h"

#include <criterion/criterion.h>

typedef struct {
    const char *what;
    uint32_t word;
    SparcOp on_v8, on_v9;
} Case;

Test(sparc_decode, each_processor_has_its_own_instructions)
{
    static const Case cases[] = {
        {"sllx %g1, 3, %g1", 0x83287003, SPARC_INVALID, SPARC_SLLX},
        {"ta %xcc, 5", 0x91d03005, SPARC_INVALID, SPARC_TCC},
        {"fcmps %fcc1, %f0, %f1", 0x83a80a21, SPARC_INVALID, SPARC_FCMPS},
        {"faddd %f32, %f0, %f0", 0x81a04840, SPARC_INVALID, SPARC_FADDD},
        {"ldd [%g1], %f32", 0xc3184000, SPARC_INVALID, SPARC_LDDF},
        {"lda [%g1] %asi, %g1", 0xc2806000, SPARC_INVALID, SPARC_LDUWA},
        {"ldx [%g1], %fsr", 0xc3084000, SPARC_INVALID, SPARC_LDXFSR},
        {"membar #StoreLoad", 0x8143e002, SPARC_INVALID, SPARC_MEMBAR},
        {"stbar", 0x8143c000, SPARC_STBAR, SPARC_STBAR},
        {"rd %tbr, %g0 or flushw", 0x81580000, SPARC_RDTBR, SPARC_FLUSHW},
        {"rett or return", 0x81cfe008, SPARC_RETT, SPARC_RETURN},
        {"std %fq or stq", 0xc1304000, SPARC_STDFQ, SPARC_STQF},
        {"faddq on a misaligned %f2", 0x81a08860, SPARC_FADDQ, SPARC_FADDQ},
        {"add with unused bits set", 0x82005fe2, SPARC_ADD, SPARC_ADD},
        {"ldd to an odd register", 0xc2184000, SPARC_INVALID, SPARC_INVALID},
        {"std from an odd register", 0xc2384000, SPARC_INVALID, SPARC_INVALID},
        {"bpcc with cc 1", 0x10580004, SPARC_INVALID, SPARC_INVALID},
        {"tcc with cc 3", 0x91d03805, SPARC_INVALID, SPARC_INVALID},
        {"movcc with cc 5", 0x83640801, SPARC_INVALID, SPARC_INVALID},
        {"bpr with rcond 4", 0x08c04004, SPARC_INVALID, SPARC_INVALID},
        {"bpr with bit 28", 0x12c04004, SPARC_INVALID, SPARC_INVALID},
        {"movr with rcond 0", 0x83784001, SPARC_INVALID, SPARC_INVALID},
        {"popc with rs1", 0x83704001, SPARC_INVALID, SPARC_INVALID},
        {"prefetch with fcn 5", 0xcb684000, SPARC_INVALID, SPARC_INVALID},
    };

    for (const Case *c = cases; c < cases + sizeof cases / sizeof *cases; c++) {
        cr_expect_eq(sparc_decode(c->word, SPARC_ALL_V8).op, c->on_v8, "%s on V8", c->what);
        cr_expect_eq(sparc_decode(c->word, SPARC_ALL_V9).op, c->on_v9, "%s on V9", c->what);
    }
}

Test(sparc_decode, an_extension_needs_its_feature)
{
    const uint32_t bmask = 0x83b04322;

    cr_expect_eq(sparc_decode(bmask, SPARC_ALL_V9).op, SPARC_BMASK);
    cr_expect_eq(sparc_decode(bmask, SPARC_ALL_V9 & ~SPARC_VIS2).op, SPARC_INVALID);
}

Test(sparc_decode, rows_give_the_kinds_of_their_registers)
{
    cr_expect_eq(sparc_register_kind(SPARC_FDMULQ, SPARC_FIELD_RS1), SPARC_KIND_DOUBLE);
    cr_expect_eq(sparc_register_kind(SPARC_FDMULQ, SPARC_FIELD_RD), SPARC_KIND_QUAD);
    cr_expect_eq(sparc_register_kind(SPARC_FMADDS, SPARC_FIELD_RS3), SPARC_KIND_SINGLE);
    cr_expect_eq(sparc_register_kind(SPARC_MOVDTOX, SPARC_FIELD_RD), SPARC_KIND_INTEGER);
    cr_expect_eq(sparc_register_kind(SPARC_FSQRTD, SPARC_FIELD_RS1), SPARC_KIND_NONE);
}

Test(sparc_decode, a_target_wraps_at_the_width_of_an_address)
{
    SparcInsn call_back = sparc_decode(0x7fffffff, SPARC_ALL_V9);
    uint64_t target;

    cr_expect(sparc_target(&call_back, 0, SPARC_ALL_V9, &target) && target == UINT64_MAX - 3);
    cr_expect(sparc_target(&call_back, 0, SPARC_ALL_V9 | SPARC_ADDRESS_MASK, &target) && target == UINT32_MAX - 3);
}
