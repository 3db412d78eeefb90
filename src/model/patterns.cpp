#include "model/patterns.hpp"

#include "model/data.hpp"

namespace markov {
namespace {

constexpr Index most_kept_rows = Index{1} << 22;

/// A character for each column, which is non-zero if the row has a value there.
std::string flags_of(const Data &data, Index row) {
    std::string flags(data.columns(), '\0');
    for (Index column = 0; column < data.columns(); ++column)
        flags[column] = std::isnan(data.at(row, column)) ? 0 : 1;
    return flags;
}

} // namespace

Patterns::Patterns(const Data &data) : data_(data), kept_(std::min(data.rows(), most_kept_rows)) {
    for (Index row = 0; row < data.rows(); ++row) {
        const auto [entry, is_new] =
            numbers_.try_emplace(flags_of(data, row), static_cast<std::int32_t>(numbers_.size()));
        if (row < std::ssize(kept_))
            kept_[row] = entry->second;
        if (!is_new)
            continue;
        auto &observed = observed_columns_.emplace_back();
        for (Index column = 0; column < data.columns(); ++column)
            if (entry->first[column] != 0)
                observed.push_back(column);
    }
}

std::int32_t Patterns::find(Index row) const {
    const auto found = numbers_.find(flags_of(data_, row));
    if (found == numbers_.end())
        reject("the observations changed during the call");
    return found->second;
}

} // namespace markov
