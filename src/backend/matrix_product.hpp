// A general matrix product on the host.
#pragma once

#include "backend/backend.hpp"
#include "base/matrix_view.hpp"

namespace markov {

/// As much of a Context as work on the host needs, whatever the back end.
struct HostContext {
    HostContext(std::string_view set, ThreadPool &threads, Progress &watcher)
        : instruction_set(set), pool(threads), progress(watcher) {}
    HostContext(const Context &context)
        : HostContext(context.tuning.instruction_set, context.pool, context.progress) {}

    /// Empty for the best.
    std::string_view instruction_set;
    ThreadPool &pool;
    Progress &progress;
};

/// result = left * right + addend, for float or double, where `left` has columns. The addend has
/// null data, or is `result` itself, or like the factors shares no element with it. Results too
/// small to be normal numbers may become zero. The bits do not depend on the thread count.
template <class Real>
void set_product(const HostContext &context, MatrixView<Real> result, ConstMatrixView<Real> left,
                 ConstMatrixView<Real> right, ConstMatrixView<Real> addend);

/// sum += left * right, likewise.
template <class Real>
void add_product(const HostContext &context, MatrixView<Real> sum, ConstMatrixView<Real> left,
                 ConstMatrixView<Real> right) {
    if (left.columns > 0)
        set_product(context, sum, left, right, sum);
}

} // namespace markov
