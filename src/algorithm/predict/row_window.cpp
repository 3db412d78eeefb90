#include "algorithm/predict/row_window.hpp"

#include <algorithm>

namespace markov {
namespace {

Data borrowed(std::span<const double> values, Index columns) {
    const Index rows = std::ssize(values) / columns;
    return {ArrayView(values.data(), MARKOV_FLOAT64, {rows, columns}, "observations"),
            {0, rows},
            std::nullopt,
            true};
}

} // namespace

RowWindow::RowWindow(const Emission &emission)
    : emission_(emission), columns_(emission.columns()),
      values_((emission.lags() + emission.rows_before() + 1) * columns_, not_a_number),
      data_(borrowed(values_, columns_)), accepted_(columns_) {}

void RowWindow::check_latest() {
    const std::span<const double> row = latest();
    // A network judges which values are missing together, so no column can vouch for itself.
    if (emission_.layers().empty() && std::ranges::equal(accepted_, row, &Accepted::covers))
        return;
    emission_.check(borrowed(row, columns_));
    for (Index column = 0; column < columns_; ++column)
        accepted_[column].add(row[column]);
}

bool RowWindow::Accepted::covers(double value) const {
    if (std::isnan(value))
        return has_missing;
    return value >= least && value <= most && (has_fraction || value == std::rint(value));
}

void RowWindow::Accepted::add(double value) {
    has_missing = has_missing || std::isnan(value);
    has_fraction = has_fraction || value > std::floor(value);
    least = std::fmin(least, value);
    most = std::fmax(most, value);
}

} // namespace markov
