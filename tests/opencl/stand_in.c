#include "stand_in.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ANSWERS = 32, MOST_PROGRAMS = 64 };

static opencl_fault planned;
static int64_t calls;
static int64_t references;
static cl_ulong buffer_bytes;
static bool has_two_drivers;

typedef struct answer {
    cl_uint query;
    const void *value;
    size_t bytes;
} answer;

static answer answers[MOST_ANSWERS];

static struct {
    const char *name;
    size_t work_items;
} limited;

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

/** Its value is NULL if the query is answered truly. */
static answer *answer_to(cl_uint query) {
    for (int i = 0; i < MOST_ANSWERS; ++i) {
        if (answers[i].query == 0 || answers[i].query == query) {
            return &answers[i];
        }
    }
    abort();
}

void pretend(cl_uint query, const void *value, size_t bytes) {
    *answer_to(query) = (answer){query, value, bytes};
}

void limit_kernel(const char *name, size_t work_items) {
    limited.name = name;
    limited.work_items = work_items;
}

void pretend_two_drivers(bool are_two) {
    has_two_drivers = are_two;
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
COUNTED(Event, cl_event, 1)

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

CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *error),
       context, device, flags)
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error),
       program, name)
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
        const unsigned char **binaries, cl_int *statuses, cl_int *error),
       context, count, devices, lengths, binaries, statuses)

CALL(clSetKernelArg, 0, (cl_kernel kernel, cl_uint index, size_t bytes, const void *value),
     (kernel, index, bytes, value))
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

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *found, cl_uint *count) {
    const cl_int status = fails() ? planned.error : REAL(clGetPlatformIDs)(room, found, count);
    if (status == CL_SUCCESS && has_two_drivers && count != NULL) {
        *count = 2;
    }
    if (status == CL_SUCCESS && has_two_drivers && room > 1) {
        found[1] = found[0];
    }
    return status;
}

static cl_int give(const answer *given, INFO_PARAMETERS) {
    if (bytes != NULL) {
        *bytes = given->bytes;
    }
    if (value != NULL && room >= given->bytes) {
        memcpy(value, given->value, given->bytes);
    }
    return value == NULL || room >= given->bytes ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int clGetDeviceInfo(cl_device_id of, cl_device_info query, INFO_PARAMETERS) {
    if (fails()) {
        return planned.error;
    }
    return answer_to(query)->value != NULL ? give(answer_to(query), INFO)
                                           : REAL(clGetDeviceInfo)(of, query, INFO);
}

static bool is_limited(cl_kernel kernel) {
    char name[64] = "";
    return limited.name != NULL &&
           REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) ==
               CL_SUCCESS &&
           strcmp(name, limited.name) == 0;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel of, cl_device_id device, cl_kernel_work_group_info query,
                                INFO_PARAMETERS) {
    if (fails()) {
        return planned.error;
    }
    if (query == CL_KERNEL_WORK_GROUP_SIZE && is_limited(of)) {
        return give(&(answer){query, &limited.work_items, sizeof limited.work_items}, INFO);
    }
    return answer_to(query)->value != NULL
               ? give(answer_to(query), INFO)
               : REAL(clGetKernelWorkGroupInfo)(of, device, query, INFO);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offsets, const size_t *items, const size_t *group,
                              EVENT_PARAMETERS) {
    if (fails()) {
        return planned.error;
    }
    /* Versions after 1.2 allow an empty launch. */
    for (cl_uint side = 0; side < rank; ++side) {
        if (items[side] == 0) {
            return CL_INVALID_GLOBAL_WORK_SIZE;
        }
    }
    if (is_limited(kernel) && group[0] > limited.work_items) {
        return CL_INVALID_WORK_GROUP_SIZE;
    }
    return counted(REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offsets, items, group, EVENTS),
                   event != NULL);
}

static bool exceeds(cl_ulong bytes, cl_device_info limit) {
    const cl_ulong *most = answer_to(limit)->value;
    return most != NULL && bytes > *most;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *error) {
    if (fails()) {
        return created(NULL, planned.error, error);
    }
    if (exceeds(bytes, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) {
        return created(NULL, CL_INVALID_BUFFER_SIZE, error);
    }
    if (exceeds(buffer_bytes + bytes, CL_DEVICE_GLOBAL_MEM_SIZE)) {
        return created(NULL, CL_MEM_OBJECT_ALLOCATION_FAILURE, error);
    }
    cl_int status = CL_SUCCESS;
    cl_mem memory = REAL(clCreateBuffer)(context, flags, bytes, host, &status);
    buffer_bytes += memory != NULL ? bytes : 0;
    return created(memory, status, error);
}

/* The library shares a buffer without retaining it, so its first release is its last. */
cl_int clReleaseMemObject(cl_mem memory) {
    size_t bytes = 0;
    REAL(clGetMemObjectInfo)(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    buffer_bytes -= bytes;
    const cl_int status = counted(REAL(clReleaseMemObject)(memory), -1);
    return fails() ? planned.error : status;
}

cl_int clRetainMemObject(cl_mem memory) {
    (void)memory;
    abort();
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
