// launch: 496x496 16x16 F246016 F246016 F246016 i496
// The product of two square matrices, with a work-item for each element.
kernel void sgemm(global float *c, global const float *a, global const float *b, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;

    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
