#include "model/hmm.hpp"

#include "model/families/families.hpp"
#include "model/names.hpp"

#include <algorithm>

namespace markov {

std::vector<Parameter> Hmm::parameters() const {
    const Index n = states();
    std::vector<Parameter> all;
    all.push_back({"initial", {n}, initial, n - 1});
    all.push_back({"transitions", transitions->shape(), transitions->read_entries(),
                   transitions->entries() - n});
    all.insert(all.end(), emission->parameters().begin(), emission->parameters().end());
    if (variation) {
        all[1] = variation->parameters().front();
        all.insert(all.end(), variation->parameters().begin() + 1, variation->parameters().end());
    }
    if (transitions->is_sparse())
        transitions->sparsity()->describe(all);
    return all;
}

std::vector<double> Hmm::log_transitions_into(const Data &data, Index row) const {
    std::vector<double> values = transitions->read_entries();
    if (!variation)
        std::ranges::transform(values, values.begin(), [](double p) { return std::log(p); });
    for (Index from = 0; variation && from < states(); ++from)
        variation->log_transitions(data.covariates().row(row), from,
                                   std::span(values).subspan(from * states(), states()));
    return values;
}

void Hmm::require_fixed_transitions(std::string_view what) const {
    if (variation)
        fail(MARKOV_ERROR_UNSUPPORTED, what, " cannot be combined with time-varying transitions");
}

void Hmm::check(const Covariates &covariates) const {
    if (variation)
        variation->check(covariates);
    else if (!covariates.empty())
        reject("covariates were given, but the model's transitions do not vary in time");
}

void Hmm::vary(std::shared_ptr<const Variation> replacement) {
    variation = std::move(replacement);
    transitions = variation->typical();
}

void check_names(const Names &names, const Hmm &model) {
    check_name_list(names.columns, model.emission->columns(), "column");
    check_name_list(names.symbols, model.emission->symbols(), "symbol");
    check_name_list(names.covariates, model.variation ? model.variation->covariates() : 0,
                    "covariate");
}

Hmm make_hmm(HmmSpec spec) {
    const Family &family = find_family(spec.family, spec.covariance);
    if (!spec.layers.empty() && &family != &network_family)
        reject("layers is \"", spec.layers, "\", but the ", spec.family, " family has none");
    Hmm model;
    if (spec.parameters.has(starts_name) && spec.parameters.has(slopes_name))
        fail(MARKOV_ERROR_UNSUPPORTED, slopes_name, " cannot be combined with sparse transitions");
    if (auto variation = take_variation(spec.parameters, spec.normalise))
        model.vary(std::move(variation));
    else
        model.transitions = take_transitions(
            spec.parameters, {.normalise = spec.normalise, .workers = spec.workers});
    const Index states = model.states();
    if (const auto initial = spec.parameters.take_if_given("initial"))
        model.initial = read_distributions(*initial, {states}, spec.normalise).values;
    else
        model.initial.assign(states, 1 / static_cast<double>(states));
    model.emission = family.create({states, spec.covariance, 0, spec.family, 0, 0, spec.layers},
                                   spec.parameters, spec.normalise);
    spec.parameters.require_none_left(spec.family);
    check_names(spec.names, model);
    model.names = std::move(spec.names);
    return model;
}

Hmm with_parameters(const Hmm &model, GivenParameters replacements) {
    const auto current = model.parameters();
    // A whole matrix takes the place of a sparse one.
    const auto matrix = GivenParameters(replacements).take_if_given("transitions");
    const bool keeps_sparsity = !matrix || matrix->rank() < 2;
    for (const Parameter &parameter : current)
        if (!replacements.has(parameter.name) &&
            (keeps_sparsity || !is_of_sparsity(parameter.name)))
            replacements.add(parameter.view());
    return make_hmm({model.emission->family(), model.emission->covariance(),
                     std::move(replacements), false, model.names, model.transitions->workers(),
                     model.emission->layers()});
}

Hmm with_values(const Hmm &model, const std::vector<Parameter> &parameters, bool normalise) {
    GivenParameters given;
    for (const Parameter &parameter : parameters)
        given.add(parameter.view());
    return make_hmm({model.emission->family(), model.emission->covariance(), std::move(given),
                     normalise, model.names, model.transitions->workers(),
                     model.emission->layers()});
}

Hmm with_states_reordered(const Hmm &model, const std::vector<Index> &order) {
    model.transitions->require_dense("reordering the states");
    auto parameters = model.parameters();
    for (Parameter &parameter : parameters) {
        const std::vector<double> old = parameter.values;
        const Index states = model.states();
        // Varying transitions are several squares, one after another.
        const bool is_square = parameter.name == "transitions" || parameter.name == slopes_name;
        const Index length = is_square ? states : std::ssize(old) / states;
        for (Index row = 0; !parameter.is_shared && row * length < std::ssize(old); ++row) {
            const Index source = row - row % states + order[row % states];
            for (Index entry = 0; entry < length; ++entry)
                parameter.values[row * length + entry] =
                    old[source * length + (is_square ? order[entry] : entry)];
        }
    }
    return with_values(model, parameters, false);
}

} // namespace markov
