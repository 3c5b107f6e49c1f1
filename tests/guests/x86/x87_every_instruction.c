// targets: i386 x86_64
// Each x87 instruction, in each of its forms, on operands whose results are plain to see.
#include "f80.h"

static const float f32 = 4;
static const double f64 = 4;
static const long double f80_four = 4;
static const int16_t i16 = 4;
static const int32_t i32 = 4;
static const int64_t i64 = 4;
static const uint8_t decimal[10] = {0x34, 0x12, [9] = 0x80};
static uint8_t out[512] __attribute__((aligned(16)));

static long double top;
static uint16_t status;

enum { C0 = 0x100, C2 = 0x400, C3 = 0x4000 };

/* Runs `text`, in Intel's syntax, on a stack of 8 above 2, with AT pointing at `memory`. */
#ifdef __x86_64__
#define AT "[rax]"
#else
#define AT "[eax]"
#endif
#define RUN(text, memory)                                                        \
    __asm__ volatile("fninit; flds %2; flds %3; .intel_syntax noprefix;" text    \
                     "; .att_syntax; fnstsw %1; fstpt %0; fninit"                \
                     : "=m"(top), "=m"(status)                                   \
                     : "m"((const float){2}), "m"((const float){8}), "a"(memory) \
                     : "memory", "cc", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)")

static void check_stack(const char *what, long double want, unsigned depth)
{
    check(what, top - want < 0x1p-60L && want - top < 0x1p-60L, 1);
    check(what, (8 - (status >> 11)) & 7, depth);
}

#define ON(text, memory, want, depth)   \
    ({                                  \
        RUN(text, memory);              \
        check_stack(text, want, depth); \
    })
#define GIVES(text, want, depth) ON(text, out, want, depth)
#define SETS(text, memory, conditions, depth)            \
    ({                                                   \
        RUN(text, memory);                               \
        check(text, status &(C0 | C2 | C3), conditions); \
        check(text, (8 - (status >> 11)) & 7, depth);    \
    })

#define ARITHMETIC(name, to_top, to_other, with_four)  \
    GIVES("f" name " st, st(1)", to_top, 2);           \
    GIVES("f" name " st(1), st; fxch", to_other, 2);   \
    GIVES("f" name "p st(1), st", to_other, 1);        \
    ON("f" name " dword ptr " AT, &f32, with_four, 2); \
    ON("f" name " qword ptr " AT, &f64, with_four, 2); \
    ON("fi" name " word ptr " AT, &i16, with_four, 2); \
    ON("fi" name " dword ptr " AT, &i32, with_four, 2)

static void arithmetic(void)
{
    ARITHMETIC("add", 10, 10, 12);
    ARITHMETIC("sub", 6, -6, 4);
    ARITHMETIC("subr", -6, 6, -4);
    ARITHMETIC("mul", 16, 16, 32);
    ARITHMETIC("div", 4, 0.25, 2);
    ARITHMETIC("divr", 0.25, 4, 0.5);
}

#define STORES(name, size, want, depth)                           \
    GIVES(name " " size " ptr " AT, (depth) == 2 ? 8 : 2, depth), \
        check(name " " size, __builtin_memcmp(out, &(want), sizeof(want)), 0)

static void loads_and_stores(void)
{
    ON("fld dword ptr " AT, &f32, 4, 3);
    ON("fld qword ptr " AT, &f64, 4, 3);
    ON("fld tbyte ptr " AT, &f80_four, 4, 3);
    ON("fild word ptr " AT, &i16, 4, 3);
    ON("fild dword ptr " AT, &i32, 4, 3);
    ON("fild qword ptr " AT, &i64, 4, 3);
    ON("fbld " AT, decimal, -1234, 3);
    GIVES("fld st(1)", 2, 3);
    GIVES("fst st(1); fadd st, st(1)", 16, 2);
    GIVES("fstp st(1)", 8, 1);
    GIVES("fxch", 2, 2);
    STORES("fst", "dword", (float){8}, 2);
    STORES("fst", "qword", (double){8}, 2);
    STORES("fstp", "dword", (float){8}, 1);
    STORES("fstp", "qword", (double){8}, 1);
    STORES("fstp", "tbyte", ((F80){1ULL << 63, 0x4002}), 1);
    STORES("fbstp", "tbyte", ((F80){8, 0}), 1);
    STORES("fist", "word", (int16_t){8}, 2);
    STORES("fist", "dword", (int32_t){8}, 2);
    STORES("fistp", "word", (int16_t){8}, 1);
    STORES("fistp", "dword", (int32_t){8}, 1);
    STORES("fistp", "qword", (int64_t){8}, 1);
    GIVES("fldl2e; fadd st, st; fisttp word ptr " AT "; fild word ptr " AT, 2, 3);
    GIVES("fldl2e; fadd st, st; fisttp dword ptr " AT "; fild dword ptr " AT, 2, 3);
    GIVES("fldl2e; fadd st, st; fisttp qword ptr " AT "; fild qword ptr " AT, 2, 3);
}

