#include "stand_in.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ANSWERS = 16, MOST_PROGRAMS = 64 };

static opencl_fault planned;
static int64_t calls;
static int64_t references;

static struct {
    cl_device_info query;
    const void *value;
    size_t bytes;
} answers[MOST_ANSWERS];

static struct {
    char *source;
    cl_program program;
    bool is_built;
} programs[MOST_PROGRAMS];

void plan_fault(opencl_fault fault) {
    planned = fault;
    calls = 0;
}

int64_t calls_since_plan(void) {
    return calls;
}

int64_t live_references(void) {
    return references;
}

void pretend(cl_device_info query, const void *value, size_t bytes) {
    for (int i = 0; i < MOST_ANSWERS; ++i) {
        if (answers[i].value == NULL || answers[i].query == query) {
            answers[i].query = query;
            answers[i].value = value;
            answers[i].bytes = bytes;
            return;
        }
    }
    abort();
}

typedef void (*entry_point)(void);

static cl_int lack_loader(void) {
    return CL_INVALID_PLATFORM;
}

static entry_point find_real(const char *name) {
    static void *loader;
    if (loader == NULL) {
        loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    }
    const union {
        void *address;
        entry_point function;
    } found = {loader != NULL ? dlsym(loader, name) : NULL};
    return found.address != NULL ? found.function : (entry_point)lack_loader;
}

#define REAL(name) ((__typeof__(name) *)find_real(#name))

static bool fails(void) {
    ++calls;
    return planned.call > 0 && (planned.lasts ? calls >= planned.call : calls == planned.call);
}

static cl_int counted(cl_int status, int change) {
    references += status == CL_SUCCESS ? change : 0;
    return status;
}

static void *created(void *object, cl_int status, cl_int *error) {
    if (error != NULL) {
        *error = status;
    }
    references += object != NULL;
    return object;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, and lists in parentheses
/* Each defines an entry point that changes the references by `change`. */
#define CALL(name, change, parameters, arguments)                                                  \
    cl_int name parameters {                                                                       \
        return fails() ? planned.error : counted(REAL(name) arguments, change);                    \
    }
#define CALL_ANYWAY(name, change, parameters, arguments)                                           \
    cl_int name parameters {                                                                       \
        const cl_int status = counted(REAL(name) arguments, change);                               \
        return fails() ? planned.error : status;                                                   \
    }
#define CREATE(type, name, parameters, ...)                                                        \
    type name parameters {                                                                         \
        cl_int status = planned.error;                                                             \
        type object = fails() ? NULL : REAL(name)(__VA_ARGS__, &status);                           \
        return created(object, status, error);                                                     \
    }
#define COUNTED(kind, type, change)                                                                \
    CALL(clRetain##kind, change, (type object), (object))                                          \
    CALL_ANYWAY(clRelease##kind, -(change), (type object), (object))
// NOLINTEND(bugprone-macro-parentheses)

#define INFO_PARAMETERS size_t room, void *value, size_t *bytes
#define INFO room, value, bytes
#define EVENT_PARAMETERS cl_uint waits, const cl_event *awaited, cl_event *event
#define EVENTS waits, awaited, event

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
// clang-format off
COUNTED(Device, cl_device_id, 0)
COUNTED(Context, cl_context, 1)
COUNTED(CommandQueue, cl_command_queue, 1)
COUNTED(Program, cl_program, 1)
COUNTED(Kernel, cl_kernel, 1)
COUNTED(MemObject, cl_mem, 1)
COUNTED(Event, cl_event, 1)

CALL(clGetPlatformIDs, 0, (cl_uint room, cl_platform_id *found, cl_uint *count),
     (room, found, count))
CALL(clGetDeviceIDs, 0,
     (cl_platform_id of, cl_device_type type, cl_uint room, cl_device_id *found, cl_uint *count),
     (of, type, room, found, count))
CALL(clGetPlatformInfo, 0, (cl_platform_id of, cl_platform_info query, INFO_PARAMETERS),
     (of, query, INFO))
CALL(clGetEventInfo, 0, (cl_event of, cl_event_info query, INFO_PARAMETERS), (of, query, INFO))
CALL(clGetProgramInfo, 0, (cl_program of, cl_program_info query, INFO_PARAMETERS),
     (of, query, INFO))
CALL(clGetProgramBuildInfo, 0,
     (cl_program of, cl_device_id device, cl_program_build_info query, INFO_PARAMETERS),
     (of, device, query, INFO))
CALL(clGetKernelWorkGroupInfo, 0,
     (cl_kernel of, cl_device_id device, cl_kernel_work_group_info query, INFO_PARAMETERS),
     (of, device, query, INFO))

CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *error),
       context, device, flags)
CREATE(cl_mem, clCreateBuffer,
       (cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *error),
       context, flags, bytes, host)
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error),
       program, name)
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
        const unsigned char **binaries, cl_int *statuses, cl_int *error),
       context, count, devices, lengths, binaries, statuses)

