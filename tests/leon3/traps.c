/* Each trap: its type, its priority, the state that it leaves, and that its instruction has done nothing. */
#include "check.h"

enum { NO_TRAP = 0xff, UNTOUCHED = 0x5a5 };

/* What the trap table saw. */
struct {
    uint32_t psr, pc, npc, tbr, vector, o0;
} volatile seen;

uint64_t scratch[2];
extern const char catching_table[];

/* Runs code up to its first trap, under a table that notes the state and comes back here. */
void try_code(const void *code);
__asm__(".pushsection .text.cases, \"ax\"\n"
        "try_code: save %sp, -96, %sp\n"
        "   call flush_windows; nop\n"
        "   rd %psr, %g5; rd %wim, %g6; rd %tbr, %g7; rd %asr17, %g4\n"
        "   set catching_table, %g1; wr %g1, %tbr\n"
        "   mov 0x5a5, %o0; set scratch, %o1; set 0x20000000, %o2\n" /* nothing is at the last */
        "   jmp %i0; orcc %g0, 1, %g0\n"
        "catch: set seen, %l5; rd %tbr, %l3\n"
        "   st %l0, [%l5]; st %l1, [%l5 + 4]; st %l2, [%l5 + 8]; st %l3, [%l5 + 12]; st %l4, [%l5 + 16]\n"
        "   st %i0, [%l5 + 20]\n"
        "   wr %g4, %asr17; wr %g6, %wim; wr %g7, %tbr; wr %g5, 0x20, %psr; " WAIT "wr %g5, %psr; " WAIT "\n"
        "   ret; restore\n"
        "   .balign 4096\n"
        "catching_table: .rept 256\n"
        "   sethi %hi(catch), %l3; rd %psr, %l0; jmpl %l3 + %lo(catch), %l4; nop\n"
        "   .endr\n"
        ".popsection");

/* Returns the address of `code`. */
#define TRY(before, code)                                                                               \
    ({                                                                                                  \
        uint32_t start, place;                                                                          \
        __asm__ volatile(".pushsection .text.cases; 8: " before "; 9: " code "; ta 0x7f; .popsection\n" \
                         "set 8b, %0; set 9b, %1"                                                       \
                         : "=r"(start), "=r"(place));                                                   \
        try_code((void *)start);                                                                        \
        place;                                                                                          \
    })

#define TOGGLE(bits) "rd %%psr, %%g1; set " #bits ", %%g2; wr %%g1, %%g2, %%psr; " WAIT
#define USER TOGGLE(0x80)
#define NO_FPU TOGGLE(0x1000)
#define ALL_INVALID "wr -1, %%wim; " WAIT
#define TRAP_ON_DIVISION "set 1 << 24, %%g1; st %%g1, [%%o1]; ld [%%o1], %%fsr; " WAIT
/* 1 / 0, with its trap enabled */
#define BAD_FPOP \
    TRAP_ON_DIVISION "set 0x3f800000, %%g1; st %%g1, [%%o1]; ld [%%o1], %%f0; clr [%%o1]; ld [%%o1], %%f1; "

static unsigned type_seen(void)
{
    return seen.tbr >> 4 & 0xff;
}

static void check_trap(const char *name, unsigned type, uint32_t pc, uint32_t npc)
{
    check(name, type_seen(), type);
    if (type_seen() != type || type == NO_TRAP)
        return;
    check(name, seen.pc, pc);
    check(name, seen.npc, npc);
    check(name, seen.vector, (uint32_t)catching_table + 16 * type + 8);
    check(name, seen.tbr, (uint32_t)catching_table + 16 * type);
    check(name, seen.psr & (PSR_S | PSR_ET | PSR_ICC), PSR_S);
    check(name, seen.o0, UNTOUCHED);
}

#define EXPECT(type, before, code)                      \
    do {                                                \
        const uint32_t pc = TRY(before, code);          \
        check_trap(#before " " code, type, pc, pc + 4); \
    } while (0)

static void test_illegal(void)
{
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, "", "unimp 0");
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, "", ".word 0x90480000"); /* mulx */
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, "", ".word 0x10480002"); /* ba,pt %icc */
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, "", ".word 0xd21a4000"); /* ldd to an odd register */
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, "", ".word 0xd0826000"); /* lda with an immediate */
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, "", "rett %%o1");        /* with traps on */
    if (window_count() < 32)
        EXPECT(TRAP_ILLEGAL_INSTRUCTION, "and %%g4, 31, %%g1; add %%g1, 0xa1, %%g1", "wr %%g1, %%psr");
}

