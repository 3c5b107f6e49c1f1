/* The same jobs through libtercet and through Unicorn. Each returns a sum of its results, and the two must agree. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tercet/tercet.h>
#include <time.h>
#include <unicorn/unicorn.h>

enum { CODE = TC_SNIPPET_ADDRESS, DATA = 0x200000, DATA_SIZE = 1 << 20, ROUNDS = 5 };

/* Each piece of code takes a number in one register, and leaves its result in another. */
typedef struct {
    const char *name, *input, *output;
    uc_arch arch;
    uc_mode mode;
    int uc_input, uc_output;
    /* Three instructions, and then loops: one in which each instruction waits for the last, one with branches, and one
     * that walks through memory. */
    const char *short_code, *chain, *loop, *memory_loop;
    size_t constant; /* where the short code has two bytes that may be anything */
} Target;

static const Target targets[] = {
    {"x86_64", "rcx", "rax", UC_ARCH_X86, UC_MODE_64, UC_X86_REG_RCX, UC_X86_REG_RAX,
     "mov eax, 0x11223344; add eax, ecx; xor eax, 0x55",
     "1: add eax, ecx; xor edx, eax; rol edx, 5; lea eax, [rax + rdx + 7]; dec ecx; jnz 1b",
     "1: test cl, 1; jz 2f; add eax, ecx; jmp 3f; 2: xor eax, ecx; 3: cmp eax, edx; cmova edx, eax; dec ecx; jnz 1b",
     "1: lea edx, [rcx * 4]; and edx, 0xffffc; add eax, [rdx + 0x200000]; add eax, ecx; mov [rdx + 0x200000], eax;"
     "dec ecx; jnz 1b",
     1},
    {"sparc", "o1", "o0", UC_ARCH_SPARC, UC_MODE_SPARC32 | UC_MODE_BIG_ENDIAN, UC_SPARC_REG_O1, UC_SPARC_REG_O0,
     "sethi 0, %o0; add %o0, %o1, %o0; xor %o0, 0x55, %o0",
     "1: add %o0, %o1, %o0; xor %o2, %o0, %o2; srl %o2, 5, %o3; subcc %o1, 1, %o1; bne 1b; add %o0, %o3, %o0",
     "1: btst 1, %o1; be 2f; nop; ba 3f; add %o0, %o1, %o0; 2: xor %o0, %o1, %o0; 3: cmp %o0, %o2; bgu,a 4f;"
     "mov %o0, %o2; 4: subcc %o1, 1, %o1; bne 1b; nop",
     "set 0x200000, %o4; set 0xffffc, %o5; 1: sll %o1, 2, %o2; and %o2, %o5, %o2; ld [%o4 + %o2], %o3;"
     "add %o0, %o3, %o0; add %o0, %o1, %o0; subcc %o1, 1, %o1; bne 1b; st %o0, [%o4 + %o2]",
     2},
};

typedef struct {
    const Target *target;
    TcAssembly code;
    uint32_t count;
    bool is_hooked;
} Job;

static void change_code(Job *job, uint32_t turn)
{
    memcpy(job->code.bytes + job->target->constant, &(uint16_t){(uint16_t)turn}, 2);
}

/* ---- Tercet ---- */

typedef struct {
    TcMachine *machine;
    int input, output;
} Ours;

static Ours our_open(const Target *target)
{
    const TcArch *arch = tc_arch(target->name);

    return (Ours){tc_create(arch, NULL), tc_find_register(arch, target->input), tc_find_register(arch, target->output)};
}

static uint64_t our_run(const Ours *ours, const Job *job, uint64_t input)
{
    uint64_t output = 0;

    tc_load_snippet(ours->machine, job->code.bytes, job->code.size);
    tc_write_register(ours->machine, ours->input, &input);
    if (tc_run(ours->machine, TC_NO_LIMIT).reason != TC_STOP_END)
        errx(1, "Tercet: %s", tc_stop_message(ours->machine));
    tc_read_register(ours->machine, ours->output, &output);
    return output;
}

static uint64_t our_lives(Job *job)
{
    uint64_t sum = 0;

    for (uint32_t turn = 0; turn < job->count; turn++) {
        Ours ours = our_open(job->target);

        sum += our_run(&ours, job, turn);
        tc_destroy(ours.machine);
    }
    return sum;
}

static uint64_t our_snippets(Job *job)
{
    Ours ours = our_open(job->target);
    uint64_t sum = 0;

    for (uint32_t turn = 0; turn < job->count; turn++) {
        change_code(job, turn);
        sum += our_run(&ours, job, turn);
    }
    tc_destroy(ours.machine);
    return sum;
}

static void our_hook(TcMachine *machine, uint64_t address, unsigned size, void *sum)
{
    (void)machine;
    *(uint64_t *)sum += address + size;
}

