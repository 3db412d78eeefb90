#pragma once

#include "model/emission.hpp"

namespace markov {

/// One row after another, each with the earlier rows that its density reads. Making a Data for each
/// would cost more than the density, so one is kept and its values are rewritten.
class RowWindow {
public:
    /// Every value begins as missing. `emission` must outlive this object.
    explicit RowWindow(const Emission &emission);

    /// Emission::lags() or rows_before() rows, the oldest first.
    std::span<double> earlier() { return std::span(values_).first(values_.size() - columns_); }
    std::span<double> latest() { return std::span(values_).last(columns_); }

    /// Refuses the latest row as Emission::check() would.
    void check_latest();
    /// Of the latest row, which must be valid.
    void log_densities(std::span<double> result) const {
        emission_.log_densities(data_, data_.rows() - 1, result);
    }

private:
    /// What one column has held in rows that passed. A family's values are an interval, of reals or
    /// of whole numbers, so a value that is like these needs no check.
    struct Accepted {
        double least = infinity;
        double most = -infinity;
        bool has_fraction = false;
        bool has_missing = false;

        bool covers(double value) const;
        void add(double value);
    };

    const Emission &emission_;
    Index columns_;
    std::vector<double> values_;
    Data data_;
    std::vector<Accepted> accepted_;
};

} // namespace markov
