/* The references that SIMDe has. Where it lacks the 512-bit function, a narrower one is applied to each piece. */
#define SIMDE_NO_NATIVE
#define SIMDE_NO_VECTOR
#define SIMDE_NO_INLINE
#define SIMDE_NO_CHECK_IMMEDIATE_CONSTANT
#include <simde/hedley.h>
/* Even so it would use the compiler's vector builtins. */
#undef HEDLEY_HAS_BUILTIN
#define HEDLEY_HAS_BUILTIN(name) 0
#include <simde/x86/avx512/or.h>
/* In 0.7.4 this one, which others call, writes past its result. */
#define simde_mm512_or_si512 simde_mm512_or_epi64
#include <simde/x86/avx512.h>
#include <simde/x86/clmul.h>
#include <simde/x86/gfni.h>

#include "tests/simde/reference.h"

typedef union {
    simde__m512i z;
    simde__m512 zs;
    simde__m512d zd;
    simde__m256i y;
    simde__m256 ys;
    simde__m256d yd;
    simde__m128i x;
    simde__m128 xs;
    simde__m128d xd;
    uint64_t k;
} Piece;

typedef struct {
    Piece a, b, old, count, result;
    int imm, at;
    unsigned b_size;
    uint64_t mask;
} Call;

/* `function` fills `size` bytes of the result, from as many lanes of each source. */
static void by_pieces(const Operands *in, Vector *result, unsigned size, void (*function)(Call *))
{
    Call call = {.imm = (int)in->imm, .b_size = in->b_size, .mask = in->mask};
    unsigned end = size == sizeof call.result.k ? size : in->size * in->to / (in->from > in->to ? in->from : in->to);

    memcpy(&call.count, &in->b, sizeof in->b);
    for (unsigned at = 0; at < end; at += size) {
        unsigned source = at * in->from / in->to;

        memcpy(&call.a, in->a.u8 + source, sizeof in->a - source);
        memcpy(&call.b, in->b.u8 + source, sizeof in->b - source);
        memcpy(&call.old, in->old.u8 + at, sizeof in->old - at);
        call.at = (int)at;
        function(&call);
        memcpy(result->u8 + at, &call.result, size);
    }
}

#define JOIN(a, b) a##b
#define NAMED(stem, number) JOIN(stem, number)
#define A (c->a)
#define B (c->b)
#define OLD (c->old)
#define COUNT (c->count.x)
#define IMM (c->imm)

/* A row's functions are named for its line and its mnemonic. */
#define ROW(name, from, to, traits, member, expression)                                   \
    static void NAMED(piece_##name##_, __LINE__)(Call * c)                                \
    {                                                                                     \
        c->result.member = simde_##expression;                                            \
    }                                                                                     \
    static void NAMED(name##_, __LINE__)(const Operands *in, Vector *result)              \
    {                                                                                     \
        by_pieces(in, result, sizeof(Piece){0}.member, NAMED(piece_##name##_, __LINE__)); \
    }
#define ALSO(name, like, from, to, traits)
#include "tests/simde/simde.def"
#undef ROW
#undef ALSO

const Reference simde_references[] = {
#define ALSO(name, like, from, to, traits) {ZYDIS_MNEMONIC_##name, from, to, traits, .whole = NAMED(like##_, __LINE__)},
#define ROW(name, from, to, traits, member, expression) ALSO(name, name, from, to, traits)
#include "tests/simde/simde.def"
    {0},
};
