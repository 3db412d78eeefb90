// Transition matrices on the device.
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

/// A transition matrix's copies on one device, padded to `pitch`: whole, or in sparse rows.
struct DeviceMatrix {
    const std::shared_ptr<Device> &device;
    const Transitions &transitions;
    const Copies &copies;
    Precision precision;
    Index pitch;
    /// Supplies the threads that pack a copy.
    const Context &context;

    /// Of one copy.
    Index bytes() const;
    /// It lives as long as `copies`.
    const Buffer &in_form(MatrixForm form) const;
};

} // namespace markov::opencl
