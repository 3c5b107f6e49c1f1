// launch: 1024x1024 16x16 U1048576 i1024 i256 f0.0029296875
// Escape counts over [-2, 1) x [-1.5, 1.5), where step is 3 / n. Neighbours leave the loop at different times.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global uint *out, int n, int limit, float step)
{
    int px = get_global_id(0), py = get_global_id(1);
    float cr = (float)px * step - 2.0f, ci = (float)py * step - 1.5f;
    float x = 0.0f, y = 0.0f;
    int i = 0;

    while (i < limit && x * x + y * y <= 4.0f) {
        float t = x * x - y * y + cr;

        y = 2.0f * x * y + ci;
        x = t;
        i++;
    }
    out[py * n + px] = i;
}
