// The eigenvalues of a chain, which are those of its classes.
#pragma once

#include "algorithm/chain/chain.hpp"
#include "algorithm/chain/eigenvalue.hpp"
#include "algorithm/chain/solve.hpp"

namespace markov {

/// As markov_eigenvalues() and markov_spectrum_report.
struct Spectrum {
    std::vector<Complex> values;
    double gap = 0;
    bool converged = true;
    Index products = 0;
};

/// `count` is from 1 to the states. The rules' method is ignored.
Spectrum leading_eigenvalues(const Context &context, const Chain &chain, Index count,
                             const ConvergeRules &rules);

} // namespace markov
