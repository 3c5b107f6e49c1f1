// launch: 4194304 256 U1048576 U4194304
// Turns pixels of four bytes into one byte of brightness.
kernel void grey(global uchar *out, global const uchar4 *in)
{
    uchar4 pixel = in[get_global_id(0)];

    out[get_global_id(0)] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
}
