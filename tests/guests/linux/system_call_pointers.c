// targets: sparc32plus sparc64 i386 x86_64
// Bad pointers give EFAULT from read, write, stat and pipe; read() may overwrite code that has already run.
#include "check.h"
#include "generated_code.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef SYS_stat64
#define SYS_full_stat SYS_stat64
#else
#define SYS_full_stat SYS_stat
#endif

enum { RELOADS = 200, HOT_CALLS = 1000, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static int ends[2];

static void check_efault(const char *name, const char *kind, long result)
{
    int error = result < 0 ? errno : 0;
    char what[80];

    snprintf(what, sizeof what, "errno of %s with %s pointer", name, kind);
    check(what, error, EFAULT);
}

/* Raw calls where the C library might touch the buffer itself. */
static void not_writable(const char *kind, void *bad)
{
    struct iovec vector = {bad, 4};
    char kept[8];

    check("write to the pipe", write(ends[1], "data", 4), 4);
    check_efault("read", kind, read(ends[0], bad, 4));
    check_efault("readv", kind, readv(ends[0], &vector, 1));
    check("bytes left in the pipe", read(ends[0], kept, sizeof kept), 4);
    check_efault("stat result", kind, syscall(SYS_full_stat, ".", bad));
    check_efault("pipe2", kind, syscall(SYS_pipe2, bad, 0));
}

static void not_accessible(const char *kind, void *bad)
{
    struct stat status;

    not_writable(kind, bad);
    check_efault("write", kind, write(ends[1], bad, 4));
    check_efault("writev", kind, writev(ends[1], bad, 1));
    check_efault("stat path", kind, syscall(SYS_full_stat, bad, &status));
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(ends[0]);

    close(descriptor);
    return descriptor;
}

static void bad_pointers(size_t page)
{
    char *pages = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);
    int lowest = lowest_free_descriptor();
    struct stat status;

    memset(pages, 'x', page);
    check("mprotect", mprotect(pages + page, page, PROT_NONE), 0);
    check("munmap", munmap(pages + 2 * page, page), 0);
    check("mprotect", mprotect(pages + 3 * page, page, PROT_READ), 0);
    not_accessible("a null", NULL);
    not_accessible("an inaccessible", pages + page);
    not_accessible("an unmapped", pages + 2 * page);
    not_accessible("a topmost", (void *)-page);
    not_writable("a read-only", pages + 3 * page);
    not_writable("a program text", (void *)assemble);
    check_efault("stat path", "an unterminated", stat(pages + page - 8, &status));
    check("lowest free descriptor after failed pipe2 calls", lowest_free_descriptor(), lowest);
}

static void read_over_code(size_t page)
{
    unsigned char *code = mmap(NULL, page, PROT_READ | PROT_WRITE | PROT_EXEC, ANONYMOUS, -1, 0);
    unsigned char next[FUNCTION_SIZE] __attribute__((aligned(4))) = {0};
    int wrong = 0, short_transfers = 0;

    assemble(code, 0);
    publish(code);
    for (uint32_t version = 0; version < RELOADS; version++) {
        for (int i = 0; i < HOT_CALLS; i++)
            wrong += call(code) != version * 4099;
        /* The new code is first read in beside the old, then written out from there and read in over it. */
        assemble(next, (version + 1) * 4099);
        short_transfers += write(ends[1], next, FUNCTION_SIZE) != FUNCTION_SIZE;
        short_transfers += read(ends[0], code + page / 2, FUNCTION_SIZE) != FUNCTION_SIZE;
        wrong += call(code) != version * 4099;
        short_transfers += write(ends[1], code + page / 2, FUNCTION_SIZE) != FUNCTION_SIZE;
        short_transfers += read(ends[0], code, FUNCTION_SIZE) != FUNCTION_SIZE;
        publish(code);
    }
    check("failed transfers to and from a code page", short_transfers, 0);
    check("calls that ran stale code", wrong, 0);
}

int main(void)
{
    size_t page = sysconf(_SC_PAGESIZE);

    alarm(30);
    check("pipe2", pipe2(ends, O_NONBLOCK), 0);
    bad_pointers(page);
    read_over_code(page);
    return failed;
}
