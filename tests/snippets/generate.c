/* Writes random cases for `tercet verify`: generate ARCH COUNT SEED. Most of their instructions are valid, and most of
 * their registers are small or point at memory, so that the code gets far. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tercet/tercet.h>

#include "decode/arch.h"
#include "decode/number.h"
#include "decode/r600/snippet.h"
#include "jit/jit.h"
#include "tests/differential/random.h"

enum { MOST_BYTES = 6 * R600_SLOT_SIZE, X86_BYTES = 16, MNEMONICS = 4096, FORMS = 8, DATA = 0x20000, CODE_SIZE = 2048 };

typedef struct {
    uint8_t bytes[MOST_BYTES], size;
} Insn;

/* Instructions, or ALU groups, by mnemonic, so that rare ones come as often as common ones. */
typedef struct {
    Insn forms[MNEMONICS][FORMS];
    uint16_t used[MNEMONICS];
    unsigned used_count;
} Pool;

typedef struct {
    Random random;
    const Arch *arch;
    TcMachine *machine;
    TcSnapshot *clean;
    Pool pool;
    uint8_t code[CODE_SIZE];
    size_t size;
} Generator;

/* Sparse bits give near branches, low registers and zeros in the reserved fields. */
static void fill(Generator *g, uint8_t *bytes, size_t size)
{
    unsigned thinning = below(&g->random, 3);

    for (size_t i = 0; i < size; i++) {
        bytes[i] = below(&g->random, 256);
        for (unsigned n = 0; n < thinning; n++)
            bytes[i] &= below(&g->random, 256);
    }
}

static Insn pooled(Generator *g)
{
    const Insn *forms = g->pool.forms[g->pool.used[below(&g->random, g->pool.used_count)]];
    const Insn *insn = &forms[below(&g->random, FORMS)];

    return insn->size ? *insn : *forms;
}

static void keep(Generator *g, const Insn *insn, unsigned mnemonic)
{
    Insn *forms = g->pool.forms[mnemonic % MNEMONICS];

    if (!forms->size)
        g->pool.used[g->pool.used_count++] = mnemonic % MNEMONICS;
    forms[forms->size ? below(&g->random, FORMS) : 0] = *insn;
}

/* Returns how many bytes it added. */
static size_t add_instructions(Generator *g, unsigned most)
{
    size_t start = g->size;

    for (unsigned count = 1 + below(&g->random, most); count; count--) {
        Insn insn = pooled(g);

        memcpy(g->code + g->size, insn.bytes, insn.size);
        g->size += insn.size;
    }
    return g->size - start;
}

/* Runs code with every register but the stack pointer at the data. */
static TcStop try_code(Generator *g, const uint8_t *code, size_t size, uint64_t limit)
{
    tc_restore(g->machine, g->clean);
    tc_load_snippet(g->machine, code, size);
    return tc_run(g->machine, limit);
}

/* ---- SPARC and x86 ---- */

static Insn candidate(Generator *g)
{
    static const char *const escapes[] = {"",         "\x0f",         "\x66\x0f",     "\xf2\x0f", "\xf3\x0f",
                                          "\x48\x0f", "\x66\x0f\x38", "\x66\x0f\x3a", "\xc5",     "\xc4\xe2",
                                          "\xc4\xe3", "\xd9",         "\xdb",         "\xdf",     "\x48"};
    Insn insn = {.size = g->arch->family == ARCH_X86 ? X86_BYTES : 4};
    const char *escape = g->arch->family == ARCH_X86 ? escapes[below(&g->random, COUNT_OF(escapes))] : "";

    fill(g, insn.bytes, insn.size);
    if (g->pool.used_count && below(&g->random, 2)) {
        Insn known = pooled(g);

        memcpy(insn.bytes, known.bytes, known.size);
        insn.bytes[below(&g->random, known.size)] ^= below(&g->random, 256);
    } else {
        for (size_t i = 0; i < strlen(escape) + 2; i++)
            insn.bytes[i] = i < strlen(escape) ? (uint8_t)escape[i] : below(&g->random, 256);
    }
    return insn;
}

