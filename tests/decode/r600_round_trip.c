/* Nothing is lost between bytes, fields and text, for any row or any bits. */
#include "decode/r600/print.h"
#include "decode/r600/snippet.h"
#include "tests/decode/r600_text.h"
#include "tests/differential/random.h"

#include <stdio.h>

/* Sparse bits give the plainer texts, and dense ones the rarer. */
static void randomise(Random *random, uint8_t *bytes, size_t size)
{
    unsigned thinning = below(random, 4);

    for (size_t i = 0; i < size; i++) {
        bytes[i] = random_bits(random);
        for (unsigned j = 0; j < thinning; j++)
            bytes[i] &= random_bits(random);
    }
}

static void expect_bytes(R600Generation generation, const char *text, const uint8_t *bytes, size_t size)
{
    TcAssembly assembly = assembled(generation, text);

    if (assembly.size != size || memcmp(assembly.bytes, bytes, size) != 0)
        cr_assert_fail("%s: other bytes from:\n%s", r600_architecture_name(generation), text);
    asm_free(&assembly);
}

static R600Cf random_cf(Random *random, R600CfOp op, R600Generation generation)
{
    uint8_t bytes[R600_SLOT_SIZE], noise[R600_SLOT_SIZE];
    R600Cf cf = {.op = op, .count = r600_clause_size(&(R600Cf){.op = op, .count = 1}) > 0, .burst = 1};

    r600_encode_cf(&cf, generation, bytes);
    randomise(random, noise, sizeof noise);
    for (size_t bit = 0; bit < 64; bit++) {
        bytes[bit / 8] ^= noise[bit / 8] & 1 << bit % 8;
        if (r600_decode_cf(bytes, generation).op != op)
            bytes[bit / 8] ^= 1 << bit % 8;
    }
    cf = r600_decode_cf(bytes, generation);
    cr_assert_eq(cf.op, op, "%s", r600_cf_rows[op].name);
    return cf;
}

static R600Alu random_alu(Random *random, R600AluOp op, R600LdsOp lds_op, R600Generation generation)
{
    static const uint16_t specials[] = {R600_SRC_LITERAL, R600_SRC_LITERAL,     R600_SRC_PV,   R600_SRC_PS,
                                        R600_SRC_ZERO,    R600_SRC_ONE,         R600_SRC_HALF, R600_SRC_MINUS_ONE_INT,
                                        R600_SRC_ONE_INT, R600_SRC_LDS_OQ_A_POP};
    uint8_t bytes[R600_SLOT_SIZE];

    randomise(random, bytes, sizeof bytes);

    R600Alu alu = r600_decode_alu(bytes, generation);
    alu.op = op;
    alu.lds_op = lds_op;
    alu.stray[0] = alu.stray[1] = 0;
    alu.lds_offset = below(random, 64);
    for (size_t i = 0; i < 3; i++)
        if (one_in(random, 2))
            alu.src[i].sel = PICK(random, specials);
    r600_encode_alu(&alu, generation, bytes);
    alu = r600_decode_alu(bytes, generation);
    cr_assert(alu.op == op && alu.lds_op == lds_op, "%s", r600_alu_rows[op].name);
    return alu;
}

static uint32_t random_literal(Random *random)
{
    static const uint32_t edges[] = {0, 1, 2, 0xffffffff, 0xfffffffe, 0x3f800000, 0xbf800000, 0x3f000000, 0x80000000};
    float number = (float)between(random, -99999, 99999) / 1000;
    uint32_t bits;

    memcpy(&bits, &number, sizeof bits);
    return one_in(random, 2) ? PICK(random, edges) : one_in(random, 2) ? bits : random_bits(random);
}

/* The group starts with the given operation, and need not be well formed. */
static size_t random_group(Random *random, R600AluOp op, R600LdsOp lds_op, R600Generation generation, uint8_t *bytes)
{
    R600Group group = {.count = between(random, 1, 4)};

    for (unsigned i = 0; i < group.count; i++) {
        group.alu[i] = random_alu(random, op, lds_op, generation);
        group.alu[i].last = i + 1 == group.count;
        group.literals[i] = random_literal(random);
        do
            op = below(random, R600_ALU_OP_COUNT);
        while (op == R600_ALU_LDS || r600_alu_rows[op].opcode[generation] == R600_NO_OPCODE);
        lds_op = R600_LDS_INVALID;
    }
    group.literal_count = r600_literals_needed(&group);
    return r600_encode_group(&group, generation, bytes);
}

