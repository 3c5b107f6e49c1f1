/* What stb needs of a C library. Nothing is ever freed. */
#include <boot.h>

static uint8_t *heap = (uint8_t *)0x41000000;

void *malloc(size_t size)
{
    size_t *block = (size_t *)heap;

    block[1] = size;
    heap += 8 + ((size + 7) & -8);
    return block + 2;
}

void *realloc(void *old, size_t size)
{
    return memcpy(malloc(size), old, old ? ((size_t *)old)[-1] : 0);
}

void free(void *unused)
{
}

void *memmove(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[to < from ? i : size - 1 - i] = ((const char *)from)[to < from ? i : size - 1 - i];
    return to;
}

int abs(int number)
{
    return number < 0 ? -number : number;
}
