/* The host code that common guest sequences become, as the mnemonics of a hot loop's turn. A change here is no fault in
 * itself: it asks whether the new code is at least as good. */
#include <stdio.h>

#include "cpu/x86/x86.h"
#include "decode/x86/decode.h"
#include "tercet/tercet.h"
#include "tests/machine/bench.h"

enum { WARMING = 1 << 23, TEXT_SIZE = 1024 };

/* The loops are endless, so that only the count of instructions ends a turn: "sub jns". */
typedef struct {
    const char *name;
    const Guest *guest;
    const char *before, *turn, *host;
} Sequence;

#define SPARC_POINTERS "set 0x200000, %o0; set 0x200100, %o1; set 0x20f000, %sp"
#define SPARC_LEAF "ba,a 1f; leaf: retl; add %o2, 3, %o2"
#define SPARC_FUNCTION "ba,a 1f; function: save %sp, -96, %sp; ret; restore %i2, 3, %o2"
#define X86_POINTERS "mov esi, 0x200000; mov edi, 0x200100; mov esp, 0x20f000"

static const Sequence sequences[] = {
    {"a constant in two halves", &sparc64_guest, "",
     "sethi %hi(0x12345678), %g1; or %g1, 0x278, %g1; add %o2, %g1, %o2", "add sub jns"},
    {"accesses through a checked pointer", &sparc64_guest, SPARC_POINTERS,
     "ldx [%o0], %g1; ldx [%o0 + 8], %g2; add %g1, %g2, %g1; stx %g1, [%o0 + 16]", "movbe movbe add movbe sub jns"},
    {"a pointer that has been loaded", &sparc32plus_guest, SPARC_POINTERS "; st %o0, [%o0]", "ld [%o0], %o0",
     "test jnz movbe sub jns"},
    {"two arrays with one index", &sparc64_guest, SPARC_POINTERS,
     "ldx [%o0 + %o2], %g1; stx %g1, [%o1 + %o2]; xor %o2, %o3, %o2", "test jnz movbe movbe xor sub jns"},
    {"an index that is negative", &sparc64_guest, SPARC_POINTERS "; mov -8, %o2",
     "ldx [%o1 + %o2], %g1; xor %o2, %o3, %o2", "lea test jnz movbe xor sub jns"},
    {"a pair of words", &sparc32plus_guest, SPARC_POINTERS, "ldd [%o0], %o2; add %o2, %o3, %o4",
     "movbe movbe lea mov sub jns"},
    {"a word that is copied by its bytes", &sparc64_guest, SPARC_POINTERS,
     "ldub [%o0 + 1], %g1; stb %g1, [%o1]; ldub [%o0 + 2], %g1; stb %g1, [%o1 + 1]; lduh [%o1], %g1",
     "movzx mov movzx mov movzx shl movzx mov or sub jns"},
    {"a comparison and its branch", &sparc_guest, "", "inc %o2; cmp %o2, -1; be 2f; nop", "add cmp jz sub jns"},
    {"a branch on a result", &sparc64_guest, "mov 1, %o2", "xor %o2, 2, %o2; brz %o2, 2f; nop", "xor jz sub jns"},
    {"a sum of two words", &sparc_guest, "", "addcc %o3, %o5, %o3; addx %o2, %o4, %o2",
     "lea add cmp adc mov mov sub jns"},
    {"a sign extension by two shifts", &sparc32plus_guest, "", "sll %o2, 24, %o3; sra %o3, 24, %o3; add %o2, %o3, %o2",
     "movsx add sub jns"},
    {"an inner loop of three turns", &sparc_guest, "", "mov 3, %o3; 3: deccc %o3; bne 3b; add %o2, %o4, %o2",
     "add add add mov mov mov mov sub jns"},
    {"a leaf function", &sparc_guest, SPARC_LEAF, "call leaf; nop", "lea sub jns"},
    {"a function with a window", &sparc_guest, SPARC_POINTERS "; " SPARC_FUNCTION, "call function; nop",
     "add lea mov add lea sub jns"},
    {"a sum of doubles", &sparc64_guest, SPARC_POINTERS, "ldd [%o0], %f2; faddd %f0, %f2, %f0",
     "vmovq vpshufb vaddsd vmovsd vmovaps vmovaps sub jns"},
    {"flags that nothing reads", &x86_64_guest, "", "add rax, rbx; xor rcx, rax; shl rdx, 3; sub rbx, rdx",
     "add xor shl sub sub jns"},
    {"a load with an index", &i386_guest, X86_POINTERS, "add eax, [esi + 4 * ecx + 8]", "mov add sub jns"},
    {"a push and its pop", &x86_64_guest, X86_POINTERS, "push rbx; inc rbx; pop rcx", "mov mov lea sub jns"},
    {"a frame", &i386_guest, X86_POINTERS, "push ebx; push esi; sub esp, 12; add esp, 12; pop ebx; pop esi",
     "mov mov lea lea mov mov mov sub jns"},
    {"a prefetch", &x86_64_guest, X86_POINTERS, "prefetcht0 byte ptr [rsi + 64]", "prefetcht0 sub jns"},
    {"a pointer that is stepped", &x86_64_guest, X86_POINTERS, "mov rbx, [rsi]; add rsi, 8; mov rcx, [rsi]; sub rsi, 8",
     "mov mov sub jns"},
    {"a pointer that strides over the guard", &x86_64_guest, X86_POINTERS,
     "mov rbx, [rsi]; add rsi, 0x4000; sub rsi, 0x4000", "test jnz mov sub jns"},
    {"a conditional move", &x86_64_guest, "", "cmp rax, rbx; cmovl rax, rbx; add rbx, 3", "cmp cmovl lea sub jns"},
    {"an absolute value", &x86_64_guest, "", "mov ebx, eax; neg ebx; cmovns eax, ebx; add eax, 3",
     "mov sub cmovns lea sub jns"},
    {"a chain of carries", &i386_guest, "", "add eax, ebx; adc ecx, edx; adc esi, 0; test esi, esi",
     "add lea cmp adc mov add cmp adc mov sub jns"},
    {"packed floats", &x86_64_guest, X86_POINTERS, "movaps xmm1, [rsi]; mulps xmm1, xmm2; addps xmm0, xmm1",
     "vmovdqu vmulps vaddps sub jns"},
    {"a shuffle", &x86_64_guest, "", "pshufd xmm1, xmm0, 0x1b; paddd xmm0, xmm1", "vpshufd vpaddd sub jns"},
    {"the x87's stack", &i386_guest, X86_POINTERS "; fld1", "fld qword ptr [esi]; faddp st1, st0",
     "cmp jz fld faddp sub jns"},
};

