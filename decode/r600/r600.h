/* R600, R700, Evergreen and Cayman instructions as bytes and fields. Each operation is one row of a .def file here.
 * Decoding loses nothing: whatever the bytes, encoding the result gives them back. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { R600_GEN_R600, R600_GEN_R700, R600_GEN_EVERGREEN, R600_GEN_CAYMAN, R600_GEN_COUNT } R600Generation;

typedef struct {
    const char *name;
    R600Generation generation;
    uint32_t e_flags;
    unsigned wavefront_size;
    uint32_t lds_size; /* in bytes */
    bool has_fma;
    bool has_late_relative_write; /* a write through AR is not ready for the next group */
    bool has_push_fault;          /* ALU_PUSH_BEFORE fails at some depths */
} R600Chip;

enum { R600_CHIP_COUNT = 16 };
extern const R600Chip r600_chips[R600_CHIP_COUNT];

/* These give NULL for what they do not know. Names are in any case. */
const R600Chip *r600_chip_named(const char *name);
const R600Chip *r600_chip_of_flags(uint32_t e_flags);
/* The chip that stands for "r600", "r700", "evergreen" or "cayman". */
const R600Chip *r600_chip_of_architecture(const char *name);
const R600Chip *r600_default_chip(R600Generation generation);
const char *r600_architecture_name(R600Generation generation);

typedef enum {
    R600_CF_INVALID,
#define CF(name, ...) R600_CF_##name,
#include "decode/r600/cf.def"
#undef CF
    R600_CF_OP_COUNT
} R600CfOp;

typedef enum {
    R600_ALU_INVALID,
#define ALU(name, ...) R600_ALU_##name,
#include "decode/r600/alu.def"
#undef ALU
    R600_ALU_OP_COUNT
} R600AluOp;

typedef enum {
    R600_LDS_INVALID,
#define LDS(name, ...) R600_LDS_##name,
#include "decode/r600/lds.def"
#undef LDS
    R600_LDS_OP_COUNT
} R600LdsOp;

typedef enum {
    R600_RAT_INVALID,
#define RAT(name, ...) R600_RAT_##name,
#include "decode/r600/rat.def"
#undef RAT
    R600_RAT_OP_COUNT
} R600RatOp;

typedef enum {
    R600_FETCH_INVALID,
#define FETCH(name, ...) R600_FETCH_##name,
#include "decode/r600/fetch.def"
#undef FETCH
    R600_FETCH_OP_COUNT
} R600FetchOp;

/* Which fields an instruction has. An INVALID CF instruction or fetch has none. */
typedef enum {
    R600_FORM_NONE,
    R600_FORM_PLAIN,
    R600_FORM_BRANCH, /* its address is that of a CF instruction */
    R600_FORM_CLAUSE, /* starts a clause of fetches */
    R600_FORM_ALU,    /* starts a clause of ALU groups */
    R600_FORM_ALU_EXT,
    R600_FORM_EXPORT,
    R600_FORM_BUFFER,
    R600_FORM_RAT,
    R600_FORM_OP2,
    R600_FORM_OP3,
    R600_FORM_LDS,
    R600_FORM_VERTEX,
    R600_FORM_SEMANTIC,
    R600_FORM_TEXTURE,
} R600Form;

/* Where in a group an ALU operation may stand. */
typedef enum {
    R600_UNIT_NONE, /* the generation lacks it */
    R600_UNIT_ANY,
    R600_UNIT_VECTOR,
    R600_UNIT_TRANS,
    R600_UNIT_FOUR, /* the four vector slots work together */
    R600_UNIT_XYZ,  /* Cayman: repeated in x, y and z, and in w at will */
    R600_UNIT_XYZW, /* Cayman: repeated in all four */
} R600Unit;

enum { R600_NO_OPCODE = -1 };

/* A row of any of the tables. Row 0 is the INVALID operation, which no generation has. */
typedef struct {
    const char *name;
    int16_t opcode[R600_GEN_COUNT];
    uint8_t form;                 /* an R600Form */
    uint8_t sources, results;     /* results: of LDS operations only */
    uint8_t unit[R600_GEN_COUNT]; /* an R600Unit: of ALU operations only */
} R600Row;

extern const R600Row r600_cf_rows[R600_CF_OP_COUNT], r600_alu_rows[R600_ALU_OP_COUNT], r600_lds_rows[R600_LDS_OP_COUNT],
    r600_rat_rows[R600_RAT_OP_COUNT], r600_fetch_rows[R600_FETCH_OP_COUNT];

enum {
    R600_SLOT_SIZE = 8, /* of a CF or ALU instruction or two literals, and the unit of CF addresses */
    R600_FETCH_SIZE = 16,
    R600_GPRS = 128,
    R600_MAX_ALU_CLAUSE = 128, /* in slots */
    R600_KCACHE_LINE = 16,     /* in constants */
    R600_KCACHE_WINDOW = 32,
};

