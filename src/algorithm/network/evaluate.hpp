// Running a network without changing it. Memory is bounded, but for a recurrent layer's sequence.
#pragma once

#include "algorithm/network/examples.hpp"
#include "backend/calculator.hpp"

namespace markov {

/// A network, and where its copies on devices are kept.
struct PlacedNetwork {
    const Network &network;
    const Copies &copies;
};

/// Receives one row's values, which it may change. It runs on the calling thread.
using RowVisitor = std::function<void(Index row, std::span<double> values)>;

// Each of these adds its rows to the progress as work, and refuses a result that is not finite.

/// Visits the last layer's values for each row that counts, in any order.
void visit_outputs(Calculator &calculator, Progress &progress, const PlacedNetwork &placed,
                   const Examples &examples, const RowVisitor &visit);

/// Refuses targets that give no row a loss.
double mean_loss(Calculator &calculator, Progress &progress, const PlacedNetwork &placed,
                 const Examples &examples, const Targets &targets);

/// Visits the derivatives of the sum of the losses by each row's inputs.
void visit_input_gradients(Calculator &calculator, Progress &progress, const PlacedNetwork &placed,
                           const Examples &examples, const Targets &targets,
                           const RowVisitor &visit);

} // namespace markov
