// What each instruction set gives the general matrix product.
#pragma once

#include <cstdint>

namespace markov::cpu {

/// The most columns in a block, and the terms of a sum that are taken together. So much of the
/// right matrix stays in the second-level cache.
inline constexpr std::int64_t product_width = 288;
inline constexpr std::int64_t product_depth = 192;
/// Multiples of every kernel's rows, and of the elements in every vector.
inline constexpr std::int64_t product_rows = 8;
inline constexpr std::int64_t product_padding = 16;

template <class T>
struct Strided {
    T *data;
    std::int64_t row_stride;
    std::int64_t column_stride;
};

/// result = left * right + addend, where `left` is rows x depth. An element's bits do not depend on
/// where it lies in the block.
template <class Real>
struct ProductBlock {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t depth;
    Strided<Real> result;
    Strided<const Real> left;
    Strided<const Real> right;
    /// Its data may be null.
    Strided<const Real> addend;
    /// Aligned room for `right`, with its columns padded.
    Real *packed;
    /// Whether the whole product has one row. Its terms may then be added in another order.
    bool is_only_row;
};

struct ProductKernels {
    void (*float64)(const ProductBlock<double> &block);
    void (*float32)(const ProductBlock<float> &block);

    static const ProductKernels baseline, avx2, avx512;
};

} // namespace markov::cpu
