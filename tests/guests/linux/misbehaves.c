// targets: sparc64 i386
// flags: -pie -fpie
// With no argument it does nothing wrong. With one it does what the debugger's tests need of it.
#include "check.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int signals;
static int *volatile pointer;

static void on_signal(int number)
{
    signals++;
}

/* Tells the test an address, through its descriptor 3. */
static void tell(const volatile void *address)
{
    dprintf(3, "%p\n", address);
}

static int crash(void)
{
    tell(&pointer);
    for (volatile int i = 0; i < 1000; i++)
        continue;
    return *pointer;
}

static int wait_for_input(void)
{
    static char byte;

    tell(&byte);
    return read(3, &byte, 1) == 1 ? byte : 1;
}

static int count_signals(void)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    raise(SIGUSR1);
    return signals;
}

static int wreck(void)
{
    close_range(0, ~0U, 0);
    return chdir("/") || kill(getpid(), SIGKILL);
}

static int start_children(void)
{
    int status;

    if (!fork())
        _exit(3);
    wait(&status);
    if (WEXITSTATUS(status) == 3 && WEXITSTATUS(system("exit 4")) == 4)
        execl("/bin/sh", "sh", "-c", "exit 5", NULL);
    return 1;
}

static int spin_on_child(void)
{
    volatile int *flag = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (!fork()) {
        while (!flag[0])
            continue;
        flag[1] = 6;
        _exit(0);
    }
    for (flag[0] = 1; !flag[1];)
        continue;
    raise(SIGUSR2);
    return flag[1];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } acts[] = {{"crash", crash}, {"read", wait_for_input},     {"signals", count_signals},
                {"wreck", wreck}, {"children", start_children}, {"spin", spin_on_child}};

    for (size_t i = 0; argc > 1 && i < sizeof acts / sizeof *acts; i++)
        if (!strcmp(argv[1], acts[i].name))
            return acts[i].run();
    check("signals", count_signals(), 2);
    return failed;
}
