/* The state registers, and what LEON3 adds to V8. */
#include "check.h"

#define READ(name)                                           \
    ({                                                       \
        uint32_t value;                                      \
        __asm__ volatile("rd %%" name ", %0" : "=r"(value)); \
        value;                                               \
    })

/* What a register reads as after a write. It gets its old value back. */
#define AFTER_WRITE(name, first, second)                                                                           \
    ({                                                                                                             \
        uint32_t value;                                                                                            \
        __asm__ volatile("rd %%" name ", %%g1; wr %1, %2, %%" name "; " WAIT "rd %%" name ", %0; wr %%g1, %%" name \
                         "; " WAIT                                                                                 \
                         : "=r"(value)                                                                             \
                         : "r"(first), "r"(second)                                                                 \
                         : "g1", "cc");                                                                            \
        value;                                                                                                     \
    })

#define LOAD(asi, address)                                                                 \
    ({                                                                                     \
        uint32_t value;                                                                    \
        __asm__ volatile("lda [%1] " #asi ", %0" : "=r"(value) : "r"(address) : "memory"); \
        value;                                                                             \
    })

#define STORE(asi, address, value) __asm__ volatile("sta %0, [%1] " #asi : : "r"(value), "r"(address) : "memory")

static void test_state_registers(void)
{
    const uint32_t cwp = read_psr() & PSR_CWP;

    check("PSR's version", read_psr() >> 24, 0xf3);
    check("PSR's writable bits", AFTER_WRITE("psr", 0xffffffc0, cwp), 0xf3f01fc0 | cwp);
    check("a write is an xor", AFTER_WRITE("psr", 0xf00f80, 0x500a00 | cwp), 0xf3a00580 | cwp);
    check("WIM's bits", AFTER_WRITE("wim", -1, 0), UINT32_MAX >> (32 - window_count()));
    check("%asr17's index and multiplier", READ("asr17") >> 28 << 1 | (READ("asr17") >> 8 & 1), 1);
    if (is_qemu())
        return;
    check("%asr17's windows are fixed", AFTER_WRITE("asr17", READ("asr17"), 31), READ("asr17"));

    const uint32_t type = READ("tbr") & 0xff0;

    check("TBR keeps its type", AFTER_WRITE("tbr", 0x12345fff, 0), 0x12345000 | type);
}

/* Marks every window through CWP, and then goes round with `save`. */
static void test_ring_of_windows(void)
{
    uint32_t turns;

    __asm__ volatile("call flush_windows; nop\n"
                     "rd %%psr, %%g3; rd %%wim, %%g4; wr %%g3, 0x20, %%psr; wr %%g0, %%wim; clr %%g1; clr %%g2\n"
                     "1: andn %%g3, 0x3f, %%g5; wr %%g5, %%g2, %%psr; " WAIT "mov %%g2, %%l7\n"
                     "inc %%g2; rd %%asr17, %%g5; and %%g5, 31, %%g5; cmp %%g2, %%g5; bleu 1b; nop\n"
                     "wr %%g3, 0x20, %%psr; " WAIT "\n"
                     "2: save; rd %%psr, %%g2; and %%g2, 31, %%g2; cmp %%g2, %%l7; be,a 3f; inc %%g1\n"
                     "3: xor %%g2, %%g3, %%g2; btst 31, %%g2; bnz 2b; nop\n"
                     "wr %%g4, %%wim; wr %%g3, %%psr; " WAIT "mov %%g1, %0"
                     : "=r"(turns)
                     :
                     : "g1", "g2", "g3", "g4", "g5", "l7", "o7", "cc", "memory");
    check("the windows in the ring", turns, window_count());
}

static void test_casa(void)
{
    uint32_t word = 5, value = 7;

    __asm__ volatile("casa [%1] 0xb, %2, %0" : "+r"(value) : "r"(&word), "r"(6) : "memory");
    check("casa that fails", word << 8 | value, 0x505);
    value = 7;
    __asm__ volatile("casa [%1] 0xa, %2, %0" : "+r"(value) : "r"(&word), "r"(5) : "memory");
    check("casa that succeeds", word << 8 | value, 0x705);
}

/* The accumulator has 40 bits: the low byte of Y, and %asr18. */
#define CHECK_MAC(operation, before, a, b, after)                                                                \
    do {                                                                                                         \
        uint32_t result, high, low;                                                                              \
        __asm__ volatile("wr %3, %%y; wr %4, %%asr18; " WAIT operation " %5, %6, %0; " WAIT                      \
                         "rd %%y, %1; rd %%asr18, %2"                                                            \
                         : "=r"(result), "=r"(high), "=r"(low)                                                   \
                         : "r"((uint32_t)((uint64_t)(before) >> 32)), "r"((uint32_t)(before)), "r"(a), "rI"(b)); \
        check(operation "'s result", result, (uint32_t)(after));                                                 \
        check(operation "'s %asr18", low, (uint32_t)(after));                                                    \
        check(operation "'s Y", high & 0xff, (uint64_t)(after) >> 32);                                           \
    } while (0)

static void test_multiply_accumulate(void)
{
    CHECK_MAC("umac", 10, 6, 7, 52);
    CHECK_MAC("umac", 0x12ffffffff, 0xabcdffff, 0x1234ffff, 0x13fffe0000);
    CHECK_MAC("umac", 0xffffffffff, 1, 2, 1);
    CHECK_MAC("umac", 0, 2, -1, 0x1fffe);
    CHECK_MAC("smac", 10, 0xffff, 11, 0xffffffffff);
    CHECK_MAC("smac", 0x0100000000, 0x8000, 0x12347fff, 0x00c0008000);
    CHECK_MAC("smac", 0xffffffffff, 0x8000, 0x8000, 0x003fffffff);
}

static void test_address_spaces(void)
{
    enum { BOTH_ENABLED = 0xf, FLUSH_BOTH = 3 << 21, FLUSH_PENDING = 3 << 14 };
    uint32_t word = 0x01020304;

    check("user data", LOAD(0xa, &word), word);
    check("supervisor data", LOAD(0xb, &word), word);
    STORE(0x1c, &word, 77);
    check("past the MMU", LOAD(0x1c, &word) + word, 154);
    STORE(2, 0, BOTH_ENABLED | FLUSH_BOTH);
    check("the cache control register", LOAD(2, 0) & (BOTH_ENABLED | FLUSH_BOTH | FLUSH_PENDING), BOTH_ENABLED);
    STORE(0x10, 0, 0);
    STORE(0x11, 0, 0);

    const uint32_t configuration = LOAD(2, 0xc);

    STORE(2, 0xc, ~configuration);
    check("the data cache's configuration is fixed", LOAD(2, 0xc), configuration);
    if (is_qemu())
        return;
    check("a forced miss", LOAD(1, &word), 77);
    check("a forced miss on a device", LOAD(1, &gptimer->scaler_reload), 39);
    check("there is no MMU", configuration >> 3 & 1, 0);
}

/* As a loader or a kernel that patches its trap table does. */
static void test_new_code(void)
{
    static uint32_t code[2] = {0x81c3e008}; /* retl */
    unsigned sum = 0;

    for (unsigned i = 0; i < 20; i++) {
        code[1] = 0x90102000 | i; /* mov i, %o0 */
        if (i % 2)
            __asm__ volatile("flush %0; nop; nop; " WAIT : : "r"(code) : "memory");
        else
            STORE(2, 0, LOAD(2, 0) | 1 << 21);
        for (int turn = 0; turn < 200; turn++)
            sum += ((unsigned (*)(void))code)();
    }
    check("rewritten code", sum, 200 * 190);
}

int main(void)
{
    test_state_registers();
    test_ring_of_windows();
    test_casa();
    if (!is_qemu())
        test_multiply_accumulate();
    test_address_spaces();
    test_new_code();
    return finish();
}
