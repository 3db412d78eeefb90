#pragma once

#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/kernels.hpp"
#include "base/thread_pool.hpp"

#include <algorithm>
#include <vector>

namespace markov::cpu {

/// Shares each step's product out among the threads, by panels. A panel's sums are the same
/// whoever does them, and the caller does those that no other thread is free to take.
template <class Real>
class SharedProduct {
public:
    /// How many threads a product with this matrix can use.
    static Index slices(const MatrixView<Real> &matrix, const ThreadPool &pool) {
        // The entries that make a slice worth handing to a thread.
        const Index least = matrix.layout.across == Across::lanes ? 1 << 15 : 1 << 16;
        Index entries = 0;
        for (Index panel = 0; panel < panels(matrix) && matrix.diagonals.count == 0; ++panel) {
            const int *range = &matrix.row_ranges[2 * panel];
            entries += Index{std::max(range[1] - range[0], 0)} * matrix.layout.panel_width;
        }
        return std::clamp<Index>(entries / least, 1, pool.threads());
    }

    SharedProduct(const MatrixView<Real> &matrix, PanelProduct<Real> product, ThreadPool &pool)
        : matrix_(matrix), product_(product), pool_(pool), slices_(slices(matrix, pool)),
          taken_(slices_) {}

    /// For one recursion at a time.
    Delegate<Real> delegate() {
        return {[](void *self, const Real *input, Real *output) {
                    static_cast<SharedProduct *>(self)->multiply(input, output);
                },
                this};
    }

private:
    /// On a cache line of its own.
    struct alignas(64) Counter {
        std::atomic<Index> count;
    };

    static Index panels(const MatrixView<Real> &matrix) {
        return matrix.layout.pitch / matrix.layout.panel_width;
    }

    void multiply(const Real *input, Real *output) {
        // Going to and fro, a thread begins with the pieces that are still in its cache.
        constexpr Index pieces = 16;
        is_returning_ = !is_returning_;
        const auto edge = [&](Index piece) { return panels(matrix_) * piece / (slices_ * pieces); };
        for (Counter &taken : taken_)
            taken.count.store(0, std::memory_order_relaxed);
        const auto run_slice = [&](Index own) {
            const FlushToZero flush;
            // Whoever finishes first helps a neighbour.
            for (const Index slice : {own, (own + 1) % slices_})
                for (Index n = taken_[slice].count++; n < pieces; n = taken_[slice].count++) {
                    const Index piece = slice * pieces + (is_returning_ ? pieces - 1 - n : n);
                    product_(matrix_, input, output, edge(piece), edge(piece + 1));
                }
        };
        // Threads that start here would inherit the recursion's flushing.
        const FlushToZero no_flush(false);
        pool_.run(slices_, silent_, std::cref(run_slice));
    }

    MatrixView<Real> matrix_;
    PanelProduct<Real> product_;
    ThreadPool &pool_;
    Index slices_;
    /// The pieces taken of each slice.
    std::vector<Counter> taken_;
    bool is_returning_ = false;
    Progress silent_;
};

} // namespace markov::cpu
