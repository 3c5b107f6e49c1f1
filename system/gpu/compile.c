/* One run of clang gives the object and the signatures: it prints the IR among its messages before it selects
 * instructions. */
#include "system/gpu/compile.h"

#include <errno.h>
#include <libelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "decode/basics.h"
#include "system/gpu/compile_command.h"

#define CLANG "clang-19"
#define HEADER_FOLDER "/tercet-headers" /* It exists only in clang's mind. */
#define IR_HEADING "*** IR Dump Before "

static void add_words(CompileCommand *command, const char *words)
{
    for (const char *word = words; *word; word += *word == ' ') {
        int length = (int)strcspn(word, " ");

        compile_add(command, "%.*s", length, word);
        word += length;
    }
}

static void add_source(CompileCommand *command, const GpuJob *job)
{
    add_words(command, "-x cl -cl-std=CL1.2 -cl-kernel-arg-info -D__OPENCL_VERSION__=120");
    if (job->header_count)
        add_words(command, "-I" HEADER_FOLDER);
    /* The last mapping of a name counts for clang, and the first for OpenCL. */
    for (size_t i = job->header_count; i--;) {
        const GpuFile *header = &job->headers[i];

        add_words(command, "-Xclang -remap-file -Xclang");
        compile_add(command, HEADER_FOLDER "/%s;/dev/fd/%zu", header->name,
                    compile_add_file(command, header->bytes, header->size));
    }
    if (job->input_count)
        add_words(command, "-");
    else
        compile_add(command, "%s%s", strchr("-@", job->path[0]) ? "./" : "", job->path);
}

static void add_bitcode(CompileCommand *command, const GpuJob *job)
{
    add_words(command, "-x ir -");
    for (size_t i = 1; i < job->input_count; i++) {
        add_words(command, "-Xclang -mlink-bitcode-file -Xclang");
        compile_add(command, "/dev/fd/%zu", compile_add_file(command, job->inputs[i].bytes, job->inputs[i].size));
    }
}

static bool add_libclc(CompileCommand *command, const R600Chip *chip, FILE *log)
{
    const char *folder = getenv("TERCET_LIBCLC");

    if (!folder || !*folder)
        folder = "/usr/lib/clc";
    add_words(command, "-Xclang -mlink-builtin-bitcode -Xclang");
    compile_add(command, "%s%s/%s-r600--.bc", *folder == '/' ? "" : "./", folder, chip->name);
    if (command->error || access(command->words[command->word_count - 1], R_OK) == 0)
        return true;
    fprintf(log, "cannot read %s: %m; install the package libclc-19, or set TERCET_LIBCLC to its folder\n",
            command->words[command->word_count - 1]);
    return false;
}

static GpuBuildOutcome prepare(CompileCommand *command, const GpuJob *job, GpuProduct *product, FILE *log)
{
    if (job->chip->generation < R600_GEN_EVERGREEN) {
        fprintf(log, "%s runs only shaders; OpenCL C needs an Evergreen or Cayman chip\n", job->chip->name);
        return GPU_NOT_BUILT;
    }
    compile_add_file(command, job->input_count ? job->inputs->bytes : "", job->input_count ? job->inputs->size : 0);
    compile_add_file(command, "", 0);
    compile_add_file(command, "", 0);
    add_words(command, CLANG " -target r600-- -O2 -fno-crash-diagnostics -c -o -");
    compile_add(command, "-mcpu=%s", job->chip->name);
    if (job->links)
        add_bitcode(command, job);
    else
        add_source(command, job);

    char *invalid = compile_add_options(command, job->options, job->links, &product->is_library);

    if (invalid) {
        fprintf(log, "'%s' is not a valid option for %s OpenCL C 1.2\n", invalid, job->links ? "linking" : "compiling");
        free(invalid);
        return GPU_BAD_OPTIONS;
    }
    if (job->keeps_bitcode || product->is_library) {
        add_words(command, "-emit-llvm");
        return GPU_BUILT;
    }
    add_words(command, "-mllvm -print-before=pre-isel-intrinsic-lowering");
    return add_libclc(command, job->chip, log) ? GPU_BUILT : GPU_NO_COMPILER;
}

static bool is_global_atomic(const char *line)
{
    return (strstr(line, "= atomicrmw ") || strstr(line, "= cmpxchg ")) && strstr(line, " ptr addrspace(1) ");
}

