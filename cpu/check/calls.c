/* The calling convention. Each call that it may apply to is recorded, and the return is compared with the record.
 *
 * Exceptions, longjmp, signals and changes of context leave functions in other ways. So a return is judged only if it
 * belongs to the newest record, and in a program one that belongs to none discards them all. */
#include <inttypes.h>
#include <string.h>

#include "cpu/check/check.h"
#include "decode/basics.h"

/* Another stack, as a coroutine has, is at least this far away. */
enum { LARGEST_SLIP = 4096 };

/* What the lifter knows of a transfer. */
typedef union {
    struct {
        uint32_t mode : 16;
        uint32_t is_call : 1, is_return : 1;
        uint32_t starts_function : 1; /* otherwise a jump only might */
        uint32_t popped : 13;
    };
    uint32_t bits;
} How;

static const GuestRules *rules_of(const Cpu *cpu)
{
    return cpu->guest->rules;
}

static inline uint64_t read_slot(const Cpu *cpu, IrSlot slot)
{
    return *(const uint64_t *)slot_address(cpu, slot) & rules_of(cpu)->kept_bits;
}

static inline uint64_t stack_pointer(const Cpu *cpu)
{
    return read_slot(cpu, rules_of(cpu)->sp);
}

static unsigned window_of(const Cpu *cpu)
{
    return rules_of(cpu)->window ? rules_of(cpu)->window(cpu) : 0;
}

/* All memory that no file backs is one module. */
static bool in_one_module(Memory *memory, uint64_t a, uint64_t b)
{
    Mapping first, second;

    return !memory_find(memory, a, &first) || !memory_find(memory, b, &second) ||
           (first.inode == second.inode && first.device == second.device);
}

uint64_t boundary_blame(const Boundary *boundary)
{
    const Cpu *cpu = boundary->cpu;
    const Checks *checks = cpu->checker->checks;
    uint64_t callee = boundary->is_return ? boundary->from : boundary->target;

    if (!checks->is_program)
        return boundary->from;
    if (in_loader(checks, callee) || (!boundary->is_return && in_loader(checks, boundary->link)) ||
        in_one_module(cpu->memory, boundary->link, callee))
        return 0;

    uint64_t call = rules_of(cpu)->call_before(cpu, boundary->link);
    return call && boundary->is_return ? boundary->from : call;
}

static void read_preserved(const Cpu *cpu, uint64_t *values)
{
    const Checker *checker = cpu->checker;
    const unsigned first = checker->first_banked;

    for (unsigned i = 0; i < first; i++)
        values[i] = *(const uint64_t *)((const char *)cpu + checker->preserved[i]);
    if (first < checker->preserved_count)
        memcpy(&values[first], slot_address(cpu, checker->preserved[first]),
               sizeof *values * (checker->preserved_count - first));
}

static void record(const Cpu *cpu, OpenCall *call)
{
    const GuestRules *rules = rules_of(cpu);

    call->link = rules->link(cpu);
    call->sp = stack_pointer(cpu);
    call->window = window_of(cpu);
    read_preserved(cpu, call->preserved);
}

void checker_enter(Cpu *cpu)
{
    Checker *checker = cpu->checker;

    checker->is_called = true;
    checker->depth = 0;
    checker->controls = rules_of(cpu)->controls ? rules_of(cpu)->controls(cpu) : 0;
    record(cpu, &checker->root);
}

/* Records that are no higher on the stack are of functions that have left by a tail call or an exception. */
static const OpenCall *push(const Cpu *cpu)
{
    Checker *checker = cpu->checker;
    uint64_t sp = stack_pointer(cpu);

    while (checker->depth && checker->calls[checker->depth - 1].sp <= sp)
        checker->depth--;
    if (checker->depth == MOST_CALLS) {
        checker->depth = MOST_CALLS / 2;
        memcpy(checker->calls, &checker->calls[MOST_CALLS / 2], sizeof checker->calls / 2);
    }
    record(cpu, &checker->calls[checker->depth]);
    return &checker->calls[checker->depth++];
}

static void check_guest(const Boundary *boundary)
{
    if (rules_of(boundary->cpu)->check_boundary)
        rules_of(boundary->cpu)->check_boundary(boundary);
}

static void check_call(const Boundary *boundary)
{
    const GuestRules *rules = rules_of(boundary->cpu);
    unsigned excess =
        (stack_pointer(boundary->cpu) + rules->stack_bias + rules->link_size) & (rules->stack_alignment - 1);
    uint64_t address = excess ? boundary_blame(boundary) : 0;

    if (address)
        cpu_report(boundary->cpu, FINDING_STACK_ALIGNMENT, address,
                   "the stack is not aligned to %u bytes at this call; reserve %u more bytes before it",
                   rules->stack_alignment, excess);
    check_guest(boundary);
}