/* The results after comparing as less, equal, greater and unordered. */
#define MOVES(name, less, equal, greater, unordered)                   \
    GIVES("fldz; fcomip st, st(1); fcmov" name " st, st(1)", less, 2); \
    GIVES("fucomi st, st(0); fcmov" name " st, st(1)", equal, 2);      \
    GIVES("fcomi st, st(1); fcmov" name " st, st(1)", greater, 2);     \
    GIVES("fldz; fdiv st, st; fucomip st, st(1); fcmov" name " st, st(1)", unordered, 2)

static void conditional_moves(void)
{
    MOVES("b", 2, 8, 8, 2);
    MOVES("nb", 8, 2, 2, 8);
    MOVES("e", 8, 2, 8, 2);
    MOVES("ne", 2, 8, 2, 8);
    MOVES("be", 2, 2, 8, 2);
    MOVES("nbe", 8, 8, 2, 8);
    MOVES("u", 8, 8, 8, 2);
    MOVES("nu", 2, 2, 2, 8);
}

static void comparisons(void)
{
    SETS("fcom st(0)", out, C3, 2);
    SETS("fxch; fcomp st(1)", out, C0, 1);
    SETS("fxch; fcompp", out, C0, 0);
    SETS("fucom st(0)", out, C3, 2);
    SETS("fxch; fucomp st(1)", out, C0, 1);
    SETS("fldz; fdiv st, st; fucompp", out, C0 | C2 | C3, 1);
    SETS("fxch; fcom dword ptr " AT, &f32, C0, 2);
    SETS("fxch; fcomp qword ptr " AT, &f64, C0, 1);
    SETS("fxch; ficom word ptr " AT, &i16, C0, 2);
    SETS("fxch; ficomp dword ptr " AT, &i32, C0, 1);
    SETS("fchs; ftst", out, C0, 2);
    SETS("fxam", out, C2, 2);
}

static void functions(void)
{
    GIVES("fchs", -8, 2);
    GIVES("fchs; fabs", 8, 2);
    GIVES("fmul st, st(1); fsqrt", 4, 2);
    GIVES("fldpi; frndint", 3, 3);
    GIVES("fscale", 32, 2);
    GIVES("fxtract; fsubp st(1), st", 2, 2);
    GIVES("fldpi; fxch; fprem", 8 - 2 * __builtin_acosl(-1), 3);
    GIVES("fldpi; fxch; fprem1", 8 - 3 * __builtin_acosl(-1), 3);
    GIVES("fsin", __builtin_sinl(8), 2);
    GIVES("fcos", __builtin_cosl(8), 2);
    GIVES("fsincos; fsubp st(1), st", __builtin_sinl(8) - __builtin_cosl(8), 2);
    GIVES("fld1; fptan; fsubp st(1), st", __builtin_tanl(1) - 1, 3);
    GIVES("fpatan", __builtin_atanl(0.25), 1);
    GIVES("fdivp st(1), st; f2xm1", __builtin_exp2l(0.25) - 1, 1);
    GIVES("fyl2x", 6, 1);
    GIVES("fdivr st, st(1); fyl2xp1", 2 * __builtin_log2l(1.25), 1);
    GIVES("fldz", 0, 3);
    GIVES("fld1", 1, 3);
    GIVES("fldpi", __builtin_acosl(-1), 3);
    GIVES("fldl2t", __builtin_log2l(10), 3);
    GIVES("fldl2e", 1 / __builtin_logl(2), 3);
    GIVES("fldlg2", __builtin_log10l(2), 3);
    GIVES("fldln2", __builtin_logl(2), 3);
}

static void control(void)
{
    GIVES("fninit; fld1", 1, 1);
    GIVES("fnop; wait", 8, 2);
    GIVES("fincstp", 2, 1);
    GIVES("fincstp; fdecstp", 8, 2);
    SETS("ffree st(0); fxam", out, C0 | C3, 2);
    GIVES("fsqrt; fnstsw " AT "; fild word ptr " AT, 0x3020, 3);
    GIVES("fsqrt; fnclex; fnstsw " AT "; and word ptr " AT ", 0xff; fild word ptr " AT, 0, 3);
    GIVES("fnstcw " AT "; or word ptr " AT ", 0x800; fldcw " AT "; fldpi; frndint", 4, 3);
    GIVES("fnstenv " AT "; fstp st; fldenv " AT, 8, 2);
    GIVES("fnsave " AT "; fld1; fld1; frstor " AT, 8, 2);
    GIVES("fxsave " AT "; fchs; fld1; fxrstor " AT, 8, 2);
#ifdef __x86_64__
    GIVES("fxsave64 " AT "; fchs; fld1; fxrstor64 " AT, 8, 2);
#endif
    /* MMX sees the significand of physical register 7, and what it writes is seen in turn. */
    GIVES("movq " AT ", mm7; emms; fild dword ptr " AT "+4", INT32_MIN, 1);
    GIVES("pcmpeqb mm0, mm0; fstp tbyte ptr " AT "; emms; fninit; fild word ptr " AT "+8", -1, 1);
}

int main(void)
{
    arithmetic();
    loads_and_stores();
    conditional_moves();
    comparisons();
    functions();
    control();
    return failed;
}
