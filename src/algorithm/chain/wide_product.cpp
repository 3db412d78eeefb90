// A wide multiply-add takes as long as dozens in a float64 product. So the left's rows and the
// right's columns are scaled into float64 and multiplied there. Only the entries in which the terms
// that this drops could show are then summed in wide numbers.
#include "algorithm/chain/wide_product.hpp"

#include <numeric>
#include <optional>

namespace markov {
namespace {

using Wide = WideNumber;

/// A scaled row sums to this, and drops the entries below its reciprocal. So products use all of
/// float64's range and never leave it, and an entry of a product loses at most 2.
constexpr double scaled_total = 0x1p500;
/// That loss is far below the rounding of this.
constexpr double least_trusted_sum = 0x1p64;
/// A product with a shorter side does not repay the scaling.
constexpr Index least_scaled_side = 8;
constexpr Index band = 96;

/// A matrix as a unit for each row, and its entries in those units.
struct ScaledRows {
    template <class Number>
    explicit ScaledRows(MatrixView<const Number> matrix)
        : units(matrix.rows), values(matrix.rows, matrix.columns) {
        for (Index row = 0; row < matrix.rows; ++row) {
            Wide total;
            for (Index column = 0; column < matrix.columns; ++column)
                total += Wide(matrix(row, column));
            units[row] = total / scaled_total;
            for (Index column = 0; total && column < matrix.columns; ++column) {
                const auto value = static_cast<double>(Wide(matrix(row, column)) / units[row]);
                values.view()(row, column) = value < 1 / scaled_total ? 0 : value;
            }
        }
    }

    std::vector<Wide> units;
    Matrix<double> values;
};

/// Adds to some `columns` of one row, term by term.
template <class Number>
void add_terms(MatrixView<Wide> sum, MatrixView<const Number> left, MatrixView<const Wide> right,
               Index row, std::span<const Index> columns) {
    for (Index term = 0; term < left.columns && !columns.empty(); ++term)
        if (const Wide factor(left(row, term)); factor)
            for (const Index column : columns)
                sum(row, column) += factor * right(term, column);
}

template <class Number>
void add_plainly(const HostContext &context, MatrixView<Wide> sum, MatrixView<const Number> left,
                 MatrixView<const Wide> right) {
    std::vector<Index> columns(sum.columns);
    std::iota(columns.begin(), columns.end(), 0);
    for (Index row = 0; row < sum.rows; ++row) {
        add_terms(sum, left, right, row, columns);
        context.progress.poll();
    }
}

template <class Number>
void add_scaled(const HostContext &context, MatrixView<Wide> sum, MatrixView<const Number> left,
                MatrixView<const Wide> right, const ScaledRows &columns) {
    const ScaledRows rows(left);
    Matrix<double> product(sum.rows, sum.columns);
    add_product<double>(context, product.view(), rows.values.view(),
                        columns.values.view().transposed());
    std::vector<Index> doubtful;
    for (Index row = 0; row < sum.rows; ++row) {
        doubtful.clear();
        for (Index column = 0; rows.units[row] && column < sum.columns; ++column) {
            const Wide unit = rows.units[row] * columns.units[column];
            const double value = product.view()(row, column);
            if (value >= least_trusted_sum || !unit ||
                static_cast<double>(sum(row, column) / unit) >= least_trusted_sum)
                sum(row, column) += value * unit;
            else
                doubtful.push_back(column);
        }
        add_terms(sum, left, right, row, doubtful);
        context.progress.poll();
    }
}

template <class Number>
void add_in_bands(const HostContext &context, MatrixView<Wide> sum, MatrixView<const Number> left,
                  MatrixView<const Wide> right) {
    std::optional<ScaledRows> columns;
    if (std::min({sum.rows, sum.columns, left.columns}) >= least_scaled_side)
        columns.emplace(right.transposed());
    context.pool.run(divide_up(sum.rows, band), context.progress, [&](Index task) {
        const Index first = task * band;
        const Index count = std::min(band, sum.rows - first);
        if (columns)
            add_scaled(context, sum.row_range(first, count), left.row_range(first, count), right,
                       *columns);
        else
            add_plainly(context, sum.row_range(first, count), left.row_range(first, count), right);
    });
}

} // namespace

void add_product(const HostContext &context, MatrixView<Wide> sum, MatrixView<const double> left,
                 MatrixView<const Wide> right) {
    add_in_bands(context, sum, left, right);
}

void add_product(const HostContext &context, MatrixView<Wide> sum, MatrixView<const Wide> left,
                 MatrixView<const Wide> right) {
    add_in_bands(context, sum, left, right);
}

} // namespace markov
