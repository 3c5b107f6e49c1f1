/* Whatever the bytes, the lifter makes IR that keeps the rules, and it knows every instruction that CPUID promises. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "cpu/x86/integer.h"

enum { CODE = 0x10000, CODE_SIZE = 1 << 22, STRIDE = 16 };

static Ir ir;
static X86Cpu x86;
static uint8_t code[CODE_SIZE];

/* Random bytes would seldom reach the longer opcodes, so most get a prefix and an escape. */
static void make_instruction(uint8_t *bytes, unsigned short seed[3])
{
    static const char *const prefixes[] = {"",     "",     "",     "\x66", "\xf2",    "\xf3",
                                           "\x67", "\xf0", "\x2e", "\x64", "\x66\x48"};
    static const char *const escapes[] = {"",         "",     "\x48",     "\x0f",     "\x0f",    "\x0f\x38",
                                          "\x0f\x3a", "\xc5", "\xc4\xe2", "\xc4\xe3", "\x48\x0f"};
    const char *prefix = prefixes[nrand48(seed) % (sizeof prefixes / sizeof *prefixes)];
    const char *escape = escapes[nrand48(seed) % (sizeof escapes / sizeof *escapes)];

    for (unsigned i = 0; i < STRIDE; i++)
        bytes[i] = *prefix ? (uint8_t)*prefix++ : *escape ? (uint8_t)*escape++ : (uint8_t)(nrand48(seed) >> 8);
}

static bool is_promised_but_missing(const X86Decoded *decoded)
{
    const ZydisDecodedInstruction *in = &decoded->in;

    return !(x86_needed_features(in) & ~x86.cpu.features) && !(in->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) &&
           !x86_rows[in->mnemonic].routine;
}

static void lift_everything(const Guest *guest)
{
    static const uint32_t modes[] = {0, X86_MODE_REPEATING | X86_MODE_DF, X86_MODE_TF | X86_MODE_MMX,
                                     X86_MODE_X87_CARE | X86_MODE_SSE_CARE | X86_MODE_SEGMENTED};
    unsigned short seed[3] = {4, 5, 6};
    Memory *memory = memory_create(guest->address_bits, 4096);

    for (size_t offset = 0; offset < CODE_SIZE; offset += STRIDE)
        make_instruction(code + offset, seed);
    cr_assert(!memory_map(
        memory, &(Mapping){.start = CODE, .end = CODE + CODE_SIZE, .access = MEMORY_READ | MEMORY_WRITE}, -1));
    cr_assert(memory_write(memory, CODE, code, sizeof code));
    cr_assert(!memory_protect(memory, CODE, CODE + CODE_SIZE, MEMORY_READ | MEMORY_EXECUTE));
    x86.cpu = (Cpu){.guest = guest, .features = guest->models->features, .memory = memory};

    for (size_t offset = 0; offset < CODE_SIZE; offset += STRIDE) {
        X86Decoded decoded;
        IrRef culprit;
        char text[GUEST_TEXT_SIZE];

        lift_block(&ir, &x86.cpu, (Location){CODE + offset, 0, modes[nrand48(seed) % 4]}, 1);

        const char *fault = ir_verify(&ir, &culprit);
        if (x86_decode_for(&x86.cpu, code + offset, STRIDE, &decoded) == X86_DECODED &&
            is_promised_but_missing(&decoded))
            fault = "it has no row";
        if (fault) {
            guest->disassemble(&x86.cpu, CODE + offset, text);
            cr_expect_fail("%s: %s", text, fault);
        }
    }
    memory_destroy(memory);
}

Test(any_bytes, lift_in_32_bit_mode)
{
    lift_everything(&i386_guest);
}

Test(any_bytes, lift_in_64_bit_mode)
{
    lift_everything(&x86_64_guest);
}