/* How far the stack pointer is above where it should be after the return. */
static int64_t slip_of(const Cpu *cpu, const OpenCall *call)
{
    return (int64_t)(stack_pointer(cpu) - call->sp - rules_of(cpu)->link_size);
}

static bool returns_to(const Cpu *cpu, const OpenCall *call, uint64_t target)
{
    return target == call->link || target == call->link + rules_of(cpu)->link_skip;
}

/* A return that goes a whole frame too far up is an unwinder's. */
static bool is_near(const Cpu *cpu, const OpenCall *call, How how)
{
    int64_t slip = slip_of(cpu, call) - how.popped;

    return slip > -LARGEST_SLIP && slip < (int64_t)rules_of(cpu)->least_frame;
}

/* In the usual convention, a function pops only the address of a structure, which it also returns. */
static bool may_pop(const Boundary *boundary, unsigned popped)
{
    const Cpu *cpu = boundary->cpu;
    const GuestRules *rules = rules_of(cpu);
    uint64_t argument = 0;

    if (!rules->callee_may_pop || cpu->checker->checks->is_program)
        return rules->callee_may_pop;
    return popped == rules->link_size && memory_read(cpu->memory, stack_pointer(cpu) - popped, &argument, popped) &&
           argument == read_slot(cpu, rules->place(cpu, rules->integer_result).slot);
}

static bool check_window(const Boundary *boundary, const OpenCall *call)
{
    const Cpu *cpu = boundary->cpu;
    int opened = (int)sign_extend(window_of(cpu) - call->window, 3); /* there are eight */
    uint64_t address = opened ? boundary_blame(boundary) : 0;

    if (address)
        cpu_report(cpu, FINDING_WINDOW_IMBALANCE, address, "the function returns after %s",
                   opened > 0 ? "a save that it has not undone; return by ret and restore"
                              : "a restore that undoes no save of its own; without a save, return by retl");
    return !opened;
}

static bool check_stack_pointer(const Boundary *boundary, const OpenCall *call, How how)
{
    int64_t slip = slip_of(boundary->cpu, call);

    if (!slip || (slip == how.popped && may_pop(boundary, how.popped)))
        return true;

    uint64_t address = check_window(boundary, call) ? boundary_blame(boundary) : 0;
    if (address)
        cpu_report(boundary->cpu, FINDING_STACK_POINTER, address,
                   "the function returns with the stack pointer %" PRIu64
                   " bytes too %s; release just the stack that it has reserved",
                   slip < 0 ? -(uint64_t)slip : (uint64_t)slip, slip < 0 ? "low" : "high");
    return false;
}

static void check_preserved(const Boundary *boundary, const OpenCall *call)
{
    const Cpu *cpu = boundary->cpu;
    const GuestRules *rules = rules_of(cpu);
    char names[8 * MOST_PRESERVED], *end = names;
    uint64_t now[MOST_PRESERVED];
    unsigned count = 0;

    read_preserved(cpu, now);
    if (memcmp(now, call->preserved, sizeof *now * cpu->checker->preserved_count) == 0)
        return;
    for (unsigned i = 0; i < cpu->checker->preserved_count; i++)
        if ((now[i] ^ call->preserved[i]) & rules->kept_bits)
            end = stpcpy(stpcpy(end, count++ ? ", " : ""), rules->place(cpu, rules->preserved[i]).name);

    uint64_t address = count && check_window(boundary, call) ? boundary_blame(boundary) : 0;
    if (address)
        cpu_report(cpu, FINDING_CALLEE_SAVED, address,
                   "the function returns with %s changed; save and restore %s, or use other registers", names,
                   count > 1 ? "them" : "it");
}

static void check_return(const Boundary *boundary, const OpenCall *call, How how)
{
    if (check_stack_pointer(boundary, call, how) || window_of(boundary->cpu) == call->window)
        check_preserved(boundary, call);
    check_guest(boundary);
}

static void check_controls(const Boundary *boundary)
{
    const Cpu *cpu = boundary->cpu;
    uint64_t changed = rules_of(cpu)->controls ? rules_of(cpu)->controls(cpu) ^ cpu->checker->controls : 0;

    if (changed)
        cpu_report(cpu, FINDING_CALLEE_SAVED, boundary->from,
                   "the function returns with the modes in %s changed; save and restore them",
                   rules_of(cpu)->control_name(changed));
}

