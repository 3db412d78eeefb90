#include "backend/matrix_product.hpp"

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/product_kernels.hpp"

namespace markov {
namespace {

/// Enough to repay the packing of a block of the right matrix.
constexpr Index task_rows = 384;

const cpu::ProductKernels &kernels_for([[maybe_unused]] std::string_view wanted) {
#ifdef MARKOV_HAS_X86_KERNELS
    const std::string_view name = chosen_instruction_set(wanted);
    if (name != "baseline")
        return name == "avx2" ? cpu::avx2_products : cpu::avx512_products;
#endif
    return cpu::baseline_products;
}

template <class T>
cpu::Strided<T> from_corner(MatrixView<T> matrix, Index top, Index left) {
    return {&matrix(top, left), matrix.row_stride, matrix.column_stride};
}

} // namespace

template <class Real>
void add_product(const HostContext &context, MatrixView<Real> sum, ConstMatrixView<Real> left,
                 ConstMatrixView<Real> right) {
    if (sum.column_stride != 1 && sum.row_stride == 1)
        return add_product(context, sum.transposed(), right.transposed(), left.transposed());
    const cpu::ProductKernels &kernels = kernels_for(context.instruction_set);
    const Index across = divide_up(sum.columns, cpu::product_width);
    context.pool.run(divide_up(sum.rows, task_rows) * across, context.progress, [&](Index task) {
        const Index top = task / across * task_rows;
        const Index first = task % across * cpu::product_width;
        const Index columns = std::min(cpu::product_width, sum.columns - first);
        const AlignedArray<Real> packed(std::min(cpu::product_depth, left.columns) *
                                        round_up(columns, cpu::product_padding));
        for (Index term = 0; term < left.columns; term += cpu::product_depth) {
            context.progress.poll();
            const cpu::ProductBlock<Real> block{std::min(task_rows, sum.rows - top),
                                                columns,
                                                std::min(cpu::product_depth, left.columns - term),
                                                from_corner(sum, top, first),
                                                from_corner(left, top, term),
                                                from_corner(right, term, first),
                                                packed.data()};
            const cpu::FlushToZero flushing;
            if constexpr (std::is_same_v<Real, double>)
                kernels.float64(block);
            else
                kernels.float32(block);
        }
    });
}

template void add_product(const HostContext &, MatrixView<double>, ConstMatrixView<double>,
                          ConstMatrixView<double>);
template void add_product(const HostContext &, MatrixView<float>, ConstMatrixView<float>,
                          ConstMatrixView<float>);

} // namespace markov
