#include "algorithm/chain/tridiagonal.hpp"

#include <utility>

namespace markov {
namespace {

/// Sturm's count: the negative pivots of the matrix less `bound` are its eigenvalues below that.
Index count_below(const ClassMatrix &matrix, double bound) {
    constexpr double least_pivot = std::numeric_limits<double>::min();
    Index count = 0;
    double pivot = 1;
    for (Index row = 0; row < matrix.size(); ++row) {
        const double link = row > 0 ? matrix.first_link(row) : 0;
        pivot = matrix.diagonal(row) - bound - link * link / pivot;
        if (pivot < least_pivot) {
            pivot = std::min(pivot, -least_pivot);
            ++count;
        }
    }
    return count;
}

/// The eigenvalue that has `rank` others below it.
Eigenvalue bisect(const ClassMatrix &matrix, Index rank, Progress &progress) {
    constexpr int halvings = 56;
    double low = -2; // No row of P - I has more off its diagonal than on it.
    double high = 0;
    for (int halving = 0; halving < halvings; ++halving) {
        const double middle = (low + high) / 2;
        (count_below(matrix, middle) > rank ? high : low) = middle;
        progress.poll();
    }
    return Eigenvalue::from_shift(matrix.scale() * (low + high) / 2);
}

} // namespace

Eigenvalues tridiagonal_eigenvalues(const ClassMatrix &matrix, Index wanted, Progress &progress) {
    Index top = matrix.size() - (matrix.unit_roots() > 0 ? 2 : 1);
    Index bottom = matrix.unit_roots() > 1 ? 1 : 0;
    Eigenvalue highest = bisect(matrix, top, progress);
    Eigenvalue lowest = bisect(matrix, bottom, progress);
    Eigenvalues values;
    while (std::ssize(values) + 1 < wanted)
        if (highest.deficit <= lowest.deficit)
            values.push_back(std::exchange(highest, bisect(matrix, --top, progress)));
        else
            values.push_back(std::exchange(lowest, bisect(matrix, ++bottom, progress)));
    // Both stand, since they may tie.
    values.insert(values.end(), {highest, lowest});
    sort_by_modulus(values);
    return values;
}

} // namespace markov
