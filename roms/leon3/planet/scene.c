/* A frame leaves about 22 instructions for each of the globe's pixels. So the FPU works out the geometry and the light
 * beforehand, and a frame is only look-ups. */
#include "scene.h"

#include "font.h"

enum { CENTRE_X = 390, CENTRE_Y = 228, RADIUS = 168, HALO = 20 };
enum { MAP_WIDTH = 1024, MAP_HEIGHT = 512, LIGHTS = 64, CLOUDS = 8, GROUNDS = 256, SEA_LEVEL = 128 };

typedef struct {
    float x, y, z;
} Vector;

/* One of the globe's pixels. */
typedef struct {
    uint32_t row, column;    /* in the maps */
    const uint32_t *palette; /* for the light that falls there */
    uint32_t haze;
} Spot;

uint32_t screen[HEIGHT][WIDTH] __attribute__((aligned(1024)));
static uint8_t grounds[MAP_HEIGHT * MAP_WIDTH], clouds[MAP_HEIGHT * MAP_WIDTH];
static uint32_t palettes[LIGHTS][CLOUDS * GROUNDS];
static Spot spots[4 * RADIUS * RADIUS];
static int half_widths[2 * RADIUS];
static Vector sun = {-0.75F, 0.35F, 0.56F};
static uint32_t seed = 26;

/* Arithmetic */

static uint32_t random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 16;
}

static float clamp(float x)
{
    return x < 0 ? 0 : x > 1 ? 1 : x;
}

