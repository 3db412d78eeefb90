// Moving rows between the caller's arrays and the device.
#pragma once

#include "backend/lanes/sweep.hpp"
#include "backend/opencl/device.hpp"

namespace markov::opencl {

/// Data as the kernels read it: packed rows of float or double, with NaN where a value is missing.
class DeviceRows {
public:
    DeviceRows(const Data &data, bool with_patterns);

    bool is_float() const { return is_float_; }
    bool has_patterns() const { return stride_ > data_.columns(); }
    Index stride() const { return stride_; }
    Index row_bytes() const { return stride_ * (is_float_ ? 4 : 8); }

    /// Writes the rows from `begin` up to `end` to the start of `target`, and waits for that.
    void upload(Device &device, const Buffer &target, Index begin, Index end,
                Progress &progress) const;

private:
    const Data &data_;
    Index stride_;
    bool is_float_;
};

/// Copies the lanes' own rows, which lie packed in `source` as elements of `type`, to their places
/// in `output`, and waits for that.
void download_rows(Device &device, const Buffer &source, markov_type type,
                   std::span<const Lane> lanes, const ArrayView &output);

} // namespace markov::opencl
