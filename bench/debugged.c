/* For bench/debug. It calls `visit` as often as its first argument says, or until its second in seconds of CPU time has
 * passed, and then changes `watched` and aborts. */
#include <stdlib.h>
#include <time.h>

enum { TABLE_SIZE = 1 << 18 };

unsigned table[TABLE_SIZE];
volatile unsigned turn, watched;

__attribute__((noinline)) void visit(unsigned place)
{
    table[place % TABLE_SIZE] += table[(place >> 14) % TABLE_SIZE] ^ place;
}

int main(int argc, char **argv)
{
    unsigned long turns = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    long seconds = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    do {
        for (unsigned long i = 0; i < turns; i++)
            visit(++turn * 2654435761U);
    } while (seconds && clock() / CLOCKS_PER_SEC < seconds);
    watched = 1;
    abort();
}
