#include "algorithm/chain/dense_factors.hpp"

namespace markov {
namespace {

// The sizes of blocks, none of which depends on the threads.
constexpr Index outer_panel = 192;
constexpr Index inner_panel = 24;
constexpr Index plain_rows = 8;
constexpr Index task_columns = 96;

enum class Diagonal { unit, divides };

/// Rows have no gaps in `values`.
template <class Number, class Value>
void substitute_packed(const HostContext &context, MatrixView<const Number> lower,
                       Diagonal diagonal, MatrixView<Value> values) {
    const Index size = values.rows;
    if (size > (values.columns < plain_rows ? inner_panel : plain_rows)) {
        const Index half = round_up(size / 2, plain_rows);
        const Index rest = size - half;
        substitute_packed(context, lower, diagonal, values.row_range(0, half));
        add_product(context, values.row_range(half, rest), lower.block(half, 0, rest, half),
                    values.row_range(0, half));
        return substitute_packed(context, lower.block(half, half, rest, rest), diagonal,
                                 values.row_range(half, rest));
    }
    for (Index k = 0; k < size; ++k) {
        Value *const target = &values(k, 0);
        for (Index earlier = 0; earlier < k; ++earlier) {
            const Number factor = lower(k, earlier);
            const Value *const source = &values(earlier, 0);
            for (Index column = 0; column < values.columns; ++column)
                target[column] += factor * source[column];
        }
        const Number leaving = lower(k, k);
        if (diagonal == Diagonal::divides)
            for (Index column = 0; column < values.columns; ++column)
                target[column] = target[column] / leaving;
    }
}

/// From the top down, adds to each row of `values` the earlier ones, weighted by `lower`.
template <class Number, class Value>
void substitute(const HostContext &context, ConstMatrixView<Number> lower, Diagonal diagonal,
                MatrixView<Value> values) {
    if (values.columns == 1 || (values.columns <= task_columns && values.column_stride == 1))
        return substitute_packed(context, lower, diagonal, values);
    context.pool.run(divide_up(values.columns, task_columns), context.progress, [&](Index task) {
        const Index first = task * task_columns;
        const auto part =
            values.column_range(first, std::min(task_columns, values.columns - first));
        Matrix<Value> packed(part);
        substitute_packed(context, lower, diagonal, packed.view());
        copy_matrix(packed.view(), part);
    });
}

template <class Number>
Number sum_of_row(MatrixView<Number> matrix, Index row, Index first) {
    // Several sums hide the latency of addition.
    std::array<Number, 4> sums{};
    Index column = first;
    for (; column + 4 <= matrix.columns; column += 4)
        for (Index part = 0; part < 4; ++part)
            sums[part] += matrix(row, column + part);
    for (; column < matrix.columns; ++column)
        sums[0] += matrix(row, column);
    return (sums[0] += sums[1]) += (sums[2] += sums[3]);
}

template <class Number>
void factor_plainly(MatrixView<Number> matrix) {
    for (Index k = 0; k < matrix.rows; ++k) {
        const Number leaving = matrix(k, k) = sum_of_row(matrix, k, k + 1);
        for (Index to = k + 1; to < matrix.columns; ++to)
            matrix(k, to) = matrix(k, to) / leaving;
        for (Index from = k + 1; from < matrix.rows; ++from)
            if (const Number entering = matrix(from, k); static_cast<bool>(entering))
                for (Index to = k + 1; to < matrix.columns; ++to)
                    matrix(from, to) += entering * matrix(k, to);
    }
}

/// Eliminates the first `width` states, and gives the matrix of the rest.
template <class Number>
MatrixView<Number> factor_panel(const HostContext &context, MatrixView<Number> matrix,
                                Index width) {
    // To the panel's own factors, all that leaves it is one column.
    Matrix<Number> lumped(matrix.block(0, 0, width, width + 1));
    for (Index row = 0; row < width; ++row)
        lumped.view()(row, width) = sum_of_row(matrix, row, width);
    auto inner = lumped.view();
    while (inner.rows > inner_panel)
        inner = factor_panel(context, inner, inner_panel);
    factor_plainly(inner);
    const auto corner = lumped.view().column_range(0, width);
    copy_matrix(corner, matrix);

    const Index rest = matrix.rows - width;
    const auto onward = matrix.block(0, width, width, rest + 1);
    const auto entering = matrix.block(width, 0, rest, width);
    const auto remainder = matrix.block(width, width, rest, rest + 1);
    substitute<Number>(context, corner, Diagonal::divides, onward);
    substitute<Number>(context, corner.transposed(), Diagonal::unit, entering.transposed());
    add_product(context, remainder, entering, onward);
    return remainder;
}

} // namespace

template <class Number>
void factor_dense(const HostContext &context, MatrixView<Number> matrix) {
    while (matrix.rows > inner_panel) {
        const double work = dense_multiply_adds(matrix.rows);
        matrix =
            factor_panel(context, matrix, matrix.rows > outer_panel ? outer_panel : inner_panel);
        context.progress.add_work(static_cast<Index>(work - dense_multiply_adds(matrix.rows)));
    }
    factor_plainly(matrix);
}

template <class Number, class Value>
void solve_rewards(const HostContext &context, ConstMatrixView<Number> factors,
                   MatrixView<Value> values) {
    const auto square = factors.column_range(0, factors.rows);
    substitute<Number>(context, square, Diagonal::divides, values);
    substitute<Number>(context, square.reversed(), Diagonal::unit, values.upside_down());
}

template <class Number, class Value>
void solve_visits(const HostContext &context, ConstMatrixView<Number> factors,
                  MatrixView<Value> values) {
    const auto square = factors.column_range(0, factors.rows).transposed();
    substitute<Number>(context, square, Diagonal::unit, values);
    substitute<Number>(context, square.reversed(), Diagonal::divides, values.upside_down());
}

using Wide = WideNumber;
template void factor_dense(const HostContext &, MatrixView<double>);
template void factor_dense(const HostContext &, MatrixView<Wide>);
template void solve_rewards<double>(const HostContext &, ConstMatrixView<double>,
                                    MatrixView<double>);
template void solve_rewards<double>(const HostContext &, ConstMatrixView<double>, MatrixView<Wide>);
template void solve_rewards<Wide>(const HostContext &, ConstMatrixView<Wide>, MatrixView<Wide>);
template void solve_visits<double>(const HostContext &, ConstMatrixView<double>,
                                   MatrixView<double>);
template void solve_visits<double>(const HostContext &, ConstMatrixView<double>, MatrixView<Wide>);
template void solve_visits<Wide>(const HostContext &, ConstMatrixView<Wide>, MatrixView<Wide>);

} // namespace markov
