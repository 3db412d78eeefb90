#pragma once

#include "base/thread_pool.hpp"

namespace markov {

/// The threads that a value may use for its passes over itself. A value can outlive its engine,
/// and then works on the calling thread, as it does with default Workers.
class Workers {
public:
    Workers() = default;
    explicit Workers(std::weak_ptr<ThreadPool> pool) : pool_(std::move(pool)) {}

    /// The rows in a block, which is worth handing to a thread.
    static Index block_rows(Index columns) {
        constexpr Index block_elements = Index{1} << 15;
        return divide_up(block_elements, std::max<Index>(columns, 1));
    }

    /// Calls visit(begin, end) for each block of rows, in any order. The blocks do not depend on
    /// the thread count.
    template <class Visit>
    void for_each_block(Index rows, Index columns, const Visit &visit) const {
        const Index block = block_rows(columns);
        if (rows <= block)
            return visit(Index{0}, rows);
        run(divide_up(rows, block),
            [&](Index task) { visit(task * block, std::min((task + 1) * block, rows)); });
    }

private:
    void run(Index count, const std::function<void(Index)> &task) const;

    std::weak_ptr<ThreadPool> pool_;
};

} // namespace markov
