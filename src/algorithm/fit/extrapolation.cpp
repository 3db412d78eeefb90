#include "algorithm/fit/extrapolation.hpp"

#include "algorithm/fit/round.hpp"

#include <algorithm>

namespace markov {
namespace {

/// EM is slow to bring back a probability that a jump has all but removed.
constexpr double longest_log_move = 3;

} // namespace

Extrapolation::Extrapolation(const Hmm &first, const Hmm &second, const Hmm &third)
    : third_(third) {
    const auto firsts = first.parameters();
    const auto seconds = second.parameters();
    for (Parameter &end : third.parameters()) {
        const auto &a = firsts[curves_.size()].values;
        const auto &b = seconds[curves_.size()].values;
        const auto &c = end.values;
        const auto units = third.emission->units(end.name);
        // With few sequences the initial distribution runs to a corner, at a pace of its own.
        // A logit's slopes have the covariates' units, which the model does not know.
        const bool is_measured = end.name != "initial" && !is_of_logit(end.name);
        Curve curve{{},
                    units.empty() && !is_of_logit(end.name),
                    std::vector<double>(c.size()),
                    std::vector<double>(c.size())};
        for (std::size_t entry = 0; entry < c.size(); ++entry) {
            if (curve.is_logarithmic && std::min({a[entry], b[entry], c[entry]}) < 1e-100)
                continue;
            const auto change = [&](double from, double to) {
                return curve.is_logarithmic ? std::log(to / from) : to - from;
            };
            const double first_step = change(a[entry], b[entry]);
            curve.steps[entry] = change(b[entry], c[entry]);
            curve.bends[entry] = curve.steps[entry] - first_step;
            if (!is_measured)
                continue;
            const double unit = curve.is_logarithmic ? 1 / std::sqrt(c[entry]) : units[entry];
            squared_step_ += (first_step / unit) * (first_step / unit);
            squared_bend_ += (curve.bends[entry] / unit) * (curve.bends[entry] / unit);
        }
        curve.end = std::move(end);
        curves_.push_back(std::move(curve));
    }
}

Hmm Extrapolation::at(double stride, double least_probability) const {
    const double beyond = stride - 1;
    std::vector<Parameter> parameters;
    for (const Curve &curve : curves_) {
        auto &values = parameters.emplace_back(curve.end).values;
        for (std::size_t entry = 0; entry < values.size(); ++entry) {
            const double move = beyond * (2 * curve.steps[entry] + beyond * curve.bends[entry]);
            if (curve.is_logarithmic)
                values[entry] *= std::exp(std::clamp(move, -longest_log_move, longest_log_move));
            else
                values[entry] += move;
        }
    }
    for (Parameter &of_chain : std::span(parameters).first(2))
        make_distributions(of_chain.values, third_.states(), least_probability);
    return with_values(third_, parameters, true);
}

} // namespace markov
