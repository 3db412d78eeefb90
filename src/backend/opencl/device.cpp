#include "backend/opencl/device.hpp"

#include "backend/opencl/sources.hpp"
#include "backend/opencl/transit.hpp"

namespace markov::opencl {
namespace {

/// For kernels that work in groups of any size.
constexpr Index plain_group = 128;

Dialect dialect_of(const FoundDevice &found, const Compiler &compiler) {
    // The inline PTX takes addresses of 64 bits.
    const bool takes_ptx = compiler.is_nvidia() && found.limits.address_bits == 64;
    // Other generations lack the tensor instruction, or run it far slower than float32.
    return {found.info.kind == "cpu", takes_ptx,
            takes_ptx && found.limits.group == large_group &&
                found.handle.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() == 9,
            found.limits.group};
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
    : found_(found), context_(found.handle), queue_(context_, found.handle),
      compiler_(found, context_), dialect_(dialect_of(found, compiler_)) {}

Device::~Device() = default;

Index Device::allowance(const Tuning &tuning) const {
    const Index budget =
        tuning.device_memory > 0 ? tuning.device_memory : limits().memory_bytes / 2;
    return std::min({budget / 2, limits().memory_bytes / 2, limits().largest_buffer});
}

Index Device::buffer_bytes(Index count, Index element_bytes) const {
    if (count > limits().largest_buffer / element_bytes)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "an array of ", count,
             element_bytes > 1 ? text(" values of ", element_bytes) : "",
             " bytes exceeds the OpenCL device's largest buffer, of ", limits().largest_buffer,
             " bytes");
    return count * element_bytes;
}

void Device::require_buffer(Index bytes) const {
    // NVIDIA's driver states a quarter of its memory, but gives more.
    if (!compiler_.is_nvidia())
        buffer_bytes(bytes, 1);
}

void Device::make_room(Index bytes) {
    // The last eighth is for pinned memory and recycled buffers, which are not counted.
    if (held_ + bytes <= limits().memory_bytes / 8 * 7)
        return;
    std::unique_ptr<Workspace> freed;
    const std::lock_guard lock(lease_mutex_);
    idle_workspace_.swap(freed);
}

Buffer Device::allocate(Index bytes, const void *contents) {
    if (bytes == 0)
        return {};
    require_buffer(bytes);
    make_room(bytes);
    // A driver may give out more than it has, and fail only when a kernel runs.
    if (const Index needed = held_ + bytes; needed > limits().memory_bytes)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "the call and the engine's handles need at least ", needed,
             " bytes, but the OpenCL device has ", limits().memory_bytes);
    if (const auto size = static_cast<std::size_t>(bytes);
        contents != nullptr && Recycler::suits(bytes, limits().memory_bytes))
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

Kernel Device::create_kernel(const cl::Program &program, std::string_view name) const {
    Kernel kernel{cl::Kernel(program, std::string(name).c_str()), std::string(name), group()};
    // NVIDIA's driver understates a kernel's largest group. Its registers allow any a large one.
    if (compiler_.is_nvidia())
        return kernel;
    const auto local_bytes =
        static_cast<Index>(kernel.handle.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(found_.handle));
    if (local_bytes > limits().local_bytes)
        fail(MARKOV_ERROR_DEVICE, "the kernel ", name, " takes ", local_bytes,
             " bytes of local memory, but the OpenCL device has ", limits().local_bytes);
    kernel.largest_group = std::min(
        group(), static_cast<Index>(
                     kernel.handle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(found_.handle)));
    return kernel;
}

Kernel &Device::find_kernel(const ProgramName &key, std::string_view name) {
    auto &[program, kernels] = find_program(key);
    auto kernel = kernels.find(name);
    if (kernel == kernels.end())
        kernel = kernels.emplace(name, create_kernel(program, name)).first;
    return kernel->second;
}

void Device::enqueue(const Kernel &kernel, const Grid &grid) {
    if (grid.items == 0 || grid.rows == 0)
        return;
    if (grid.group > kernel.largest_group)
        fail(MARKOV_ERROR_DEVICE, "the kernel ", kernel.name, " needs ", grid.group,
             " work-items in a group, but the OpenCL device allows it ", kernel.largest_group);
    const Index group = grid.group > 0 ? grid.group : std::min(plain_group, kernel.largest_group);
    const Index items = round_up(grid.items, group);
    if (limits().address_bits < 64 && (items * grid.rows) >> limits().address_bits > 0)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "the kernel ", kernel.name, " needs ", items * grid.rows,
             " work-items, which the OpenCL device cannot count in its ", limits().address_bits,
             " bits");
    queue_.enqueueNDRangeKernel(kernel.handle, cl::NullRange, cl::NDRange(items, grid.rows),
                                cl::NDRange(group, 1));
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

Device::Lease<Workspace> Device::lease_workspace(Index bytes) {
    make_room(bytes);
    return lease(idle_workspace_);
}

Device::Lease<Transit> Device::lease_transit() {
    return lease(idle_transit_);
}

} // namespace markov::opencl