/* Few of those that trap or jump far are kept. */
static void try_instruction(Generator *g)
{
    Insn insn = candidate(g);
    char text[TC_TEXT_SIZE];
    unsigned hash = 0;
    TcStop stop = try_code(g, insn.bytes, insn.size, 1);
    uint64_t next = stop.pc;

    tc_get(g->machine, "npc", &next);
    insn.size = tc_disassemble(g->machine, TC_SNIPPET_ADDRESS, text) ?: 1;
    for (const char *c = text; *c > ' ' && *c != ','; c++)
        hash = hash * 31 + *c;
    if ((!stop.trap && next - TC_SNIPPET_ADDRESS + 16 <= 48) || one_in(&g->random, 2000))
        keep(g, &insn, hash);
}

/* ---- R600 ---- */

static unsigned valid_row(Generator *g, const R600Row *rows, unsigned count)
{
    for (;;) {
        unsigned row = below(&g->random, count);

        if (row && rows[row].opcode[g->arch->variant] != R600_NO_OPCODE)
            return row;
    }
}

static R600Alu random_alu(Generator *g)
{
    uint8_t bytes[R600_SLOT_SIZE];

    fill(g, bytes, sizeof bytes);

    R600Alu alu = r600_decode_alu(bytes, g->arch->variant);

    alu.op = valid_row(g, r600_alu_rows, R600_ALU_OP_COUNT);
    if (g->arch->variant >= R600_GEN_EVERGREEN && one_in(&g->random, 8))
        alu.op = R600_ALU_LDS;
    alu.lds_op = alu.op == R600_ALU_LDS ? valid_row(g, r600_lds_rows, R600_LDS_OP_COUNT) : R600_LDS_INVALID;
    alu.write = below(&g->random, 8);
    alu.stray[0] = alu.stray[1] = 0;
    if (!one_in(&g->random, 8))
        alu.index_mode = alu.pred_sel = 0;
    for (int i = 0; i < 3; i++)
        alu.src[i].sel = below(&g->random, 4)   ? below(&g->random, 4)
                         : below(&g->random, 2) ? R600_SRC_ZERO + below(&g->random, 8)
                                                : alu.src[i].sel;
    return alu;
}

static void try_group(Generator *g)
{
    R600Alu alu = random_alu(g);
    unsigned shape = below(&g->random, 4), count = shape ? 1 + below(&g->random, 2) : 4;
    R600Group group;
    Insn insn;
    size_t size;

    fill(g, insn.bytes, MOST_BYTES); /* for any literals */
    for (unsigned i = 0; i < count; i++) {
        alu = shape ? random_alu(g) : alu;
        alu.dst_chan = count > 1 ? i : alu.dst_chan;
        alu.last = i + 1 == count;
        r600_encode_alu(&alu, g->arch->variant, insn.bytes + i * R600_SLOT_SIZE);
    }
    r600_decode_group(insn.bytes, MOST_BYTES, g->arch->variant, &group);
    insn.size = group.size;

    uint8_t *program = r600_wrap_groups(insn.bytes, insn.size, g->arch->variant, &size);

    if (program && (!try_code(g, program, size, 8).trap || one_in(&g->random, 500)))
        keep(g, &insn, alu.op + R600_ALU_OP_COUNT * alu.lds_op);
    free(program);
}

static void add_fetch(Generator *g)
{
    g->size += g->size % R600_FETCH_SIZE;
    fill(g, g->code + g->size, R600_FETCH_SIZE);

    R600Fetch fetch = r600_decode_fetch(g->code + g->size, g->arch->variant);

    fetch.op = valid_row(g, r600_fetch_rows, R600_FETCH_OP_COUNT);
    fetch.resource = below(&g->random, 4);
    fetch.src_gpr = below(&g->random, 4);
    r600_encode_fetch(&fetch, g->arch->variant, g->code + g->size);
    g->size += R600_FETCH_SIZE;
}

