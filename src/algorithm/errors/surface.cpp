#include "algorithm/errors/surface.hpp"

#include "algorithm/fit/round.hpp"
#include "algorithm/fit/stationary.hpp"
#include "algorithm/inference.hpp"

#include <markov/assessment.h>

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr Index max_free_parameters = 200;

/// As far as a distribution may be from summing to 1.
constexpr double initial_allowance = 1e-6;

/// The axes of a parameter whose entries begin at `first`. Its degrees of freedom tell its form.
void add_axes(const Parameter &parameter, Index first, const Transitions &transitions,
              std::vector<Axis> &axes) {
    const Index size = std::ssize(parameter.values);
    const Index side = parameter.shape.back();
    const auto add_distribution = [&](Index begin, Index end) {
        const auto values = parameter.values.begin();
        const Index largest = std::max_element(values + begin, values + end) - values;
        for (Index entry = begin; entry < end; ++entry)
            if (entry != largest)
                axes.push_back({first + entry, first + largest, -1});
    };
    if (parameter.name == "transitions" && transitions.is_sparse()) {
        for (Index from = 0; from < transitions.states(); ++from)
            add_distribution(transitions.first_entry(from), transitions.first_entry(from + 1));
    } else if (parameter.degrees_of_freedom == size) {
        for (Index entry = 0; entry < size; ++entry)
            axes.push_back({first + entry});
    } else if (parameter.name == slopes_name) {
        for (Index entry = 0; entry < size; ++entry)
            if (entry / side % side != entry % side)
                axes.push_back({first + entry});
    } else if (parameter.name.ends_with("covariances")) {
        for (Index entry = 0; entry < size; ++entry)
            if (const Index below = entry / side % side - entry % side; below >= 0)
                axes.push_back(
                    {first + entry, below > 0 ? first + entry - below * (side - 1) : -1, 1});
    } else if (parameter.degrees_of_freedom == size - size / side) {
        for (Index row = 0; row < size; row += side)
            add_distribution(row, row + side);
    } else {
        fail(MARKOV_ERROR_UNSUPPORTED, "there are no standard errors for the parameter \"",
             parameter.name, "\"; name it in options.fixed");
    }
}

void require_initial_rule(const Hmm &model, markov_initial initial) {
    const bool is_stationary = initial == MARKOV_INITIAL_STATIONARY;
    if (is_stationary && !model.variation &&
        sole_stationary_distribution(*model.transitions).empty())
        reject("options.initial is stationary, but the transitions have several closed classes");
    const std::vector<double> ruled = with_initial_rule(model, initial).initial;
    for (Index state = 0; state < model.states(); ++state)
        if (std::abs(model.initial[state] - ruled[state]) > initial_allowance)
            reject("options.initial is ", is_stationary ? "stationary" : "uniform",
                   ", but the model's initial[", state, "] is ", model.initial[state], ", not ",
                   ruled[state]);
}

} // namespace

std::vector<Axis> free_axes(const Hmm &model, const Constraints &constraints) {
    const auto parameters = model.parameters();
    const auto freedom = [&](const Parameter &parameter) {
        const bool is_tied =
            parameter.name == "initial" && constraints.initial != MARKOV_INITIAL_FREE;
        return is_tied || constraints.fixed.contains(parameter.name) ? 0
                                                                     : parameter.degrees_of_freedom;
    };
    const Index total =
        std::transform_reduce(parameters.begin(), parameters.end(), Index{0}, std::plus(), freedom);
    if (total > max_free_parameters)
        fail(MARKOV_ERROR_UNSUPPORTED, "the model has ", total,
             " free parameters, but standard errors are for at most ", max_free_parameters);
    require_initial_rule(model, constraints.initial);
    std::vector<Axis> axes;
    Index first = 0;
    for (const Parameter &parameter : parameters) {
        if (freedom(parameter) > 0)
            add_axes(parameter, first, *model.transitions, axes);
        first += std::ssize(parameter.values);
    }
    return axes;
}

Surface::Surface(const Context &context, const Resident<Hmm> &model, const Resident<Data> &data,
                 const Constraints &constraints)
    : context_(in_float64(context)), model_(model.value), data_(data),
      initial_(constraints.initial), parameters_(model_.parameters()),
      axes_(free_axes(model_, constraints)) {
    for (const Parameter &parameter : parameters_)
        values_.insert(values_.end(), parameter.values.begin(), parameter.values.end());
    const Resident<Hmm> ruled(with_initial_rule(model_, initial_));
    centre_ = infer(context_, {Task::score, ruled, data_});
    require_possible(centre_);
}

Offsets Surface::scaled(const Offsets &offsets, double factor) const {
    Offsets result(offsets.size());
    for (Index axis = 0; axis < dimensions(); ++axis)
        result[axis] = (value_on(axis) + factor * offsets[axis]) - value_on(axis);
    return result;
}

std::vector<double> Surface::linear_response(const Offsets &offsets) const {
    std::vector<double> changes(values_.size());
    for (Index axis = 0; axis < dimensions(); ++axis) {
        changes[axes_[axis].entry] = offsets[axis];
        if (axes_[axis].partner >= 0)
            changes[axes_[axis].partner] += axes_[axis].partner_sign * offsets[axis];
    }
    return changes;
}

std::optional<Hmm> Surface::model_at(const Offsets &offsets) const {
    std::vector<Parameter> moved = parameters_;
    const std::vector<double> changes = linear_response(offsets);
    auto change = changes.begin();
    for (Parameter &parameter : moved)
        for (double &value : parameter.values)
            value += *change++;
    try {
        Hmm model = with_initial_rule(with_values(model_, moved, false), initial_);
        model.emission->check(data_.value);
        model.check(data_.value.covariates());
        return model;
    } catch (const Error &error) {
        if (error.status() != MARKOV_ERROR_INVALID_ARGUMENT)
            throw;
        return std::nullopt;
    }
}

double Surface::rise_at(const Offsets &offsets) const {
    context_.progress.poll();
    auto model = model_at(offsets);
    if (!model)
        return not_a_number;
    const Resident<Hmm> resident(std::move(*model));
    const Outcome outcome =
        infer(context_, {Task::score, resident, data_, {}, {}, centre_.trace.warm_up});
    const double rise = total_score(outcome) - total_score(centre_);
    return std::isfinite(rise) ? rise : not_a_number;
}

std::vector<double> Surface::response_to(const Offsets &offsets) const {
    std::vector<double> changes = linear_response(offsets);
    if (initial_ != MARKOV_INITIAL_STATIONARY)
        return changes;
    const auto ahead = model_at(offsets);
    const auto behind = model_at(scaled(offsets, -1));
    for (Index state = 0; state < model_.states() && ahead && behind; ++state)
        changes[state] = (ahead->initial[state] - behind->initial[state]) / 2;
    return changes;
}

std::vector<Index> Surface::entries_on(Index axis) const {
    std::vector<Index> moved{axes_[axis].entry};
    if (axes_[axis].partner >= 0)
        moved.push_back(axes_[axis].partner);
    const Index end_of_transitions = model_.states() + std::ssize(parameters_[1].values);
    if (initial_ == MARKOV_INITIAL_STATIONARY && axes_[axis].entry < end_of_transitions)
        for (Index state = 0; state < model_.states(); ++state)
            moved.push_back(state);
    return moved;
}

} // namespace markov
