/* A shared library for program.c. */
int triple(int number)
{
    return 3 * number;
}
