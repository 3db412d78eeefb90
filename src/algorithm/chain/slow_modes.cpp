#include "algorithm/chain/slow_modes.hpp"

#include "algorithm/chain/eliminate.hpp"
#include "algorithm/chain/schur.hpp"
#include "algorithm/chain/structure.hpp"
#include "algorithm/chain/weights.hpp"

namespace markov {
namespace {

/// A value this far below the largest in its matrix has only about three digits.
constexpr double resolution = 1e-12;
/// One this far below is worth a second solve.
constexpr double slow = 1e-6;
constexpr Index most_states = 512;

/// A matrix with the eigenvalues 1 / (1 - x), for each eigenvalue x of the class but 1 itself. The
/// slowest modes are its largest, and elimination finds it without subtraction: it is the mean
/// visits N. In a closed class those end at the likeliest state, and N (I - 1 pi) undoes that.
Eigen::MatrixXd inverse_rates(const Context &context, const Chain &chain, Index group) {
    const Transitions &graph = chain.graph().value;
    const auto members = chain.classes().members(group);
    std::vector<Index> inside(members.begin(), members.end());
    Index size = std::ssize(real_members(chain, group));
    std::vector<double> weights(size);
    if (chain.classes().is_closed(group)) {
        weights = eliminate_for_stationary(context, graph, members, {}).value();
        weights.resize(size);
        normalise(weights);
        const auto likeliest = std::ranges::max_element(weights);
        inside.erase(inside.begin() + (likeliest - weights.begin()));
        weights.erase(likeliest);
        --size;
    }
    const Index length = std::ssize(inside);
    std::vector<double> units(size * length);
    for (Index place = 0; place < size; ++place)
        units[place * length + place] = 1;
    const auto solved = eliminate_for_rewards(context, graph, inside, units, {}).value();
    Eigen::MatrixXd visits =
        Eigen::Map<const Eigen::MatrixXd>(solved.data(), length, size).topRows(size);
    const Eigen::VectorXd times = visits.rowwise().sum();
    for (Index column = 0; column < size; ++column)
        visits.col(column) -= weights[column] * times;
    return visits;
}

/// The shifts from 1 that inverse_rates() gives more accurately than P - I does, smallest first.
std::vector<Complex> slow_shifts(const Context &context, const Chain &chain, Index group,
                                 double scale) {
    const Eigen::MatrixXd inverse = inverse_rates(context, chain, group);
    if (!inverse.allFinite())
        return {};
    const double largest = inverse.cwiseAbs().rowwise().sum().maxCoeff();
    const double least = std::max(resolution, 1 / std::sqrt(largest * scale));
    std::vector<Complex> shifts;
    for (const Complex value : all_eigenvalues(inverse / largest, false))
        if (std::abs(value) > least)
            shifts.push_back(-1.0 / value / largest);
    std::ranges::stable_sort(shifts, {}, [](Complex shift) { return std::abs(shift); });
    return shifts;
}

} // namespace

bool refine_slow_modes(const Context &context, const Chain &chain, Index group, double scale,
                       Eigenvalues &values) {
    const auto distance = [](const Eigenvalue &one) {
        return std::max(one.deficit, std::abs(one.value - 1.0));
    };
    std::ranges::stable_sort(values, {}, distance);
    std::vector<Complex> shifts;
    if (distance(values.front()) < slow * scale &&
        std::ssize(chain.classes().members(group)) <= most_states)
        shifts = slow_shifts(context, chain, group, scale);
    const double blur = resolution * scale;
    bool is_clear = true;
    for (Index place = 0; place < std::ssize(values); ++place) {
        Eigenvalue &one = values[place];
        if (place < std::ssize(shifts) && std::abs(std::abs(shifts[place]) - distance(one)) <=
                                              blur + std::numeric_limits<double>::epsilon()) {
            const bool is_found = one.is_found;
            one = Eigenvalue::from_shift(shifts[place]);
            one.is_found = is_found;
        } else if (one.deficit < blur) {
            is_clear = false;
        }
    }
    sort_by_modulus(values);
    return is_clear;
}

} // namespace markov
