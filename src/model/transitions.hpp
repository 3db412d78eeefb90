#pragma once

#include "base/copy.hpp"
#include "base/lazy.hpp"
#include "model/sparsity.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace markov {

/// A checked transition matrix. Readers go through its rows, so that they do not depend on how it
/// is stored: dense or sparse, in its source's element type, and perhaps in the caller's memory.
///
/// Its *entries* are the places that it stores, row after row: all of them if it is dense. An entry
/// may be zero.
class Transitions {
public:
    struct Reading {
        bool normalise = false;
        /// Read `matrix` in place for as long as this object lives.
        bool borrow = false;
        Workers workers = {};
    };

    Transitions(const ArrayView &matrix, const Reading &reading);
    /// A sparse one, from a vector with a value for each entry. It never borrows.
    Transitions(std::shared_ptr<const Sparsity> sparsity, const ArrayView &values,
                const Reading &reading);

    Index states() const { return std::ssize(divisors_); }
    bool has_zeros() const { return has_zeros_; }
    bool is_sparse() const { return sparsity_ != nullptr; }
    /// Null if it is dense.
    const Sparsity *sparsity() const { return sparsity_.get(); }
    /// Refuses a sparse one, as what `purpose` cannot work with.
    void require_dense(std::string_view purpose) const;

    /// Calls visit(to, probability, entry) for each possible transition from a state, in ascending
    /// order and in time proportional to the row's entries.
    template <class Visit>
    void for_each_in_row(Index from, const Visit &visit) const {
        std::array<double, 64> buffer;
        const Index end = first_entry(from + 1);
        for (Index entry = first_entry(from); entry < end;) {
            const auto part = std::span(buffer).first(std::min(std::ssize(buffer), end - entry));
            read_entries(from, entry, part);
            for (const double probability : part) {
                if (probability > 0)
                    visit(target(from, entry), probability, entry);
                ++entry;
            }
        }
    }

    Index entries() const { return first_entry(states()); }
    /// That of the "transitions" parameter, which holds the entries.
    Shape shape() const { return sparsity_ ? Shape{entries()} : Shape{states(), states()}; }
    /// `from` may be states(), to end the last row.
    Index first_entry(Index from) const {
        return sparsity_ ? sparsity_->starts[from] : from * states();
    }
    /// The state that an entry of row `from` leads to.
    Index target(Index from, Index entry) const {
        return sparsity_ ? sparsity_->targets[entry] : entry - from * states();
    }
    /// The probabilities of successive entries of row `from`, beginning with the entry `first`.
    void read_entries(Index from, Index first, std::span<double> probabilities) const;
    /// The probabilities of all the entries.
    std::vector<double> read_entries() const;
    /// A matrix with the same entries, and these probabilities in them.
    std::shared_ptr<const Transitions> with_entries(std::span<const double> probabilities) const;

    double at(Index from, Index to) const;
    /// The probabilities of leaving `from`, which sum to 1 within a few units of rounding.
    void read_row(Index from, double *row) const;
    /// All rows, in C order. It refuses a sparse matrix.
    std::vector<double> read_all() const;

    /// The rows as they were given, or a sparse matrix's entries; and what each row is divided by.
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
    std::shared_ptr<const Sparsity> sparsity_;
};

/// Refuses anything but a square matrix with at least one state.
const ArrayView &required_square(const ArrayView &matrix);

/// Takes a model's "transitions" from `given`, with the parameters that may make them sparse.
std::shared_ptr<const Transitions> take_transitions(GivenParameters &given,
                                                    const Transitions::Reading &reading);

} // namespace markov
