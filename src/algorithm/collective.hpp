// Operations on arrays that are spread over the ranks, as <markov/executor.h> describes them.
#pragma once

#include "base/executor.hpp"

namespace markov {

// `values` holds this rank's packed rows, none of them NaN. All ranks give the same `columns`.

std::vector<double> spread_max(const Executor &executor, std::span<const double> values,
                               Index columns = 1);
std::vector<double> spread_sum(const Executor &executor, std::span<const double> values,
                               Index columns = 1);
std::vector<double> spread_log_sum_exp(const Executor &executor, std::span<const double> values,
                                       Index columns = 1);
/// In place. Whole numbers whose total is below 2^53 come out exact.
void spread_cumulative_sum(const Executor &executor, std::span<double> values, Index columns = 1);

/// Items of bytes, one after another.
struct Items {
    std::vector<std::byte> bytes;
    /// The bytes of each item.
    std::vector<Index> lengths;
};

/// A `root` of -1 means every rank.
Items gather_items(const Executor &executor, Index root, std::span<const std::byte> bytes,
                   std::span<const Index> lengths);

Items redistribute(const Executor &executor, std::span<const std::byte> bytes,
                   std::span<const Index> lengths, std::span<const Index> copies);

} // namespace markov
