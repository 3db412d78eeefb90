#include "backend/opencl/device.hpp"

#include "backend/opencl/workspace.hpp"

namespace markov::opencl {

namespace {

/// Only NVIDIA's own driver has this extension, and only its compiler takes inline PTX.
bool has_warp_shuffles(const cl::Device &device) {
    return device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") !=
           std::string::npos;
}

} // namespace

Buffer::Buffer(cl::Buffer memory, Index bytes, std::atomic<Index> &held)
    : memory_(std::move(memory)), share_(&held, Uncount{bytes}) {
    held += bytes;
}

Device::Device(const FoundDevice &found)
    : found_(found),
      largest_buffer_(static_cast<Index>(found.handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>())),
      context_(found.handle), queue_(context_, found.handle) {}

Device::~Device() = default;

Buffer Device::allocate(Index bytes, const void *contents) {
    const cl_mem_flags flags =
        contents != nullptr ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    return {cl::Buffer(context_, flags, bytes, const_cast<void *>(contents)), bytes, held_};
}

cl::Kernel &Device::find_kernel(const ProgramKey &key, std::string_view name) {
    auto program = programs_.find(key);
    if (program == programs_.end()) {
        const cl::Program built(context_, program_source(key, has_warp_shuffles(found_.handle)));
        built.build("-cl-std=CL1.2 -w");
        program = programs_.emplace(key, Program{built, {}}).first;
    }
    auto &kernels = program->second.kernels;
    auto kernel = kernels.find(name);
    if (kernel == kernels.end())
        kernel =
            kernels.emplace(name, cl::Kernel(program->second.program, std::string(name).c_str()))
                .first;
    return kernel->second;
}

void Device::enqueue(const cl::Kernel &kernel, const Grid &grid) {
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange,
                                cl::NDRange(round_up(grid.items, grid.group), grid.rows),
                                cl::NDRange(grid.group, 1));
}

Device::Lease Device::lease_workspace() {
    const auto give_back = [this](Workspace *used) {
        std::unique_ptr<Workspace> workspace(used);
        // After a cancellation, transfers may still be using its memory and the caller's.
        if (std::uncaught_exceptions() > 0)
            clFinish(queue_());
        const std::lock_guard lock(workspace_mutex_);
        idle_workspace_.swap(workspace);
    };
    const std::lock_guard lock(workspace_mutex_);
    return {idle_workspace_ ? idle_workspace_.release() : new Workspace, give_back};
}

} // namespace markov::opencl
