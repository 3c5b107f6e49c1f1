/* What the files of the OpenCL driver share.
 *
 * The driver has no thread of its own: a command runs in the thread whose call makes it ready. One lock guards every
 * object, and is let go while a command, the compiler or a callback runs. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300 /* for the whole of the dispatch table */
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

#include "system/gpu/gpu.h"

/* Handles */

typedef struct {
    cl_int invalid; /* the error for a handle that is not of this kind */
    void (*destroy)(void *object);
} HandleKind;

/* Every object but the platform and the device starts with this. */
typedef struct {
    const cl_icd_dispatch *dispatch; /* where the loader looks */
    const HandleKind *kind;
    cl_context context;
    cl_uint references; /* the host's */
    size_t holds;       /* the driver's own */
} Handle;

extern const cl_icd_dispatch driver_dispatch;
extern const HandleKind context_kind, queue_kind, event_kind, buffer_kind, program_kind, kernel_kind;

/* A zeroed object with one reference, which holds its context. NULL when memory runs out. */
void *handle_create(const HandleKind *kind, size_t size, cl_context context);
/* Does not touch the object unless it is alive. */
bool handle_is(const void *object, const HandleKind *kind);
void handle_hold(void *object);
void handle_drop(void *object);
/* These two take the lock. */
cl_int handle_retain(void *object, const HandleKind *kind);
cl_int handle_release(void *object, const HandleKind *kind);
/* Gives up the reference to an object that the host will not get. */
void handle_abandon(void *object);

/* Each ends a function that returns a handle. */
void *deliver(void *object, cl_int *errcode_ret);
void *refuse(cl_int error, cl_int *errcode_ret);

/* The lock, and callbacks */

typedef struct Callback Callback;
struct Callback {
    void (*make)(const Callback *callback); /* calls `function` by its true type */
    void (*function)(void);
    void *object, *user_data;
    cl_int status;
    bool holds_object;
    Callback *prev, *next;
};

void driver_lock(void);
void driver_unlock(void);
/* Takes the callback over. It is made when this thread next waits, ends a command or leaves the driver. */
void driver_defer(Callback *callback);
void driver_make_callbacks(void);
void driver_leave(const bool *unused);
/* Lets go of the lock until driver_wake is called, or for less. */
void driver_sleep(void);
void driver_wake(void);

/* Holds the lock to the end of the block. */
#define LOCKED __attribute__((cleanup(driver_leave), unused)) const bool is_locked = (driver_lock(), true)

/* Queries */

typedef struct {
    cl_uint name;
    const void *value;
    size_t size;
} Fact;

// clang-format off
#define VALUE(name, type, value) {name, &(type){value}, sizeof(type)}
#define ARRAY(name, type, values, count) {name, values, (count) * sizeof(type)}
#define TEXT(name, text) {name, text, strlen(text) + 1}
// clang-format on

/* Ends a clGet...Info. The last fact is all zero. */
cl_int answer(const Fact *facts, cl_uint name, size_t size, void *value, size_t *size_ret);

/* The platform and its one device */

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
};

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
    const R600Chip *chip; /* NULL if the environment has a bad setting */
    Engine engine;
    uint64_t limit;
    bool checks;
};

enum { BUFFER_ALIGNMENT = sizeof(cl_long16) };

extern struct _cl_platform_id the_platform;
extern struct _cl_device_id the_device;

/* Gives CL_SUCCESS if the device is of that type. */
cl_int device_match(cl_device_type type);
/* Checks a list of devices, which may be empty. */
cl_int device_check_list(cl_uint count, const cl_device_id *devices);

/* The other objects */

struct _cl_context {
    Handle handle;
    Gpu *gpu;
    cl_context_properties properties[5];
    size_t property_count;
    void(CL_CALLBACK *notify)(const char *message, const void *info, size_t info_size, void *user_data);
    void *user_data;
    cl_command_queue queues;
};

