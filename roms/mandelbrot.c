/* The Mandelbrot set as text, drawn by several threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/utsname.h>

enum { ROWS = 27, COLUMNS = 78, THREADS = 4, MAX_TURNS = 50000 };

static char picture[ROWS][COLUMNS + 1];
static atomic_int next_row;

static char shade(double re, double im)
{
    static const char shades[] = "  .:-=+*%";
    double x = 0;
    double y = 0;

    for (int turn = 0; turn < MAX_TURNS; turn++) {
        double next_x = x * x - y * y + re;

        y = 2 * x * y + im;
        x = next_x;
        if (x * x + y * y > 4)
            return shades[turn < 16 ? turn / 2 : 8];
    }
    return '#';
}

static void *draw_rows(void *unused)
{
    for (int row; (row = next_row++) < ROWS;)
        for (int column = 0; column < COLUMNS; column++)
            picture[row][column] = shade(2.8 * column / COLUMNS - 2.1, 2.3 * row / (ROWS - 1) - 1.15);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    struct utsname system;

    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, draw_rows, NULL) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int row = 0; row < ROWS; row++)
        puts(picture[row]);
    uname(&system);
    printf("Drawn by %d threads on %s %s\n", THREADS, system.sysname, system.machine);
    return 0;
}
