#include "algorithm/fit/collapse.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Of the widest state's width.
constexpr double spike_width = 0.1;
/// Of the pooled width. The default floor leaves 1e-6, and a ridge about 5e-5.
constexpr double singular_width = 1e-4;
/// A value that repeats this reliably is a regime, such as a machine that is off, and not a tie.
constexpr double regime_stay = 0.8;

/// A few more rows than a state's own parameters can fit exactly.
double handful(const Emission &emission) {
    Index freedom = 0;
    for (const Parameter &parameter : emission.parameters())
        freedom += parameter.is_shared ? 0 : parameter.degrees_of_freedom / emission.states();
    return 6 + 2 * static_cast<double>(freedom) / static_cast<double>(emission.columns());
}

} // namespace

Collapse collapse_of(const Estimate &estimate, const Emission &pooled, const UpdateRules &rules) {
    const Hmm &model = estimate.model();
    const Emission &emission = *model.emission;
    // The caller's own floor is part of the model.
    const bool is_held_open =
        estimate.ridged_states > 0 || (estimate.floored_states > 0 && rules.variance_floor == 0);
    const double few_rows = handful(emission);
    Collapse worst = Collapse::none;
    for (Index column = 0; column < emission.columns(); ++column) {
        double widest = 0;
        for (Index state = 0; state < model.states(); ++state)
            widest = std::max(widest, emission.width(state, column));
        for (Index state = 0; state < std::ssize(estimate.occupancy); ++state) {
            const double width = emission.width(state, column);
            const bool is_small = estimate.occupancy[state] < few_rows;
            const bool is_regime = !is_small && model.transitions->at(state, state) >= regime_stay;
            if (is_held_open && !is_regime && width < singular_width * pooled.width(0, column))
                return Collapse::singular;
            if (is_small && width < spike_width * widest)
                worst = Collapse::spike;
        }
    }
    return worst;
}

} // namespace markov
