/* What the loader sees: two exported functions, and a table of all the others. */
#include "system/opencl/driver.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

/* The loader asks for clGetPlatformInfo before it has a table. */
EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (func_name && strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return clIcdGetPlatformIDsKHR;
    return func_name && strcmp(func_name, "clGetPlatformInfo") == 0 ? clGetPlatformInfo : NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return platform == &the_platform ? clGetExtensionFunctionAddress(func_name) : NULL;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type image_type,
                                  cl_uint num_entries, cl_image_format *image_formats, cl_uint *num_image_formats)
{
    LOCKED;

    if (!handle_is(context, &context_kind))
        return CL_INVALID_CONTEXT;
    if (image_formats && !num_entries)
        return CL_INVALID_VALUE;
    if (num_image_formats)
        *num_image_formats = 0;
    return CL_SUCCESS;
}

/* What the driver lacks is refused whatever the arguments, so a few functions serve for all. Every argument in OpenCL
 * takes one word, and the number in a name is the place of errcode_ret. */
typedef uintptr_t Word;

#define NO_RESULT(name, error) \
    static cl_int name(void)   \
    {                          \
        return error;          \
    }
#define NO_OBJECT(name, error, ...)                     \
    static void *name(__VA_ARGS__, cl_int *errcode_ret) \
    {                                                   \
        return refuse(error, errcode_ret);              \
    }

NO_RESULT(invalid_operation, CL_INVALID_OPERATION)
NO_RESULT(invalid_value, CL_INVALID_VALUE)
NO_RESULT(invalid_context, CL_INVALID_CONTEXT)
NO_RESULT(invalid_mem_object, CL_INVALID_MEM_OBJECT)
NO_RESULT(invalid_sampler, CL_INVALID_SAMPLER)
NO_RESULT(invalid_gl_object, CL_INVALID_GL_OBJECT)
NO_OBJECT(no_built_in_kernels, CL_INVALID_VALUE, Word a, Word b, Word c, Word d)
NO_OBJECT(no_object_2, CL_INVALID_OPERATION, Word a)
NO_OBJECT(no_object_3, CL_INVALID_OPERATION, Word a, Word b)
NO_OBJECT(no_object_4, CL_INVALID_OPERATION, Word a, Word b, Word c)
NO_OBJECT(no_object_5, CL_INVALID_OPERATION, Word a, Word b, Word c, Word d)
NO_OBJECT(no_object_6, CL_INVALID_OPERATION, Word a, Word b, Word c, Word d, Word e)
NO_OBJECT(no_object_7, CL_INVALID_OPERATION, Word a, Word b, Word c, Word d, Word e, Word f)
NO_OBJECT(no_object_8, CL_INVALID_OPERATION, Word a, Word b, Word c, Word d, Word e, Word f, Word g)
NO_OBJECT(no_object_10, CL_INVALID_OPERATION, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i)
NO_OBJECT(no_object_12, CL_INVALID_OPERATION, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i,
          Word j, Word k)

static void *nothing(void)
{
    return NULL;
}

#define HAS(name) .name = name
#define LACKS(name, refusal) .name = (void *)refusal

