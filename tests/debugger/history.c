/* Any earlier count has the registers and memory that the first pass saw there. */
#include <stdlib.h>
#include <string.h>

#include "tests/debugger/launches.h"
#include "tests/debugger/subjects.h"
#include "tests/differential/random.h"

enum { MARKS = 40, JUMPS = 100 };

static uint64_t mix(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;

        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash << 5 ^ hash >> 59 ^ word) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

/* Of a large mapping, such as the stack, only the end is used. */
static uint64_t digest(Debugger *d)
{
    uint8_t bytes[1 << 15];
    uint64_t hash = 0;
    TargetThread thread;
    Mapping mapping = {0};

    for (size_t i = 0; debugger_thread_at(d, i, &thread); i++) {
        hash = mix(hash, &thread.id, sizeof thread.id);
        for (int number = 0; number < (int)thread.cpu->guest->register_count; number++) {
            const GuestRegister *r = guest_register(thread.cpu->guest, number);

            cpu_read_register(thread.cpu, number, bytes);
            if (strncmp(r->name, "stream", 6) != 0)
                hash = mix(hash, bytes, guest_register_size(r));
        }
    }
    while (memory_find(debugger_cpu(d)->memory, mapping.end, &mapping)) {
        size_t size = mapping.end - mapping.start < sizeof bytes ? mapping.end - mapping.start : sizeof bytes;

        cr_assert(debugger_read(d, mapping.end - size, bytes, size));
        hash = mix(hash, bytes, size);
    }
    return hash;
}

/* `first` is a plain interpreted pass, and so shares no checkpoint with `d`. Some marks are neighbours. */
static void check_jumps(Debugger *first, Debugger *d, const char *name)
{
    uint64_t counts[MARKS], digests[MARKS];
    const DebuggerStop *stop = debugger_continue(d, FORWARD);
    const uint64_t end = stop->count;
    Random random = {1};

    cr_assert_eq(stop->reason, STOPPED_END, "%s: %s", name, stop->event.text);
    for (size_t i = 0; i < MARKS; i++) {
        counts[i] = i % 4 == 3 ? counts[i - 1] + 1 : end / MARKS * i + below(&random, end / MARKS);
        EXPECT_STOP(debugger_goto(first, counts[i]), STOPPED_DONE, counts[i]);
        digests[i] = digest(first);
    }
    for (size_t i = 0; i < JUMPS; i++) {
        size_t mark = below(&random, MARKS);

        EXPECT_STOP(debugger_goto(d, counts[mark]), STOPPED_DONE, counts[mark]);
        cr_assert_eq(digest(d), digests[mark], "%s at %" PRIu64, name, counts[mark]);
    }
    EXPECT_STOP(debugger_continue(first, FORWARD), STOPPED_END, end);
    EXPECT_STOP(debugger_continue(d, FORWARD), STOPPED_END, end);
    cr_assert_eq(digest(d), digest(first), "%s at its end", name);
    debugger_destroy(first);
    debugger_destroy(d);
}

static void check_snippet(const char *arch, const char *text)
{
    check_jumps(debug_snippet(arch, "interp", text, false, NULL), debug_snippet(arch, "auto", text, false, NULL), arch);
}

/* It recurses through the windows, sums floats, and now and then rewrites one of its own instructions. */
Test(history, sparc_snippets)
{
    static const char text[] =
        "sethi %hi(0x20000), %g1; mov 0, %g2; st %g0, [%g1]; ld [%g1], %f2;"
        "top: call deep; and %g2, 15, %o0; and %g2, 1020, %g3; st %o0, [%g1 + %g3];"
        "ld [%g1 + %g3], %f0; fitos %f0, %f1; fadds %f1, %f2, %f2;"
        "andcc %g2, 255, %g0; bne same; nop; set patched, %g3; ld [%g3], %g4; inc %g4; st %g4, [%g3]; flush %g3;"
        "same: cmp %g2, 3000; bne,a top; inc %g2; ba,a out;"
        "deep: save %sp, -192, %sp; subcc %i0, 1, %o0; bneg patched; mov %g2, %l3; call deep; nop;"
        "patched: add %o0, 1, %i0; ret; restore %i0, %l3, %o0; out: nop";

    check_snippet("sparc", text);
    check_snippet("sparc32plus", text);
    check_snippet("sparc64", text);
}