/* A wrong stack pointer most often shows as a return to something that is no code. */
static void check_lost_return(Boundary *boundary, const OpenCall *call, How how)
{
    boundary->link = call->link;
    if (memory_code(boundary->cpu->memory, boundary->target) == MEMORY_CODE_NONE)
        check_stack_pointer(boundary, call, how);
}

static void observe_in_function(Boundary *boundary, How how)
{
    const Cpu *cpu = boundary->cpu;
    Checker *checker = cpu->checker;
    const OpenCall *newest = checker->depth ? &checker->calls[checker->depth - 1] : &checker->root;

    if (how.is_call) {
        push(cpu);
        if (!checker->has_private_calls)
            check_call(boundary);
        return;
    }
    boundary->is_return = true;
    if (returns_to(cpu, &checker->root, boundary->target)) {
        boundary->results = checker->results;
        check_return(boundary, &checker->root, how);
        check_controls(boundary);
        checker->is_called = false;
    } else if (returns_to(cpu, newest, boundary->target)) {
        if (slip_of(cpu, newest) && is_near(cpu, newest, how))
            check_window(boundary, newest);
        checker->depth--;
    } else if (how.is_return) {
        check_lost_return(boundary, newest, how);
    }
}

/* Returns whether the transfer ends a recorded call. */
static bool end_call(Boundary *boundary, How how)
{
    const Cpu *cpu = boundary->cpu;
    Checker *checker = cpu->checker;
    const OpenCall *newest = &checker->calls[checker->depth - 1];

    for (unsigned depth = checker->depth - 1; slip_of(cpu, newest) != how.popped && depth--;) {
        if (returns_to(cpu, &checker->calls[depth], boundary->target) && !slip_of(cpu, &checker->calls[depth])) {
            checker->depth = depth;
            return true;
        }
    }
    if (!is_near(cpu, newest, how))
        return false;

    Boundary back = *boundary;
    back.is_return = true;
    back.link = newest->link;
    back.results.stacked = rules_of(cpu)->stacked_results;
    if (!returns_to(cpu, newest, boundary->target)) {
        if (how.is_return)
            check_lost_return(&back, newest, how);
        return false;
    }
    check_return(&back, newest, how);
    checker->depth--;
    return true;
}

static void observe_in_program(Boundary *boundary, How how)
{
    Checker *checker = boundary->cpu->checker;

    if (!how.is_call && checker->depth && end_call(boundary, how))
        return;
    if (how.is_return) {
        checker->depth = 0;
        return;
    }
    boundary->link = push(boundary->cpu)->link;
    if (how.starts_function)
        check_call(boundary);
}

static uint64_t observe(Cpu *cpu, uint64_t bits, uint64_t from, uint64_t target)
{
    How how = {.bits = (uint32_t)bits};
    Boundary boundary = {cpu, .mode = how.mode, .from = from, .target = target};

    if (cpu->checker->checks->is_program)
        observe_in_program(&boundary, how);
    else if (cpu->checker->is_called)
        observe_in_function(&boundary, how);
    return 0;
}

static IrRef leaves_mapping(Lifter *lifter, IrRef target)
{
    Memory *memory = lifter->cpu->memory;
    bool stays = lifter->cpu->checker->checks->is_program && ir_is_const(lifter->ir, target) &&
                 in_one_module(memory, lifter->pc, lifter->ir->ops[target].imm);
    Mapping own;

    if (stays || !memory_find(memory, lifter->pc, &own))
        return ir_const(lifter->ir, 0);
    return ir_cmp_imm(lifter->ir, COND_GEU, ir_op_imm(lifter->ir, IR_SUB, target, own.start), own.end - own.start);
}

void lift_checked_transfer(Lifter *lifter, Transfer transfer)
{
    static const IrHelper helper = {"observe", observe};
    const Checks *checks = lifter->cpu->checker->checks;
    bool is_loader = in_loader(checks, transfer.from);
    /* The loader enters a function that it has just bound by a jump, or by a return that pops its own arguments. */
    bool is_return = transfer.code == IR_RETURN && !(is_loader && transfer.popped > rules_of(lifter->cpu)->link_size);
    How how = {.mode = lifter->mode & MODE_GUEST,
               .is_call = transfer.code == IR_CALL,
               .is_return = is_return,
               .starts_function = transfer.code == IR_CALL || transfer.is_stub || is_loader,
               .popped = is_return ? transfer.popped & 0x1fff : 0};
    bool always = !checks->is_program && transfer.code != IR_JUMP;

    ir_remark(lifter->ir, IR_OBSERVE, always ? ir_const(lifter->ir, 1) : leaves_mapping(lifter, transfer.target),
              &helper, how.bits, ir_const(lifter->ir, transfer.from), transfer.target);
}
