/* The rules of control flow and of fetches. */
#include "decode/r600/checker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void r600_report(const R600Checker *checker, R600Rule rule, size_t offset, const char *format, ...)
{
    char text[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    checker->hook(checker->context, rule, offset, text);
}

void r600_check_strays(const R600Checker *checker, size_t offset, const uint32_t *strays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strays[i])
            r600_report(checker, RULE_R600_RESERVED_BITS, offset,
                        "bits %#" PRIx32 " of word %zu belong to no field on %s; clear them", strays[i], i,
                        checker->program.chip->name);
}

void r600_check_gpr(const R600Checker *checker, size_t offset, int64_t gpr, bool may_be_temporary)
{
    int declared = checker->program.gprs;

    if (gpr < 0 || gpr >= R600_GPRS)
        r600_report(checker, RULE_R600_GPR_COUNT, offset, "there is no T%" PRId64 "; keep the index within the GPRs",
                    gpr);
    else if (declared != R600_UNDECLARED && gpr >= declared)
        r600_report(checker, RULE_R600_GPR_COUNT, offset,
                    "T%" PRId64 " is beyond the declared count of %d GPRs; declare more, or use a lower one", gpr,
                    declared);
    else if (gpr >= R600_FIRST_TEMPORARY && !may_be_temporary)
        r600_report(checker, RULE_R600_GPR_COUNT, offset,
                    "T%" PRId64 " is a temporary, which lasts only within an ALU clause; use a GPR below T%d", gpr,
                    R600_FIRST_TEMPORARY);
}

static void report_missing(const R600Checker *checker, size_t offset, const char *what)
{
    r600_report(checker, RULE_R600_WRONG_UNIT, offset, "%s has no %s with this opcode; use the numbers of %s",
                checker->program.chip->name, what, r600_architecture_name(checker->generation));
}

static bool selects_any(const uint8_t select[4], unsigned limit)
{
    return select[0] < limit || select[1] < limit || select[2] < limit || select[3] < limit;
}

static void check_fetch(const R600Checker *checker, size_t offset)
{
    R600Fetch fetch = r600_decode_fetch(checker->program.bytes + offset, checker->generation);

    if (fetch.op == R600_FETCH_INVALID) {
        report_missing(checker, offset, "fetch");
        return;
    }
    r600_check_strays(checker, offset, fetch.stray, 4);
    if (selects_any(fetch.src_select, R600_SEL_ZERO))
        r600_check_gpr(checker, offset, fetch.src_gpr, false);
    if (selects_any(fetch.dst_select, R600_SEL_MASK))
        r600_check_gpr(checker, offset, fetch.dst_gpr, false);
}

static void check_fetch_clause(const R600Checker *checker, size_t offset, const R600Cf *cf)
{
    if (cf->count > r600_max_fetches(checker->generation))
        r600_report(checker, RULE_R600_CLAUSE_SIZE, offset, "the clause has %u fetches, and the limit is %u; split it",
                    cf->count, r600_max_fetches(checker->generation));
    if (cf->address % 2 != 0)
        r600_report(checker, RULE_R600_CLAUSE_SIZE, offset,
                    "the fetch clause is not on a 16-byte boundary; put 8 bytes before it");
    for (size_t i = 0; cf->op != R600_CF_GDS && i < cf->count; i++)
        check_fetch(checker, (size_t)cf->address * R600_SLOT_SIZE + i * R600_FETCH_SIZE);
}

static void check_output(const R600Checker *checker, size_t offset, const R600Cf *cf)
{
    R600Form form = r600_cf_form(cf);

    if (form == R600_FORM_EXPORT ? selects_any(cf->select, R600_SEL_ZERO) : cf->comp_mask != 0)
        r600_check_gpr(checker, offset, cf->gpr + cf->burst - 1, false);
    if (form == R600_FORM_RAT || (form == R600_FORM_BUFFER && cf->type & 1))
        r600_check_gpr(checker, offset, cf->index_gpr, false);
}

/* The stack */

typedef struct {
    uint32_t slot;
    int32_t loops, pushes;
} Visit;

static bool pushes(R600CfOp op)
{
    return op == R600_CF_PUSH || op == R600_CF_ALU_PUSH_BEFORE || op == R600_CF_PUSH_ELSE || op == R600_CF_POP_PUSH ||
           op == R600_CF_POP_PUSH_ELSE || op == R600_CF_PUSH_WQM;
}

