// launch: 4096 128 F16384 F16384 i4096
// tolerance: 1e-4
// The pull of every body on every other. A body is its position and its mass. OpenCL leaves rsqrt's last bits open.
kernel void nbody(global float4 *accelerations, global const float4 *bodies, int n)
{
    float4 me = bodies[get_global_id(0)], sum = 0.0f;

    for (int i = 0; i < n; i++) {
        float4 other = bodies[i], d = other - me;
        float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.25f);

        sum += d * (other.w * inverse * inverse * inverse);
    }
    accelerations[get_global_id(0)] = (float4)(sum.xyz, 0.0f);
}
