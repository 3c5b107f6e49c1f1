/* A kernel that runs by a plan must store what it does with its whole state, and stop where that does. The kernels are
 * random, and full of evenly spaced values, divergent branches and registers that are read before they are set. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cpu/r600/plan.h"
#include "tests/r600/chip.h"

enum { KERNELS = 100, WORDS = 1 << 13, DEEPEST = 3, LIMIT = 1 << 20 };

typedef struct {
    Random random;
    FILE *out;
    unsigned labels, depth;
    bool has_barriers;
} Writer;

static __attribute__((format(printf, 2, 3))) void put(Writer *w, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(w->out, format, arguments);
    va_end(arguments);
    fputc('\n', w->out);
}

static const char *const variables[] = {"T2.X", "T2.Y", "T2.Z", "T2.W", "T3.X", "T3.Y", "T3.Z", "T3.W"};

static const char *variable(Writer *w)
{
    return PICK(&w->random, variables);
}

static const char *source(Writer *w)
{
    static const char *const others[] = {"T0.X", "T0.X", "T0.X", "T0.Y", "T1.X", "T1.Y", "0",       "1",
                                         "2",    "4",    "-4",   "17",   "40",   "T4.X", "KC0[1].Z"};

    return one_in(&w->random, 2) ? variable(w) : PICK(&w->random, others);
}

/* Often of lanes that count past the other source, or past where their type wraps. */
static void put_comparison(Writer *w, const char *to, const char *suffix)
{
    static const char *const relations[] = {"E_INT", "NE_INT", "GT_INT", "GE_INT", "GT_UINT", "GE_UINT"};
    static const char *const joins[] = {"AND_INT", "OR_INT", "XOR_INT", "SETE_INT"};
    static const uint32_t edges[] = {0, INT32_MAX};

    for (int i = 0; i < 2; i++) {
        const char *sources[] = {"T5.Z", one_in(&w->random, 4) ? source(w) : "T5.W"};
        const uint32_t edge = PICK(&w->random, edges);
        const bool is_swapped = one_in(&w->random, 2);

        put(w, "ADD_INT T5.Z, %s, %u %s", one_in(&w->random, 3) ? source(w) : "T0.X", edge - below(&w->random, 20),
            suffix);
        put(w, "MOV T5.W, %u %s", edge + between(&w->random, -3, 3), suffix);
        put(w, "SET%s %s, %s, %s %s", PICK(&w->random, relations), i ? "T5.Z" : to, sources[is_swapped],
            sources[!is_swapped], suffix);
        if (one_in(&w->random, 2))
            return;
    }
    put(w, "%s %s, %s, %s %s", PICK(&w->random, joins), to, to, one_in(&w->random, 4) ? "0" : "T5.Z", suffix);
}

static void put_arithmetic(Writer *w, const char *suffix)
{
    static const char *const operations[] = {"ADD_INT", "ADD_INT",   "ADD_INT",  "SUB_INT", "SUB_INT",
                                             "LSHL",    "LSHR",      "AND_INT",  "OR_INT",  "XOR_INT",
                                             "MIN_INT", "SETGT_INT", "MULLO_INT"};
    const char *to = variable(w), *a = source(w), *b = source(w);

    switch (below(&w->random, 16)) {
    case 10:
        put(w, "MOV T4.Y, %s %s", PICK(&w->random, ((const char *[]){"KC0[1].W", "KC0[0].Y", "4"})), suffix);
        break;
    case 7:
    case 8: put_comparison(w, to, suffix); break;
    case 9: put(w, "AND_INT %s, %s, %d %s", to, a, between(&w->random, 1, 3), suffix); break;
    case 0:
    case 1: put(w, "MOV %s, %s %s", to, a, suffix); break;
    case 2: put(w, "MOV %s, -%s %s", to, variable(w), suffix); break;
    case 3: put(w, "CNDE_INT %s, %s, %s, %s %s", to, a, b, variable(w), suffix); break;
    case 4: put(w, "BCNT_INT %s, %s %s", to, a, suffix); break;
    case 5: put(w, "MOV T2.X, T2.Y %s || ADD_INT T2.Y, T2.X, %s %s", suffix, a, suffix); break;
    case 6: put(w, "ADD_INT _.W, %s, %s %s; LSHL %s, PV.W, 2 %s", a, b, suffix, to, suffix); break;
    default: put(w, "%s %s, %s, %s %s", PICK(&w->random, operations), to, a, b, suffix);
    }
}