/* The buffers of LLVM's kernels, as vertex fetches number them. */
enum { R600_BUFFER_GLOBAL = 1, R600_BUFFER_TEXT, R600_BUFFER_ARGUMENTS, R600_BUFFER_RETURNED = 160 };

/* What an ALU source selects. Below R600_GPRS it is a GPR. */
enum {
    R600_SRC_KCACHE0 = 128,
    R600_SRC_KCACHE1 = 160,
    R600_SRC_KCACHE1_END = 192,
    R600_SRC_LDS_OQ_A = 219,
    R600_SRC_LDS_OQ_B,
    R600_SRC_LDS_OQ_A_POP,
    R600_SRC_LDS_OQ_B_POP,
    R600_SRC_ZERO = 248,
    R600_SRC_ONE,
    R600_SRC_ONE_INT,
    R600_SRC_MINUS_ONE_INT,
    R600_SRC_HALF,
    R600_SRC_LITERAL,
    R600_SRC_PV,
    R600_SRC_PS,
    R600_SRC_CFILE = 256,   /* before Evergreen: the 256 constant registers */
    R600_SRC_KCACHE2 = 256, /* from Evergreen on, as are the rest */
    R600_SRC_KCACHE3 = 288,
    R600_SRC_KCACHE3_END = 320,
    R600_SRC_PARAM = 448,
    R600_SRC_PARAM_END = 480,
};

/* What a fetch or an export selects for each component. */
enum { R600_SEL_X, R600_SEL_Y, R600_SEL_Z, R600_SEL_W, R600_SEL_ZERO, R600_SEL_ONE, R600_SEL_MASK = 7 };
enum { R600_KCACHE_OFF, R600_KCACHE_LOCK_1, R600_KCACHE_LOCK_2, R600_KCACHE_LOCK_LOOP };
enum { R600_PRED_ALWAYS, R600_PRED_ZERO = 2, R600_PRED_ONE };
enum { R600_INDEX_AR_X, R600_INDEX_AR_Y, R600_INDEX_AR_Z, R600_INDEX_AR_W, R600_INDEX_LOOP };
enum { R600_OMOD_OFF, R600_OMOD_M2, R600_OMOD_M4, R600_OMOD_D2 };
enum { R600_COND_ACTIVE, R600_COND_FALSE, R600_COND_BOOL, R600_COND_NOT_BOOL };
enum { R600_EXPORT_PIXEL, R600_EXPORT_POSITION, R600_EXPORT_PARAMETER };

typedef struct {
    uint8_t bank, mode, line;
} R600Kcache;

/* In these three, fields that an instruction lacks are zero, and `stray` has the bits that belong to no field. */
typedef struct {
    R600CfOp op;
    uint32_t address; /* in slots from the program's start */
    uint8_t count;    /* a clause's length, in slots or fetches; in other instructions the bare field */
    uint8_t pop_count, cf_const, cond, call_count, jumptable_sel;
    bool end_of_program, valid_pixel_mode, whole_quad_mode, barrier, mark;
    bool alt_const;       /* USES_WATERFALL on R600 */
    R600Kcache kcache[2]; /* windows 0 and 1; in ALU_EXT, 2 and 3 */
    uint8_t kcache_index_mode[4];

    /* Exports, buffers and RATs */
    uint16_t array_base, array_size;
    uint8_t type, gpr, index_gpr, elem_size, comp_mask;
    uint8_t burst; /* how many GPRs, from 1 */
    bool gpr_rel;
    uint8_t select[4];
    R600RatOp rat_op;
    uint8_t rat_id, rat_index_mode;

    uint32_t stray[2];
} R600Cf;

typedef struct {
    uint16_t sel;
    uint8_t chan;
    bool rel, neg, abs;
} R600Source;

typedef enum { R600_SLOT_X, R600_SLOT_Y, R600_SLOT_Z, R600_SLOT_W, R600_SLOT_T, R600_SLOTS } R600Slot;

typedef struct {
    R600AluOp op;
    R600LdsOp lds_op; /* if `op` is R600_ALU_LDS */
    R600Source src[3];
    uint8_t sources; /* how many the operation reads; not encoded */
    uint8_t slot;    /* an R600Slot, which only a group gives; not encoded */
    uint8_t dst_gpr, dst_chan;
    bool dst_rel, clamp;
    bool write; /* true in OP3, and false in LDS */
    bool update_exec, update_pred, fog_merge, last;
    uint8_t omod, index_mode, pred_sel, bank_swizzle, lds_offset;
    uint32_t stray[2];
} R600Alu;

