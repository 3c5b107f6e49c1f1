/* Texture fetches. A texture has one level, so no level of detail matters. */
#include <math.h>
#include <string.h>

#include "cpu/r600/helpers.h"

typedef union {
    uint32_t u[4];
    float f[4];
} Texel;

/* The two texels on either side of a coordinate, and the weight of the second. */
typedef struct {
    uint32_t at[2];
    double weight;
} Span;

static uint32_t wrap(int64_t at, int64_t size, bool repeats)
{
    return (uint32_t)(repeats ? (at % size + size) % size : at < 0 ? 0 : at < size ? at : size - 1);
}

static Span span_at(const R600Texture *texture, uint32_t size, float coordinate, bool is_normalized, int half_texels)
{
    const double far = 0x1p50;
    double at = isnormal(coordinate) || isinf(coordinate) ? (double)coordinate * (is_normalized ? size : 1) : 0;

    at = (at < -far ? -far : at > far ? far : at) + 0.5 * (half_texels - texture->is_linear);

    int64_t whole = (int64_t)at - (at < (double)(int64_t)at);
    return (Span){{wrap(whole, size, texture->repeats), wrap(whole + 1, size, texture->repeats)},
                  texture->is_linear ? at - (double)whole : 0};
}

static double flushed(float value)
{
    return isnormal(value) || !isfinite(value) ? value : copysign(0, value);
}

static Texel sample(const R600Texture *texture, R600TextureFetch fetch, const Texel *source)
{
    Span x = span_at(texture, texture->width, source->f[0], fetch.normalized & 1, fetch.offset_x);
    Span y = span_at(texture, texture->height, source->f[1], fetch.normalized & 2, fetch.offset_y);
    double sum[4] = {-0.0, -0.0, -0.0, -0.0};
    Texel result;

    for (int corner = 0; corner < 4; corner++) {
        const float *texel = texture->texels[(size_t)y.at[corner / 2] * texture->width + x.at[corner % 2]];
        double weight = (corner % 2 ? x.weight : 1 - x.weight) * (corner / 2 ? y.weight : 1 - y.weight);

        for (int c = 0; c < 4 && weight > 0; c++)
            sum[c] += weight * (fetch.op == R600_TEXTURE_COMPARE ? flushed(source->f[3]) <= flushed(texel[0])
                                                                 : flushed(texel[c]));
    }
    for (int c = 0; c < 4; c++)
        result.f[c] = (float)flushed((float)sum[c]);
    return result;
}

static Texel load(const R600Texture *texture, R600TextureFetch fetch, const Texel *source)
{
    uint32_t x = source->u[0] + (uint32_t)(fetch.offset_x >> 1), y = source->u[1] + (uint32_t)(fetch.offset_y >> 1);
    Texel result = {0};

    if (x < texture->width && y < texture->height)
        memcpy(&result, texture->texels[(size_t)y * texture->width + x], sizeof result);
    return result;
}

static uint64_t fetch_texture(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs)
{
    const R600Device *device = cpu->device;
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600TextureFetch fetch = {word};
    R600Registers registers = {gprs};

    /* Drivers put their textures after the constant buffers. */
    if (!device || fetch.resource >= 2 * R600_TEXTURES || !device->textures[fetch.resource % R600_TEXTURES].texels)
        cpu_trap(cpu, R600_TRAP_UNBOUND, fetch.resource);

    const R600Texture *texture = &device->textures[fetch.resource % R600_TEXTURES];
    FOR_EACH_LANE (lane, mask) {
        Texel source;

        for (unsigned c = 0; c < 4; c++) {
            unsigned select = r600_select(fetch.source_selects, c);

            source.u[c] =
                select <= R600_SEL_W ? file[4 * registers.address + select].lane[lane] : r600_constant_select(select);
        }

        Texel result = fetch.op == R600_TEXTURE_SIZE   ? (Texel){{texture->width, texture->height, 1, 1}}
                       : fetch.op == R600_TEXTURE_LOAD ? load(texture, fetch, &source)
                                                       : sample(texture, fetch, &source);
        for (unsigned c = 0; c < 4; c++) {
            unsigned select = r600_select(fetch.selects, c);

            if (select <= R600_SEL_ONE)
                file[4 * registers.data + c].lane[lane] =
                    select <= R600_SEL_W ? result.u[select] : r600_constant_select(select);
        }
    }
    return 0;
}

const IrHelper r600_fetch_texture = {"fetch_texture", fetch_texture};
