/* What all objects have in common: their lives, the lock, callbacks and queries. */
#include <pthread.h>
#include <search.h>
#include <utlist.h>

#include "decode/basics.h"
#include "system/opencl/driver.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static void *living; /* a tree of the handles */

static _Thread_local Callback *due;
static _Thread_local bool is_calling_back;

void driver_lock(void)
{
    pthread_mutex_lock(&lock);
}

void driver_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void driver_defer(Callback *callback)
{
    DL_APPEND(due, callback);
}

static void make_next_callback(void)
{
    Callback *callback = due;
    bool was_calling_back = is_calling_back;

    DL_DELETE(due, callback);
    is_calling_back = true;
    driver_unlock();
    callback->make(callback);
    driver_lock();
    is_calling_back = was_calling_back;
    if (callback->holds_object)
        handle_drop(callback->object);
    free(callback);
}

/* Callbacks do not nest, so that a chain in which each enqueues the next takes no stack. */
void driver_make_callbacks(void)
{
    while (due && !is_calling_back)
        make_next_callback();
}

void driver_leave(__attribute__((unused)) const bool *unused)
{
    driver_make_callbacks();
    driver_unlock();
}

void driver_sleep(void)
{
    if (due)
        make_next_callback();
    else
        pthread_cond_wait(&progress, &lock);
}

void driver_wake(void)
{
    pthread_cond_broadcast(&progress);
}

static int compare_addresses(const void *a, const void *b)
{
    return three_way((uintptr_t)a, (uintptr_t)b);
}

void *handle_create(const HandleKind *kind, size_t size, cl_context context)
{
    Handle *handle = calloc(1, size);

    if (!handle || !tsearch(handle, &living, compare_addresses)) {
        free(handle);
        return NULL;
    }
    *handle = (Handle){&driver_dispatch, kind, context, .references = 1};
    handle_hold(context);
    return handle;
}

bool handle_is(const void *object, const HandleKind *kind)
{
    return object && tfind(object, &living, compare_addresses) && ((const Handle *)object)->kind == kind;
}

static void destroy_if_unused(Handle *handle)
{
    if (handle->references || handle->holds)
        return;
    tdelete(handle, &living, compare_addresses);
    handle->kind->destroy(handle);
    handle_drop(handle->context);
    free(handle);
}

void handle_hold(void *object)
{
    if (object)
        ((Handle *)object)->holds++;
}

void handle_drop(void *object)
{
    if (!object)
        return;
    ((Handle *)object)->holds--;
    destroy_if_unused(object);
}

void handle_abandon(void *object)
{
    ((Handle *)object)->references--;
    destroy_if_unused(object);
}

cl_int handle_retain(void *object, const HandleKind *kind)
{
    LOCKED;

    if (!handle_is(object, kind))
        return kind->invalid;
    ((Handle *)object)->references++;
    return CL_SUCCESS;
}

cl_int handle_release(void *object, const HandleKind *kind)
{
    LOCKED;

    if (!handle_is(object, kind) || !((Handle *)object)->references)
        return kind->invalid;
    handle_abandon(object);
    return CL_SUCCESS;
}

void *refuse(cl_int error, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = error;
    return NULL;
}

void *deliver(void *object, cl_int *errcode_ret)
{
    refuse(object ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
    return object;
}

cl_int answer(const Fact *facts, cl_uint name, size_t size, void *value, size_t *size_ret)
{
    const Fact *fact = facts;

    while (fact->name && fact->name != name)
        fact++;
    if (!fact->name || (value && size < fact->size))
        return CL_INVALID_VALUE;
    if (value && fact->size)
        memcpy(value, fact->value, fact->size);
    if (size_ret)
        *size_ret = fact->size;
    return CL_SUCCESS;
}
