/* Tests the emitter by running what it emits, and comparing the results with C's. */
#include <err.h>
#include <stdio.h>
#include <tercet/findings.h>
#include <tercet/tercet.h>

#include "emitter.h"

static const uint32_t edges[] = {0,      1,      0x7f,     0x80,       0xff,       0x3ff,     0x400,   4095,
                                 4096,   0x7fff, 0x8000,   0xb504,     0xb505,     0xffff,    0x10000, 0x12345678,
                                 -4097U, -4096U, -0xb505U, 0x7fffffff, 0x80000000, 0xffffffff};

enum { EDGES = sizeof edges / sizeof *edges, LIMIT = 1000 };

static TcMachine *machine;
static unsigned checks, failures;

static void must(TcStatus status)
{
    if (status != TC_OK)
        errx(2, "%s", tc_error(machine));
}

static void load(Code *code)
{
    emit_return(code);
    must(tc_load_snippet(machine, code->bytes, code->size));
}

static void complain(uint64_t address, const char *what)
{
    char text[TC_TEXT_SIZE];

    tc_disassemble(machine, address, text);
    printf("0x%llx  %s: %s\n", (unsigned long long)address, text, what);
    failures++;
}

/* Calls the code as a function of two arguments. */
static void call(uint32_t a, uint32_t b)
{
    must(tc_check(machine, true));
    must(tc_call(machine, TC_SNIPPET_ADDRESS, (uint64_t[]){a, b}, 2));

    TcStop stop = tc_run(machine, LIMIT);
    if (stop.reason != TC_STOP_RETURN)
        complain(stop.pc, tc_stop_message(machine));
    for (size_t i = 0; i < tc_finding_count(machine); i++)
        complain(tc_finding(machine, i).address, tc_finding(machine, i).text);
}

static void expect(const char *test, uint32_t input, const char *name, uint32_t wanted)
{
    uint64_t got;

    must(tc_get(machine, name, &got));
    if (got != wanted)
        printf("%s of 0x%x: %%%s is 0x%x, not 0x%x\n", test, input, name, (uint32_t)got, wanted);
    failures += got != wanted;
    checks++;
}

static void test_constant(uint32_t value)
{
    Code code = {0};

    emit_constant(&code, O0, value);
    load(&code);
    call(0, 0);
    expect("constant", value, "o0", value);
}

static void test_extension(uint32_t value, unsigned bits, bool is_signed, uint32_t wanted)
{
    Code code = {0};

    emit_extend(&code, O0, O1, bits, is_signed);
    load(&code);
    call(0, value);
    expect("extension", value, "o0", wanted);
}

static void test_multiply(uint32_t a, uint32_t b)
{
    Code code = {0};
    int32_t product;
    bool overflows = __builtin_mul_overflow((int32_t)a, (int32_t)b, &product);

    emit_multiply(&code, O0, O1, O0, O1);
    load(&code);
    call(a, b);
    expect("product", a, "o0", (uint32_t)product);
    expect("product", a, "o1", overflows);
}

static void test_leading_zeros(uint32_t value)
{
    Code code = {0};

    emit_leading_zeros(&code, O0, O0);
    load(&code);
    call(value, 0);
    expect("leading zeros", value, "o0", value ? (uint32_t)__builtin_clz(value) : 32);
}

/* The code has run before it is patched. */
static void test_patching(uint32_t value)
{
    Code code = {0};
    size_t place = emit_patchable_constant(&code, O0, 42);

    load(&code);
    call(0, 0);
    patch_constant(&code, place, value);
    must(tc_write(machine, TC_SNIPPET_ADDRESS + place, code.bytes + place, 8));
    call(0, 0);
    expect("patch", value, "o0", value);
}

int main(void)
{
    machine = tc_create(tc_arch("sparc"), NULL);
    if (!machine)
        err(2, "tc_create");
    for (const uint32_t *edge = edges; edge < &edges[EDGES]; edge++) {
        test_constant(*edge);
        test_extension(*edge, 8, false, (uint8_t)*edge);
        test_extension(*edge, 8, true, (uint32_t)(int8_t)*edge);
        test_extension(*edge, 16, false, (uint16_t)*edge);
        test_extension(*edge, 16, true, (uint32_t)(int16_t)*edge);
        for (size_t other = 0; other < EDGES; other++)
            test_multiply(*edge, edges[other]);
        test_leading_zeros(*edge);
        test_patching(*edge);
    }
    tc_destroy(machine);
    printf("%u checks, %u failures\n", checks, failures);
    return failures != 0;
}
