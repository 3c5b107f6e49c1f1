/* Every EVEX and mask instruction, with random fields, beside GNU as and objdump. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/asm/asm.h"
#include "decode/x86/decode.h"

enum { SLOT = 16, MOST_SAMPLES = 1 << 16, TRIES = 12, KEPT = 2, NOP = 0x90 };

typedef uint8_t Slot[SLOT];

typedef struct {
    const Arch *arch;
    char folder[sizeof "/tmp/tercet-XXXXXX"];
    size_t count;
    Slot samples[MOST_SAMPLES];
} Corpus;

static unsigned below(unsigned limit)
{
    return lrand48() % limit;
}

/* `kind` has the fields that choose the instruction: the map, the opcode, pp, W, the length, and whether it has memory.
 * The map 0 stands for the mask instructions, which are VEX's. */
static void random_sample(Slot bytes, unsigned kind, unsigned bits)
{
    unsigned has_memory = kind & 1, pp = kind >> 1 & 3, w = kind >> 3 & 1, opcode = kind >> 4 & 255;
    unsigned map = (kind >> 12) % 4, length = (kind >> 12) / 4, most = bits == 64 ? 16 : 8;
    unsigned extensions = bits == 64 && below(2) ? below(16) : 0, vvvv = below(2) ? 0 : below(map ? most : 8);
    uint8_t *at = bytes;

    for (int i = 0; i < SLOT; i++)
        bytes[i] = below(3) ? below(256) : -below(2);
    if (map) {
        *at++ = 0x62;
        *at++ = ~extensions << 4 | map;
        *at++ = w << 7 | (~vvvv & 15) << 3 | 4 | pp;
        *at++ = !below(3) << 7 | length << 5 | !below(3) << 4 | (bits == 32 || below(4)) << 3 | below(2) * below(8);
    } else {
        *at++ = 0xc4;
        *at++ = (~extensions & 7) << 5 | (opcode < 0x40 ? 3 : 1);
        *at++ = w << 7 | (~vvvv & 15) << 3 | length % 2 << 2 | pp;
    }
    *at++ = opcode;
    *at = (has_memory ? below(3) : 3) << 6 | below(8) << 3 | (has_memory && below(2) ? 4 : below(8));
}

/* Leaves out the Xeon Phi's first instructions, which binutils lacks. */
static bool is_wanted(const ZydisDecodedInstruction *in)
{
    return strncmp(ZydisISASetGetString(in->meta.isa_set), "AVX512", strlen("AVX512")) == 0;
}

static void collect(Corpus *corpus)
{
    X86Decoded decoded;

    for (unsigned kind = 0; kind < 3 * 4 << 12; kind++) {
        for (unsigned tries = 0, kept = 0; tries < TRIES && kept < KEPT; tries++) {
            uint8_t *bytes = corpus->samples[corpus->count];

            random_sample(bytes, kind, corpus->arch->variant);
            if (x86_decode(bytes, SLOT, corpus->arch->variant, 0, &decoded) != X86_DECODED || !is_wanted(&decoded.in))
                continue;
            memset(bytes + decoded.in.length, NOP, SLOT - decoded.in.length);
            kept++;
            corpus->count++;
        }
    }
}

static FILE *open_in(const Corpus *corpus, const char *name, const char *mode)
{
    char path[64];

    snprintf(path, sizeof path, "%s/%s", corpus->folder, name);
    return fopen(path, mode);
}

static void run_in(const Corpus *corpus, const char *script)
{
    char command[600];

    snprintf(command, sizeof command, "cd %s && bits=%u && %s", corpus->folder, corpus->arch->variant, script);
    cr_assert_eq(system(command), 0, "this failed: %s", command);
}

static const char *print(const Corpus *corpus, const uint8_t *bytes, char text[X86_TEXT_SIZE])
{
    X86Decoded decoded;

    if (x86_decode(bytes, SLOT, corpus->arch->variant, 0, &decoded) != X86_DECODED)
        return "(bad)";
    x86_print(&decoded, 0, text);
    text[strcspn(text, "#")] = '\0';
    return text;
}

/* The file `text` has a line for each sample, of which GNU as must make the bytes that we do. If the text is ours,
 * those must also be the sample's instruction. */
static void expect_same_bytes(const Corpus *corpus, bool is_ours)
{
    char line[X86_TEXT_SIZE], sample[X86_TEXT_SIZE], theirs[X86_TEXT_SIZE];
    unsigned wrong = 0;

    /* It takes an address with no register for a number, unless that has a segment. */
    run_in(corpus,
           "{ echo .intel_syntax noprefix; sed 's/ptr \\[0x/ptr ds:[0x/; s/$/\\n.balign 16, 0x90/' text; } | "
           "x86_64-linux-gnu-as -W --$bits -o object && x86_64-linux-gnu-objcopy -Obinary -j.text object bytes");

    FILE *text = open_in(corpus, "text", "r"), *bytes = open_in(corpus, "bytes", "r");
    for (size_t i = 0; i < corpus->count && wrong < 20; i++) {
        TcAssembly ours;
        Slot wanted;

        cr_assert(fgets(line, sizeof line, text) && fread(wanted, SLOT, 1, bytes));
        if (is_ours && strcmp(print(corpus, wanted, theirs), print(corpus, corpus->samples[i], sample)) != 0 && ++wrong)
            cr_expect_fail("GNU as made '%s' of '%s', written as %s", theirs, sample, line);
        if (!asm_assemble(corpus->arch, line, strlen(line), 0, &ours) && ++wrong)
            cr_expect_fail("%s: %s", ours.errors->message, line);
        else if (memcmp(ours.bytes, wanted, ours.size) != 0 && ++wrong)
            cr_expect_fail("GNU as has other bytes for %s", line);
        asm_free(&ours);
    }
    fclose(text);
    fclose(bytes);
}

static void compare(const char *arch)
{
    static Corpus corpus = {.folder = "/tmp/tercet-XXXXXX"};
    char line[X86_TEXT_SIZE];

    srand48(1);
    corpus.arch = arch_named(arch);
    cr_assert(mkdtemp(corpus.folder));
    collect(&corpus);
    cr_expect_gt(corpus.count, 5000);

    FILE *text = open_in(&corpus, "text", "w");
    for (size_t i = 0; i < corpus.count; i++)
        fprintf(text, "%s\n", print(&corpus, corpus.samples[i], line));
    fclose(text);
    expect_same_bytes(&corpus, true);

    /* objdump refuses some bits that processors ignore, so it gets what GNU as has made. */
    run_in(&corpus, "x86_64-linux-gnu-objdump -d -Mintel --no-show-raw-insn object | "
                    "sed -n 's/^ *[0-9a-f]*0:\\t//p' > text");
    expect_same_bytes(&corpus, false);
    run_in(&corpus, "rm -r \"$PWD\"");
}

Test(x86_evex, text_and_bytes_agree_with_binutils_in_32_bit_mode)
{
    compare("i386");
}

Test(x86_evex, text_and_bytes_agree_with_binutils_in_64_bit_mode)
{
    compare("x86_64");
}
