#pragma once

#include "base/numbers.hpp"

#include <string>
#include <unordered_map>
#include <vector>

namespace markov {

class Data;

/// The distinct sets of observed columns, numbered in the order in which they appear.
class Patterns {
public:
    /// `data` must outlive this object.
    explicit Patterns(const Data &data);

    const std::vector<std::vector<Index>> &observed_columns() const { return observed_columns_; }
    std::int32_t of_row(Index row) const {
        return row < std::ssize(kept_) ? kept_[row] : find(row);
    }

private:
    std::int32_t find(Index row) const;

    const Data &data_;
    std::vector<std::vector<Index>> observed_columns_;
    std::unordered_map<std::string, std::int32_t> numbers_;
    /// Of the first rows only, so that memory does not grow with the length.
    std::vector<std::int32_t> kept_;
};

} // namespace markov
