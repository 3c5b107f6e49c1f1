// launch: 8388608 256 U32768 U8388608
// A sum for each work-group, by a tree in local memory.
kernel void reduce(global uint *out, global const uint *in)
{
    local uint part[256];
    uint me = get_local_id(0);

    part[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint span = get_local_size(0) / 2; span > 0; span /= 2) {
        if (me < span)
            part[me] += part[me + span];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        out[get_group_id(0)] = part[0];
}
