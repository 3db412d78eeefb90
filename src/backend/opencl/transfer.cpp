#include "backend/opencl/transfer.hpp"

#include "base/copy.hpp"

namespace markov::opencl {
namespace {

bool float_holds(const Data &data) {
    if (!data.covariates().empty())
        return false;
    const markov_type type = data.values().type();
    return type == MARKOV_FLOAT32 ||
           (type != MARKOV_FLOAT64 && std::max(-data.range().least, data.range().most) <= 0x1p24);
}

template <class Datum>
void convert(const Data &data, Index first, Index rows, Index stride, Datum *target) {
    markov_array array = markov_matrix(target, sizeof(Datum) == 4 ? MARKOV_FLOAT32 : MARKOV_FLOAT64,
                                       rows, data.columns());
    array.strides[0] = stride * Index{sizeof(Datum)};
    array.strides[1] = sizeof(Datum);
    visit_type(data.values().type(), [&, code = data.missing_code()]<class T>(T) {
        const ArrayView view(&array, "");
        if (std::isnan(code))
            copy_rows<T, Datum>(data.values(), first, view, 0, rows);
        else
            copy_rows<T, Datum>(data.values(), first, view, 0, rows, [code](T given) {
                const auto value = static_cast<double>(given);
                return static_cast<Datum>(value == code ? not_a_number : value);
            });
    });
    const Index covariates = data.covariates().columns();
    for (Index row = 0; row < rows && covariates > 0; ++row)
        std::copy_n(data.covariates().row(first + row + 1), covariates,
                    target + (row + 1) * stride - covariates);
    if (stride == data.columns() + covariates)
        return;
    const Patterns &patterns = data.patterns();
    for (Index row = 0; row < rows; ++row)
        target[row * stride + data.columns()] = static_cast<Datum>(patterns.of_row(first + row));
}

} // namespace

DeviceRows::DeviceRows(const Data &data, bool with_patterns)
    : data_(data), has_patterns_(with_patterns),
      stride_(data.columns() + (with_patterns ? 1 : 0) + data.covariates().columns()),
      is_float_(float_holds(data)) {}

void DeviceRows::upload(const Link &link, const Buffer &target, Index begin, Index end) const {
    const auto fill = [&](Index first, Index rows, void *piece) {
        if (is_float_)
            convert(data_, begin + first, rows, stride_, static_cast<float *>(piece));
        else
            convert(data_, begin + first, rows, stride_, static_cast<double *>(piece));
    };
    link.device.lease_transit()->upload(link, end - begin, row_bytes(), fill, target);
}

void download_rows(const Link &link, const Buffer &source, markov_type type,
                   std::span<const Lane> lanes, const ArrayView &output) {
    // Lanes that follow one another make one run of rows. The last entry only marks the end.
    struct Run {
        Index slot;
        Index row;
    };
    std::vector<Run> runs;
    Index slots = 0;
    for (const Lane &lane : lanes) {
        if (runs.empty() || lane.begin - runs.back().row != slots - runs.back().slot)
            runs.push_back({slots, lane.begin});
        slots += lane.length;
    }
    runs.push_back({slots, 0});

    const Index columns = output.columns();
    const Index row_bytes = columns * ArrayView(nullptr, type, {}, "").element_bytes();
    const auto deliver = [&](const ArrayView &fetched, Index from, Index row, Index rows) {
        visit_type(output.type(), [&]<class To>(To) {
            if constexpr (std::is_floating_point_v<To>)
                copy_rows<To, To>(fetched, from, output, row, rows);
            else if (type == MARKOV_UINT8)
                copy_rows<std::uint8_t, To>(fetched, from, output, row, rows);
            else
                copy_rows<std::int32_t, To>(fetched, from, output, row, rows);
        });
    };
    const auto drain = [&](Index first, Index rows, void *piece) {
        const ArrayView fetched(piece, type, {rows, columns}, "");
        auto run = std::ranges::upper_bound(runs, first, {}, &Run::slot) - 1;
        for (Index from = 0; from < rows; ++run) {
            const Index count = std::min(run[1].slot - first, rows) - from;
            deliver(fetched, from, run->row + first + from - run->slot, count);
            from += count;
        }
    };
    link.device.lease_transit()->download(link, source, slots, row_bytes, drain);
}

} // namespace markov::opencl
