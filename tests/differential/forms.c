#include "tests/differential/forms.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "tests/differential/omissions.h"
#include "tests/differential/random.h"

enum { FORM_CAPACITY = 1 << 14, FORMS_OF_AN_OPCODE = 512, MODRM_REGISTER = 0xc0, MODRM_SIB = 4 };

const char *const family_names[FAMILIES] = {"integer", "x87", "mmx", "sse", "avx", "avx512"};

bool list_has(const char *list, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = list; (at = strcasestr(at, word)); at++)
        if ((at == list || strchr(" ,", at[-1])) && strchr(" ,", at[length]))
            return true;
    return false;
}

bool insn_decode(Insn *insn, unsigned bits)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    X86Decoded mended;

    ZydisDecoderInit(&decoder, bits == 64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                     bits == 64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    /* These extensions took over hints, which is what they remain in a process that has not asked for them. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, false);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_CLDEMOTE, false);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, insn->bytes, INSN_CAPACITY, &insn->in))) {
        insn->in = (ZydisDecodedInstruction){.mnemonic = ZYDIS_MNEMONIC_INVALID};
        return false;
    }
    ZydisDecoderDecodeOperands(&decoder, &context, &insn->in, insn->operands, insn->in.operand_count);
    /* Tercet's decoder mends the operands that Zydis misreads, which all have both of these. */
    if (insn->in.attributes & ZYDIS_ATTRIB_HAS_SIB && insn->in.attributes & ZYDIS_ATTRIB_HAS_ADDRESSSIZE &&
        x86_decode(insn->bytes, INSN_CAPACITY, bits, 0, &mended) == X86_DECODED)
        memcpy(insn->operands, mended.operands, mended.in.operand_count_visible * sizeof *insn->operands);
    insn->length = insn->in.length;
    insn->definition = context.definition;
    return true;
}

bool insn_assemble(Insn *insn, const Fields *fields, unsigned bits)
{
    uint8_t *at = mempcpy(insn->bytes, fields->prefixes, fields->prefix_count);
    unsigned last = (~fields->vvvv & 15) << 3 | fields->l << 2 | fields->pp;

    if (fields->vex_size == 2) {
        *at++ = 0xc5;
        *at++ = (~fields->rex & REX_R) << 5 | last;
    } else if (fields->vex_size == 3) {
        *at++ = 0xc4;
        *at++ = (~fields->rex & 7) << 5 | fields->map;
        *at++ = (fields->rex & REX_W) << 4 | last;
    } else if (fields->vex_size == EVEX_SIZE) {
        *at++ = 0x62;
        *at++ = (~fields->rex & 7) << 5 | !fields->high_reg << 4 | fields->map;
        *at++ = (fields->rex & REX_W) << 4 | (~fields->vvvv & 15) << 3 | 4 | fields->pp;
        *at++ = fields->z << 7 | fields->l << 5 | fields->b << 4 | (fields->vvvv < 16) << 3 | fields->aaa;
    } else {
        if (fields->rex)
            *at++ = REX | fields->rex;
        if (fields->map)
            *at++ = 0x0f;
        if (fields->map > 1)
            *at++ = fields->map == 2 ? 0x38 : 0x3a;
    }
    *at++ = fields->opcode;
    at = mempcpy(at, fields->tail, sizeof fields->tail);
    insn->length = at - insn->bytes;
    return insn_decode(insn, bits);
}

Family insn_family(const Insn *insn)
{
    Family family = FAMILY_INTEGER;

    switch (insn->in.mnemonic) {
    case ZYDIS_MNEMONIC_INVALID: return FAMILY_INTEGER;
    case ZYDIS_MNEMONIC_FWAIT: return FAMILY_X87;
    case ZYDIS_MNEMONIC_EMMS: return FAMILY_MMX;
    default: break;
    }
    if (insn->in.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (insn->in.opcode & 0xf8) == 0xd8)
        return FAMILY_X87;
    if (insn->in.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX || insn->in.meta.category == ZYDIS_CATEGORY_KMASK)
        return FAMILY_AVX512;
    if (ZydisMnemonicGetString(insn->in.mnemonic)[0] == 'v' && insn->in.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX)
        return FAMILY_AVX;
    if (insn->in.attributes & (ZYDIS_ATTRIB_XMM_STATE_CR | ZYDIS_ATTRIB_XMM_STATE_CW) ||
        insn->in.meta.isa_set == ZYDIS_ISA_SET_SSEMXCSR)
        family = FAMILY_SSE;
    for (unsigned i = 0; i < insn->in.operand_count; i++) {
        const ZydisDecodedOperand *operand = &insn->operands[i];
        ZydisRegisterClass class =
            operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? ZydisRegisterGetClass(operand->reg.value) : 0;

        if (class == ZYDIS_REGCLASS_MMX)
            return FAMILY_MMX;
        if (class == ZYDIS_REGCLASS_XMM)
            family = FAMILY_SSE;
    }
    return family;
}

bool insn_is_testable(const Insn *insn, const Catalogue *catalogue)
{
    return !(x86_needed_features(&insn->in) & ~catalogue->guest_features) && !omission_of(insn);
}

/* What tells the forms of one opcode apart. */
typedef struct {
    const void *definition;
    uint64_t repeats;
    uint32_t operand_width, vex_and_memory;
} Key;

typedef struct {
    Catalogue *catalogue;
    unsigned first; /* the first form of the opcode at hand */
    Key keys[FORMS_OF_AN_OPCODE];
} Search;

