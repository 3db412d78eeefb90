#pragma once

#include "base/array.hpp"

#include <functional>

namespace markov {

/// More would make a fit's statistics too large.
inline constexpr Index most_covariates = 32;

/// A checked copy of what steers varying transitions. A row governs the transition into it, so the
/// first row of a sequence governs none, and may hold anything.
class Covariates {
public:
    /// Of one column, over the rows that govern a transition.
    struct Summary {
        double least = 0;
        double most = 0;
        double mean = 0;
        /// One over the standard deviation, or 0 if the column is constant.
        double scale = 0;

        double standardise(double value) const { return (value - mean) * scale; }
    };

    Covariates() = default;
    /// `starts` are as sequence_starts() gives them. Refuses a value that is not finite.
    Covariates(const ArrayView &values, std::vector<Index> starts);

    bool empty() const { return summaries_.empty(); }
    Index columns() const { return std::ssize(summaries_); }
    std::span<const Summary> summaries() const { return summaries_; }
    /// Each column's mean and scale in turn, as the kernels read them.
    const std::vector<double> &standards() const { return standards_; }
    bool is_integral() const { return is_integral_; }

    /// Rows lie one after another. Recursions predict one step past the end of a sequence, so first
    /// rows, and one after the last, hold harmless values within the summaries' range.
    const double *row(Index row) const { return values_.data() + row * columns(); }

    /// The same rows, as a part of more that have these summaries.
    Covariates with_summaries(std::vector<Summary> summaries) const;

    /// Refuses the first governing value for which is_bad(column, value) holds, naming its place
    /// and the `rule`.
    void require_none(const std::function<bool(Index, double)> &is_bad,
                      std::string_view rule) const;

private:
    /// Calls visit(sequence, row) for each row that governs a transition.
    template <class Visit>
    void for_each_governing(const Visit &visit) const;
    Summary summarise(Index column) const;
    /// Makes the standards and the first rows follow the summaries.
    void apply_summaries();

    std::vector<Index> starts_;
    std::vector<double> values_;
    std::vector<Summary> summaries_;
    std::vector<double> standards_;
    bool is_integral_ = true;
};

} // namespace markov
