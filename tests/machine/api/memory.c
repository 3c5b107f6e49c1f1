#include <string.h>
#include <sys/resource.h>

#include "tests/machine/api/common.h"

static uint64_t word_at(TcMachine *machine, uint64_t address)
{
    uint64_t word;

    OK(tc_read(machine, address, &word, sizeof word));
    return word;
}

Test(api_memory, refuses_what_is_wrong_and_changes_nothing)
{
    TcMachine *machine = machine_with("i386", TC_ENGINE_AUTO, "nop");

    cr_expect_eq(tc_map(machine, 0x1001, 0x1000, TC_READ), TC_ERROR_ARGUMENT);
    cr_expect_eq(tc_map(machine, 0xfffff000, 0x2000, TC_READ), TC_ERROR_ARGUMENT);
    cr_expect_eq(tc_map(machine, DATA - 0x1000, 0x2000, TC_READ), TC_ERROR_MAPPED);
    cr_expect_str_eq(tc_error(machine), "0x200000 is mapped already");
    cr_expect_eq(tc_protect(machine, DATA, 2ULL * DATA_SIZE, 0), TC_ERROR_UNMAPPED);
    cr_expect_eq(tc_write(machine, DATA + DATA_SIZE - 4, "12345678", 8), TC_ERROR_UNMAPPED);
    cr_expect_str_eq(tc_error(machine), "0x204000 is not mapped");
    cr_expect_eq(word_at(machine, DATA + DATA_SIZE - 8), 0);

    TcMapping mapping;
    cr_assert(tc_find_mapping(machine, DATA - 0x1000, &mapping));
    cr_expect(mapping.address == DATA && mapping.size == DATA_SIZE && mapping.access == (TC_READ | TC_WRITE));
    tc_destroy(machine);
}

Test(api_memory, reaches_both_ends_of_the_address_space)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc64", engine, "mov 7, %o0; stx %o0, [%g0]; jmp %g0 - 16; nop");
        TcMapping top;

        OK(tc_map(machine, 0, 0x1000, TC_WRITE));
        OK(tc_map(machine, -0x2000, 0x2000, TC_ALL));
        write_code(machine, -16, "ldx [%g0], %o1; stb %o1, [%g0 - 17]; ldub [%g0 - 1], %o2; mov 9, %o3");
        cr_expect_eq(RUN(TC_STOP_TRAP).pc, 0);
        EXPECT("o2", 9);
        EXPECT("o3", 9);
        cr_expect_eq(word_at(machine, -24) >> 56, 7);
        cr_expect(tc_find_mapping(machine, -1, &top) && top.size == 0x2000);
        OK(tc_write(machine, -1, "\x0b", 1));
        OK(tc_set(machine, "pc", -4));
        RUN(TC_STOP_TRAP);
        EXPECT("o3", 11);
        OK(tc_unmap(machine, -0x1000, 0x1000));
        cr_expect_eq(tc_read(machine, -1, &top, 1), TC_ERROR_UNMAPPED);
        tc_destroy(machine);
    }
}

Test(api_memory, protection_takes_effect_in_hot_code)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("x86_64", engine, "1: inc qword ptr [0x201000]; jmp 1b");

        tc_run(machine, 20000);
        OK(tc_protect(machine, DATA + 0x1000, 0x1000, TC_READ));
        cr_expect_eq(RUN(TC_STOP_TRAP).executed, 0);
        cr_expect_str_eq(tc_stop_message(machine), "write to 0x201000, which is read-only");
        OK(tc_protect(machine, DATA + 0x1000, 0x1000, TC_EXECUTE));
        RUN(TC_STOP_TRAP);
        cr_expect_str_eq(tc_stop_message(machine), "access to 0x201000, which allows only execution");
        cr_expect_eq(word_at(machine, DATA + 0x1000), 10000);
        tc_destroy(machine);
    }
}

