/* What it costs to start and end a dynamically linked program. */
#include <stdio.h>

int main(void)
{
    puts("Hello, world");
    return 0;
}
