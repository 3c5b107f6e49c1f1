typedef struct {
    char tag;
    float2 scale;
} Options;

constant int table[4] = {3, 1, 4, 1};

__attribute__((reqd_work_group_size(68, 1, 1))) kernel void sum(global int *out, local int *shared, Options options)
{
    int id = __builtin_r600_read_tidig_x();

    shared[id] = table[id & 3] + options.tag;
    out[id] = out[id + 1];
    for (int i = 0; i < (id & 3); i++)
        out[id] += shared[i] * options.scale.y;
}