CALL(clSetKernelArg, 0, (cl_kernel kernel, cl_uint index, size_t bytes, const void *value),
     (kernel, index, bytes, value))
CALL(clEnqueueNDRangeKernel, event != NULL,
     (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offsets,
      const size_t *items, const size_t *group, EVENT_PARAMETERS),
     (queue, kernel, rank, offsets, items, group, EVENTS))
CALL(clEnqueueReadBuffer, event != NULL,
     (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t bytes,
      void *host, EVENT_PARAMETERS),
     (queue, memory, blocks, offset, bytes, host, EVENTS))
CALL(clEnqueueWriteBuffer, event != NULL,
     (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t bytes,
      const void *host, EVENT_PARAMETERS),
     (queue, memory, blocks, offset, bytes, host, EVENTS))
CALL(clEnqueueFillBuffer, event != NULL,
     (cl_command_queue queue, cl_mem memory, const void *pattern, size_t pattern_bytes,
      size_t offset, size_t bytes, EVENT_PARAMETERS),
     (queue, memory, pattern, pattern_bytes, offset, bytes, EVENTS))
CALL_ANYWAY(clEnqueueUnmapMemObject, (event != NULL) - 1,
            (cl_command_queue queue, cl_mem memory, void *host, EVENT_PARAMETERS),
            (queue, memory, host, EVENTS))
CREATE(void *, clEnqueueMapBuffer,
       (cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags, size_t offset,
        size_t bytes, EVENT_PARAMETERS, cl_int *error),
       queue, memory, blocks, flags, offset, bytes, EVENTS)
CALL(clFlush, 0, (cl_command_queue queue), (queue))
CALL_ANYWAY(clFinish, 0, (cl_command_queue queue), (queue))
CALL_ANYWAY(clWaitForEvents, 0, (cl_uint count, const cl_event *events), (count, events))
// clang-format on

cl_int clGetDeviceInfo(cl_device_id of, cl_device_info query, INFO_PARAMETERS) {
    if (fails()) {
        return planned.error;
    }
    for (int i = 0; i < MOST_ANSWERS && answers[i].value != NULL; ++i) {
        if (answers[i].query != query) {
            continue;
        }
        if (bytes != NULL) {
            *bytes = answers[i].bytes;
        }
        if (value != NULL && room >= answers[i].bytes) {
            memcpy(value, answers[i].value, answers[i].bytes);
        }
        return value == NULL || room >= answers[i].bytes ? CL_SUCCESS : CL_INVALID_VALUE;
    }
    return REAL(clGetDeviceInfo)(of, query, INFO);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user_data, cl_int *error) {
    static cl_context shared;
    if (fails()) {
        return created(NULL, planned.error, error);
    }
    if (shared == NULL) {
        shared = REAL(clCreateContext)(properties, count, devices, notify, user_data, NULL);
    }
    return created(shared, REAL(clRetainContext)(shared), error);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *error) {
    if (fails()) {
        return created(NULL, planned.error, error);
    }
    /* The library gives one string, which ends in a zero. */
    for (int i = 0; i < MOST_PROGRAMS && count == 1; ++i) {
        if (programs[i].source == NULL) {
            programs[i].source = strdup(sources[0]);
            programs[i].program =
                REAL(clCreateProgramWithSource)(context, count, sources, lengths, NULL);
        } else if (strcmp(programs[i].source, sources[0]) != 0) {
            continue;
        }
        return created(programs[i].program, REAL(clRetainProgram)(programs[i].program), error);
    }
    abort();
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user_data) {
    if (fails()) {
        return planned.error;
    }
    bool is_built_from_binary = false;
    bool *is_built = &is_built_from_binary;
    for (int i = 0; i < MOST_PROGRAMS; ++i) {
        is_built = programs[i].program == program ? &programs[i].is_built : is_built;
    }
    const cl_int status =
        *is_built ? CL_SUCCESS
                  : REAL(clBuildProgram)(program, count, devices, options, notify, user_data);
    *is_built = status == CL_SUCCESS;
    return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
