/* A small program with no library, whose debug information has one of most things. */
enum colour { RED, GREEN = 4 };

typedef struct shape {
    const char *name;
    int corners[2][2];
    enum colour colour;
    unsigned small : 3;
    long long wide : 40;
    union {
        float ratio;
        unsigned char bytes[4];
    };
    struct shape *next;
    int (*measure)(const struct shape *, int);
} Shape;

int area(const Shape *shape, int scale);

Shape square = {"square", {{1, 2}, {3, -4}}, GREEN, 5, -7, {1.5F}, &square, area};
long double half = 0.5L;
volatile int counter;

static inline int side(const Shape *shape, int axis)
{
    return shape->corners[1][axis] - shape->corners[0][axis] + counter++;
}

__attribute__((noinline)) int area(const Shape *shape, int scale)
{
    volatile int sums[scale + 1];

    for (int i = 0; i <= scale; i++)
        sums[i] = side(shape, i & 1);
    return scale ? sums[scale] + shape->measure(shape->next, scale - 1) : sums[0];
}

int main(void)
{
    counter = area(&square, 3);
    __builtin_trap();
}