/* In T5.X, and seldom far past `room` bytes. */
static void put_offset(Writer *w, unsigned size, unsigned room, const char *suffix)
{
    unsigned stride = (unsigned[]){0, size, size, size, 4, 12}[below(&w->random, 6)];

    if (one_in(&w->random, 8)) {
        put(w, "MULLO_INT T5.X, %s, %u %s", variable(w), stride, suffix);
        if (!one_in(&w->random, 8))
            put(w, "AND_INT T5.X, T5.X, %u %s", room / 2 - 1, suffix);
        return;
    }
    put(w, "MULLO_INT T5.Y, %s, %u %s", one_in(&w->random, 4) ? source(w) : "T0.Y",
        36 * size / between(&w->random, 1, 4), suffix);
    put(w, "AND_INT T5.Y, T5.Y, %u %s", room / 4 - 1, suffix);
    if (one_in(&w->random, 8)) /* by the height of a work-group */
        put(w, "MULLO_INT T5.X, T0.X, %s %s; ADD_INT T5.X, T5.X, T5.Y %s", one_in(&w->random, 2) ? "KC0[1].W" : "T4.Y",
            suffix, suffix);
    else
        put(w, "MULLO_INT T5.X, T0.X, %u %s; ADD_INT T5.X, T5.X, T5.Y %s", stride, suffix, suffix);
    if (one_in(&w->random, 40))
        put(w, "ADD_INT T5.X, T5.X, %d %s", one_in(&w->random, 2) ? -(int)size : (int)(room - 64 * stride), suffix);
}

static void put_local_access(Writer *w, const char *suffix)
{
    static const char *const reads[] = {"READ_RET", "READ_RET", "UBYTE_READ_RET", "USHORT_READ_RET", "BYTE_READ_RET"};

    put_offset(w, one_in(&w->random, 3) ? between(&w->random, 1, 2) : 4, 4096, suffix);
    if (one_in(&w->random, 2))
        put(w, "LDS_%s T5.X, %s %s", one_in(&w->random, 4) ? "ADD" : "WRITE", source(w), suffix);
    else
        put(w, "LDS_%s T5.X %s; MOV %s, OQAP %s", PICK(&w->random, reads), suffix, variable(w), suffix);
}

/* As LLVM does it at T5.X, but the value may reach outside its mask, and that may be for another address. */
static void put_narrow_store(Writer *w, unsigned size)
{
    put(w, "ADD_INT T6.Y, T5.X, %d; AND_INT T6.Y, T6.Y, 3; LSHL T6.Y, T6.Y, 3", one_in(&w->random, 8));
    put(w, "LSHL T8.W, %u, T6.Y", (size == 1) != one_in(&w->random, 8) ? 0xff : 0xffff);
    put(w, "MULLO_INT T8.X, %s, 0x1234567; LSHR T6.X, T5.X, 2; MEM_RAT MSKOR T8, T6.X", variable(w));
}

static void put_global_access(Writer *w)
{
    static const char *const components[] = {"X", "X", "X", "XY", "XYZW"};
    unsigned kind = below(&w->random, COUNT_OF(components)), size = 1U << kind, gpr = between(&w->random, 2, 3);

    put(w, "ALU");
    put_offset(w, size, 4 * WORDS, "");
    put(w, "ADD_INT T5.X, T5.X, KC0[2].Y");
    if (size < 4 && one_in(&w->random, 2))
        put_narrow_store(w, size);
    else if (size < 4 || one_in(&w->random, 2))
        put(w, "VTX_READ_%u T%u.%s, T5.X BUFFER=1 OFFSET=%u", 8 * size, gpr, components[kind],
            4 * below(&w->random, 2));
    else
        put(w, "LSHR T6.X, T5.X, 2; MEM_RAT STORE_RAW T%u.%s, T6.X", gpr, components[kind]);
}

