// targets: x86_64
// native: AuthenticAMD avx512f
// The EVEX and mask encodings that Intel's manual reserves raise SIGILL, and their valid neighbours do not.
#include <cpuid.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

typedef struct {
    const char *what, *bytes;
    size_t size;
} Encoding;

#define CODE(what, bytes)                 \
    {                                     \
        what, bytes "\xc3", sizeof(bytes) \
    }

/* Memory is at rdi. */
static const Encoding valid[] = {
    CODE("vaddps", "\x62\xf1\x74\x48\x58\xc2"),
    CODE("vaddps {rz-sae}, which has the length 3", "\x62\xf1\x74\x78\x58\xc2"),
    CODE("vaddss, which ignores its length", "\x62\xf1\x76\x48\x58\xc2"),
    CODE("vpaddd {1to16}", "\x62\xf1\x75\x58\xfe\x07"),
    CODE("vmovups to memory", "\x62\xf1\x7c\x49\x11\x07"),
    CODE("vpcmpeqd", "\x62\xf1\x75\x49\x76\xc2"),
    CODE("vmovd", "\x62\xf1\x7d\x08\x6e\xc0"),
    CODE("kxorw and vpgatherdd", "\xc5\xf4\x47\xc9\x62\xf2\x7d\x49\x90\x04\x0f"),
    CODE("kxorw and vpscatterdd of its index", "\xc5\xf4\x47\xc9\x62\xf2\x7d\x49\xa0\x04\x07"),
    CODE("kandw", "\xc5\xf4\x41\xc2"),
    CODE("a segment and an address size", "\x3e\x67\x62\xf1\x74\x48\x58\xc2"),
};

static const Encoding reserved[] = {
    CODE("bit 3 of P0", "\x62\xf9\x74\x48\x58\xc2"),
    CODE("bit 2 of P1", "\x62\xf1\x70\x48\x58\xc2"),
    CODE("map 0", "\x62\xf0\x74\x48\x58\xc2"),
    CODE("map 4", "\x62\xf4\x74\x48\x58\xc2"),
    CODE("map 7", "\x62\xf7\x74\x48\x58\xc2"),
    CODE("length 3", "\x62\xf1\x74\x68\x58\xc2"),
    CODE("length 3 with a broadcast", "\x62\xf1\x74\x78\x58\x07"),
    CODE("vaddps with W", "\x62\xf1\xf4\x48\x58\xc2"),
    CODE("{z} without a mask", "\x62\xf1\x74\xc8\x58\xc2"),
    CODE("{z} on a store", "\x62\xf1\x7c\xc9\x11\x07"),
    CODE("{z} on a comparison", "\x62\xf1\x75\xc9\x76\xc2"),
    CODE("rounding on vpaddd", "\x62\xf1\x75\x58\xfe\xc2"),
    CODE("a broadcast of bytes", "\x62\xf1\x75\x58\xfc\x07"),
    CODE("a broadcast in vmovups", "\x62\xf1\x7c\x58\x10\x07"),
    CODE("a broadcast in vaddss", "\x62\xf1\x76\x18\x58\x07"),
    CODE("vvvv in vmovups", "\x62\xf1\x74\x48\x10\xc1"),
    CODE("V' in vmovups", "\x62\xf1\x7c\x40\x10\xc1"),
    CODE("a mask on vmovd", "\x62\xf1\x7d\x09\x6e\xc0"),
    CODE("a mask on vpsadbw", "\x62\xf1\x75\x49\xf6\xc2"),
    CODE("vmovd of 256 bits", "\x62\xf1\x7d\x28\x6e\xc0"),
    CODE("vpermd of 128 bits", "\x62\xf2\x75\x08\x36\xc2"),
    CODE("R in a mask", "\x62\x71\x75\x48\x76\xc2"),
    CODE("R' in a mask", "\x62\xe1\x75\x48\x76\xc2"),
    CODE("R' in a general register", "\x62\xe1\x7e\x08\x2d\xc0"),
    CODE("a gather without a mask", "\x62\xf2\x7d\x48\x90\x04\x0f"),
    CODE("a gather with {z}", "\x62\xf2\x7d\xc9\x90\x04\x0f"),
    CODE("a gather into its index", "\x62\xf2\x7d\x49\x90\x04\x07"),
    CODE("a gather without SIB", "\x62\xf2\x7d\x49\x90\x07"),
    CODE("a scatter without a mask", "\x62\xf2\x7d\x48\xa0\x04\x0f"),
    CODE("an operand size", "\x66\x62\xf1\x74\x48\x58\xc2"),
    CODE("rep", "\xf3\x62\xf1\x74\x48\x58\xc2"),
    CODE("repne", "\xf2\x62\xf1\x74\x48\x58\xc2"),
    CODE("lock", "\xf0\x62\xf1\x74\x48\x58\x07"),
    CODE("REX", "\x40\x62\xf1\x74\x48\x58\xc2"),
    CODE("kandw without L", "\xc5\xf0\x41\xc2"),
    CODE("kandw of memory", "\xc5\xf4\x41\x07"),
    CODE("kandw into k8", "\xc5\x74\x41\xc2"),
    CODE("kandw of k9", "\xc5\xb4\x41\xc2"),
    CODE("vvvv in knotw", "\xc5\xf0\x44\xc2"),
};

/* The extensions that Tercet lacks, with their places in leaf 7 of cpuid. */
enum { EAX, EBX, ECX, EDX };
static const struct {
    Encoding encoding;
    unsigned subleaf, reg, bit;
} optional[] = {
    {CODE("vexp2ps", "\x62\xf2\x7d\x48\xc8\xc1"), 0, EBX, 27},
    {CODE("vaddph", "\x62\xf5\x74\x48\x58\xc2"), 0, EDX, 23},
    {CODE("vdpbf16ps", "\x62\xf2\x76\x48\x52\xc2"), 1, EAX, 5},
    {CODE("vp2intersectd", "\x62\xf2\x77\x48\x68\xc2"), 0, EDX, 8},
    {CODE("{vex} vpdpbusd", "\xc4\xe2\x71\x50\xc2"), 1, EAX, 4},
};

static sigjmp_buf escape;
static void *volatile stopped_at;

static void on_illegal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    stopped_at = info->si_addr;
    siglongjmp(escape, 1);
}

static void expect(const Encoding *encoding, int is_reserved)
{
    static char memory[64];
    void *code = mmap(NULL, encoding->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memcpy(code, encoding->bytes, encoding->size);
    mprotect(code, encoding->size, PROT_READ | PROT_EXEC);
    stopped_at = NULL;
    if (!sigsetjmp(escape, 1))
        ((void (*)(void *))code)(memory);
    check(encoding->what, (uintptr_t)stopped_at, is_reserved ? (uintptr_t)code : 0);
}

int main(void)
{
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = on_illegal, .sa_flags = SA_SIGINFO}, NULL);
    for (size_t i = 0; i < sizeof valid / sizeof *valid; i++)
        expect(&valid[i], 0);
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        expect(&reserved[i], 1);
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++) {
        unsigned r[4];

        __cpuid_count(7, optional[i].subleaf, r[EAX], r[EBX], r[ECX], r[EDX]);
        expect(&optional[i].encoding, !(r[optional[i].reg] >> optional[i].bit & 1));
    }
    return failed;
}
