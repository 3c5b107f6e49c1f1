/* The JIT against the interpreter. A random program runs on two machines, which must agree at every stop. */
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "decode/asm/asm.h"
#include "machine/api/internal.h"
#include "machine/internal.h"
#include "system/leon3/board.h"
#include "tests/fuzz/engines/programs.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_STOPS = 400, SMALL_CACHE = 1 << 20, CACHE = 32 << 20, FILLED_REGISTERS = 128 };
enum { LONGEST_SLEEP = 20000000 /* nanoseconds */, LARGEST_SCREEN = 1 << 16 };

typedef struct {
    Memory *memory;
    Machine *machine;
    Cpu *cpu;
    Board *board; /* if set, it owns the rest */
} Side;

typedef struct {
    Random random;
    const Arch *arch;
    const Guest *guest;
    Engine engine;
    bool is_checked, is_writable;
    unsigned windows; /* of a board, or 0 */
    bool steps;       /* the reference does, so that nothing is folded from one instruction into the next */
    TcAssembly code;
    Side sides[2];
} Trial;

#define EACH_SIDE(side, trial) for (Side *side = (trial)->sides; side < (trial)->sides + 2; side++)

static Writer writer;
static struct sigaction former_actions[NSIG];

static void on_fault(int signal, siginfo_t *info, void *context)
{
    if (!machine_recover(info, context))
        sigaction(signal, &former_actions[signal], NULL);
}

static void catch_faults(void)
{
    static bool is_done;
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};

    if (!is_done) {
        sigaction(SIGSEGV, &action, &former_actions[SIGSEGV]);
        sigaction(SIGFPE, &action, &former_actions[SIGFPE]);
    }
    is_done = true;
}

static void create_side(const Trial *trial, Side *side, Engine engine, size_t cache_size)
{
    const unsigned bits = trial->guest->address_bits, both = MEMORY_READ | MEMORY_WRITE;
    Memory *memory = side->memory = trial->is_checked ? memory_create_checked(bits) : memory_create(bits, 4096);

    REQUIRE(
        memory && !memory_map(memory, &(Mapping){CODE, CODE + CODE_SIZE, .access = both}, -1) &&
            !memory_map(memory, &(Mapping){DATA, DATA + DATA_SIZE, .access = both}, -1) &&
            memory_write(memory, CODE, trial->code.bytes, trial->code.size) &&
            !memory_protect(memory, CODE, CODE + CODE_SIZE, MEMORY_EXECUTE | (trial->is_writable ? both : MEMORY_READ)),
        "no memory for the guest");
    side->machine =
        machine_create(&(MachineOptions){trial->guest, trial->guest->models, memory, engine, cache_size,
                                         .is_private = trial->is_checked, .hears_sigfpe = !trial->is_checked});
    side->cpu = side->machine ? machine_add_cpu(side->machine, NULL) : NULL;
    REQUIRE(side->cpu, "no memory for the machine");
}

static int receive(void *context, BoardPort port, uint8_t *bytes, size_t most, bool is_idle)
{
    (void)context, (void)is_idle;
    memset(bytes, 'a' + port, most);
    return (int)most;
}

/* Only a board that sleeps gets far in time, and it may do so for years. */
static bool on_frame(void *context, Board *board, uint64_t nanoseconds)
{
    (void)context, (void)board;
    return nanoseconds < LONGEST_SLEEP;
}

static void read_screen(const Board *board)
{
    uint32_t width, height;

    if (board_screen_size(board, &width, &height) && width * height <= LARGEST_SCREEN) {
        uint8_t *rgb = malloc((size_t)3 * width * height);

        REQUIRE(rgb, "no memory for the screen");
        board_read_screen(board, rgb);
        free(rgb);
    }
}

/* The code and the data lie in its PROM, which is changed to suit them. */
static void create_board(const Trial *trial, Side *side, Engine engine)
{
    char path[32], error[BOARD_ERROR_SIZE];
    int file = memfd_create("image", 0);

    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    REQUIRE(write(file, trial->code.bytes, trial->code.size) > 0, "no memory for the image");

    Board *board =
        board_create(&(BoardOptions){path, true, CODE, trial->windows, 1, engine, .can_replay = trial->is_checked,
                                     .host = {.receive = receive, .on_frame = on_frame}},
                     error);

    close(file);
    REQUIRE(board, "%s", error);

    Cpu *cpu = &board_cpu(board)->sparc.cpu;

    *side = (Side){cpu->memory, board_machine(board), cpu, board};
    memory_protect(side->memory, DATA, DATA + DATA_SIZE, MEMORY_READ | MEMORY_WRITE);
    memory_unmap(side->memory, DATA + DATA_SIZE, PROM_START + PROM_SIZE);
    if (trial->is_writable)
        memory_protect(side->memory, CODE, CODE + CODE_SIZE, MEMORY_READ | MEMORY_WRITE | MEMORY_EXECUTE);
}

