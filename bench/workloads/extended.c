/* long double: the x87's 80 bits, or on SPARC quad precision, which the C library works out in software. */
#include <stdio.h>

#ifdef __sparc__
enum { SIDE = 80 };
#else
enum { SIDE = 700 };
#endif

int main(void)
{
    long total = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            long double re = 3.0L * column / SIDE - 2, im = 3.0L * row / SIDE - 1.5L, x = 0, y = 0;
            int turns = 0;
            for (; turns < 255 && x * x + y * y <= 4; turns++) {
                long double next = x * x - y * y + re;
                y = 2 * x * y + im;
                x = next;
            }
            total += turns;
        }
    printf("%ld\n", total);
    return 0;
}
