#include "backend/matrix_product.hpp"

#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/kernel_table.hpp"
#include "backend/cpu/product_kernels.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Enough to repay the packing of a block of the right matrix.
constexpr Index task_rows = 384;
/// The multiplications, times the bytes in an element, that repay handing a task to a thread.
constexpr Index least_task_work = Index{1} << 21;

struct TaskShape {
    Index height;
    Index width;
};

/// Cuts the result so that the threads finish soonest, given that each task reads its own factors.
TaskShape task_shape(Index rows, Index columns, Index threads) {
    // Reading a row of the left factor costs about so many columns of arithmetic, and conversely.
    constexpr Index left_cost = 8;
    constexpr Index right_cost = 16;
    const Index least_down = divide_up(rows, task_rows);
    const Index least_across = divide_up(columns, cpu::product_width);
    TaskShape best{};
    Index best_time = std::numeric_limits<Index>::max();
    for (Index across = least_across; across < least_across + threads; ++across) {
        const Index rounds = divide_up(across * least_down, threads);
        const TaskShape shape{
            round_up(divide_up(rows, rounds * threads / across), cpu::product_rows),
            round_up(divide_up(columns, across), cpu::product_padding)};
        const Index time = rounds * (shape.height + right_cost) * (shape.width + left_cost);
        if (time < best_time) {
            best = shape;
            best_time = time;
        }
    }
    return best;
}

template <class T>
cpu::Strided<T> from_corner(MatrixView<T> matrix, Index top, Index left) {
    return {matrix.data ? &matrix(top, left) : nullptr, matrix.row_stride, matrix.column_stride};
}

} // namespace

template <class Real>
void set_product(const HostContext &context, MatrixView<Real> result, ConstMatrixView<Real> left,
                 ConstMatrixView<Real> right, ConstMatrixView<Real> addend) {
    if (result.rows == 0 || result.columns == 0)
        return;
    if (result.column_stride != 1 && result.row_stride == 1)
        return set_product(context, result.transposed(), right.transposed(), left.transposed(),
                           addend.transposed());
    const auto &kernels = cpu::kernels_for<cpu::ProductKernels>(context.instruction_set);
    const Index work = result.rows * round_up(result.columns, cpu::product_padding) * left.columns *
                       Index{sizeof(Real)};
    const TaskShape shape =
        task_shape(result.rows, result.columns,
                   std::clamp<Index>(work / least_task_work, 1, context.pool.threads()));
    const Index depth = divide_up(left.columns, divide_up(left.columns, cpu::product_depth));
    const Index across = divide_up(result.columns, shape.width);
    const auto run_task = [&](Index task) {
        const Index top = task / across * shape.height;
        const Index first = task % across * shape.width;
        const AlignedArray<Real> packed(depth * shape.width);
        for (Index term = 0; term < left.columns; term += depth) {
            context.progress.poll();
            const cpu::ProductBlock<Real> block{
                std::min(shape.height, result.rows - top),
                std::min(shape.width, result.columns - first),
                std::min(depth, left.columns - term),
                from_corner(result, top, first),
                from_corner(left, top, term),
                from_corner(right, term, first),
                from_corner<const Real>(term == 0 ? addend : result, top, first),
                packed.data(),
                result.rows == 1};
            const cpu::FlushToZero flushing;
            if constexpr (std::is_same_v<Real, double>)
                kernels.float64(block);
            else
                kernels.float32(block);
        }
    };
    context.pool.run(divide_up(result.rows, shape.height) * across, context.progress,
                     std::ref(run_task));
}

template void set_product(const HostContext &, MatrixView<double>, ConstMatrixView<double>,
                          ConstMatrixView<double>, ConstMatrixView<double>);
template void set_product(const HostContext &, MatrixView<float>, ConstMatrixView<float>,
                          ConstMatrixView<float>, ConstMatrixView<float>);

} // namespace markov
