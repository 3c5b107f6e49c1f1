/* Each kind of breakpoint, in both directions and on every engine. The counts are worked out by hand. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/debugger/subjects.h"

static const char *const engines[] = {"auto", "interp", "jit", "lockstep"};

#define EACH_ENGINE(engine) for (const char *const *engine = engines; engine < engines + 4; engine++)

/* Turn n, from 0, starts at count 3 + 5n, and its store is in the delay slot. */
enum { TURNS = 4000, LOOP = CODE + 12, SLOT = LOOP + 16, END = 3 + 5 * TURNS };
static const char counter[] = "sethi %hi(0x20000), %o1; mov 0, %o0; mov 4000, %o2;"
                              "loop: ld [%o1 + 4], %o3; inc %o0; cmp %o0, %o2; bne loop; st %o0, [%o1]";

static uint64_t turn(uint64_t n)
{
    return 3 + 5 * n;
}

static Debugger *debug_counter(const char *engine)
{
    return debug_snippet("sparc", engine, counter, false, NULL);
}

static int add(Debugger *d, Breakpoint breakpoint)
{
    int id = debugger_add_breakpoint(d, &breakpoint);

    cr_assert(id, "%s", debugger_error(d));
    return id;
}

static bool is_thousandth(Debugger *d, const DebuggerStop *hit, void *context)
{
    (void)context;
    cr_assert_eq(count_of(d), hit->count + (hit->before && hit->count % 5 == 2));
    return value_of(d, "o0") % 1000 == 0;
}

Test(breakpoints, a_delay_slot_is_hit_in_both_directions)
{
    EACH_ENGINE (engine) {
        Debugger *d = debug_counter(*engine);

        add(d, (Breakpoint){BREAK_CODE, SLOT, .condition = is_thousandth});
        for (int n = 1000; n <= TURNS; n += 1000) {
            EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, turn(n) - 1);
            cr_assert_eq(value_of(d, "npc"), n < TURNS ? LOOP : SLOT + 4);
        }
        EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_END, END);
        for (int n = TURNS; n; n -= 1000) {
            EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, turn(n) - 1);
            cr_assert_eq(pc_of(d), SLOT);
        }
        EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_HISTORY, 0);
        EXPECT_STOP(debugger_step(d, BACKWARD), STOPPED_HISTORY, 0);
        debugger_destroy(d);
    }
}

Test(breakpoints, an_annulled_slot_is_not_hit)
{
    Debugger *d = debug_snippet("sparc", "auto", "cmp %g0, 0; bne,a out; mov 1, %o0; out: mov 2, %o1", false, NULL);

    add(d, (Breakpoint){BREAK_CODE, .address = CODE + 8});
    cr_assert_eq(debugger_continue(d, FORWARD)->reason, STOPPED_END);
    EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_HISTORY, 0);
    debugger_destroy(d);
}

Test(breakpoints, one_that_is_set_in_hot_code_takes_effect)
{
    EACH_ENGINE (engine) {
        Debugger *d = debug_counter(*engine);

        debugger_goto(d, turn(2000));

        int id = add(d, (Breakpoint){BREAK_CODE, .address = LOOP + 4});
        EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, turn(2000) + 1);
        debugger_remove_breakpoint(d, id);
        debugger_goto(d, turn(3499));
        add(d, (Breakpoint){BREAK_CODE, .address = LOOP});
        EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, turn(3498));
        EXPECT_STOP(debugger_step(d, FORWARD), STOPPED_DONE, turn(3498) + 1);
        EXPECT_STOP(debugger_step(d, BACKWARD), STOPPED_BREAKPOINT, turn(3498));
        EXPECT_STOP(debugger_step(d, BACKWARD), STOPPED_DONE, turn(3498) - 1);
        EXPECT_STOP(debugger_step(d, FORWARD), STOPPED_BREAKPOINT, turn(3498));
        debugger_destroy(d);
    }
}

Test(breakpoints, an_internal_one_gives_way)
{
    Debugger *d = debug_counter("auto");
    int internal = add(d, (Breakpoint){BREAK_CODE, LOOP, .is_internal = true});
    int own = add(d, (Breakpoint){BREAK_CODE, .address = LOOP});

    cr_assert_eq(debugger_continue(d, FORWARD)->breakpoint.id, own);
    debugger_remove_breakpoint(d, own);
    cr_assert_eq(debugger_continue(d, FORWARD)->breakpoint.id, internal);
    debugger_destroy(d);
}

