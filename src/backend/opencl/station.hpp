// What the operations of one Calculator share: its memory on the device, and its launches.
#pragma once

#include "backend/calculator.hpp"
#include "backend/opencl/product.hpp"
#include "backend/opencl/teams.hpp"
#include "backend/opencl/transit.hpp"

#include <tuple>

namespace markov::opencl {

struct DeviceStorage final : Storage {
    /// It outlives the buffer, which it counts.
    std::shared_ptr<Device> device;
    Buffer buffer;
    /// Its Station's total includes it while it lives.
    std::shared_ptr<void> charge;
};

class Station {
public:
    Station(std::shared_ptr<Device> device, const Context &context, Precision precision)
        : device_(std::move(device)), context_(context), precision_(precision) {}

    Device &device() const { return *device_; }
    Link link() const { return {*device_, context_}; }
    Precision precision() const { return precision_; }
    Index real_bytes() const { return bytes_of(precision_); }
    Home home() const { return {device_, static_cast<int>(precision_)}; }

    /// Both refuse what is beyond the largest buffer, or takes the call beyond its budget.
    std::unique_ptr<DeviceStorage> allocate(Index count, Index element_bytes);
    const Buffer &reserve(GrowingBuffer &scratch, Index count, Index element_bytes) const;

    static const Buffer &buffer_of(const Tensor &tensor);

    /// Queues a kernel from the program for packs of `width`. A Tensor becomes two arguments.
    template <class... Arguments>
    void launch(Index width, std::string_view kernel, const Grid &grid,
                const Arguments &...arguments) {
        const ProgramKey program{.precision = precision_, .pack_width = width};
        checked([&] {
            std::apply([&](const auto &...all) { device_->launch(program, kernel, grid, all...); },
                       std::tuple_cat(spell_out(arguments)...));
            pace(*device_, launches_++, context_.progress);
        });
    }

private:
    template <class Argument>
    static auto spell_out(const Argument &argument) {
        if constexpr (std::is_same_v<Argument, Tensor>)
            return std::tuple<const Buffer &, cl_long>(buffer_of(argument), argument.offset);
        else if constexpr (std::is_same_v<Argument, Teams>)
            return std::tie(argument.record());
        else
            return std::tie(argument);
    }

    Index affordable_bytes(Index count, Index element_bytes) const;

    std::shared_ptr<Device> device_;
    const Context &context_;
    Precision precision_;
    std::shared_ptr<std::atomic<Index>> charged_ = std::make_shared<std::atomic<Index>>(0);
    Index launches_ = 0;
};

} // namespace markov::opencl
