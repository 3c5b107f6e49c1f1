// launch: 2048x2048 16x16 F4194304 F4194304 i2048
// Transposes a square matrix, through tiles in local memory.
#define TILE 16

kernel void transpose(global float *out, global const float *in, int n)
{
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}
