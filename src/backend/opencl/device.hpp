// One open device: its queue, its programs and its memory.
#pragma once

#include "backend/opencl/compiler.hpp"
#include "backend/opencl/program.hpp"
#include "backend/opencl/recycler.hpp"

#include <map>
#include <variant>

namespace markov::opencl {

/// Device memory that is counted while it lives. An empty one passes to kernels as NULL.
class Buffer {
public:
    Buffer() = default;
    Buffer(std::shared_ptr<const cl::Buffer> memory, Index bytes, std::atomic<Index> &held);

    const cl::Buffer &memory() const;
    Index bytes() const { return share_ ? share_.get_deleter().bytes : 0; }

private:
    struct Uncount {
        Index bytes;
        void operator()(std::atomic<Index> *held) const { *held -= bytes; }
    };

    std::shared_ptr<const cl::Buffer> memory_;
    std::unique_ptr<std::atomic<Index>, Uncount> share_{nullptr, Uncount{0}};
};

/// The work-items of a launch, which are rounded up to whole groups.
struct Grid {
    Index items;
    /// 0 for a kernel that works in groups of any size.
    Index group = 0;
    /// In the second dimension, where a group is one item high.
    Index rows = 1;
};

// NOLINTNEXTLINE(bugprone-exception-escape): assigning a cl::Kernel reports a failed release
struct Kernel {
    cl::Kernel handle;
    std::string name;
    /// It may be less than the device's.
    Index largest_group;
};

/// A specialised program, or the name of a kernel file that is a program by itself.
using ProgramName = std::variant<ProgramKey, std::string_view>;

struct Workspace;
class Transit;

/// Any thread may use it. All work goes through one in-order queue.
class Device {
public:
    explicit Device(const FoundDevice &found);
    ~Device();
    Device(const Device &) = delete;
    Device &operator=(const Device &) = delete;

    const DeviceInfo &info() const { return found_.info; }
    const Dialect &dialect() const { return dialect_; }
    Index held_bytes() const { return held_; }
    const Limits &limits() const { return found_.limits; }
    Index group() const { return dialect_.group; }
    const cl::Context &context() const { return context_; }
    const cl::CommandQueue &queue() const { return queue_; }

    /// The bytes that a call may use for its data, and again for its scratch.
    Index allowance(const Tuning &tuning) const;
    /// The bytes of an array, which must fit the largest buffer.
    Index buffer_bytes(Index count, Index element_bytes) const;
    /// Fails if the driver would refuse a buffer so large.
    void require_buffer(Index bytes) const;
    /// With `contents`, it starts as a copy of them. It is empty if it has no bytes.
    Buffer allocate(Index bytes, const void *contents = nullptr);

    template <class Element>
    void clear(const Buffer &buffer, Index first, Index count) const {
        if (count > 0)
            queue_.enqueueFillBuffer(buffer.memory(), Element{0}, first * sizeof(Element),
                                     count * sizeof(Element));
    }

    /// Queues a kernel, building its program on first use.
    template <class... Arguments>
    void launch(const ProgramName &program, std::string_view name, const Grid &grid,
                const Arguments &...arguments) {
        const std::lock_guard lock(kernel_mutex_);
        Kernel &kernel = find_kernel(program, name);
        set_arguments(kernel.handle, arguments...);
        enqueue(kernel, grid);
    }

    /// A kernel for one caller to queue many times, which then need not set its arguments again.
    /// They must outlive it.
    template <class... Arguments>
    Kernel bind(const ProgramName &program, std::string_view name, const Arguments &...arguments) {
        const std::lock_guard lock(kernel_mutex_);
        Kernel kernel = create_kernel(find_program(program).program, name);
        set_arguments(kernel.handle, arguments...);
        return kernel;
    }
    /// An empty grid queues nothing.
    void enqueue(const Kernel &kernel, const Grid &grid);

    /// When it goes, what it holds is kept for the next call.
    template <class Kept>
    using Lease = std::unique_ptr<Kept, std::function<void(Kept *)>>;
    /// A new one, if the last would be in the way of the `bytes` that the call is about to take.
    Lease<Workspace> lease_workspace(Index bytes = 0);
    Lease<Transit> lease_transit();

private:
    struct Program {
        cl::Program program;
        std::map<std::string, Kernel, std::less<>> kernels;
    };

    template <class Argument>
    static void set_argument(cl::Kernel &kernel, cl_uint index, const Argument &argument) {
        if constexpr (std::is_same_v<Argument, Buffer>)
            kernel.setArg(index, argument.memory());
        else
            kernel.setArg(index, argument);
    }

    template <class... Arguments>
    static void set_arguments(cl::Kernel &kernel, const Arguments &...arguments) {
        cl_uint index = 0;
        (set_argument(kernel, index++, arguments), ...);
    }

    template <class Kept>
    Lease<Kept> lease(std::unique_ptr<Kept> &idle);
    /// Frees the idle workspace, if it is in the way of so many more bytes.
    void make_room(Index bytes);
    Program &find_program(const ProgramName &key);
    Kernel create_kernel(const cl::Program &program, std::string_view name) const;
    Kernel &find_kernel(const ProgramName &key, std::string_view name);

    FoundDevice found_;
    cl::Context context_;
    cl::CommandQueue queue_;
    std::atomic<Index> held_ = 0;
    Recycler recycler_;
    Compiler compiler_;
    Dialect dialect_;
    std::mutex kernel_mutex_;
    std::map<ProgramName, Program> programs_;
    std::mutex lease_mutex_;
    std::unique_ptr<Workspace> idle_workspace_;
    std::unique_ptr<Transit> idle_transit_;
};

} // namespace markov::opencl