/* Calls the context's callback, if it has one. The lock must not be held. */
void context_notify(cl_context context, const char *message);

struct _cl_command_queue {
    Handle handle;
    cl_command_queue_properties properties;
    cl_event commands;   /* those that have not ended, oldest first */
    cl_int unseen_error; /* of a command that the host has no event for; clFinish gives it */
    cl_command_queue prev, next;
};

/* What a command does. It runs without the lock, and returns CL_COMPLETE or an error. */
typedef struct {
    cl_int (*run)(void *data);
    void *data;           /* freed when the command ends */
    void *const *objects; /* held until then */
    size_t object_count;
} Work;

struct _cl_event {
    Handle handle;
    cl_command_queue queue; /* NULL for a user event */
    cl_command_type type;
    cl_int status;
    cl_ulong times[CL_QUEUED + 1]; /* at which it reached each status */
    Callback *callbacks;

    /* Until the command ends */
    Work work;
    void **held; /* the events that it waits for, then the work's objects */
    size_t wait_count;
    bool is_unseen;
    cl_event prev, next;
};

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type);
void event_set_status(cl_event event, cl_int status);
/* Returns CL_COMPLETE or the event's error. */
cl_int event_await(cl_event event);

/* The arguments that every clEnqueue... has. */
typedef struct {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    cl_bool blocks;
} Request;

/* Gathers them, by the names that the standard gives them. */
#define REQUEST(type, blocks) ((Request){command_queue, type, num_events_in_wait_list, event_wait_list, event, blocks})

/* Checks the queue and the list of events. */
cl_int queue_check(const Request *request);
/* The request must have been checked. Takes over the work's data, which is NULL if memory ran out. */
cl_int queue_submit(const Request *request, Work work);
/* Runs the commands that are ready. */
void queue_advance(cl_context context);

typedef struct MappedRange MappedRange;
struct MappedRange {
    size_t offset, size;
    bool writes;
    MappedRange *next;
};

struct _cl_mem {
    Handle handle;
    cl_mem_flags flags;
    GpuBuffer memory;
    uint8_t *host; /* with CL_MEM_USE_HOST_PTR; mapping and unmapping copy to and from it */
    cl_mem parent;
    size_t origin;
    MappedRange *mappings;
    Callback *destructors;
};

struct _cl_program {
    Handle handle;
    char *source, *options, *log;
    uint8_t *binary;
    size_t binary_size;
    cl_program_binary_type binary_type;
    cl_build_status status;
    GpuObject *object;   /* once an executable has been built */
    GpuProgram **loaded; /* for each function, from its first kernel on */
    size_t kernel_count;
};

cl_program program_create(cl_context context);
/* Takes over the bytes, which are bitcode or an object. If they are NULL or neither, the program is left with none. */
bool program_set_binary(cl_program program, uint8_t *bytes, size_t size, char error[GPU_ERROR_SIZE]);
bool program_is_built(cl_program program);
bool program_has_kernel(cl_program program, const GpuFunction *function);

typedef struct {
    bool is_set;
    GpuArgument argument; /* owns its value, and lacks its buffer */
    cl_mem buffer;        /* not held, so it may be gone */
} KernelArgument;

struct _cl_kernel {
    Handle handle;
    cl_program program;
    const GpuFunction *function;
    GpuProgram *code;
    KernelArgument *arguments;
    cl_uint argument_count; /* without a signature, up to the last that has been set */
};

/* A null buffer will do. */
bool kernel_can_use(cl_kernel kernel, cl_mem buffer);
/* Of the arguments that have been set. */
GpuLayout kernel_layout(cl_kernel kernel);
/* Zeros unless the kernel has reqd_work_group_size. */
const uint32_t *kernel_required_size(cl_kernel kernel);

/* A copy to be freed, or NULL. */
static inline void *duplicate(const void *bytes, size_t size)
{
    void *copy = malloc(size);

    return copy ? memcpy(copy, bytes, size) : NULL;
}
