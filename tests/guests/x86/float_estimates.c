// targets: x86_64 i386
// flags: -mavx2 -mfpmath=sse
// rcp and rsqrt keep within Intel's bound, give its special results, and ignore MXCSR.
#include <immintrin.h>
#include <math.h>
#include <string.h>

#include "check.h"

static const double bound = 1.5 / 4096;

static float single(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t estimate(int is_root, uint32_t bits)
{
    __m128 x = _mm_set_ss(single(bits));

    __asm__ volatile("" : "+x"(x));
    x = is_root ? _mm_rsqrt_ss(x) : _mm_rcp_ss(x);
    __asm__ volatile("" : "+x"(x));
    return (uint32_t)_mm_cvtsi128_si32(_mm_castps_si128(x));
}

static unsigned count_beyond_bound(uint32_t first, uint32_t last, uint32_t step)
{
    unsigned count = 0;

    for (uint32_t bits = first; bits <= last; bits += 8 * step) {
        __v8su lanes = bits + step * (__v8su){0, 1, 2, 3, 4, 5, 6, 7};
        __m256 x = (__m256)lanes, reciprocal = _mm256_rcp_ps(-x), root = _mm256_rsqrt_ps(x);

        for (int i = 0; i < 8; i++) {
            double square = (double)root[i] * root[i] * x[i];

            count += !(fabs((double)reciprocal[i] * x[i] + 1) <= bound);
            count += !(square >= (1 - bound) * (1 - bound) && square <= (1 + bound) * (1 + bound));
        }
    }
    return count;
}

static void check_specials(void)
{
    static const uint32_t rows[][3] = {
        {0x00000000, 0x7f800000, 0x7f800000}, {0x80000000, 0xff800000, 0xff800000},
        {0x007fffff, 0x7f800000, 0x7f800000}, {0x80000001, 0xff800000, 0xff800000},
        {0x7f800000, 0x00000000, 0x00000000}, {0xff800000, 0x80000000, 0xffc00000},
        {0x7f800001, 0x7fc00001, 0x7fc00001}, {0xffa12345, 0xffe12345, 0xffe12345},
        {0xfe800c01, 0x80000000, 0xffc00000}, {0xff7fffff, 0x80000000, 0xffc00000},
    };

    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        check("rcp of a special operand", estimate(0, rows[i][0]), rows[i][1]);
        check("rsqrt of a special operand", estimate(1, rows[i][0]), rows[i][2]);
    }
    check("the last reciprocal that must be normal", estimate(0, 0x7e7fe800) >> 23, 1);
}

int main(void)
{
    uint32_t usual[] = {estimate(0, 0x40490fdb), estimate(1, 0x40490fdb)};

    check("estimates from 1 to 4 beyond the bound", count_beyond_bound(0x3f800000, 0x407fffff, 127), 0);
    check("estimates at any exponent beyond the bound", count_beyond_bound(0x00800000, 0x7e700000, 100003), 0);

    _mm_setcsr(_MM_ROUND_UP); /* and every exception unmasked */
    check_specials();
    check("rcp rounding up", estimate(0, 0x40490fdb), usual[0]);
    check("rsqrt rounding up", estimate(1, 0x40490fdb), usual[1]);
    check("MXCSR", _mm_getcsr(), _MM_ROUND_UP);
    _mm_setcsr(_MM_MASK_MASK);
    return failed;
}
