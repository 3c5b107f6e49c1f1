/* Each finding is raised, and missed narrowly, through the library on each architecture that it applies to. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <tercet/findings.h>

#define SPARC "sparc sparc32plus sparc64"
#define SPARC32 "sparc sparc32plus"
#define V9 "sparc32plus sparc64"
#define X86 "i386 x86_64"

enum { LIMIT = 300000, DATA = 0x20000 };

typedef struct {
    const char *archs;
    const char *found; /* each finding as NAME@OFFSET, with the offset in hex; or "" */
    const char *code;
    /* "call", "REGISTER=NUMBER" to set one, ">REGISTER" for a result, and "memory" for a result at DATA */
    const char *setup;
} Case;

static void apply(TcMachine *machine, char *word)
{
    const TcArch *arch = tc_machine_arch(machine);
    char *equals = strchr(word, '=');
    uint64_t value[TC_REGISTER_SIZE / 8] = {0};

    if (!strcmp(word, "call")) {
        cr_assert_eq(tc_call(machine, TC_SNIPPET_ADDRESS, NULL, 0), TC_OK);
    } else if (!strcmp(word, "private")) {
        tc_allow_private_calls(machine);
    } else if (!strcmp(word, "memory")) {
        cr_assert_eq(tc_declare_memory_result(machine, DATA, 8), TC_OK);
    } else if (*word == '>') { /* ">>" is for its low 64 bits */
        value[0] = UINT64_MAX;
        cr_assert_eq(
            tc_declare_result(machine, tc_find_register(arch, word + strspn(word, ">")), word[1] == '>' ? value : NULL),
            TC_OK, "%s", word);
    } else {
        *equals = '\0';
        value[0] = strtoull(equals + 1, NULL, 0);
        cr_assert_eq(tc_write_register(machine, tc_find_register(arch, word), value), TC_OK, "%s", word);
    }
}

static TcMachine *prepare(const char *arch, TcEngine engine, const char *code)
{
    TcMachine *machine = tc_create(tc_arch(arch), &(TcOptions){.engine = engine});
    TcAssembly assembly;

    cr_assert(tc_assemble(tc_arch(arch), code, strlen(code), TC_SNIPPET_ADDRESS, &assembly), "%s: %s", code,
              assembly.errors->message);
    cr_assert_eq(tc_load_snippet(machine, assembly.bytes, assembly.size), TC_OK);
    cr_assert_eq(tc_map(machine, DATA, TC_PAGE_SIZE, TC_READ | TC_WRITE), TC_OK);
    cr_assert_eq(tc_check(machine, true), TC_OK);
    tc_free_assembly(&assembly);
    return machine;
}

/* While any register is unset, every engine interprets. */
static void set_all(TcMachine *machine)
{
    TcSnapshot *snapshot = tc_snapshot(machine);

    cr_assert_eq(tc_restore(machine, snapshot), TC_OK);
    tc_free_snapshot(snapshot);
}

static void run_case(const Case *test, const char *arch, TcEngine engine)
{
    TcMachine *machine = prepare(arch, engine, test->code);
    char *words = strdup(test->setup ? test->setup : ""), found[TC_TEXT_SIZE] = "", *rest = words;

    if (engine != TC_ENGINE_AUTO)
        set_all(machine);
    for (char *word; (word = strsep(&rest, " ")) && *word;)
        apply(machine, word);

    TcStop stop = tc_run(machine, LIMIT);
    for (size_t i = 0; i < tc_finding_count(machine); i++)
        snprintf(strchr(found, '\0'), 40, "%s%s@%x", i ? " " : "", tc_finding(machine, i).name,
                 (unsigned)(tc_finding(machine, i).address - TC_SNIPPET_ADDRESS));
    cr_expect_str_eq(found, test->found, "%s, engine %d: '%s' gave '%s' and not '%s': %s", arch, engine, test->code,
                     found, test->found, *found ? tc_finding(machine, 0).text : "");
    cr_expect(*found || stop.reason <= TC_STOP_RETURN, "%s: '%s': %s", arch, test->code, tc_stop_message(machine));
    tc_destroy(machine);
    free(words);
}

static void run_cases(const Case *cases, TcEngine last_engine)
{
    for (const Case *test = cases; test->archs; test++) {
        char *archs = strdup(test->archs), *rest = archs;

        for (char *arch; (arch = strsep(&rest, " "));)
            for (TcEngine engine = TC_ENGINE_AUTO; engine <= last_engine; engine++)
                run_case(test, arch, engine);
        free(archs);
    }
}

