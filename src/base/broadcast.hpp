#pragma once

#include "base/array.hpp"

namespace markov {

/// A copy of an array, seen in a larger shape: last dimensions are aligned, and those that are
/// absent or of extent 1 repeat.
class Broadcast {
public:
    /// Refuses an array that does not fit `shape`.
    Broadcast(const ArrayView &array, const Shape &shape);

    /// Where in the array the element at a C-order position of the shape comes from.
    Index source(Index position) const;
    double operator[](Index position) const { return values_[source(position)]; }

private:
    std::vector<double> values_;
    /// For each dimension of the shape, from the last: its extent, and the array's step along it.
    std::vector<std::array<Index, 2>> axes_;
    bool repeats_ = false;
};

} // namespace markov
