#include <fenv.h>
#include <string.h>

#include "tests/machine/api/common.h"

static const char counting_loop[] = "1: inc %o0; cmp %o0, 3000; bne 1b; inc %o1";

static void check_state(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    uint64_t count = (*(uint64_t *)context)++, turn = count / 4, place = count % 4;

    if (address != CODE + 4 * place || size != 4 || tc_executed(machine) != count || get(machine, "pc") != address ||
        get(machine, "o0") != turn + (place > 0) || get(machine, "o1") != turn ||
        get(machine, "npc") != (place == 3 && turn < 2999 ? CODE : address + 4) ||
        get(machine, "icc.z") != (place > 1 && turn == 2999))
        cr_assert_fail("at count %lu", count);
}

Test(api_hooks, a_code_hook_sees_each_instruction_with_its_state)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, counting_loop);
        uint64_t count = 0;

        tc_hook_code(machine, 0, UINT64_MAX, check_state, &count);
        RUN(TC_STOP_END);
        cr_expect_eq(count, 12000);
        tc_destroy(machine);
    }
}

static void stop_and_count(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    (void)address, (void)size;
    ++*(uint64_t *)context;
    tc_stop(machine);
}

Test(api_hooks, a_breakpoint_in_a_delay_slot_stops_once_each_time)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, counting_loop);
        uint64_t count = 0;

        tc_run(machine, 8000);

        TcHook *hook = tc_hook_code(machine, CODE + 12, CODE + 12, stop_and_count, &count);
        for (uint64_t turn = 0; turn < 500; turn++) {
            cr_assert_eq(RUN(TC_STOP_REQUEST).executed, turn ? 4 : 3);
            cr_assert(get(machine, "npc") == CODE && get(machine, "o1") == 2000 + turn);
        }
        tc_unhook(machine, hook);
        RUN(TC_STOP_END);
        cr_expect_eq(count, 500);
        tc_destroy(machine);
    }
}

static void count_code(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    (void)machine, (void)address, (void)size;
    ++*(uint64_t *)context;
}

static void add_counter(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    (void)address, (void)size;
    tc_hook_code(machine, 0, UINT64_MAX, count_code, context);
}

Test(api_hooks, one_that_a_hook_adds_starts_at_the_next_instruction)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, "nop; nop; nop; nop");
        uint64_t count = 0;

        tc_hook_code(machine, CODE + 4, CODE + 4, add_counter, &count);
        RUN(TC_STOP_END);
        cr_expect_eq(count, 2);
        tc_destroy(machine);
    }
}

Test(api_hooks, one_added_after_a_fault_hears_the_instruction_run_again)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, "nop; ld [%g0], %o0; nop");
        uint64_t early = 0, late = 0;

        tc_hook_code(machine, 0, UINT64_MAX, count_code, &early);
        RUN(TC_STOP_TRAP);
        tc_hook_code(machine, 0, UINT64_MAX, count_code, &late);
        RUN(TC_STOP_TRAP);
        OK(tc_map(machine, 0, TC_PAGE_SIZE, TC_READ));
        RUN(TC_STOP_END);
        cr_expect(early == 3 && late == 2);
        tc_destroy(machine);
    }
}

static void meddle(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    uint64_t turn = get(machine, "ecx");

    (void)context;
    OK(tc_set(machine, "edx", turn));
    if (turn % 2)
        OK(tc_set(machine, "pc", address + size));
    if (turn == 10)
        OK(tc_write(machine, address, "\x29", 1)); /* add becomes sub */
    if (turn == 1)
        cr_expect(tc_run(machine, 1).reason == TC_STOP_ERROR && !tc_snapshot(machine));
}

Test(api_hooks, a_hook_may_change_registers_the_pc_and_the_code)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("i386", engine, "1: xor edx, edx; .byte 0x01, 0xd0; loop 1b");

        OK(tc_set(machine, "ecx", 2000));
        tc_hook_code(machine, CODE + 2, CODE + 2, meddle, NULL);
        cr_expect_eq(RUN(TC_STOP_END).executed, 5000);
        EXPECT("eax", 1000 * 1001 - 2 * 30);
        tc_destroy(machine);
    }
}

static void remove_itself(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    (void)address, (void)size;
    cr_assert_leq(tc_executed(machine), 5000);
    if (tc_executed(machine) == 5000)
        tc_unhook(machine, *(TcHook **)context);
}

