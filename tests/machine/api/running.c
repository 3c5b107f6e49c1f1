#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "tests/machine/api/common.h"

Test(api_running, five_lines_run_a_snippet)
{
    TcMachine *machine = tc_create(tc_arch("SPARC"), NULL);

    OK(tc_load_snippet(machine, "\x90\x02\x20\x05", 4));
    OK(tc_set(machine, "o0", 2));
    cr_expect_eq(RUN(TC_STOP_END).executed, 1);
    EXPECT("o0", 7);
    tc_destroy(machine);
}

Test(api_running, knows_its_architectures_and_models)
{
    cr_expect_null(tc_create(tc_arch("mips"), NULL));
    cr_expect_eq(errno, EINVAL);
    cr_expect_null(tc_create(tc_arch("sparc"), &(TcOptions){.model = "i686"}));
    for (unsigned i = 0; tc_arch_at(i); i++) {
        cr_expect_eq(tc_arch(tc_arch_name(tc_arch_at(i))), tc_arch_at(i));
        cr_expect_str_eq(tc_trap_at(tc_arch_at(i), 0), "fetch-fault");
    }

    TcMachine *machine = tc_create(tc_arch("x86_64"), &(TcOptions){.model = tc_model_at(tc_arch("x86_64"), 1)});
    write_code(machine, CODE, "popcnt eax, ebx");
    cr_expect_str_eq(RUN(TC_STOP_TRAP).trap, "illegal-instruction");
    cr_expect(strstr(tc_stop_message(machine), "which this processor lacks"));
    tc_destroy(machine);
}

Test(api_running, a_step_keeps_a_delayed_branch)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc", engine, "ba 1f; mov 1, %o0; mov 2, %o0; 1: bne,a .; mov 3, %o0");

        OK(tc_set(machine, "icc.z", 1));
        cr_expect_eq(tc_step(machine).pc, CODE + 4);
        EXPECT("npc", CODE + 12);
        cr_expect_eq(tc_step(machine).pc, CODE + 12);
        cr_expect_eq(tc_step(machine).reason, TC_STOP_END);
        EXPECT("o0", 1);
        cr_expect_eq(tc_executed(machine), 3);
        tc_destroy(machine);
    }
}

Test(api_running, stops_exactly_in_hot_code)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("sparc64", engine, "1: inc %o0; ba 1b; inc %o1");

        cr_expect_eq(tc_run(machine, 300002).executed, 300002);
        EXPECT("o0", 100001);
        EXPECT("o1", 100000);
        cr_expect_eq(tc_run_to(machine, CODE + 8, PLENTY).executed, 0);
        tc_step(machine);

        TcStop stop = tc_run_to(machine, CODE + 8, PLENTY);
        cr_expect(stop.reason == TC_STOP_ADDRESS && stop.executed == 2);
        EXPECT("npc", CODE);
        cr_expect_eq(tc_run(machine, 30000).reason, TC_STOP_LIMIT);
        EXPECT("o0", 110002);
        tc_destroy(machine);
    }
}

Test(api_running, deep_saves_spill_and_fill)
{
    static const char sum_to_n[] = "f: save %sp, -192, %sp; cmp %i0, 0; be 1f; mov 0, %o0; call f; sub %i0, 1, %o0;"
                                   "1: ret; restore %o0, %i0, %o0";

    for (unsigned i = 0; i < 3; i++) {
        EACH_ENGINE (engine) {
            TcMachine *machine = machine_with(tc_arch_name(tc_arch_at(i)), engine, sum_to_n);
            uint64_t sp = get(machine, "sp");

            OK(tc_call(machine, CODE, &(uint64_t){1000}, 1));
            RUN(TC_STOP_RETURN);
            EXPECT("o0", 500500);
            EXPECT("sp", sp);
            tc_destroy(machine);
        }
    }
}

