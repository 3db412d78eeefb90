// Fitting a hidden Markov model: a search from many starts, or one run from a given model.
#pragma once

#include "algorithm/fit/round.hpp"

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
};

struct Fit {
    Hmm model;
    markov_fit_report report;
    /// Of the last pass over the data.
    Trace trace;
};

/// Uniform transitions between identical states, under which all of `data` is possible.
Hmm neutral_model(const Family &family, const EmissionForm &form, const Data &data);

/// Searches for the best model with the form of `neutral`, and orders its states unless the
/// priors tell them apart.
Fit fit_by_search(const Context &context, const Hmm &neutral, const Resident<Data> &data,
                  const FitOptions &options);

/// Plain Baum-Welch from `start`, whose emission has checked the data.
Fit fit_from(const Context &context, const Resident<Hmm> &start, const Resident<Data> &data,
             const FitOptions &options);

} // namespace markov