static void put_test(Writer *w, const char *update)
{
    static const char *const relations[] = {"E_INT", "NE_INT", "GT_INT", "GE_UINT"};
    const char *a = source(w), *b = source(w);

    if (one_in(&w->random, 3)) {
        put_comparison(w, a = "T6.Z", "");
        b = "0";
    }
    put(w, "PRED_SET%s _, %s, %s UPDATE_%s", PICK(&w->random, relations), a, b, update);
}

static void put_predicated(Writer *w)
{
    put(w, "ALU");
    put_test(w, "PRED");
    for (int count = between(&w->random, 1, 4); count--;) {
        const char *suffix = (const char *[]){"PRED_SEL=ZERO", "PRED_SEL=ONE", ""}[below(&w->random, 5) / 2];

        (one_in(&w->random, 4) ? put_local_access : put_arithmetic)(w, suffix);
    }
}

static void put_block(Writer *w);

static void put_if(Writer *w)
{
    unsigned label = w->labels++;

    put(w, one_in(&w->random, 4) ? "PUSH; ALU" : "ALU_PUSH_BEFORE");
    put_test(w, "EXEC");
    if (one_in(&w->random, 2)) {
        put(w, "JUMP end%u POP=1", label);
    } else {
        put(w, "JUMP else%u", label);
        put_block(w);
        put(w, "else%u: ELSE end%u POP=1", label, label);
    }
    put_block(w);
    put(w, one_in(&w->random, 2) ? "POP POP=1" : "ALU_POP_AFTER; ADD_INT T4.X, T4.X, T0.X");
    put(w, "end%u:", label);
}

static void put_break(Writer *w, unsigned loop)
{
    unsigned label = w->labels++;

    put(w, "JUMP end%u POP=1; LOOP_BREAK last%u; POP POP=1; end%u:", label, loop, label);
}

static void put_loop(Writer *w)
{
    unsigned label = w->labels++, counter = 8 + w->depth;

    put(w, "ALU; AND_INT T%u.X, %s, 3; LOOP_START_DX10 end%u; top%u:", counter, source(w), label, label);
    put_block(w);
    if (one_in(&w->random, 3)) {
        put(w, "ALU_PUSH_BEFORE");
        put_test(w, "EXEC");
        put_break(w, label);
        put_block(w);
    }
    put(w, "ALU_PUSH_BEFORE; ADD_INT T%u.X, T%u.X, -1; PRED_SETGT_INT _, 0, T%u.X UPDATE_EXEC", counter, counter,
        counter);
    put_break(w, label);
    put(w, "last%u: LOOP_END top%u; end%u:", label, label, label);
}

static void put_statement(Writer *w)
{
    switch (below(&w->random, w->depth > DEEPEST ? 10 : 13)) {
    case 0 ... 2: put_global_access(w); break;
    case 3: put_predicated(w); break;
    case 4:
        put(w, "ALU");
        put_local_access(w, "");
        put(w, w->has_barriers ? "GROUP_BARRIER" : "NOP");
        break;
    case 10 ... 11: put_if(w); break;
    case 12: put_loop(w); break;
    default: put(w, "ALU"); put_arithmetic(w, "");
    }
}

static void put_block(Writer *w)
{
    w->depth++;
    for (int count = w->depth == 1 ? 10 : between(&w->random, 1, 4); count--;)
        put_statement(w);
    w->depth--;
}

