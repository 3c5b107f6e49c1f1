/* Hooks and a device that change anything at random must hear the same in each engine. */
#include <string.h>

#include "decode/basics.h"
#include "tests/machine/api/common.h"

enum { DEVICE = 0x300000, HOOKS = 6 };

typedef struct {
    const char *arch, *registers[5], *code;
    unsigned immediate; /* where the first instruction has a byte of one */
} Subject;

typedef struct {
    const Subject *subject;
    TcMachine *machine;
    TcHook *hooks[HOOKS];
    uint64_t seed;
    unsigned rarity;
    uint64_t digest;
} Trial;

static unsigned below(Trial *t, unsigned limit)
{
    return next_random(&t->seed) % limit;
}

static void note(Trial *t, uint64_t value)
{
    t->digest = (t->digest ^ value) * 0x100000001b3 + (t->digest >> 32);
}

static void note_state(Trial *t)
{
    for (size_t i = 0; i < COUNT_OF(t->subject->registers); i++)
        note(t, get(t->machine, t->subject->registers[i]));
    note(t, get(t->machine, "pc"));
    note(t, tc_executed(t->machine));
}

static void meddle(Trial *t, bool is_device);

/* Looking at the state has effects of its own, so it is not always done. */
static void hear(Trial *t, uint64_t what, bool is_device)
{
    note(t, what);
    if (!below(t, 3))
        note_state(t);
    if (!below(t, t->rarity))
        meddle(t, is_device);
}

static void on_code(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    (void)machine;
    hear(context, address << 8 | size, false);
}

static void on_access(TcMachine *machine, const TcAccess *access, void *context)
{
    (void)machine;
    note(context, access->value);
    hear(context, access->address << 16 | access->size << 2 | access->access, false);
}

static bool on_write(TcMachine *machine, uint64_t offset, unsigned size, uint64_t value, void *context)
{
    (void)machine;
    hear(context, value << 16 | offset << 4 | size, true);
    return below(context, 500);
}

static bool on_read(TcMachine *machine, uint64_t offset, unsigned size, uint64_t *value, void *context)
{
    *value = below(context, 1 << 30);
    return on_write(machine, offset, size, 0, context);
}

static void mend_memory(Trial *t)
{
    for (uint64_t page = DATA; page < DATA + DATA_SIZE; page += TC_PAGE_SIZE)
        if (tc_map(t->machine, page, TC_PAGE_SIZE, TC_ALL))
            tc_protect(t->machine, page, TC_PAGE_SIZE, TC_ALL);
    tc_protect(t->machine, CODE, TC_PAGE_SIZE, TC_ALL);
    tc_map_device(t->machine, DEVICE, TC_PAGE_SIZE, &(TcDevice){on_read, on_write, t});
}

static TcTrapAction on_trap(TcMachine *machine, const TcStop *trap, void *context)
{
    const bool is_fault = strstr(trap->trap, "fault");

    (void)machine;
    hear(context, trap->value, false);
    if (is_fault)
        mend_memory(context);
    return !below(context, 6) ? TC_TRAP_STOP : is_fault ? TC_TRAP_RESUME : TC_TRAP_SKIP;
}

static void toggle_hook(Trial *t, unsigned index)
{
    const uint64_t code = CODE + below(t, 120);
    const uint64_t data = below(t, 4) ? DATA + below(t, 0x2000) : TC_STACK_TOP - 0x2000;
    const unsigned size = below(t, 0x1000), access = 1 + below(t, 3);
    TcHook *old = t->hooks[index];

    tc_unhook(t->machine, old);
    t->hooks[index] = old         ? NULL
                      : index < 2 ? tc_hook_code(t->machine, code, code + size % 40, on_code, t)
                      : index < 4 ? tc_hook_memory(t->machine, data, data + size, access, on_access, t)
                                  : tc_hook_traps(t->machine, on_trap, t);
}

static void meddle(Trial *t, bool is_device)
{
    const uint64_t value = below(t, 1 << 30), page = DATA + (uint64_t)TC_PAGE_SIZE * below(t, 2);
    const unsigned choice = below(t, 4);

    switch (below(t, is_device ? 9 : 11)) {
    case 0: tc_write(t->machine, CODE + t->subject->immediate, &(uint8_t){value % 128}, 1); break;
    case 1: tc_write(t->machine, page + value % TC_PAGE_SIZE, &value, sizeof value); break;
    case 2: tc_unmap(t->machine, choice ? page : DEVICE, TC_PAGE_SIZE); break;
    case 3: tc_protect(t->machine, choice ? page : CODE, TC_PAGE_SIZE, value % 8); break;
    case 4: tc_stop(t->machine); break;
    case 5:
    case 6: toggle_hook(t, value % HOOKS); break;
    case 9: tc_set(t->machine, t->subject->registers[choice], value); break;
    case 10: tc_set(t->machine, "pc", CODE); break;
    default: mend_memory(t);
    }
}

