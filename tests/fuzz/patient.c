#include "tests/fuzz/patient.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "debugger/targets/board.h"
#include "debugger/targets/snippet.h"
#include "tests/fuzz/fuzz.h"

enum { LAST_COUNT = 400, LARGEST_COPY = 16 << 10, MOST_COPIES = 4, MOST_STOPS = 500 };

static const Patient *current;
static TargetOps snippet_ops, own_ops;
static unsigned stops; /* from 1, in the console */

/* The snippet's memory names no files, so the linker turns the symbols to the loader's. Each stop comes here, so
 * this also presses Ctrl-C for a breakpoint whose commands go round for ever. */
bool __real_symbols_refresh(Symbols *symbols, Memory *memory);

bool __wrap_symbols_refresh(Symbols *symbols, Memory *memory)
{
    if (stops && ++stops % MOST_STOPS == 0)
        raise(SIGINT);
    return __real_symbols_refresh(symbols, current->loaded.cpu ? current->loaded.cpu->memory : memory);
}

static void run_briefly(Target *target, uint64_t until, unsigned events, TargetEvent *event)
{
    if (target->now < LAST_COUNT)
        snippet_ops.run(target, MIN(until, LAST_COUNT), events, event);
    else
        *event = (TargetEvent){.kind = TARGET_ENDED};
}

/* Whatever GDB asks for, it gets the program. */
static int open_program(Target *target, const char *path)
{
    (void)target, (void)path;
    return open(current->loaded.path, O_RDONLY);
}

static const void *auxiliary_vector(Target *target, size_t *size)
{
    (void)target;
    *size = current->loaded.auxiliary_size;
    return current->loaded.auxiliary_vector;
}

static Target *start(void *context, bool checks, char error[CONSOLE_ERROR_SIZE])
{
    Patient *patient = context;

    current = patient;
    patient->c.has_findings = checks;

    Target *target = snippet_target_create(&patient->c, error);

    if (!target)
        return NULL;
    own_ops = snippet_ops = *target->ops;
    own_ops.run = run_briefly;
    own_ops.open_file = patient->loaded.cpu ? open_program : NULL;
    own_ops.auxiliary_vector = patient->loaded.cpu ? auxiliary_vector : NULL;
    target->ops = &own_ops;
    return target;
}

bool patient_of_assembly(Patient *patient, const char *arch, const char *text)
{
    char error[CASE_ERROR_SIZE];

    case_add(&patient->c, KEY_ARCH, "", arch);
    case_add(&patient->c, KEY_ENGINE, "", "interp");
    case_add(&patient->c, KEY_ASM, "", text);
    patient->debuggee = (Debuggee){.start = start, .context = patient};
    return case_resolve(&patient->c, error);
}

static Target *start_board(void *context, bool checks, char error[CONSOLE_ERROR_SIZE])
{
    (void)checks;
    current = context;
    return board_target_create(&(BoardOptions){current->image, .windows = 8, .ram_mib = 1, ENGINE_INTERP}, LAST_COUNT,
                               error);
}

void patient_of_board(Patient *patient, const char *path)
{
    patient->image = path;
    patient->debuggee = (Debuggee){.start = start_board, .context = patient};
}

static void copy_mapping(Patient *patient, const Mapping *mapping)
{
    Patch patch = {-1, mapping->start, .size = MIN(mapping->end - mapping->start, LARGEST_COPY)};

    patch.bytes = surely(calloc(1, patch.size));
    memory_force_read(patient->loaded.cpu->memory, mapping->start, patch.bytes, patch.size);
    *APPEND(patient->c.set.memory, patient->c.set.memory_count) = patch;
}

bool patient_of_program(Patient *patient, const char *path)
{
    const Cpu *cpu = (patient->loaded = load_program(path)).cpu;
    char entry[32];
    Mapping mapping = {0};

    if (!cpu)
        return false;
    snprintf(entry, sizeof entry, "%" PRIu64, cpu->at.pc);
    case_add(&patient->c, KEY_SET, "pc", entry);
    if (!patient_of_assembly(patient, cpu->guest->name, "nop"))
        return false;
    for (int i = 0; i < MOST_COPIES && memory_find(cpu->memory, mapping.end, &mapping); i++)
        if (mapping.inode)
            copy_mapping(patient, &mapping);
    return true;
}

void patient_free(Patient *patient)
{
    unload_program(&patient->loaded);
    case_free(&patient->c);
}

void patient_examine(Patient *patient, const char *commands)
{
    char *copy = surely(strdup(commands));
    ConsoleScript *scripts = NULL;
    size_t count = 0;

    for (char *rest = copy; rest;)
        *APPEND(scripts, count) = (ConsoleScript){.text = strsep(&rest, "\n")};
    stops = 1;
    console_run(&patient->debuggee, scripts, count, true);
    stops = 0;
    free(scripts);
    free(copy);
}
