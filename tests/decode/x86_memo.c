#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "decode/x86/memo.h"

static void recall_matches_decoding(unsigned bits)
{
    static const uint8_t starts[] = {0x0f, 0x48, 0x66, 0x67, 0xf3, 0x41, 0xc7, 0x8b};
    X86Memo *memo = calloc(1, sizeof *memo);
    unsigned short seed[3] = {1, 2, (unsigned short)bits};
    uint8_t bytes[X86_MAX_LENGTH];
    unsigned recalled = 0;

    cr_assert(memo);
    for (int round = 0; round < 400000; round++) {
        /* Most rounds keep the start of the last instruction. */
        for (long i = round % 8 ? 1 + nrand48(seed) % 7 : 0; i < X86_MAX_LENGTH; i++)
            bytes[i] = i < 2 && nrand48(seed) % 3 == 0 ? starts[nrand48(seed) % 8] : (uint8_t)nrand48(seed);

        size_t size = nrand48(seed) % 8 ? X86_MAX_LENGTH : 1 + (size_t)nrand48(seed) % 8;
        X86Decoded wanted = {0};
        X86DecodeResult result = x86_decode(bytes, size, bits, 0, &wanted);
        X86Decoded got;
        X86Recalled known = x86_recall(memo, bytes, size, got.operands);

        if (!known.in && result == X86_DECODED)
            x86_remember(memo, bytes, &wanted);
        if (!known.in)
            continue;
        recalled++;
        memcpy(&got.in, known.in, sizeof got.in);
        got.in.raw.disp.value = wanted.in.raw.disp.value;
        got.in.raw.imm[0].value = wanted.in.raw.imm[0].value;
        if (result != X86_DECODED || memcmp(&got, &wanted, offsetof(X86Decoded, operands)) != 0 ||
            memcmp(known.operands, wanted.operands, got.in.operand_count_visible * sizeof *got.operands) != 0)
            cr_assert_fail("round %d: %02x %02x %02x %02x", round, bytes[0], bytes[1], bytes[2], bytes[3]);
    }
    cr_expect_gt(recalled, 100000);
    free(memo);
}

Test(x86_memo, recalls_what_32_bit_decoding_gives)
{
    recall_matches_decoding(32);
}

Test(x86_memo, recalls_what_64_bit_decoding_gives)
{
    recall_matches_decoding(64);
}