static Form new_form(const Insn *insn, Fields fields, unsigned bits)
{
    Form form = {.fields = fields,
                 .features = x86_needed_features(&insn->in),
                 .mnemonic = insn->in.mnemonic,
                 .family = insn_family(insn),
                 .has_memory = insn->in.attributes & ZYDIS_ATTRIB_HAS_MODRM && fields.tail[0] < MODRM_REGISTER,
                 .accepts_lock = insn->in.attributes & ZYDIS_ATTRIB_ACCEPTS_LOCK};
    Insn other;

    fields.vvvv = 5;
    form.has_vvvv = fields.vex_size && insn_assemble(&other, &fields, bits);
    return form;
}

/* Returns whether the bytes are an instruction. */
static bool try_fields(Search *search, const Fields *fields)
{
    Catalogue *catalogue = search->catalogue;
    Insn insn;

    if (!insn_assemble(&insn, fields, catalogue->bits))
        return false;
    /* The opcode may have been taken for a prefix or an escape. */
    if (insn.in.raw.prefix_count != fields->prefix_count + (fields->rex && !fields->vex_size) ||
        (insn.in.encoding != ZYDIS_INSTRUCTION_ENCODING_3DNOW &&
         (insn.in.opcode_map != fields->map || insn.in.opcode != fields->opcode)) ||
        !insn_is_testable(&insn, catalogue))
        return true;

    bool has_modrm = insn.in.attributes & ZYDIS_ATTRIB_HAS_MODRM, has_memory = has_modrm && insn.in.raw.modrm.mod < 3;
    Key key = {insn.definition, insn.in.attributes & REPEATS, insn.in.operand_width,
               (fields->vex_size ? fields->rex | fields->l << 1 : 0) | has_memory};
    unsigned known = catalogue->form_count - search->first, i = 0;

    while (i < known && memcmp(&search->keys[i], &key, sizeof key) != 0)
        i++;
    if (i == known) {
        if (known == FORMS_OF_AN_OPCODE || catalogue->form_count == FORM_CAPACITY)
            errx(2, "too many forms");
        search->keys[i] = key;
        catalogue->forms[catalogue->form_count++] = new_form(&insn, *fields, catalogue->bits);
    }
    if (has_modrm)
        catalogue->forms[search->first + i].modrms |= UINT64_C(1) << fields->tail[0] % 64;
    return true;
}

static void try_modrms(Search *search, Fields fields)
{
    enum { SIB_INDEX_6 = 6 << 3, PSWAPD = 0xbb };
    /* Only in the first two maps can the r/m field choose the instruction. */
    bool rm_may_choose = fields.map < 2 && !fields.vex_size;

    /* 3DNow! has its opcode last. */
    memset(fields.tail, PSWAPD, sizeof fields.tail);
    for (unsigned reg = 0; reg < 8; reg++) {
        fields.tail[0] = reg << 3 | MODRM_SIB;
        fields.tail[1] = SIB_INDEX_6;
        try_fields(search, &fields);
        fields.tail[1] = PSWAPD;
        for (unsigned rm = 0; rm < 8; rm++) {
            fields.tail[0] = MODRM_REGISTER | reg << 3 | rm;
            if (!try_fields(search, &fields) && !rm_may_choose)
                break;
        }
    }
}

static void try_opcode(Search *search, unsigned map, unsigned opcode)
{
    static const char *const prefixes[] = {"", "\x66", "\xf3", "\xf2", "\x66\xf3", "\x66\xf2", "\x67"};
    Catalogue *catalogue = search->catalogue;

    search->first = catalogue->form_count;
    for (unsigned w = 0; w <= REX_W; w += REX_W) {
        for (unsigned i = 0; i < COUNT_OF(prefixes) && (!w || catalogue->bits == 64); i++) {
            Fields fields = {.prefix_count = strlen(prefixes[i]), .rex = w, .map = map, .opcode = opcode};

            memcpy(fields.prefixes, prefixes[i], fields.prefix_count);
            try_modrms(search, fields);
        }
        for (unsigned i = 0; i < 8 && map; i++)
            try_modrms(search,
                       (Fields){.rex = w, .vex_size = 3, .pp = i % 4, .l = i / 4, .map = map, .opcode = opcode});
        /* A gather must have a mask, and some others must not. */
        for (unsigned i = 0; i < 24 && map; i++)
            try_modrms(search, (Fields){.rex = w,
                                        .vex_size = EVEX_SIZE,
                                        .pp = i % 4,
                                        .l = i / 4 % 3,
                                        .aaa = i / 12,
                                        .map = map,
                                        .opcode = opcode});
    }
}

static int compare_forms(const void *left, const void *right)
{
    const Form *a = left, *b = right;

    return a->mnemonic != b->mnemonic ? (int)a->mnemonic - (int)b->mnemonic
                                      : memcmp(&a->fields, &b->fields, sizeof a->fields);
}

void catalogue_create(Catalogue *catalogue, unsigned bits, uint64_t guest_features, uint64_t host_features)
{
    Search search = {.catalogue = catalogue};

    *catalogue = (Catalogue){.bits = bits,
                             .guest_features = guest_features,
                             .host_features = host_features,
                             .forms = calloc(FORM_CAPACITY, sizeof(Form))};
    if (!catalogue->forms)
        err(2, "cannot list the forms");
    for (unsigned map = 0; map < 4; map++)
        for (unsigned opcode = 0; opcode < 256; opcode++)
            try_opcode(&search, map, opcode);
    qsort(catalogue->forms, catalogue->form_count, sizeof(Form), compare_forms);
    for (unsigned i = catalogue->form_count; i--;) {
        catalogue->first[catalogue->forms[i].mnemonic] = i;
        catalogue->count[catalogue->forms[i].mnemonic]++;
    }
}

void catalogue_destroy(Catalogue *catalogue)
{
    free(catalogue->forms);
}
