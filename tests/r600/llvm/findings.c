/* Prints the static findings of each function in an R600 object, without running any. */
#include "cpu/findings.h"
#include "decode/r600/check.h"
#include "system/gpu/object.h"

#include <stdio.h>

static void print_finding(void *function, R600Rule rule, size_t offset, const char *text)
{
    FindingKind kind = rule == RULE_R600_RESERVED_BITS ? FINDING_RESERVED_BITS : FINDING_R600_SLOT_ORDER + rule;

    printf("%s: %s+%#zx: %s\n", finding_name(kind), ((const GpuFunction *)function)->name, offset, text);
}

int main(int argc, char **argv)
{
    static uint8_t bytes[64 << 20];
    char error[GPU_ERROR_SIZE] = "cannot read it";
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    GpuObject *object = file ? gpu_object_read(bytes, fread(bytes, 1, sizeof bytes, file), error) : NULL;
    bool done = object;

    for (size_t i = 0; done && i < object->function_count; i++) {
        GpuFunction *function = &object->functions[i];
        R600Program program = {object->text + function->offset, function->size, object->chip, function->gprs,
                               function->stack_entries};

        done = r600_check(&program, print_finding, function);
    }
    if (object)
        gpu_object_free(object);
    else
        fprintf(stderr, "r600_findings OBJECT: %s\n", error);
    if (file)
        fclose(file);
    return !done;
}