static bool starts_loop(R600CfOp op)
{
    return op == R600_CF_LOOP_START || op == R600_CF_LOOP_START_DX10 || op == R600_CF_LOOP_START_NO_AL;
}

/* When it does not jump. */
static int pops(const R600Cf *cf)
{
    switch (cf->op) {
    case R600_CF_ALU_POP_AFTER: return 1;
    case R600_CF_ALU_POP2_AFTER: return 2;
    case R600_CF_POP:
    case R600_CF_POP_JUMP:
    case R600_CF_POP_PUSH:
    case R600_CF_POP_PUSH_ELSE:
    case R600_CF_POP_WQM: return cf->pop_count;
    default: return 0;
    }
}

/* LLVM's sum. Mesa's is larger on Cayman and with narrow wavefronts, and nothing says which is right. */
static int entries_needed(Visit depth, R600Generation generation)
{
    static const int spare[R600_GEN_COUNT] = {2, 2, 1, 0};

    return depth.loops + (depth.pushes ? (depth.pushes + spare[generation] + 3) / 4 : 0);
}

/* The depths at which both LLVM and Mesa avoid it. */
static bool push_before_fails(const R600Chip *chip, int earlier_pushes)
{
    int entry = chip->wavefront_size == 64 ? 4 : 8, elements = earlier_pushes + 1;

    return chip->has_push_fault && elements >= entry && (elements + 1) % entry <= 1;
}

/* Gives the depth after the instruction. */
static Visit check_stack(const R600Checker *checker, const R600Cf *cf, Visit depth)
{
    const R600Program *program = &checker->program;
    size_t offset = (size_t)depth.slot * R600_SLOT_SIZE;

    if (cf->op == R600_CF_ALU_PUSH_BEFORE && push_before_fails(program->chip, depth.pushes))
        r600_report(checker, RULE_R600_PUSH_BEFORE, offset,
                    "on %s, ALU_PUSH_BEFORE fails when %d pushes are open; write PUSH and then ALU",
                    program->chip->name, depth.pushes);
    depth.pushes -= pops(cf);
    depth.loops -= cf->op == R600_CF_LOOP_END;
    if (depth.pushes < 0 || depth.loops < 0) {
        r600_report(checker, RULE_R600_STACK_SIZE, offset, "%s pops more than the stack holds; match it with a %s",
                    r600_cf_rows[cf->op].name, depth.loops < 0 ? "LOOP_START" : "push");
        *(depth.loops < 0 ? &depth.loops : &depth.pushes) = 0;
    }
    depth.pushes += pushes(cf->op);
    depth.loops += starts_loop(cf->op);

    int needed = entries_needed(depth, checker->generation);
    if ((pushes(cf->op) || starts_loop(cf->op)) && program->stack_entries != R600_UNDECLARED &&
        needed > program->stack_entries)
        r600_report(checker, RULE_R600_STACK_SIZE, offset,
                    "the stack needs a size of %d here, and is declared as %d; declare more, or nest less deeply",
                    needed, program->stack_entries);
    return depth;
}

/* Control flow */

enum { SEEN = 1, IN_CLAUSE = 2, STARTS_CLAUSE = 4 };

typedef struct {
    R600Checker checker;
    size_t slot_count, pending_count;
    Visit *pending;
    uint8_t *marks;
} Walk;

static R600Cf cf_at(const Walk *walk, size_t slot)
{
    return r600_decode_cf(walk->checker.program.bytes + slot * R600_SLOT_SIZE, walk->checker.generation);
}

static void check_clause(Walk *walk, size_t slot, const R600Cf *cf)
{
    size_t length = r600_clause_size(cf) / R600_SLOT_SIZE, offset = slot * R600_SLOT_SIZE;

    if (cf->address + length > walk->slot_count) {
        r600_report(&walk->checker, RULE_R600_CLAUSE_SIZE, offset,
                    "the clause ends at slot %zu, and the program at %zu; correct its address or its count",
                    cf->address + length, walk->slot_count);
        return;
    }
    for (size_t i = 0; i < length; i++)
        walk->marks[cf->address + i] |= IN_CLAUSE;
    if (r600_cf_form(cf) == R600_FORM_CLAUSE) {
        check_fetch_clause(&walk->checker, offset, cf);
        return;
    }

    R600Cf before = slot > 0 ? cf_at(walk, slot - 1) : (R600Cf){0};
    if (before.op != R600_CF_ALU_EXT)
        before = (R600Cf){0};
    walk->marks[slot] |= STARTS_CLAUSE;
    r600_check_alu_clause(&walk->checker, (size_t)cf->address * R600_SLOT_SIZE, r600_clause_size(cf),
                          (R600Kcache[]){cf->kcache[0], cf->kcache[1], before.kcache[0], before.kcache[1]});
}