Test(api_hooks, a_hook_may_remove_itself)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, counting_loop);
        uint64_t count = 0;
        TcHook *hook = tc_hook_code(machine, 0, UINT64_MAX, remove_itself, &hook);

        tc_hook_code(machine, 0, UINT64_MAX, check_state, &count);
        RUN(TC_STOP_END);
        cr_expect_eq(count, 12000);
        tc_destroy(machine);
    }
}

typedef struct {
    TcAccess accesses[8];
    unsigned count;
} Log;

static void log_access(TcMachine *machine, const TcAccess *access, void *context)
{
    Log *log = context;

    (void)machine;
    log->accesses[log->count++ % 8] = *access;
}

static void expect_log(const char *arch, const char *code, const TcAccess *wanted, unsigned count)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with(arch, engine, code);
        Log log = {0};

        tc_hook_memory(machine, DATA + 2, DATA + 0x100, TC_READ | TC_WRITE, log_access, &log);
        RUN(TC_STOP_END);
        cr_assert_eq(log.count, count, "%u", log.count);
        for (const TcAccess *a = log.accesses, *b = wanted; a < &log.accesses[count]; a++, b++)
            cr_expect(a->address == b->address && a->size == b->size && a->access == b->access &&
                          a->has_value == b->has_value && a->value == b->value,
                      "%s, access %td", arch, b - wanted);
        tc_destroy(machine);
    }
}

Test(api_hooks, a_memory_hook_hears_of_every_kind_of_access)
{
    expect_log("x86_64",
               "mov ebx, 0x200000; mov word ptr [rbx], 1; add dword ptr [rbx], 4; fld qword ptr [rbx + 8];"
               "vpcmpeqd xmm1, xmm1, xmm1; vpslldq xmm1, xmm1, 12; vpmaskmovd [rbx], xmm1, xmm1; xchg [rbx + 4], al",
               (TcAccess[]){{DATA, 4, TC_READ, false, 0},
                            {DATA, 4, TC_WRITE, true, 5},
                            {DATA + 8, 8, TC_READ, false, 0},
                            {DATA + 12, 4, TC_WRITE, true, UINT32_MAX},
                            {DATA + 4, 1, TC_READ | TC_WRITE, false, 0}},
               5);
    expect_log("sparc64", "set 0x200000 - 2047, %sp; save %sp, 1024, %sp; flushw; restore",
               (TcAccess[]){{DATA, 128, TC_WRITE, false, 0}, {DATA, 128, TC_READ, false, 0}}, 2);
}

static void watch(TcMachine *machine, const TcAccess *access, void *context)
{
    ++*(unsigned *)context;
    if (access->value == 700)
        tc_stop(machine);
}

Test(api_hooks, a_watchpoint_stops_before_the_store)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("i386", engine, "mov ecx, 1000; 1: inc dword ptr [0x200000]; loop 1b");
        unsigned count = 0;
        uint32_t word;

        tc_hook_memory(machine, DATA, DATA, TC_WRITE, watch, &count);
        cr_expect_eq(RUN(TC_STOP_REQUEST).pc, CODE + 5);
        OK(tc_read(machine, DATA, &word, sizeof word));
        cr_expect_eq(word, 699);
        RUN(TC_STOP_END);
        cr_expect_eq(count, 1000);
        tc_destroy(machine);
    }
}

static TcTrapAction play_kernel(TcMachine *machine, const TcStop *trap, void *context)
{
    (void)context;
    if (strcmp(trap->trap, "access-fault") == 0)
        return tc_map(machine, trap->value & -TC_PAGE_SIZE, TC_PAGE_SIZE, TC_WRITE) ? TC_TRAP_STOP : TC_TRAP_RESUME;
    OK(tc_set(machine, "o0", get(machine, "o0") + trap->value));
    return trap->value == 5 ? TC_TRAP_SKIP : TC_TRAP_STOP;
}

static TcTrapAction insist(TcMachine *machine, const TcStop *trap, void *context)
{
    (void)machine, (void)trap, (void)context;
    return TC_TRAP_RESUME;
}

Test(api_hooks, a_trap_hook_skips_mends_or_stops)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, "ba 1f; ta 5; unimp 0; 1: st %o0, [%g0 + 64]; ta 1");

        tc_hook_traps(machine, play_kernel, NULL);

        TcStop stop = RUN(TC_STOP_TRAP);
        cr_expect(stop.value == 1 && stop.executed == 3);
        EXPECT("o0", 6);
        tc_hook_traps(machine, insist, NULL);
        cr_expect_eq(tc_run(machine, 100).reason, TC_STOP_LIMIT);
        tc_destroy(machine);
    }
}