static void run_some(Trial *t)
{
    const uint64_t limit = below(t, below(t, 3) ? 10000 : 5);
    const TcStop stop = below(t, 6) ? tc_run(t->machine, limit) : tc_run_to(t->machine, CODE, limit);

    cr_assert_neq(stop.reason, TC_STOP_MISMATCH, "%s", tc_stop_message(t->machine));
    note(t, stop.executed << 4 | stop.reason);
    note_state(t);
}

static uint64_t digest_of(const Subject *subject, TcEngine engine, uint64_t seed)
{
    TcMachine *machine = machine_with(subject->arch, engine, subject->code);
    Trial *t = &(Trial){subject, machine, .seed = seed, .rarity = (unsigned[]){3, 30, 1000}[seed % 3]};

    mend_memory(t);
    toggle_hook(t, HOOKS - 1);

    TcSnapshot *snapshot = tc_snapshot(machine);

    for (int step = 0; step < 60; step++) {
        const unsigned choice = below(t, 12);

        if (choice == 0) {
            tc_free_snapshot(snapshot);
            snapshot = tc_snapshot(machine);
        } else if (choice == 1) {
            OK(tc_restore(machine, snapshot));
        } else if (choice < 6) {
            meddle(t, false);
        } else {
            run_some(t);
        }
    }
    tc_free_snapshot(snapshot);
    tc_destroy(machine);
    return t->digest;
}

static void compare_engines(const Subject *subject)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        const uint64_t wanted = digest_of(subject, TC_ENGINE_INTERP, seed);

        EACH_ENGINE (engine)
            cr_assert_eq(digest_of(subject, engine, seed), wanted, "seed %lu, engine %d", seed, engine);
    }
}

Test(api_meddling, is_the_same_in_each_engine_on_sparc)
{
    compare_engines(&(Subject){
        "sparc64",
        {"o0", "o1", "o2", "g2", "ccr"},
        "0: add %o0, 77, %o0; set 0x200000, %g1; and %o0, 0xff8, %g3; ld [%g1 + %g3], %o1; addcc %o0, %o1, %o0\n"
        "bcs,a 1f; xor %o2, %o0, %o2; sub %o2, 3, %o2\n"
        "1: st %o2, [%g1 + %g3]; set 0x201000, %g1; std %o0, [%g1 + %g3]; call 2f; mov 9, %o3\n"
        "andcc %o0, 64, %g0; bne 0b; nop; set 0x300000, %g1; ld [%g1 + 4], %g2; st %o0, [%g1]\n"
        "andcc %o0, 0x700, %g0; bne 0b; add %o0, %g2, %o0; ta 5; ba 0b; nop\n"
        "2: save %sp, -192, %sp; subcc %i3, 1, %o3; ble 3f; add %i0, %i3, %o0; call 2b; nop\n"
        "3: ret; restore %o0, 0, %o0",
        3});
}

Test(api_meddling, is_the_same_in_each_engine_on_x86)
{
    compare_engines(&(Subject){
        "x86_64",
        {"rax", "rcx", "rdx", "rsi", "eflags"},
        "0: add eax, 77; mov ebx, eax; and ebx, 0xff8; mov ecx, [rbx + 0x200000]; add eax, ecx; adc edx, eax\n"
        "jc 1f; sub edx, 3\n"
        "1: mov [rbx + 0x200000], edx; xadd [rbx + 0x201000], ecx; movups xmm0, [rbx + 0x200004]; paddd xmm1, xmm0\n"
        "movups [rbx + 0x200ff0], xmm1; fild dword ptr [rbx + 0x200000]; fistp dword ptr [rbx + 0x201004]; call 2f\n"
        "test al, 64; jnz 0b; mov esi, [0x300004]; mov [0x300000], eax; add eax, esi\n"
        "lea edi, [rbx + 0x200800]; mov ecx, 9; rep stosb; test ah, 7; jnz 0b; int 0x80; jmp 0b\n"
        "2: rol eax, 3; ret",
        2});
}
