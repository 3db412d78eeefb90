// What a network runs on and learns from.
#pragma once

#include "backend/resident.hpp"
#include "model/data.hpp"
#include "model/network.hpp"

#include <algorithm>

namespace markov {

/// Rows that follow one another, from `begin` up to `end`.
struct Stretch {
    Index begin = 0;
    Index end = 0;

    Index length() const { return end - begin; }
};

struct Examples {
    const Resident<Data> &data;
    /// The rows that count, in ascending order. No stretch is empty or holds a value that is not
    /// finite, and neither a window nor a recurrent layer reaches out of one.
    std::vector<Stretch> stretches;
    /// A row's inputs are the rows from `before` it to `after` it, side by side. Beyond its
    /// stretch, the stretch's end is repeated.
    Index before = 0;
    Index after = 0;
    /// Whether the data outlasts the call, so that its copy on a device is worth keeping.
    bool is_kept = false;

    Index window() const { return before + 1 + after; }
    Index rows() const;
};

/// A stretch for each sequence. Refuses data that does not suit `network`.
Examples whole_sequences(const Network &network, const Resident<Data> &data, bool is_kept);

/// Checked targets, as markov_network_loss() describes them, for every row of the data.
class Targets {
public:
    /// `values` is borrowed.
    Targets(const ArrayView &values, const Network &network, Index rows);

    /// Rows x 1 of classes, or rows x outputs.
    const ArrayView &values() const { return values_; }
    bool has(Index row) const { return is_given_[row]; }

private:
    ArrayView values_;
    std::vector<bool> is_given_;
};

} // namespace markov
