/* A chip's memory and its compute units. */
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "system/gpu/work.h"

enum { PAGE = 4096, LOWEST_ADDRESS = 1 << 24, MOST_UNITS = 128, CACHE_SIZE = 256 << 20, HUGE_PAGE = 2 << 20 };

unsigned gpu_compute_units(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) ? MOST_UNITS : CPU_COUNT(&cores);

    return count < MOST_UNITS ? (unsigned)count : MOST_UNITS;
}

static uint64_t whole_pages(uint64_t size)
{
    return size ? (size + PAGE - 1) & -(uint64_t)PAGE : PAGE;
}

static bool map_at(Gpu *gpu, uint64_t address, size_t size, unsigned access, GpuBuffer *buffer)
{
    void *bytes;

    if (memory_map(gpu->memory, &(Mapping){address, address + whole_pages(size), .access = access}, -1) ||
        !memory_pointer(gpu->memory, address, whole_pages(size), MEMORY_READ, &bytes))
        return false;
    *buffer = (GpuBuffer){(uint32_t)address, (uint32_t)size, bytes, (uint32_t)(whole_pages(size) - size)};
    return true;
}

/* The gaps on either side keep a small overrun from landing in another buffer. */
bool gpu_map(Gpu *gpu, size_t size, unsigned access, GpuBuffer *buffer)
{
    uint64_t address;

    return memory_find_free(gpu->memory, LOWEST_ADDRESS, R600_CONSTANTS, whole_pages(size) + 2 * PAGE, &address) &&
           map_at(gpu, address + PAGE, size, access, buffer);
}

void gpu_unmap(Gpu *gpu, const GpuBuffer *buffer)
{
    memory_unmap(gpu->memory, buffer->address, buffer->address + whole_pages(buffer->size));
}

Gpu *gpu_create(const R600Chip *chip, Engine engine)
{
    const Guest *guest = &r600_guests[chip->generation];
    const CpuModel *model = guest->models;
    unsigned units = gpu_compute_units();
    Gpu *gpu = calloc(1, sizeof *gpu + units * sizeof(R600Cpu *));
    GpuBuffer constants;

    if (!gpu)
        return NULL;
    while (model->features != chip->e_flags)
        model++;
    *gpu = (Gpu){chip, engine, PTHREAD_MUTEX_INITIALIZER, memory_create_checked(32), .unit_count = units};
    if (gpu->memory && map_at(gpu, R600_CONSTANTS, (size_t)R600_CONSTANT_BUFFERS * R600_CONSTANT_BUFFER_SIZE,
                              MEMORY_READ, &constants)) {
        gpu->constants = constants.bytes;
        gpu->machine = machine_create(&(MachineOptions){guest, model, gpu->memory, engine, .cache_size = CACHE_SIZE});
    }
    if (gpu->machine)
        return gpu;
    gpu_destroy(gpu);
    return NULL;
}

void gpu_destroy(Gpu *gpu)
{
    machine_destroy(gpu->machine);
    memory_destroy(gpu->memory);
    free(gpu);
}

R600Cpu *gpu_unit(Gpu *gpu, unsigned index)
{
    GpuBuffer scratch;

    if (gpu->units[index] ||
        !gpu_map(gpu, (size_t)R600_GROUP_SIZE * R600_SCRATCH_PER_ITEM, MEMORY_READ | MEMORY_WRITE, &scratch))
        return gpu->units[index];
    gpu->units[index] = (R600Cpu *)machine_add_cpu(gpu->machine, NULL);
    if (gpu->units[index])
        gpu->units[index]->scratch = scratch.address;
    else
        gpu_unmap(gpu, &scratch);
    return gpu->units[index];
}

bool gpu_allocate(Gpu *gpu, size_t size, GpuBuffer *buffer)
{
    pthread_mutex_lock(&gpu->lock);

    bool is_done = size <= GPU_MAX_BUFFER_SIZE && gpu->allocated + size <= (size_t)GPU_MEMORY_SIZE_MIB << 20 &&
                   gpu_map(gpu, size, MEMORY_READ | MEMORY_WRITE, buffer);
    gpu->allocated += is_done ? size : 0;
    pthread_mutex_unlock(&gpu->lock);
    if (is_done && size >= HUGE_PAGE) /* each row of a work-group's tile would otherwise miss in the host's TLB */
        madvise(buffer->bytes, size, MADV_HUGEPAGE);
    return is_done;
}

void gpu_free(Gpu *gpu, const GpuBuffer *buffer)
{
    pthread_mutex_lock(&gpu->lock);
    gpu_unmap(gpu, buffer);
    gpu->allocated -= buffer->size;
    pthread_mutex_unlock(&gpu->lock);
}
