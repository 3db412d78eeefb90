// Compiled once for each instruction set, which MARKOV_INSTRUCTION_SET names.
#include "backend/cpu/product_kernels.hpp"

#include "backend/cpu/simd/vector.hpp"

namespace markov::cpu::HWY_NAMESPACE {
namespace {

/// A tile of sums fills three quarters of the registers.
constexpr Offset tile_rows = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 4 : 8;
constexpr Offset tile_vectors = 3;
template <class Real>
constexpr Offset tile_columns = tile_vectors *lanes<Real>;

/// Lays out a strip of a tile's width for each group of columns, and pads the last with zeros.
template <class Real>
void pack_right(const ProductBlock<Real> &block) {
    static_assert(product_padding % tile_columns<Real> == 0);
    const auto [data, row_stride, column_stride] = block.right;
    Real *packed = block.packed;
    for (Offset first = 0; first < block.columns; first += tile_columns<Real>) {
        const Offset count = HWY_MIN(tile_columns<Real>, block.columns - first);
        for (Offset term = 0; term < block.depth; ++term, packed += tile_columns<Real>) {
            const Real *source = data + term * row_stride + first * column_stride;
            if (count == tile_columns<Real> && column_stride == 1) {
                for (Offset at = 0; at < tile_columns<Real>; at += lanes<Real>)
                    store(hn::LoadU(tag<Real>, source + at), packed + at);
                continue;
            }
            for (Offset at = 0; at < tile_columns<Real>; at += lanes<Real>)
                store(splat<Real>(0), packed + at);
            for (Offset at = 0; at < count; ++at)
                packed[at] = source[at * column_stride];
        }
    }
}

/// Gives each row product_depth places. Beyond the block's end it repeats the last row.
template <class Real>
void pack_left(const ProductBlock<Real> &block, Offset top, Real *HWY_RESTRICT packed) {
    const auto [data, row_stride, column_stride] = block.left;
    for (Offset row = 0; row < tile_rows; ++row, packed += product_depth) {
        const Real *source = data + HWY_MIN(top + row, block.rows - 1) * row_stride;
        Offset term = 0;
        if (column_stride == 1)
            for (; term + lanes<Real> <= block.depth; term += lanes<Real>)
                store(hn::LoadU(tag<Real>, source + term), packed + term);
        for (; term < block.depth; ++term)
            packed[term] = source[term * column_stride];
    }
}

template <class Real>
HWY_NOINLINE void add_tile(Offset depth, const Real *left, const Real *right, Real *sum,
                           Offset row_stride) {
    Vector<Real> sums[tile_rows][tile_vectors];
#pragma GCC unroll 8
    for (Offset row = 0; row < tile_rows; ++row)
        for (Offset part = 0; part < tile_vectors; ++part) {
            sums[row][part] = splat<Real>(0);
            __builtin_prefetch(sum + row * row_stride + part * lanes<Real>);
        }
    for (Offset term = 0; term < depth; ++term, right += tile_columns<Real>) {
#pragma GCC unroll 8
        for (Offset row = 0; row < tile_rows; ++row) {
            const auto factor = splat(left[row * product_depth + term]);
            for (Offset part = 0; part < tile_vectors; ++part)
                sums[row][part] =
                    hn::MulAdd(factor, load(right + part * lanes<Real>), sums[row][part]);
        }
    }
#pragma GCC unroll 8
    for (Offset row = 0; row < tile_rows; ++row)
        for (Offset part = 0; part < tile_vectors; ++part) {
            Real *target = sum + row * row_stride + part * lanes<Real>;
            hn::StoreU(hn::LoadU(tag<Real>, target) + sums[row][part], tag<Real>, target);
        }
}

template <class Real>
void add_block(const ProductBlock<Real> &block) {
    const auto [data, row_stride, column_stride] = block.sum;
    HWY_ALIGN Real left[tile_rows * product_depth];
    pack_right(block);
    for (Offset top = 0; top < block.rows; top += tile_rows) {
        const Offset rows = HWY_MIN(tile_rows, block.rows - top);
        pack_left(block, top, left);
        for (Offset first = 0; first < block.columns; first += tile_columns<Real>) {
            const Offset columns = HWY_MIN(tile_columns<Real>, block.columns - first);
            const Real *right = block.packed + first * block.depth;
            Real *sum = data + top * row_stride + first * column_stride;
            if (rows == tile_rows && columns == tile_columns<Real> && column_stride == 1) {
                add_tile(block.depth, left, right, sum, row_stride);
                continue;
            }
            HWY_ALIGN Real tile[tile_rows * tile_columns<Real>] = {};
            add_tile(block.depth, left, right, tile, tile_columns<Real>);
            for (Offset row = 0; row < rows; ++row)
                for (Offset at = 0; at < columns; ++at)
                    sum[row * row_stride + at * column_stride] +=
                        tile[row * tile_columns<Real> + at];
        }
    }
}

} // namespace
} // namespace markov::cpu::HWY_NAMESPACE

const markov::cpu::ProductKernels markov::cpu::HWY_CONCAT(MARKOV_INSTRUCTION_SET, _products){
    HWY_NAMESPACE::add_block<double>, HWY_NAMESPACE::add_block<float>};
