#include "algorithm/collective.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Allocates on all ranks or on none. A few columns are not worth the exchange.
template <class T>
std::vector<T> for_columns(const Executor &executor, Index columns, const T &value = {}) {
    constexpr Index few = 1024;
    std::vector<T> result;
    const auto allocate = [&] { result.assign(columns, value); };
    columns <= few ? allocate() : executor.together(allocate);
    return result;
}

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

/// Calls visit(position, value) for the `own` values of each of the first `ranks` ranks. Each
/// position sees them in the order of the ranks. They travel in blocks, which bound the memory.
template <class Visit>
void visit_ranks(const Executor &executor, std::span<const double> own, Index ranks,
                 const Visit &visit) {
    const Index block = divide_up(Index{1} << 18, executor.ranks());
    for (Index first = 0; first < std::ssize(own); first += block) {
        const Index count = std::min(block, std::ssize(own) - first);
        const std::vector<double> all = executor.gather(own.subspan(first, count));
        for (Index rank = 0; rank < ranks; ++rank)
            for (Index position = 0; position < count; ++position)
                visit(first + position, all[rank * count + position]);
    }
}

/// Each column's total of term(column, value) over the first `ranks` ranks. A rank sends what
/// rounding took from its total too, since totals may cancel between ranks.
template <class Term>
std::vector<CompensatedSum> total_of(const Executor &executor, std::span<const double> values,
                                     Index columns, Index ranks, const Term &term) {
    auto sums = for_columns<CompensatedSum>(executor, columns);
    auto parts = for_columns<double>(executor, 2 * columns);
    visit_rows(values, columns,
               [&](Index column, double value) { sums[column].add(term(column, value)); });
    for (Index column = 0; column < columns; ++column) {
        const double total = sums[column].value();
        sums[column].add(-total);
        parts[2 * column] = total;
        parts[2 * column + 1] = std::isfinite(total) ? sums[column].value() : 0;
        sums[column] = {};
    }
    visit_ranks(executor, parts, ranks,
                [&](Index position, double part) { sums[position / 2].add(part); });
    return sums;
}

constexpr auto itself = [](Index, double value) { return value; };

} // namespace

std::vector<double> spread_max(const Executor &executor, std::span<const double> values,
                               Index columns) {
    auto own = for_columns(executor, columns, -infinity);
    auto all = for_columns(executor, columns, -infinity);
    visit_rows(values, columns,
               [&](Index column, double value) { own[column] = std::max(own[column], value); });
    visit_ranks(executor, own, executor.ranks(),
                [&](Index column, double value) { all[column] = std::max(all[column], value); });
    return all;
}

std::vector<double> spread_sum(const Executor &executor, std::span<const double> values,
                               Index columns) {
    auto result = for_columns<double>(executor, columns);
    const auto sums = total_of(executor, values, columns, executor.ranks(), itself);
    for (Index column = 0; column < columns; ++column)
        result[column] = sums[column].value();
    return result;
}

std::vector<double> spread_log_sum_exp(const Executor &executor, std::span<const double> values,
                                       Index columns) {
    std::vector<double> result = spread_max(executor, values, columns);
    const auto sums =
        total_of(executor, values, columns, executor.ranks(),
                 [&](Index column, double value) { return std::exp(value - result[column]); });
    // An infinite maximum is the answer, and its sum is of no use.
    for (Index column = 0; column < columns; ++column)
        if (std::isfinite(result[column]))
            result[column] += std::log(sums[column].value());
    return result;
}

void spread_cumulative_sum(const Executor &executor, std::span<double> values, Index columns) {
    // Nobody needs the last rank's total.
    const bool is_last = executor.rank() == executor.ranks() - 1;
    auto sums =
        total_of(executor, is_last ? values.first(0) : values, columns, executor.rank(), itself);
    visit_rows(values, columns, [&](Index column, double &value) {
        sums[column].add(value);
        value = sums[column].value();
    });
}

} // namespace markov