Test(r600_round_trip, any_bits_encode_as_they_were)
{
    Random random = {1};
    uint8_t bytes[R600_FETCH_SIZE], again[R600_FETCH_SIZE];

    EACH_GENERATION (generation)
        for (int i = 0; i < 50000; i++) {
            randomise(&random, bytes, sizeof bytes);

            R600Cf cf = r600_decode_cf(bytes, generation);
            R600Alu alu = r600_decode_alu(bytes + R600_SLOT_SIZE, generation);
            R600Fetch fetch = r600_decode_fetch(bytes, generation);

            r600_encode_cf(&cf, generation, again);
            r600_encode_alu(&alu, generation, again + R600_SLOT_SIZE);
            bool is_same = memcmp(bytes, again, sizeof bytes) == 0;
            r600_encode_fetch(&fetch, generation, again);
            if (!is_same || memcmp(bytes, again, sizeof bytes) != 0)
                cr_assert_fail("generation %d, case %d", generation, i);
        }
}

Test(r600_round_trip, every_cf_and_rat_row_assembles_from_its_text)
{
    Random random = {2};
    char text[R600_TEXT_SIZE + 16] = ".program;";
    uint8_t bytes[R600_SLOT_SIZE];

    EACH_GENERATION (generation)
        for (R600CfOp op = 0; op < R600_CF_OP_COUNT; op++) {
            for (R600RatOp rat = 0; r600_cf_rows[op].opcode[generation] != R600_NO_OPCODE && rat < R600_RAT_OP_COUNT;
                 rat++) {
                R600Cf cf = random_cf(&random, op, generation);

                if (r600_cf_form(&cf) == R600_FORM_RAT && r600_rat_rows[rat].opcode[generation] != R600_NO_OPCODE) {
                    cf.rat_op = rat;
                    cf.stray[0] = 0;
                }
                r600_encode_cf(&cf, generation, bytes);
                r600_print_cf(&cf, generation, text + strlen(".program;"));
                if (strstr(text, ".word") && (r600_cf_form(&cf) != R600_FORM_RAT || cf.rat_op))
                    cr_assert_fail("%s has no text", r600_cf_rows[op].name);
                expect_bytes(generation, text, bytes, sizeof bytes);
            }
        }
}

Test(r600_round_trip, every_fetch_row_assembles_from_its_text)
{
    Random random = {3};
    char text[R600_TEXT_SIZE + 16] = ".program;";
    uint8_t bytes[R600_FETCH_SIZE];

    EACH_GENERATION (generation)
        for (R600FetchOp op = 0; op < R600_FETCH_OP_COUNT; op++) {
            int opcode = r600_fetch_rows[op].opcode[generation];

            for (int i = 0; opcode != R600_NO_OPCODE && i < (op == R600_FETCH_VFETCH ? 500 : 20); i++) {
                randomise(&random, bytes, sizeof bytes);
                bytes[0] = (bytes[0] & ~31) | opcode;

                R600Fetch fetch = r600_decode_fetch(bytes, generation);
                r600_print_fetch(&fetch, generation, text + strlen(".program;"));
                cr_assert(fetch.op == op && !strstr(text, ".word"), "%s", text);
                expect_bytes(generation, text, bytes, sizeof bytes);
            }
        }
}

static void try_groups(Random *random, R600AluOp op, R600LdsOp lds_op, R600Generation generation)
{
    char text[R600_TEXT_SIZE + 16] = ".program;";
    uint8_t bytes[R600_MAX_GROUP_SIZE];
    R600Group group;

    for (int well_formed = 0; well_formed < 8;) {
        size_t size = random_group(random, op, lds_op, generation, bytes);

        well_formed += r600_decode_group(bytes, size, generation, &group);
        r600_print_group(&group, generation, text + strlen(".program;"));
        if ((strstr(text, ".word") != NULL) != (group.error != R600_GROUP_OK))
            cr_assert_fail("%s", text);
        expect_bytes(generation, text, bytes, size);
    }
}

