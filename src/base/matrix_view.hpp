// Matrices of one element type, for arithmetic.
#pragma once

#include "base/memory.hpp"

#include <type_traits>

namespace markov {

/// Its strides count elements, and may be negative.
template <class T>
struct MatrixView {
    T *data;
    Index rows;
    Index columns;
    Index row_stride = columns;
    Index column_stride = 1;

    operator MatrixView<const T>() const {
        return {data, rows, columns, row_stride, column_stride};
    }

    T &operator()(Index row, Index column) const {
        return data[row * row_stride + column * column_stride];
    }

    MatrixView block(Index top, Index left, Index height, Index width) const {
        T *const corner = height > 0 && width > 0 ? &(*this)(top, left) : data;
        return {corner, height, width, row_stride, column_stride};
    }
    MatrixView row_range(Index first, Index count) const { return block(first, 0, count, columns); }
    MatrixView column_range(Index first, Index count) const { return block(0, first, rows, count); }

    MatrixView transposed() const { return {data, columns, rows, column_stride, row_stride}; }
    MatrixView upside_down() const {
        return {row_range(rows - 1, rows).data, rows, columns, -row_stride, column_stride};
    }
    /// Turned by half a circle, which exchanges its triangles.
    MatrixView reversed() const { return upside_down().transposed().upside_down().transposed(); }
};

/// As a parameter it deduces nothing, and so takes a view of mutable elements too.
template <class T>
using ConstMatrixView = std::type_identity_t<MatrixView<const T>>;

template <class T>
void copy_matrix(ConstMatrixView<T> source, MatrixView<T> target) {
    for (Index row = 0; row < source.rows; ++row)
        for (Index column = 0; column < source.columns; ++column)
            target(row, column) = source(row, column);
}

/// Owns a matrix in C order, which begins as zeros.
template <class T>
class Matrix {
public:
    Matrix(Index rows, Index columns) : rows_(rows), columns_(columns), values_(rows * columns) {}
    explicit Matrix(MatrixView<const T> source) : Matrix(source.rows, source.columns) {
        copy_matrix(source, view());
    }

    MatrixView<T> view() { return {values_.data(), rows_, columns_}; }
    MatrixView<const T> view() const { return {values_.data(), rows_, columns_}; }

private:
    Index rows_;
    Index columns_;
    RecycledVector<T> values_;
};

} // namespace markov
