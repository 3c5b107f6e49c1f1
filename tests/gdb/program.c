/* What the GDB server's tests debug. The first letter of the argument picks a part. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEPTH = 13, WORKERS = 3, TURNS = 100000 };

int triple(int number);

volatile int counter, limit = 5, handled, is_spinning = 1;
__thread int own = 7;

int add(int a, int b)
{
    return a + b;
}

int leaf(int value)
{
    counter = value;
    counter += limit;
    return counter;
}

int descend(int depth)
{
    return depth ? descend(depth - 1) + 1 : leaf(40);
}

void turn(int i)
{
    (void)i;
}

void work(long index)
{
    own += (int)index;
    turn(-1);
}

static void *worker(void *index)
{
    work((long)index);
    return NULL;
}

void spin(void)
{
    for (int i = 0; i < 3 * TURNS; i++)
        counter++;
}

static void *busy_worker(void *unused)
{
    for (int round = 0; round < 10; round++) {
        spin();
        turn(round);
    }
    return unused;
}

static int run_threads(void *(*start)(void *))
{
    pthread_t threads[WORKERS];

    for (long i = 0; i < WORKERS; i++)
        pthread_create(&threads[i], NULL, start, (void *)(i + 1));
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

void handler(int number)
{
    handled += number == SIGUSR1 ? 1 : 10;
}

static int raise_signals(void)
{
    signal(SIGUSR1, handler);
    signal(SIGUSR2, handler);
    for (int i = 0; i < 5; i++)
        raise(SIGUSR1);
    return handled;
}

static int count_sockets(void)
{
    struct stat status;
    int count = 0;

    for (int file = 3; file < 2048; file++)
        count += fstat(file, &status) == 0 && S_ISSOCK(status.st_mode);
    return count;
}

/* Each branch annuls its delay slot, or has another there. The result tells which were run. */
int branches(void);
#ifdef __sparc__
__asm__(".global branches; .type branches, #function; branches: clr %o0; cmp %o0, 0\n"
        "bne,a 1f; add %o0, 1, %o0\n"
        "1: be,a 2f; add %o0, 2, %o0; add %o0, 4, %o0\n"
        "2: ba,a 3f; add %o0, 8, %o0\n"
        "3: be 4f\n"
        "4: add %o0, 16, %o0\n"
        "retl; add %o0, 64, %o0; .size branches, . - branches");
#else
int branches(void)
{
    static const double third = 1.0 / 3;

    __asm__ volatile("fninit; fldpi; fldz; fld1; fdiv %%st(1), %%st; fldl %0; fsqrt; fld1; fstp %%st(0)\n"
                     ".global filled; filled: fninit" ::"m"(third));
    return 0;
}
#endif

int main(int argc, char **argv)
{
    switch (argc > 1 ? *argv[1] : 0) {
    case 't': return run_threads(worker);
    case 'w': return run_threads(busy_worker);
    case 's': return raise_signals();
    case 'b': return branches();
    case 'p': return pause();
    case 'd': return count_sockets();
    case 'c': return *(volatile int *)(long)limit;
    case 'l':
        while (is_spinning)
            counter++;
        return 9;
    default: break;
    }

    int total = descend(DEPTH);

    for (int i = 0; i < TURNS; i++)
        turn(i);
    total += triple(2);
    printf("total %d\n", total);
    return total;
}
