// targets: sparc32plus sparc64 i386 x86_64
// A page that holds hot code stays writable: for the kernel, and for a thread that stores while it is reprotected.
#include "check.h"
#include "generated_code.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIZE = 8192, HOT_CALLS = 1000, ROUNDS = 1000, RW = PROT_READ | PROT_WRITE };

static unsigned char *page;
static volatile int done;

static void heat(void)
{
    require("mprotect", mprotect(page, SIZE, RW), 0);
    require("mprotect", mprotect(page, SIZE, RW | PROT_EXEC), 0);
    for (int i = 0; i < HOT_CALLS; i++)
        require("the function", call(page), 7);
}

static void *keep_storing(void *word)
{
    while (!done)
        ++*(volatile uint32_t *)word;
    return NULL;
}

int main(void)
{
    pthread_t thread;

    page = mmap(NULL, SIZE, RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assemble(page, 7);
    publish(page);

    void *word = page + FUNCTION_SIZE;
    heat();
    check("a shared futex can be woken", syscall(SYS_futex, word, FUTEX_WAKE, 1, 0, 0, 0), 0);
    heat();
    check("and waited for", syscall(SYS_futex, word, FUTEX_WAIT, 1, 0, 0, 0) < 0 ? errno : 0, EAGAIN);

    require("pthread_create", pthread_create(&thread, NULL, keep_storing, word), 0);
    for (int round = 0; round < ROUNDS; round++)
        heat();
    done = 1;
    pthread_join(thread, NULL);
    return failed;
}
