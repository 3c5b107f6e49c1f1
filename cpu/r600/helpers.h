/* The C functions that R600's IR calls. Each does one instruction for the lanes in its first argument, and finds every
 * fault before it changes anything. Its second argument is one of the unions here. */
#pragma once

#include "cpu/ir/ir.h"
#include "cpu/r600/r600.h"
#include "decode/basics.h"

/* A slice is eight lanes, which is what the host works on at once. */
enum { SLICE_LANES = 8, WHOLE_SLICE = 0xff };
#define ALL_LANES UINT64_MAX
#define FIRST_LANES (ALL_LANES / WHOLE_SLICE)

#define FOR_EACH_LANE(lane, mask)                                                                                     \
    for (uint64_t rest_##lane = (mask), lane; rest_##lane && ((lane) = (unsigned)__builtin_ctzll(rest_##lane), true); \
         rest_##lane &= rest_##lane - 1)

enum { FLOAT_ONE = 0x3f800000 };

/* Component c takes the select in bits 3c and up. */
static inline unsigned r600_select(unsigned selects, unsigned component)
{
    return selects >> 3 * component & 7;
}

/* The value of R600_SEL_ZERO or R600_SEL_ONE. */
static inline uint32_t r600_constant_select(unsigned select)
{
    return select == R600_SEL_ONE ? FLOAT_ONE : 0;
}

/* The third argument of a fetch or an export: its registers, after any relative addressing. */
typedef union {
    uint64_t word;
    struct {
        uint64_t data : 8, address : 8, offset : 16;
    };
} R600Registers;

typedef union {
    uint64_t word;
    struct {
        uint64_t buffer : 8, format : 8, component : 2, selects : 12, num_format : 2, endian : 2;
        uint64_t is_signed : 1, has_no_zero : 1, no_stride : 1;
    };
} R600VertexFetch;

/* Returns NULL for a format that is not implemented. */
const IrHelper *r600_vertex_helper(R600VertexFetch fetch);
/* If it only copies words, or one narrow item, from one of a kernel's buffers: their size and count. Otherwise 0. */
unsigned r600_load_size(R600VertexFetch fetch, uint8_t *count);

typedef enum { R600_TEXTURE_SAMPLE, R600_TEXTURE_COMPARE, R600_TEXTURE_LOAD, R600_TEXTURE_SIZE } R600TextureOp;

typedef union {
    uint64_t word;
    struct {
        uint64_t resource : 8, op : 2, normalized : 2, selects : 12, source_selects : 12;
        int64_t offset_x : 5, offset_y : 5;
    };
} R600TextureFetch;

extern const IrHelper r600_fetch_texture;

/* What an LDS or RAT operation makes of a word of memory. */
typedef enum {
    R600_UPDATE_NONE, /* the operation is not implemented */
    R600_UPDATE_KEEP,
    R600_UPDATE_WRITE,
    R600_UPDATE_ADD,
    R600_UPDATE_SUB,
    R600_UPDATE_RSUB,
    R600_UPDATE_INC,
    R600_UPDATE_DEC,
    R600_UPDATE_MIN_INT,
    R600_UPDATE_MAX_INT,
    R600_UPDATE_MIN_UINT,
    R600_UPDATE_MAX_UINT,
    R600_UPDATE_AND,
    R600_UPDATE_OR,
    R600_UPDATE_XOR,
    R600_UPDATE_MSKOR,   /* clears the bits of `other`, and sets those of `value` */
    R600_UPDATE_CMPXCHG, /* writes `value` over `other` */
} R600Update;

ALWAYS_INLINE uint32_t r600_update(R600Update update, uint32_t old, uint32_t value, uint32_t other)
{
    switch (update) {
    case R600_UPDATE_WRITE: return value;
    case R600_UPDATE_ADD: return old + value;
    case R600_UPDATE_SUB: return old - value;
    case R600_UPDATE_RSUB: return value - old;
    case R600_UPDATE_INC: return old >= value ? 0 : old + 1;
    case R600_UPDATE_DEC: return old == 0 || old > value ? value : old - 1;
    case R600_UPDATE_MIN_INT: return (int32_t)old < (int32_t)value ? old : value;
    case R600_UPDATE_MAX_INT: return (int32_t)old > (int32_t)value ? old : value;
    case R600_UPDATE_MIN_UINT: return old < value ? old : value;
    case R600_UPDATE_MAX_UINT: return old > value ? old : value;
    case R600_UPDATE_AND: return old & value;
    case R600_UPDATE_OR: return old | value;
    case R600_UPDATE_XOR: return old ^ value;
    case R600_UPDATE_MSKOR: return (old & ~other) | value;
    case R600_UPDATE_CMPXCHG: return old == other ? value : old;
    default: return old;
    }
}

/* Also for exports and scratch memory, which have no `update`. */
typedef union {
    uint64_t word;
    struct {
        uint64_t base : 16, update : 8, components : 4, selects : 12, burst : 5, element_size : 3;
        uint64_t is_indexed : 1, returns : 1;
    };
} R600Export;

/* For the last, `base` is a row of R600Cpu.outputs. A scratch access reads if it `returns`. */
extern const IrHelper r600_store, r600_store_masked, r600_atomic, r600_scratch, r600_export;

/* choose.c. These give NULL for what is not implemented, and otherwise fill in the helper's second argument. */
const IrHelper *r600_fetch_helper(const R600Fetch *fetch, uint64_t *word);
const IrHelper *r600_export_helper(const R600Chip *chip, const R600Cf *cf, R600Export *export);
/* A bit for each component that is read: of a fetch's source, and of the GPRs that an export sends. */
unsigned r600_address_components(const R600Fetch *fetch);
unsigned r600_exported_components(const IrHelper *helper, R600Export export);

/* One or two accesses to LDS. Each field from `address` to `result` is a row. */
typedef union {
    uint64_t word;
    struct {
        uint64_t address : 10, value : 10, other : 10, result : 10, update : 5, size : 3, is_signed : 1, offset : 14;
    };
} R600LdsAccess;

bool r600_has_lds_op(R600LdsOp op);
/* If it only reads one unsigned item, or writes one word: the size. Otherwise 0. */
unsigned r600_lds_copy_size(R600LdsOp op);
/* The third argument is the second access, or 0. */
const IrHelper *r600_lds_helper(R600LdsOp op);
/* Takes any fault that that one would. */
extern const IrHelper r600_probe_lds;
/* For uneven queues. The second argument is the queue, and the third the row that is pushed. */
extern const IrHelper r600_clear_queue, r600_pop_queue, r600_push_queue;

/* The third argument is what aL adds to the index. */
typedef union {
    uint64_t word;
    struct {
        uint64_t row : 10, index_row : 10; /* the latter is R600_ROWS if no AR is added */
        uint64_t component : 2, bank : 4, base : 16;
    };
} R600Indirect;

/* The first two fill `row`. The third checks the index and copies it there, for the last, which stores `row`. */
extern const IrHelper r600_read_gpr, r600_read_constant, r600_probe_gpr, r600_write_gpr;

/* An operation of one operand that has no short form in the IR. */
typedef union {
    uint64_t word;
    struct {
        uint64_t op : 16, from : 10, to : 10, in_radians : 1;
    };
} R600Function;

extern const IrHelper r600_compute;

/* These take no union. The first leaves R600Cpu.wavefront at the next to run, and the second is for a plan that has
 * only one. The third takes the barrier's address. */
extern const IrHelper r600_end_wavefront, r600_replace_wavefront, r600_check_barrier, r600_emit_vertex;
