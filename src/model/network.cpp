#include "model/network.hpp"

#include "base/random.hpp"

#include <algorithm>

namespace markov {
namespace {

using Role = Network::Role;

constexpr Index most_values = Index{1} << 30;

constexpr std::array<std::string_view, 7> role_names{
    "weights", "recurrent_weights", "biases", "scale", "shift", "running_mean", "running_variance"};

std::vector<Role> roles_of(Layer::Kind kind) {
    switch (kind) {
    case Layer::Kind::dense:
        return {Role::weights, Role::biases};
    case Layer::Kind::recurrent:
        return {Role::weights, Role::recurrent_weights, Role::biases};
    case Layer::Kind::batch_norm:
        return {Role::scale, Role::shift, Role::running_mean, Role::running_variance};
    case Layer::Kind::layer_norm:
        return {Role::scale, Role::shift};
    default:
        return {};
    }
}

Shape shape_of(const Layer &layer, Role role) {
    if (role == Role::weights || role == Role::recurrent_weights)
        return {role == Role::weights ? layer.inputs : layer.outputs, layer.outputs};
    return {layer.outputs};
}

bool is_trainable(Role role) {
    return role != Role::running_mean && role != Role::running_variance;
}

/// Weights are uniform with Glorot's bound, which keeps the variance of signals and of gradients.
std::vector<double> starting_values(const Network::Place &place, std::uint64_t seed) {
    const bool is_one = place.role == Role::scale || place.role == Role::running_variance;
    std::vector<double> values(place.rows() * place.columns(), is_one ? 1 : 0);
    if (place.shape.size() == 2) {
        Random random(seed, Purpose::network_weights, place.layer, static_cast<Index>(place.role));
        const double bound = std::sqrt(6 / static_cast<double>(place.rows() + place.columns()));
        for (double &value : values)
            value = bound * (2 * random.uniform() - 1);
    }
    return values;
}

std::vector<double> given_values(const Network::Place &place, const ArrayView &array) {
    std::vector<double> values = read_parameter(array, place.shape).values;
    for (Index at = 0; place.role == Role::running_variance && at < std::ssize(values); ++at)
        if (values[at] < 0)
            reject(array.place(at), " is ", values[at], ", but must not be negative");
    return values;
}

} // namespace

Network::Network(Index inputs, std::string_view layers, Loss loss, GivenParameters &given,
                 std::optional<std::uint64_t> seed)
    : layers_(parse_layers(layers, inputs)), loss_(loss) {
    if (loss == Loss::cross_entropy && outputs() < 2)
        reject("the layers end with 1 output, but cross_entropy needs one for each of at least 2 "
               "classes");
    lay_out();
    // Memory is taken as the parameters turn up, so a file cannot claim more than it holds.
    for (const bool trainable : {true, false})
        for (const Place &place : places_) {
            if (is_trainable(place.role) != trainable)
                continue;
            const auto own = seed && !given.has(place.name)
                                 ? starting_values(place, *seed)
                                 : given_values(place, given.take(place.name));
            values_.insert(values_.end(), own.begin(), own.end());
        }
}

void Network::lay_out() {
    for (Index index = 0; index < std::ssize(layers_); ++index) {
        const Layer &layer = layers_[index];
        layer_list_ += text(index > 0 ? "," : "", layer.text);
        first_places_.push_back(std::ssize(places_));
        for (const Role role : roles_of(layer.kind))
            places_.push_back({index, role, text(role_names[static_cast<int>(role)], "_", index),
                               shape_of(layer, role)});
    }
    Index total = 0;
    for (const bool trainable : {true, false}) {
        trainable_ = total;
        for (Place &place : places_)
            if (is_trainable(place.role) == trainable) {
                place.offset = total;
                total += place.rows() * place.columns();
            }
    }
    if (total > most_values)
        reject("the layers have ", total, " parameters, but may have at most ", most_values);
}

Network Network::with_values(std::vector<double> values) const {
    Network changed = *this;
    changed.values_ = std::move(values);
    return changed;
}

bool Network::has(Layer::Kind kind) const {
    return std::ranges::find(layers_, kind, &Layer::kind) != layers_.end();
}

const Network::Place &Network::place(Index layer, Role role) const {
    return *std::ranges::find(places_.begin() + first_places_[layer], places_.end(), role,
                              &Place::role);
}

std::vector<Parameter> Network::parameters() const {
    std::vector<Parameter> copies;
    for (const Place &place : places_) {
        const Index size = place.rows() * place.columns();
        const auto first = values_.begin() + place.offset;
        copies.push_back({place.name, place.shape, std::vector(first, first + size),
                          is_trainable(place.role) ? size : 0, true});
    }
    return copies;
}

} // namespace markov
