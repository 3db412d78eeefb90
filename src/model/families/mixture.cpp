#include "model/families/mixture.hpp"

#include "base/special.hpp"
#include "model/families/counts.hpp"
#include "model/families/gaussian.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr Index default_components = 2;
constexpr Index most_components = 4096;

void check_components(Index components) {
    if (components > most_components)
        reject("the mixture has ", components, " components, but the limit is ", most_components);
}

Shape shape_of_covariances(Covariance kind, Index states, Index components, Index columns) {
    Shape shape = covariance_shape(kind, components, columns);
    shape.insert(shape.begin(), states);
    return shape;
}

std::vector<Parameter> mixture_parameters(const Parameter &weights, const Emission &parts) {
    std::vector<Parameter> all{weights, parts.parameters()[0], parts.parameters()[1]};
    all[1].shape = {weights.shape[0], weights.shape[1], parts.columns()};
    return all;
}

std::shared_ptr<const Emission> create_mixture(const EmissionForm &form, GivenParameters &given,
                                               bool normalise) {
    const Covariance kind = parse_covariance(form.covariance);
    const Index states = form.states;
    const ArrayView given_weights = given.take("weights");
    const Index components = columns_per_state(given_weights, states);
    check_components(components);
    const Parameter weights = read_distributions(given_weights, {states, components}, normalise);
    const ArrayView given_means = given.take("means");
    const Index columns = std::max<Index>(
        given_means.rank() == 3 ? given_means.shape()[2] : given_means.size() / states / components,
        1);
    Parameter means = read_parameter(given_means, {states, components, columns});
    means.shape = {states * components, columns};
    const Parameter covariances = read_parameter(
        given.take("covariances"), shape_of_covariances(kind, states, components, columns));
    return std::make_shared<Mixture>(weights, make_gaussian(kind, means, covariances));
}

std::shared_ptr<const Emission> neutral_mixture(const EmissionForm &form, const Data &data) {
    const Index components = form.components > 0 ? form.components : default_components;
    check_components(components);
    const auto one_state = gaussian_family.neutral({components, form.covariance}, data);
    auto parameters = one_state->parameters();
    parameters.push_back({"weights", {components}, std::vector<double>(components, 1)});
    GivenParameters given;
    for (Parameter &parameter : parameters) {
        const std::vector<double> values = parameter.values;
        for (Index state = 1; state < form.states; ++state)
            parameter.values.insert(parameter.values.end(), values.begin(), values.end());
        parameter.shape.insert(parameter.shape.begin(), form.states);
        given.add(parameter.view());
    }
    return create_mixture(form, given, true);
}

} // namespace

const Family mixture_family{"gaussian_mixture", create_mixture, neutral_mixture, true};

Mixture::Mixture(const Parameter &weights, std::shared_ptr<const Emission> parts)
    : Emission(weights.shape[0], parts->columns(), mixture_parameters(weights, *parts)),
      components_(weights.shape[1]), parts_(std::move(parts)), log_weights_(weights.values),
      running_totals_(weights.values) {
    for (double &value : log_weights_)
        value = std::log(value);
    for (auto row = running_totals_.begin(); row != running_totals_.end(); row += components_)
        std::partial_sum(row, row + components_, row);
}

std::shared_ptr<const Emission> Mixture::with_parts(std::shared_ptr<const Emission> parts,
                                                    std::span<const double> sizes) const {
    const Parameter &weights = parameters()[0];
    const ArrayView view(sizes.data(), MARKOV_FLOAT64, weights.shape, weights.name);
    return std::make_shared<Mixture>(read_distributions(view, weights.shape, true),
                                     std::move(parts));
}

std::shared_ptr<const Emission> Mixture::in_stable_order(const Priors &priors) const {
    std::vector<Index> order(parts_->states());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index part) {
        return std::pair(part / components_, parts_->location(part));
    });
    auto moved = parameters();
    GivenParameters given;
    for (Parameter &parameter : moved) {
        const bool is_tied = parameter.name == "covariances" && covariance() == "tied";
        const std::vector<double> old = parameter.values;
        const Index length = std::ssize(old) / parts_->states();
        for (Index part = 0; part < parts_->states() && !is_tied; ++part)
            std::copy_n(&old[order[part] * length], length, &parameter.values[part * length]);
        given.add(parameter.view());
    }
    const auto ordered = create_mixture({states(), covariance()}, given, false);
    // Priors that treat the components alike differ only by the order of a sum.
    const double before = log_prior(priors);
    return ordered->log_prior(priors) >= before - 1e-12 * std::abs(before) ? ordered
                                                                           : shared_from_this();
}

std::vector<double> Mixture::weighted_log_densities(const Data &data, Index row) const {
    Index column = 0;
    while (column < columns() && std::isnan(data.at(row, column)))
        ++column;
    if (column == columns())
        return {};
    std::vector<double> terms(parts_->states());
    parts_->log_densities(data, row, terms);
    std::ranges::transform(terms, log_weights_, terms.begin(), std::plus());
    return terms;
}

