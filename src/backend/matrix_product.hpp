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

/// sum += left * right, for float or double. `sum` shares no element with the others. Results too
/// small to be normal numbers may become zero.
template <class Real>
void add_product(const HostContext &context, MatrixView<Real> sum, ConstMatrixView<Real> left,
                 ConstMatrixView<Real> right);

} // namespace markov
