/* Every row of the tables either has a case in this folder, or is refused when it is run. */
#include "decode/r600/print.h"
#include "tests/r600/chip.h"

static void cover_clause(Coverage *coverage, const R600Cf *cf, const uint8_t *bytes)
{
    R600Group group;

    for (size_t at = 0, size = r600_clause_size(cf); at < size;) {
        if (r600_cf_form(cf) == R600_FORM_CLAUSE) {
            coverage->fetch[r600_decode_fetch(bytes + at, coverage->generation).op] = true;
            at += R600_FETCH_SIZE;
            continue;
        }
        cr_assert(r600_decode_group(bytes + at, size - at, coverage->generation, &group));
        for (unsigned i = 0; i < group.count; i++)
            coverage->alu[group.alu[i].op] = true;
        at += group.size;
    }
}

void cover(Coverage *coverage, unsigned generations, const char *text)
{
    if (!(generations >> coverage->generation & 1))
        return;

    TcAssembly assembly = assembled(coverage->generation, text);
    for (size_t at = 0, end = assembly.size; at < end; at += R600_SLOT_SIZE) {
        R600Cf cf = r600_decode_cf(assembly.bytes + at, coverage->generation);
        size_t clause = (size_t)cf.address * R600_SLOT_SIZE;

        coverage->cf[cf.op] = true;
        if (r600_clause_size(&cf)) {
            cover_clause(coverage, &cf, assembly.bytes + clause);
            end = clause < end ? clause : end;
        }
    }
    asm_free(&assembly);
}

static void expect_refusal(const Chip *chip, const char *name, const char *text)
{
    GpuVertices vertices = {.count = 1};
    GpuReport report;
    GpuOutcome outcome = run_vertices(chip, text, &vertices, &report);

    cr_expect(outcome == GPU_FAULT && strstr(report.message, name) && strstr(report.message, "illegal instruction"),
              "%s: %s has no case, and '%s' gives: %s", chip->name, name, text, outcome ? report.message : "no fault");
    free_outputs(&vertices);
}

static bool lacks_case(const Chip *chip, const R600Row *row, bool is_covered)
{
    return row->opcode[chip->generation] != R600_NO_OPCODE && !is_covered;
}

static void refuse_alu(const Chip *chip, const char *name, R600Alu alu)
{
    char text[R600_TEXT_SIZE];
    uint8_t bytes[R600_SLOT_SIZE];
    R600Group group;

    alu.last = true;
    r600_encode_alu(&alu, chip->generation, bytes);
    cr_assert(r600_decode_group(bytes, sizeof bytes, chip->generation, &group));
    r600_print_group(&group, chip->generation, text);
    expect_refusal(chip, name, text);
}

static void refuse_cf(const Chip *chip, const char *name, R600Cf cf)
{
    char text[R600_TEXT_SIZE + 64];

    cf.address = 2;
    cf.count = 1;
    stpcpy(text + r600_print_cf(&cf, chip->generation, text), "; CF_END; TEX_LD T0, T0");
    expect_refusal(chip, name, text);
}

Test(r600_coverage, a_row_with_no_case_does_not_run)
{
    char text[R600_TEXT_SIZE];

    EACH_CHIP (chip, ALL) {
        Coverage has = {.generation = chip->generation};

        cover_arithmetic(&has);
        cover_programs(&has);
        cover_memory(&has);
        cover_pixels(&has);
        cover_state(&has);
        for (R600AluOp op = 0; op < R600_ALU_OP_COUNT; op++) {
            if (!lacks_case(chip, &r600_alu_rows[op], has.alu[op]))
                continue;
            cr_expect_gt(op, R600_ALU_LDS, "%s: %s must run, and have a case", chip->name, r600_alu_rows[op].name);
            refuse_alu(chip, r600_alu_rows[op].name, (R600Alu){.op = op});
        }
        for (R600LdsOp op = 0; op < R600_LDS_OP_COUNT; op++)
            if (lacks_case(chip, &r600_lds_rows[op], has.lds[op]))
                refuse_alu(chip, r600_lds_rows[op].name, (R600Alu){.op = R600_ALU_LDS, .lds_op = op});
        for (R600CfOp op = 0; op < R600_CF_OP_COUNT; op++)
            if (lacks_case(chip, &r600_cf_rows[op], has.cf[op]))
                refuse_cf(chip, r600_cf_rows[op].name, (R600Cf){.op = op, .burst = 1, .rat_op = R600_RAT_NOP});
        for (R600RatOp op = 0; op < R600_RAT_OP_COUNT; op++)
            if (lacks_case(chip, &r600_rat_rows[op], has.rat[op]))
                refuse_cf(chip, r600_rat_rows[op].name,
                          (R600Cf){.op = R600_CF_MEM_RAT, .burst = 1, .type = 1, .rat_op = op});
        for (R600FetchOp op = 0; op < R600_FETCH_OP_COUNT; op++) {
            r600_print_fetch(&(R600Fetch){.op = op}, chip->generation, text);
            if (lacks_case(chip, &r600_fetch_rows[op], has.fetch[op]))
                expect_refusal(chip, r600_fetch_rows[op].name, text);
        }
    }
}
