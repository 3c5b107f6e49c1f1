// targets: x86_64 i386
// flags: -mavx512bw -mavx512vl
// native: AuthenticAMD avx512f
// Masked accesses, gathers and scatters beside a page that allows no access.
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "avx512.h"

enum { PAGE = 4096, KEPT = 99 };

static uint32_t *edge; /* the first word of the forbidden page */
static sigjmp_buf escape;
static void *volatile fault_address;
static volatile int repairs, fault_code;

/* An instruction that did its finished lanes again would show in these words. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    fault_address = info->si_addr;
    fault_code = info->si_code;
    if (!repairs)
        siglongjmp(escape, 1);
    edge[-1] += 1000;
    edge[-2] += 1000;
    mprotect(edge, PAGE, PROT_READ | PROT_WRITE);
}

/* edge[i] is 100 + i. */
static void reset(void)
{
    mprotect(edge, PAGE, PROT_READ | PROT_WRITE);
    for (int i = -16; i < 16; i++)
        edge[i] = 100 + i;
    mprotect(edge, PAGE, PROT_NONE);
    fault_address = NULL;
    fault_code = 0;
}

static Words before_edge(void)
{
    Words words;

    return *(Words *)memcpy(&words, edge - 16, sizeof words);
}

/* %0 starts as `first`, %1 is the mask, %2 the address, and %3 counts from 0. */
#define RUN(text, first, mask, address)                                                               \
    ({                                                                                                \
        Words result = (first);                                                                       \
        left = (mask);                                                                                \
        __asm__ volatile(text : "+&v"(result), "+Yk"(left) : "r"(address), "v"(COUNTING) : "memory"); \
        result;                                                                                       \
    })
#define FAULT_OF(...)              \
    ({                             \
        reset();                   \
        if (!sigsetjmp(escape, 1)) \
            RUN(__VA_ARGS__);      \
        (uintptr_t) fault_address; \
    })

static uint32_t left; /* the mask afterwards */

static void masked_lanes_never_fault(void)
{
    const void *wild = (void *)(UINTPTR_MAX / 2 + 1);

    reset();
    for (int turn = 0; turn < TURNS; turn++) {
        check_words("load", RUN("vmovdqu32 (%2), %0%{%1%}%{z%}", EACH(KEPT), 5, edge - 3), (Words){97, 0, 99});
        check_words("load of bytes", RUN("vmovdqu8 (%2), %0%{%1%}%{z%}", EACH(KEPT), 0x1f, edge - 2), (Words){98, 99});
        check_words("operand", RUN("vpaddd (%2), %3, %0%{%1%}%{z%}", EACH(KEPT), 3, edge - 2), (Words){98, 100});
        check_words("widening", RUN("vpmovzxbd (%2), %0%{%1%}%{z%}", EACH(KEPT), 15, edge - 1), (Words){99});
        check_words("expansion", RUN("vpexpandd (%2), %0%{%1%}%{z%}", EACH(KEPT), 0x8002, edge - 2),
                    WORDS([1] = 98, [15] = 99));
        check_words("part", RUN("vbroadcasti32x4 (%2), %0%{%1%}%{z%}", EACH(KEPT), 0x1010, edge - 1),
                    WORDS([4] = 99, [12] = 99));
        check_words("broadcast", RUN("vpaddd (%2)%{1to16%}, %3, %0%{%1%}", EACH(KEPT), 0x10000, edge), EACH(KEPT));
        check_words("no lanes", RUN("vmovdqa32 (%2), %0%{%1%}", EACH(KEPT), 0, wild), EACH(KEPT));
    }
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        RUN("vmovdqu32 %0, (%2)%{%1%}", EACH(turn), 9, edge - 6);
        RUN("vpcompressd %3, (%2)%{%1%}", EACH(0), 0xa000, edge - 2);
        check_words("stores", before_edge(),
                    (Words){84, 85, 86, 87, 88, 89, 90, 91, 92, 93, turn, 95, 96, turn, 13, 15});
    }
}

