// The M-step of transitions that are a multinomial logit of covariates.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// A logit that explains an E-step's expected transitions at least as well as `logit` does. It is
/// centred on the covariates' means, unless a possible transition would underflow there.
std::shared_ptr<const Variation> improve_logit(const Variation &logit, const Covariates &covariates,
                                               Statistics &statistics, bool holds_slopes);

} // namespace markov