void Mixture::log_densities(const Data &data, Index row, std::span<double> result) const {
    const auto terms = weighted_log_densities(data, row);
    for (Index state = 0; state < states(); ++state)
        result[state] =
            terms.empty() ? 0
                          : log_sum_exp(std::span(terms).subspan(state * components_, components_));
}

void Mixture::sample(Index state, Random &random, std::span<double> row) const {
    const Index first = state * components_;
    parts_->sample(first + random.choose(std::span(running_totals_).subspan(first, components_)),
                   random, row);
}

double Mixture::cdf(Index state, Index column, double value) const {
    return std::min(average(state, [&](Index part) { return parts_->cdf(part, column, value); }),
                    1.0);
}

double Mixture::survival(Index state, Index column, double value) const {
    return std::min(
        average(state, [&](Index part) { return parts_->survival(part, column, value); }), 1.0);
}

double Mixture::mean(Index state, Index column) const {
    return average(state, [&](Index part) { return parts_->mean(part, column); });
}

void Mixture::accumulate(const Data &data, Index row, std::span<const double> weights,
                         const Pivots &pivots, std::span<double> statistics) const {
    auto shares = weighted_log_densities(data, row);
    if (shares.empty())
        return;
    for (Index state = 0; state < states(); ++state) {
        const auto terms = std::span(shares).subspan(state * components_, components_);
        const double total = log_sum_exp(terms);
        for (double &term : terms)
            term = total > -infinity ? weights[state] * std::exp(term - total) : 0;
    }
    const Index length = components_ * parts_->statistics_per_state();
    std::vector<double> of_parts(states() * length);
    parts_->accumulate(data, row, shares, pivots, of_parts);
    double *sum = statistics.data();
    for (Index state = 0; state < states(); ++state) {
        sum = std::transform(sum, sum + length, &of_parts[state * length], sum, std::plus());
        sum =
            std::transform(sum, sum + components_, &shares[state * components_], sum, std::plus());
    }
}

std::vector<double> Mixture::statistics_of_parts(std::span<const double> statistics) const {
    const Index length = components_ * parts_->statistics_per_state();
    std::vector<double> result(states() * length);
    for (Index state = 0; state < states(); ++state)
        std::copy_n(&statistics[state * statistics_per_state()], length, &result[state * length]);
    return result;
}

EmissionUpdate Mixture::maximise(const Data &data, std::span<const double> statistics,
                                 const Pivots &pivots, const UpdateRules &rules) const {
    EmissionUpdate update = parts_->maximise(data, statistics_of_parts(statistics), pivots, rules);
    Parameter weights = parameters()[0];
    const Index per_state = statistics_per_state();
    update.unused_states = update_distributions(
        [&](Index state) {
            return statistics.subspan(state * per_state, per_state).last(components_);
        },
        rules, weights);
    update.emission = std::make_shared<Mixture>(weights, update.emission);
    return update;
}

std::vector<PriorForm> Mixture::prior_forms() const {
    // The parts read the same entries in the same order, so only the shapes differ.
    auto forms = parts_->prior_forms();
    for (PriorForm &form : forms) {
        if (covariance() == "tied" && form.name == "covariances_weight") {
            form.shape = {states()};
        } else if (!holds_matrices(parse_covariance(covariance())) ||
                   form.name != "covariances_scatter") {
            form.shape[0] = components_;
            form.shape.insert(form.shape.begin(), states());
        }
    }
    forms.insert(forms.begin(), {"weights", parameters()[0].shape});
    return forms;
}

double Mixture::log_prior(const Priors &priors) const {
    return priors["weights"].weighted_logs(parameters()[0].values) + parts_->log_prior(priors);
}

PackedEmission Mixture::pack(const Data &data, const Pivots &pivots, bool for_float32) const {
    const PackedEmission of_parts = parts_->pack(data, pivots, for_float32);
    const bool is_diagonal = of_parts.density == Density::diagonal_gaussian;
    PackedEmission packed{is_diagonal ? Density::diagonal_mixture : Density::full_mixture,
                          0,
                          {},
                          of_parts.centres,
                          components_};
    const Index length = components_ * of_parts.stride;
    const auto out = std::back_inserter(packed.blocks);
    for (Index state = 0; state < states(); ++state) {
        packed.blocks.push_back(static_cast<double>(components_));
        packed.blocks.push_back(static_cast<double>(of_parts.stride));
        std::copy_n(&log_weights_[state * components_], components_, out);
        // Once for each pattern of missing values.
        for (Index at = state * length; at < std::ssize(of_parts.blocks); at += states() * length)
            std::copy_n(&of_parts.blocks[at], length, out);
    }
    packed.stride = std::ssize(packed.blocks) / states();
    return packed;
}

} // namespace markov
