// From sequences of states to the chain that makes them most probable.
#pragma once

#include "algorithm/chain/evidence.hpp"
#include "algorithm/chain/walk.hpp"
#include "model/data.hpp"

namespace markov {

/// As markov_estimate_options, with the defaults filled in.
struct EstimateRules {
    /// 0 takes them from the names, or else from the data.
    Index states = 0;
    double pseudo_count = 0;
    std::optional<ArrayView> pseudo_counts;
    double confidence = 0;
    Index lag = 1;
    bool is_sparse = false;
    std::span<const std::string> names;
    Workers workers;
};

struct ChainEstimate {
    Walk walk;
    Evidence evidence;
    Index transitions = 0;
    double log_likelihood = 0;
    Index never_left = 0;
};

ChainEstimate estimate_chain(const Data &data, const EstimateRules &rules, ThreadPool &pool,
                             Progress &progress);

} // namespace markov
