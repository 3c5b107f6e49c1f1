/* Calls FUNCTION of library.S, and as many times more as its argument says. The end needs no register intact. */
#include <stdlib.h>
#include <unistd.h>

#ifndef FUNCTION
#define FUNCTION callee_saved
#endif

void FUNCTION(void (*callback)(void));

static void callback(void)
{
}

int main(int argc, char **argv)
{
    for (long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0; count; count--)
        FUNCTION(callback);
    FUNCTION(callback);
    _exit(7);
}
