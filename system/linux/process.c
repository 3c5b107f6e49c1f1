/* The start of a process. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "cpu/check/check.h"
#include "system/linux/executable.h"
#include "system/linux/paths.h"
#include "system/linux/signals.h"
#include "system/linux/thread.h"

static const CpuModel *find_model(Executable *executable, const char *name, bool inherited)
{
    const CpuModel *models = executable->arch->guest->models;

    for (const CpuModel *model = models; model->name; model++)
        if (!name || !strcasecmp(name, model->name))
            return model;
    if (inherited) /* from a program for another architecture */
        return models;

    FILE *message = fmemopen(executable->error, sizeof executable->error, "w");

    if (message) {
        fprintf(message, "%s has no processor model '%.64s'; choose from", executable->arch->name, name);
        for (const CpuModel *model = models; model->name; model++)
            fprintf(message, "%s %s", model == models ? "" : ",", model->name);
        fclose(message);
    }
    return NULL;
}

/* A child of vfork shares the machine, but has a Process of its own. */
static void on_finding(void *context, const Cpu *cpu, const Finding *finding)
{
    const Thread *thread = host_signals_thread();

    (void)context, (void)cpu;
    thread->process->options.on_finding(thread, finding);
}

static bool create_machine(Process *process, Executable *executable)
{
    const ProcessOptions *options = &process->options;
    const LinuxArch *arch = process->arch;
    const CpuModel *model = find_model(executable, options->model, process->is_child);

    if (!model)
        return false;
    process->memory = memory_create(arch->guest->address_bits, arch->page_size);
    if (!process->memory) {
        snprintf(executable->error, sizeof executable->error,
                 "cannot reserve the guest's address space: %m; is 'ulimit -v' set?");
        return false;
    }
    if (options->on_finding) {
        process->checks = checks_create(arch->guest, on_finding, NULL);
        if (!process->checks)
            return false;
        checks_watch_program(process->checks, process->memory);
    }
    process->machine = machine_create(&(MachineOptions){
        .guest = arch->guest,
        .model = model,
        .hears_sigfpe = true,
        .memory = process->memory,
        .engine = options->engine,
        .instrument = options->instrument,
        .checks = process->checks,
        .on_code = options->on_code,
        .context = options->context,
    });
    return process->machine && thread_create(process, NULL);
}

static bool load(Process *process, Executable *executable)
{
    char *const *argv = process->options.argv;
    size_t words = executable->word_count;
    size_t count = 0;

    if (!words)
        return executable_load(executable, process->threads, argv);
    while (argv[count])
        count++;

    char **script_argv = calloc(words + count + 2, sizeof *script_argv);

    if (!script_argv)
        return false;
    memcpy(script_argv, executable->words, words * sizeof *argv);
    memcpy(script_argv + words, argv, count * sizeof *argv);
    script_argv[words] = (char *)process->options.path;

    bool loaded = executable_load(executable, process->threads, script_argv);

    free(script_argv);
    return loaded;
}

void process_destroy(Process *process)
{
    if (process->threads)
        thread_destroy(process->threads);
    machine_destroy(process->machine);
    memory_destroy(process->memory);
    checks_destroy(process->checks);
    free(process->program);
    free(process);
}

static Process *create(const ProcessOptions *options, Executable *executable)
{
    Process *process = malloc(sizeof *process);

    snprintf(executable->error, sizeof executable->error, "out of memory; is 'ulimit -v' or 'ulimit -d' set?");
    if (!process)
        return NULL;
    *process = (Process){
        .abi = executable->arch->abi,
        .arch = executable->arch,
        .program = calloc(1, sizeof *process->program),
        .options = *options,
        .is_child = options->file >= 0,
        .own_files = {[OWN_MESSAGES] = STDERR_FILENO, [OWN_TRACE] = -1},
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (options->kept_limits)
        kept_limits_parse(&process->calls.limits, options->kept_limits);
    if (!process->program || !create_machine(process, executable) || !load(process, executable)) {
        process_destroy(process);
        return NULL;
    }
    process->program->sysroot = executable->sysroot;
    if (!file_path(executable->image->file, process->program->path))
        snprintf(process->program->path, PATH_MAX, "%s", options->path);
    return process;
}

Process *process_create(const ProcessOptions *options, char error[PROCESS_ERROR_SIZE])
{
    int file = options->file >= 0 ? options->file : open(options->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Executable executable;

    if (file < 0) {
        snprintf(error, PROCESS_ERROR_SIZE, "%m");
        return NULL;
    }

    Process *process = executable_open(&executable, file, options->sysroot) ? NULL : create(options, &executable);

    if (!process)
        snprintf(error, PROCESS_ERROR_SIZE, "%s", executable.error);
    executable_close(&executable);
    return process;
}

void process_run_here(Process *process, SignalSet mask)
{
    Thread *thread = process->threads;

    prctl(PR_SET_NAME, basename(process->options.path));
    if (fcntl(process->own_files[OWN_MESSAGES], F_GETFD) < 0)
        process->own_files[OWN_MESSAGES] = -1;
    thread->tid = gettid();
    thread->mask = mask;
    host_signals_start(process);
    thread_run(thread);
    /* The guest's first thread has exited before the others, so the host's does too. */
    for (;;)
        syscall(SYS_exit, 0);
}

static _Noreturn void run_first_thread(Process *process)
{
    process_run_here(process, host_signals_mask(SIG_SETMASK, ~(SignalSet)0));
}

/* The thread moves to a stack of its own, because `ulimit -s` may leave the engine too little. */
void process_run(Process *process)
{
    char *stack = host_stack_create();
    ucontext_t context;

    if (stack && !getcontext(&context)) {
        context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = HOST_STACK_SIZE};
        context.uc_link = NULL;
        makecontext(&context, (void (*)(void))run_first_thread, 1, process);
        setcontext(&context);
    }
    run_first_thread(process);
}
