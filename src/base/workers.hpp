#pragma once

#include "base/thread_pool.hpp"

#include <vector>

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

    /// Adds up share(begin, end) over the blocks of a vector, in a fixed order.
    template <class Share>
    double sum_blocks(Index size, const Share &share) const {
        const Index block = block_rows(1);
        if (size <= block)
            return share(Index{0}, size);
        std::vector<double> shares(divide_up(size, block));
        for_each_block(size, 1,
                       [&](Index begin, Index end) { shares[begin / block] = share(begin, end); });
        CompensatedSum total;
        for (const double value : shares)
            total.add(value);
        return total.value();
    }

private:
    void run(Index count, const std::function<void(Index)> &task) const;

    std::weak_ptr<ThreadPool> pool_;
};

} // namespace markov
