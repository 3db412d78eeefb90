#include "algorithm/collective.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Calls visit(column, value) for each of the packed values, in order.
template <class Value, class Visit>
void visit_rows(std::span<Value> values, Index columns, const Visit &visit) {
    if (columns == 1)
        for (Value &value : values)
            visit(0, value);
    else
        for (Index row = 0; row < std::ssize(values); row += columns)
            for (Index column = 0; column < columns; ++column)
                visit(column, values[row + column]);
}

/// Reduces columns over the ranks. It takes all its memory at once, on all ranks or on none.
class ColumnReducer {
public:
    ColumnReducer(const Executor &executor, Index columns)
        : executor_(executor), columns_(columns),
          block_(divide_up(Index{1} << 18, executor.ranks())) {
        executor.together([&] {
            results.resize(columns);
            sums.resize(columns);
            own_.resize(2 * columns);
            gathered_.resize(std::min(block_, 2 * columns) * executor.ranks());
        });
    }

    /// Into `results`.
    void find_maxima(std::span<const double> values) {
        const auto own = std::span(own_).first(columns_);
        std::ranges::fill(own, -infinity);
        std::ranges::fill(results, -infinity);
        visit_rows(values, columns_,
                   [&](Index column, double value) { own[column] = std::max(own[column], value); });
        visit_ranks(own, executor_.ranks(), [&](Index column, double value) {
            results[column] = std::max(results[column], value);
        });
    }

    /// Into `sums`: each column's total of term(column, value) over the first `ranks` ranks. A rank
    /// sends what rounding took from its total too, since totals may cancel between ranks.
    template <class Term>
    void add_up(std::span<const double> values, Index ranks, const Term &term) {
        visit_rows(values, columns_,
                   [&](Index column, double value) { sums[column].add(term(column, value)); });
        for (Index column = 0; column < columns_; ++column) {
            const double total = sums[column].value();
            sums[column].add(-total);
            own_[2 * column] = total;
            own_[2 * column + 1] = std::isfinite(total) ? sums[column].value() : 0;
            sums[column] = {};
        }
        visit_ranks(own_, ranks,
                    [&](Index position, double part) { sums[position / 2].add(part); });
    }

    std::vector<double> results;
    std::vector<CompensatedSum> sums;

private:
    /// Calls visit(position, value) for the `own` values of each of the first `ranks` ranks. Each
    /// position sees them in the order of the ranks. They travel in blocks, which bound the memory.
    template <class Visit>
    void visit_ranks(std::span<const double> own, Index ranks, const Visit &visit) {
        for (Index first = 0; first < std::ssize(own); first += block_) {
            const Index count = std::min(block_, std::ssize(own) - first);
            executor_.gather_into(own.subspan(first, count), gathered_);
            for (Index rank = 0; rank < ranks; ++rank)
                for (Index position = 0; position < count; ++position)
                    visit(first + position, gathered_[rank * count + position]);
        }
    }

    const Executor &executor_;
    Index columns_;
    Index block_;
    std::vector<double> own_;
    std::vector<double> gathered_;
};

constexpr auto itself = [](Index, double value) { return value; };

} // namespace

std::vector<double> spread_max(const Executor &executor, std::span<const double> values,
                               Index columns) {
    ColumnReducer reducer(executor, columns);
    reducer.find_maxima(values);
    return std::move(reducer.results);
}

std::vector<double> spread_sum(const Executor &executor, std::span<const double> values,
                               Index columns) {
    ColumnReducer reducer(executor, columns);
    reducer.add_up(values, executor.ranks(), itself);
    std::ranges::transform(reducer.sums, reducer.results.begin(), &CompensatedSum::value);
    return std::move(reducer.results);
}

std::vector<double> spread_log_sum_exp(const Executor &executor, std::span<const double> values,
                                       Index columns) {
    ColumnReducer reducer(executor, columns);
    reducer.find_maxima(values);
    std::vector<double> &results = reducer.results;
    reducer.add_up(values, executor.ranks(),
                   [&](Index column, double value) { return std::exp(value - results[column]); });
    // An infinite maximum is the answer, and its sum is of no use.
    for (Index column = 0; column < columns; ++column)
        if (std::isfinite(results[column]))
            results[column] += std::log(reducer.sums[column].value());
    return std::move(results);
}

void spread_cumulative_sum(const Executor &executor, std::span<double> values, Index columns) {
    // Nobody needs the last rank's total.
    const bool is_last = executor.rank() == executor.ranks() - 1;
    ColumnReducer reducer(executor, columns);
    reducer.add_up(is_last ? values.first(0) : values, executor.rank(), itself);
    visit_rows(values, columns, [&](Index column, double &value) {
        reducer.sums[column].add(value);
        value = reducer.sums[column].value();
    });
}

} // namespace markov