Test(api_memory, an_access_may_straddle_two_mappings)
{
    static const char code[] = "mov rax, 0x1122334455667788; mov [0x203ffd], rax; lock add [0x203ffd], rax;"
                               "mov rbx, [0x203ffd]; fld1; fxsave [0x203f00]; fninit; fxrstor [0x203f00];"
                               "mov [0x204ffd], rax";

    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("x86_64", engine, code);

        OK(tc_map(machine, DATA + DATA_SIZE, 0x1000, TC_READ | TC_WRITE));
        cr_expect_eq(RUN(TC_STOP_TRAP).value, 0x205000);
        EXPECT("rbx", 2 * 0x1122334455667788);
        EXPECT("ftw", 0x3fff);
        cr_expect_eq(word_at(machine, 0x204ff8), 0);
        tc_destroy(machine);
    }
}

Test(api_memory, stores_to_code_take_effect)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("i386", engine, "1: mov [2f + 1], ecx; 2: mov edx, 0; add eax, edx; loop 1b");

        OK(tc_set(machine, "ecx", 1000));
        RUN(TC_STOP_END);
        EXPECT("eax", 500500);
        write_code(machine, CODE, "1: add eax, 0x100; jmp 1b");
        tc_run(machine, 20000);
        OK(tc_write(machine, CODE + 2, "\x02", 1));
        tc_run(machine, 20000);
        EXPECT("eax", 500500 + 10000 * 0x300);
        tc_destroy(machine);
    }
}

typedef struct {
    uint64_t reads, writes, last;
} Counter;

static bool read_counter(TcMachine *machine, uint64_t offset, unsigned size, uint64_t *value, void *context)
{
    Counter *counter = context;

    cr_assert(get(machine, "pc") == CODE + 4 && size == 2 && offset == 10);
    cr_assert_eq(tc_set(machine, "o0", 1), TC_ERROR_RUNNING);
    *value = ++counter->reads;
    return counter->reads <= 1000;
}

static bool write_counter(TcMachine *machine, uint64_t offset, unsigned size, uint64_t value, void *context)
{
    Counter *counter = context;

    cr_assert(size == 4 && offset == 8 && value == get(machine, "o0"));
    counter->last = value;
    if (++counter->writes == 500)
        tc_stop(machine);
    return true;
}

Test(api_memory, a_device_hears_of_each_access_once)
{
    EACH_ENGINE (engine) {
        TcMachine *machine =
            machine_with("sparc", engine, "1: st %o0, [%o1 + 8]; lduh [%o1 + 10], %o2; ba 1b; add %o0, %o2, %o0");
        Counter counter = {0};

        OK(tc_map_device(machine, 0x80000000, 0x1000, &(TcDevice){read_counter, write_counter, &counter}));
        OK(tc_set(machine, "o1", 0x80000000));
        cr_expect_eq(RUN(TC_STOP_REQUEST).executed, 499 * 4 + 1);
        cr_expect_eq(RUN(TC_STOP_TRAP).value, 0x8000000a);
        cr_expect_str_eq(tc_stop_message(machine), "access to 0x8000000a, which its device refuses");
        cr_expect(counter.reads == 1001 && counter.writes == 1001 && counter.last == 500500);
        cr_expect_eq(tc_read(machine, 0x80000000, &counter, 1), TC_ERROR_UNMAPPED);
        tc_destroy(machine);
    }
}

/* The model is one word for each of a few pages, which are mapped, protected and written at random. */
enum { PAGES = 12, MODEL = 0x400000, SNAPSHOTS = 3 };

typedef struct {
    unsigned access[PAGES]; /* 0 if it is not mapped */
    uint64_t words[PAGES];
} Model;