Test(r600_round_trip, every_alu_and_lds_row_assembles_from_its_text)
{
    Random random = {4};

    EACH_GENERATION (generation) {
        for (R600AluOp op = 0; op < R600_ALU_OP_COUNT; op++)
            if (op != R600_ALU_LDS && r600_alu_rows[op].opcode[generation] != R600_NO_OPCODE)
                try_groups(&random, op, R600_LDS_INVALID, generation);
        for (R600LdsOp op = 0; op < R600_LDS_OP_COUNT; op++)
            if (r600_lds_rows[op].opcode[generation] != R600_NO_OPCODE)
                try_groups(&random, R600_ALU_LDS, op, generation);
    }
}

static void add_line(void *file, size_t offset, size_t size, const char *text)
{
    (void)offset;
    (void)size;
    fprintf(file, "%s\n", text);
}

/* CF instructions that point into groups and noise, so that clauses overlap, cut groups and run off the end. */
static size_t random_program(Random *random, R600Generation generation, uint8_t bytes[512])
{
    static const R600CfOp ops[] = {R600_CF_ALU, R600_CF_ALU, R600_CF_TEX, R600_CF_JUMP, R600_CF_RETURN, R600_CF_NOP};
    size_t cf_count = between(random, 1, 8), size = cf_count * R600_SLOT_SIZE, starts[7] = {cf_count};

    randomise(random, bytes, 512);
    for (size_t i = 1; i < COUNT_OF(starts); i++) {
        size += one_in(random, 6) ? R600_FETCH_SIZE : random_group(random, R600_ALU_ADD, 0, generation, bytes + size);
        starts[i] = size / R600_SLOT_SIZE;
    }
    for (size_t i = 0; i < cf_count; i++) {
        R600Cf cf = random_cf(random, PICK(random, ops), generation);
        size_t which = below(random, COUNT_OF(starts) - 1);

        cf.address = one_in(random, 3) ? below(random, size / R600_SLOT_SIZE + 2) : starts[which];
        cf.count = one_in(random, 4) || cf.op != R600_CF_ALU ? 1 + below(random, 2) : starts[which + 1] - starts[which];
        r600_encode_cf(&cf, generation, bytes + i * R600_SLOT_SIZE);
    }
    return size + (one_in(random, 4) ? below(random, 24) : 0);
}

Test(r600_round_trip, any_listing_assembles_to_its_bytes)
{
    Random random = {5};
    uint8_t bytes[512];

    EACH_GENERATION (generation)
        for (int i = 0; i < 500; i++) {
            size_t size = random_program(&random, generation, bytes), length;
            char *text;
            FILE *file = open_memstream(&text, &length);
            R600Listing listing = {bytes, generation, add_line, file};

            if (one_in(&random, 5))
                r600_list_groups(&listing, 0, size);
            else
                cr_assert(r600_list_program(&listing, 0, size));
            fclose(file);
            expect_bytes(generation, text, bytes, size);
            free(text);
        }
}

Test(r600_round_trip, groups_are_told_from_the_program_that_wraps_them)
{
    Random random = {6};
    uint8_t bytes[80 * R600_MAX_GROUP_SIZE];
    R600Group group;

    EACH_GENERATION (generation)
        for (int i = 0; i < 500; i++) {
            size_t size = 0, program_size, covered = 0;

            for (int count = i % 50 ? between(&random, 1, 3) : 80; count > 0;) {
                size_t length = random_group(&random, R600_ALU_ADD, 0, generation, bytes + size);

                /* A clamped result in the last instruction can make the group a sound export too. */
                if (r600_decode_group(bytes + size, length, generation, &group) && !group.alu[group.count - 1].clamp) {
                    size += length;
                    count--;
                }
            }

            uint8_t *program = r600_wrap_groups(bytes, size, generation, &program_size);
            R600Cf cf = r600_decode_cf(program, generation);
            char text[R600_TEXT_SIZE];
            r600_print_cf((R600Cf[]){r600_decode_cf(bytes, generation)}, generation, text);
            cr_expect(r600_is_bare(bytes, size, generation), "%zu bytes pass for a program that starts with %s", size,
                      text);
            cr_assert_not(r600_is_bare(program, program_size, generation));
            for (size_t slot = 1; cf.op == R600_CF_ALU;
                 cf = r600_decode_cf(program + R600_SLOT_SIZE * slot++, generation)) {
                cr_assert_arr_eq(program + cf.address * R600_SLOT_SIZE, bytes + covered, r600_clause_size(&cf));
                covered += r600_clause_size(&cf);
            }
            cr_assert(covered == size && r600_cf_ends_program(&cf));
            free(program);
        }
}
