/* Shuffle comments beside LLVM's, over the whole opcode space and every immediate. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "decode/x86/shuffle.h"

enum { MAX_SAMPLES = 1 << 19, MEMORY_AT_RAX = 0x00, REGISTER_1 = 0xc1, PSWAPD_SUFFIX = 0xbb };

typedef struct {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH], length;
} Sample;

#define SAMPLE(...) ((Sample){{__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

typedef struct {
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char comment[X86_SHUFFLE_COMMENT_SIZE];
} Decoded;

static Sample samples[MAX_SAMPLES];
static size_t sample_count;

static bool decode(const Sample *sample, Decoded *d)
{
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, sample->bytes, sizeof sample->bytes, &d->in, d->operands)))
        return false;
    if (!x86_shuffle_comment(&d->in, d->operands, d->comment))
        d->comment[0] = '\0';
    return true;
}

static bool names_vector(const Decoded *d)
{
    for (unsigned i = 0; i < d->in.operand_count_visible; i++)
        if (d->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER && d->operands[i].reg.value >= ZYDIS_REGISTER_MM0 &&
            d->operands[i].reg.value <= ZYDIS_REGISTER_ZMM31)
            return true;
    return false;
}

/* Adds the vector instruction that starts so. Without `every_immediate`, or a comment, its immediate is 0. */
static bool add_form(Sample sample, bool every_immediate)
{
    Decoded d;

    if (!decode(&sample, &d) || !names_vector(&d) || d.in.length < sample.length ||
        d.in.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX || d.in.meta.isa_ext == ZYDIS_ISA_EXT_KNC)
        return false;

    unsigned first = sample.length, immediates = every_immediate && d.comment[0] ? d.in.length - first : 0;
    sample.length = d.in.length;
    /* Two immediates have six bits each, and the other two get whatever is at hand. */
    for (unsigned imm = 0; imm < (immediates == 2 ? 64 * 64 : immediates ? 256 : 1); imm++) {
        sample.bytes[first] = (uint8_t)imm;
        sample.bytes[first + 1] = (uint8_t)(imm >> 6 | imm << 6);
        if (sample_count == MAX_SAMPLES)
            cr_assert_fail("too many samples");
        samples[sample_count++] = sample;
    }
    return true;
}

/* The register form and the memory form. Byte shifts have part of their opcode in ModRM.reg. */
static bool add_operands(Sample start, unsigned opcode, bool every_immediate)
{
    bool exists = false;

    start.bytes[start.length] = (uint8_t)opcode;
    start.length += 2;
    for (unsigned reg = 0; reg < (opcode == 0x73 ? 8 : 1); reg++) {
        for (int memory = 0; memory < 2; memory++) {
            start.bytes[start.length - 1] = (uint8_t)(reg << 3 | (memory ? MEMORY_AT_RAX : REGISTER_1));
            exists |= add_form(start, every_immediate);
        }
    }
    return exists;
}

static void add_legacy(unsigned map, unsigned prefix, unsigned opcode)
{
    Sample start = SAMPLE((const uint8_t[]){0x3e, 0x66, 0xf3, 0xf2}[prefix], 0x0f, map == 2 ? 0x38 : 0x3a);

    start.length -= map == 1;
    if (!prefix)
        memmove(start.bytes, start.bytes + 1, start.length--);
    if (map > 1 || (opcode != 0x38 && opcode != 0x3a && opcode != 0x0f))
        add_operands(start, opcode, true);
}

/* The extra source is register 2 or, where there must be none, 0. */
static void add_vex_and_evex(unsigned map, unsigned prefix, unsigned opcode, unsigned w)
{
    static const uint8_t write_masks[] = {0x00, 0x01, 0x87};
    unsigned with = w << 7 | (15 - 2) << 3 | prefix, without = with | 15 << 3;

    for (unsigned l = 0; l < 2; l++)
        if (!add_operands(SAMPLE(0xc4, 0xe0 | map, with | l << 2), opcode, true))
            add_operands(SAMPLE(0xc4, 0xe0 | map, without | l << 2), opcode, true);
    for (unsigned l = 0; l < 3; l++) {
        for (unsigned k = 0; k < sizeof write_masks; k++) {
            unsigned last = write_masks[k] | l << 5 | 8;

            if (!add_operands(SAMPLE(0x62, 0xf0 | map, with | 4, last), opcode, k == 0))
                add_operands(SAMPLE(0x62, 0xf0 | map, without | 4, last), opcode, k == 0);
        }
    }
}

static void add_samples(void)
{
    for (unsigned map = 1; map <= 3; map++) {
        for (unsigned prefix = 0; prefix < 4; prefix++) {
            for (unsigned opcode = 0; opcode < 256; opcode++) {
                add_legacy(map, prefix, opcode);
                add_vex_and_evex(map, prefix, opcode, 0);
                add_vex_and_evex(map, prefix, opcode, 1);
            }
        }
    }
    add_form(SAMPLE(0x0f, 0x0f, REGISTER_1, PSWAPD_SUFFIX), false);
    add_form(SAMPLE(0x0f, 0x0f, MEMORY_AT_RAX, PSWAPD_SUFFIX), false);
}

/* An `int3` after each sample keeps the two lists in step, whatever LLVM makes of it. */
static FILE *run_llvm(char *path)
{
    FILE *file = fdopen(mkstemp(path), "w");
    char command[200];

    cr_assert(file);
    for (const Sample *sample = samples; sample < &samples[sample_count]; sample++) {
        fputc('[', file);
        for (unsigned i = 0; i < sample->length; i++)
            fprintf(file, "%u ", sample->bytes[i]);
        fputs("]\n[204]\n", file);
    }
    fclose(file);
    snprintf(command, sizeof command, "llvm-mc-19 -triple x86_64 -disassemble %s 2>/dev/null", path);
    return popen(command, "r");
}