static void change(TcMachine *machine, Model *model, uint64_t *seed)
{
    uint64_t page = next_random(seed) % (PAGES - 1), address = MODEL + page * TC_PAGE_SIZE, value = next_random(seed);
    unsigned count = 1 + value % 2, access = value & 2 ? TC_READ : TC_ALL, choice = next_random(seed) % 6;
    TcStatus status = choice == 0   ? tc_map(machine, address, (uint64_t)count * TC_PAGE_SIZE, access)
                      : choice == 1 ? tc_unmap(machine, address, (uint64_t)count * TC_PAGE_SIZE)
                      : choice == 2 ? tc_protect(machine, address, (uint64_t)count * TC_PAGE_SIZE, access)
                                    : TC_ERROR_ARGUMENT;

    for (unsigned i = 0; !status && i < count; i++) {
        model->access[page + i] = choice == 1 ? 0 : access;
        model->words[page + i] *= choice == 2;
    }
    if (choice == 3 && !tc_write(machine, address, &value, sizeof value))
        model->words[page] = value;
    if (choice > 3) {
        OK(tc_set(machine, "rax", value) | tc_set(machine, "rbx", address) | tc_set(machine, "pc", CODE));
        RUN(model->access[page] & TC_WRITE ? TC_STOP_END : TC_STOP_TRAP);
        model->words[page] = model->access[page] & TC_WRITE ? value : model->words[page];
    }
}

static void compare(TcMachine *machine, const Model *model)
{
    for (unsigned page = 0; page < PAGES; page++) {
        uint64_t address = MODEL + page * TC_PAGE_SIZE;
        TcMapping mapping;

        cr_assert(tc_find_mapping(machine, address, &mapping));
        cr_assert_eq(mapping.address <= address ? mapping.access : 0, model->access[page]);
        cr_assert(!model->access[page] || word_at(machine, address) == model->words[page]);
    }
}

Test(api_memory, snapshots_agree_with_a_model)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("x86_64", engine, "mov [rbx], rax");
        TcSnapshot *snapshots[SNAPSHOTS] = {0};
        Model model = {0}, saved[SNAPSHOTS];
        uint64_t seed = engine;

        for (int turn = 0; turn < 5000; turn++) {
            unsigned which = next_random(&seed) % SNAPSHOTS, choice = next_random(&seed) % 16;

            if (choice == 0) {
                tc_free_snapshot(snapshots[which]);
                snapshots[which] = tc_snapshot(machine);
                saved[which] = model;
            } else if (choice < 3 && snapshots[which]) {
                OK(tc_restore(machine, snapshots[which]));
                model = saved[which];
            } else {
                change(machine, &model, &seed);
            }
            compare(machine, &model);
        }
        tc_destroy(machine);
        for (int i = 0; i < SNAPSHOTS; i++)
            tc_free_snapshot(snapshots[i]);
    }
}

Test(api_memory, a_snapshot_brings_back_code_registers_and_count)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, "ba 1f; mov 1, %o0; 1: inc %o0"), *other;

        tc_step(machine);

        TcSnapshot *snapshot = tc_snapshot(machine);
        write_code(machine, CODE, "mov 5, %o0; mov 6, %o0; mov 7, %o0; mov 8, %o0");
        RUN(TC_STOP_END);
        OK(tc_restore(machine, snapshot));
        cr_expect_eq(RUN(TC_STOP_END).pc, CODE + 12);
        EXPECT("o0", 2);
        cr_expect_eq(tc_executed(machine), 3);
        other = tc_create(tc_arch("sparc"), NULL);
        cr_expect_eq(tc_restore(other, snapshot), TC_ERROR_ARGUMENT);
        tc_free_snapshot(snapshot);
        tc_destroy(other);
        tc_destroy(machine);
    }
}

static long peak_kib(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

Test(api_memory, fresh_snippets_run_in_constant_memory)
{
    TcMachine *machine = machine_with("x86_64", TC_ENGINE_AUTO, "nop");
    TcSnapshot *clean = tc_snapshot(machine);
    uint8_t code[] = {0x68, 0, 0, 0, 0, 0x58}; /* push N; pop rax */
    long warm = 0;

    for (uint32_t turn = 0; turn < 120000; turn++) {
        uint64_t rax = 0;

        memcpy(code + 1, &turn, sizeof turn);
        if (tc_restore(machine, clean) || tc_load_snippet(machine, code, sizeof code) ||
            tc_run(machine, 10).reason != TC_STOP_END || tc_get(machine, "rax", &rax) || rax != turn)
            cr_assert_fail("turn %u", turn);
        warm = turn == 20000 ? peak_kib() : warm;
    }
    cr_expect_lt(peak_kib() - warm, 2048);
    tc_free_snapshot(clean);
    tc_destroy(machine);
}
