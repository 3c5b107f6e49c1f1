/* The assembler's front end, and what its back ends say of bad statements. */
#include "decode/asm/asm.h"
#include "decode/hex.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ORIGIN = 0x10000 };

static TcAssembly assemble(const char *arch, const char *text)
{
    TcAssembly assembly;

    cr_assert_eq(asm_assemble(arch_named(arch), text, strlen(text), ORIGIN, &assembly), assembly.error_count == 0);
    return assembly;
}

static void expect_bytes(const char *arch, const char *text, const char *hex)
{
    TcAssembly assembly = assemble(arch, text);
    uint8_t wanted[200];
    char error[HEX_ERROR_SIZE];
    size_t size;

    cr_assert(hex_parse(hex, wanted, &size, error));
    cr_assert_eq(assembly.error_count, 0, "%s: %s", text, assembly.errors ? assembly.errors->message : "");
    cr_expect(assembly.size == size && memcmp(assembly.bytes, wanted, size) == 0, "%s does not give %s", text, hex);
    asm_free(&assembly);
}

static void expect_error(const char *arch, const char *text, const char *wanted)
{
    TcAssembly assembly = assemble(arch, text);
    char got[TC_TEXT_SIZE + 30] = "no error";

    if (assembly.error_count > 0)
        snprintf(got, sizeof got, "%u:%u: %s", assembly.errors->line, assembly.errors->column,
                 assembly.errors->message);
    cr_expect(strncmp(got, wanted, strlen(wanted)) == 0 && !assembly.bytes, "%s: wanted '%s', got '%s'", text, wanted,
              got);
    asm_free(&assembly);
}

Test(asm, takes_text_as_people_save_it)
{
    expect_bytes("sparc", "\xef\xbb\xbf\r\n\tADD %O0,5,%o0 ! one; two\r\n\r\n  NOP\r", "90022005 01000000");
    expect_bytes("sparc", "# 1 \"x.S\"\rnop // c\r/* a\nb */ nop;;add\xc2\xa0%o0,/**/5, %o0",
                 "01000000 01000000 90022005");
    expect_bytes("x86_64", "Nop # it's; ret\nMOV AL, ';'", "90 b03b");
    expect_bytes("x86_64", "", "");
}

Test(asm, labels_have_the_addresses_of_the_origin)
{
    TcAssembly assembly =
        assemble("i386", "a: nop; .data; table: .long a, b, .; .text; 1: k = 5; b: ret; .comm room, 4, 32");
    const TcLabel wanted[] = {{"a", ORIGIN}, {"table", ORIGIN + 16}, {"b", ORIGIN + 1}, {"room", ORIGIN + 32}};

    cr_assert_eq(assembly.label_count, 4);
    for (int i = 0; i < 4; i++) {
        cr_expect_str_eq(assembly.labels[i].name, wanted[i].name);
        cr_expect_eq(assembly.labels[i].address, wanted[i].address);
    }
    cr_expect(assembly.code_size == 2 && assembly.size == 36);
    cr_expect_arr_eq(assembly.bytes + 16, ((uint32_t[]){ORIGIN, ORIGIN + 1, ORIGIN + 24}), 12);
    asm_free(&assembly);
}

Test(asm, an_address_takes_the_whole_sequence)
{
    expect_bytes("sparc", "here: set here, %o0", "11000040 90122000");
    expect_bytes("sparc64", "setx 1f, %g1, %o0; 1:", "03000000 11000040 82106000 90122018 83287020 90120001");
    expect_bytes("sparc", "set n, %o0; n = 5", "90102005");
}

Test(asm, takes_what_nasm_users_write)
{
    expect_bytes("x86_64", "bits 64\ndefault rel\nsection .text\nglobal f\nf: lea rax, [f]\nmov eax, [abs f]",
                 "488d05f9ffffff 8b042500000100");
    expect_bytes("x86_64", "n equ 10h\nmov [rax], dword n\nmov byte [fs:rax], 1\nx: mov eax, [rel x]",
                 "c70010000000 64c60001 8b05faffffff");
    expect_bytes("i386", "jmp near $; jmp short $; push word 1; db \"a\", 0; dw 1; align 4",
                 "e9fbffffff ebfe 666a01 6100 0100 6690");
    expect_bytes("i386", "x: mov eax, offset x; push OFFSET FLAT:x+1; mov eax, dword ptr x; lea eax, x",
                 "b800000100 6801000100 a100000100 8d0500000100");
    expect_bytes("i386", "near: far: jmp near; fadd; .org 6, 0xcc", "ebfe dec1 cccc");
}

