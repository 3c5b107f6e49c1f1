/* A launch's wavefronts as threads, and its work-items as their lanes. */
#include "tests/debugger/launches.h"
#include "tests/debugger/subjects.h"

static uint32_t lane_of(Debugger *d, const char *name)
{
    const Cpu *cpu = debugger_cpu(d);
    uint32_t lanes[GUEST_REGISTER_SIZE / 4];

    cpu_read_register(cpu, guest_find_register(cpu->guest, name), lanes);
    return lanes[debugger_lane(d)];
}

Test(wavefronts, a_breakpoint_can_name_one_work_item)
{
    for (Engine engine = ENGINE_AUTO; engine <= ENGINE_LOCKSTEP; engine++) {
        Launched l;
        Debugger *d = debug_kernel(&l, R600_GEN_EVERGREEN, engine, reverser);
        const uint32_t item = 250 * GROUP_SIZE + 70;

        debugger_goto(d, 2); /* the second group of the clause */
        debugger_add_breakpoint(d, &(Breakpoint){BREAK_CODE, pc_of(d), .has_item = true, .item = {item}});
        for (Direction direction = FORWARD; direction <= BACKWARD; direction++) {
            cr_assert_eq(debugger_continue(d, direction)->reason, STOPPED_BREAKPOINT);
            cr_assert(debugger_thread(d) == 2 * 250 + 2 && debugger_lane(d) == 6);
            cr_assert_eq(lane_of(d, "t2.x"), item);
            cr_assert_eq(debugger_continue(d, direction)->reason, direction == FORWARD ? STOPPED_END : STOPPED_HISTORY);
        }
        debugger_destroy(d);
    }
}

Test(wavefronts, one_that_waits_can_be_chosen_changed_and_stepped)
{
    Launched l;
    Debugger *d = debug_kernel(&l, R600_GEN_CAYMAN, ENGINE_AUTO, reverser);
    const uint32_t fives[64] = {[3] = 5};

    cr_assert_not(debugger_select_thread(d, 3));
    cr_assert(debugger_select_thread(d, 2) && debugger_select_lane(d, 3));
    cr_assert_eq(lane_of(d, "t0.x"), 67);
    cr_assert(debugger_write_register(d, (unsigned)guest_find_register(debugger_cpu(d)->guest, "t1.x"), fives));
    EXPECT_STOP(debugger_step(d, FORWARD), STOPPED_DONE, 6); /* after the first has run to its barrier */
    EXPECT_STOP(debugger_step(d, FORWARD), STOPPED_DONE, 7);
    cr_assert(debugger_thread(d) == 2 && lane_of(d, "t2.x") == 5 * 128 + 67);
    cr_assert(debugger_select_thread(d, 1));
    cr_assert_eq(lane_of(d, "t2.x"), 3);
    EXPECT_STOP(debugger_step(d, BACKWARD), STOPPED_DONE, 4);
    cr_assert_eq(debugger_thread(d), 1);
    debugger_destroy(d);
}

Test(wavefronts, buffers_are_watched_and_in_history)
{
    Launched l;
    Debugger *d = debug_kernel(&l, R600_GEN_EVERGREEN, ENGINE_AUTO, reverser);
    const uint32_t item = 200 * GROUP_SIZE + 1, address = l.argument.buffer.address + 4 * item;
    uint32_t word;

    int id = debugger_add_breakpoint(d, &(Breakpoint){BREAK_CHANGE, address, .size = 4});
    const DebuggerStop *stop = debugger_continue(d, FORWARD);
    const uint64_t count = stop->count;

    cr_assert(stop->reason == STOPPED_BREAKPOINT && stop->thread == 2 * 200 + 1 && debugger_lane(d) == 1);
    cr_assert(debugger_read(d, address, &word, sizeof word) && word == 200 * GROUP_SIZE + 126);
    debugger_remove_breakpoint(d, id);
    cr_assert_eq(debugger_continue(d, FORWARD)->reason, STOPPED_END);
    EXPECT_STOP(debugger_origin_of_memory(d, address, 4), STOPPED_DONE, count - 1);
    cr_assert(debugger_read(d, address, &word, sizeof word) && word == 0);
    EXPECT_STOP(debugger_origin_of_register(d, (unsigned)guest_find_register(debugger_cpu(d)->guest, "t5.x"), NULL),
                STOPPED_DONE, count - 2);
    debugger_destroy(d);
}

Test(wavefronts, origin_finds_a_write_of_the_same_value_in_its_own_lane)
{
    Launched l;
    Debugger *d = debug_kernel(&l, R600_GEN_EVERGREEN, ENGINE_AUTO,
                               "MOV T5.X, 7; MOV T5.X, 7; PRED_SETE_INT _, T0.X, 3 UPDATE_PRED;"
                               "MOV T5.X, 7 PRED_SEL=ONE; MOV T5.Y, 7; MOV T6.X, 7");
    const unsigned index = (unsigned)guest_find_register(debugger_cpu(d)->guest, "t5.x");

    for (unsigned lane = 2; lane <= 3; lane++) {
        uint32_t mask[64] = {0};

        mask[lane] = UINT32_MAX;
        debugger_goto(d, 6);
        EXPECT_STOP(debugger_origin_of_register(d, index, mask), STOPPED_DONE, lane == 3 ? 4 : 2);
    }
    debugger_destroy(d);
}

Test(wavefronts, a_fault_selects_its_work_item)
{
    Launched l;
    Debugger *d = debug_kernel(&l, R600_GEN_EVERGREEN, ENGINE_AUTO,
                               "MULADD_UINT24 T2.X, T1.X, 128, T0.X; LSHR T5.X, KC0[2].Y, 2; ADD_INT T5.X, T5.X, T2.X;"
                               "ADD_INT T5.X, T5.X, 1; MEM_RAT_CACHELESS STORE_RAW T2.X, T5.X");

    cr_assert_str_eq(debugger_continue(d, FORWARD)->event.name, "out-of-bounds");
    cr_assert_eq(lane_of(d, "t2.x"), ITEMS - 1);
    cr_assert_eq(debugger_step(d, BACKWARD)->reason, STOPPED_DONE);
    cr_assert_eq(l.ends, 0);
    debugger_destroy(d);
}
