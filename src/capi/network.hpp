// What the calls on networks share.
#pragma once

#include "algorithm/network/train.hpp"
#include "capi/arguments.hpp"

/// Like the other handles, it lists its engine first, so that it goes last.
struct markov_network {
    markov_network(std::shared_ptr<markov::Engine> owner, markov::Network network)
        : engine(std::move(owner)), resident(std::move(network)) {}

    std::shared_ptr<markov::Engine> engine;
    markov::Resident<markov::Network> resident;
    /// What markov_network_describe() points into.
    markov::Lazy<std::vector<markov_parameter>> parameters;
    markov::Lazy<std::string> json;
};

namespace markov {

inline constexpr double default_running_rate = 0.1;

/// An option that is positive and at most `most`, or else 0 for `usual`.
inline double positive_or(double usual, double given, std::string_view name,
                          double most = std::numeric_limits<double>::max()) {
    if (!(given >= 0 && given <= most))
        reject(name, " is ", given, ", but must be positive",
               most == 1 ? " and at most 1" : " and finite");
    return given > 0 ? given : usual;
}

/// One run of `network` over the examples, or with `training`, all its epochs.
Workload workload_of(const Network &network, const Examples &examples,
                     const Training *training = nullptr);

} // namespace markov
