// The opaque types of the C API. Each child lists its engine first, so that it goes last.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "base/executor.hpp"
#include "engine/engine.hpp"

struct markov_engine {
    std::shared_ptr<markov::Engine> engine;
};

struct markov_executor {
    std::unique_ptr<const markov::Executor> executor;
};

struct markov_chain {
    markov_chain(std::shared_ptr<markov::Engine> owner, markov::Walk walk,
                 std::vector<std::string> names, std::optional<markov::Evidence> evidence = {})
        : engine(std::move(owner)), value(std::move(walk), std::move(names), std::move(evidence)) {}

    std::shared_ptr<markov::Engine> engine;
    const markov::Chain value;
    /// What markov_chain_describe() points into.
    markov::Lazy<std::vector<const char *>> names;
};

struct markov_data {
    std::shared_ptr<markov::Engine> engine;
    std::shared_ptr<const markov::Resident<markov::Data>> resident;
};

struct markov_model {
    /// What markov_model_describe() points into.
    struct Description {
        std::string family;
        std::string covariance;
        std::vector<markov::Parameter> parameters;
        std::vector<markov_parameter> views;
        std::vector<const char *> column_names;
        std::vector<const char *> symbol_names;
        std::vector<const char *> covariate_names;
    };

    markov_model(std::shared_ptr<markov::Engine> owner, markov::Hmm model)
        : engine(std::move(owner)), resident(std::move(model)) {}

    std::shared_ptr<markov::Engine> engine;
    markov::Resident<markov::Hmm> resident;
    markov::Lazy<Description> description;
    markov::Lazy<std::string> json;
};
