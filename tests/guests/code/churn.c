// targets: sparc32plus sparc64 i386 x86_64
// Tens of thousands of generated functions are run and rewritten, also on a page that holds hot data.
#include "check.h"
#include "generated_code.h"

#include <sys/mman.h>
#include <unistd.h>

enum { FUNCTIONS = 20000, REWRITES = 2000, HOT_CALLS = 50, RWX = PROT_READ | PROT_WRITE | PROT_EXEC };

static uint32_t value_of(uint32_t index, uint32_t version)
{
    return (index * 2654435761u + version * 40503u) & 0x7fffffff;
}

static void install(unsigned char *at, uint32_t value)
{
    assemble(at, value);
    publish(at);
}

static unsigned char *map(void *at, size_t size, int protection)
{
    void *start = mmap(at, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);

    require("mmap succeeds", start != MAP_FAILED, 1);
    return start;
}

static void many_functions(void)
{
    unsigned char *code = map(NULL, FUNCTIONS * FUNCTION_SIZE, RWX);

    for (int version = 0; version < 2; version++) {
        for (int i = 0; i < FUNCTIONS; i++)
            install(code + i * FUNCTION_SIZE, value_of(i, version));
        for (int i = 0; i < FUNCTIONS; i++)
            require("function written in bulk", call(code + i * FUNCTION_SIZE), value_of(i, version));
    }
    for (int i = 0; i < FUNCTIONS; i += 3) {
        install(code + i * FUNCTION_SIZE, value_of(i, 2));
        require("function rewritten alone", call(code + i * FUNCTION_SIZE), value_of(i, 2));
    }
    for (int i = 0; i < FUNCTIONS; i++)
        require("function after partial rewrite", call(code + i * FUNCTION_SIZE), value_of(i, i % 3 ? 1 : 2));
}

static void code_beside_hot_data(size_t page)
{
    unsigned char *code = map(NULL, page, RWX);
    volatile uint32_t *sum = (uint32_t *)(code + FUNCTION_SIZE);
    uint32_t want = 0;

    for (int version = 0; version < REWRITES / 10; version++) {
        install(code, value_of(1, version));
        for (int i = 0; i < HOT_CALLS; i++)
            *sum += call(code);
        want += HOT_CALLS * value_of(1, version);
        require("sum kept beside the code", *sum, want);
    }
}

/* The page is never writable and executable at once; every other version goes into a new mapping. */
static void write_then_execute(size_t page)
{
    unsigned char *code = map(NULL, page, PROT_NONE);

    for (int version = 0; version < REWRITES; version++) {
        if (version % 2)
            map(code, page, PROT_READ | PROT_WRITE);
        else
            require("mprotect to write", mprotect(code, page, PROT_READ | PROT_WRITE), 0);
        install(code, value_of(2, version));
        require("mprotect to execute", mprotect(code, page, PROT_READ | PROT_EXEC), 0);
        for (int i = 0; i < HOT_CALLS; i++)
            require("function after mprotect", call(code), value_of(2, version));
    }
}

static void across_two_pages(size_t page)
{
    unsigned char *code = map(NULL, 2 * page, RWX) + page - 4;
    unsigned char next[FUNCTION_SIZE] __attribute__((aligned(4))) = {0};

    /* The changing bits are on the second page, and only changed bytes are stored. */
    for (uint32_t version = 0; version < 128; version++) {
        assemble(next, version);
        for (int i = 0; i < FUNCTION_SIZE; i++)
            if (code[i] != next[i])
                code[i] = next[i];
        publish(code);
        require("function across two pages", call(code), version);
    }
}

int main(void)
{
    size_t page = sysconf(_SC_PAGESIZE);

    alarm(30);
    many_functions();
    code_beside_hot_data(page);
    write_then_execute(page);
    across_two_pages(page);
    return failed;
}
