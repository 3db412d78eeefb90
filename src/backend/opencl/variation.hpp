// Transitions that vary in time, on the device.
#pragma once

#include "backend/opencl/device.hpp"

namespace markov::opencl {

/// What kernels/varying.cl reads for one job, beside the covariates in the data's rows.
class DeviceVariation {
public:
    /// Refuses the wide shape, whose products are shared between lanes.
    DeviceVariation(const std::shared_ptr<Device> &device, const Job &job, KernelShape shape);

    const Buffer &matrix() const { return matrix_->buffer; }
    /// Empty unless the job is the E-step of a logit.
    const Buffer &standards() const { return standards_; }

private:
    struct Copy {
        Buffer buffer;
    };

    std::shared_ptr<const Copy> matrix_;
    Buffer standards_;
};

} // namespace markov::opencl
