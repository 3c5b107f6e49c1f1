// targets: sparc32plus sparc64 i386 x86_64
// Hot code that is rewritten through a second, writable mapping of its page runs in its new form.
#include "check.h"
#include "generated_code.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 8192, VERSIONS = 40, HOT_CALLS = 20000 };

int main(void)
{
    int file = memfd_create("code", 0);

    require("ftruncate", ftruncate(file, SIZE), 0);
    unsigned char *writable = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    unsigned char *runnable = mmap(NULL, SIZE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    for (int version = 1; version < VERSIONS; version++) {
        assemble(writable, version);
        publish(runnable);
        for (int i = 0; i < HOT_CALLS; i++)
            require("result", call(runnable), version);
    }
    return failed;
}
