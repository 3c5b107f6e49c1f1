// targets: i386 x86_64
// Code rewritten by itself, by its caller, across a page boundary or through a fresh mapping runs in its new form.
#include <string.h>
#include <sys/mman.h>

#include "check.h"

typedef unsigned (*Function)(void);
#define RWX (PROT_READ | PROT_WRITE | PROT_EXEC)

static unsigned call(void *code)
{
    __asm__ volatile("" ::: "memory");
    return ((Function)code)();
}

static void emit_constant(uint8_t *at, uint32_t value)
{
    at[0] = 0xb8; /* mov $value, %eax; ret */
    memcpy(at + 1, &value, 4);
    at[5] = 0xc3;
}

int main(void)
{
    /* call 1f; 1: pop %edx; incb 7(%edx); jmp 2f; 2: mov $0, %eax; ret */
    static const uint8_t counter[] = {0xe8, 0, 0, 0, 0, 0x5a, 0xfe, 0x42, 0x07, 0xeb, 0x00, 0xb8, 0, 0, 0, 0, 0xc3};
    uint8_t *page = mmap(NULL, 8192, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require("mmap", page != MAP_FAILED, 1);
    memcpy(page, counter, sizeof counter);
    for (unsigned i = 1; i <= 200 && !failed; i++)
        check("routine that increments its own immediate", call(page), i);

    emit_constant(page + 4094, 0);
    for (unsigned i = 1; i <= 200 && !failed; i++) {
        page[4097] = i;
        check("immediate patched on the second page", call(page + 4094), i << 16);
    }

    for (unsigned i = 1; i <= 20 && !failed; i++) {
        require("mmap",
                mmap(page, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page, 1);
        emit_constant(page, 1000 + i);
        mprotect(page, 8192, PROT_READ | PROT_EXEC);
        check("new mapping at the same address", call(page), 1000 + i);
    }
    return failed;
}
