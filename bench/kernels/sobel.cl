// launch: 2048x2048 16x16 U1048576 U1048576 i2048
// The edges in a square picture of bytes.
kernel void sobel(global uchar *out, global const uchar *in, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    int left = max(x - 1, 0), right = min(x + 1, n - 1);
    global const uchar *up = in + max(y - 1, 0) * n, *here = in + y * n, *down = in + min(y + 1, n - 1) * n;
    int across = up[right] + 2 * here[right] + down[right] - up[left] - 2 * here[left] - down[left];
    int along = down[left] + 2 * down[x] + down[right] - up[left] - 2 * up[x] - up[right];

    out[y * n + x] = min((abs(across) + abs(along)) / 4, 255u);
}
