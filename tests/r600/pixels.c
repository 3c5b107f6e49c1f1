/* Pixel shaders on a grid of 4 by 2: interpolation, textures and kills. */
#include "tests/r600/chip.h"

#include <math.h>
#include <stdio.h>

enum { WIDTH = 4, HEIGHT = 2, PIXELS = WIDTH * HEIGHT };
#define KILLED (-99.0f)

/* T0 is (i, j, 0, 1), where i is 1/8, 3/8, 5/8 or 7/8 and j is 1/4 or 3/4. T1 is the second plane. */
static const GpuPlane planes[] = {
    {{.f = {0, 0, 0, 1}}, {.f = {1, 0, 0, 0}}, {.f = {0, 1, 0, 0}}},
    {{.f = {100, 200, 300, 400}}, {.f = {8, 16, 24, 32}}, {.f = {40, 80, 120, 160}}},
};

/* Textures 0 to 3 are all this one: nearest, linear, and both again with repeating coordinates. */
static const float texels[4][4] = {{0, 1, 2, 3}, {16, 17, 18, 19}, {64, 65, 66, 67}, {80, 81, 82, 83}};

typedef struct {
    unsigned generations;
    const char *text;
    float red[PIXELS]; /* T2.X */
} Case;

#define INTERP(op, x, y, z, w)                                                                   \
    op " " x ", T0.Y, Param1.X BS=VEC_210 ||" op " " y ", T0.X, Param1.Y BS=VEC_210 ||" op " " z \
       ", T0.Y, Param1.Z BS=VEC_210 ||" op " " w ", T0.X, Param1.W BS=VEC_210"
#define RED(channel) "; MOV T2.X, T3." #channel
#define AT(x, y) "MOV T3.X, " #x " || MOV T3.Y, " #y " || MOV T3.Z, 0 || MOV T3.W, 0;"
#define EVERYWHERE(value)                                      \
    {                                                          \
        value, value, value, value, value, value, value, value \
    }

static const Case cases[] = {
    {ALL, "MOV T2.X, T1.X", {111, 113, 115, 117, 131, 133, 135, 137}},
    {NEW, INTERP("INTERP_XY", "T2.X", "T2.Y", "_.Z", "_.W"), {111, 113, 115, 117, 131, 133, 135, 137}},
    {NEW, INTERP("INTERP_XY", "T3.X", "T3.Y", "_.Z", "_.W") RED(Y), {222, 226, 230, 234, 262, 266, 270, 274}},
    {NEW, INTERP("INTERP_ZW", "_.X", "_.Y", "T3.Z", "T3.W") RED(Z), {333, 339, 345, 351, 393, 399, 405, 411}},
    {NEW, INTERP("INTERP_ZW", "_.X", "_.Y", "T3.Z", "T3.W") RED(W), {444, 452, 460, 468, 524, 532, 540, 548}},
    {NEW, "INTERP_X T2.X, T0.Y, Param1.X || INTERP_X _.Y, T0.X, Param1.Y", {111, 113, 115, 117, 131, 133, 135, 137}},
    {NEW,
     "INTERP_Z T3.Z, T0.Y, Param1.Z || INTERP_Z _.W, T0.X, Param1.W" RED(Z),
     {333, 339, 345, 351, 393, 399, 405, 411}},
    {NEW, "INTERP_LOAD_P0 T3.Y, Param1.Y" RED(Y), EVERYWHERE(200)},
    {NEW, "INTERP_LOAD_P10 T3.Z, Param1.Z" RED(Z), EVERYWHERE(24)},
    {NEW, "INTERP_LOAD_P20 T2.X, Param1.X", EVERYWHERE(40)},

    {ALL, "TEX_SAMPLE T2, T0", {0, 0, 16, 16, 64, 64, 80, 80}},
    {ALL, "TEX_SAMPLE T2.W, T0.YX00", {3, 3, 67, 67, 19, 19, 83, 83}},
    {ALL, "TEX_SAMPLE T2.1, T0", EVERYWHERE(1)},
    {ALL, "TEX_SAMPLE T2, T0 RID=1 SID=1", {0, 4, 12, 16, 64, 68, 76, 80}},
    {ALL, "TEX_SAMPLE T2, T0 RID=3 SID=3", {4, 4, 12, 12, 68, 68, 76, 76}},
    {ALL, AT(0.5, 0.5) "TEX_SAMPLE T2, T3 RID=1 SID=1", EVERYWHERE(40)},
    {ALL, AT(1.25, -0.25) "TEX_SAMPLE T2, T3", EVERYWHERE(16)},
    {ALL, AT(1.25, -0.25) "TEX_SAMPLE T2, T3 RID=2 SID=2", EVERYWHERE(64)},
    {ALL, AT(1.5, 0.75) "TEX_SAMPLE T2, T3 CT=UNNN", EVERYWHERE(80)},
    {ALL, "TEX_SAMPLE T2, T0 RID=2 SID=2 OFFSET_X=2 OFFSET_Y=-2", {80, 80, 64, 64, 16, 16, 0, 0}},
    {ALL, "TEX_SAMPLE_L T2, T0.XY00", {0, 0, 16, 16, 64, 64, 80, 80}},
    {ALL, "TEX_SAMPLE_LB T2, T0.XY00; TEX_SAMPLE_LZ T3, T0; ADD T2.X, T2.X, T3.Y", {1, 1, 33, 33, 129, 129, 161, 161}},
    {ALL, AT(1, 1) "TEX_LD T2.Y, T3", EVERYWHERE(81)},
    {ALL, AT(0, 0) "TEX_GET_TEXTURE_RESINFO T3, T3 RID=4; INT_TO_FLT T2.X, T3.X", EVERYWHERE(4)},
    {ALL, AT(0, 0) "TEX_GET_TEXTURE_RESINFO T3, T3 RID=4; INT_TO_FLT T2.X, T3.Y", EVERYWHERE(1)},
    /* The reference, in W, is compared with the first component. */
    {ALL, "MOV T0.W, 20.0; TEX_SAMPLE_C T2, T0", {0, 0, 0, 0, 1, 1, 1, 1}},
    {ALL, "MOV T0.W, 70.0; TEX_SAMPLE_C_LZ T2, T0", {0, 0, 0, 0, 0, 0, 1, 1}},
    {ALL,
     "MOV T0.Z, 8.0 || MOV T0.W, 8.0; TEX_SAMPLE_C_L T2, T0; TEX_SAMPLE_C_LB T3, T0; ADD T2.X, T2.X, T3.X",
     {0, 0, 2, 2, 2, 2, 2, 2}},

    {ALL, "KILLGT _, T0.X, 0.5; MOV T2.X, 7.0", {7, 7, KILLED, KILLED, 7, 7, KILLED, KILLED}},
    {ALL,
     "MOV T2.X, 7.0; ALU_PUSH_BEFORE; PRED_SETGT _, T0.Y, 0.5 UPDATE_EXEC; ALU_POP_AFTER; KILLGT _, T0.X, 0.5",
     {7, 7, 7, 7, 7, 7, KILLED, KILLED}},
    {ALL,
     "MOV T2.X, 7.0; PRED_SETGT _, T0.Y, 0.5 UPDATE_PRED; KILLE _, 0, 0 PRED_SEL=ZERO",
     {KILLED, KILLED, KILLED, KILLED, 7, 7, 7, 7}},
    {ALL,
     "MOV T2.X, 7.0; ALU_PUSH_BEFORE; PRED_SETGT _, T0.Y, 0.5 UPDATE_EXEC; KILL; POP",
     {7, 7, 7, 7, KILLED, KILLED, KILLED, KILLED}},
};

