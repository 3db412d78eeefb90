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
    Index group;
    /// In the second dimension, where a group is one item high.
    Index rows = 1;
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
    Index largest_buffer() const { return largest_buffer_; }
    const cl::Context &context() const { return context_; }
    const cl::CommandQueue &queue() const { return queue_; }

    /// With `contents`, it starts as a copy of them.
    Buffer allocate(Index bytes, const void *contents = nullptr);

    /// Queues a kernel, building its program on first use.
    template <class... Arguments>
    void launch(const ProgramName &program, std::string_view name, const Grid &grid,
                const Arguments &...arguments) {
        const std::lock_guard lock(kernel_mutex_);
        cl::Kernel &kernel = find_kernel(program, name);
        set_arguments(kernel, arguments...);
        enqueue(kernel, grid);
    }

    /// A kernel for one caller to queue many times, which then need not set its arguments again.
    /// They must outlive it.
    template <class... Arguments>
    cl::Kernel bind(const ProgramName &program, std::string_view name,
                    const Arguments &...arguments) {
        const std::lock_guard lock(kernel_mutex_);
        cl::Kernel kernel(find_program(program).program, std::string(name).c_str());
        set_arguments(kernel, arguments...);
        return kernel;
    }
    void enqueue(const cl::Kernel &kernel, const Grid &grid);

    /// When it goes, what it holds is kept for the next call.
    template <class Kept>
    using Lease = std::unique_ptr<Kept, std::function<void(Kept *)>>;
    Lease<Workspace> lease_workspace();
    Lease<Transit> lease_transit();

private:
    struct Program {
        cl::Program program;
        std::map<std::string, cl::Kernel, std::less<>> kernels;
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
    Program &find_program(const ProgramName &key);
    cl::Kernel &find_kernel(const ProgramName &key, std::string_view name);

    FoundDevice found_;
    Index largest_buffer_;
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
