/* Runs the fuzzer without libFuzzer, in any build: fuzz_engines FIRST COUNT tries that many seeds. The first program
 * that fails is cut down to the statements that it needs, and shown. */
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "decode/number.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/grammar.h"

enum { PATIENCE = 20 }; /* seconds, for one program */

/* Tries seeds in a process of their own. On failure, the tape has the seed. */
static bool passes(uint8_t *tape, uint64_t first, uint64_t count, bool is_quiet)
{
    int status;

    if (fork() == 0) {
        if (is_quiet)
            close(STDERR_FILENO);
        for (uint64_t seed = first; seed < first + count; seed++) {
            alarm(PATIENCE);
            LLVMFuzzerTestOneInput(memcpy(tape, &seed, sizeof seed), TAPE_SIZE);
        }
        _exit(0);
    }
    return wait(&status) > 0 && status == 0;
}

static void cut_down(uint8_t *tape, uint64_t seed)
{
    for (size_t run = 256; run; run /= 4) {
        for (uint8_t *part = tape + TAPE_SEED_SIZE; part < tape + TAPE_SIZE; part += run) {
            uint8_t former[TAPE_SIZE];

            memcpy(former, part, run);
            memset(part, TAPE_OMIT, run);
            if (memcmp(former, part, run) != 0 && passes(tape, seed, 1, true))
                memcpy(part, former, run);
        }
    }
}

int main(int argc, char **argv)
{
    uint8_t *tape = mmap(NULL, TAPE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t seed, count;

    if (argc != 3 || !number_parse(argv[1], &seed) || !number_parse(argv[2], &count) || tape == MAP_FAILED) {
        fputs("Usage: fuzz_engines FIRST COUNT\n", stderr);
        return strcmp(argv[argc - 1], "--help") == 0 ? 0 : 2;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (passes(tape, seed, count, true))
        return 0;
    memcpy(&seed, tape, sizeof seed);
    cut_down(tape, seed);
    passes(tape, seed, 1, false);
    fprintf(stderr, "Seed %" PRIu64 " fails.\n", seed);
    return 1;
}
