/* A control loop in floating point: a filter, a regulator and a model of the plant. */
#include "firmware.h"

enum { TAPS = 16 };

static uint32_t work(void)
{
    double history[TAPS] = {0}, position = 0, speed = 0, integral = 0;
    for (uint32_t step = 0; step < 2000000; step++) {
        double filtered = 0;
        history[step % TAPS] = position;
        for (uint32_t tap = 0; tap < TAPS; tap++)
            filtered += history[(step - tap) % TAPS] * (1.0 / TAPS);
        double error = (double)(int)(step >> 12 & 7) - filtered;
        integral += error * 0.001;
        speed += (4 * error + integral - 2 * speed) * 0.001;
        position += speed * 0.001;
    }
    return (int)(position * 1e6);
}