Test(api_running, calls_pass_arguments_by_the_abi)
{
    static const char *const second_and_eighth[][2] = {
        {"sparc", "ld [%sp + 96], %o0; retl; add %o0, %o1, %o0"},
        {"sparc32plus", "ld [%sp + 96], %o0; retl; add %o0, %o1, %o0"},
        {"sparc64", "ldx [%sp + 2047 + 184], %o0; retl; add %o0, %o1, %o0"},
        {"i386", "movaps xmm0, [esp + 4]; mov eax, [esp + 8]; add eax, [esp + 32]; ret"},
        {"x86_64", "movaps xmm0, [rsp + 8]; mov rax, [rsp + 16]; add rax, rsi; ret"},
    };

    for (size_t i = 0; i < 5; i++) {
        TcMachine *machine = machine_with(second_and_eighth[i][0], TC_ENGINE_AUTO, second_and_eighth[i][1]);
        const TcArch *arch = tc_machine_arch(machine);

        OK(tc_call(machine, CODE, (uint64_t[]){1, 2, 4, 8, 16, 32, 64, 128}, 8));
        RUN(TC_STOP_RETURN);
        EXPECT(tc_register(arch, tc_result_register(arch)).name, 130);
        tc_destroy(machine);
    }
}

Test(api_running, each_trap_has_its_name_and_sentence)
{
    static const struct {
        const char *arch, *code, *trap, *message;
    } cases[] = {
        {"sparc", "unimp 0", "illegal-instruction", "illegal instruction 0x00000000"},
        {"sparc", "udiv %o0, 0, %o0", "division-by-zero", "integer division by zero"},
        {"sparc", "ld [%g0 + 2], %o0", "misaligned", "access to 0x2, which is misaligned"},
        {"sparc", "ld [%g0], %o0", "access-fault", "access to 0x0, which is not mapped"},
        {"sparc64", "ta 0x6d", "software-trap", "software trap 0x6d"},
        {"sparc", "ba,a .+64", "fetch-fault", "jump to 0x10040, which is past the end of the code"},
        {"x86_64", "syscall", "system-call", "system call"},
        {"i386", "int 0x80", "system-call", "system call"},
        {"x86_64", "hlt", "general-protection", "general protection fault, with error code 0x0"},
        {"x86_64", "jmp 0x200000", "fetch-fault", "jump to 0x200000, which is not executable"},
        {"x86_64", ".byte 0xb8, 1", "fetch-fault", "the last instruction is cut short by the end of the code"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        EACH_ENGINE (engine) {
            TcMachine *machine = machine_with(cases[i].arch, engine, cases[i].code);

            cr_expect_str_eq(RUN(TC_STOP_TRAP).trap, cases[i].trap);
            cr_expect_str_eq(tc_stop_message(machine), cases[i].message);
            tc_destroy(machine);
        }
    }
}

Test(api_running, a_snippet_cannot_reach_the_host)
{
    uint64_t secret = 42;

    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("x86_64", engine, "inc qword ptr [rax]");

        OK(tc_set(machine, "rax", (uintptr_t)&secret));
        cr_expect_eq(RUN(TC_STOP_TRAP).value, (uintptr_t)&secret);
        tc_destroy(machine);
    }
    cr_expect_eq(secret, 42);
}

static void *count_down(void *engine)
{
    TcMachine *machine = machine_with("x86_64", *(TcEngine *)engine, "1: call 2f; 2: pop rdx; add eax, ecx; loop 1b");

    OK(tc_set(machine, "ecx", 50000));
    RUN(TC_STOP_END);
    EXPECT("eax", 50000ULL * 50001 / 2);
    tc_destroy(machine);
    return NULL;
}

Test(api_running, machines_run_on_many_threads_with_small_stacks)
{
    TcEngine engines[] = {TC_ENGINE_AUTO, TC_ENGINE_INTERP, TC_ENGINE_JIT, TC_ENGINE_LOCKSTEP};
    pthread_t threads[8];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 512 << 10);
    for (int i = 0; i < 8; i++)
        cr_assert_eq(pthread_create(&threads[i], &small, count_down, &engines[i % 4]), 0);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

static void *stop_soon(void *machine)
{
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    tc_stop(machine);
    return NULL;
}