typedef struct {
    const uint8_t *start;
    size_t size;
} Code;

static void note_code(void *last, const void *code, size_t size, uint64_t pc)
{
    (void)pc;
    *(Code *)last = (Code){code, size};
}

static size_t decode(const uint8_t *at, Code code, X86Decoded *decoded)
{
    cr_assert_eq(x86_decode(at, (size_t)(code.start + code.size - at), 64, 0, decoded), X86_DECODED);
    return decoded->in.length;
}

static Code find_loop(Code code)
{
    X86Decoded decoded;
    uint64_t head;

    for (const uint8_t *at = code.start;;) {
        size_t length = decode(at, code, &decoded);

        if (decoded.in.mnemonic == ZYDIS_MNEMONIC_JNS && x86_target(&decoded, (uintptr_t)at, &head))
            return (Code){(const uint8_t *)head, (uintptr_t)at + length - head};
        at += length;
    }
}

static void list_mnemonics(Code code, char *text)
{
    X86Decoded decoded;
    FILE *out = fmemopen(text, TEXT_SIZE, "w");

    for (const uint8_t *at = code.start; at < code.start + code.size; at += decoded.in.length) {
        decode(at, code, &decoded);
        fprintf(out, "%s%s", at == code.start ? "" : " ", ZydisMnemonicGetString(decoded.in.mnemonic));
    }
    fclose(out);
}

static Bench load(const Sequence *sequence, Code *last)
{
    const char *jump = sequence->guest->big_endian ? "ba,a 1b; 2: illtrap 0" : "jmp 1b";
    char text[TEXT_SIZE];
    TcAssembly assembly;

    snprintf(text, sizeof text, "%s\n1: %s\n%s\n", sequence->before, sequence->turn, jump);
    cr_assert(tc_assemble(tc_arch(sequence->guest->name), text, strlen(text), CODE, &assembly), "%s: %s",
              sequence->name, assembly.error_count ? assembly.errors->message : "");

    MachineOptions options = {sequence->guest, .hears_sigfpe = true, .on_code = note_code, .context = last};
    Bench bench = bench_load(options, assembly.bytes, assembly.size);
    tc_free_assembly(&assembly);
    return bench;
}

Test(host_code, is_as_expected)
{
    for (const Sequence *sequence = sequences; sequence < sequences + sizeof sequences / sizeof *sequences;
         sequence++) {
        Code last = {0};
        Bench bench = load(sequence, &last);
        char text[TEXT_SIZE];

        cr_assert_eq(machine_run(bench.cpu, WARMING), STOP_BUDGET, "%s", sequence->name);
        list_mnemonics(find_loop(last), text);
        cr_expect_str_eq(text, sequence->host, "%s: %s", sequence->name, text);
        bench_destroy(&bench);
    }
}