/* It ends by adding some of its variables to the work-item's own word. */
static char *random_kernel(Random random)
{
    char *text;
    size_t size;
    Writer w = {random, open_memstream(&text, &size), .has_barriers = random.state & 1};

    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (!one_in(&w.random, 8))
            put(&w, "MOV %s, %s", variables[i], (const char *[]){"T0.X", "T0.Y", "T1.X", "3"}[below(&w.random, 4)]);
    if (one_in(&w.random, 4)) /* these literals look like a barrier, so the wavefronts start together */
        put(&w, "ADD_INT T7.Y, 5, 0x2a00");
    put(&w, "MOV T4.Y, KC0[1].W");
    put_block(&w);
    put(&w, "ALU; MULLO_INT T5.X, T0.Y, KC0[1].Z; ADD_INT T5.X, T5.X, T0.X; LSHL T5.X, T5.X, 2");
    put(&w, "ADD_INT T5.X, T5.X, KC0[2].Y; VTX_READ_32 T7.X, T5.X BUFFER=1; LSHR T6.X, T5.X, 2");
    for (int i = 0; i < 4; i++)
        put(&w, "MULLO_INT T7.X, T7.X, 1021; ADD_INT T7.X, T7.X, %s", variable(&w));
    put(&w, "MEM_RAT STORE_RAW T7.X, T6.X; CF_END");
    fclose(w.out);
    return text;
}

typedef struct {
    GpuOutcome outcome;
    GpuReport report;
    uint32_t words[WORDS];
} Result;

static void run(const Chip *chip, const char *text, GpuLaunch launch, Result *result)
{
    for (uint32_t i = 0; i < WORDS; i++)
        result->words[i] = i * 2654435761U >> i % 29;
    result->outcome = run_launch(chip, text, launch, result->words, WORDS, &result->report);
}

static bool code_has_plan(R600Generation generation, const TcAssembly *code)
{
    R600Plan *plan = r600_plan(&(R600Kernel){code->bytes, code->size, r600_default_chip(generation), true, true, NULL});
    bool exists = plan;

    free(plan);
    return exists;
}

static bool has_plan(R600Generation generation, const char *text)
{
    TcAssembly code = assembled(generation, text);
    bool exists = code_has_plan(generation, &code);

    asm_free(&code);
    return exists;
}

/* Returns whether it ran to its end. Counting is done with the whole state. */
static bool check_kernel(const Chip *chip, const char *text, GpuLaunch launch)
{
    static Result planned, whole;

    cr_assert(has_plan(chip->generation, text), "no plan for:\n%s", text);
    run(chip, text, launch, &planned);
    launch.watch.counts = true;
    run(chip, text, launch, &whole);
    cr_assert_str_eq(planned.report.message, whole.report.message, "%s: '%s', not '%s', in:\n%s", chip->name,
                     planned.report.message, whole.report.message, text);
    cr_assert_eq(planned.report.counts.instructions, whole.report.counts.instructions, "%s:\n%s", chip->name, text);
    cr_assert_arr_eq(planned.words, whole.words, sizeof whole.words, "%s:\n%s", chip->name, text);
    return whole.outcome == GPU_DONE;
}

/* Flips bits and changes operations and sources, wherever that leaves a plan. It frees the text, and gives another. */
static char *mutated(const Chip *chip, char *text, Random *random)
{
    static const uint64_t fields[] = {0xffULL << 39, 0x1fULL << 45, 0xcff, 0xcffULL << 13};
    TcAssembly code = assembled(chip->generation, text);
    uint64_t *slots = (uint64_t *)code.bytes;
    size_t size;

    for (int tries = between(random, 1, 40); tries--;) {
        uint64_t *slot = &slots[below(random, code.size / sizeof *slot)];
        uint64_t noise = random_bits(random);
        uint64_t change = one_in(random, 2) ? 1ULL << below(random, 64) : PICK(random, fields) & noise;

        *slot ^= change;
        if (!code_has_plan(chip->generation, &code))
            *slot ^= change;
    }
    free(text);

    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; i < code.size / sizeof *slots; i++)
        fprintf(out, ".quad %#" PRIx64 "\n", slots[i]);
    fclose(out);
    asm_free(&code);
    return text;
}

/* The limit also makes the groups run in order. */
static bool check_random_kernel(const Chip *chip, Random random, bool mutates)
{
    static const uint32_t shapes[][2] = {{64, 1}, {64, 3}, {16, 12}, {8, 17}, {100, 1}, {12, 11}};
    const uint32_t *local = PICK(&random, shapes);
    GpuLaunch launch = {2, .global = {2 * local[0], 2 * local[1], 1}, .local = {local[0], local[1], 1},
                        .watch.limit = one_in(&random, 8) ? between(&random, 1, 2000) : LIMIT};
    char *text = mutates ? mutated(chip, random_kernel(random), &random) : random_kernel(random);
    bool has_ended = check_kernel(chip, text, launch);

    free(text);
    return has_ended;
}

