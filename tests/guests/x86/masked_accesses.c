// targets: x86_64 i386
// flags: -mavx2
/* Masked moves and gathers beside a page that allows no access. */
#include <immintrin.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

enum { PAGE = 4096, TURNS = 300 /* enough to be compiled */ };

static int *edge; /* the first word of the forbidden page */
static sigjmp_buf escape;
static volatile sig_atomic_t faults;
static void *volatile fault_address;
static volatile bool repairs;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    faults++;
    fault_address = info->si_addr;
    if (!repairs)
        siglongjmp(escape, 1);
    /* A gather that loaded its finished lanes again would see this. */
    edge[-1] = edge[-2] = -1;
    mprotect(edge, PAGE, PROT_READ);
}

static void reset(void)
{
    for (int i = 1; i <= 8; i++)
        edge[-i] = i;
    mprotect(edge, PAGE, PROT_NONE);
    faults = 0;
}

static void check_lanes(const char *what, const void *got, __m256i want)
{
    check(what, memcmp(got, (const uint8_t *)&want, sizeof want) != 0, 0);
}

static void masked_off_lanes_never_fault(void)
{
    const __m256i some = _mm256_setr_epi32(-1, 1, INT32_MIN, -1, 0, INT32_MAX, 0, 0), none = _mm256_setzero_si256();
    int *volatile wild = (int *)(UINTPTR_MAX / 2 + 1), *volatile start = edge - 4;
    __m256i got;

    reset();
    for (int turn = 0; turn < TURNS; turn++) {
        got = _mm256_maskload_epi32(start, some);
        check_lanes("32-bit load", &got, _mm256_setr_epi32(4, 0, 2, 1, 0, 0, 0, 0));
        got = _mm256_maskload_epi64((long long *)start, some);
        check_lanes("64-bit load", &got, _mm256_setr_epi32(0, 0, 2, 1, 0, 0, 0, 0));
        got = _mm256_maskload_epi32(wild, none);
        check_lanes("load of no lanes", &got, none);
    }
    for (int turn = 0; turn < TURNS; turn++) {
        _mm256_maskstore_epi32(start, some, _mm256_set1_epi32(turn));
        _mm256_maskstore_epi32(wild, none, some);
        check_lanes("store", edge - 8, _mm256_setr_epi32(8, 7, 6, 5, turn, 3, turn, turn));
    }
}

static void byte_masks_store_only_their_bytes(void)
{
    reset();
    _mm_maskmoveu_si128(_mm_set1_epi8(0x55), _mm_setr_epi32(0x8000, 0x7f7f7f7f, -1, 0), (char *)(edge - 4));
    __asm__ volatile("movdq2q %0, %%mm0; movdq2q %1, %%mm1; maskmovq %%mm1, %%mm0; emms"
                     :
                     : "x"(_mm_set1_epi8(0x66)), "x"(_mm_setr_epi32(0, 0x80, -1, -1)), "D"(edge - 8)
                     : "mm0", "mm1", "memory");
    _mm_sfence();
    check_lanes("byte stores", edge - 8, _mm256_setr_epi32(8, 0x66, 6, 5, 0x5504, 3, 0x55555555, 1));
}

static void a_faulting_store_stores_nothing(void)
{
    reset();
    if (!sigsetjmp(escape, 1))
        _mm256_maskstore_epi32(edge - 4, _mm256_setr_epi32(-1, -1, 0, 0, -1, 0, 0, 0), _mm256_set1_epi32(9));
    check("faults of the store", faults, 1);
    check_lanes("memory after the fault", edge - 8, _mm256_setr_epi32(8, 7, 6, 5, 4, 3, 2, 1));
}

static void a_lane_at_address_zero_faults(void)
{
    int *volatile nowhere = NULL;

    reset();
    if (!sigsetjmp(escape, 1))
        _mm_maskstore_epi32(nowhere, _mm_setr_epi32(-1, 0, 0, 0), _mm_set1_epi32(9));
    check("faults at address 0", faults, 1);
}

static void a_gather_resumes_after_its_finished_lanes(void)
{
    __m256i data = _mm256_set1_epi32(77), mask = _mm256_setr_epi32(-1, 0, -1, -1, -1, 0, -1, -1);

    reset();
    repairs = true;
    __asm__ volatile("vpgatherdd %1, (%2, %3, 4), %0"
                     : "+&x"(data), "+&x"(mask)
                     : "r"(edge), "x"(_mm256_setr_epi32(-1, 9, -2, 3, -3, 1 << 20, -8, 0))
                     : "memory");
    repairs = false;
    check("faults of the gather", faults, 1);
    check("address of the fault", (uintptr_t)fault_address, (uintptr_t)(edge + 3));
    check_lanes("gathered lanes", &data, _mm256_setr_epi32(1, 77, 2, 0, 3, 77, 8, 0));
    check_lanes("mask after the gather", &mask, _mm256_setzero_si256());
}

static void gathers_mix_lane_sizes(void)
{
    __m256i got;

    reset();
    got = _mm256_zextsi128_si256(_mm256_i64gather_epi32(edge, _mm256_setr_epi64x(-3, -1, -8, -1), 4));
    check_lanes("words by quadwords", &got, _mm256_setr_epi32(3, 1, 8, 1, 0, 0, 0, 0));
    for (int turn = 0; turn < TURNS; turn++) {
        __m256i indices = _mm256_setr_epi64x(-1, 1LL << 50, -2, 0), mask = _mm256_setr_epi64x(-1, 0, -1, 0);

        got = _mm256_mask_i64gather_epi64(_mm256_set1_epi32(turn), (long long *)edge, indices, mask, 8);
        check_lanes("wild lanes masked off", &got, _mm256_setr_epi32(2, 1, turn, turn, 4, 3, turn, turn));
    }
    got = _mm256_i32gather_epi64((long long *)edge, _mm_setr_epi32(-4, -6, -16, -8), 2);
    check_lanes("quadwords by words", &got, _mm256_setr_epi32(2, 1, 3, 2, 8, 7, 4, 3));
}

int main(void)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require("mmap", pages != MAP_FAILED, 1);
    edge = (int *)(pages + PAGE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    if (sigsetjmp(escape, 1))
        require("unexpected faults", faults, 0);
    masked_off_lanes_never_fault();
    byte_masks_store_only_their_bytes();
    gathers_mix_lane_sizes();
    a_gather_resumes_after_its_finished_lanes();
    a_faulting_store_stores_nothing();
    a_lane_at_address_zero_faults();
    return failed;
}
