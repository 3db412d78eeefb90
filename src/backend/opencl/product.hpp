// The semiring product of many vectors with one matrix.
#pragma once

#include "backend/opencl/matrix.hpp"

namespace markov::opencl {

class Product {
public:
    Product(const DeviceMatrix &matrix, Semiring semiring, MatrixForm form, Index lanes);

    /// The size of an input or output.
    Index bytes() const { return bytes_; }
    /// Whether there are so few lanes that each reads a dense matrix for itself.
    bool is_untiled() const { return !is_tiled_ && !is_sparse_; }
    /// As the kernel reads it: transposed if untiled or sparse.
    const Buffer &matrix() const { return matrix_; }
    /// Multiplies the first `lanes`.
    void launch(const Buffer &input, const Buffer &output, Index lanes) const;

private:
    Device &device_;
    ProgramKey program_;
    Index pitch_;
    bool is_sparse_;
    bool is_tiled_;
    Index bytes_;
    const Buffer &matrix_;
};

/// Waits for the device now and then, so that a long run of launches can be cancelled.
void pace(Device &device, Index step, Progress &progress);

/// Backend::multiply for a dense matrix, on a device.
void multiply(const std::shared_ptr<Device> &device, const Context &context,
              const Transitions &transitions, const Copies &copies, std::span<double> vectors,
              Index steps);

} // namespace markov::opencl
