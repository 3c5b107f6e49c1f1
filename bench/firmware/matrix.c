/* Products of integer matrices, and the queens problem: short loops, and shallow recursion. */
#include "firmware.h"

enum { SIZE = 48, QUEENS = 11 };

static int32_t left[SIZE][SIZE], right[SIZE][SIZE], product[SIZE][SIZE];
static int8_t columns[QUEENS];

static void multiply(void)
{
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++) {
            uint32_t sum = 0;
            for (int k = 0; k < SIZE; k++)
                sum += (uint32_t)left[i][k] * right[k][j];
            product[i][j] = sum;
        }
}

static uint32_t place(int row)
{
    uint32_t ways = row == QUEENS;
    for (int column = 0; row < QUEENS && column < QUEENS; column++) {
        int other = 0;
        while (other < row && columns[other] != column && __builtin_abs(columns[other] - column) != row - other)
            other++;
        columns[row] = column;
        ways += other == row ? place(row + 1) : 0;
    }
    return ways;
}

static uint32_t work(void)
{
    for (int round = 0; round < 600; round++) {
        for (int i = 0; i < SIZE * SIZE; i++) {
            left[i / SIZE][i % SIZE] = product[i % SIZE][i / SIZE] + i;
            right[i / SIZE][i % SIZE] = round ^ i;
        }
        multiply();
    }
    return product[3][5] + place(0) + place(0);
}