static void wanted_lanes_fault(void)
{
    check("load", FAULT_OF("vmovdqu32 (%2), %0%{%1%}", EACH(0), 0x11, edge - 4), (uintptr_t)edge);
    check("store", FAULT_OF("vmovdqu32 %0, (%2)%{%1%}", EACH(0), 0x1f, edge - 4), (uintptr_t)edge);
    check_words("what a faulting store leaves", before_edge(), COUNTING + 84);
    check("compression", FAULT_OF("vpcompressd %0, (%2)%{%1%}", EACH(0), 0x111, edge - 2), (uintptr_t)edge);
    check("any lane of a permutation", FAULT_OF("vpermd (%2), %3, %0%{%1%}", EACH(0), 1, edge - 4), (uintptr_t)edge);
}

/* #GP has the code SI_KERNEL. */
#define CODE_OF(...) (FAULT_OF(__VA_ARGS__), fault_code)

#ifdef __x86_64__
static void only_wanted_lanes_are_refused(void)
{
    const uintptr_t end = 1UL << 47; /* of the canonical addresses */

    check("the last lane", CODE_OF("vpmovsxbd (%2), %0%{%1%}", EACH(0), 0x8000, end - 16), SEGV_MAPERR);
    check("a vector past the end", CODE_OF("vmovdqu32 (%2), %0", EACH(0), 0, end + 8), SI_KERNEL);
}
#else
#define NULL_FS "push $0\n pop %%fs\n"
#define CHECK_REFUSAL(text)                                           \
    do {                                                              \
        check(text, CODE_OF(text, EACH(0), 0x10000, edge - 16), 0);   \
        check(text, CODE_OF(text, EACH(0), 1, edge - 16), SI_KERNEL); \
    } while (0)

static void only_wanted_lanes_are_refused(void)
{
    CHECK_REFUSAL("vmovdqu32 %0, %%cs:(%2)%{%1%}");
    CHECK_REFUSAL("vpcompressd %0, %%cs:(%2)%{%1%}");
    CHECK_REFUSAL("vpscatterdd %0, %%cs:(%2,%3,4)%{%1%}");
    CHECK_REFUSAL(NULL_FS "vpaddd %%fs:(%2), %0, %0%{%1%}");
    CHECK_REFUSAL(NULL_FS "vpgatherdd %%fs:(%2,%3,4), %0%{%1%}");
    CHECK_REFUSAL(NULL_FS "vpternlogd $255, %0, %0, %0%{%1%}%{z%}\n vmaskmovps %%fs:(%2), %t0, %t0");
    check("no suppression", CODE_OF("vextracti32x4 $1, %0, %%cs:(%2)%{%1%}", EACH(0), 0, edge - 16), SI_KERNEL);
}
#endif

static void gathers_and_scatters_go_on_after_a_fault(void)
{
    repairs = 1;
    for (int turn = 0; turn < TURNS; turn++) {
        reset();
        check_words("gather", RUN("vpgatherdd (%2,%3,4), %0%{%1%}", EACH(0), 0xffff800b, edge - 2),
                    WORDS(98, 99, 0, 101, [15] = 113));
        require("its fault", (uintptr_t)fault_address, (uintptr_t)(edge + 1));
        require("its mask", left, 0);

        reset();
        RUN("vpscatterdd %0, (%2,%3,4)%{%1%}", COUNTING, 0xb, edge - 2);
        require("a scatter's fault", (uintptr_t)fault_address, (uintptr_t)(edge + 1));
        require("its lanes before that", (uint64_t)edge[-2] << 32 | edge[-1], (uint64_t)1000 << 32 | 1001);
        require("its lanes after", (uint64_t)edge[0] << 32 | edge[1], (uint64_t)100 << 32 | 3);
    }
    RUN("vpscatterdd %3, (%2,%0,4)%{%1%}", EACH(0), 0x7fff, edge);
    check("the last of the lanes that overlap", *edge, 14);
}

int main(void)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    edge = (uint32_t *)(pages + PAGE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    masked_lanes_never_fault();
    wanted_lanes_fault();
    only_wanted_lanes_are_refused();
    gathers_and_scatters_go_on_after_a_fault();
    return failed;
}
