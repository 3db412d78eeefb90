// Moving rows between the caller's arrays and the device.
#pragma once

#include "backend/lanes/sweep.hpp"
#include "backend/opencl/transit.hpp"

namespace markov::opencl {

/// Data as the kernels read it: packed rows of float or double, with NaN where a value is missing.
/// A row ends with the covariates of the next, which govern the transitions out of it.
class DeviceRows {
public:
    DeviceRows(const Data &data, bool with_patterns);

    bool is_float() const { return is_float_; }
    bool has_patterns() const { return has_patterns_; }
    Index stride() const { return stride_; }
    Index row_bytes() const { return stride_ * (is_float_ ? 4 : 8); }

    /// Writes the rows from `begin` up to `end` to the start of `target`, ahead of any work that is
    /// queued later.
    void upload(const Link &link, const Buffer &target, Index begin, Index end) const;

private:
    const Data &data_;
    bool has_patterns_;
    Index stride_;
    bool is_float_;
};

/// Copies the lanes' own rows, which lie packed in `source` as elements of `type`, to their places
/// in `output`, and waits for that. Reals have the type of the output; states are uint8 or int32.
void download_rows(const Link &link, const Buffer &source, markov_type type,
                   std::span<const Lane> lanes, const ArrayView &output);

} // namespace markov::opencl