Test(history, x86_snippets)
{
    static const char text[] =
        "xor ebx, ebx; fld1; pxor xmm1, xmm1; cld;"
        "top: mov edi, 0x20000; mov ecx, ebx; and ecx, 31; mov eax, ebx; rep stosd; call leaf;"
        "test bl, bl; jnz same; mov edx, offset leaf; inc byte ptr [edx + 1];"
        "same: inc ebx; cmp ebx, 4000; jne top; jmp out;"
        "leaf: mov eax, 1; cvtsi2ss xmm0, eax; sqrtss xmm0, xmm0; addps xmm1, xmm0; fldpi; faddp; fsqrt; ret; out: nop";

    check_snippet("i386", text);
    check_snippet("x86_64", text);
}

Test(history, r600_snippets)
{
    static const char text[] = "LOOP_START done; top: ADD_INT T1.X, T1.X, 1; MULADD T2.Y, T2.Y, 0.5, 3.0;"
                               "XOR_INT T3.X, T3.X, T1.X; LOOP_END top; done:";
    static const char *const arches[] = {"r600", "r700", "evergreen", "cayman"};

    for (size_t i = 0; i < sizeof arches / sizeof *arches; i++)
        check_snippet(arches[i], text);
}

Test(history, kernels)
{
    for (R600Generation generation = R600_GEN_EVERGREEN; generation <= R600_GEN_CAYMAN; generation++) {
        Launched first, second;

        check_jumps(debug_kernel(&first, generation, ENGINE_INTERP, reverser),
                    debug_kernel(&second, generation, ENGINE_AUTO, reverser), "kernel");
        cr_assert(first.ends == 1 && second.ends == 1);
    }
}

Test(history, shaders)
{
    for (R600Generation generation = 0; generation < R600_GEN_COUNT; generation++) {
        Launched first, second;

        check_jumps(debug_shader(&first, generation, ENGINE_INTERP), debug_shader(&second, generation, ENGINE_JIT),
                    "shader");
        cr_assert_float_eq(second.pixels[PICTURE_WIDTH * PICTURE_HEIGHT - 1].f[0], 2 - 1.0 / PICTURE_WIDTH, 1e-6);
    }
}

static void count_notice(void *notices, const char *text)
{
    *(int *)notices += strstr(text, "forgotten") != NULL;
}

Test(history, the_users_changes_are_part_of_it)
{
    int notices = 0;
    Debugger *d =
        debug_snippet("i386", "auto", "xor eax, eax; mov ecx, 50000; top: add eax, [0x20000]; dec ecx; jnz top", false,
                      &(DebuggerOptions){.on_notice = count_notice, .context = &notices});
    const uint32_t one = 1, million = 1000000;

    debugger_continue(d, FORWARD);
    debugger_goto(d, 2 + 3 * 10000);
    cr_assert_not(debugger_write(d, DATA + 4094, &one, sizeof one));
    cr_assert_eq(debugger_history(d).frontier, 2 + 3 * 50000);
    cr_assert(debugger_write(d, DATA, &one, sizeof one));
    cr_assert(debugger_history(d).frontier == count_of(d) && notices == 1);
    debugger_goto(d, 2 + 3 * 20000);
    cr_assert(debugger_write_register(d, 0, &million));
    for (int pass = 0; pass < 2; pass++) {
        debugger_continue(d, FORWARD);
        cr_assert_eq(value_of(d, "eax"), million + 30000);
        debugger_goto(d, 2 + 3 * 15000);
        cr_assert_eq(value_of(d, "eax"), 5000);
        debugger_goto(d, 0);
    }
    debugger_destroy(d);
}

/* Each turn rewrites half a megabyte of the stack. */
Test(history, stays_within_its_limit, .timeout = 60)
{
    enum { LIMIT = 1 << 20 };
    int notices = 0;
    Debugger *d =
        debug_snippet("x86_64", "auto",
                      "xor eax, eax; cld; top: lea rdi, [rsp - 0x80000]; mov ecx, 0x10000; rep stosq; inc rax; jmp top",
                      false, &(DebuggerOptions){LIMIT, count_notice, .context = &notices});

    while (!notices) {
        debugger_goto(d, count_of(d) + 1000000);
        cr_assert_leq(debugger_history(d).bytes, LIMIT);
    }

    const uint64_t oldest = debugger_history(d).oldest;
    cr_assert_gt(oldest, 0);
    EXPECT_STOP(debugger_goto(d, 0), STOPPED_HISTORY, oldest);
    EXPECT_STOP(debugger_step(d, BACKWARD), STOPPED_HISTORY, oldest);
    debugger_destroy(d);
}
