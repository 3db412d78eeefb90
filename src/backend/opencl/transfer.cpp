#include "backend/opencl/transfer.hpp"

namespace markov::opencl {
namespace {

constexpr Index piece_bytes = Index{64} << 20;

bool float_holds(const Data &data) {
    const markov_type type = data.values().type();
    return type == MARKOV_FLOAT32 ||
           (type != MARKOV_FLOAT64 && std::max(-data.range().least, data.range().most) <= 0x1p24);
}

template <class Datum>
std::vector<Datum> convert(const Data &data, Index stride, Index begin, Index end) {
    std::vector<Datum> converted((end - begin) * stride);
    const auto *patterns = stride > data.columns() ? data.patterns().of_row.data() : nullptr;
    std::vector<double> values(data.columns());
    for (Index row = begin; row < end; ++row) {
        Datum *target = &converted[(row - begin) * stride];
        data.values().read_row(row, values.data());
        for (const double value : values)
            *target++ = static_cast<Datum>(value == data.missing_code() ? not_a_number : value);
        if (patterns != nullptr)
            *target = static_cast<Datum>(patterns[row]);
    }
    return converted;
}

} // namespace

DeviceRows::DeviceRows(const Data &data, bool with_patterns)
    : data_(data), stride_(data.columns() + (with_patterns ? 1 : 0)), is_float_(float_holds(data)) {
}

void DeviceRows::upload(Device &device, const Buffer &target, Index begin, Index end,
                        Progress &progress) const {
    const ArrayView &values = data_.values();
    const bool is_ready = values.is_packed() && values.holds_reals() && !has_patterns() &&
                          std::isnan(data_.missing_code());
    const Index piece_rows = divide_up(piece_bytes, row_bytes());
    for (Index first = begin; first < end; first += piece_rows) {
        const Index last = std::min(first + piece_rows, end);
        const auto write = [&](const void *rows) {
            device.queue().enqueueWriteBuffer(target.memory(), CL_TRUE,
                                              (first - begin) * row_bytes(),
                                              (last - first) * row_bytes(), rows);
        };
        if (is_ready)
            write(values.address(first));
        else if (is_float_)
            write(convert<float>(data_, stride_, first, last).data());
        else
            write(convert<double>(data_, stride_, first, last).data());
        progress.poll();
    }
}

void download_rows(Device &device, const Buffer &source, markov_type type,
                   std::span<const Lane> lanes, const ArrayView &output) {
    Index rows = 0;
    for (const Lane &lane : lanes)
        rows += lane.length;
    const Index columns = output.columns();
    const Index bytes = rows * columns * ArrayView(nullptr, type, {}, "").element_bytes();
    const bool is_one_run = lanes.back().begin + lanes.back().length - lanes.front().begin == rows;
    if (is_one_run && output.is_packed() && output.type() == type) {
        device.queue().enqueueReadBuffer(source.memory(), CL_TRUE, 0, bytes,
                                         output.address(lanes.front().begin));
        return;
    }
    std::vector<std::byte> packed(bytes);
    device.queue().enqueueReadBuffer(source.memory(), CL_TRUE, 0, bytes, packed.data());
    const ArrayView fetched(packed.data(), type, {rows, columns}, "");
    std::vector<double> values(columns);
    Index slot = 0;
    for (const Lane &lane : lanes)
        for (Index row = lane.begin; row < lane.begin + lane.length; ++row) {
            fetched.read_row(slot++, values.data());
            output.write_row(row, values.data());
        }
}

} // namespace markov::opencl
