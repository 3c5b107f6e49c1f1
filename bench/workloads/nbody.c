/* Gravity between a few bodies in double precision. */
#include <math.h>
#include <stdio.h>

enum { BODIES = 12, STEPS = 100000 };

int main(void)
{
    static double place[BODIES][3], speed[BODIES][3];
    for (int i = 0; i < BODIES; i++)
        for (int axis = 0; axis < 3; axis++)
            place[i][axis] = (i * 7 + axis * 5) % 13 - 6.0 + i * 0.125;
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < BODIES; i++) {
            for (int j = i + 1; j < BODIES; j++) {
                double gap[3], square = 0.01;
                for (int axis = 0; axis < 3; axis++) {
                    gap[axis] = place[i][axis] - place[j][axis];
                    square += gap[axis] * gap[axis];
                }
                double pull = 1e-4 / (square * sqrt(square));
                for (int axis = 0; axis < 3; axis++) {
                    speed[i][axis] -= gap[axis] * pull;
                    speed[j][axis] += gap[axis] * pull;
                }
            }
            for (int axis = 0; axis < 3; axis++)
                place[i][axis] += speed[i][axis] * 1e-4;
        }
    printf("%a %a\n", place[0][0], speed[BODIES - 1][2]);
    return 0;
}
