// targets: sparc32plus sparc64 i386 x86_64
// Output, shared files and reads that block happen exactly once, while memory is mapped, moved and discarded between
// them. It is at its most useful under the debugger, which goes back and forth over it.
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 40, BLOCK = 1 << 16, RW = PROT_READ | PROT_WRITE };

static int channel[2];
static volatile unsigned signals, noise;

static void on_signal(int number)
{
    signals++;
}

static void spin(void)
{
    for (int i = 0; i < 3000; i++)
        noise = noise * 33 + i;
}

static void *receive(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        char halves[2][2];
        struct iovec buffers[] = {{halves[0], 2}, {halves[1], 2}};

        require("readv", readv(channel[0], buffers, 2), 4);
        require("message", halves[0][0] + halves[1][1], 2 * round);
        spin();
    }
    return NULL;
}

static void shuffle_memory(void)
{
    unsigned *block = mmap(NULL, BLOCK, RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require("getrandom", getrandom(block, 64, 0), 64);
    clock_gettime(CLOCK_REALTIME, (struct timespec *)(block + 4096));
    spin();
    block = mremap(block, BLOCK, 4 * BLOCK, MREMAP_MAYMOVE);
    noise += block[0] + block[4096];
    mprotect(block, BLOCK, PROT_NONE);
    spin();
    mprotect(block, BLOCK, RW);
    madvise(block, BLOCK, MADV_DONTNEED);
    require("discarded page", block[0], 0);
    spin();
    munmap(block, 4 * BLOCK);
}

int main(void)
{
    int file = memfd_create("counter", 0);
    pthread_t thread;

    require("ftruncate", ftruncate(file, BLOCK), 0);
    require("pipe", pipe(channel), 0);
    signal(SIGUSR1, on_signal);
    require("pthread_create", pthread_create(&thread, NULL, receive, NULL), 0);

    volatile unsigned *counter = mmap(NULL, BLOCK, RW, MAP_SHARED, file, 0);

    for (unsigned round = 0, stored; round < ROUNDS; round++) {
        require("write", write(channel[1], (char[]){round, 0, 0, round}, 4), 4);
        printf("round %u\n", round);
        fflush(stdout);
        ++*counter;
        shuffle_memory();
        require("pread", pread(file, &stored, 4, 0), 4);
        check("the file", stored, 2 * round + 1);
        stored++;
        require("pwrite", pwrite(file, &stored, 4, 0), 4);
        raise(SIGUSR1);
    }
    require("pthread_join", pthread_join(thread, NULL), 0);
    check("signals", signals, ROUNDS);
    check("the mapping", *counter, 2 * ROUNDS);
    return failed;
}
