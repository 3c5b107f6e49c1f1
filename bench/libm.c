/* Calls one function of the C library, which on i386 is mostly the x87's instructions. Prints a rounded sum. */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CALLS = 1000000, INPUTS = 1024 };

#define FUNCTIONS(FUNCTION)           \
    FUNCTION(exp, exp(x))             \
    FUNCTION(log, log(x))             \
    FUNCTION(pow, pow(x, y))          \
    FUNCTION(atan2, atan2(x, y))      \
    FUNCTION(tanh, tanh(x))           \
    FUNCTION(sin, sin(x))             \
    FUNCTION(fmod, fmod(1000 * x, y)) \
    FUNCTION(floor, floor(x))

int main(int argc, char **argv)
{
    static double inputs[INPUTS + 1];
    unsigned seed = 1;
    double sum = 0;

    for (int i = 0; i <= INPUTS; i++) {
        seed = seed * 1664525 + 1013904223;
        inputs[i] = 0.01 + seed * 0x1p-29;
    }
#define FUNCTION(name, call)                                                   \
    for (int i = argc == 2 && strcmp(argv[1], #name) == 0 ? CALLS : 0; i--;) { \
        const double x = inputs[i % INPUTS], y = inputs[i % INPUTS + 1];       \
        (void)y;                                                               \
        sum += (call);                                                         \
    }
    FUNCTIONS(FUNCTION)
    printf("%.9g\n", sum);
    return sum == 0;
}
