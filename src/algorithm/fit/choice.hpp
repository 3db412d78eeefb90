// Choosing among fits of the same data.
#pragma once

#include <markov/fit.h>

#include <utility>

namespace markov {

/// The lower, the better. A collapsed solution's likelihood has no bound, so its BIC says nothing.
inline std::pair<bool, double> rank_by_bic(const markov_fit_report &fit) {
    return {fit.collapsed_starts >= fit.starts, fit.bic};
}

} // namespace markov