typedef struct {
    R600FetchOp op;
    uint8_t resource; /* a vertex fetch's buffer */
    uint8_t src_gpr, dst_gpr;
    bool src_rel, dst_rel, whole_quad, alt_const;
    uint8_t src_select[4]; /* a vertex fetch has only the first, and on Cayman the second */
    uint8_t dst_select[4];
    uint8_t resource_index_mode;

    /* Vertex fetches */
    uint16_t offset;
    uint8_t fetch_type, format, num_format, endian, semantic, structured_read;
    uint8_t mega_fetch_count; /* the bare field: bytes, less one */
    bool use_const_fields, is_signed, srf_mode, no_stride, mega_fetch, lds_req, coalesced_read;

    /* Texture fetches */
    uint8_t sampler, sampler_index_mode, mod;
    uint8_t normalized;     /* a bit for each coordinate, x lowest */
    int8_t lod_bias;        /* the bare field, sign-extended */
    int8_t texel_offset[3]; /* in half texels */

    uint32_t stray[4];
} R600Fetch;

R600Cf r600_decode_cf(const uint8_t bytes[R600_SLOT_SIZE], R600Generation generation);
R600Alu r600_decode_alu(const uint8_t bytes[R600_SLOT_SIZE], R600Generation generation);
R600Fetch r600_decode_fetch(const uint8_t bytes[R600_FETCH_SIZE], R600Generation generation);

/* The generation must have the operation, unless that is INVALID. A value too large for its field is cut short. */
void r600_encode_cf(const R600Cf *cf, R600Generation generation, uint8_t bytes[R600_SLOT_SIZE]);
void r600_encode_alu(const R600Alu *alu, R600Generation generation, uint8_t bytes[R600_SLOT_SIZE]);
void r600_encode_fetch(const R600Fetch *fetch, R600Generation generation, uint8_t bytes[R600_FETCH_SIZE]);

typedef enum {
    R600_GROUP_OK,
    R600_GROUP_BAD_OPCODE,
    R600_GROUP_SLOT_TAKEN, /* two instructions need one slot */
    R600_GROUP_TOO_LONG,   /* as many instructions as there are slots, and none is the last */
    R600_GROUP_CUT,        /* the bytes end before the last instruction or the literals do */
} R600GroupError;

typedef struct {
    R600Alu alu[R600_SLOTS]; /* in the order of memory */
    uint32_t literals[4];    /* zero past `literal_count` */
    uint8_t count;
    uint8_t literal_count;      /* 0, 2 or 4 */
    uint8_t size;               /* in bytes, with the literals; never more than was offered */
    int8_t in_slot[R600_SLOTS]; /* an index into `alu`, or -1 */
    R600GroupError error;
} R600Group;

#define FOR_EACH_ALU(each, of) for (const R600Alu *each = (of)->alu; (each) < (of)->alu + (of)->count; (each)++)
#define FOR_EACH_SOURCE(each, of) for (const R600Source *each = (of)->src; (each) < (of)->src + (of)->sources; (each)++)

static inline bool r600_alu_reads(const R600Alu *alu, unsigned sel)
{
    FOR_EACH_SOURCE (src, alu)
        if (src->sel == sel)
            return true;
    return false;
}

/* `size` is what is left of the clause. A malformed group gives false, and as much as could be read. */
bool r600_decode_group(const uint8_t *bytes, size_t size, R600Generation generation, R600Group *group);
/* Writes the instructions as they are, and `literal_count` literals. Returns the size. */
enum { R600_MAX_GROUP_SIZE = (R600_SLOTS + 2) * R600_SLOT_SIZE };
size_t r600_encode_group(const R600Group *group, R600Generation generation, uint8_t bytes[R600_MAX_GROUP_SIZE]);
/* How many literals, 0, 2 or 4, must follow the instructions. */
unsigned r600_literals_needed(const R600Group *group);
/* The slot that the instruction takes, given a bit for each that its group has filled. It may be one of those. */
R600Slot r600_choose_slot(const R600Alu *alu, unsigned filled, R600Generation generation);
/* As in "the clause ends inside the group". */
const char *r600_group_error_text(R600GroupError error);

/* Finds the constant cache window, 0 to 3, and the place in it. False if `sel` is anything else. */
bool r600_kcache_source(unsigned sel, R600Generation generation, unsigned *window, unsigned *index);

/* In one clause. */
static inline unsigned r600_max_fetches(R600Generation generation)
{
    return generation == R600_GEN_R600 ? 8 : 16;
}

static inline R600Form r600_cf_form(const R600Cf *cf)
{
    return r600_cf_rows[cf->op].form;
}

static inline bool r600_cf_ends_program(const R600Cf *cf)
{
    return cf->end_of_program || cf->op == R600_CF_END;
}

/* In bytes, or 0 if the instruction starts no clause. */
static inline uint32_t r600_clause_size(const R600Cf *cf)
{
    R600Form form = r600_cf_form(cf);

    return cf->count * (form == R600_FORM_ALU ? R600_SLOT_SIZE : form == R600_FORM_CLAUSE ? R600_FETCH_SIZE : 0);
}