/* Each new page sends generated code back to the interpreter in the middle of an instruction. */
Test(api_hooks, an_instruction_that_starts_again_is_heard_once)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("x86_64", engine, "mov edi, 0x400003; mov ecx, 20000; rep stosq");
        uint64_t count = 0;
        Log log = {0};

        tc_hook_traps(machine, play_kernel, NULL);
        tc_hook_code(machine, 0, UINT64_MAX, count_code, &count);
        tc_hook_memory(machine, 0, UINT64_MAX, TC_WRITE, log_access, &log);
        cr_expect_eq(RUN(TC_STOP_END).executed, 20002);
        cr_expect(count == 20002 && log.count == 20000);
        tc_destroy(machine);
    }
}

Test(api_hooks, r600_is_watched_like_the_others)
{
    static const char code[] = "LOOP_START_DX10 3f; 1: ADD_INT T1.X, T1.X, 1; SIN T2.X, 0.3;"
                               "PRED_SETNE_INT _, T1.X, 500 UPDATE_EXEC; LOOP_END 1b; 3:";
    uint32_t lanes[64];

    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("evergreen", engine, code);
        int counter = tc_find_register(tc_arch("evergreen"), "T1.X");
        TcSnapshot *start = tc_snapshot(machine);
        uint64_t count = 0;

        feclearexcept(FE_ALL_EXCEPT);

        uint64_t executed = RUN(TC_STOP_END).executed;
        OK(tc_restore(machine, start));
        tc_hook_code(machine, 0, UINT64_MAX, count_code, &count);
        cr_expect_eq(RUN(TC_STOP_END).executed, executed);
        cr_expect_eq(count, executed + 1); /* the program's end is heard, but does not count */
        OK(tc_read_register(machine, counter, lanes));
        cr_expect(lanes[0] == 500 && lanes[63] == 500, "%u", lanes[0]);
        cr_expect_eq(fetestexcept(FE_ALL_EXCEPT), 0);
        tc_free_snapshot(start);
        tc_destroy(machine);
    }
}

enum { LANES = 64, TURNS = 150, COPY = DATA + 0x1000 };

/* Each turn, the lanes read their words in order, and then add to others atomically. Now and then it stops the run. */
static void check_lane(TcMachine *machine, const TcAccess *access, void *context)
{
    const uint64_t count = (*(uint64_t *)context)++;
    const bool writes = count / LANES % 2;

    if (access->address != (writes ? COPY : DATA) + 4 * (count % LANES) || access->size != 4 ||
        access->access != (TC_READ | (writes ? TC_WRITE : 0)))
        cr_assert_fail("access %lu is to %#lx", count, access->address);
    if (count % 1001 == 0)
        tc_stop(machine);
}

Test(api_hooks, a_memory_hook_hears_each_lane_of_r600_once)
{
    static const char code[] =
        "LOOP_START_DX10 3f; 1: VTX_READ_32 T2.X, T0.X BUFFER=1; ADD_INT T2.X, T2.X, 1;"
        "ADD_INT T1.X, T1.X, 1; LSHR T3.X, T0.X, 2; ADD_INT T3.X, T3.X, 0x400; MEM_RAT ADD T2.X, T3.X;"
        "PRED_SETNE_INT _, T1.X, 150 UPDATE_EXEC; LOOP_END 1b; 3:";
    uint32_t addresses[LANES], sums[LANES];

    for (unsigned lane = 0; lane < LANES; lane++)
        addresses[lane] = DATA + 4 * lane;
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("evergreen", engine, code);
        uint64_t count = 0;

        OK(tc_write_register(machine, tc_find_register(tc_arch("evergreen"), "T0.X"), addresses));
        tc_hook_memory(machine, 0, UINT64_MAX, TC_READ | TC_WRITE, check_lane, &count);
        while (tc_run(machine, PLENTY).reason == TC_STOP_REQUEST)
            continue;
        cr_expect_eq(count, 2ULL * LANES * TURNS, "%lu: %s", count, tc_stop_message(machine));
        OK(tc_read(machine, COPY, sums, sizeof sums));
        for (unsigned lane = 0; lane < LANES; lane++)
            cr_assert_eq(sums[lane], TURNS, "lane %u has %u", lane, sums[lane]);
        tc_destroy(machine);
    }
}
