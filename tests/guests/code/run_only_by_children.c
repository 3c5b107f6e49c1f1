// targets: sparc32plus sparc64 i386 x86_64
// Each child runs the code that it has itself, whatever its parent or earlier children had at that address.
#include "check.h"
#include "generated_code.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 8192, CHILDREN = 5 };

static void write_version(unsigned char *code, int version)
{
    require("unprotect", mprotect(code, SIZE, PROT_READ | PROT_WRITE), 0);
    assemble(code, version);
    publish(code);
    require("protect", mprotect(code, SIZE, PROT_READ | PROT_EXEC), 0);
}

static void check_children(unsigned char *code, int version, int rewrites)
{
    for (int i = 0; i < CHILDREN; i++) {
        int status;

        if (fork() == 0) {
            if (rewrites)
                write_version(code, version + i);
            _exit(call(code));
        }
        require("wait", wait(&status) > 0 && WIFEXITED(status), 1);
        check("result", WEXITSTATUS(status), version + i * rewrites);
    }
}

int main(void)
{
    unsigned char *code = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    check_children(code, 10, 1);
    write_version(code, 20);
    check_children(code, 20, 0);
    check_children(code, 30, 1);
    write_version(code, 40);
    check_children(code, 40, 0);
    return failed;
}