static void test_privileged(void)
{
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "rd %%psr, %%o0");
    check("PS after a trap from user mode", seen.psr & PSR_PS, 0);
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "rd %%wim, %%o0");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "rd %%tbr, %%o0");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "wr %%g5, %%psr");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "wr %%g0, %%wim");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "wr %%g0, %%tbr");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "lda [%%o1] 0xb, %%o0");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "swapa [%%o1] 0xb, %%o0");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "ldstuba [%%o1] 0xb, %%o0");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "casa [%%o1] 0xb, %%g0, %%o0");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "rett %%o1");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "std %%fq, [%%o1]");
    EXPECT(NO_TRAP, USER, "casa [%%o1] 0xa, %%g0, %%o0");
    EXPECT(NO_TRAP, USER, "rd %%y, %%o0; wr %%o0, %%y; stbar; flush %%o1");
    if (is_qemu())
        return;
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "sta %%o0, [%%o1] 0xa");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "wr %%g0, %%asr19");
}

static void test_disabled(void)
{
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "fmovs %%f0, %%f1");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "fcmpd %%f0, %%f2");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "ld [%%o1], %%f0");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "std %%f0, [%%o1]");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "ld [%%o1], %%fsr");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "st %%fsr, [%%o1]");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "fbn .; nop");
    EXPECT(TRAP_CP_DISABLED, "", ".word 0xc1824000"); /* ldc */
    EXPECT(TRAP_CP_DISABLED, "", ".word 0x81b00000"); /* cpop1 */
    EXPECT(TRAP_CP_DISABLED, "", ".word 0x01c00000"); /* cbn */
}

__attribute__((noinline)) static void test_windows(void)
{
    const unsigned below = ((read_psr() & PSR_CWP) + 2 * window_count() - 2) % window_count();

    EXPECT(TRAP_WINDOW_OVERFLOW, ALL_INVALID, "save %%g0, 1, %%o0");
    check("CWP after an overflow", seen.psr & PSR_CWP, below);
    check("PS after a trap from supervisor mode", seen.psr & PSR_PS, PSR_PS);
    EXPECT(TRAP_WINDOW_UNDERFLOW, ALL_INVALID, "restore %%g0, 1, %%o0");
    check("CWP after an underflow", seen.psr & PSR_CWP, below);
    EXPECT(TRAP_WINDOW_UNDERFLOW, USER, "restore");
    EXPECT(NO_TRAP, "", "save");
    EXPECT(TRAP_SOFTWARE, ALL_INVALID, "ta 0"); /* A trap itself ignores WIM. */
}

static void test_addresses(void)
{
    EXPECT(TRAP_NOT_ALIGNED, "", "lduh [%%o1 + 1], %%o0");
    EXPECT(TRAP_NOT_ALIGNED, "", "ld [%%o1 + 2], %%o0");
    EXPECT(TRAP_NOT_ALIGNED, "", "ldd [%%o1 + 4], %%o0");
    EXPECT(TRAP_NOT_ALIGNED, "", "sth %%o0, [%%o1 + 1]");
    EXPECT(TRAP_NOT_ALIGNED, "", "std %%o0, [%%o1 + 4]");
    EXPECT(TRAP_NOT_ALIGNED, "", "swap [%%o1 + 2], %%o0");
    EXPECT(TRAP_NOT_ALIGNED, "", "ld [%%o1 + 1], %%f0");
    EXPECT(TRAP_NOT_ALIGNED, "", "st %%fsr, [%%o1 + 2]");
    if (is_qemu())
        return;
    EXPECT(TRAP_NOT_ALIGNED, "", "ldd [%%o1 + 4], %%f0");
    EXPECT(TRAP_NOT_ALIGNED, "", "std %%f0, [%%o1 + 4]");
    EXPECT(TRAP_NOT_ALIGNED, "", "jmpl %%o1 + 2, %%o0; nop");
    EXPECT(TRAP_DATA_ACCESS, "", "ld [%%o2], %%o0");
    EXPECT(TRAP_DATA_ACCESS, "", "ldub [%%o2], %%o0");
    EXPECT(TRAP_DATA_ACCESS, "", "ldd [%%o2], %%f0");
    EXPECT(TRAP_DATA_ACCESS, "", "swap [%%o2], %%o0");
    TRY("", "st %%o0, [%%o2]; " WAIT); /* It is posted, so the pc may have moved on. */
    check("a store to nothing", type_seen(), TRAP_DATA_STORE);
    TRY("", "jmp %%o2; nop");
    check_trap("a jump to nothing", TRAP_INSTRUCTION_ACCESS, 0x20000000, 0x20000004);
}

