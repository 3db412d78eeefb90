#include "model/families/network.hpp"

#include "base/softmax.hpp"
#include "model/activations.hpp"
#include "model/families/families.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

using Kind = Layer::Kind;

constexpr std::string_view priors_name = "state_priors";
constexpr std::string_view window_name = "window";

void refuse_recurrence(const std::vector<Layer> &layers) {
    const auto found = std::ranges::find(layers, Kind::recurrent, &Layer::kind);
    if (found != layers.end())
        fail(MARKOV_ERROR_UNSUPPORTED, "layer ", found - layers.begin(), " is \"", found->text,
             "\", but the network of a model cannot be recurrent; give it a window instead");
}

Index checked_columns(const Network &network, Index states, Index window) {
    refuse_recurrence(network.layers());
    if (network.outputs() != states)
        reject("the layers end with ", network.outputs(), " outputs, but need one for each of the ",
               states, " states");
    if (network.inputs() % window != 0)
        reject("the network has ", network.inputs(), " inputs, which cannot be a window of ",
               window, " rows");
    return network.inputs() / window;
}

std::vector<Parameter> network_parameters(const Network &network, const std::vector<double> &priors,
                                          Index before, Index after) {
    std::vector<Parameter> all = network.parameters();
    all.push_back({text(priors_name), {std::ssize(priors)}, priors, std::ssize(priors) - 1});
    all.push_back({text(window_name),
                   {2},
                   {static_cast<double>(before), static_cast<double>(after)},
                   0,
                   true});
    return all;
}

/// Passes one row through a layer that is not recurrent.
void apply_layer(const Network &network, Index index, std::vector<double> &row) {
    const Layer &layer = network.layers()[index];
    const auto values = [&](Network::Role role) {
        return &network.values()[network.place(index, role).offset];
    };
    if (layer.kind == Kind::activation) {
        for (double &x : row)
            x = activated(layer.activation, x);
        return;
    }
    if (layer.kind == Kind::dense) {
        std::vector<double> sums(values(Network::Role::biases),
                                 values(Network::Role::biases) + layer.outputs);
        const double *weight = values(Network::Role::weights);
        for (const double x : row)
            for (double &sum : sums)
                sum += x * *weight++;
        row = std::move(sums);
        return;
    }
    std::vector<double> variances(row.size());
    if (layer.kind == Kind::batch_norm) {
        std::transform(row.begin(), row.end(), values(Network::Role::running_mean), row.begin(),
                       std::minus());
        std::copy_n(values(Network::Role::running_variance), row.size(), variances.begin());
    } else {
        // The first value comes off before the mean is summed, so that a large offset costs
        // nothing.
        const auto size = static_cast<double>(row.size());
        const auto subtract = [&](double amount) {
            std::ranges::transform(row, row.begin(), [=](double x) { return x - amount; });
        };
        subtract(row.front());
        subtract(std::accumulate(row.begin(), row.end(), 0.0) / size);
        std::ranges::fill(variances,
                          std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / size);
    }
    const double *scale = values(Network::Role::scale);
    const double *shift = values(Network::Role::shift);
    for (Index at = 0; at < layer.outputs; ++at)
        row[at] = row[at] / std::sqrt(variances[at] + layer.epsilon) * scale[at] + shift[at];
}

/// The first layer that has parameters shows them, since activations keep the width.
Index count_inputs(const EmissionForm &form, GivenParameters given) {
    const std::vector<Layer> layers = parse_layers(form.layers, 1);
    refuse_recurrence(layers);
    for (Index index = 0; index < std::ssize(layers); ++index) {
        if (layers[index].kind == Kind::activation)
            continue;
        const bool is_dense = layers[index].kind == Kind::dense;
        const ArrayView first = given.take(text(is_dense ? "weights_" : "scale_", index));
        return std::max<Index>(
            is_dense && first.rank() == 2 ? first.rows() : first.size() / layers[index].outputs, 1);
    }
    return form.states;
}

std::vector<double> read_priors(const ArrayView &given, Index states, bool normalise) {
    std::vector<double> priors = read_distributions(given, {states}, normalise).values;
    if (const auto zero = std::ranges::find(priors, 0.0); zero != priors.end())
        reject(given.place(zero - priors.begin()), " is 0, but must be positive");
    return priors;
}

