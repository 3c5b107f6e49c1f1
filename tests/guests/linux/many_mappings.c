// targets: sparc64 i386
// Thousands of mappings work. With an argument it takes all that the kernel allows, and code still runs and changes.
#include "calls.h"
#include "generated_code.h"

#include <sys/mman.h>
#include <sys/wait.h>

enum { FEW = 4000, MOST = 70000, HOT_CALLS = 300, RW = PROT_READ | PROT_WRITE };

static unsigned char *pages[MOST];

static void rewrite_and_call(unsigned char *at, uint32_t value)
{
    assemble(at, value);
    publish(at);
    for (int i = 0; i < HOT_CALLS; i++)
        require("the latest version runs", call(at), value);
}

/* Neighbours differ, so that they stay apart. */
static int map_pages(int wanted)
{
    for (int i = 0; i < wanted; i++) {
        pages[i] = mmap(NULL, 1, i % 2 ? RW | PROT_EXEC : PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages[i] == MAP_FAILED) {
            EQUAL(errno, ENOMEM);
            return i;
        }
    }
    return wanted;
}

int main(int argc, char **argv)
{
    const size_t page = sysconf(_SC_PAGESIZE);
    unsigned char *wide = mmap(NULL, 3 * page, RW | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int status;

    (void)argv;
    rewrite_and_call(wide + page, 1);

    const int count = map_pages(argc > 1 ? MOST : FEW);

    HOLDS(count >= FEW);
    for (uint32_t version = 2; version < 12; version++)
        rewrite_and_call(wide + page, version);
    for (int i = 1; i < count; i += 2 * (count / 50))
        rewrite_and_call(pages[i], i);
    if (fork() == 0) {
        rewrite_and_call(pages[1], 5);
        _exit(0);
    }
    HOLDS(wait(&status) > 0 && status == 0);
    for (int i = 0; i < count; i++)
        require("munmap", munmap(pages[i], page), 0);
    EQUAL(map_pages(FEW), FEW);
    for (int i = 1; i < FEW; i += 200)
        EQUAL(*pages[i], 0);
    return failed;
}
