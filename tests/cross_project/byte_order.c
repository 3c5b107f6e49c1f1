/* Prints the byte order, and exits with the number of its arguments. */
#include <stdio.h>

int main(int argc, char **argv)
{
    volatile int one = 1;

    (void)argv;
    puts(*(volatile char *)&one ? "little-endian" : "big-endian");
    return argc - 1;
}
