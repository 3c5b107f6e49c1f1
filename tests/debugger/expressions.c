/* Expressions and frames in snippets, which have registers and labels but no debug information. */
#include "debugger/expression/expression.h"
#include "tests/debugger/subjects.h"

typedef struct {
    Debugger *debugger;
    Evaluator *evaluator;
    Subject subject;
} Bench;

static bool read_memory(void *debugger, uint64_t address, void *bytes, size_t size)
{
    return debugger_read(debugger, address, bytes, size);
}

static bool write_memory(void *debugger, uint64_t address, const void *bytes, size_t size)
{
    return debugger_write(debugger, address, bytes, size);
}

static bool write_register(void *debugger, unsigned index, const void *value)
{
    return debugger_write_register(debugger, index, value);
}

static Bench bench_after(const char *arch, const char *text, uint64_t count)
{
    Debugger *debugger = debug_snippet(arch, "interp", text, false, &(DebuggerOptions){0});

    debugger_goto(debugger, count);

    const Cpu *cpu = debugger_cpu(debugger);
    Symbols *symbols = symbols_create(cpu->guest);

    symbols_refresh(symbols, cpu->memory);
    symbols_add_label(symbols, "start", CODE, 0);
    return (Bench){
        debugger, evaluator_create(symbols), {symbols, cpu, 0, debugger, read_memory, write_memory, write_register}};
}

static void close_bench(Bench *bench)
{
    evaluator_destroy(bench->evaluator);
    symbols_destroy(bench->subject.symbols);
    debugger_destroy(bench->debugger);
}

/* Its value, or else the error. */
static void expect_in(Bench *bench, const StackFrame *frame, const char *text, const char *wanted)
{
    char got[1024] = "";
    FILE *out = fmemopen(got, sizeof got, "w");
    const Datum *datum = evaluate(bench->evaluator, text, &bench->subject, frame);

    if (!datum || !datum_print(bench->evaluator, datum, 0, out))
        fputs(evaluator_error(bench->evaluator), out);
    fclose(out);
    cr_expect_str_eq(got, wanted, "%.60s gives %s", text, got);
}

static void expect_all(Bench bench, const char *const (*rows)[2])
{
    for (; (*rows)[0]; rows++)
        expect_in(&bench, NULL, (*rows)[0], (*rows)[1]);
    close_bench(&bench);
}

Test(expressions, read_and_write_sparc_registers_and_memory)
{
    expect_all(bench_after("sparc", "mov -5, %o0; cmp %o0, -5; nop", 2),
               (const char *const[][2]){{"$o0", "-5"},
                                        {"%O0 % %o0 + 7 %3", "1"},
                                        {"$icc.z", "1"},
                                        {"$pc", "(void (*)()) 0x10008 <start+8>"},
                                        {"$pc == start + 8", "1"},
                                        {"$sp == $o6", "1"},
                                        {"$d2 = 1.5", "1.5"},
                                        {"$f2.u32", "1073217536"},
                                        {"$icc.n = 1, $icc", "12"},
                                        {"*(int *)0x20000 = 0x41424300", "1094861568"},
                                        {"(char *)0x20000", "0x20000 \"ABC\""},
                                        {"*(short *)0x20000@2", "{16706, 17152}"},
                                        {"sizeof(long)", "4"},
                                        {NULL}});
}

Test(expressions, read_and_write_x86_lanes_and_parts)
{
    expect_all(bench_after("x86_64", "mov rax, -1; fldpi; nop", 2),
               (const char *const[][2]){{"$ah = 0, $eax", "-65281"},
                                        {"$st0", "3.14159265358979323851"},
                                        {"$xmm1.v4_float[2] = 2", "2"},
                                        {"$xmm1.f32", "{0, 0, 2, 0}"},
                                        {"$ymm1.u64", "{0, 1073741824, 0, 0}"},
                                        {"$xmm2 = $xmm1, $xmm2.v2_double[1] > 0", "1"},
                                        {"$xmm1.f32[4]", "there is no element 4 among 4"},
                                        {"&$rax", "the value is in $rax, and has no address"},
                                        {NULL}});
}

Test(expressions, see_the_chosen_lane)
{
    Bench bench = bench_after("evergreen", "MOV T1.X, 1.0", 0);

    bench.subject.lane = 3;
    expect_in(&bench, NULL, "$t1.x.f32 = 0.5, $t1.x", "1056964608");
    bench.subject.lane = 2;
    expect_in(&bench, NULL, "$t1.x", "0");
    close_bench(&bench);
}