Test(watchpoints, stop_after_a_store_and_back_before_it)
{
    EACH_ENGINE (engine) {
        Debugger *d = debug_counter(*engine);

        add(d, (Breakpoint){BREAK_CHANGE, DATA + 2, .size = 1}); /* it changes once in 256 turns */

        const DebuggerStop *stop = debugger_continue(d, FORWARD);
        EXPECT_STOP(stop, STOPPED_BREAKPOINT, turn(256));
        cr_assert(*stop->before == 0 && *stop->after == 1 && stop->address == DATA + 2);
        debugger_goto(d, END);
        EXPECT_STOP(stop = debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, turn(15 * 256) - 1);
        cr_assert(*stop->before == 14 && *stop->after == 15 && pc_of(d) == SLOT);
        EXPECT_STOP(debugger_step(d, FORWARD), STOPPED_BREAKPOINT, turn(15 * 256));
        EXPECT_STOP(debugger_step(d, BACKWARD), STOPPED_BREAKPOINT, turn(15 * 256) - 1);
        EXPECT_STOP(debugger_step(d, BACKWARD), STOPPED_DONE, turn(15 * 256) - 2);
        debugger_destroy(d);
    }
}

Test(watchpoints, each_kind_sees_its_own_accesses)
{
    static const struct {
        BreakKind kind;
        uint64_t address, first;
    } rows[] = {{BREAK_READ, DATA + 4, 4}, {BREAK_READ, DATA, END},      {BREAK_WRITE, DATA, 8},
                {BREAK_ACCESS, DATA, 8},   {BREAK_ACCESS, DATA + 7, 4},  {BREAK_WRITE, DATA + 4, END},
                {BREAK_CHANGE, DATA, END}, {BREAK_ACCESS, DATA + 8, END}};

    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        Debugger *d = debug_counter("jit");

        add(d, (Breakpoint){rows[i].kind, rows[i].address, .size = 1});
        EXPECT_STOP(debugger_continue(d, FORWARD), rows[i].first == END ? STOPPED_END : STOPPED_BREAKPOINT,
                    rows[i].first);
        debugger_destroy(d);
    }
}

/* Up to four are tested inline. In each direction, the first store to be met overlaps by one byte. */
Test(watchpoints, any_number_work_in_hot_code)
{
    for (unsigned count = 1; count <= 6; count++) {
        Debugger *d =
            debug_snippet("i386", "jit", "mov ebx, 0x20800; top: mov [ebx], ebx; dec ebx; jmp top", false, NULL);

        for (unsigned i = 0; i < count; i++)
            add(d, (Breakpoint){BREAK_WRITE, DATA + 0x100 * (i + 1), .size = 2});
        EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, 2 + 3 * (0x800 - 0x100 * count - 1));
        debugger_goto(d, 1 + 3 * 0x800);
        EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, 1 + 3 * (0x700 + 3));
        debugger_destroy(d);
    }
}

Test(watchpoints, a_condition_sees_the_state_after_the_store)
{
    Debugger *d = debug_counter("auto");

    add(d, (Breakpoint){BREAK_WRITE, DATA, 4, .condition = is_thousandth});
    EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, turn(1000));
    debugger_goto(d, turn(2500));
    EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, turn(2000) - 1);
    debugger_destroy(d);
}

Test(watchpoints, hide_no_code_breakpoint)
{
    Debugger *d = debug_counter("auto");

    debugger_goto(d, turn(1) - 2);

    int code = add(d, (Breakpoint){BREAK_CODE, .address = LOOP}),
        watch = add(d, (Breakpoint){BREAK_WRITE, DATA, .size = 4});
    cr_assert_eq(debugger_continue(d, FORWARD)->breakpoint.id, watch);
    cr_assert_eq(debugger_continue(d, FORWARD)->breakpoint.id, code);
    cr_assert_eq(count_of(d), turn(1));
    EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, turn(2));
    debugger_destroy(d);
}

Test(watchpoints, see_what_c_functions_store)
{
    EACH_ENGINE (engine) {
        Debugger *d = debug_snippet("x86_64", *engine, "mov ebx, 0x20000; fld1; nop; fxsave [rbx]; nop", false, NULL);

        add(d, (Breakpoint){BREAK_CHANGE, DATA + 32, .size = 10});
        EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, 4);
        debugger_destroy(d);
    }
}

