// Compiled once for each instruction set, which MARKOV_INSTRUCTION_SET names.
#include "backend/cpu/product_kernels.hpp"

#include "backend/cpu/simd/vector.hpp"

namespace markov::cpu::HWY_NAMESPACE {
namespace {

/// A tile of sums fills three quarters of the registers.
constexpr Offset tile_rows = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 4 : 8;
constexpr Offset tile_vectors = 3;
static_assert(product_rows % tile_rows == 0 && product_padding % lanes<float> == 0);

template <class T>
HWY_INLINE Strided<T> moved(const Strided<T> &matrix, Offset rows, Offset columns) {
    const auto [data, row_stride, column_stride] = matrix;
    return {data + rows * row_stride + columns * column_stride, row_stride, column_stride};
}

/// The vectors in the next strip of columns. A strip of one has too few sums to hide their latency,
/// so the last four are halved.
template <class Real>
Offset strip_vectors(Offset columns_left) {
    const Offset vectors = (columns_left + lanes<Real> - 1) / lanes<Real>;
    return vectors == tile_vectors + 1 ? vectors / 2 : HWY_MIN(vectors, tile_vectors);
}

/// The side of the squares whose transposition takes the same shuffles on every target.
template <class Real>
constexpr Offset square = 16 / sizeof(Real);

template <class Real>
HWY_INLINE void transpose_square(const Real *from, Offset from_stride, Real *to, Offset to_stride) {
    constexpr Offset side = square<Real>;
    constexpr hn::Full128<Real> line;
    hn::Vec128<Real> lines[side];
    for (Offset at = 0; at < side; ++at)
        lines[at] = hn::LoadU(line, from + at * from_stride);
    for (Offset mixed = 1; mixed < side; mixed *= 2) {
        hn::Vec128<Real> next[side];
        for (Offset at = 0; at < side / 2; ++at) {
            next[2 * at] = hn::InterleaveLower(lines[at], lines[at + side / 2]);
            next[2 * at + 1] = hn::InterleaveUpper(line, lines[at], lines[at + side / 2]);
        }
        for (Offset at = 0; at < side; ++at)
            lines[at] = next[at];
    }
    for (Offset at = 0; at < side; ++at)
        hn::Store(lines[at], line, to + at * to_stride);
}

/// Copies some columns into rows of `pitch` elements, which it pads with zeros.
template <class Real>
void pack_strip(Strided<const Real> strip, Offset depth, Offset columns, Offset pitch,
                Real *HWY_RESTRICT packed) {
    const auto [data, row_stride, column_stride] = strip;
    for (Offset term = 0; term < depth && columns < pitch; ++term)
        store(splat<Real>(0), packed + (term + 1) * pitch - lanes<Real>);
    // The corner that vectors copy.
    Offset quick_terms = 0;
    Offset quick_columns = 0;
    if (column_stride == 1) {
        quick_terms = depth;
        quick_columns = columns - columns % lanes<Real>;
        for (Offset term = 0; term < depth; ++term)
            for (Offset at = 0; at < tile_vectors * lanes<Real>; at += lanes<Real>)
                if (at < quick_columns)
                    store(hn::LoadU(tag<Real>, data + term * row_stride + at),
                          packed + term * pitch + at);
    } else if (row_stride == 1) {
        quick_terms = depth - depth % square<Real>;
        quick_columns = columns - columns % square<Real>;
        for (Offset at = 0; at < quick_columns; at += square<Real>)
            for (Offset term = 0; term < quick_terms; term += square<Real>)
                transpose_square(data + at * column_stride + term, column_stride,
                                 packed + term * pitch + at, pitch);
    }
    for (Offset at = 0; at < columns; ++at)
        for (Offset term = at < quick_columns ? quick_terms : 0; term < depth; ++term)
            packed[term * pitch + at] = data[term * row_stride + at * column_stride];
}

template <class Real>
HWY_INLINE void finish_element(const ProductBlock<Real> &block, Offset row, Offset column,
                               Real sum) {
    *moved(block.result, row, column).data =
        block.addend.data ? sum + *moved(block.addend, row, column).data : sum;
}

/// A block of at most Rows x Vectors, whose right factor has packed rows of whole vectors.
template <Offset Rows, Offset Vectors, class Real>
HWY_NOINLINE void multiply_tile(const ProductBlock<Real> &tile) {
    const auto result = tile.result;
    const auto addend = tile.addend;
    const Real *left[Rows];
    Vector<Real> sums[Rows][Vectors];
#pragma GCC unroll 8
    for (Offset row = 0; row < Rows; ++row) {
        const Offset own = HWY_MIN(row, tile.rows - 1);
        left[row] = tile.left.data + own * tile.left.row_stride;
        for (Offset part = 0; part < Vectors; ++part) {
            sums[row][part] = splat<Real>(0);
            __builtin_prefetch(result.data + own * result.row_stride + part * lanes<Real>);
        }
    }
    const Real *right = tile.right.data;
#pragma GCC unroll 2
    for (Offset term = 0; term < tile.depth; ++term) {
#pragma GCC unroll 8
        for (Offset row = 0; row < Rows; ++row) {
            const auto factor = splat(left[row][term * tile.left.column_stride]);
            for (Offset part = 0; part < Vectors; ++part)
                sums[row][part] = hn::MulAdd(
                    factor,
                    hn::LoadU(tag<Real>, right + term * tile.right.row_stride + part * lanes<Real>),
                    sums[row][part]);
        }
    }
    const bool is_whole = tile.rows == Rows && tile.columns == Vectors * lanes<Real> &&
                          result.column_stride == 1 && addend.column_stride == 1;
    HWY_ALIGN Real edge[Rows][Vectors * lanes<Real>];
#pragma GCC unroll 8
    for (Offset row = 0; row < Rows; ++row)
#pragma GCC unroll 3
        for (Offset part = 0; part < Vectors; ++part) {
            const Offset at = part * lanes<Real>;
            auto sum = sums[row][part];
            if (is_whole && addend.data)
                sum += hn::LoadU(tag<Real>, addend.data + row * addend.row_stride + at);
            hn::StoreU(sum, tag<Real>,
                       (is_whole ? result.data + row * result.row_stride : edge[row]) + at);
        }
    for (Offset row = 0; !is_whole && row < tile.rows; ++row)
        for (Offset at = 0; at < tile.columns; ++at)
            finish_element(tile, row, at, edge[row][at]);
}

template <Offset Rows, class Real>
void multiply_strip(const ProductBlock<Real> &tile, Offset vectors) {
    if (vectors == 1)
        return multiply_tile<Rows, 1>(tile);
    return vectors == 2 ? multiply_tile<Rows, 2>(tile) : multiply_tile<Rows, tile_vectors>(tile);
}

/// Transposing the right factor for one row would take longer than the arithmetic.
template <class Real>
void multiply_along_terms(const ProductBlock<Real> &block) {
    constexpr Offset together = 4;
    const Offset whole = block.depth - block.depth % lanes<Real>;
    const Real *left = block.left.data;
    for (Offset first = 0; first < block.columns; first += together) {
        const Real *right[together];
        Vector<Real> sums[together];
        for (Offset n = 0; n < together; ++n) {
            right[n] = moved(block.right, 0, HWY_MIN(first + n, block.columns - 1)).data;
            sums[n] = splat<Real>(0);
        }
        for (Offset term = 0; term < whole; term += lanes<Real>)
            for (Offset n = 0; n < together; ++n)
                sums[n] = hn::MulAdd(hn::LoadU(tag<Real>, left + term),
                                     hn::LoadU(tag<Real>, right[n] + term), sums[n]);
#pragma GCC unroll 4
        for (Offset n = 0; n < together; ++n) {
            auto sum = static_cast<Real>(sum_of<Real>(sums[n]));
            for (Offset term = whole; term < block.depth; ++term)
                sum += left[term] * right[n][term];
            if (first + n < block.columns)
                finish_element(block, 0, first + n, sum);
        }
    }
}

template <class Real>
void multiply_block(const ProductBlock<Real> &block) {
    if (block.is_only_row && block.left.column_stride == 1 && block.right.row_stride == 1)
        return multiply_along_terms(block);
    // A factor that only one tile reads does not repay its packing.
    const bool may_borrow_right = block.rows <= tile_rows && block.right.column_stride == 1;
    // Terms that lie a multiple of 256 bytes apart would compete for the cache's sets.
    const bool packs_left =
        block.left.row_stride == 1 && block.left.column_stride % Offset{256 / sizeof(Real)} == 0;
    HWY_ALIGN Real left[product_depth * tile_rows];
    ProductBlock<Real> tile = block;
    for (Offset top = 0; top < block.rows; top += tile_rows) {
        tile.rows = HWY_MIN(tile_rows, block.rows - top);
        tile.left = moved(block.left, top, 0);
        if (packs_left && tile.rows == tile_rows) {
            for (Offset term = 0; term < block.depth; ++term)
                __builtin_memcpy(left + term * tile_rows,
                                 tile.left.data + term * tile.left.column_stride,
                                 tile_rows * sizeof(Real));
            tile.left = {left, 1, tile_rows};
        }
        for (Offset first = 0; first < block.columns; first += tile.columns) {
            const Offset vectors = strip_vectors<Real>(block.columns - first);
            const Offset pitch = vectors * lanes<Real>;
            tile.columns = HWY_MIN(pitch, block.columns - first);
            tile.result = moved(block.result, top, first);
            if (block.addend.data)
                tile.addend = moved(block.addend, top, first);
            tile.right = moved(block.right, 0, first);
            if (!may_borrow_right || tile.columns < pitch) {
                Real *const packed = block.packed + first * block.depth;
                if (top == 0)
                    pack_strip(tile.right, block.depth, tile.columns, pitch, packed);
                tile.right = {packed, pitch, 1};
            }
            if (tile.rows == 1)
                multiply_strip<1>(tile, vectors);
            else
                multiply_strip<tile_rows>(tile, vectors);
        }
    }
}

} // namespace
} // namespace markov::cpu::HWY_NAMESPACE

const markov::cpu::ProductKernels markov::cpu::ProductKernels::MARKOV_INSTRUCTION_SET{
    HWY_NAMESPACE::multiply_block<double>, HWY_NAMESPACE::multiply_block<float>};