static void check_cf(Walk *walk, size_t slot, R600Cf *cf)
{
    enum { END_OF_PROGRAM = 1 << 21 };
    size_t offset = slot * R600_SLOT_SIZE;

    /* Cayman has no such bit, but LLVM sets it on the last export, where it cannot matter. */
    if (cf->stray[1] & END_OF_PROGRAM && slot + 1 < walk->slot_count && cf_at(walk, slot + 1).op == R600_CF_END)
        cf->stray[1] &= ~END_OF_PROGRAM;
    if (cf->op == R600_CF_INVALID)
        report_missing(&walk->checker, offset, "CF instruction");
    else if (r600_cf_form(cf) == R600_FORM_RAT && cf->rat_op == R600_RAT_INVALID)
        report_missing(&walk->checker, offset, "RAT operation");
    else
        r600_check_strays(&walk->checker, offset, cf->stray, 2);
    if (r600_clause_size(cf))
        check_clause(walk, slot, cf);
    else if (cf->burst)
        check_output(&walk->checker, offset, cf);
}

/* Follows one path as far as it falls through, and notes where its branches go. */
static void follow(Walk *walk, Visit at)
{
    for (; at.slot < walk->slot_count && !walk->marks[at.slot]; at.slot++) {
        R600Cf cf = cf_at(walk, at.slot);

        walk->marks[at.slot] = SEEN;
        check_cf(walk, at.slot, &cf);
        if (r600_cf_form(&cf) == R600_FORM_BRANCH && cf.op != R600_CF_POP) {
            int left = at.pushes - (cf.op == R600_CF_CALL ? 0 : cf.pop_count);

            walk->pending[walk->pending_count++] = (Visit){cf.address, at.loops, left < 0 ? 0 : left};
        }
        at = check_stack(&walk->checker, &cf, at);
        if (r600_cf_ends_program(&cf) || cf.op == R600_CF_RETURN || cf.op == R600_CF_INVALID)
            break;
    }
}

/* A count has 7 bits. One that has wrapped leaves 128 slots of groups after its clause, which nothing else uses. */
static void check_wrapped_count(const Walk *walk, size_t slot)
{
    const R600Checker *checker = &walk->checker;
    R600Cf cf = cf_at(walk, slot);
    size_t end = (size_t)cf.address + cf.count + R600_MAX_ALU_CLAUSE, at = cf.address;
    R600Group group;

    if (end > walk->slot_count)
        return;
    for (size_t i = end - R600_MAX_ALU_CLAUSE; i < end; i++)
        if (walk->marks[i])
            return;
    while (at < end && r600_decode_group(checker->program.bytes + at * R600_SLOT_SIZE, (end - at) * R600_SLOT_SIZE,
                                         checker->generation, &group))
        at += group.size / R600_SLOT_SIZE;
    if (at == end && (end == walk->slot_count || walk->marks[end]))
        r600_report(checker, RULE_R600_CLAUSE_SIZE, slot * R600_SLOT_SIZE,
                    "the clause has %u slots, so its count has wrapped to %u; split it into clauses of at most 128",
                    cf.count + R600_MAX_ALU_CLAUSE, cf.count);
}

bool r600_check(const R600Program *program, R600RuleHook *hook, void *context)
{
    Walk walk = {{*program, program->chip->generation, hook, context}, program->size / R600_SLOT_SIZE, 1, NULL, NULL};

    walk.pending = calloc(walk.slot_count + 1, sizeof *walk.pending + sizeof *walk.marks);
    if (!walk.pending)
        return false;
    walk.marks = (uint8_t *)(walk.pending + walk.slot_count + 1);
    while (walk.pending_count > 0)
        follow(&walk, walk.pending[--walk.pending_count]);
    for (size_t slot = 0; slot < walk.slot_count; slot++)
        if (walk.marks[slot] & STARTS_CLAUSE)
            check_wrapped_count(&walk, slot);
    free(walk.pending);
    return true;
}
