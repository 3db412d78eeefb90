#include "base/random.hpp"

#include "base/special.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <numbers>

namespace markov {

Random::Random(std::uint64_t seed, Purpose purpose, Index item, Index step)
    : seed_(seed), counter_{static_cast<std::uint64_t>(purpose), static_cast<std::uint64_t>(item),
                            static_cast<std::uint64_t>(step), 0} {}

double Random::uniform() {
    if (used_ == block_.size()) {
        const r123::Philox4x64::ctr_type counter = {
            {counter_[0], counter_[1], counter_[2], counter_[3]++}};
        const r123::Philox4x64::key_type key = {{seed_, 0}};
        const auto block = r123::Philox4x64()(counter, key);
        std::copy(block.begin(), block.end(), block_.begin());
        used_ = 0;
    }
    return (static_cast<double>(block_[used_++] >> 12) + 0.5) * 0x1p-52;
}

Index Random::below(Index count) {
    return std::min(static_cast<Index>(uniform() * static_cast<double>(count)), count - 1);
}

double Random::normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
}

double Random::poisson(double rate) {
    if (rate < 10) {
        const double threshold = std::exp(-rate);
        double count = 0;
        double product = uniform();
        while (product > threshold) {
            product *= uniform();
            ++count;
        }
        return count;
    }
    // Transformed rejection: Hoermann, Insurance: Mathematics and Economics 12 (1993).
    const double b = 0.931 + 2.53 * std::sqrt(rate);
    const double a = -0.059 + 0.02483 * b;
    const double hat = 1.1239 + 1.1328 / (b - 3.4);
    for (;;) {
        const double u = uniform() - 0.5;
        const double margin = 0.5 - std::abs(u);
        const double count = std::floor((2 * a / margin + b) * u + rate + 0.43);
        const double height = std::log(uniform() * hat / (a / (margin * margin) + b));
        if (count >= 0 && height <= poisson_peak(count) - poisson_deviance(count, rate))
            return count;
    }
}

Index Random::choose(std::span<const double> cumulative) {
    // The target is in (0, total], so the first total that reaches it has just risen.
    const double target = uniform() * cumulative.back();
    return std::ranges::lower_bound(cumulative, target) - cumulative.begin();
}

} // namespace markov
