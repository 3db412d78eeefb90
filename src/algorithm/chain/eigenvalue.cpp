#include "algorithm/chain/eigenvalue.hpp"

#include <algorithm>
#include <numbers>
#include <span>

namespace markov {
namespace {

/// Sorts by `key`, and then calls break_tie() on each run of keys that agree but for rounding.
template <class Key, class BreakTie>
void sort_with_ties(std::span<Eigenvalue> values, const Key &key, const BreakTie &break_tie) {
    constexpr double tie = 1e-10;
    std::ranges::stable_sort(values, {}, key);
    for (auto first = values.begin(); first != values.end();) {
        const auto end = std::find_if(first, values.end(), [&](const Eigenvalue &other) {
            return key(other) > key(*first) + tie;
        });
        break_tie(std::span(first, end));
        first = end;
    }
}

} // namespace

Eigenvalue Eigenvalue::from_shift(Complex shift) {
    const Complex value = 1.0 + shift;
    const double deficit = -(2 * shift.real() + std::norm(shift)) / (1 + std::abs(value));
    return {value, deficit > 0 ? std::min(deficit, 1.0) : 0};
}

Complex root_of_unity(Index turn, Index period) {
    const Index upper = std::min(turn, period - turn);
    const double angle =
        2 * std::numbers::pi * static_cast<double>(upper) / static_cast<double>(period);
    const double real = 4 * upper == period ? 0 : std::cos(angle);
    const double imaginary = 2 * upper == period ? 0 : std::sin(angle);
    return {real, upper == turn ? imaginary : -imaginary};
}

void sort_by_modulus(Eigenvalues &values) {
    std::ranges::stable_sort(values, {}, &Eigenvalue::deficit);
}

void Leaders::add(const Eigenvalue &value) {
    constexpr Index batch = 256;
    if (std::ssize(values_) >= 2 * count_ + batch)
        sorted();
    values_.push_back(value);
}

void Leaders::add_circle(Index period, double modulus, double deficit) {
    for (Index place = 0; place < std::min(period, count_); ++place) {
        const Index turn = place % 2 == 1 ? (place + 1) / 2 : (period - place / 2) % period;
        add({modulus * root_of_unity(turn, period), deficit});
    }
}

const Eigenvalues &Leaders::sorted() {
    const auto deficit = [](const Eigenvalue &one) { return one.deficit; };
    const auto real = [](const Eigenvalue &one) { return -one.value.real(); };
    const auto imaginary = [](const Eigenvalue &one) {
        return std::pair(-one.value.imag(), one.deficit);
    };
    sort_with_ties(values_, deficit, [&](std::span<Eigenvalue> circle) {
        sort_with_ties(circle, real, [&](std::span<Eigenvalue> line) {
            std::ranges::stable_sort(line, {}, imaginary);
        });
    });
    values_.resize(std::min(std::ssize(values_), count_));
    return values_;
}

} // namespace markov