Test(r600_plans, a_plan_changes_no_result_and_no_stop)
{
    unsigned count = getenv("TERCET_PROGRAMS") ? strtoul(getenv("TERCET_PROGRAMS"), NULL, 10) : KERNELS;

    EACH_CHIP (chip, NEW) {
        unsigned finished = 0;

        for (unsigned i = 0; i < count + count / 4; i++)
            finished += check_random_kernel(chip, random_stream(chip - all_chips(), i), i >= count);
        cr_expect_gt(finished, count / 2, "%s: only %u kernels end", chip->name, finished);
    }
}

#define NARROW_STORE(ones)                                                                          \
    "AND_INT T6.Y, T5.X, 3; LSHL T6.Y, T6.Y, 3; LSHL T8.W, " #ones ", T6.Y; LSHL T8.X, T0.X, T6.Y;" \
    "LSHR T6.X, T5.X, 2; MEM_RAT MSKOR T8, T6.X"

/* Each work-group moves the access on by a byte, until it leaves the memory. */
Test(r600_plans, an_access_is_stopped_at_either_end)
{
    static const struct {
        const char *text;
        int size, room;
    } accesses[] = {
        {"VTX_READ_8 T2.X, T5.X BUFFER=1", 1, 4 * WORDS},
        {"VTX_READ_16 T2.X, T5.X BUFFER=1 OFFSET=6", 2, 4 * WORDS},
        {"VTX_READ_32 T2.X, T5.X BUFFER=1", 4, 4 * WORDS},
        {"VTX_READ_64 T2.XY, T5.X BUFFER=1 OFFSET=4", 8, 4 * WORDS},
        {"VTX_READ_128 T2, T5.X BUFFER=1", 16, 4 * WORDS},
        {"LSHR T6.X, T5.X, 2; MEM_RAT STORE_RAW T0.X, T6.X", 4, 4 * WORDS},
        {"LSHR T6.X, T5.X, 2; MEM_RAT STORE_RAW T0.XYZW, T6.X", 16, 4 * WORDS},
        {NARROW_STORE(0xff), 1, 4 * WORDS},
        {NARROW_STORE(0xffff), 2, 4 * WORDS},
        {"LDS_READ_RET T5.X; MOV T2.X, OQAP", 4, 4096},
        {"LDS_WRITE T5.X, T0.X", 4, 4096},
    };
    const GpuLaunch launch = {1, .global = {64 * 128, 1, 1}, .local = {64, 1, 1}, .watch.limit = LIMIT};
    const Chip *chip = &all_chips()[2 * R600_GEN_EVERGREEN + 1];
    char text[TEXT_SIZE];

    for (size_t i = 0; i < 8 * COUNT_OF(accesses); i++) {
        int room = accesses[i / 8].room, stride = (int[]){0, 4, 12, accesses[i / 8].size}[i % 4];
        bool descends = i & 4;

        snprintf(
            text, sizeof text,
            "MULLO_INT T5.X, T0.X, %d; ADD_INT T5.X, T5.X, %d; %s_INT T5.X, T5.X, T1.X; ADD_INT T5.X, T5.X, %s; %s",
            stride, descends ? 64 : room - 64 * stride - 64, descends ? "SUB" : "ADD", room == 4096 ? "0" : "KC0[2].Y",
            accesses[i / 8].text);
        cr_expect_not(check_kernel(chip, text, launch), "%s", text);
    }
}

