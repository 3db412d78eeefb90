// What each instruction set gives the general matrix product.
#pragma once

#include <cstdint>

namespace markov::cpu {

/// The most columns in a block, and the terms of a sum that are taken together. So much of the
/// right matrix stays in the second-level cache.
inline constexpr std::int64_t product_width = 288;
inline constexpr std::int64_t product_depth = 192;
/// A multiple of every kernel's columns.
inline constexpr std::int64_t product_padding = 48;

template <class T>
struct Strided {
    T *data;
    std::int64_t row_stride;
    std::int64_t column_stride;
};

/// sum += left * right, where `left` is rows x depth.
template <class Real>
struct ProductBlock {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t depth;
    Strided<Real> sum;
    Strided<const Real> left;
    Strided<const Real> right;
    /// Aligned room for `right`, with its columns padded.
    Real *packed;
};

struct ProductKernels {
    void (*float64)(const ProductBlock<double> &block);
    void (*float32)(const ProductBlock<float> &block);
};

extern const ProductKernels baseline_products;
extern const ProductKernels avx2_products;
extern const ProductKernels avx512_products;

} // namespace markov::cpu
