// targets: sparc32plus sparc64 i386 x86_64
// The calls that change the address space work in the guest's pages.
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum {
    RW = PROT_READ | PROT_WRITE,
    ZEROED = MAP_PRIVATE | MAP_ANONYMOUS,
    UNMAPPED = -1,
    FORBIDDEN = -2,
    PAST_END = -3
};

static size_t page;
static sigjmp_buf escape;
static char *volatile fault_address;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    fault_address = info->si_addr;
    siglongjmp(escape, signal == SIGBUS ? PAST_END : info->si_code == SEGV_MAPERR ? UNMAPPED : FORBIDDEN);
}

static int peek(volatile char *address)
{
    int fault = sigsetjmp(escape, 1);

    if (!fault)
        return *address;
    check("si_addr", fault_address == address, 1);
    return fault;
}

static int error_of(void *result)
{
    return result == MAP_FAILED ? errno : 0;
}

static void zeroed_memory(void)
{
    char *pages = mmap(NULL, 3 * page, RW, ZEROED, -1, 0);
    unsigned char resident[3];

    check("alignment", (uintptr_t)pages % page, 0);
    pages[page] = 5;
    check("mincore", mincore(pages, 3 * page, resident), 0);
    check("resident pages", resident[0] << 2 | resident[1] << 1 | resident[2], 2);
    check("mlock", mlock(pages + page + 1, 1) || munlock(pages + page + 1, 1), 0);
    check("madvise", madvise(pages + page, 1, MADV_DONTNEED), 0);
    check("discarded page", peek(pages + page), 0);
    check("munmap of half a page", munmap(pages + page / 2, page) ? errno : 0, EINVAL);
    check("MAP_FIXED_NOREPLACE", error_of(mmap(pages, page, RW, ZEROED | MAP_FIXED_NOREPLACE, -1, 0)), EEXIST);
    munmap(pages + page, 1);
    mprotect(pages, 1, PROT_NONE);
    check("protected page", peek(pages + page - 1), FORBIDDEN);
    check("unmapped page", peek(pages + 2 * page - 1), UNMAPPED);
    check("mprotect over a hole", mprotect(pages, 3 * page, RW) ? errno : 0, ENOMEM);
    check("msync over a hole", msync(pages, 3 * page, MS_SYNC) ? errno : 0, ENOMEM);
    check("a hint is taken", mmap(pages + page, page, RW, ZEROED, -1, 0) == pages + page, 1);
    check("no length", error_of(mmap(NULL, 0, RW, ZEROED, -1, 0)), EINVAL);
    check("too much", error_of(mmap(NULL, -page, RW, ZEROED, -1, 0)), ENOMEM);
    check("no file", error_of(mmap(NULL, page, RW, MAP_PRIVATE, -1, 0)), EBADF);
}

static void remapping(void)
{
    char *pages = mmap(NULL, 2 * page, RW, ZEROED, -1, 0);

    pages[0] = 1;
    pages[page] = 2;
    check("no room to grow", error_of(mremap(pages, page, 2 * page, 0)), ENOMEM);

    char *moved = mremap(pages, page, 100 * page, MREMAP_MAYMOVE);

    check("moved byte", peek(moved), 1);
    check("new byte", peek(moved + 99 * page), 0);
    check("old place", peek(pages), UNMAPPED);
    check("shrinking", mremap(moved, 100 * page, page, 0) == moved, 1);
    check("dropped page", peek(moved + page), UNMAPPED);
    check("growing in place", mremap(moved, page, 2 * page, 0) == moved, 1);
    mremap(pages + page, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, moved);
    check("byte moved to a fixed place", peek(moved), 2);
}

/* As a JIT makes a second view of its code. */
static void mirrors(void)
{
    char *private = mmap(NULL, page, RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *shared = mmap(NULL, 2 * page, RW, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    char *mirror = mremap(shared + page, 0, page, MREMAP_MAYMOVE);

    shared[page] = 3;
    check("byte in a mirror", peek(mirror), 3);
    mirror[1] = 4;
    check("byte written through a mirror", peek(shared + page + 1), 4);
    check("a mirror in place", error_of(mremap(shared, 0, page, 0)), ENOMEM);
    check("a mirror of private memory", error_of(mremap(private, 0, page, MREMAP_MAYMOVE)), EINVAL);
    mremap(shared + page, 0, page, MREMAP_MAYMOVE | MREMAP_FIXED, private);
    check("byte in a fixed mirror", peek(private), 3);
}

static void files(void)
{
    int file = memfd_create("file", 0);

    require("write", write(file, "abc", 3), 3);

    char *private = mmap(NULL, 2 * page, RW, MAP_PRIVATE, file, 0);
    char *shared = mmap(NULL, 2 * page, RW, MAP_SHARED, file, 0);

    check("private byte", peek(private + 2), 'c');
    check("end of the private page", peek(private + page - 1), 0);
    check("past the private page", peek(private + page), PAST_END);
    check("end of the shared page", peek(shared + page - 1), 0);
    check("past the shared page", peek(shared + page), PAST_END);
    require("pwrite", pwrite(file, "de", 2, page - 1), 2);
    check("the shared page follows the file", peek(shared + page - 1), 'd');
    check("offset", peek(mmap(NULL, 1, PROT_READ, MAP_SHARED, file, page)), 'e');
}

static void heap(void)
{
    char *start = sbrk(3 * page);

    start[3 * page - 1] = 1;
    sbrk(-3 * page);
    check("returned heap", peek(start + 3 * page - 1), UNMAPPED);
    check("the heap grows from where it ended", sbrk(3 * page) == start, 1);
    check("fresh heap", peek(start + 3 * page - 1), 0);
}

static void shared_segment(void)
{
    int id = shmget(IPC_PRIVATE, 100, 0600);
    char *one = shmat(id, NULL, 0);
    char *other = shmat(id, NULL, SHM_RDONLY);

    shmctl(id, IPC_RMID, NULL);
    require("shmat", error_of(one) | error_of(other), 0);
    one[99] = 7;
    check("second attachment", peek(other + 99), 7);
    check("shmdt", shmdt(one), 0);
    check("detached segment", peek(one), UNMAPPED);
    check("second shmdt", shmdt(one) ? errno : 0, EINVAL);
}

static void raised_stack_limit(void)
{
    enum { MIB = 1 << 20 };
    struct rlimit limit;

    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 64 * MIB;
    if (!setrlimit(RLIMIT_STACK, &limit)) {
        volatile char deep[limit.rlim_cur - MIB];

        deep[0] = 1;
        check("deep in the larger stack", deep[0], 1);
    }
}

static void unforked_pages(void)
{
    char *pages = mmap(NULL, 3 * page, RW, ZEROED, -1, 0);
    int status;

    check("MADV_DONTFORK", madvise(pages, 2 * page, MADV_DONTFORK) || madvise(pages, page, MADV_DOFORK), 0);
    if (!fork())
        _exit(!msync(pages, 1, MS_ASYNC) << 2 | !msync(pages + page, 1, MS_ASYNC) << 1 |
              !msync(pages + 2 * page, 1, MS_ASYNC));
    wait(&status);
    check("the pages that a child has", status, W_EXITCODE(5, 0));
    check("the parent keeps them all", msync(pages, 3 * page, MS_ASYNC), 0);
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};

    page = sysconf(_SC_PAGESIZE);
#ifdef __sparc__
    check("page size", page, 8192);
#endif
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    zeroed_memory();
    remapping();
    mirrors();
    files();
    heap();
    shared_segment();
    raised_stack_limit();
    unforked_pages();
    return failed;
}