Test(expressions, refuse_bad_input_with_its_cause)
{
    expect_all(
        bench_after("sparc64", "nop", 0),
        (const char *const[][2]){
            {"", "an expression is missing"},
            {"1 +", "the expression ends too soon"},
            {"(1", "a ')' is missing"},
            {"1 \033[2J", "syntax error near '\\x1b[2J'"},
            {"\"open", "a closing \" is missing"},
            {"1 / 0", "division by zero"},
            {"(-9223372036854775807 - 1) / -1", "-9223372036854775808"},
            {"09", "'09' is not a number"},
            {"99999999999999999999", "'99999999999999999999' is too large"},
            {"*8", "cannot access memory at address 0x8"},
            {"strat", "no symbol 'strat' here; did you mean 'start'?"},
            {"o0", "no symbol 'o0' here; the register is $o0"},
            {"$o9 + 1", "$o9 is no register, and has not been set"},
            {"$5", "the history has only 0 values"},
            {"1 = 2", "the left side cannot be assigned to"},
            {"start()", "an expression cannot call a function"},
            {"*0x20000@-1", "the count after '@' must be positive"},
            {"*0x20000@1000000", "the value takes 4000000 bytes, and the limit is 1048576; ask for a part of it"},
            {NULL}});
}

Test(expressions, refuse_what_is_too_deep_or_long)
{
    static char text[100000];
    Bench bench = bench_after("i386", "nop", 0);

    expect_in(&bench, NULL, memset(text, '(', sizeof text - 1), "the expression is nested too deeply");
    expect_in(&bench, NULL, memset(text, 'a', sizeof text - 1), "a name or a string is longer than 1023 characters");
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = i % 2 ? '+' : '1';
    expect_in(&bench, NULL, text, "the expression has more than 2000 parts");
    close_bench(&bench);
}

Test(expressions, survive_any_order_of_words)
{
    static const char *const words[] = {
        "$rax",     "$xmm0",   "$st1",   "$pc",  "$v",        "$",      "start",    "0",      "-1",
        "0x20000",  "2.5",     "\"ab\"", "(",    ")",         "(",      ")",        "[",      "]",
        "*",        "&",       "+",      "/",    "<<",        "@",      "=",        "%=",     "++",
        "?",        ":",       ",",      ".f64", ".v8_int16", "sizeof", "(char *)", "(void)", "(long double)",
        "(int[3])", "{short}", "!",      "~"};
    Bench bench = bench_after("x86_64", "nop", 0);
    FILE *out = fopen("/dev/null", "w");
    unsigned seed = 1, values = 0;

    for (int round = 0; round < 100000; round++) {
        char text[256], *end = text;

        for (int count = 1 + rand_r(&seed) % 6; count--;)
            end += sprintf(end, "%s ", words[rand_r(&seed) % (sizeof words / sizeof *words)]);

        const Datum *datum = evaluate(bench.evaluator, text, &bench.subject, NULL);

        values += datum && datum_remember(bench.evaluator, datum) &&
                  datum_print(bench.evaluator, datum, "\0xcf"[round % 4], out);
    }
    cr_expect_gt(values, 1000);
    fclose(out);
    close_bench(&bench);
}

/* Ten windows are more than the ring holds, so the oldest are read from the stack. */
Test(frames, give_each_caller_its_own_window)
{
    const char *text = "call f; mov 0, %o0; nop; f: save %sp, -192, %sp; mov %i0, %l3; call f; add %i0, 1, %o0";

    for (int wide = 0; wide < 2; wide++) {
        Bench bench = bench_after(wide ? "sparc64" : "sparc", text, 2 + 4 * 10);
        StackFrame frame;
        char wanted[8];

        stack_innermost(&bench.subject, &frame);
        for (int depth = 9; depth >= 0; depth--) {
            cr_assert(stack_caller(&bench.subject, &frame, &frame));
            cr_expect_eq(frame.pc, CODE + 28);
            sprintf(wanted, "%d", depth);
            expect_in(&bench, &frame, "$l3", wanted);
        }
        cr_assert(stack_caller(&bench.subject, &frame, &frame));
        cr_expect_eq(frame.pc, CODE + 8);
        cr_expect_not(stack_caller(&bench.subject, &frame, &frame));
        close_bench(&bench);
    }
}

Test(frames, find_saved_registers_in_raw_x86_code)
{
    Bench bench = bench_after("x86_64",
                              "mov ebx, 7; call f; hlt; f: push rbx; sub rsp, 40; mov ebx, 1; l: dec rax; jnz l;"
                              "add rsp, 40; pop rbx; ret",
                              6);
    StackFrame frame;

    stack_innermost(&bench.subject, &frame);
    cr_assert(stack_caller(&bench.subject, &frame, &frame));
    cr_expect_eq(frame.pc, CODE + 10);
    expect_in(&bench, &frame, "$rbx", "7");
    expect_in(&bench, &frame, "$ebx = 8", "8");
    expect_in(&bench, NULL, "*(long *)($sp + 40) * 10 + $rbx", "81");
    close_bench(&bench);
}
