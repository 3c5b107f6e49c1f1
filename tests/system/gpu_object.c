#include <criterion/criterion.h>
#include <dirent.h>
#include <elf.h>
#include <signal.h>
#include <unistd.h>

#include "system/gpu/compile.h"

static const char sample[] =
    "typedef struct { char a; int b; float3 c[2]; } Mixed;\n"
    "struct __attribute__((packed)) Packed { char a; int b; };\n"
    "union Either { int a; char b[7]; };\n"
    "constant int table[4] = {11, 22, 33, 44};\n"
    "int triple(int x) { return 3 * x; }\n"
    "__attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))\n"
    "kernel void first(global int *restrict out, Mixed m, struct Packed p, union Either e, char3 c, local float4 *l,\n"
    "                  constant uint *k, long \xc3\xa9)\n"
    "{\n"
    "    local int shared[10];\n"
    "    shared[out[1]] = triple(m.b);\n"
    "    out[0] = table[out[2]] + shared[out[3]];\n"
    "}\n"
    "kernel void second(void) {}\n";

static GpuBuildOutcome build(const char *source, const char *options, GpuProduct *product)
{
    GpuFile file = {.bytes = source, .size = strlen(source)};

    return gpu_compile(
        &(GpuJob){.chip = r600_chip_named("cypress"), .inputs = &file, .input_count = 1, .options = options}, product);
}

static GpuObject *read_sample(GpuProduct *product)
{
    char error[GPU_ERROR_SIZE];

    cr_assert_eq(build(sample, NULL, product), GPU_BUILT, "%s", product->log);
    cr_assert_str_empty(product->log);

    GpuObject *object = gpu_object_read(product->bytes, product->size, error);

    cr_assert(object, "%s", error);
    return object;
}