#define CASES(name, last_engine, ...)                                         \
    Test(findings, name)                                                      \
    {                                                                         \
        run_cases((const Case[]){__VA_ARGS__, {0}}, TC_ENGINE_##last_engine); \
    }

/* clang-format off */
CASES(reserved_bits, LOCKSTEP,
    {SPARC, "reserved-bits@0", ".word 0x90020029", "o0=1 o1=1"}, /* add, with a bit of the ASI field */
    {SPARC, "", ".word 0x90020009", "o0=1 o1=1"},
    {SPARC, "reserved-bits@0", ".word 0x912a2021", "o0=1"}, /* sll by 33 */
    {V9, "", "sllx %o0, 33, %o0", "o0=1"},
    {SPARC, "reserved-bits@0", ".word 0x83a04020", "f0=0"}, /* fmovs, with rs1 */
    {SPARC, "", "ba,a 1f; .word 0x90020029; 1:", ""},
    {X86, "reserved-bits@0", "roundps xmm0, xmm0, 0x11", "xmm0=0"},
    {X86, "", "roundps xmm0, xmm0, 0x0f", "xmm0=0"},
    {X86, "reserved-bits@0", "cmpps xmm0, xmm0, 8", "xmm0=0"},
    {X86, "reserved-bits@0", "vpcmpud k1, zmm0, zmm0, 9", "zmm0=0"},
    {X86, "reserved-bits@0", "vgetmantps zmm0, zmm0, 0x10", "zmm0=0"},
    {X86, "", "vcmpps xmm0, xmm0, xmm0, 31", "xmm0=0"})

CASES(unset_results, AUTO,
    {SPARC, "unset-input@0", "add %o0, %o1, %o0", "o0=1 >o0"},
    {SPARC, "unset-input@0", "add %o0, %o1, %o0", "o0=1"},
    {SPARC, "", "add %o0, %o1, %o0", "o0=1 o1=2 >o0"},
    {SPARC, "", "add %o0, 1, %o0; add %o2, %o3, %o2", "o0=1 >o0"},
    {SPARC, "", "mov %o1, %o2", ""},
    {SPARC, "unset-input@0", "mov %o1, %o2", ">o2"},
    {SPARC, "", "nop", ">o2"},
    {SPARC, "unset-input@0", "udiv %o0, 3, %o0", "o0=9 >o0"},
    {SPARC, "", "wr %g0, %y; udiv %o0, 3, %o0", "o0=9 >o0"},
    {SPARC, "unset-input@0", "addx %o0, 1, %o0", "o0=9 >o0"},
    {SPARC, "", "addcc %o0, 1, %o0; addx %o0, 1, %o0", "o0=9 >o0"},
    {SPARC, "unset-input@0", "faddd %f0, %f2, %f0", "d0=0 f2=0 >d0"},
    {SPARC, "", "faddd %f0, %f2, %f0", "d0=0 d2=0 >d0"},
    {SPARC, "unset-input@4", "save %sp, -192, %sp; add %l0, 1, %i0; ret; restore", "call l0=1"},
    {SPARC, "unset-input@4", "save %sp, -192, %sp; add %i0, %i1, %i0; ret; restore", "call o0=1"},
    {SPARC, "", "save %sp, -192, %sp; add %i0, %i1, %i0; ret; restore", "call o0=1 o1=1"},
    {SPARC, "unset-input@0", "st %o1, [%o0 + 4]", "o0=0x20000 memory"},
    {SPARC, "", "st %o1, [%o0 + 8]", "o0=0x20000 memory"},
    {SPARC, "", "sll %o1, 8, %o1; st %o1, [%o0]; ldub [%o0 + 3], %o2", "o0=0x20000 >o2"},
    {SPARC, "unset-input@0", "sll %o1, 8, %o1; st %o1, [%o0]; ldub [%o0 + 2], %o2", "o0=0x20000 >o2"},
    {X86, "unset-input@0", "add eax, ebx", "eax=1"},
    {X86, "unset-input@0", "cmp eax, ebx", "eax=1"},
    {X86, "unset-input@2", "cmp ecx, edx; sete al", "ecx=1 edx=1 >eax"},
    {X86, "", "cmp ecx, edx; sete al", "ecx=1 edx=1 >al"},
    {X86, "", "cmp ecx, edx; sete al; movzx eax, al", "ecx=1 edx=1 >eax"},
    {X86, "unset-input@0", "adc eax, 1", "eax=1 >eax"},
    {X86, "", "adc eax, 1", "eax=1 cf=1 >eax"},
    {X86, "", "inc eax", "eax=1 >eax >eflags"},
    {X86, "unset-input@0", "cvtsi2sd xmm0, eax", "eax=1 >xmm0"},
    {X86, "", "cvtsi2sd xmm0, eax; addsd xmm0, xmm0; movapd xmm1, xmm0; addpd xmm1, xmm1", "eax=1 >>xmm1"},
    {X86, "unset-input@0", "addss xmm0, xmm1", "xmm0=0"},
    {X86, "unset-input@0", "pcmpeqd xmm0, xmm1", "xmm0=5 >xmm0"},
    {X86, "unset-input@0", "vaddps ymm0, ymm0, ymm0", "xmm0=0 >ymm0"},
    {X86, "unset-input@0", "paddw mm0, mm1", "mm0=1 >mm0"},
    {X86, "", "paddw mm0, mm1", "mm0=1 mm1=1 >mm0"},
    {"x86_64", "unset-input@0", "mov eax, edi; ret", "call"},
    {"x86_64", "unset-input@0", "lea eax, [rdi + rsi]; ret", "call edi=1"},
    {"x86_64", "", "lea eax, [rdi + rsi]; ret", "call edi=1 esi=2"},
    {"x86_64", "", "push rcx; pop rax; ret", "call"},
    {"x86_64", "unset-input@0", "push rdi; pop rax; ret", "call >rax"},
    {X86, "unset-input@c", "mov ecx, 99; 1: cmp ecx, 5; jne 2f; nop; nop; mov eax, ebx; 2: add edx, eax; loop 1b",
     "eax=0 edx=0 >edx"},
    {X86, "", "mov ecx, 99; 1: mov eax, ebx; jmp 2f; 2: mov eax, ecx; loop 1b", ">eax"},
    {"x86_64", "unset-input@0", "add eax, 1; mov ecx, 1000; 1: dec ecx; jnz 1b", ">eax"})

CASES(unset_decisions, AUTO,
    {SPARC, "unset-input@0", "be 1f; nop; 1:", ""},
    {SPARC, "unset-input@0", "cmp %o0, 5; be 1f; nop; 1:", ">o1"},
    {SPARC, "unset-input@0", "addcc %o0, 5, %g0; be 1f; nop; 1:", ">o1"},
    {SPARC, "", "cmp %o0, 5; be 1f; nop; 1:", "o0=1"},
    {SPARC, "unset-input@0", "ld [%o0], %o1", ""},
    {V9, "unset-input@0", "brz %o0, 1f; nop; 1:", ""},
    {V9, "", "cmp %o0, 0; move %icc, 1, %o1", "o0=0 >o1"},
    {V9, "unset-input@4", "cmp %o0, 0; move %icc, 1, %o1", "o0=1 >o1"},
    {X86, "unset-input@0", "jz 1f; 1:", ""},
    {X86, "", "jz 1f; 1:", "zf=1"},
    {X86, "unset-input@0", "cmp eax, 5; je 1f; 1:", ">ecx"},
    {X86, "", "mov al, 5; cmp al, 5; je 1f; 1:", ""},
    {X86, "", "mov al, 5; test eax, 4; jz 1f; 1:", ""},
    {X86, "", "add al, 1; inc cl; jz 1f; 1:", "cl=1 >cl"},
    {X86, "unset-input@0", "inc cl; jc 1f; 1:", "cl=1"},
    {X86, "unset-input@0", "div ecx", "eax=9 ecx=3 >eax"},
    {X86, "", "xor edx, edx; div ecx", "eax=9 ecx=3 >eax"},
    {X86, "unset-input@0", "rep stosb", "eax=0 edi=0x20000"},
    {X86, "", "rep stosb", "al=0 edi=0x20000 ecx=8 memory"},
    {X86, "", "test ecx, ecx; cmovz eax, ecx", "ecx=0 >eax"},
    {X86, "unset-input@2", "test ecx, ecx; cmovz eax, ecx", "ecx=1 >eax"})

CASES(idioms_need_no_input, AUTO,
    {SPARC, "", "xor %o0, %o0, %o0; sub %o1, %o1, %o1; andn %o2, %o2, %o2; orn %o3, %o3, %o3", ">o0 >o1 >o2 >o3"},
    {SPARC, "", "and %o0, 0, %o0; or %o1, -1, %o1; subcc %o2, %o2, %o2; be 1f; nop; 1:", ">o0 >o1 >o2"},
    {SPARC, "", "cmp %o0, 1; subx %o1, %o1, %o1", "o0=0 >o1"},
    {V9, "", "fzero %f0; fxor %f2, %f2, %f2", ">d0 >d2"},
    {SPARC, "", "mov 20, %o0; 1: save %sp, -192, %sp; subcc %i0, 1, %o0; bne 1b; nop;"
                "mov 20, %g1; 2: restore; subcc %g1, 1, %g1; bne 2b; nop", ">o0"},
    {X86, "", "xor eax, eax; sub ecx, ecx; and edx, 0; or ebx, -1; imul esi, esi, 0", ">eax >ecx >edx >ebx >esi"},
    {X86, "", "xor ah, ah; sub al, al; cmp ecx, ecx; je 1f; 1:", ">ax"},
    {X86, "", "stc; sbb eax, eax; js 1f; 1:", ">eax"},
    {X86, "", "mov al, 3; stc; rcl al, 1; mov cl, 2; rol al, cl; shl al, cl; mul al", ">ax"},
    {X86, "", "bsf eax, ecx; lzcnt edx, ecx; popcnt ebx, ecx", "ecx=8 >eax >edx >ebx"},
    {X86, "", "pxor xmm0, xmm0; pcmpeqd xmm1, xmm1; psubb xmm2, xmm2; xorps xmm3, xmm3; pandn xmm4, xmm4",
     ">xmm0 >xmm1 >xmm2 >xmm3 >xmm4"},
    {X86, "", "vpxor xmm0, xmm5, xmm5; vcmptrueps ymm1, ymm1, ymm1; psadbw xmm2, xmm2", ">ymm0 >ymm1 >xmm2"},
    {X86, "", "movss xmm0, xmm1; sqrtss xmm2, xmm0; cvttss2si eax, xmm2; ucomiss xmm0, xmm2; jp 1f; 1:", "xmm1=0 >eax"},
    {V9, "", "fmaddd %f0, %f0, %f2, %f4; st %fsr, [%o0]", "d0=0 o0=0x20000 >o0"},
    {X86, "", "pcmpestri xmm0, xmm1, 0", ">ebx"},
    {X86, "", "vzeroall", ">ymm0 >ymm7"},
    {X86, "", "vpternlogd zmm0, zmm0, zmm0, 0xff; vpternlogd zmm1, zmm0, zmm0, 0x66; kxnorw k1, k2, k2; vpcmpeqb k2, zmm3, zmm3",
     ">zmm0 >zmm1 >k1 >k2"},
    {X86, "", "vmovaps xmm0, xmm1; vaddps zmm2, zmm0, zmm0; vzeroupper; vaddps zmm3, zmm1, zmm1", "xmm1=0 >zmm2 >zmm3"},
    {X86, "", "vaddps zmm0{k1}{z}, zmm1, zmm1", "k1=15 xmm1=0 >zmm0"},
    {X86, "unset-input@0", "vaddps zmm0{k1}{z}, zmm1, zmm1", "k1=0x100 ymm1=0 >zmm0"},
    {X86, "unset-input@0", "vaddps zmm0{k1}, zmm1, zmm1", "k1=0x7fff zmm1=0 >zmm0"},
    {X86, "unset-input@0", "vpaddd zmm0{k1}{z}, zmm1, zmm1", "zmm1=1 >zmm0"},
    {X86, "", "mov eax, 0x20000; vmovdqu8 [eax]{k1}, zmm0; vextracti32x4 [eax]{k2}, zmm0, 0", "k1=0xff k2=1 xmm0=0 memory"},
    {X86, "unset-input@0", "vmovdqu8 [0x20000]{k1}, zmm0", "k1=0x80 memory"},
    {X86, "unset-input@0", "vmovdqu8 [0x20000]{k1}, zmm0", "zmm0=1 memory"},
    {X86, "unset-input@0", "vmovups [0x20000], zmm0; vmovups zmm1{k1}{z}, [0x20000]; vaddps zmm1, zmm1, zmm1", "k1=16 xmm0=0 >zmm1"},
    {X86, "", "vmovups [0x20000], zmm0; vmovups zmm1{k1}{z}, [0x20000]; vaddps zmm1, zmm1, zmm1", "k1=8 xmm0=0 >zmm1"},
    {X86, "", "vpgatherdd zmm0{k1}, [zmm1 * 4 + 0x20000]", "k1=0xffff zmm1=0 >zmm0"},
    {X86, "", "vpgatherdd zmm0{k1}, [zmm1 * 4 + 0x20000]", "k1=15 zmm0=0 xmm1=0 >zmm0"},
    {X86, "unset-input@0", "vpgatherdd zmm0{k1}, [zmm1 * 4 + 0x20000]", "k1=16 zmm0=0 xmm1=0 >zmm0"},
    {X86, "", "xor eax, eax; cpuid; test ebx, ebx; jz 1f; 1:", ">edx"},
    {"i386", "", "mov al, 0x19; add al, 1; daa", ">al"},
    {"i386", "", "pushad; pushfd; mov ebx, 1; popfd; popad; mov eax, 1; ret", "call >eax"},
    {"x86_64", "", "push rbx; push rbp; mov rbp, rsp; mov ebx, edi; lea eax, [rbx + 1]; leave; pop rbx; ret",
     "call edi=1 >eax"})

CASES(undefined_flags, LOCKSTEP,
    {X86, "unset-input@3", "imul eax, eax; jz 1f; 1:", "eax=3"},
    {X86, "", "imul eax, eax; jo 1f; 1:", "eax=3"},
    {X86, "unset-input@7", "imul eax, eax; jmp 1f; 1: not eax; sets al", "eax=3"},
    {X86, "", "imul eax, eax; inc eax; jle 1f; 1:", "eax=3"},
    {X86, "unset-input@3", "shl eax, 2; jo 1f; 1:", "eax=3"},
    {X86, "", "shl eax, 1; jo 1f; 1:", "eax=3"},
    {X86, "unset-input@2", "shl eax, cl; jo 1f; 1:", "eax=3 cl=2"},
    {X86, "", "shl eax, cl; jo 1f; 1:", "eax=3 cl=1"},
    {X86, "", "add eax, eax; shl eax, cl; jo 1f; 1:", "eax=3 cl=0"},
    {X86, "unset-input@3", "bsf eax, eax; adc eax, eax", "eax=3"},
    {X86, "", "imul eax, eax; lahf; sahf; pushf; popf", "eax=3 >al >eflags"})

CASES(copies_of_undefined_flags, AUTO,
    {X86, "unset-input@3", "imul eax, eax; lahf; and ah, 0x40", "eax=3 >ah"},
    {X86, "", "imul eax, eax; lahf; and ah, 1", "eax=3 >ah"})

CASES(callee_saved, LOCKSTEP,
    {X86, "callee-saved@5", "mov ebx, 1; ret", "call"},
    {X86, "", "mov ebx, 1", ""},
    {X86, "", "mov ecx, 1; ret", "call"},
    {"i386", "callee-saved@5", "mov esi, 1; ret", "call"},
    {"i386", "", "push esi; mov esi, 1; pop esi; ret", "call"},
    {"x86_64", "", "mov esi, 1; ret", "call"},
    {"x86_64", "", "push r12; mov r12d, 1; pop r12; ret", "call"},
    {X86, "callee-saved@1", "std; ret", "call"},
    {X86, "", "std; cld; ret", "call"},
    {"x86_64", "callee-saved@a", "push 0x7f80; ldmxcsr [rsp]; pop rcx; ret", "call"},
    {"x86_64", "", "push 0x1f81; ldmxcsr [rsp]; pop rcx; ret", "call"},
    {SPARC, "callee-saved@4", "mov 1, %l0; retl; nop", "call"},
    {SPARC, "callee-saved@0", "retl; mov 1, %g7", "call"},
    {SPARC, "", "save %sp, -192, %sp; mov 1, %l0; ret; restore", "call"},
    {V9, "", "save %sp, -192, %sp; flushw; return %i7 + 8; mov 1, %o0", "call"})

CASES(clearing_is_a_change_too, AUTO,
    {X86, "callee-saved@2", "xor ebx, ebx; ret", "call"},
    {"x86_64", "callee-saved@4", "mov ecx, ebx; mov ebx, ecx; ret", "call"},
    {SPARC, "callee-saved@0", "retl; clr %i3", "call"},
    {SPARC, "unset-input@0 window-imbalance@0", "ret; restore", "call"})

CASES(stack_pointer, LOCKSTEP,
    {X86, "stack-pointer@2", "push 1; ret", "call"},
    {X86, "stack-pointer@0", "ret 8", "call"},
    {"i386", "stack-pointer@5", "mov eax, 1; ret 4", "call"},
    {"i386", "", "mov eax, [esp + 4]; ret 4", "call"},
    {"x86_64", "stack-pointer@3", "pop rcx; push rcx; push rcx; ret", "call"},
    {"x86_64", "stack-pointer@2", "pop rcx; pop rdx; jmp rcx", "call"},
    {"x86_64", "", "pop rcx; jmp rcx", "call"},
    {X86, "", "push 0x10006; ret; ret", "call"},
    {SPARC, "stack-pointer@0", "retl; sub %sp, 16, %sp", "call"},
    {SPARC, "", "sub %sp, 16, %sp; retl; add %sp, 16, %sp", "call"})

CASES(stack_alignment, LOCKSTEP,
    {X86, "stack-alignment@0", "call 1f; ret; 1: ret", "call"},
    {X86, "", "call 1f; ret; 1: ret", "call private"},
    {X86, "", "push 1; call 1f; jmp 2f; 1: ret; 2:", ""},
    {"x86_64", "", "sub rsp, 8; call 1f; add rsp, 8; ret; 1: ret", "call"},
    {"i386", "", "sub esp, 12; call 1f; add esp, 12; ret; 1: ret", "call"},
    {"i386", "", "call 1f; call 2f; 2: pop edx; ret; 1: mov ecx, [esp]; ret", "call"},
    {SPARC, "stack-alignment@0", "save %sp, -196, %sp; ret; restore", "call"},
    {"sparc64", "stack-alignment@0", "save %sp, -184, %sp; ret; restore", "call"},
    {SPARC32, "", "save %sp, -184, %sp; ret; restore", "call"},
    {SPARC, "stack-alignment@4", "save %sp, -192, %sp; call 1f; dec 4, %sp; ret; restore; 1: retl; nop", "call"},
    {SPARC, "", "save %sp, -192, %sp; call 1f; dec 16, %sp; ret; restore; 1: retl; nop", "call"})

CASES(window_imbalance, LOCKSTEP,
    {SPARC, "window-imbalance@4", "save %sp, -192, %sp; ret; nop", "call"},
    {SPARC, "window-imbalance@8", "save %sp, -192, %sp; clr %o7; retl; nop", "call"},
    {SPARC, "", "save %sp, -192, %sp; restore; retl; nop", "call"},
    {SPARC, "", "save %sp, -192, %sp; call 1f; restore; 1: retl; nop", "call"},
    {SPARC, "", "save %sp, -192, %sp", ""},
    {SPARC32, "", "save %sp, -96, %sp; call 1f; nop; unimp 8; ret; restore; 1: jmp %o7 + 12; nop", "call"},
    {SPARC, "", "1: save %sp, -192, %sp; subcc %i0, 1, %o0; be 2f; nop; call 1b; nop; 2: ret; restore", "call o0=100"})

CASES(x87_stack_leak, LOCKSTEP,
    {X86, "x87-stack-leak@4", "fld1; fld1; ret", "call"},
    {X86, "", "fld1; ret", "call"},
    {X86, "x87-stack-leak@4", "fld1; xor eax, eax; ret", "call >eax"},
    {X86, "", "fld1; fld1; faddp; ret", "call >st0"},
    {"x86_64", "", "fld1; fld1; ret", "call >st0 >st1"},
    {X86, "", "fld1; fld1; fld1", ""},
    {"x86_64", "x87-stack-leak@3", "push rax; fld1; call 1f; pop rax; ret; 1: ret", "call"})

CASES(x87_stack_fault, LOCKSTEP,
    {X86, "x87-stack-fault@5", "mov ecx, 9; 1: fld1; loop 1b", ""},
    {X86, "", "mov ecx, 8; 1: fld1; loop 1b", ""},
    {X86, "x87-stack-fault@2", "fld1; faddp; fchs", ""},
    {X86, "x87-stack-fault@0", "fsin", ""},
    {X86, "", "fxam; ffree st(1); fincstp; fld1; fsin", ""},
    {X86, "", "fld1; fchs; fsqrt", "fsw=0x41"},
    {X86, "x87-stack-fault@0", "fchs", "fcw=0x37e"})

CASES(missing_emms, LOCKSTEP,
    {X86, "missing-emms@3", "pxor mm0, mm0; ret", "call"},
    {X86, "", "pxor mm0, mm0; emms; ret", "call"},
    {X86, "", "pxor mm0, mm0; ret", "call >mm0"},
    {X86, "missing-emms@3", "pxor mm0, mm0; fld1", ""},
    {X86, "", "pxor mm0, mm0; emms; fld1", ""},
    {X86, "", "pxor mm0, mm0", ""})

CASES(delay_slot, LOCKSTEP,
    {SPARC, "delay-slot@8", "cmp %g0, 0; be 1f; ba 1f; nop; 1: nop; nop", ">g0"},
    {SPARC, "delay-slot@8", "cmp %g0, 0; bne 1f; ba 1f; nop; 1:", ""},
    {SPARC, "delay-slot@8", "cmp %g0, 0; be,a 1f; call 2f; 1: nop; 2:", ""},
    {SPARC, "", "cmp %g0, 0; bne,a 1f; ba 1f; 1:", ""},
    {SPARC, "", "cmp %g0, 0; be 1f; nop; ba 1f; nop; 1:", ""},
    {SPARC, "", "ba,a 1f; bne 1f; 1: ba 2f; nop; 2:", ""},
    {SPARC, "", "ba 1f; ba 2f; 1: nop; 2:", ""})

#define PATCH "set 1f, %o1; set 0x90102002, %o2; st %o2, [%o1];"

CASES(missing_flush, LOCKSTEP,
    {SPARC, "missing-flush@18", PATCH "nop; 1: mov 1, %o0", ""},
    {SPARC, "", PATCH "flush %o1; 1: mov 1, %o0", ""},
    {SPARC, "", PATCH "flush %o1 + 4; 1: mov 1, %o0", ""},
    {SPARC, "missing-flush@18", PATCH "flush %o1 + 8; 1: mov 1, %o0", ""},
    {SPARC, "missing-flush@18", "set 1f, %o1; set 0x90102002, %o2; flush %o1; st %o2, [%o1]; 1: mov 1, %o0", ""},
    {SPARC, "", PATCH "ba,a 2f; 1: mov 1, %o0; 2:", ""},
    {SPARC, "missing-flush@4", "mov 2, %o3; 1: mov 1, %o0; set 1b, %o1; set 0x90102002, %o2; st %o2, [%o1];"
                               "deccc %o3; bne 1b; nop", ""})
/* clang-format on */

/* Any x87 instruction on registers or on [ecx], but for those that load the control word. */
static void draw_x87(unsigned short seed[3], int pushes_in_100, uint8_t code[2])
{
    code[0] = 0xd8 + nrand48(seed) % 8;
    code[1] = nrand48(seed) | 0xc0;
    if (nrand48(seed) % 3 == 0)
        code[1] = (code[1] & (code[0] == 0xd9 || code[0] == 0xdd ? 0x18 : 0x38)) | 1;
    if (nrand48(seed) % 100 < pushes_in_100)
        memcpy(code, (uint8_t[]){0xd9, 0xe8}, 2); /* fld1 */
}

/* The oracle is the status word, which the differential tester compares with the hardware's. */
Test(findings, x87_stack_faults_agree_with_the_status_word)
{
    unsigned short seed[3] = {1};

    for (int round = 0; round < 100; round++) {
        TcMachine *machine = prepare("i386", TC_ENGINE_AUTO, "fnop; fnop; fnclex; fnop");

        set_all(machine);
        tc_set(machine, "ecx", DATA);
        for (int i = 0; i < 200; i++) {
            uint8_t code[8] = {[4] = 0xdb, 0xe2};
            uint64_t status;

            draw_x87(seed, round / 2, &code[0]);
            draw_x87(seed, round / 2, &code[2]);
            draw_x87(seed, round / 2, &code[6]);
            tc_load_snippet(machine, code, sizeof code);
            tc_clear_findings(machine);
            if (tc_run(machine, LIMIT).reason != TC_STOP_END)
                continue;
            tc_get(machine, "fsw", &status);

            bool is_found = tc_finding(machine, tc_finding_count(machine) - 1).address == TC_SNIPPET_ADDRESS + 6;
            cr_assert_eq(is_found, status >> 6 & 1, "%02x %02x, in round %d", code[6], code[7], round);
        }
        tc_destroy(machine);
    }
}

Test(findings, come_once_and_name_the_remedy)
{
    TcMachine *machine = prepare("x86_64", TC_ENGINE_AUTO, "mov ecx, 200000; 1: imul eax, ecx; setz dl; loop 1b");

    tc_set(machine, "eax", 1);
    cr_assert_eq(tc_run(machine, TC_NO_LIMIT).reason, TC_STOP_END);
    cr_assert_eq(tc_finding_count(machine), 1);
    cr_expect(strstr(tc_finding(machine, 0).text, "setz reads ZF"));
    cr_expect_null(tc_finding(machine, 1).name);
    tc_clear_findings(machine);
    cr_expect_eq(tc_finding_count(machine), 0);
    tc_destroy(machine);
}

Test(findings, are_bounded_and_can_be_turned_off)
{
    TcMachine *machine = prepare("sparc", TC_ENGINE_AUTO, ".fill 1500, 4, 0x80000020");

    tc_run(machine, LIMIT);
    cr_expect_eq(tc_finding_count(machine), 1000);
    tc_check(machine, false);
    tc_set(machine, "pc", TC_SNIPPET_ADDRESS);
    cr_expect_eq(tc_run(machine, LIMIT).reason, TC_STOP_END);
    cr_expect_eq(tc_finding_count(machine), 0);
    tc_check(machine, true);
    tc_set(machine, "pc", TC_SNIPPET_ADDRESS);
    tc_run(machine, 3);
    cr_expect_eq(tc_finding_count(machine), 3);
    tc_destroy(machine);
}

static void stop_at_finding(TcMachine *machine, const TcFinding *finding, void *context)
{
    *(uint64_t *)context = finding->address;
    tc_stop(machine);
}

Test(findings, hook_stops_just_after_the_instruction)
{
    TcMachine *machine = prepare("i386", TC_ENGINE_JIT, "nop; fchs; nop; nop");
    uint64_t address = 0;

    set_all(machine);
    tc_hook_findings(machine, stop_at_finding, &address);

    TcStop stop = tc_run(machine, LIMIT);
    cr_expect(stop.reason == TC_STOP_REQUEST && stop.executed == 2 && address == TC_SNIPPET_ADDRESS + 1);
    cr_expect_eq(tc_run(machine, LIMIT).reason, TC_STOP_END);
    tc_destroy(machine);
}

static void supply_input(TcMachine *machine, uint64_t address, unsigned size, void *context)
{
    (void)address, (void)size, (void)context;
    tc_set(machine, "o0", DATA);
}

Test(findings, what_the_caller_writes_counts_as_set_and_flushed)
{
    TcMachine *machine = prepare("sparc", TC_ENGINE_AUTO, "nop; ld [%o0], %o1; nop");

    tc_hook_code(machine, TC_SNIPPET_ADDRESS + 4, TC_SNIPPET_ADDRESS + 4, supply_input, NULL);
    tc_step(machine);
    tc_write(machine, TC_SNIPPET_ADDRESS + 8, "\x90\x10\x20\x02", 4);
    cr_expect_eq(tc_run(machine, LIMIT).reason, TC_STOP_END);
    cr_expect_eq(tc_finding_count(machine), 0);
    tc_destroy(machine);
}

Test(findings, undefined_bits_are_those_in_doubt)
{
    TcMachine *machine = prepare("x86_64", TC_ENGINE_AUTO, "mov al, 3; mul al");
    uint32_t eax, eflags;

    tc_run(machine, LIMIT);
    tc_undefined_bits(machine, tc_find_register(tc_arch("x86_64"), "eax"), &eax);
    tc_undefined_bits(machine, tc_find_register(tc_arch("x86_64"), "eflags"), &eflags);
    cr_expect_eq(eax, 0xffff0000);
    cr_expect_eq(eflags, 0xd4); /* SF, ZF, AF and PF */
    tc_destroy(machine);
}
