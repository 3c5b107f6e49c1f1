/* A ray tracer for R600: mirrored spheres on a chequered floor. Each work-item draws one RGBA pixel.
 *
 *     tercet run --global 640,480 --arg out:u8x1228800 --display roms/spheres.cl */

#define BOUNCES 4
#define FAR 1e6f
#define SUN ((float3)(-0.55f, 0.72f, -0.42f))

typedef struct {
    float distance, mirror;
    float3 normal, colour;
} Hit;

static void try_sphere(Hit *hit, float3 from, float3 way, float3 centre, float3 colour, float mirror)
{
    const float radius = centre.y; /* It rests on the floor. */
    const float3 to_centre = centre - from;
    const float along = dot(to_centre, way), square = radius * radius - dot(to_centre, to_centre) + along * along;
    const float distance = along - native_sqrt(square);

    if (square > 0 && distance > 0 && distance < hit->distance)
        *hit = (Hit){distance, mirror, (way * distance - to_centre) / radius, colour};
}

static Hit cast(float3 from, float3 way)
{
    Hit hit = {FAR};

    if (way.y < 0) {
        const float distance = -from.y / way.y;
        const float3 place = from + way * distance;
        const bool is_dark = ((int)floor(place.x + 0.5f) + (int)floor(place.z)) & 1;

        hit = (Hit){distance, 0.15f, (float3)(0, 1, 0), is_dark ? (float3)(0.05f, 0.07f, 0.1f) : (float3)(0.8f)};
    }
    try_sphere(&hit, from, way, (float3)(0, 1, 0.6f), (float3)(0.6f, 0.6f, 0.65f), 0.8f);
    try_sphere(&hit, from, way, (float3)(-1.55f, 0.6f, -0.5f), (float3)(0.9f, 0.06f, 0.04f), 0.15f);
    try_sphere(&hit, from, way, (float3)(1.35f, 0.45f, -0.9f), (float3)(0.95f, 0.55f, 0.03f), 0.25f);
    return hit;
}

static float3 sky(float3 way)
{
    float glare = fmax(dot(way, SUN), 0.0f);

    for (int i = 0; i < 7; i++)
        glare *= glare;
    return mix((float3)(0.9f, 0.75f, 0.6f), (float3)(0.05f, 0.2f, 0.65f), native_sqrt(fabs(way.y))) + 5 * glare;
}

static float3 trace(float3 from, float3 way)
{
    float3 light = 0;
    float share = 1;

    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        const Hit hit = cast(from, way);
        const float clarity = native_recip(1 + hit.distance * hit.distance / 600);

        light += share * (1 - clarity) * sky(way);
        if (hit.distance >= FAR)
            break;
        from += way * hit.distance + hit.normal * 1e-3f;
        way -= 2 * dot(way, hit.normal) * hit.normal;

        const float sunshine = cast(from, SUN).distance < FAR ? 0 : fmax(dot(hit.normal, SUN), 0.0f);

        light += share * clarity * (1 - hit.mirror) * hit.colour * (0.2f + sunshine);
        share *= clarity * hit.mirror;
    }
    return light;
}

kernel void spheres(global uchar4 *picture)
{
    const float2 size = (float2)(get_global_size(0), get_global_size(1));
    float3 light = 0;

    for (int sample = 0; sample < 4; sample++) {
        const float2 pixel = (float2)(get_global_id(0) + sample % 2 * 0.5f, get_global_id(1) + sample / 2 * 0.5f);
        const float2 place = (pixel - size / 2) / size.y;

        light += trace((float3)(0, 1.5f, -5), fast_normalize((float3)(place.x, -place.y - 0.18f, 1.25f))) / 4;
    }
    picture[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        convert_uchar4((float4)(native_sqrt(fmin(light, 1.0f)), 1) * 255);
}
