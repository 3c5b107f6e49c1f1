// targets: sparc32plus sparc64 i386 x86_64
// flags: -no-pie
// The auxiliary vector and /proc describe the guest, and not the emulator.
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

extern char _start[];

static size_t read_own(const char *name, void *bytes, size_t size)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/%s", getpid(), name);
    return read(open(path, O_RDONLY), bytes, size);
}

static int is_mapped_as(const void *address, const char *access, const char *name)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];

    while (fgets(line, sizeof line, maps)) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = strtoul(rest + 1, &rest, 16);

        if ((uintptr_t)address >= start && (uintptr_t)address < end)
            return !strncmp(rest + 1, access, strlen(access)) && strstr(rest, name);
    }
    return 0;
}

static long kilobytes(const void *mapping, const char *field)
{
    FILE *smaps = fopen("/proc/self/smaps", "r");
    char line[512];

    while (fgets(line, sizeof line, smaps) && strtoul(line, NULL, 16) != (uintptr_t)mapping)
        continue;
    while (fgets(line, sizeof line, smaps))
        if (!strncmp(line, field, strlen(field)))
            return strtol(line + strlen(field), NULL, 10);
    return -1;
}

static int count_mappings(const char *path)
{
    FILE *file = fopen(path, "r");
    char line[512];
    int count = 0;

    while (fgets(line, sizeof line, file))
        count += line[strspn(line, "0123456789abcdef")] == '-';
    return count;
}

static void check_smaps(const char *path)
{
    char *file = mmap(NULL, 16 << 10, PROT_READ | PROT_WRITE, MAP_PRIVATE, open(path, O_RDONLY), 0);

    check("smaps has what maps has", count_mappings("/proc/self/smaps"), count_mappings("/proc/self/maps"));
    check("Size", kilobytes(file, "Size:"), 16);
    check("a page that is read", *(volatile char *)file == ELFMAG0 && kilobytes(file, "Rss:") > 0, 1);
    check("is still the file's", kilobytes(file, "Anonymous:"), 0);
    memset(file, 1, 8 << 10);
    check("until it is written", kilobytes(file, "Anonymous:"), 8);
}

int main(int argc, char **argv)
{
    ElfW(auxv_t) auxv[64];
    struct stat program, link;
    pthread_attr_t attributes;
    char text[512];
    char **end = environ;
    void *stack;
    size_t size = read_own("auxv", auxv, sizeof auxv);

    while (*end++)
        continue;
    while (size > 2 * sizeof *auxv && auxv[size / sizeof *auxv - 2].a_type == AT_NULL)
        size -= sizeof *auxv; /* A 64-bit kernel pads a 32-bit program's. */
    check("auxv is the one on the stack", memcmp(auxv, end, size), 0);
    check("auxv is whole", size && auxv[size / sizeof *auxv - 1].a_type == AT_NULL, 1);
    check("AT_ENTRY", getauxval(AT_ENTRY), (uintptr_t)_start);
    check("AT_EXECFN", strcmp((char *)getauxval(AT_EXECFN), argv[0]), 0);
    check("AT_BASE", is_mapped_as((void *)getauxval(AT_BASE), "r", "ld-linux"), 1);
    check("cmdline's size", read_own("cmdline", text, sizeof text), strlen(argv[0]) + 1);
    check("cmdline", strcmp(text, argv[0]), 0);
    check("exe", !stat("/proc/self/exe", &link) && !stat(argv[0], &program) && link.st_ino == program.st_ino, 1);
    check("code in maps", is_mapped_as(main, "r-xp", basename(argv[0])), 1);
    check("stack in maps", is_mapped_as(text, "rw-p", "[stack]"), 1);
    check("heap in maps", is_mapped_as((char *)sbrk(0) - 1, "rw-p", "[heap]"), 1);
    check("pthread_getattr_np", pthread_getattr_np(pthread_self(), &attributes), 0);
    pthread_attr_getstack(&attributes, &stack, &size);
    check("the stack holds a local", (uintptr_t)text - (uintptr_t)stack < size, 1);
    check_smaps(argv[0]);
    return failed;
}
