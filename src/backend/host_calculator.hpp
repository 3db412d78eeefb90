// The memory side of a Calculator whose matrices are in host memory.
#pragma once

#include "backend/calculator.hpp"
#include "base/elements.hpp"
#include "base/matrix_view.hpp"

#include <algorithm>

namespace markov {

template <class Real>
class HostCalculator : public Calculator {
public:
    explicit HostCalculator(const Context &context) : context_(context) {}

    Precision precision() const final { return precision_of<Real>; }
    Home home() const final { return {nullptr, static_cast<int>(precision())}; }

    std::unique_ptr<Storage> allocate(Index count) final { return std::make_unique<Values>(count); }
    void clear(const Tensor &target) final { std::fill_n(data(target), target.size(), Real{0}); }

    void write(const ArrayView &source, const Tensor &target) final {
        share_out(target.size(), 1, [&](Index first, Index count) {
            read_elements(source, first, count, data(target) + first);
        });
    }

    void read(const Tensor &source, const ArrayView &target) final {
        share_out(source.size(), 1, [&](Index first, Index count) {
            write_elements(data(source) + first, first, count, target);
        });
    }

    void finish() final {}

    std::unique_ptr<Table> hold(const ArrayView &rows, Index first, Index) final {
        return std::make_unique<Borrowed>(rows, first);
    }

    void set_picks(std::span<const Index> picks) final {
        picks_.assign(picks.begin(), picks.end());
    }

    void gather(const Table &table, Index first_pick, const Tensor &target) final {
        const auto &borrowed = static_cast<const Borrowed &>(table);
        const Index columns = target.columns;
        const auto picked = [&](Index row) { return borrowed.first + picks_[first_pick + row]; };
        // Scattered rows come from main memory, so they count for more, and are asked for early.
        share_out(target.rows, 2 * columns, [&](Index first, Index count) {
            for (Index row = first; row < first + count; ++row) {
                if (row + 1 < first + count)
                    prefetch_row(borrowed.rows, picked(row + 1));
                read_elements(borrowed.rows, picked(row) * columns, columns,
                              data(target) + row * columns);
            }
        });
    }

protected:
    const Context &context() const { return context_; }

    /// Null if the tensor is absent.
    static Real *data(const Tensor &tensor) {
        return tensor.is_absent()
                   ? nullptr
                   : static_cast<Values *>(tensor.storage)->values.data() + tensor.offset;
    }

    static MatrixView<Real> view(const Tensor &tensor) {
        return {data(tensor), tensor.rows, tensor.columns};
    }

    static MatrixView<Real> view(const Factor &factor) {
        return factor.is_transposed ? view(factor.tensor).transposed() : view(factor.tensor);
    }

    /// Calls work(first, count) for blocks of rows, which do not depend on the thread count.
    template <class Work>
    void share_out(Index rows, Index columns, const Work &work) const {
        const Index block = Workers::block_rows(columns);
        if (rows <= block)
            return work(Index{0}, rows);
        context_.pool.run(divide_up(rows, block), context_.progress, [&](Index task) {
            context_.progress.poll();
            work(task * block, std::min(block, rows - task * block));
        });
    }

private:
    struct Values final : Storage {
        explicit Values(Index count) : values(count) {}

        AlignedArray<Real> values;
    };

    struct Borrowed final : Table {
        Borrowed(const ArrayView &all, Index first_row) : rows(all), first(first_row) {}

        ArrayView rows;
        Index first;
    };

    /// The processor foresees the rest of a long row.
    static void prefetch_row(const ArrayView &rows, Index row) {
        constexpr Index most_bytes = 4096;
        const Index bytes = std::min(rows.columns() * rows.element_bytes(), most_bytes);
        for (Index at = 0; at < bytes && rows.last_stride() == rows.element_bytes();
             at += alignment)
            __builtin_prefetch(rows.address(row) + at);
    }

    const Context &context_;
    std::vector<Index> picks_;
};

} // namespace markov
