/* A machine's making and end, and its errors. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "machine/api/internal.h"
#include "machine/clock.h"

enum { CACHE_SIZE = 128 << 20 };

_Static_assert((int)TC_ENGINE_AUTO == ENGINE_AUTO && (int)TC_ENGINE_LOCKSTEP == ENGINE_LOCKSTEP, "the engines match");

static const CpuModel *model_named(const Guest *guest, const char *name)
{
    const CpuModel *model = guest->models;

    while (name && model->name && strcasecmp(name, model->name) != 0)
        model++;
    return model->name ? model : NULL;
}

static bool build(TcMachine *machine, const CpuModel *model)
{
    const Guest *guest = guest_of(machine->arch);

    machine->memory = memory_create_checked(guest->address_bits);
    if (!machine->memory)
        return false;
    machine->core = machine_create(&(MachineOptions){guest, model, machine->memory, (Engine)machine->engine, CACHE_SIZE,
                                                     .is_private = true, .instrument = &machine->instrument});
    machine->cpu = machine->core ? machine_add_cpu(machine->core, NULL) : NULL;
    return machine->cpu;
}

TcMachine *tc_create(const TcArch *arch, const TcOptions *options)
{
    const TcOptions chosen = options ? *options : (TcOptions){0};
    const CpuModel *model = arch ? model_named(guest_of(arch), chosen.model) : NULL;

    if (!model || (unsigned)chosen.engine > TC_ENGINE_LOCKSTEP) {
        errno = EINVAL;
        return NULL;
    }

    TcMachine *machine = calloc(1, sizeof *machine);
    if (!machine)
        return NULL;
    machine->birth = host_nanoseconds();
    machine->arch = arch;
    machine->engine = chosen.engine;
    machine->stop.reason = TC_STOP_LIMIT;
    if (build(machine, model))
        return machine;
    tc_destroy(machine);
    errno = ENOMEM;
    return NULL;
}

void tc_destroy(TcMachine *machine)
{
    if (!machine)
        return;
    api_stop_checking(machine);
    machine_destroy(machine->core);
    memory_destroy(machine->memory);
    hooks_free(machine, true);
    api_free_devices(machine);
    free(machine);
}

const TcArch *tc_machine_arch(const TcMachine *machine)
{
    return machine->arch;
}

const char *tc_error(const TcMachine *machine)
{
    return machine->error;
}

TcStatus api_fail(TcMachine *machine, TcStatus status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(machine->error, sizeof machine->error, format, arguments);
    va_end(arguments);
    return status;
}

TcStatus api_out_of_memory(TcMachine *machine)
{
    return api_fail(machine, TC_ERROR_MEMORY, "the host is out of memory");
}

TcStatus api_require_idle(TcMachine *machine, const char *action)
{
    return machine->is_running ? api_fail(machine, TC_ERROR_RUNNING, "a hook or a device cannot %s; stop first", action)
                               : TC_OK;
}
