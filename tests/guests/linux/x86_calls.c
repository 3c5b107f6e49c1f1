// targets: i386 x86_64
// The system calls, and the ways to make them, that only x86 has.
#include <asm/ldt.h>
#include <asm/prctl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "linux/calls.h"

enum { I386_GETPID = 20 };

static const uint32_t words[] = {0x1111, 0x2222};

#ifdef __x86_64__
static void own_abi(void)
{
    uintptr_t base, next, result;
    register uintptr_t flags __asm__("r11");
    uint32_t word;

    EQUAL(strcmp((char *)getauxval(AT_PLATFORM), "x86_64"), 0);
    __asm__ volatile("stc\n syscall\n 1: lea 1b(%%rip), %%rdx\n sub %%rdx, %%rcx"
                     : "=a"(result), "=c"(next), "=r"(flags)
                     : "0"(SYS_getpid)
                     : "rdx");
    check("r11 has the flags", flags & 0x203, 0x203);
    check("rcx has the next instruction", next, 0);
    EQUAL(result, getpid());

    EQUAL(syscall(SYS_arch_prctl, ARCH_GET_FS, &base), 0);
    EQUAL(base, (uintptr_t)__builtin_thread_pointer());
    EQUAL(syscall(SYS_arch_prctl, ARCH_SET_GS, words), 0);
    __asm__ volatile("mov %%gs:4, %0" : "=r"(word));
    EQUAL(word, words[1]);
    FAILS(syscall(SYS_arch_prctl, ARCH_SET_GS, -4096L), EPERM);
    FAILS(syscall(SYS_arch_prctl, ARCH_GET_GS, NULL), EFAULT);
    EQUAL((uintptr_t)mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0) >> 30, 1);
}
#else
static void descriptors(void)
{
    struct user_desc wanted = {
        .entry_number = -1, .base_addr = (uintptr_t)words, .limit = 0xabcde, .seg_32bit = 1, .useable = 1};
    struct user_desc found = {0}, spare = wanted, narrow = {.entry_number = -1, .limit = 1};
    uint32_t word;

    EQUAL(syscall(SYS_set_thread_area, &wanted), 0);
    check("the C library has the first entry", wanted.entry_number, 13);
    found.entry_number = wanted.entry_number;
    EQUAL(syscall(SYS_get_thread_area, &found), 0);
    EQUAL(memcmp(&found, &wanted, sizeof found), 0);
    __asm__ volatile("mov %1, %%fs\n mov %%fs:0, %0" : "=r"(word) : "r"(wanted.entry_number << 3 | 3));
    EQUAL(word, words[0]);

    wanted.base_addr += sizeof *words;
    EQUAL(syscall(SYS_set_thread_area, &wanted), 0);
    __asm__ volatile("mov %%fs:0, %0" : "=r"(word));
    check("a loaded selector follows its entry", word, words[1]);

    FAILS(syscall(SYS_set_thread_area, &narrow), EINVAL);
    EQUAL(syscall(SYS_set_thread_area, &spare), 0);
    spare.entry_number = -1;
    FAILS(syscall(SYS_set_thread_area, &spare), ESRCH);
}

static void own_abi(void)
{
    struct timeval brief = {0, 1000};
    unsigned long limits[2];
    uint16_t ids[4] = {[3] = 0x5555};
    char *page =
        (char *)syscall(SYS_mmap, (long[]){0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0});

    EQUAL(strcmp((char *)getauxval(AT_PLATFORM), "i686"), 0);
    require("the old mmap", page != MAP_FAILED, 1);
    EQUAL(page[4095], 0);
    FAILS(syscall(SYS_mmap, NULL), EFAULT);
    EQUAL(syscall(SYS_select, (long[]){0, 0, 0, 0, (long)&brief}), 0);
    EQUAL(brief.tv_usec, 0);
    EQUAL(syscall(SYS_getrlimit, RLIMIT_CPU, limits), 0);
    HOLDS(limits[1] <= INT32_MAX);
    EQUAL(syscall(SYS_getresuid, &ids[0], &ids[1], &ids[2]), 0);
    EQUAL(ids[1], geteuid() > UINT16_MAX ? 65534 : geteuid());
    EQUAL(ids[3], 0x5555);
    FAILS(syscall(SYS_arch_prctl, ARCH_SET_GS, words), EINVAL);
    descriptors();
}
#endif

/* getifaddrs asks through netlink. */
static void interfaces(void)
{
    struct ifaddrs *list;
    int loopbacks = 0;

    require("getifaddrs", getifaddrs(&list), 0);
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
        loopbacks += !!(entry->ifa_flags & IFF_LOOPBACK);
    HOLDS(loopbacks);
    freeifaddrs(list);
}

int main(void)
{
    long result;

    __asm__ volatile("int $0x80" : "=a"(result) : "0"(I386_GETPID));
    EQUAL(result, getpid());
    own_abi();
    interfaces();
    return failed;
}