static R600Cf random_cf(Generator *g, unsigned count)
{
    static const R600CfOp common[] = {R600_CF_ALU, R600_CF_ALU_PUSH_BEFORE, R600_CF_TEX, R600_CF_LOOP_START_DX10};
    uint8_t bytes[R600_SLOT_SIZE];

    fill(g, bytes, sizeof bytes);

    R600Cf cf = r600_decode_cf(bytes, g->arch->variant);

    cf.op = below(&g->random, 2) ? valid_row(g, r600_cf_rows, R600_CF_OP_COUNT) : PICK(&g->random, common);
    cf.rat_op = r600_cf_form(&cf) == R600_FORM_RAT ? valid_row(g, r600_rat_rows, R600_RAT_OP_COUNT) : R600_RAT_INVALID;
    cf.end_of_program = false;
    cf.stray[0] = cf.stray[1] = 0;
    cf.pop_count = one_in(&g->random, 4) ? cf.pop_count : 0;
    cf.address = below(&g->random, count + 1);
    if (r600_cf_form(&cf) == R600_FORM_ALU) {
        cf.address = g->size / R600_SLOT_SIZE;
        cf.count = add_instructions(g, 3) / R600_SLOT_SIZE;
    } else if (r600_cf_form(&cf) == R600_FORM_CLAUSE) {
        add_fetch(g);
        cf.address = (g->size - R600_FETCH_SIZE) / R600_SLOT_SIZE;
        cf.count = 1;
    }
    return cf;
}

static void make_gpu_program(Generator *g)
{
    unsigned count = 1 + below(&g->random, 6);

    if (one_in(&g->random, 3)) {
        add_instructions(g, 8);
        return;
    }
    g->size = (count + 1) * R600_SLOT_SIZE;
    for (unsigned i = 0; i <= count; i++) {
        R600Cf cf = i < count ? random_cf(g, count) : r600_end_of_program(g->arch->variant);

        r600_encode_cf(&cf, g->arch->variant, g->code + i * R600_SLOT_SIZE);
    }
}

/* ---- Cases ---- */

static void grow_pool(Generator *g)
{
    if (g->arch->family == ARCH_R600)
        try_group(g);
    else
        try_instruction(g);
}

static void print_hex(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
}

static void print_code(Generator *g, const char *key)
{
    g->size = 0;
    if (one_in(&g->random, 4))
        grow_pool(g);
    if (g->arch->family == ARCH_R600)
        make_gpu_program(g);
    else
        add_instructions(g, 12);
    while (one_in(&g->random, 10))
        g->code[below(&g->random, g->size)] ^= 1 << below(&g->random, 8);
    printf(",\"%s\":\"", key);
    print_hex(g->code, g->size);
    putchar('"');
}

static void print_value(Generator *g, const TcRegister *r)
{
    uint8_t bytes[TC_REGISTER_SIZE];
    size_t size = r->bits / 8;

    fill(g, bytes, size);
    if (r->lane_bits && below(&g->random, 2))
        printf("\"u32:%d,%d,4,8\"", (int)below(&g->random, 2) * DATA, (int)below(&g->random, 2) * DATA / 4);
    else if (r->lane_bits)
        printf("\"0x%" PRIx64 "\"", random_bits(&g->random) & low_bits(r->lane_bits));
    else if (r->kind == TC_REGISTER_PC)
        printf("%d", TC_SNIPPET_ADDRESS + (int)below(&g->random, 12));
    else if (r->kind == TC_REGISTER_INTEGER && r->bits >= 32 && below(&g->random, 16))
        printf("%d", (below(&g->random, 8) ? DATA : 0) + (int)below(&g->random, 4) * 16);
    else if (size == 1)
        printf("%d", (int)below(&g->random, strcmp(r->name, "asi") ? 8 : 256));
    else
        fputs("\"0x", stdout), print_hex(bytes, size), putchar('"');
}

static bool needs_avx512(const TcRegister *r)
{
    return r->bits == 512 || r->kind == TC_REGISTER_MASK;
}

