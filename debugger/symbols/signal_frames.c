/* Linux's signal frames, known by the code to which a handler returns. Most copies of that have no unwind tables. */
#include "debugger/symbols/internal.h"
#include "decode/basics.h"

enum { LONGEST_CODE = 9, SAVED_REGISTERS = 16 };

/* Which word of the saved context holds each general register, and the pc. */
typedef struct {
    uint8_t words[SAVED_REGISTERS], pc;
} Context;

struct SignalReturn {
    bool big_endian;
    unsigned address_bits;
    char code[LONGEST_CODE + 1];
    unsigned length, second; /* the second instruction's offset, or 0 */
    unsigned context_offset; /* from the stack pointer, without any bias */
    const Context *context;
};

static const Context x86_64 = {{13, 14, 12, 11, 15, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7}, 16};
static const Context x86_32 = {{11, 10, 9, 8, 7, 6, 5, 4}, 14};
static const Context sparc_64 = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, 17};
static const Context sparc_32 = {{4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19}, 1};

/* Each moves the number of sigreturn or rt_sigreturn to a register, and traps. A siginfo_t takes 128 bytes. */
static const SignalReturn returns[] = {
    {false, 64, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9, 7, 40, &x86_64},
    {false, 32, "\x58\xb8\x77\0\0\0\xcd\x80", 8, 0, 4, &x86_32},
    {false, 32, "\xb8\x77\0\0\0\xcd\x80", 7, 5, 0, &x86_32},
    {false, 32, "\xb8\xad\0\0\0\xcd\x80", 7, 5, 12 + 128 + 20, &x86_32},
    {true, 64, "\x82\x10\x20\x65\x91\xd0\x20\x6d", 8, 4, 192 + 128, &sparc_64},
    {true, 32, "\x82\x10\x20\x65\x91\xd0\x20\x10", 8, 4, 96 + 128, &sparc_32},
    {true, 32, "\x82\x10\x20\xd8\x91\xd0\x20\x10", 8, 4, 96, &sparc_32},
};

static bool is_at(const Subject *subject, const SignalReturn *code, uint64_t address)
{
    char bytes[LONGEST_CODE];

    return subject->read(subject->context, address, bytes, code->length) && !memcmp(bytes, code->code, code->length);
}

const SignalReturn *signal_return_at(const Subject *subject, uint64_t pc)
{
    const Guest *guest = subject->symbols->guest;

    for (const SignalReturn *code = returns; code < returns + COUNT_OF(returns); code++)
        if (code->big_endian == guest->big_endian && code->address_bits == guest->address_bits &&
            (is_at(subject, code, pc) || is_at(subject, code, pc - code->second)))
            return code;
    return NULL;
}

bool signal_unwind(const Subject *subject, const SignalReturn *code, const StackFrame *frame, StackFrame *caller)
{
    const Symbols *symbols = subject->symbols;
    unsigned word = symbols_word_size(symbols);
    uint64_t context = frame->sp + symbols->guest->rules->stack_bias + code->context_offset;

    for (unsigned i = 0; i < SAVED_REGISTERS && i < symbols->frames->general_count; i++)
        caller->registers[i] = register_saved_at(subject, context + word * code->context->words[i]);
    return subject_read_number(subject, context + word * code->context->pc, word, &caller->pc);
}
