#include "backend/opencl/api.hpp"

#include "base/process.hpp"

#include <dlfcn.h>

#include <atomic>

namespace markov::opencl {
namespace {

/// The fork generation in which OpenCL was loaded, or -1.
std::atomic<long> loaded_in{-1};

struct Loader {
    bool is_found;
    void *handle;
};

const Loader &loader() {
    static const Loader found = []() -> Loader {
        loaded_in = fork_generation();
        // An implementation already in the process comes first: Oclgrind is preloaded so.
        if (dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr)
            return {true, RTLD_DEFAULT};
        void *handle = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
        return {handle != nullptr, handle};
    }();
    return found;
}

} // namespace

bool is_inherited() {
    return loaded_in >= 0 && loaded_in != fork_generation();
}

bool is_loadable() {
    return !is_inherited() && loader().is_found;
}

void *find_entry_point(const char *name) {
    void *function = loader().is_found ? dlsym(loader().handle, name) : nullptr;
    if (function == nullptr)
        fail(MARKOV_ERROR_DEVICE, "the OpenCL loader has no ", name);
    return function;
}

void fail_with(const cl::Error &error) {
    const bool lacks_memory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                              error.err() == CL_OUT_OF_HOST_MEMORY ||
                              error.err() == CL_INVALID_BUFFER_SIZE;
    std::string log;
    if (const auto *build = dynamic_cast<const cl::BuildError *>(&error))
        for (const auto &entry : build->getBuildLog())
            log += ": " + entry.second;
    fail(lacks_memory ? MARKOV_ERROR_OUT_OF_MEMORY : MARKOV_ERROR_DEVICE,
         lacks_memory ? "the OpenCL device is out of memory: " : "the OpenCL device failed: ",
         error.what(), " returned ", error.err(), log);
}

} // namespace markov::opencl