static void destroy_side(const Side *side)
{
    if (side->board) {
        board_destroy(side->board);
        return;
    }
    machine_destroy(side->machine);
    memory_destroy(side->memory);
}

static void change_register(Trial *trial, unsigned index)
{
    const GuestRegister *r = &trial->guest->registers[index];
    uint64_t value[TC_REGISTER_SIZE / 8];

    if (r->kind == REGISTER_STATUS || r->kind == REGISTER_PC || r->bits == 80)
        return;
    for (unsigned i = 0; 64 * i < r->bits; i++)
        value[i] = i && r->lane_bits && !one_in(&trial->random, 4) ? value[0] : edge_value(&trial->random);
    EACH_SIDE (side, trial)
        trial->guest->write_register(side->cpu, index, value);
}

static void change_word(Trial *trial, uint64_t address)
{
    uint64_t value = edge_value(&trial->random);

    value = trial->guest->big_endian ? __builtin_bswap64(value) : value;
    EACH_SIDE (side, trial)
        memory_write(side->memory, address, &value, sizeof value);
}

static void change_state(Trial *trial)
{
    for (unsigned i = 0; i < MIN(trial->guest->register_count, FILLED_REGISTERS); i++)
        change_register(trial, i);
    for (unsigned i = 0; i < BUSY_SIZE; i += 8)
        change_word(trial, BUSY_DATA + i);
}

static void start(Trial *trial)
{
    change_state(trial);
    EACH_SIDE (side, trial)
        trial->guest->enter(side->cpu, &(GuestEntry){CODE, .stack_top = STACK_TOP});
}

/* Moves some code to its next tier, which the default engine would do only after millions of instructions. */
static void hurry(Trial *trial)
{
    Machine *machine = trial->sides[0].machine;
    Runner *runner = trial->sides[0].cpu->runner;
    const BlockTable *table = machine->table;
    const uint64_t flushes = machine->stats.flushes;

    world_enter(runner);
    for (size_t i = 0; machine->stats.flushes == flushes && i <= table->mask; i++) {
        Node *node = node_of(table->chains[i]);

        if (node && node->entry && one_in(&trial->random, node->entry->region->style == JIT_QUICK ? 2 : 8))
            cache_improve(runner, node->entry->region);
        else if (node && (!node->entry || is_baseline(node->entry)) && trial->engine == ENGINE_AUTO &&
                 one_in(&trial->random, 8))
            node->block.fuse = 0;
    }
    world_leave(runner);
}

#define AGREE(trial, what, ours, theirs)                                                                         \
    REQUIRE((uint64_t)(ours) == (uint64_t)(theirs),                                                              \
            "%s\n\n%s, engine %d, %s memory: after %" PRIu64 " instructions, at 0x%" PRIx64 ", %s is 0x%" PRIx64 \
            " and should be 0x%" PRIx64,                                                                         \
            writer.text, (trial)->guest->name, (trial)->engine, (trial)->is_checked ? "checked" : "direct",      \
            (trial)->sides[1].cpu->executed, (trial)->sides[1].cpu->at.pc, what, (uint64_t)(ours), (uint64_t)(theirs))

static void compare_registers(const Trial *trial)
{
    for (unsigned i = 0; i < trial->guest->register_count; i++) {
        const GuestRegister *r = &trial->guest->registers[i];
        uint64_t values[2][TC_REGISTER_SIZE / 8];

        for (int side = 0; side < 2; side++) {
            values[side][(r->bits - 1) / 64] = 0;
            trial->guest->read_register(trial->sides[side].cpu, i, values[side]);
        }
        for (unsigned word = 0; 64 * word < r->bits; word++)
            AGREE(trial, r->name, values[0][word], values[1][word]);
    }
}

static void compare_data(const Trial *trial)
{
    static uint8_t bytes[2][DATA_SIZE];
    char name[32];
    size_t i = 0;

    for (int side = 0; side < 2; side++)
        memory_read(trial->sides[side].memory, DATA, bytes[side], DATA_SIZE);
    if (memcmp(bytes[0], bytes[1], DATA_SIZE) == 0)
        return;
    while (bytes[0][i] == bytes[1][i])
        i++;
    snprintf(name, sizeof name, "the byte at 0x%zx", DATA + i);
    AGREE(trial, name, bytes[0][i], bytes[1][i]);
}

/* Runs both machines to the next stop of the first, and returns the kind of its trap, or 0. */
static uint32_t advance(Trial *trial, uint64_t budget)
{
    Cpu *ours = trial->sides[0].cpu, *theirs = trial->sides[1].cpu;
    Stop stop = machine_run(ours, budget), reference = STOP_BUDGET;

    REQUIRE(stop != STOP_MISMATCH, "%s\n\n%s: %s", writer.text, trial->arch->name, machine_mismatch(ours));
    theirs->trap.kind = 0;
    while (reference == STOP_BUDGET && theirs->executed < ours->executed)
        reference = machine_run(theirs, trial->steps ? 1 : ours->executed - theirs->executed);
    if (reference == STOP_BUDGET && stop == STOP_TRAP)
        machine_run(theirs, 1);
    AGREE(trial, "the count", ours->executed, theirs->executed);
    AGREE(trial, "the trap", ours->trap.kind, theirs->trap.kind);
    if (stop == STOP_TRAP)
        AGREE(trial, "the trap's value", ours->trap.value, theirs->trap.value);
    compare_registers(trial);
    compare_data(trial);
    return ours->trap.kind;
}

