/* An x86 statement in Intel's syntax, as it was written. */
#pragma once

#include "decode/asm/backend.h"
#include "decode/x86/decode.h"

typedef struct {
    const char *at;
    ZydisOperandType type;
    ZydisRegister reg, index; /* `reg` is a memory operand's base */
    ZydisRegister segment;
    uint8_t scale;
    uint16_t size;  /* in bytes, or 0 if the text does not say */
    bool is_offset; /* `offset` says that a label stands for its address */
    bool to_target; /* the value is what rip plus the displacement must come to */
    AsmValue value;
    uint16_t selector; /* of a far pointer */
} X86Argument;

enum { X86_MAX_ARGUMENTS = 5 };

typedef struct {
    AsmWord word;
    ZydisMnemonic mnemonic;
    uint8_t prefixes[X86_MAX_LENGTH]; /* those that go before whatever the encoder gives */
    uint8_t prefix_count;
    uint8_t operand_bits, address_bits; /* where a prefix asks for them; else 0 */
    ZydisEncodableEncoding encodings;   /* likewise */
    ZydisBranchType distance;
    bool needs_size; /* a string instruction, whose operands must give it */
    bool wide;       /* movabs: the immediate or address takes 64 bits */

    ZydisRegister mask;
    bool zeroing, sae;
    ZydisBroadcastMode broadcast;
    bool any_broadcast; /* `bcst`, which leaves the count to the registers */
    ZydisRoundingMode rounding;

    int count;
    X86Argument arguments[X86_MAX_ARGUMENTS];
} X86Statement;

#define X86_ATT_MESSAGE "this looks like AT&T syntax; write Intel's, as in 'mov eax, 1'"

/* parse.c */

ZydisRegister x86_register_named(AsmWord name);
/* With `relative`, as after NASM's `default rel`, [label] is relative to rip. */
void x86_parse_operands(Asm *as, X86Statement *statement, bool relative);
/* Gives NULL for a size that has no keyword. */
const char *x86_size_name(unsigned size);

/* mnemonics.c */

/* What a name means. Many stand for an instruction with something added. */
typedef struct {
    char name[24];
    ZydisMnemonic mnemonic; /* invalid for a prefix */
    uint8_t prefix;         /* a byte, or 0 */
    uint8_t operand_bits, address_bits;
    bool far, wide, needs_size, has_immediate;
    uint8_t immediate; /* a last operand, such as the 1 of cmpltps */
} X86Name;

bool x86_find_name(const char *name, X86Name *found);
void x86_report_unknown_mnemonic(Asm *as, AsmWord word);

/* forms.c */

/* Rewrites what has a form that the encoder would take for something else, or never takes. */
void x86_normalise(Asm *as, X86Statement *statement);
/* Rewrites a shorthand, such as `shl eax`, in the way numbered `attempt`. Gives false if that way does not apply. */
bool x86_expand(X86Statement *statement, int attempt);
enum { X86_EXPANSIONS = 3 };
/* Gives false if there is no room. */
bool x86_append_number(X86Statement *statement, int64_t number);

/* fit.c */

typedef struct {
    uint8_t bytes[2 * X86_MAX_LENGTH];
    size_t length;
    X86Decoded decoded;
} X86Encoding;

/* Finds bytes that decode to the statement. A memory operand must have its size. A branch and an operand with
 * `to_target` are left with a distance of 0. */
bool x86_fit(const X86Statement *statement, unsigned bits, X86Encoding *encoding);
/* The index of the memory operand, or -1. */
int x86_memory_argument(const X86Statement *statement);
uint8_t x86_segment_prefix(ZydisRegister segment);
void x86_add_prefix(X86Statement *statement, uint8_t prefix);

/* search.c */

/* x86_fit, also for the shorthands. */
bool x86_fit_any_form(const X86Statement *statement, unsigned bits, X86Encoding *encoding);

/* The sizes that were inferred before, by the shape of the statement. Starts zeroed. */
typedef struct {
    uint64_t shapes[256];
    uint16_t sizes[256];
} X86Sizes;

/* The same, where the memory operand may leave its size to be inferred. */
bool x86_fit_memory(Asm *as, X86Statement *statement, X86Sizes *known, X86Encoding *encoding);
void x86_report_misfit(Asm *as, const X86Statement *statement);