std::array<Index, 2> read_window(const std::optional<ArrayView> &given) {
    std::array<Index, 2> window{};
    if (!given)
        return window;
    const std::vector<double> values = read_parameter(*given, {2}).values;
    for (Index side = 0; side < 2; ++side) {
        const double reach = values[side];
        if (reach < 0 || reach > most_window_reach || reach != std::floor(reach))
            reject(given->place(side), " is ", reach, ", but must be a whole number from 0 to ",
                   most_window_reach);
        window[side] = static_cast<Index>(reach);
    }
    return window;
}

std::shared_ptr<const Emission> create_network(const EmissionForm &form, GivenParameters &given,
                                               bool normalise) {
    Network network(count_inputs(form, given), form.layers, Loss::cross_entropy, given,
                    std::nullopt);
    const auto priors = read_priors(given.take(priors_name), form.states, normalise);
    const auto [before, after] = read_window(given.take_if_given(window_name));
    return std::make_shared<NetworkEmission>(std::move(network), priors, before, after);
}

std::shared_ptr<const Emission> neutral_network(const EmissionForm &, const Data &) {
    refuse_to_fit_network();
}

} // namespace

const Family network_family{"network", create_network, neutral_network};

void refuse_to_fit_network() {
    fail(MARKOV_ERROR_UNSUPPORTED,
         "a network model is trained from labels by markov_fit_hybrid, and not by markov_fit");
}

NetworkEmission::NetworkEmission(Network network, const std::vector<double> &priors, Index before,
                                 Index after)
    : Emission(std::ssize(priors), checked_columns(network, std::ssize(priors), before + 1 + after),
               network_parameters(network, priors, before, after)),
      network_(std::move(network)), log_priors_(priors), before_(before), after_(after) {
    for (double &prior : log_priors_)
        prior = std::log(prior);
}

std::string_view NetworkEmission::family() const {
    return network_family.name;
}

void NetworkEmission::to_log_densities(std::span<double> outputs) const {
    apply_log_softmax(outputs);
    std::ranges::transform(outputs, log_priors_, outputs.begin(), std::minus());
}

std::vector<double> NetworkEmission::window_at(const Data &data, Index row) const {
    Index first = row;
    for (const Index least = row - std::min(before_, data.step_of(row));
         first > least && is_observed(data, first - 1);)
        --first;
    Index last = row;
    while (last < std::min(row + after_, data.rows() - 1) && data.step_of(last + 1) > 0 &&
           is_observed(data, last + 1))
        ++last;
    std::vector<double> inputs(network_.inputs());
    for (Index slot = 0; slot <= before_ + after_; ++slot)
        data.values().read_row(std::clamp(row - before_ + slot, first, last),
                               &inputs[slot * columns()]);
    return inputs;
}

void NetworkEmission::log_densities(const Data &data, Index row, std::span<double> result) const {
    if (!is_observed(data, row)) {
        std::ranges::fill(result, 0);
        return;
    }
    std::vector<double> values = window_at(data, row);
    for (Index layer = 0; layer < std::ssize(network_.layers()); ++layer)
        apply_layer(network_, layer, values);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        reject("the network's output overflows float64; scale the inputs down");
    to_log_densities(values);
    std::ranges::copy(values, result.begin());
}

void NetworkEmission::sample(Index, Random &, std::span<double>) const {
    fail(MARKOV_ERROR_UNSUPPORTED,
         "a network model gives only scaled likelihoods, and so has no observations to draw");
}

double NetworkEmission::cdf(Index, Index, double) const {
    fail(MARKOV_ERROR_UNSUPPORTED,
         "a network model gives only scaled likelihoods: it has no distribution function");
}

EmissionUpdate NetworkEmission::maximise(const Data &, std::span<const double>, const Pivots &,
                                         const UpdateRules &) const {
    refuse_to_fit_network();
}

PackedEmission NetworkEmission::pack(const Data &, const Pivots &, bool) const {
    fail(MARKOV_ERROR_INTERNAL, "a network reaches the kernels only as a table");
}

void NetworkEmission::check_values(const Data &data) const {
    const auto &range = data.range();
    if (range.least == -infinity || range.most == infinity)
        data.reject_first([](double value) { return std::isinf(value); },
                          "a network's inputs must be finite");
    for (Index sequence = 0; range.has_missing && sequence < data.sequences(); ++sequence)
        for (Index row = data.start(sequence); row < data.start(sequence + 1); ++row)
            for (Index column = 1; column < columns(); ++column)
                if (std::isnan(data.at(row, column)) == is_observed(data, row))
                    reject("observations[", row, "][", is_observed(data, row) ? column : 0,
                           "] (sequence ", sequence, ", step ", row - data.start(sequence),
                           ") is missing, but a network needs all of a row or none of it");
}

} // namespace markov
