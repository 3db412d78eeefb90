#include "algorithm/chain/class_spectrum.hpp"

#include "algorithm/chain/arnoldi.hpp"
#include "algorithm/chain/schur.hpp"
#include "algorithm/chain/tridiagonal.hpp"
#include "base/process.hpp"
#include "base/random.hpp"

namespace markov {
namespace {

bool are_found(std::span<const Eigenvalue> values) {
    return std::ranges::all_of(values, &Eigenvalue::is_found);
}

bool fits_in_memory(const ClassMatrix &matrix, Index vectors) {
    static const Index room = physical_memory_bytes() / Index{sizeof(double)};
    return matrix.size() * vectors <= room;
}

void require_memory(const ClassMatrix &matrix, Index vectors) {
    if (!fits_in_memory(matrix, vectors))
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "the eigenvalues of a class of ", matrix.size(),
             " states need ", vectors, " vectors, which is more memory than this machine has");
}

/// Rounding can move the eigenvalues of a matrix that is far from symmetric a long way, however
/// small their residuals. Then a second solve, which rounds otherwise, puts them somewhere else.
void require_agreement(Eigenvalues &values, const Eigenvalues &again, const ClassMatrix &matrix,
                       double tolerance) {
    constexpr double least = 1e-7; // Rounding moves a double root by about 1e-8.
    const double allowed = matrix.scale() * std::max(least, 100 * tolerance);
    for (Index place = 0; place < std::ssize(values); ++place) {
        const Index other = std::min(place, std::ssize(again) - 1);
        values[place].is_found = values[place].is_found && again[other].is_found &&
                                 std::abs(values[place].deficit - again[other].deficit) <= allowed;
    }
}

/// All but the unit roots, by falling modulus.
Eigenvalues dense_eigenvalues(const ClassMatrix &matrix, const Eigen::MatrixXd &dense) {
    std::vector<Complex> shifts = all_eigenvalues(dense, matrix.is_symmetric());
    if (shifts.empty())
        return Eigenvalues(matrix.size() - matrix.unit_roots(), {0, 1, false});
    for (Complex &shift : shifts)
        shift *= matrix.scale();
    for (Index turn = 0; turn < matrix.unit_roots(); ++turn) {
        const Complex root = root_of_unity(turn, matrix.period()) - 1.0;
        shifts.erase(std::ranges::min_element(
            shifts, {}, [&](Complex shift) { return std::abs(shift - root); }));
    }
    Eigenvalues values(shifts.size());
    std::ranges::transform(shifts, values.begin(), Eigenvalue::from_shift);
    sort_by_modulus(values);
    return values;
}

Eigenvalues solve_twice(const ClassMatrix &matrix, Eigen::MatrixXd dense, Progress &progress) {
    Eigenvalues values = dense_eigenvalues(matrix, dense);
    progress.poll();
    Random random(0, Purpose::probe, 0);
    dense.transposeInPlace();
    for (double &entry : dense.reshaped())
        entry += (random.uniform() - 0.5) * std::numeric_limits<double>::epsilon();
    require_agreement(values, dense_eigenvalues(matrix, dense), matrix, 0);
    return values;
}

/// Osborne's balancing, which takes drift out of a matrix and keeps its eigenvalues. Each change
/// overshoots, so that a line of states settles in sweeps proportional to its length.
void equilibrate(Eigen::MatrixXd &dense, Progress &progress) {
    constexpr double overshoot = 1.9;
    constexpr double settled = 1e-4;
    const Eigen::VectorXd diagonal = dense.diagonal();
    dense.diagonal().setZero();
    double change = infinity;
    for (Index sweep = 0; sweep < 2 * dense.rows() && change > settled; ++sweep) {
        change = 0;
        for (Index state = 0; state < dense.rows(); ++state) {
            const double ratio = dense.col(state).sum() / dense.row(state).sum();
            const double factor = std::pow(ratio, overshoot / 2);
            if (!std::isnormal(factor))
                continue;
            dense.row(state) *= factor;
            dense.col(state) /= factor;
            change = std::max(change, std::abs(factor - 1));
        }
        progress.poll();
    }
    dense.diagonal() = diagonal;
}

Eigenvalues directly(const ClassMatrix &matrix, Index wanted, Progress &progress) {
    constexpr Index copies = 5;
    require_memory(matrix, copies * matrix.size());
    Eigen::MatrixXd dense = matrix.dense();
    if (matrix.is_symmetric())
        return dense_eigenvalues(matrix, dense);
    Eigenvalues values = solve_twice(matrix, dense, progress);
    if (are_found(std::span(values).first(std::min(wanted, std::ssize(values)))))
        return values;
    equilibrate(dense, progress);
    return solve_twice(matrix, std::move(dense), progress);
}

bool can_iterate(const ClassMatrix &matrix, Index capacity) {
    return 2 * capacity < matrix.size() - matrix.unit_roots();
}

/// Among many eigenvalues of much the same modulus, a small basis can settle on the wrong ones. The
/// transpose then disagrees, and both run again with a larger basis.
Eigenvalues by_iteration(const Context &context, const ClassMatrix &matrix, Index wanted,
                         Index capacity, const ConvergeRules &rules, Index &products) {
    require_memory(matrix, capacity);
    const auto run = [&](const ClassMatrix &side) {
        return arnoldi_eigenvalues(context, side, wanted, capacity, rules, products);
    };
    Eigenvalues values = run(matrix);
    if (matrix.is_symmetric() || !are_found(values))
        return values;
    ClassMatrix transposed = matrix;
    transposed.transpose();
    for (const Index largest = 4 * capacity;;) {
        require_agreement(values, run(transposed), matrix, rules.tolerance);
        capacity *= 2;
        if (are_found(values) || capacity > largest || !can_iterate(matrix, capacity) ||
            !fits_in_memory(matrix, 2 * capacity))
            return values;
        Eigenvalues better = run(matrix);
        if (!are_found(better))
            return values;
        values = std::move(better);
    }
}

} // namespace

Eigenvalues class_eigenvalues(const Context &context, const ClassMatrix &matrix, Index wanted,
                              const ConvergeRules &rules, Index &products) {
    // A period's rotations of an eigenvalue are eigenvalues too, and tie with it.
    wanted = round_up(wanted, matrix.period());
    const Index capacity = 2 * wanted + 38;
    const Index quick_size = matrix.is_symmetric() ? 512 : 256;
    const Index bearable_size = 4 * quick_size;
    if (matrix.size() > quick_size && can_iterate(matrix, capacity)) {
        if (matrix.is_tridiagonal())
            return tridiagonal_eigenvalues(matrix, wanted, context.progress);
        Eigenvalues values = by_iteration(context, matrix, wanted, capacity, rules, products);
        if (are_found(values) || matrix.size() > bearable_size)
            return values;
    }
    return directly(matrix, wanted, context.progress);
}

} // namespace markov