/* Leaves out comments that are no mask, such as those of fused multiply-adds. */
static void read_comment(FILE *llvm, char comment[X86_SHUFFLE_COMMENT_SIZE])
{
    char line[2 * X86_SHUFFLE_COMMENT_SIZE];

    comment[0] = '\0';
    while (fgets(line, sizeof line, llvm) && !strstr(line, "int3")) {
        const char *start = strstr(line, "# ");

        if (start && (strchr(start, '[') || strstr(start, "zero")))
            snprintf(comment, X86_SHUFFLE_COMMENT_SIZE, "%.*s", (int)strcspn(start + 2, "\n"), start + 2);
    }
}

/* The guests' tests hold what the hardware does in these. */
static bool llvm_is_wrong(const Decoded *d)
{
    const ZydisDecodedOperand *last = &d->operands[d->in.operand_count_visible - 1];

    switch (d->in.mnemonic) {
    case ZYDIS_MNEMONIC_PALIGNR:
    case ZYDIS_MNEMONIC_VPALIGNR: return last->imm.value.u > 16;
    case ZYDIS_MNEMONIC_INSERTPS:
    case ZYDIS_MNEMONIC_VINSERTPS: return last[-1].type == ZYDIS_OPERAND_TYPE_MEMORY && last->imm.value.u >> 6;
    default: return false;
    }
}

Test(x86_shuffle, comments_agree_with_llvm)
{
    char path[] = "/tmp/tercet-XXXXXX", want[X86_SHUFFLE_COMMENT_SIZE];
    bool is_compared[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {false};
    size_t compared = 0, wrong = 0;

    add_samples();

    FILE *llvm = run_llvm(path);
    for (const Sample *sample = samples; sample < &samples[sample_count]; sample++) {
        Decoded d;

        read_comment(llvm, want);
        if (!decode(sample, &d) || !want[0] || llvm_is_wrong(&d))
            continue;
        compared++;
        is_compared[d.in.mnemonic] = true;
        if (strcmp(d.comment, want) != 0 && wrong++ < 20)
            cr_expect_fail("%s: got '%s', wanted '%s'", ZydisMnemonicGetString(d.in.mnemonic), d.comment, want);
    }
    pclose(llvm);
    unlink(path);
    cr_expect_gt(compared, 50000, "LLVM commented only %zu instructions", compared);
    cr_expect(is_compared[ZYDIS_MNEMONIC_VSHUFF32X4] && is_compared[ZYDIS_MNEMONIC_VSHUFF64X2] &&
              is_compared[ZYDIS_MNEMONIC_VSHUFI32X4] && is_compared[ZYDIS_MNEMONIC_VSHUFI64X2]);
}

Test(x86_shuffle, comments_follow_the_hardware_where_llvm_is_wrong_or_silent)
{
    const struct {
        Sample sample;
        const char *comment;
    } rows[] = {
        {SAMPLE(0x66, 0x0f, 0x3a, 0x0f, 0xc1, 20), "xmm0 = xmm0[4,5,6,7,8,9,10,11,12,13,14,15],zero,zero,zero,zero"},
        {SAMPLE(0x66, 0x0f, 0x3a, 0x21, 0x00, 0x91), "xmm0 = zero,mem[0],xmm0[2,3]"},
        {SAMPLE(0x0f, 0x3a, 0x0f, 0xc1, 3), "mm0 = mm1[3,4,5,6,7],mm0[0,1,2]"},
        {SAMPLE(0xf3, 0x0f, 0x10, 0x00), "xmm0 = mem[0],zero,zero,zero"},
        {SAMPLE(0x66, 0x0f, 0x6e, 0x00), "xmm0 = mem[0],zero,zero,zero"},
        {SAMPLE(0xc4, 0xe3, 0x7d, 0x19, 0xc8, 1), "xmm0 = ymm1[2,3]"},
        {SAMPLE(0x62, 0xf3, 0x7d, 0x49, 0x39, 0xc8, 7), "xmm0 {%k1} = zmm1[12,13,14,15]"},
        {SAMPLE(0x62, 0xf3, 0x7d, 0x28, 0x39, 0xc8, 3), "xmm0 = ymm1[4,5,6,7]"},
        {SAMPLE(0x62, 0xf3, 0xfd, 0x48, 0x3b, 0x08, 3), "mem = zmm1[4,5,6,7]"},
        {SAMPLE(0x62, 0xf3, 0xed, 0xcf, 0x38, 0xc1, 6), "zmm0 {%k7} {z} = zmm2[0,1,2,3],xmm1[0,1],zmm2[6,7]"},
        {SAMPLE(0x62, 0xf3, 0xed, 0x48, 0x1a, 0x00, 2), "zmm0 = mem[0,1,2,3],zmm2[4,5,6,7]"},
        {SAMPLE(0x62, 0xf1, 0x6c, 0x18, 0x15, 0x00), "xmm0 = xmm2[2],mem[0],xmm2[3],mem[0]"}, /* {1to4} */
        {SAMPLE(0x62, 0xf1, 0x6e, 0x09, 0x10, 0xc1), ""}, /* vmovss, of which one lane is masked */
        {SAMPLE(0x66, 0x0f, 0x6e, 0xc0), ""},             /* from eax */
        {SAMPLE(0x0f, 0x6f, 0xc1), ""},                   /* a whole MMX register */
        {SAMPLE(0xf3, 0x0f, 0x11, 0x00), ""},             /* a store */
        {SAMPLE(0xa5), ""},                               /* the other movsd */
    };

    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        Decoded d;

        cr_assert(decode(&rows[i].sample, &d));
        cr_expect_str_eq(d.comment, rows[i].comment);
    }
}
