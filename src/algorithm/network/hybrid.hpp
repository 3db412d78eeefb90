// A model's network, run on a back end.
#pragma once

#include "algorithm/network/evaluate.hpp"
#include "model/families/network.hpp"

namespace markov {

/// A stretch for each run of observed rows within a sequence. `emission` has checked the data.
Examples observed_rows(const Emission &emission, const Resident<Data> &data, bool is_kept);

/// Rows x states of log-densities. It adds every row to the progress as work. `copies` belongs to
/// the emission or its model.
std::vector<double> network_table(Calculator &calculator, Progress &progress,
                                  const NetworkEmission &emission, const Copies &copies,
                                  const Examples &examples);

} // namespace markov
