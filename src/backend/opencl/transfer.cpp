#include "backend/opencl/transfer.hpp"

namespace markov::opencl {
namespace {

constexpr Index piece_bytes = Index{32} << 20;
/// What is worth handing to a thread.
constexpr Index task_elements = Index{1} << 17;

bool float_holds(const Data &data) {
    const markov_type type = data.values().type();
    return type == MARKOV_FLOAT32 ||
           (type != MARKOV_FLOAT64 && std::max(-data.range().least, data.range().most) <= 0x1p24);
}

/// Copies rows between views with the same columns, converting each element through `change`.
template <class From, class To, class Change>
void copy_rows(const ArrayView &source, Index source_row, const ArrayView &target, Index target_row,
               Index rows, const Change &change) {
    const auto copy = [&](const std::byte *from, Index from_stride, std::byte *to, Index to_stride,
                          Index count) {
        for (Index element = 0; element < count; ++element)
            store_element<To>(to + element * to_stride,
                              change(load_element<From>(from + element * from_stride)));
    };
    if (source.is_packed() && target.is_packed())
        return copy(source.address(source_row), sizeof(From), target.address(target_row),
                    sizeof(To), rows * source.columns());
    for (Index row = 0; row < rows; ++row)
        copy(source.address(source_row + row), source.column_stride(),
             target.address(target_row + row), target.column_stride(), source.columns());
}

/// Runs visit(first, end) over the rows from 0 up to `rows`, on the context's threads.
template <class Visit>
void share_rows(const Context &context, Index rows, Index columns, const Visit &visit) {
    const Index task_rows = divide_up(task_elements, columns);
    context.pool.run(divide_up(rows, task_rows), context.progress, [&](Index task) {
        visit(task * task_rows, std::min((task + 1) * task_rows, rows));
    });
    context.progress.poll();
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
            copy_rows<T, Datum>(data.values(), first, view, 0, rows,
                                [](T value) { return static_cast<Datum>(value); });
        else
            copy_rows<T, Datum>(data.values(), first, view, 0, rows, [code](T given) {
                const auto value = static_cast<double>(given);
                return static_cast<Datum>(value == code ? not_a_number : value);
            });
    });
    if (stride == data.columns())
        return;
    const auto &patterns = data.patterns().of_row;
    for (Index row = 0; row < rows; ++row)
        target[row * stride + data.columns()] = static_cast<Datum>(patterns[first + row]);
}

} // namespace

DeviceRows::DeviceRows(const Data &data, bool with_patterns)
    : data_(data), stride_(data.columns() + (with_patterns ? 1 : 0)), is_float_(float_holds(data)) {
}

void DeviceRows::upload(const Link &link, const Buffer &target, Index begin, Index end) const {
    const Index piece_rows = std::min(divide_up(piece_bytes, row_bytes()), end - begin);
    void *piece = link.in_transit.reserve(link.device, piece_rows * row_bytes());
    for (Index first = begin; first < end; first += piece_rows) {
        const Index rows = std::min(piece_rows, end - first);
        share_rows(link.context, rows, stride_, [&](Index from, Index to) {
            if (is_float_)
                convert(data_, first + from, to - from, stride_,
                        static_cast<float *>(piece) + from * stride_);
            else
                convert(data_, first + from, to - from, stride_,
                        static_cast<double *>(piece) + from * stride_);
        });
        link.device.queue().enqueueWriteBuffer(
            target.memory(), CL_TRUE, (first - begin) * row_bytes(), rows * row_bytes(), piece);
    }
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
    const Index piece_rows = std::min(divide_up(piece_bytes, row_bytes), slots);
    void *piece = link.in_transit.reserve(link.device, piece_rows * row_bytes);
    const ArrayView fetched(piece, type, {piece_rows, columns}, "");
    const auto deliver = [&](Index from, Index row, Index rows) {
        visit_type(output.type(), [&]<class To>(To) {
            const auto copy = [&]<class From>(From) {
                copy_rows<From, To>(fetched, from, output, row, rows,
                                    [](From value) { return static_cast<To>(value); });
            };
            if constexpr (std::is_floating_point_v<To>)
                copy(To{});
            else
                type == MARKOV_UINT8 ? copy(std::uint8_t{}) : copy(std::int32_t{});
        });
    };
    for (Index first = 0; first < slots; first += piece_rows) {
        const Index rows = std::min(piece_rows, slots - first);
        link.device.queue().enqueueReadBuffer(source.memory(), CL_TRUE, first * row_bytes,
                                              rows * row_bytes, piece);
        share_rows(link.context, rows, columns, [&](Index from, Index to) {
            for (auto run = std::ranges::upper_bound(runs, first + from, {}, &Run::slot) - 1;
                 from < to; ++run) {
                const Index count = std::min(run[1].slot - first, to) - from;
                deliver(from, run->row + first + from - run->slot, count);
                from += count;
            }
        });
    }
}

} // namespace markov::opencl
