// launch: 65536 256 U65536 U2097152 i2097152
// Each work-group counts the bytes of its share of the input, by atomics in local memory.
kernel void histogram(global uint *counts, global const uint *in, int n)
{
    local uint bins[256];

    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        for (int shift = 0; shift < 32; shift += 8)
            atomic_inc(&bins[in[i] >> shift & 255]);
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[get_global_id(0)] = bins[get_local_id(0)];
}