Test(api_running, another_thread_stops_an_endless_loop, .timeout = 60)
{
    EACH_ENGINE (engine) {
        TcMachine *machine = machine_with("i386", engine, "1: inc eax; jmp 1b");
        pthread_t thread;

        pthread_create(&thread, NULL, stop_soon, machine);

        TcStop stop = tc_run(machine, TC_NO_LIMIT);
        pthread_join(thread, NULL);
        cr_expect_eq(stop.reason, TC_STOP_REQUEST);
        EXPECT("eax", (uint32_t)((stop.executed + 1) / 2));
        cr_expect_eq(tc_run(machine, 10).executed, 10);
        tc_destroy(machine);
    }
}

static void expect_hosts_floats(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    volatile double three = 3;
    volatile long double wide_three = 3;

    (void)machine, (void)address, (void)size, (void)context;
    cr_assert_eq(fetestexcept(FE_ALL_EXCEPT), FE_OVERFLOW);
    cr_assert(1 / three == 0x1.5555555555556p-2 && 6 / wide_three == 2);
    feclearexcept(FE_INEXACT);
}

/* The guest rounds down and divides by zero, while the host rounds up and has overflowed. */
Test(api_running, the_hosts_floats_and_signals_are_left_alone)
{
    static const char code[] = "fld1; 1: fldz; fdivr st0, st1; fstp st0; movaps xmm0, xmm1; divss xmm0, xmm2; loop 1b";
    struct sigaction before, after;

    sigaction(SIGSEGV, NULL, &before);
    for (int turn = 0; turn < 8; turn++) {
        TcMachine *machine = machine_with("x86_64", turn / 2, code);

        OK(tc_set(machine, "rcx", 300));
        OK(tc_set(machine, "mxcsr", 0x3f80));
        OK(tc_write_register(machine, tc_find_register(tc_arch("x86_64"), "xmm1"), (float[4]){1}));
        OK(tc_write_register(machine, tc_find_register(tc_arch("x86_64"), "xmm2"), (float[4]){3}));
        if (turn % 2)
            tc_hook_code(machine, 0, UINT64_MAX, expect_hosts_floats, NULL);
        fesetround(FE_UPWARD);
        feclearexcept(FE_ALL_EXCEPT);
        fesetexceptflag(&(fexcept_t){FE_OVERFLOW}, FE_OVERFLOW);
        RUN(TC_STOP_END);
        expect_hosts_floats(machine, 0, 0, NULL);

        float result[4];
        OK(tc_read_register(machine, tc_find_register(tc_arch("x86_64"), "xmm0"), result));
        cr_expect_eq(result[0], 0x1.555554p-2F);
        EXPECT("mxcsr", 0x3fa0);
        EXPECT("fsw", 0x3804);
        tc_destroy(machine);
    }
    sigaction(SIGSEGV, NULL, &after);
    cr_expect_eq(before.sa_sigaction, after.sa_sigaction);
}

Test(api_running, text_goes_in_and_out)
{
    TcMachine *machine = machine_with("sparc", TC_ENGINE_AUTO, "add %o0, 5, %o0");
    char text[TC_TEXT_SIZE];
    TcAssembly code;

    cr_expect_eq(tc_disassemble(machine, CODE, text), 4);
    cr_expect(strstr(text, "add") && strstr(text, "%o0, 5, %o0"), "%s", text);
    cr_expect_eq(tc_disassemble(machine, 0, text), 0);

    static const char source[] = "nop\nlast: nop\nadd %o0, 5000, %o0\nnope";

    cr_expect_not(tc_assemble(tc_arch("sparc"), source, strlen(source), CODE, &code));
    cr_assert(code.error_count == 2 && !code.bytes);
    cr_expect(code.errors->line == 3 && code.errors->column == 10 && strstr(code.errors->message, "4095"));
    tc_free_assembly(&code);
    cr_assert(tc_assemble(tc_arch("sparc"), source, strlen("nop\nlast: nop"), CODE, &code));
    cr_expect(code.label_count == 1 && strcmp(code.labels->name, "last") == 0 && code.labels->address == CODE + 4);
    tc_free_assembly(&code);
    cr_expect_not(tc_assemble(tc_arch("vax"), source, strlen(source), CODE, &code));
    tc_free_assembly(&code);
    tc_destroy(machine);
}