Test(asm, a_size_inferred_once_does_not_hide_an_ambiguity)
{
    expect_error("x86_64", "add [rax], 0x80000000\nadd [rax], 1", "2:5: this operand's size is ambiguous");
    expect_error("x86_64", "movzx ax, byte ptr [rax]\nmovzx eax, [rax]",
                 "2:12: this operand's size is ambiguous; write 'byte ptr' or 'word ptr'");
    expect_bytes("x86_64", "mov eax, [rax]; mov al, [rax]; mov ecx, [rax]", "8b00 8a00 8b08");
}

Test(asm, errors_give_the_place_and_the_remedy)
{
    static const char *const rows[][3] = {
        {"sparc", "nop\n add %o0, 4096, %o1", "2:11: the immediate 4096 does not fit; the range is -4096 to 4095"},
        {"sparc", "\xef\xbb\xbfsll %o0, 32, %o0", "1:10: the immediate 32 does not fit; the range is 0 to 31"},
        {"sparc", "nop\r\nsethi 0x400000, %o0", "2:7: the immediate 4194304 does not fit; the range is 0 to 4194303"},
        {"sparc64", "brz %o0, . + 0x20000", "1:10: the distance 131072 does not fit; the range is -131072 to 131068"},
        {"sparc64", "add %o0, 0xffffffff, %o0", "1:10: the immediate 4294967295 does not fit"},
        {"sparc", "b . + 2", "1:3: the target is 2 bytes away"},
        {"sparc", "set 0x100000000, %o0", "1:5: the value 4294967296 does not fit"},
        {"sparc64", "setx 0x100000001, %o0, %o0", "1:19: the scratch register cannot be"},
        {"sparc", "mvo 1, %o0", "1:1: unknown instruction 'mvo'; did you mean 'mov'?"},
        {"sparc", "add %o0, %o8, %o1", "1:10: unknown register '%o8'; did you mean"},
        {"sparc", "sub o0, 1, %o1", "1:5: unknown label or register 'o0'; did you mean '%o0'?"},
        {"sparc", "add %o0, 1", "1:11: expected an integer register before the end"},
        {"sparc", "nop %o0", "1:5: too many operands"},
        {"sparc", "sllx %o0, 1, %o0", "1:1: this form of 'sllx' needs V9"},
        {"sparc64", "rd %psr, %o0", "1:1: this form of 'rd' needs V8"},
        {"sparc", "ldd [%o0], %o1", "1:12: a doubleword needs an even register"},
        {"sparc", "faddd %f32, %f0, %f0", "1:7: this register does not fit; the range is %f0 to %f31"},
        {"sparc", "ld [%o0 - %o1], %o1", "1:11: a register cannot be subtracted"},
        {"sparc64", "lda [%o0 + 4] 0x80, %o1", "1:15: an address with an offset takes its space from %asi"},
        {"sparc64", "cas [%o0 + 4], %o1, %o2", "1:5: this address can have no offset"},
        {"sparc64", "movgu %fcc0, 1, %o0", "1:1: %fcc0 has no condition 'gu'"},
        {"sparc64", "bne,pt .", "1:1: only a branch on %icc"},
        {"sparc64", "membar #Snyc", "1:8: unknown name '#Snyc'; did you mean '#Sync'?"},
        {"x86_64", "add al, 256", "1:9: the immediate 256 does not fit; the range is -128 to 255"},
        {"x86_64", "add rax, 0x80000000",
         "1:10: the immediate 2147483648 does not fit; the range is -2147483648 to 2147483647"},
        {"x86_64", "mov ecx, [rax + 0x80000000]", "1:17: the displacement 2147483648 does not fit"},
        {"x86_64", "loop 1f; .skip 128; 1:", "1:6: the distance 128 does not fit; the range is -128 to 127"},
        {"x86_64", "inc [rax]",
         "1:5: this operand's size is ambiguous; write 'byte ptr', 'word ptr', 'dword ptr' or 'qword ptr'"},
        {"x86_64", "mov eax, byte ptr [rax]", "1:10: this operand's size is wrong; write 'dword ptr'"},
        {"x86_64", "mov eax, [rax + ebx]", "1:10: these registers cannot make an address"},
        {"x86_64", "mov eax, [rax * 3]", "1:17: the scale must be"},
        {"x86_64", "mov ah, sil", "1:1: 'mov' has no form with these operands"},
        {"x86_64", "lock mov [rax], eax", "1:6: this instruction cannot have that prefix"},
        {"x86_64", "x: mov eax, x", "1:13: a bare label is ambiguous"},
        {"x86_64", "mov eax, rxa", "1:10: unknown label or register 'rxa'; did you mean 'rax'?"},
        {"x86_64", "movl $1, %eax", "1:1: this looks like AT&T syntax"},
        {"x86_64", "nop ; the end",
         "1:7: unknown instruction 'the'; ';' separates statements, and '#' starts a comment"},
        {"x86_64", "aaa", "1:1: only i386 has this instruction"},
        {"x86_64", "stos", "1:1: this string instruction"},
        {"x86_64", "fs: nop", "1:1: 'fs' is a register"},
        {"i386", "inc r8d", "1:5: only x86_64 has the register 'r8d'"},
        {"i386", ".code64", "1:8: the code of i386 has 32 bits"},
        {"sparc", "start: b strat", "1:10: unknown label 'strat'; did you mean 'start'?"},
        {"sparc", "1: b 1f", "1:6: there is no label '1:' after this"},
        {"sparc", "a: nop\na: nop", "2:1: 'a' is already defined"},
        {"sparc", "a = b; b = a; .word a", "1:5: 'b' has no value"},
        {"sparc", "a: .skip 4 - (b - a); b:", "1:23: this does not settle"},
        {"sparc", ".byte 256", "1:7: the value 256 does not fit; the range is -128 to 255"},
        {"sparc", ".word 1 / 0", "1:11: division by zero"},
        {"sparc", ".word 089", "1:7: '089' is not an integer: a leading 0 means octal"},
        {"sparc", ".xword 0x10000000000000000", "1:8: this number does not fit in 64 bits"},
        {"sparc", ".float 1e39", "1:8: this number is too large"},
        {"sparc", ".ascii \"abc", "1:8: this string has no end"},
        {"sparc", ".align 3", "1:8: an alignment must be a power of two"},
        {"sparc", ".wrod 1", "1:1: unknown directive '.wrod'; did you mean '.word'?"},
        {"i386", "jmp 1f\n10009: 90 .data\n1:", "2:16: this directive cannot depend on an address"},
        {"sparc", "nop /* nop", "1:5: this comment has no end"},
        {"sparc", ".fill 0x10000000, 8, 1", "1:23: the output would pass the limit of 256 MiB"},
    };

    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        expect_error(rows[i][0], rows[i][1], rows[i][2]);
}

