#include "algorithm/fit/collapse.hpp"

#include "model/families/mixture.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Of the widest state's width.
constexpr double spike_width = 0.1;
/// Of the pooled width. The default floor leaves 1e-6, and a ridge about 5e-5 of the state's own.
constexpr double floored_width = 1e-5;
constexpr double ridged_width = 1e-3;
/// Of the rate at which chance alone would end a run of one value.
constexpr double regime_leaving_rate = 0.1;

/// A few more rows than a state's or a component's own parameters can fit exactly.
double handful(const Emission &emission) {
    Index freedom = 0;
    for (const Parameter &parameter : emission.parameters())
        freedom += parameter.is_shared ? 0 : parameter.degrees_of_freedom / emission.states();
    return 6 + 2 * static_cast<double>(freedom) /
                   static_cast<double>((emission.columns() - emission.regressors()) *
                                       std::max<Index>(emission.components(), 1));
}

/// A value that repeats far beyond chance is a regime, such as a machine that is off, and no tie.
bool is_regime(const Estimate &estimate, Index state) {
    const auto &rows = estimate.occupancy;
    const double share = rows[state] / std::reduce(rows.begin(), rows.end());
    return 1 - estimate.model().transitions->at(state, state) <= regime_leaving_rate * (1 - share);
}

} // namespace

Collapse collapse_of(const Estimate &estimate, const Emission &pooled, const UpdateRules &rules) {
    const Emission &whole = *estimate.model().emission;
    // A mixture collapses by components, and a point mass among them is no regime.
    const Mixture *mixture = as_mixture(whole);
    const Emission &emission = mixture != nullptr ? mixture->parts() : whole;
    const Emission &scale = mixture != nullptr ? as_mixture(pooled)->parts() : pooled;
    const Index components = emission.states() / whole.states();
    // The caller's own floor is part of the model.
    const bool has_floored = estimate.floored_states > 0 && rules.variance_floor == 0;
    const double few_rows = handful(whole);
    Collapse worst = Collapse::none;
    for (Index column = 0; column < emission.columns(); ++column) {
        double widest = 0;
        for (Index part = 0; part < emission.states(); ++part)
            widest = std::max(widest, emission.width(part, column));
        for (Index part = 0; part < std::ssize(estimate.occupancy) * components; ++part) {
            const Index state = part / components;
            const double share = mixture != nullptr ? mixture->weight(part) : 1;
            const double width = emission.width(part, column);
            const bool is_small = estimate.occupancy[state] * share < few_rows;
            const double relative = width / scale.width(0, column);
            const bool is_singular =
                has_floored && relative < floored_width
                    ? (is_small || components > 1 || !is_regime(estimate, state))
                    : relative < ridged_width && estimate.ridged_states > 0;
            if (is_singular)
                return Collapse::singular;
            if (is_small && width < spike_width * widest)
                worst = Collapse::spike;
        }
    }
    return worst;
}

} // namespace markov