Test(r600_plans, there_is_none_for_what_breaks_its_rules)
{
    static const char *const texts[] = {
        "MOVA_INT _, T0.X; MOV T1.X, T[2+AR].X; CF_END",
        "KILLE_INT _, T0.X, 0; CF_END",
        "PRED_SETE_INT _, T0.X, 0 UPDATE_EXEC; CF_END",
        "ALU_PUSH_BEFORE; PRED_SETE_INT _, T0.X, 0 UPDATE_EXEC; JUMP 1f POP=1; POP POP=1; NOP; 1: CF_END",
        "LOOP_START_DX10 2f; 1: LOOP_BREAK 2f; LOOP_END 1b; 2: CF_END",
        "MOV T1.X, 1 PRED_SEL=ONE; MOV T1.Y, PV.X; CF_END",
        "MOV T1.X, 1 PRED_SEL=ONE || MOV T1.Y, 1; CF_END",
        "LDS_READ_RET 0 PRED_SEL=ONE; MOV T1.X, OQAP; CF_END",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_expect_not(has_plan(R600_GEN_EVERGREEN, texts[i]), "%s", texts[i]);
}

static bool has_plan_after(unsigned padding, const char *rest)
{
    char *text;
    size_t size;
    Writer w = {.out = open_memstream(&text, &size)};

    while (padding--)
        put(&w, "WAIT_ACK");
    put(&w, "%s", rest);
    fclose(w.out);

    bool exists = has_plan(R600_GEN_EVERGREEN, text);
    free(text);
    return exists;
}

Test(r600_plans, there_is_none_for_a_clause_that_starts_too_late)
{
    cr_expect(has_plan_after(R600_MODE_CLAUSE - 1, "MOV T1.X, 1; CF_END"));
    cr_expect_not(has_plan_after(R600_MODE_CLAUSE, "MOV T1.X, 1; CF_END"));
}

/* The loop shifts a chain of registers, along which each pass gets one further: with the lanes that enter it, or with
 * the store that reads its end. */
Test(r600_plans, there_is_none_for_a_long_kernel_that_is_slow_to_settle)
{
    enum { FIRST = 10, LAST = 120 };

    for (int stores = 0; stores < 2; stores++) {
        char *text;
        size_t size;
        Writer w = {.out = open_memstream(&text, &size)};

        for (int i = FIRST; i < LAST && !stores; i++)
            put(&w, "MOV T%d.X, 0", i);
        put(&w, "LOOP_START_DX10 end; top:");
        for (int i = FIRST; i < LAST; i++)
            put(&w, "MOV T%d.X, T%d.X", i, i + 1);
        if (stores)
            put(&w, "MEM_RAT STORE_RAW T%d.X, T0.X", FIRST);
        put(&w, "LOOP_END top; end: CF_END");
        fclose(w.out);
        cr_expect(has_plan_after(0, text));
        cr_expect_not(has_plan_after(16000, text));
        free(text);
    }
}

/* It has more values alive than the host has registers, and more IR than a block holds. */
Test(r600_plans, a_long_run_of_loads_is_cut_to_fit)
{
    enum { FIRST = 10, END = 110 };
    char *text;
    size_t size;
    Writer w = {.out = open_memstream(&text, &size)};

    for (int i = FIRST; i < END; i++)
        put(&w, "MULLO_INT T%d.X, T0.X, %d; ADD_INT T%d.X, T%d.X, KC0[2].Y", i, 4 * (i % 15), i, i);
    for (int i = FIRST; i < END; i++)
        put(&w, "VTX_READ_%d T%d.%s, T%d.X BUFFER=1 OFFSET=4096", i < 60 ? 32 : 128, i, i < 60 ? "X" : "XYZW", i);
    for (int i = 4 * FIRST; i < 4 * END; i++)
        put(&w, "ADD_INT T2.X, T2.X, T%d.%c", i / 4, i / 4 < 60 ? 'X' : "XYZW"[i % 4]);
    put(&w, "LSHR T3.X, KC0[2].Y, 2; ADD_INT T3.X, T3.X, T0.X; MEM_RAT STORE_RAW T2.X, T3.X");
    fclose(w.out);
    EACH_CHIP (chip, EG)
        cr_expect(check_kernel(chip, text, (GpuLaunch){1, .global = {256, 1, 1}, .local = {256, 1, 1}}));
    free(text);
}