static Vector mix(Vector a, Vector b, float t)
{
    return (Vector){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

static uint32_t pixel(Vector colour, float level)
{
    return (int)(colour.x * level) << 16 | (int)(colour.y * level) << 8 | (int)(colour.z * level);
}

/* atan2, in turns. */
static float angle(float y, float x)
{
    const float across = __builtin_fabsf(x), up = __builtin_fabsf(y);
    const float t = across > up ? up / across : across / (up + 1e-9F), octant = t / 8 + 0.0435F * t * (1 - t);
    const float quadrant = across > up ? octant : 0.25F - octant, half = x < 0 ? 0.5F - quadrant : quadrant;

    return y < 0 ? -half : half;
}

/* The world */

/* Fractal noise that wraps around: each pass puts points between the last ones, and moves them a little less. */
static void make_noise(int16_t map[MAP_HEIGHT][MAP_WIDTH], int step, int fading)
{
    enum { X = MAP_WIDTH - 1, Y = MAP_HEIGHT - 1 };
    int size = 4096;

    for (int y = 0; y < MAP_HEIGHT; y += step)
        for (int x = 0; x < MAP_WIDTH; x += step)
            map[y][x] = (int16_t)random() * size >> 15;
    for (int half = step / 2; half; half /= 2) {
        size = size * fading >> 8;
        for (int y = half; y < MAP_HEIGHT; y += 2 * half) {
            const int16_t *above = map[y - half], *below = map[(y + half) & Y];

            for (int x = half; x < MAP_WIDTH; x += 2 * half)
                map[y][x] = (above[x - half] + above[(x + half) & X] + below[x - half] + below[(x + half) & X]) / 4 +
                            ((int16_t)random() * size >> 15);
        }
        for (int y = 0; y < MAP_HEIGHT; y += half) {
            const int16_t *above = map[(y - half) & Y], *below = map[(y + half) & Y];

            for (int x = (y + half) & half; x < MAP_WIDTH; x += 2 * half)
                map[y][x] = (above[x] + below[x] + map[y][(x - half) & X] + map[y][(x + half) & X]) / 4 +
                            ((int16_t)random() * size >> 15);
        }
    }
}

static int limit(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

/* A ground is a depth below SEA_LEVEL, and above it a height and one of four slopes. */
void make_world(void)
{
    static int16_t noise[MAP_HEIGHT][MAP_WIDTH];

    make_noise(noise, 128, 158);
    for (int y = 0; y < MAP_HEIGHT; y++) {
        const int cold = limit((y < MAP_HEIGHT / 2 ? 90 - y : y - (MAP_HEIGHT - 90)) * 110, 0, 9000);

        for (int x = 0; x < MAP_WIDTH; x++) {
            const int height = noise[y][x] - 350, slope = height + 350 - noise[y][(x - 1) & (MAP_WIDTH - 1)];

            grounds[y * MAP_WIDTH + x] =
                height < 0 && height + cold < 3900
                    ? limit(SEA_LEVEL + (height >> 4), 0, SEA_LEVEL - 1)
                    : SEA_LEVEL + 4 * limit((height + cold) >> 7, 0, 31) + limit(2 + (slope >> 7), 0, 3);
        }
    }
    make_noise(noise, 64, 172);
    for (int y = 0; y < MAP_HEIGHT; y++) /* Winds draw the clouds out. */
        for (int x = 0; x < MAP_WIDTH; x++)
            clouds[y * MAP_WIDTH + x] = limit((noise[(2 * y + x / 2) % MAP_HEIGHT][x] - 700) >> 9, 0, CLOUDS - 1);
}

static Vector ground_colour(int ground)
{
    static const Vector deep = {8, 36, 96}, shallow = {30, 128, 160};
    static const Vector land[] = {{150, 150, 90}, {52, 116, 48},  {36, 92, 44},    {70, 108, 48},  {128, 124, 66},
                                  {164, 136, 84}, {128, 100, 72}, {170, 164, 156}, {215, 215, 215}};
    const float depth = (float)ground / SEA_LEVEL;
    const int height = (ground - SEA_LEVEL) / 4;

    if (ground < SEA_LEVEL)
        return mix(deep, shallow, depth * depth * depth * depth * depth);
    return mix((Vector){0}, mix(land[height / 4], land[height / 4 + 1], (float)(height % 4) / 4),
               0.79F + 0.07F * (float)(ground % 4));
}

/* No colour passes 215, which leaves room to add the haze. */
static void make_palettes(void)
{
    for (int i = 0; i < CLOUDS * GROUNDS; i++) {
        const int cloud = i / GROUNDS;
        const Vector colour = mix(ground_colour(i % GROUNDS), (Vector){215, 215, 215}, (float)cloud / CLOUDS);

        for (int light = 0; light < LIGHTS; light++)
            palettes[light][i] = pixel(colour, (float)(light + 4) / (LIGHTS + 3));
    }
}

/* The globe */

static Vector normal_at(int x, int y)
{
    const float across = ((float)x + 0.5F) / RADIUS, up = -((float)y + 0.5F) / RADIUS;

    return (Vector){across, up, __builtin_sqrtf(clamp(1 - across * across - up * up))};
}

/* The axis leans to the right, and towards us. */
static void wrap_maps(void)
{
    Spot *spot = spots;

    for (int y = -RADIUS; y < RADIUS; y++) {
        const int half = half_widths[y + RADIUS] = (int)(normal_at(0, y).z * RADIUS + 0.5F);

        for (int x = -half; x < half; x++, spot++) {
            const Vector n = normal_at(x, y);
            const float east = 0.94F * n.x - 0.34F * n.y, up = 0.34F * n.x + 0.94F * n.y;
            const float north = 0.97F * up + 0.24F * n.z, front = 0.97F * n.z - 0.24F * up;
            const float latitude = angle(__builtin_sqrtf(east * east + front * front), north);

            spot->row = (int)(latitude * (2 * MAP_HEIGHT - 1)) * MAP_WIDTH;
            spot->column = (int)((angle(east, front) + 1) * MAP_WIDTH);
        }
    }
}

static float daylight(Vector n)
{
    return clamp(0.22F + 1.1F * (n.x * sun.x + n.y * sun.y + n.z * sun.z));
}

static void light_globe(void)
{
    static const Vector air = {110, 170, 255};
    Spot *spot = spots;

    for (int y = -RADIUS; y < RADIUS; y++) {
        for (int x = -half_widths[y + RADIUS]; x < half_widths[y + RADIUS]; x++, spot++) {
            const Vector n = normal_at(x, y);
            const float day = daylight(n), thickness = (1 - n.z) * (1 - n.z) * (1 - n.z);

            spot->palette = palettes[(int)(day * (1 - thickness) * (LIGHTS - 1))];
            spot->haze = pixel(air, (0.06F + 0.94F * day) * (0.07F + 0.85F * thickness));
        }
    }
    for (int y = -RADIUS - HALO; y < RADIUS + HALO; y++) {
        const int inside = y >= -RADIUS && y < RADIUS ? half_widths[y + RADIUS] : 0;

        for (int x = -RADIUS - HALO; x < RADIUS + HALO; x = x + 1 == -inside ? inside : x + 1) {
            const Vector n = normal_at(x, y);
            const float glow = clamp(1 - (__builtin_sqrtf(n.x * n.x + n.y * n.y) - 1) * RADIUS / HALO);

            if (glow > 0)
                screen[CENTRE_Y + y][CENTRE_X + x] =
                    pixel(air, (0.06F + 0.94F * daylight(n)) * 0.85F * glow * glow * glow * glow);
        }
    }
}

void move_sun(float way)
{
    const float cosine = 0.92388F, sine = 0.38268F * way;

    sun = (Vector){cosine * sun.x + sine * sun.z, sun.y, cosine * sun.z - sine * sun.x};
    light_globe();
}

void draw_globe(uint32_t turn, uint32_t drift)
{
    const Spot *spot = spots;

    for (int y = 0; y < 2 * RADIUS; y++) {
        uint32_t *middle = &screen[CENTRE_Y - RADIUS + y][CENTRE_X], *end = middle + half_widths[y];

        for (uint32_t *out = middle - half_widths[y]; out < end; out++, spot++) {
            const unsigned ground = grounds[spot->row + (spot->column - turn) % MAP_WIDTH];
            const unsigned cloud = clouds[spot->row + (spot->column - drift) % MAP_WIDTH];

            *out = spot->palette[cloud * GROUNDS + ground] + spot->haze;
        }
    }
}

/* The backdrop */

static void draw_text(int left, int top, int scale, uint32_t colour, const char *text)
{
    for (; *text; text++, left += GLYPH_PITCH * scale)
        for (int y = 0; y < GLYPH_SIZE * scale; y++)
            for (int x = 0; x < GLYPH_SIZE * scale; x++)
                if (glyph_has(*text, x / scale, y / scale))
                    screen[top + y][left + x] = colour;
}

static void draw_backdrop(void)
{
    static const char *const keys[][2] = {{"A D", "SPIN"}, {"W S", "SUN"}, {"SPACE", "NEW WORLD"}, {"Q", "QUIT"}};

    for (int i = 0; i < 900; i++) {
        const uint32_t x = random() % WIDTH, y = random() % HEIGHT;
        const float level = (float)random() / 65536;

        screen[y][x] =
            pixel((Vector){200 + (float)(i % 56), 225, 255 - (float)(i % 56)}, 0.15F + 0.85F * level * level * level);
    }
    draw_text(24, 24, 5, 0xf0f4ff, "TERCET");
    draw_text(24, 60, 2, 0x6eaaff, "LEON3 AT 40 MHZ");
    for (int i = 0; i < 4; i++) {
        draw_text(24, 392 + 18 * i, 2, 0xffc060, keys[i][0]);
        draw_text(100, 392 + 18 * i, 2, 0x8c98b0, keys[i][1]);
    }
}

void set_scene(void)
{
    draw_backdrop();
    make_world();
    make_palettes();
    wrap_maps();
    light_globe();
}
