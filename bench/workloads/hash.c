/* xxHash over long and short keys: wide multiplies and loads in the other byte order. */
#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>

int main(void)
{
    static unsigned char data[1 << 16];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (unsigned char)(i * 131 >> 3);
    XXH64_hash_t sum = 0;
    for (unsigned round = 0; round < 12000; round++) {
        sum = XXH3_64bits_withSeed(data, sizeof data, sum);
        for (size_t length = 1; length < 200; length++)
            sum += XXH32(data + length, length, round);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