Test(asm, errors_come_in_the_order_of_the_text_up_to_a_limit)
{
    char text[1000] = "b nowhere\nwhat\n";
    TcAssembly assembly = assemble("sparc", text);

    cr_assert_eq(assembly.error_count, 2);
    cr_expect(assembly.errors[0].line == 1 && assembly.errors[1].line == 2);
    asm_free(&assembly);
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = i % 2 ? '\n' : '?';
    assembly = assemble("sparc", text);
    cr_expect_eq(assembly.error_count, TC_ASSEMBLY_ERROR_LIMIT);
    asm_free(&assembly);
}

Test(asm, deep_nesting_is_refused)
{
    static char text[1 << 20] = ".word ";

    memset(text + strlen(text), '(', sizeof text - 10);
    expect_error("sparc", text, "1:207: an expression may nest 200 deep at most");
}

/* Each jump just reaches its label until the next one grows, and the last one does not reach. */
Test(asm, a_chain_of_branches_that_push_each_other_settles)
{
    enum { COUNT = 2000, STRIDE = 105 };
    char *text = calloc(COUNT, 60), *end = text;

    for (int i = 0; i < COUNT; i++)
        end += sprintf(end, "jmp l%d; .skip 25; l%d: .skip 75\n", i + 1, i);
    sprintf(end, ".skip 30; l%d:", COUNT);

    TcAssembly assembly = assemble("x86_64", text);
    cr_assert_eq(assembly.size, COUNT * STRIDE + 30);
    for (int i = 0; i < COUNT; i++)
        cr_assert_arr_eq(assembly.bytes + i * STRIDE, "\xe9\x82\0\0", 5);
    asm_free(&assembly);
    free(text);
}

