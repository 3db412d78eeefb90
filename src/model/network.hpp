#pragma once

#include "model/layers.hpp"
#include "model/parameters.hpp"

namespace markov {

/// The checked layers and parameters of a network.
class Network {
public:
    enum class Role {
        weights,
        recurrent_weights,
        biases,
        scale,
        shift,
        running_mean,
        running_variance
    };

    /// Where a parameter lies in values(). A vector is one row.
    struct Place {
        Index layer = 0;
        Role role = Role::weights;
        std::string name;
        Shape shape;
        Index offset = 0;

        Index rows() const { return shape.size() == 2 ? shape[0] : 1; }
        Index columns() const { return shape.back(); }
    };

    /// Takes its parameters out of `given`. With a seed it starts those that are not there, and
    /// without one it refuses their absence.
    Network(Index inputs, std::string_view layers, Loss loss, GivenParameters &given,
            std::optional<std::uint64_t> seed);

    /// The same layers with other values(), which are not checked.
    Network with_values(std::vector<double> values) const;

    Index inputs() const { return layers_.front().inputs; }
    Index outputs() const { return layers_.back().outputs; }
    const std::vector<Layer> &layers() const { return layers_; }
    /// As parse_layers() reads it.
    const std::string &layer_list() const { return layer_list_; }
    Loss loss() const { return loss_; }
    bool has(Layer::Kind kind) const;

    /// All parameters: first the trainable() ones, then the running statistics.
    const std::vector<double> &values() const { return values_; }
    Index trainable() const { return trainable_; }
    /// Layer after layer.
    const std::vector<Place> &places() const { return places_; }
    const Place &place(Index layer, Role role) const;
    /// Copies, in the order of places(). Running statistics have no degrees of freedom.
    std::vector<Parameter> parameters() const;

private:
    void lay_out();

    std::vector<Layer> layers_;
    std::string layer_list_;
    Loss loss_;
    std::vector<Place> places_;
    /// For each layer, its first place.
    std::vector<Index> first_places_;
    Index trainable_ = 0;
    std::vector<double> values_;
};

} // namespace markov
