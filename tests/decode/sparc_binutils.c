/* The whole table beside GNU binutils: objdump reads our words, and as reads our text as our assembler does. */
#include "decode/asm/asm.h"
#include "decode/sparc/table.h"

#include <criterion/criterion.h>
#include <endian.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_WORDS = 1 << 17, WORDS_PER_ROW = 100 };

typedef struct {
    uint32_t features;
    const char *arch, *machine, *as_options;
} Processor;

static const Processor processors[] = {
    {SPARC_ALL_LEON, "sparc", "sparc", "-32 -Aleon"},
    {SPARC_ALL_V9, "sparc64", "sparc:v9v", "-64 -Av9m"},
};

#define FOR_EACH_PROCESSOR(p) for (const Processor *p = processors; (p) < processors + 2; (p)++)

static uint32_t words[MAX_WORDS];
static char texts[MAX_WORDS][SPARC_TEXT_SIZE];
static char folder[] = "/tmp/tercet-XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    srand48(1);
}

static void remove_folder(void)
{
    unlink("words");
    unlink("code.s");
    unlink("code.o");
    rmdir(folder);
}

TestSuite(sparc_binutils, .init = enter_folder, .fini = remove_folder);

static bool matches(const char *text, const char *pattern)
{
    regex_t regex;

    cr_assert_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* Fills `texts` with objdump's view of `words`, without comments or repeated spaces. */
static void run_objdump(const Processor *p, size_t count)
{
    char command[200];
    FILE *file = fopen("words", "w");

    for (size_t i = 0; i < count; i++)
        fwrite(&(uint32_t){htobe32(words[i])}, sizeof *words, 1, file);
    fclose(file);
    snprintf(command, sizeof command,
             "sparc64-linux-gnu-objdump -Dz -b binary -EB -m %s words | cut -sf3 | tr -s ' ' | sed 's/ $//'",
             p->machine);
    file = popen(command, "r");
    for (size_t i = 0; i < count; i++)
        if (fscanf(file, " %95[^\n]", texts[i]) != 1)
            cr_assert_fail("objdump's output ends at word %zu", i);
    pclose(file);
}

/* Half of the register fields hold the values that synthetic instructions look for. */
static uint32_t random_word(void)
{
    static const uint32_t special[] = {0, 0, 0, 0, 1, 8, 15, 31};
    static const int fields[] = {0, 14, 25};
    uint32_t word = mrand48();

    for (int i = 0; i < 3; i++)
        if (lrand48() % 2)
            word = (word & ~(31U << fields[i])) | special[lrand48() % 8] << fields[i];
    return lrand48() % 4 ? word : word & ~BITS(12, 5);
}

/* The encoder keeps only the row's own fields of a random instruction; the decoder must then find the row. */
static SparcInsn random_insn(SparcOp op, uint32_t features)
{
    for (int attempt = 0; attempt < 10000; attempt++) {
        uint32_t bits = random_word();
        SparcInsn insn = {
            .op = op,
            .rd = bits >> 25 & 31,
            .rs1 = bits >> 14 & 31,
            .rs2 = bits & 31,
            .rs3 = lrand48() % 64,
            .cond = lrand48() % 16,
            .cc = lrand48() % 8,
            .asi = lrand48() % 256,
            .has_imm = op == SPARC_SIR || lrand48() % 2,
            .annul = lrand48() % 2,
            .predict = lrand48() % 2,
            .imm = lrand48() % 4 ? mrand48() : bits & 31,
        };

        if (lrand48() % 4 == 0) {
            insn.rd += 32;
            insn.rs2 += 32;
        }
        insn = sparc_decode(sparc_encode(&insn), features);
        if (insn.op == op)
            return insn;
    }
    cr_assert_fail("row %d, %s, never decodes", op, sparc_rows[op].form.mnemonic);
    return (SparcInsn){0};
}

/* The differences that docs/disasm.md lists. */
static bool differs_on_purpose(const SparcInsn *in, const char *ours, const char *theirs)
{
    switch (in->op) {
    case SPARC_ILLTRAP: return in->imm >> 21;
    case SPARC_TCC: return in->has_imm && in->cc == SPARC_XCC;
    case SPARC_JMPL: return in->rd != 0 && matches(theirs, "^retl?$");
    case SPARC_RDASR:
    case SPARC_WRASR: return matches(ours, "%asr(14|2[6-8])");
    case SPARC_RDPR:
    case SPARC_WRPR: return matches(ours, "%pr[0-9]|%ver$");
    case SPARC_STQFA: return matches(theirs, "^unknown") && !in->has_imm;
    default: return matches(theirs, "^(iprefetch|ldtxa)") || (strstr(theirs, "#ASI") && strchr(ours, '('));
    }
}

static void expect_objdump_agrees(const Processor *p, size_t count)
{
    run_objdump(p, count);
    for (size_t i = 0; i < count; i++) {
        SparcInsn insn = sparc_decode(words[i], p->features);
        char ours[SPARC_TEXT_SIZE];

        sparc_print(&insn, 4 * i, p->features, ours);
        if (strcmp(ours, texts[i]) != 0 && !differs_on_purpose(&insn, ours, texts[i]))
            cr_expect_fail("%08x on %s: '%s', but objdump has '%s'", words[i], p->machine, ours, texts[i]);
    }
}

Test(sparc_binutils, objdump_agrees_on_every_row)
{
    FOR_EACH_PROCESSOR (p) {
        size_t count = 0;

        for (SparcOp op = SPARC_INVALID + 1; op < SPARC_OP_COUNT; op++) {
            for (int i = 0; i < WORDS_PER_ROW && (sparc_feature(op) & p->features); i++) {
                SparcInsn insn = random_insn(op, p->features);
                words[count++] = sparc_encode(&insn);
            }
        }
        expect_objdump_agrees(p, count);
    }
}

Test(sparc_binutils, objdump_agrees_on_random_words_once_reserved_bits_are_clear)
{
    FOR_EACH_PROCESSOR (p) {
        size_t count = 0;

        while (count < 20000) {
            uint32_t word = random_word();
            SparcInsn insn = sparc_decode(word, p->features);

            if (insn.op == SPARC_INVALID)
                continue;
            words[count] = sparc_encode(&insn);
            if (words[count++] & ~word)
                cr_assert_fail("%08x encodes with more bits set", word);
        }
        expect_objdump_agrees(p, count);
    }
}

Test(sparc_binutils, only_later_extensions_are_missing)
{
    /* Cryptography, the hypervisor, integer and unfused multiply-add, the windows of UltraSPARC 2005, and LEON. */
    const char *later = "^(aes_|camellia_|des_|kasumi_|md5|sha|crc32c|mpmul|mont|..hpr|fpmaddx|fn?um|[us]mac|casa)";

    FOR_EACH_PROCESSOR (p) {
        size_t count = 0;

        for (uint32_t op_op3 = 0x80; op_op3 < 0x100; op_op3++) {
            uint32_t opcode = op_op3 >> 6 << 30 | (op_op3 & 63) << 19;
            uint32_t opfs = opcode >= ARITH(0x34) && opcode <= ARITH(0x37) ? 512 : 1;

            for (uint32_t opf = 0; opf < opfs; opf++)
                words[count++] = opcode | opf << 5;
        }
        run_objdump(p, count);
        for (size_t i = 0; i < count; i++) {
            bool reserved_fmovr = (words[i] & I_BIT) && matches(texts[i], "^fmovr");

            if (sparc_decode(words[i], p->features).op == SPARC_INVALID && strcmp(texts[i], "unknown") != 0)
                cr_expect(reserved_fmovr || matches(texts[i], later), "%08x is '%s'", words[i], texts[i]);
        }
    }
}

/* Whether the text names one word only, and as accepts it: no zero that an alias drops, no misaligned register. */
static bool suits_as(const SparcInsn *in)
{
    const uint8_t numbers[] = {in->rd, in->rs1, in->rs2, in->rs3};

    for (SparcRegisterField field = SPARC_FIELD_RD; field <= SPARC_FIELD_RS3; field++) {
        SparcRegisterKind kind = sparc_register_kind(in->op, field);

        if ((kind == SPARC_KIND_QUAD && numbers[field] % 4) || (kind == SPARC_KIND_INTEGER && numbers[field] == 0))
            return false;
    }
    switch (in->op) {
    case SPARC_RDASR: return in->rs1 == 0;
    case SPARC_WRASR: return in->rd == 0 && in->imm;
    case SPARC_RDPR: return in->rs1 < 15;
    case SPARC_JMPL: return !in->has_imm || (in->imm && in->rs1); /* `call 8` is the other call */
    case SPARC_WRPR: return in->rd < 15 && in->imm;
    case SPARC_TCC: return in->imm > 0 && in->imm < 128;
    case SPARC_CPOP1:
    case SPARC_CPOP2: return in->imm == 0; /* GNU syntax has no place for opc */
    case SPARC_OR:
    case SPARC_ORCC:
    case SPARC_WRPSR:
    case SPARC_PWR:
    case SPARC_WRWIM:
    case SPARC_WRTBR: return in->imm || in->rs2;
    default: return !in->has_imm || in->imm;
    }
}

static void write_for_as(FILE *source, const SparcInsn *insn, uint32_t features)
{
    char text[SPARC_TEXT_SIZE];
    uint64_t target;

    sparc_print(insn, 0, features, text);
    if (sparc_target(insn, 0, features, &target))
        fprintf(source, "%.*s . + %d\n", (int)(strrchr(text, ' ') - text), text, (int)insn->imm);
    else
        fprintf(source, "%s\n", text);
}

static size_t read_whole(const char *path, void *bytes, size_t size)
{
    FILE *file = fopen(path, "r");

    cr_assert_not_null(file);
    size = fread(bytes, 1, size, file);
    cr_assert(feof(file));
    fclose(file);
    return size;
}

/* Assembles code.s with GNU as, into the file `words`, and with Tercet. */
static void expect_assemblers_agree(const Processor *p)
{
    static char text[1 << 21];
    static uint32_t theirs[MAX_WORDS];
    char command[200];
    TcAssembly ours;

    snprintf(command, sizeof command,
             "sparc64-linux-gnu-as -W %s code.s -o code.o && sparc64-linux-gnu-objcopy -O binary code.o words",
             p->as_options);
    cr_assert_eq(system(command), 0);
    if (!asm_assemble(arch_named(p->arch), text, read_whole("code.s", text, sizeof text), 0, &ours))
        cr_assert_fail("%.60s: %s", text + ours.errors->offset, ours.errors->message);
    cr_expect_eq(read_whole("words", theirs, sizeof theirs), ours.size);
    for (size_t i = 0; i < ours.size / 4; i++)
        if (theirs[i] != ((uint32_t *)ours.bytes)[i])
            cr_assert_fail("word %zu on %s is %08x, but as has %08x", i, p->arch, be32toh(((uint32_t *)ours.bytes)[i]),
                           be32toh(theirs[i]));
    asm_free(&ours);
}

Test(sparc_binutils, setx_takes_the_words_that_as_takes)
{
    static const uint32_t halves[] = {0,          1,          0x3ff,      0x400,      0xfff,
                                      0x1000,     0x1001,     0x12345400, 0x7fffffff, 0x80000000,
                                      0xffffefff, 0xfffff000, 0xfffffc00, 0xfffffffe, 0xffffffff};
    enum { COUNT = sizeof halves / sizeof *halves };
    FILE *file = fopen("code.s", "w");

    for (int i = 0; i < COUNT * COUNT; i++)
        fprintf(file, "setx 0x%08x%08x, %%g1, %%o0\n", halves[i / COUNT], halves[i % COUNT]);
    fclose(file);
    expect_assemblers_agree(&processors[1]);
}

Test(sparc_binutils, both_assemblers_turn_the_text_of_every_row_back_into_its_word)
{
    FOR_EACH_PROCESSOR (p) {
        FILE *file = fopen("code.s", "w");
        size_t count = 0;

        for (SparcOp op = SPARC_INVALID + 1; op < SPARC_OP_COUNT; op++) {
            for (int i = 0; i < 40 && (sparc_feature(op) & p->features);) {
                SparcInsn insn = random_insn(op, p->features);

                if (!suits_as(&insn))
                    continue;
                write_for_as(file, &insn, p->features);
                words[count++] = sparc_encode(&insn);
                i++;
            }
        }
        fclose(file);
        expect_assemblers_agree(p);
        file = fopen("words", "r");
        for (size_t i = 0; i < count; i++) {
            uint32_t theirs = 0;

            if (fread(&theirs, sizeof theirs, 1, file) != 1 || be32toh(theirs) != words[i])
                cr_expect_fail("%08x on %s became %08x", words[i], p->machine, be32toh(theirs));
        }
        fclose(file);
    }
}