Test(asm, a_listing_keeps_its_addresses_and_encodings)
{
    const char *listing = "\nsection .text\n\nf@v1:\n    1000:\te900000000          \tjmp 0x1005 <g>\n\n"
                          "g:\n    1005:\t06                  \tunknown\n\n"
                          "section .fini\n\ng:\n    1008:\t4801d8              \tadd rax, rbx\t# refers to x\n";
    TcAssembly assembly = assemble("x86_64", listing);

    cr_expect_eq(assembly.origin, 0x1000);
    asm_free(&assembly);
    expect_bytes("x86_64", listing, "e900000000 06 0000 4801d8");
    expect_bytes("sparc", "0: 82005fe2 add %g1, %g2, %g1 ! reserved bits 0x1fe0\n4: 01 .byte 0x1", "82005fe2 01");
    expect_bytes("i386", "1: fadd st0, st1", "d8c1");
}

Test(asm, an_edited_line_of_a_listing_counts_by_its_text)
{
    expect_bytes("x86_64", "0: 4801d8 sub rax, rbx\n3: c3 ret", "4829d8 c3");
    expect_bytes("x86_64", "0: 4801d8 jmp end\nend:\n3: c3 ret", "eb01 90 c3");
    expect_error("x86_64", "0: c3 # ret", "1:12: expected an instruction");
    expect_error("x86_64", "0: c3 ret 8\n1: c3 ret", "2:1: the code before this line ends at 0x3");
}

static const char *const seeds[] = {
    "start: save %sp, -96, %sp ! c\n1: set msg, %o0; ldxa [%o0 + 8] %asi, %o1; bne,a,pt %xcc, 1b; membar #Sync|1\n"
    "setx -5, %g1, %o0; call start, 0; sethi %hi(n), %g1; n = (3 << 2) / 1 % 7; .data; msg: .asciz \"a\\n\"; .align 8, "
    "0, 4",
    "f: lock add dword ptr fs:[rax + rbx*4 - 8], 'a' # c\njne 1f; lea rax, [rip + f]; rep movs byte ptr [rdi], [rsi]\n"
    "1: vaddps zmm0{k1}{z}, zmm1, [rax]{1to16}; fadd st(1); jmp 8:9; .comm c, 4; .section .debug; .previous; .double "
    "1e3",
    "\nsection .text\n\nf:\n  10:\t90022005\tadd %o0, 5, %o0\n  14:\teb00\tjmp 0x16 <f+0x6>\n.org 64; .fill 2, 4, f /* "
    "c */",
};

/* Whatever the text, there are bytes or there is an error that lies within it. */
Test(asm, mutated_text_is_assembled_or_refused)
{
    srand48(1);
    for (int i = 0; i < 6000; i++) {
        char text[400];
        size_t length = strlen(strcpy(text, seeds[i % 3]));
        TcAssembly assembly;

        for (int edits = 1 + lrand48() % 4; edits > 0; edits--) {
            const char *other = seeds[lrand48() % 3];
            size_t at = lrand48() % length, count = lrand48() % (length - at) % 9;

            if (lrand48() % 2)
                memmove(text + at, text + at + count, (length -= count) - at);
            else if (lrand48() % 4)
                memcpy(text + at, other + lrand48() % (strlen(other) - count), count);
            else
                text[at] = (char)lrand48();
        }
        if (!asm_assemble(&arch_table[i / 3 % ARCH_COUNT], text, length, 0, &assembly) &&
            (assembly.errors->offset > length || !*assembly.errors->message))
            cr_assert_fail("%.*s", (int)length, text);
        asm_free(&assembly);
    }
}
