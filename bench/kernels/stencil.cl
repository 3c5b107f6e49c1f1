// launch: 2048x2048 32x8 F4194304 F4194304 i2048
// One step of heat flow on a square plate, whose edge keeps its temperature.
kernel void stencil(global float *out, global const float *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * n + x;

    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        out[at] = in[at];
    else
        out[at] = 0.5f * in[at] + 0.125f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}
