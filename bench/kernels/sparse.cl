// launch: 65536 128 F65536 F65536 F1048576 U1048576 i65536
// A sparse matrix times a vector. Rows differ in length, and their columns are scattered.
kernel void sparse(global float *out, global const float *vector, global const float *values,
                   global const uint *columns, int n)
{
    uint row = get_global_id(0), length = 1 + columns[row] % 16;
    float sum = 0;

    for (uint i = 0; i < length; i++)
        sum += values[i * n + row] * vector[columns[i * n + row] & (n - 1)];
    out[row] = sum;
}