Test(gpu_object, has_functions_tables_and_signatures)
{
    static const GpuParameter wanted[] = {
        {GPU_TAKES_GLOBAL, 4, 4, "out", "int*", "restrict", "none"},
        {GPU_TAKES_VALUE, 48, 16, "m", "Mixed", "", "none"},
        {GPU_TAKES_VALUE, 5, 1, "p", "struct Packed", "", "none"},
        {GPU_TAKES_VALUE, 8, 4, "e", "union Either", "", "none"},
        {GPU_TAKES_VALUE, 4, 4, "c", "char3", "", "none"},
        {GPU_TAKES_LOCAL, 4, 16, "l", "float4*", "", "none"},
        {GPU_TAKES_CONSTANT, 4, 4, "k", "uint*", "const", "none"},
        {GPU_TAKES_VALUE, 8, 8, "\xc3\xa9", "long", "", "none"},
    };
    GpuProduct product;
    const GpuObject *object = read_sample(&product);
    const GpuFunction *first = gpu_find_entry(object, "first");

    cr_assert_str_eq(object->chip->name, "cypress");
    cr_assert_eq(object->function_count, 3);
    cr_assert(first && gpu_find_entry(object, "second") && !gpu_find_entry(object, "triple"));
    cr_assert(first->stage == GPU_COMPUTE && first->lds_size == 40 && first->offset == 256);
    cr_assert_str_eq(first->signature->attributes, "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
    cr_assert_eq(first->signature->parameter_count, sizeof wanted / sizeof *wanted);
    for (size_t i = 0; i < first->signature->parameter_count; i++) {
        const GpuParameter *got = &first->signature->parameters[i];

        cr_assert_str_eq(got->name, wanted[i].name);
        cr_assert_str_eq(got->type, wanted[i].type);
        cr_assert_str_eq(got->qualifiers, wanted[i].qualifiers);
        cr_assert(got->kind == wanted[i].kind && got->size == wanted[i].size && got->alignment == wanted[i].alignment,
                  "%s", got->name);
    }

    const uint8_t *table = memmem(object->text, object->text_size, (uint32_t[]){11, 22, 33, 44}, 16);

    cr_assert(table);
    cr_assert(memmem(object->text + first->offset, first->size, &(uint32_t){table - object->text}, 4));
}

Test(gpu_object, is_refused_or_consistent_whatever_byte_is_wrong)
{
    GpuProduct product;
    char error[GPU_ERROR_SIZE];
    unsigned refused = 0;

    read_sample(&product);
    for (size_t size = 0; size < product.size; size++)
        cr_assert_null(gpu_object_read(product.bytes, size, error), "cut to %zu bytes", size);
    for (size_t i = 0; i < 3 * product.size; i++) {
        uint8_t change = (uint8_t[]){0x01, 0x20, 0xff}[i % 3];

        product.bytes[i / 3] ^= change;
        error[0] = '\0';

        GpuObject *object = gpu_object_read(product.bytes, product.size, error);

        refused += !object;
        cr_assert(object || error[0]);
        for (size_t j = 0; object && j < object->function_count; j++)
            cr_assert_leq((uint64_t)object->functions[j].offset + object->functions[j].size, object->text_size);
        gpu_object_free(object);
        product.bytes[i / 3] ^= change;
    }
    cr_assert_gt(refused, 1000);
}

Test(gpu_object, may_have_its_headers_at_odd_addresses)
{
    GpuProduct product;
    const GpuObject *aligned = read_sample(&product);
    uint8_t *moved = calloc(2 * product.size + 8, 1);
    char error[GPU_ERROR_SIZE];
    Elf32_Ehdr header;

    memcpy(&header, product.bytes, sizeof header);

    const size_t table_size = (size_t)header.e_shnum * header.e_shentsize, odd = product.size | 1;
    const uint8_t *table = product.bytes + header.e_shoff;

    header.e_shoff = odd;
    for (uint8_t *start = moved; start < moved + 4; start++) {
        memcpy(start, product.bytes, product.size);
        memcpy(start, &header, sizeof header);
        memcpy(start + odd, table, table_size);

        GpuObject *object = gpu_object_read(start, odd + table_size, error);

        cr_assert(object, "%s", error);
        cr_assert(object->function_count == aligned->function_count && object->text_size == aligned->text_size);
        cr_assert_arr_eq(object->text, aligned->text, aligned->text_size);
        cr_assert(gpu_find_entry(object, "first")->signature);
        gpu_object_free(object);
    }
    free(moved);
}

Test(gpu_compile, passes_only_the_options_of_opencl)
{
    static const char *const refused[] = {"-o /dev/null", "-Xclang -help", "@options", "-D@options",     "-D",
                                          "-DA='b",       "-cl-std=CL2.0", "other.cl", "-create-library"};
    static const char source[] = "#if A != 3 || B != 1\n#error\n#endif\nkernel void k(void) {}";
    GpuProduct product;

    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        cr_assert_eq(build(source, refused[i], &product), GPU_BAD_OPTIONS, "%s", refused[i]);
    cr_assert_eq(build(source, " -D 'A=1 + 2'\n-DB -I @folder -cl-mad-enable", &product), GPU_BUILT, "%s", product.log);
}

Test(gpu_compile, logs_messages_without_ir_or_backtrace)
{
    GpuProduct product;

    cr_assert_eq(build("kernel void k(global int *p) { p[1] = atomic_inc(p); }", NULL, &product), GPU_NOT_BUILT);
    cr_assert(strstr(product.log, "Cannot select") && strstr(product.log, "atomics on global memory"));
    cr_assert(!strstr(product.log, "define ") && !strstr(product.log, "Stack dump"), "%s", product.log);
}

static int count_descriptors(void)
{
    struct dirent **names;

    return scandir("/proc/self/fd", &names, NULL, NULL);
}

Test(gpu_compile, works_in_a_host_that_ignores_children_and_has_no_input)
{
    GpuProduct product;

    signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);

    int descriptors = count_descriptors();

    read_sample(&product);
    cr_assert_eq(build("void f(void); kernel void k(void) { f(); }", NULL, &product), GPU_NOT_BUILT);
    cr_assert_eq(count_descriptors(), descriptors);
}

Test(gpu_compile, says_what_to_install)
{
    GpuProduct product;

    setenv("PATH", "/nonexistent", 1);
    cr_assert_eq(build("", NULL, &product), GPU_NO_COMPILER);
    cr_assert(strstr(product.log, "install the package clang-19"));
    setenv("TERCET_LIBCLC", "/nonexistent", 1);
    cr_assert_eq(build("", NULL, &product), GPU_NO_COMPILER);
    cr_assert(strstr(product.log, "install the package libclc-19"));
}