/* Most of the registers that the code names are given, and few others. Of a GPU's, the first count as named. */
static void print_registers(Generator *g, const char *key, bool has_all)
{
    const TcArch *arch = tc_machine_arch(g->machine);
    const char *separator = "";
    char listing[16 * TC_TEXT_SIZE] = "", *end = listing;

    tc_load_snippet(g->machine, g->code, g->size);
    for (size_t at = 0, size = g->arch->family != ARCH_R600; size && at < g->size && end < listing + 15 * TC_TEXT_SIZE;
         at += size) {
        size = tc_disassemble(g->machine, TC_SNIPPET_ADDRESS + at, end);
        end += strlen(end);
    }
    printf(",\"%s\":{", key);
    for (int i = 0; i < tc_register_count(arch) && !tc_register(arch, i).is_view; i++) {
        TcRegister r = tc_register(arch, i);
        bool is_named =
            r.lane_bits ? i < 16 && one_in(&g->random, 4) : strstr(listing, r.name) && !strstr(r.name, "sp");

        if (!has_all && g->arch->family == ARCH_X86 && needs_avx512(&r))
            continue;
        if (is_named ? one_in(&g->random, 8) : !one_in(&g->random, tc_register_count(arch) / 2))
            continue;
        printf("%s\"%s\":", separator, r.name);
        print_value(g, &r);
        separator = ",";
    }
    putchar('}');
}

static void print_case(Generator *g)
{
    static const char *const engines[200] = {"jit", "lockstep", "auto"};
    const char *engine = engines[below(&g->random, 200)];
    const TcArch *arch = tc_machine_arch(g->machine);
    const char *model = below(&g->random, 8) ? NULL : tc_model_at(arch, below(&g->random, 6));
    uint8_t data[32];

    /* The last JIT_MARGIN instructions of a run are always interpreted. */
    printf("{\"arch\":\"%s\",\"limit\":%d,\"engine\":\"%s\"", g->arch->name,
           (below(&g->random, 50) ? 100 : 2000) + (engine ? JIT_MARGIN : 0), engine ? engine : "interp");
    if (model)
        printf(",\"cpu\":\"%s\"", model);
    print_code(g, "hex");
    print_registers(g, "set", !model);
    fill(g, data, sizeof data);
    printf(",\"memory\":{\"%d\":\"", DATA + (below(&g->random, 8) ? 0 : TC_PAGE_SIZE - 8));
    print_hex(data, sizeof data);
    fputs("\"}", stdout);
    if (one_in(&g->random, 200))
        print_registers(g, "expect", !model);
    if (one_in(&g->random, 50))
        printf(",\"expect_memory\":{\"%d\":\"00\"}", DATA);
    if (one_in(&g->random, 20000))
        print_code(g, "same_as");
    puts(below(&g->random, 8) ? "}" : ",\"call\":true}");
}

static bool prepare(Generator *g)
{
    const TcArch *arch = tc_machine_arch(g->machine);

    for (int i = 0; i < tc_register_count(arch); i++)
        if (tc_register(arch, i).kind == TC_REGISTER_INTEGER && !tc_register(arch, i).is_view)
            tc_write_register(g->machine, i, &(uint64_t){DATA});
    return tc_map(g->machine, DATA, TC_PAGE_SIZE, TC_ALL) == TC_OK &&
           tc_load_snippet(g->machine, g->code, 8) == TC_OK && (g->clean = tc_snapshot(g->machine));
}

int main(int argc, char **argv)
{
    enum { FIRST_CANDIDATES = 10000 };
    static Generator g;
    uint64_t count;

    if (argc != 4 || !(g.arch = arch_named(argv[1])) || !number_parse(argv[2], &count) ||
        !number_parse(argv[3], &g.random.state)) {
        fputs("Usage: generate_snippets ARCH COUNT SEED\n", stderr);
        return 2;
    }
    g.machine = tc_create(tc_arch(argv[1]), &(TcOptions){.engine = TC_ENGINE_INTERP});
    if (!g.machine || !prepare(&g))
        return 2;
    for (int i = 0; i < FIRST_CANDIDATES; i++)
        grow_pool(&g);
    while (count--)
        print_case(&g);
    tc_free_snapshot(g.clean);
    tc_destroy(g.machine);
    return 0;
}
