// Fitting a hidden Markov model: a search from many starts, or one run from a given model.
#pragma once

#include "algorithm/fit/checkpoint.hpp"

namespace markov {

/// Checked, and with the meanings of markov_fit_options.
struct FitOptions {
    UpdateRules rules;
    markov_initial initial = MARKOV_INITIAL_FREE;
    std::uint64_t seed = 0;
    /// 0 scales them to the data.
    Index starts = 0;
    Index max_rounds = 0;
    /// 0 scales it to the data.
    double tolerance = 0;
    /// Without it a fit from a start may skip its last pass, and its report is undefined.
    bool scores_result = true;
    Checkpoints checkpoints = {};
};

/// Uniform transitions between identical states, under which all of `data` is possible.
Hmm neutral_model(const Family &family, const EmissionForm &form, const Data &data);

/// Collective. The rows of all ranks that have a density. Refuses data that has none.
Index rows_to_fit(const Executor &executor, const Census &census, const Emission &emission,
                  const Data &share);

// The fleet's leader calls one of these. `data` is as in Problem, and `rows` is rows_to_fit().

/// Searches for the best model with the form of `neutral`, and orders its states unless the
/// priors tell them apart.
Fit fit_by_search(const Context &context, Fleet &fleet, const Hmm &neutral,
                  const Resident<Data> &data, Index rows, const FitOptions &options);

/// Plain Baum-Welch from `start`, whose emission has checked the data.
Fit fit_from(const Context &context, Fleet &fleet, const Resident<Hmm> &start,
             const Resident<Data> &data, Index rows, const FitOptions &options);

} // namespace markov
