/* A guest for V8, which has no C library. */
volatile int counter;

int descend(int depth)
{
    return depth ? descend(depth - 1) + 1 : ++counter;
}

int main(void)
{
    return descend(13);
}
