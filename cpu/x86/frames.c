/* The x86's stack frames. Without unwind tables, the way to a function's return shows what it has on the stack. */
#include "cpu/x86/frames.h"

#include "cpu/x86/x86.h"

enum { MOST_STEPS = 2048, MOST_CALLEE_STEPS = 256, MOST_PATHS = 32, SEEN_SIZE = 4096 };

/* The stack and frame pointers are told from their values at the start. */
typedef struct {
    uint64_t pc;
    FrameSlot sp, fp;
    FrameShape shape;
} Path;

static int word_size(const Cpu *cpu)
{
    return (int)cpu->guest->address_bits / 8;
}

bool x86_read_word(const Cpu *cpu, uint64_t address, uint64_t *word)
{
    *word = 0;
    return memory_read(cpu->memory, address, word, word_size(cpu));
}

uint64_t x86_call_before(const Cpu *cpu, uint64_t address)
{
    static const uint8_t likeliest_first[] = {5, 6, 2, 3, 4, 7, 8};
    X86Decoded decoded;

    for (size_t i = 0; i < sizeof likeliest_first; i++) {
        uint64_t start = address - likeliest_first[i];

        if (x86_read_insn(cpu, start, &decoded) && decoded.in.mnemonic == ZYDIS_MNEMONIC_CALL &&
            decoded.in.length == likeliest_first[i])
            return start;
    }
    return 0;
}

/* A function that has pushed nothing has its return address on top of the stack. The others are found only if they keep
 * a frame pointer. */
size_t x86_backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity)
{
    const uint64_t *r = ((const X86Cpu *)cpu)->r;
    uint64_t frame = r[X86_RBP], least = r[X86_RSP], link;
    size_t count = 0;

    if (count < capacity)
        pcs[count++] = cpu->at.pc;
    if (count < capacity && x86_read_word(cpu, least, &link) && (pcs[count] = x86_call_before(cpu, link)))
        count++;
    while (count < capacity && frame >= least && x86_read_word(cpu, frame + word_size(cpu), &link) &&
           (pcs[count] = x86_call_before(cpu, link))) {
        count++;
        least = frame + 1;
        x86_read_word(cpu, frame, &frame);
    }
    return count;
}

/* The index of a whole general register, or -1. */
static int general_index(const Cpu *cpu, ZydisRegister name)
{
    return ZydisRegisterGetClass(name) == (x86_is_64(cpu) ? ZYDIS_REGCLASS_GPR64 : ZYDIS_REGCLASS_GPR32)
               ? ZydisRegisterGetId(name)
               : -1;
}

static FrameSlot pointer_plus(const Path *path, int index, int64_t offset)
{
    FrameSlot slot = index == X86_RSP ? path->sp : index == X86_RBP ? path->fp : (FrameSlot){0};

    slot.offset += offset;
    return slot;
}

/* What lies below the first stack pointer was pushed on the way, and so is still in its register. */
static void pop(const Cpu *cpu, Path *path, int index)
{
    if (index >= 0 && (path->sp.base != X86_RSP || path->sp.offset >= 0))
        path->shape.saved[index] = path->sp;
    if (index == X86_RBP)
        path->fp.is_known = false;
    path->sp.offset += word_size(cpu);
}

static FrameSlot result_of(const Cpu *cpu, const Path *path, const X86Decoded *decoded, int index)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    ZydisMnemonic mnemonic = decoded->in.mnemonic;

    if (mnemonic == ZYDIS_MNEMONIC_MOV && source->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return pointer_plus(path, general_index(cpu, source->reg.value), 0);
    if (mnemonic == ZYDIS_MNEMONIC_LEA && source->mem.index == ZYDIS_REGISTER_NONE)
        return pointer_plus(path, general_index(cpu, source->mem.base), source->mem.disp.value);
    if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
        source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return pointer_plus(path, index, mnemonic == ZYDIS_MNEMONIC_ADD ? source->imm.value.s : -source->imm.value.s);
    return (FrameSlot){0};
}

static bool direct_target(const X86Decoded *decoded, uint64_t pc, uint64_t *target)
{
    return decoded->in.operand_count_visible && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           x86_target(decoded, pc, target);
}

/* A 32-bit function may pop its arguments, as one that returns a structure does. Its first return tells. */
static int64_t popped_by_call(const Cpu *cpu, uint64_t pc)
{
    X86Decoded decoded;

    if (x86_is_64(cpu) || !x86_read_insn(cpu, pc, &decoded) || !direct_target(&decoded, pc, &pc))
        return 0;
    for (unsigned steps = 0; steps < MOST_CALLEE_STEPS && x86_read_insn(cpu, pc, &decoded); steps++) {
        if (decoded.in.meta.category == ZYDIS_CATEGORY_RET)
            return decoded.in.operand_count_visible ? (int64_t)decoded.operands[0].imm.value.u : 0;
        pc += decoded.in.length;
    }
    return 0;
}

static void follow(const Cpu *cpu, Path *path, const X86Decoded *decoded, uint64_t pc)
{
    const ZydisDecodedOperand *first = decoded->operands;
    bool writes_register = decoded->in.operand_count_visible && first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                           first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    int index = writes_register ? general_index(cpu, first->reg.value) : -1;

    if (decoded->in.meta.category == ZYDIS_CATEGORY_PUSH) {
        path->sp.offset -= word_size(cpu);
    } else if (decoded->in.meta.category == ZYDIS_CATEGORY_POP) {
        pop(cpu, path, index);
    } else if (decoded->in.meta.category == ZYDIS_CATEGORY_CALL) {
        path->sp.offset += popped_by_call(cpu, pc);
    } else if (decoded->in.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        path->sp = path->fp;
        pop(cpu, path, X86_RBP);
    } else if (index == X86_RSP || index == X86_RBP) {
        *(index == X86_RSP ? &path->sp : &path->fp) = result_of(cpu, path, decoded, index);
    }
}

