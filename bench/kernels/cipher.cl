// launch: 524288 256 U524288 U524288 i32
// Encrypts each word with its index, by rounds of additions, rotations and exclusive ors.
kernel void cipher(global uint *out, global const uint *in, int rounds)
{
    uint left = in[get_global_id(0)], right = get_global_id(0), key = 0;

    for (int i = 0; i < rounds; i++) {
        key += 0x9e3779b9;
        left = (rotate(left, 24U) + right) ^ key;
        right = rotate(right, 3U) ^ left;
    }
    out[get_global_id(0)] = left ^ right;
}