Test(watchpoints, follow_a_register)
{
    Debugger *d = debug_counter("auto");

    debugger_goto(d, turn(7));
    add(d, (Breakpoint){BREAK_REGISTER, .number = guest_find_register(debugger_cpu(d)->guest, "o0")});
    EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, turn(7) + 2);
    EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, turn(7) + 1);
    EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, turn(6) + 1);
    debugger_destroy(d);
}

Test(watchpoints, bad_ones_are_refused)
{
    Debugger *d = debug_counter("auto");

    cr_assert_not(debugger_add_breakpoint(d, &(Breakpoint){BREAK_WRITE, DATA, .size = 0}));
    cr_assert_not(debugger_add_breakpoint(d, &(Breakpoint){BREAK_WRITE, UINT32_MAX, .size = 2}));
    cr_assert_not(debugger_add_breakpoint(d, &(Breakpoint){BREAK_CODE, LOOP, .has_item = true}));
    cr_assert_not(debugger_remove_breakpoint(d, 1));
    EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_END, END);
    debugger_destroy(d);
}

Test(stops, a_crash_keeps_its_history)
{
    EACH_ENGINE (engine) {
        Debugger *d =
            debug_snippet("i386", *engine, "mov eax, 0x20000; top: mov [eax], al; inc eax; jmp top", false, NULL);

        add(d, (Breakpoint){BREAK_WRITE, DATA + 4096, .size = 1}); /* a store that faults writes nothing */
        for (int i = 0; i < 2; i++)
            EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_TRAP, 1 + 3 * 4096);
        cr_assert_str_eq(debugger_step(d, FORWARD)->event.text, "access to 0x21000, which is not mapped");
        EXPECT_STOP(debugger_origin_of_memory(d, DATA + 100, 1), STOPPED_DONE, 1 + 3 * 100);
        cr_assert_eq(value_of(d, "eax"), DATA + 100);
        debugger_destroy(d);
    }
}

/* The ninth push overflows the x87's stack, long after the loop has been compiled. */
Test(stops, a_finding_is_caught_at_its_instruction)
{
    EACH_ENGINE (engine) {
        Debugger *d = debug_snippet("x86_64", *engine,
                                    "mov ecx, 0; top: inc ecx; test ecx, 4095; jnz next; fld1;"
                                    "next: cmp ecx, 50000; jne top",
                                    false, NULL);
        const uint64_t count = 1 + 5 * 9 * 4096 + 9 - 2;

        add(d, (Breakpoint){BREAK_FINDING, .number = BREAK_ANY});
        for (int pass = 0; pass < 2; pass++) {
            const DebuggerStop *stop = debugger_continue(d, FORWARD);

            EXPECT_STOP(stop, STOPPED_BREAKPOINT, count);
            cr_assert_eq(stop->finding->kind, FINDING_X87_STACK_FAULT);
            cr_assert_eq(debugger_continue(d, FORWARD)->reason, STOPPED_END);
            EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_BREAKPOINT, count);
            EXPECT_STOP(debugger_continue(d, BACKWARD), STOPPED_HISTORY, 0);
        }
        cr_assert_null(debugger_finding_at(d, 1, NULL));
        debugger_destroy(d);
    }
}

Test(stops, the_convention_is_still_checked_after_going_back)
{
    Debugger *d = debug_snippet("x86_64", "auto", "mov eax, 1; mov ebx, 2; nop; ret", true, NULL);

    add(d, (Breakpoint){BREAK_FINDING, .number = FINDING_CALLEE_SAVED});
    debugger_goto(d, 3);
    debugger_goto(d, 1);
    EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_BREAKPOINT, 4);
    debugger_destroy(d);
}

static void *interrupt_soon(void *debugger)
{
    usleep(10000);
    debugger_interrupt(debugger);
    return NULL;
}

Test(stops, an_interrupt_ends_an_endless_loop, .timeout = 60)
{
    Debugger *d = debug_snippet("x86_64", "auto", "xor eax, eax; top: inc rax; jmp top", false, NULL);
    pthread_t thread;

    pthread_create(&thread, NULL, interrupt_soon, d);
    cr_assert_eq(debugger_continue(d, FORWARD)->reason, STOPPED_INTERRUPT);
    pthread_join(thread, NULL);
    cr_assert_eq(value_of(d, "rax"), count_of(d) / 2);
    debugger_destroy(d);
}