static void test_arithmetic(void)
{
    EXPECT(TRAP_TAG_OVERFLOW, "", "taddcctv %%o0, 4, %%o0");
    EXPECT(TRAP_TAG_OVERFLOW, "set 1 << 31, %%g1", "tsubcctv %%g1, 4, %%o0");
    EXPECT(NO_TRAP, "", "taddcc %%o0, 4, %%o0");
    EXPECT(TRAP_DIVISION_BY_ZERO, "", "udiv %%o0, 0, %%o0");
    EXPECT(TRAP_DIVISION_BY_ZERO, "", "sdivcc %%o0, %%g0, %%o0");
    EXPECT(TRAP_SOFTWARE + 5, "", "tne 5");
    EXPECT(TRAP_SOFTWARE + 0x26, "", "ta %%o0 + 1"); /* Only seven bits count. */
    EXPECT(NO_TRAP, "", "te 5");
}

static void test_delay_slots(void)
{
    uint32_t pc = TRY("ba . + 64", "unimp");

    check_trap("in a taken branch's slot", TRAP_ILLEGAL_INSTRUCTION, pc, pc + 60);
    pc = TRY("bne,a . + 64", "ld [%%o1 + 1], %%o0");
    check_trap("in an annulling branch's slot", TRAP_NOT_ALIGNED, pc, pc + 60);
    pc = TRY("jmp %%o2", "ta 9");
    check_trap("in a jump's slot", TRAP_SOFTWARE + 9, pc, 0x20000000);
    pc = TRY(ALL_INVALID "call . + 64", "restore");
    check_trap("in a call's slot", TRAP_WINDOW_UNDERFLOW, pc, pc + 60);
    EXPECT(TRAP_SOFTWARE + 9, "be . + 64", "ta 9");
    EXPECT(NO_TRAP, "be,a . + 64", "unimp");
    EXPECT(NO_TRAP, "ba,a . + 8", "unimp");
}

static void test_priorities(void)
{
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER "inc %%o1", "lda [%%o1] 0xb, %%o0");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, "wr 31, %%psr");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "ld [%%o1 + 1], %%f0");
    EXPECT(TRAP_FP_DISABLED, NO_FPU, "ld [%%o2], %%f0");
    EXPECT(TRAP_NOT_ALIGNED, "", "ld [%%o2 + 1], %%o0");
    EXPECT(TRAP_NOT_ALIGNED, "", "st %%o0, [%%o2 + 1]");
    if (is_qemu())
        return;
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, USER, ".word 0xd0826000");
    EXPECT(TRAP_PRIVILEGED_INSTRUCTION, NO_FPU USER, "std %%fq, [%%o1]");
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, "inc %%o1", ".word 0xd21a4000");
    EXPECT(TRAP_ILLEGAL_INSTRUCTION, ALL_INVALID, "rett %%o1 + 1");
    EXPECT(TRAP_CP_DISABLED, "inc %%o1", ".word 0xc1824000");
}

static uint32_t read_fsr(void)
{
    uint32_t fsr;

    __asm__ volatile("st %%fsr, %0" : "=m"(fsr));
    return fsr;
}

/* The trap may come as late as the next instruction for the FPU. Then the queue names the one that failed. */
static void test_float_exception(void)
{
    enum { QNE = 1 << 13, FTT = 7 << 14, IEEE_754_EXCEPTION = 1 << 14, DZC = 2 };
    const uint32_t pc = TRY(BAD_FPOP, "fdivs %%f0, %%f1, %%f0; nop; fmovs %%f2, %%f2"), fsr = read_fsr();
    uint32_t culprit = seen.pc, result;

    check("a float's exception", type_seen(), TRAP_FP_EXCEPTION);
    check("its FSR", fsr & (FTT | 0x3ff), IEEE_754_EXCEPTION | DZC);
    if (fsr & QNE) {
        __asm__ volatile("std %%fq, %0" : "=m"(scratch[0]));
        culprit = scratch[0] >> 32;
        check("the queue's instruction", (uint32_t)scratch[0], *(uint32_t *)pc);
        check("the queue is empty", read_fsr() & QNE, 0);
    }
    check("its address", culprit, pc);
    __asm__ volatile("st %%f0, %0; ld %1, %%fsr" : "=m"(result) : "m"((uint32_t){0}));
    check("its destination", result, 0x3f800000);
}

static void test_single_vector(void)
{
    const uint32_t pc = TRY("set 1 << 13, %%g1; wr %%g4, %%g1, %%asr17; " WAIT, "ta 0x21");

    check("the single vector", seen.vector, (uint32_t)catching_table + 8);
    check("its type", type_seen(), TRAP_SOFTWARE + 0x21);
    check("its pc", seen.pc, pc);
}

int main(void)
{
    test_illegal();
    test_privileged();
    test_disabled();
    test_windows();
    test_addresses();
    test_arithmetic();
    test_delay_slots();
    test_priorities();
    test_float_exception();
    if (!is_qemu())
        test_single_vector();
    return finish();
}
