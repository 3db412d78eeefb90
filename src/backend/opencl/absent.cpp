// Takes the place of the OpenCL back end in a build without it.
#include "backend/opencl/opencl.hpp"

namespace markov {

std::vector<DeviceInfo> list_opencl_devices() {
    return {};
}

bool has_cached_programs() {
    return false;
}

std::unique_ptr<OpenClBackend> make_opencl_backend(Index index) {
    fail(MARKOV_ERROR_DEVICE, "there is no device opencl:", index,
         ", since this build of libmarkov has no OpenCL back end");
}

std::unique_ptr<OpenClBackend> make_strongest_opencl_backend(Index) {
    return make_opencl_backend(0);
}

std::unique_ptr<OpenClBackend> make_gpu_backend(Index) {
    return nullptr;
}

} // namespace markov
