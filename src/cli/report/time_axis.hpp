// The axis that the series and the state probabilities share.
#pragma once

#include "cli/report/findings.hpp"

#include <algorithm>

namespace markov::cli::report {

/// Spaces the rows equally, and divides them into bins: one a row, or one a pixel if that is fewer.
class TimeAxis {
public:
    static constexpr int64_t pixels = 916;
    static constexpr double left = 72;
    static constexpr double right = left + pixels;
    static constexpr double drawing_width = right + 12;

    explicit TimeAxis(const Findings &findings);

    /// Whether a sequence begins at this row, or it is one beyond the last.
    bool breaks_before(int64_t row) const { return breaks_[row]; }

    int64_t bins() const { return bins_; }
    int64_t first_row(int64_t bin) const { return (bin * rows_ + bins_ - 1) / bins_; }

    /// Where a row begins, and its middle.
    double edge(int64_t row) const {
        return left + static_cast<double>(pixels * row) / static_cast<double>(rows_);
    }
    double middle(int64_t row) const { return (edge(row) + edge(row + 1)) / 2; }

    /// A filled outline above `base` with a share of `height` in each bin.
    std::string profile(std::span<const double> shares, double base, double height) const;

    /// The line at `y` with its dates or row numbers.
    Html ticks(double y) const;

    /// The lines between sequences, with the names that have room above `top`.
    Html boundaries(double top, double bottom) const;

private:
    const Findings &findings_;
    int64_t rows_;
    int64_t bins_;
    std::vector<bool> breaks_;
};

} // namespace markov::cli::report