/* An instruction that traps is skipped, and a program that has ended or is lost starts again. */
static void run(Trial *trial)
{
    Random *random = &trial->random;
    const bool is_gpu = trial->arch->family == ARCH_R600;
    const uint64_t total = (is_gpu || trial->steps ? 4000 : 20000) << below(random, 4);
    const Cpu *cpu = trial->sides[0].cpu;

    start(trial);
    for (unsigned stops = 1; stops < (is_gpu ? MOST_STOPS / 10 : MOST_STOPS) && cpu->executed < total; stops++) {
        uint64_t before = cpu->executed;
        uint32_t trap =
            advance(trial, one_in(random, 8) ? 1 + below(random, 300) : JIT_MARGIN + below(random, total / 2));

        if (trap == TRAP_END || trap == TRAP_FETCH || (trap && one_in(random, 100)))
            start(trial);
        else if (trap)
            EACH_SIDE (side, trial)
                trial->guest->skip(side->cpu);
        change_word(trial, BUSY_DATA + 8 * below(random, 8));
        if (below(random, total / 4) < cpu->executed - before || one_in(random, 100))
            hurry(trial);
    }
}

/* A board takes its own traps, so it stops only when its budget is spent, or for good. */
static void run_board(Trial *trial)
{
    const Side *ours = &trial->sides[0], *theirs = &trial->sides[1];
    BoardStop stop = BOARD_REACHED;

    change_state(trial);
    for (int turns = between(&trial->random, 2, 8); turns && stop == BOARD_REACHED; turns--) {
        const uint64_t until = ours->cpu->executed + JIT_MARGIN + below(&trial->random, 20000);

        stop = board_run(ours->board, until);
        REQUIRE(stop != BOARD_MISMATCH, "%s\n\nleon3: %s", writer.text, machine_mismatch(ours->cpu));

        const BoardStop reference = board_run(theirs->board, until);
        AGREE(trial, "the count", ours->cpu->executed, theirs->cpu->executed);
        AGREE(trial, "the stop", stop, reference);
        AGREE(trial, "the time", board_cycles(ours->board), board_cycles(theirs->board));
        read_screen(ours->board);
        compare_registers(trial);
        compare_data(trial);
        change_word(trial, BUSY_DATA + 8 * below(&trial->random, 8));
        hurry(trial);
    }
}

static Trial choose_trial(uint64_t seed)
{
    static const Engine engines[] = {ENGINE_AUTO, ENGINE_AUTO, ENGINE_AUTO, ENGINE_AUTO, ENGINE_JIT, ENGINE_LOCKSTEP};
    static const unsigned windows[] = {3, 4, 7, 8, 8, 8, LEON_MOST_WINDOWS};
    enum { PROCESSORS = 5 };
    Trial trial = {.random = {seed}};
    Random *random = &trial.random;

    trial.arch = &arch_table[one_in(random, 8) ? between(random, PROCESSORS, ARCH_COUNT - 1)
                                               : between(random, 0, PROCESSORS - 1)];
    trial.windows = trial.arch == arch_named("sparc") && one_in(random, 2) ? PICK(random, windows) : 0;
    trial.guest = trial.windows ? &leon3_guest : guest_of((const TcArch *)trial.arch);
    trial.engine = PICK(random, engines);
    trial.is_checked = one_in(random, 4) || trial.arch->family == ARCH_R600;
    trial.is_writable = one_in(random, 8);
    trial.steps = one_in(random, 8);
    return trial;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    writer_start(&writer, data, size);

    Trial trial = choose_trial(random_bits(&writer.random));

    write_program(&writer, trial.arch, trial.windows);
    REQUIRE(asm_assemble(trial.arch, writer.text, writer.length, CODE, &trial.code), "%s: %s: %.60s", trial.arch->name,
            trial.code.errors->message, writer.text + trial.code.errors->offset);
    catch_faults();

    /* Only the first to be made can start at host address 0. */
    for (unsigned i = 0, first = one_in(&trial.random, 4); i < 2; i++) {
        const Engine engine = i == first ? trial.engine : ENGINE_INTERP;

        if (trial.windows)
            create_board(&trial, &trial.sides[i != first], engine);
        else
            create_side(&trial, &trial.sides[i != first], engine, one_in(&trial.random, 8) ? SMALL_CACHE : CACHE);
    }
    if (trial.windows)
        run_board(&trial);
    else
        run(&trial);
    EACH_SIDE (side, &trial)
        destroy_side(side);
    asm_free(&trial.code);
    return 0;
}