static uint64_t link_in(const Cpu *cpu, const FramePoint *point, const FrameShape *shape)
{
    uint64_t link = 0, address = point->registers[shape->cfa.base] + shape->cfa.offset - word_size(cpu);

    return shape->cfa.is_known && x86_read_word(cpu, address, &link) ? link : 0;
}

static bool has_caller(const Cpu *cpu, const FramePoint *point, const FrameShape *shape)
{
    return x86_call_before(cpu, link_in(cpu, point, shape));
}

/* Tries each path until one returns to just after a call. Otherwise `shape` is that of the first return, if any. */
static bool find_return(const Cpu *cpu, const FramePoint *point, FrameShape *shape)
{
    const int64_t popped = point->is_in_call ? popped_by_call(cpu, x86_call_before(cpu, point->pc)) : 0;
    Path paths[MOST_PATHS] = {{point->pc, {true, X86_RSP, popped}, {true, X86_RBP, 0}, {0}}};
    uint32_t seen[SEEN_SIZE] = {0};
    X86Decoded decoded;

    for (unsigned count = 1, steps = 0; count && steps < MOST_STEPS; steps++) {
        Path *path = &paths[count - 1];
        uint64_t pc = path->pc, target;

        if (seen[pc % SEEN_SIZE] == (uint32_t)pc || !x86_read_insn(cpu, pc, &decoded) ||
            decoded.in.mnemonic == ZYDIS_MNEMONIC_HLT || decoded.in.mnemonic == ZYDIS_MNEMONIC_UD2) {
            count--;
            continue;
        }

        ZydisInstructionCategory category = decoded.in.meta.category;
        bool is_direct = direct_target(&decoded, pc, &target);

        seen[pc % SEEN_SIZE] = (uint32_t)pc;
        path->pc = category == ZYDIS_CATEGORY_UNCOND_BR && is_direct ? target : pc + decoded.in.length;
        follow(cpu, path, &decoded, pc);
        if (category == ZYDIS_CATEGORY_COND_BR && is_direct && count < MOST_PATHS) {
            paths[count++] = *path;
            path->pc = target;
        } else if (category == ZYDIS_CATEGORY_RET || (category == ZYDIS_CATEGORY_UNCOND_BR && !is_direct)) {
            path->shape.cfa = pointer_plus(path, X86_RSP, word_size(cpu));

            bool is_sure = has_caller(cpu, point, &path->shape);

            if (is_sure || (category == ZYDIS_CATEGORY_RET && !shape->cfa.is_known))
                *shape = path->shape;
            if (is_sure)
                return true;
            count--;
        }
    }
    return false;
}

static bool guess(const Cpu *cpu, const FramePoint *point, FrameShape *shape)
{
    const FrameShape empty = {.cfa = {true, X86_RSP, word_size(cpu)}};
    const FrameShape chained = {.cfa = {true, X86_RBP, 2 * word_size(cpu)}, .saved[X86_RBP] = {true, X86_RBP, 0}};

    *shape = (FrameShape){0};
    /* A signal's handler returns to code that follows no call. */
    if (find_return(cpu, point, shape) || memory_code(cpu->memory, link_in(cpu, point, shape)) != MEMORY_CODE_NONE)
        return true;
    if (!point->is_in_call && has_caller(cpu, point, &empty))
        *shape = empty;
    else if (point->registers[X86_RBP] >= point->registers[X86_RSP] && has_caller(cpu, point, &chained))
        *shape = chained;
    return shape->cfa.is_known;
}

/* clang-format off */
#define EIGHT(prefix) prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7"
#define MORE(prefix) prefix "8", prefix "9", prefix "10", prefix "11", prefix "12", prefix "13", \
    prefix "14", prefix "15"

static const char *const dwarf_names_32[] = {
    "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "eip", "eflags",
    [11] = EIGHT("st"), [21] = EIGHT("xmm"), EIGHT("mm"), [93] = EIGHT("k")};
static const char *const dwarf_names_64[] = {
    "rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", MORE("r"), "rip",
    EIGHT("xmm"), MORE("xmm"), EIGHT("st"), EIGHT("mm"), "eflags",
    [67] = "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27",
    "xmm28", "xmm29", "xmm30", "xmm31", [118] = EIGHT("k")};
/* clang-format on */

#define COMMON_FRAMES(names) \
    .dwarf_names = names, .dwarf_count = COUNT_OF(names), .sp = X86_RSP, .fp = X86_RBP, .guess = guess

const GuestFrames x86_frames_32 = {
    COMMON_FRAMES(dwarf_names_32),  .general_count = 8,
    .thread_pointer = "gs_base",    .float_results = {"st0", "st0", "st0"},
    .pair_results = {"eax", "edx"},
};
const GuestFrames x86_frames_64 = {
    COMMON_FRAMES(dwarf_names_64),  .general_count = 16,
    .thread_pointer = "fs_base",    .float_results = {"xmm0", "xmm0", "st0"},
    .pair_results = {"rax", "rdx"},
};
