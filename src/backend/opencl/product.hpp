// Matrices on the device, and the semiring product of many vectors with one.
#pragma once

#include "backend/lanes/weights.hpp"
#include "backend/opencl/workspace.hpp"

namespace markov::opencl {

inline Index bytes_of(Precision precision) {
    return precision == Precision::float32 ? sizeof(float) : sizeof(double);
}

/// Calls `visitor` with a zero of the precision's type.
template <class Visitor>
decltype(auto) visit_precision(Precision precision, const Visitor &visitor) {
    return precision == Precision::float32 ? visitor(float{}) : visitor(double{});
}

/// A transition matrix's copies on one device, padded to `pitch`.
struct DeviceMatrix {
    const std::shared_ptr<Device> &device;
    const Transitions &transitions;
    const Copies &copies;
    Precision precision;
    Index pitch;
    Progress &progress;

    /// It lives as long as `copies`.
    const Buffer &in_form(MatrixForm form) const;
};

class Product {
public:
    Product(const DeviceMatrix &matrix, Semiring semiring, MatrixForm form, Index lanes);

    /// The size of an input or output.
    Index bytes() const { return bytes_; }
    void launch(const Buffer &input, const Buffer &output) const;

private:
    Device &device_;
    ProgramKey program_;
    Index pitch_;
    Index lanes_;
    bool is_tiled_;
    Index bytes_;
    const Buffer &matrix_;
};

/// Waits for the device now and then, so that a long run of launches can be cancelled.
void pace(Device &device, Index step, Progress &progress);

/// Backend::multiply on a device.
void multiply(const std::shared_ptr<Device> &device, const Context &context,
              const Transitions &transitions, const Copies &copies, std::span<double> vectors,
              Index steps);

} // namespace markov::opencl