/* Parts the IR, which ends with its numbered metadata, from the messages. A crash's backtrace is dropped. */
static void sort_lines(char *text, FILE *log, FILE *signatures)
{
    enum { BEFORE, IN_CODE, IN_METADATA, AFTER } place = BEFORE;
    bool has_global_atomics = false;

    while (text && *text) {
        const char *line = strsep(&text, "\n");

        if (after_prefix(line, "PLEASE submit a bug report")) {
            fputs("error: " CLANG " crashed; LLVM cannot compile this program for the chip\n", log);
            break;
        }
        if (place == BEFORE && after_prefix(line, IR_HEADING))
            place = IN_CODE;
        else if (place == IN_CODE && after_prefix(line, "!0 = "))
            place = IN_METADATA;
        else if (place == IN_METADATA && line[0] != '!')
            place = AFTER;

        if (place == BEFORE || place == AFTER)
            fprintf(log, "%s\n", line);
        else if (gpu_signatures_need(line))
            fprintf(signatures, "%s\n", line);
        else
            has_global_atomics |= is_global_atomic(line);
    }
    if (has_global_atomics)
        fputs("warning: LLVM gets atomics on global memory wrong for this chip: it multiplies their address by 4, and "
              "cannot use their result\n",
              log);
}

static bool append_data(Elf_Scn *section, const void *bytes, size_t size)
{
    Elf_Data *data = elf_newdata(section);

    if (data)
        *data = (Elf_Data){.d_buf = (void *)bytes, .d_size = size, .d_align = 1, .d_version = EV_CURRENT};
    return data;
}

static bool add_signatures(int file, const char *text)
{
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(file, ELF_C_RDWR, NULL);
    const Elf32_Ehdr *header = elf32_getehdr(elf);
    Elf_Scn *names = header ? elf_getscn(elf, header->e_shstrndx) : NULL;
    const Elf_Data *old_names = elf_getdata(names, NULL);
    Elf_Scn *section = old_names ? elf_newscn(elf) : NULL;

    if (section)
        *elf32_getshdr(section) = (Elf32_Shdr){.sh_name = old_names->d_size, .sh_type = SHT_PROGBITS};

    bool is_added = section && append_data(names, GPU_SIGNATURE_SECTION, sizeof GPU_SIGNATURE_SECTION) &&
                    append_data(section, text, strlen(text) + 1) && elf_update(elf, ELF_C_WRITE) > 0;

    elf_end(elf);
    return is_added;
}

static bool collect(CompileCommand *command, CommandEnd end, bool is_object, GpuProduct *product, FILE *log)
{
    size_t size;
    char *messages = compile_read_file(command, STDERR_FILENO, &size);
    char *signatures = NULL;
    FILE *stream = messages ? open_memstream(&signatures, &size) : NULL;
    bool is_built = stream && end != COMMAND_FAILED;

    if (is_built && end == COMMAND_STATUS_LOST)
        is_built = !strstr(messages, " error generated.\n") && !strstr(messages, " errors generated.\n");
    if (stream) {
        sort_lines(messages, log, stream);
        is_built &= fclose(stream) == 0;
    }
    is_built = is_built && (!is_object || add_signatures(command->files[STDOUT_FILENO], signatures));
    if (is_built)
        product->bytes = (uint8_t *)compile_read_file(command, STDOUT_FILENO, &product->size);
    free(messages);
    free(signatures);
    return product->size && product->bytes;
}

static GpuBuildOutcome run(CompileCommand *command, bool is_object, GpuProduct *product, FILE *log)
{
    CommandEnd end = compile_execute(command);

    if (command->error == ENOENT) {
        fputs("cannot find " CLANG " in PATH; install the package " CLANG "\n", log);
        return GPU_NO_COMPILER;
    }
    if (collect(command, end, is_object, product, log))
        return GPU_BUILT;
    if (command->error)
        fprintf(log, "cannot run " CLANG ": %s\n", strerror(command->error));
    else if (!ftell(log))
        fputs(CLANG " ended without a result or a message\n", log);
    return GPU_NOT_BUILT;
}

GpuBuildOutcome gpu_compile(const GpuJob *job, GpuProduct *product)
{
    CompileCommand command = {0};
    size_t log_size;

    *product = (GpuProduct){0};

    FILE *log = open_memstream(&product->log, &log_size);

    if (!log)
        return GPU_NOT_BUILT;

    GpuBuildOutcome outcome = prepare(&command, job, product, log);

    if (outcome == GPU_BUILT)
        outcome = run(&command, !job->keeps_bitcode && !product->is_library, product, log);
    fclose(log);
    compile_free(&command);
    return outcome;
}
