/* Rewrites a SPARC function that has run, in the way that its argument names. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 8192, ALL = PROT_READ | PROT_WRITE | PROT_EXEC };

static const uint32_t one[] = {0x81c3e008, 0x90102001}, two[] = {0x81c3e008, 0x90102002};

static void *map(void *address)
{
    return mmap(address, SIZE, ALL, MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    void *code = memcpy(map(NULL), one, sizeof one);
    int (*function)(void) = (int (*)(void))code;
    int ends[2], sum = 0;

    for (int i = 0; i < 1000; i++)
        sum += function();
    if (!strcmp(way, "read")) {
        if (pipe(ends) || write(ends[1], two, sizeof two) < 0 || read(ends[0], code, sizeof two) < 0)
            return 1;
    } else {
        if (!strcmp(way, "map"))
            map(code);
        if (!strcmp(way, "protect"))
            mprotect(code, SIZE, PROT_READ | PROT_WRITE);
        memcpy(code, two, sizeof two);
        if (!strcmp(way, "flush"))
            __asm__ volatile("flush %0" : : "r"(code) : "memory");
        if (!strcmp(way, "protect"))
            mprotect(code, SIZE, PROT_READ | PROT_EXEC);
    }
    return sum + function() != 1002;
}
