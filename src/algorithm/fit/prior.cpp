#include "algorithm/fit/prior.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace markov {
namespace {

/// Bounds the parameter entries that matching one start may copy, at about 0.1 s.
constexpr double most_matching_work = 1e7;

void add_where_possible(std::span<double> counts, const Prior &prior,
                        std::span<const double> probabilities) {
    for (Index entry = 0; entry < std::ssize(prior.values()); ++entry)
        counts[entry] += probabilities[entry] > 0 ? prior[entry] : 0;
}

Priors with_stickiness_in_transitions(const Priors &priors, const std::vector<PriorForm> &forms,
                                      const Hmm &model) {
    if (priors["stickiness"].values().empty())
        return priors;
    std::vector<double> counts(model.transitions->entries());
    std::ranges::copy(priors["transitions"].values(), counts.begin());
    for (Index from = 0; from < model.states(); ++from)
        model.transitions->for_each_in_row(from, [&](Index to, double, Index entry) {
            counts[entry] += to == from ? priors["stickiness"][from] : 0;
        });
    GivenParameters given;
    for (const PriorForm &form : forms)
        if (const auto values = form.name == "transitions" ? std::span<const double>(counts)
                                                           : priors[form.name].values();
            form.name != "stickiness" && !values.empty())
            given.add({values.data(), MARKOV_FLOAT64, form.shape, form.name});
    return {std::move(given), forms, model.emission->family()};
}

} // namespace

Priors read_priors(GivenParameters given, const Hmm &model) {
    for (const std::string_view name : {"transitions", "stickiness"})
        if (given.has(name))
            model.require_fixed_transitions(text("the prior \"", name, "\""));
    const Index states = model.states();
    std::vector<PriorForm> forms = model.emission->prior_forms();
    forms.insert(forms.begin(),
                 {{"initial", {states}}, {"transitions", model.transitions->shape()}});
    forms.push_back({"stickiness", {states}});
    const std::string_view family = model.emission->family();
    Priors priors = with_stickiness_in_transitions({std::move(given), forms, family}, forms, model);
    model.emission->check_priors(priors);
    return priors;
}

double log_prior(const Hmm &model, const Priors &priors) {
    if (priors.empty())
        return 0;
    return priors["initial"].weighted_logs(model.initial) +
           priors["transitions"].weighted_logs(model.transitions->read_entries()) +
           model.emission->log_prior(priors);
}

Statistics with_pseudo_counts(Statistics statistics, const Hmm &model, const Priors &priors) {
    add_where_possible(statistics.initial(), priors["initial"], model.initial);
    add_where_possible(statistics.transitions(), priors["transitions"],
                       model.transitions->read_entries());
    return statistics;
}

Hmm matched_to_priors(Hmm model, const Priors &priors, Progress &progress) {
    // Supplied likelihoods tie each state to a column.
    if (priors.treat_states_alike() || model.emission->parameters().empty())
        return model;
    const Index states = model.states();
    double entries = 0;
    for (const Parameter &parameter : model.parameters())
        entries += static_cast<double>(parameter.values.size());
    auto trials_left = static_cast<Index>(most_matching_work / entries);
    double best = log_prior(model, priors);
    std::vector<Index> order(states);
    for (bool has_moved = true; std::exchange(has_moved, false);)
        for (Index a = 0; a < states; ++a)
            for (Index b = 0; b < a && trials_left-- > 0; ++b) {
                progress.poll();
                std::iota(order.begin(), order.end(), 0);
                std::swap(order[a], order[b]);
                Hmm swapped = with_states_reordered(model, order);
                if (const double value = log_prior(swapped, priors); value > best) {
                    best = value;
                    model = std::move(swapped);
                    has_moved = true;
                }
            }
    return model;
}

} // namespace markov
