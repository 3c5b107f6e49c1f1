// Right code that leaves and enters modules in every unusual way. Built with LIBRARY, it is the other module.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

extern "C" long double expl(long double);
extern "C" _Complex long double cexpl(_Complex long double);

struct Large {
    long words[8];
};

Large make_large(long word);
int call_last(int (*function)(int), int argument);
int call_first(int (*function)(int), int argument);
void throw_out(int depth);
int count_calls();

struct Cleaned {
    ~Cleaned()
    {
        count_calls();
    }
};

#ifdef LIBRARY
static thread_local int calls;

Large make_large(long word)
{
    return Large{{word, word + 1}};
}

int call_last(int (*function)(int), int argument)
{
    return function(argument);
}

int call_first(int (*function)(int), int argument)
{
    return function(argument) + 1;
}

void throw_out(int depth)
{
    Cleaned cleaned;

    if (!depth)
        throw Large{};
    throw_out(depth - 1);
}

int count_calls()
{
    return ++calls;
}
#else
static sigjmp_buf escape;
static ucontext_t contexts[3];
static volatile long double half = 0.5L;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static int descend(int depth)
{
    return depth ? (depth % 3 ? call_first : call_last)(descend, depth - 1) : 0;
}

static int jump_out(int depth)
{
    if (!depth)
        siglongjmp(escape, 1);
    return call_first(jump_out, depth - 1);
}

static int catch_at(int depth)
{
    Cleaned cleaned;

    try {
        if (!depth)
            throw_out(3);
        return call_first(catch_at, depth - 1);
    } catch (const Large &) {
        if (depth < 4)
            throw;
    }
    return 0;
}

static void on_signal(int signal)
{
    if (signal == SIGUSR2)
        siglongjmp(escape, 1);
    count_calls();
}

static void take_turns(int own)
{
    for (int i = 0; i < 200; i++)
        swapcontext(&contexts[own], &contexts[3 - own]);
}

static void *exit_thread(void *)
{
    Cleaned cleaned;

    require(count_calls() == 1);
    pthread_exit(nullptr);
}

static void switch_contexts()
{
    static char stacks[2][1 << 16];

    for (int own = 1; own <= 2; own++) {
        getcontext(&contexts[own]);
        contexts[own].uc_stack = stack_t{stacks[own - 1], 0, sizeof stacks[0]};
        contexts[own].uc_link = &contexts[0];
        makecontext(&contexts[own], reinterpret_cast<void (*)()>(take_turns), 1, own);
    }
    swapcontext(&contexts[0], &contexts[1]);
}

static void start_others()
{
    pthread_t thread;
    int status;

    require(!pthread_create(&thread, nullptr, exit_thread, nullptr) && !pthread_join(thread, nullptr));
    if (!vfork())
        _exit(0);
    require(wait(&status) > 0 && !status);
    if (!fork())
        _exit(descend(5) != 4);
    require(wait(&status) > 0 && !status);
}

int main()
{
    signal(SIGUSR1, on_signal);
    signal(SIGUSR2, on_signal);
    for (volatile int round = 0; round < 120; round = round + 1) {
        require(descend(90) == 60 && make_large(round).words[1] == round + 1 && div(round, 1).quot == round);
        require(expl(half) > 1 && __real__ cexpl(half) > 1);
        if (!sigsetjmp(escape, round % 2))
            jump_out(round % 5);
        raise(SIGUSR1);
        if (!sigsetjmp(escape, 1))
            raise(SIGUSR2);
        if (round % 20 == 0)
            require(catch_at(6) == 2);
    }
    switch_contexts();
    start_others();
}
#endif