static void check_picture(const Chip *chip, const char *body, const float red[PIXELS])
{
    GpuVector pixels[PIXELS];
    GpuPicture picture = {.width = WIDTH, .height = HEIGHT, .inputs = planes, .input_count = 2, .pixels = pixels};
    char text[TEXT_SIZE];

    for (size_t i = 0; i < 4; i++)
        picture.shading.textures[i] = (R600Texture){texels, 2, 2, .is_linear = i & 1, .repeats = i & 2};
    picture.shading.textures[4] = (R600Texture){.texels = texels, .width = 4, .height = 1};
    for (size_t i = 0; i < PIXELS; i++)
        pixels[i].f[0] = KILLED;
    snprintf(text, sizeof text, "%s; EXPORT_DONE PIXEL[0], T2.X000", body);
    for (size_t i = run_pixels(chip, text, &picture, NULL) == GPU_DONE ? 0 : PIXELS; i < PIXELS; i++) {
        if (pixels[i].f[0] != red[i]) {
            cr_expect_fail("%s: pixel %zu gets %g, not %g, from: %s", chip->name, i, pixels[i].f[0], red[i], body);
            break;
        }
    }
}

Test(r600_pixels, each_shader_gives_its_picture)
{
    for (const Case *c = cases; c < cases + COUNT_OF(cases); c++)
        EACH_CHIP (chip, c->generations)
            check_picture(chip, c->text, c->red);
}

/* Whether each of these pairs kills. */
static const char *const pairs[] = {"2.0, 2.0", "3.0, 2.0", "-3.0, 2.0", "nan, 2.0", "-0.0, 0.0", "0x1, 0.0"};
static const struct {
    R600AluOp op;
    const char *kills;
} kills[] = {
    {R600_ALU_KILLE, "ynnnyy"},       {R600_ALU_KILLGT, "nynnnn"},     {R600_ALU_KILLGE, "yynnyy"},
    {R600_ALU_KILLNE, "nyyynn"},      {R600_ALU_KILLE_INT, "ynnnnn"},  {R600_ALU_KILLGT_INT, "nynyny"},
    {R600_ALU_KILLGE_INT, "yynyny"},  {R600_ALU_KILLNE_INT, "nyyyyy"}, {R600_ALU_KILLGT_UINT, "nyyyyy"},
    {R600_ALU_KILLGE_UINT, "yyyyyy"},
};

Test(r600_pixels, every_kill_compares_as_it_says)
{
    char text[64];

    for (size_t i = 0; i < COUNT_OF(kills) * COUNT_OF(pairs); i++) {
        size_t row = i / COUNT_OF(pairs), pair = i % COUNT_OF(pairs);
        float red = kills[row].kills[pair] == 'y' ? KILLED : 0;

        snprintf(text, sizeof text, "%s T2.X, %s", r600_alu_rows[kills[row].op].name, pairs[pair]);
        EACH_CHIP (chip, ALL)
            check_picture(chip, text, (float[])EVERYWHERE(red));
    }
}

void cover_pixels(Coverage *coverage)
{
    for (size_t i = 0; i < COUNT_OF(kills); i++)
        coverage->alu[kills[i].op] = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cover(coverage, cases[i].generations, cases[i].text);
}