const cl_icd_dispatch driver_dispatch = {
    HAS(clGetPlatformIDs),
    HAS(clGetPlatformInfo),
    HAS(clGetDeviceIDs),
    HAS(clGetDeviceInfo),
    HAS(clCreateContext),
    HAS(clCreateContextFromType),
    HAS(clRetainContext),
    HAS(clReleaseContext),
    HAS(clGetContextInfo),
    HAS(clCreateCommandQueue),
    HAS(clRetainCommandQueue),
    HAS(clReleaseCommandQueue),
    HAS(clGetCommandQueueInfo),
    HAS(clCreateBuffer),
    HAS(clRetainMemObject),
    HAS(clReleaseMemObject),
    HAS(clGetSupportedImageFormats),
    HAS(clGetMemObjectInfo),
    HAS(clCreateProgramWithSource),
    HAS(clCreateProgramWithBinary),
    HAS(clRetainProgram),
    HAS(clReleaseProgram),
    HAS(clBuildProgram),
    HAS(clUnloadCompiler),
    HAS(clGetProgramInfo),
    HAS(clGetProgramBuildInfo),
    HAS(clCreateKernel),
    HAS(clCreateKernelsInProgram),
    HAS(clRetainKernel),
    HAS(clReleaseKernel),
    HAS(clSetKernelArg),
    HAS(clGetKernelInfo),
    HAS(clGetKernelWorkGroupInfo),
    HAS(clWaitForEvents),
    HAS(clGetEventInfo),
    HAS(clRetainEvent),
    HAS(clReleaseEvent),
    HAS(clGetEventProfilingInfo),
    HAS(clFlush),
    HAS(clFinish),
    HAS(clEnqueueReadBuffer),
    HAS(clEnqueueWriteBuffer),
    HAS(clEnqueueCopyBuffer),
    HAS(clEnqueueMapBuffer),
    HAS(clEnqueueUnmapMemObject),
    HAS(clEnqueueNDRangeKernel),
    HAS(clEnqueueTask),
    HAS(clEnqueueMarker),
    HAS(clEnqueueWaitForEvents),
    HAS(clEnqueueBarrier),
    HAS(clGetExtensionFunctionAddress),
    HAS(clSetEventCallback),
    HAS(clCreateSubBuffer),
    HAS(clSetMemObjectDestructorCallback),
    HAS(clCreateUserEvent),
    HAS(clSetUserEventStatus),
    HAS(clEnqueueReadBufferRect),
    HAS(clEnqueueWriteBufferRect),
    HAS(clEnqueueCopyBufferRect),
    HAS(clRetainDevice),
    HAS(clCompileProgram),
    HAS(clLinkProgram),
    HAS(clUnloadPlatformCompiler),
    HAS(clGetKernelArgInfo),
    HAS(clEnqueueFillBuffer),
    HAS(clEnqueueMigrateMemObjects),
    HAS(clEnqueueMarkerWithWaitList),
    HAS(clEnqueueBarrierWithWaitList),
    HAS(clGetExtensionFunctionAddressForPlatform),
    HAS(clCreateCommandQueueWithProperties),

    .clReleaseDevice = clRetainDevice,
    .clRetainDeviceEXT = clRetainDevice,
    .clReleaseDeviceEXT = clRetainDevice,

    LACKS(clSetCommandQueueProperty, invalid_operation),
    LACKS(clCreateImage2D, no_object_8),
    LACKS(clCreateImage3D, no_object_10),
    LACKS(clGetImageInfo, invalid_mem_object),
    LACKS(clCreateSampler, no_object_5),
    LACKS(clRetainSampler, invalid_sampler),
    LACKS(clReleaseSampler, invalid_sampler),
    LACKS(clGetSamplerInfo, invalid_sampler),
    LACKS(clEnqueueReadImage, invalid_operation),
    LACKS(clEnqueueWriteImage, invalid_operation),
    LACKS(clEnqueueCopyImage, invalid_operation),
    LACKS(clEnqueueCopyImageToBuffer, invalid_operation),
    LACKS(clEnqueueCopyBufferToImage, invalid_operation),
    LACKS(clEnqueueMapImage, no_object_12),
    LACKS(clEnqueueNativeKernel, invalid_operation),
    LACKS(clCreateFromGLBuffer, no_object_4),
    LACKS(clCreateFromGLTexture2D, no_object_6),
    LACKS(clCreateFromGLTexture3D, no_object_6),
    LACKS(clCreateFromGLRenderbuffer, no_object_4),
    LACKS(clGetGLObjectInfo, invalid_gl_object),
    LACKS(clGetGLTextureInfo, invalid_gl_object),
    LACKS(clEnqueueAcquireGLObjects, invalid_context),
    LACKS(clEnqueueReleaseGLObjects, invalid_context),
    LACKS(clGetGLContextInfoKHR, invalid_operation),
    LACKS(clGetDeviceIDsFromD3D10KHR, invalid_operation),
    LACKS(clCreateFromD3D10BufferKHR, no_object_4),
    LACKS(clCreateFromD3D10Texture2DKHR, no_object_5),
    LACKS(clCreateFromD3D10Texture3DKHR, no_object_5),
    LACKS(clEnqueueAcquireD3D10ObjectsKHR, invalid_operation),
    LACKS(clEnqueueReleaseD3D10ObjectsKHR, invalid_operation),
    LACKS(clCreateSubDevicesEXT, invalid_value),
    LACKS(clCreateEventFromGLsyncKHR, no_object_3),
    LACKS(clCreateSubDevices, invalid_value),
    LACKS(clCreateImage, no_object_6),
    LACKS(clCreateProgramWithBuiltInKernels, no_built_in_kernels),
    LACKS(clEnqueueFillImage, invalid_operation),
    LACKS(clCreateFromGLTexture, no_object_6),
    LACKS(clGetDeviceIDsFromD3D11KHR, invalid_operation),
    LACKS(clCreateFromD3D11BufferKHR, no_object_4),
    LACKS(clCreateFromD3D11Texture2DKHR, no_object_5),
    LACKS(clCreateFromD3D11Texture3DKHR, no_object_5),
    LACKS(clCreateFromDX9MediaSurfaceKHR, no_object_6),
    LACKS(clEnqueueAcquireD3D11ObjectsKHR, invalid_operation),
    LACKS(clEnqueueReleaseD3D11ObjectsKHR, invalid_operation),
    LACKS(clGetDeviceIDsFromDX9MediaAdapterKHR, invalid_operation),
    LACKS(clEnqueueAcquireDX9MediaSurfacesKHR, invalid_operation),
    LACKS(clEnqueueReleaseDX9MediaSurfacesKHR, invalid_operation),
    LACKS(clCreateFromEGLImageKHR, no_object_6),
    LACKS(clEnqueueAcquireEGLObjectsKHR, invalid_operation),
    LACKS(clEnqueueReleaseEGLObjectsKHR, invalid_operation),
    LACKS(clCreateEventFromEGLSyncKHR, no_object_4),
    LACKS(clCreatePipe, no_object_6),
    LACKS(clGetPipeInfo, invalid_mem_object),
    LACKS(clSVMAlloc, nothing),
    LACKS(clSVMFree, nothing),
    LACKS(clEnqueueSVMFree, invalid_operation),
    LACKS(clEnqueueSVMMemcpy, invalid_operation),
    LACKS(clEnqueueSVMMemFill, invalid_operation),
    LACKS(clEnqueueSVMMap, invalid_operation),
    LACKS(clEnqueueSVMUnmap, invalid_operation),
    LACKS(clCreateSamplerWithProperties, no_object_3),
    LACKS(clSetKernelArgSVMPointer, invalid_operation),
    LACKS(clSetKernelExecInfo, invalid_operation),
    LACKS(clGetKernelSubGroupInfoKHR, invalid_operation),
    LACKS(clCloneKernel, no_object_2),
    LACKS(clCreateProgramWithIL, no_object_4),
    LACKS(clEnqueueSVMMigrateMem, invalid_operation),
    LACKS(clGetDeviceAndHostTimer, invalid_operation),
    LACKS(clGetHostTimer, invalid_operation),
    LACKS(clGetKernelSubGroupInfo, invalid_operation),
    LACKS(clSetDefaultDeviceCommandQueue, invalid_operation),
    LACKS(clSetProgramReleaseCallback, invalid_operation),
    LACKS(clSetProgramSpecializationConstant, invalid_operation),
    LACKS(clCreateBufferWithProperties, no_object_6),
    LACKS(clCreateImageWithProperties, no_object_7),
    LACKS(clSetContextDestructorCallback, invalid_operation),
};
