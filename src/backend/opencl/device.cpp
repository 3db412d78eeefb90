#include "backend/opencl/device.hpp"

#include "backend/opencl/sources.hpp"
#include "backend/opencl/transit.hpp"

namespace markov::opencl {
namespace {

Dialect dialect_of(const FoundDevice &found, const Compiler &compiler) {
    // Other generations lack the tensor instruction, or run it far slower than float32.
    return {found.info.kind == "cpu", compiler.is_nvidia(),
            compiler.is_nvidia() &&
                found.handle.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() == 9};
}

} // namespace

Buffer::Buffer(std::shared_ptr<const cl::Buffer> memory, Index bytes, std::atomic<Index> &held)
    : memory_(std::move(memory)), share_(&held, Uncount{bytes}) {
    held += bytes;
}

const cl::Buffer &Buffer::memory() const {
    static const cl::Buffer none;
    return memory_ ? *memory_ : none;
}

Device::Device(const FoundDevice &found)
    : found_(found),
      largest_buffer_(static_cast<Index>(found.handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>())),
      context_(found.handle), queue_(context_, found.handle), compiler_(found, context_),
      dialect_(dialect_of(found, compiler_)) {}

Device::~Device() = default;

Buffer Device::allocate(Index bytes, const void *contents) {
    if (const auto size = static_cast<std::size_t>(bytes);
        contents != nullptr && size <= Recycler::largest_bytes)
        return {recycler_.lend(context_, queue_, {static_cast<const std::byte *>(contents), size}),
                bytes, held_};
    const cl_mem_flags flags =
        contents != nullptr ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    return {std::make_shared<cl::Buffer>(context_, flags, bytes, const_cast<void *>(contents)),
            bytes, held_};
}

Device::Program &Device::find_program(const ProgramName &key) {
    auto program = programs_.find(key);
    if (program == programs_.end()) {
        const auto *specialised = std::get_if<ProgramKey>(&key);
        const cl::Program built = compiler_.build(
            specialised != nullptr ? program_source(*specialised, dialect_)
                                   : text(kernel_source(std::get<std::string_view>(key))));
        program = programs_.emplace(key, Program{built, {}}).first;
    }
    return program->second;
}

cl::Kernel &Device::find_kernel(const ProgramName &key, std::string_view name) {
    auto &[program, kernels] = find_program(key);
    auto kernel = kernels.find(name);
    if (kernel == kernels.end())
        kernel = kernels.emplace(name, cl::Kernel(program, std::string(name).c_str())).first;
    return kernel->second;
}

void Device::enqueue(const cl::Kernel &kernel, const Grid &grid) {
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange,
                                cl::NDRange(round_up(grid.items, grid.group), grid.rows),
                                cl::NDRange(grid.group, 1));
}

template <class Kept>
Device::Lease<Kept> Device::lease(std::unique_ptr<Kept> &idle) {
    const auto give_back = [this, &idle](Kept *used) {
        std::unique_ptr<Kept> kept(used);
        // After a cancellation, transfers may still be using its memory and the caller's.
        if (std::uncaught_exceptions() > 0)
            clFinish(queue_());
        const std::lock_guard lock(lease_mutex_);
        idle.swap(kept);
    };
    const std::lock_guard lock(lease_mutex_);
    return {idle ? idle.release() : new Kept, give_back};
}

Device::Lease<Workspace> Device::lease_workspace() {
    return lease(idle_workspace_);
}

Device::Lease<Transit> Device::lease_transit() {
    return lease(idle_transit_);
}

} // namespace markov::opencl
