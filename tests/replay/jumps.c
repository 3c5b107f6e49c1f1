/* Runs a self-checking guest as a target of the debugger. Now and then, and at the end, it jumps to earlier counts and
 * must find the registers and memory of the first pass. The guest must still succeed, and must print nothing twice.
 *
 *   replay_jumps [-s] PROGRAM [SEED]     -s leaves out shared memory, which the guest's children write */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "debugger/linux/target.h"

enum { MOST_SAMPLES = 48, LAST_JUMPS = 16, PAGE = 4096, MOST_HASHED = 1 << 20 /* at each end of a mapping */ };

typedef struct {
    uint64_t count, registers, memory;
    Checkpoint *checkpoint;
} Sample;

static Target *target;
static Sample samples[MOST_SAMPLES];
static size_t sample_count;
static bool skips_shared;
static uint64_t seed = 1;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "at count %" PRIu64 ": %s\n", target ? target->now : 0, what);
    exit(1);
}

static uint64_t below(uint64_t limit)
{
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (seed >> 24) % limit;
}

static uint64_t mix(uint64_t hash, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash << 5 | hash >> 59) * 5 + words[i];
    return hash;
}

static uint64_t hash_registers(void)
{
    TargetThread thread;
    uint64_t hash = 0;

    for (size_t i = 0; target->ops->thread_at(target, i, &thread); i++) {
        hash = mix(hash, (uint64_t[]){thread.id, thread.system_id, thread.is_blocked}, 3);
        for (unsigned index = 0; index < target->guest->register_count; index++) {
            uint64_t value[8] = {0};

            target->guest->read_register(thread.cpu, index, value);
            hash = mix(hash, value, 8);
        }
    }
    return hash;
}

/* Page by page, since the same map can be cut into mappings in several ways. */
static uint64_t hash_memory(void)
{
    TargetThread thread;
    uint64_t hash = 0;

    target->ops->thread_at(target, 0, &thread);
    for (Mapping m = {0}; memory_find(thread.cpu->memory, m.end, &m);) {
        for (uint64_t at = m.start; at < m.end; at += PAGE) {
            uint64_t page[PAGE / 8];

            if (at - m.start >= MOST_HASHED)
                at = MAX(at, m.end - MOST_HASHED);
            if ((m.shared && skips_shared) || !target->ops->read(target, at, page, PAGE))
                memset(page, 0, PAGE);
            hash = mix(mix(hash, (uint64_t[]){at, m.access, m.inode}, 3), page, PAGE / 8);
        }
    }
    return hash;
}

static TargetEvent run_to(uint64_t count)
{
    TargetEvent event = {.kind = TARGET_REACHED};

    while (target->now < count && event.kind != TARGET_ENDED) {
        target->ops->run(target, count, below(2) ? 0 : ~0U, &event);
        if (event.kind == TARGET_SIGNAL || event.kind == TARGET_SYSTEM_CALL)
            target->ops->run(target, target->now + 1, 0, &event);
        require(event.kind != TARGET_TRAPPED, event.text);
    }
    return event;
}

static void add_sample(void)
{
    if (sample_count == MOST_SAMPLES) {
        size_t victim = 1 + below(sample_count - 1);

        if (samples[victim].checkpoint)
            target->ops->drop(target, samples[victim].checkpoint);
        memmove(&samples[victim], &samples[victim + 1], (--sample_count - victim) * sizeof *samples);
    }
    samples[sample_count] = (Sample){target->now, hash_registers(), hash_memory(), NULL};
    if (!sample_count || !below(4))
        require((samples[sample_count].checkpoint = target->ops->save(target)), "no checkpoint");
    sample_count++;
}

static void jump_to(size_t index)
{
    Sample *sample = &samples[index], *base = sample;
    off_t printed = lseek(STDOUT_FILENO, 0, SEEK_END);

    while (base > samples && (!base->checkpoint || !below(4)))
        base--;
    if (sample->count < target->now || below(2))
        require(target->ops->restore(target, base->checkpoint), "cannot restore");
    run_to(sample->count);
    require(target->now == sample->count, "the replay has ended early");
    require(hash_registers() == sample->registers, "the registers differ");
    require(hash_memory() == sample->memory, "the memory differs");
    require(skips_shared || lseek(STDOUT_FILENO, 0, SEEK_END) == printed, "the replay has printed");
    if (!sample->checkpoint && !below(4))
        sample->checkpoint = target->ops->save(target);
}

/* Strides grow with the count, so that both short and long programs are sampled all over. */
static TargetEvent run_through(void)
{
    TargetEvent event = {0};

    for (add_sample(); event.kind != TARGET_ENDED;) {
        event = run_to(target->now + 1 + below(below(4) ? target->now / 2 + 20000 : 100));
        add_sample();
        if (!below(6)) {
            jump_to(below(sample_count));
            jump_to(sample_count - 1);
        }
    }
    return event;
}

int main(int argc, char **argv)
{
    char error[PROCESS_ERROR_SIZE];

    if (argc > 1 && !strcmp(argv[1], "run")) /* the guest's execve */
        return execv(TERCET, argv);
    skips_shared = argc > 1 && !strcmp(argv[1], "-s");
    argv += 1 + skips_shared;
    require(argv[0], "no program");
    if (argv[1])
        seed = strtoull(argv[1], NULL, 0);
    require(dup2(memfd_create("output", MFD_CLOEXEC), STDOUT_FILENO) >= 0, "no file for the output");

    ProcessOptions options = {.path = argv[0],
                              .file = -1,
                              .argv = (char *[]){argv[0], NULL},
                              .envp = environ,
                              .command = (char *[]){"tercet", "run", NULL}};

    target = linux_target_create(&options, error);
    require(target, error);

    TargetEvent end = run_through();

    for (off_t at = 0, size; (end.is_fatal || end.number) && (size = pread(STDOUT_FILENO, error, PAGE, at)) > 0;)
        at += (off_t)fwrite(error, 1, size, stderr);
    require(!end.is_fatal && !end.number, end.is_fatal ? end.name : "the guest has failed");
    for (int i = 0; i < LAST_JUMPS; i++)
        jump_to(below(sample_count));
    for (size_t i = 0; i < sample_count; i++)
        if (samples[i].checkpoint)
            target->ops->drop(target, samples[i].checkpoint);
    target->ops->destroy(target);
    return 0;
}
