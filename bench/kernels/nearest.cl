// launch: 262144 256 U262144 F1048576 F64 i16 i4
// The nearest of a few centres to each point, as in a step of k-means. An argument gives the length of a row.
kernel void nearest(global int *out, global const float *points, global const float *centres, int count, int length)
{
    int me = get_global_id(0), best = 0;
    float least = MAXFLOAT;

    for (int centre = 0; centre < count; centre++) {
        float sum = 0;

        for (int i = 0; i < length; i++) {
            float difference = points[me * length + i] - centres[centre * length + i];

            sum += difference * difference;
        }
        if (sum < least) {
            least = sum;
            best = centre;
        }
    }
    out[me] = best;
}