Test(stops, an_interrupt_holds_until_it_is_cleared)
{
    Debugger *d = debug_snippet("x86_64", "auto", "nop; nop", false, NULL);

    debugger_interrupt(d);
    EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_INTERRUPT, 0);
    EXPECT_STOP(debugger_step(d, FORWARD), STOPPED_INTERRUPT, 0);
    debugger_clear_interrupt(d);
    EXPECT_STOP(debugger_step(d, FORWARD), STOPPED_DONE, 1);
    debugger_destroy(d);
}

static const DebuggerStop *origin_of(Debugger *d, const char *name)
{
    const Guest *guest = debugger_cpu(d)->guest;

    return debugger_origin_of_register(d, (unsigned)guest_find_register(guest, name), NULL);
}

Test(origin, finds_a_write_of_the_same_value)
{
    Debugger *d = debug_snippet(
        "x86_64", "auto", "mov eax, 5; mov eax, 5; mov ecx, 20000; top: dec ecx; jnz top; mov ah, 1", false, NULL);
    const uint64_t end = debugger_continue(d, FORWARD)->count, low_byte = 0xff;

    EXPECT_STOP(origin_of(d, "rdx"), STOPPED_HISTORY, end);
    EXPECT_STOP(debugger_origin_of_register(d, 0, &low_byte), STOPPED_DONE, 1);
    debugger_goto(d, end);
    EXPECT_STOP(origin_of(d, "rax"), STOPPED_DONE, end - 1);
    EXPECT_STOP(origin_of(d, "rcx"), STOPPED_DONE, end - 3);
    debugger_destroy(d);
}

/* The calls go deep enough to spill the first window, and to reuse its registers. */
Test(origin, follows_a_register_through_windows)
{
    EACH_ENGINE (engine) {
        Debugger *d = debug_snippet("sparc", *engine,
                                    "mov 7, %l0; mov 300, %o0; call deep; mov 9, %o1; ba,a out;"
                                    "deep: save %sp, -96, %sp; mov 1, %l0; subcc %i0, 1, %o0; be done; nop;"
                                    "call deep; nop; done: ret; restore; out: nop",
                                    false, NULL);
        const uint64_t end = debugger_continue(d, FORWARD)->count;
        const DebuggerStop *stop = origin_of(d, "l0");

        EXPECT_STOP(stop, STOPPED_DONE, 0);
        cr_assert(*stop->before == 0 && *stop->after == 7);
        debugger_goto(d, 6);
        EXPECT_STOP(origin_of(d, "i1"), STOPPED_DONE, 3);
        debugger_goto(d, end);
        EXPECT_STOP(origin_of(d, "o1"), STOPPED_DONE, 3);
        debugger_destroy(d);
    }
}

/* Each leaves 1 or 2 on top, and is followed by two instructions that write no register. */
Test(origin, finds_each_kind_of_write_on_the_x87_stack)
{
    static const char *const writers[] = {"fld qword [0x20000]",
                                          "fadd qword [0x20000]",
                                          "fmul qword [0x20000]",
                                          "fld1",
                                          "fabs",
                                          "fmul st0, st1",
                                          "fmulp",
                                          "fstp st1",
                                          "fxch"};

    for (size_t i = 0; i < sizeof writers / sizeof *writers; i++) {
        char text[128];

        snprintf(text, sizeof text, "fld1; fld1; fld1; fstp qword [0x20000]; %s; fst qword [0x20008]; ftst",
                 writers[i]);

        Debugger *d = debug_snippet("i386", "auto", text, false, NULL);

        debugger_continue(d, FORWARD);
        cr_assert_eq(origin_of(d, "st0")->count, 4, "%s", writers[i]);
        debugger_destroy(d);
    }
}

Test(origin, follows_a_value_down_the_x87_stack)
{
    Debugger *d = debug_snippet("i386", "auto", "fld1; fldpi; fldz; fstp st(0)", false, NULL);

    debugger_continue(d, FORWARD);
    EXPECT_STOP(origin_of(d, "st1"), STOPPED_DONE, 0);
    debugger_goto(d, 4);
    EXPECT_STOP(origin_of(d, "st0"), STOPPED_DONE, 1);
    debugger_destroy(d);
}
