/* Between them, these make LLVM emit most of what it can for compute. They are compared as text, and never run. */
__constant int primes[] = {2, 3, 5, 7, 11, 13};

kernel void integers(global uint *out, uint a, uint b, uint c, char small, short medium)
{
    int x = a, y = b;

    out[0] = (a + b) * c - (a >> b) + (x >> c) + (b << c);
    out[1] = mul_hi(a, b) ^ mul_hi(x, y) | ~c;
    out[2] = max(a, b) + min(a, c) + max(x, y) + min(x, (int)c);
    out[3] = popcount(a) + clz(b) + rotate(a, c) + bitselect(a, b, c);
    out[4] = (a >> 3 & 31) + ((x << 7) >> 20) + small + medium;
    out[5] = (a > b) + (x >= y) + (a == c) + (b != c ? 0x12345678 : -9);
    out[6] = a / b + mad24(a, b, c) + mul24(x, y) + primes[a];
    *(global ulong *)(out + 8) = upsample(a, b) + upsample(c, a) - upsample(b, c);
}

kernel void floats(global float *out, global half *halves, float a, float b, float c)
{
    out[0] = a * b + c - fabs(a) * 2.5f;
    out[1] = floor(a) + ceil(b) + trunc(c) + rint(a * 0.5f);
    out[2] = native_sqrt(a) + native_recip(b) + native_exp2(c) + native_log2(a);
    out[3] = native_sin(a) * native_cos(b);
    out[4] = (a > b ? a : b) + fmin(a, c) + (a == c ? 1.0f : 0.0f) + (b >= 0 ? a : -c);
    out[5] = (int)a + (uint)b + (float)as_int(c) + (float)as_uint(a);
    out[6] = fma(a, b, c) + vload_half(0, halves);
}

kernel void memory(global uchar *bytes, global ushort *shorts, global uint2 *pairs, global uint4 *quads, global int *sum)
{
    size_t i = get_global_id(0);

    bytes[i] = bytes[i + 9];
    shorts[i] = shorts[i + 9];
    pairs[i] = pairs[i + 9];
    quads[i] = quads[i + 9];
    atomic_add(sum, i);
    atomic_max(sum + 1, i);
    atomic_xchg(sum + 2, i);
    atomic_cmpxchg(sum + 3, i, 4);
}

kernel void sharing(global int *out, local int *words, local char *bytes, local ushort *shorts)
{
    size_t i = get_local_id(0);

    words[i] = bytes[i] = shorts[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_sub(words, i);
    out[0] = words[i ^ 1] + bytes[i ^ 1] + shorts[i ^ 1];
    out[1] = atomic_add(words, 2) + atomic_min(words, 3) + atomic_xchg(words, 4) + atomic_cmpxchg(words, 5, 6);
}

kernel void control(global int *data, int count)
{
    int own[4] = {data[0], data[1], data[2], data[3]};

    for (int i = 0; i < count; i++) {
        own[data[i] & 3] += i;
        for (int j = 0; data[j] != i; j++)
            if (data[j] > 3)
                data[j] = own[j & 3];
    }
    data[0] = count > 3 ? own[count & 3] : count;
}
