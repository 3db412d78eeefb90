#pragma once

#include "base/copy.hpp"
#include "base/lazy.hpp"
#include "model/covariates.hpp"
#include "model/known_states.hpp"
#include "model/patterns.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace markov {

/// Checks `lengths` against the rows, and gives each sequence's first row and then the row count.
/// NULL lengths mean one sequence.
std::vector<Index> sequence_starts(const Index *lengths, Index sequences, Index rows);

/// A batch of sequences, with facts about its values that are worked out once. What makes a value
/// valid depends on the family, so Emission::check() judges them.
class Data {
public:
    /// Of the values that are not missing.
    struct Range {
        double least = infinity;
        double most = -infinity;
        bool has_missing = false;
    };

    /// Of one column's values that are not missing.
    struct ColumnRange {
        double least = infinity;
        double most = -infinity;
        double least_positive = infinity;
        bool is_integral = true;
    };

    struct Moments {
        std::vector<double> means;
        std::vector<double> variances;
        /// The rows that are not wholly missing.
        Index observed_rows = 0;
    };

    /// Of the rows' totals.
    struct Trials {
        double most = 0;
        /// For each sequence, the total of poisson_peak().
        std::vector<double> poisson_peaks;
    };

    /// Of a larger set of sequences, which several processes hold between them.
    struct Whole {
        double least = infinity;
        double most = -infinity;
        std::vector<double> means;
        std::vector<double> variances;
        /// May be empty, where the family has no use for them.
        std::vector<ColumnRange> column_ranges;
        std::vector<Covariates::Summary> covariates;
    };

    /// `values` has rank 2. With `borrow` it is read in place for as long as this object lives.
    Data(const ArrayView &values, std::vector<Index> starts, std::optional<double> missing_code,
         bool borrow, Workers workers = {}, Covariates covariates = {}, KnownStates known = {});
    /// Borrows the rows of `share`, but has the ranges and moments of the whole. A check would not
    /// find the bad values that those tell of, so every share must have passed it by itself.
    Data(const Data &share, const Whole &whole);

    Index rows() const { return values().rows(); }
    Index columns() const { return values().columns(); }
    Index sequences() const { return std::ssize(starts_) - 1; }
    Index start(Index sequence) const { return starts_[sequence]; }
    Index length(Index sequence) const { return starts_[sequence + 1] - starts_[sequence]; }
    Index longest() const { return longest_; }
    const Covariates &covariates() const { return covariates_; }

    const ArrayView &values() const { return values_.view(); }
    /// NaN if there is none, so that no value equals it.
    double missing_code() const { return missing_code_; }
    /// NaN if the value is missing.
    double at(Index row, Index column = 0) const {
        const double value = values().at(row, column);
        return value == missing_code_ ? not_a_number : value;
    }

    /// Whoever takes log-densities from an Emission passes them through known().rule_out().
    const KnownStates &known() const { return known_; }

    const Range &range() const;
    const std::vector<ColumnRange> &column_ranges() const;
    bool is_integral() const;
    const Moments &moments() const;
    const Patterns &patterns() const;
    /// For each sequence and column, in that order, the values that are not missing.
    const std::vector<Index> &observed_counts() const;
    /// For each sequence, the total of poisson_peak() over its values.
    const std::vector<double> &poisson_peaks() const;

    /// A row's place in its sequence.
    Index step_of(Index row) const;
    /// Of the values that are not missing.
    double row_total(Index row) const;
    const Trials &trials() const;
    /// For each sequence, the rows with nothing missing.
    const std::vector<Index> &whole_rows() const;
    /// These rows with `lags` more columns: the first column's earlier values, the latest first,
    /// which are missing before a sequence begins. It is made once, and lives as long as this.
    const Data &with_lags(Index lags) const;

    /// Refuses the first value for which `is_bad` holds, naming its place and the `rule`. A missing
    /// value reaches `is_bad` as NaN.
    [[noreturn]] void reject_first(const std::function<bool(double)> &is_bad, std::string_view rule,
                                   std::optional<Index> only_column = std::nullopt) const;

private:
    struct Lagged;

    Workers workers_;
    HeldArray values_;
    std::vector<Index> starts_;
    Index longest_ = 0;
    double missing_code_;
    Covariates covariates_;
    KnownStates known_;
    Lazy<Range> range_;
    Lazy<std::vector<ColumnRange>> column_ranges_;
    Lazy<bool> is_integral_;
    Lazy<Moments> moments_;
    Lazy<Patterns> patterns_;
    Lazy<std::vector<Index>> observed_counts_;
    Lazy<std::vector<double>> poisson_peaks_;
    Lazy<Trials> trials_;
    Lazy<std::vector<Index>> whole_rows_;
    mutable std::mutex lagged_mutex_;
    mutable std::map<Index, std::shared_ptr<const Lagged>> lagged_;
};

} // namespace markov
