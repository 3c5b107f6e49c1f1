// launch: 524288 256 U524288 U524288
// Each work-group sorts its share of the input, by a bitonic network in local memory.
kernel void sort(global uint *out, global const uint *in)
{
    local uint keys[256];
    uint me = get_local_id(0), key = in[get_global_id(0)];

    for (uint run = 2; run <= get_local_size(0); run *= 2) {
        for (uint span = run / 2; span > 0; span /= 2) {
            keys[me] = key;
            barrier(CLK_LOCAL_MEM_FENCE);

            uint other = keys[me ^ span];
            key = !(me & span) == !(me & run) ? min(key, other) : max(key, other);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = key;
}