static uint64_t our_loop(Job *job)
{
    Ours ours = our_open(job->target);
    uint64_t heard = 0;

    tc_map(ours.machine, DATA, DATA_SIZE, TC_READ | TC_WRITE);
    if (job->is_hooked)
        tc_hook_code(ours.machine, 0, UINT64_MAX, our_hook, &heard);

    uint64_t result = our_run(&ours, job, job->count);
    tc_destroy(ours.machine);
    return result + heard;
}

/* ---- Unicorn ---- */

static void check(uc_err error)
{
    if (error)
        errx(1, "Unicorn: %s", uc_strerror(error));
}

static uc_engine *their_open(const Target *target)
{
    uc_engine *uc;

    check(uc_open(target->arch, target->mode, &uc));
    check(uc_mem_map(uc, CODE, TC_PAGE_SIZE, UC_PROT_ALL));
    return uc;
}

static uint64_t their_run(uc_engine *uc, const Job *job, uint64_t input)
{
    uint64_t output = 0;

    check(uc_mem_write(uc, CODE, job->code.bytes, job->code.size));
    check(uc_reg_write(uc, job->target->uc_input, &input));
    check(uc_emu_start(uc, CODE, CODE + job->code.size, 0, 0));
    check(uc_reg_read(uc, job->target->uc_output, &output));
    return output;
}

static uint64_t their_lives(Job *job)
{
    uint64_t sum = 0;

    for (uint32_t turn = 0; turn < job->count; turn++) {
        uc_engine *uc = their_open(job->target);

        sum += their_run(uc, job, turn);
        uc_close(uc);
    }
    return sum;
}

static uint64_t their_snippets(Job *job)
{
    uc_engine *uc = their_open(job->target);
    uint64_t sum = 0;

    for (uint32_t turn = 0; turn < job->count; turn++) {
        change_code(job, turn);
        sum += their_run(uc, job, turn);
    }
    uc_close(uc);
    return sum;
}

static void their_hook(uc_engine *uc, uint64_t address, uint32_t size, void *sum)
{
    (void)uc;
    *(uint64_t *)sum += address + size;
}

static uint64_t their_loop(Job *job)
{
    uc_engine *uc = their_open(job->target);
    uint64_t heard = 0;
    uc_hook hook;

    check(uc_mem_map(uc, DATA, DATA_SIZE, UC_PROT_READ | UC_PROT_WRITE));
    if (job->is_hooked)
        check(uc_hook_add(uc, &hook, UC_HOOK_CODE, their_hook, &heard, 1, 0));

    uint64_t result = their_run(uc, job, job->count);
    uc_close(uc);
    return result + heard;
}

/* ---- The comparison ---- */

typedef struct {
    const char *name;
    uint64_t (*sides[2])(Job *job);
    const char *code;
    uint32_t count;
    bool is_hooked;
} Comparison;

static double cpu_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static bool compare(const Target *target, const Comparison *comparison, const char *filter)
{
    Job job = {target, .count = comparison->count, .is_hooked = comparison->is_hooked};
    double best[2] = {1e99, 1e99};
    uint64_t results[2];
    char title[64];

    snprintf(title, sizeof title, "%s, %s", target->name, comparison->name);
    if (!strstr(title, filter))
        return true;
    if (!tc_assemble(tc_arch(target->name), comparison->code, strlen(comparison->code), CODE, &job.code))
        errx(1, "%s: %s", title, job.code.errors->message);
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        double start = cpu_nanoseconds();

        results[turn % 2] = comparison->sides[turn % 2](&job);

        double each = (cpu_nanoseconds() - start) / job.count;
        best[turn % 2] = each < best[turn % 2] ? each : best[turn % 2];
    }
    tc_free_assembly(&job.code);
    printf("%-40s%12.2f%12.2f%8.1fx%s\n", title, best[0], best[1], best[1] / best[0],
           results[0] == results[1] ? "" : "  WRONG: the results differ");
    return results[0] == results[1];
}

int main(int argc, char **argv)
{
    bool agree = true;

    printf("%-40s%12s%12s%9s\n", "nanoseconds a turn", "Tercet", "Unicorn", "ratio");
    for (const Target *target = targets; target < &targets[sizeof targets / sizeof *targets]; target++) {
        const Comparison comparisons[] = {
            {"create, run, destroy", {our_lives, their_lives}, target->short_code, 500, false},
            {"fresh snippet", {our_snippets, their_snippets}, target->short_code, 20000, false},
            {"branches, with a code hook", {our_loop, their_loop}, target->loop, 2000000, true},
            {"one chain, with a code hook", {our_loop, their_loop}, target->chain, 3000000, true},
            {"branches", {our_loop, their_loop}, target->loop, 20000000, false},
            {"one chain", {our_loop, their_loop}, target->chain, 50000000, false},
            {"loads and stores", {our_loop, their_loop}, target->memory_loop, 3000000, false},
        };

        for (size_t i = 0; i < sizeof comparisons / sizeof *comparisons; i++)
            agree &= compare(target, &comparisons[i], argc > 1 ? argv[1] : "");
    }
    return !agree;
}
