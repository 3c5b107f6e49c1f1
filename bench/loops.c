/* Loops of the kinds that compilers vectorise, on arrays that fit in the cache. Runs the one that is named. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 2048, SIDE = 32 };

static struct {
    _Alignas(64) float f[3][N];
    double d[3][N];
    int64_t q[3][N];
    int32_t i[3][N], places[N];
    int16_t h[3][N];
    uint8_t b[3][3 * N];
} data;

#define F data.f
#define D data.d
#define Q data.q
#define I data.i
#define H data.h
#define B data.b

/* A name, how many turns take a moment, and the statement for element n. */
#define LOOPS                                                                                            \
    LOOP(axpy, 400000, F[0][n] = 3 * F[1][n] + F[2][n])                                                  \
    LOOP(dot, 400000, total += I[1][n] * I[2][n])                                                        \
    LOOP(dot_bytes, 400000, total += B[1][n] * (int8_t)B[2][n])                                          \
    LOOP(count, 400000, total += B[1][n] == 'a' || B[1][n] > 200)                                        \
    LOOP(choose, 200000, I[0][n] = I[1][n] > I[2][n] ? I[1][n] - 7 : I[2][n] * 3)                        \
    LOOP(store_if, 50000, if (I[1][n] & 4 && I[2][n] > 0) I[0][n] = I[1][n] + I[2][n])                   \
    LOOP(store_bytes_if, 20000, if (B[1][n] > 100) B[0][n] = B[2][n])                                    \
    LOOP(clamp, 200000, B[0][n] = H[1][n] < 0 ? 0 : H[1][n] > 255 ? 255 : H[1][n])                       \
    LOOP(narrow, 200000, B[0][n] = (uint8_t)(I[1][n] >> 3))                                              \
    LOOP(grey, 100000, B[0][n] = (77 * B[1][3 * n] + 150 * B[1][3 * n + 1] + 29 * B[1][3 * n + 2]) >> 8) \
    LOOP(pairs, 200000, F[0][n] = F[1][2 * n % N] * F[1][2 * n % N + 1])                                 \
    LOOP(reverse, 400000, H[0][n] = H[1][N - 1 - n])                                                     \
    LOOP(look_up, 50000, F[0][n] = F[1][data.places[n]] + F[2][n])                                       \
    LOOP(scatter, 50000, I[0][data.places[n]] = I[1][n])                                                 \
    LOOP(mix, 100000, Q[0][n] = (Q[1][n] ^ (uint64_t)Q[1][n] >> 29) * 0x9e3779b97f4a7c15)                \
    LOOP(rotate, 200000, I[0][n] = ((uint32_t)I[1][n] << 7 | (uint32_t)I[1][n] >> 25) ^ (I[2][n] & n))   \
    LOOP(to_double, 50000, D[0][n] = (double)Q[1][n])                                                    \
    LOOP(to_integer, 50000, Q[0][n] = (int64_t)D[1][n])                                                  \
    LOOP(divide, 100000, F[0][n] = F[1][n] > 9 ? F[2][n] / F[1][n] : 0)                                  \
    LOOP(product, 10000, for (int k = 0; k < SIDE; k++) F[0][n] += F[1][k] * F[2][n])

#define LOOP(name, turns, statement)                  \
    static __attribute__((noipa)) uint32_t name(void) \
    {                                                 \
        uint32_t total = 0;                           \
        for (int n = 0; n < N; n++)                   \
            statement;                                \
        return total;                                 \
    }
LOOPS
#undef LOOP

int main(int argc, char **argv)
{
    uint64_t seed = 1, hash = 0;

    if (argc != 2)
        return 2;
    for (int n = 0; n < 3 * N; n++) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        Q[n / N][n % N] = (int64_t)seed;
        H[n / N][n % N] = (int16_t)((I[n / N][n % N] = (int32_t)(seed >> 32) >> 17) >> 5);
        D[n / N][n % N] = F[n / N][n % N] = (float)(seed >> 54) / 32 + 1;
        B[1][n] = (uint8_t)(seed >> 40);
        B[2][n] = (uint8_t)(seed >> 48);
        data.places[n % N] = (int32_t)(seed >> 53);
    }
#define LOOP(name, turns, statement)                               \
    for (int turn = strcmp(argv[1], #name) ? 0 : (turns); turn--;) \
        hash += name();
    LOOPS
    for (size_t at = 0; at < sizeof data; at++)
        hash = hash * 31 + ((uint8_t *)&data)[at];
    printf("%llx\n", (unsigned long long)hash);
    return 0;
}
