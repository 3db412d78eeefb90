#pragma once

#include "base/copy.hpp"
#include "base/lazy.hpp"

#include <vector>

namespace markov {

/// A checked, dense transition matrix. Readers go through its rows, so that they do not depend on
/// how it is stored: in its source's element type, and perhaps in the caller's memory.
class Transitions {
public:
    struct Reading {
        bool normalise = false;
        /// Read `matrix` in place for as long as this object lives.
        bool borrow = false;
        Workers workers = {};
    };

    Transitions(const ArrayView &matrix, const Reading &reading);

    Index states() const { return stored().rows(); }
    bool has_zeros() const { return has_zeros_; }

    double at(Index from, Index to) const { return stored().at(from, to) / divisors_[from]; }
    /// The probabilities of leaving `from`, which sum to 1 within a few units of rounding.
    void read_row(Index from, double *row) const;
    /// All rows, in C order.
    std::vector<double> read_all() const;

    /// The rows as they were given, and what each is divided by.
    const ArrayView &stored() const { return matrix_.view(); }
    std::span<const double> divisors() const { return divisors_; }
    const Workers &workers() const { return workers_; }

    /// Whether the chain is irreducible and aperiodic. If not, a filter may never forget its start.
    bool is_regular() const;
    /// An estimate of the steps in which the chain forgets its start by a factor of e.
    double relaxation_time() const;

private:
    Workers workers_;
    HeldArray matrix_;
    std::vector<double> divisors_;
    bool has_zeros_ = false;
    Lazy<bool> is_regular_;
    Lazy<double> relaxation_time_;
};

} // namespace markov
